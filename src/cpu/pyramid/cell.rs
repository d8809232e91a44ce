//! A pyramid cell: 32 bytes that describe the lightness, colour and texture of a square of pixels.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*, u8x64};

use crate::cpu::simd::I32x16;

/// It is read as eight 32-bit words, whose indices are the constants below.
#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
pub struct Cell(pub [u8; 32]);

/// The words of 16 cells, one cell per lane.
pub type Cells<S> = [I32x16<S>; 8];

/// Eight bins of lightness.
pub const LIGHTNESS: Range<usize> = 0..2;
/// Six bins for each of the two ratios in [`TONES`].
pub const COLOUR: Range<usize> = 2..5;
/// The differences between adjacent pixels at 0°, 45°, 90° and 135°.
pub const GRAIN: usize = 5;
/// The gradient as a vector at twice its angle, biased by 128; then its relative and its absolute
/// magnitude.
pub const EDGES: usize = 6;
/// The logarithms of red over green, green over blue, and lightness. Shade changes only the last.
pub const TONES: usize = 7;

/// Transposes 16 cells × 8 words into 8 vectors × 16 lanes.
#[inline(always)]
pub fn transpose_to_lanes<S: Simd>(simd: S, cells: &[Cell; 16]) -> Cells<S> {
    let mut words = [I32x16::splat(simd, 0); 8];
    for (words, cell_pair) in words.iter_mut().zip(bytemuck::cast_slice(cells)) {
        *words = u8x64::load_array_ref(simd, cell_pair).bitcast();
    }
    deinterleave_words(deinterleave_words(deinterleave_words(words)))
}

/// The inverse of [`transpose_to_lanes`].
#[inline(always)]
pub fn transpose_to_cells<S: Simd>(lanes: Cells<S>) -> [Cell; 16] {
    let words = interleave_words(interleave_words(interleave_words(lanes)));
    let mut cells = [Cell::default(); 16];
    let cell_pairs: &mut [[i32; 16]] = bytemuck::cast_slice_mut(&mut cells);
    for (cell_pair, words) in cell_pairs.iter_mut().zip(words) {
        *cell_pair = words.to_array();
    }
    cells
}

/// Deinterleaves 128 words into those at even indices and those at odd indices.
#[inline(always)]
fn deinterleave_words<S: Simd>(words: Cells<S>) -> Cells<S> {
    let mut result = words;
    for index in 0..4 {
        (result[index], result[index + 4]) = words[2 * index].deinterleave(words[2 * index + 1]);
    }
    result
}

#[inline(always)]
fn interleave_words<S: Simd>(words: Cells<S>) -> Cells<S> {
    let mut result = words;
    for index in 0..4 {
        (result[2 * index], result[2 * index + 1]) = words[index].interleave(words[index + 4]);
    }
    result
}

/// The absolute difference of each pair of bytes.
#[inline(always)]
pub fn byte_distances<S: Simd>(a: I32x16<S>, b: I32x16<S>) -> u8x64<S> {
    let a = a.to_bytes();
    let b = b.to_bytes();
    a.max(b) - a.min(b)
}

/// √(64 × value), at most 255. It expands the small differences that decide most edges.
#[inline(always)]
pub fn scaled_sqrt<S: Simd>(value: I32x16<S>) -> I32x16<S> {
    // The correctly rounded square root of so small an integer never reaches the next integer.
    let square: f32x16<S> = (value.min(1023) << 6).to_float();
    square.sqrt().to_int()
}
