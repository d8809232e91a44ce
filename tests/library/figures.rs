//! Synthetic images whose contours are known.

use std::assert_matches;
use std::f32::consts::FRAC_PI_4;

use gestalt_contours::{
    Contours, Extractor, ImageView, Layout, Method, Options, Pixel, Prefilter, Raster, Sample,
};
use image::GrayImage;

use crate::common::{
    generate_disc, generate_image, generate_spiral, load_camera_crop, sample_normal, to_view,
};

fn extract_contours(image: &GrayImage) -> Contours {
    Extractor::new(Options::default()).unwrap().extract(to_view(image)).unwrap()
}

#[test]
fn constant_image_and_linear_ramp_have_no_edges() {
    for prefilter in [Prefilter::Gaussian, Prefilter::Median, Prefilter::None] {
        let options = Options { method: Method::Canny, prefilter, ..Options::default() };
        let mut extractor = Extractor::new(options).unwrap();
        for image in [
            generate_image(50, 40, |_, _| 0.0),
            generate_image(1, 1, |_, _| 7.0),
            generate_image(70, 9, |_, _| 255.0),
            generate_image(200, 99, |x, _| x),
        ] {
            assert_eq!(extractor.extract(to_view(&image)).unwrap().count(), 0);
        }
    }
}

#[test]
fn noise_has_under_one_contour_pixel_per_thousand() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let image = generate_image(512, 512, |_, _| match seed % 3 {
            0 => 255.0 * random.f64(),
            1 => 128.0 + 30.0 * sample_normal(&mut random),
            _ => 20.0 + 1.5 * sample_normal(&mut random),
        });
        let pixel_count = extract_contours(&image).count();
        assert!(pixel_count < 512 * 512 / 1000, "{pixel_count} contour pixels with seed {seed}");
    }
}

#[test]
fn rectangle_gives_one_closed_polyline_through_its_corners() {
    for (right, bottom, noise_sigma) in [(100.0, 70.0, 0.0), (45.0, 44.0, 0.0), (100.0, 70.0, 5.0)]
    {
        let mut random = fastrand::Rng::with_seed(5);
        let image = generate_image(128, 96, |x, y| {
            let is_inside = (30.0..right).contains(&x) && (20.0..bottom).contains(&y);
            let intensity = if is_inside { 220.0 } else { 30.0 };
            intensity + noise_sigma * sample_normal(&mut random)
        });
        let polylines = extract_contours(&image).polylines().unwrap();
        assert_matches!(&polylines[..], [polyline] if polyline.closed);
        for corner in [[30.0, 20.0], [right, 20.0], [right, bottom], [30.0, bottom]] {
            let [corner_x, corner_y] = corner.map(|coordinate| coordinate as f32 - 0.5);
            let is_near = |[x, y]: &[f32; 2]| (x - corner_x).hypot(y - corner_y) < 2.0;
            assert!(polylines[0].points.iter().any(is_near), "no point is near {corner:?}");
        }
    }
}

#[test]
fn vertical_step_of_three_grey_levels_gives_one_pixel_per_row() {
    let image = generate_image(64, 48, |x, _| if x < 30.0 { 100.0 } else { 103.0 });
    let contours = extract_contours(&image);
    let actual: Vec<_> = contours.pixels().map(|pixel| (pixel.y, pixel.position[0])).collect();
    let expected: Vec<_> = (0..48).map(|y| (y, 29.5)).collect();
    assert_eq!(actual, expected);
}

#[test]
fn horizontal_step_of_three_grey_levels_gives_one_pixel_per_column() {
    let image = generate_image(64, 48, |_, y| if y < 20.0 { 103.0 } else { 100.0 });
    let contours = extract_contours(&image);
    let actual: Vec<_> = contours.pixels().map(|pixel| (pixel.x, pixel.position[1])).collect();
    let expected: Vec<_> = (0..64).map(|x| (x, 19.5)).collect();
    assert_eq!(actual, expected);
}

#[test]
fn mask_rotates_and_narrows_along_noisy_diagonal_edge() {
    let mut random = fastrand::Rng::with_seed(3);
    let image = generate_image(200, 200, |x, y| {
        let intensity = if x < y { 100.0 } else { 160.0 };
        intensity + 12.0 * sample_normal(&mut random)
    });
    let is_aligned = |pixel: &Pixel| {
        let mask = pixel.mask.unwrap();
        pixel.direction == FRAC_PI_4
            && mask.angle == FRAC_PI_4
            && mask.length >= 4.0 * mask.width
            && pixel.posterior > 0.8
    };
    let aligned_count = extract_contours(&image).pixels().filter(is_aligned).count();
    assert!(aligned_count > 150, "{aligned_count} masks are aligned");
}

#[test]
fn hysteresis_follows_dense_spiral_on_small_stack() {
    let check_spiral = || {
        let image = generate_spiral(1000);
        let options = Options { method: Method::Canny, ..Options::default() };
        let mut extractor = Extractor::new(options).unwrap();
        extractor.set_parallel(false);
        let edges = extractor.extract(to_view(&image)).unwrap();
        let polylines = edges.polylines().unwrap();
        let max_length = polylines.iter().map(|polyline| polyline.points.len()).max().unwrap();
        assert!(max_length > 40_000, "the longest polyline has {max_length} points");
        assert_eq!(extract_contours(&image).candidates().len(), edges.count());
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(check_spiral).unwrap().join().unwrap();
}

#[test]
fn disc_outline_has_mean_error_under_a_tenth_of_a_pixel() {
    for (centre, radius) in [([100.0, 100.0], 80.0), ([99.3, 101.6], 40.5), ([100.5, 98.2], 20.2)] {
        let polylines = extract_contours(&generate_disc(200, centre, radius)).polylines().unwrap();
        assert_matches!(&polylines[..], [polyline] if polyline.closed);
        let measure_error = |&[x, y]: &[f32; 2]| {
            ((f64::from(x) - centre[0]).hypot(f64::from(y) - centre[1]) - radius).abs()
        };
        let points = &polylines[0].points;
        let mean_error = points.iter().map(measure_error).sum::<f64>() / points.len() as f64;
        assert!(mean_error < 0.1, "mean error {mean_error} px at radius {radius}");
    }
}

#[test]
fn result_is_independent_of_sample_type_range_and_layout() {
    #[track_caller]
    fn assert_same_result<T: Sample, const N: usize>(
        layout: Layout,
        convert_pixel: impl Fn(u8) -> [T; N],
    ) {
        let grey = load_camera_crop(160, 120);
        let samples: Vec<T> = grey.iter().flat_map(|&value| convert_pixel(value)).collect();
        let image = ImageView::new(&samples, 160, 120, layout).unwrap();
        let actual = Extractor::new(Options::default()).unwrap().extract(image).unwrap();
        let sample_type = std::any::type_name::<T>();
        assert!(actual == extract_contours(&grey), "{layout:?} with {sample_type} differs");
    }
    assert_same_result(Layout::Rgb, |value| [value; 3]);
    assert_same_result(Layout::Bgra, |value| [value, value, value, 255]);
    assert_same_result(Layout::Grey, |value| [u16::from(value) * 257]);
    assert_same_result(Layout::Grey, |value| [u16::from(value) * 16]);
    assert_same_result(Layout::GreyAlpha, |value| [u16::from(value) + 1000, u16::MAX]);
    assert_same_result(Layout::Grey, |value| [f32::from(value) / 255.0]);
    assert_same_result(Layout::Rgb, |value| [f32::from(value) * 1e30; 3]);
    assert_same_result(Layout::Grey, |value| [f32::from(value) * 1e-30]);
    assert_same_result(Layout::Rgba, |value| {
        let negative = f32::from(value) - 5000.0;
        [negative, negative, negative, 1.0]
    });
}

#[test]
fn soft_map_thresholded_at_128_equals_binary_map() {
    let contours = extract_contours(&load_camera_crop(256, 256));
    let binary_map = contours.to_raster(Raster::Binary);
    let soft_map = contours.to_raster(Raster::Soft);
    for (index, (&binary, &soft)) in binary_map.iter().zip(&soft_map).enumerate() {
        assert_eq!(binary == 255, soft >= 128, "pixel {index}");
    }
    assert_eq!(soft_map.iter().filter(|&&value| value > 0).count(), contours.candidates().len());
    assert!(contours.count() > 1000);
    assert!(contours.count() < contours.candidates().len());
}
