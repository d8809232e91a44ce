//! The external resources of bind group 1, and the binding types of both groups.

use wgpu::{BindingResource, BindingType, BufferBindingType};

use super::buffers::{Allocation, LogicalBuffer, Workload};
use super::records::{CONTOUR_TEXTURE_FORMAT, ContourPixel, DRAW_ARGUMENTS_BYTES};

/// A resource that is bound anew for each recording. Its discriminant is its binding number,
/// `*_BINDING` in WGSL.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExternalBinding {
    SourceTexture,
    SrgbCodes,
    ContourTexture,
    ContourPixels,
    DrawArguments,
}

impl ExternalBinding {
    pub const ALL: &[Self] = &[
        Self::SourceTexture,
        Self::SrgbCodes,
        Self::ContourTexture,
        Self::ContourPixels,
        Self::DrawArguments,
    ];

    pub fn binding_type(self) -> BindingType {
        let view_dimension = wgpu::TextureViewDimension::D2;
        let storage = BufferBindingType::Storage { read_only: false };
        match self {
            Self::SourceTexture | Self::SrgbCodes => BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Float { filterable: false },
                view_dimension,
                multisampled: false,
            },
            Self::ContourTexture => BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format: CONTOUR_TEXTURE_FORMAT,
                view_dimension,
            },
            Self::ContourPixels => describe_buffer(storage, size_of::<ContourPixel>()),
            Self::DrawArguments => describe_buffer(storage, DRAW_ARGUMENTS_BYTES),
        }
    }
}

/// The resource for each [`ExternalBinding`].
#[derive(Debug)]
pub struct ExternalResources<'a> {
    pub source_texture: wgpu::TextureView,
    pub srgb_codes: wgpu::TextureView,
    pub contour_texture: wgpu::TextureView,
    pub contour_pixels: wgpu::BufferBinding<'a>,
    pub draw_arguments: wgpu::BufferBinding<'a>,
}

impl ExternalResources<'_> {
    pub fn get_resource(&self, binding: ExternalBinding) -> BindingResource<'_> {
        match binding {
            ExternalBinding::SourceTexture => BindingResource::TextureView(&self.source_texture),
            ExternalBinding::SrgbCodes => BindingResource::TextureView(&self.srgb_codes),
            ExternalBinding::ContourTexture => BindingResource::TextureView(&self.contour_texture),
            ExternalBinding::ContourPixels => BindingResource::Buffer(self.contour_pixels.clone()),
            ExternalBinding::DrawArguments => BindingResource::Buffer(self.draw_arguments.clone()),
        }
    }
}

impl LogicalBuffer {
    pub fn binding_type(self) -> BindingType {
        let buffer_type = match self.allocation() {
            Allocation::Uniform => BufferBindingType::Uniform,
            allocation => {
                BufferBindingType::Storage { read_only: allocation == Allocation::Tables }
            }
        };
        describe_buffer(buffer_type, self.compute_size(&Workload::MIN))
    }
}

fn describe_buffer(ty: BufferBindingType, min_size: usize) -> BindingType {
    let min_binding_size = wgpu::BufferSize::new(min_size as u64);
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size }
}
