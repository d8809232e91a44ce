//! The part of an image that has data. The detectors treat its border as the image border.

use std::ops::Range;

use super::field::LevelLineField;
use super::segment::Segment;
use crate::base::error::Result;
use crate::base::executor::Executor;
use crate::base::geometry::Point;
use crate::image::missing::map::{MissingMap, PixelState};
use crate::image::normalize::NormalizedImage;
use crate::image::normalize::range::Margin;
use crate::image::view::{ImageView, Samples};
use crate::plan::resampling::{RESAMPLING_TAPS, to_source_index};

/// The L1 distance, in pixels, within which levels can affect the gradient at a valid pixel.
const FILL_DISTANCE: usize = 2 * RESAMPLING_TAPS;

/// An image, cropped to the bounding box of its valid pixels. All detection is relative to the box.
#[derive(Debug)]
pub struct Domain<'a> {
    pub view: ImageView<'a>,
    /// The number of pixels that are not excluded, or 1 if all are.
    pub area: f64,
    /// The position of the box in the image.
    origin: [usize; 2],
    /// The missing pixels inside the box.
    missing: Option<MissingMap>,
}

impl<'a> Domain<'a> {
    pub fn from_image(image: ImageView<'a>, executor: Executor) -> Result<Self> {
        let missing = MissingMap::from_image(&image, executor)?;
        if let Samples::F32(samples) = image.samples
            && let Some([columns, rows]) = missing.as_ref().and_then(MissingMap::find_valid_bounds)
            && columns.len() * rows.len() < image.width * image.height
        {
            let start = rows.start * image.stride + columns.start * image.layout.channels();
            let samples = Samples::F32(&samples[start..]);
            let view = ImageView { samples, width: columns.len(), height: rows.len(), ..image };
            let missing = MissingMap::from_image(&view, executor)?;
            return Ok(Self::new(view, [columns.start, rows.start], missing));
        }
        Ok(Self::new(image, [0; 2], missing))
    }

    fn new(view: ImageView<'a>, origin: [usize; 2], missing: Option<MissingMap>) -> Self {
        let states = missing.iter().flat_map(|map| &map.states);
        let excluded_count = states.filter(|&&state| state == PixelState::Excluded).count();
        let area = (view.width * view.height - excluded_count).max(1) as f64;
        Self { view, area, origin, missing }
    }

    pub fn size(&self) -> Point {
        Point::new(self.view.width as f64, self.view.height as f64)
    }

    /// Whether `point` is within `margin` of the outermost pixels with data, along both axes.
    pub fn is_near_border(&self, point: Point, margin: f64) -> bool {
        if point.min(self.size() - 1.0 - point).min_element() <= margin {
            return true;
        }
        let list_neighbours = |centre: f64| -> Range<usize> {
            (centre - margin - 1.0).ceil() as usize..(centre + margin + 2.0) as usize
        };
        self.missing.as_ref().is_some_and(|map| {
            list_neighbours(point.y)
                .any(|y| map.get_row(y)[list_neighbours(point.x)].contains(&PixelState::Excluded))
        })
    }

    /// The luma, with missing pixels filled.
    pub fn normalize_levels(&self, executor: Executor) -> Result<NormalizedImage<'a>> {
        let mut image = NormalizedImage::measure(self.view, false, Some(Margin::WIDE), executor);
        if let Some(map) = &self.missing {
            image.fill_missing(map, FILL_DISTANCE, executor)?;
        }
        Ok(image)
    }

    /// Removes the level lines that lie on excluded pixels.
    pub fn clear_excluded(&self, field: &mut LevelLineField) {
        let Some(map) = &self.missing else { return };
        for y in 0..field.size[1] {
            // A level line lies at the top-left corner of the next resampled pixel.
            let states = map.get_row(to_source_index(y + 1));
            for x in 0..field.size[0] {
                if states[to_source_index(x + 1)] == PixelState::Excluded {
                    let index = field.to_index([x, y]);
                    field.directions[index] = [0; 2];
                    field.magnitudes[index] = 0;
                }
            }
        }
    }

    /// Converts points from the box's coordinates to the image's.
    pub fn translate_points(&self, points: &mut [[f32; 2]]) {
        for [x, y] in points {
            *x += self.origin[0] as f32;
            *y += self.origin[1] as f32;
        }
    }

    pub fn translate_segments(&self, segments: &mut [Segment]) {
        for segment in segments {
            self.translate_points(&mut segment.points);
        }
    }
}
