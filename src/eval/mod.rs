//! Scores contour maps against ground truth.

pub(crate) mod annotations;
pub mod bsds;
mod curve;
mod distance;
mod matching;
pub mod paper;
