// The deformable mask and the posterior of Wang et al. (Eqs. 1 to 5 and 11). An invocation scores
// one edge at a time.

#import lib/candidate_queue
#import lib/edge_list
#import lib/gradient_planes
#import lib/orientation
#import lib/orientation_codes
#import lib/packing
#import lib/parameters
#import lib/summary
#import lib/tables

// One byte per orientation code.
const COUNT_WORDS = NO_ORIENTATION / 4 + 1;
// One bit per mask index.
const VISITED_WORDS = 256 / 32;

// The invocation is the last index, which avoids bank conflicts. No count is shared; they are
// atomic because an atomic addition is a single instruction with no dependent load.
var<workgroup> code_counts: array<array<atomic<u32>, SCORING_WORKGROUP_SIZE>, COUNT_WORDS>;
var<workgroup> visited_masks: array<array<u32, SCORING_WORKGROUP_SIZE>, VISITED_WORDS>;

// The orientations of the strong or the weak map under a mask.
struct OrientationHistogram {
    // One byte per bin.
    counts: vec4<u32>,
    // Samples that are in the other map, have no gradient, or lie outside the image.
    null_count: u32,
}

// Heights are in 1/`bin_count` of a sample, since a null sample is spread over all bins.
struct HistogramStatistics {
    // H / H_max (Eqs. 2 and 3), in Q15.
    entropy: u32,
    target_height: u32,
    min_height: u32,
    max_height: u32,
    // The highest bin, or the target bin if several are highest.
    principal_bin: u32,
}

struct MaskScore {
    posterior: u32,
    principal_bin: u32,
    mask_index: u32,
}

// The codes at four offsets from `centre`, with `NO_ORIENTATION` outside the image.
fn gather_codes(centre: vec2<i32>, dx: vec4<i32>, dy: vec4<i32>) -> vec4<u32> {
    let x = centre.x + dx;
    let y = centre.y + dy;
    let size = vec2<u32>(parameters.size);
    let is_in_bounds = (vec4<u32>(x) < size.xxxx) & (vec4<u32>(y) < size.yyyy);
    let indices = vec4<u32>(select(vec4(0), y * parameters.pitch + x, is_in_bounds));
    let words = vec4(
        orientation_codes[indices.x / 4],
        orientation_codes[indices.y / 4],
        orientation_codes[indices.z / 4],
        orientation_codes[indices.w / 4],
    );
    let codes = (words >> (8 * (indices % 4))) & vec4(ORIENTATION_CODE_MASK);
    return select(vec4<u32>(NO_ORIENTATION), codes, is_in_bounds);
}

fn count_code(local_index: u32, code: u32) {
    atomicAdd(&code_counts[code / 4][local_index], 1u << (8 * (code % 4)));
}

fn count_codes(local_index: u32, codes: vec4<u32>) {
    count_code(local_index, codes.x);
    count_code(local_index, codes.y);
    count_code(local_index, codes.z);
    count_code(local_index, codes.w);
}

// The square of an odd side is 1 modulo 8, so half of a mask is a whole number of quads.
fn sample_mask(local_index: u32, centre: vec2<i32>, mask_index: u32) {
    for (var word_index = 0u; word_index < COUNT_WORDS; word_index++) {
        atomicStore(&code_counts[word_index][local_index], 0u);
    }
    count_code(local_index, load_orientation_code(centre));
    let quad_count = get_mask_area() / 8;
    for (var quad = mask_index * quad_count; quad < (mask_index + 1) * quad_count; quad++) {
        let offsets = table_quads[quad];
        let dx = unpack_low_halves(offsets);
        let dy = unpack_high_halves(offsets);
        let first_half = gather_codes(centre, dx, dy);
        let second_half = gather_codes(centre, -dx, -dy);
        count_codes(local_index, first_half);
        count_codes(local_index, second_half);
    }
}

// The last sampled histogram of the map whose codes start at `first_code`.
fn load_histogram(local_index: u32, first_code: u32) -> OrientationHistogram {
    let word_index = first_code / 4;
    let counts = vec4(
        atomicLoad(&code_counts[word_index][local_index]),
        atomicLoad(&code_counts[word_index + 1][local_index]),
        atomicLoad(&code_counts[word_index + 2][local_index]),
        atomicLoad(&code_counts[word_index + 3][local_index]),
    );
    // The total is below 256, so no byte carries.
    let total = (dot(counts, vec4(1u)) * BYTE_ONES) >> 24;
    return OrientationHistogram(counts, get_mask_area() - total);
}

fn find_max_lane(values: vec4<u32>) -> u32 {
    return max(max(values.x, values.y), max(values.z, values.w));
}

fn analyse_histogram(map: OrientationHistogram, target_bin: u32) -> HistogramStatistics {
    let terms_offset = parameters.entropy_offset + map.null_count * (get_mask_area() + 1);
    var entropy_sum = 0u;
    var target_count = 0u;
    var min_count = 0xffu;
    // A key is a count, followed by four bits of bin index: inverted in x, and plain in y.
    var max_keys = vec2(0u);
    var words = map.counts;
    for (var first_bin = 0u; first_bin < parameters.bin_count; first_bin += 4) {
        let bins = first_bin + vec4(0u, 1, 2, 3);
        // The counts of bins past `bin_count` are 0.
        let is_valid = bins < vec4(parameters.bin_count);
        let counts = (words.xxxx >> BYTE_SHIFTS) & vec4(0xff);
        let rows = terms_offset + counts;
        let terms = vec4(tables[rows.x], tables[rows.y], tables[rows.z], tables[rows.w]);
        entropy_sum += dot(select(vec4(0u), terms, is_valid), vec4(1u));
        let lane_count = (words.x >> (8 * (target_bin % 4))) & 0xff;
        target_count = select(target_count, lane_count, target_bin / 4 == first_bin / 4);
        let lows = select(vec4(0xffu), counts, is_valid);
        let keys = (counts << vec4(4)) | bins;
        min_count = min(min_count, min(min(lows.x, lows.y), min(lows.z, lows.w)));
        max_keys = max(max_keys, vec2(find_max_lane(keys ^ vec4(15)), find_max_lane(keys)));
        words = words.yzww;
    }
    const EXTRA_BITS = ENTROPY_BITS - FRACTION_BITS;
    let entropy = min((entropy_sum + (1 << EXTRA_BITS) / 2) >> EXTRA_BITS, Q15_ONE);
    let extreme_counts = vec3(target_count, min_count, max_keys.x >> 4);
    let heights = extreme_counts * parameters.bin_count + map.null_count;
    let principal_bin = select(target_bin, max_keys.y & 15, (max_keys.x ^ 15) == max_keys.y);
    return HistogramStatistics(entropy, heights.x, heights.y, heights.z, principal_bin);
}

// Eq. 4: r (1 − p), rounded down while p rises, and up when it falls.
fn compute_next_width(likelihood: u32, previous_likelihood: u32) -> u32 {
    let rounding = select(0u, Q15_ONE - 1, likelihood < previous_likelihood);
    return max((parameters.mask_side * (Q15_ONE - likelihood) + rounding) >> FRACTION_BITS, 1);
}

// Eq. 11a.
fn compute_posterior(contour_likelihood: u32, texture_likelihood: u32, prior: u32) -> u32 {
    let joint = contour_likelihood * prior;
    let evidence = joint + texture_likelihood * (Q15_ONE - prior);
    // Keeps the top 17 bits, so that the numerator fits 32.
    let shift = FRACTION_BITS - min(countLeadingZeros(evidence), FRACTION_BITS);
    return ((joint >> shift) << FRACTION_BITS) / max(evidence >> shift, 1);
}

// Deforms the mask until its width is stable or a mask repeats, and scores the most likely one.
fn iterate_mask(local_index: u32, centre: vec2<i32>, bin: u32, magnitude: u32) -> MaskScore {
    for (var word_index = 0; word_index < VISITED_WORDS; word_index++) {
        visited_masks[word_index][local_index] = 0;
    }
    var best = MaskScore(0, bin, SQUARE_MASK);
    var best_weak_map: OrientationHistogram;
    var best_likelihood = -1;
    var mask_index = u32(SQUARE_MASK);
    var width = parameters.mask_side;
    var previous_likelihood = 0u;
    loop {
        visited_masks[mask_index / 32][local_index] |= 1u << (mask_index % 32);
        sample_mask(local_index, centre, mask_index);
        let strong = analyse_histogram(load_histogram(local_index, 0), bin);
        let likelihood = (Q15_ONE - strong.entropy) * strong.target_height / strong.max_height;
        if i32(likelihood) > best_likelihood {
            best_likelihood = i32(likelihood);
            best = MaskScore(0, strong.principal_bin, mask_index);
            best_weak_map = load_histogram(local_index, WEAK_BIN_OFFSET);
        }
        let next_width = compute_next_width(likelihood, previous_likelihood);
        let rotated_index = 1 + (next_width - 1) * parameters.bin_count + strong.principal_bin;
        mask_index = select(rotated_index, SQUARE_MASK, next_width == parameters.mask_side);
        if next_width == width || is_mask_visited(local_index, mask_index) {
            break;
        }
        width = next_width;
        previous_likelihood = likelihood;
    }
    let weak = analyse_histogram(best_weak_map, bin);
    let texture_likelihood = weak.entropy * weak.min_height / weak.target_height;
    let prior = look_up_prior(magnitude, summary.thresholds.prior_scale);
    best.posterior = compute_posterior(u32(best_likelihood), texture_likelihood, prior);
    return best;
}

fn is_mask_visited(local_index: u32, mask_index: u32) -> bool {
    return extractBits(visited_masks[mask_index / 32][local_index], mask_index % 32, 1u) == 1;
}

// The peak of a parabola through the magnitudes along the axis nearest to the gradient.
fn compute_subpixel_offset(position: vec2<i32>, bin: u32) -> i32 {
    let axis = select(vec2(1, 0), vec2(0, 1), is_steep_bin(bin));
    let before = load_magnitude(position - axis);
    let after = load_magnitude(position + axis);
    let curvature = max(2 * load_magnitude(position) - before - after, 1);
    let offset = (after - before) * (OFFSET_UNIT / 2) / curvature;
    return clamp(offset, 1 - OFFSET_UNIT, OFFSET_UNIT - 1);
}

@compute @workgroup_size(SCORING_WORKGROUP_SIZE)
fn score_edges(
    @builtin(global_invocation_id) global_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
) {
    let stride = get_invocation_count();
    for (var queue_index = global_id.x; queue_index < get_scored_count(); queue_index += stride) {
        let edge_index = get_scored_edge_index(queue_index);
        let position = get_position(edges[edge_index]);
        let magnitude = u32(load_magnitude(position));
        let bin = load_bin(position);
        let offset = compute_subpixel_offset(position, bin);
        let relative_magnitude = magnitude * Q15_ONE / max(summary.thresholds.prior_scale, 1);
        var score = MaskScore(min(relative_magnitude, Q15_ONE), bin, SQUARE_MASK);
        if has_mode(MODE_RUNS_MASKS) {
            score = iterate_mask(local_index, position, bin, magnitude);
        }
        let geometry = pack_geometry(bin, score.principal_bin, score.mask_index, offset);
        edges[edge_index].scores = pack_scores(magnitude, score.posterior);
        edges[edge_index].geometry = geometry;
    }
}
