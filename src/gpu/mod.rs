//! The GPU backend, with three clients of one set of stages:
//!
//! - `recorder` runs from texture to texture, inside the caller's encoder.
//! - `offscreen` runs from host memory to host memory.
//! - `segments` runs the GPU stages of the line and subjective contour detectors.
//!
//! Each builds a `sequence` of `stages` over the logical `buffers`, which `scratch` records. Only
//! those two tables declare what the shaders access; `tests` checks them against the shaders.

mod bindings;
mod buffers;
mod constants;
mod device;
mod dispatch;
mod flags;
mod limits;
mod offscreen;
mod pipelines;
mod recorder;
mod records;
mod resources;
mod scratch;
mod segments;
mod sequence;
mod source;
mod stages;
mod tables;
#[cfg(test)]
mod tests;
mod tiling;
mod timestamps;
mod uniforms;

pub use device::Gpu;
pub use offscreen::Backend;
pub use pipelines::Pipelines;
pub use recorder::{Recorder, Targets};
pub use records::ContourPixel;
pub use segments::SegmentBackend;
