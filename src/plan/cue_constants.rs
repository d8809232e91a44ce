//! The constants of the fused method's cues. Fitted weights depend on every one of them.

use super::cue_layout::OCTAVE_COUNT;

/// The distance from the edge at which each octave is sampled, in 1/16 of a first-octave cell.
pub const SIDE_DISTANCES: [i32; OCTAVE_COUNT] = [20, 36, 68, 128, 240];
/// The distances along the edge at which the gradient is sampled, in pixels at scale 1.
pub const CONTINUITY_DISTANCES: [i32; 3] = [4, 9, 18];

/// green = luma + (58 × yellow chroma − 183 × red chroma) / 256, which follows from `LUMA_WEIGHTS`.
pub const GREEN_FROM_YELLOW_CHROMA: i32 = 58;
pub const GREEN_FROM_RED_CHROMA: i32 = 183;

/// Added to a sum of four levels before its logarithm, to limit noise in shadows: 4% of white.
pub const DARK_FLOOR: i32 = 5222;
/// The float-bits approximation of log₂ `DARK_FLOOR`, with its bias and 12 fraction bits.
pub const LOG_OF_DARK_FLOOR: i32 = 570_753;
/// log₂(1 + f) ≈ f + c f (1 − f) for f from 0 to 1. This is c, in 256ths.
pub const LOG_CORRECTION: i32 = 89;

/// Units per doubling of red over green. The ratio is clamped to ±127.
pub const RED_RATIO_GAIN: i32 = 89;
/// Units per doubling of green over blue. The ratio is clamped to ±127.
pub const GREEN_RATIO_GAIN: i32 = 69;
/// Units per doubling of luma, which maps the 4.7 doublings from black to white onto a byte.
pub const LOG_LUMA_GAIN: i32 = 54;

/// A colour ratio r is compressed to `GAIN × r / (|r| + KNEE)`, at most ±100, before binning. Most
/// colours are unsaturated, so this concentrates the bins around grey.
pub const COMPRESSION_GAIN: i32 = 150;
pub const COMPRESSION_KNEE: i32 = 62;
/// The spacing of 8 lightness bins over the values 0 to 252.
pub const LIGHTNESS_BIN_SPACING: i32 = 36;
/// The spacing of 6 colour bins over the values 0 to 255.
pub const COLOUR_BIN_SPACING: i32 = 51;
