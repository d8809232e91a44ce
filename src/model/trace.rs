//! The intermediate results of one extraction, for comparing backends.

use super::edge_pixel::EdgePixel;
use super::statistics::Thresholds;
use crate::base::allocation::try_resize;
use crate::base::error::Result;

/// The dense stages' values at one pixel.
#[derive(Debug, Clone, Copy, Default)]
pub struct TracedPixel {
    pub level: i16,
    pub gx: i16,
    pub gy: i16,
    pub magnitude: i16,
    pub bin: u8,
    pub is_local_maximum: bool,
    pub orientation_code: u8,
}

/// The output of every stage from the prefilter to scoring.
#[derive(Debug, Clone, Default)]
pub struct Trace {
    pub width: usize,
    pub pixels: Vec<TracedPixel>,
    pub thresholds: Thresholds,
    /// Every pixel that passed non-maximum suppression, scored.
    pub edges: Vec<EdgePixel>,
}

impl Trace {
    pub fn new(width: usize, height: usize) -> Result<Self> {
        let mut trace = Self { width, ..Self::default() };
        try_resize(&mut trace.pixels, width * height)?;
        Ok(trace)
    }
}
