//! The a contrario test of a rectangle, with LSD's rectangle improvement.

use std::f64::consts::PI;
use std::sync::LazyLock;

use super::region::Rectangle;
use crate::base::geometry::Point;
use crate::base::nfa::{Binomial, log10};
use crate::segments::field::{DIRECTION_UNIT, LevelLineField};

/// The probability that a random direction is aligned at the coarsest precision: 22.5° / 180°.
const COARSEST_PRECISION: f64 = 0.125;
/// The coarsest precision and ten halvings of it, which two rounds of improvement can reach.
const PRECISION_COUNT: usize = 11;
/// An image of n pixels has n^2.5 rectangles: n starts, n ends and √n widths.
const RECTANGLE_COUNT_EXPONENT: f64 = 2.5;
/// The largest accepted log₁₀ NFA. LSD uses 0, but neighbouring resampled pixels are not
/// independent, as the test assumes.
const MAX_LOG_NFA: f64 = -1.0;
/// Improvement stops below this estimate of log₁₀ NFA. The margin covers the binomial terms that
/// the estimate omits.
const SUFFICIENT_LOG_NFA: f64 = MAX_LOG_NFA - 1.0;
/// The narrowest variant of a rectangle, in pixels, as in LSD.
const MIN_WIDTH: f32 = 0.5;
/// Added to both ends of a rectangle, in pixels, so that rounding keeps the pixels that define it.
const END_MARGIN: f64 = 1e-6;
/// Replaces a zero component of a direction, so that its reciprocal is finite.
const TINY_COMPONENT: f64 = 1e-30;

/// LSD's rounds of improvement: finer precision, less width, each side alone, and finer again.
const IMPROVEMENT_ROUNDS: [Adjustment; 5] = [
    Adjustment { precision_step: 1, side_steps: [0.0, 0.0] },
    Adjustment { precision_step: 0, side_steps: [0.25, -0.25] },
    Adjustment { precision_step: 0, side_steps: [0.5, 0.0] },
    Adjustment { precision_step: 0, side_steps: [0.0, -0.5] },
    Adjustment { precision_step: 1, side_steps: [0.0, 0.0] },
];
const STEPS_PER_ROUND: usize = 5;

static PRECISION_LEVELS: LazyLock<[PrecisionLevel; PRECISION_COUNT]> = LazyLock::new(|| {
    std::array::from_fn(|level| {
        let probability = COARSEST_PRECISION / f64::from(1 << level);
        let max_error = libm::sin(probability * PI) as f32 * DIRECTION_UNIT;
        PrecisionLevel { distribution: Binomial::new(probability), max_error }
    })
});

struct PrecisionLevel {
    /// Of the number of aligned pixels in noise.
    distribution: Binomial,
    /// The sine of the angle tolerance, times `DIRECTION_UNIT`.
    max_error: f32,
}

/// One step from a [`Variant`] to the next. Sides move in pixels.
struct Adjustment {
    precision_step: usize,
    side_steps: [f32; 2],
}

/// A rectangle with moved sides, and the pixels in it.
#[derive(Debug, Clone, Copy)]
struct Variant {
    /// Signed distances from the axis, ascending.
    sides: [f32; 2],
    /// An index into [`PRECISION_LEVELS`].
    precision: usize,
    pixel_count: usize,
    aligned_count: usize,
}

impl Variant {
    /// The leading term of the binomial tail, which ranks variants at less cost than the tail.
    #[inline(always)]
    fn estimate_log_tail(&self) -> f64 {
        let distribution = &PRECISION_LEVELS[self.precision].distribution;
        distribution.log_leading_term(self.pixel_count, self.aligned_count)
    }
}

pub struct Validator<'a> {
    field: &'a LevelLineField,
    log_test_count: f64,
    /// Per pixel of the current rectangle, its signed distance from the axis.
    distances: Vec<f32>,
    /// Per pixel, the sine of its angle to the axis times `DIRECTION_UNIT`. It is infinite if the
    /// pixel's direction is zero or points backwards.
    errors: Vec<f32>,
}

impl<'a> Validator<'a> {
    /// `data_fraction` is the part of the field's area that has data.
    pub fn new(field: &'a LevelLineField, data_fraction: f64) -> Self {
        let field_area = (field.size[0] + 1) as f64 * (field.size[1] + 1) as f64;
        let area = (data_fraction * field_area).max(1.0);
        let log_test_count = RECTANGLE_COUNT_EXPONENT * log10(area) + log10(PRECISION_COUNT as f64);
        Self { field, log_test_count, distances: Vec::new(), errors: Vec::new() }
    }

    /// A region of fewer pixels cannot be significant at the coarsest precision.
    pub fn min_region_size(&self) -> usize {
        (self.log_test_count / -log10(COARSEST_PRECISION)) as usize
    }

    /// The best variant of `rectangle` and its log₁₀ NFA, if that is significant.
    #[inline(always)]
    pub fn validate_rectangle(&mut self, rectangle: Rectangle) -> Option<(Rectangle, f64)> {
        self.gather_pixels(&rectangle);
        let best = self.find_best_variant(rectangle.width as f32 / 2.0);
        let distribution = &PRECISION_LEVELS[best.precision].distribution;
        let log_nfa =
            self.log_test_count + distribution.log_tail(best.pixel_count, best.aligned_count);
        let [low, high] = best.sides.map(f64::from);
        let mut improved = Rectangle { width: high - low, ..rectangle };
        improved.frame.origin = rectangle.frame.to_global(Point::new(0.0, low.midpoint(high)));
        (log_nfa <= MAX_LOG_NFA).then_some((improved, log_nfa))
    }

    #[inline(always)]
    fn find_best_variant(&self, half_width: f32) -> Variant {
        let mut best = self.measure_variant([-half_width, half_width], 0);
        let mut best_estimate = best.estimate_log_tail();
        for Adjustment { precision_step, side_steps } in IMPROVEMENT_ROUNDS {
            if self.log_test_count + best_estimate < SUFFICIENT_LOG_NFA {
                break;
            }
            let mut variant = best;
            for _ in 0..STEPS_PER_ROUND {
                let sides = [variant.sides[0] + side_steps[0], variant.sides[1] + side_steps[1]];
                if sides[1] - sides[0] < MIN_WIDTH {
                    break;
                }
                variant = self.measure_variant(sides, variant.precision + precision_step);
                let estimate = variant.estimate_log_tail();
                if estimate < best_estimate {
                    best = variant;
                    best_estimate = estimate;
                }
            }
        }
        best
    }

    #[inline(always)]
    fn measure_variant(&self, sides: [f32; 2], precision: usize) -> Variant {
        let max_error = PRECISION_LEVELS[precision].max_error;
        let mut pixel_count = 0_u32;
        let mut aligned_count = 0_u32;
        for (&distance, &error) in self.distances.iter().zip(&self.errors) {
            let is_inside = (distance >= sides[0]) & (distance <= sides[1]);
            pixel_count += u32::from(is_inside);
            aligned_count += u32::from(is_inside & (error <= max_error));
        }
        Variant {
            sides,
            precision,
            pixel_count: pixel_count as usize,
            aligned_count: aligned_count as usize,
        }
    }

    /// Fills `distances` and `errors`. Every variant lies within `rectangle`, so one pass suffices.
    #[inline(always)]
    fn gather_pixels(&mut self, rectangle: &Rectangle) {
        self.distances.clear();
        self.errors.clear();
        let origin = rectangle.frame.origin;
        let Point { x: cos, y: sin } = rectangle.frame.direction;
        let half_width = rectangle.width / 2.0;
        let start = rectangle.start - END_MARGIN;
        let end = rectangle.end + END_MARGIN;
        let [column_count, row_count] = self.field.size.map(|side| side as f64);
        let top = origin.y + (start * sin).min(end * sin) - half_width * cos.abs();
        let bottom = origin.y + (start * sin).max(end * sin) + half_width * cos.abs();
        let invert = |value: f64| 1.0 / if value == 0.0 { TINY_COMPONENT } else { value };
        let x_per_length = invert(cos);
        let x_per_width = invert(-sin);
        for y in top.ceil().max(1.0) as usize..=bottom.min(row_count) as usize {
            let dy = y as f64 - origin.y;
            // Where the row crosses the lines of the two ends, and of the two sides.
            let ends = [start, end].map(|length| (length - dy * sin) * x_per_length);
            let sides = [-half_width, half_width].map(|width| (width - dy * cos) * x_per_width);
            let left = origin.x + ends[0].min(ends[1]).max(sides[0].min(sides[1]));
            let right = origin.x + ends[0].max(ends[1]).min(sides[0].max(sides[1]));
            for x in left.ceil().max(1.0) as usize..right.min(column_count) as usize + 1 {
                let [u, v] = self.field.directions[y * self.field.pitch + x].map(f32::from);
                let is_forwards = u * cos as f32 + v * sin as f32 > 0.0;
                let error = (v * cos as f32 - u * sin as f32).abs();
                self.errors.push(if is_forwards { error } else { f32::INFINITY });
                self.distances.push((dy * cos - (x as f64 - origin.x) * sin) as f32);
            }
        }
    }
}
