//! Points, angles and straight lines.

pub use glam::DVec2 as Point;

/// A coordinate frame on a line: x runs along the line, and y is the signed distance from it.
#[derive(Debug, Clone, Copy)]
pub struct LineFrame {
    pub origin: Point,
    /// A unit vector.
    pub direction: Point,
}

impl LineFrame {
    pub fn from_points(start: Point, end: Point) -> Self {
        Self { origin: start, direction: (end - start).normalize_or(Point::X) }
    }

    /// The total-least-squares line of weighted points, directed within 90° of `towards`.
    pub fn fit_points(points: impl Iterator<Item = (Point, f64)>, towards: Point) -> Self {
        let mut points = points.peekable();
        // Sums are relative to the first point, which avoids cancellation.
        let first = points.peek().map_or(Point::ZERO, |point| point.0);
        let mut total_weight = 0.0;
        let mut sum = Point::ZERO;
        let mut squares = Point::ZERO;
        // Complex squares of the offsets sum to a vector at twice the line's angle.
        let square = |p: Point| Point::new(p.x * p.x - p.y * p.y, 2.0 * p.x * p.y);
        for (point, weight) in points {
            total_weight += weight;
            sum += weight * (point - first);
            squares += weight * square(point - first);
        }
        let double_angle = squares / total_weight - square(sum / total_weight);
        let half_angle = if double_angle.x >= 0.0 {
            Point::new(double_angle.length() + double_angle.x, double_angle.y)
        } else {
            Point::new(double_angle.y, double_angle.length() - double_angle.x)
        };
        let direction = half_angle.normalize_or(towards.normalize_or(Point::X));
        Self {
            origin: first + sum / total_weight,
            direction: if direction.dot(towards) < 0.0 { -direction } else { direction },
        }
    }

    #[inline]
    pub fn to_local(self, point: Point) -> Point {
        let offset = point - self.origin;
        Point::new(self.direction.dot(offset), self.direction.perp_dot(offset))
    }

    #[inline]
    pub fn to_global(self, local: Point) -> Point {
        self.origin + self.direction.rotate(local)
    }
}

/// The signed angle from one vector to another, in radians.
pub fn signed_angle(from: Point, to: Point) -> f64 {
    libm::atan2(from.perp_dot(to), from.dot(to))
}

pub fn cos_degrees(degrees: f64) -> f64 {
    libm::cos(degrees.to_radians())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fit_recovers_a_line_at_any_angle() {
        for degrees in (0..360).step_by(15) {
            let line = LineFrame {
                origin: Point::new(5e3, -7.0),
                direction: Point::from_angle(f64::from(degrees).to_radians()),
            };
            let points =
                [[-4.0, 1.0], [-4.0, -1.0], [2.0, 0.0]].map(|local| line.to_global(local.into()));
            let weighted_points = points.into_iter().zip([1.0, 1.0, 4.0]);
            let fitted = LineFrame::fit_points(weighted_points, line.direction + 0.3);
            assert!(fitted.origin.distance(line.origin) < 1e-9);
            assert!(fitted.direction.distance(line.direction) < 1e-9);
        }
    }
}
