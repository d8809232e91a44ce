//! The three PNG formats: binary, soft and overlay.

use std::fs::File;
use std::io::{BufReader, Write};
use std::path::Path;

use anyhow::Result;
use gestalt_contours::Raster;
use png::{BitDepth, ColorType, DeflateCompression, Filter};

use super::result::DetectionResult;
use super::settings::OutputSettings;
use super::stamp;
use crate::io::decode::DecodedImage;

/// The level that black maps to in an overlay's background, without and with `--invert`.
const OVERLAY_BLACK_LEVEL: u16 = 16;
const INVERTED_OVERLAY_BLACK_LEVEL: u16 = 112;

struct PngLayout {
    colour_type: ColorType,
    bit_depth: BitDepth,
    filter: Filter,
}

/// One bit per pixel, which leaves an eighth as much data to compress.
pub fn write_binary(
    settings: &OutputSettings,
    result: &impl DetectionResult,
    writer: &mut dyn Write,
) -> Result<()> {
    let [width, height] = settings.size;
    let stride = width.div_ceil(8);
    let mut bits = vec![0_u8; stride * height];
    result.plot_pixels(Raster::Binary, settings.size, |x, y, _, _| {
        bits[y * stride + x / 8] |= 0x80 >> (x % 8)
    })?;
    write_grey_png(settings, result, BitDepth::One, bits, writer)
}

pub fn write_soft(
    settings: &OutputSettings,
    result: &impl DetectionResult,
    writer: &mut dyn Write,
) -> Result<()> {
    let [width, height] = settings.size;
    let mut levels = vec![0; width * height];
    result
        .plot_pixels(Raster::Soft, settings.size, |x, y, level, _| levels[y * width + x] = level)?;
    write_grey_png(settings, result, BitDepth::Eight, levels, writer)
}

pub fn write_overlay(
    settings: &OutputSettings,
    background: &DecodedImage,
    result: &impl DetectionResult,
    writer: &mut dyn Write,
) -> Result<()> {
    let mut pixels = background.as_view()?.to_rgb8()?;
    // Halves the saturation and scales the contrast by 9/16, so that lines show even on red.
    let black = if settings.invert { INVERTED_OVERLAY_BLACK_LEVEL } else { OVERLAY_BLACK_LEVEL };
    for pixel in &mut pixels {
        let [red, green, blue] = pixel.map(u16::from);
        let grey = (red + 2 * green + blue) / 4;
        *pixel = [red, green, blue].map(|channel| (black + (channel + grey) * 9 / 32) as u8);
    }
    let width = background.width;
    for stroke in result.to_background_strokes()? {
        stroke.plot_pixels(settings.size, |x, y| pixels[y * width + x] = stroke.colour);
    }
    result.plot_pixels(Raster::Binary, settings.size, |x, y, _, colour| {
        pixels[y * width + x] = colour
    })?;
    let layout = PngLayout {
        colour_type: ColorType::Rgb,
        bit_depth: BitDepth::Eight,
        filter: Filter::Paeth,
    };
    write_png(settings, result, layout, pixels.as_flattened(), writer)
}

fn write_grey_png(
    settings: &OutputSettings,
    result: &impl DetectionResult,
    bit_depth: BitDepth,
    mut bytes: Vec<u8>,
    writer: &mut dyn Write,
) -> Result<()> {
    if settings.invert {
        for byte in &mut bytes {
            *byte = !*byte;
        }
    }
    // The fast compressor shortens only runs of zeros. The Up filter turns white rows into zeros.
    let filter = if settings.invert { Filter::Up } else { Filter::NoFilter };
    let layout = PngLayout { colour_type: ColorType::Grayscale, bit_depth, filter };
    write_png(settings, result, layout, &bytes, writer)
}

fn write_png(
    settings: &OutputSettings,
    result: &impl DetectionResult,
    layout: PngLayout,
    bytes: &[u8],
    writer: &mut dyn Write,
) -> Result<()> {
    let [width, height] = settings.size;
    let mut encoder = png::Encoder::new(writer, width as u32, height as u32);
    encoder.set_color(layout.colour_type);
    encoder.set_depth(layout.bit_depth);
    encoder.set_deflate_compression(DeflateCompression::FdeflateUltraFast);
    encoder.set_filter(layout.filter);
    encoder.add_text_chunk(stamp::PNG_KEYWORD.into(), settings.stamp.into())?;
    for (name, total) in result.list_totals() {
        encoder.add_text_chunk(name.into(), total.to_string())?;
    }
    let write_result = encoder
        .write_header()
        .and_then(|mut png| png.write_image_data(bytes).and_then(|()| png.finish()));
    // The batch downcasts to `io::Error` to detect a full disk.
    write_result.map_err(|error| match error {
        png::EncodingError::IoError(cause) => cause.into(),
        other => other.into(),
    })
}

/// Reads one of [`DetectionResult::list_totals`] back from a PNG's text chunks.
pub fn read_png_total(path: &Path, name: &str) -> Option<usize> {
    let reader = png::Decoder::new(BufReader::new(File::open(path).ok()?)).read_info().ok()?;
    let chunks = &reader.info().uncompressed_latin1_text;
    chunks.iter().find(|chunk| chunk.keyword == name)?.text.parse().ok()
}
