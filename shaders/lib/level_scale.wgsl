// The linear map from an intensity range onto the levels.

// `range` is the keys of the lowest and the highest level. Rounding is exact: the float estimate is
// close enough that the remainder fits 32 bits, although its terms wrap.
fn scale_to_level(key: u32, range: vec2<u32>) -> i32 {
    let value = clamp(key, range.x, range.y) - range.x;
    let span = max(range.y - range.x, 1);
    let estimate = u32(f32(value) * (2 * LEVEL_LIMIT / f32(span)));
    let remainder = i32(value * (2 * LEVEL_LIMIT) - estimate * span - (span + 1) / 2);
    return i32(estimate) + i32(remainder >= 0) - LEVEL_LIMIT;
}
