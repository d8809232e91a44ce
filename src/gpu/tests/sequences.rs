//! Enumerates the sequences that the three clients can run.

use crate::gpu::buffers::LogicalBuffer;
use crate::gpu::flags::SourceFormat;
use crate::gpu::segments::{MAX_ENDPOINT_COUNT, MAX_GRID_CELL_COUNT};
use crate::gpu::sequence::{Sequence, TileInputs, TileMode, Transfer};
use crate::gpu::tables::TableLayout;
use crate::gpu::tiling::Tile;
use crate::options::contour::{Grouping, Method, Options, Prefilter};
use crate::options::temporal::Statistics;
use crate::plan::Plan;

/// Consecutive sequences on one set of scratch buffers, whose contents are undefined at the start.
pub type Run = Vec<Sequence>;

/// A plan for each combination of the options that select stages.
fn enumerate_plans() -> Vec<Plan> {
    let mut plans = Vec::new();
    for method in [Method::Canny, Method::Em, Method::Fused] {
        for grouping in [Grouping::Chain, Grouping::Pixel] {
            for prefilter in [Prefilter::Gaussian, Prefilter::Median, Prefilter::Adaptive] {
                let options = Options { method, grouping, prefilter, ..Options::default() };
                plans.push(Plan::new(options, 1, None));
            }
        }
    }
    plans
}

pub fn enumerate_runs(tile_size: [usize; 2]) -> Vec<Run> {
    let tile = Tile::from_image_size(tile_size);
    let mut runs = vec![vec![
        Sequence::for_level_lines(&tile),
        Sequence::for_endpoint_search(1, 1),
        Sequence::for_level_lines(&tile),
        Sequence::for_endpoint_search(MAX_ENDPOINT_COUNT, MAX_GRID_CELL_COUNT),
    ]];
    for plan in enumerate_plans() {
        runs.extend(enumerate_recordings(&plan, &tile));
        for (has_grey_bytes, channel_count) in [(true, 1), (false, 1), (false, 3)] {
            for has_candidate_mask in [false, true] {
                for has_missing_pixels in [false, true] {
                    let inputs = TileInputs {
                        has_grey_bytes,
                        channel_count,
                        has_candidate_mask,
                        has_missing_pixels,
                    };
                    runs.extend(enumerate_tile_runs(&plan, &tile, inputs));
                }
            }
        }
    }
    runs
}

/// A first frame and a second one, which reads the temporal state of the first.
fn enumerate_recordings(plan: &Plan, tile: &Tile) -> Vec<Run> {
    let table_size = TableLayout::new(plan).size;
    let mut runs = Vec::new();
    for statistics in [Statistics::PerFrame, Statistics::Fixed] {
        for format in (0..=SourceFormat::all().bits()).filter_map(SourceFormat::from_bits) {
            let frames = [true, false].map(|is_first| {
                Sequence::for_recording(plan, tile, statistics.into(), format, table_size, is_first)
            });
            runs.push(frames.into());
        }
    }
    runs
}

/// Each scoring sequence runs twice, as it does when its readback is too small.
fn enumerate_tile_runs(plan: &Plan, tile: &Tile, inputs: TileInputs) -> Vec<Run> {
    use TileMode::*;
    let build_run = |modes: &[TileMode], is_traced: bool| {
        let mut run = Vec::new();
        for &mode in modes {
            let mut sequence = Sequence::for_tile(plan, tile, Default::default(), inputs, mode);
            let capacity = if mode.scores_edges() { tile.area() } else { 0 };
            sequence.set_tile_readbacks(capacity, is_traced && mode.scores_edges());
            run.push(sequence);
        }
        // `Submitter` uploads the tables once per plan.
        let table_size = TableLayout::new(plan).size;
        run[0].uploads.insert(0, Transfer::from_start(LogicalBuffer::Tables, table_size));
        run
    };
    let mut runs = vec![build_run(&[Classify, Classify], false)];
    for is_traced in [false, true] {
        runs.push(build_run(&[Score, Score], is_traced));
        runs.push(build_run(&[CountFirst, CountNext, ScoreCounted, ScoreCounted], is_traced));
    }
    runs
}
