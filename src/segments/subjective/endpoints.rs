//! The endpoints of segments and of thin strokes.
//!
//! LSD detects a stroke as two antiparallel segments. Their endpoints are merged, because they
//! would otherwise count as independent evidence.

use crate::base::geometry::{LineFrame, Point, cos_degrees};
use crate::base::spatial_grid::SpatialGrid;
use crate::segments::segment::Segment;

/// The largest angle between the two sides of a stroke.
const MAX_SIDE_ANGLE_DEGREES: f64 = 10.0;
/// An oblique cut staggers the sides' endpoints by up to this multiple of the stroke's width.
const MAX_STAGGER_RATIO: f64 = 3.0;
/// Further stagger that any cut may have, in pixels: the error of LSD's endpoints.
const STAGGER_TOLERANCE: f64 = 3.0;
/// The cost of stagger relative to width in the choice of a partner. It only breaks near ties.
const STAGGER_COST: f64 = 0.1;
/// The side of a grid cell, in maximum stroke widths. A query then reads few cells.
const CELL_SIDE_RATIO: f64 = 4.0;

#[derive(Debug, Clone, Copy)]
pub struct Endpoint {
    pub position: Point,
    /// The unit vector that points out of the segment.
    pub direction: Point,
    /// The length of the segment, or of a stroke's longer side.
    pub length: f64,
    /// The indices of a stroke's two sides, or of a single segment twice.
    pub segments: [usize; 2],
    /// Whether this is a single segment's end rather than its start. False for a stroke.
    pub is_end: bool,
}

impl Endpoint {
    pub fn is_stroke(&self) -> bool {
        self.segments[0] != self.segments[1]
    }

    /// The point on the segment at `distance` from this endpoint.
    pub fn move_inwards(&self, distance: f64) -> Point {
        self.position - self.direction * distance
    }

    fn merge_with(&self, other: &Self) -> Self {
        let direction_sum = self.direction * self.length + other.direction * other.length;
        Self {
            position: self.position.midpoint(other.position),
            direction: direction_sum.normalize_or(self.direction),
            length: self.length.max(other.length),
            segments: [self.segments[0], other.segments[0]],
            is_end: false,
        }
    }
}

/// Both endpoints of every segment, with one endpoint for the two sides of a stroke.
pub fn list_endpoints(
    segments: &[Segment],
    image_size: Point,
    max_stroke_width: f64,
) -> Vec<Endpoint> {
    let mut endpoints = Vec::with_capacity(2 * segments.len());
    for (index, segment) in segments.iter().enumerate() {
        let direction = segment.to_frame().direction;
        let end = Endpoint {
            position: segment.end_point(),
            direction,
            length: segment.length().into(),
            segments: [index; 2],
            is_end: true,
        };
        let position = segment.start_point();
        endpoints.extend([Endpoint { position, direction: -direction, is_end: false, ..end }, end]);
    }
    let partners = find_partners(&endpoints, image_size, max_stroke_width);
    let merge_mutual_partners = |(index, endpoint): (usize, &Endpoint)| match partners[index] {
        Some(other) if partners[other] == Some(index) => {
            (index < other).then(|| endpoint.merge_with(&endpoints[other]))
        }
        _ => Some(*endpoint),
    };
    endpoints.iter().enumerate().filter_map(merge_mutual_partners).collect()
}

/// Per endpoint, the index of the nearest one that could end the other side of its stroke.
fn find_partners(endpoints: &[Endpoint], image_size: Point, max_width: f64) -> Vec<Option<usize>> {
    let positions = endpoints.iter().map(|endpoint| endpoint.position);
    let grid = SpatialGrid::new(positions, image_size, CELL_SIDE_RATIO * max_width);
    let min_cosine = cos_degrees(MAX_SIDE_ANGLE_DEGREES);
    let find_partner = |endpoint: &Endpoint| {
        let frame = LineFrame { origin: endpoint.position, direction: endpoint.direction };
        let compute_cost = |other: &Endpoint| {
            if other.is_end == endpoint.is_end
                || other.direction.dot(endpoint.direction) <= min_cosine
            {
                return None;
            }
            let Point { x: stagger, y: width } = frame.to_local(other.position).abs();
            (width <= max_width && stagger <= MAX_STAGGER_RATIO * width + STAGGER_TOLERANCE)
                .then_some(width + STAGGER_COST * stagger)
        };
        grid.query_disc(endpoint.position, MAX_STAGGER_RATIO * max_width)
            .filter_map(|other| Some((other, compute_cost(&endpoints[other])?)))
            .min_by(|(_, a), (_, b)| a.total_cmp(b))
            .map(|(other, _)| other)
    };
    endpoints.iter().map(find_partner).collect()
}
