// A gradient's magnitude and orientation bin. Bin 0 is centred on the x axis, and bins turn
// towards y.

#import lib/math
#import lib/parameters

// A gradient reflected into the first 45°.
struct Octant {
    minor: i32,
    major: i32,
    // Nearer to the y axis than to the x axis.
    is_steep: bool,
    // The components differ in sign.
    is_mirrored: bool,
}

fn to_octant(gradient: vec2<i32>) -> Octant {
    let size = abs(gradient);
    let is_mirrored = (gradient.x ^ gradient.y) < 0;
    return Octant(min(size.x, size.y), max(size.x, size.y), size.y > size.x, is_mirrored);
}

fn compute_magnitude_and_bin(gradient: vec2<i32>) -> vec2<i32> {
    let octant = to_octant(gradient);
    let bin_count = i32(parameters.bin_count);
    // Unused tangents are `Q15_ONE`, which no gradient in the first octant exceeds.
    let exceeds_boundary = vec4(octant.minor * Q15_ONE) > octant.major * parameters.tangents;
    var bin = dot(vec4<i32>(exceeds_boundary), vec4(1));
    bin = select(bin, bin_count / 2 - bin, octant.is_steep);
    bin = select(bin, bin_count - bin, octant.is_mirrored && bin > 0);
    return vec2(integer_sqrt(octant.minor * octant.minor + octant.major * octant.major), bin);
}

// Whether a gradient in `bin` is nearer to the y axis than to the x axis.
fn is_steep_bin(bin: u32) -> bool {
    return 4 * bin > parameters.bin_count && 4 * bin < 3 * parameters.bin_count;
}
