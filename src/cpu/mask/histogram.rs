//! The likelihoods of one map's orientations under a mask (Wang et al., Eqs. 1 to 3), one edge
//! per lane.

use fearless_simd::{prelude::*, u8x64, u32x16};

use crate::base::fixed_point::{ENTROPY_BITS, FRACTION_BITS, Q15_ONE};
use crate::base::limits::MAX_BINS;
use crate::cpu::simd::divide_lanes;
use crate::plan::Plan;
use crate::plan::probability::EntropyTable;

/// Samples in each bin.
pub type BinCounts = [u8; MAX_BINS];

const EVERY_BYTE: u32 = 0x0101_0101;

/// Writes the sum of each histogram's entropy terms, with its count of null samples in the top
/// byte. Those are in the other map, have no direction, or lie outside the image.
#[inline(always)]
pub fn sum_entropy_terms(plan: &Plan, histograms: &[BinCounts], results: &mut [u32]) {
    for (result, counts) in results.iter_mut().zip(histograms) {
        // The total is below 256, so no byte carries.
        let words: [u32; 4] = bytemuck::cast(*counts);
        let total = words.iter().sum::<u32>().wrapping_mul(EVERY_BYTE) >> 24;
        *result = (plan.masks.area() as u32 - total) << 24;
    }
    // The default number of bins takes one pass.
    match plan.options.bins as usize {
        12 => add_terms::<12>(&plan.entropy, 0, histograms, results),
        bin_count => {
            for first in (0..bin_count).step_by(2) {
                add_terms::<2>(&plan.entropy, first, histograms, results);
            }
        }
    }
}

/// Not inlined, so that the compiler emits no gather, which is slower than scalar loads.
#[inline(never)]
fn add_terms<const BINS: usize>(
    table: &EntropyTable,
    first: usize,
    histograms: &[BinCounts],
    results: &mut [u32],
) {
    for (result, counts) in results.iter_mut().zip(histograms) {
        let terms = table.get_row(*result >> 24);
        *result +=
            counts[first..][..BINS].iter().map(|&count| terms[usize::from(count)]).sum::<u32>();
    }
}

pub struct Histograms<S: Simd> {
    /// Four bins per lane in each.
    words: [u32x16<S>; 4],
    null_counts: u32x16<S>,
    /// H / H_max.
    entropy: u32x16<S>,
    bin_count: u32,
}

impl<S: Simd> Histograms<S> {
    /// The first 16 of `counts`, with their results from [`sum_entropy_terms`].
    #[inline(always)]
    pub fn new(simd: S, plan: &Plan, counts: &[BinCounts], sums: &[u32]) -> Self {
        let bytes = counts[..16].as_flattened().as_chunks().0;
        let load = |index: usize| u8x64::load_array_ref(simd, &bytes[index]).bitcast::<u32x16<S>>();
        let early = load(0).deinterleave(load(1));
        let late = load(2).deinterleave(load(3));
        let even = early.0.deinterleave(late.0);
        let odd = early.1.deinterleave(late.1);
        let sums = u32x16::from_slice(simd, &sums[..16]);
        Self {
            words: [even.0, odd.0, even.1, odd.1],
            null_counts: sums >> 24,
            entropy: round_entropy(sums & 0xff_ffff),
            bin_count: plan.options.bins,
        }
    }

    /// p of Eq. 1a, and the most frequent bin. Any tie goes to the target's bin, since a choice
    /// by index would depend on the image's orientation.
    #[inline(always)]
    pub fn contour_likelihood(&self, target: u32x16<S>) -> (u32x16<S>, u32x16<S>) {
        let [a, b, c, d] = self.words;
        let target_count = self.get_count(target);
        let max_count = !min_byte([!a, !b, !c, !d]) & 0xff;
        let max_bytes = (max_count * EVERY_BYTE).to_bytes();
        // Each bin with the highest count adds its index plus `MAX_BINS` to a byte.
        let mut sums = u32x16::splat(target.simd, 0);
        for (first, word) in (MAX_BINS as u32..).step_by(4).zip(self.words) {
            let is_highest: u32x16<S> = word.to_bytes().simd_eq(max_bytes).to_vector().bitcast();
            sums += is_highest & (first * EVERY_BYTE + 0x0302_0100);
        }
        let pairs = sums + (sums >> 16);
        let highest_bin = (pairs & 0xff) + (pairs >> 8 & 0xff) - MAX_BINS as u32;
        (
            directivity_likelihood(
                self.entropy,
                self.to_height(target_count),
                self.to_height(max_count),
            ),
            highest_bin.simd_lt(MAX_BINS as u32).select(highest_bin, target),
        )
    }

    /// p̄ of Eq. 1b.
    #[inline(always)]
    pub fn texture_likelihood(&self, target: u32x16<S>) -> u32x16<S> {
        let unused = u128::MAX.unbounded_shl(8 * self.bin_count);
        let mut words = self.words;
        for (index, word) in words.iter_mut().enumerate() {
            *word |= (unused >> (32 * index)) as u32;
        }
        divide_lanes(
            self.entropy * self.to_height(min_byte(words)),
            self.to_height(self.get_count(target)),
        )
    }

    #[inline(always)]
    fn get_count(&self, bin: u32x16<S>) -> u32x16<S> {
        let [a, b, c, d] = self.words;
        let is_even = (bin & 4).simd_eq(0);
        let word = (bin & 8).simd_eq(0).select(is_even.select(a, b), is_even.select(c, d));
        (word >> ((bin & 3) << 3)) & 0xff
    }

    /// A bin's height in 1/bins of a sample. Each null sample is spread evenly over the bins.
    #[inline(always)]
    fn to_height(&self, count: u32x16<S>) -> u32x16<S> {
        count * self.bin_count + self.null_counts
    }
}

/// The minimum of each lane's 16 bytes.
#[inline(always)]
fn min_byte<S: Simd>([a, b, c, d]: [u32x16<S>; 4]) -> u32x16<S> {
    let four = min_per_byte(min_per_byte(a, b), min_per_byte(c, d));
    let two = min_per_byte(four, four >> 16);
    min_per_byte(two, two >> 8) & 0xff
}

#[inline(always)]
fn min_per_byte<S: Simd>(a: u32x16<S>, b: u32x16<S>) -> u32x16<S> {
    a.to_bytes().min(b.to_bytes()).bitcast()
}

#[inline(always)]
pub fn round_entropy<S: Simd>(sum_of_terms: u32x16<S>) -> u32x16<S> {
    let extra_bits = ENTROPY_BITS - FRACTION_BITS;
    ((sum_of_terms + (1 << extra_bits) / 2) >> extra_bits).min(Q15_ONE)
}

/// α (1 − H / H_max), where α is the height of the target's bin over the maximum.
#[inline(always)]
pub fn directivity_likelihood<S: Simd>(
    entropy: u32x16<S>,
    target_height: u32x16<S>,
    max_height: u32x16<S>,
) -> u32x16<S> {
    divide_lanes((Q15_ONE - entropy) * target_height, max_height)
}
