//! Runs a detector over many images: files, video frames, or images in memory.

pub mod benchmark;
pub mod files;
pub mod stream;
pub mod verification;
