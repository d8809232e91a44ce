//! The command-line parser, and the completions and manual pages that are generated from it.

use std::io::{self, Write};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::{
    bench, devices, eval, explain, extract, fit, lines, stream, subjective, verify,
};
use crate::exit::{ExitStatus, make_usage_error};

/// Extracts the contours that a person perceives, and suppresses texture.
#[derive(Debug, Parser)]
#[command(
    name = "gestalt",
    version,
    max_term_width = 100,
    before_help = "\
Examples:
  gestalt extract photo.jpg -o contours.png
  gestalt extract photos/ -o contours/ --format svg"
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Extract the contours of images
    Extract(extract::Flags),
    /// Detect straight line segments
    Lines(lines::Flags),
    /// Detect subjective (illusory) contours
    Subjective(subjective::Flags),
    /// Extract the contours of raw video frames, from standard input to standard output
    Stream(stream::Flags),
    /// Check that the GPU and the CPU give identical results, stage by stage
    Verify(verify::Flags),
    /// Time the CPU and the GPU, stage by stage
    Bench(bench::Flags),
    /// Score contour maps against ground truth
    Eval(eval::Flags),
    /// Draw a diagram of why one pixel was kept or dropped
    Explain(explain::Flags),
    /// Train the fused method's weights on labelled images
    Fit(fit::Flags),
    /// List the GPUs and the CPU's instruction sets
    Devices,
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print a manual page. To read it: gestalt man extract | man -l -
    Man {
        /// The command to describe [default: the program]
        command: Option<String>,
    },
}

impl Cli {
    pub fn run(self) -> Result<ExitStatus> {
        match self.command {
            Command::Extract(flags) => extract::run(flags),
            Command::Lines(flags) => lines::run(flags),
            Command::Subjective(flags) => subjective::run(flags),
            Command::Stream(flags) => stream::run(flags),
            Command::Verify(flags) => verify::run(flags),
            Command::Bench(flags) => bench::run(flags),
            Command::Eval(flags) => eval::run(flags),
            Command::Explain(flags) => explain::run(flags),
            Command::Fit(flags) => fit::run(flags),
            Command::Devices => devices::run(),
            Command::Completions { shell } => print_completions(shell),
            Command::Man { command } => print_manual_page(command),
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> Result<ExitStatus> {
    // `generate` panics on a write error, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "gestalt", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitStatus::Success)
}

fn print_manual_page(command_name: Option<String>) -> Result<ExitStatus> {
    let mut program = Cli::command();
    program.build();
    let command = match command_name {
        Some(name) => program
            .find_subcommand(&name)
            .ok_or_else(|| make_usage_error(format!("there is no command {name:?}")))?,
        None => &program,
    };
    clap_mangen::Man::new(command.clone()).render(&mut io::stdout())?;
    Ok(ExitStatus::Success)
}
