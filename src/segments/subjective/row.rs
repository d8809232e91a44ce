//! A row: the endpoints along the line between two parallel ones.

use super::endpoint_index::EndpointIndex;
use crate::base::geometry::{LineFrame, Point};

/// Two endpoints define a line, and two more are the least evidence for it.
pub const MIN_MEMBER_COUNT: usize = 4;
/// sin 10°: the least angle between a row and its segments. Below it they form a dashed line.
const MIN_INCIDENCE_SINE: f64 = 0.17;
/// The half-width of the band of nearby endpoints, in position tolerances. It contains the widest
/// rectangle that is tested, after the line has been fitted.
const BAND_HALF_WIDTH: f64 = 3.0;
/// In position tolerances. A shorter row has no reliable direction.
const MIN_LENGTH: f64 = 4.0;

#[derive(Debug, Clone, Copy)]
pub struct RowEndpoint {
    /// An index into `EndpointIndex::endpoints`.
    pub index: usize,
    /// The position in the row's frame.
    pub local: Point,
}

pub struct Row {
    /// Its origin is at the first defining endpoint.
    pub frame: LineFrame,
    /// The distance to the second defining endpoint.
    pub length: f64,
    /// The mean direction of the defining endpoints: θ₁ in Rajaei et al.
    pub segment_direction: Point,
    /// The endpoints on the line that have `segment_direction`, in order along it.
    pub members: Vec<RowEndpoint>,
    /// The unclaimed endpoints in the band around the line, in order along it.
    pub nearby: Vec<RowEndpoint>,
}

impl Row {
    /// The row between two endpoints, if it has enough members. The two may be claimed, because
    /// two sides of a figure share the endpoint at their corner.
    pub fn from_ends(
        context: &EndpointIndex,
        ends: [usize; 2],
        is_claimed: &[bool],
    ) -> Option<Self> {
        let [first, last] = ends.map(|index| &context.endpoints[index]);
        let segment_direction = (first.direction + last.direction).normalize_or(first.direction);
        let chord = LineFrame::from_points(first.position, last.position);
        if chord.direction.perp_dot(segment_direction).abs() < MIN_INCIDENCE_SINE {
            return None;
        }
        let chord_length = first.position.distance(last.position);
        let half_width = BAND_HALF_WIDTH * context.position_tolerance;
        let is_in_band = |&index: &usize| {
            let Point { x, y } = chord.to_local(context.get_position(index));
            ends.contains(&index)
                || (!is_claimed[index] && x > 0.0 && x < chord_length && y.abs() <= half_width)
        };
        let path = [first.position, last.position];
        let band: Vec<usize> =
            context.grid.query_segment(path, half_width).filter(is_in_band).collect();
        let min_cosine = libm::cos(context.angle_tolerance);
        let is_member = |frame: &LineFrame, index: usize| {
            let endpoint = &context.endpoints[index];
            endpoint.direction.dot(segment_direction) >= min_cosine
                && frame.to_local(endpoint.position).y.abs() <= context.position_tolerance
        };

        // An endpoint's error is a pixel or two, so the line is fitted to all those on the chord.
        let on_chord = band.iter().filter(|&&index| is_member(&chord, index));
        if on_chord.clone().count() < MIN_MEMBER_COUNT {
            return None;
        }
        let weighted_points = on_chord.map(|&index| (context.get_position(index), 1.0));
        let mut frame = LineFrame::fit_points(weighted_points, chord.direction);
        frame.origin = frame.to_global(frame.to_local(first.position).with_y(0.0));
        let mut nearby: Vec<RowEndpoint> = band
            .into_iter()
            .map(|index| RowEndpoint { index, local: frame.to_local(context.get_position(index)) })
            .collect();
        nearby.sort_by(|a, b| a.local.x.total_cmp(&b.local.x));
        let members: Vec<RowEndpoint> =
            nearby.iter().copied().filter(|endpoint| is_member(&frame, endpoint.index)).collect();
        nearby.retain(|endpoint| !is_claimed[endpoint.index]);
        let length = frame.to_local(last.position).x;
        (members.len() >= MIN_MEMBER_COUNT && length > MIN_LENGTH * context.position_tolerance)
            .then_some(Self { frame, length, segment_direction, members, nearby })
    }

    /// The mean distance between consecutive members.
    pub fn mean_spacing(&self) -> f64 {
        self.length / (self.members.len() - 1) as f64
    }

    /// The image points at two distances along the row.
    pub fn to_path(&self, distances: [f64; 2]) -> [Point; 2] {
        distances.map(|x| self.frame.to_global(Point::new(x, 0.0)))
    }
}
