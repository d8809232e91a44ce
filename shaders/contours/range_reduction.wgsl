// Computes a texture's maximum exponent and its extremes. If any pixel is not opaque, two more
// dispatches select a background, and add the composited pixels to the extremes.
//
// A workgroup covers a square of side `REDUCTION_SIDE`.

#import lib/addressing
#import lib/intensity_statistics
#import lib/parameters
#import lib/texels

const PIXELS_PER_REDUCTION = REDUCTION_SIDE * REDUCTION_SIDE / WORKGROUP_SIZE_1D;

// The workgroup's partial results: tone counts, or the words with the indices below.
var<workgroup> partials: array<atomic<u32>, TONE_COUNT>;
const PARTIAL_EXPONENT = 0;
const PARTIAL_INVERTED_MIN = 0;
const PARTIAL_MAX = 1;
const PARTIAL_HAS_CHROMA = 2;

// The results of earlier dispatches. Atomic loads of one address are serialized, so a workgroup
// makes them once.
var<workgroup> cached_statistics: IntensityStatistics;

fn get_reduction_position(group_id: vec3<u32>, local_index: u32, iteration: u32) -> vec2<i32> {
    let row = local_index / REDUCTION_SIDE + iteration * (WORKGROUP_SIZE_1D / REDUCTION_SIDE);
    return vec2<i32>(group_id.xy * REDUCTION_SIDE + vec2(local_index % REDUCTION_SIDE, row));
}

fn begin_reduction(local_index: u32) {
    if local_index < TONE_COUNT {
        atomicStore(&partials[local_index], 0u);
    }
    if local_index < INTENSITY_STATISTICS_WORDS {
        cached_statistics[local_index] = atomicLoad(&atomic_intensity_statistics[local_index]);
    }
    workgroupBarrier();
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn reduce_exponents(
    @builtin(workgroup_id) group_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
) {
    begin_reduction(local_index);
    var maxima = vec3(0u);
    for (var iteration = 0u; iteration < PIXELS_PER_REDUCTION; iteration++) {
        let position = get_reduction_position(group_id, local_index, iteration);
        let values = load_source(min(position, parameters.size - 1));
        if is_finite_and_visible(values) {
            maxima = max(maxima, get_exponents(values).rgb);
        }
    }
    atomicMax(&partials[PARTIAL_EXPONENT], max(max(maxima.r, maxima.g), maxima.b));
    workgroupBarrier();
    if local_index == 0 {
        let max_exponent = atomicLoad(&partials[PARTIAL_EXPONENT]);
        atomicMax(&atomic_intensity_statistics[MAX_EXPONENT_INDEX], max_exponent);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn count_tones(
    @builtin(workgroup_id) group_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
) {
    begin_reduction(local_index);
    if workgroupUniformLoad(&cached_statistics[HAS_TRANSLUCENCY_INDEX]) == 0 {
        return;
    }
    var darker_counts = vec4(0u);
    var white_count = 0u;
    for (var iteration = 0u; iteration < PIXELS_PER_REDUCTION; iteration++) {
        let position = get_reduction_position(group_id, local_index, iteration);
        if is_inside(position) {
            let texel = load_texel(position, cached_statistics[MAX_EXPONENT_INDEX]);
            let luma = select(max(compute_luma(texel), 0), 0, texel.is_missing);
            let eighths = luma >> (LUMA_BITS - 3 - cached_statistics[HEADROOM_INDEX]);
            let tone = min((eighths + 1) >> 1, 4);
            let weight = (texel.alpha + (OPAQUE_ALPHA / 16 - 1)) / (OPAQUE_ALPHA / 16);
            darker_counts += weight * vec4<u32>(vec4(tone) == vec4(0, 1, 2, 3));
            white_count += weight * u32(tone == 4);
        }
    }
    for (var tone = 0; tone < 4; tone++) {
        atomicAdd(&partials[tone], darker_counts[tone]);
    }
    atomicAdd(&partials[4], white_count);
    workgroupBarrier();
    if local_index < TONE_COUNT {
        let count = atomicLoad(&partials[local_index]);
        atomicAdd(&atomic_intensity_statistics[TONE_COUNTS_INDEX + local_index], count);
    }
}

// Adds the square's opaque pixels, or else its other pixels, to the extremes. Every invocation must
// call this.
fn reduce_range(group_id: vec3<u32>, local_index: u32, selects_opaque: bool) {
    let max_exponent = cached_statistics[MAX_EXPONENT_INDEX];
    let background = select(select_background(cached_statistics), 0, selects_opaque);
    // The inverted minimum, the maximum, and 1 for chroma.
    var maxima = vec3(0u);
    var has_translucency = false;
    for (var iteration = 0u; iteration < PIXELS_PER_REDUCTION; iteration++) {
        let position = get_reduction_position(group_id, local_index, iteration);
        let texel = load_texel(min(position, parameters.size - 1), max_exponent);
        let is_opaque = texel.alpha == OPAQUE_ALPHA;
        has_translucency |= !is_opaque;
        if !texel.is_missing && is_opaque == selects_opaque {
            let keys = compute_keys(texel, background);
            maxima = max(maxima, vec3(~keys.x, keys.y, u32(keys.x != keys.y)));
        }
    }
    if has_translucency && cached_statistics[HAS_TRANSLUCENCY_INDEX] == 0 {
        atomicStore(&atomic_intensity_statistics[HAS_TRANSLUCENCY_INDEX], 1u);
    }
    atomicMax(&partials[PARTIAL_INVERTED_MIN], maxima.x);
    atomicMax(&partials[PARTIAL_MAX], maxima.y);
    atomicMax(&partials[PARTIAL_HAS_CHROMA], maxima.z);
    workgroupBarrier();
    if local_index <= PARTIAL_HAS_CHROMA {
        let maximum = atomicLoad(&partials[local_index]);
        atomicMax(&atomic_intensity_statistics[INVERTED_MIN_INDEX + local_index], maximum);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn reduce_opaque_range(
    @builtin(workgroup_id) group_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
) {
    begin_reduction(local_index);
    reduce_range(group_id, local_index, true);
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn reduce_translucent_range(
    @builtin(workgroup_id) group_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
) {
    begin_reduction(local_index);
    if workgroupUniformLoad(&cached_statistics[HAS_TRANSLUCENCY_INDEX]) != 0 {
        reduce_range(group_id, local_index, false);
    }
}
