//! The library, through its public interface.

mod colour;
#[path = "../common/mod.rs"]
mod common;
mod cues;
mod equality;
mod figures;
mod geometry;
mod golden;
mod gradient_scale;
mod illusions;
mod missing_data;
mod oracle;
mod outliers;
mod resident;
mod segments;
mod strategies;
mod variations;
mod video;
