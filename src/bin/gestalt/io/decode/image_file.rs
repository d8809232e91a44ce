//! Opens an image file, and dispatches its pages to the decoder of its format.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use image::ImageFormat;

use super::decoded_image::DecodedImage;
use super::errors::run_decoder;
use super::page::{PageHeader, check_pixel_limit};
use super::source::Source;
use super::tiff::{self, TiffCursor};
use super::{generic, jpeg, sniff};

/// An image file whose headers have been read.
#[derive(Debug)]
pub struct ImageFile {
    pub source: Source,
    format: ImageFormat,
    /// At least one. Only a TIFF has more.
    pub pages: Vec<PageHeader>,
}

impl ImageFile {
    /// Reads the headers, and rejects a file with a page of more than `max_pixels`.
    pub fn open(path: &Path, max_pixels: u64) -> Result<Self> {
        let source = Source::new(path)?;
        let mut stream = source.open_stream()?;
        let format = sniff::detect_format(path, stream.fill_buf()?)?;
        let pages = run_decoder(format, || match format {
            ImageFormat::Tiff => tiff::read_headers(stream),
            ImageFormat::Jpeg => Ok(vec![jpeg::read_header(stream)?]),
            _ => Ok(vec![generic::read_header(stream, format)?]),
        })?;
        for &PageHeader { width, height, .. } in &pages {
            ensure!(width > 0 && height > 0, "the image is {width}x{height}, and has no pixels");
            check_pixel_limit(width, height, max_pixels)?;
        }
        Ok(Self { source, format, pages })
    }

    /// Whether decoding without colour gives different pixels from decoding with it.
    pub fn has_luma_plane(&self) -> bool {
        self.format == ImageFormat::Jpeg
    }
}

/// Decodes pages. It keeps its position in a TIFF, so that a long stack is read in linear time.
#[derive(Default)]
pub struct PageDecoder {
    open_tiff: Option<(Arc<ImageFile>, TiffCursor)>,
}

impl PageDecoder {
    /// Decodes a page and applies its orientation tag. Unless `needs_colour` is set, a file that
    /// has a luma plane returns only that plane.
    pub fn decode_page(
        &mut self,
        file: &Arc<ImageFile>,
        page_index: usize,
        needs_colour: bool,
    ) -> Result<DecodedImage> {
        let image_index = file.pages[page_index].image_index;
        let reusable_tiff = self.open_tiff.take().filter(|(open_file, cursor)| {
            Arc::ptr_eq(open_file, file) && cursor.image_index() <= image_index
        });
        let (image, orientation) = run_decoder(file.format, || match file.format {
            ImageFormat::Jpeg => jpeg::decode_image(file.source.open_stream()?, needs_colour),
            ImageFormat::Tiff => {
                let mut cursor = match reusable_tiff {
                    Some((_, cursor)) => cursor,
                    None => TiffCursor::new(file.source.open_stream()?)?,
                };
                let decoded = cursor.decode_image(image_index)?;
                self.open_tiff = Some((file.clone(), cursor));
                Ok(decoded)
            }
            format => generic::decode_image(file.source.open_stream()?, format),
        })?;
        image.apply_orientation(orientation)
    }
}

/// Decodes the first page of a file. An error names the file.
pub fn decode_first_page(path: &Path, max_pixels: u64, needs_colour: bool) -> Result<DecodedImage> {
    ImageFile::open(path, max_pixels)
        .and_then(|file| PageDecoder::default().decode_page(&Arc::new(file), 0, needs_colour))
        .with_context(|| path.display().to_string())
}
