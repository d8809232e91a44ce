//! Workgroup sizes, which were tuned on an NVIDIA H100, and the size limits that follow from them.

/// Invocations of a two-dimensional workgroup.
pub const WORKGROUP_WIDTH: u32 = 32;
pub const WORKGROUP_HEIGHT: u32 = 8;
/// Invocations of a one-dimensional workgroup.
pub const WORKGROUP_SIZE_1D: u32 = 256;
/// Invocations of a workgroup that runs masks or the network.
pub const SCORING_WORKGROUP_SIZE: u32 = 128;
/// Rows per workgroup of the gradient stage, which has one invocation per column.
pub const BAND_HEIGHT: u32 = 4;
/// Pixels per invocation in the stages that build or read the edge list.
pub const PIXELS_PER_INVOCATION: u32 = 16;
/// Pixels per one-dimensional workgroup in those stages.
pub const PIXELS_PER_BLOCK: usize = (PIXELS_PER_INVOCATION * WORKGROUP_SIZE_1D) as usize;
/// The side, in pixels, of the square that one workgroup adds to the range.
pub const REDUCTION_SIDE: u32 = 64;
/// The side, in pixels, of the square that one workgroup adds to the histogram.
pub const HISTOGRAM_SIDE: u32 = 128;

/// The most pixels in a tile. A list with an edge for each still fits one binding of 128 MiB, which
/// is wgpu's default limit.
pub const MAX_TILE_AREA: usize = 65_535 * 128;
/// The longest side of a tile, in pixels. Coordinates in the edge list have 16 bits.
pub const MAX_TILE_SIDE: usize = 1 << 16;

/// Weights in half of the widest kernel: Gabor at σ = 8 with the Gaussian prefilter, at scale 8.
pub const MAX_KERNEL_TAPS: usize = 290;
/// The size of the largest tables: the fused method with a mask side of 15 and 16 bins.
pub const MAX_TABLE_BYTES: usize = 327_120;
