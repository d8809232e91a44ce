//! Turns image files into result files, on every core and within a memory budget.

mod context;
mod destination;
mod flags;
mod memory_budget;
mod output_names;
mod queue;
mod report;
mod runner;
mod shard;
mod worker;

pub use flags::BatchFlags;
pub use runner::process_files;
