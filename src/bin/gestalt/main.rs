//! The `gestalt` program. A module imports only from the layers below it:
//!
//! 5. `cli`: the parser, completions and manual pages.
//! 4. `commands`: each subcommand's flags and `run`.
//! 3. `batch`: runs a detector over many files or frames.
//! 2. `detectors`, `dataset`: adapters for the library's detectors, and labelled data.
//! 1. `io`: finds, decodes, encodes and protects files.
//! 0. `flags`, `exit`, `terminal`.

mod batch;
mod cli;
mod commands;
mod dataset;
mod detectors;
mod exit;
mod flags;
mod io;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let status = cli::Cli::parse().run().unwrap_or_else(|error| {
        terminal::print_stderr(format_args!("error: {error:#}"));
        exit::ExitStatus::from_error(&error)
    });
    status.into()
}
