//! Ground truth with several annotators, and the distance within which a pixel matches it.

use super::distance::compute_squared_distances;
use crate::base::error::{Error, Result};

/// Pixels match within this fraction of the image's diagonal.
pub const MAX_DISTANCE: f64 = 0.0075;
/// The radius of a training label, as a fraction of the matching distance. It is below 1 because
/// the benchmark matches only the nearest of several pixels.
const LABEL_RADIUS_FRACTION: f64 = 0.58;
/// In pixels. It includes the eight neighbours of an annotated pixel in a small image.
const MIN_LABEL_RADIUS: f64 = 1.5;

/// The matching distance in pixels.
pub fn compute_matching_distance([width, height]: [usize; 2]) -> f64 {
    MAX_DISTANCE * ((width * width + height * height) as f64).sqrt()
}

/// Checks that each annotation has `pixel_count` entries.
pub fn check_lengths(annotations: &[Vec<bool>], pixel_count: usize) -> Result<()> {
    match annotations.iter().find(|annotation| annotation.len() != pixel_count) {
        Some(annotation) => {
            Err(Error::BufferSize { needed: pixel_count, actual: annotation.len() })
        }
        None => Ok(()),
    }
}

/// Per pixel of `pixels`, the number of annotations with a contour within the label radius.
pub fn count_nearby_annotators(
    pixels: &[[u32; 2]],
    annotations: &[Vec<bool>],
    [width, height]: [usize; 2],
) -> Result<Vec<usize>> {
    check_lengths(annotations, width * height)?;
    let radius = LABEL_RADIUS_FRACTION * compute_matching_distance([width, height]);
    let radius = radius.max(MIN_LABEL_RADIUS);
    let mut counts = vec![0; pixels.len()];
    for annotation in annotations {
        let squared_distances = compute_squared_distances(annotation, width);
        for (count, &[x, y]) in counts.iter_mut().zip(pixels) {
            let squared_distance = squared_distances[y as usize * width + x as usize];
            *count += usize::from(squared_distance <= radius * radius);
        }
    }
    Ok(counts)
}
