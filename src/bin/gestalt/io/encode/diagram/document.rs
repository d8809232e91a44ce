//! The stamped SVG document around a diagram.

use std::io::Write;
use std::path::Path;

use anyhow::Result;

use crate::exit::make_usage_error;
use crate::io::encode::atomic;
use crate::io::encode::settings::Format;
use crate::io::encode::stamp::{SVG_PREFIX, format_stamp};

/// Fails unless `path`, the value of `flag`, ends with `.svg`.
pub fn check_svg_extension(flag: &str, path: &Path) -> Result<()> {
    if Format::from_path(path) == Some(Format::Svg) {
        return Ok(());
    }
    Err(make_usage_error(format!("{flag} must be an .svg file; got {}", path.display())))
}

pub fn write_diagram(
    path: &Path,
    [width, height]: [usize; 2],
    draw: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    atomic::write_file(path, |writer| {
        let size = format!(r#"width="{width}" height="{height}""#);
        let font = r#"font-family="sans-serif" font-size="13""#;
        writeln!(writer, r#"{SVG_PREFIX} {size} viewBox="0 0 {width} {height}" {font}>"#)?;
        writeln!(writer, "<desc>{}</desc>", format_stamp(format_args!("(diagram)")))?;
        writeln!(writer, r#"<rect {size} fill="white"/>"#)?;
        draw(writer)?;
        Ok(writeln!(writer, "</svg>")?)
    })
}
