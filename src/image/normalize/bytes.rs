//! Normalization of 8-bit samples in 16-bit arithmetic, with the results of the general map.

use fearless_simd::{i16x32, i32x16, prelude::*, u8x16, u8x32, u8x64, u16x32};

use super::samples::{ChannelRows, is_blue_first};
use crate::base::fixed_point::{LEVEL_LIMIT, LUMA_WEIGHTS};
use crate::image::view::Layout;

/// A row must have at least this many pixels.
pub const PIXELS_PER_VECTOR: usize = 32;

/// A gain with 16 fraction bits rounds every level correctly.
#[derive(Debug, Clone, Copy)]
pub struct ByteNormalization {
    min_byte: u8,
    max_byte: u8,
    gain_integer: u16,
    gain_fraction: u16,
}

impl ByteNormalization {
    /// `None` unless both ends of the range are integers.
    pub fn from_range([min_value, max_value]: [f64; 2]) -> Option<Self> {
        let span = (max_value - min_value).max(1.0);
        let gain = (f64::from(2 * LEVEL_LIMIT) * 65_536.0 / span).round() as u32;
        (min_value.fract() == 0.0 && max_value.fract() == 0.0).then_some(Self {
            min_byte: min_value as u8,
            max_byte: max_value as u8,
            gain_integer: (gain >> 16) as u16,
            gain_fraction: gain as u16,
        })
    }

    /// Fills `levels` from the first sample of each pixel.
    #[inline(always)]
    pub fn write_levels<S: Simd, const N: usize>(
        self,
        simd: S,
        pixels: &[[u8; N]],
        levels: &mut [i16],
    ) {
        for x in iterate_vector_starts(pixels.len()) {
            let samples = load_samples(simd, &pixels[x..x + PIXELS_PER_VECTOR], 0);
            self.normalize_lanes(samples).store_slice(&mut levels[x..x + PIXELS_PER_VECTOR]);
        }
    }

    /// As [`write_channels`](super::samples::write_channels).
    #[inline(always)]
    pub fn write_channels<S: Simd, const N: usize>(
        self,
        simd: S,
        pixels: &[[u8; N]],
        layout: Layout,
        [lumas, red_chromas, yellow_chromas]: ChannelRows,
    ) {
        for x in iterate_vector_starts(pixels.len()) {
            let columns = x..x + PIXELS_PER_VECTOR;
            let pixels = &pixels[columns.clone()];
            let green = self.normalize_lanes(load_samples(simd, pixels, 1));
            let mut red_excess = self.normalize_lanes(load_samples(simd, pixels, 0)) - green;
            let mut blue_excess = self.normalize_lanes(load_samples(simd, pixels, 2)) - green;
            if is_blue_first(layout) {
                std::mem::swap(&mut red_excess, &mut blue_excess);
            }
            let red_chroma = red_excess >> 1;
            (green + weigh_excesses(red_excess, blue_excess))
                .store_slice(&mut lumas[columns.clone()]);
            red_chroma.store_slice(&mut red_chromas[columns.clone()]);
            ((red_chroma - blue_excess) >> 1).store_slice(&mut yellow_chromas[columns]);
        }
    }

    /// The fraction is multiplied a byte at a time, so that every term fits 16 bits.
    #[inline(always)]
    fn normalize_lanes<S: Simd>(self, samples: u16x32<S>) -> i16x32<S> {
        let offsets =
            samples.min(u16::from(self.max_byte)).saturating_sub(u16::from(self.min_byte));
        let low_product = (offsets * (self.gain_fraction & 0xff)) >> 8;
        let fraction = (offsets * (self.gain_fraction >> 8) + low_product + 128) >> 8;
        (offsets * self.gain_integer + fraction).bitcast::<i16x32<S>>() - LEVEL_LIMIT as i16
    }
}

/// The last vector overlaps the one before it.
#[inline(always)]
fn iterate_vector_starts(pixel_count: usize) -> impl Iterator<Item = usize> {
    let last_start = pixel_count - PIXELS_PER_VECTOR;
    (0..pixel_count).step_by(PIXELS_PER_VECTOR).map(move |x| x.min(last_start))
}

/// One sample of each of [`PIXELS_PER_VECTOR`] pixels.
///
/// A 16-byte block of the result is eight pixels. The first four are shuffled out of the first 16
/// bytes of those pixels, and the others out of the last 16 bytes.
#[inline(always)]
fn load_samples<S: Simd, const N: usize>(simd: S, pixels: &[[u8; N]], sample: usize) -> u16x32<S> {
    let bytes = pixels.as_flattened();
    if N == 1 {
        let (low, high) = u8x32::from_slice(simd, bytes).widen();
        return low.combine(high);
    }
    let (indices, first_mask) = const { build_shuffle(N) };
    let indices = u8x64::load_array(simd, indices) + sample as u8;
    let first_mask = u16x32::load_array(simd, first_mask);
    let first: u16x32<S> =
        load_blocks(simd, bytes, 8 * N).swizzle_dyn_within_blocks(indices).bitcast();
    let last: u16x32<S> =
        load_blocks(simd, &bytes[8 * N - 16..], 8 * N).swizzle_dyn_within_blocks(indices).bitcast();
    (first & first_mask) | (last & (first_mask ^ 0xff))
}

/// Each lane's pixel as a byte index in its block, and 0xff if that is the first block.
const fn build_shuffle(pixel_size: usize) -> ([u8; 64], [u16; 32]) {
    let mut indices = [0; 64];
    let mut first_mask = [0; 32];
    let mut lane = 0;
    while lane < first_mask.len() {
        let is_first = lane % 8 < 4;
        let block_start = if is_first { 0 } else { (8 * pixel_size).saturating_sub(16) };
        indices[2 * lane] = (lane % 8 * pixel_size - block_start) as u8;
        first_mask[lane] = if is_first { 0xff } else { 0 };
        lane += 1;
    }
    (indices, first_mask)
}

/// Four blocks of 16 bytes, `stride` bytes apart.
#[inline(always)]
fn load_blocks<S: Simd>(simd: S, bytes: &[u8], stride: usize) -> u8x64<S> {
    let first = u8x16::from_slice(simd, &bytes[..16]);
    let second = u8x16::from_slice(simd, &bytes[stride..][..16]);
    let third = u8x16::from_slice(simd, &bytes[2 * stride..][..16]);
    let fourth = u8x16::from_slice(simd, &bytes[3 * stride..][..16]);
    first.combine(second).combine(third.combine(fourth))
}

/// Luma minus green, rounded down, from red minus green and blue minus green.
#[inline(always)]
fn weigh_excesses<S: Simd>(red: i16x32<S>, blue: i16x32<S>) -> i16x32<S> {
    let even_red: i16x32<S> = i32x16::splat(red.simd, LUMA_WEIGHTS[0]).bitcast();
    let odd_red: i16x32<S> = i32x16::splat(red.simd, LUMA_WEIGHTS[0] << 16).bitcast();
    let even_blue: i16x32<S> = i32x16::splat(red.simd, LUMA_WEIGHTS[2]).bitcast();
    let odd_blue: i16x32<S> = i32x16::splat(red.simd, LUMA_WEIGHTS[2] << 16).bitcast();
    let even = red.pairwise_dot_product(even_red) + blue.pairwise_dot_product(even_blue);
    let odd = red.pairwise_dot_product(odd_red) + blue.pairwise_dot_product(odd_blue);
    (((even >> 8) & 0xffff) | ((odd << 8) & !0xffff)).bitcast()
}
