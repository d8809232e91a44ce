//! Labelled data: contour maps and ground truth, read from files for scoring and training.

pub mod bsds_protocol;
pub mod contour_map;
mod ground_truth;
pub mod pairing;
pub mod paper_protocol;
pub mod training;
