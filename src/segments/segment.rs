//! The result of the line detector.

use crate::base::geometry::{LineFrame, Point};

/// A straight edge.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Segment {
    /// The start and the end, as `[x, y]` with the centre of the top-left pixel at (0, 0). From
    /// the start to the end, the brighter side is on the left as seen on screen. Both are inside
    /// the image: from 0 to width − 1, and from 0 to height − 1.
    pub points: [[f32; 2]; 2],
    /// The width of the edge, in pixels.
    pub width: f32,
    /// log₁₀ of the number of false alarms (NFA): how many equally well aligned segments are
    /// expected in noise. It is below 0, and lower is more significant.
    pub log_nfa: f64,
}

impl Segment {
    pub(crate) fn new(endpoints: [Point; 2], width: f64, log_nfa: f64) -> Self {
        let points = endpoints.map(|point| point.as_vec2().into());
        Self { points, width: width as f32, log_nfa }
    }

    /// The length in pixels.
    pub fn length(&self) -> f32 {
        self.start_point().distance(self.end_point()) as f32
    }

    /// The part between the centres of the image's outermost pixels, or `None` if there is none.
    pub(crate) fn clip_to_image(self, image_size: Point) -> Option<Self> {
        let max_point = image_size - 1.0;
        let [start, end] = self.to_endpoints();
        // The fractions of the length at which the line crosses each border.
        let near = -start / (end - start);
        let far = (max_point - start) / (end - start);
        let mut fractions = [0.0_f64, 1.0];
        for axis in (0..2).filter(|&axis| start[axis] != end[axis]) {
            fractions[0] = fractions[0].max(near[axis].min(far[axis]));
            fractions[1] = fractions[1].min(near[axis].max(far[axis]));
        }
        // Clamping corrects rounding errors, and moves a parallel segment onto the border.
        let endpoints = fractions.map(|at| start.lerp(end, at).clamp(Point::ZERO, max_point));
        (fractions[0] < fractions[1]).then(|| Self::new(endpoints, self.width.into(), self.log_nfa))
    }

    pub(crate) fn start_point(&self) -> Point {
        self.points[0].map(f64::from).into()
    }

    pub(crate) fn end_point(&self) -> Point {
        self.points[1].map(f64::from).into()
    }

    pub(crate) fn to_endpoints(self) -> [Point; 2] {
        [self.start_point(), self.end_point()]
    }

    pub(crate) fn to_frame(self) -> LineFrame {
        LineFrame::from_points(self.start_point(), self.end_point())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_moves_endpoints_along_the_segment() {
        let clip_points = |points| {
            let segment = Segment { points, width: 1.0, log_nfa: -1.0 };
            segment.clip_to_image(Point::new(11.0, 21.0)).map(|segment| segment.points)
        };
        assert_eq!(clip_points([[14.0, 9.0], [-2.0, 1.0]]), Some([[10.0, 7.0], [0.0, 2.0]]));
        assert_eq!(clip_points([[3.0, -2.0], [3.0, 30.0]]), Some([[3.0, 0.0], [3.0, 20.0]]));
        assert_eq!(clip_points([[0.3, 0.7], [9.1, 4.2]]), Some([[0.3, 0.7], [9.1, 4.2]]));
        assert_eq!(clip_points([[-3.0, 1.0], [1.0, -3.0]]), None);
    }
}
