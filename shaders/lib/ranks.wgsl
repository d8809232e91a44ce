// The rank index, which maps a pixel to its index in the edge list.

#import lib/addressing

struct Rank {
    // The number of listed pixels that precede this one in raster order.
    edge_index: u32,
    // 1 if the pixel is listed, or 0.
    listed_bit: u32,
}

// One word per eight pixels: the first pixel's rank, and in the top byte a bit per listed pixel.
@group(0) @binding(RANKS_BINDING) var<storage, read_write> ranks: array<u32>;

fn pack_rank_word(first_rank: u32, listed_bits: u32) -> u32 {
    return first_rank | (listed_bits << 24);
}

fn load_rank(position: vec2<i32>) -> Rank {
    let index = u32(to_clamped_index(position));
    let word = ranks[index / 8];
    let edge_index = (word & 0xffffff) + countOneBits((word >> 24) & ((1u << (index % 8)) - 1));
    return Rank(edge_index, (word >> (24 + index % 8)) & u32(is_inside(position)));
}
