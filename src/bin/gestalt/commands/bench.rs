//! `gestalt bench`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use gestalt_contours::InstructionSet;

use crate::batch::benchmark::{BenchmarkSettings, run_benchmark};
use crate::detectors::task::{TaskAdapter, TaskFlags};
use crate::exit::ExitStatus;
use crate::flags::{Backend, ResourceFlags};

#[derive(Debug, Args)]
#[command(before_help = "Example:\n  gestalt bench photos/ --threads 1")]
pub struct Flags {
    /// Images, or directories to search. All are held in memory
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// Time only this backend [default: both]
    #[arg(long, value_enum, hide_possible_values = true, value_name = "cpu|gpu")]
    backend: Option<Backend>,
    /// The number of timed passes over all inputs, after a warm-up pass. The median is reported
    #[arg(long, value_name = "N", default_value_t = 7)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    passes: u16,
    /// The CPU's instruction set, as `gestalt devices` names it [default: the fastest]
    #[arg(long, value_name = "NAME", value_parser = parse_instruction_set)]
    instructions: Option<InstructionSet>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    task: TaskFlags,
    #[command(flatten)]
    resources: ResourceFlags,
}

fn parse_instruction_set(name: &str) -> Result<InstructionSet, String> {
    let available = InstructionSet::available();
    available.iter().copied().find(|set| set.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names: Vec<&str> = available.iter().map(InstructionSet::name).collect();
        format!("this processor supports {}", names.join(", "))
    })
}

pub fn run(flags: Flags) -> Result<ExitStatus> {
    let adapter = flags.task.create_adapter()?;
    let settings = BenchmarkSettings {
        inputs: flags.inputs,
        max_pixels: flags.resources.max_pixels(),
        backend: flags.backend.unwrap_or_default(),
        instruction_set: flags.instructions.unwrap_or_else(InstructionSet::best),
        thread_count: flags.resources.configure_thread_pool()?,
        pass_count: flags.passes,
        prints_json: flags.json,
    };
    match adapter {
        TaskAdapter::Extract(adapter) => run_benchmark(&*adapter, Some(&adapter), &settings)?,
        TaskAdapter::Lines(adapter) => run_benchmark(&adapter, None, &settings)?,
        TaskAdapter::Subjective(adapter) => run_benchmark(&adapter, None, &settings)?,
    }
    Ok(ExitStatus::Success)
}
