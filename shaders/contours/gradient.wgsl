// The gradient, its magnitude and its orientation bin. The separable convolution runs vertically
// into workgroup memory, and then horizontally.
//
// A workgroup covers a band of `WORKGROUP_SIZE_1D` columns and `BAND_HEIGHT` rows. A vector holds
// the rows of one column.

#import lib/addressing
#import lib/colour
#import lib/gradient_planes
#import lib/histogram
#import lib/levels
#import lib/missing_pixels
#import lib/orientation
#import lib/packing
#import lib/parameters
#import lib/summary

const_assert BAND_HEIGHT == 4;

// The smoothed level in the low half and its derivative in the high half, for the band and a
// kernel radius on each side.
var<workgroup> column_sums: array<vec4<u32>, WORKGROUP_SIZE_1D + 2 * MAX_KERNEL_TAPS>;
var<workgroup> band_max_magnitude: atomic<u32>;
var<workgroup> cached_channel_count: u32;

fn round_sums(sums: vec4<i32>) -> vec4<i32> {
    return (sums + Q15_ONE / 2) >> vec4(FRACTION_BITS);
}

fn pack_sums(sums: GradientQuad) -> vec4<u32> {
    return vec4<u32>((round_sums(sums.x) & vec4(0xffff)) | (round_sums(sums.y) << vec4(16)));
}

// `column_index` is the index of the column's word in row 0.
fn load_level_word(column_index: i32, y: i32) -> u32 {
    return levels[column_index + clamp(y, 0, parameters.size.y - 1) * (parameters.pitch >> 1)];
}

// Smooths (x) and differentiates (y) the two columns that share words. The windows above and below
// slide outwards, so each tap loads one word for each.
fn convolve_vertical(column_index: i32, y: i32) -> array<vec4<u32>, 2> {
    var below = vec4(
        load_level_word(column_index, y),
        load_level_word(column_index, y + 1),
        load_level_word(column_index, y + 2),
        load_level_word(column_index, y + 3),
    );
    var above = select(below, below.yzww, parameters.kernel_shift != 0);
    let centre_weight = parameters.kernel_weights[0].x;
    var even = GradientQuad(unpack_low_halves(below) * centre_weight, vec4(0));
    var odd = GradientQuad(unpack_high_halves(below) * centre_weight, vec4(0));
    for (var tap = 1; tap <= parameters.kernel_radius; tap++) {
        above = vec4(load_level_word(column_index, y - tap + parameters.kernel_shift), above.xyz);
        below = vec4(below.yzw, load_level_word(column_index, y + 3 + tap));
        let weights = parameters.kernel_weights[tap];
        even.x += unpack_low_halves(below + above) * weights.x;
        even.y += unpack_low_halves(below - above) * weights.y;
        odd.x += (unpack_high_halves(below) + unpack_high_halves(above)) * weights.x;
        odd.y += (unpack_high_halves(below) - unpack_high_halves(above)) * weights.y;
    }
    return array(pack_sums(even), pack_sums(odd));
}

// Differentiates the smoothed levels, and smooths the derivatives. `gain` is in Q15.
fn convolve_horizontal(column: i32, gain: i32) -> GradientQuad {
    let centre_weight = round_sums(parameters.kernel_weights[0] * gain).x;
    var sums = GradientQuad(vec4(0), unpack_high_halves(column_sums[column]) * centre_weight);
    for (var tap = 1; tap <= parameters.kernel_radius; tap++) {
        let left = column_sums[column - tap + parameters.kernel_shift];
        let right = column_sums[column + tap];
        let weights = round_sums(parameters.kernel_weights[tap] * gain);
        sums.x += unpack_low_halves(right - left) * weights.y;
        sums.y += (unpack_high_halves(right) + unpack_high_halves(left)) * weights.x;
    }
    return GradientQuad(round_sums(sums.x), round_sums(sums.y));
}

// One channel's gradients in the invocation's column. Every invocation must call this.
fn convolve_band(
    channel: u32,
    gain: u32,
    band_origin: vec2<i32>,
    local_index: i32,
) -> GradientQuad {
    // An even margin starts at a word boundary.
    let margin = (parameters.kernel_radius + 1) & ~1;
    let column_count = WORKGROUP_SIZE_1D + 2 * margin;
    for (var column = 2 * local_index; column < column_count; column += 2 * WORKGROUP_SIZE_1D) {
        let left = band_origin.x - margin + column;
        let x = clamp(left + vec2(0, 1), vec2(0), parameters.size.xx - 1);
        let sums = convolve_vertical(get_filtered_index(channel, vec2(x[0], 0)), band_origin.y);
        column_sums[column] = select(sums[0], sums[1], (x[0] & 1) == 1);
        column_sums[column + 1] = select(sums[0], sums[1], (x[1] & 1) == 1);
    }
    workgroupBarrier();
    return convolve_horizontal(margin + local_index, i32(gain));
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn compute_gradients(
    @builtin(workgroup_id) group_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
) {
    if local_index == 0 {
        atomicStore(&band_max_magnitude, 0u);
        cached_channel_count = get_channel_count();
    }
    let band_origin = vec2<i32>(group_id.xy) * vec2(WORKGROUP_SIZE_1D, BAND_HEIGHT);
    let channel_count = workgroupUniformLoad(&cached_channel_count);
    let luma_weight = select(parameters.luma_weight, parameters.grey_weight, channel_count == 1);
    var quad = convolve_band(0, luma_weight, band_origin, i32(local_index));
    for (var channel = 1u; channel < channel_count; channel++) {
        workgroupBarrier();
        let chroma =
            convolve_band(channel, parameters.chroma_weight, band_origin, i32(local_index));
        quad = add_aligned_gradients(quad, chroma);
    }
    quad = clamp_gradients(quad);
    var max_magnitude = 0;
    for (var row = 0; row < BAND_HEIGHT; row++) {
        let position = band_origin + vec2(i32(local_index), row);
        let gradient = vec2(quad.x[row], quad.y[row]);
        var magnitude_bin = compute_magnitude_and_bin(gradient);
        if is_excluded_pixel(position) {
            magnitude_bin.y |= EXCLUDED_BIT;
        } else if is_in_core(position) {
            max_magnitude = max(max_magnitude, magnitude_bin.x);
        }
        if is_inside(position) {
            gradients[to_index(position)] = pack_pair(gradient);
            magnitude_bins[to_index(position)] = pack_pair(magnitude_bin);
        }
    }
    atomicMax(&band_max_magnitude, u32(max_magnitude));
    workgroupBarrier();
    if local_index == 0 {
        atomicMax(&atomic_histogram.max_magnitude, atomicLoad(&band_max_magnitude));
    }
}
