//! Checks a recording's arguments, so that invalid ones give an error before wgpu receives them.

use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use crate::base::error::{Error, Result};
use crate::gpu::flags::SourceFormat;
use crate::gpu::limits::MAX_TILE_AREA;
use crate::gpu::records::PackedEdgePixel;
use crate::gpu::tiling::Tile;
use crate::options::contour::{Candidates, Options};

/// `describe` gives the requirement on `name`, and the value received.
pub fn require(is_met: bool, name: &'static str, describe: impl FnOnce() -> String) -> Result<()> {
    if is_met { Ok(()) } else { Err(Error::Unsuitable { what: name, needs: describe() }) }
}

pub fn check_options(options: &Options) -> Result<()> {
    options.validate()?;
    let Options { candidates, close_gaps, .. } = *options;
    require(candidates == Candidates::Canny && !close_gaps, "Recorder::record", || {
        format!(
            "candidates = Canny and close_gaps = false; got candidates = {candidates:?}, \
             close_gaps = {close_gaps}"
        )
    })
}

/// Returns the image as one tile.
pub fn check_image_size(device: &wgpu::Device, width: u32, height: u32) -> Result<Tile> {
    let limits = device.limits();
    let max_binding_size = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
    let max_edge_count = max_binding_size / size_of::<PackedEdgePixel>() as u64;
    let max_area = max_edge_count.min(MAX_TILE_AREA as u64) as usize;
    let max_side = limits.max_texture_dimension_2d;
    let tile = Tile::from_image_size([width as usize, height as usize]);
    let has_valid_sides = [width, height].iter().all(|side| (1..=max_side).contains(side));
    require(has_valid_sides && tile.fits_within(max_area), "the image", || {
        format!("sides from 1 to {max_side} and at most {max_area} pixels; got {width}×{height}")
    })?;
    Ok(tile)
}

pub fn check_texture(
    name: &'static str,
    texture: &wgpu::Texture,
    usage: TextureUsages,
) -> Result<()> {
    let dimension = texture.dimension();
    let layer_count = texture.depth_or_array_layers();
    let sample_count = texture.sample_count();
    let is_2d = dimension == wgpu::TextureDimension::D2 && layer_count == 1 && sample_count == 1;
    require(is_2d, name, || {
        format!(
            "dimension = D2, depth_or_array_layers = 1 and sample_count = 1; got {dimension:?}, \
             {layer_count} and {sample_count}"
        )
    })?;
    require(texture.usage().contains(usage), name, || {
        format!("the usage {usage:?}; got {:?}", texture.usage())
    })
}

pub fn check_storage_buffer(name: &'static str, buffer: &wgpu::Buffer, size: usize) -> Result<()> {
    require(buffer.usage().contains(BufferUsages::STORAGE), name, || {
        format!("the usage STORAGE; got {:?}", buffer.usage())
    })?;
    require(buffer.size() >= size as u64, name, || {
        format!("at least {size} bytes; got {}", buffer.size())
    })
}

/// Also checks that the shaders can read `input`.
pub fn get_source_format(input: &wgpu::Texture) -> Result<SourceFormat> {
    use TextureFormat::*;
    let name = "the input texture";
    check_texture(name, input, TextureUsages::TEXTURE_BINDING)?;
    match input.format() {
        Rgba8Unorm | Bgra8Unorm => Ok(SourceFormat::HAS_ALPHA),
        Rgba8UnormSrgb | Bgra8UnormSrgb => Ok(SourceFormat::HAS_ALPHA | SourceFormat::IS_SRGB),
        R8Unorm => Ok(SourceFormat::IS_GREY),
        Rgba16Float | Rgba32Float => Ok(SourceFormat::HAS_ALPHA | SourceFormat::IS_FLOAT),
        R16Float | R32Float => Ok(SourceFormat::IS_GREY | SourceFormat::IS_FLOAT),
        format => Err(Error::Unsuitable {
            what: name,
            needs: format!(
                "an 8-bit normalized RGBA, BGRA or R format, or a 16-bit or 32-bit float RGBA or R \
                 format; got {format:?}"
            ),
        }),
    }
}
