// One byte per pixel: the orientation code and `LOCAL_MAXIMUM_BIT`.

#import lib/addressing

@group(0) @binding(ORIENTATION_CODES_BINDING)
var<storage, read_write> orientation_codes: array<u32>;

fn load_orientation_code(position: vec2<i32>) -> u32 {
    let index = u32(to_index(position));
    return (orientation_codes[index / 4] >> (8 * (index % 4))) & ORIENTATION_CODE_MASK;
}

// The bin in either map, or 0 for `NO_ORIENTATION`.
fn load_bin(position: vec2<i32>) -> u32 {
    return load_orientation_code(position) % WEAK_BIN_OFFSET;
}
