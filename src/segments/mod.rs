//! Layer 5: the detectors of line segments and of the subjective contours that they induce.

mod backend;
mod domain;
mod field;
pub mod lines;
pub mod segment;
pub mod subjective;
