//! Encodes detection results and diagrams, and writes them to files.

pub mod atomic;
pub mod diagram;
mod raster;
mod result;
mod rounding;
mod settings;
pub mod stamp;
mod stroke;
mod vector;

use std::io::Write;

use anyhow::Result;

pub use raster::read_png_total;
pub use result::{CANDIDATE_TOTAL, DetectionResult};
pub use rounding::{round_points, round_to_decimals};
pub use settings::{Format, OutputSettings};
pub use stroke::{CONTOUR_COLOUR, Colour, SEGMENT_COLOUR, Stroke};

/// Encodes `result` in the format of `settings`.
pub fn encode_result(
    result: &impl DetectionResult,
    settings: &OutputSettings,
    writer: &mut dyn Write,
) -> Result<()> {
    match (settings.format, settings.background) {
        (_, Some(background)) => raster::write_overlay(settings, background, result, writer),
        (Format::Svg, _) => vector::write_svg(settings, &result.to_strokes()?, writer),
        (Format::Json, _) => vector::write_json(settings, result.to_json_fields()?, writer),
        (Format::Soft, _) => raster::write_soft(settings, result, writer),
        (Format::Png | Format::Overlay, _) => raster::write_binary(settings, result, writer),
    }
}
