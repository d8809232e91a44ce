//! Arcs and circles through endpoints, as in Ehrenstein's figure.
//!
//! The segments must point into the curve, as they do when a round object occludes them.

use std::f64::consts::TAU;

use super::candidate::Candidate;
use super::circle::Circle;
use super::contour::Kind;
use super::endpoint_index::EndpointIndex;
use super::segment_samples::Obstacles;
use crate::base::geometry::{Point, signed_angle};
use crate::base::nfa::{Binomial, log10};

/// The endpoints that define a circle, and are therefore no evidence for it.
const DEFINING_COUNT: usize = 3;
/// The defining endpoints, and four as evidence.
pub const MIN_ENDPOINT_COUNT: usize = 7;
/// Iterations of collecting a circle's endpoints and fitting the circle to them.
const REFINEMENT_COUNT: usize = 3;
/// The least cosine between an endpoint's direction and the direction to the centre: 78°.
const MIN_INWARD_COSINE: f64 = 0.2;
/// The probability that a random direction passes that test: acos(0.2) / π.
const INWARD_PROBABILITY: f64 = 0.44;
/// The longest gap in an arc, in spacings of its chain. It allows three missing endpoints.
const MAX_GAP_SPACINGS: f64 = 4.0;
/// The same limit in multiples of `EndpointIndex::max_step`, for a sparse chain.
const MAX_GAP_STEPS: f64 = 1.5;
/// The same limit in radians, for a small circle.
const MAX_GAP_ANGLE: f64 = 1.5;
/// In radians. An arc that turns less is left to the straight detector.
const MIN_SWEEP: f64 = 0.6;
/// The least height of an arc over its chord, in position tolerances, for the same reason.
const MIN_SAGITTA: f64 = 4.0;
/// The largest distance of the output polyline from its circle, in pixels.
const POLYLINE_TOLERANCE: f64 = 0.1;
/// The fewest pieces of a polyline that approximates an arc or a circle.
const MIN_PIECE_COUNT: f64 = 8.0;
/// In pixels. The query polygon has √radius / 2 sides, which keeps it this near to its circle.
const QUERY_MARGIN: f64 = 32.0;
/// The half-width of the band that gives the local density of endpoints, in radii.
const DENSITY_HALF_WIDTH: f64 = 0.5;
/// An arc is a real edge, not a subjective one, if edges cover more than this fraction of it.
const MAX_COVERED_FRACTION: f64 = 0.6;
/// The half-widths of the boxes along the arc that are tested, in position tolerances.
const BOX_HALF_WIDTHS: [f64; 4] = [0.125, 0.25, 0.5, 1.0];

#[derive(Debug, Clone, Copy, PartialEq)]
struct ArcEndpoint {
    /// In radians around the centre.
    angle: f64,
    /// An index into `EndpointIndex::endpoints`.
    index: usize,
}

struct CircularArc {
    circle: Circle,
    /// By ascending angle.
    endpoints: Vec<ArcEndpoint>,
    is_closed: bool,
    /// The angle that it spans, in radians.
    sweep: f64,
}

/// The arc of unclaimed endpoints on the circle of `chain`, if it is a subjective contour.
pub fn score_chain(
    context: &EndpointIndex,
    chain: &[usize],
    is_claimed: &[bool],
) -> Option<Candidate> {
    debug_assert!(chain.len() >= MIN_ENDPOINT_COUNT);
    let arc = fit_arc(context, chain, is_claimed)?;
    let sagitta = arc.circle.radius * (1.0 - libm::cos(arc.sweep / 2.0));
    if arc.sweep < MIN_SWEEP || sagitta < MIN_SAGITTA * context.position_tolerance {
        return None;
    }

    let mut points = arc.to_polyline();
    let mut obstacles = Obstacles::default();
    for &piece in points.array_windows() {
        let Obstacles { covered_length, crossing_count } =
            context.samples.measure_obstacles(piece, 0.0);
        obstacles.covered_length += covered_length;
        obstacles.crossing_count += crossing_count;
    }
    if obstacles.covered_length > MAX_COVERED_FRACTION * arc.length()
        || obstacles.has_excess_crossings(arc.endpoints.len())
    {
        return None;
    }
    let log_nfa = arc.compute_log_nfa(context, arc.estimate_density(context, &points));
    if arc.is_closed {
        points.pop();
    }
    let endpoints = arc.endpoints.iter().map(|endpoint| endpoint.index).collect();
    Some(Candidate { kind: Kind::Curved, points, closed: arc.is_closed, log_nfa, endpoints })
}

fn fit_arc(context: &EndpointIndex, chain: &[usize], is_claimed: &[bool]) -> Option<CircularArc> {
    let fits_image = |circle: &Circle| circle.radius < context.image_size.max_element();
    let get_position = |link: usize| context.get_position(chain[link]);
    let measure_step = |link: usize| get_position(link).distance(get_position(link + 1));
    let spacing = measure_step(0).max(measure_step(2));
    let max_gap = (MAX_GAP_SPACINGS * spacing).min(MAX_GAP_STEPS * context.max_step);
    let anchor = get_position(chain.len() / 2);

    let mut circle = Circle::fit_points((0..chain.len()).map(get_position)).filter(fits_image)?;
    let mut endpoints = Vec::new();
    let mut is_closed = false;
    for _ in 0..REFINEMENT_COUNT {
        endpoints = collect_ring(context, circle, anchor, is_claimed);
        is_closed = !cut_ring_at_gaps(&mut endpoints, circle.radius, max_gap);
        if endpoints.len() < MIN_ENDPOINT_COUNT {
            return None;
        }
        let positions = endpoints.iter().map(|endpoint| context.get_position(endpoint.index));
        circle = Circle::fit_points(positions).filter(fits_image)?;
    }
    let sweep = if is_closed { TAU } else { endpoints.last()?.angle - endpoints.first()?.angle };
    Some(CircularArc { circle, endpoints, is_closed, sweep })
}

/// The unclaimed endpoints on `circle` that point inwards, by ascending angle from `anchor`.
fn collect_ring(
    context: &EndpointIndex,
    circle: Circle,
    anchor: Point,
    is_claimed: &[bool],
) -> Vec<ArcEndpoint> {
    let is_on_circle = |&index: &usize| {
        let endpoint = &context.endpoints[index];
        circle.distance_to(endpoint.position) <= context.position_tolerance
            && endpoint.direction.dot(circle.centre - endpoint.position)
                > MIN_INWARD_COSINE * circle.radius
            && !is_claimed[index]
    };
    let side_count = (circle.radius.sqrt() / 2.0).max(MIN_PIECE_COUNT) as usize;
    let compute_vertex = |vertex: usize| circle.point_at(TAU * vertex as f64 / side_count as f64);
    let query_side = |side: usize| {
        let path = [side, side + 1].map(compute_vertex);
        context.grid.query_segment(path, QUERY_MARGIN + context.position_tolerance)
    };
    let anchor_radial = anchor - circle.centre;
    let anchor_angle = signed_angle(Point::X, anchor_radial);
    let to_arc_endpoint = |index: usize| {
        let angle = signed_angle(anchor_radial, context.get_position(index) - circle.centre);
        ArcEndpoint { angle: anchor_angle + angle.rem_euclid(TAU), index }
    };
    let mut ring: Vec<ArcEndpoint> =
        (0..side_count).flat_map(query_side).filter(is_on_circle).map(to_arc_endpoint).collect();
    ring.sort_by(|a, b| a.angle.total_cmp(&b.angle).then(a.index.cmp(&b.index)));
    ring.dedup();
    ring
}

/// Keeps the gapless run that contains the start of `ring`. Returns whether there was a gap.
fn cut_ring_at_gaps(ring: &mut Vec<ArcEndpoint>, radius: f64, max_gap: f64) -> bool {
    let max_gap = max_gap.min(radius * MAX_GAP_ANGLE);
    let mut gap_ends = (1..=ring.len()).filter(|&end| {
        let angle = ring.get(end).map_or(ring[0].angle + TAU, |endpoint| endpoint.angle);
        (angle - ring[end - 1].angle) * radius > max_gap
    });
    let Some(first_gap_end) = gap_ends.next() else { return false };
    let last_gap_end = gap_ends.next_back().unwrap_or(first_gap_end);
    for endpoint in &mut ring[last_gap_end..] {
        endpoint.angle -= TAU;
    }
    ring.drain(first_gap_end..last_gap_end);
    ring.rotate_left(first_gap_end);
    true
}

impl CircularArc {
    fn length(&self) -> f64 {
        self.sweep * self.circle.radius
    }

    /// Evenly spaced points from the start to the end, which coincide if the arc is closed.
    fn to_polyline(&self) -> Vec<Point> {
        // A chord of angle α is radius × α² / 8 from its arc.
        let pieces_per_radian = (self.circle.radius / (8.0 * POLYLINE_TOLERANCE)).sqrt();
        let piece_count = (self.sweep * pieces_per_radian).ceil().max(MIN_PIECE_COUNT);
        let start = self.endpoints[0].angle;
        (0..=piece_count as usize)
            .map(|vertex| self.circle.point_at(start + self.sweep * vertex as f64 / piece_count))
            .collect()
    }

    /// The mean density of other endpoints around the pieces of `polyline`, per square pixel.
    fn estimate_density(&self, context: &EndpointIndex, polyline: &[Point]) -> f64 {
        let half_width = (DENSITY_HALF_WIDTH * self.circle.radius).min(context.max_step);
        let tested_count =
            (self.endpoints.len() as f64 * 2.0 * half_width / self.length()) as usize;
        let pieces = polyline.array_windows();
        let densities =
            pieces.map(|&path| context.estimate_density(path, half_width, tested_count));
        densities.sum::<f64>() / (polyline.len() - 1) as f64
    }

    /// The test is that random endpoints would occupy as many boxes along the arc.
    fn compute_log_nfa(&self, context: &EndpointIndex, density: f64) -> f64 {
        let box_count = (self.endpoints.len() - usize::from(!self.is_closed)) as f64;
        let start = self.endpoints[0].angle;
        let find_box = |endpoint: &ArcEndpoint| {
            ((endpoint.angle - start) / self.sweep * box_count + 0.5) as usize
        };
        let mut best = 0.0_f64;
        for half_width in BOX_HALF_WIDTHS {
            let is_in_box = |endpoint: &&ArcEndpoint| {
                let distance = self.circle.distance_to(context.get_position(endpoint.index));
                distance <= half_width * context.position_tolerance
            };
            let mut occupied: Vec<usize> =
                self.endpoints.iter().filter(is_in_box).map(find_box).collect();
            occupied.dedup();
            let count_per_length =
                INWARD_PROBABILITY * density * 2.0 * half_width * context.position_tolerance;
            let occupancy = Binomial::new(count_per_length * self.length() / box_count);
            best = best.min(occupancy.log_tail(
                self.endpoints.len() - DEFINING_COUNT,
                occupied.len().saturating_sub(DEFINING_COUNT),
            ));
        }
        let triple_count = (context.endpoints.len() as f64).powi(3) / 6.0;
        log10(triple_count * BOX_HALF_WIDTHS.len() as f64 * box_count) + best
    }
}
