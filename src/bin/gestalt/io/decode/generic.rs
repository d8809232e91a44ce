//! PNG, WebP, BMP, GIF and PNM, through the `image` crate.

use anyhow::Result;
use gestalt_contours::Layout;
use image::metadata::Orientation;
use image::{ImageDecoder, ImageFormat, ImageReader};

use super::decoded_image::{DecodedImage, SampleBuffer, allocate_zeroed};
use super::page::PageHeader;
use super::source::Stream;

/// The WebP and GIF decoders first decode into an RGBA frame of their own.
const FRAME_BYTES_PER_PIXEL: u64 = 4;

fn open_decoder(stream: Box<dyn Stream>, format: ImageFormat) -> Result<impl ImageDecoder> {
    let mut reader = ImageReader::with_format(stream, format);
    reader.no_limits();
    Ok(reader.into_decoder()?)
}

pub fn read_header(stream: Box<dyn Stream>, format: ImageFormat) -> Result<PageHeader> {
    let decoder = open_decoder(stream, format)?;
    let (width, height) = decoder.dimensions();
    let mut bytes_per_pixel = u64::from(decoder.color_type().bytes_per_pixel());
    if matches!(format, ImageFormat::WebP | ImageFormat::Gif) {
        bytes_per_pixel += FRAME_BYTES_PER_PIXEL;
    }
    Ok(PageHeader { image_index: 0, width, height, bytes_per_pixel })
}

pub fn decode_image(
    stream: Box<dyn Stream>,
    format: ImageFormat,
) -> Result<(DecodedImage, Orientation)> {
    let mut decoder = open_decoder(stream, format)?;
    let width = decoder.dimensions().0 as usize;
    let height = decoder.dimensions().1 as usize;
    let colour_type = decoder.color_type();
    let orientation = decoder.orientation()?;
    let channel_count = usize::from(colour_type.channel_count());
    let sample_count = width * height * channel_count;
    let mut samples = match usize::from(colour_type.bytes_per_pixel()) / channel_count {
        1 => SampleBuffer::U8(allocate_zeroed(sample_count)?),
        2 => SampleBuffer::U16(allocate_zeroed(sample_count)?),
        _ => SampleBuffer::F32(allocate_zeroed(sample_count)?),
    };
    decoder.read_image(samples.as_bytes_mut())?;
    let layout = [Layout::Grey, Layout::GreyAlpha, Layout::Rgb, Layout::Rgba][channel_count - 1];
    Ok((DecodedImage { width, height, layout, samples }, orientation))
}
