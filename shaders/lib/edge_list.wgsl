// The pixels that pass non-maximum suppression (NMS), in raster order.
//
// Every dispatch over the list has one invocation per `PIXELS_PER_INVOCATION` pixels of the tile,
// whatever the list's length. An indirect dispatch would cost an extra one for wgpu's validation.

#import lib/packing
#import lib/parameters
#import lib/summary

// src/gpu/records.rs documents the fields.
struct PackedEdgePixel {
    position: u32,
    scores: u32,
    geometry: u32,
    state: u32,
}

struct EdgeRange {
    start: u32,
    end: u32,
}

@group(0) @binding(EDGES_BINDING) var<storage, read_write> edges: array<PackedEdgePixel>;

fn get_position(edge: PackedEdgePixel) -> vec2<i32> {
    return vec2<i32>(unpack_unsigned_pair(edge.position));
}

fn pack_scores(magnitude: u32, posterior: u32) -> u32 {
    return magnitude | (posterior << 16);
}

fn replace_posterior(scores: u32, posterior: u32) -> u32 {
    return insertBits(scores, posterior, 16u, 16u);
}

fn get_magnitude(scores: u32) -> u32 {
    return scores & 0xffff;
}

fn get_posterior(scores: u32) -> u32 {
    return scores >> 16;
}

fn pack_geometry(bin: u32, principal_bin: u32, mask_index: u32, offset: i32) -> u32 {
    return bin | (principal_bin << 8) | (mask_index << 16) | (u32(offset) << 24);
}

fn get_bin(geometry: u32) -> u32 {
    return geometry & 0xff;
}

fn get_principal_bin(geometry: u32) -> u32 {
    return extractBits(geometry, 8u, 8u);
}

fn get_mask_index(geometry: u32) -> u32 {
    return extractBits(geometry, 16u, 8u);
}

fn get_subpixel_offset(geometry: u32) -> i32 {
    return i32(geometry) >> 24;
}

// `links` is a neighbour mask.
fn pack_candidate_state(links: u32) -> u32 {
    return CANDIDATE_BIT | (links << LINKS_SHIFT);
}

// The state of every other edge is 0.
fn is_candidate(state: u32) -> bool {
    return state != 0;
}

fn get_links(state: u32) -> u32 {
    return (state >> LINKS_SHIFT) & 0xff;
}

fn get_invocation_count() -> u32 {
    let area = u32(parameters.pitch * parameters.size.y);
    return (area + (PIXELS_PER_BLOCK - 1)) / PIXELS_PER_BLOCK * WORKGROUP_SIZE_1D;
}

// An invocation's consecutive edges: at most `PIXELS_PER_INVOCATION`.
fn get_edge_range(invocation_index: u32) -> EdgeRange {
    let edge_count = summary.edge_count;
    let range_length = (edge_count + get_invocation_count() - 1) / get_invocation_count();
    let bounds = min((invocation_index + vec2(0, 1)) * range_length, vec2(edge_count));
    return EdgeRange(bounds.x, bounds.y);
}
