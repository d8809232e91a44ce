//! The outputs of a recording.

use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::validation::{check_image_size, check_storage_buffer, check_texture, require};
use crate::base::error::Result;
use crate::gpu::records::{CONTOUR_TEXTURE_FORMAT, ContourPixel, DRAW_ARGUMENTS_BYTES};
use crate::gpu::resources::{create_buffer, create_texture};

/// The outputs of a recording. Any field can be a resource of your own.
#[derive(Debug, Clone)]
pub struct Targets {
    /// The input's size, in [`Targets::FORMAT`], with `STORAGE_BINDING`. Red and alpha are
    /// [`Raster::Binary`](crate::Raster::Binary), green is [`Raster::Soft`](crate::Raster::Soft),
    /// and blue is the direction, where 256 is π.
    pub texture: wgpu::Texture,
    /// A [`ContourPixel`] per contour pixel, in raster order. It needs `STORAGE`, and capacity for
    /// every pixel of the image.
    pub pixels: wgpu::Buffer,
    /// Arguments for `draw_indirect`: 4 vertices, and an instance for each of `pixels`. It needs
    /// `STORAGE`, and 16 bytes.
    pub draw_arguments: wgpu::Buffer,
}

impl Targets {
    /// The texture's format.
    pub const FORMAT: TextureFormat = CONTOUR_TEXTURE_FORMAT;

    /// Targets for images of one size, which can be sampled, drawn from and copied.
    ///
    /// # Errors
    ///
    /// [`Error::Unsuitable`](crate::Error::Unsuitable) if the size exceeds the device's limits.
    pub fn new(device: &wgpu::Device, width: u32, height: u32) -> Result<Self> {
        check_image_size(device, width, height)?;
        let texture_usage = TextureUsages::STORAGE_BINDING
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC;
        let buffer_usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        Ok(Self {
            texture: create_texture(device, [width, height], Self::FORMAT, texture_usage),
            pixels: create_buffer(
                device,
                "gestalt contour pixels",
                compute_pixel_buffer_size(width, height),
                buffer_usage | BufferUsages::VERTEX,
            ),
            draw_arguments: create_buffer(
                device,
                "gestalt draw arguments",
                DRAW_ARGUMENTS_BYTES,
                buffer_usage | BufferUsages::INDIRECT,
            ),
        })
    }

    pub(super) fn check_for_input(&self, input: &wgpu::Texture) -> Result<()> {
        let texture = &self.texture;
        let name = "targets.texture";
        check_texture(name, texture, TextureUsages::STORAGE_BINDING)?;
        require(texture.format() == Self::FORMAT, name, || {
            format!("the format {:?}; got {:?}", Self::FORMAT, texture.format())
        })?;
        require(texture.size() == input.size(), name, || {
            let [expected, actual] =
                [input, texture].map(|texture| format!("{}×{}", texture.width(), texture.height()));
            format!("the input's size, {expected}; got {actual}")
        })?;
        require(texture != input, name, || "a separate texture; got the input".into())?;

        let pixel_buffer_size = compute_pixel_buffer_size(input.width(), input.height());
        check_storage_buffer("targets.pixels", &self.pixels, pixel_buffer_size)?;
        let name = "targets.draw_arguments";
        check_storage_buffer(name, &self.draw_arguments, DRAW_ARGUMENTS_BYTES)?;
        require(self.draw_arguments != self.pixels, name, || {
            "a separate buffer; got targets.pixels".into()
        })
    }
}

/// In bytes.
pub fn compute_pixel_buffer_size(width: u32, height: u32) -> usize {
    width as usize * height as usize * size_of::<ContourPixel>()
}
