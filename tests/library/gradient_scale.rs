//! The robust gradient scale: outliers, uneven light, small objects and noise.

use gestalt_contours::{
    Contours, Extractor, ImageView, Layout, Method, Normalization, Options, Raster,
};

use crate::common::{generate_image, get_asset_path, sample_normal, to_view};

fn extract_contours(image: ImageView, options: Options) -> Contours {
    Extractor::new(options).unwrap().extract(image).unwrap()
}

#[derive(Debug, Clone, Copy)]
enum Shape {
    Disc,
    Column,
}

/// The fraction of a photograph's contour pixels, more than 16 px from an outlier that covers 1% of
/// the image, that have a contour pixel within 1 px once the outlier is added.
fn measure_retention(name: &str, shape: Shape, outlier_value: f32, options: Options) -> f64 {
    let image = image::open(get_asset_path(name)).unwrap().to_rgb32f();
    let width = image.width() as usize;
    let height = image.height() as usize;
    let radius = match shape {
        Shape::Disc => (0.01 * (width * height) as f32 / std::f32::consts::PI).sqrt(),
        Shape::Column => 0.005 * width as f32,
    };
    let measure_distance = |x: u32, y: u32| match shape {
        Shape::Disc => (x as f32 - 90.0).hypot(y as f32 - 70.0),
        Shape::Column => (x as f32 - 90.0).abs(),
    };
    let mut with_outlier = image.clone();
    for (x, y, pixel) in with_outlier.enumerate_pixels_mut() {
        if measure_distance(x, y) < radius {
            pixel.0 = [outlier_value; 3];
        }
    }
    let [expected, actual] = [&image, &with_outlier].map(|image| {
        extract_contours(ImageView::new(image, width, height, Layout::Rgb).unwrap(), options)
    });
    let actual = actual.to_raster(Raster::Binary);
    let mut distant_count = 0;
    let mut retained_count = 0;
    for pixel in expected.pixels().filter(|p| measure_distance(p.x, p.y) > radius + 16.0) {
        let x = pixel.x as usize;
        let y = pixel.y as usize;
        let mut rows = y.saturating_sub(1)..height.min(y + 2);
        let columns = x.saturating_sub(1)..width.min(x + 2);
        distant_count += 1;
        retained_count +=
            u32::from(rows.any(|y| actual[y * width..][columns.clone()].contains(&255)));
    }
    assert!(distant_count > 1000, "{distant_count} contour pixels in {name}");
    f64::from(retained_count) / f64::from(distant_count)
}

#[test]
fn outlier_of_any_brightness_keeps_90_percent_of_contours() {
    for name in ["camera.png", "coffee.png", "rocket.jpg"] {
        for method in [Method::Em, Method::Canny] {
            for outlier_value in [1.0, 2.0, 257.0, 50_000.0, -9999.0] {
                for shape in [Shape::Disc, Shape::Column] {
                    let options = Options { method, ..Options::default() };
                    let retention = measure_retention(name, shape, outlier_value, options);
                    assert!(
                        retention >= 0.9,
                        "{retention} of {name} with {method}, beside a {shape:?} at {outlier_value}"
                    );
                }
            }
        }
    }
}

#[test]
fn maximum_normalization_follows_the_outlier() {
    let options = Options { normalization: Normalization::Maximum, ..Options::default() };
    assert_eq!(measure_retention("camera.png", Shape::Disc, 257.0, options), 0.0);
}

#[test]
fn discs_are_found_under_light_that_falls_to_15_percent() {
    const RADII: [f64; 9] = [3.0, 4.0, 5.0, 6.0, 8.0, 11.0, 15.0, 20.0, 28.0];
    let centres = || (0..4).flat_map(|row| (0..9).map(move |column| [column, row].map(f64::from)));
    let locate_disc = |[column, row]: [f64; 2]| [40.0 + 62.0 * column, 50.0 + 100.0 * row];
    let get_radius = |[column, _]: [f64; 2]| RADII[column as usize];
    let mut random = fastrand::Rng::with_seed(2);
    let image = generate_image(600, 400, |x, y| {
        let is_in_disc = centres().any(|disc| {
            let [centre_x, centre_y] = locate_disc(disc);
            (x - centre_x).hypot(y - centre_y) < get_radius(disc)
        });
        let reflectance = if is_in_disc { 250.0 } else { 60.0 };
        reflectance * (1.0 - 0.85 * y / 400.0) + 1.5 * sample_normal(&mut random)
    });
    let contours = extract_contours(to_view(&image), Options::default());
    let mut outline_count = 0;
    for disc in centres() {
        let [centre_x, centre_y] = locate_disc(disc);
        let pixel_count = contours
            .pixels()
            .map(|pixel| (f64::from(pixel.x) - centre_x).hypot(f64::from(pixel.y) - centre_y))
            .filter(|distance| (distance - get_radius(disc)).abs() < 2.0)
            .count();
        assert!(pixel_count as f64 > 3.5 * get_radius(disc), "{pixel_count} px on disc {disc:?}");
        outline_count += pixel_count;
    }
    assert_eq!(contours.count(), outline_count);
}

#[test]
fn small_object_is_the_only_contour_on_a_noisy_background() {
    for noise_sigma in [0.0, 1.0, 3.0, 8.0] {
        let mut random = fastrand::Rng::with_seed(3);
        let image = generate_image(400, 300, |x, y| {
            let background = if (x - 200.0).hypot(y - 150.0) < 12.0 { 200.0 } else { 60.0 };
            background + noise_sigma * sample_normal(&mut random)
        });
        let contours = extract_contours(to_view(&image), Options::default());
        assert!(contours.count() > 60, "{} pixels at σ = {noise_sigma}", contours.count());
        for pixel in contours.pixels() {
            let radius = (pixel.position[0] - 200.0).hypot(pixel.position[1] - 150.0);
            assert!((radius - 12.0).abs() < 2.0, "{pixel:?} at σ = {noise_sigma}");
        }
    }
}

#[test]
fn sparse_photon_counts_give_no_contour() {
    for (seed, rate) in (0..).zip([0.001, 0.005, 0.01, 0.02, 0.03, 0.05]) {
        let mut random = fastrand::Rng::with_seed(seed);
        // A binomial count, which approximates a Poisson count of this mean.
        let image = generate_image(320, 240, |_, _| {
            (0..8).filter(|_| random.f64() < rate / 8.0).count() as f64
        });
        assert_eq!(extract_contours(to_view(&image), Options::default()).count(), 0, "{rate}");
    }
}
