//! Sides of Kanizsa figures: two collinear real edges with a long gap between them.
//!
//! Each edge must belong to a notched shape. The shape's outline then turns towards the figure at
//! the edge's far end and away from it at the near end. A convex shape turns the same way twice.

use std::f64::consts::PI;

use super::candidate::Candidate;
use super::contour::Kind;
use super::endpoint_index::EndpointIndex;
use super::endpoints::Endpoint;
use super::segment_samples::{SAMPLE_SPACING, Sample};
use crate::base::geometry::{Point, cos_degrees, signed_angle};
use crate::base::nfa::log10;
use crate::base::spatial_grid::SpatialGrid;

/// The least support ratio: the fraction of a side that its two real edges make up.
const MIN_SUPPORT_RATIO: f64 = 0.2;
/// Tests per pair in the NFA, for the precisions of the two angles that are measured.
const PRECISION_COUNT: f64 = 8.0;
/// In position tolerances. A shorter edge has no reliable direction.
const MIN_EDGE_LENGTH: f64 = 5.0;
/// In position tolerances. A shorter gap is a crack.
const MIN_GAP: f64 = 4.0;
/// The error of an edge's direction is at least this many pixels over its length.
const MIN_LATERAL_ERROR: f64 = 0.33;
/// The radius of the search for an edge's partner around its line, in edge lengths.
const SEARCH_RADIUS: f64 = 0.5;
/// The gap is a real edge, not a subjective one, if edges cover one part in this many.
const MAX_COVERED_DIVISOR: f64 = 3.0;

/// Segments meet at a corner if their endpoints are within this many position tolerances, plus
/// [`CORNER_RADIUS_PER_LENGTH`]. LSD stops short of a blurred corner.
const CORNER_RADIUS: f64 = 3.0;
/// In edge lengths.
const CORNER_RADIUS_PER_LENGTH: f64 = 0.05;
/// sin 24°: the least turn at a corner. A smaller one continues a curve.
const MIN_CORNER_SINE: f64 = 0.4;
/// An edge is at most this many times longer than the other edge of its notch.
const MAX_NOTCH_RATIO: f64 = 3.0;

/// The widest bar, in lengths of its edge.
const MAX_BAR_WIDTH: f64 = 0.3;
/// In pixels. A nearer parallel segment is part of the same edge.
const MIN_BAR_WIDTH: f64 = 1.0;
/// The largest angle between the two edges of a bar.
const MAX_BAR_ANGLE_DEGREES: f64 = 15.0;
/// An edge belongs to a bar if parallel edges run beside this fraction of its length.
const MIN_BAR_OVERLAP: f64 = 0.5;

/// The near end of a notch's edge.
struct Inducer {
    /// An index into `EndpointIndex::endpoints`.
    endpoint: usize,
    /// The side of the endpoint's direction that the figure is on: 1 or -1.
    figure_side: f64,
    /// Whether a segment was detected that turns away from the figure here.
    turns_away: bool,
}

/// The next segment of an outline at a corner.
struct Turn {
    /// 1 or -1, as `Inducer::figure_side`.
    side: f64,
    length: f64,
}

pub fn find_candidates(context: &EndpointIndex) -> Vec<Candidate> {
    let inducers: Vec<Inducer> =
        (0..context.endpoints.len()).filter_map(|index| detect_inducer(context, index)).collect();
    let positions = inducers.iter().map(|inducer| context.get_position(inducer.endpoint));
    let grid = SpatialGrid::new(positions, context.image_size, context.max_step);
    let mut candidates = Vec::new();
    for (first_index, first) in inducers.iter().enumerate() {
        let edge = &context.endpoints[first.endpoint];
        let max_gap = edge.direction * 2.0 * edge.length * (1.0 / MIN_SUPPORT_RATIO - 1.0);
        let path = [edge.position, edge.position + max_gap];
        for second_index in grid.query_segment(path, SEARCH_RADIUS * edge.length) {
            let second = &inducers[second_index];
            let other_edge = &context.endpoints[second.endpoint];
            // Each pair is tested once, from its longer edge.
            if first.figure_side == -second.figure_side
                && edge.is_end != other_edge.is_end
                && (first.turns_away || second.turns_away)
                && (other_edge.length, second_index) < (edge.length, first_index)
                && let Some(candidate) = score_pair(context, [first.endpoint, second.endpoint])
            {
                candidates.push(candidate);
            }
        }
    }
    candidates
}

fn detect_inducer(context: &EndpointIndex, index: usize) -> Option<Inducer> {
    let edge = &context.endpoints[index];
    if edge.is_stroke() || edge.length < MIN_EDGE_LENGTH * context.position_tolerance {
        return None;
    }
    let notch_turn = find_turns(context, edge, edge.move_inwards(edge.length), !edge.is_end)
        .filter(|turn| turn.length >= edge.length / MAX_NOTCH_RATIO)
        .max_by(|a, b| a.length.total_cmp(&b.length))?;
    let mut turns_away = false;
    for turn in find_turns(context, edge, edge.position, edge.is_end) {
        if turn.side == notch_turn.side {
            return None;
        }
        turns_away = true;
    }
    let inducer = Inducer { endpoint: index, figure_side: notch_turn.side, turns_away };
    (!is_bar_edge(context, edge)).then_some(inducer)
}

/// The segments that continue the outline of `edge` from `corner`, which is its end if `is_end`.
/// An outline keeps its polarity, so the next segment starts where the previous one ends.
fn find_turns(
    context: &EndpointIndex,
    edge: &Endpoint,
    corner: Point,
    is_end: bool,
) -> impl Iterator<Item = Turn> {
    let radius =
        CORNER_RADIUS * context.position_tolerance + CORNER_RADIUS_PER_LENGTH * edge.length;
    context.grid.query_disc(corner, radius).filter_map(move |index| {
        let other = &context.endpoints[index];
        let sine = other.direction.perp_dot(edge.direction);
        let is_turn = other.position.distance(corner) <= radius
            && other.is_end != is_end
            && !other.is_stroke()
            && sine.abs() > MIN_CORNER_SINE;
        is_turn.then(|| Turn { side: sine.signum(), length: other.length })
    })
}

/// The edge of a bar or a line continues behind an occluder, and induces no contour in front.
fn is_bar_edge(context: &EndpointIndex, edge: &Endpoint) -> bool {
    let min_cosine = cos_degrees(MAX_BAR_ANGLE_DEGREES);
    let is_opposite_edge = |&Sample { position, segment }: &Sample| {
        segment != edge.segments[0]
            && position.y.abs() > MIN_BAR_WIDTH
            && context.segments[segment].to_frame().direction.dot(edge.direction).abs() > min_cosine
    };
    let path = [edge.move_inwards(edge.length), edge.position];
    let samples = context.samples.query_path(path, MAX_BAR_WIDTH * edge.length);
    samples.filter(is_opposite_edge).count() as f64 * SAMPLE_SPACING
        >= MIN_BAR_OVERLAP * edge.length
}

fn score_pair(context: &EndpointIndex, indices: [usize; 2]) -> Option<Candidate> {
    let [first, second] = indices.map(|index| &context.endpoints[index]);
    let path = [first.position, second.position];
    let gap = path[0].distance(path[1]);
    let support = first.length + second.length;
    let midpoints = [first, second].map(|edge| edge.move_inwards(edge.length / 2.0));
    let measure_error = |edge: &Endpoint, towards: Point| {
        signed_angle(edge.direction, towards).abs().max(MIN_LATERAL_ERROR / edge.length)
    };
    let first_error = measure_error(first, midpoints[1] - midpoints[0]);
    let second_error = measure_error(second, midpoints[0] - midpoints[1]);
    if first.direction.dot(path[1] - path[0]) <= MIN_GAP * context.position_tolerance
        || first_error.max(second_error) > context.angle_tolerance
        || support < MIN_SUPPORT_RATIO * (support + gap)
    {
        return None;
    }
    // Outlines behind a figure end at its side, and never cross it.
    let obstacles = context.samples.measure_obstacles(path, 0.0);
    if obstacles.covered_length >= gap / MAX_COVERED_DIVISOR || obstacles.crossing_count > 0 {
        return None;
    }
    // The test is that a random segment is as near, on the first one's line, and points back.
    let test_count = (context.segments.len() as f64).powi(2) * PRECISION_COUNT / 2.0;
    let disc_area = PI * midpoints[0].distance_squared(midpoints[1]);
    let near_probability = (disc_area / context.data_area).min(1.0);
    let log_nfa = log10(test_count * near_probability * first_error / PI * second_error / PI);
    let endpoints = indices.into();
    Some(Candidate { kind: Kind::Kanizsa, points: path.into(), closed: false, log_nfa, endpoints })
}
