// 8-bit and 16-bit values in 32-bit words. The first value is in the low bits.

// 1 in each byte.
const BYTE_ONES = 0x01010101u;
const BYTE_SHIFTS = vec4(0u, 8, 16, 24);

fn pack_pair(pair: vec2<i32>) -> u32 {
    return (u32(pair.x) & 0xffff) | (u32(pair.y) << 16);
}

// Sign-extends both halves.
fn unpack_pair(word: u32) -> vec2<i32> {
    return vec2(i32(word << 16), i32(word)) >> vec2(16);
}

fn unpack_unsigned_pair(word: u32) -> vec2<u32> {
    return vec2(word & 0xffff, word >> 16);
}

// Sign-extends the low half of each word.
fn unpack_low_halves(words: vec4<u32>) -> vec4<i32> {
    return vec4<i32>(words << vec4(16)) >> vec4(16);
}

// Sign-extends the high half of each word.
fn unpack_high_halves(words: vec4<u32>) -> vec4<i32> {
    return vec4<i32>(words) >> vec4(16);
}

// Each value must be from 0 to 255.
fn pack_bytes(bytes: vec4<i32>) -> u32 {
    return dot(vec4<u32>(bytes), vec4(1u) << BYTE_SHIFTS);
}

fn unpack_bytes(word: u32) -> vec4<i32> {
    return vec4<i32>((vec4(word) >> BYTE_SHIFTS) & vec4(255));
}
