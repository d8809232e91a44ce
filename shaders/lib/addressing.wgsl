// Pixel coordinates and plane indices.
//
// Coordinates are relative to the tile, whose border is treated as the image border. Where the two
// differ, the halo keeps the error out of the core.

#import lib/parameters

fn to_index(position: vec2<i32>) -> i32 {
    return position.y * parameters.pitch + position.x;
}

// The index of the nearest pixel in the tile, which replicates the border.
fn to_clamped_index(position: vec2<i32>) -> i32 {
    return to_index(clamp(position, vec2(0), parameters.size - 1));
}

// The first pixel of a word, in a plane with four pixels per word.
fn get_quad_position(word_index: u32) -> vec2<i32> {
    let words_per_row = u32(parameters.pitch) / 4;
    return vec2<i32>(vec2(4 * (word_index % words_per_row), word_index / words_per_row));
}

fn is_inside(position: vec2<i32>) -> bool {
    return all(vec2<u32>(position) < vec2<u32>(parameters.size));
}

fn is_in_core(position: vec2<i32>) -> bool {
    return all(position >= parameters.core_start) && all(position < parameters.core_end);
}
