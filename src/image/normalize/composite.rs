//! The general case: floats, transparency and missing pixels.
//!
//! Transparent pixels are composited over a uniform background whose grey is rare in the image.
//! Missing pixels (NaN, infinity) have level 0.

use std::ops::Range;

use fearless_simd::dispatch;

use super::exponent::FloatScale;
use super::inliers::{Inliers, MISSING_KEYS};
use super::keys::{self, KeyRow};
use super::linear::LinearNormalization;
use super::range::{Distribution, Extremes, from_key, to_key};
use super::samples::{ChannelRows, find_bounds, get_pixels, with_format, write_channels};
use super::texel::Texel;
use crate::base::executor::Executor;
use crate::base::fixed_point::{LUMA_BITS, LUMA_LIMIT, OPAQUE_ALPHA};
use crate::image::view::ImageView;

/// The possible backgrounds, in quarters from black to white, in order of preference.
const BACKGROUND_TONES: [usize; 5] = [4, 0, 2, 3, 1];

/// The conversion of an image's pixels to opaque fixed-point values. The default suits opaque
/// integer samples.
#[derive(Debug, Clone, Copy, Default)]
pub struct Compositor {
    max_exponent: u32,
    background: i32,
}

impl Compositor {
    pub fn from_image(view: &ImageView, scale: FloatScale, executor: Executor) -> Self {
        let has_alpha = view.layout.has_alpha();
        let background = if has_alpha { choose_background(view, scale, executor) } else { 0 };
        Self { max_exponent: scale.max_exponent, background }
    }

    /// `grid` is the pixels of the image's grid.
    pub fn measure_distribution(
        self,
        view: &ImageView,
        grid: &ImageView,
        uses_colour: bool,
        executor: Executor,
    ) -> Distribution {
        let read_keys = self.create_key_reader(uses_colour, executor);
        let extremes = keys::measure_extremes(view, &read_keys, executor);
        let inliers = self.estimate_inliers(grid, uses_colour, extremes, executor);
        Distribution { extremes, inliers }
    }

    pub fn estimate_inliers(
        self,
        grid: &ImageView,
        uses_colour: bool,
        extremes: Extremes,
        executor: Executor,
    ) -> Inliers<u32> {
        let read_keys = self.create_key_reader(uses_colour, executor);
        keys::estimate_inliers(grid, &read_keys, extremes, executor)
    }

    fn create_key_reader(
        self,
        uses_colour: bool,
        executor: Executor,
    ) -> impl Fn(&ImageView, usize, &mut KeyRow) + Sync {
        move |view, y, keys| {
            dispatch!(executor.level, _simd => self.read_keys(view, uses_colour, y, keys));
        }
    }

    #[inline(always)]
    fn read_keys(self, view: &ImageView, uses_colour: bool, y: usize, keys: &mut KeyRow) {
        with_format!(
            view,
            [U8, U16, F32],
            |samples, N| keys.fill_from(
                get_pixels::<_, N>(view, samples, y, 0..view.width),
                #[inline(always)]
                |pixel| {
                    let texel = Texel::from_pixel(pixel, view.layout, self.max_exponent);
                    self.compute_keys(texel, uses_colour)
                }
            ),
            ()
        );
    }

    #[inline(always)]
    fn compute_keys(self, texel: Texel, uses_colour: bool) -> [u32; 2] {
        let (low, high) =
            if uses_colour { find_bounds(&texel.primaries) } else { (texel.luma, texel.luma) };
        let low = to_key(texel.composite_over(low, self.background));
        let high = to_key(texel.composite_over(high, self.background));
        if texel.is_missing { MISSING_KEYS } else { [low, high] }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct CompositeReader {
    pub compositor: Compositor,
    normalization: LinearNormalization,
}

impl CompositeReader {
    pub fn new(compositor: Compositor, range: [u32; 2]) -> Self {
        Self {
            compositor,
            normalization: LinearNormalization::new(range.map(|key| from_key(key).into())),
        }
    }

    #[inline(always)]
    pub fn read_luma(self, view: &ImageView, left: usize, y: usize, levels: &mut [i16]) {
        let columns = left..left + levels.len();
        with_format!(
            view,
            [U8, U16, F32],
            |samples, N| for (level, pixel) in
                levels.iter_mut().zip(get_pixels::<_, N>(view, samples, y, columns))
            {
                let texel = Texel::from_pixel(pixel, view.layout, self.compositor.max_exponent);
                *level = self.compute_level(texel, texel.luma);
            },
            ()
        );
    }

    #[inline(always)]
    pub fn read_colour(self, view: &ImageView, left: usize, y: usize, rows: ChannelRows) {
        let columns = left..left + rows[0].len();
        with_format!(
            view,
            [U8, U16, F32],
            |samples, N| if N >= 3 {
                let pixels = get_pixels::<_, N>(view, samples, y, columns);
                write_channels(
                    pixels,
                    rows,
                    #[inline(always)]
                    |pixel| {
                        let texel =
                            Texel::from_pixel(pixel, view.layout, self.compositor.max_exponent);
                        let [red, green, blue] = texel.primaries;
                        [
                            self.compute_level(texel, red).into(),
                            self.compute_level(texel, green).into(),
                            self.compute_level(texel, blue).into(),
                        ]
                    },
                );
            },
            ()
        );
    }

    /// `value` is the luma or a primary of `texel`.
    #[inline(always)]
    fn compute_level(&self, texel: Texel, value: i32) -> i16 {
        let composited = texel.composite_over(value, self.compositor.background);
        let level = self.normalization.normalize_value(composited.into());
        if texel.is_missing { 0 } else { level }
    }
}

/// The tone that is least frequent in the image, with pixels weighted by their alpha. White is the
/// top of the inliers' bits.
fn choose_background(view: &ImageView, scale: FloatScale, executor: Executor) -> i32 {
    let bands = executor.map_ranges(
        view.height,
        |rows| dispatch!(executor.level, _simd => count_tones(view, scale, rows)),
    );
    let total_weight = |&tone: &usize| bands.iter().map(|weights| weights[tone]).sum::<u64>();
    let tone = BACKGROUND_TONES.into_iter().min_by_key(total_weight).unwrap_or_default();
    (tone as i32 * (LUMA_LIMIT / 4)).min(LUMA_LIMIT - 1) >> scale.headroom
}

#[inline(always)]
fn count_tones(view: &ImageView, scale: FloatScale, rows: Range<usize>) -> [u64; 5] {
    let mut totals = [0; 5];
    for y in rows {
        with_format!(
            view,
            [U8, U16, F32],
            |samples, N| if N.is_multiple_of(2) {
                for pixel in get_pixels::<_, N>(view, samples, y, 0..view.width) {
                    let texel = Texel::from_pixel(pixel, view.layout, scale.max_exponent);
                    let luma = if texel.is_missing { 0 } else { texel.luma.max(0) };
                    let eighths = luma >> (LUMA_BITS - 3 - scale.headroom);
                    let tone = ((eighths + 1) >> 1).min(4);
                    let weight = texel.alpha.div_ceil(OPAQUE_ALPHA / 16);
                    for (index, total) in (0..).zip(&mut totals) {
                        *total += u64::from(if index == tone { weight } else { 0 });
                    }
                }
            },
            ()
        );
    }
    totals
}
