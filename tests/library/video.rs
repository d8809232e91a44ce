//! Statistics that carry over between frames: flicker, cuts, fades and bit depths.

use gestalt_contours::{Contours, Extractor, ImageView, Layout, Options, Raster, Statistics};
use image::GrayImage;

use crate::common::{generate_image, get_asset_path, load_camera_crop, sample_normal, to_view};

const WIDTH: u32 = 256;
const HEIGHT: u32 = 200;

fn create_extractor(statistics: Statistics) -> Extractor {
    let mut extractor = Extractor::new(Options::default()).unwrap();
    extractor.set_steadiness(statistics).unwrap();
    extractor
}

fn extract_frames(statistics: Statistics, frames: &[GrayImage]) -> Vec<Contours> {
    let views: Vec<_> = frames.iter().map(to_view).collect();
    create_extractor(statistics).extract_all(&views).unwrap()
}

fn scale_frame(scene: &GrayImage, gain: f64) -> GrayImage {
    generate_image(WIDTH, HEIGHT, |x, y| gain * f64::from(scene[(x as u32, y as u32)][0]))
}

fn load_coffee_frame() -> GrayImage {
    image::open(get_asset_path("coffee.png")).unwrap().crop_imm(0, 200, WIDTH, HEIGHT).to_luma8()
}

fn count_differences(first: &[u8], second: &[u8]) -> usize {
    first.iter().zip(second).filter(|(a, b)| a != b).count()
}

/// Asserts that each frame's contours differ from its per-frame contours in under 10% of the
/// pixels.
#[track_caller]
fn assert_smoothed_matches_per_frame(frames: &[GrayImage]) {
    let smoothed = extract_frames(Statistics::Smoothed(60), frames);
    for (index, expected) in extract_frames(Statistics::PerFrame, frames).iter().enumerate() {
        assert!(expected.count() > 1000);
        let actual = smoothed[index].to_raster(Raster::Binary);
        let difference_count = count_differences(&actual, &expected.to_raster(Raster::Binary));
        assert!(difference_count < expected.count() / 10, "{difference_count} in frame {index}");
    }
}

/// A static scene. In frames 3 to 6, a bright disc of over 2% of the pixels crosses its top rows.
fn generate_moving_disc_frames() -> Vec<GrayImage> {
    let scene = load_coffee_frame();
    let generate_frame = |index: u32| {
        generate_image(WIDTH, HEIGHT, |x, y| {
            let distance = (x - 30.0 * f64::from(index)).hypot(y - 26.0);
            let is_in_disc = (3..7).contains(&index) && distance < 24.0;
            if is_in_disc { 255.0 } else { 0.6 * f64::from(scene[(x as u32, y as u32)][0]) }
        })
    };
    (0..10).map(generate_frame).collect()
}

/// The frames that the tests of the other backends use: black, noise, an object, a fade and a cut.
pub fn generate_eventful_frames() -> Vec<GrayImage> {
    let mut random = fastrand::Rng::with_seed(5);
    let mut frames = vec![
        generate_image(WIDTH, HEIGHT, |_, _| 0.0),
        generate_image(WIDTH, HEIGHT, |_, _| 16.0 + sample_normal(&mut random)),
    ];
    frames.extend(generate_moving_disc_frames().drain(1..5));
    frames
        .extend([0.59, 0.55, 0.51].map(|gain| scale_frame(&load_camera_crop(WIDTH, HEIGHT), gain)));
    frames.push(scale_frame(&load_coffee_frame(), 0.3));
    frames
}

/// The most pixels that change between consecutive frames, in the rows far below the disc.
fn measure_flicker(statistics: Statistics) -> usize {
    let contours = extract_frames(statistics, &generate_moving_disc_frames());
    let rasters: Vec<_> = contours
        .iter()
        .map(|contours| contours.to_raster(Raster::Binary).split_off(WIDTH as usize * 90))
        .collect();
    rasters.array_windows().map(|[a, b]| count_differences(a, b)).max().unwrap()
}

#[test]
fn temporal_statistics_reduce_flicker() {
    let per_frame = measure_flicker(Statistics::PerFrame);
    assert!(per_frame > 40, "{per_frame}");
    let smoothed = measure_flicker(Statistics::Smoothed(60));
    assert!(smoothed < per_frame / 2, "{smoothed} against {per_frame}");
    assert_eq!(measure_flicker(Statistics::Fixed), 0);
}

#[test]
fn smoothed_statistics_follow_cuts_in_the_first_frame() {
    let scenes = [load_camera_crop(WIDTH, HEIGHT), load_coffee_frame()];
    let frames = [(0, 1.0), (0, 1.0), (1, 0.2), (1, 0.2), (0, 0.2), (1, 1.0), (0, 1.0)]
        .map(|(scene_index, gain)| scale_frame(&scenes[scene_index], gain));
    assert_smoothed_matches_per_frame(&frames);
}

#[test]
fn smoothed_statistics_follow_fades_without_lag() {
    let scene = load_camera_crop(WIDTH, HEIGHT);
    for gain_per_frame in [0.99_f64, 0.95, 0.8] {
        let gains = (0..40).map(|index| gain_per_frame.powi(index)).take_while(|&gain| gain > 0.15);
        let mut frames: Vec<_> = gains.map(|gain| scale_frame(&scene, gain)).collect();
        frames.extend(frames.clone().into_iter().rev());
        assert_smoothed_matches_per_frame(&frames);
    }
}

#[test]
fn fixed_statistics_skip_frames_of_noise() {
    let mut random = fastrand::Rng::with_seed(6);
    let scene = load_camera_crop(WIDTH, HEIGHT);
    let expected = &extract_frames(Statistics::Fixed, std::slice::from_ref(&scene))[0];
    for noise in [
        generate_image(WIDTH, HEIGHT, |_, _| f64::from(random.u8(15..=17))),
        generate_image(WIDTH, HEIGHT, |_, _| 40.0 + 6.0 * sample_normal(&mut random)),
        generate_image(WIDTH, HEIGHT, |_, _| f64::from(random.f64() < 0.02)),
        generate_image(WIDTH, HEIGHT, |x, y| match (x, y) {
            (9.0, 9.0) => 255.0,
            _ => 16.0 + sample_normal(&mut random),
        }),
    ] {
        let actual = &extract_frames(Statistics::Fixed, &[noise, scene.clone()])[1];
        assert!(actual == expected, "{} pixels, not {}", actual.count(), expected.count());
    }
}

#[test]
fn frames_of_10_and_12_bits_need_no_scaling() {
    let frames = generate_moving_disc_frames();
    for statistics in [Statistics::Smoothed(60), Statistics::Fixed] {
        let expected = extract_frames(statistics, &frames);
        for gain in [4, 16] {
            let mut extractor = create_extractor(statistics);
            for (frame, expected) in frames.iter().zip(&expected) {
                let samples: Vec<u16> = frame.iter().map(|&grey| gain * u16::from(grey)).collect();
                let view = ImageView::new(&samples, WIDTH as usize, HEIGHT as usize, Layout::Grey);
                let actual = extractor.extract(view.unwrap()).unwrap().to_raster(Raster::Binary);
                let difference_count =
                    count_differences(&actual, &expected.to_raster(Raster::Binary));
                assert!(difference_count < expected.count() / 30, "{difference_count} pixels");
            }
        }
    }
}
