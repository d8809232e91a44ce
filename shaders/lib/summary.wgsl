// The whole-image results. src/gpu/records.rs documents each field.

struct TemporalState {
    scales: array<u32, 2>,
    median: u32,
    upper_quantile: u32,
    tau: u32,
    range_bits: u32,
    step_gain: u32,
}

struct Thresholds {
    prior_scale: u32,
    max_magnitude: u32,
    median: u32,
    tau: u32,
    low: u32,
    high: u32,
}

struct IntensitySummary {
    inlier_span: u32,
    is_uniform: u32,
    range_bits: u32,
    has_chroma: u32,
}

struct Summary {
    temporal_state: TemporalState,
    thresholds: Thresholds,
    intensity: IntensitySummary,
    edge_count: u32,
    output_count: u32,
}

@group(0) @binding(SUMMARY_BINDING) var<storage, read_write> summary: Summary;

// The planes of any further channels are not written.
fn get_channel_count() -> u32 {
    return 1 + 2 * summary.intensity.has_chroma;
}
