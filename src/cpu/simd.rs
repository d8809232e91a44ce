//! The vector types of the stages, and the arithmetic that they share.
//!
//! Widening the even and the odd lanes separately, rather than the low and the high half, needs no
//! shuffle in either direction.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, i16x32, i32x16, prelude::*, u32x16};

/// Pixels per vector.
pub const LANES: usize = 32;

pub type I16x32<S> = i16x32<S>;
/// The vector of the stages that process one edge or cell per lane.
pub type I32x16<S> = i32x16<S>;

/// One vector of pixels, aligned to a cache line.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct AlignedBlock(pub [i16; LANES]);

#[inline(always)]
pub fn load_vector<S: Simd>(simd: S, row: &[i16], x: usize) -> I16x32<S> {
    I16x32::from_slice(simd, &row[x..x + LANES])
}

#[inline(always)]
pub fn store_vector<S: Simd>(words: I16x32<S>, row: &mut [i16], x: usize) {
    words.store_slice(&mut row[x..x + LANES]);
}

/// Two weights in the form that [`dot_pairs`] broadcasts.
pub const fn pack_weights(first: i16, second: i16) -> i32 {
    (first as u16 as i32) | (second as i32) << 16
}

/// For each pair of lanes, their dot product with a [`pack_weights`].
#[inline(always)]
pub fn dot_pairs<S: Simd>(pairs: I16x32<S>, weights: i32) -> i32x16<S> {
    pairs.pairwise_dot_product(i32x16::splat(pairs.simd, weights).bitcast::<I16x32<S>>())
}

/// Pairs each lane of `first` with the same lane of `second`: the even lanes, then the odd ones.
#[inline(always)]
pub fn zip_lanes<S: Simd>(first: I16x32<S>, second: I16x32<S>) -> [I16x32<S>; 2] {
    let first: I32x16<S> = first.bitcast();
    let second: I32x16<S> = second.bitcast();
    [join_halves(first, second << 16), join_halves(first >> 16, second)]
}

/// The inverse of widening: the low 16 bits of the even lanes and of the odd lanes.
#[inline(always)]
pub fn narrow_lanes<S: Simd>(even: i32x16<S>, odd: i32x16<S>) -> I16x32<S> {
    join_halves(even, odd << 16)
}

/// The low half of each lane of `low`, and the high half of each lane of `high`.
#[inline(always)]
pub fn join_halves<S: Simd>(low: i32x16<S>, high: i32x16<S>) -> I16x32<S> {
    ((low & 0xffff) | (high & !0xffff)).bitcast()
}

/// Repeats the first and last of `width` values outwards, over `margin` elements on each side.
#[inline(always)]
pub fn replicate_borders(row: &mut [i16], margin: usize, width: usize) {
    let first = row[margin];
    let last = row[margin + width - 1];
    row[..margin].fill(first);
    row[margin + width..][..margin].fill(last);
}

/// Division, rounded down, for quotients below 2²¹. Integers correct a float estimate.
#[inline(always)]
pub fn divide_lanes<S: Simd>(numerator: u32x16<S>, divisor: u32x16<S>) -> u32x16<S> {
    let divisor: i32x16<S> = divisor.bitcast();
    let estimate: i32x16<S> =
        (numerator.to_float::<f32x16<S>>() / divisor.to_float::<f32x16<S>>() + 0.5).to_int();
    (estimate + ((numerator.bitcast::<i32x16<S>>() - estimate * divisor) >> 31)).bitcast()
}
