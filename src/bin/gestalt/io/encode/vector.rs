//! SVG and JSON.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;

use super::rounding::{COORDINATE_DECIMALS, round_to_decimals};
use super::settings::OutputSettings;
use super::stamp::SVG_PREFIX;
use super::stroke::Stroke;

const JSON_FORMAT_VERSION: u32 = 1;

pub fn write_json(
    settings: &OutputSettings,
    fields: impl Serialize,
    writer: &mut dyn Write,
) -> Result<()> {
    #[derive(Serialize)]
    struct Document<'a, T> {
        generator: &'a str,
        version: u32,
        width: usize,
        height: usize,
        #[serde(flatten)]
        fields: T,
    }
    let [width, height] = settings.size;
    let document =
        Document { generator: settings.stamp, version: JSON_FORMAT_VERSION, width, height, fields };
    serde_json::to_writer(&mut *writer, &document).map_err(io::Error::from)?;
    Ok(writeln!(writer)?)
}

/// The background is transparent unless inverted, so that the drawing can overlay its image.
pub fn write_svg(
    settings: &OutputSettings,
    strokes: &[Stroke],
    writer: &mut dyn Write,
) -> Result<()> {
    let [width, height] = settings.size;
    let size = format_args!(r#"width="{width}" height="{height}""#);
    writeln!(writer, r#"{SVG_PREFIX} {size} viewBox="0 0 {width} {height}">"#)?;
    writeln!(writer, "<desc>{}</desc>", settings.stamp)?;
    if settings.invert {
        writeln!(writer, r##"<rect {size} fill="#ffffff"/>"##)?;
    }
    let mut point_list = Vec::new();
    for group in strokes.chunk_by(|a, b| a.colour == b.colour) {
        let [red, green, blue] = if settings.invert { [0; 3] } else { group[0].colour };
        write!(writer, r##"<g fill="none" stroke="#{red:02x}{green:02x}{blue:02x}" "##)?;
        writeln!(writer, r#"stroke-linecap="round" stroke-linejoin="round">"#)?;
        for Stroke { points, closed, .. } in group {
            point_list.clear();
            for point in points {
                for (value, separator) in point.iter().zip(b", ") {
                    // SVG's origin is the corner of the first pixel, not its centre.
                    let value = round_to_decimals(f64::from(*value) + 0.5, COORDINATE_DECIMALS);
                    serde_json::to_writer(&mut point_list, &value)?;
                    point_list.push(*separator);
                }
            }
            // A polyline of one point draws nothing, but a polygon of one point draws its caps.
            let is_polygon = *closed || points.len() == 1;
            write!(writer, r#"<{} points=""#, if is_polygon { "polygon" } else { "polyline" })?;
            writer.write_all(point_list.trim_ascii_end())?;
            writeln!(writer, r#""/>"#)?;
        }
        writeln!(writer, "</g>")?;
    }
    Ok(writeln!(writer, "</svg>")?)
}
