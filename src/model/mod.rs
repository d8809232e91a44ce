//! Layer 3: the data that passes between stages, whichever backend runs them.

pub mod backend_output;
pub mod bitmap;
pub mod context;
pub mod edge_pixel;
pub mod endpoint_search;
pub mod mask_iteration;
pub mod nms_pixels;
pub mod statistics;
pub mod temporal_state;
pub mod trace;
