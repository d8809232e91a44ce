//! Typed access to an image's samples, for every depth and layout.

use std::ops::Range;

use crate::base::fixed_point::LUMA_WEIGHTS;
use crate::image::view::{ImageView, Layout};

/// Evaluates `$body` with `$samples` bound to the typed slice and `$channels` to a constant, or
/// `$other` if the depth is not listed.
macro_rules! with_format {
    (
        $view:expr, [$($depth:ident),+], |$samples:ident, $channels:ident| $body:expr, $other:expr
    ) => {
        match $view.samples {
            $($crate::image::view::Samples::$depth($samples) => match $view.layout.channels() {
                1 => { const $channels: usize = 1; $body }
                2 => { const $channels: usize = 2; $body }
                3 => { const $channels: usize = 3; $body }
                _ => { const $channels: usize = 4; $body }
            },)+
            #[allow(unreachable_patterns)]
            _ => $other,
        }
    };
}
pub(super) use with_format;

#[inline(always)]
pub fn is_blue_first(layout: Layout) -> bool {
    matches!(layout, Layout::Bgr | Layout::Bgra)
}

/// A pixel's red, green and blue after `convert`. Those of a grey pixel are equal.
///
/// The results have 32 bits: the compiler packs a smaller array into one integer, and then fails
/// to vectorize.
#[inline(always)]
pub fn get_primaries<T: Copy, const N: usize>(
    pixel: &[T; N],
    layout: Layout,
    mut convert: impl FnMut(T) -> i32,
) -> [i32; 3] {
    let first = convert(pixel[0]);
    if N < 3 {
        return [first; 3];
    }
    let green = convert(pixel[1]);
    let last = convert(pixel[2]);
    if is_blue_first(layout) { [last, green, first] } else { [first, green, last] }
}

/// The smallest and the largest primary of a pixel.
#[inline(always)]
pub fn find_bounds<T: Copy + Ord, const N: usize>(pixel: &[T; N]) -> (T, T) {
    if N < 3 {
        return (pixel[0], pixel[0]);
    }
    (pixel[0].min(pixel[1]).min(pixel[2]), pixel[0].max(pixel[1]).max(pixel[2]))
}

/// One row of each channel: luma, red minus green, and yellow minus blue.
pub type ChannelRows<'a> = [&'a mut [i16]; 3];

/// Writes the channels of each pixel, from the levels of its primaries. Clipping the primaries, and
/// not the channels, gives a bright light no chroma.
#[inline(always)]
pub fn write_channels<P>(
    pixels: &[P],
    [lumas, red_chromas, yellow_chromas]: ChannelRows,
    normalize_primaries: impl Fn(&P) -> [i32; 3],
) {
    let outputs = lumas.iter_mut().zip(red_chromas).zip(yellow_chromas);
    for (((luma, red_chroma), yellow_chroma), pixel) in outputs.zip(pixels) {
        let [red, green, blue] = normalize_primaries(pixel);
        let red_excess = red - green;
        let blue_excess = blue - green;
        let luma_excess = (red_excess * LUMA_WEIGHTS[0] + blue_excess * LUMA_WEIGHTS[2]) >> 8;
        *luma = (green + luma_excess) as i16;
        *red_chroma = (red_excess >> 1) as i16;
        *yellow_chroma = (((red_excess >> 1) - blue_excess) >> 1) as i16;
    }
}

#[inline(always)]
pub fn get_pixels<'a, T, const N: usize>(
    view: &ImageView,
    samples: &'a [T],
    y: usize,
    columns: Range<usize>,
) -> &'a [[T; N]] {
    &samples[y * view.stride..].as_chunks().0[columns]
}
