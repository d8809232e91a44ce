//! The records that the shaders write and the host reads. WGSL declares structs of the same names.

use bytemuck::{Pod, Zeroable};

use crate::base::fixed_point::LOCAL_MAXIMUM_BIT;
use crate::image::normalize::range::IntensitySummary;
use crate::model::edge_pixel::{Classification, EdgePixel};
use crate::model::statistics::{FrameStatistics, Thresholds};
use crate::model::temporal_state::TemporalState;

/// Set beside the bin of an excluded pixel, whose magnitude only suppression reads.
pub const EXCLUDED_BIT: i16 = 0x100;
pub const ORIENTATION_CODE_MASK: u8 = !LOCAL_MAXIMUM_BIT;

/// A bit of [`PackedEdgePixel::state`]: the strength reaches the low threshold.
pub const IN_RUN_BIT: u32 = 1 << 16;
/// The position in [`PackedEdgePixel::state`] of eight bits, one per linked neighbour.
pub const LINKS_SHIFT: u32 = 20;
/// A bit of [`PackedEdgePixel::state`]: hysteresis keeps the edge.
pub const CANDIDATE_BIT: u32 = 1 << 28;
/// A bit of [`PackedEdgePixel::state`]: the candidate is a contour pixel.
pub const CONTOUR_BIT: u32 = 1 << 29;

/// The size of the arguments of `draw_indirect`.
pub const DRAW_ARGUMENTS_BYTES: usize = size_of::<wgpu::util::DrawIndirectArgs>();
pub const CONTOUR_TEXTURE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// The whole-image results.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Summary {
    pub temporal_state: TemporalState,
    pub thresholds: Thresholds,
    /// The host uploads it, except for a texture.
    pub intensity: IntensitySummary,
    /// The length of the edge list.
    pub edge_count: u32,
    /// The length of the list that the host reads: the edges, or the candidates.
    pub output_count: u32,
}

impl Summary {
    pub fn to_statistics(self) -> FrameStatistics {
        FrameStatistics { thresholds: self.thresholds, temporal_state: self.temporal_state }
    }
}

/// An [`EdgePixel`] on the device.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PackedEdgePixel {
    /// Relative to the tile.
    pub position: [u16; 2],
    /// The magnitude and the posterior.
    pub scores: [u16; 2],
    /// The bin, the principal bin, the mask index and the sub-pixel offset.
    pub geometry: [u8; 4],
    /// The strength in the low half, the links and the flags. The edge list has only the links and
    /// [`CANDIDATE_BIT`]; the candidate list has all but the links.
    pub state: u32,
}

impl PackedEdgePixel {
    pub fn to_edge(self, tile_origin: [usize; 2]) -> EdgePixel {
        let [x, y] = [0, 1].map(|axis| tile_origin[axis] as u32 + u32::from(self.position[axis]));
        let [magnitude, posterior] = self.scores;
        let [bin, principal_bin, mask_index, offset] = self.geometry;
        let offset = offset.cast_signed();
        EdgePixel { x, y, magnitude, posterior, bin, principal_bin, mask_index, offset }
    }

    pub fn to_classification(self) -> Classification {
        Classification { strength: self.state as u16, is_contour: self.state & CONTOUR_BIT != 0 }
    }
}

/// One entry of [`Targets::pixels`](crate::Targets::pixels).
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ContourPixel {
    /// The sub-pixel position of the contour. The top-left pixel's centre is (0, 0).
    pub position: [f32; 2],
    /// The column and the row.
    pub pixel: [u16; 2],
    /// [`Pixel::strength`](crate::Pixel::strength), where 32,768 is 1.
    pub strength: u16,
    /// [`Pixel::direction`](crate::Pixel::direction), where 65,536 is π, rounded down.
    pub direction: u16,
}

impl ContourPixel {
    /// The buffer as instances: the position at location 0, the pixel at 1, and the strength and
    /// direction at 2.
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Uint16x2, 2 => Uint16x2],
    };
}
