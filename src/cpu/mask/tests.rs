use fearless_simd::{Level, dispatch};

use super::histogram::{directivity_likelihood, round_entropy};
use super::search::next_width;
use super::*;
use crate::base::fixed_point::{from_q15, to_q15};
use crate::options::contour::Options;
use crate::plan::probability::EntropyTable;

/// Calls a function of vectors with one value in every lane.
macro_rules! on_lanes {
    ($function:expr, $($value:expr),+) => {
        dispatch!(Level::new(), simd => $function($(u32x16::splat(simd, $value)),+)[0])
    };
}

/// p and p̄ for a target in bin 0 of a 49-sample histogram with twelve bins.
fn compute_likelihoods(counts: &[u8]) -> [f32; 2] {
    let plan = Plan::new(Options::default(), 1, None);
    let mut sums = [0; 16];
    let counts = [std::array::from_fn(|bin| *counts.get(bin).unwrap_or(&0)); 16];
    sum_entropy_terms(&plan, &counts, &mut sums);
    dispatch!(Level::new(), simd => {
        let histograms = Histograms::new(simd, &plan, &counts, &sums);
        let target = u32x16::splat(simd, 0);
        [histograms.contour_likelihood(target).0[0], histograms.texture_likelihood(target)[0]]
    })
    .map(|likelihood| from_q15(likelihood as u16))
}

/// Fig. 6 of Wang et al. has 15 samples in one bin and 3 in another, and takes H_max = ln 49.
#[test]
fn figure_6_likelihoods() {
    let table = EntropyTable::compute_terms(18, 49);
    let entropy = on_lanes!(round_entropy, table[15] + table[3]);
    for (target_count, published) in [(15, 0.885), (3, 0.178)] {
        let likelihood =
            from_q15(on_lanes!(directivity_likelihood, entropy, target_count, 15) as u16);
        assert!((likelihood - published).abs() <= 0.002, "{likelihood} for {published}");
    }
}

#[test]
fn quotients_are_exact_on_both_sides_of_a_multiple() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..10_000 {
        let whole = random.u32(1..=Q15_ONE);
        let divisor = random.u32(1..1 << 17);
        assert_eq!(on_lanes!(divide_lanes, whole * divisor, divisor), whole);
        assert_eq!(on_lanes!(divide_lanes, whole * divisor - 1, divisor), whole - 1);
    }
}

#[test]
fn one_direction_is_a_contour_and_an_even_spread_is_texture() {
    assert_eq!(compute_likelihoods(&[49]), [1.0, 0.0]);
    assert_eq!(compute_likelihoods(&[4; 12]), [0.0, 1.0]);
    assert_eq!(compute_likelihoods(&[]), [0.0, 1.0]);
}

#[test]
fn null_samples_are_spread_over_the_bins() {
    // 25 in bin 0 and 24 null samples: heights of 27 and eleven of 2.
    let term = |height: f32| -height / 49.0 * (height / 49.0).ln() / 12_f32.ln();
    let entropy = term(27.0) + 11.0 * term(2.0);
    let [contour, texture] = compute_likelihoods(&[25]);
    assert!((contour - (1.0 - entropy)).abs() < 1e-4);
    assert!((texture - entropy * 2.0 / 27.0).abs() < 1e-4);
}

#[test]
fn width_rounds_down_while_p_rises_and_up_when_it_falls() {
    let width = |now, before| on_lanes!(|a, b| next_width(7, a, b), to_q15(now), to_q15(before));
    assert_eq!([width(0.5, 0.4), width(0.5, 0.6), width(0.0, 0.0), width(1.0, 0.0)], [3, 4, 7, 1]);
}

#[test]
fn posterior_follows_bayes_rule() {
    for (contour, texture, prior) in
        [(0.8, 0.1, 0.5), (0.02, 0.9, 0.7), (1.0, 1.0, 1.0), (0.0, 0.0, 0.5)]
    {
        let expected = contour * prior / (contour * prior + texture * (1.0 - prior) + 1e-12);
        let actual = on_lanes!(compute_posterior, to_q15(contour), to_q15(texture), to_q15(prior));
        assert!((f64::from(from_q15(actual as u16)) - expected).abs() < 2e-4);
    }
}
