// The set of pixels that pass non-maximum suppression (NMS), while refinement changes it.
//
// A word holds `PIXELS_PER_INVOCATION` consecutive pixels in each half, and a pixel is a member if
// either of its bits is set. The words of two planes alternate.

#import lib/addressing
#import lib/parameters

const_assert PIXELS_PER_INVOCATION == 16;

const CURRENT_PLANE = 0u;
// The output of the last thinning pass. Its high halves are 0.
const THINNED_PLANE = 1u;

@group(0) @binding(NMS_BITS_BINDING) var<storage, read_write> nms_bits: array<atomic<u32>>;

fn to_nms_index(plane: u32, word_index: u32) -> u32 {
    return 2 * word_index + plane;
}

// A bit for each of the word's pixels.
fn load_members(plane: u32, word_index: u32) -> u32 {
    let word = atomicLoad(&nms_bits[to_nms_index(plane, word_index)]);
    return (word | (word >> 16)) & 0xffff;
}

// The position of the lowest member of `members`, which are bits of word `word_index`.
fn get_first_member(word_index: u32, members: u32) -> vec2<i32> {
    let index = i32(word_index * PIXELS_PER_INVOCATION + firstTrailingBit(members));
    return vec2(index % parameters.pitch, index / parameters.pitch);
}

// A bit for each of the pixels to the left of `position`, at it, and to its right.
fn load_three_members(plane: u32, position: vec2<i32>) -> u32 {
    if !is_inside(position) {
        return 0;
    }
    let left = u32(to_clamped_index(position - vec2(1, 0)));
    let right = u32(to_clamped_index(position + vec2(1, 0)));
    var members = load_members(plane, left / 16);
    if right / 16 != left / 16 {
        members |= load_members(plane, right / 16) << 16;
    }
    return extractBits(members, left % 16, right - left + 1) << u32(position.x == 0);
}

fn load_neighbour_mask(plane: u32, position: vec2<i32>) -> u32 {
    let above = reverseBits(load_three_members(plane, position - vec2(0, 1))) >> 29;
    let row = load_three_members(plane, position);
    let below = load_three_members(plane, position + vec2(0, 1));
    return (row >> 2) | (above << 1) | ((row & 1) << 4) | (below << 5);
}
