//! Random images and options for the property tests.

use gestalt_contours::{
    Candidates, Channels, Grouping, ImageView, Layout, MaskShape, Method, Normalization, Operator,
    Options, Prefilter, Sample, Tau,
};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::common::generate_random_pattern;

const PREFILTERS: &[Prefilter] =
    &[Prefilter::Gaussian, Prefilter::Median, Prefilter::Adaptive, Prefilter::None];
/// The default is listed twice, to double its probability.
const OPERATORS: &[Operator] = &[
    Operator::Gaussian,
    Operator::Gaussian,
    Operator::Sobel,
    Operator::Prewitt,
    Operator::Roberts,
    Operator::Gabor,
];
const LAYOUTS: &[Layout] =
    &[Layout::Grey, Layout::GreyAlpha, Layout::Rgb, Layout::Bgr, Layout::Rgba, Layout::Bgra];
/// Fills the samples between rows, which must not affect a result.
const PADDING_VALUE: f64 = 0.7;

/// A fixed seed, so that every run tests the same `cases`.
pub fn create_seeded_config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Config::default()
    }
}

prop_compose! {
    pub fn generate_options()(
        method in prop_oneof![
            4 => Just(Method::Em),
            3 => Just(Method::Fused),
            1 => Just(Method::Canny),
        ],
        prefilter in select(PREFILTERS),
        high in 0.001..0.6,
        low_fraction in prop::option::of(0.01..1.0),
        confidence in 0.0..1.0,
        sigma in prop_oneof![4 => 0.5..2.0, 1 => 2.0..8.0],
        normalization in select(&[Normalization::Robust, Normalization::Maximum][..]),
        tau in select(&[Tau::Median, Tau::Mean][..]),
        mask_radius in 1..=7_u32,
        half_bin_count in 2..=8_u32,
        scale in prop_oneof![4 => Just(None), 1 => (1..=8_u32).prop_map(Some)],
        grouping in select(&[Grouping::Chain, Grouping::Pixel][..]),
        gradient in select(OPERATORS),
        candidates in prop_oneof![
            4 => Just(Candidates::Canny),
            1 => Just(Candidates::Gabor),
            1 => Just(Candidates::CannyGabor),
        ],
        mask_shape in select(&[MaskShape::Rectangle, MaskShape::Ellipse][..]),
        close_gaps in any::<bool>(),
        channels in select(&[Channels::Colour, Channels::Colour, Channels::Luma][..]),
    ) -> Options {
        Options {
            method,
            channels,
            prefilter,
            high,
            low: low_fraction.map(|fraction: f64| fraction * high),
            confidence,
            sigma,
            tau,
            normalization,
            mask_side: 2 * mask_radius + 1,
            bins: 2 * half_bin_count,
            scale,
            grouping,
            gradient,
            candidates,
            mask_shape,
            close_gaps,
        }
    }
}

/// The parameters of a generated image.
#[derive(Debug, Clone)]
pub struct ImageSpec {
    pub width: usize,
    pub height: usize,
    /// Samples after each row.
    pub padding: usize,
    pub layout: Layout,
    /// 1 for `u8`, 2 for `u16` and 4 for `f32`.
    pub bytes_per_sample: usize,
    /// Alpha varies, and float samples of 0 become NaN.
    pub transparent: bool,
    pub seed: u64,
}

prop_compose! {
    pub fn generate_image_specs()(
        [width, height] in prop_oneof![
            1 => [1..5_usize, 1..5],
            3 => [1..140_usize, 1..70],
            1 => [250..400_usize, 270..330],
        ],
        padding in 0..7_usize,
        layout in select(LAYOUTS),
        bytes_per_sample in select(&[1_usize, 2, 4][..]),
        transparent in any::<bool>(),
        seed in any::<u64>(),
    ) -> ImageSpec {
        ImageSpec { width, height, padding, layout, bytes_per_sample, transparent, seed }
    }
}

impl ImageSpec {
    /// Generates the image, and passes a view of it to `callback`.
    pub fn with_view<R>(&self, callback: impl FnOnce(ImageView) -> R) -> R {
        let to_float = |value: f64| {
            if self.transparent && value == 0.0 { f32::NAN } else { value as f32 }
        };
        match self.bytes_per_sample {
            1 => self.with_converted_view(|value| (value * 255.0) as u8, callback),
            2 => self.with_converted_view(|value| (value * 65_535.0) as u16, callback),
            _ => self.with_converted_view(to_float, callback),
        }
    }

    fn with_converted_view<T: Sample, R>(
        &self,
        convert: impl Fn(f64) -> T,
        callback: impl FnOnce(ImageView) -> R,
    ) -> R {
        let Self { width, height, layout, .. } = *self;
        let samples: Vec<T> = self.generate_samples().into_iter().map(convert).collect();
        callback(ImageView::with_stride(&samples, width, height, self.stride(), layout).unwrap())
    }

    fn stride(&self) -> usize {
        self.width * self.layout.channels() + self.padding
    }

    /// Interleaved samples from 0 to 1, with an independent pattern in each channel.
    fn generate_samples(&self) -> Vec<f64> {
        let Self { width, height, .. } = *self;
        let channel_count = self.layout.channels();
        let mut samples = vec![PADDING_VALUE; self.stride() * height];
        for channel in 0..channel_count {
            let is_alpha = channel_count.is_multiple_of(2) && channel == channel_count - 1;
            let pattern = generate_random_pattern(width, height, self.seed ^ channel as u64);
            for (index, value) in pattern.into_iter().enumerate() {
                let offset = index / width * self.stride() + index % width * channel_count;
                let alpha = if self.transparent { (value * 4.0).min(1.0) } else { 1.0 };
                samples[offset + channel] = if is_alpha { alpha } else { value };
            }
        }
        samples
    }
}
