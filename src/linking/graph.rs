//! The links between the pixels of a thin set.
//!
//! Diagonal neighbours are linked only if no pixel is 4-connected to both. That leaves no
//! triangles, so a pixel has at most four links and a junction is a single pixel.

use fearless_simd::{dispatch, prelude::*, u32x4};

use crate::base::allocation::try_resize;
use crate::base::error::Result;
use crate::base::executor::Executor;
use crate::model::bitmap::Bitmap;
use crate::model::edge_pixel::EdgePixel;

/// A pixel's ID is its rank in raster order plus 1, which leaves 0 for this.
pub const NO_PIXEL: u32 = 0;

/// The IDs of a pixel's linked neighbours in raster order, padded with [`NO_PIXEL`].
pub type Links = [u32; 4];

/// Fills `links`, indexed by pixel ID. `edges` are the members of `pixels`, which has a rank index.
pub fn build_links(
    pixels: &Bitmap,
    edges: &[EdgePixel],
    links: &mut Vec<Links>,
    executor: Executor,
) -> Result<()> {
    debug_assert_eq!(edges.len(), pixels.member_count());
    try_resize(links, edges.len() + 1)?;
    let chunk_size = executor.chunk_size(edges.len());
    let chunks = edges.chunks(chunk_size).zip(links[1..].chunks_mut(chunk_size));
    executor.for_each(chunks.zip((0..).step_by(chunk_size)), |((edges, links), first_rank)| {
        dispatch!(executor.level, simd => link_chunk(simd, pixels, first_rank, edges, links));
    });
    Ok(())
}

#[inline(always)]
fn link_chunk<S: Simd>(
    simd: S,
    pixels: &Bitmap,
    first_rank: usize,
    edges: &[EdgePixel],
    links: &mut [Links],
) {
    let row_bits = 64 * pixels.stride();
    for (rank, (edge, links)) in (first_rank..).zip(edges.iter().zip(links)) {
        let left = pixels.bit_index(edge.x, edge.y) - 1;
        let above = left - row_bits;
        let below = left + row_bits;
        let row = pixels.read_three_bits(left);
        let window = pixels.read_three_bits(above) | row << 3 | pixels.read_three_bits(below) << 6;
        let row_ranks =
            [pixels.rank_of(above), (rank - (row & 1)) as u32, pixels.rank_of(below), NO_PIXEL];
        let entry = u32x4::load_array_ref(simd, &LINK_TABLE[window]);
        let shuffle = (entry & 0x0f0f_0f0f).to_bytes();
        let ranks = u32x4::load_array(simd, row_ranks).swizzle_dyn_within_blocks(shuffle);
        *links = (ranks + (entry >> 28)).to_array();
    }
}

/// The centre's links for each 3×3 window, whose lowest bit is its top-left pixel. In each entry,
/// the low nibbles are the byte shuffle that selects the neighbour's row (3 for no neighbour), and
/// the top four bits are the neighbour's index, from 1, among that row's pixels.
static LINK_TABLE: [[u32; 4]; 512] = {
    const fn select_row(row: usize) -> u32 {
        u32::from_ne_bytes([0, 1, 2, 3]) + 0x0404_0404 * row as u32
    }
    let mut table = [[select_row(3); 4]; 512];
    let mut window: usize = 0;
    while window < 512 {
        let mut link_count = 0;
        let mut cell = 0;
        while cell < 9 {
            let row = cell / 3;
            let column = cell % 3;
            let common_neighbours = 1 << (3 * row + 1) | 1 << (3 + column);
            let is_redundant_diagonal = cell % 2 == 0 && window & common_neighbours != 0;
            if cell != 4 && window >> cell & 1 == 1 && !is_redundant_diagonal {
                let index_in_row = (window >> (3 * row) & ((2 << column) - 1)).count_ones();
                table[window][link_count] = select_row(row) | index_in_row << 28;
                link_count += 1;
            }
            cell += 1;
        }
        window += 1;
    }
    table
};
