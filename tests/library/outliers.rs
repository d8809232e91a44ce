//! The robust intensity range: an outlier of any size leaves the rest of the image unchanged.

use gestalt_contours::wgpu::TextureFormat;
use gestalt_contours::{
    Contours, Extractor, ImageView, Layout, LineDetector, LineOptions, Method, Options, Sample,
    Segment, narrow_floats,
};

use crate::common::{generate_disc, generate_image, get_gpu, load_camera_crop, sample_normal};
use crate::resident::get_test_device;

const SIDE: usize = 256;
const FLOAT_OUTLIERS: [f32; 5] = [65_535.0, 255.0 * 50_000.0, -9999.0, 3e38, -3e38];
/// The centre of the outlier, in the sky of the photograph.
const CENTRE: [f32; 2] = [232.0, 20.0];
/// A hot pixel, and a disc of 0.94% of the image.
const RADII: [f32; 2] = [0.5, 14.0];
/// Results nearer than this to `CENTRE` are not compared, in pixels.
const EXCLUSION_RADIUS: f32 = 40.0;

fn measure_distance([x, y]: [f32; 2]) -> f32 {
    (x - CENTRE[0]).hypot(y - CENTRE[1])
}

fn load_scene<T: From<u8>>() -> Vec<T> {
    load_camera_crop(SIDE as u32, SIDE as u32).iter().map(|&grey| grey.into()).collect()
}

fn add_outlier<T: Copy>(scene: &[T], value: T, radius: f32) -> Vec<T> {
    let is_covered =
        |index| measure_distance([index % SIDE, index / SIDE].map(|c| c as f32)) < radius;
    (0..scene.len()).map(|index| if is_covered(index) { value } else { scene[index] }).collect()
}

fn to_view<T: Sample>(samples: &[T]) -> ImageView<'_> {
    ImageView::new(samples, SIDE, SIDE, Layout::Grey).unwrap()
}

fn extract_contours<T: Sample>(samples: &[T], method: Method) -> Contours {
    let options = Options { method, ..Options::default() };
    Extractor::new(options).unwrap().extract(to_view(samples)).unwrap()
}

fn detect_segments<T: Sample>(samples: &[T]) -> Vec<Segment> {
    LineDetector::new(LineOptions::default()).unwrap().detect(to_view(samples)).unwrap()
}

/// The fraction of `expected`, away from the outlier, with a pixel of `actual` within 1 px.
fn measure_retention(expected: &Contours, actual: &Contours) -> f64 {
    let actual: Vec<_> = actual.pixels().collect();
    let distant =
        expected.pixels().filter(|pixel| measure_distance(pixel.position) > EXCLUSION_RADIUS);
    let are_retained: Vec<bool> = distant
        .map(|pixel| {
            actual.iter().any(|other| other.x.abs_diff(pixel.x).max(other.y.abs_diff(pixel.y)) <= 1)
        })
        .collect();
    assert!(are_retained.len() > 500, "{} pixels", are_retained.len());
    are_retained.iter().filter(|&&is_retained| is_retained).count() as f64
        / are_retained.len() as f64
}

#[test]
fn fused_keeps_the_contours_beside_an_outlier() {
    let scene = load_scene::<f32>();
    let expected = extract_contours(&scene, Method::Fused);
    for radius in RADII {
        for value in FLOAT_OUTLIERS {
            let actual = extract_contours(&add_outlier(&scene, value, radius), Method::Fused);
            let retention = measure_retention(&expected, &actual);
            assert!(retention >= 0.9, "{retention} with value {value} and radius {radius}");
        }
    }
}

#[test]
fn lines_keeps_the_segments_beside_an_outlier() {
    let scene = load_scene::<f32>();
    let expected_count = detect_segments(&scene).len();
    assert!(expected_count > 100, "{expected_count} segments");
    for radius in RADII {
        for value in FLOAT_OUTLIERS {
            let count = detect_segments(&add_outlier(&scene, value, radius)).len();
            assert!(
                10 * count >= 9 * expected_count,
                "{count} of {expected_count} with value {value} and radius {radius}"
            );
        }
    }
}

#[test]
fn lines_ignores_the_banding_behind_a_small_object() {
    let is_object = |x: f64, y: f64| (100.0..120.0).contains(&x) && (100.0..120.0).contains(&y);
    let image = generate_image(SIDE as u32, SIDE as u32, |x, y| {
        if is_object(x, y) { 250.0 } else { 100.0 + x / 25.0 }
    });
    assert_eq!(detect_segments(&image).len(), 4);
}

#[test]
fn clipped_outlier_gives_one_result_at_every_size_and_depth() {
    for method in [Method::Canny, Method::Fused] {
        // A dim scene, so that 255 is an outlier too.
        let bytes: Vec<u8> = load_scene::<u8>().iter().map(|grey| grey / 8).collect();
        let words: Vec<u16> = bytes.iter().map(|&byte| byte.into()).collect();
        let floats: Vec<f32> = bytes.iter().map(|&byte| byte.into()).collect();
        let expected = extract_contours(&add_outlier(&bytes, 255, RADII[1]), method);
        assert!(expected.count() > 50, "{} pixels with {method}", expected.count());
        let actual = extract_contours(&add_outlier(&words, 65_535, RADII[1]), method);
        assert!(actual == expected, "16-bit samples with {method}");
        for value in [255.0, 1e7, f32::MAX] {
            let actual = extract_contours(&add_outlier(&floats, value, RADII[1]), method);
            assert!(actual == expected, "float value {value} with {method}");
        }
    }
}

#[test]
fn narrow_floats_keeps_the_scene_beside_an_outlier() {
    let scene = load_scene::<f32>();
    for (offset, gain) in [(0.0, 1.0), (1e12, 1.0), (0.0, 2_f64.powi(-300))] {
        let wide: Vec<f64> = scene.iter().map(|&grey| offset + gain * f64::from(grey)).collect();
        for sign in [1.0, -1.0] {
            let expected = extract_contours(&add_outlier(&scene, sign * 1e9, 3.0), Method::Fused);
            let samples = add_outlier(&wide, f64::from(sign) * 1e300, 3.0);
            let narrowed = narrow_floats(samples.into_iter(), Layout::Grey);
            let actual = extract_contours(&narrowed, Method::Fused);
            assert!(actual == expected, "offset {offset}, gain {gain} and sign {sign}");
        }
    }
}

#[test]
fn small_object_keeps_its_outline_on_any_background() {
    let disc = generate_disc(SIDE as u32, CENTRE.map(f64::from), 8.0);
    let mut random = fastrand::Rng::with_seed(1);
    for (noise_sigma, slope) in [(0.0, 0.0), (2.0, 0.0), (0.0, -0.15), (1.0, 0.05)] {
        let add_background = |(index, &grey): (usize, &u8)| {
            let noise = noise_sigma * sample_normal(&mut random);
            (f64::from(grey) + slope * (index % SIDE) as f64 + noise).round() as u8
        };
        let image: Vec<u8> = disc.iter().enumerate().map(add_background).collect();
        for method in [Method::Em, Method::Fused] {
            let contours = extract_contours(&image, method);
            let is_on_outline = |position| (measure_distance(position) - 8.0).abs() < 1.0;
            let count = contours.pixels().filter(|pixel| is_on_outline(pixel.position)).count();
            assert!(count >= 40, "{count} with {method}, σ {noise_sigma} and slope {slope}");
        }
    }
}

/// A blurred disc on a background of three bands, each one grey above the last.
fn generate_banded_disc() -> Vec<u8> {
    let generate_pixel = |x: f64, y: f64| {
        let distance = f64::from(measure_distance([x as f32, y as f32]));
        (6.0 + y / 100.0).floor() + 240.0 / (1.0 + (distance - 8.0).exp())
    };
    generate_image(SIDE as u32, SIDE as u32, generate_pixel).into_raw()
}

#[test]
fn small_object_does_not_expose_the_banding_of_its_background() {
    for method in [Method::Em, Method::Fused] {
        let contours = extract_contours(&generate_banded_disc(), method);
        assert!(contours.count() >= 40, "{} pixels with {method}", contours.count());
        for pixel in contours.pixels() {
            assert!((measure_distance(pixel.position) - 8.0).abs() < 2.0, "{method}: {pixel:?}");
        }
    }
}

#[test]
fn gpu_and_recorder_match_cpu_beside_an_outlier() {
    let Some(gpu) = get_gpu() else { return };
    let Some(device) = get_test_device() else { return };
    let mut recorder = device.create_recorder(SIDE as u32, SIDE as u32);
    let scene = load_scene::<f32>();
    let disc: Vec<f32> =
        generate_disc(SIDE as u32, [90.0; 2], 9.0).iter().map(|&grey| grey.into()).collect();
    let dim: Vec<u8> = load_scene::<u8>().iter().map(|grey| grey / 8).collect();
    for method in [Method::Em, Method::Fused] {
        let options = Options { method, ..Options::default() };
        let mut extractor = Extractor::on_gpu(options, gpu).unwrap();
        let mut compare_paths = |view: ImageView, format, samples: &[u8]| {
            let expected = Extractor::new(options).unwrap().extract(view).unwrap();
            assert!(extractor.extract(view).unwrap() == expected, "{format:?} with {method}");
            let input = device.upload_input([SIDE as u32; 2], format, samples);
            device
                .assert_targets_match(&device.run_frame(&mut recorder, &input, options), &expected);
        };
        for bytes in [add_outlier(&dim, 255, RADII[1]), generate_banded_disc()] {
            compare_paths(to_view(&bytes), TextureFormat::R8Unorm, &bytes);
        }
        for floats in [
            add_outlier(&scene, 3e38, RADII[1]),
            add_outlier(&scene, -9999.0, RADII[0]),
            // A uniform background, with an object that the grid samples and with none.
            add_outlier(&disc, 1e9, RADII[0]),
            add_outlier(&vec![1e-3; SIDE * SIDE], 1e9, RADII[0]),
        ] {
            compare_paths(to_view(&floats), TextureFormat::R32Float, bytemuck::cast_slice(&floats));
        }
        // Translucent, with a coloured outlier.
        let to_pixel = |(index, &grey): (usize, &f32)| {
            [
                grey,
                0.5 * grey,
                scene[index / 2],
                ((index % SIDE) as f32 / 50.0 - 1.0).clamp(0.0, 1.0),
            ]
        };
        let pixels: Vec<_> = scene.iter().enumerate().map(to_pixel).collect();
        let pixels = add_outlier(&pixels, [1e30, 0.0, -1e9, 1.0], RADII[1]);
        let view = ImageView::new(pixels.as_flattened(), SIDE, SIDE, Layout::Rgba).unwrap();
        compare_paths(view, TextureFormat::Rgba32Float, bytemuck::cast_slice(&pixels));
    }
}
