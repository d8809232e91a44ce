//! The iteration that deforms and rotates each edge's mask until it converges (Wang et al., Eqs. 4
//! and 5).
//!
//! A batch of edges iterates in rounds. Each round is several short loops: those that gather from
//! memory take one edge at a time, and the arithmetic takes 16. No branch depends on convergence.

use fearless_simd::{prelude::*, u32x16};

use super::histogram::{BinCounts, Histograms, sum_entropy_terms};
use super::sampler::MaskSampler;
use crate::base::fixed_point::{FRACTION_BITS, Q15_ONE};
use crate::cpu::planes::GradientPlanes;
use crate::model::edge_pixel::EdgePixel;
use crate::plan::Plan;
use crate::plan::masks::SQUARE_MASK;

/// Edges per batch: a byte indexes them, and their state fits the L1 cache.
pub const BATCH_SIZE: usize = 256;

// A search state packs the mask to sample next (8 bits), its width (4), the edge's bin (4) and the
// previous mask's likelihood (16). An `IterationResult` has the principal bin in bits 8 to 15.
const WIDTH_SHIFT: u32 = 8;
const BIN_SHIFT: u32 = 12;
const PRINCIPAL_BIN_SHIFT: u32 = 8;
const LIKELIHOOD_SHIFT: u32 = 16;

/// One mask's index, its most frequent bin, and its likelihood p.
#[derive(Debug, Clone, Copy)]
pub struct IterationResult(u32);

impl IterationResult {
    pub fn mask_index(self) -> u8 {
        self.0 as u8
    }

    pub fn principal_bin(self) -> u8 {
        (self.0 >> PRINCIPAL_BIN_SHIFT) as u8
    }

    pub fn likelihood(self) -> u32 {
        self.0 >> LIKELIHOOD_SHIFT
    }
}

/// Every iteration of a batch, round after round. There are at most `BATCH_SIZE × 225`.
#[derive(Debug, Default)]
pub struct MaskSearch {
    strong_counts: Vec<BinCounts>,
    weak_counts: Vec<BinCounts>,
    results: Vec<u32>,
    pub iteration_count: usize,
}

impl MaskSearch {
    /// An iteration's result, and its counts in the strong map and the weak map.
    #[inline(always)]
    pub fn get_iteration(&self, index: u16) -> (IterationResult, [&BinCounts; 2]) {
        let index = usize::from(index);
        (
            IterationResult(self.results[index]),
            [&self.strong_counts[index], &self.weak_counts[index]],
        )
    }

    /// Returns, for each edge, the index of its first iteration with the highest p.
    #[inline(always)]
    pub fn converge_masks<S: Simd>(
        &mut self,
        simd: S,
        planes: &GradientPlanes,
        sampler: &MaskSampler,
        edges: &[EdgePixel],
    ) -> [u16; BATCH_SIZE] {
        debug_assert!(edges.len() <= BATCH_SIZE);
        let plan = planes.plan;
        // Indexed by edge: one bit per mask evaluated, and the best p over the inverted iteration.
        let mut visited_masks = [[1_u64 << SQUARE_MASK, 0, 0, 0]; BATCH_SIZE];
        let mut best_keys = [0_u32; BATCH_SIZE];
        // Indexed by slot. The edges that have not converged fill the first `active_count` slots.
        let mut edge_indices: [u8; BATCH_SIZE] = std::array::from_fn(|index| index as u8);
        let mut states = [0; BATCH_SIZE];
        let mut sums = [0; BATCH_SIZE];
        for (state, edge) in states.iter_mut().zip(edges) {
            *state = u32::from(SQUARE_MASK)
                | plan.masks.side << WIDTH_SHIFT
                | u32::from(edge.bin) << BIN_SHIFT;
        }

        let mut active_count = edges.len();
        self.iteration_count = 0;
        while active_count > 0 {
            let first = self.iteration_count;
            let capacity = self.results.len().max(first + BATCH_SIZE);
            self.iteration_count += active_count;
            self.strong_counts.resize(capacity, BinCounts::default());
            self.weak_counts.resize(capacity, BinCounts::default());
            self.results.resize(capacity, 0);
            let strong = &mut self.strong_counts[first..];
            let weak = &mut self.weak_counts[first..];

            let slots = edge_indices[..active_count].iter().zip(&states);
            for ((&index, &state), (strong, weak)) in slots.zip(strong.iter_mut().zip(weak)) {
                let edge = &edges[usize::from(index)];
                [*strong, *weak] = sampler.count_orientations(simd, planes, edge, state as u8);
            }
            sum_entropy_terms(plan, &strong[..active_count], &mut sums);
            for slot in (0..active_count).step_by(16) {
                let histograms = Histograms::new(simd, plan, &strong[slot..], &sums[slot..]);
                let states = &mut states[slot..][..16];
                let (results, next_states) =
                    advance_states(plan, &histograms, u32x16::from_slice(simd, states));
                results.store_slice(&mut self.results[first + slot..][..16]);
                next_states.store_slice(states);
            }
            for slot in 0..std::mem::take(&mut active_count) {
                let index = edge_indices[slot % BATCH_SIZE];
                let state = states[slot % BATCH_SIZE];
                let key = state & !0xffff | u32::from(!((first + slot) as u16));
                best_keys[usize::from(index)] = best_keys[usize::from(index)].max(key);
                let visited = &mut visited_masks[usize::from(index)][state as usize / 64 % 4];
                edge_indices[active_count % BATCH_SIZE] = index;
                states[active_count % BATCH_SIZE] = state;
                active_count += (!*visited >> (state % 64) & 1) as usize;
                *visited |= 1 << (state % 64);
            }
        }
        best_keys.map(|key| !key as u16)
    }
}

/// Returns the packed [`IterationResult`]s, and the next states.
#[inline(always)]
fn advance_states<S: Simd>(
    plan: &Plan,
    histograms: &Histograms<S>,
    state: u32x16<S>,
) -> (u32x16<S>, u32x16<S>) {
    let mask_index = state & 0xff;
    let width = (state >> WIDTH_SHIFT) & 15;
    let bin = (state >> BIN_SHIFT) & 15;
    let (likelihood, principal_bin) = histograms.contour_likelihood(bin);
    let new_width = next_width(plan.masks.side, likelihood, state >> LIKELIHOOD_SHIFT);
    // The order of `Masks`. A repeated width selects the square, which ends the search.
    let rotated = (new_width - 1) * plan.options.bins + principal_bin + 1;
    let is_square = new_width.simd_eq(plan.masks.side) | new_width.simd_eq(width);
    let next_mask = is_square.select(u32x16::splat(state.simd, SQUARE_MASK.into()), rotated);
    let likelihood = likelihood << LIKELIHOOD_SHIFT;
    (
        mask_index | (principal_bin << PRINCIPAL_BIN_SHIFT) | likelihood,
        next_mask | (new_width << WIDTH_SHIFT) | (bin << BIN_SHIFT) | likelihood,
    )
}

/// Eq. 4: r (1 − p), rounded down while p rises and up when it falls.
#[inline(always)]
pub fn next_width<S: Simd>(side: u32, likelihood: u32x16<S>, previous: u32x16<S>) -> u32x16<S> {
    let round_up = likelihood.simd_lt(previous).to_vector().bitcast::<u32x16<S>>() & (Q15_ONE - 1);
    (((Q15_ONE - likelihood) * side + round_up) >> FRACTION_BITS).max(1)
}
