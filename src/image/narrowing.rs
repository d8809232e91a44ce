//! Conversion of `f64` samples to `f32`, which loses no contrast to an offset or an outlier.

use super::view::Layout;

/// About how many values a median is estimated from.
const MEDIAN_SAMPLE_COUNT: u64 = 1024;
/// 2⁶⁴ over the golden ratio. Its multiples are evenly spread, and have no period to match a row's.
const GOLDEN_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
/// Samples whose typical deviation is in this range keep their unit, since `f32` holds it amply.
const UNSCALED_DEVIATIONS: std::ops::Range<f64> = 1e-20..1e20;

/// Converts `f64` samples to `f32`. Only differences matter, so the samples are first shifted to
/// their median, which preserves low contrast on a large offset, and scaled if `f32` cannot hold
/// them. Layouts with alpha, whose range is fixed, are converted unchanged.
pub fn narrow_floats(samples: impl Iterator<Item = f64> + Clone, layout: Layout) -> Vec<f32> {
    let mut offset = 0.0;
    let mut unit = 1.0;
    if !layout.has_alpha() {
        let finite = samples.clone().filter(|value| value.is_finite());
        offset = estimate_median(finite.clone()).unwrap_or(0.0);
        let deviations = finite.map(|value| (value - offset).abs());
        let deviation = estimate_median(deviations.filter(|value| value.is_normal()));
        if let Some(deviation) = deviation.filter(|value| !UNSCALED_DEVIATIONS.contains(value)) {
            // A power of two, so that the division is exact.
            unit = f64::from_bits(deviation.to_bits() >> 52 << 52);
        }
    }
    // An outlier saturates, since infinity would mark it as missing.
    let narrow_finite = |value: f64| (((value - offset) / unit) as f32).clamp(f32::MIN, f32::MAX);
    samples
        .map(|value| if value.is_finite() { narrow_finite(value) } else { value as f32 })
        .collect()
}

fn estimate_median(values: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    let share = (values.clone().count() as u64).div_ceil(MEDIAN_SAMPLE_COUNT);
    let max_hash = u64::MAX.checked_div(share)?;
    let is_selected = |index: u64| index.wrapping_mul(GOLDEN_MULTIPLIER) <= max_hash;
    let mut selected: Vec<f64> =
        values.zip(0..).filter_map(|(value, index)| is_selected(index).then_some(value)).collect();
    let middle = selected.len() / 2;
    Some(*selected.select_nth_unstable_by(middle, f64::total_cmp).1)
}
