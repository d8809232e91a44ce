//! The exclusion principle (Rajaei et al., Algorithm 3): an endpoint supports one contour.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::candidate::Candidate;
use super::endpoint_index::EndpointIndex;
use super::{curved, straight};
use crate::base::executor::Executor;

/// Seeds per parallel task. Their costs vary widely, so tasks are small.
const SEEDS_PER_TASK: usize = 64;
/// Integer priorities per unit of log₁₀ NFA. Candidates of equal priority keep their seeds' order.
const PRIORITY_SCALE: f64 = 1e6;

/// The input from which a candidate is scored, and scored again after it loses endpoints.
pub enum Seed {
    /// The indices of a row's first and last endpoints.
    Row([usize; 2]),
    /// The indices of consecutive endpoints along a circle.
    Chain(Vec<usize>),
    /// A candidate that needs both of its endpoints, so that its score never changes.
    Kanizsa(Candidate),
}

/// Selects candidates greedily by ascending NFA. Each claims its endpoints, and the others are
/// scored again without them. A segment has two endpoints, so it can support two contours.
pub fn select_candidates(
    context: &EndpointIndex,
    seeds: &[Seed],
    log_epsilon: f64,
    executor: Executor,
) -> Vec<Candidate> {
    let parallel_pair_count = context.count_parallel_pairs();
    let score_seed = |seed: &Seed, is_claimed: &[bool]| {
        let candidate = match seed {
            Seed::Row(ends) => straight::score_row(context, parallel_pair_count, *ends, is_claimed),
            Seed::Chain(chain) => curved::score_chain(context, chain, is_claimed),
            Seed::Kanizsa(side) => side.is_unclaimed(is_claimed).then(|| side.clone()),
        };
        candidate.filter(|candidate| candidate.log_nfa <= log_epsilon)
    };
    let mut is_claimed = vec![false; context.endpoints.len()];
    let scored_chunks = executor.map(seeds.chunks(SEEDS_PER_TASK), |seeds| {
        seeds.iter().map(|seed| score_seed(seed, &is_claimed)).collect::<Vec<_>>()
    });
    let mut candidates: Vec<Option<Candidate>> = scored_chunks.into_iter().flatten().collect();

    let to_queue_entry = |index: usize, candidate: &Candidate| {
        Reverse(((candidate.log_nfa * PRIORITY_SCALE) as i64, index))
    };
    let mut queue: BinaryHeap<_> = (0..seeds.len())
        .filter_map(|index| Some(to_queue_entry(index, candidates[index].as_ref()?)))
        .collect();
    let mut selected = Vec::new();
    while let Some(Reverse((_, index))) = queue.pop() {
        if let Some(candidate) = candidates[index].take()
            && candidate.is_unclaimed(&is_claimed)
        {
            for &endpoint in &candidate.endpoints {
                is_claimed[endpoint] = true;
            }
            selected.push(candidate);
        } else if let Some(candidate) = score_seed(&seeds[index], &is_claimed) {
            queue.push(to_queue_entry(index, &candidate));
            candidates[index] = Some(candidate);
        }
    }
    selected.sort_by(|a, b| a.log_nfa.total_cmp(&b.log_nfa));
    selected
}
