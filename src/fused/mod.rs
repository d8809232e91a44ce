//! The fused method's cue names, its network's weights, and the training of that network.

mod examples;
mod training;

pub use crate::plan::cue_layout::cue_names;
pub use crate::plan::network::Weights;
pub use examples::Examples;
