//! Every stage, with the size and the buffer accesses of each of its dispatches.
//!
//! `Buffer if MODE` is an access that has an effect only with that flag of [`Modes`].

use super::bindings::ExternalBinding;
use super::buffers::{LogicalBuffer, QUANTILE_COUNT};
use super::dispatch::DispatchSize::*;
use super::dispatch::{Access, Dispatch, Stage};
use super::flags::Modes;
use super::limits::{HISTOGRAM_SIDE, REDUCTION_SIDE, WORKGROUP_SIZE_1D};
use crate::image::normalize::grid::MAX_GRID_SIDE;
use crate::model::endpoint_search::NEIGHBOUR_COUNT;

/// One invocation per position of the grid.
const GRID_WORKGROUP_COUNT: usize = MAX_GRID_SIDE * MAX_GRID_SIDE / WORKGROUP_SIZE_1D as usize;

macro_rules! list_accesses {
    ($($buffer:ident $(if $mode:ident)?),*) => {
        &[$(Access {
            buffer: LogicalBuffer::$buffer,
            required_modes: Modes::empty()$(.union(Modes::$mode))?,
        }),*]
    };
}

macro_rules! declare_stages {
    ($($(#[$documentation:meta])* $stage:ident($name:literal, $module:literal) {
        $($entry_point:ident($size:expr)
            reads [$($reads:tt)*]
            writes [$($writes:tt)*]
            $(external [$($external:ident),+])?;)+
    })+) => {
        $($(#[$documentation])* pub const $stage: &Stage = &Stage {
            name: $name,
            module: $module,
            dispatches: &[$(Dispatch {
                entry_point: stringify!($entry_point),
                size: $size,
                reads: list_accesses!($($reads)*),
                writes: list_accesses!($($writes)*),
                external_bindings: &[$($(ExternalBinding::$external),+)?],
            }),+],
        };)+
        pub const ALL_STAGES: &[&Stage] = &[$($stage),+];
    };
}

declare_stages! {
    EXPONENT_REDUCTION("levels", "contours/range_reduction") {
        reduce_exponents(Squares(REDUCTION_SIDE))
            reads [Parameters, IntensityStatistics] writes [IntensityStatistics]
            external [SourceTexture];
    }
    OPAQUE_RANGE("levels", "contours/range_reduction") {
        reduce_opaque_range(Squares(REDUCTION_SIDE))
            reads [Parameters, IntensityStatistics] writes [IntensityStatistics]
            external [SourceTexture, SrgbCodes];
    }
    TRANSLUCENT_RANGE("levels", "contours/range_reduction") {
        count_tones(Squares(REDUCTION_SIDE))
            reads [Parameters, IntensityStatistics] writes [IntensityStatistics]
            external [SourceTexture, SrgbCodes];
        reduce_translucent_range(Squares(REDUCTION_SIDE))
            reads [Parameters, IntensityStatistics] writes [IntensityStatistics]
            external [SourceTexture, SrgbCodes];
    }
    FLOAT_GRID("levels", "contours/inliers") {
        sample_float_grid(Workgroups(GRID_WORKGROUP_COUNT))
            reads [Parameters, IntensityStatistics] writes [GridKeys]
            external [SourceTexture, SrgbCodes];
    }
    FIXED_POINT_GRID("levels", "contours/inliers") {
        sample_fixed_point_grid(Workgroups(GRID_WORKGROUP_COUNT))
            reads [Parameters, IntensityStatistics] writes [GridKeys]
            external [SourceTexture, SrgbCodes];
    }
    /// It follows each of the two grids.
    QUANTILES("levels", "contours/inliers") {
        select_quantiles(Workgroups(QUANTILE_COUNT)) reads [GridKeys] writes [IntensityStatistics];
        refine_bounds(Workgroups(2))
            reads [GridKeys, IntensityStatistics] writes [IntensityStatistics];
    }
    EXPONENT_LIMIT("levels", "contours/inliers") {
        limit_exponent(Single) reads [IntensityStatistics] writes [IntensityStatistics];
    }
    RANGE("levels", "contours/inliers") {
        compute_range(Single)
            reads [Parameters, IntensityStatistics] writes [IntensityStatistics, Summary];
    }
    TEXTURE_NORMALIZATION("levels", "contours/normalize") {
        normalize_texture(Blocks2d(4))
            reads [Parameters, IntensityStatistics]
            writes [Levels, MissingPixels if HAS_MISSING_PIXELS]
            external [SourceTexture, SrgbCodes];
    }
    BYTE_NORMALIZATION("levels", "contours/normalize") {
        normalize_bytes(Blocks2d(4)) reads [Parameters, GreyBytes] writes [Levels];
    }
    FILL("levels", "contours/fill") {
        classify_missing_pixels(Blocks2d(4))
            reads [Parameters, MissingPixels] writes [ColumnDistances, ExcludedPixels];
        fill_missing_levels(ChannelBlocks2d(4))
            reads [Parameters, Summary, MissingPixels, ColumnDistances, Levels] writes [Levels];
    }
    MEDIAN("prefilter", "contours/median") {
        apply_median_filter(ChannelBlocks2d(2))
            reads [Parameters, Summary, Levels] writes [Levels];
    }
    ADAPTIVE("prefilter", "contours/adaptive") {
        apply_adaptive_filter(ChannelBlocks2d(2))
            reads [Parameters, Summary, Levels] writes [Levels];
    }
    /// Includes the colour combination and the orientation bins.
    GRADIENT("gradient", "contours/gradient") {
        compute_gradients(Bands)
            reads [Parameters, Summary, Levels, Histogram, ExcludedPixels if HAS_MISSING_PIXELS]
            writes [Gradients, MagnitudeBins, Histogram];
    }
    HISTOGRAM("statistics", "contours/statistics") {
        count_magnitudes(Squares(HISTOGRAM_SIDE))
            reads [Parameters, MagnitudeBins, Histogram] writes [Histogram];
    }
    THRESHOLDS("statistics", "contours/statistics") {
        compute_thresholds(Single) reads [Parameters, Tables, Histogram, Summary] writes [Summary];
    }
    SUPPRESSION("suppression", "contours/suppression") {
        suppress_non_maxima(Linear)
            reads [
                Parameters, Gradients, MagnitudeBins, Summary, CandidateMask if HAS_CANDIDATE_MASK
            ]
            writes [OrientationCodes, NmsBits];
    }
    THINNING("thinning", "contours/refinement") {
        remove_corners(Linear) reads [Parameters, MagnitudeBins, NmsBits] writes [NmsBits];
    }
    BRIDGING("thinning", "contours/refinement") {
        bridge_gaps(Linear) reads [Parameters, Summary, MagnitudeBins, NmsBits] writes [NmsBits];
    }
    PRUNING("thinning", "contours/refinement") {
        prune_branches(Linear) reads [Parameters, Summary, MagnitudeBins, NmsBits] writes [NmsBits];
    }
    COMPACTION("compaction", "contours/compaction") {
        count_edges(Linear) reads [Parameters, NmsBits] writes [NmsBits, BlockCounts];
        build_edge_list(Linear)
            reads [Parameters, NmsBits, BlockCounts]
            writes [Edges, Ranks, Summary, Parents if LINKS_ON_DEVICE];
    }
    HYSTERESIS("hysteresis", "contours/hysteresis") {
        unite_edges(Linear)
            reads [Parameters, Summary, MagnitudeBins, Edges, Ranks, Parents]
            writes [Nodes, Parents, CandidateQueue];
        select_candidates(Linear)
            reads [Parameters, Summary, Nodes, Parents, CandidateQueue]
            writes [Edges, Parents, CandidateQueue];
    }
    MASK("mask", "contours/mask") {
        score_edges(Scoring)
            reads [
                Parameters, Tables, TableQuads, Summary, MagnitudeBins, OrientationCodes, Edges,
                CandidateQueue if LINKS_ON_DEVICE
            ]
            writes [Edges];
    }
    FIRST_OCTAVE("pyramid", "fused/pyramid") {
        describe_cells(OctaveCells(0))
            reads [Parameters, Tables, Summary, Levels, MagnitudeBins, OrientationCodes]
            writes [Pyramid];
    }
    REFLECTION("pyramid", "fused/reflection") {
        reflect_cells(OctaveCells(0)) reads [Parameters, MagnitudeBins, Pyramid] writes [Pyramid];
    }
    COARSE_OCTAVES("pyramid", "fused/pyramid") {
        build_octave_1(OctaveCells(1)) reads [Parameters, Pyramid] writes [Pyramid];
        build_octave_2(OctaveCells(2)) reads [Parameters, Pyramid] writes [Pyramid];
        build_octave_3(OctaveCells(3)) reads [Parameters, Pyramid] writes [Pyramid];
        build_octave_4(OctaveCells(4)) reads [Parameters, Pyramid] writes [Pyramid];
    }
    CUES("cues", "fused/cues") {
        fuse_cues(Scoring)
            reads [
                Parameters, Tables, TableQuads, Summary, MagnitudeBins, OrientationCodes, Pyramid,
                Edges, CandidateQueue if LINKS_ON_DEVICE
            ]
            writes [Edges];
    }
    /// Includes the work of [`OUTPUT_COUNT`].
    CHAINS("grouping", "contours/chains") {
        smooth_posteriors(Linear)
            reads [Parameters, Edges, Nodes, CandidateQueue]
            writes [Classifications, Parents, ComponentSizes];
        unite_runs(Linear)
            reads [Parameters, Edges, Nodes, CandidateQueue, Classifications, Parents]
            writes [Parents];
        measure_runs(Linear)
            reads [Parameters, Summary, CandidateQueue, Classifications, Parents, ComponentSizes]
            writes [Parents, ComponentSizes];
        classify_runs(Linear)
            reads [Parameters, Summary, Edges, Classifications, Parents, ComponentSizes]
            writes [Classifications, Parents, BlockCounts];
    }
    POSTERIOR_COPY("grouping", "contours/classification") {
        copy_posteriors(Linear) reads [Parameters, Summary, Edges] writes [Classifications];
    }
    PIXEL_RULE("grouping", "contours/pixel_rule") {
        apply_pixel_rule(Linear)
            reads [Parameters, Tables, Edges, Ranks, CandidateQueue, Classifications]
            writes [Classifications];
    }
    OUTPUT_COUNT("grouping", "contours/classification") {
        count_output(Linear)
            reads [Parameters, Summary, Edges, Classifications] writes [BlockCounts];
    }
    CANDIDATE_OUTPUT("output", "contours/candidate_output") {
        write_candidate_list(Linear)
            reads [Parameters, Summary, Edges, Classifications, BlockCounts]
            writes [CandidateList, Summary];
    }
    TARGET_OUTPUT("output", "contours/target_output") {
        clear_texture(Blocks2d(4)) reads [Parameters] writes [] external [ContourTexture];
        write_contours(Linear)
            reads [Parameters, Summary, Edges, Classifications, BlockCounts] writes []
            external [ContourTexture, ContourPixels, DrawArguments];
    }
    LEVEL_LINES("level lines", "segments/level_lines") {
        resample_columns(Blocks2d(1)) reads [LineParameters, LineLevels] writes [ResampledColumns];
        resample_rows(Blocks2d(1))
            reads [LineParameters, ResampledColumns] writes [ResampledLevels];
        differentiate_blocks(Blocks2d(1))
            reads [LineParameters, ResampledLevels] writes [LineGradients];
    }
    ENDPOINT_SEARCH("row search", "segments/endpoint_search") {
        find_nearest_endpoints(PerEndpoint(1))
            reads [SearchParameters, CellStarts, Endpoints] writes [NearestEndpoints];
        walk_rows(PerEndpoint(NEIGHBOUR_COUNT))
            reads [SearchParameters, Endpoints, NearestEndpoints] writes [RowEnds];
    }
}
