// The statistics that carry over between video frames, as in src/model/temporal_state.rs.

#import lib/summary
#import lib/u64

const MAX_STORED_MAGNITUDE = u32(MAGNITUDE_LIMIT - 1) << STATE_FRACTION_BITS;

// A `divisor` of 0 counts as 1. `factor` must be below 2¹⁶.
fn multiply_divide(value: u32, factor: u32, divisor: u32) -> u32 {
    return divide_u64(multiply_to_u64(value, factor), max(divisor, 1));
}

fn get_significand(bits: u32) -> u32 {
    return 0x8000 | ((bits >> 8) & 0x7fff);
}

// `state` in the units of `frame`.
fn convert_units(state: TemporalState, frame: TemporalState) -> TemporalState {
    let shift = clamp(i32(state.range_bits >> 23) - i32(frame.range_bits >> 23), -31, 31);
    let left_shift = u32(max(shift, 0));
    let numerator = get_significand(state.range_bits);
    var values = array(
        state.scales[0], state.scales[1], state.median, state.upper_quantile, state.tau,
    );
    for (var index = 0; index < 5; index++) {
        var scaled = multiply_divide(values[index], numerator, get_significand(frame.range_bits));
        scaled = multiply_divide(scaled, frame.step_gain, state.step_gain) >> u32(max(-shift, 0));
        values[index] = min(scaled, MAX_STORED_MAGNITUDE >> left_shift) << left_shift;
    }
    let scales = array(values[0], values[1]);
    return TemporalState(
        scales, values[2], values[3], values[4], frame.range_bits, frame.step_gain,
    );
}

fn is_near(value: u32, reference: u32, tolerance_divisor: u32) -> bool {
    let difference = max(value, reference) - min(value, reference);
    return difference <= reference / tolerance_divisor + (1 << STATE_FRACTION_BITS);
}

fn smooth_towards(previous: TemporalState, frame: TemporalState, divisor: u32) -> TemporalState {
    var state = convert_units(previous, frame);
    let is_same_scene = is_near(frame.median, state.median, CUT_TOLERANCE_DIVISOR)
        && is_near(frame.upper_quantile, state.upper_quantile, CUT_TOLERANCE_DIVISOR);
    if previous.scales[0] == 0 || !is_same_scene {
        return frame;
    }
    var scales = vec2(state.scales[0], state.scales[1]);
    if !is_near(frame.median, state.median, FADE_TOLERANCE_DIVISOR) {
        let median = frame.median >> STATE_FRACTION_BITS;
        let previous_median = state.median >> STATE_FRACTION_BITS;
        scales.x = multiply_divide(scales.x, median, previous_median);
        scales.y = multiply_divide(scales.y, median, previous_median);
        state = frame;
    }
    let targets = vec2(frame.scales[0], frame.scales[1]);
    scales += vec2<u32>((vec2<i32>(targets) - vec2<i32>(scales)) / i32(divisor));
    let max_scales = min(vec2(MAX_STORED_MAGNITUDE), targets + targets / MAX_EXCESS_DIVISOR);
    scales = clamp(scales, targets - targets / MAX_DEFICIT_DIVISOR, max_scales);
    state.scales = array(scales.x, scales.y);
    return state;
}
