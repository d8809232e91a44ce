//! The equations of Wang et al. in `f64`, as the oracle for the fixed-point arithmetic.
//! It shares no code with the library, and implements only the default options.

mod refinement;

use std::collections::HashSet;
use std::f64::consts::PI;

use gestalt_contours::{Extractor, Normalization, Options, Pixel};
use image::GrayImage;

use crate::common::{get_asset_path, to_view};
use refinement::Curves;

const BIN_COUNT: usize = 12;
const MASK_SIDE: usize = 7;
const MASK_AREA: usize = MASK_SIDE * MASK_SIDE;
/// The prefilter's variance of 1 plus the gradient's variance of 2, in square pixels.
const KERNEL_VARIANCE: f64 = 3.0;
const KERNEL_RADIUS: i32 = 6;
/// Hysteresis thresholds, as fractions of the maximum magnitude.
const HIGH_THRESHOLD: f64 = 0.2;
const LOW_THRESHOLD: f64 = 0.08;
/// Values that differ by less are equal, apart from rounding.
const EPSILON: f64 = 1e-12;

type Position = [i32; 2];
type Histogram = [f64; BIN_COUNT];

fn iter_positions([width, height]: [i32; 2]) -> impl Iterator<Item = Position> {
    (0..height).flat_map(move |y| (0..width).map(move |x| [x, y]))
}

/// The square of positions within `radius` of a centre, in row-major order.
fn iter_neighbourhood([x, y]: Position, radius: i32) -> impl Iterator<Item = Position> {
    iter_positions([2 * radius + 1; 2]).map(move |[dx, dy]| [x + dx - radius, y + dy - radius])
}

struct Plane {
    size: [i32; 2],
    values: Vec<f64>,
}

impl Plane {
    fn from_fn(size: [i32; 2], evaluate: impl Fn(Position) -> f64) -> Self {
        Self { size, values: iter_positions(size).map(evaluate).collect() }
    }

    fn contains(&self, [x, y]: Position) -> bool {
        (0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&y)
    }

    /// Positions outside the plane are clamped to its border.
    fn get(&self, [x, y]: Position) -> f64 {
        let [width, height] = self.size;
        self.values[(y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize]
    }

    fn filter_along(&self, [dx, dy]: [i32; 2], kernel: fn(f64) -> f64) -> Self {
        Self::from_fn(self.size, |[x, y]| {
            (-KERNEL_RADIUS..=KERNEL_RADIUS)
                .map(|offset| kernel(offset.into()) * self.get([x + offset * dx, y + offset * dy]))
                .sum()
        })
    }
}

fn evaluate_gaussian(offset: f64) -> f64 {
    (-offset * offset / (2.0 * KERNEL_VARIANCE)).exp()
}

/// Up to a constant factor.
fn evaluate_gaussian_derivative(offset: f64) -> f64 {
    offset * evaluate_gaussian(offset)
}

#[derive(Clone, Copy, PartialEq)]
struct MaskState {
    width: usize,
    /// The gradient direction. The mask's long axis is perpendicular to it.
    bin: usize,
}

impl MaskState {
    /// The square mask has no orientation.
    fn new(width: usize, bin: usize) -> Self {
        Self { width, bin: if width == MASK_SIDE { 0 } else { bin } }
    }

    /// The `MASK_AREA` offsets that a growing rectangle covers first.
    fn compute_offsets(self) -> Vec<Position> {
        let (sin, cos) = (self.bin as f64 * PI / BIN_COUNT as f64).sin_cos();
        let width = self.width as f64;
        let sort_key = |&[x, y]: &Position| {
            let across = f64::from(x) * cos + f64::from(y) * sin;
            let along = f64::from(y) * cos - f64::from(x) * sin;
            let scale = (across.abs() / width).max(along.abs() * width / MASK_AREA as f64);
            let to_millionths = |value: f64| (value * 2e6).round() as i64;
            (to_millionths(scale), x * x + y * y, to_millionths(across.abs()))
        };
        let mut offsets: Vec<Position> = iter_neighbourhood([0, 0], MASK_AREA as i32).collect();
        offsets.sort_by_cached_key(sort_key);
        // Offsets that tie are taken together, or not at all.
        let mut mask = Vec::new();
        for tied in offsets.chunk_by(|a, b| sort_key(a) == sort_key(b)) {
            if mask.len() + tied.len() <= MASK_AREA {
                mask.extend(tied);
            }
        }
        mask
    }
}

/// From 0 to 1.
fn compute_entropy(histogram: &Histogram) -> f64 {
    let probabilities = histogram.iter().map(|count| count / MASK_AREA as f64);
    probabilities.filter(|&p| p > 0.0).map(|p| -p * p.ln()).sum::<f64>() / (BIN_COUNT as f64).ln()
}

#[derive(Clone, Copy, PartialEq)]
enum OrientationMap {
    Strong,
    Weak,
}

struct Oracle {
    gradient_x: Plane,
    gradient_y: Plane,
    /// Divided by its maximum.
    magnitude: Plane,
    /// The median magnitude, which separates the strong map from the weak one.
    tau: f64,
    /// Indexed by width - 1, then by bin.
    mask_offsets: Vec<[Vec<Position>; BIN_COUNT]>,
}

impl Oracle {
    fn new(image: &GrayImage) -> Self {
        let size = [image.width() as i32, image.height() as i32];
        let grey = Plane::from_fn(size, |[x, y]| image.get_pixel(x as u32, y as u32)[0].into());
        let gradient_x = grey
            .filter_along([0, 1], evaluate_gaussian)
            .filter_along([1, 0], evaluate_gaussian_derivative);
        let gradient_y = grey
            .filter_along([0, 1], evaluate_gaussian_derivative)
            .filter_along([1, 0], evaluate_gaussian);
        let compute_magnitude = |position| gradient_x.get(position).hypot(gradient_y.get(position));
        let max_magnitude = iter_positions(size).map(compute_magnitude).fold(0.0, f64::max);
        let magnitude =
            Plane::from_fn(size, |position| compute_magnitude(position) / max_magnitude);
        let mut sorted = magnitude.values.clone();
        sorted.sort_by(f64::total_cmp);
        let mask_offsets = (1..=MASK_SIDE)
            .map(|width| std::array::from_fn(|bin| MaskState::new(width, bin).compute_offsets()))
            .collect();
        Self { gradient_x, gradient_y, magnitude, tau: sorted[sorted.len() / 2], mask_offsets }
    }

    fn compute_bin(&self, position: Position) -> usize {
        let angle = self.gradient_y.get(position).atan2(self.gradient_x.get(position));
        (angle / PI * BIN_COUNT as f64).round().rem_euclid(BIN_COUNT as f64) as usize
    }

    /// Compares with the magnitudes interpolated one pixel along the gradient, in both directions.
    fn is_local_maximum(&self, position @ [x, y]: Position) -> bool {
        let gx = self.gradient_x.get(position);
        let gy = self.gradient_y.get(position);
        let diagonal = [gx.signum() as i32, gy.signum() as i32];
        let axis = if gy.abs() > gx.abs() { [0, diagonal[1]] } else { [diagonal[0], 0] };
        let diagonal_weight = (gx / gy).abs().min((gy / gx).abs());
        [-1, 1].into_iter().all(|sign| {
            let get_neighbour =
                |[dx, dy]: [i32; 2]| self.magnitude.get([x + sign * dx, y + sign * dy]);
            let interpolated = (1.0 - diagonal_weight) * get_neighbour(axis)
                + diagonal_weight * get_neighbour(diagonal);
            interpolated <= self.magnitude.get(position) + EPSILON
        })
    }

    /// The local maxima that reach the low threshold, after refinement.
    fn suppress_non_maxima(&self) -> HashSet<Position> {
        let pixels = iter_positions(self.magnitude.size)
            .filter(|&position| self.magnitude.get(position) >= LOW_THRESHOLD)
            .filter(|&position| self.is_local_maximum(position))
            .collect();
        let pruning_threshold = 8.0 * self.tau;
        let bridging_threshold = HIGH_THRESHOLD.min(16.0 * self.tau);
        let magnitude = &self.magnitude;
        Curves {
            pixels,
            magnitude,
            low_threshold: LOW_THRESHOLD,
            bridging_threshold,
            pruning_threshold,
        }
        .refine_pixels()
    }

    fn apply_hysteresis(&self, local_maxima: &HashSet<Position>) -> HashSet<Position> {
        let is_strong = |position: &Position| self.magnitude.get(*position) >= HIGH_THRESHOLD;
        let mut stack: Vec<Position> = local_maxima.iter().copied().filter(is_strong).collect();
        let mut edges = HashSet::new();
        while let Some(position) = stack.pop() {
            if local_maxima.contains(&position) && edges.insert(position) {
                stack.extend(iter_neighbourhood(position, 1));
            }
        }
        edges
    }

    /// The map that holds a pixel. A pixel outside the image or without a gradient is in neither.
    fn classify_pixel(&self, position: Position) -> Option<OrientationMap> {
        let magnitude = self.magnitude.get(position);
        let map = if magnitude > self.tau { OrientationMap::Strong } else { OrientationMap::Weak };
        (self.magnitude.contains(position) && magnitude > 1e-9).then_some(map)
    }

    /// Each sample that is not in `map` is spread evenly over the bins.
    fn build_histogram(&self, [x, y]: Position, mask: MaskState, map: OrientationMap) -> Histogram {
        let mut histogram = [0.0; BIN_COUNT];
        let mut null_count = 0.0;
        for [dx, dy] in &self.mask_offsets[mask.width - 1][mask.bin] {
            let position = [x + dx, y + dy];
            if self.classify_pixel(position) == Some(map) {
                histogram[self.compute_bin(position)] += 1.0;
            } else {
                null_count += 1.0;
            }
        }
        histogram.map(|count| count + null_count / BIN_COUNT as f64)
    }

    /// The EM iteration. Returns the mask with the highest contour likelihood, and that likelihood.
    fn search_mask(&self, position: Position) -> (MaskState, f64) {
        let target_bin = self.compute_bin(position);
        let mut mask = MaskState::new(MASK_SIDE, 0);
        let mut visited = vec![mask];
        let mut previous_likelihood = 0.0;
        let mut best_mask = mask;
        let mut best_likelihood = -1.0;
        loop {
            let histogram = self.build_histogram(position, mask, OrientationMap::Strong);
            let peak = histogram.into_iter().fold(0.0, f64::max);
            let peak_bins: Vec<_> = (0..BIN_COUNT).filter(|&bin| histogram[bin] == peak).collect();
            let peak_bin = if let [bin] = peak_bins[..] { bin } else { target_bin };
            let likelihood = histogram[target_bin] / peak * (1.0 - compute_entropy(&histogram));
            if likelihood > best_likelihood + EPSILON {
                best_mask = mask;
                best_likelihood = likelihood;
            }
            let exact_width = MASK_SIDE as f64 * (1.0 - likelihood);
            let has_decreased = likelihood < previous_likelihood - EPSILON;
            let width = if has_decreased { exact_width.ceil() } else { exact_width.floor() };
            let next_mask = MaskState::new((width as usize).clamp(1, MASK_SIDE), peak_bin);
            if next_mask.width == mask.width || visited.contains(&next_mask) {
                return (best_mask, best_likelihood);
            }
            visited.push(next_mask);
            mask = next_mask;
            previous_likelihood = likelihood;
        }
    }

    fn compute_posterior(&self, position: Position) -> f64 {
        let (mask, contour_likelihood) = self.search_mask(position);
        let histogram = self.build_histogram(position, mask, OrientationMap::Weak);
        let min_count = histogram.iter().copied().fold(f64::MAX, f64::min);
        let target_count = histogram[self.compute_bin(position)].max(EPSILON);
        let texture_likelihood = min_count / target_count * compute_entropy(&histogram);
        let prior = (1.0 + 255.0 * self.magnitude.get(position)).ln() / 256_f64.ln();
        let contour_evidence = contour_likelihood * prior;
        contour_evidence / (contour_evidence + texture_likelihood * (1.0 - prior))
    }
}

fn to_position(pixel: &Pixel) -> Position {
    [pixel.x as i32, pixel.y as i32]
}

#[track_caller]
fn assert_at_least_99_percent(count: usize, total: usize, description: &str) {
    assert!(count * 100 >= total * 99, "{description}: {count} of {total}");
}

#[test]
fn fixed_point_matches_f64_oracle_on_99_percent_of_candidates() {
    let mut candidate_count = 0;
    let mut matching_count = 0;
    for name in ["camera.png", "coffee.png", "rocket.jpg"] {
        let image = image::open(get_asset_path(name)).unwrap().to_luma8();
        let contours =
            Extractor::new(Options { normalization: Normalization::Maximum, ..Options::default() })
                .unwrap()
                .extract(to_view(&image))
                .unwrap();
        let oracle = Oracle::new(&image);
        let local_maxima = oracle.suppress_non_maxima();
        let edges = oracle.apply_hysteresis(&local_maxima);

        let matches_oracle = |pixel: &Pixel| {
            let expected = oracle.compute_posterior(to_position(pixel));
            let actual = f64::from(pixel.posterior);
            local_maxima.contains(&to_position(pixel))
                && (expected >= 0.5) == (actual >= 0.5)
                && (expected - actual).abs() < 0.05
        };
        let candidates: HashSet<Position> =
            contours.candidates().map(|pixel| to_position(&pixel)).collect();
        let matching: Vec<Pixel> = contours.candidates().filter(matches_oracle).collect();
        let description = format!("matching posteriors in {name}");
        assert_at_least_99_percent(matching.len(), candidates.len(), &description);

        // Rounding can move an edge to an adjacent pixel.
        let is_covered = |position: &&Position| {
            iter_neighbourhood(**position, 1).any(|neighbour| candidates.contains(&neighbour))
        };
        let covered_count = edges.iter().filter(is_covered).count();
        let description = format!("oracle edges adjacent to a candidate in {name}");
        assert_at_least_99_percent(covered_count, edges.len(), &description);

        // One pixel at a threshold decides a whole chain in hysteresis, so images are pooled.
        candidate_count += candidates.len();
        matching_count +=
            matching.iter().filter(|pixel| edges.contains(&to_position(pixel))).count();
    }
    println!("{matching_count} of {candidate_count} candidates match");
    assert_at_least_99_percent(matching_count, candidate_count, "matching candidates");
}
