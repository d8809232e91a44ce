//! The interval that holds an image's values, apart from its outliers.
//!
//! Each pixel has a low and a high key: its smallest and its largest primary, or else its luma
//! twice. Keys are unsigned, and in the order of the values.

use std::ops::{Add, Shl, Sub};

use super::grid::TAP_OFFSETS;

/// One in this many samples at each end is an outlier: twice the 1% of an image that may be.
pub const SAMPLES_PER_OUTLIER: usize = 50;
/// The low and the high key of a missing pixel, which change no minimum and no maximum.
pub const MISSING_KEYS: [u32; 2] = [u32::MAX, 0];

const TAP_COUNT: usize = TAP_OFFSETS.len();

/// `u8` or `u32`.
pub trait Key:
    Copy + Ord + From<bool> + Add<Output = Self> + Sub<Output = Self> + Shl<usize, Output = Self>
{
}

impl Key for u8 {}
impl Key for u32 {}

#[derive(Debug, Clone, Copy)]
pub struct Inliers<K> {
    /// The 2% and the 98% quantile. On a uniform background they are equal, so this is the extremes
    /// of the samples, or if those are uniform too, of the image.
    pub bounds: [K; 2],
    /// The median distance of a pixel from the median of its neighbourhood.
    pub roughness: K,
    /// Whether all but the outliers have one value.
    pub is_uniform: bool,
}

impl<K: Key> Inliers<K> {
    /// `lows` and `highs` are the keys of the grid's pixels, with none missing. `extremes` are the
    /// smallest and the largest key of the whole image.
    #[inline(always)]
    pub fn estimate(lows: &[K], highs: &[K], extremes: [K; 2]) -> Self {
        let count = lows.len() / TAP_COUNT;
        let Some(last_rank) = count.checked_sub(1) else {
            return Self { bounds: extremes, roughness: false.into(), is_uniform: true };
        };
        let low_medians = compute_medians(lows);
        let high_medians = compute_medians(highs);
        let mut residuals = highs[..count].to_vec();
        for (residual, &median) in residuals.iter_mut().zip(&high_medians) {
            *residual = median.max(*residual) - median.min(*residual);
        }
        let low_rank = count / SAMPLES_PER_OUTLIER;
        let high_rank = last_rank - low_rank;
        let low = select_rank(&low_medians, low_rank);
        let high = select_rank(&high_medians, high_rank);
        let is_uniform = select_rank(&low_medians, high_rank) == low
            && select_rank(&high_medians, low_rank) == high;
        let mut bounds = [low, high];
        if is_uniform {
            let sampled = [select_rank(&low_medians, 0), select_rank(&high_medians, last_rank)];
            bounds = if sampled == bounds { extremes } else { sampled };
        } else {
            bounds = refine_bounds(&low_medians, &high_medians, bounds);
        }
        Self { bounds, roughness: select_rank(&residuals, last_rank / 2), is_uniform }
    }
}

/// Takes the quantiles again without the samples that are over two spans beyond them. Those would
/// shift the ranks, and in a long tail a shift of 1% can change the span by half.
#[inline(always)]
fn refine_bounds<K: Key>(lows: &[K], highs: &[K], [low, high]: [K; 2]) -> [K; 2] {
    let span = high - low;
    let is_far = |distance: K| distance - span.min(distance) > span;
    let far_low_count = count_keys(lows, |key| is_far(low - key.min(low)));
    let far_high_count = count_keys(highs, |key| is_far(key.max(high) - high));
    if far_low_count + far_high_count == 0 {
        return [low, high];
    }
    let outlier_count = lows.len() / SAMPLES_PER_OUTLIER;
    let refined_low = select_rank(lows, outlier_count + far_low_count);
    let refined_high = select_rank(highs, highs.len() - 1 - outlier_count - far_high_count);
    if refined_low < refined_high { [refined_low, refined_high] } else { [low, high] }
}

/// Removes the neighbourhoods whose centre is missing, and replaces other missing pixels by their
/// centre.
pub fn remove_missing(lows: &mut Vec<u32>, highs: &mut Vec<u32>) {
    let count = lows.len() / TAP_COUNT;
    let is_present = |index: &usize| lows[*index] <= highs[*index];
    let mut sources = Vec::with_capacity(lows.len());
    for tap in 0..TAP_COUNT {
        let centres = (0..count).filter(is_present);
        sources.extend(
            centres.map(|centre| Some(tap * count + centre).filter(is_present).unwrap_or(centre)),
        );
    }
    for keys in [lows, highs] {
        *keys = sources.iter().map(|&index| keys[index]).collect();
    }
}

/// The median of each neighbourhood.
#[inline(always)]
fn compute_medians<K: Key>(keys: &[K]) -> Vec<K> {
    let count = keys.len() / TAP_COUNT;
    let [centres, a, b, c, d] = [0, 1, 2, 3, 4].map(|tap| tap * count);
    let mut medians = keys[centres..][..count].to_vec();
    let first_pairs = keys[a..].iter().zip(&keys[b..]);
    let second_pairs = keys[c..].iter().zip(&keys[d..]);
    for ((median, (&a, &b)), (&c, &d)) in medians.iter_mut().zip(first_pairs).zip(second_pairs) {
        // The smallest and the largest of four cannot be the median of five.
        let first = a.min(b).max(c.min(d));
        let second = a.max(b).min(c.max(d));
        *median = (*median).max(first.min(second)).min(first.max(second));
    }
    medians
}

/// The key at index `rank` in ascending order, found one bit at a time. Counting vectorizes, and
/// has no branch that depends on the keys.
#[inline(always)]
fn select_rank<K: Key>(keys: &[K], rank: usize) -> K {
    let mut selected = K::from(false);
    for bit in (0..8 * size_of::<K>()).rev() {
        let threshold = selected + (K::from(true) << bit);
        if count_keys(keys, |key| key < threshold) <= rank {
            selected = threshold;
        }
    }
    selected
}

#[inline(always)]
fn count_keys<K: Key>(keys: &[K], predicate: impl Fn(K) -> bool) -> usize {
    debug_assert!(keys.len() <= u16::MAX.into());
    // A narrow counter fits more keys in a vector.
    keys.iter().fold(0, |count: u16, &key| count.wrapping_add(predicate(key).into())).into()
}
