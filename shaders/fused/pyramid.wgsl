// Builds the pyramid: local histograms of lightness, colour and texture at five cell sizes.
// src/plan/cue_constants.rs documents the constants.

#import lib/bin_directions
#import lib/gradient_planes
#import lib/levels
#import lib/math
#import lib/orientation_codes
#import lib/packing
#import lib/parameters
#import lib/pyramid_cells
#import lib/summary
#import lib/tables

const_assert OCTAVE_COUNT == 5;

// log₂(1 + value / `DARK_FLOOR`), with 12 fraction bits. The integer fits a float exactly.
fn approximate_log2(value: i32) -> i32 {
    let linear = bitcast<i32>(f32(max(value, 0) + DARK_FLOOR)) >> 11;
    let fraction = linear & 4095;
    return linear + ((fraction * (4096 - fraction) * LOG_CORRECTION) >> 20) - LOG_OF_DARK_FLOOR;
}

// The triangular weight of each value in the bin at the same lane.
fn compute_bin_weights(values: vec4<i32>, bins: vec4<i32>, spacing: i32) -> u32 {
    return pack_bytes(max(spacing - abs(values - bins * spacing), vec4(0)) * (255 / spacing));
}

fn describe_edges(position: vec2<i32>) -> u32 {
    let magnitude = load_magnitude(position);
    let relative_magnitude = normalize_magnitude(u32(magnitude), summary.thresholds.prior_scale);
    let size = scaled_sqrt(i32(relative_magnitude >> 2));
    let direction = (size * load_double_angle(load_bin(position))) >> vec2(7);
    return pack_bytes(vec4(direction + 128, size, min(magnitude >> 2, 255)));
}

// `lumas` is a 2×2 block in raster order. The diagonal gain of 3 approximates 2√2.
fn describe_grain(lumas: vec4<i32>) -> u32 {
    let differences = vec4(
        dot(lumas, vec4(-2, 2, -2, 2)),
        3 * (lumas.x - lumas.w),
        dot(lumas, vec4(-2, -2, 2, 2)),
        3 * (lumas.y - lumas.z),
    );
    let contrasts = abs(differences) >> vec4(6);
    return pack_bytes(vec4(
        scaled_sqrt(contrasts.x),
        scaled_sqrt(contrasts.y),
        scaled_sqrt(contrasts.z),
        scaled_sqrt(contrasts.w),
    ));
}

// The logarithms of red over green and of green over blue, from sums of four levels.
fn compute_colour_ratios(luma: i32, red_chroma: i32, yellow_chroma: i32) -> vec2<i32> {
    let chroma_term = GREEN_FROM_YELLOW_CHROMA * yellow_chroma - GREEN_FROM_RED_CHROMA * red_chroma;
    let green = luma + (chroma_term >> 8);
    let logarithms = vec3(
        approximate_log2(green + 2 * red_chroma),
        approximate_log2(green),
        approximate_log2(green + red_chroma - 2 * yellow_chroma),
    );
    let ratios = (logarithms.xy - logarithms.yz) * vec2(RED_RATIO_GAIN, GREEN_RATIO_GAIN);
    return clamp(ratios >> vec2(12), vec2(-127), vec2(127));
}

// A cell of the first octave is computed from 2×2 pixels that are `scale` apart.
@compute @workgroup_size(WORKGROUP_WIDTH, WORKGROUP_HEIGHT)
fn describe_cells(@builtin(global_invocation_id) global_id: vec3<u32>) {
    let cell_position = vec2<i32>(global_id.xy);
    if any(cell_position >= get_octave_size(0)) {
        return;
    }
    let scale = parameters.scale;
    let position = min(2 * scale * cell_position + scale / 2, parameters.size - 1);
    var blocks: array<vec4<i32>, 3>;
    for (var channel = 0u; channel < get_channel_count(); channel++) {
        blocks[channel] = vec4(
            load_unfiltered_level(channel, position),
            load_unfiltered_level(channel, position + vec2(scale, 0)),
            load_unfiltered_level(channel, position + vec2(0, scale)),
            load_unfiltered_level(channel, position + scale),
        );
    }
    let grain_word = describe_grain(blocks[0]);

    let luma = dot(blocks[0], vec4(1)) + 4 * LEVEL_LIMIT;
    let ratios = compute_colour_ratios(luma, dot(blocks[1], vec4(1)), dot(blocks[2], vec4(1)));
    let log_luma = min((LOG_LUMA_GAIN * approximate_log2(luma)) >> 12, 255);
    let tone_word = pack_bytes(vec4(ratios + 128, log_luma, 0));

    let lightness = vec4(min(luma >> 9, 7 * LIGHTNESS_BIN_SPACING));
    let colour = COMPRESSION_GAIN * ratios / (abs(ratios) + COMPRESSION_KNEE) + 128;
    let low = vec4(
        compute_bin_weights(lightness, vec4(0, 1, 2, 3), LIGHTNESS_BIN_SPACING),
        compute_bin_weights(lightness, vec4(4, 5, 6, 7), LIGHTNESS_BIN_SPACING),
        compute_bin_weights(colour.xxxx, vec4(0, 1, 2, 3), COLOUR_BIN_SPACING),
        compute_bin_weights(colour.xxyy, vec4(4, 5, 0, 1), COLOUR_BIN_SPACING),
    );
    let colour_word = compute_bin_weights(colour.yyyy, vec4(2, 3, 4, 5), COLOUR_BIN_SPACING);
    let high = vec4(colour_word, grain_word, describe_edges(position), tone_word);
    pyramid[cell_position.y * get_octave_size(0).x + cell_position.x] = Cell(low, high);
}

// Downsamples the preceding octave by 2, with weights of 1, 3, 3 and 1 along each axis.
fn downsample_cell(octave: u32, cell_position: vec2<i32>) {
    let size = get_octave_size(octave);
    if any(cell_position >= size) {
        return;
    }
    let finer_size = get_octave_size(octave - 1);
    let finer_offset = get_octave_offset(octave - 1);
    var sum: CellSum;
    for (var tap = 0; tap < 16; tap++) {
        let tap_offset = vec2(tap % 4, tap / 4);
        let position = clamp(2 * cell_position + tap_offset - 1, vec2(0), finer_size - 1);
        let weights = select(vec2(3u), vec2(1u), tap_offset % 3 == vec2(0));
        let cell = pyramid[finer_offset + position.y * finer_size.x + position.x];
        sum = add_weighted_cell(sum, cell, 4 * weights.x * weights.y);
    }
    let offset = finer_offset + finer_size.x * finer_size.y;
    pyramid[offset + cell_position.y * size.x + cell_position.x] = round_cell_sum(sum);
}

@compute @workgroup_size(WORKGROUP_WIDTH, WORKGROUP_HEIGHT)
fn build_octave_1(@builtin(global_invocation_id) global_id: vec3<u32>) {
    downsample_cell(1, vec2<i32>(global_id.xy));
}

@compute @workgroup_size(WORKGROUP_WIDTH, WORKGROUP_HEIGHT)
fn build_octave_2(@builtin(global_invocation_id) global_id: vec3<u32>) {
    downsample_cell(2, vec2<i32>(global_id.xy));
}

@compute @workgroup_size(WORKGROUP_WIDTH, WORKGROUP_HEIGHT)
fn build_octave_3(@builtin(global_invocation_id) global_id: vec3<u32>) {
    downsample_cell(3, vec2<i32>(global_id.xy));
}

@compute @workgroup_size(WORKGROUP_WIDTH, WORKGROUP_HEIGHT)
fn build_octave_4(@builtin(global_invocation_id) global_id: vec3<u32>) {
    downsample_cell(4, vec2<i32>(global_id.xy));
}
