// The robust gradient scale, as in src/plan/gradient_scale.rs.

struct MagnitudeStatistics {
    median: u32,
    upper_quantile: u32,
    max_magnitude: u32,
    step_magnitude: u32,
    is_uniform: bool,
}

fn compute_upper_rank(sample_count: u32, excess_count: u32) -> u32 {
    let inlier_count = sample_count - min(2 * excess_count, sample_count / MAX_TRIMMED_DIVISOR);
    return inlier_count - inlier_count / UPPER_QUANTILE_DIVISOR;
}

fn apply_factor(value: u32, factor: u32) -> u32 {
    return (value * factor) >> SCALE_FACTOR_BITS;
}

fn is_featureless(statistics: MagnitudeStatistics) -> bool {
    let median = statistics.median;
    return statistics.max_magnitude <= median + min(median, BANDING_MAGNITUDE);
}

fn is_mostly_noise(statistics: MagnitudeStatistics) -> bool {
    return statistics.upper_quantile < apply_factor(statistics.median, STRUCTURE_QUANTILE_RATIO);
}

fn compute_noise_scale(statistics: MagnitudeStatistics) -> u32 {
    let noise = apply_factor(statistics.median, NOISE_QUANTILE_RATIO);
    let structure = apply_factor(statistics.median, STRUCTURE_QUANTILE_RATIO);
    let shortfall = structure - clamp(statistics.upper_quantile, noise, structure);
    let full_scale = min(statistics.max_magnitude, NOISE_SCALE_RATIO * statistics.median);
    return full_scale * shortfall / max(structure - noise, 1);
}

// `weights` are those of the upper quantile and of the step magnitude.
fn compute_robust_scale(statistics: MagnitudeStatistics, weights: vec2<u32>) -> u32 {
    if statistics.is_uniform {
        return statistics.step_magnitude;
    }
    let quantile_term = min(
        apply_factor(statistics.upper_quantile, weights.x),
        apply_factor(statistics.step_magnitude, MAX_QUANTILE_TERM),
    );
    let estimate = quantile_term + apply_factor(statistics.step_magnitude, weights.y);
    let limit = apply_factor(statistics.max_magnitude, MAX_SCALE_FACTOR);
    return min(max(min(estimate, limit), compute_noise_scale(statistics)), MAGNITUDE_LIMIT - 1);
}
