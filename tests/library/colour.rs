//! Contours from chroma, and `Options::channels`.

use gestalt_contours::wgpu::TextureFormat;
use gestalt_contours::{Channels, Contours, Extractor, ImageView, Layout, Method, Options, Sample};

use crate::common::{get_asset_path, get_gpu, load_camera_crop};
use crate::resident::get_test_device;

const SIDE: usize = 128;
const METHODS: [Method; 3] = [Method::Canny, Method::Em, Method::Fused];
const DISC_RADIUS: f32 = 30.0;
const DISC_CENTRE: f32 = 63.3;

fn measure_radius([x, y]: [f32; 2]) -> f32 {
    (x - DISC_CENTRE).hypot(y - DISC_CENTRE)
}

/// `coverage` maps a distance from the centre to the weight of `inside`.
fn generate_colour_disc(inside: [u8; 3], outside: [u8; 3], coverage: fn(f32) -> f32) -> Vec<u8> {
    let generate_pixel = |index: usize| {
        let weight = coverage(measure_radius([index % SIDE, index / SIDE].map(|c| c as f32)));
        [0, 1, 2].map(|channel| {
            (weight * f32::from(inside[channel]) + (1.0 - weight) * f32::from(outside[channel]))
                .round() as u8
        })
    };
    (0..SIDE * SIDE).flat_map(generate_pixel).collect()
}

fn load_coffee_crop() -> Vec<u8> {
    let image = image::open(get_asset_path("coffee.png")).unwrap();
    image.crop_imm(330, 190, SIDE as u32, SIDE as u32).to_rgb8().into_raw()
}

fn repeat_as_rgb(greys: &[u8]) -> Vec<u8> {
    greys.iter().flat_map(|&grey| [grey; 3]).collect()
}

fn extract_contours<T: Sample>(
    samples: &[T],
    layout: Layout,
    method: Method,
    channels: Channels,
) -> Contours {
    let mut extractor = Extractor::new(Options { method, channels, ..Options::default() }).unwrap();
    extractor.extract(ImageView::new(samples, SIDE, SIDE, layout).unwrap()).unwrap()
}

#[test]
fn isoluminant_disc_needs_colour() {
    // 77 × 150 = 150 × 77, so the two lumas are exactly equal.
    let image =
        generate_colour_disc([200, 60, 60], [50, 137, 60], |radius| (radius < DISC_RADIUS).into());
    for method in METHODS {
        let contours = extract_contours(&image, Layout::Rgb, method, Channels::default());
        assert!(contours.count() >= 165, "{} pixels with {method}", contours.count());
        for pixel in contours.pixels() {
            assert!((measure_radius(pixel.position) - DISC_RADIUS).abs() < 1.0, "{pixel:?}");
        }
        assert_eq!(extract_contours(&image, Layout::Rgb, method, Channels::Luma).count(), 0);
    }
}

/// A saturated gradient has a flat top, which moves the sub-pixel position and turns the direction.
#[test]
fn strongest_colour_steps_are_located_accurately() {
    for inside in [[255, 0, 0], [0, 255, 0], [0, 0, 255]] {
        let image = generate_colour_disc(inside, inside.map(|value| 255 - value), |radius| {
            (DISC_RADIUS - radius + 0.5).clamp(0.0, 1.0)
        });
        let contours = extract_contours(&image, Layout::Rgb, Method::Canny, Channels::Colour);
        assert!(contours.count() >= 165, "{} pixels for {inside:?}", contours.count());
        for pixel in contours.pixels() {
            let error = (measure_radius(pixel.position) - DISC_RADIUS).abs();
            assert!(error < 0.2, "{error} px for {inside:?}");
        }
    }
}

#[test]
fn equal_primaries_give_the_grey_result() {
    let greys = load_camera_crop(SIDE as u32, SIDE as u32).into_raw();
    let bytes = repeat_as_rgb(&greys);
    let floats: Vec<f32> = bytes.iter().map(|&byte| byte.into()).collect();
    for method in METHODS {
        let expected = extract_contours(&greys, Layout::Grey, method, Channels::Luma);
        assert!(expected.count() > 200, "{} pixels with {method}", expected.count());
        for channels in [Channels::Colour, Channels::Luma] {
            assert!(extract_contours(&bytes, Layout::Rgb, method, channels) == expected);
            assert!(extract_contours(&floats, Layout::Rgb, method, channels) == expected);
        }
    }
}

#[test]
fn luma_gives_the_result_of_the_luma_plane() {
    let image = load_coffee_crop();
    let mix_luma = |pixel: &[u8; 3]| {
        let [red, green, blue] = pixel.map(u16::from);
        77 * red + 150 * green + 29 * blue
    };
    let lumas: Vec<u16> = image.as_chunks().0.iter().map(mix_luma).collect();
    for method in METHODS {
        let expected = extract_contours(&lumas, Layout::Grey, method, Channels::Colour);
        assert!(extract_contours(&image, Layout::Rgb, method, Channels::Luma) == expected);
        assert!(extract_contours(&image, Layout::Rgb, method, Channels::Colour) != expected);
    }
}

#[test]
fn colour_result_is_the_same_in_every_depth_and_layout() {
    let bytes = load_coffee_crop();
    let pixels = bytes.as_chunks().0.iter();
    let bgra: Vec<u8> = pixels.flat_map(|&[red, green, blue]| [blue, green, red, 255]).collect();
    let words: Vec<u16> = bytes.iter().map(|&byte| 16 * u16::from(byte)).collect();
    let floats: Vec<f32> = bytes.iter().map(|&byte| byte.into()).collect();
    for method in METHODS {
        let expected = extract_contours(&bytes, Layout::Rgb, method, Channels::Colour);
        assert!(extract_contours(&bgra, Layout::Bgra, method, Channels::Colour) == expected);
        assert!(extract_contours(&words, Layout::Rgb, method, Channels::Colour) == expected);
        assert!(extract_contours(&floats, Layout::Rgb, method, Channels::Colour) == expected);
    }
}

/// The grey frame follows a colour frame, whose chroma planes are still in the buffers.
#[test]
fn gpu_and_recorder_match_cpu_with_and_without_chroma() {
    let Some(gpu) = get_gpu() else { return };
    let Some(device) = get_test_device() else { return };
    let mut recorder = device.create_recorder(SIDE as u32, SIDE as u32);
    let frames = [load_coffee_crop(), repeat_as_rgb(&load_camera_crop(SIDE as u32, SIDE as u32))];
    for method in METHODS {
        for channels in [Channels::Colour, Channels::Luma] {
            let options = Options { method, channels, ..Options::default() };
            let mut extractor = Extractor::on_gpu(options, gpu).unwrap();
            for frame in &frames {
                let pixels = frame.as_chunks().0.iter();
                let rgba: Vec<u8> =
                    pixels.flat_map(|&[red, green, blue]| [red, green, blue, 255]).collect();
                let expected = extract_contours(&rgba, Layout::Rgba, method, channels);
                let view = ImageView::new(&rgba, SIDE, SIDE, Layout::Rgba).unwrap();
                assert!(extractor.extract(view).unwrap() == expected, "{method}, {channels}");
                let input = device.upload_input([SIDE as u32; 2], TextureFormat::Rgba8Unorm, &rgba);
                device.assert_targets_match(
                    &device.run_frame(&mut recorder, &input, options),
                    &expected,
                );
            }
        }
    }
}
