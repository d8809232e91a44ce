//! Random figures whose subjective contours are known.
//!
//! A shape is a signed distance function of a point relative to the image centre: negative inside.

use std::f64::consts::{PI, TAU};

use glam::DVec2 as Point;
use image::GrayImage;

use crate::common::{generate_image, sample_normal};

/// Image sides in pixels, selected by seed.
const SIDES: [f64; 8] = [512.0, 400.0, 512.0, 768.0, 512.0, 1024.0, 640.0, 2048.0];
/// Noise is drawn from a table of this size, which costs less than a normal sample per pixel.
const NOISE_TABLE_SIZE: usize = 4099;

pub struct Figure {
    pub image: GrayImage,
    /// The expected contours, as polylines.
    pub truth: Vec<Vec<Point>>,
}

/// Parallel lines.
struct Grating {
    normal: Point,
    spacing: f64,
    half_width: f64,
}

impl Grating {
    /// The signed distance to the lines, when they are shifted by `phase` periods.
    fn distance_to(&self, point: Point, phase: f64) -> f64 {
        let periods = point.dot(self.normal) / self.spacing + phase;
        (periods.rem_euclid(1.0) - 0.5).abs() * self.spacing - self.half_width
    }
}

pub struct FigureGenerator {
    random: fastrand::Rng,
    side: f64,
    /// The scale of line widths and spacings. A large figure is either enlarged or has more lines.
    zoom: f64,
}

impl FigureGenerator {
    pub fn new(seed: u64) -> Self {
        let side = SIDES[seed as usize % SIDES.len()];
        let is_enlarged = (seed as usize / SIDES.len()).is_multiple_of(2);
        let zoom = if is_enlarged { f64::max(side / 512.0, 1.0) } else { 1.0 };
        Self { random: fastrand::Rng::with_seed(seed), side, zoom }
    }

    pub fn generate_unbroken_grating(mut self) -> Figure {
        let grating = self.sample_grating();
        self.render_figure(Vec::new(), |point| grating.distance_to(point, 0.0))
    }

    /// A regular polygon that occludes a grating.
    pub fn generate_polygon(mut self, side_count: usize) -> Figure {
        let grating = self.sample_grating();
        let radius = self.sample_uniform(0.3, 0.4);
        // A side that is parallel to the lines would cut none of them.
        let cuts_lines =
            |side: &[Point]| (side[1] - side[0]).normalize().dot(grating.normal).abs() > 0.3;
        let vertices = std::iter::repeat_with(|| self.sample_polygon(side_count, radius))
            .find(|vertices| vertices.windows(2).all(cuts_lines))
            .unwrap();
        self.render_figure(vertices.windows(2).map(Vec::from).collect(), |point| {
            grating.distance_to(point, 0.0).max(-distance_to_polygon(&vertices, point))
        })
    }

    pub fn generate_abutting_gratings(mut self) -> Figure {
        let grating = self.sample_grating();
        let boundary = Point::from_angle(self.sample_uniform(-0.6, 0.6)).rotate(grating.normal);
        let phase = self.sample_uniform(0.35, 0.5);
        let end = boundary * self.side / 2.0 / boundary.abs().max_element();
        self.render_figure(vec![vec![-end, end]], |point| {
            let first_half = grating.distance_to(point, 0.0).max(boundary.perp_dot(point));
            let second_half = grating.distance_to(point, phase).max(-boundary.perp_dot(point));
            first_half.min(second_half)
        })
    }

    /// A disc that occludes radial lines.
    pub fn generate_ehrenstein(mut self) -> Figure {
        let angle_step = TAU / self.sample_uniform(12.0, 44.0).round();
        let relative_radius = self.sample_uniform(0.13, 0.25);
        let start_angle = self.sample_uniform(0.0, TAU);
        let half_width = self.sample_uniform(1.0, 2.0) * self.zoom;
        let circle = self.sample_polygon(72, relative_radius);
        let radius = relative_radius * self.side;
        self.render_figure(vec![circle], |point| {
            let angle = (point.to_angle() - start_angle).rem_euclid(angle_step) - angle_step / 2.0;
            ((angle.sin() * point.length()).abs() - half_width).max(radius - point.length())
        })
    }

    /// A triangle or a square that occludes a disc at each vertex.
    pub fn generate_kanizsa(mut self) -> Figure {
        let side_count = self.random.usize(3..=4);
        let radius = self.sample_uniform(0.24, 0.33);
        let vertices = self.sample_polygon(side_count, radius);
        let fraction = self.sample_uniform(0.15, 0.3);
        let to_gap =
            |side: &[Point]| vec![side[0].lerp(side[1], fraction), side[1].lerp(side[0], fraction)];
        let disc_radius = fraction * vertices[0].distance(vertices[1]);
        self.render_figure(vertices.windows(2).map(to_gap).collect(), |point| {
            let discs = vertices.iter().map(|&vertex| point.distance(vertex) - disc_radius);
            discs.fold(f64::MAX, f64::min).max(-distance_to_polygon(&vertices, point))
        })
    }

    pub fn generate_random_strokes(mut self) -> Figure {
        /// Distances are computed within this many pixels of a stroke's centre line.
        const MARGIN: f64 = 9.0;
        let side = self.side as usize;
        let mut distances = vec![MARGIN; side * side];
        for _ in 0..250 {
            let start = Point::new(self.random.f64(), self.random.f64()) * self.side;
            let direction = Point::from_angle(self.sample_uniform(0.0, TAU));
            let end = start + direction * self.sample_uniform(15.0, 45.0) * (self.side / 512.0);
            let [min, max] = [start.min(end) - MARGIN, start.max(end) + MARGIN]
                .map(|corner| corner.to_array().map(|coordinate| side.min(coordinate as usize)));
            for y in min[1]..max[1] {
                for x in min[0]..max[0] {
                    let point = Point::new(x as f64, y as f64);
                    let distance = distance_to_polyline(&[start, end], point) - 1.3 * self.zoom;
                    distances[y * side + x] = distances[y * side + x].min(distance);
                }
            }
        }
        let centre = self.side / 2.0;
        self.render_figure(Vec::new(), |point| {
            distances[(point.y + centre) as usize * side + (point.x + centre) as usize]
        })
    }

    fn sample_uniform(&mut self, min: f64, max: f64) -> f64 {
        min + (max - min) * self.random.f64()
    }

    fn sample_grating(&mut self) -> Grating {
        Grating {
            normal: Point::from_angle(self.sample_uniform(0.0, PI)),
            spacing: self.sample_uniform(9.0, 22.0) * self.zoom,
            half_width: self.sample_uniform(1.0, 2.0) * self.zoom,
        }
    }

    /// A regular polygon at a random angle, with its first vertex repeated. `radius` is a fraction
    /// of the image side.
    fn sample_polygon(&mut self, side_count: usize, radius: f64) -> Vec<Point> {
        let start_angle = self.sample_uniform(0.0, TAU);
        (0..=side_count)
            .map(|vertex| start_angle + TAU * vertex as f64 / side_count as f64)
            .map(|angle| radius * self.side * Point::from_angle(angle))
            .collect()
    }

    /// Draws a dark, anti-aliased shape on a light background, with noise.
    fn render_figure(mut self, mut truth: Vec<Vec<Point>>, shape: impl Fn(Point) -> f64) -> Figure {
        let centre = self.side / 2.0;
        let noise: Vec<f64> =
            (0..NOISE_TABLE_SIZE).map(|_| 3.0 * sample_normal(&mut self.random)).collect();
        let image = generate_image(self.side as u32, self.side as u32, |x, y| {
            let coverage = (0.5 - shape(Point::new(x, y) - centre)).clamp(0.0, 1.0);
            220.0 - 180.0 * coverage + noise[self.random.usize(..NOISE_TABLE_SIZE)]
        });
        for point in truth.iter_mut().flatten() {
            *point += centre;
        }
        Figure { image, truth }
    }
}

/// The signed distance to a convex polygon.
fn distance_to_polygon(vertices: &[Point], point: Point) -> f64 {
    let measure_side = |&[a, b]: &[Point; 2]| (point - a).perp_dot((b - a).normalize());
    vertices.array_windows().map(measure_side).fold(f64::MIN, f64::max)
}

pub fn distance_to_polyline(polyline: &[Point], point: Point) -> f64 {
    let measure_piece = |&[a, b]: &[Point; 2]| {
        let fraction = (point - a).dot(b - a) / a.distance_squared(b);
        point.distance(a.lerp(b, fraction.clamp(0.0, 1.0)))
    };
    polyline.array_windows().map(measure_piece).fold(f64::MAX, f64::min)
}
