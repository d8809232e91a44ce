//! The passes that turn the output of non-maximum suppression (NMS) into thin, connected curves.
//!
//! NMS leaves staircases along diagonal edges, and gaps at sharp corners and where one edge ends
//! against another. Each pass reads only the result of the previous one, and decides by magnitude
//! rather than by direction, so mirroring or transposing an image does the same to the result.

use crate::options::contour::Method;

/// Lengths stop growing at this kernel radius, in pixels, which bounds the halo of a tile.
const MAX_KERNEL_RADIUS: usize = 24;
/// An endpoint below this multiple of the median magnitude is noise or texture, and gets no bridge
/// unless it reaches the high threshold.
pub const BRIDGING_MEDIAN_FACTOR: u32 = 16;
/// Bridges between the fused method's weak candidates would join texture to its contours.
const FUSED_ENDPOINT_FACTOR: u32 = 8;
/// A junction below this multiple of the median magnitude is not pruned. Most junctions of a
/// photograph are below it, and pruning them all would add a tenth to the time of Canny's detector.
pub const PRUNING_MEDIAN_FACTOR: u32 = 8;
/// The smallest magnitude on a bridge, in 16ths of its endpoint's. It is below the dip around the
/// tip of a 20° corner, and above the valley between two parallel edges.
pub const BRIDGE_SIXTEENTHS: u32 = 11;
/// The directions of the bridges that an endpoint tries, in 45° steps from straight ahead.
pub const BRIDGE_TURNS: [i32; 5] = [0, 1, -1, 2, -2];
/// The position of a branch's length in its key, above the sum of its magnitudes.
pub const BRANCH_LENGTH_SHIFT: u32 = 22;

/// A pass that changes the curves' connections. A thinning pass precedes each.
#[derive(Debug, Clone, Copy)]
pub enum TopologyPass {
    /// Extends each endpoint to the nearest curve ahead of it or beside it.
    Bridging,
    /// Removes short spurs, and one side of each small loop between two junctions.
    Pruning,
}

/// Pruning runs twice, because a loop with a spur has a third junction until the spur is removed.
pub const TOPOLOGY_PASSES: [TopologyPass; 3] =
    [TopologyPass::Bridging, TopologyPass::Pruning, TopologyPass::Pruning];

/// Lengths are in pixels. They grow with the gradient kernel, as the defects do.
#[derive(Debug, Clone, Copy)]
pub struct RefinementLimits {
    /// An edge ends up to 4 σ before a much stronger one.
    pub max_bridge_length: u32,
    pub max_spur_length: u32,
    /// The longer side of a small loop, including the junction at its end.
    pub max_branch_length: u32,
    /// Multiplies the magnitude that an endpoint needs for a bridge.
    pub endpoint_factor: u32,
}

impl RefinementLimits {
    pub fn new(kernel_radius: usize, method: Method) -> Self {
        let radius = kernel_radius.min(MAX_KERNEL_RADIUS) as u32;
        Self {
            max_bridge_length: radius + 1,
            max_spur_length: (2 * radius).div_ceil(3),
            max_branch_length: 2 * radius + 1,
            endpoint_factor: if method == Method::Fused { FUSED_ENDPOINT_FACTOR } else { 1 },
        }
    }

    /// The largest distance, in pixels, over which one magnitude affects NMS and these passes.
    pub fn halo_size(self) -> usize {
        const SUPPRESSION_RADIUS: u32 = 1;
        const THINNING_RADIUS: u32 = 2;
        // A pixel depends on an endpoint or junction, which depends on all its bridges or branches.
        let radii = TOPOLOGY_PASSES.map(|pass| match pass {
            TopologyPass::Bridging => THINNING_RADIUS + 2 * self.max_bridge_length + 1,
            TopologyPass::Pruning => THINNING_RADIUS + 2 * self.max_branch_length + 1,
        });
        (SUPPRESSION_RADIUS + radii.iter().sum::<u32>()) as usize
    }
}
