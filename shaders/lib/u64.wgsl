// Unsigned 64-bit arithmetic, which WGSL lacks.

// x is the low word.
alias U64 = vec2<u32>;

fn add_u64(a: U64, b: U64) -> U64 {
    let low = a.x + b.x;
    return U64(low, a.y + b.y + u32(low < a.x));
}

// `factor` must be below 2¹⁶.
fn multiply_to_u64(value: u32, factor: u32) -> U64 {
    let upper = (value >> 16) * factor;
    return add_u64(U64(upper << 16, upper >> 16), U64((value & 0xffff) * factor, 0));
}

fn is_at_most_u64(a: U64, b: U64) -> bool {
    return a.y < b.y || (a.y == b.y && a.x <= b.x);
}

// Rounds down. `divisor` must be below 2³¹, and the quotient below 2³².
fn divide_u64(dividend: U64, divisor: u32) -> u32 {
    var remainder = dividend.y;
    var quotient = 0u;
    for (var bit = 32u; bit > 0; bit--) {
        remainder = 2 * remainder + extractBits(dividend.x, bit - 1, 1u);
        let quotient_bit = u32(remainder >= divisor);
        remainder -= quotient_bit * divisor;
        quotient = 2 * quotient + quotient_bit;
    }
    return quotient;
}
