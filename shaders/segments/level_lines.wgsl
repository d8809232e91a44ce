// The dense stages of the line segment detector (LSD): resampling to 0.8 of the size, and the
// gradient of each 2×2 block.
//
// A tile starts at a multiple of 5, so its pixels have the same phases as in the image. Every plane
// has the tile's pitch.

#import lib/packing

// src/gpu/uniforms.rs documents the fields.
struct LineParameters {
    weights: array<vec4<i32>, 4 * RESAMPLING_TAPS>,
    size: vec2<i32>,
    pitch: i32,
}

@group(0) @binding(LINE_PARAMETERS_BINDING) var<uniform> line_parameters: LineParameters;
// Two pixels per word.
@group(0) @binding(LINE_LEVELS_BINDING) var<storage, read_write> line_levels: array<u32>;
// The levels after the vertical pass, and after both passes.
@group(0) @binding(RESAMPLED_COLUMNS_BINDING)
var<storage, read_write> resampled_columns: array<i32>;
@group(0) @binding(RESAMPLED_LEVELS_BINDING) var<storage, read_write> resampled_levels: array<i32>;
// gx in the low half, and gy in the high half.
@group(0) @binding(LINE_GRADIENTS_BINDING) var<storage, read_write> line_gradients: array<u32>;

fn to_plane_index(position: vec2<i32>) -> i32 {
    return position.y * line_parameters.pitch + position.x;
}

fn to_clamped_plane_index(position: vec2<i32>) -> i32 {
    return to_plane_index(clamp(position, vec2(0), line_parameters.size - 1));
}

fn get_resampled_size() -> vec2<i32> {
    return line_parameters.size * 4 / 5;
}

fn get_tap_coordinate(coordinate: i32, tap: i32) -> i32 {
    return coordinate + coordinate / 4 + tap - 2;
}

fn get_tap_weight(coordinate: i32, tap: i32) -> i32 {
    return line_parameters.weights[coordinate % 4 * RESAMPLING_TAPS + tap].x;
}

fn load_line_level(position: vec2<i32>) -> i32 {
    let index = to_clamped_plane_index(position);
    let pair = unpack_pair(line_levels[index >> 1]);
    return select(pair.x, pair.y, (index & 1) == 1);
}

@compute @workgroup_size(WORKGROUP_WIDTH, WORKGROUP_HEIGHT)
fn resample_columns(@builtin(global_invocation_id) global_id: vec3<u32>) {
    let position = vec2<i32>(global_id.xy);
    if position.x < line_parameters.size.x && position.y < get_resampled_size().y {
        var sum = Q15_ONE / 2;
        for (var tap = 0; tap < RESAMPLING_TAPS; tap++) {
            let level = load_line_level(vec2(position.x, get_tap_coordinate(position.y, tap)));
            sum += get_tap_weight(position.y, tap) * level;
        }
        resampled_columns[to_plane_index(position)] = sum >> FRACTION_BITS;
    }
}

@compute @workgroup_size(WORKGROUP_WIDTH, WORKGROUP_HEIGHT)
fn resample_rows(@builtin(global_invocation_id) global_id: vec3<u32>) {
    let position = vec2<i32>(global_id.xy);
    if all(position < get_resampled_size()) {
        var sum = Q15_ONE / 2;
        for (var tap = 0; tap < RESAMPLING_TAPS; tap++) {
            let tap_position = vec2(get_tap_coordinate(position.x, tap), position.y);
            let level = resampled_columns[to_clamped_plane_index(tap_position)];
            sum += get_tap_weight(position.x, tap) * level;
        }
        resampled_levels[to_plane_index(position)] = sum >> FRACTION_BITS;
    }
}

fn load_resampled(position: vec2<i32>) -> i32 {
    return resampled_levels[to_plane_index(position)];
}

@compute @workgroup_size(WORKGROUP_WIDTH, WORKGROUP_HEIGHT)
fn differentiate_blocks(@builtin(global_invocation_id) global_id: vec3<u32>) {
    let position = vec2<i32>(global_id.xy);
    if all(position + 1 < get_resampled_size()) {
        let diagonal = load_resampled(position + 1) - load_resampled(position);
        let top_right = load_resampled(position + vec2(1, 0));
        let antidiagonal = top_right - load_resampled(position + vec2(0, 1));
        let gradient = vec2(diagonal + antidiagonal, diagonal - antidiagonal) >> vec2(1);
        line_gradients[to_plane_index(position)] = pack_pair(gradient);
    }
}
