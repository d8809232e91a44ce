//! Grows a region of pixels that share a direction, and refines it until it fills its rectangle.

use fearless_simd::{f32x16, i16x8, i32x4, prelude::*};

use crate::base::geometry::{LineFrame, Point, signed_angle};
use crate::segments::field::{DIRECTION_UNIT, LevelLineField};

/// cos 22.5°: LSD's tolerance between a pixel's direction and its region's.
const MIN_COSINE: f32 = 0.923_879_5;
/// The fraction of its rectangle that a region must fill, as in LSD.
const MIN_DENSITY: f64 = 0.7;
/// The tolerance of a regrown region, in standard deviations of the directions near its seed.
const REGROWTH_DEVIATIONS: f64 = 2.0;
/// The factor on a region's radius at each step of shrinking, as in LSD.
const SHRINK_FACTOR: f64 = 0.75;
/// The lanes of a 3×3 neighbourhood, in a vector that holds rows of four pixels.
const NEIGHBOURHOOD_LANES: u64 = 0x777;

/// A rectangle that is centred on the x axis of `frame`, and spans `start..=end` along it.
#[derive(Debug, Clone, Copy)]
pub struct Rectangle {
    pub frame: LineFrame,
    pub start: f64,
    pub end: f64,
    pub width: f64,
}

impl Rectangle {
    #[inline]
    pub fn to_endpoints(self) -> [Point; 2] {
        [self.start, self.end].map(|x| self.frame.to_global(Point::new(x, 0.0)))
    }
}

pub struct RegionGrower<'a> {
    field: &'a LevelLineField,
    /// The field's directions, with zeros where a region owns the pixel.
    unused_directions: &'a mut [[i16; 2]],
    /// The current region, as indices into the field.
    pixels: Vec<u32>,
    direction_sum: [f32; 2],
}

impl<'a> RegionGrower<'a> {
    pub fn new(field: &'a LevelLineField, unused_directions: &'a mut [[i16; 2]]) -> Self {
        debug_assert_eq!(unused_directions.len(), field.directions.len());
        Self { field, unused_directions, pixels: Vec::new(), direction_sum: [0.0; 2] }
    }

    #[inline(always)]
    pub fn is_unused(&self, pixel: u32) -> bool {
        self.unused_directions[pixel as usize] != [0; 2]
    }

    /// The rectangle of the region that grows from `seed`, if it has at least `min_pixel_count`.
    #[inline(always)]
    pub fn find_rectangle<S: Simd>(
        &mut self,
        simd: S,
        seed: u32,
        min_pixel_count: usize,
    ) -> Option<Rectangle> {
        debug_assert!(self.is_unused(seed));
        self.grow_region(simd, seed, MIN_COSINE);
        if self.pixels.len() < min_pixel_count {
            return None;
        }
        let rectangle = self.fit_rectangle();
        if self.is_dense_in(&rectangle) {
            return Some(rectangle);
        }
        // A sparse region usually follows a curve. Regrow it with a tolerance measured at the seed.
        let tolerance = REGROWTH_DEVIATIONS * self.measure_angle_deviation(seed, rectangle.width);
        self.release_pixels(|_| true);
        self.grow_region(simd, seed, libm::cos(tolerance).max(0.0) as f32);
        self.shrink_region(seed)
    }

    /// Breadth-first search over the pixels that are aligned with the region's mean direction.
    #[inline(always)]
    fn grow_region<S: Simd>(&mut self, simd: S, seed: u32, min_cosine: f32) {
        let pitch = self.field.pitch;
        let threshold = (min_cosine * DIRECTION_UNIT).powi(2);
        let lane_offsets: [usize; 12] = std::array::from_fn(|lane| lane / 4 * pitch + lane % 4);
        let mut sum = std::mem::take(&mut self.unused_directions[seed as usize]).map(f32::from);
        self.pixels.clear();
        self.pixels.push(seed);
        let mut queue_index = 0;
        while let Some(&pixel) = self.pixels.get(queue_index) {
            let corner = pixel as usize - pitch - 1;
            let above = load_four_directions(simd, self.unused_directions, corner);
            let middle = load_four_directions(simd, self.unused_directions, corner + pitch);
            let below = load_four_directions(simd, self.unused_directions, corner + 2 * pitch);
            let packed = above.combine(middle).combine(below.combine(below));
            let x: f32x16<S> = ((packed << 16) >> 16).to_float();
            let y: f32x16<S> = (packed >> 16).to_float();
            // Comparing signed squares avoids the square root of the sum's length.
            let projection = x * sum[0] + y * sum[1];
            let mut aligned_lanes = (projection * projection.abs())
                .simd_gt(threshold * (sum[0] * sum[0] + sum[1] * sum[1]))
                .to_bitmask()
                & NEIGHBOURHOOD_LANES;
            while aligned_lanes != 0 {
                let neighbour = corner + lane_offsets[aligned_lanes.trailing_zeros() as usize];
                let direction = std::mem::take(&mut self.unused_directions[neighbour]);
                sum = [sum[0] + f32::from(direction[0]), sum[1] + f32::from(direction[1])];
                self.pixels.push(neighbour as u32);
                aligned_lanes &= aligned_lanes - 1;
            }
            queue_index += 1;
        }
        self.direction_sum = sum;
    }

    /// Removes pixels from the region by position, and marks them unused.
    fn release_pixels(&mut self, should_release: impl Fn(Point) -> bool) {
        self.pixels.retain(|&pixel| {
            let is_released = should_release(self.field.to_position(pixel));
            if is_released {
                self.unused_directions[pixel as usize] = self.field.directions[pixel as usize];
            }
            !is_released
        });
    }

    /// The standard deviation of the directions within `radius` of `seed`, in radians.
    fn measure_angle_deviation(&self, seed: u32, radius: f64) -> f64 {
        let get_direction =
            |pixel: u32| Point::from(self.field.directions[pixel as usize].map(f64::from));
        let centre = self.field.to_position(seed);
        let mut count = 0.0;
        let mut sum = 0.0;
        let mut sum_of_squares = 0.0;
        for &pixel in &self.pixels {
            if self.field.to_position(pixel).distance_squared(centre) < radius * radius {
                let angle = signed_angle(get_direction(seed), get_direction(pixel));
                count += 1.0;
                sum += angle;
                sum_of_squares += angle * angle;
            }
        }
        (sum_of_squares / count - (sum / count).powi(2)).max(0.0).sqrt()
    }

    /// Releases the pixels farthest from `seed` until the rest fill their rectangle.
    fn shrink_region(&mut self, seed: u32) -> Option<Rectangle> {
        let centre = self.field.to_position(seed);
        let mut previous_radius = None;
        while self.pixels.len() >= 2 {
            let rectangle = self.fit_rectangle();
            if self.is_dense_in(&rectangle) {
                return Some(rectangle);
            }
            let [start, end] = rectangle.to_endpoints().map(|point| point.distance(centre));
            let radius = SHRINK_FACTOR * previous_radius.unwrap_or(start.max(end));
            self.release_pixels(|point| point.distance_squared(centre) > radius * radius);
            previous_radius = Some(radius);
        }
        None
    }

    fn is_dense_in(&self, &Rectangle { start, end, width, .. }: &Rectangle) -> bool {
        self.pixels.len() as f64 >= MIN_DENSITY * (end - start) * width
    }

    /// The bounding rectangle along the region's principal axis, weighted by magnitude.
    fn fit_rectangle(&self) -> Rectangle {
        let weighted_points = self.pixels.iter().map(|&pixel| {
            (self.field.to_position(pixel), self.field.magnitudes[pixel as usize].into())
        });
        let mean_direction = self.direction_sum.map(f64::from).into();
        let frame = LineFrame::fit_points(weighted_points, mean_direction);
        let mut min = Point::ZERO;
        let mut max = Point::ZERO;
        for &pixel in &self.pixels {
            let local = frame.to_local(self.field.to_position(pixel));
            min = min.min(local);
            max = max.max(local);
        }
        Rectangle { frame, start: min.x, end: max.x, width: (max.y - min.y).max(1.0) }
    }
}

#[inline(always)]
fn load_four_directions<S: Simd>(simd: S, directions: &[[i16; 2]], start: usize) -> i32x4<S> {
    i16x8::from_slice(simd, directions[start..start + 4].as_flattened()).bitcast()
}
