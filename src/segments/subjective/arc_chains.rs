//! The search for chains of endpoints that follow a circle clockwise on screen.

use super::circle::Circle;
use super::curved::{MIN_ENDPOINT_COUNT, score_chain};
use super::endpoint_index::EndpointIndex;
use super::endpoints::Endpoint;
use crate::base::geometry::cos_degrees;

/// The largest turn of the segments' direction, or of the curve, from one endpoint to the next.
/// Eight lines around a disc turn by 45°.
const MAX_TURN_DEGREES: f64 = 50.0;
/// In position tolerances. A shorter segment is texture rather than an interrupted line.
const MIN_SEGMENT_LENGTH: f64 = 4.0;
/// The nearest possible successors that are stored per endpoint. It bounds the cost of a step.
const MAX_SUCCESSOR_COUNT: usize = 6;
/// Chains start towards this many of an endpoint's successors, in case the nearest is a stray.
const STARTS_PER_ENDPOINT: usize = 2;
/// The longest step relative to the one before. It allows one missing endpoint.
const MAX_STEP_RATIO: f64 = 2.5;
/// The most endpoints in a chain. It ends a walk that enters a cycle.
const MAX_CHAIN_LENGTH: usize = 2048;
/// A chain of fewer endpoints predicts its circle poorly, and has the wider tolerance below.
const SHORT_CHAIN_LENGTH: usize = 5;
/// The largest distance of the next endpoint from a short chain's circle, in position tolerances.
const SHORT_CHAIN_TOLERANCE: f64 = 2.0;
/// The same for a longer chain.
const LONG_CHAIN_TOLERANCE: f64 = 1.2;

/// Chains that give an arc, as endpoint indices. No chain starts with a step that an earlier one
/// has taken, which keeps the search linear.
pub fn find_chains(context: &EndpointIndex) -> Vec<Vec<usize>> {
    let search = ChainSearch::new(context);
    let none_claimed = vec![false; context.endpoints.len()];
    let mut visited_successors = vec![None; context.endpoints.len()];
    let mut chains = Vec::new();
    for (first, successors) in search.successors.iter().enumerate() {
        for &second in successors.iter().take(STARTS_PER_ENDPOINT) {
            if visited_successors[first] == Some(second) {
                continue;
            }
            let chain = search.walk_chain(first, second);
            if chain.len() < MIN_ENDPOINT_COUNT {
                continue;
            }
            // Steps outside the arc, and the last steps of a chain without one, stay unvisited:
            // they may start another arc, as after a corner.
            if let Some(arc) = score_chain(context, &chain, &none_claimed) {
                for step in chain.windows(2).filter(|step| arc.endpoints.contains(&step[0])) {
                    visited_successors[step[0]] = Some(step[1]);
                }
                chains.push(chain);
            } else {
                for step in chain.windows(2).rev().skip(MIN_ENDPOINT_COUNT) {
                    visited_successors[step[0]] = Some(step[1]);
                }
            }
        }
    }
    chains
}

struct ChainSearch<'a> {
    context: &'a EndpointIndex<'a>,
    min_cosine: f64,
    /// Per endpoint, the indices of those that may follow it, nearest first.
    successors: Vec<Vec<usize>>,
}

impl<'a> ChainSearch<'a> {
    fn new(context: &'a EndpointIndex) -> Self {
        let min_cosine = cos_degrees(MAX_TURN_DEGREES);
        let endpoints = context.endpoints.iter();
        let successors = endpoints.map(|from| list_successors(context, from, min_cosine)).collect();
        Self { context, min_cosine, successors }
    }

    fn walk_chain(&self, first: usize, second: usize) -> Vec<usize> {
        let mut chain = vec![first, second];
        while chain.len() < MAX_CHAIN_LENGTH
            && let Some(next) = self.find_next_endpoint(&chain)
            && ![first, second].contains(&next)
        {
            chain.push(next);
        }
        chain
    }

    /// The nearest successor that continues `chain` smoothly, on the circle that it predicts.
    fn find_next_endpoint(&self, chain: &[usize]) -> Option<usize> {
        debug_assert!(chain.len() >= 2);
        let get_position = |link: usize| self.context.get_position(chain[link]);
        let last = chain.len() - 1;
        let last_position = get_position(last);
        let previous_step = last_position - get_position(last - 1);
        let circle = match chain.len() {
            2 => None,
            length => Circle::fit_points([0, length / 2, last].map(get_position).into_iter()),
        };
        let is_short = chain.len() < SHORT_CHAIN_LENGTH;
        let tolerance = self.context.position_tolerance
            * if is_short { SHORT_CHAIN_TOLERANCE } else { LONG_CHAIN_TOLERANCE };
        self.successors[chain[last]].iter().copied().find(|&index| {
            let position = self.context.get_position(index);
            let step = position - last_position;
            step.dot(previous_step) > self.min_cosine * step.length() * previous_step.length()
                && step.length() < MAX_STEP_RATIO * previous_step.length()
                && circle.is_none_or(|circle| circle.distance_to(position) <= tolerance)
        })
    }
}

fn list_successors(context: &EndpointIndex, from: &Endpoint, min_cosine: f64) -> Vec<usize> {
    let min_length = MIN_SEGMENT_LENGTH * context.position_tolerance;
    if from.length < min_length {
        return Vec::new();
    }
    let can_follow = |&index: &usize| {
        let other = &context.endpoints[index];
        let step = other.position - from.position;
        // On a clockwise curve the centre, which the segments point to, is on the `perp` side.
        other.direction.dot(from.direction) > min_cosine
            && other.length >= min_length
            && step.length_squared() < context.max_step.powi(2)
            && step.perp_dot(from.direction) > context.position_tolerance
    };
    let mut successors: Vec<usize> =
        context.grid.query_disc(from.position, context.max_step).filter(can_follow).collect();
    let measure_distance =
        |index: usize| context.get_position(index).distance_squared(from.position);
    successors.sort_by(|&a, &b| measure_distance(a).total_cmp(&measure_distance(b)));
    successors.truncate(MAX_SUCCESSOR_COUNT);
    successors
}
