// Converts a texture, or an 8-bit grey image from the host, to normalized levels, as
// src/image/normalize does. The host uploads every other image as levels.
//
// An invocation writes four pixels.

#import lib/addressing
#import lib/intensity_statistics
#import lib/level_scale
#import lib/levels
#import lib/missing_pixels
#import lib/packing
#import lib/parameters
#import lib/texels

// Four pixels per word.
@group(0) @binding(GREY_BYTES_BINDING) var<storage, read_write> grey_bytes: array<u32>;

fn store_level_quad(channel: u32, position: vec2<i32>, quad: vec4<i32>) {
    let index = get_channel_offset(channel) + (to_index(position) >> 1);
    levels[index] = pack_pair(quad.xy);
    levels[index + 1] = pack_pair(quad.zw);
}

// Luma, red minus green, and yellow minus blue, from the levels of the primaries.
fn mix_channels(primaries: vec3<i32>) -> vec3<i32> {
    let excesses = primaries.rb - primaries.g;
    let luma = primaries.g + (dot(excesses, LUMA_WEIGHTS.rb) >> 8);
    return vec3(luma, excesses.x >> 1, ((excesses.x >> 1) - excesses.y) >> 1);
}

@compute @workgroup_size(WORKGROUP_WIDTH, WORKGROUP_HEIGHT)
fn normalize_texture(@builtin(global_invocation_id) global_id: vec3<u32>) {
    let position = vec2<i32>(global_id.xy) * vec2(4, 1);
    if !is_inside(position) {
        return;
    }
    let statistics = intensity_statistics;
    let range = vec2(statistics[RANGE_INDEX], statistics[RANGE_INDEX + 1]);
    let has_chroma = statistics[HAS_CHROMA_INDEX] != 0;
    let background = select_background(statistics);
    var lumas: vec4<i32>;
    var red_chromas: vec4<i32>;
    var yellow_chromas: vec4<i32>;
    var is_missing: vec4<i32>;
    for (var lane = 0; lane < 4; lane++) {
        let clamped = min(position + vec2(lane, 0), parameters.size - 1);
        let texel = load_texel(clamped, statistics[MAX_EXPONENT_INDEX]);
        var channels = vec3(0);
        if has_chroma {
            channels = mix_channels(vec3(
                scale_to_level(composite_over(texel.samples.r, texel.alpha, background), range),
                scale_to_level(composite_over(texel.samples.g, texel.alpha, background), range),
                scale_to_level(composite_over(texel.samples.b, texel.alpha, background), range),
            ));
        } else {
            let key = composite_over(compute_luma(texel), texel.alpha, background);
            channels.x = scale_to_level(key, range);
        }
        is_missing[lane] = i32(texel.is_missing);
        lumas[lane] = channels.x;
        red_chromas[lane] = channels.y;
        yellow_chromas[lane] = channels.z;
    }
    if has_mode(MODE_HAS_MISSING_PIXELS) {
        missing_pixels[to_index(position) >> 2] = pack_bytes(is_missing);
    }
    store_level_quad(0, position, lumas);
    if has_chroma {
        store_level_quad(1, position, red_chromas);
        store_level_quad(2, position, yellow_chromas);
    }
}

@compute @workgroup_size(WORKGROUP_WIDTH, WORKGROUP_HEIGHT)
fn normalize_bytes(@builtin(global_invocation_id) global_id: vec3<u32>) {
    let position = vec2<i32>(global_id.xy) * vec2(4, 1);
    if is_inside(position) {
        let bytes = vec4<u32>(unpack_bytes(grey_bytes[to_index(position) >> 2]));
        let keys = bytes * BYTE_UNIT + LUMA_LIMIT;
        let range = parameters.byte_range;
        store_level_quad(0, position, vec4(
            scale_to_level(keys.x, range),
            scale_to_level(keys.y, range),
            scale_to_level(keys.z, range),
            scale_to_level(keys.w, range),
        ));
    }
}
