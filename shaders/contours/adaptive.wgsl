// The adaptive Gaussian prefilter: a 3×3 blur whose weight falls as the local range rises. An
// invocation writes one word: two pixels.

#import lib/addressing
#import lib/levels
#import lib/packing
#import lib/summary

fn filter_pixel(channel: u32, position: vec2<i32>) -> i32 {
    let centre = load_unfiltered_level(channel, position);
    var extremes = vec2(centre);
    // The weights sum to 16, so 8 rounds to nearest.
    var sum = 8;
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2(tap % 3, tap / 3) - 1;
        let level = load_unfiltered_level(channel, position + offset);
        extremes = vec2(min(extremes.x, level), max(extremes.y, level));
        sum += (2 - abs(offset.x)) * (2 - abs(offset.y)) * level;
    }
    let blurred = sum >> 4;
    let centre_weight = min(extremes.y - extremes.x, 1 << ADAPTIVE_RANGE_BITS);
    return blurred + (((centre - blurred) * centre_weight) >> ADAPTIVE_RANGE_BITS);
}

@compute @workgroup_size(WORKGROUP_WIDTH, WORKGROUP_HEIGHT)
fn apply_adaptive_filter(@builtin(global_invocation_id) global_id: vec3<u32>) {
    let position = vec2<i32>(global_id.xy) * vec2(2, 1);
    if is_inside(position) && global_id.z < get_channel_count() {
        let channel = global_id.z;
        let left = filter_pixel(channel, position);
        let right = filter_pixel(channel, position + vec2(1, 0));
        levels[get_filtered_index(channel, position)] = pack_pair(vec2(left, right));
    }
}
