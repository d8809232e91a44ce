//! The text and the drawing of `explain`: a panel per mask iteration, and the cues.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use gestalt_contours::fused::cue_names;
use gestalt_contours::{Explanation, Grouping, Options, Step};

use super::document::write_diagram;
use crate::io::decode::DecodedImage;

/// The layout, in SVG units.
const MARGIN: usize = 20;
const TEXT_LINE_HEIGHT: usize = 20;
const PANEL_WIDTH: usize = 220;
const PANEL_HEIGHT: usize = 350;
const PANEL_COLUMNS: usize = 4;
const CROP_SIDE: usize = 200;
const CAPTION_Y: usize = 220;
const HISTOGRAM_BASELINE_Y: usize = 310;
const HISTOGRAM_HEIGHT: usize = 80;
const CUE_COLUMNS: usize = 3;
const CUE_COLUMN_WIDTH: usize = 290;
const CUE_ROW_HEIGHT: usize = 18;
/// The crop covers at least this many pixels on each side of the candidate.
const MIN_CROP_RADIUS: i16 = 8;
/// A crop is subsampled by one more pixel per this much radius, to limit the file size.
const RADIUS_PER_STRIDE: usize = 32;

/// Sentences that describe the decision for the edge pixel nearest to the `requested` pixel.
pub fn describe_decision(
    explanation: &Explanation,
    requested: [u32; 2],
    options: &Options,
) -> Vec<String> {
    let Explanation { pixel, prior, limits: [low, high], shortest_run, .. } = explanation;
    let qualifier = if [pixel.x, pixel.y] == requested {
        String::new()
    } else {
        format!(", the edge pixel nearest to ({}, {}),", requested[0], requested[1])
    };
    let decision = if pixel.is_contour { "kept" } else { "dropped" };
    let mut lines = vec![format!("({}, {}){qualifier} is {decision}.", pixel.x, pixel.y)];
    if explanation.fills_gap {
        lines.push("It is no candidate: --close-gaps added it between two contour ends.".into());
        return lines;
    }
    let Some(Step { contour, texture, .. }) = explanation.steps.iter().find(|step| step.is_kept)
    else {
        lines.push(format!(
            "Canny keeps every candidate. Its gradient is {:.3} of the largest.",
            pixel.posterior
        ));
        return lines;
    };
    lines.push(format!(
        "Likelihood of a contour p = {contour:.3}, of texture q = {texture:.3}; \
         prior g = {prior:.3}."
    ));
    let formula = if explanation.cues.is_empty() {
        "p g / (p g + q (1 − g))"
    } else {
        "from the cues below"
    };
    lines.push(format!("Posterior {formula} = {:.3}.", pixel.posterior));
    lines.push(match options.grouping {
        Grouping::Pixel => format!(
            "It is kept if that reaches {}, or if it is aligned under a mask that does.",
            options.confidence
        ),
        _ => format!(
            "Along its chain that averages {:.3}. A kept run has at least {shortest_run} px above \
             {low:.3}, and reaches {high:.3}.",
            pixel.strength
        ),
    });
    lines
}

/// The pixels around the candidate, which every panel shows.
struct Crop<'a> {
    image: &'a DecodedImage,
    colours: Vec<[u8; 3]>,
    centre: [u32; 2],
    radius: i16,
}

impl Crop<'_> {
    /// The colour at an offset from the centre, or `None` outside the image.
    fn get_colour(&self, dx: i16, dy: i16) -> Option<[u8; 3]> {
        let x = self.centre[0].wrapping_add_signed(dx.into()) as usize;
        let y = self.centre[1].wrapping_add_signed(dy.into()) as usize;
        let [width, height] = self.image.size();
        (x < width && y < height).then(|| self.colours[y * width + x])
    }
}

/// `description` is the text from [`describe_decision`].
pub fn write_drawing(
    path: &Path,
    explanation: &Explanation,
    description: &[String],
    image: &DecodedImage,
) -> Result<()> {
    let Explanation { pixel, steps, cues, .. } = explanation;
    let offsets = steps.iter().flat_map(|step| step.samples.as_flattened()).copied();
    let crop = Crop {
        image,
        colours: image.as_view()?.to_rgb8()?,
        centre: [pixel.x, pixel.y],
        radius: offsets.fold(MIN_CROP_RADIUS, i16::max) + 1,
    };
    let panels_top = 30 + TEXT_LINE_HEIGHT * description.len();
    let cues_top = panels_top + steps.len().div_ceil(PANEL_COLUMNS) * PANEL_HEIGHT;
    let width = MARGIN + PANEL_COLUMNS * PANEL_WIDTH;
    let height = cues_top + CUE_ROW_HEIGHT * cues.len().div_ceil(CUE_COLUMNS) + 10;
    write_diagram(path, [width, height], |writer| {
        for (row, line) in description.iter().enumerate() {
            let y = 26 + TEXT_LINE_HEIGHT * row;
            writeln!(writer, r#"<text x="{MARGIN}" y="{y}">{line}</text>"#)?;
        }
        for (index, step) in steps.iter().enumerate() {
            let x = MARGIN + index % PANEL_COLUMNS * PANEL_WIDTH;
            let y = panels_top + index / PANEL_COLUMNS * PANEL_HEIGHT;
            writeln!(writer, r#"<g transform="translate({x} {y})">"#)?;
            draw_mask(writer, step, &crop)?;
            draw_caption(writer, step, index + 1)?;
            draw_histograms(writer, step, explanation.bin)?;
            writeln!(writer, "</g>")?;
        }
        draw_cues(writer, explanation, cues_top)
    })
}

fn draw_mask(writer: &mut dyn Write, step: &Step, crop: &Crop) -> Result<()> {
    let radius = crop.radius;
    let side = 2 * radius + 1;
    let stride = radius as usize / RADIUS_PER_STRIDE + 1;
    write!(writer, r#"<svg width="{CROP_SIDE}" height="{CROP_SIDE}" "#)?;
    write!(writer, r#"viewBox="-{radius} -{radius} {side} {side}" "#)?;
    writeln!(writer, r#"shape-rendering="crispEdges">"#)?;
    for y in (-radius..=radius).step_by(stride) {
        for x in (-radius..=radius).step_by(stride) {
            if let Some([red, green, blue]) = crop.get_colour(x, y) {
                write!(writer, r#"<rect x="{x}" y="{y}" width="{stride}" height="{stride}" "#)?;
                write!(writer, r##"fill="#{red:02x}{green:02x}{blue:02x}"/>"##)?;
            }
        }
    }
    for &[x, y] in &step.samples {
        let colour = if [x, y] == [0, 0] { "red" } else { "#fb0" };
        write!(writer, r#"<rect x="{x}" y="{y}" width="1" height="1" "#)?;
        write!(writer, r#"fill="{colour}" fill-opacity="0.55"/>"#)?;
    }
    Ok(writeln!(writer, "</svg>")?)
}

fn draw_caption(writer: &mut dyn Write, step: &Step, mask_number: usize) -> Result<()> {
    let weight = if step.is_kept { "bold" } else { "normal" };
    let suffix = if step.is_kept { ", kept" } else { "" };
    write!(writer, r#"<text y="{CAPTION_Y}" font-weight="{weight}">"#)?;
    Ok(writeln!(writer, "Mask {mask_number}: p = {:.3}{suffix}</text>", step.contour)?)
}

/// Draws the strong map's bins, with the candidate's bin in red, and the weak map's in grey.
fn draw_histograms(writer: &mut dyn Write, step: &Step, candidate_bin: usize) -> Result<()> {
    let pitch = CROP_SIDE / step.histograms[0].len();
    let width = pitch / 2 - 1;
    for (map_index, counts) in step.histograms.iter().enumerate() {
        for (bin, &count) in counts.iter().enumerate() {
            let colour = match map_index {
                0 if bin == candidate_bin => "red",
                0 => "#247",
                _ => "#bbb",
            };
            let height = HISTOGRAM_HEIGHT * usize::from(count) / step.samples.len();
            let x = bin * pitch + map_index * pitch / 2;
            let y = HISTOGRAM_BASELINE_Y - height;
            write!(writer, r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" "#)?;
            write!(writer, r#"fill="{colour}"/>"#)?;
        }
    }
    write!(writer, r#"<path d="M0 {HISTOGRAM_BASELINE_Y}h{CROP_SIDE}" stroke="black"/>"#)?;
    write!(writer, r#"<text y="{}" font-size="11">"#, HISTOGRAM_BASELINE_Y + 15)?;
    Ok(writeln!(writer, "Gradients, 0° to 180°; weak in grey</text>")?)
}

/// Draws a bar per cue, sorted so that the octaves of a cue are adjacent.
fn draw_cues(writer: &mut dyn Write, explanation: &Explanation, top: usize) -> Result<()> {
    let mut cues: Vec<_> = explanation.cues.iter().zip(cue_names()).collect();
    cues.sort_by_key(|(_, name)| name.trim_end_matches(char::is_numeric));
    let row_count = cues.len().div_ceil(CUE_COLUMNS);
    for (index, (value, name)) in cues.into_iter().enumerate() {
        let x = MARGIN + index / row_count * CUE_COLUMN_WIDTH;
        let y = top + index % row_count * CUE_ROW_HEIGHT;
        write!(writer, r##"<rect x="{x}" y="{y}" width="{value}" height="15" fill="#cdf"/>"##)?;
        writeln!(writer, r#"<text x="{}" y="{}">{name} {value}</text>"#, x + 3, y + 12)?;
    }
    Ok(())
}
