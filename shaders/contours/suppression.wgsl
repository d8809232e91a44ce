// Non-maximum suppression (NMS), with magnitudes interpolated along the gradient. It writes the
// orientation codes, and the set of pixels that pass. A vector holds four pixels of a row.

#import lib/addressing
#import lib/gradient_planes
#import lib/nms_bits
#import lib/orientation_codes
#import lib/packing
#import lib/parameters
#import lib/summary

// One byte per pixel: 1 on the candidates that replace Canny's.
@group(0) @binding(CANDIDATE_MASK_BINDING) var<storage, read_write> candidate_mask: array<u32>;

// The workgroup's words of `nms_bits`.
var<workgroup> block_members: array<atomic<u32>, WORKGROUP_SIZE_1D>;

struct SuppressedQuad {
    code_word: u32,
    // A bit for each pixel that passes.
    members: u32,
}

// The magnitudes of four pixels, and of their neighbours in the row.
struct RowMagnitudes {
    left: vec4<i32>,
    centre: vec4<i32>,
    right: vec4<i32>,
}

fn load_row_magnitudes(position: vec2<i32>) -> RowMagnitudes {
    let quad_index = to_clamped_index(position) >> 2;
    let centre = load_quad_magnitudes(quad_index);
    let previous = load_quad_magnitudes(quad_index - i32(position.x > 0)).w;
    let next = load_quad_magnitudes(quad_index + i32(position.x + 4 < parameters.size.x)).x;
    let has_right = position.x + vec4(1, 2, 3, 4) < parameters.size.xxxx;
    let left = vec4(select(centre.x, previous, position.x > 0), centre.xyz);
    return RowMagnitudes(left, centre, select(centre, vec4(centre.yzw, next), has_right));
}

fn find_local_maxima(position: vec2<i32>, row: RowMagnitudes) -> vec4<bool> {
    let above = load_row_magnitudes(position - vec2(0, 1));
    let below = load_row_magnitudes(position + vec2(0, 1));
    let words = gradient_quads[to_index(position) >> 2];
    let gx = unpack_low_halves(words);
    let gy = unpack_high_halves(words);
    let is_steep = abs(gy) > abs(gx);
    let is_mirrored = (gx ^ gy) < vec4(0);
    let minor = min(abs(gx), abs(gy));
    let major = max(abs(gx), abs(gy));
    // The gradient points from the darker side to the lighter side.
    let is_upward = gy < vec4(0);
    let is_reversed = select(gx, gy, is_steep) < vec4(0);
    let before = select(row.left, above.centre, is_steep);
    let after = select(row.right, below.centre, is_steep);
    let darker = select(before, after, is_reversed);
    let lighter = select(after, before, is_reversed);
    let upper_corner = select(above.left, above.right, is_mirrored);
    let lower_corner = select(below.right, below.left, is_mirrored);
    let darker_corner = select(upper_corner, lower_corner, is_upward);
    let lighter_corner = select(lower_corner, upper_corner, is_upward);
    // Of the two equal pixels beside a clean step, the darker one is kept. At 45° the
    // interpolation skips the other pixel, so equality has a test of its own.
    return (darker * (major - minor) + darker_corner * minor < row.centre * major)
        & (lighter * (major - minor) + lighter_corner * minor <= row.centre * major)
        & (darker != row.centre);
}

fn suppress_quad(word_index: u32, position: vec2<i32>) -> SuppressedQuad {
    let row = load_row_magnitudes(position);
    let magnitudes = select(vec4<u32>(row.centre), vec4(0u), load_quad_exclusions(word_index));
    let is_maximum = find_local_maxima(position, row);
    let is_strong = magnitudes > vec4(summary.thresholds.tau);
    let map_offsets = select(vec4<u32>(WEAK_BIN_OFFSET), vec4(0u), is_strong);
    let codes = load_quad_bins(word_index) + map_offsets;

    var is_listed = is_maximum & (magnitudes >= vec4(summary.thresholds.low));
    if has_mode(MODE_HAS_CANDIDATE_MASK) {
        is_listed = ((vec4(candidate_mask[word_index]) >> BYTE_SHIFTS) & vec4(1)) != vec4(0);
    }
    let is_in_row = position.x + vec4(0, 1, 2, 3) < parameters.size.xxxx;
    let flags = select(vec4(0u), vec4<u32>(LOCAL_MAXIMUM_BIT), is_maximum);
    let bytes = select(vec4<u32>(NO_ORIENTATION), codes, magnitudes > vec4(0)) | flags;
    return SuppressedQuad(
        pack_bytes(vec4<i32>(select(vec4(0u), bytes, is_in_row))),
        dot(vec4<u32>(is_listed & is_in_row), vec4(1u, 2, 4, 8)),
    );
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn suppress_non_maxima(
    @builtin(workgroup_id) group_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
) {
    const WORDS_PER_INVOCATION = PIXELS_PER_INVOCATION / 4;
    atomicStore(&block_members[local_index], 0u);
    workgroupBarrier();
    for (var iteration = 0u; iteration < WORDS_PER_INVOCATION; iteration++) {
        let first_word = (group_id.x * WORDS_PER_INVOCATION + iteration) * WORKGROUP_SIZE_1D;
        let word_index = first_word + local_index;
        let position = get_quad_position(word_index);
        var quad = SuppressedQuad(0, 0);
        if is_inside(position) {
            quad = suppress_quad(word_index, position);
        }
        orientation_codes[word_index] = quad.code_word;
        let quad_index = iteration * WORKGROUP_SIZE_1D + local_index;
        atomicOr(&block_members[quad_index / 4], quad.members << (4 * (quad_index % 4)));
    }
    workgroupBarrier();
    let nms_index = to_nms_index(CURRENT_PLANE, group_id.x * WORKGROUP_SIZE_1D + local_index);
    atomicStore(&nms_bits[nms_index], atomicLoad(&block_members[local_index]));
}
