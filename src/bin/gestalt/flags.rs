//! Flags that several commands share, and helpers to parse and format flag values.

use std::fmt::Debug;
use std::num::NonZeroUsize;

use anyhow::Result;
use clap::{Args, ValueEnum};

pub const PIXELS_PER_MEGAPIXEL: f64 = 1e6;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Backend {
    /// A hardware GPU if the workload outweighs its start-up time, and otherwise the CPU
    #[default]
    Auto,
    /// The CPU
    Cpu,
    /// The best GPU, or a software adapter if there is none
    Gpu,
}

/// Limits on threads and image size.
#[derive(Debug, Args)]
#[command(next_help_heading = "Resources")]
pub struct ResourceFlags {
    /// The number of threads [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Reject larger images before decoding them
    #[arg(long, value_name = "N", default_value_t = 1000.0, value_parser = parse_non_negative)]
    max_megapixels: f64,
}

impl ResourceFlags {
    /// Sizes rayon's global pool, and returns the thread count.
    pub fn configure_thread_pool(&self) -> Result<usize> {
        let Some(thread_count) = self.threads else {
            return Ok(std::thread::available_parallelism().map_or(1, NonZeroUsize::get));
        };
        rayon::ThreadPoolBuilder::new().num_threads(thread_count.into()).build_global()?;
        Ok(thread_count.into())
    }

    pub fn max_pixels(&self) -> u64 {
        (self.max_megapixels * PIXELS_PER_MEGAPIXEL).round() as u64
    }
}

/// An enum value's name on the command line.
pub fn format_choice(choice: impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// " --flag value", or an empty string for `None`.
pub fn format_optional_flag(flag: &str, value: Option<impl Debug>) -> String {
    value.map(|value| format!(" --{flag} {value:?}")).unwrap_or_default()
}

pub fn parse_non_negative(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|value: &f64| value.is_finite() && *value >= 0.0)
        .ok_or("expected a finite number, 0 or more")
}
