//! Times a detector on each backend, with the images held in memory.

mod measurement;
mod resident;
mod runner;
mod table;

pub use runner::{BenchmarkSettings, run_benchmark};
