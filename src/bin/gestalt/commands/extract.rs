//! `gestalt extract`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use crate::batch::files::{BatchFlags, process_files};
use crate::dataset::contour_map::ContourMap;
use crate::detectors::contours::{CandidateMask, ContourFlags, PolylineFilter};
use crate::exit::ExitStatus;

#[derive(Debug, Args)]
#[command(before_help = "\
Examples:
  gestalt extract photo.jpg -o contours.png
  gestalt extract photo.jpg -o overlay.png --format overlay
  gestalt extract scans/ -o drawings/ --format svg --simplify 0.5 --min-length 20
  gestalt extract photos/ -o contours/ --resume --report log.jsonl")]
pub struct Flags {
    #[command(flatten)]
    batch: BatchFlags,
    #[command(flatten)]
    polyline_filter: PolylineFilter,
    #[command(flatten)]
    contour: ContourFlags,
    /// Take the candidate edges from this image, such as a neural network's output
    #[arg(long, value_name = "FILE", conflicts_with = "candidates", help_heading = "Fine tuning")]
    candidate_map: Option<PathBuf>,
}

pub fn run(flags: Flags) -> Result<ExitStatus> {
    let mut adapter = flags.contour.create_adapter()?;
    adapter.polyline_filter = flags.polyline_filter;
    if let Some(path) = &flags.candidate_map {
        let map = ContourMap::from_file(path, flags.batch.resources.max_pixels())?;
        adapter.candidate_mask = Some(CandidateMask { size: map.size, pixels: map.to_binary() });
    }
    let extra_inputs = [flags.candidate_map.as_deref(), flags.contour.weights_path()];
    let extra_inputs: Vec<&Path> = extra_inputs.into_iter().flatten().collect();
    process_files(adapter, &flags.batch, &extra_inputs)
}
