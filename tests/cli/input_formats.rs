//! The variants of each image format that cameras, scanners and editors write.

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, RgbaImage};
use jpeg_encoder::ColorType;
use tiff::encoder::colortype::{self, CMYK8, Gray8, Gray16, Gray32Float, Gray64Float, GrayI16};
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder, TiffValue};

use crate::common::{generate_image, load_camera_crop};
use crate::encoders::{
    HEIGHT, WIDTH, encode_jpeg, load_test_image, map_samples, write_interlaced_png,
    write_palette_png, write_tiled_page,
};
use crate::workspace::{Workspace, count_white_pixels};

/// Saves samples of the test image's size.
fn save_tiff<C: colortype::ColorType>(
    workspace: &Workspace,
    name: &str,
    compression: Compression,
    samples: &[C::Inner],
) where
    [C::Inner]: TiffValue,
{
    let encoder = TiffEncoder::new(workspace.create_file(name)).unwrap();
    encoder.with_compression(compression).write_image::<C>(WIDTH, HEIGHT, samples).unwrap();
}

fn save_tiff_variants(workspace: &Workspace) {
    let deflate = Compression::Deflate(DeflateLevel::Fast);
    let twelve_bit = map_samples(|level| u16::from(level) << 4);
    save_tiff::<Gray16>(workspace, "in/12bit.TIFF", Compression::Lzw, &twelve_bit);
    let signed = map_samples(|level| i16::from(level) - 99);
    save_tiff::<GrayI16>(workspace, "in/signed.tif", Compression::Packbits, &signed);
    let floats = map_samples(|level| f32::from(level) * 4.0 - 300.0);
    save_tiff::<Gray32Float>(workspace, "in/float.tif", deflate, &floats);
    let doubles = map_samples(|level| 1e12 + f64::from(level));
    save_tiff::<Gray64Float>(workspace, "in/double.tif", deflate, &doubles);
    let cmyk = map_samples(|level| [0, 0, 0, !level]).concat();
    save_tiff::<CMYK8>(workspace, "in/cmyk.tif", deflate, &cmyk);
    let mut big_tiff = TiffEncoder::new_big(workspace.create_file("in/big.tif")).unwrap();
    big_tiff.write_image::<Gray8>(WIDTH, HEIGHT, &load_test_image()).unwrap();
}

#[test]
fn lossless_formats_give_identical_contours() {
    let workspace = Workspace::new();
    let image = DynamicImage::from(load_test_image());
    for name in ["plain.png", "a b.PGM", "Ünï 猫.BMP", "w.webp", "t.tif"] {
        workspace.save_image(&format!("in/{name}"), image.clone());
    }
    workspace.save_image("in/g.gif", image.to_rgba8());
    workspace.save_image("in/rgba16.png", image.to_rgba16());
    workspace.save_image("in/colour.ppm", image.to_rgb8());
    let dim_samples = map_samples(|level| 1000 + u16::from(level));
    let dim_image = ImageBuffer::<Luma<u16>, _>::from_raw(WIDTH, HEIGHT, dim_samples).unwrap();
    workspace.save_image("in/dim.png", dim_image);
    image.save_with_format(workspace.prepare_path("in/misnamed.jpg"), ImageFormat::Png).unwrap();
    image.save_with_format(workspace.prepare_path("in/no_extension"), ImageFormat::Bmp).unwrap();
    write_interlaced_png(workspace.create_file("in/interlaced.png"));
    write_palette_png(workspace.create_file("in/palette.png"));
    save_tiff_variants(&workspace);

    workspace.run_program("extract in -o out", 0);
    assert!(count_white_pixels(&workspace.load_grey("out/plain.png")) > 500);
    assert_eq!(workspace.list_files("out").len(), workspace.list_files("in").len());
    for name in workspace.list_files("out") {
        workspace.assert_same_pixels(&format!("out/{name}"), "out/plain.png");
    }
}

#[test]
fn jpeg_variants_give_similar_contours() {
    let workspace = Workspace::new();
    workspace.save_image("in/plain.png", load_test_image());
    let rgb = map_samples(|level| [level; 3]).concat();
    let cmyk = map_samples(|level| [0, 0, 0, !level]).concat();
    let cmy = map_samples(|level| [!level, !level, !level, 0]).concat();
    let baseline = encode_jpeg(&rgb, ColorType::Rgb, |_| ());
    for (name, bytes) in [
        ("grey.jpg", encode_jpeg(&load_test_image(), ColorType::Luma, |_| ())),
        ("progressive.JPEG", encode_jpeg(&rgb, ColorType::Rgb, |jpeg| jpeg.set_progressive(true))),
        ("restarts.jpg", encode_jpeg(&rgb, ColorType::Rgb, |jpeg| jpeg.set_restart_interval(3))),
        ("cmyk.jpg", encode_jpeg(&cmyk, ColorType::Cmyk, |_| ())),
        ("ycck.jpg", encode_jpeg(&cmy, ColorType::CmykAsYcck, |_| ())),
        // Padding after the first segment, and a video after the end, as phones write them.
        ("padded.jpg", [&baseline[..20], &[0; 9], &baseline[20..], b"ftypmp42 and more"].concat()),
    ] {
        workspace.write_file(format!("in/{name}"), bytes);
    }

    workspace.run_program("extract in -o out", 0);
    let expected = workspace.load_grey("out/plain.png");
    assert_eq!(workspace.list_files("out").len(), 7);
    for name in workspace.list_files("out") {
        let actual = workspace.load_grey(&format!("out/{name}"));
        let mismatch_count = actual.iter().zip(&*expected).filter(|(a, b)| a != b).count();
        assert!(mismatch_count < count_white_pixels(&expected) / 10, "{name}: {mismatch_count}");
    }
}

#[test]
fn applies_exif_orientation() {
    const EXIF_PREFIX: &[u8] = b"Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0";
    let workspace = Workspace::new();
    for tag in 1..=8 {
        let exif = [EXIF_PREFIX, &[tag, 0, 0, 0, 0, 0, 0, 0]].concat();
        let bytes = encode_jpeg(&load_test_image(), ColorType::Luma, |encoder| {
            encoder.add_app_segment(1, exif.clone()).unwrap()
        });
        workspace.write_file(format!("in/{tag}.jpg"), bytes);
        let mut oriented = workspace.load_image(&format!("in/{tag}.jpg"));
        oriented.apply_orientation(Orientation::from_exif(tag).unwrap());
        workspace.save_image(&format!("in/{tag}-oriented.png"), oriented);
    }
    workspace.run_program("extract in -o out", 0);
    for tag in 1..=8 {
        workspace.assert_same_pixels(&format!("out/{tag}.png"), &format!("out/{tag}-oriented.png"));
    }
}

#[test]
fn tiled_and_palette_tiffs_match_png() {
    let workspace = Workspace::new();
    let image = load_camera_crop(300, 290);
    workspace.save_image("in/plain.png", image.clone());
    let mut classic_tiff = TiffEncoder::new(workspace.create_file("in/classic.tif")).unwrap();
    let mut big_tiff = TiffEncoder::new_big(workspace.create_file("in/big.tif")).unwrap();
    for tile_side in (16..=320).step_by(16) {
        write_tiled_page(&mut classic_tiff, &image, tile_side, tile_side % 32 == 0);
        write_tiled_page(&mut big_tiff, &image, tile_side, tile_side % 32 != 0);
    }
    workspace.run_program("extract in -o out --format soft", 0).assert_stderr_contains("41 images");
    for name in workspace.list_files("out") {
        workspace.assert_same_pixels(&format!("out/{name}"), "out/plain.png");
    }
}

#[test]
fn writes_one_result_per_tiff_page() {
    let workspace = Workspace::new();
    let encoder = TiffEncoder::new(workspace.create_file("stack.tif")).unwrap();
    let mut stack = encoder.with_compression(Compression::Lzw);
    for page in 1..=12 {
        let image = load_camera_crop(40 + page, 50);
        stack.write_image::<Gray8>(40 + page, 50, &image).unwrap();
        workspace.save_image(&format!("pages/{page}.png"), image);
    }
    workspace
        .run_program("extract stack.tif -o out --threads 3", 0)
        .assert_stderr_contains("12 images");
    workspace.run_program("extract pages", 0);
    for page in 1..=12 {
        let name = format!("out/stack.page{page:04}.png");
        workspace.assert_same_pixels(&name, &format!("contours/{page}.png"));
    }
    workspace.run_program("extract stack.tif -o -", 1).assert_stderr_contains("several pages");
}

fn is_in_rectangle(x: u32, y: u32) -> bool {
    (40..120).contains(&x) && (30..90).contains(&y)
}

#[test]
fn transparent_and_nan_regions_have_no_contours() {
    let workspace = Workspace::new();
    let image = load_test_image();
    let with_alpha = RgbaImage::from_fn(WIDTH, HEIGHT, |x, y| {
        [image[(x, y)][0], 0, 99, if is_in_rectangle(x, y) { 0 } else { 255 }].into()
    });
    workspace.save_image("in/alpha.png", with_alpha);
    let with_nans: Vec<f32> = image
        .enumerate_pixels()
        .map(|(x, y, pixel)| if is_in_rectangle(x, y) { f32::NAN } else { pixel[0].into() })
        .collect();
    save_tiff::<Gray32Float>(&workspace, "in/nan.tif", Compression::Uncompressed, &with_nans);

    workspace.run_program("extract in -o out", 0);
    for name in ["out/alpha.png", "out/nan.png"] {
        let contours = workspace.load_grey(name);
        let interior = image::imageops::crop_imm(&contours, 42, 32, 76, 56).to_image();
        assert_eq!(count_white_pixels(&interior), 0, "{name}");
        assert!(count_white_pixels(&contours) > 300, "{name}");
    }
}

#[test]
fn black_shape_on_transparent_background_has_an_outline() {
    let workspace = Workspace::new();
    let logo = RgbaImage::from_fn(WIDTH, HEIGHT, |x, y| {
        [0, 0, 0, if is_in_rectangle(x, y) { 255 } else { 0 }].into()
    });
    workspace.save_image("in/logo.png", logo);
    let get_level = |x, y| if is_in_rectangle(x as u32, y as u32) { 0.0 } else { 255.0 };
    workspace.save_image("in/opaque.png", generate_image(WIDTH, HEIGHT, get_level));
    workspace.run_program("extract in -o out", 0);
    workspace.assert_same_pixels("out/logo.png", "out/opaque.png");
    assert!(count_white_pixels(&workspace.load_grey("out/logo.png")) > 250);
}
