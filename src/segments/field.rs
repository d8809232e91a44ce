//! The level-line field of the resampled image, and the order in which its pixels seed regions.

use crate::base::allocation::try_resize;
use crate::base::error::Result;
use crate::base::fixed_point::LEVEL_LIMIT;
use crate::base::geometry::Point;
use crate::image::normalize::NormalizedImage;
use crate::image::normalize::range::Margin;

/// The length of a stored direction vector.
pub const DIRECTION_UNIT: f32 = 16_384.0;
/// Image pixels per field pixel: the inverse of the resampling factor 0.8.
pub const FIELD_SCALE: f64 = 1.25;
/// Weaker gradients have no reliable direction: an error of 2 grey levels in 255, over sin 22.5°.
/// It is a fraction of the intensity range.
const MIN_RELATIVE_MAGNITUDE: f64 = 2.0 / 255.0 / 0.382_683_43;
/// A little above the gradient of a step of one sample value, which resampling blurs to 0.65.
const BANDING_STEPS: f64 = 0.8;
/// Bins of the counting sort of seeds by magnitude, as in LSD.
const SORT_BIN_COUNT: usize = 1024;
/// 1.5 × 2²³. Adding it leaves the rounded integer in the low bits; a cast would not vectorize.
const ROUNDING_BIAS: f32 = 12_582_912.0;

/// Planes with a zero border of one pixel, so that reading a neighbour needs no range test.
#[derive(Debug, Default)]
pub struct LevelLineField {
    /// The width and height without the border.
    pub size: [usize; 2],
    pub pitch: usize,
    /// Along the level line, with the bright side on the left as seen on screen. Zero where the
    /// gradient is weak.
    pub directions: Vec<[i16; 2]>,
    /// Zero where the direction is zero.
    pub magnitudes: Vec<u16>,
}

/// The magnitude, in levels, that a gradient must exceed to have a direction. It follows the range
/// without outliers, but an outlier that it disregards does not expose the banding of the rest.
pub fn compute_min_magnitude(image: &NormalizedImage) -> f32 {
    let from_inliers = MIN_RELATIVE_MAGNITUDE * image.measure_relative_range(Some(Margin::TIGHT));
    let from_extremes = MIN_RELATIVE_MAGNITUDE * image.measure_relative_range(None);
    let banding = BANDING_STEPS * image.measure_relative_step();
    (from_inliers.max(banding.min(from_extremes)) * f64::from(2 * LEVEL_LIMIT)) as f32
}

/// Converts part of a row of gradients to directions and magnitudes.
#[inline(always)]
pub fn convert_gradients(
    gradients: &[[i16; 2]],
    min_magnitude: f32,
    directions: &mut [[i16; 2]],
    magnitudes: &mut [u16],
) {
    debug_assert!(directions.len() >= gradients.len());
    debug_assert!(magnitudes.len() >= gradients.len());
    let round_to_bits = |value: f32| (value + ROUNDING_BIAS).to_bits();
    for ((gradient, direction), magnitude) in gradients.iter().zip(directions).zip(magnitudes) {
        let gx = f32::from(gradient[0]);
        let gy = f32::from(gradient[1]);
        let length = (gx * gx + gy * gy).sqrt();
        let is_reliable = length > min_magnitude;
        let gain = if is_reliable { DIRECTION_UNIT / length } else { 0.0 };
        *direction = [round_to_bits(-gy * gain) as i16, round_to_bits(gx * gain) as i16];
        *magnitude = round_to_bits(if is_reliable { length } else { 0.0 }) as u16;
    }
}

/// Converts a point from the planes' coordinates to the image's.
pub fn to_image_point(point: Point) -> Point {
    point * FIELD_SCALE - 0.5
}

impl LevelLineField {
    /// Sets the size. The border is then zero, and the interior is unspecified.
    pub fn resize_planes(&mut self, size: [usize; 2]) -> Result<()> {
        if self.size != size {
            self.size = size;
            self.directions.clear();
            self.magnitudes.clear();
        }
        self.pitch = size[0] + 2;
        // One more element, because region growing loads four pixels of a row to use three.
        try_resize(&mut self.directions, self.pitch * (size[1] + 2) + 1)?;
        try_resize(&mut self.magnitudes, self.directions.len())
    }

    /// The index of a position that excludes the border.
    pub fn to_index(&self, [x, y]: [usize; 2]) -> usize {
        debug_assert!(x < self.size[0]);
        debug_assert!(y < self.size[1]);
        (y + 1) * self.pitch + x + 1
    }

    /// The position of an index in the planes' coordinates, which include the border.
    #[inline]
    pub fn to_position(&self, index: u32) -> Point {
        Point::new((index % self.pitch as u32).into(), (index / self.pitch as u32).into())
    }

    /// Writes the indices of the pixels that have a direction, by descending bin of magnitude.
    pub fn sort_seeds(&self, seeds: &mut Vec<u32>) -> Result<()> {
        let max_magnitude = self.magnitudes.iter().fold(1, |max, &magnitude| magnitude.max(max));
        let gain = ((SORT_BIN_COUNT as u32 - 1) << 16) / u32::from(max_magnitude);
        // The remainder changes no bin. It removes the bounds check on `offsets`.
        let find_bin = |pixel: u32| {
            ((u32::from(self.magnitudes[pixel as usize]) * gain) >> 16) as usize % SORT_BIN_COUNT
        };

        // Branchless append, because `magnitude > 0` is unpredictable.
        let mut pixels = Vec::new();
        try_resize(&mut pixels, self.magnitudes.len())?;
        let mut seed_count = 0;
        for (pixel, &magnitude) in (0..).zip(&self.magnitudes) {
            pixels[seed_count] = pixel;
            seed_count += usize::from(magnitude > 0);
        }
        let pixels = &pixels[..seed_count];

        let mut offsets = [0_u32; SORT_BIN_COUNT];
        for &pixel in pixels {
            offsets[find_bin(pixel)] += 1;
        }
        let mut prefix_sum = 0;
        for offset in offsets.iter_mut().rev() {
            prefix_sum += std::mem::replace(offset, prefix_sum);
        }
        try_resize(seeds, seed_count)?;
        for &pixel in pixels {
            let offset = &mut offsets[find_bin(pixel)];
            seeds[*offset as usize] = pixel;
            *offset += 1;
        }
        Ok(())
    }
}
