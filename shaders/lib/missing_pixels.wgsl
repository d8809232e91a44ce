// Flags with one byte per pixel, each 0 or 1. src/image/missing defines the terms.

#import lib/addressing
#import lib/parameters

@group(0) @binding(MISSING_PIXELS_BINDING) var<storage, read_write> missing_pixels: array<u32>;
@group(0) @binding(EXCLUDED_PIXELS_BINDING) var<storage, read_write> excluded_pixels: array<u32>;

// `word` holds the flags of the four pixels that include `position`.
fn has_pixel_flag(word: u32, position: vec2<i32>) -> bool {
    return ((word >> (8 * u32(position.x & 3))) & 1) != 0;
}

// False outside the tile.
fn is_valid_pixel(position: vec2<i32>) -> bool {
    let word = missing_pixels[to_clamped_index(position) >> 2];
    return is_inside(position) && !has_pixel_flag(word, position);
}

fn is_excluded_pixel(position: vec2<i32>) -> bool {
    return has_mode(MODE_HAS_MISSING_PIXELS)
        && has_pixel_flag(excluded_pixels[to_clamped_index(position) >> 2], position);
}
