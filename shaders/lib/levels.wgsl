// Normalized grey levels, two pixels per word. Each channel has a plane of unfiltered levels,
// followed by a plane for the output of a non-linear prefilter.

#import lib/addressing
#import lib/packing
#import lib/parameters

@group(0) @binding(LEVELS_BINDING) var<storage, read_write> levels: array<u32>;

// In words.
fn get_channel_offset(channel: u32) -> i32 {
    return i32(channel) * parameters.pitch * parameters.size.y;
}

fn load_unfiltered_level(channel: u32, position: vec2<i32>) -> i32 {
    let index = to_clamped_index(position);
    let pair = unpack_pair(levels[get_channel_offset(channel) + (index >> 1)]);
    return select(pair.x, pair.y, (index & 1) == 1);
}

// The index of the word that holds a pixel's prefiltered level.
fn get_filtered_index(channel: u32, position: vec2<i32>) -> i32 {
    let plane_offset = get_channel_offset(channel) + parameters.filtered_offset;
    return plane_offset + (to_clamped_index(position) >> 1);
}
