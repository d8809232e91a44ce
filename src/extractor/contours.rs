//! The result of an extraction.

use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::executor::Executor;
use crate::base::fixed_point::{OFFSET_UNIT, Q15_ONE, from_q15};
use crate::base::polyline::Polyline;
use crate::linking::paths::trace_paths;
use crate::model::context::ExtractionContext;
use crate::model::edge_pixel::{Classification, ClassifiedEdges, EdgePixel, is_steep};
use crate::plan::Plan;
use crate::plan::orientation_bins::contour_angle;

/// An image's candidate edge pixels, and which of them are contours.
#[derive(Debug, Clone)]
pub struct Contours {
    width: usize,
    height: usize,
    plan: Arc<Plan>,
    /// The candidates, and the pixels that gap closing added.
    edges: ClassifiedEdges,
    /// The ascending indices of the latter.
    gap_indices: Vec<usize>,
}

/// One edge pixel. x runs to the right and y down, and angles are radians from the x axis towards
/// the y axis, at least 0 and below π.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Pixel {
    /// The column.
    pub x: u32,
    /// The row.
    pub y: u32,
    /// Where the edge passes, to a fraction of a pixel. The top-left pixel's centre is (0, 0).
    pub position: [f32; 2],
    /// Whether the pixel is on a contour, rather than a rejected candidate.
    pub is_contour: bool,
    /// The pixel's probability of being on a contour. With [`Method::Canny`], its magnitude
    /// over the image's gradient scale, at most 1.
    pub posterior: f32,
    /// The value that is thresholded: with chain grouping, the posterior smoothed along the chain.
    pub strength: f32,
    /// The principal direction of the contour: the most frequent under the mask, or with
    /// [`Method::Canny`] the pixel's own.
    pub direction: f32,
    /// The converged mask. [`Method::Canny`] has none.
    pub mask: Option<Mask>,
}

/// A rectangle centred on its pixel.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Mask {
    /// The long side, in pixels.
    pub length: f32,
    /// The short side, in pixels.
    pub width: f32,
    /// The direction of the long side; 0 for the square.
    pub angle: f32,
}

/// A way to draw contours in 8-bit grey.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Raster {
    /// 255 on contours, and 0 elsewhere.
    Binary,
    /// Strength, from 128 to 255 on contours and from 1 to 127 on rejected candidates, and 0
    /// elsewhere. A threshold at 128 gives [`Raster::Binary`].
    Soft,
}

impl Raster {
    #[inline]
    fn encode_pixel(self, classification: Classification) -> u8 {
        let is_contour = u32::from(classification.is_contour);
        let strength = u32::from(classification.strength);
        match self {
            Self::Binary => (255 * is_contour) as u8,
            Self::Soft => (1 + 127 * is_contour + (126 + is_contour) * strength / Q15_ONE) as u8,
        }
    }
}

impl Contours {
    pub(super) fn new(
        context: &ExtractionContext,
        edges: ClassifiedEdges,
        gap_indices: Vec<usize>,
    ) -> Self {
        Self {
            width: context.width(),
            height: context.height(),
            plan: context.plan.clone(),
            edges,
            gap_indices,
        }
    }

    /// The image's width in pixels.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The image's height in pixels.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The pixel count of the contours. It is not the number of polylines.
    pub fn count(&self) -> usize {
        self.edges.classifications.iter().filter(|classification| classification.is_contour).count()
    }

    /// The contour pixels, in raster order.
    pub fn pixels(&self) -> impl Iterator<Item = Pixel> {
        let contours = self.edges.iter().filter(|(_, classification)| classification.is_contour);
        contours.map(|(edge, classification)| self.describe_pixel(edge, classification))
    }

    /// Every Canny edge pixel, kept or rejected, in raster order. The pixels that
    /// [`close_gaps`](crate::Options::close_gaps) adds are not candidates.
    pub fn candidates(&self) -> impl ExactSizeIterator<Item = Pixel> {
        let ClassifiedEdges { edges, classifications } = &self.edges;
        let mut skipped_count = 0;
        (0..edges.len() - self.gap_indices.len()).map(move |rank| {
            while self.gap_indices.get(skipped_count) == Some(&(rank + skipped_count)) {
                skipped_count += 1;
            }
            let index = rank + skipped_count;
            self.describe_pixel(edges[index], classifications[index])
        })
    }

    /// The candidates and the pixels that fill gaps, in raster order.
    pub(super) fn all_pixels(&self) -> impl Iterator<Item = Pixel> {
        self.edges.iter().map(|(edge, classification)| self.describe_pixel(edge, classification))
    }

    /// The contours as ordered sub-pixel lines, split at junctions.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`].
    pub fn polylines(&self) -> Result<Vec<Polyline>> {
        let ClassifiedEdges { edges, classifications } = self.edges.select_contours();
        let mut polylines = Vec::new();
        let add_polyline = |path: &[usize], closed| {
            let strengths = path.iter().map(|&index| u64::from(classifications[index].strength));
            let strength = from_q15((strengths.sum::<u64>() / path.len() as u64) as u16);
            let points = path.iter().map(|&index| self.compute_position(edges[index])).collect();
            let mut polyline = Polyline { points, closed, strength };
            polyline.remove_repeated_points();
            polylines.push(polyline);
        };
        trace_paths([self.width, self.height], &edges, Executor::single_threaded(), add_polyline)?;
        Ok(polylines)
    }

    /// Filters [`Contours::polylines`]: removes those shorter than `min_length`, and
    /// [simplifies](Polyline::simplify) the others unless `tolerance` is 0.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`].
    pub fn tidy_polylines(&self, min_length: f32, tolerance: f32) -> Result<Vec<Polyline>> {
        let mut polylines = self.polylines()?;
        polylines.retain(|polyline| min_length <= 0.0 || polyline.length() >= min_length);
        if tolerance > 0.0 {
            for polyline in &mut polylines {
                polyline.simplify(tolerance);
            }
        }
        Ok(polylines)
    }

    /// Calls `set_pixel` with the column, row and value of each non-zero pixel of a raster.
    #[inline]
    pub fn plot(&self, raster: Raster, mut set_pixel: impl FnMut(usize, usize, u8)) {
        for (edge, classification) in self.edges.iter() {
            let value = raster.encode_pixel(classification);
            if value != 0 {
                set_pixel(edge.x as usize, edge.y as usize, value);
            }
        }
    }

    /// Draws the contours into a new image of `width × height` bytes.
    pub fn to_raster(&self, raster: Raster) -> Vec<u8> {
        let mut image = vec![0; self.width * self.height];
        self.write_pixels(raster, &mut image);
        image
    }

    /// Draws the contours over the whole of `image`.
    ///
    /// # Errors
    ///
    /// [`Error::BufferSize`] unless `image` has `width × height` bytes.
    pub fn draw(&self, raster: Raster, image: &mut [u8]) -> Result<()> {
        let needed = self.width * self.height;
        if image.len() != needed {
            return Err(Error::BufferSize { needed, actual: image.len() });
        }
        image.fill(0);
        self.write_pixels(raster, image);
        Ok(())
    }

    /// Writes zeros too, which is cheaper than a branch per candidate.
    fn write_pixels(&self, raster: Raster, image: &mut [u8]) {
        for (edge, classification) in self.edges.iter() {
            image[edge.y as usize * self.width + edge.x as usize] =
                raster.encode_pixel(classification);
        }
    }

    #[inline]
    fn compute_position(&self, edge: EdgePixel) -> [f32; 2] {
        let axis = usize::from(is_steep(edge.bin, self.plan.options.bins));
        let kernel_offset = 0.5 * self.plan.kernel.shift as f32;
        let mut position = [edge.x as f32 + kernel_offset, edge.y as f32 + kernel_offset];
        position[axis] += f32::from(edge.offset) / OFFSET_UNIT as f32;
        position
    }

    #[inline]
    fn describe_pixel(&self, edge: EdgePixel, classification: Classification) -> Pixel {
        let Plan { options, masks, scale, .. } = &*self.plan;
        let mask = self.plan.runs_masks().then(|| {
            let width = masks.get_width(edge.mask_index);
            Mask {
                length: (masks.area() as u32 * scale) as f32 / width as f32,
                width: (width * scale) as f32,
                angle: masks.get_angle(edge.mask_index) as f32,
            }
        });
        Pixel {
            x: edge.x,
            y: edge.y,
            position: self.compute_position(edge),
            is_contour: classification.is_contour,
            posterior: from_q15(edge.posterior),
            strength: from_q15(classification.strength),
            direction: contour_angle(edge.principal_bin.into(), options.bins) as f32,
            mask,
        }
    }
}

impl PartialEq for Contours {
    fn eq(&self, other: &Self) -> bool {
        (self.width, self.height) == (other.width, other.height)
            && self.all_pixels().eq(other.all_pixels())
    }
}
