//! Layer 1: borrowed images, and their normalization to 16-bit grey levels.

pub mod missing;
pub mod narrowing;
pub mod normalize;
mod preview;
pub mod view;
