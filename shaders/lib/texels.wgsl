// Loads a texture of any supported format as fixed-point samples.

#import lib/parameters

// The biased exponent of infinities and NaNs.
const NON_FINITE_EXPONENT = 0xffu;

struct Texel {
    // Red, green and blue, with magnitudes below `LUMA_LIMIT`.
    samples: vec3<i32>,
    // From 0 to `OPAQUE_ALPHA`.
    alpha: u32,
    // The texel is visible, and has a non-finite sample.
    is_missing: bool,
}

@group(1) @binding(SOURCE_TEXTURE_BINDING) var source_texture: texture_2d<f32>;
// The 256 byte values as an sRGB texture, which gives this device's decoding of each.
@group(1) @binding(SRGB_CODES_BINDING) var srgb_codes: texture_2d<f32>;

// `flag` is one of the `SOURCE_*` flags.
fn has_source_flag(flag: u32) -> bool {
    return (parameters.source_format & flag) != 0;
}

fn decode_srgb(code: i32) -> f32 {
    return textureLoad(srgb_codes, vec2(code, 0), 0).r;
}

// The byte that the device decoded to `linear`. Devices approximate the transfer function, so the
// formula gives an estimate, and a local search finds the nearest code.
fn encode_srgb(linear: f32) -> u32 {
    let power_segment = 1.055 * pow(max(linear, 1e-6), 1.0 / 2.4) - 0.055;
    let encoded = select(power_segment, 12.92 * linear, linear < 0.0031308);
    var code = clamp(i32(encoded * 255.0 + 0.5), 0, 255);
    loop {
        let error = linear - decode_srgb(code);
        let next_code = clamp(code + i32(sign(error)), 0, 255);
        if !(abs(linear - decode_srgb(next_code)) < abs(error)) {
            break;
        }
        code = next_code;
    }
    return u32(code);
}

fn load_source(position: vec2<i32>) -> vec4<f32> {
    let texel = textureLoad(source_texture, position, 0);
    let rgb = select(texel.rgb, texel.rrr, has_source_flag(SOURCE_IS_GREY));
    return vec4(rgb, select(1.0, texel.a, has_source_flag(SOURCE_HAS_ALPHA)));
}

// The biased exponents.
fn get_exponents(values: vec4<f32>) -> vec4<u32> {
    return (bitcast<vec4<u32>>(values) >> vec4(23)) & vec4(0xff);
}

// A non-finite alpha is transparent.
fn quantize_alpha(values: vec4<f32>) -> u32 {
    let alpha = u32(clamp(values.a, 0.0, 1.0) * OPAQUE_ALPHA);
    return select(alpha, 0u, get_exponents(values).a == NON_FINITE_EXPONENT);
}

fn is_finite_and_visible(values: vec4<f32>) -> bool {
    let is_finite = all(get_exponents(values).rgb != vec3(NON_FINITE_EXPONENT));
    return is_finite && quantize_alpha(values) != 0;
}

// Floats with a biased exponent above `max_exponent` saturate.
fn load_texel(position: vec2<i32>, max_exponent: u32) -> Texel {
    let values = load_source(position);
    var texel: Texel;
    if has_source_flag(SOURCE_IS_FLOAT) {
        let bits = bitcast<vec3<u32>>(values.rgb);
        let exponents = get_exponents(values).rgb;
        let significands = ((bits & vec3(0x7fffff)) | vec3(0x800000)) << vec3(LUMA_BITS - 24);
        let flushed = select(significands, vec3(0u), exponents == vec3(0));
        let aligned = vec3<i32>(flushed >> min(max_exponent - exponents, vec3(31)));
        let magnitudes = select(aligned, vec3(LUMA_LIMIT - 1), exponents > vec3(max_exponent));
        texel.samples = select(magnitudes, -magnitudes, bits >= vec3(0x80000000));
        texel.alpha = quantize_alpha(values);
        texel.is_missing = any(exponents == vec3(NON_FINITE_EXPONENT));
    } else {
        var bytes = vec4<u32>(values * 255.0 + 0.5);
        if has_source_flag(SOURCE_IS_SRGB) {
            let rgb = vec3(encode_srgb(values.r), encode_srgb(values.g), encode_srgb(values.b));
            bytes = vec4(rgb, bytes.a);
        }
        let words = bytes * 257;
        texel.samples = vec3<i32>(words.rgb << vec3(LUMA_BITS - 16));
        texel.alpha = words.a + (words.a >> 15);
    }
    texel.is_missing = texel.is_missing && texel.alpha != 0;
    return texel;
}

fn compute_luma(texel: Texel) -> i32 {
    let low_bytes = dot(texel.samples & vec3(255), LUMA_WEIGHTS);
    return dot(texel.samples >> vec3(8), LUMA_WEIGHTS) + (low_bytes >> 8);
}

// The result is a key: it is biased by `LUMA_LIMIT`, which makes it unsigned.
fn composite_over(value: i32, alpha: u32, background: i32) -> u32 {
    let difference = value - background;
    let blend = u32(difference >> 16) * alpha + (((u32(difference) & 0xffff) * alpha) >> 16);
    return u32(background + LUMA_LIMIT) + blend;
}

// The low and the high key: those of the smallest and the largest primary, or else of luma.
fn compute_keys(texel: Texel, background: i32) -> vec2<u32> {
    let rgb = texel.samples;
    let primaries = vec2(min(min(rgb.r, rgb.g), rgb.b), max(max(rgb.r, rgb.g), rgb.b));
    let bounds = select(vec2(compute_luma(texel)), primaries, has_mode(MODE_USES_COLOUR));
    let low = composite_over(bounds.x, texel.alpha, background);
    return vec2(low, composite_over(bounds.y, texel.alpha, background));
}
