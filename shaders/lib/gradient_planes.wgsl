// The output of the gradient stage, one word per pixel. The `_quads` views load four pixels.

#import lib/addressing

// The gradients of four pixels.
struct GradientQuad {
    x: vec4<i32>,
    y: vec4<i32>,
}

// The magnitude in the low half, and the orientation bin and `EXCLUDED_BIT` in the high half.
@group(0) @binding(MAGNITUDE_BINS_BINDING) var<storage, read_write> magnitude_bins: array<u32>;
@group(0) @binding(MAGNITUDE_BINS_BINDING)
var<storage, read_write> magnitude_bin_quads: array<vec4<u32>>;
// gx in the low half, and gy in the high half.
@group(0) @binding(GRADIENTS_BINDING) var<storage, read_write> gradients: array<u32>;
@group(0) @binding(GRADIENTS_BINDING) var<storage, read_write> gradient_quads: array<vec4<u32>>;

// `excluded_value` at an excluded pixel.
fn load_magnitude_or(position: vec2<i32>, excluded_value: i32) -> i32 {
    let word = magnitude_bins[to_clamped_index(position)];
    return select(i32(word & 0xffff), excluded_value, (word >> 16) >= EXCLUDED_BIT);
}

fn load_magnitude(position: vec2<i32>) -> i32 {
    return load_magnitude_or(position, 0);
}

fn load_quad_exclusions(quad_index: u32) -> vec4<bool> {
    return load_quad_bins(quad_index) >= vec4(EXCLUDED_BIT);
}

// Excluded pixels have the magnitudes of their filled levels.
fn load_quad_magnitudes(quad_index: i32) -> vec4<i32> {
    return vec4<i32>(magnitude_bin_quads[quad_index] & vec4(0xffff));
}

// With `EXCLUDED_BIT`.
fn load_quad_bins(quad_index: u32) -> vec4<u32> {
    return magnitude_bin_quads[quad_index] >> vec4(16);
}
