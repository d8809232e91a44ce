//! Circles, and their fit to points.

use crate::base::geometry::Point;

#[derive(Debug, Clone, Copy)]
pub struct Circle {
    pub centre: Point,
    pub radius: f64,
}

impl Circle {
    /// The algebraic least-squares fit, which is exact for three points. `None` if it is singular.
    pub fn fit_points(points: impl Iterator<Item = Point> + Clone) -> Option<Self> {
        let count = points.clone().count() as f64;
        let mean = points.clone().sum::<Point>() / count;
        // Solves `scatter × offset = moments` for the offset of the centre from `mean`.
        let mut scatter = [Point::ZERO; 2];
        let mut moments = Point::ZERO;
        let mut variance = 0.0;
        for point in points.map(|point| point - mean) {
            scatter[0] += point * point.x;
            scatter[1] += point * point.y;
            moments += point * point.length_squared() / 2.0;
            variance += point.length_squared() / count;
        }
        let offset = Point::new(moments.perp_dot(scatter[1]), scatter[0].perp_dot(moments))
            / scatter[0].perp_dot(scatter[1]);
        let radius = (offset.length_squared() + variance).sqrt();
        offset.is_finite().then_some(Self { centre: mean + offset, radius })
    }

    pub fn distance_to(&self, point: Point) -> f64 {
        (point.distance(self.centre) - self.radius).abs()
    }

    /// The point at `angle` radians from the x axis, clockwise on screen.
    pub fn point_at(&self, angle: f64) -> Point {
        self.centre + self.radius * Point::from_angle(angle)
    }
}
