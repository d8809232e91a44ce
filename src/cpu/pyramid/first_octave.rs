//! The pyramid's first octave. Each cell is computed from 2×2 pixels that are one scale apart.

use fearless_simd::{f32x16, prelude::*};

use super::cell::{Cell, Cells, byte_distances, scaled_sqrt, transpose_to_cells};
use crate::base::fixed_point::LEVEL_LIMIT;
use crate::base::limits::MAX_BINS;
use crate::cpu::planes::GradientPlanes;
use crate::cpu::simd::{I32x16, LANES, divide_lanes, load_vector};
use crate::image::normalize::NormalizedImage;
use crate::plan::cue_constants::*;

const EVERY_BYTE: i32 = 0x0101_0101;

/// Fills `band`, whose first row of cells is row `top` of the octave.
#[inline(always)]
pub fn describe_rows<S: Simd>(
    simd: S,
    image: &NormalizedImage,
    planes: &GradientPlanes,
    band: &mut [Cell],
    column_count: usize,
    top: usize,
) {
    let width = planes.width;
    let scale = planes.plan.scale as usize;
    let to_pixel = |sample: usize, length: usize| (scale * sample + scale / 2).min(length - 1);
    let row = vec![0; width.max(2 * column_count).next_multiple_of(LANES)];
    let mut levels: [[Vec<i16>; 2]; 3] = std::array::from_fn(|_| [row.clone(), row.clone()]);
    for (cells, y) in band.chunks_mut(column_count).zip(top..) {
        let rows = [2 * y, 2 * y + 1].map(|sample| to_pixel(sample, planes.height));
        // The chromas of an image that has none stay 0.
        let channels = &mut levels[..image.channel_count()];
        for (index, y) in rows.into_iter().enumerate() {
            image.read_rows(0, y, channels.iter_mut().map(|pair| &mut pair[index][..width]));
        }
        for levels in channels.as_flattened_mut() {
            // Packs the samples together. At scale 1, only the padding needs it.
            for sample in if scale == 1 { width } else { 0 }..2 * column_count {
                levels[sample] = levels[to_pixel(sample, width)];
            }
        }
        let magnitudes = &planes.magnitudes[rows[0] * width..][..width];
        let codes = &planes.orientation_codes[rows[0] * width..][..width];
        for (cells, first) in cells.chunks_mut(16).zip((0..).step_by(LANES)) {
            let [mut absolute, mut relative, mut double_angles] = [[0; 16]; 3];
            for lane in 0..16 {
                let x = to_pixel(first + 2 * lane, width);
                absolute[lane] = magnitudes[x].into();
                relative[lane] = planes.prior.normalize_magnitude(magnitudes[x] as u32) as i32;
                double_angles[lane] =
                    planes.plan.bin_directions[usize::from(codes[x]) % MAX_BINS].double_angle;
            }
            let mut corners = [[I32x16::splat(simd, 0); 4]; 3];
            for (corners, [upper, lower]) in corners.iter_mut().zip(&levels) {
                let upper: I32x16<S> = load_vector(simd, upper, first).bitcast();
                let lower: I32x16<S> = load_vector(simd, lower, first).bitcast();
                *corners = [(upper << 16) >> 16, upper >> 16, (lower << 16) >> 16, lower >> 16];
            }
            let load = |lanes| I32x16::load_array_ref(simd, lanes);
            let edges = describe_edges(load(&absolute), load(&relative), load(&double_angles));
            let described = transpose_to_cells(describe_cells(corners, edges));
            match cells.first_chunk_mut() {
                Some(full_chunk) => *full_chunk = described,
                None => cells.copy_from_slice(&described[..cells.len()]),
            }
        }
    }
}

/// `corners` has each channel's four levels, in raster order.
#[inline(always)]
fn describe_cells<S: Simd>(corners: [[I32x16<S>; 4]; 3], edges: I32x16<S>) -> Cells<S> {
    let [a, b, c, d] = corners[0];
    let grain = scaled_sqrt((b + d - a - c).abs() >> 5)
        | scaled_sqrt(((a - d).abs() * 3) >> 6) << 8
        | scaled_sqrt((c + d - a - b).abs() >> 5) << 16
        | scaled_sqrt(((b - c).abs() * 3) >> 6) << 24;

    let luma = sum_corners(corners[0]) + 4 * LEVEL_LIMIT;
    let red_chroma = sum_corners(corners[1]);
    let yellow_chroma = sum_corners(corners[2]);
    let green = luma
        + ((yellow_chroma * GREEN_FROM_YELLOW_CHROMA - red_chroma * GREEN_FROM_RED_CHROMA) >> 8);
    let log_red = approximate_log2(green + red_chroma * 2);
    let log_green = approximate_log2(green);
    let log_blue = approximate_log2(green + red_chroma - yellow_chroma * 2);
    let red_ratio = (((log_red - log_green) * RED_RATIO_GAIN) >> 12).max(-127).min(127);
    let green_ratio = (((log_green - log_blue) * GREEN_RATIO_GAIN) >> 12).max(-127).min(127);
    let log_luma = ((approximate_log2(luma) * LOG_LUMA_GAIN) >> 12).min(255);

    let lightness = (luma >> 9).min(7 * LIGHTNESS_BIN_SPACING) * EVERY_BYTE;
    let reds = compress_ratio(red_ratio) * EVERY_BYTE;
    let greens = compress_ratio(green_ratio) * EVERY_BYTE;
    [
        compute_bin_weights(lightness, [0, 1, 2, 3], LIGHTNESS_BIN_SPACING),
        compute_bin_weights(lightness, [4, 5, 6, 7], LIGHTNESS_BIN_SPACING),
        compute_bin_weights(reds, [0, 1, 2, 3], COLOUR_BIN_SPACING),
        compute_bin_weights((reds & 0xffff) | (greens << 16), [4, 5, 0, 1], COLOUR_BIN_SPACING),
        compute_bin_weights(greens, [2, 3, 4, 5], COLOUR_BIN_SPACING),
        grain,
        edges,
        (red_ratio + 128) | (green_ratio + 128) << 8 | log_luma << 16,
    ]
}

#[inline(always)]
fn describe_edges<S: Simd>(
    magnitude: I32x16<S>,
    relative_magnitude: I32x16<S>,
    double_angle: I32x16<S>,
) -> I32x16<S> {
    let length = scaled_sqrt(relative_magnitude >> 2);
    let cosine = (double_angle << 16) >> 16;
    let sine = double_angle >> 16;
    (((length * cosine) >> 7) + 128)
        | (((length * sine) >> 7) + 128) << 8
        | length << 16
        | (magnitude >> 2).min(255) << 24
}

#[inline(always)]
fn sum_corners<S: Simd>([a, b, c, d]: [I32x16<S>; 4]) -> I32x16<S> {
    a + b + c + d
}

/// log₂(1 + value / `DARK_FLOOR`), with 12 fraction bits: a float's bits, plus a quadratic term.
#[inline(always)]
fn approximate_log2<S: Simd>(value: I32x16<S>) -> I32x16<S> {
    let float: f32x16<S> = (value.max(0) + DARK_FLOOR).to_float();
    let linear = float.bitcast::<I32x16<S>>() >> 11;
    let fraction = linear & 4095;
    linear + ((fraction * (4096 - fraction) * LOG_CORRECTION) >> 20) - LOG_OF_DARK_FLOOR
}

/// From ±127 to a byte.
#[inline(always)]
fn compress_ratio<S: Simd>(ratio: I32x16<S>) -> I32x16<S> {
    let numerator = ratio.abs() * COMPRESSION_GAIN;
    let divisor = ratio.abs() + COMPRESSION_KNEE;
    let magnitude: I32x16<S> = divide_lanes(numerator.bitcast(), divisor.bitcast()).bitcast();
    ratio.simd_lt(0).select(128 - magnitude, magnitude + 128)
}

/// Each byte's weight in a triangular bin. Bins are `spacing` apart, and overlap by half.
#[inline(always)]
fn compute_bin_weights<S: Simd>(
    values: I32x16<S>,
    bin_indices: [u8; 4],
    spacing: i32,
) -> I32x16<S> {
    let centres = I32x16::splat(values.simd, i32::from_le_bytes(bin_indices).wrapping_mul(spacing));
    let distances = byte_distances(values, centres).min(spacing as u8).bitcast::<I32x16<S>>();
    (spacing * EVERY_BYTE - distances) * (255 / spacing)
}
