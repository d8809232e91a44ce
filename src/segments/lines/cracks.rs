//! Crack removal: merges collinear segments that a small gap separates.

use std::f64::consts::PI;

use crate::base::geometry::{LineFrame, Point, cos_degrees, signed_angle};
use crate::base::nfa::log10;
use crate::base::spatial_grid::SpatialGrid;
use crate::segments::segment::Segment;

/// The largest angle between consecutive segments of a chain.
const MAX_TURN_DEGREES: f64 = 10.0;
/// The largest distance of any piece's endpoint from the merged segment, in pixels.
const MAX_OFFSET: f64 = 1.5;
/// Tests per chain in the NFA, for the precisions of gap, offset and angle that are measured.
const PRECISION_COUNT: f64 = 8.0;
/// The resolution of a gap, in pixels. Like the next two, it keeps a probability above zero.
const GAP_RESOLUTION: f64 = 1.0;
/// In pixels.
const OFFSET_RESOLUTION: f64 = 0.25;
/// In radians.
const ANGLE_RESOLUTION: f64 = 0.01;
/// In pixels. It bounds the grid's memory when ρ is small.
const MIN_CELL_SIDE: f64 = 24.0;
/// The most pieces that a straightness test samples, which keeps a long chain's cost linear.
const MAX_SAMPLED_PIECES: usize = 16;

/// A segment's continuation.
#[derive(Debug, Clone, Copy)]
struct Link {
    successor: usize,
    /// log₁₀ of the probability that some random segment continues it as closely.
    log_probability: f64,
}

/// Merges each chain of segments whose NFA is at most 1. `max_gap` is ρ, in pixels, and
/// `data_area` is the number of pixels that have data.
pub fn remove_cracks(
    segments: &[Segment],
    image_size: Point,
    data_area: f64,
    max_gap: f64,
) -> Vec<Segment> {
    debug_assert!(max_gap > 0.0);
    let links = match_endpoints(segments, image_size, data_area, max_gap);
    let mut has_predecessor = vec![false; segments.len()];
    for link in links.iter().flatten() {
        has_predecessor[link.successor] = true;
    }
    let log_test_count = log10(segments.len() as f64 * PRECISION_COUNT);
    let mut is_visited = vec![false; segments.len()];
    let mut merged = Vec::new();
    let mut chain = Vec::new();
    // A cycle has no head, so a second pass starts at any segment that is still unvisited.
    let heads = (0..segments.len()).filter(|&index| !has_predecessor[index]);
    for head in heads.chain(0..segments.len()) {
        let mut next_link = Some(Link { successor: head, log_probability: 0.0 });
        let mut log_nfa = 0.0;
        while let Some(Link { successor: index, log_probability }) = next_link
            && !is_visited[index]
        {
            is_visited[index] = true;
            if !chain.is_empty() && !is_straight(&chain, &segments[index]) {
                flush_chain(&mut chain, log_nfa, &mut merged);
            }
            log_nfa = if chain.is_empty() { log_test_count } else { log_nfa + log_probability };
            chain.push(segments[index]);
            next_link = links[index];
        }
        flush_chain(&mut chain, log_nfa, &mut merged);
    }
    merged
}

/// Each segment's link. The matching is one to one, and greedy from the least probable pair.
fn match_endpoints(
    segments: &[Segment],
    image_size: Point,
    data_area: f64,
    max_gap: f64,
) -> Vec<Option<Link>> {
    let cell_side = (2.0 * max_gap).max(MIN_CELL_SIDE);
    let grid = SpatialGrid::new(segments.iter().map(Segment::start_point), image_size, cell_side);
    let min_cosine = cos_degrees(MAX_TURN_DEGREES);
    let mut pairs = Vec::new();
    for (index, segment) in segments.iter().enumerate() {
        let frame = segment.to_frame();
        let end = segment.end_point();
        for successor in grid.query_disc(end, max_gap).filter(|&other| other != index) {
            let [next_start, next_end] = segments[successor].to_endpoints();
            if next_start.distance_squared(end) > max_gap * max_gap {
                continue;
            }
            let next_frame = segments[successor].to_frame();
            let offset = frame.to_local(next_start).y.abs().min(next_frame.to_local(end).y.abs());
            let is_ahead =
                frame.direction.dot(next_end - end) > 0.0 && frame.to_local(next_start).x > 0.0;
            let is_parallel = frame.direction.dot(next_frame.direction) >= min_cosine;
            if is_parallel && offset <= MAX_OFFSET && is_ahead {
                let gap = next_start.distance(end).max(GAP_RESOLUTION);
                let area = 2.0 * gap * 2.0 * offset.max(OFFSET_RESOLUTION);
                let angle = signed_angle(frame.direction, next_frame.direction).abs();
                let expected_count =
                    segments.len() as f64 * area / data_area * (angle.max(ANGLE_RESOLUTION) / PI);
                let log_probability = log10(expected_count).min(0.0);
                pairs.push((index, Link { successor, log_probability }));
            }
        }
    }
    pairs.sort_by(|(_, a), (_, b)| a.log_probability.total_cmp(&b.log_probability));

    let mut links = vec![None; segments.len()];
    let mut is_successor = vec![false; segments.len()];
    for (index, link) in pairs {
        if links[index].is_none() && !is_successor[link.successor] {
            is_successor[link.successor] = true;
            links[index] = Some(link);
        }
    }
    links
}

/// Whether `chain` and `next` stay near the line from the chain's start to the end of `next`.
fn is_straight(chain: &[Segment], next: &Segment) -> bool {
    let frame = LineFrame::from_points(chain[0].start_point(), next.end_point());
    let pieces = chain.iter().rev().step_by(chain.len() / MAX_SAMPLED_PIECES + 1).chain([next]);
    pieces
        .flat_map(|piece| piece.to_endpoints())
        .all(|point| frame.to_local(point).y.abs() <= MAX_OFFSET)
}

/// Moves `chain` to `output`: as one segment if it is significant, and otherwise unchanged.
fn flush_chain(chain: &mut Vec<Segment>, log_nfa: f64, output: &mut Vec<Segment>) {
    if let [first, .., last] = chain[..]
        && log_nfa <= 0.0
    {
        let weighted_points = chain
            .iter()
            .flat_map(|piece| piece.to_endpoints().map(|point| (point, piece.length().into())));
        let frame = LineFrame::fit_points(weighted_points, first.to_frame().direction);
        let endpoints = [first.start_point(), last.end_point()]
            .map(|point| frame.to_global(frame.to_local(point).with_y(0.0)));
        let width = chain.iter().fold(0.0, |max, piece| piece.width.max(max));
        let log_nfa = chain.iter().fold(log_nfa, |min, piece| piece.log_nfa.min(min));
        output.push(Segment::new(endpoints, width.into(), log_nfa));
        chain.clear();
    }
    output.append(chain);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count_merged_segments(second: [[f64; 2]; 2]) -> usize {
        let segments = [[[10.0, 50.0], [100.0, 50.0]], second]
            .map(|endpoints| Segment::new(endpoints.map(Point::from), 2.0, -9.0));
        remove_cracks(&segments, Point::splat(512.0), 512.0 * 512.0, 8.0).len()
    }

    #[test]
    fn merges_a_collinear_continuation() {
        assert_eq!(count_merged_segments([[106.0, 50.4], [200.0, 51.0]]), 1);
    }

    #[test]
    fn keeps_other_segments_separate() {
        for (case, second) in [
            ("gap above rho", [[109.0, 50.0], [200.0, 50.0]]),
            ("opposite polarity", [[200.0, 50.0], [106.0, 50.0]]),
            ("lateral offset", [[104.0, 53.0], [200.0, 53.0]]),
            ("bend", [[104.0, 50.0], [200.0, 62.0]]),
        ] {
            assert_eq!(count_merged_segments(second), 2, "{case}");
        }
    }
}
