//! The library's three detectors behind one trait, with their flags and the choice of backend.

mod adapter;
pub mod backend_selector;
pub mod contours;
pub mod lines;
pub mod semaphore;
pub mod subjective;
pub mod task;

pub use adapter::DetectorAdapter;
