//! The flags of every command that turns image files into result files.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::Args;

use super::shard::Shard;
use crate::flags::{Backend, ResourceFlags};
use crate::io::encode::Format;

#[derive(Debug, Args)]
pub struct BatchFlags {
    /// Images, directories to search, or - for standard input
    #[arg(value_name = "INPUT", required_unless_present = "files_from")]
    pub inputs: Vec<PathBuf>,

    /// The output directory, which mirrors the input tree. For one image, also a file or -
    #[arg(short, long, value_name = "OUT", default_value = "contours", help_heading = "Output")]
    pub output: PathBuf,
    /// The output format [default: from OUT's extension, or else png]
    #[arg(long, value_enum, help_heading = "Output")]
    pub format: Option<Format>,
    /// Draw black on white
    #[arg(long, help_heading = "Output")]
    pub invert: bool,
    /// Also overwrite files that gestalt did not write. An input is never overwritten
    #[arg(long, help_heading = "Output")]
    pub force: bool,

    /// Read more input paths, one per line, from a file or from - for standard input
    #[arg(long, value_name = "FILE", help_heading = "Batches")]
    pub files_from: Option<PathBuf>,
    /// Process only shard I of N equal shards of the inputs, with I from 0 to N-1 or from 1 to N
    #[arg(long, value_name = "I/N", help_heading = "Batches")]
    pub shard: Option<Shard>,
    /// Skip results that are complete and were computed from the same input and options
    #[arg(long, help_heading = "Batches")]
    pub resume: bool,
    /// Write one line of JSON per image to a file, or to - for standard output
    #[arg(long, value_name = "FILE", help_heading = "Batches")]
    pub report: Option<PathBuf>,
    /// Print only errors
    #[arg(short, long, help_heading = "Batches")]
    pub quiet: bool,

    /// The compute backend. The results are identical
    #[arg(long, value_enum, default_value_t, help_heading = "Resources")]
    pub backend: Backend,
    /// The memory budget for images in progress, such as 8GB. A larger image is processed alone
    /// [default: half of the available memory]
    #[arg(long, value_name = "SIZE", help_heading = "Resources")]
    pub memory: Option<ByteSize>,
    #[command(flatten)]
    pub resources: ResourceFlags,
}
