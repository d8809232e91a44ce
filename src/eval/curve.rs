//! The precision-recall curve of the BSDS500 benchmark, and its summary scores.

/// Points interpolated between two thresholds in the search for the ODS, as in the benchmark.
const INTERPOLATION_STEPS: u32 = 99;
/// Intervals of recall over which precision is integrated, as in the benchmark.
const RECALL_STEPS: u32 = 100;

/// The result of matching at one threshold. The counts of several images can be summed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Ground-truth pixels, summed over the annotators.
    pub truth: usize,
    /// Ground-truth pixels with a match.
    pub recalled: usize,
    /// Pixels of the thinned map.
    pub detected: usize,
    /// Pixels of the thinned map that match at least one annotator.
    pub correct: usize,
}

/// A point on a precision-recall curve.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// The least strength of a detected pixel, as a fraction of full strength.
    pub threshold: f64,
    /// The fraction of the ground truth that is detected.
    pub recall: f64,
    /// The fraction of the detected pixels that is correct.
    pub precision: f64,
}

impl Point {
    /// The F-measure: the harmonic mean of precision and recall.
    pub fn f(&self) -> f64 {
        2.0 * self.precision * self.recall / (self.precision + self.recall).max(f64::MIN_POSITIVE)
    }

    fn from_counts(threshold: f64, images: impl IntoIterator<Item = Counts>) -> Self {
        let mut total = Counts::default();
        for counts in images {
            total.truth += counts.truth;
            total.recalled += counts.recalled;
            total.detected += counts.detected;
            total.correct += counts.correct;
        }
        Self {
            threshold,
            recall: total.recalled as f64 / total.truth.max(1) as f64,
            precision: total.correct as f64 / total.detected.max(1) as f64,
        }
    }

    fn interpolate_to(self, other: Self, fraction: f64) -> Self {
        let interpolate = |from: f64, to: f64| from + fraction * (to - from);
        Self {
            threshold: interpolate(self.threshold, other.threshold),
            recall: interpolate(self.recall, other.recall),
            precision: interpolate(self.precision, other.precision),
        }
    }
}

/// The scores of a set of images.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Scores {
    /// The best point with one threshold for all images. Its F-measure is the ODS (optimal data
    /// set scale).
    pub ods: Point,
    /// The point with each image's best threshold. Its F-measure is the OIS (optimal image scale).
    pub ois: Point,
    /// Average precision: the area under the curve, over the recalls that it reaches.
    pub ap: f64,
    /// One point per threshold.
    pub curve: Vec<Point>,
}

/// Scores images from the result of [`count`](crate::eval::bsds::count) for each, at the same
/// thresholds.
pub fn score(images: &[Vec<Counts>]) -> Scores {
    let threshold_count = images.iter().map(Vec::len).min().unwrap_or(0);
    let compute_point = |index: usize| {
        let threshold = (index + 1) as f64 / (threshold_count + 1) as f64;
        Point::from_counts(threshold, images.iter().map(|image| image[index]))
    };
    let curve: Vec<Point> = (0..threshold_count).map(compute_point).collect();
    Scores {
        ods: find_ods_point(&curve),
        ois: find_ois_point(images),
        ap: compute_average_precision(&curve),
        curve,
    }
}

fn find_ods_point(curve: &[Point]) -> Point {
    let mut best = curve.first().copied().unwrap_or_default();
    for &[from, to] in curve.array_windows() {
        for step in 1..=INTERPOLATION_STEPS {
            let point = from.interpolate_to(to, f64::from(step) / f64::from(INTERPOLATION_STEPS));
            if point.f() > best.f() {
                best = point;
            }
        }
    }
    best
}

fn find_ois_point(images: &[Vec<Counts>]) -> Point {
    let compute_f = |&counts: &Counts| Point::from_counts(0.0, [counts]).f();
    let best_counts = images.iter().filter_map(|image| {
        image.iter().copied().max_by(|a, b| compute_f(a).total_cmp(&compute_f(b)))
    });
    Point::from_counts(f64::NAN, best_counts)
}

fn compute_average_precision(curve: &[Point]) -> f64 {
    let mut by_recall = curve.to_vec();
    by_recall.sort_by(|a, b| a.recall.total_cmp(&b.recall));
    by_recall.dedup_by_key(|point| point.recall);
    let mut area = 0.0;
    for step in 0..=RECALL_STEPS {
        let recall = f64::from(step) / f64::from(RECALL_STEPS);
        let contains_recall =
            |[from, to]: &&[Point; 2]| (from.recall..=to.recall).contains(&recall);
        if let Some(&[from, to]) = by_recall.array_windows().find(contains_recall) {
            let fraction = (recall - from.recall) / (to.recall - from.recall);
            area += from.interpolate_to(to, fraction).precision / f64::from(RECALL_STEPS);
        }
    }
    area
}
