//! Contours as ordered lists of points.

/// The recursion depth from which simplification bisects a span.
const MAX_UNEVEN_DEPTH: u32 = 32;

/// Points that are nearer than this along both axes, in pixels, can be equal at two decimals.
const MIN_POINT_DISTANCE: f32 = 0.011;

/// A contour from one end or junction to the next, or a whole loop.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Polyline {
    /// `[x, y]`, with the centre of the top-left pixel at (0, 0). A loop does not repeat its first.
    pub points: Vec<[f32; 2]>,
    /// Whether the last point joins the first.
    pub closed: bool,
    /// The mean [`strength`](crate::Pixel::strength) of its pixels.
    pub strength: f32,
}

impl Polyline {
    /// The length in pixels.
    pub fn length(&self) -> f32 {
        let path = self.path();
        path.clone().zip(path.skip(1)).map(|(a, b)| libm::hypotf(b[0] - a[0], b[1] - a[1])).sum()
    }

    /// Drops points, and leaves each within `tolerance` pixels of the line that remains (Douglas
    /// and Peucker). Ends stay, and a loop keeps at least three points.
    pub fn simplify(&mut self, tolerance: f32) {
        let path: Vec<[f32; 2]> = self.path().collect();
        let Some(last) = path.len().checked_sub(1) else { return };
        let mut keep = vec![false; path.len()];
        keep[0] = true;
        keep[last] = true;
        let mut spans = vec![(0, last, 0)];
        while let Some((start, end, depth)) = spans.pop() {
            let distances = (start + 1..end)
                .map(|index| (index, distance_to_segment(path[index], path[start], path[end])));
            let Some((mut split, max_distance)) = distances.max_by(|a, b| a.1.total_cmp(&b.1))
            else {
                continue;
            };
            if max_distance > tolerance || (self.closed && depth < 2) {
                // A spiral splits unevenly at every depth. Bisection bounds the work at n log n.
                if depth >= MAX_UNEVEN_DEPTH {
                    split = start.midpoint(end);
                }
                keep[split] = true;
                spans.extend([(start, split, depth + 1), (split, end, depth + 1)]);
            }
        }
        let mut keep = keep.into_iter();
        self.points.retain(|_| keep.next() == Some(true));
    }

    /// Merges consecutive points that coincide, as those of two pixels on opposite sides of an edge
    /// can. Ends stay, since other polylines share them.
    pub(crate) fn remove_repeated_points(&mut self) {
        let coincide = |a: [f32; 2], b: [f32; 2]| {
            (a[0] - b[0]).abs().max((a[1] - b[1]).abs()) < MIN_POINT_DISTANCE
        };
        let Some(&end) = self.points.last() else { return };
        self.points.dedup_by(|a, b| coincide(*a, *b));
        if let [first, .., last] = &mut self.points[..] {
            *last = end;
            // A path between two junctions that coincide is a loop too.
            if coincide(*first, end) {
                self.points.pop();
                self.closed = true;
            }
        }
        self.closed &= self.points.len() > 2;
    }

    /// The points, with a loop's first one again at the end.
    pub fn path(&self) -> impl Iterator<Item = [f32; 2]> + Clone {
        self.points.iter().chain(self.points.first().filter(|_| self.closed)).copied()
    }
}

fn distance_to_segment(point: [f32; 2], start: [f32; 2], end: [f32; 2]) -> f32 {
    let [[x, y], [dx, dy]] = [point, end].map(|[x, y]| [x - start[0], y - start[1]]);
    let along = ((x * dx + y * dy) / (dx * dx + dy * dy).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
    ((x - along * dx).powi(2) + (y - along * dy).powi(2)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simplify_keeps_the_corners_of_a_square() {
        let points = vec![
            [0.0, 0.0],
            [2.0, 0.0],
            [4.0, 0.0],
            [4.0, 2.0],
            [4.0, 4.0],
            [0.0, 4.0],
            [0.0, 1.0],
        ];
        for tolerance in [0.1, 100.0] {
            let mut square = Polyline { points: points.clone(), closed: true, strength: 1.0 };
            square.simplify(tolerance);
            assert_eq!(square.points, [[0.0, 0.0], [4.0, 0.0], [4.0, 4.0], [0.0, 4.0]]);
            assert_eq!(square.length(), 16.0);
        }
    }

    #[test]
    fn length_has_the_bits_of_libm() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..10_000 {
            let [x, y] = [(); 2].map(|()| 3.0 * random.f32());
            let line = Polyline { points: vec![[0.0, 0.0], [x, y]], closed: false, strength: 1.0 };
            assert_eq!(line.length(), libm::hypotf(x, y));
        }
    }

    #[test]
    fn repeated_points_merge_and_ends_stay() {
        let merge_points = |points: &[[f32; 2]], closed| {
            let mut line = Polyline { points: points.into(), closed, strength: 1.0 };
            line.remove_repeated_points();
            (line.points, line.closed)
        };
        let [a, b, c] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0]];
        let near_c = [1.0, 1.008];
        assert_eq!(merge_points(&[a, a, b, b, c, near_c], false), (vec![a, b, near_c], false));
        assert_eq!(merge_points(&[c, a, b, near_c], true), (vec![c, a, b], true));
        assert_eq!(merge_points(&[a, a, b, b], true), (vec![a, b], false));
        assert_eq!(merge_points(&[a, a], false), (vec![a], false));
    }

    #[test]
    fn simplify_keeps_a_spiral_within_tolerance() {
        let angle = |step: u16| f32::from(step) / 20.0;
        let points: Vec<[f32; 2]> =
            (0..6000).map(angle).map(|t| [t * t.cos(), t * t.sin()]).collect();
        let mut line = Polyline { points: points.clone(), closed: false, strength: 1.0 };
        line.simplify(1.5);
        assert!(line.points.len() < 2000);
        assert!(points.iter().all(|&point| {
            line.points.windows(2).any(|pair| distance_to_segment(point, pair[0], pair[1]) <= 1.5)
        }));
    }
}
