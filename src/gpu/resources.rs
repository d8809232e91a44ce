//! Creates buffers and textures.

use wgpu::{BufferUsages, TextureFormat, TextureUsages};

pub const UPLOAD_USAGE: BufferUsages = BufferUsages::MAP_WRITE.union(BufferUsages::COPY_SRC);
pub const READBACK_USAGE: BufferUsages = BufferUsages::MAP_READ.union(BufferUsages::COPY_DST);

pub fn create_buffer(
    device: &wgpu::Device,
    label: &str,
    size: usize,
    usage: BufferUsages,
) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: size as u64,
        usage,
        mapped_at_creation: false,
    })
}

/// An upload or readback buffer that grows on demand.
#[derive(Debug)]
pub struct TransferBuffer(wgpu::Buffer);

impl TransferBuffer {
    const LABEL: &str = "gestalt transfer";

    pub fn new(device: &wgpu::Device, usage: BufferUsages) -> Self {
        Self(create_buffer(device, Self::LABEL, wgpu::COPY_BUFFER_ALIGNMENT as usize, usage))
    }

    /// A buffer of at least `size` bytes. Growing discards the contents.
    pub fn reserve(&mut self, device: &wgpu::Device, size: usize) -> &wgpu::Buffer {
        if self.0.size() < size as u64 {
            self.0 = create_buffer(device, Self::LABEL, size.next_power_of_two(), self.0.usage());
        }
        &self.0
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.0
    }
}

pub fn create_texture(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("gestalt"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}
