//! Missing pixels are in no statistic, and their border is not a contour.

use std::collections::HashSet;

use gestalt_contours::{
    Extractor, ImageView, Layout, LineDetector, Method, Options, Prefilter, Segment, Statistics,
    SubjectiveDetector, Tau,
};

use crate::common::{get_gpu, load_camera_crop, sample_normal};

const METHODS: [Method; 3] = [Method::Canny, Method::Em, Method::Fused];

type PixelSet = HashSet<[i32; 2]>;

/// A grey image, in which NaN marks missing pixels.
pub struct FloatImage {
    pub size: [i32; 2],
    pub samples: Vec<f32>,
}

impl FloatImage {
    fn from_fn(size: [i32; 2], mut get_sample: impl FnMut(i32, i32) -> f32) -> Self {
        let [width, height] = size;
        let samples = (0..width * height).map(|index| get_sample(index % width, index / width));
        Self { size, samples: samples.collect() }
    }

    fn load_photograph() -> Self {
        let samples = load_camera_crop(300, 260).iter().map(|&level| level.into()).collect();
        Self { size: [300, 260], samples }
    }

    /// NaN outside the image.
    fn get_sample(&self, x: i32, y: i32) -> f32 {
        let is_inside = (0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&y);
        if is_inside { self.samples[(y * self.size[0] + x) as usize] } else { f32::NAN }
    }

    fn keep_where(&self, mut is_valid: impl FnMut(i32, i32) -> bool) -> Self {
        Self::from_fn(
            self.size,
            |x, y| if is_valid(x, y) { self.get_sample(x, y) } else { f32::NAN },
        )
    }

    /// The image at [`FRAME_OFFSET`] in a NaN frame, which is over 70% of the result.
    fn add_frame(&self) -> Self {
        let size = self.size.map(|side| 2 * side + 1);
        Self::from_fn(size, |x, y| self.get_sample(x - FRAME_OFFSET[0], y - FRAME_OFFSET[1]))
    }

    pub fn to_view(&self) -> ImageView<'_> {
        let [width, height] = self.size.map(|side| side as usize);
        ImageView::new(&self.samples, width, height, Layout::Grey).unwrap()
    }

    fn extract_pixels(&self, method: Method) -> PixelSet {
        let mut extractor = Extractor::new(Options { method, ..Options::default() }).unwrap();
        let contours = extractor.extract(self.to_view()).unwrap();
        contours.pixels().map(|pixel| [pixel.x as i32, pixel.y as i32]).collect()
    }

    fn detect_segments(&self) -> Vec<Segment> {
        LineDetector::new(Default::default()).unwrap().detect(self.to_view()).unwrap()
    }

    fn count_subjective_contours(&self) -> usize {
        let mut detector = SubjectiveDetector::new(Default::default()).unwrap();
        detector.detect(self.to_view()).unwrap().contours.len()
    }
}

const FRAME_OFFSET: [i32; 2] = [131, 77];

/// Whether a pixel is in a square of side `2 * radius` around (150, 130), rotated by `degrees`.
fn is_in_square(x: i32, y: i32, radius: f32, degrees: f32) -> bool {
    let (sin, cos) = degrees.to_radians().sin_cos();
    let dx = (x - 150) as f32;
    let dy = (y - 130) as f32;
    (dx * cos + dy * sin).abs().max((dy * cos - dx * sin).abs()) < radius
}

/// The fraction of `pixels` that are in `others`, or adjacent to one of them.
fn measure_overlap(pixels: &PixelSet, others: &PixelSet) -> f64 {
    let is_matched =
        |[x, y]: &&[i32; 2]| (0..9).any(|tap| others.contains(&[x + tap % 3 - 1, y + tap / 3 - 1]));
    pixels.iter().filter(is_matched).count() as f64 / pixels.len() as f64
}

#[track_caller]
fn assert_similar(actual: &PixelSet, expected: &PixelSet, min_overlap: f64, case: &str) {
    let precision = measure_overlap(actual, expected);
    let recall = measure_overlap(expected, actual);
    assert!(precision.min(recall) >= min_overlap, "{case}: precision {precision}, recall {recall}");
}

/// A noisy vertical step between columns 149 and 150.
fn generate_step() -> FloatImage {
    let mut random = fastrand::Rng::with_seed(1);
    let get_sample =
        |x, _| if x < 150 { 10.0 } else { 30.0 } + 0.1 * sample_normal(&mut random) as f32;
    FloatImage::from_fn([300, 260], get_sample)
}

#[test]
fn step_is_the_only_contour_and_reaches_the_missing_region() {
    for degrees in [0.0, 7.0, 30.0, 45.0] {
        for keeps_inside in [true, false] {
            let is_valid = |x, y| is_in_square(x, y, 70.0, degrees) == keeps_inside;
            let image = generate_step().keep_where(is_valid);
            let valid_length = (0..260).filter(|&y| is_valid(150, y)).count();
            let case = format!("{degrees}°, keeps_inside {keeps_inside}");
            for method in METHODS {
                let pixels = image.extract_pixels(method);
                assert!(pixels.iter().all(|[x, _]| (148..=151).contains(x)), "{method:?}, {case}");
                let length = pixels.len();
                assert!(length.abs_diff(valid_length) <= 6, "{method:?}, {case}: {length}");
            }
            let segments = image.detect_segments();
            let mut endpoints = segments.iter().flat_map(|segment| segment.points);
            assert!(endpoints.all(|[x, _]| (x - 149.5).abs() < 1.0), "{case}: {segments:?}");
            let length: f32 = segments.iter().map(Segment::length).sum();
            assert!((length - valid_length as f32).abs() < 10.0, "{case}: {length}");
        }
    }
}

#[test]
fn rectangular_frame_keeps_the_contours_of_a_photograph() {
    let photograph = FloatImage::load_photograph();
    let framed = photograph.add_frame();
    for method in METHODS {
        let remove_offset = |[x, y]: [i32; 2]| [x - FRAME_OFFSET[0], y - FRAME_OFFSET[1]];
        let actual = framed.extract_pixels(method).into_iter().map(remove_offset).collect();
        assert_similar(
            &actual,
            &photograph.extract_pixels(method),
            if method == Method::Fused { 0.9 } else { 0.98 },
            &format!("{method:?}"),
        );
    }
}

#[test]
fn rectangular_frame_only_translates_segments() {
    let photograph = FloatImage::load_photograph();
    let mut expected = photograph.detect_segments();
    assert!(expected.len() > 20);
    for [x, y] in expected.iter_mut().flat_map(|segment| &mut segment.points) {
        *x += FRAME_OFFSET[0] as f32;
        *y += FRAME_OFFSET[1] as f32;
    }
    assert_eq!(photograph.add_frame().detect_segments(), expected);
}

#[test]
fn rotated_frame_keeps_the_contours_of_a_photograph() {
    let photograph = FloatImage::load_photograph();
    for degrees in [10.0, 45.0] {
        let is_valid = |x, y| is_in_square(x, y, 95.0, degrees);
        let framed = photograph.keep_where(is_valid);
        for method in METHODS {
            let mut expected = photograph.extract_pixels(method);
            expected.retain(|&[x, y]| is_valid(x, y));
            let case = format!("{method:?}, {degrees}°");
            // The frame removes part of the scene, on which the statistics and the cues depend.
            assert_similar(&framed.extract_pixels(method), &expected, 0.85, &case);
        }
    }
}

/// Removes 1% of the pixels at random, one column and two adjacent rows.
fn add_dead_pixels(image: &FloatImage) -> FloatImage {
    let mut random = fastrand::Rng::with_seed(2);
    image.keep_where(|x, y| random.f32() >= 0.01 && x != 111 && !(100..102).contains(&y))
}

#[test]
fn dead_pixels_keep_the_contours_of_a_photograph() {
    let photograph = FloatImage::load_photograph();
    let damaged = add_dead_pixels(&photograph);
    for method in METHODS {
        let expected = photograph.extract_pixels(method);
        assert_similar(&damaged.extract_pixels(method), &expected, 0.95, &format!("{method:?}"));
    }
}

#[test]
fn dead_pixels_do_not_break_a_step() {
    let image = add_dead_pixels(&generate_step());
    for method in METHODS {
        let pixels = image.extract_pixels(method);
        assert!(pixels.iter().all(|[x, _]| (149..=150).contains(x)), "{method:?}");
        let rows: HashSet<i32> = pixels.iter().map(|&[_, y]| y).collect();
        assert!(rows.len() >= 258, "{method:?}: {}", rows.len());
        assert!((99..103).all(|y| rows.contains(&y)), "{method:?}");
    }
    let segments = image.detect_segments();
    assert_eq!(segments.len(), 1);
    assert!(segments[0].length() > 250.0);
}

#[test]
fn featureless_data_gives_nothing() {
    let mut random = fastrand::Rng::with_seed(3);
    let is_valid = |x, y| is_in_square(x, y, 60.0, 25.0);
    let noise = FloatImage::from_fn([300, 260], |_, _| sample_normal(&mut random) as f32);
    for (name, image) in [
        ("NaN", FloatImage::from_fn([90, 70], |_, _| f32::NAN)),
        ("infinity", FloatImage::from_fn([90, 70], |_, _| f32::NEG_INFINITY)),
        ("constant", FloatImage::from_fn([300, 260], |_, _| 5.0).keep_where(is_valid)),
        ("noise", noise.keep_where(is_valid)),
    ] {
        assert_eq!(image.extract_pixels(Method::Em), PixelSet::new(), "{name}");
        assert_eq!(image.detect_segments(), [], "{name}");
        assert_eq!(image.count_subjective_contours(), 0, "{name}");
    }
}

#[test]
fn lines_that_end_at_missing_data_induce_no_subjective_contour() {
    let get_stripe = |y: i32| if y % 16 < 3 { 0.0 } else { 1.0 };
    let generate_grating = |background: f32| {
        FloatImage::from_fn([300, 260], |x, y| {
            if (x - y / 4 - 120).abs() < 40 { background } else { get_stripe(y) }
        })
    };
    assert!(generate_grating(1.0).count_subjective_contours() > 0);
    assert_eq!(generate_grating(f32::NAN).count_subjective_contours(), 0);
}

/// Images with large missing regions, with small holes, and with no valid pixel.
pub fn generate_equality_cases() -> Vec<FloatImage> {
    let photograph = FloatImage::load_photograph();
    let mut random = fastrand::Rng::with_seed(4);
    vec![
        add_dead_pixels(&photograph.keep_where(|x, y| is_in_square(x + 60, y + 50, 70.0, 20.0))),
        photograph.keep_where(|_, _| random.f32() < 0.3),
        FloatImage::from_fn([33, 21], |_, _| f32::NAN),
    ]
}

pub fn list_equality_options() -> [Options; 3] {
    let defaults = Options::default();
    [
        defaults,
        Options { method: Method::Fused, ..defaults },
        Options { prefilter: Prefilter::Median, tau: Tau::Mean, ..defaults },
    ]
}

#[test]
fn gpu_matches_cpu_with_missing_pixels() {
    let Some(gpu) = get_gpu() else { return };
    let photograph = FloatImage::load_photograph();
    let mut images = generate_equality_cases();
    // Wider than a tile, with a missing region across the seam.
    images.push(FloatImage::from_fn([66_000, 12], |x, y| match (x + y) % 37 < 9 {
        true => f32::NAN,
        false => photograph.get_sample(x % 300, y + 100),
    }));
    let views: Vec<_> = images.iter().map(FloatImage::to_view).collect();
    for options in list_equality_options() {
        for statistics in [Statistics::PerFrame, Statistics::Smoothed(3)] {
            let mut cpu_extractor = Extractor::new(options).unwrap();
            let mut gpu_extractor = Extractor::on_gpu(options, gpu).unwrap();
            cpu_extractor.set_steadiness(statistics).unwrap();
            gpu_extractor.set_steadiness(statistics).unwrap();
            for &view in &views {
                assert_eq!(cpu_extractor.compare(&mut gpu_extractor, view), Ok(None));
            }
            assert!(cpu_extractor.extract_all(&views) == gpu_extractor.extract_all(&views));
        }
    }
    let mut detector = LineDetector::on_gpu(Default::default(), gpu).unwrap();
    for image in &images {
        assert_eq!(detector.detect(image.to_view()).unwrap(), image.detect_segments());
    }
}

#[test]
fn one_non_finite_primary_makes_a_colour_pixel_missing() {
    // A red half and a green half of nearly equal luma, inside a rotated square.
    let get_pixel = |index: i32| {
        let x = index % 300;
        let mut pixel = if x < 150 { [0.9, 0.2, 0.2] } else { [0.2, 0.56, 0.2] };
        if !is_in_square(x, index / 300, 70.0, 20.0) {
            pixel[x as usize % 3] = f32::INFINITY;
        }
        pixel
    };
    let samples: Vec<f32> = (0..300 * 260).flat_map(get_pixel).collect();
    let image = ImageView::new(&samples, 300, 260, Layout::Rgb).unwrap();
    for method in METHODS {
        let options = Options { method, ..Options::default() };
        let contours = Extractor::new(options).unwrap().extract(image).unwrap();
        assert!(contours.pixels().all(|pixel| (148..=151).contains(&pixel.x)), "{method:?}");
        assert!(contours.count() > 140, "{method:?}: {}", contours.count());
    }
}
