//! Layer 0: errors, number formats, geometry, timers and threads. Nothing here knows a detector.

pub mod allocation;
pub mod error;
pub mod executor;
pub mod fixed_point;
pub mod geometry;
pub mod limits;
pub mod nfa;
pub mod polyline;
pub mod spatial_grid;
pub mod timing;
