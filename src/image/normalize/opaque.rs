//! The common case: 8-bit and 16-bit images with no transparency.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};

use super::bytes::{ByteNormalization, PIXELS_PER_VECTOR};
use super::composite::Compositor;
use super::inliers::Inliers;
use super::linear::LinearNormalization;
use super::range::{Distribution, Extremes, from_key, to_key};
use super::samples::{
    ChannelRows, find_bounds, get_pixels, get_primaries, with_format, write_channels,
};
use super::texel::{BYTE_UNIT, WORD_UNIT};
use crate::base::executor::Executor;
use crate::base::fixed_point::LUMA_WEIGHTS;
use crate::image::view::{ImageView, Layout, Samples};

/// Returns `None` if the image has float samples or any transparency. `grid` is its grid's pixels.
pub fn measure_distribution(
    view: &ImageView,
    grid: &ImageView,
    uses_colour: bool,
    executor: Executor,
) -> Option<Distribution> {
    let mixes_luma = mixes_luma(view, uses_colour);
    let bands = executor.map_ranges(
        view.height,
        |rows| dispatch!(executor.level, _simd => measure_band(view, mixes_luma, rows)),
    );
    let extremes =
        bands.into_iter().try_fold(Extremes::EMPTY, |all, band| Some(all.merged_with(band?)))?;
    let inliers = if matches!(view.samples, Samples::U8(_)) && !mixes_luma {
        dispatch!(executor.level, _simd => estimate_byte_inliers(grid, extremes))
    } else {
        Compositor::default().estimate_inliers(grid, uses_colour, extremes, executor)
    };
    Some(Distribution { extremes, inliers })
}

#[derive(Debug, Clone, Copy)]
pub struct OpaqueReader {
    /// Whether luma is a weighted sum of the samples. Otherwise each sample is normalized alone.
    mixes_luma: bool,
    normalization: LinearNormalization,
    byte_normalization: Option<ByteNormalization>,
}

impl OpaqueReader {
    pub fn new(view: &ImageView, uses_colour: bool, range: [u32; 2]) -> Self {
        let mixes_luma = mixes_luma(view, uses_colour);
        let unit = f64::from(get_unit(view, mixes_luma));
        let range = range.map(|key| f64::from(from_key(key)) / unit);
        let byte_normalization = ByteNormalization::from_range(range).filter(|_| !mixes_luma);
        Self { mixes_luma, normalization: LinearNormalization::new(range), byte_normalization }
    }

    /// For an image that has no chroma, or whose chroma is not used.
    #[inline(always)]
    pub fn read_luma<S: Simd>(
        self,
        simd: S,
        view: &ImageView,
        left: usize,
        y: usize,
        levels: &mut [i16],
    ) {
        let columns = left..left + levels.len();
        if let Some(bytes) = self.byte_normalization
            && columns.len() >= PIXELS_PER_VECTOR
        {
            with_format!(
                view,
                [U8],
                |samples, N| return bytes.write_levels(
                    simd,
                    get_pixels::<_, N>(view, samples, y, columns),
                    levels
                ),
                ()
            );
        }
        let weights = if self.mixes_luma { get_luma_weights(view.layout) } else { [1, 0, 0] };
        with_format!(
            view,
            [U8, U16],
            |samples, N| for (level, pixel) in
                levels.iter_mut().zip(get_pixels::<_, N>(view, samples, y, columns))
            {
                *level = self.normalization.normalize_value(mix_samples(pixel, weights).into());
            },
            unreachable!("`measure_distribution` rejects floats")
        );
    }

    #[inline(always)]
    pub fn read_colour<S: Simd>(
        self,
        simd: S,
        view: &ImageView,
        left: usize,
        y: usize,
        rows: ChannelRows,
    ) {
        let columns = left..left + rows[0].len();
        if let Some(bytes) = self.byte_normalization
            && columns.len() >= PIXELS_PER_VECTOR
        {
            with_format!(
                view,
                [U8],
                |samples, N| if N >= 3 {
                    let pixels = get_pixels::<_, N>(view, samples, y, columns);
                    return bytes.write_channels(simd, pixels, view.layout, rows);
                },
                ()
            );
        }
        with_format!(
            view,
            [U8, U16],
            |samples, N| if N >= 3 {
                let pixels = get_pixels::<_, N>(view, samples, y, columns);
                write_channels(
                    pixels,
                    rows,
                    #[inline(always)]
                    |pixel| self.normalize_primaries(pixel, view.layout),
                );
            },
            unreachable!("`measure_distribution` rejects floats")
        );
    }

    #[inline(always)]
    fn normalize_primaries<T: Copy + Into<f64>, const N: usize>(
        &self,
        pixel: &[T; N],
        layout: Layout,
    ) -> [i32; 3] {
        get_primaries(
            pixel,
            layout,
            #[inline(always)]
            |sample| self.normalization.normalize_value(sample.into()).into(),
        )
    }
}

fn mixes_luma(view: &ImageView, uses_colour: bool) -> bool {
    !uses_colour && view.layout.channels() >= 3
}

/// The fixed-point value of a sample of 1, or if `mixes_luma` of a weighted sum of 1.
#[inline(always)]
fn get_unit(view: &ImageView, mixes_luma: bool) -> i32 {
    let unit = if matches!(view.samples, Samples::U8(_)) { BYTE_UNIT } else { WORD_UNIT };
    if mixes_luma { unit >> 8 } else { unit }
}

/// In the order of a pixel's samples.
#[inline(always)]
fn get_luma_weights(layout: Layout) -> [i32; 3] {
    get_primaries(&LUMA_WEIGHTS, layout, |weight| weight)
}

/// Bytes as keys fit four times as many in a vector.
#[inline(always)]
fn estimate_byte_inliers(grid: &ImageView, extremes: Extremes) -> Inliers<u32> {
    let mut lows = vec![0; grid.width];
    let mut highs = vec![0; grid.width];
    with_format!(
        grid,
        [U8],
        |samples, N| for ((low, high), pixel) in
            lows.iter_mut().zip(&mut highs).zip(get_pixels::<_, N>(grid, samples, 0, 0..grid.width))
        {
            let (min_primary, max_primary) = find_bounds(pixel);
            *low = min_primary;
            *high = max_primary;
        },
        unreachable!("`grid` must have 8-bit samples")
    );
    let extremes = extremes.to_bounds().map(|key| (from_key(key) / BYTE_UNIT) as u8);
    let Inliers { bounds, roughness, is_uniform } = Inliers::estimate(&lows, &highs, extremes);
    Inliers {
        bounds: bounds.map(|byte| to_key(i32::from(byte) * BYTE_UNIT)),
        roughness: u32::from(roughness) * BYTE_UNIT as u32,
        is_uniform,
    }
}

#[inline(always)]
fn measure_band(view: &ImageView, mixes_luma: bool, rows: Range<usize>) -> Option<Extremes> {
    with_format!(
        view,
        [U8, U16],
        |samples, N| find_extremes::<_, N>(view, samples, mixes_luma, rows),
        None
    )
}

#[inline(always)]
fn find_extremes<T: Copy + Ord + Into<i32>, const N: usize>(
    view: &ImageView,
    samples: &[T],
    mixes_luma: bool,
    rows: Range<usize>,
) -> Option<Extremes> {
    let weights = get_luma_weights(view.layout);
    let opaque_alpha = (1 << (8 * size_of::<T>())) - 1;
    // Comparing primaries in the samples' own type fits more of them in a vector.
    let mut min_sample = samples[rows.start * view.stride];
    let mut max_sample = min_sample;
    let mut min_alpha = samples[rows.start * view.stride + N - 1];
    let mut min_luma = i32::MAX;
    let mut max_luma = 0;
    let mut has_chroma = false;
    for y in rows {
        let pixels = get_pixels::<T, N>(view, samples, y, 0..view.width);
        if N >= 3 && mixes_luma {
            for pixel in pixels {
                min_luma = min_luma.min(mix_samples(pixel, weights));
                max_luma = max_luma.max(mix_samples(pixel, weights));
                min_alpha = min_alpha.min(pixel[N - 1]);
            }
        } else if N == 1 || (N == 3 && has_chroma) {
            // Nothing then depends on which pixel a sample belongs to.
            for &sample in pixels.as_flattened() {
                min_sample = min_sample.min(sample);
                max_sample = max_sample.max(sample);
            }
        } else {
            for pixel in pixels {
                let (low, high) = find_bounds(pixel);
                min_sample = min_sample.min(low);
                max_sample = max_sample.max(high);
                has_chroma |= low != high;
                min_alpha = min_alpha.min(pixel[N - 1]);
            }
        }
        if N.is_multiple_of(2) && min_alpha.into() != opaque_alpha {
            return None;
        }
    }
    let values =
        if mixes_luma { [min_luma, max_luma] } else { [min_sample.into(), max_sample.into()] };
    let [min_key, max_key] = values.map(|value| to_key(value * get_unit(view, mixes_luma)));
    Some(Extremes { min_key, max_key, has_chroma })
}

#[inline(always)]
fn mix_samples<T: Copy + Into<i32>, const N: usize>(pixel: &[T; N], weights: [i32; 3]) -> i32 {
    let term = |index: usize| pixel[index].into() * weights[index];
    if N < 3 { pixel[0].into() } else { term(0) + term(1) + term(2) }
}
