//! `gestalt verify`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::batch::verification::verify_backends;
use crate::detectors::task::{TaskAdapter, TaskFlags};
use crate::exit::ExitStatus;
use crate::flags::ResourceFlags;

#[derive(Debug, Args)]
#[command(before_help = "Example:\n  gestalt verify photos/ --prefilter median")]
pub struct Flags {
    /// Images, directories to search, or - for standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    task: TaskFlags,
    #[command(flatten)]
    resources: ResourceFlags,
}

pub fn run(flags: Flags) -> Result<ExitStatus> {
    let adapter = flags.task.create_adapter()?;
    flags.resources.configure_thread_pool()?;
    let max_pixels = flags.resources.max_pixels();
    match adapter {
        TaskAdapter::Extract(adapter) => verify_backends(&*adapter, flags.inputs, max_pixels),
        TaskAdapter::Lines(adapter) => verify_backends(&adapter, flags.inputs, max_pixels),
        TaskAdapter::Subjective(adapter) => verify_backends(&adapter, flags.inputs, max_pixels),
    }
}
