// Estimates a texture's inliers from a grid of neighbourhoods, and derives the fixed-point exponent
// and the intensity range from them, as src/image/normalize does.

#import lib/intensity_statistics
#import lib/level_scale
#import lib/parameters
#import lib/summary
#import lib/texels

const GRID_AREA = MAX_GRID_SIDE * MAX_GRID_SIDE;
const KEYS_PER_INVOCATION = GRID_AREA / WORKGROUP_SIZE_1D;
// Above every other key.
const MISSING_KEY = 0xffffffffu;

// The quantiles are the minimum, the 2% and the 98% quantile of the low keys; the 2% and the 98%
// quantile and the maximum of the high keys; and the median of the residuals.
const_assert QUANTILE_COUNT == 7;
const ROUGHNESS_INDEX = QUANTILES_INDEX + 6;

// Planes of the low keys' medians, the high keys' medians, and the residuals.
@group(0) @binding(GRID_KEYS_BINDING) var<storage, read_write> grid_keys: array<u32>;

// One counter per bit of a key, and then these two.
const PRESENT_COUNTER = 32;
const FAR_COUNTER = 33;
var<workgroup> key_counts: array<atomic<u32>, FAR_COUNTER + 1>;
var<private> own_keys: array<u32, KEYS_PER_INVOCATION>;

// The low and the high key of a texel's floats, in the order of their values.
fn load_float_keys(position: vec2<i32>) -> vec2<u32> {
    let values = load_source(position);
    let bits = bitcast<vec3<u32>>(values.rgb);
    let is_subnormal = get_exponents(values).rgb == vec3(0);
    let magnitudes = select(bits & vec3(0x7fffffff), vec3(0u), is_subnormal);
    let is_negative = bits >= vec3(0x80000000);
    let keys = select(ZERO_FLOAT_KEY + magnitudes, ZERO_FLOAT_KEY - magnitudes, is_negative);
    let bounds = vec2(min(min(keys.r, keys.g), keys.b), max(max(keys.r, keys.g), keys.b));
    return select(vec2(MISSING_KEY), bounds, is_finite_and_visible(values));
}

fn load_keys(position: vec2<i32>, are_floats: bool) -> vec2<u32> {
    let clamped = clamp(position, vec2(0), parameters.size - 1);
    if are_floats {
        return load_float_keys(clamped);
    }
    let texel = load_texel(clamped, intensity_statistics[MAX_EXPONENT_INDEX]);
    let keys = compute_keys(texel, select_background(intensity_statistics));
    return select(keys, vec2(MISSING_KEY), texel.is_missing);
}

fn sample_neighbourhood(grid_index: u32, are_floats: bool) {
    let size = parameters.size;
    let counts = min(2 * ((size - 1) / (2 * MIN_GRID_SPACING) + 1), vec2(MAX_GRID_SIDE));
    let indices = vec2<i32>(vec2(grid_index % MAX_GRID_SIDE, grid_index / MAX_GRID_SIDE));
    let distances = (2 * min(indices, counts - 1 - indices) + 1) * size / (2 * counts);
    let position = select(distances, size - 1 - distances, 2 * indices >= counts);

    var offsets = TAP_OFFSETS;
    var taps: array<vec2<u32>, 5>;
    for (var tap = 0; tap < 5; tap++) {
        let keys = load_keys(position + offsets[tap], are_floats);
        taps[tap] = select(keys, taps[0], tap > 0 && keys.x == MISSING_KEY);
    }
    // The smallest and the largest of four cannot be the median of five.
    let first = max(min(taps[1], taps[2]), min(taps[3], taps[4]));
    let second = min(max(taps[1], taps[2]), max(taps[3], taps[4]));
    let medians = clamp(taps[0], min(first, second), max(first, second));
    let residual = max(medians.y, taps[0].y) - min(medians.y, taps[0].y);
    let is_present = all(indices < counts) && taps[0].x != MISSING_KEY;
    let results = select(vec3(MISSING_KEY), vec3(medians, residual), is_present);
    for (var plane = 0u; plane < 3; plane++) {
        grid_keys[plane * GRID_AREA + grid_index] = results[plane];
    }
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn sample_float_grid(@builtin(global_invocation_id) global_id: vec3<u32>) {
    sample_neighbourhood(global_id.x, true);
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn sample_fixed_point_grid(@builtin(global_invocation_id) global_id: vec3<u32>) {
    sample_neighbourhood(global_id.x, false);
}

// Loads the invocation's share of a plane, and returns how many of the plane's keys are present.
// Every invocation must call this first.
fn begin_selection(plane: u32, local_index: u32) -> u32 {
    if local_index <= FAR_COUNTER {
        atomicStore(&key_counts[local_index], 0u);
    }
    for (var index = 0u; index < KEYS_PER_INVOCATION; index++) {
        own_keys[index] = grid_keys[plane * GRID_AREA + index * WORKGROUP_SIZE_1D + local_index];
    }
    workgroupBarrier();
    return count_keys_below(MISSING_KEY, PRESENT_COUNTER);
}

// Every invocation must call this, with a counter that no earlier call used.
fn count_keys_below(threshold: u32, counter: u32) -> u32 {
    var count = 0u;
    for (var index = 0; index < KEYS_PER_INVOCATION; index++) {
        count += u32(own_keys[index] < threshold);
    }
    atomicAdd(&key_counts[counter], count);
    workgroupBarrier();
    return atomicLoad(&key_counts[counter]);
}

// The key at index `rank` in ascending order, found one bit at a time. With no keys present, it is
// `MISSING_KEY`. Every invocation must call this.
fn select_rank(rank: u32) -> u32 {
    var selected = 0u;
    for (var counter = 0u; counter < 32; counter++) {
        let threshold = selected | (0x80000000u >> counter);
        selected = select(selected, threshold, count_keys_below(threshold, counter) <= rank);
    }
    return selected;
}

// A workgroup finds one quantile.
@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn select_quantiles(
    @builtin(workgroup_id) group_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
) {
    let count = begin_selection(group_id.x / 3, local_index);
    let last_rank = max(count, 1) - 1;
    let low_rank = count / SAMPLES_PER_OUTLIER;
    let high_rank = last_rank - low_rank;
    var ranks = array(0, low_rank, high_rank, low_rank, high_rank, last_rank, last_rank / 2);
    let quantile = select_rank(ranks[group_id.x]);
    if local_index == 0 {
        intensity_statistics[QUANTILES_INDEX + group_id.x] = quantile;
    }
}

// Takes the low quantile (workgroup 0) and the high one again, without the samples that are over
// two spans beyond them.
@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn refine_bounds(
    @builtin(workgroup_id) group_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
) {
    let count = begin_selection(group_id.x, local_index);
    let bounds = load_quantiles(1, 4);
    let distance = 2 * min(bounds.y - bounds.x, MISSING_KEY / 2);
    let near_start = bounds.x - min(distance, bounds.x);
    let near_end = bounds.y + min(distance + 1, MISSING_KEY - bounds.y);
    let is_high = group_id.x == 1;
    let count_below = count_keys_below(select(near_start, near_end, is_high), FAR_COUNTER);
    let outlier_count = count / SAMPLES_PER_OUTLIER;
    let rank = select(count_below + outlier_count, count_below - 1 - outlier_count, is_high);
    let bound = select_rank(rank);
    if local_index == 0 {
        intensity_statistics[REFINED_BOUNDS_INDEX + group_id.x] = bound;
    }
}

fn load_quantiles(first: u32, second: u32) -> vec2<u32> {
    let indices = QUANTILES_INDEX + vec2(first, second);
    return vec2(intensity_statistics[indices.x], intensity_statistics[indices.y]);
}

fn is_background_uniform() -> bool {
    return all(load_quantiles(1, 4) == load_quantiles(2, 3));
}

// `extremes` are the keys that stand in if every sample is equal.
fn find_inlier_bounds(extremes: vec2<u32>) -> vec2<u32> {
    let bounds = load_quantiles(1, 4);
    let sampled = load_quantiles(0, 5);
    let fallback = select(sampled, extremes, all(sampled == bounds));
    let refined = vec2(
        intensity_statistics[REFINED_BOUNDS_INDEX],
        intensity_statistics[REFINED_BOUNDS_INDEX + 1],
    );
    let quantiles = select(bounds, refined, refined.x < refined.y);
    return select(quantiles, fallback, is_background_uniform());
}

@compute @workgroup_size(1)
fn limit_exponent() {
    let image_exponent = intensity_statistics[MAX_EXPONENT_INDEX];
    let keys = find_inlier_bounds(vec2(ZERO_FLOAT_KEY + (image_exponent << 23)));
    let magnitudes = max(keys, vec2(ZERO_FLOAT_KEY)) - min(keys, vec2(ZERO_FLOAT_KEY));
    let inlier_exponent = max(magnitudes.x, magnitudes.y) >> 23;
    let headroom = min(HEADROOM_BITS, image_exponent - inlier_exponent);
    intensity_statistics[MAX_EXPONENT_INDEX] = inlier_exponent + headroom;
    intensity_statistics[HEADROOM_INDEX] = headroom;
}

// The bits of `width` in the samples' own units as a float, truncated and finite.
fn to_float_bits(width: u32) -> u32 {
    let is_float = has_source_flag(SOURCE_IS_FLOAT);
    let quotient = select(width / (BYTE_UNIT / WORD_UNIT), width, is_float);
    let max_exponent = i32(intensity_statistics[MAX_EXPONENT_INDEX]);
    let unit_exponent = select(LUMA_BITS - 16, LUMA_BITS - 1 + 127 - max_exponent, is_float);
    let zero_count = countLeadingZeros(quotient);
    let exponent = 31 - i32(zero_count) - unit_exponent + 127;
    let bits = (u32(exponent) << 23) | (((quotient << zero_count) >> 8) & 0x7fffff);
    return select(select(bits, 0x7f7fffffu, exponent >= 255), 0u, quotient == 0 || exponent <= 0);
}

@compute @workgroup_size(1)
fn compute_range() {
    // If every pixel is missing, the minimum is above the maximum.
    let max_key = intensity_statistics[MAX_INDEX];
    let extremes = vec2(min(~intensity_statistics[INVERTED_MIN_INDEX], max_key), max_key);
    let bounds = find_inlier_bounds(extremes);
    let span = bounds.y - bounds.x;
    let min_span = MIN_SPAN_STEPS * BYTE_UNIT * u32(!has_source_flag(SOURCE_IS_FLOAT));
    let lacking_span = min_span - min(span, min_span);
    var range = extremes;
    if has_mode(MODE_IS_ROBUST) {
        let from_steps = MARGIN_PER_LACKING_STEP * lacking_span;
        let from_span = (span >> MARGIN_FRACTION_BITS) * parameters.span_factor;
        let factor = parameters.roughness_factor;
        let roughness = min(intensity_statistics[ROUGHNESS_INDEX], 0xffffffffu / factor);
        let margin = max(max(from_span, from_steps), roughness * factor);
        range.x = bounds.x - min(margin, bounds.x - extremes.x);
        range.y = bounds.y + min(margin, extremes.y - bounds.y);
    }
    if has_mode(MODE_FIXES_STATISTICS) && !has_source_flag(SOURCE_IS_FLOAT) {
        range = vec2<u32>(0, 255 * BYTE_UNIT) + LUMA_LIMIT;
    }
    intensity_statistics[RANGE_INDEX] = range.x;
    intensity_statistics[RANGE_INDEX + 1] = range.y;
    let widening = select(lacking_span, 0u, is_background_uniform());
    let increase = min(widening, range.y - min(bounds.y, range.y));
    let low = bounds.x - min(widening - increase, bounds.x - min(range.x, bounds.x));
    let inlier_span = scale_to_level(bounds.y + increase, range) - scale_to_level(low, range);
    summary.intensity = IntensitySummary(
        u32(inlier_span),
        u32(is_background_uniform()),
        to_float_bits(range.y - range.x),
        intensity_statistics[HAS_CHROMA_INDEX],
    );
}
