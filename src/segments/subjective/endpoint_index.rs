//! An image's endpoints, indexed by position and by orientation, and the tolerances for its size.

use std::f64::consts::PI;

use super::endpoints::{Endpoint, list_endpoints};
use super::segment_samples::SegmentSamples;
use crate::base::geometry::{LineFrame, Point, signed_angle};
use crate::base::spatial_grid::SpatialGrid;
use crate::segments::domain::Domain;
use crate::segments::segment::Segment;

/// The shorter image side, in pixels, above which the distances below grow with the image.
const REFERENCE_SIDE: f64 = 512.0;
/// The error of an endpoint's position, in pixels. It grows with the square root of the scale.
const BASE_POSITION_TOLERANCE: f64 = 2.5;
/// The widest stroke is this many pixels for blur, and as many again per unit of scale.
const STROKE_WIDTH_STEP: f64 = 4.0;
/// The longest step between a contour's endpoints, in pixels per unit of scale.
const BASE_MAX_STEP: f64 = 96.0;
/// The longest step, in mean spacings. About 100 endpoints are then in range, so search is linear.
const MAX_STEP_SPACINGS: f64 = 6.0;
/// The longest step in any image, in pixels. `SearchLimits::max_distance` must be below 2¹⁴.
const MAX_STEP_LIMIT: f64 = 2000.0;
/// The margin at the image border, in position tolerances. Lines that leave the image end there.
const BORDER_MARGIN: f64 = 2.0;
/// In pixels. It bounds the grid's memory.
const MIN_CELL_SIDE: f64 = 16.0;

#[derive(Debug)]
pub struct EndpointIndex<'a> {
    pub image_size: Point,
    /// The number of pixels that have data.
    pub data_area: f64,
    /// The largest distance of an endpoint from its contour, in pixels.
    pub position_tolerance: f64,
    /// The longest step between consecutive endpoints of a contour, in pixels.
    pub max_step: f64,
    /// Δθ, in radians.
    pub angle_tolerance: f64,
    pub segments: &'a [Segment],
    /// It excludes those at the border of the image or of its missing data.
    pub endpoints: Vec<Endpoint>,
    pub grid: SpatialGrid,
    pub samples: SegmentSamples<'a>,
    /// The endpoints' orientations, ascending from 0 to π.
    orientations: Vec<f64>,
}

impl<'a> EndpointIndex<'a> {
    pub fn new(segments: &'a [Segment], domain: &Domain, angle_tolerance: f64) -> Self {
        let image_size = domain.size();
        let scale = (image_size.min_element() / REFERENCE_SIDE).max(1.0);
        let position_tolerance = BASE_POSITION_TOLERANCE * scale.sqrt();
        let max_stroke_width = STROKE_WIDTH_STEP + STROKE_WIDTH_STEP * scale;
        let mut endpoints = list_endpoints(segments, image_size, max_stroke_width);
        let margin = BORDER_MARGIN * position_tolerance;
        endpoints.retain(|endpoint| !domain.is_near_border(endpoint.position, margin));

        let spacing = (domain.area / endpoints.len().max(1) as f64).sqrt();
        let positions = endpoints.iter().map(|endpoint| endpoint.position);
        let grid = SpatialGrid::new(positions, image_size, spacing.max(MIN_CELL_SIDE));
        let mut orientations: Vec<f64> =
            endpoints.iter().map(|endpoint| to_orientation(endpoint.direction)).collect();
        orientations.sort_by(f64::total_cmp);
        Self {
            image_size,
            data_area: domain.area,
            position_tolerance,
            max_step: (BASE_MAX_STEP * scale).min(MAX_STEP_SPACINGS * spacing).min(MAX_STEP_LIMIT),
            angle_tolerance,
            segments,
            endpoints,
            grid,
            samples: SegmentSamples::new(segments, image_size, position_tolerance),
            orientations,
        }
    }

    pub fn get_position(&self, index: usize) -> Point {
        self.endpoints[index].position
    }

    /// The fraction of the endpoints within Δθ of `direction`, modulo 180°. It is never 0.
    pub fn measure_parallel_fraction(&self, direction: Point) -> f64 {
        debug_assert!(!self.endpoints.is_empty());
        let count_below = |angle: f64| self.orientations.partition_point(|&other| other < angle);
        let count_near = |angle: f64| {
            count_below(angle + self.angle_tolerance) - count_below(angle - self.angle_tolerance)
        };
        let angle = to_orientation(direction);
        let count = count_near(angle - PI) + count_near(angle) + count_near(angle + PI);
        count.max(1) as f64 / self.endpoints.len() as f64
    }

    /// The pairs of endpoints that are parallel within Δθ: Σ C(h(d), 2) in Eq. 3 of Rajaei et al.
    pub fn count_parallel_pairs(&self) -> f64 {
        let count_others = |endpoint: &Endpoint| {
            self.measure_parallel_fraction(endpoint.direction) * self.endpoints.len() as f64 - 1.0
        };
        (self.endpoints.iter().map(count_others).sum::<f64>() / 2.0).max(1.0)
    }

    /// Endpoints per square pixel within `half_width` of `path`, or in the whole image if that is
    /// more. The `tested_count` endpoints of the contour under test are not counted.
    pub fn estimate_density(&self, path: [Point; 2], half_width: f64, tested_count: usize) -> f64 {
        let frame = LineFrame::from_points(path[0], path[1]);
        let length = path[0].distance(path[1]);
        let is_inside = |&index: &usize| {
            let local = frame.to_local(self.get_position(index));
            (-half_width..=length + half_width).contains(&local.x) && local.y.abs() <= half_width
        };
        let inside_count = self.grid.query_segment(path, half_width).filter(is_inside).count();
        let area = 2.0 * half_width * (length + 2.0 * half_width);
        let local_density = inside_count.saturating_sub(tested_count) as f64 / area;
        local_density.max(self.endpoints.len() as f64 / self.data_area)
    }
}

/// The angle of `direction` modulo π.
fn to_orientation(direction: Point) -> f64 {
    signed_angle(Point::X, direction).rem_euclid(PI)
}
