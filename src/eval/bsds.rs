//! The boundary benchmark of BSDS500 (Arbeláez, Maire, Fowlkes and Malik, 2011).

pub use super::annotations::MAX_DISTANCE;
use super::annotations::{check_lengths, compute_matching_distance};
pub use super::curve::{Counts, Point, Scores, score};
use super::matching::Matcher;
use crate::base::error::{Error, Result};
use crate::linking::thinning::skeletonize;
use crate::model::bitmap::Bitmap;
use crate::model::edge_pixel::EdgePixel;

/// Thins and matches a map of strengths, from 0 to 65,535, at `thresholds` evenly spaced levels.
/// The map and each annotation have rows of `width` pixels.
///
/// # Errors
///
/// [`Error::InvalidSize`] if `strengths` is empty or has a partial row, and [`Error::BufferSize`]
/// if an annotation has another length.
pub fn count(
    strengths: &[u16],
    annotations: &[Vec<bool>],
    width: usize,
    thresholds: usize,
) -> Result<Vec<Counts>> {
    let height = strengths.len() / width.max(1);
    if height == 0 || width * height != strengths.len() {
        return Err(Error::InvalidSize { width, height });
    }
    check_lengths(annotations, strengths.len())?;
    let to_position = |index: usize| [(index % width) as u32, (index / width) as u32];
    let list_pixels = |annotation: &Vec<bool>| -> Vec<[u32; 2]> {
        (0..annotation.len()).filter(|&index| annotation[index]).map(to_position).collect()
    };
    let truths: Vec<_> = annotations.iter().map(list_pixels).collect();

    // Bucket n holds the pixels that reach exactly n thresholds.
    let levels = generate_thresholds(thresholds);
    let mut buckets = vec![Vec::new(); thresholds + 1];
    for (index, &strength) in strengths.iter().enumerate().filter(|(_, strength)| **strength > 0) {
        let fraction = f64::from(strength) / f64::from(u16::MAX);
        buckets[levels.partition_point(|&level| level <= fraction)].push(to_position(index));
    }

    let mut matcher = Matcher::new([width, height], compute_matching_distance([width, height]));
    let mut detected = Bitmap::default();
    detected.reset(width, height)?;
    let mut counts = Counts { truth: truths.iter().map(Vec::len).sum(), ..Counts::default() };
    let mut per_threshold = Vec::new();
    for bucket in buckets[1..].iter().rev() {
        if !bucket.is_empty() {
            for &[x, y] in bucket {
                detected.insert(detected.bit_index(x, y));
            }
            let skeleton = skeletonize(&detected)?;
            let mut edges = vec![EdgePixel::default(); skeleton.member_count()];
            skeleton.write_positions(0, &mut edges);
            let matches = matcher.count_matches(edges.iter().map(|edge| [edge.x, edge.y]), &truths);
            counts.recalled = matches.iter().sum();
            counts.detected = edges.len();
            counts.correct = matches.iter().filter(|&&match_count| match_count > 0).count();
        }
        per_threshold.push(counts);
    }
    per_threshold.reverse();
    Ok(per_threshold)
}

/// Evenly spaced thresholds, rounded as by MATLAB's `linspace`. A grey that equals one, such as
/// 85 of 255, then falls on the same side as in the benchmark's own scorer.
fn generate_thresholds(count: usize) -> Vec<f64> {
    let first = 1.0 / (count + 1) as f64;
    (0..count)
        .map(|step| first + step as f64 * ((1.0 - first) - first) / (count - 1).max(1) as f64)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// At this size, pixels match within 3.75.
    const WIDTH: usize = 400;
    const HEIGHT: usize = 300;

    /// A map with a vertical line at each x.
    fn draw_columns<T: Copy + Default>(columns: &[(usize, T)]) -> Vec<T> {
        let mut row = [T::default(); WIDTH];
        for &(x, value) in columns {
            row[x] = value;
        }
        row.repeat(HEIGHT)
    }

    #[test]
    fn matches_each_annotator_one_to_one_within_the_distance() {
        let truth = [draw_columns(&[(100, true)]), draw_columns(&[(101, true), (200, true)])];
        // A double line at the first contour, and a strong one too far from the second.
        let strengths = draw_columns(&[(99, 40_000), (103, 20_000), (204, 60_000)]);
        let counts = count(&strengths, &truth, WIDTH, 3).unwrap();
        let expected = [
            Counts { truth: 900, recalled: 600, detected: 900, correct: 300 },
            Counts { truth: 900, recalled: 600, detected: 600, correct: 300 },
            Counts { truth: 900, recalled: 0, detected: 300, correct: 0 },
        ];
        assert_eq!(counts, expected);
        let expected = Point { threshold: 0.5, recall: 2.0 / 3.0, precision: 0.5 };
        assert_eq!(score(&[counts]).ods, expected);
    }

    #[test]
    fn thins_a_thick_line() {
        let columns: Vec<(usize, u16)> = (96..=104).map(|x| (x, u16::MAX)).collect();
        let truth = [draw_columns(&[(100, true)])];
        let counts = count(&draw_columns(&columns), &truth, WIDTH, 1).unwrap()[0];
        assert_eq!(counts.detected, counts.correct);
        assert!(counts.detected > 285);
    }
}
