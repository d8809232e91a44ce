//! Every sequence of transfers and stages that runs on the device. It needs no device to build one,
//! so tests/lifetimes.rs can check them all.

use super::buffers::{LogicalBuffer, Workload};
use super::dispatch::Stage;
use super::flags::{Modes, SourceFormat};
use super::records::{PackedEdgePixel, Summary};
use super::stages;
use super::tiling::Tile;
use super::uniforms::{LineParameters, Parameters, SearchParameters};
use crate::options::contour::{Grouping, Prefilter, Tau};
use crate::options::temporal::{Statistics, Steadiness};
use crate::plan::Plan;
use crate::plan::refinement::{TOPOLOGY_PASSES, TopologyPass};

/// The planes that a trace reads back, in order.
pub const TRACED_PLANES: [LogicalBuffer; 4] = [
    LogicalBuffer::Levels,
    LogicalBuffer::Gradients,
    LogicalBuffer::MagnitudeBins,
    LogicalBuffer::OrientationCodes,
];

/// A copy between the host and a byte range of a logical buffer.
#[derive(Debug, Clone, Copy)]
pub struct Transfer {
    pub buffer: LogicalBuffer,
    pub offset: usize,
    pub size: usize,
}

impl Transfer {
    pub fn from_start(buffer: LogicalBuffer, size: usize) -> Self {
        Self { buffer, offset: 0, size }
    }
}

pub fn sum_sizes(transfers: &[Transfer]) -> usize {
    transfers.iter().map(|transfer| transfer.size).sum()
}

/// The work on one tile of an image in host memory.
///
/// Thresholds depend on the whole image, so an image of several tiles needs two passes: one that
/// counts magnitudes, and one that scores.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TileMode {
    /// Clears the histogram, and adds the tile to it.
    CountFirst,
    /// Adds the tile to the histogram.
    CountNext,
    /// Scores the tile's edges, with the histogram of the first pass.
    ScoreCounted,
    /// Scores the edges of a whole image.
    Score,
    /// Scores and classifies the candidates of a whole image.
    Classify,
}

impl TileMode {
    pub fn scores_edges(self) -> bool {
        !matches!(self, Self::CountFirst | Self::CountNext)
    }
}

/// What the host uploads for a tile, besides the uniform.
#[derive(Debug, Clone, Copy)]
pub struct TileInputs {
    /// 8-bit grey samples, in place of normalized levels.
    pub has_grey_bytes: bool,
    pub channel_count: usize,
    pub has_candidate_mask: bool,
    pub has_missing_pixels: bool,
}

/// The last four fields run in order.
#[derive(Debug, Clone)]
pub struct Sequence {
    pub tile_size: [usize; 2],
    pub workload: Workload,
    pub modes: Modes,
    pub uploads: Vec<Transfer>,
    pub clears: Vec<LogicalBuffer>,
    pub stages: Vec<&'static Stage>,
    pub readbacks: Vec<Transfer>,
}

impl Sequence {
    fn new(tile_size: [usize; 2], workload: Workload) -> Self {
        Self {
            tile_size,
            workload,
            modes: Modes::empty(),
            uploads: Vec::new(),
            clears: Vec::new(),
            stages: Vec::new(),
            readbacks: Vec::new(),
        }
    }

    /// From texture to texture. It uploads everything that it reads, except the temporal state.
    pub fn for_recording(
        plan: &Plan,
        tile: &Tile,
        steadiness: Steadiness,
        format: SourceFormat,
        table_size: usize,
        resets_state: bool,
    ) -> Self {
        let uses_colour = plan.uses_colour() && !format.contains(SourceFormat::IS_GREY);
        let channel_count = if uses_colour { 3 } else { 1 };
        let mut sequence = Self::for_contours(plan, tile, channel_count, steadiness);
        sequence.modes |= Modes::LINKS_ON_DEVICE;
        sequence.modes.set(Modes::USES_COLOUR, uses_colour);
        sequence.push_upload(LogicalBuffer::Tables, table_size);
        sequence.clears.extend([LogicalBuffer::IntensityStatistics, LogicalBuffer::Histogram]);
        if resets_state {
            sequence.clears.push(LogicalBuffer::Summary);
        }
        sequence.push_range_reduction(format);
        sequence.stages.push(stages::TEXTURE_NORMALIZATION);
        if format.contains(SourceFormat::IS_FLOAT) {
            sequence.modes |= Modes::HAS_MISSING_PIXELS;
            sequence.stages.push(stages::FILL);
        }
        sequence.push_gradient(plan);
        sequence.stages.push(stages::HISTOGRAM);
        sequence.push_scoring(plan);
        sequence.push_classification(plan);
        sequence.stages.push(stages::TARGET_OUTPUT);
        sequence
    }

    /// From host memory. The plan's tables must be on the device already. It has no readbacks until
    /// [`Self::set_tile_readbacks`].
    pub fn for_tile(
        plan: &Plan,
        tile: &Tile,
        steadiness: Steadiness,
        inputs: TileInputs,
        mode: TileMode,
    ) -> Self {
        let area = tile.area();
        let mut sequence = Self::for_contours(plan, tile, inputs.channel_count, steadiness);
        sequence.modes.set(Modes::LINKS_ON_DEVICE, mode == TileMode::Classify);
        sequence.push_upload(LogicalBuffer::Summary, size_of::<Summary>());
        if inputs.has_candidate_mask {
            sequence.modes |= Modes::HAS_CANDIDATE_MASK;
            sequence.push_upload(LogicalBuffer::CandidateMask, area);
        }
        if inputs.has_missing_pixels {
            sequence.modes |= Modes::HAS_MISSING_PIXELS;
            sequence.push_upload(LogicalBuffer::ExcludedPixels, area);
        }
        if inputs.has_grey_bytes {
            sequence.push_upload(LogicalBuffer::GreyBytes, area);
            sequence.stages.push(stages::BYTE_NORMALIZATION);
        } else {
            sequence.uploads.extend((0..inputs.channel_count).map(|channel| Transfer {
                buffer: LogicalBuffer::Levels,
                offset: 4 * area * channel,
                size: 2 * area,
            }));
        }
        if !matches!(mode, TileMode::CountNext | TileMode::ScoreCounted) {
            sequence.clears.push(LogicalBuffer::Histogram);
        }
        sequence.push_gradient(plan);
        if mode != TileMode::ScoreCounted {
            sequence.stages.push(stages::HISTOGRAM);
        }
        if mode.scores_edges() {
            sequence.push_scoring(plan);
        }
        if mode == TileMode::Classify {
            sequence.push_classification(plan);
            sequence.stages.push(stages::CANDIDATE_OUTPUT);
        }
        sequence
    }

    /// Reads back the summary, `capacity` entries of the output list, and if `is_traced` the first
    /// channel of the [`TRACED_PLANES`].
    pub fn set_tile_readbacks(&mut self, capacity: usize, is_traced: bool) {
        let mut list = LogicalBuffer::Edges;
        if self.modes.contains(Modes::LINKS_ON_DEVICE) {
            list = LogicalBuffer::CandidateList;
            self.workload.candidate_capacity = capacity;
        }
        self.readbacks = vec![
            Transfer::from_start(LogicalBuffer::Summary, size_of::<Summary>()),
            Transfer::from_start(list, capacity * size_of::<PackedEdgePixel>()),
        ];
        if is_traced {
            let one_channel = Workload { channel_count: 1, ..self.workload };
            for plane in TRACED_PLANES {
                self.readbacks.push(Transfer::from_start(plane, plane.compute_size(&one_channel)));
            }
        }
    }

    pub fn for_level_lines(tile: &Tile) -> Self {
        let workload = Workload { line_area: tile.area(), ..Workload::MIN };
        let mut sequence = Self::new(tile.size, workload);
        sequence.push_upload(LogicalBuffer::LineParameters, size_of::<LineParameters>());
        sequence.uploads.push(sequence.transfer_whole(LogicalBuffer::LineLevels));
        sequence.stages.push(stages::LEVEL_LINES);
        sequence.readbacks.push(sequence.transfer_whole(LogicalBuffer::LineGradients));
        sequence
    }

    pub fn for_endpoint_search(endpoint_count: usize, grid_cell_count: usize) -> Self {
        let workload = Workload { endpoint_count, grid_cell_count, ..Workload::MIN };
        let mut sequence = Self::new([0, 0], workload);
        sequence.push_upload(LogicalBuffer::SearchParameters, size_of::<SearchParameters>());
        sequence.uploads.push(sequence.transfer_whole(LogicalBuffer::CellStarts));
        sequence.uploads.push(sequence.transfer_whole(LogicalBuffer::Endpoints));
        sequence.stages.push(stages::ENDPOINT_SEARCH);
        sequence.readbacks.push(sequence.transfer_whole(LogicalBuffer::RowEnds));
        sequence
    }

    /// The start of every contour sequence.
    fn for_contours(
        plan: &Plan,
        tile: &Tile,
        channel_count: usize,
        steadiness: Steadiness,
    ) -> Self {
        let workload = Workload {
            area: tile.area(),
            channel_count,
            has_pyramid: plan.is_fused(),
            ..Workload::MIN
        };
        let mut sequence = Self::new(tile.size, workload);
        sequence.modes.set(Modes::RUNS_MASKS, plan.runs_masks());
        sequence.modes.set(Modes::TAU_IS_MEAN, plan.options.tau == Tau::Mean);
        sequence.modes.set(Modes::SMOOTHS_STATISTICS, steadiness.ema_divisor() > 0);
        sequence.modes.set(Modes::FIXES_STATISTICS, steadiness.statistics == Statistics::Fixed);
        sequence.modes.set(Modes::IS_ROBUST, plan.is_robust());
        sequence.push_upload(LogicalBuffer::Parameters, size_of::<Parameters>());
        sequence
    }

    fn transfer_whole(&self, buffer: LogicalBuffer) -> Transfer {
        Transfer::from_start(buffer, buffer.compute_size(&self.workload))
    }

    fn push_upload(&mut self, buffer: LogicalBuffer, size: usize) {
        self.uploads.push(Transfer::from_start(buffer, size));
    }

    fn push_range_reduction(&mut self, format: SourceFormat) {
        if format.contains(SourceFormat::IS_FLOAT) {
            self.stages.push(stages::EXPONENT_REDUCTION);
            if self.modes.contains(Modes::IS_ROBUST) {
                self.stages.extend([stages::FLOAT_GRID, stages::QUANTILES, stages::EXPONENT_LIMIT]);
            }
        }
        self.stages.push(stages::OPAQUE_RANGE);
        if format.contains(SourceFormat::HAS_ALPHA) {
            self.stages.push(stages::TRANSLUCENT_RANGE);
        }
        self.stages.extend([stages::FIXED_POINT_GRID, stages::QUANTILES, stages::RANGE]);
    }

    /// From levels to gradients. The kernel includes the Gaussian prefilter.
    fn push_gradient(&mut self, plan: &Plan) {
        match plan.options.prefilter {
            Prefilter::Median => self.stages.push(stages::MEDIAN),
            Prefilter::Adaptive => self.stages.push(stages::ADAPTIVE),
            _ => {}
        }
        self.stages.push(stages::GRADIENT);
    }

    /// From gradients and the whole image's histogram to scored edges.
    fn push_scoring(&mut self, plan: &Plan) {
        self.stages.extend([stages::THRESHOLDS, stages::SUPPRESSION]);
        if !self.modes.contains(Modes::HAS_CANDIDATE_MASK) {
            self.stages.extend(TOPOLOGY_PASSES.into_iter().flat_map(|pass| match pass {
                TopologyPass::Bridging => [stages::THINNING, stages::BRIDGING],
                TopologyPass::Pruning => [stages::THINNING, stages::PRUNING],
            }));
        }
        self.stages.push(stages::COMPACTION);
        if self.modes.contains(Modes::LINKS_ON_DEVICE) {
            self.stages.push(stages::HYSTERESIS);
        }
        self.stages.push(stages::MASK);
        if plan.is_fused() {
            self.stages.push(stages::FIRST_OCTAVE);
            if self.modes.contains(Modes::HAS_MISSING_PIXELS) {
                self.stages.push(stages::REFLECTION);
            }
            self.stages.extend([stages::COARSE_OCTAVES, stages::CUES]);
        }
    }

    /// From scored candidates to classifications, and the block counts of the output list.
    fn push_classification(&mut self, plan: &Plan) {
        self.stages.extend_from_slice(match plan.grouping() {
            Some(Grouping::Chain) => &[stages::CHAINS],
            Some(Grouping::Pixel) => {
                &[stages::POSTERIOR_COPY, stages::PIXEL_RULE, stages::OUTPUT_COUNT]
            }
            _ => &[stages::POSTERIOR_COPY, stages::OUTPUT_COUNT],
        });
    }
}
