//! Finds an image's missing pixels, and separates small holes from excluded regions.

use std::ops::Range;

use crate::base::allocation::try_resize;
use crate::base::error::Result;
use crate::base::executor::Executor;
use crate::base::fixed_point::OPAQUE_ALPHA;
use crate::image::view::{ImageView, Layout, Samples};

/// The longest run of missing pixels, along a row or a column, that a contour crosses. It covers
/// clusters of dead pixels and dead columns, and is narrower than the default gradient kernel.
pub const MAX_HOLE_LENGTH: usize = 3;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum PixelState {
    #[default]
    Valid,
    /// Missing, in a run of at most [`MAX_HOLE_LENGTH`] between two valid pixels. Once filled, it
    /// is processed like a valid pixel.
    Hole,
    /// Any other missing pixel. It has no gradient, and is in no statistic.
    Excluded,
}

/// The state of each pixel of an image that has missing pixels.
#[derive(Debug)]
pub struct MissingMap {
    pub width: usize,
    pub height: usize,
    /// In raster order.
    pub states: Vec<PixelState>,
}

impl MissingMap {
    /// `None` if no pixel is missing. It reads no sample of an integer image.
    pub fn from_image(view: &ImageView, executor: Executor) -> Result<Option<Self>> {
        let &ImageView { samples: Samples::F32(samples), width, height, stride, layout } = view
        else {
            return Ok(None);
        };
        let get_row = |y: usize| &samples[y * stride..][..width * layout.channels()];
        // Without short-circuiting, the loop over a row vectorizes.
        let is_row_finite = |y| get_row(y).iter().fold(true, |all, value| all & value.is_finite());
        if !executor.map_ranges(height, |mut rows| rows.all(is_row_finite)).contains(&false) {
            return Ok(None);
        }

        let mut map = Self { width, height, states: Vec::new() };
        try_resize(&mut map.states, width * height)?;
        executor.for_each(map.states.chunks_mut(width).enumerate(), |(y, states)| {
            for (state, pixel) in states.iter_mut().zip(get_row(y).chunks(layout.channels())) {
                if is_pixel_missing(pixel, layout) {
                    *state = PixelState::Excluded;
                }
            }
        });
        map.mark_holes();
        Ok(Some(map))
    }

    pub fn get_row(&self, y: usize) -> &[PixelState] {
        &self.states[y * self.width..][..self.width]
    }

    /// The smallest column range and row range that contain every valid pixel, if there is one.
    pub fn find_valid_bounds(&self) -> Option<[Range<usize>; 2]> {
        let mut bounds: Option<[Range<usize>; 2]> = None;
        let is_valid = |&state: &PixelState| state == PixelState::Valid;
        for (y, row) in self.states.chunks(self.width).enumerate() {
            if let Some(first) = row.iter().position(is_valid)
                && let Some(last) = row.iter().rposition(is_valid)
            {
                let [columns, rows] = bounds.get_or_insert([first..last, y..y]);
                *columns = columns.start.min(first)..columns.end.max(last + 1);
                rows.end = y + 1;
            }
        }
        bounds
    }

    fn mark_holes(&mut self) {
        for y in 0..self.height {
            for x in 0..self.width {
                let index = y * self.width + x;
                if self.states[index] == PixelState::Valid {
                    continue;
                }
                if x > 0 {
                    self.mark_short_run(index, 1, self.width - x);
                }
                if y > 0 {
                    self.mark_short_run(index, self.width, self.height - y);
                }
            }
        }
    }

    /// Marks the run that starts at index `start` if it is a hole. Its pixels are `step` indices
    /// apart, and `remaining_count` of them precede the image border.
    #[inline(always)]
    fn mark_short_run(&mut self, start: usize, step: usize, remaining_count: usize) {
        if self.states[start - step] != PixelState::Valid {
            return;
        }
        let mut offsets = 1..remaining_count.min(MAX_HOLE_LENGTH + 1);
        let length = offsets.find(|offset| self.states[start + offset * step] == PixelState::Valid);
        for offset in 0..length.unwrap_or(0) {
            self.states[start + offset * step] = PixelState::Hole;
        }
    }
}

#[inline(always)]
fn is_pixel_missing(pixel: &[f32], layout: Layout) -> bool {
    let (colours, alpha) = pixel.split_at(pixel.len() - usize::from(layout.has_alpha()));
    let is_visible = |&alpha: &f32| alpha.is_finite() && alpha * OPAQUE_ALPHA as f32 >= 1.0;
    colours.iter().any(|value| !value.is_finite()) && alpha.iter().all(is_visible)
}
