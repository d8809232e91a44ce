//! The description of a dispatch: its entry point, its size, and the buffers that it accesses.

use super::bindings::ExternalBinding;
use super::buffers::{LogicalBuffer, Workload};
use super::flags::Modes;
use super::limits::{
    BAND_HEIGHT, SCORING_WORKGROUP_SIZE, WORKGROUP_HEIGHT, WORKGROUP_SIZE_1D, WORKGROUP_WIDTH,
};

/// Dispatches of one shader module, which run in order.
#[derive(Debug)]
pub struct Stage {
    /// The name under which the stage is timed.
    pub name: &'static str,
    /// The path under shaders/, without the extension.
    pub module: &'static str,
    pub dispatches: &'static [Dispatch],
}

#[derive(Debug)]
pub struct Dispatch {
    /// Unique among all modules.
    pub entry_point: &'static str,
    pub size: DispatchSize,
    pub reads: &'static [Access],
    pub writes: &'static [Access],
    pub external_bindings: &'static [ExternalBinding],
}

impl Dispatch {
    /// The buffers of bind group 0, each once.
    pub fn collect_buffers(&self) -> Vec<LogicalBuffer> {
        let accesses = self.reads.iter().chain(self.writes);
        let mut buffers: Vec<_> = accesses.map(|access| access.buffer).collect();
        buffers.sort_unstable();
        buffers.dedup();
        buffers
    }
}

#[derive(Debug)]
pub struct Access {
    pub buffer: LogicalBuffer,
    /// Without all of these modes, the shader skips the access or discards the loaded value.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the live range test needs it"))]
    pub required_modes: Modes,
}

/// The mapping from a tile to a number of workgroups.
#[derive(Debug, Clone, Copy)]
pub enum DispatchSize {
    /// One workgroup.
    Single,
    /// This many workgroups, whatever the tile.
    Workgroups(usize),
    /// Two-dimensional workgroups, with this many pixels of a row per invocation.
    Blocks2d(u32),
    /// As `Blocks2d`, with the channel as the z coordinate.
    ChannelBlocks2d(u32),
    /// Two-dimensional workgroups, with one invocation per cell of this octave at scale 1.
    OctaveCells(u32),
    /// One workgroup per [`WORKGROUP_SIZE_1D`] columns and [`BAND_HEIGHT`] rows.
    Bands,
    /// One workgroup per square of this side.
    Squares(u32),
    /// One invocation per `PIXELS_PER_INVOCATION` pixels, or per range of the edge list.
    Linear,
    /// The invocations of `Linear`, in workgroups of [`SCORING_WORKGROUP_SIZE`].
    Scoring,
    /// This many invocations per endpoint.
    PerEndpoint(usize),
}

impl DispatchSize {
    pub fn count_workgroups(self, tile_size: [usize; 2], workload: &Workload) -> [u32; 3] {
        let [width, height] = tile_size.map(|side| side as u32);
        let cover_tile = |x: u32, y: u32, depth| [width.div_ceil(x), height.div_ceil(y), depth];
        let block_count = workload.block_count() as u32;
        match self {
            Self::Single => [1, 1, 1],
            Self::Workgroups(count) => [count as u32, 1, 1],
            Self::Blocks2d(pixels) => cover_tile(pixels * WORKGROUP_WIDTH, WORKGROUP_HEIGHT, 1),
            Self::ChannelBlocks2d(pixels) => {
                let depth = workload.channel_count as u32;
                cover_tile(pixels * WORKGROUP_WIDTH, WORKGROUP_HEIGHT, depth)
            }
            Self::OctaveCells(octave) => {
                let cell_side = 2 << octave;
                cover_tile(cell_side * WORKGROUP_WIDTH, cell_side * WORKGROUP_HEIGHT, 1)
            }
            Self::Bands => cover_tile(WORKGROUP_SIZE_1D, BAND_HEIGHT, 1),
            Self::Squares(side) => cover_tile(side, side, 1),
            Self::Linear => [block_count, 1, 1],
            Self::Scoring => [block_count * (WORKGROUP_SIZE_1D / SCORING_WORKGROUP_SIZE), 1, 1],
            Self::PerEndpoint(invocations) => {
                let invocation_count = (invocations * workload.endpoint_count) as u32;
                [invocation_count.div_ceil(WORKGROUP_SIZE_1D), 1, 1]
            }
        }
    }
}
