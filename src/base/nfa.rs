//! Probabilities for the number of false alarms (NFA) of a contrario tests.
//!
//! They are base-10 logarithms, because the binomial coefficients overflow otherwise.

use std::f64::consts::LOG10_E;
use std::sync::LazyLock;

/// Factorials below this are tabulated. Few rectangles have more pixels.
const FACTORIAL_TABLE_SIZE: usize = 2048;
/// A series stops at the first term below this fraction of its sum.
const SERIES_TOLERANCE: f64 = 1e-12;

/// The same bits on every platform, unlike `f64::log10`.
pub fn log10(value: f64) -> f64 {
    libm::log10(value)
}

fn compute_log_factorial(n: usize) -> f64 {
    libm::lgamma(n as f64 + 1.0) * LOG10_E
}

fn get_log_factorial(n: usize) -> f64 {
    static TABLE: LazyLock<Vec<f64>> =
        LazyLock::new(|| (0..FACTORIAL_TABLE_SIZE).map(compute_log_factorial).collect());
    TABLE.get(n).copied().unwrap_or_else(|| compute_log_factorial(n))
}

fn log_choose(n: usize, k: usize) -> f64 {
    debug_assert!(k <= n);
    get_log_factorial(n) - get_log_factorial(k) - get_log_factorial(n - k)
}

/// The distribution of `k` successes in `n` independent trials, for one probability of success.
#[derive(Debug, Clone, Copy)]
pub struct Binomial {
    probability: f64,
    log_success: f64,
    log_failure: f64,
}

impl Binomial {
    /// `probability` is clamped, so it may be an expected count above 1.
    pub fn new(probability: f64) -> Self {
        let probability = probability.clamp(f64::MIN_POSITIVE, 1.0);
        Self { probability, log_success: log10(probability), log_failure: log10(1.0 - probability) }
    }

    /// The tail's largest term, which ranks tails cheaply: P(X = `k`), or 1 if `k` is at most the
    /// mean.
    pub fn log_leading_term(&self, n: usize, k: usize) -> f64 {
        if k as f64 <= n as f64 * self.probability { 0.0 } else { self.log_mass(n, k) }
    }

    /// P(X = `k`).
    fn log_mass(&self, n: usize, k: usize) -> f64 {
        log_choose(n, k) + k as f64 * self.log_success + (n - k) as f64 * self.log_failure
    }

    /// P(X ≥ `k`).
    pub fn log_tail(&self, n: usize, k: usize) -> f64 {
        debug_assert!(k <= n);
        if k == 0 || self.probability == 1.0 {
            return 0.0;
        }
        let odds = self.probability / (1.0 - self.probability);
        sum_series(self.log_mass(n, k), (k..n).map(|i| (n - i) as f64 / (i + 1) as f64 * odds))
    }
}

/// The probability that points occupy at least `occupied_count` boxes, when every composition of
/// `point_count` into `box_count` parts is equally likely: term 1 of Eq. 2 in Rajaei et al.
pub fn log_occupancy_tail(point_count: usize, box_count: usize, occupied_count: usize) -> f64 {
    debug_assert!(occupied_count <= point_count);
    debug_assert!(occupied_count <= box_count);
    if occupied_count <= 1 {
        return 0.0;
    }
    let log_first = log_choose(point_count - 1, occupied_count - 1)
        + log_choose(box_count, occupied_count)
        - log_choose(point_count + box_count - 1, point_count);
    let ratios = (occupied_count..point_count.min(box_count))
        .map(|t| ((point_count - t) * (box_count - t)) as f64 / (t * (t + 1)) as f64);
    sum_series(log_first, ratios)
}

/// The logarithm of a sum of probabilities, from the logarithm of the first and the decreasing
/// ratios of each to the one before.
fn sum_series(log_first: f64, ratios: impl Iterator<Item = f64>) -> f64 {
    let mut term = 1.0;
    let mut sum = 1.0;
    for ratio in ratios {
        term *= ratio;
        sum += term;
        if term < SERIES_TOLERANCE * sum || sum.is_infinite() {
            break;
        }
    }
    (log_first + log10(sum)).min(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The exact tail for a probability of `eighths` / 8.
    fn compute_exact_tail(n: u32, k: u32, eighths: u128) -> f64 {
        let count_outcomes = |successes: u32| {
            let subset_count = (0..u128::from(successes))
                .fold(1, |product, i| product * (u128::from(n) - i) / (i + 1));
            subset_count * eighths.pow(successes) * (8 - eighths).pow(n - successes)
        };
        (k..=n).map(count_outcomes).sum::<u128>() as f64 / 8_f64.powi(n as i32)
    }

    #[test]
    fn binomial_tail_matches_exact_fractions() {
        for eighths in 1..=8 {
            let distribution = Binomial::new(eighths as f64 / 8.0);
            for (n, k) in (0..=30).flat_map(|n| (0..=n).map(move |k| (n, k))) {
                let expected = compute_exact_tail(n, k, eighths).log10();
                let actual = distribution.log_tail(n as usize, k as usize);
                assert!((expected - actual).abs() < 1e-9, "n = {n}, k = {k}, p = {eighths}/8");
            }
        }
    }

    #[test]
    fn binomial_tail_handles_large_counts() {
        let actual = Binomial::new(0.125).log_tail(50_000, 50_000);
        assert!((actual - 50_000.0 * 0.125_f64.log10()).abs() < 1e-6);
        assert_eq!(Binomial::new(0.5).log_tail(50_000, 3), 0.0);
    }

    fn count_compositions(point_count: usize, box_count: usize, min_occupied: usize) -> usize {
        if box_count == 0 {
            return usize::from(point_count == 0 && min_occupied == 0);
        }
        let count_remaining = |in_first_box: usize| {
            let min_occupied = min_occupied.saturating_sub(in_first_box.min(1));
            count_compositions(point_count - in_first_box, box_count - 1, min_occupied)
        };
        (0..=point_count).map(count_remaining).sum()
    }

    #[test]
    fn occupancy_tail_matches_enumeration() {
        for (points, boxes) in (1..=8).flat_map(|points| (1..=8).map(move |boxes| (points, boxes)))
        {
            let total = count_compositions(points, boxes, 0) as f64;
            for occupied in 0..=points.min(boxes) {
                let expected = (count_compositions(points, boxes, occupied) as f64 / total).log10();
                assert!((expected - log_occupancy_tail(points, boxes, occupied)).abs() < 1e-9);
            }
        }
    }
}
