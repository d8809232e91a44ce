//! `gestalt lines`.

use anyhow::Result;
use clap::Args;

use crate::batch::files::{BatchFlags, process_files};
use crate::detectors::lines::{LineFlags, SEGMENT_FORMAT_HELP};
use crate::exit::ExitStatus;

#[derive(Debug, Args)]
#[command(mut_arg("format", |format| format.help(SEGMENT_FORMAT_HELP)), before_help = "\
Examples:
  gestalt lines facade.jpg -o segments.json
  gestalt lines photos/ -o overlays/ --format overlay --remove-cracks")]
pub struct Flags {
    #[command(flatten)]
    batch: BatchFlags,
    #[command(flatten)]
    lines: LineFlags,
}

pub fn run(flags: Flags) -> Result<ExitStatus> {
    process_files(flags.lines.create_adapter()?, &flags.batch, &[])
}
