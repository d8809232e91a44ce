//! The precision-recall plot of `eval --protocol bsds`.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use gestalt_contours::eval::bsds::Scores;

use super::document::write_diagram;

/// The layout, in SVG units.
const DIAGRAM_SIDE: usize = 520;
const AXIS_LENGTH: f64 = 430.0;
const ORIGIN_X: f64 = 60.0;
const ORIGIN_Y: f64 = 470.0;
/// Line segments per curve of constant F-measure.
const ISO_CURVE_STEPS: u32 = 60;

pub fn write_plot(path: &Path, scores: &Scores) -> Result<()> {
    write_diagram(path, [DIAGRAM_SIDE; 2], |writer| {
        for tenths in 0..=10 {
            let level = f64::from(tenths) / 10.0;
            draw_grid_lines(writer, level)?;
            if tenths > 0 {
                draw_iso_curve(writer, level)?;
            }
        }
        draw_curve(writer, scores)?;
        draw_titles(writer, scores)
    })
}

fn to_position(recall: f64, precision: f64) -> [f64; 2] {
    [ORIGIN_X + AXIS_LENGTH * recall, ORIGIN_Y - AXIS_LENGTH * precision]
}

fn format_points(positions: impl Iterator<Item = [f64; 2]>) -> String {
    positions.map(|[x, y]| format!("{x:.1},{y:.1} ")).collect()
}

fn draw_grid_lines(writer: &mut dyn Write, level: f64) -> Result<()> {
    let [x, y] = to_position(level, level);
    let [right, top] = to_position(1.0, 1.0);
    let path = format!("M{x} {top}V{ORIGIN_Y}M{ORIGIN_X} {y}H{right}");
    writeln!(writer, r##"<path d="{path}" stroke="#e4e4e4"/>"##)?;
    write!(writer, r#"<text x="{x}" y="488" text-anchor="middle">{level}</text>"#)?;
    Ok(writeln!(writer, r#"<text x="52" y="{}" text-anchor="end">{level}</text>"#, y + 4.0)?)
}

/// Draws the curve on which the F-measure equals `f_measure`.
fn draw_iso_curve(writer: &mut dyn Write, f_measure: f64) -> Result<()> {
    let min_recall = f_measure / (2.0 - f_measure);
    let points = format_points((0..=ISO_CURVE_STEPS).map(|step| {
        let fraction = f64::from(step) / f64::from(ISO_CURVE_STEPS);
        let recall = min_recall + (1.0 - min_recall) * fraction.powi(2);
        to_position(recall, f_measure * recall / (2.0 * recall - f_measure))
    }));
    let style = r##"fill="none" stroke="#9c9" stroke-width="0.7""##;
    Ok(writeln!(writer, r#"<polyline points="{points}" {style}/>"#)?)
}

/// Draws the measured curve, with a dot at the ODS point.
fn draw_curve(writer: &mut dyn Write, scores: &Scores) -> Result<()> {
    let curve = scores.curve.iter().filter(|point| point.recall > 0.0);
    let points = format_points(curve.map(|point| to_position(point.recall, point.precision)));
    write!(
        writer,
        r##"<polyline points="{points}" fill="none" stroke="#d22" stroke-width="2"/>"##
    )?;
    let [x, y] = to_position(scores.ods.recall, scores.ods.precision);
    Ok(writeln!(writer, r#"<circle cx="{x:.1}" cy="{y:.1}" r="4"/>"#)?)
}

fn draw_titles(writer: &mut dyn Write, scores: &Scores) -> Result<()> {
    write!(writer, r#"<g text-anchor="middle"><text x="275" y="510">Recall</text>"#)?;
    writeln!(writer, r#"<text transform="translate(20 255) rotate(-90)">Precision</text>"#)?;
    Ok(writeln!(
        writer,
        r#"<text x="275" y="26">ODS {:.3}, OIS {:.3}, AP {:.3}</text></g>"#,
        scores.ods.f(),
        scores.ois.f(),
        scores.ap
    )?)
}
