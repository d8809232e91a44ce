//! `gestalt subjective`.

use anyhow::Result;
use clap::Args;

use crate::batch::files::{BatchFlags, process_files};
use crate::detectors::lines::{LineFlags, SEGMENT_FORMAT_HELP};
use crate::detectors::subjective::SubjectiveFlags;
use crate::exit::ExitStatus;

#[derive(Debug, Args)]
#[command(mut_arg("format", |format| format.help(SEGMENT_FORMAT_HELP)), before_help = "\
Examples:
  gestalt subjective figure.png -o overlay.png --format overlay
  gestalt subjective photos/ -o contours/ --epsilon 0.01")]
pub struct Flags {
    #[command(flatten)]
    batch: BatchFlags,
    #[command(flatten)]
    subjective: SubjectiveFlags,
    #[command(flatten)]
    lines: LineFlags,
}

pub fn run(flags: Flags) -> Result<ExitStatus> {
    process_files(flags.subjective.create_adapter(&flags.lines)?, &flags.batch, &[])
}
