//! The deformable mask and the Bayes posterior of Wang et al. (Eqs. 1 to 5 and 11).

mod histogram;
pub mod sampler;
mod search;

use std::hint::select_unpredictable;

use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};

use super::planes::GradientPlanes;
use super::simd::divide_lanes;
use crate::base::fixed_point::{FRACTION_BITS, OFFSET_UNIT, Q15_ONE, WEAK_BIN_OFFSET, from_q15};
use crate::model::edge_pixel::{EdgePixel, is_steep};
use crate::model::mask_iteration::Step;
use crate::plan::Plan;
use crate::plan::masks::SQUARE_MASK;
use histogram::{BinCounts, Histograms, sum_entropy_terms};
use sampler::MaskSampler;
use search::{BATCH_SIZE, MaskSearch};

/// Fills every field of each edge from its position.
#[inline(always)]
pub fn score_edges<S: Simd>(
    simd: S,
    planes: &GradientPlanes,
    sampler: &MaskSampler,
    edges: &mut [EdgePixel],
) {
    let mut search = MaskSearch::default();
    for batch in edges.chunks_mut(BATCH_SIZE) {
        measure_gradients(simd, planes, batch);
        if planes.plan.runs_masks() {
            let best_iterations = search.converge_masks(simd, planes, sampler, batch);
            write_posteriors(simd, planes, &search, &best_iterations, batch);
        }
    }
}

/// Every mask that `edge` evaluates, in order.
#[inline(always)]
pub fn record_iterations<S: Simd>(
    simd: S,
    planes: &GradientPlanes,
    sampler: &MaskSampler,
    edge: EdgePixel,
) -> Vec<Step> {
    let Plan { masks, options, .. } = planes.plan;
    let mut search = MaskSearch::default();
    let [best_iteration, ..] = search.converge_masks(simd, planes, sampler, &[edge]);
    let describe_iteration = |index: u16| {
        let (result, counts @ [_, &weak_counts]) = search.get_iteration(index);
        let mut sums = [0; 16];
        sum_entropy_terms(planes.plan, &[weak_counts; 16], &mut sums);
        let texture = Histograms::new(simd, planes.plan, &[weak_counts; 16], &sums)
            .texture_likelihood(u32x16::splat(simd, edge.bin.into()));
        Step {
            samples: masks.get_offsets(result.mask_index()).into(),
            histograms: counts.map(|counts| counts[..options.bins as usize].into()),
            contour: from_q15(result.likelihood() as u16),
            texture: from_q15(texture[0] as u16),
            is_kept: index == best_iteration,
        }
    };
    (0..search.iteration_count as u16).map(describe_iteration).collect()
}

/// Fills the fields that need no mask. The offset is the peak of a parabola through 3 magnitudes.
#[inline(always)]
fn measure_gradients<S: Simd>(simd: S, planes: &GradientPlanes, edges: &mut [EdgePixel]) {
    let mut before = [0; BATCH_SIZE];
    let mut centre = [0; BATCH_SIZE];
    let mut after = [0; BATCH_SIZE];
    for (index, edge) in (0..BATCH_SIZE).zip(&mut *edges) {
        let x = edge.x as usize;
        let y = edge.y as usize;
        let pixel = y * planes.width + x;
        let bin = planes.orientation_codes[pixel] % WEAK_BIN_OFFSET;
        let (coordinate, length, step) = select_unpredictable(
            is_steep(bin, planes.plan.options.bins),
            (y, planes.height, planes.width),
            (x, planes.width, 1),
        );
        before[index] = i32::from(planes.magnitudes[pixel - usize::from(coordinate > 0) * step]);
        centre[index] = i32::from(planes.magnitudes[pixel]);
        after[index] =
            planes.magnitudes[pixel + usize::from(coordinate + 1 < length) * step].into();
        edge.magnitude = centre[index] as u16;
        edge.bin = bin;
        edge.principal_bin = bin;
        edge.mask_index = SQUARE_MASK;
    }
    let scale = u32x16::splat(simd, planes.thresholds.prior_scale.max(1));
    for (edges, first) in edges.chunks_mut(16).zip((0..BATCH_SIZE).step_by(16)) {
        let before = i32x16::from_slice(simd, &before[first..][..16]);
        let centre = i32x16::from_slice(simd, &centre[first..][..16]);
        let after = i32x16::from_slice(simd, &after[first..][..16]);
        let slope = after - before;
        let curvature = (centre * 2 - before - after).max(1);
        let distance: i32x16<S> =
            divide_lanes((slope.abs() * (OFFSET_UNIT / 2)).bitcast(), curvature.bitcast())
                .bitcast();
        let distance = distance.min(OFFSET_UNIT - 1);
        let offsets = slope.simd_lt(0).select(-distance, distance).to_array();
        let clamped = scale.min(centre.bitcast::<u32x16<S>>());
        let fractions = divide_lanes(clamped * Q15_ONE, scale).to_array();
        for (edge, (offset, fraction)) in edges.iter_mut().zip(offsets.into_iter().zip(fractions)) {
            edge.offset = offset as i8;
            edge.posterior = fraction as u16;
        }
    }
}

/// Gives each edge the mask of its best iteration, and the posterior under that mask.
#[inline(always)]
fn write_posteriors<S: Simd>(
    simd: S,
    planes: &GradientPlanes,
    search: &MaskSearch,
    best_iterations: &[u16; BATCH_SIZE],
    edges: &mut [EdgePixel],
) {
    let mut weak_counts = [BinCounts::default(); BATCH_SIZE];
    let [mut sums, mut likelihoods, mut priors, mut bins] = [[0; BATCH_SIZE]; 4];
    for (index, edge) in (0..BATCH_SIZE).zip(&mut *edges) {
        let (result, [_, counts]) = search.get_iteration(best_iterations[index]);
        edge.mask_index = result.mask_index();
        edge.principal_bin = result.principal_bin();
        weak_counts[index] = *counts;
        likelihoods[index] = result.likelihood();
        bins[index] = edge.bin.into();
        priors[index] = planes.prior.look_up(edge.magnitude.into());
    }
    sum_entropy_terms(planes.plan, &weak_counts[..edges.len()], &mut sums);
    for (edges, first) in edges.chunks_mut(16).zip((0..BATCH_SIZE).step_by(16)) {
        let load = |values: &[u32; BATCH_SIZE]| u32x16::from_slice(simd, &values[first..][..16]);
        let texture = Histograms::new(simd, planes.plan, &weak_counts[first..], &sums[first..])
            .texture_likelihood(load(&bins));
        let posteriors = compute_posterior(load(&likelihoods), texture, load(&priors)).to_array();
        for (edge, posterior) in edges.iter_mut().zip(posteriors) {
            edge.posterior = posterior as u16;
        }
    }
}

/// Eq. 11a.
#[inline(always)]
fn compute_posterior<S: Simd>(
    contour: u32x16<S>,
    texture: u32x16<S>,
    prior: u32x16<S>,
) -> u32x16<S> {
    let joint = contour * prior;
    let total = joint + texture * (Q15_ONE - prior);
    // Keep the top 17 bits, so that the numerator fits 32. A float's exponent counts the others.
    let excess: f32x16<S> = (total >> 17).bitcast::<i32x16<S>>().to_float();
    let shift = (excess.to_bits() >> 23).max(126) - 126;
    divide_lanes((joint >> shift) << FRACTION_BITS, (total >> shift).max(1))
}

#[cfg(test)]
mod tests;
