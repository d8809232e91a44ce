//! Missing pixels: those with a NaN or infinite colour sample that are not fully transparent.
//!
//! Filters treat the border of a missing region as they treat the image border. `fill` replicates
//! the valid levels into the region, and `map` marks the pixels whose results are then discarded.

pub mod fill;
pub mod map;
