// The 3×3 median prefilter. An invocation writes one word: two pixels.

#import lib/addressing
#import lib/levels
#import lib/packing
#import lib/summary

fn sort_three(a: i32, b: i32, c: i32) -> vec3<i32> {
    let low = min(a, b);
    let high = max(a, b);
    return vec3(min(low, c), max(low, min(high, c)), max(high, c));
}

fn load_sorted_column(channel: u32, position: vec2<i32>) -> vec3<i32> {
    return sort_three(
        load_unfiltered_level(channel, position - vec2(0, 1)),
        load_unfiltered_level(channel, position),
        load_unfiltered_level(channel, position + vec2(0, 1)),
    );
}

// With each column sorted, only three of the nine levels can be the median.
fn find_median(left: vec3<i32>, centre: vec3<i32>, right: vec3<i32>) -> i32 {
    let max_of_lows = max(max(left.x, centre.x), right.x);
    let min_of_highs = min(min(left.z, centre.z), right.z);
    return sort_three(max_of_lows, sort_three(left.y, centre.y, right.y).y, min_of_highs).y;
}

@compute @workgroup_size(WORKGROUP_WIDTH, WORKGROUP_HEIGHT)
fn apply_median_filter(@builtin(global_invocation_id) global_id: vec3<u32>) {
    let position = vec2<i32>(global_id.xy) * vec2(2, 1);
    if !is_inside(position) || global_id.z >= get_channel_count() {
        return;
    }
    let channel = global_id.z;
    let first = load_sorted_column(channel, position);
    let second = load_sorted_column(channel, position + vec2(1, 0));
    let medians = vec2(
        find_median(load_sorted_column(channel, position - vec2(1, 0)), first, second),
        find_median(first, second, load_sorted_column(channel, position + vec2(2, 0))),
    );
    levels[get_filtered_index(channel, position)] = pack_pair(medians);
}
