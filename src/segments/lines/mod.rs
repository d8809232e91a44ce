//! Line segments, by the published method of LSD (Grompone von Gioi, Jakubowicz, Morel and
//! Randall).

mod cracks;
mod detector;
pub mod options;
pub mod pipeline;
mod region;
mod validation;

pub use detector::LineDetector;
pub use options::LineOptions;
