//! Test images and the shared GPU.

#![allow(dead_code, reason = "each test binary uses a subset")]

use std::f64::consts::TAU;
use std::io::Write;
use std::sync::LazyLock;

use gestalt_contours::{Error, Gpu, ImageView, Layout};
use image::GrayImage;

/// Reports the running test as skipped, or fails it if `GESTALT_NO_SKIPS` is set.
pub fn skip_test(requirement: &str) {
    assert!(std::env::var_os("GESTALT_NO_SKIPS").is_none(), "this test needs {requirement}");
    // Written directly, because the test harness captures `eprintln!`.
    let line =
        format!("SKIPPED for lack of {requirement}: {}\n", std::thread::current().name().unwrap());
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

/// The shared GPU. Without one, the test is skipped.
pub fn get_gpu() -> Option<&'static Gpu> {
    static GPU: LazyLock<Result<Gpu, Error>> = LazyLock::new(Gpu::new);
    if let Err(Error::NoAdapter) = *GPU {
        skip_test("a GPU adapter");
        return None;
    }
    Some(GPU.as_ref().unwrap())
}

pub fn get_asset_path(name: &str) -> std::path::PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "assets", name].iter().collect()
}

/// The central `width` × `height` pixels of assets/camera.png.
pub fn load_camera_crop(width: u32, height: u32) -> GrayImage {
    image::open(get_asset_path("camera.png"))
        .unwrap()
        .crop_imm(256 - width / 2, 256 - height / 2, width, height)
        .to_luma8()
}

pub fn to_view(image: &GrayImage) -> ImageView<'_> {
    ImageView::new(image, image.width() as usize, image.height() as usize, Layout::Grey).unwrap()
}

/// Evaluates `intensity` at each pixel centre, in row-major order.
pub fn generate_image(
    width: u32,
    height: u32,
    mut intensity: impl FnMut(f64, f64) -> f64,
) -> GrayImage {
    GrayImage::from_fn(width, height, |x, y| [intensity(x.into(), y.into()).round() as u8].into())
}

/// An anti-aliased light disc on a dark background.
pub fn generate_disc(side: u32, [cx, cy]: [f64; 2], radius: f64) -> GrayImage {
    generate_image(side, side, |x, y| {
        40.0 + 170.0 * (radius - (x - cx).hypot(y - cy) + 0.5).clamp(0.0, 1.0)
    })
}

/// A spiral that covers the whole image. Only its centre has high contrast, so hysteresis must
/// follow the arm outwards.
pub fn generate_spiral(side: u32) -> GrayImage {
    let centre = f64::from(side) / 2.0;
    generate_image(side, side, |x, y| {
        let radius = (x - centre).hypot(y - centre);
        let angle = (y - centre).atan2(x - centre);
        let contrast = 16.0 + 110.0 * (-radius / 20.0).exp();
        128.0 + contrast * (radius * TAU / 14.0 - angle).sin()
    })
}

/// A sample of the standard normal distribution, by the Box-Muller transform.
pub fn sample_normal(random: &mut fastrand::Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos()
}

/// Periodic stripes or discs. Each number is from 0 to 1.
struct PatternLayer {
    /// The stripes' normal, or the discs' centre within one period.
    placement: [f64; 2],
    size: f64,
    weight: f64,
    is_striped: bool,
}

impl PatternLayer {
    fn sample_parameters(random: &mut fastrand::Rng) -> Self {
        Self {
            placement: [random.f64(), random.f64()],
            size: random.f64(),
            weight: random.f64(),
            is_striped: random.f64() < 0.5,
        }
    }

    fn evaluate(&self, x: f64, y: f64) -> f64 {
        let [u, v] = self.placement;
        let is_inside = if self.is_striped {
            let half_period = 2.0 + 10.0 * self.size;
            ((u - 0.5) * x + (v - 0.5) * y).rem_euclid(2.0 * half_period) < half_period
        } else {
            (x % 97.0 - 97.0 * u).hypot(y % 89.0 - 89.0 * v) < 50.0 * self.size
        };
        self.weight * f64::from(is_inside)
    }
}

/// Overlapping stripes, discs and noise, from 0 to 1, with edges of every direction and strength.
pub fn generate_random_pattern(width: usize, height: usize, seed: u64) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(seed);
    let layers: [_; 4] = std::array::from_fn(|_| PatternLayer::sample_parameters(&mut random));
    let noise_fraction = [0.0, 0.02, 0.3][random.usize(..3)];
    let generate_pixel = |index: usize| {
        let x = (index % width) as f64;
        let y = (index / width) as f64;
        let mean = layers.iter().map(|layer| layer.evaluate(x, y)).sum::<f64>() / 4.0;
        mean * (1.0 - noise_fraction) + noise_fraction * random.f64()
    };
    (0..width * height).map(generate_pixel).collect()
}
