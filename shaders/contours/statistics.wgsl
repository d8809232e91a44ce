// Whole-image statistics: the gradient scale, τ, and Canny's thresholds.

#import lib/addressing
#import lib/gradient_planes
#import lib/gradient_scale
#import lib/histogram
#import lib/parameters
#import lib/scan
#import lib/summary
#import lib/tables
#import lib/temporal_state
#import lib/u64

// Magnitudes below this are counted in workgroup memory first. Most are small, and would contend
// for a few global counters.
const LOCAL_MAGNITUDE_LIMIT = 2048;

var<workgroup> local_counts: array<atomic<u32>, LOCAL_MAGNITUDE_LIMIT>;
var<workgroup> local_coarse_counts: array<atomic<u32>, WORKGROUP_SIZE_1D>;
// The first magnitude of the coarse bin that holds a rank, and the pixel count below it.
var<workgroup> rank_bin_start: u32;
var<workgroup> count_below_rank_bin: u32;
var<workgroup> rank_magnitude: u32;
var<workgroup> prior_sums: array<U64, WORKGROUP_SIZE_1D>;

// `MAGNITUDE_LIMIT` outside the core, and at an excluded pixel.
fn load_core_magnitude(position: vec2<i32>) -> u32 {
    let magnitude = u32(load_magnitude_or(position, MAGNITUDE_LIMIT));
    return select(MAGNITUDE_LIMIT, magnitude, is_in_core(position));
}

fn add_to_counts(magnitude: u32, count: u32) {
    atomicAdd(&atomic_histogram.counts[magnitude], count);
    atomicAdd(&local_coarse_counts[magnitude / MAGNITUDES_PER_COARSE_BIN], count);
}

// Adds a square of the core to the histogram, which samples the image's even rows and columns.
@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn count_magnitudes(
    @builtin(workgroup_id) group_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
) {
    for (var start = 0u; start < LOCAL_MAGNITUDE_LIMIT; start += WORKGROUP_SIZE_1D) {
        atomicStore(&local_counts[start + local_index], 0u);
    }
    atomicStore(&local_coarse_counts[local_index], 0u);
    workgroupBarrier();

    const COLUMN_COUNT = HISTOGRAM_SIDE / 2;
    const ROWS_PER_ITERATION = 8 * WORKGROUP_SIZE_1D / COLUMN_COUNT;
    let offset = vec2(2, 8) * vec2(local_index % COLUMN_COUNT, local_index / COLUMN_COUNT);
    let first = vec2<i32>(group_id.xy * HISTOGRAM_SIDE + offset) + (parameters.origin & vec2(1));
    for (var top = 0; top < HISTOGRAM_SIDE; top += ROWS_PER_ITERATION) {
        let position = first + vec2(0, top);
        let magnitudes = vec4(
            load_core_magnitude(position),
            load_core_magnitude(position + vec2(0, 2)),
            load_core_magnitude(position + vec2(0, 4)),
            load_core_magnitude(position + vec2(0, 6)),
        );
        for (var lane = 0; lane < 4; lane++) {
            if magnitudes[lane] < LOCAL_MAGNITUDE_LIMIT {
                atomicAdd(&local_counts[magnitudes[lane]], 1u);
            } else if magnitudes[lane] < MAGNITUDE_LIMIT {
                add_to_counts(magnitudes[lane], 1u);
            }
        }
    }
    workgroupBarrier();

    for (var start = 0u; start < LOCAL_MAGNITUDE_LIMIT; start += WORKGROUP_SIZE_1D) {
        let count = atomicLoad(&local_counts[start + local_index]);
        if count != 0 {
            add_to_counts(start + local_index, count);
        }
    }
    workgroupBarrier();
    let coarse_count = atomicLoad(&local_coarse_counts[local_index]);
    if coarse_count != 0 {
        atomicAdd(&atomic_histogram.coarse_counts[local_index], coarse_count);
    }
}

// The invocation's part of the sum of all sampled pixels' priors.
fn sum_priors(local_index: u32, max_magnitude: u32, scale: u32) -> U64 {
    var sum = U64(0);
    for (var magnitude = local_index; magnitude <= max_magnitude; magnitude += WORKGROUP_SIZE_1D) {
        let prior = look_up_prior(magnitude, scale);
        sum = add_u64(sum, multiply_to_u64(histogram.counts[magnitude], prior));
    }
    return sum;
}

// The largest magnitude whose prior is at most the mean prior, or 0.
fn find_mean_prior_magnitude(pixel_count: u32, max_magnitude: u32, scale: u32) -> u32 {
    var sum = U64(0);
    for (var index = 0; index < WORKGROUP_SIZE_1D; index++) {
        sum = add_u64(sum, prior_sums[index]);
    }
    var result = 0u;
    for (var bit = u32(MAGNITUDE_LIMIT) / 2; bit != 0; bit /= 2) {
        if result + bit <= max_magnitude {
            let prior = look_up_prior(result + bit, scale);
            if is_at_most_u64(multiply_to_u64(pixel_count, prior), sum) {
                result += bit;
            }
        }
    }
    return result;
}

// Whether the `count` pixels after the first `preceding_count` include `rank`, which counts from 1.
fn contains_rank(rank: u32, preceding_count: u32, count: u32) -> bool {
    return preceding_count < rank && rank <= preceding_count + count;
}

// The magnitude of the sample at `rank`, or 0 for rank 0. `preceding_count`, the scan of the coarse
// counts, locates a coarse bin for a second scan to search. Every invocation must call this.
fn find_rank(local_index: u32, rank: u32, preceding_count: u32) -> u32 {
    if local_index == 0 {
        rank_magnitude = 0;
        rank_bin_start = 0;
        count_below_rank_bin = 0;
    }
    workgroupBarrier();
    if contains_rank(rank, preceding_count, histogram.coarse_counts[local_index]) {
        rank_bin_start = local_index * MAGNITUDES_PER_COARSE_BIN;
        count_below_rank_bin = preceding_count;
    }
    workgroupBarrier();
    let magnitude = rank_bin_start + local_index % MAGNITUDES_PER_COARSE_BIN;
    let count = select(0u, histogram.counts[magnitude], local_index < MAGNITUDES_PER_COARSE_BIN);
    let fine_scan = workgroup_exclusive_scan(local_index, count);
    if contains_rank(rank, count_below_rank_bin + fine_scan.prefix, count) {
        rank_magnitude = magnitude;
    }
    return workgroupUniformLoad(&rank_magnitude);
}

// Runs as one workgroup.
@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn compute_thresholds(@builtin(local_invocation_index) local_index: u32) {
    let coarse_scan = workgroup_exclusive_scan(local_index, histogram.coarse_counts[local_index]);
    let sample_count = coarse_scan.total;
    let intensity = summary.intensity;
    let weight = select(parameters.grey_weight, parameters.luma_weight, intensity.has_chroma != 0);
    let step_gain = DERIVATIVE_GAIN * weight / Q15_ONE;
    let step_magnitude = (intensity.inlier_span * step_gain) >> FRACTION_BITS;
    const_assert STEP_ROUNDING == MAGNITUDES_PER_COARSE_BIN;
    let is_excess = local_index * STEP_ROUNDING >= step_magnitude;
    let excess_count = select(0u, histogram.coarse_counts[local_index], is_excess);
    let upper_rank = compute_upper_rank(sample_count, workgroup_sum(local_index, excess_count));
    let statistics = MagnitudeStatistics(
        find_rank(local_index, (sample_count + 1) / 2, coarse_scan.prefix),
        find_rank(local_index, upper_rank, coarse_scan.prefix),
        histogram.max_magnitude,
        step_magnitude,
        intensity.is_uniform != 0,
    );
    let max_magnitude = statistics.max_magnitude;
    // The thresholds' scale, and the prior's.
    var scales = vec2(max_magnitude);
    for (var index = 0u; index < 2 && has_mode(MODE_IS_ROBUST); index++) {
        let lane = 2 * intensity.has_chroma + index;
        let weights = vec2(parameters.quantile_weights[lane], parameters.step_weights[lane]);
        scales[index] = compute_robust_scale(statistics, weights);
    }
    if has_mode(MODE_TAU_IS_MEAN) {
        prior_sums[local_index] = sum_priors(local_index, max_magnitude, scales.y);
    }
    workgroupBarrier();
    if local_index != 0 {
        return;
    }
    var tau = statistics.median;
    if has_mode(MODE_TAU_IS_MEAN) {
        tau = find_mean_prior_magnitude(sample_count, max_magnitude, scales.y);
    }
    let frame = TemporalState(
        array(scales.x << STATE_FRACTION_BITS, scales.y << STATE_FRACTION_BITS),
        statistics.median << STATE_FRACTION_BITS,
        statistics.upper_quantile << STATE_FRACTION_BITS,
        tau << STATE_FRACTION_BITS,
        intensity.range_bits,
        step_gain,
    );
    store_thresholds(statistics, apply_temporal_state(statistics, frame));
}

// Whether a frame can set the fixed statistics: it is not noise, dense or sparse.
fn has_clear_edges(statistics: MagnitudeStatistics, scale: u32) -> bool {
    let min_magnitude = max(PHOTOGRAPH_RATIO * statistics.median, scale / 2);
    return !is_mostly_noise(statistics) && statistics.max_magnitude >= min_magnitude;
}

// Updates the temporal state, and returns the statistics that the frame is to use.
fn apply_temporal_state(statistics: MagnitudeStatistics, frame: TemporalState) -> TemporalState {
    var result = frame;
    if is_featureless(statistics) {
        return result;
    }
    let previous = summary.temporal_state;
    if has_mode(MODE_SMOOTHS_STATISTICS) {
        summary.temporal_state = smooth_towards(previous, frame, parameters.ema_divisor);
        result.scales = summary.temporal_state.scales;
    } else if has_mode(MODE_FIXES_STATISTICS) {
        if previous.scales[0] != 0 {
            result = convert_units(previous, frame);
        } else if has_clear_edges(statistics, frame.scales[0] >> STATE_FRACTION_BITS) {
            summary.temporal_state = frame;
        }
    }
    return result;
}

fn store_thresholds(statistics: MagnitudeStatistics, frame: TemporalState) {
    let scale = frame.scales[0] >> STATE_FRACTION_BITS;
    let fractions = vec2(parameters.low_fraction, parameters.high_fraction);
    let scaled = max((scale * fractions + (Q15_ONE - 1)) / Q15_ONE, vec2(1));
    let canny = select(scaled, vec2(statistics.max_magnitude + 1), is_featureless(statistics));
    summary.thresholds = Thresholds(
        frame.scales[1] >> STATE_FRACTION_BITS,
        statistics.max_magnitude,
        frame.median >> STATE_FRACTION_BITS,
        frame.tau >> STATE_FRACTION_BITS,
        canny.x,
        canny.y,
    );
}
