//! The measures of Wang, Huang and Wang, which count pixels within a tolerance of each other.

use super::distance::compute_squared_distances;
use crate::base::error::{Error, Result};

/// One image's scores, each from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Scores {
    /// MQ (Eq. 12): TP / (TP + (FP + FN) / 2). TP is the detected pixels within the tolerance of
    /// the truth, FP the others, and FN the truth pixels with no detection within it.
    pub mq: f64,
    /// EQ: TP divided by the number of detected pixels.
    pub eq: f64,
    /// Pratt's figure of merit, with the tolerance as its unit of distance.
    pub fom: f64,
}

/// Scores a map against the truth. Both have rows of `width` pixels, and `tolerance` is in pixels.
/// Two empty maps agree perfectly.
///
/// # Errors
///
/// [`Error::InvalidOption`] unless `tolerance` is finite and above 0, [`Error::InvalidSize`] if
/// `truth` has a partial row, and [`Error::BufferSize`] if `detected` has another length.
pub fn score(detected: &[bool], truth: &[bool], width: usize, tolerance: f64) -> Result<Scores> {
    if !(tolerance > 0.0 && tolerance.is_finite()) {
        let allowed = "above 0".into();
        return Err(Error::InvalidOption { name: "tolerance", allowed, value: tolerance });
    }
    if width == 0 || !truth.len().is_multiple_of(width) {
        return Err(Error::InvalidSize { width, height: truth.len() / width.max(1) });
    }
    if detected.len() != truth.len() {
        return Err(Error::BufferSize { needed: truth.len(), actual: detected.len() });
    }
    // The squared distance, in tolerances, from each marked pixel of `from` to `to`.
    let measure_errors = |from: &[bool], to: &[bool]| -> Vec<f64> {
        let distances = compute_squared_distances(to, width).into_iter().zip(from);
        distances
            .filter(|(_, is_marked)| **is_marked)
            .map(|(squared_distance, _)| squared_distance / (tolerance * tolerance))
            .collect()
    };
    let detection_errors = measure_errors(detected, truth);
    let truth_errors = measure_errors(truth, detected);
    if detection_errors.is_empty() && truth_errors.is_empty() {
        return Ok(Scores { mq: 1.0, eq: 1.0, fom: 1.0 });
    }
    let count_outliers =
        |errors: &[f64]| errors.iter().filter(|&&error| error > 1.0).count() as f64;
    let detected_count = detection_errors.len() as f64;
    let false_positives = count_outliers(&detection_errors);
    let false_negatives = count_outliers(&truth_errors);
    let true_positives = detected_count - false_positives;
    let merit = detection_errors.iter().fold(0.0, |sum, error| sum + 1.0 / (1.0 + error));
    Ok(Scores {
        mq: true_positives / (true_positives + 0.5 * (false_positives + false_negatives)),
        eq: true_positives / detected_count.max(1.0),
        fom: merit / detected_count.max(truth_errors.len() as f64),
    })
}

/// The fraction of the candidates that were rejected. It is 0 for an image without edges.
pub fn screening_rate(kept_count: usize, candidate_count: usize) -> f64 {
    (candidate_count as f64 - kept_count as f64) / candidate_count.max(1) as f64
}

/// The number of 8-connected components in a map with rows of `width` pixels.
pub fn count_components(map: &[bool], width: usize) -> usize {
    let width = width.max(1);
    let mut is_unvisited = map.to_vec();
    let mut stack = Vec::new();
    let mut component_count = 0;
    for seed in 0..map.len() {
        component_count += usize::from(is_unvisited[seed]);
        stack.push(seed);
        while let Some(index) = stack.pop() {
            if is_unvisited.get_mut(index).is_some_and(std::mem::take) {
                let x = index % width;
                let y = index / width;
                for row in y.saturating_sub(1)..y + 2 {
                    let columns = x.saturating_sub(1)..width.min(x + 2);
                    stack.extend(columns.map(|column| row * width + column));
                }
            }
        }
    }
    component_count
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_map(text: &str) -> Vec<bool> {
        text.chars().map(|character| character == '#').collect()
    }

    fn score_rows(detected: &str, truth: &str) -> Scores {
        score(&parse_map(detected), &parse_map(truth), truth.len(), 2.0).unwrap()
    }

    #[test]
    fn scores_match_a_worked_example() {
        // Detections lie 0, 2 and 4 px from the truth, and two truth pixels are missed.
        let expected = Scores { mq: 2.0 / 3.5, eq: 2.0 / 3.0, fom: (1.0 + 0.5 + 0.2) / 4.0 };
        assert_eq!(score_rows("..#.#.#.......", ".##.........##"), expected);
    }

    #[test]
    fn empty_maps_have_finite_scores() {
        let zero = Scores { mq: 0.0, eq: 0.0, fom: 0.0 };
        assert_eq!(score_rows("..", "#."), zero);
        assert_eq!(score_rows("#.", ".."), zero);
        assert_eq!(score_rows("..", ".."), Scores { mq: 1.0, eq: 1.0, fom: 1.0 });
    }

    #[test]
    fn screening_rate_is_the_rejected_fraction() {
        assert_eq!(screening_rate(1, 4), 0.75);
        assert_eq!(screening_rate(0, 0), 0.0);
    }

    #[test]
    fn components_connect_diagonally_and_do_not_wrap() {
        let map = parse_map("#..##...#.#.");
        assert_eq!(count_components(&map, 4), 3);
        assert_eq!(count_components(&map, 3), 1);
    }
}
