//! Gap closing: joins contour ends whose masks overlap and agree in direction.

use std::collections::BTreeMap;

use super::paths::trace_paths;
use crate::base::error::Result;
use crate::base::geometry::{Point, cos_degrees};
use crate::base::spatial_grid::SpatialGrid;
use crate::model::context::ExtractionContext;
use crate::model::edge_pixel::{Classification, ClassifiedEdges, EdgePixel};

/// The longest gap, in pixels at scale 1, whatever the masks' lengths.
const MAX_GAP: f64 = 12.0;
/// The largest angle between an end's direction and the other end, and between their masks.
const MAX_DEGREES: f64 = 40.0;
/// The pixels over which an end's direction is measured, at scale 1.
const DIRECTION_LENGTH: usize = 6;

struct ContourEnd {
    edge: EdgePixel,
    classification: Classification,
    position: Point,
    /// A unit vector that points out of the contour.
    direction: Point,
    /// Half the diagonal of its mask, in pixels.
    mask_radius: f64,
}

struct Gap {
    length: f64,
    end_indices: [usize; 2],
}

/// Adds the pixels that fill the gaps to `edges`, in raster order. Returns the ascending indices of
/// those that were not candidates.
pub fn close_gaps(context: &ExtractionContext, edges: &mut ClassifiedEdges) -> Result<Vec<usize>> {
    let ends = find_ends(context, edges)?;
    let mut gaps = find_gaps(context, &ends);
    gaps.sort_by(|a, b| a.length.total_cmp(&b.length));

    let raster_key = |edge: &EdgePixel| (edge.y, edge.x);
    let mut is_joined = vec![false; ends.len()];
    let mut added_pixels = BTreeMap::new();
    for Gap { end_indices: [first, second], .. } in gaps {
        if is_joined[first] || is_joined[second] {
            continue;
        }
        is_joined[first] = true;
        is_joined[second] = true;
        for pixel @ (edge, classification) in rasterize_gap(&ends[first], &ends[second]) {
            match edges.edges.binary_search_by_key(&raster_key(&edge), raster_key) {
                Ok(index) if edges.classifications[index].is_contour => {}
                Ok(index) => edges.classifications[index] = classification,
                Err(_) => _ = added_pixels.entry(raster_key(&edge)).or_insert(pixel),
            }
        }
    }
    let mut pixels: Vec<_> = edges.iter().chain(added_pixels.values().copied()).collect();
    pixels.sort_by_key(|(edge, _)| raster_key(edge));
    *edges = pixels.into_iter().collect();
    let find_index = |key| edges.edges.partition_point(|edge| raster_key(edge) < key);
    Ok(added_pixels.into_keys().map(find_index).collect())
}

fn find_ends(context: &ExtractionContext, edges: &ClassifiedEdges) -> Result<Vec<ContourEnd>> {
    let ClassifiedEdges { edges, classifications } = edges.select_contours();
    let scale = context.plan.scale;
    let mut end_pairs = Vec::new();
    // A junction ends several paths, and a free end only one.
    let mut path_counts = vec![0; edges.len()];
    trace_paths([context.width(), context.height()], &edges, context.executor, |path, closed| {
        let last = path.len() - 1;
        let length = (DIRECTION_LENGTH * scale as usize).min(last);
        for (end, inner) in [(path[0], path[length]), (path[last], path[last - length])] {
            path_counts[end] += 1 + u8::from(closed);
            end_pairs.push((end, inner));
        }
    })?;

    let position = |index: usize| Point::new(edges[index].x.into(), edges[index].y.into());
    let describe_end = |(end, inner): (usize, usize)| {
        let width = f64::from(context.plan.masks.get_width(edges[end].mask_index));
        let diagonal = Point::new(width, context.plan.masks.area() as f64 / width).length();
        ContourEnd {
            edge: edges[end],
            classification: classifications[end],
            position: position(end),
            direction: (position(end) - position(inner)).normalize_or_zero(),
            mask_radius: diagonal / 2.0 * f64::from(scale),
        }
    };
    Ok(end_pairs.into_iter().filter(|&(end, _)| path_counts[end] == 1).map(describe_end).collect())
}

fn find_gaps(context: &ExtractionContext, ends: &[ContourEnd]) -> Vec<Gap> {
    let bin_count = context.plan.options.bins;
    let min_cosine = cos_degrees(MAX_DEGREES);
    let max_gap = MAX_GAP * f64::from(context.plan.scale);
    let image_size = Point::new(context.width() as f64, context.height() as f64);
    let grid = SpatialGrid::new(ends.iter().map(|end| end.position), image_size, 4.0 * max_gap);
    let mut gaps = Vec::new();
    for (index, first) in ends.iter().enumerate() {
        for other in grid.query_disc(first.position, max_gap).filter(|&other| other > index) {
            let second = &ends[other];
            let bins_apart =
                u32::from(first.edge.principal_bin.abs_diff(second.edge.principal_bin));
            let bins_apart = bins_apart.min(bin_count - bins_apart);
            let (towards, length) = (second.position - first.position).normalize_and_length();
            if f64::from(bins_apart) * 180.0 / f64::from(bin_count) <= MAX_DEGREES
                && length <= max_gap.min(first.mask_radius + second.mask_radius)
                && first.direction.dot(towards).min(-second.direction.dot(towards)) >= min_cosine
            {
                gaps.push(Gap { length, end_indices: [index, other] });
            }
        }
    }
    gaps
}

/// The pixels between two ends. They copy the measurements of the weaker end.
fn rasterize_gap<'a>(
    first: &'a ContourEnd,
    second: &'a ContourEnd,
) -> impl Iterator<Item = (EdgePixel, Classification)> {
    let step_count = (second.position - first.position).abs().max_element();
    let is_first_weaker = first.classification.strength < second.classification.strength;
    let weaker = if is_first_weaker { first } else { second };
    (1..step_count as u32).map(move |step| {
        let position = first.position.lerp(second.position, f64::from(step) / step_count).round();
        let edge =
            EdgePixel { x: position.x as u32, y: position.y as u32, offset: 0, ..weaker.edge };
        (edge, weaker.classification)
    })
}
