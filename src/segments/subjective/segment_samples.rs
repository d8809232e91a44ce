//! Points along every segment, for finding the real edges that cover or cross a contour.

use crate::base::geometry::{LineFrame, Point};
use crate::base::spatial_grid::SpatialGrid;
use crate::segments::segment::Segment;

/// The largest distance between a segment's samples, in pixels. It is below twice the position
/// tolerance, so a segment that crosses a path has a sample near it.
pub const SAMPLE_SPACING: f64 = 4.0;
/// In pixels: four samples of a segment per cell.
const CELL_SIDE: f64 = 16.0;
/// A crossing segment extends this far on both sides of a path, in position tolerances. The
/// segments that end on the path do not.
const CROSSING_MARGIN: f64 = 1.3;
/// A covering segment is this many times longer along a path than across it: under 10°.
const MIN_COVERING_ASPECT: f64 = 6.0;
/// An occluder hides the edges behind it. A contour needs this many endpoints per crossing edge.
const MIN_ENDPOINTS_PER_CROSSING: usize = 4;

#[derive(Debug, Clone, Copy)]
pub struct Sample {
    pub position: Point,
    /// An index into the segments.
    pub segment: usize,
}

/// The real edges on a path.
#[derive(Debug, Default)]
pub struct Obstacles {
    /// The length of the path that edges run along, in pixels.
    pub covered_length: f64,
    pub crossing_count: usize,
}

impl Obstacles {
    /// Whether too many edges cross a contour that has `endpoint_count` endpoints.
    pub fn has_excess_crossings(&self, endpoint_count: usize) -> bool {
        MIN_ENDPOINTS_PER_CROSSING * self.crossing_count > endpoint_count
    }
}

#[derive(Debug)]
pub struct SegmentSamples<'a> {
    segments: &'a [Segment],
    position_tolerance: f64,
    samples: Vec<Sample>,
    grid: SpatialGrid,
}

impl<'a> SegmentSamples<'a> {
    pub fn new(segments: &'a [Segment], image_size: Point, position_tolerance: f64) -> Self {
        let mut samples = Vec::new();
        for (index, segment) in segments.iter().enumerate() {
            let [start, end] = segment.to_endpoints();
            let sample_count = (f64::from(segment.length()) / SAMPLE_SPACING).ceil();
            samples.extend((0..sample_count as usize).map(|step| Sample {
                position: start.lerp(end, (step as f64 + 0.5) / sample_count),
                segment: index,
            }));
        }
        let positions = samples.iter().map(|sample| sample.position);
        let grid = SpatialGrid::new(positions, image_size, CELL_SIDE);
        Self { segments, position_tolerance, samples, grid }
    }

    /// The samples within `radius` beside `path`, with their positions in the path's frame.
    pub fn query_path(&self, path: [Point; 2], radius: f64) -> impl Iterator<Item = Sample> {
        let frame = LineFrame::from_points(path[0], path[1]);
        let length = path[0].distance(path[1]);
        self.grid.query_segment(path, radius).filter_map(move |index| {
            let Sample { position, segment } = self.samples[index];
            let position = frame.to_local(position);
            ((0.0..=length).contains(&position.x) && position.y.abs() <= radius)
                .then_some(Sample { position, segment })
        })
    }

    /// Finds the edges that cross `path`, and those of at least `min_length` that run along it.
    pub fn measure_obstacles(&self, path: [Point; 2], min_length: f64) -> Obstacles {
        let frame = LineFrame::from_points(path[0], path[1]);
        let margin = CROSSING_MARGIN * self.position_tolerance;
        let mut covered_intervals = Vec::new();
        let mut crossing_segments = Vec::new();
        for Sample { position, segment } in self.query_path(path, self.position_tolerance) {
            let [start, end] =
                self.segments[segment].to_endpoints().map(|point| frame.to_local(point));
            let extent = (end - start).abs();
            if start.y.min(end.y) < -margin && start.y.max(end.y) > margin {
                crossing_segments.push(segment);
            } else if extent.x >= min_length.max(MIN_COVERING_ASPECT * extent.y) {
                covered_intervals.push((position.x / SAMPLE_SPACING) as usize);
            }
        }
        Obstacles {
            covered_length: count_distinct(covered_intervals) as f64 * SAMPLE_SPACING,
            crossing_count: count_distinct(crossing_segments),
        }
    }
}

pub fn count_distinct(mut values: Vec<usize>) -> usize {
    values.sort_unstable();
    values.dedup();
    values.len()
}
