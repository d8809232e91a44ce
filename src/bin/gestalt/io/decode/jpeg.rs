//! JPEG, directly through zune-jpeg: `image` ignores truncation, and always converts to RGB.

use anyhow::{Context, Result};
use gestalt_contours::Layout;
use image::metadata::Orientation;
use zune_jpeg::zune_core::bytestream::{ZByteReaderTrait, ZCursor};
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{ImageInfo, JpegDecoder};

use super::decoded_image::{DecodedImage, SampleBuffer, allocate_zeroed};
use super::page::PageHeader;
use super::source::Stream;

/// The RGB output and the compressed data.
const BASE_BYTES_PER_PIXEL: u64 = 4;
/// Per pixel and component, where the decoder buffers all coefficients (progressive files).
const COEFFICIENT_BYTES: u64 = 2;

/// Reads the headers in non-strict mode, because cameras leave padding between them.
fn open_decoder<R: ZByteReaderTrait>(reader: R) -> Result<(JpegDecoder<R>, ImageInfo)> {
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(reader, options);
    decoder.decode_headers()?;
    let info = decoder.info().context("it has no frame header")?;
    Ok((decoder, info))
}

pub fn read_header(stream: Box<dyn Stream>) -> Result<PageHeader> {
    let (decoder, info) = open_decoder(stream)?;
    let mut bytes_per_pixel = BASE_BYTES_PER_PIXEL;
    if decoder.buffers_all_coefficients() == Some(true) {
        bytes_per_pixel += COEFFICIENT_BYTES * u64::from(info.components);
    }
    Ok(PageHeader {
        image_index: 0,
        width: info.width.into(),
        height: info.height.into(),
        bytes_per_pixel,
    })
}

pub fn decode_image(
    mut stream: Box<dyn Stream>,
    needs_colour: bool,
) -> Result<(DecodedImage, Orientation)> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes)?;
    let (mut decoder, info) = open_decoder(ZCursor::new(bytes))?;
    let (space, layout) = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => (ColorSpace::Luma, Layout::Grey),
        Some(ColorSpace::YCbCr) if !needs_colour => (ColorSpace::Luma, Layout::Grey),
        _ => (ColorSpace::RGB, Layout::Rgb),
    };
    // Only strict mode reports truncated or corrupt scan data.
    decoder.set_options(decoder.options().set_strict_mode(true).jpeg_set_out_colorspace(space));
    let width = usize::from(info.width);
    let height = usize::from(info.height);
    let mut samples = allocate_zeroed(width * height * layout.channels())?;
    decoder.decode_into(&mut samples)?;
    let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
    let image = DecodedImage { width, height, layout, samples: SampleBuffer::U8(samples) };
    Ok((image, orientation.unwrap_or(Orientation::NoTransforms)))
}
