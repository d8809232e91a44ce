//! Subjective contours in generated figures, at many angles, spacings and sizes.

mod generator;

use gestalt_contours::{Kind, SubjectiveContour, SubjectiveDetector, SubjectiveOptions};
use glam::DVec2 as Point;
use image::GrayImage;
use rayon::prelude::*;

use crate::common::{generate_image, get_gpu, to_view};
use generator::{Figure, FigureGenerator, distance_to_polyline};

/// The figures per test, unless `GESTALT_FIGURES` is set.
const DEFAULT_FIGURE_COUNT: u64 = 48;
/// A point is covered within this many pixels of a polyline.
const COVERAGE_RADIUS: f64 = 6.0;
/// An expected contour is detected if this fraction of it is covered.
const MIN_DETECTED_COVERAGE: f64 = 0.7;
/// A detected contour is false if less than this fraction of it is covered.
const MIN_TRUE_COVERAGE: f64 = 0.5;
/// docs/benchmarks.md reports at least 511 of 512 for every kind of figure.
const MIN_RECALL: f64 = 0.99;

#[derive(Debug, Default)]
struct DetectionCounts {
    expected: usize,
    detected: usize,
    false_positives: usize,
}

fn detect_contours(image: &GrayImage) -> Vec<SubjectiveContour> {
    let mut detector = SubjectiveDetector::new(SubjectiveOptions::default()).unwrap();
    detector.detect(to_view(image)).unwrap().contours
}

fn to_polyline(contour: &SubjectiveContour) -> Vec<Point> {
    let closing_point = contour.points.first().filter(|_| contour.closed);
    contour.points.iter().chain(closing_point).map(|point| point.map(f64::from).into()).collect()
}

/// The fraction of `polyline` that lies within [`COVERAGE_RADIUS`] of `others`.
fn measure_coverage(polyline: &[Point], others: &[Vec<Point>]) -> f64 {
    let sample_piece =
        |&[a, b]: &[Point; 2]| (0..20).map(move |step| a.lerp(b, (f64::from(step) + 0.5) / 20.0));
    let samples: Vec<Point> = polyline.array_windows().flat_map(sample_piece).collect();
    let is_covered = |&&sample: &&Point| {
        others.iter().any(|other| distance_to_polyline(other, sample) <= COVERAGE_RADIUS)
    };
    samples.iter().filter(is_covered).count() as f64 / samples.len() as f64
}

/// Counts the expected contours that are detected as `kind`, and the false contours of any kind.
fn count_detections(kind: Kind, generate: fn(FigureGenerator) -> Figure) -> DetectionCounts {
    let figure_count = std::env::var("GESTALT_FIGURES")
        .map_or(DEFAULT_FIGURE_COUNT, |count| count.parse().unwrap());
    assert_ne!(figure_count, 0);
    let score_figure = |seed: u64| {
        let Figure { image, truth } = generate(FigureGenerator::new(seed));
        let contours = detect_contours(&image);
        let of_kind: Vec<Vec<Point>> =
            contours.iter().filter(|contour| contour.kind == kind).map(to_polyline).collect();
        let is_detected =
            |expected: &&Vec<Point>| measure_coverage(expected, &of_kind) >= MIN_DETECTED_COVERAGE;
        let is_false = |actual: &Vec<Point>| measure_coverage(actual, &truth) < MIN_TRUE_COVERAGE;
        DetectionCounts {
            expected: truth.len(),
            detected: truth.iter().filter(is_detected).count(),
            false_positives: contours.iter().map(to_polyline).filter(is_false).count(),
        }
    };
    let add_counts = |a: DetectionCounts, b: DetectionCounts| DetectionCounts {
        expected: a.expected + b.expected,
        detected: a.detected + b.detected,
        false_positives: a.false_positives + b.false_positives,
    };
    let per_figure = (0..figure_count).into_par_iter().map(score_figure);
    let counts = per_figure.reduce(DetectionCounts::default, add_counts);
    println!("{figure_count} figures: {counts:?}");
    counts
}

#[track_caller]
fn assert_detects(kind: Kind, generate: fn(FigureGenerator) -> Figure) {
    let counts = count_detections(kind, generate);
    assert!(counts.detected as f64 / counts.expected as f64 >= MIN_RECALL, "{counts:?}");
    assert_eq!(counts.false_positives, 0);
}

#[test]
fn detects_squares_on_lines() {
    assert_detects(Kind::Straight, |generator| generator.generate_polygon(4));
}

#[test]
fn detects_triangles_on_lines() {
    assert_detects(Kind::Straight, |generator| generator.generate_polygon(3));
}

#[test]
fn detects_abutting_gratings() {
    assert_detects(Kind::Straight, FigureGenerator::generate_abutting_gratings);
}

#[test]
fn detects_ehrenstein_discs() {
    assert_detects(Kind::Curved, FigureGenerator::generate_ehrenstein);
}

#[test]
fn detects_kanizsa_figures() {
    assert_detects(Kind::Kanizsa, FigureGenerator::generate_kanizsa);
}

#[test]
fn random_strokes_induce_no_contour() {
    let counts = count_detections(Kind::Straight, FigureGenerator::generate_random_strokes);
    assert_eq!(counts.false_positives, 0);
}

#[test]
fn unbroken_gratings_induce_no_contour() {
    let counts = count_detections(Kind::Straight, FigureGenerator::generate_unbroken_grating);
    assert_eq!(counts.false_positives, 0);
}

/// Horizontal dashes that repeat at `period`. Each row is `shift` pixels left of the one above.
fn generate_dash_lattice(dash_length: f64, period: [f64; 2], shift: f64) -> GrayImage {
    generate_image(512, 512, |x, y| {
        let x = x + shift * (y / period[1]).floor();
        if x % period[0] < dash_length && y % period[1] < 3.0 { 20.0 } else { 230.0 }
    })
}

#[test]
fn dash_lattice_induces_columns_only() {
    let contours = detect_contours(&generate_dash_lattice(22.0, [48.0, 24.0], 0.0));
    assert!(contours.len() >= 10, "{} contours", contours.len());
    for SubjectiveContour { points, .. } in contours {
        assert!((points[0][0] - points[1][0]).abs() < 4.0, "{points:?}");
    }
}

#[test]
fn oblique_rows_need_long_segments() {
    // The same oblique rows of endpoints, with dashes on each side of twice the row spacing.
    let detect_in_lattice =
        |length| detect_contours(&generate_dash_lattice(length, [90.0, 16.0], 17.0));
    let is_oblique = |SubjectiveContour { points, .. }: &SubjectiveContour| {
        ((points[0][0] - points[1][0]) / (points[0][1] - points[1][1])).abs() >= 0.6
    };
    let count_oblique = |length| detect_in_lattice(length).into_iter().filter(is_oblique).count();
    assert_eq!(count_oblique(22.0), 0);
    assert_ne!(count_oblique(50.0), 0);
}

#[test]
fn gpu_contours_match_cpu() {
    let Some(gpu) = get_gpu() else { return };
    // A large epsilon also compares the marginal candidates.
    let options = SubjectiveOptions { epsilon: 1e6, ..SubjectiveOptions::default() };
    let mut gpu_detector = SubjectiveDetector::on_gpu(options, gpu).unwrap();
    let mut cpu_detector = SubjectiveDetector::new(options).unwrap();
    cpu_detector.set_parallel(false);
    let generators: [fn(FigureGenerator) -> Figure; 3] = [
        |generator| generator.generate_polygon(3),
        FigureGenerator::generate_abutting_gratings,
        FigureGenerator::generate_random_strokes,
    ];
    let figures = (8..20)
        .zip(generators.iter().cycle())
        .map(|(seed, generate)| generate(FigureGenerator::new(seed)).image);
    let bricks = generate_image(900, 700, |x, y| {
        if (x + 20.0 * (y / 19.0).floor()) % 40.0 < 7.0 || y % 19.0 < 4.0 { 200.0 } else { 80.0 }
    });
    let mut contour_count = 0;
    for (index, image) in figures.chain([bricks]).enumerate() {
        let expected = cpu_detector.detect(to_view(&image)).unwrap();
        // Not `assert_eq!`, which would print thousands of segments.
        assert!(gpu_detector.detect(to_view(&image)).unwrap() == expected, "image {index}");
        contour_count += expected.contours.len();
    }
    assert!(contour_count > 20);
}

#[test]
fn option_errors_name_the_field_and_the_value() {
    let options = SubjectiveOptions { delta_theta: 90.0, ..SubjectiveOptions::default() };
    let message = SubjectiveDetector::new(options).unwrap_err().to_string();
    assert!(message.starts_with("delta_theta must be above 0 and at most 20"), "{message}");
    assert!(message.ends_with(" 90"), "{message}");
}
