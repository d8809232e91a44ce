//! Tiled images. The `tiff` crate reads a tile into an image row by row, and its LZW reader can
//! mistake such short reads for the end of the data. Reading a whole tile per call avoids that.

use std::io::{Read, Seek};

use anyhow::{Context, Result, ensure};
use tiff::decoder::{Decoder, DecodingResult, Limits};

/// A tile may have this many pixels even if the image is smaller.
const ALWAYS_ALLOWED_TILE_PIXELS: usize = 1 << 24;
/// A larger tile may have this multiple of the image's pixels, which allows for padding.
const MAX_TILE_TO_IMAGE_RATIO: usize = 4;

/// Fills `stored` as `read_image_to_buffer` does, and returns the number of planes.
pub fn read_tiles(
    decoder: &mut Decoder<impl Read + Seek>,
    limits: &Limits,
    stored: &mut DecodingResult,
) -> Result<usize> {
    let to_size = |(width, height): (u32, u32)| [width as usize, height as usize];
    let colour_type = decoder.colortype()?;
    let layout = decoder.image_buffer_layout()?;
    let [width, height] = to_size(decoder.dimensions()?);
    let [tile_width, tile_height] = to_size(decoder.chunk_dimensions());
    let max_tile_pixels = ALWAYS_ALLOWED_TILE_PIXELS.max(MAX_TILE_TO_IMAGE_RATIO * width * height);
    ensure!(
        tile_width * tile_height <= max_tile_pixels,
        "its {tile_width}x{tile_height} tiles are far larger than the {width}x{height} image"
    );
    let bits_per_pixel = usize::from(colour_type.bit_depth())
        * usize::from(colour_type.num_samples())
        / layout.planes;
    let row_bytes = (width * bits_per_pixel).div_ceil(8);
    let tile_row_bytes = (tile_width * bits_per_pixel).div_ceil(8);
    stored.resize_to(&layout, limits)?;

    let mut samples = stored.as_buffer(0);
    let mut tile = DecodingResult::U8(Vec::new());
    let planes = samples.as_bytes_mut().chunks_mut(row_bytes * height);
    let mut tile_indices = 0..decoder.tile_count()?;
    for band in planes.flat_map(|plane| plane.chunks_mut(row_bytes * tile_height)) {
        for offset in (0..row_bytes).step_by(tile_row_bytes) {
            let tile_index = tile_indices.next().context("it has too few tiles")?;
            decoder.read_chunk_to_buffer(&mut tile, tile_index, tile_row_bytes)?;
            let tile_buffer = tile.as_buffer(0);
            let tile_rows = tile_buffer.as_bytes().chunks(tile_row_bytes);
            let length = tile_row_bytes.min(row_bytes - offset);
            for (row, tile_row) in band.chunks_mut(row_bytes).zip(tile_rows) {
                row[offset..][..length].copy_from_slice(&tile_row[..length]);
            }
        }
    }
    Ok(layout.planes)
}
