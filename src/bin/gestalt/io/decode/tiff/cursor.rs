//! Iterates over the images of a TIFF file, and decodes them.

use anyhow::{Result, bail, ensure};
use gestalt_contours::Layout;
use image::metadata::Orientation;
use tiff::ColorType;
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::palette::{self, Palette, PatchedStream};
use super::{convert, tiles};
use crate::io::decode::decoded_image::DecodedImage;
use crate::io::decode::page::PageHeader;
use crate::io::decode::source::Stream;

/// The bits of `NewSubfileType` that mark a thumbnail or a transparency mask.
const THUMBNAIL_OR_MASK: u32 = 0b101;
/// The value of `FillOrder` for least significant bit first.
const REVERSED_FILL_ORDER: u32 = 2;
/// Two copies of the 16-bit RGB image that a palette expands to.
const PALETTE_BYTES_PER_PIXEL: u64 = 12;
/// Effectively unlimited, because `--max-megapixels` already limits the image.
const MAX_BUFFER_BYTES: usize = 1 << 40;

/// A position in a file's linked list of images.
pub struct TiffCursor {
    decoder: Decoder<PatchedStream>,
    image_index: usize,
    /// The palette of the current image.
    palette: Option<Palette>,
}

pub fn read_headers(stream: Box<dyn Stream>) -> Result<Vec<PageHeader>> {
    let mut cursor = TiffCursor::new(stream)?;
    let mut pages = Vec::new();
    loop {
        if cursor.read_tag(Tag::NewSubfileType)? & THUMBNAIL_OR_MASK == 0 {
            pages.push(cursor.read_header()?);
        }
        if !cursor.decoder.more_images() {
            ensure!(!pages.is_empty(), "it contains only previews, as camera raw files do");
            return Ok(pages);
        }
        cursor.seek_next_image()?;
    }
}

/// Keeps only the default limit on the size of a tag.
fn get_limits() -> Limits {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = MAX_BUFFER_BYTES;
    limits.intermediate_buffer_size = MAX_BUFFER_BYTES;
    limits
}

impl TiffCursor {
    pub fn new(stream: Box<dyn Stream>) -> Result<Self> {
        let mut decoder = Decoder::new(PatchedStream::new(stream))?.with_limits(get_limits());
        Ok(Self { palette: palette::take_palette(&mut decoder, 0)?, decoder, image_index: 0 })
    }

    pub fn image_index(&self) -> usize {
        self.image_index
    }

    fn seek_next_image(&mut self) -> Result<()> {
        self.image_index += 1;
        self.decoder.next_image()?;
        self.palette = palette::take_palette(&mut self.decoder, self.image_index)?;
        Ok(())
    }

    /// A numeric tag of the current image, or 0 if it is absent.
    fn read_tag(&mut self, tag: Tag) -> Result<u32> {
        Ok(self.decoder.find_tag_unsigned(tag)?.unwrap_or(0))
    }

    fn read_header(&mut self) -> Result<PageHeader> {
        let (width, height) = self.decoder.dimensions()?;
        let colour_type = self.decoder.colortype()?;
        let stored_bytes =
            u64::from(colour_type.num_samples()) * u64::from(colour_type.bit_depth().div_ceil(8));
        let palette_bytes = if self.palette.is_some() { PALETTE_BYTES_PER_PIXEL } else { 0 };
        // The stored samples, and a converted copy.
        let bytes_per_pixel = 2 * stored_bytes + palette_bytes;
        Ok(PageHeader { image_index: self.image_index, width, height, bytes_per_pixel })
    }

    /// The layout of the current image after conversion.
    fn select_layout(&mut self, colour_type: ColorType) -> Result<Layout> {
        // Extra sample types 1 and 2 are associated and unassociated alpha.
        let has_alpha = self
            .decoder
            .find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?
            .is_some_and(|types| matches!(types[..], [1 | 2]));
        Ok(match colour_type {
            ColorType::Gray(1 | 2 | 4 | 8 | 16) if self.palette.is_some() => Layout::Rgb,
            ColorType::Gray(1 | 2 | 4) => Layout::Grey,
            _ if ![8, 16, 32, 64].contains(&colour_type.bit_depth()) => {
                bail!("{colour_type:?} samples are not supported")
            }
            ColorType::Gray(_) => Layout::Grey,
            ColorType::Multiband { num_samples: 2, .. } if has_alpha => Layout::GreyAlpha,
            ColorType::RGB(_) | ColorType::YCbCr(8) | ColorType::CMYK(8 | 16) => Layout::Rgb,
            ColorType::RGBA(_) => Layout::Rgba,
            ColorType::Multiband { num_samples, .. } => {
                bail!("it has {num_samples} bands that are not colours; save each as a page")
            }
            _ => bail!("{colour_type:?} samples are not supported"),
        })
    }

    /// Decodes the image at `image_index`, which must not be before the cursor.
    pub fn decode_image(&mut self, image_index: usize) -> Result<(DecodedImage, Orientation)> {
        debug_assert!(self.image_index <= image_index);
        while self.image_index < image_index {
            self.seek_next_image()?;
        }
        // The crate ignores this tag, and would return wrong pixels.
        ensure!(
            self.read_tag(Tag::FillOrder)? != REVERSED_FILL_ORDER,
            "FillOrder {REVERSED_FILL_ORDER} (reversed bit order) is not supported"
        );
        let colour_type = self.decoder.colortype()?;
        let [width, height] = <[u32; 2]>::from(self.decoder.dimensions()?).map(|n| n as usize);
        let layout = self.select_layout(colour_type)?;

        let mut stored = DecodingResult::U8(Vec::new());
        let plane_count = match self.decoder.get_chunk_type() {
            ChunkType::Strip => self.decoder.read_image_to_buffer(&mut stored)?.planes,
            ChunkType::Tile => tiles::read_tiles(&mut self.decoder, &get_limits(), &mut stored)?,
        };
        let mut samples = convert::convert_sample_type(stored, colour_type, width, layout);
        if plane_count > 1 {
            let channel_count = colour_type.num_samples().into();
            samples = convert::interleave_planes(&samples, width * height, channel_count)?;
        }
        if let (Some(palette), ColorType::Gray(bit_depth)) = (&self.palette, colour_type) {
            samples = palette::apply_palette(palette, &samples, bit_depth)?;
        }
        let samples = convert::convert_colour_space(samples, colour_type);
        let orientation = Orientation::from_exif(self.read_tag(Tag::Orientation)? as u8)
            .unwrap_or(Orientation::NoTransforms);
        Ok((DecodedImage { width, height, layout, samples }, orientation))
    }
}
