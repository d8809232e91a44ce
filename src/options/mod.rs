//! Layer 1: the options that users choose, and their ranges.

pub mod choice;
pub mod contour;
pub mod field;
pub mod temporal;
