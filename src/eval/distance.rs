//! The exact Euclidean distance transform, in time linear in the pixel count.

/// The squared distance along a row to the nearest marked pixel of one column.
#[derive(Clone, Copy)]
struct Parabola {
    column: f64,
    /// The squared vertical distance: the value at `column`.
    minimum: f64,
    /// The x from which it is below the previous parabola of the envelope.
    start: f64,
}

/// The squared distance from every pixel to the nearest marked one, or infinity if there is none.
pub fn compute_squared_distances(is_marked: &[bool], width: usize) -> Vec<f64> {
    debug_assert!(width > 0);
    debug_assert!(is_marked.len().is_multiple_of(width));
    let mut distances: Vec<f64> =
        is_marked.iter().map(|&is_marked| if is_marked { 0.0 } else { f64::INFINITY }).collect();
    // Vertical distances, by a downward and an upward pass.
    for index in width..distances.len() {
        distances[index] = distances[index].min(distances[index - width] + 1.0);
    }
    for index in (width..distances.len()).rev() {
        distances[index - width] = distances[index - width].min(distances[index] + 1.0);
    }

    let mut envelope = Vec::new();
    for row in distances.chunks_mut(width) {
        build_lower_envelope(row, &mut envelope);
        let mut remaining = &envelope[..];
        for (x, distance) in row.iter_mut().enumerate() {
            while remaining.get(1).is_some_and(|next| next.start < x as f64) {
                remaining = &remaining[1..];
            }
            if let Some(parabola) = remaining.first() {
                *distance = (x as f64 - parabola.column).powi(2) + parabola.minimum;
            }
        }
    }
    distances
}

/// Writes the parabolas that are lowest at some x, from left to right.
fn build_lower_envelope(vertical_distances: &[f64], envelope: &mut Vec<Parabola>) {
    envelope.clear();
    for (x, distance) in vertical_distances.iter().enumerate() {
        if distance.is_infinite() {
            continue;
        }
        let column = x as f64;
        let minimum = distance * distance;
        let mut start = f64::NEG_INFINITY;
        while let Some(previous) = envelope.last() {
            start = (minimum + column * column - previous.minimum - previous.column.powi(2))
                / (2.0 * (column - previous.column));
            if start > previous.start {
                break;
            }
            envelope.pop();
        }
        envelope.push(Parabola { column, minimum, start });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_brute_force_search() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let width = random.usize(1..14);
            let pixel_count = width * random.usize(1..14);
            let sparsity = random.u8(1..40);
            let is_marked: Vec<bool> =
                (0..pixel_count).map(|_| random.u8(..sparsity) == 0).collect();
            let measure_pair = |a: usize, b: usize| {
                let dx = (a % width).abs_diff(b % width);
                let dy = (a / width).abs_diff(b / width);
                (dx * dx + dy * dy) as f64
            };
            let measure_nearest = |a: usize| {
                let marked = (0..pixel_count).filter(|&b| is_marked[b]);
                marked.map(|b| measure_pair(a, b)).fold(f64::INFINITY, f64::min)
            };
            let expected: Vec<f64> = (0..pixel_count).map(measure_nearest).collect();
            assert_eq!(compute_squared_distances(&is_marked, width), expected);
        }
    }
}
