use super::*;
use crate::base::fixed_point::LEVEL_LIMIT;
use crate::image::view::Sample;

fn normalize_row<T: Sample>(samples: &[T], layout: Layout) -> Vec<i16> {
    let mut row = vec![0; samples.len() / layout.channels()];
    let view = ImageView::new(samples, row.len(), 1, layout).unwrap();
    NormalizedImage::measure(view, false, None, Executor::single_threaded()).read_rows(
        0,
        0,
        [&mut row[..]],
    );
    row
}

const LIMIT: i16 = LEVEL_LIMIT as i16;

#[test]
fn levels_are_exactly_rounded() {
    for span in [1, 3, 254, 256, 1280, 4095, 65_280, 65_535] {
        let samples: Vec<u16> = (0..=span).collect();
        let full = 2 * i64::from(LIMIT);
        let span = i64::from(span);
        let exact = |value| ((2 * value * full + span) / (2 * span)) as i16 - LIMIT;
        assert_eq!(
            normalize_row(&samples, Layout::Grey),
            (0..=span).map(exact).collect::<Vec<_>>()
        );
    }
}

#[test]
fn bytes_match_wider_samples() {
    for span in 0..=255 {
        let bytes: Vec<u8> = (255 - span..=255).collect();
        let words: Vec<u16> = bytes.iter().map(|&byte| byte.into()).collect();
        assert_eq!(normalize_row(&bytes, Layout::Grey), normalize_row(&words, Layout::Grey));
    }
}

#[test]
fn background_contrasts_with_visible_pixels() {
    let background = |pixels: &[u8]| *normalize_row(pixels, Layout::GreyAlpha).last().unwrap();
    assert_eq!(background(&[0, 255, 0, 0]), LIMIT);
    assert_eq!(background(&[255, 255, 255, 0]), -LIMIT);
    assert_eq!(background(&[0, 255, 255, 255, 9, 0]), 0);
}

#[test]
fn missing_pixels_have_level_zero_and_leave_the_range_alone() {
    let row = normalize_row(&[-8.0, f32::NAN, 8.0, f32::INFINITY, 0.0], Layout::Grey);
    assert_eq!(row, [-LIMIT, 0, LIMIT, 0, 0]);
    assert_eq!(normalize_row(&[f32::NAN; 2], Layout::Grey), [0; 2]);
    assert_eq!(normalize_row(&[f32::MIN, f32::MAX], Layout::Grey), [-LIMIT, LIMIT]);
}

fn measure_square<T: Sample>(samples: &[T], margin: Option<Margin>) -> NormalizedImage<'_> {
    let side = samples.len().isqrt();
    let view = ImageView::new(samples, side, side, Layout::Grey).unwrap();
    NormalizedImage::measure(view, true, margin, Executor::single_threaded())
}

/// Two halves of 10 and 50, with `outlier` in a 9×9 square: 0.8% of the image.
fn generate_step<T: From<u8> + Copy>(outlier: T) -> Vec<T> {
    let generate_pixel = |index| match [index % 100, index / 100] {
        [20..29, 20..29] => outlier,
        [x, _] => T::from(if x < 50 { 10 } else { 50 }),
    };
    (0..100 * 100).map(generate_pixel).collect()
}

#[test]
fn summary_describes_the_clipped_range() {
    // From 10 to 50 + 2 × 40.
    let expected = IntensitySummary {
        inlier_span: 2 * LEVEL_LIMIT as u32 / 3,
        is_uniform: 0,
        range_bits: 120_f32.to_bits(),
        has_chroma: 0,
    };
    let margin = Some(Margin::WIDE);
    assert_eq!(measure_square(&generate_step(255_u8), margin).summary(), expected);
    assert_eq!(measure_square(&generate_step(65_535_u16), margin).summary(), expected);
    for outlier in [1e7, f32::MAX, -9999.0, f32::MIN] {
        assert_eq!(measure_square(&generate_step(outlier), margin).summary(), expected);
    }
}

#[test]
fn no_margin_keeps_the_extremes() {
    let samples = generate_step(1_000_010_f32);
    assert_eq!(measure_square(&samples, None).summary().range_bits, 1e6_f32.to_bits());
}

#[test]
fn uniform_background_takes_the_range_of_samples_and_else_of_the_image() {
    let mut samples = vec![10_f32; 100 * 100];
    samples[5050] = 1010.0;
    let summarize = |samples: &[f32]| measure_square(samples, Some(Margin::WIDE)).summary();
    let expected = IntensitySummary {
        inlier_span: 2 * LEVEL_LIMIT as u32,
        is_uniform: 1,
        range_bits: 1000_f32.to_bits(),
        has_chroma: 0,
    };
    assert_eq!(summarize(&samples), expected);
    for row in samples.chunks_mut(100).take(9) {
        row[..9].fill(50.0);
    }
    let expected = IntensitySummary {
        inlier_span: expected.inlier_span / 3,
        range_bits: 120_f32.to_bits(),
        ..expected
    };
    assert_eq!(summarize(&samples), expected);
}

#[test]
fn summary_is_invariant_to_mirroring_and_transposition() {
    let mut random = fastrand::Rng::with_seed(1);
    for side in [1, 2, 3, 7, 50, 191, 200, 301] {
        let samples: Vec<f32> = (0..side * side).map(|_| random.f32().powi(-2)).collect();
        let summarize = |to_index: &dyn Fn(usize, usize) -> usize| {
            let indices = (0..samples.len()).map(|index| to_index(index % side, index / side));
            let moved: Vec<f32> = indices.map(|index| samples[index]).collect();
            measure_square(&moved, Some(Margin::TIGHT)).summary()
        };
        let expected = summarize(&|x, y| y * side + x);
        assert_eq!(summarize(&|x, y| y * side + side - 1 - x), expected);
        assert_eq!(summarize(&|x, y| x * side + y), expected);
    }
}

#[test]
fn far_outlier_does_not_shift_the_quantiles() {
    // A ramp with a long tail, in which a shift of the 98% quantile changes the span.
    let mut samples: Vec<f32> = (0..200 * 200).map(|index| (index as f32 / 4e4).powi(20)).collect();
    let measure_span = |samples: &[f32]| {
        let summary = measure_square(samples, Some(Margin::WIDE)).summary();
        f32::from_bits(summary.range_bits) * summary.inlier_span as f32
    };
    let expected = measure_span(&samples);
    for row in samples.chunks_mut(200).take(20) {
        row[..20].fill(1e6);
    }
    let ratio = measure_span(&samples) / expected;
    assert!((ratio - 1.0).abs() < 1e-3, "{ratio}");
}

#[test]
fn colour_bytes_match_wider_samples_in_every_layout() {
    fn read_channels<T: Sample>(samples: &[T], layout: Layout) -> [Vec<i16>; 3] {
        let width = samples.len() / layout.channels();
        let view = ImageView::new(samples, width, 1, layout).unwrap();
        let mut rows = std::array::from_fn(|_| vec![0; width]);
        NormalizedImage::measure(view, true, None, Executor::single_threaded()).read_rows(
            0,
            0,
            rows.iter_mut().map(Vec::as_mut_slice),
        );
        rows
    }
    let mut random = fastrand::Rng::with_seed(1);
    for layout in [Layout::GreyAlpha, Layout::Rgb, Layout::Bgr, Layout::Rgba, Layout::Bgra] {
        for width in [31, 32, 33, 100] {
            let is_alpha = |index| layout.has_alpha() && (index + 1) % layout.channels() == 0;
            let bytes: Vec<u8> = (0..width * layout.channels())
                .map(|index| if is_alpha(index) { 255 } else { random.u8(9..200) })
                .collect();
            let words: Vec<u16> = bytes.iter().map(|&byte| 257 * u16::from(byte)).collect();
            assert_eq!(read_channels(&bytes, layout), read_channels(&words, layout), "{layout:?}");
        }
    }
}
