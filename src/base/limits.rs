//! Limits on images and options.

/// The largest width or height, in pixels. Every coordinate is exact in an `f32`.
pub const MAX_IMAGE_SIDE: usize = 1 << 24;
/// The largest area, in pixels. Candidate indices have 32 bits.
pub const MAX_PIXEL_COUNT: usize = 4_000_000_000;
/// The most orientation bins. The two histograms of a mask then fill one 32-byte vector.
pub const MAX_BINS: usize = 16;
