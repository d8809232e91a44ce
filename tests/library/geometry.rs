//! Symmetry, closed outlines, junctions, distinct points and segment endpoints.

use std::collections::HashSet;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use fastrand::Rng;
use gestalt_contours::{
    Contours, Extractor, LineDetector, LineOptions, Method, Options, Polyline, SubjectiveDetector,
    SubjectiveOptions,
};
use image::{GrayImage, imageops};

use crate::common::{generate_image, get_asset_path, get_gpu, to_view};

const METHODS: [Method; 2] = [Method::Em, Method::Canny];

fn create_extractor(method: Method) -> Extractor {
    Extractor::new(Options { method, ..Options::default() }).unwrap()
}

fn load_photographs() -> [GrayImage; 3] {
    ["camera.png", "coffee.png", "rocket.jpg"]
        .map(|name| image::open(get_asset_path(name)).unwrap().to_luma8())
}

fn sample_between(random: &mut Rng, min: f64, max: f64) -> f64 {
    min + (max - min) * random.f64()
}

/// A quarter of the angles are multiples of 45°, where magnitudes tie.
fn sample_rotation(random: &mut Rng) -> f64 {
    if random.u8(..4) == 0 { f64::from(random.u8(..8)) * FRAC_PI_4 } else { TAU * random.f64() }
}

/// Renders `intensity`, from 0 to 1 about the image's centre, with a random offset, polarity and
/// anti-aliasing.
fn render_figure(random: &mut Rng, side: u32, intensity: impl Fn(f64, f64) -> f64) -> GrayImage {
    let centre = [(); 2].map(|()| f64::from(side / 2) + f64::from(random.u8(..4)) / 4.0);
    let offsets: &[f64] = if random.bool() { &[0.0] } else { &[-0.25, 0.25] };
    let is_inverted = random.bool();
    generate_image(side, side, |x, y| {
        let samples = offsets.iter().flat_map(|dy| offsets.iter().map(move |dx| [x + dx, y + dy]));
        let sum: f64 = samples.map(|[x, y]| intensity(x - centre[0], y - centre[1])).sum();
        let mean = sum / offsets.len().pow(2) as f64;
        30.0 + 200.0 * if is_inverted { 1.0 - mean } else { mean }
    })
}

/// A star, a triangle or a rectangle. No corner is sharper than 20°.
fn generate_polygon(seed: u64, side: u32) -> GrayImage {
    let random = &mut Rng::with_seed(seed);
    let min_angle = 20_f64.to_radians();
    let corner_angle = sample_between(random, min_angle, 2.5 * min_angle);
    // Each vertex has an angle, and a distance as a fraction of the circumradius.
    let vertices: Vec<(f64, f64)> = match seed % 3 {
        0 => {
            let tip_count = random.u32(4..8);
            let step = PI / f64::from(tip_count);
            let inner = (corner_angle / 2.0).sin() / (corner_angle / 2.0 + step).sin();
            let to_vertex = |index| (f64::from(index) * step, [1.0, inner][index as usize % 2]);
            (0..2 * tip_count).map(to_vertex).collect()
        }
        1 => {
            let second = sample_between(random, 2.0 * min_angle, FRAC_PI_2);
            [0.0, corner_angle, corner_angle + second].map(|angle| (2.0 * angle, 1.0)).into()
        }
        _ => [0.0, 2.0 * corner_angle, PI, PI + 2.0 * corner_angle].map(|a| (a, 1.0)).into(),
    };
    let rotation = sample_rotation(random);
    let to_point = |&(angle, distance): &(f64, f64)| {
        [(angle + rotation).cos(), (angle + rotation).sin()]
            .map(|component| component * distance * 0.42 * f64::from(side))
    };
    let points: Vec<[f64; 2]> = vertices.iter().chain(&vertices[..1]).map(to_point).collect();
    render_figure(random, side, |x, y| {
        let crosses_ray = |&&[[x0, y0], [x1, y1]]: &&[[f64; 2]; 2]| {
            (y0 > y) != (y1 > y) && x < x0 + (y - y0) * (x1 - x0) / (y1 - y0)
        };
        (points.array_windows().filter(crosses_ray).count() % 2) as f64
    })
}

/// A straight edge, and a second one with 30 to 70% of its contrast that ends against it.
fn generate_junction(seed: u64) -> GrayImage {
    let random = &mut Rng::with_seed(seed);
    let rotation = sample_rotation(random);
    let stem_angle = if random.bool() { FRAC_PI_2 } else { sample_between(random, 1.0, PI - 1.0) };
    let middle_intensity = sample_between(random, 0.3, 0.7);
    render_figure(random, 64, |x, y| {
        let is_beyond = |angle: f64| x * angle.cos() + y * angle.sin() > 1e-9;
        match (is_beyond(rotation), is_beyond(rotation + stem_angle)) {
            (true, _) => 0.0,
            (false, true) => 1.0,
            (false, false) => middle_intensity,
        }
    })
}

fn collect_positions(contours: &Contours) -> HashSet<[u32; 2]> {
    contours.pixels().map(|pixel| [pixel.x, pixel.y]).collect()
}

#[test]
fn mirroring_or_transposing_a_photograph_moves_under_3_percent_of_its_contours() {
    for method in METHODS {
        let mut extractor = create_extractor(method);
        for image in load_photographs() {
            let (width, height) = image.dimensions();
            let original = collect_positions(&extractor.extract(to_view(&image)).unwrap());
            let mut check_transform = |name, image, transform: &dyn Fn([u32; 2]) -> [u32; 2]| {
                let actual = collect_positions(&extractor.extract(to_view(&image)).unwrap());
                let expected = original.iter().copied().map(transform).collect();
                let moved_count = actual.symmetric_difference(&expected).count() / 2;
                let total = original.len();
                assert!(
                    100 * moved_count < 3 * total,
                    "{method:?}, {name}: {moved_count} of {total}"
                );
            };
            let transposed = imageops::flip_horizontal(&imageops::rotate90(&image));
            check_transform("x", imageops::flip_horizontal(&image), &|[x, y]| [width - 1 - x, y]);
            check_transform("y", imageops::flip_vertical(&image), &|[x, y]| [x, height - 1 - y]);
            check_transform("transposed", transposed, &|[x, y]| [y, x]);
        }
    }
}

#[test]
fn symmetric_shapes_have_thin_contours_with_a_central_centroid() {
    let norms: [fn(f64, f64) -> f64; 3] =
        [|x, y| x.abs() + y.abs(), |x, y| x.abs().max(y.abs()), f64::hypot];
    for method in METHODS {
        for (index, norm) in norms.into_iter().enumerate() {
            for (centre, inside) in [(50.0, 220.0), (50.0, 10.0), (49.5, 220.0), (49.5, 10.0)] {
                let image = generate_image(101, 101, |x, y| {
                    if norm(x - centre, y - centre) <= 30.0 { inside } else { 100.0 }
                });
                let contours = create_extractor(method).extract(to_view(&image)).unwrap();
                let positions = collect_positions(&contours);
                let case = (method, index, centre, inside);
                // A diamond's staircase would have twice the 120 pixels of its outline.
                let count = positions.len();
                assert!((115..=[150, 245, 180][index]).contains(&count), "{case:?}: {count}");
                for axis in 0..2 {
                    let sum: u32 = positions.iter().map(|position| position[axis]).sum();
                    let centroid = f64::from(sum) / positions.len() as f64;
                    assert!((centroid - centre).abs() < 0.1, "{case:?}: centroid {centroid}");
                }
            }
        }
    }
}

#[test]
fn polygons_give_one_closed_polyline() {
    for (scale, seeds) in [(1, 0..150), (2, 150..165)] {
        let mut extractors = METHODS.map(|method| {
            Extractor::new(Options { method, scale: Some(scale), ..Options::default() }).unwrap()
        });
        for seed in seeds {
            let image = generate_polygon(seed, 112 * scale);
            for (method, extractor) in METHODS.iter().zip(&mut extractors) {
                let polylines = extractor.extract(to_view(&image)).unwrap().polylines().unwrap();
                let closed: Vec<bool> = polylines.iter().map(|line| line.closed).collect();
                assert_eq!(closed, [true], "{method:?} with seed {seed}");
            }
        }
    }
}

#[test]
fn three_polylines_share_the_point_of_a_t_junction() {
    for method in METHODS {
        let mut extractor = create_extractor(method);
        for seed in 0..100 {
            let contours = extractor.extract(to_view(&generate_junction(seed))).unwrap();
            let polylines = contours.polylines().unwrap();
            let central_ends: Vec<[f32; 2]> = polylines
                .iter()
                .flat_map(|line| [line.points[0], line.points[line.points.len() - 1]])
                .filter(|[x, y]| (x - 32.0).hypot(y - 32.0) < 16.0)
                .collect();
            assert!(!central_ends.is_empty(), "{method:?} with seed {seed}");
            for end in &central_ends {
                let line_count = central_ends.iter().filter(|&other| other == end).count();
                assert_eq!(line_count, 3, "{method:?} with seed {seed}: {central_ends:?}");
            }
        }
    }
}

#[test]
fn gpu_matches_cpu_at_corners_and_junctions() {
    let Some(gpu) = get_gpu() else { return };
    let mut cpu_extractor = create_extractor(Method::Em);
    let mut gpu_extractor = Extractor::on_gpu(Options::default(), gpu).unwrap();
    for seed in 0..30 {
        for image in [generate_polygon(seed, 128), generate_junction(seed)] {
            assert_eq!(cpu_extractor.compare(&mut gpu_extractor, to_view(&image)), Ok(None));
        }
    }
}

#[test]
fn polylines_repeat_no_point_at_two_decimals() {
    let sinusoid = generate_image(200, 200, |x, y| 128.0 + 100.0 * ((x + y) / 4.0).sin());
    let round_point =
        |point: &[f32; 2]| point.map(|value| (f64::from(value) * 100.0).round() as i64);
    for image in load_photographs().into_iter().chain([sinusoid]) {
        let contours = create_extractor(Method::Canny).extract(to_view(&image)).unwrap();
        for tolerance in [0.0, 0.5, 5.0] {
            let polylines = contours.tidy_polylines(0.0, tolerance).unwrap();
            assert!(polylines.len() > 10);
            for Polyline { points, .. } in polylines {
                let distinct: HashSet<_> = points.iter().map(round_point).collect();
                assert_eq!(distinct.len(), points.len(), "{points:?}");
            }
        }
    }
}

#[test]
fn segments_end_inside_the_image() {
    let mut line_detector = LineDetector::new(LineOptions::default()).unwrap();
    let mut subjective_detector = SubjectiveDetector::new(SubjectiveOptions::default()).unwrap();
    for degrees in (0..180).step_by(11) {
        let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
        let image =
            generate_image(150, 110, |x, y| 128.0 + 100.0 * ((x * cos + y * sin) / 4.0).sin());
        let mut segments = line_detector.detect(to_view(&image)).unwrap();
        assert!(segments.len() > 5);
        segments.extend(subjective_detector.detect(to_view(&image)).unwrap().segments);
        for segment in segments {
            for [x, y] in segment.points {
                assert!((0.0..=149.0).contains(&x), "{segment:?}");
                assert!((0.0..=109.0).contains(&y), "{segment:?}");
            }
        }
    }
}
