// Exact integer square roots.

// The square root, rounded down. Drivers round `sqrt` differently, so its result is an estimate
// that an integer comparison corrects. WGSL bounds its error far below the 0.5 that this allows.
fn integer_sqrt(square: i32) -> i32 {
    let estimate = i32(sqrt(f32(max(square, 1))) + 0.5);
    return estimate - i32(estimate * estimate > square);
}

// √(64 × value), at most 255.
fn scaled_sqrt(value: i32) -> i32 {
    return integer_sqrt(64 * min(value, 1023));
}
