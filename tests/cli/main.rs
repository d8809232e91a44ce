//! Runs the built program on files that the tests generate.

mod backends;
mod batches;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod corrupt_inputs;
mod encoders;
mod evaluation;
#[cfg(unix)]
mod ffmpeg;
mod input_formats;
mod outputs;
mod overwrite;
mod resume;
mod segments;
mod stream;
mod workspace;
