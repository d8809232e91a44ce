//! Encodes a test image in variants that the `image` crate cannot write.

use std::fs::File;
use std::io::Write;

use image::GrayImage;
use jpeg_encoder::ColorType;
use tiff::encoder::compression::{CompressionAlgorithm, Lzw};
use tiff::encoder::{TiffEncoder, TiffKind};
use tiff::tags::{CompressionMethod, PhotometricInterpretation, Tag};

use crate::common::load_camera_crop;

pub const WIDTH: u32 = 160;
pub const HEIGHT: u32 = 120;

pub fn load_test_image() -> GrayImage {
    load_camera_crop(WIDTH, HEIGHT)
}

/// The test image's samples, each converted.
pub fn map_samples<T>(convert: impl Fn(u8) -> T) -> Vec<T> {
    load_test_image().iter().copied().map(convert).collect()
}

/// Encodes samples of the test image's size, at the highest quality.
pub fn encode_jpeg(
    samples: &[u8],
    colour_type: ColorType,
    configure: impl Fn(&mut jpeg_encoder::Encoder<&mut Vec<u8>>),
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, 100);
    configure(&mut encoder);
    encoder.encode(samples, WIDTH as u16, HEIGHT as u16, colour_type).unwrap();
    bytes
}

pub fn write_interlaced_png(file: File) {
    /// Left, top, x step and y step.
    const ADAM7_PASSES: [(u32, u32, usize, usize); 7] = [
        (0, 0, 8, 8),
        (4, 0, 8, 8),
        (0, 4, 4, 8),
        (2, 0, 4, 4),
        (0, 2, 2, 4),
        (1, 0, 2, 2),
        (0, 1, 1, 2),
    ];
    let image = load_test_image();
    let mut compressor = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    for (left, top, x_step, y_step) in ADAM7_PASSES {
        for y in (top..HEIGHT).step_by(y_step) {
            let mut row = vec![0]; // The filter type: none.
            row.extend((left..WIDTH).step_by(x_step).map(|x| image[(x, y)][0]));
            compressor.write_all(&row).unwrap();
        }
    }
    let mut info = png::Info::with_size(WIDTH, HEIGHT);
    info.interlaced = true;
    let mut writer = png::Encoder::with_info(file, info).unwrap().write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &compressor.finish().unwrap()).unwrap();
}

/// Indices are bit-reversed grey levels, so that ignoring the palette changes the image.
pub fn write_palette_png(file: File) {
    let mut encoder = png::Encoder::new(file, WIDTH, HEIGHT);
    encoder.set_color(png::ColorType::Indexed);
    let palette: Vec<u8> = (0..=u8::MAX).flat_map(|index| [index.reverse_bits(); 3]).collect();
    encoder.set_palette(palette);
    encoder.write_header().unwrap().write_image_data(&map_samples(u8::reverse_bits)).unwrap();
}

/// Appends a grey or palette page of LZW tiles, which the `tiff` crate's encoder does not write.
pub fn write_tiled_page<K: TiffKind>(
    encoder: &mut TiffEncoder<File, K>,
    image: &GrayImage,
    tile_side: u32,
    has_palette: bool,
) {
    let mut page = encoder.image_directory().unwrap();
    let mut offsets = Vec::new();
    let mut byte_counts = Vec::new();
    for top in (0..image.height()).step_by(tile_side as usize) {
        for left in (0..image.width()).step_by(tile_side as usize) {
            let tile = GrayImage::from_fn(tile_side, tile_side, |x, y| {
                let level = image.get_pixel_checked(left + x, top + y).map_or(0, |pixel| pixel[0]);
                [if has_palette { level.reverse_bits() } else { level }].into()
            });
            let mut compressed = Vec::new();
            Lzw.write_to(&mut compressed, &tile).unwrap();
            offsets.push(page.write_data(&compressed[..]).unwrap() as u32);
            byte_counts.push(compressed.len() as u32);
        }
    }
    let photometric = if has_palette {
        PhotometricInterpretation::RGBPalette
    } else {
        PhotometricInterpretation::BlackIsZero
    };
    for (tag, value) in [
        (Tag::ImageWidth, image.width() as u16),
        (Tag::ImageLength, image.height() as u16),
        (Tag::TileWidth, tile_side as u16),
        (Tag::TileLength, tile_side as u16),
        (Tag::BitsPerSample, 8),
        (Tag::Compression, CompressionMethod::LZW.to_u16()),
        (Tag::PhotometricInterpretation, photometric.to_u16()),
    ] {
        page.write_tag(tag, value).unwrap();
    }
    page.write_tag(Tag::TileOffsets, &offsets[..]).unwrap();
    page.write_tag(Tag::TileByteCounts, &byte_counts[..]).unwrap();
    if has_palette {
        let levels: Vec<u16> =
            (0..=u8::MAX).map(|index| u16::from(index.reverse_bits()) * 257).collect();
        page.write_tag(Tag::ColorMap, &levels.repeat(3)[..]).unwrap();
    }
    page.finish().unwrap();
}
