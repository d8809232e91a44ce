//! `gestalt fit`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::dataset::pairing::{find_pairs, list_paths};
use crate::dataset::training::load_examples;
use crate::exit::ExitStatus;
use crate::flags::ResourceFlags;
use crate::io::encode::atomic;
use crate::io::overwrite::OverwritePolicy;
use crate::terminal::{format_count, print_stderr};

#[derive(Debug, Args)]
#[command(before_help = "\
Example:
  gestalt fit images/ truth/ -o weights.txt
  gestalt extract photos/ --method fused --weights weights.txt")]
pub struct Flags {
    /// A directory of images
    images: PathBuf,
    /// Their ground truth under the same names, one pixel wide: images, or BSDS500's .mat files
    truth: PathBuf,
    /// The weights file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Overwrite the output if it exists. An input is never overwritten
    #[arg(long)]
    force: bool,
    /// The random seed. The same seed and images give the same weights
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The number of training steps, of 512 examples each
    #[arg(long, value_name = "N", default_value_t = 30_000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
    /// Exclude groups of cues: lightness, colour, texture, flow, surround, shading, gradient,
    /// continuity, mask
    #[arg(long, value_name = "GROUPS", value_delimiter = ',')]
    without: Vec<String>,
    #[command(flatten)]
    resources: ResourceFlags,
}

pub fn run(flags: Flags) -> Result<ExitStatus> {
    let Flags { seed, steps, .. } = flags;
    flags.resources.configure_thread_pool()?;
    let pairs = find_pairs(&flags.images, &flags.truth)?;
    // Existing weights may have taken long to train, so replacing them always needs --force.
    OverwritePolicy::new(list_paths(&pairs), flags.force)
        .check_writable(&flags.output, || false)?;

    let examples = load_examples(&pairs, flags.resources.max_pixels())?;
    let weights = examples.fit(steps as usize, seed, &flags.without)?;
    let provenance = format!(
        "{} of {}, with seed {seed} and {steps} steps",
        format_count(examples.count(), "candidate"),
        format_count(pairs.len(), "image")
    );
    atomic::write_file(&flags.output, |writer| {
        Ok(write!(writer, "# Fitted on {provenance}.\n{weights}")?)
    })?;
    print_stderr(format_args!("fitted on {provenance}"));
    Ok(ExitStatus::Success)
}
