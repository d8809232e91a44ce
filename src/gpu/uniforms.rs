//! The uniforms. WGSL declares structs of the same names.
//!
//! Fields are in order of falling WGSL alignment, so a scalar can be appended with no padding.

use bytemuck::{Pod, Zeroable};

use super::flags::Modes;
use super::limits::MAX_KERNEL_TAPS;
use super::tables::TableOffsets;
use super::tiling::Tile;
use crate::base::fixed_point::Q15_ONE;
use crate::model::endpoint_search::EndpointSearch;
use crate::options::temporal::Steadiness;
use crate::plan::Plan;
use crate::plan::resampling::{RESAMPLING_TAPS, resampling_weights};

/// The uniform of the contour stages.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Parameters {
    /// By distance from the centre: the smoothing weight, the derivative weight, and padding.
    pub kernel_weights: [[i32; 4]; MAX_KERNEL_TAPS],
    /// [`Plan::tangents`], padded with [`Q15_ONE`].
    pub tangents: [i32; 4],
    /// The fields of [`Plan::scale_weights`], flattened.
    pub quantile_weights: [u32; 4],
    pub step_weights: [u32; 4],
    /// The fields of the [`Tile`].
    pub size: [u32; 2],
    pub origin: [u32; 2],
    pub core_start: [u32; 2],
    pub core_end: [u32; 2],
    /// The position of the last cell in the pyramid's first octave.
    pub last_cell: [u32; 2],
    /// For 8-bit grey input: the keys of the lowest and the highest level.
    pub byte_range: [u32; 2],
    pub pitch: u32,
    /// The offset of a channel's prefiltered levels, in words. It is 0 if no prefilter stage runs.
    pub filtered_offset: u32,
    /// The bits of [`Modes`].
    pub modes: u32,
    /// The bits of the input texture's [`SourceFormat`](super::flags::SourceFormat).
    pub source_format: u32,
    /// The bit of a classification that puts an edge into the output list.
    pub output_bit: u32,
    pub scale: u32,
    pub kernel_radius: u32,
    /// 1 if the kernel is centred between pixels.
    pub kernel_shift: u32,
    /// [`Plan::fill_distance`].
    pub fill_distance: u32,
    /// [`Plan::reflection_depth`].
    pub reflection_depth: u32,
    pub bin_count: u32,
    pub mask_side: u32,
    /// Canny's thresholds, as Q15 fractions of the gradient scale.
    pub low_fraction: u32,
    pub high_fraction: u32,
    /// With [`Modes::SMOOTHS_STATISTICS`]: `average += (current - average) / ema_divisor`.
    pub ema_divisor: u32,
    /// With [`Modes::IS_ROBUST`]: the fields of [`Plan::range_margin`].
    pub span_factor: u32,
    pub roughness_factor: u32,
    /// The fields of [`Plan::channel_weights`].
    pub grey_weight: u32,
    pub luma_weight: u32,
    pub chroma_weight: u32,
    /// The fields of [`Plan::refinement_limits`].
    pub max_bridge_length: u32,
    pub max_spur_length: u32,
    pub max_branch_length: u32,
    pub endpoint_factor: u32,
    /// The fields of [`Plan::chain_thresholds`].
    pub smoothing_steps: u32,
    pub min_run_length: u32,
    pub low_strength: u32,
    pub high_strength: u32,
    /// The fields of [`TableOffsets`].
    pub logistic_offset: u32,
    pub directions_offset: u32,
    pub network_offset: u32,
    pub prior_offset: u32,
    pub entropy_offset: u32,
}

impl Parameters {
    /// The fields that describe the input and the output are 0, for the caller to set.
    pub fn new(
        plan: &Plan,
        table_offsets: TableOffsets,
        tile: &Tile,
        steadiness: Steadiness,
        modes: Modes,
    ) -> Self {
        let Plan { options, kernel, refinement_limits, chain_thresholds, .. } = plan;
        debug_assert!(kernel.radius() < MAX_KERNEL_TAPS);
        let mut kernel_weights = [[0; 4]; MAX_KERNEL_TAPS];
        for (tap, weights) in kernel_weights.iter_mut().enumerate().take(kernel.radius() + 1) {
            weights[0] = kernel.smoothing[tap].into();
            weights[1] = kernel.derivative[tap].into();
        }
        let scale_weights = plan.scale_weights.as_flattened();
        let has_filtered_plane = options.prefilter.is_nonlinear();
        Self {
            kernel_weights,
            tangents: std::array::from_fn(|index| {
                plan.tangents.get(index).map_or(Q15_ONE as i32, |&tangent| tangent.into())
            }),
            size: to_u32_pair(tile.size),
            origin: to_u32_pair(tile.origin),
            core_start: to_u32_pair(tile.core_start),
            core_end: to_u32_pair(tile.core_end),
            last_cell: to_u32_pair(tile.size).map(|side| (side - 1) / (2 * plan.scale)),
            byte_range: [0; 2],
            quantile_weights: std::array::from_fn(|index| scale_weights[index].quantile),
            step_weights: std::array::from_fn(|index| scale_weights[index].step),
            pitch: tile.pitch() as u32,
            filtered_offset: if has_filtered_plane { tile.area() as u32 / 2 } else { 0 },
            modes: modes.bits(),
            source_format: 0,
            output_bit: 0,
            scale: plan.scale,
            kernel_radius: kernel.radius() as u32,
            kernel_shift: kernel.shift as u32,
            fill_distance: plan.fill_distance() as u32,
            reflection_depth: plan.reflection_depth() as u32,
            bin_count: options.bins,
            mask_side: options.mask_side,
            low_fraction: plan.low_fraction,
            high_fraction: plan.high_fraction,
            ema_divisor: steadiness.ema_divisor(),
            span_factor: plan.range_margin.map_or(0, |margin| margin.span_factor),
            roughness_factor: plan.range_margin.map_or(0, |margin| margin.roughness_factor),
            grey_weight: plan.channel_weights.grey,
            luma_weight: plan.channel_weights.luma,
            chroma_weight: plan.channel_weights.chroma,
            max_bridge_length: refinement_limits.max_bridge_length,
            max_spur_length: refinement_limits.max_spur_length,
            max_branch_length: refinement_limits.max_branch_length,
            endpoint_factor: refinement_limits.endpoint_factor,
            smoothing_steps: chain_thresholds.smoothing_steps,
            min_run_length: chain_thresholds.min_length,
            low_strength: chain_thresholds.low_threshold,
            high_strength: chain_thresholds.high_threshold,
            logistic_offset: table_offsets.logistic,
            directions_offset: table_offsets.directions,
            network_offset: table_offsets.network,
            prior_offset: table_offsets.prior,
            entropy_offset: table_offsets.entropy,
        }
    }
}

/// The uniform of the line detector's stages.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LineParameters {
    /// [`resampling_weights`] by phase and then by tap, each padded to 16 bytes.
    pub weights: [[i32; 4]; 4 * RESAMPLING_TAPS],
    /// The fields of the [`Tile`].
    pub size: [u32; 2],
    pub pitch: u32,
}

impl LineParameters {
    pub fn new(tile: &Tile) -> Self {
        let weights = resampling_weights().as_flattened();
        Self {
            weights: std::array::from_fn(|index| [weights[index].into(), 0, 0, 0]),
            size: to_u32_pair(tile.size),
            pitch: tile.pitch() as u32,
        }
    }
}

/// The uniform of the endpoint search: the scalars of an [`EndpointSearch`].
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SearchParameters {
    pub grid_size: [u32; 2],
    pub endpoint_count: u32,
    pub max_distance: i32,
    pub position_tolerance: i32,
    pub angle_tolerance: u32,
}

impl SearchParameters {
    pub fn new(search: &EndpointSearch) -> Self {
        Self {
            grid_size: to_u32_pair(search.grid.size),
            endpoint_count: search.endpoints.len() as u32,
            max_distance: search.limits.max_distance,
            position_tolerance: search.limits.position_tolerance,
            angle_tolerance: search.limits.angle_tolerance,
        }
    }
}

fn to_u32_pair(pair: [usize; 2]) -> [u32; 2] {
    pair.map(|value| value as u32)
}
