//! Line segments.

use std::cell::RefCell;

use gestalt_contours::{InstructionSet, LineDetector, LineOptions, Segment};
use image::GrayImage;
use proptest::prelude::*;

use crate::common::{generate_image, get_gpu, sample_normal, to_view};
use crate::strategies::{create_seeded_config, generate_image_specs};

const CRACK_REMOVAL: LineOptions = LineOptions { remove_cracks: true, rho: None };

fn detect_segments(image: &GrayImage, options: LineOptions) -> Vec<Segment> {
    LineDetector::new(options).unwrap().detect(to_view(image)).unwrap()
}

#[test]
fn edge_at_any_angle_gives_one_accurate_segment_with_its_polarity() {
    for degrees in (0..360).step_by(9) {
        let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
        // Positive on the left of the direction, as seen on screen, where y runs down.
        let measure_offset = |x: f64, y: f64| (x - 100.3) * sin - (y - 99.6) * cos;
        let image =
            generate_image(200, 200, |x, y| 128.0 + 80.0 * (measure_offset(x, y) / 0.8).tanh());
        let segments = detect_segments(&image, LineOptions::default());
        let context = format!("{degrees}°: {segments:?}");
        assert_eq!(segments.len(), 1, "{context}");
        let [start, end] = segments[0].points.map(|point| point.map(f64::from));
        assert!((end[0] - start[0]) * cos + (end[1] - start[1]) * sin > 190.0, "{context}");
        for [x, y] in [start, end] {
            assert!(measure_offset(x, y).abs() < 0.1, "{context}");
        }
        assert!(segments[0].log_nfa < -100.0, "{context}");
    }
}

#[test]
fn noise_gives_at_most_one_segment_per_image() {
    const IMAGE_COUNT: usize = 16;
    let mut random = fastrand::Rng::with_seed(8);
    let mut segment_count = 0;
    for index in 0..IMAGE_COUNT {
        let deviation = (2 + 4 * index) as f64;
        let image = generate_image(400, 400, |_, _| 128.0 + deviation * sample_normal(&mut random));
        segment_count += detect_segments(&image, LineOptions::default()).len();
    }
    assert!(segment_count <= IMAGE_COUNT, "{segment_count} segments");
}

/// The horizontal segments of an edge with one gap of `gap` pixels.
fn count_edge_pieces(gap: f64, options: LineOptions) -> usize {
    let is_bright = |x: f64, y: f64| y < 50.0 && (x - 150.0).abs() > gap / 2.0;
    let image = generate_image(300, 100, |x, y| if is_bright(x, y) { 200.0 } else { 60.0 });
    let is_horizontal =
        |segment: &Segment| (segment.points[0][1] - segment.points[1][1]).abs() < 2.0;
    detect_segments(&image, options).into_iter().filter(is_horizontal).count()
}

#[test]
fn crack_removal_closes_only_gaps_within_rho() {
    let options = LineOptions { remove_cracks: true, rho: Some(10.0) };
    assert_eq!(count_edge_pieces(4.0, options), 1);
    assert_eq!(count_edge_pieces(16.0, options), 2);
}

#[test]
fn rho_enables_crack_removal_only_through_from_arguments() {
    assert_eq!(count_edge_pieces(4.0, LineOptions { remove_cracks: false, rho: Some(10.0) }), 2);
    assert_eq!(count_edge_pieces(4.0, LineOptions::from_arguments(false, Some(10.0))), 1);
    assert_eq!(LineOptions::from_arguments(false, None), LineOptions::default());
}

#[test]
fn every_backend_finds_the_same_segments() {
    let Some(gpu) = get_gpu() else { return };
    // Reused between cases, to detect state that survives an image.
    let detectors = RefCell::new(
        [Some(gpu), None].map(|device| LineDetector::with_device(CRACK_REMOVAL, device).unwrap()),
    );
    let instruction_sets = prop::sample::select(InstructionSet::available());
    proptest!(create_seeded_config(100), |(
        spec in generate_image_specs(),
        instructions in instruction_sets,
    )| {
        let mut reference = LineDetector::new(CRACK_REMOVAL).unwrap();
        reference.set_parallel(false);
        reference.set_instruction_set(instructions);
        let expected = spec.with_view(|image| reference.detect(image).unwrap());
        for detector in &mut *detectors.borrow_mut() {
            prop_assert_eq!(&spec.with_view(|image| detector.detect(image).unwrap()), &expected);
        }
    });
}

#[test]
fn tiled_gpu_segments_match_cpu() {
    let Some(gpu) = get_gpu() else { return };
    let mut detector = LineDetector::on_gpu(CRACK_REMOVAL, gpu).unwrap();
    for (width, height) in [(70_003, 40), (40, 70_003)] {
        let image = generate_image(width, height, |x, y| 128.0 + 90.0 * (0.4 * x + 0.3 * y).sin());
        let expected = detect_segments(&image, CRACK_REMOVAL);
        assert!(expected.len() > 5000);
        // Not `assert_eq!`, which would print thousands of segments.
        assert!(detector.detect(to_view(&image)).unwrap() == expected, "{width}×{height}");
    }
}
