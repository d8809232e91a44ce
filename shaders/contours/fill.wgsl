// Fills the levels of a texture's missing pixels, with the result of src/image/missing. The host
// fills every other image before it uploads the levels.
//
// An invocation covers four pixels, and reads a single word if none is missing. Each missing pixel
// searches outwards, to at most `parameters.fill_distance`.

#import lib/addressing
#import lib/levels
#import lib/missing_pixels
#import lib/packing
#import lib/parameters
#import lib/summary

// At missing pixels only: the distance to the nearest valid pixel in the column.
@group(0) @binding(COLUMN_DISTANCES_BINDING) var<storage, read_write> column_distances: array<i32>;
// A word can hold a valid level that is being read, and a missing one that is being written.
@group(0) @binding(LEVELS_BINDING) var<storage, read_write> atomic_levels: array<atomic<u32>>;

// The valid pixels that are nearest to some pixel, among those visited so far.
struct NearestPixels {
    distance: i32,
    level_sum: i32,
    count: i32,
}

// The steps to the nearest valid pixel in either direction, or `max_distance + 1` if that is less.
fn measure_distance(
    position: vec2<i32>,
    forward: vec2<i32>,
    backward: vec2<i32>,
    max_distance: i32,
) -> i32 {
    var distance = 1;
    while distance <= max_distance
        && !is_valid_pixel(position + distance * forward)
        && !is_valid_pixel(position + distance * backward) {
        distance++;
    }
    return distance;
}

fn is_in_short_run(position: vec2<i32>, axis: vec2<i32>) -> bool {
    let before = measure_distance(position, -axis, -axis, MAX_HOLE_LENGTH);
    let after = measure_distance(position, axis, axis, MAX_HOLE_LENGTH);
    return before + after - 1 <= MAX_HOLE_LENGTH;
}

@compute @workgroup_size(WORKGROUP_WIDTH, WORKGROUP_HEIGHT)
fn classify_missing_pixels(@builtin(global_invocation_id) global_id: vec3<u32>) {
    let first = vec2<i32>(global_id.xy) * vec2(4, 1);
    if !is_inside(first) {
        return;
    }
    let missing_word = missing_pixels[to_index(first) >> 2];
    var is_excluded = vec4(0);
    for (var lane = 0; lane < 4 && missing_word != 0; lane++) {
        let position = first + vec2(lane, 0);
        if has_pixel_flag(missing_word, position) {
            column_distances[to_index(position)] =
                measure_distance(position, vec2(0, 1), vec2(0, -1), parameters.fill_distance);
            let is_hole =
                is_in_short_run(position, vec2(1, 0)) || is_in_short_run(position, vec2(0, 1));
            is_excluded[lane] = i32(!is_hole);
        }
    }
    excluded_pixels[to_index(first) >> 2] = pack_bytes(is_excluded);
}

fn get_level_index(channel: u32, position: vec2<i32>) -> i32 {
    return get_channel_offset(channel) + (to_index(position) >> 1);
}

// The level and 1 at a valid pixel, and otherwise zeros.
fn load_level_and_count(channel: u32, position: vec2<i32>) -> vec2<i32> {
    if !is_valid_pixel(position) {
        return vec2(0);
    }
    let pair = unpack_pair(atomicLoad(&atomic_levels[get_level_index(channel, position)]));
    return vec2(pair[position.x & 1], 1);
}

// Adds the valid pixels in the column that is `offset` from `origin`, unless they are farther.
fn merge_column(
    nearest: NearestPixels,
    channel: u32,
    origin: vec2<i32>,
    offset: i32,
) -> NearestPixels {
    let position = origin + vec2(offset, 0);
    if !is_inside(position) {
        return nearest;
    }
    let vertical = select(column_distances[to_index(position)], 0, is_valid_pixel(position));
    let distance = abs(offset) + vertical;
    if distance > nearest.distance {
        return nearest;
    }
    var totals = load_level_and_count(channel, position - vec2(0, vertical));
    if vertical > 0 {
        totals += load_level_and_count(channel, position + vec2(0, vertical));
    }
    if distance == nearest.distance {
        totals += vec2(nearest.level_sum, nearest.count);
    }
    return NearestPixels(distance, totals.x, totals.y);
}

fn compute_filled_level(channel: u32, position: vec2<i32>) -> i32 {
    var nearest = merge_column(NearestPixels(parameters.fill_distance, 0, 0), channel, position, 0);
    for (var offset = 1; offset <= nearest.distance; offset++) {
        nearest = merge_column(nearest, channel, position, -offset);
        nearest = merge_column(nearest, channel, position, offset);
    }
    return nearest.level_sum / max(nearest.count, 1);
}

// The z coordinate of the dispatch is the channel.
@compute @workgroup_size(WORKGROUP_WIDTH, WORKGROUP_HEIGHT)
fn fill_missing_levels(@builtin(global_invocation_id) global_id: vec3<u32>) {
    let first = vec2<i32>(global_id.xy) * vec2(4, 1);
    if !is_inside(first) || global_id.z >= get_channel_count() {
        return;
    }
    let missing_word = missing_pixels[to_index(first) >> 2];
    for (var lane = 0; lane < 4 && missing_word != 0; lane++) {
        let position = first + vec2(lane, 0);
        if is_inside(position) && has_pixel_flag(missing_word, position) {
            let index = get_level_index(global_id.z, position);
            var pair = unpack_pair(atomicLoad(&atomic_levels[index]));
            pair[lane & 1] = compute_filled_level(global_id.z, position);
            atomicStore(&atomic_levels[index], pack_pair(pair));
        }
    }
}
