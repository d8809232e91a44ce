//! Straight contours through rows of endpoints (Rajaei et al., Algorithm 2 and Eqs. 2 to 4).

use std::f64::consts::SQRT_2;

use super::candidate::Candidate;
use super::contour::Kind;
use super::endpoint_index::EndpointIndex;
use super::row::{MIN_MEMBER_COUNT, Row, RowEndpoint};
use super::segment_samples::count_distinct;
use crate::base::geometry::Point;
use crate::base::nfa::{Binomial, log_occupancy_tail, log10};

/// The members dropped from a row's start and end in its shorter variants. An end is often a stray.
const TRIMS: [[usize; 2]; 3] = [[1, 0], [0, 1], [1, 1]];
/// The tests that share ε: boxes and spacing, on the whole row and on each trimmed one.
const TESTS_PER_ROW: usize = 2 * (1 + TRIMS.len());

/// W: the rectangle widths that are tested, each √2 times narrower than the one before.
const WIDTH_COUNT: usize = 8;
/// The widest rectangle, in position tolerances.
const MAX_WIDTH: f64 = 4.0;
/// C: the numbers of boxes that are tested.
const PARTITION_COUNT: usize = 8;
/// Excludes the defining endpoints from a rectangle, in pixels.
const END_MARGIN: f64 = 0.5;
/// The fewest parallel endpoints in a rectangle that Eq. 2 is evaluated for.
const MIN_PARALLEL_COUNT: usize = 3;

/// The half-widths of the spacing test's cells across the segments, in position tolerances.
const CELL_HALF_WIDTHS: [f64; 4] = [0.125, 0.25, 0.5, 1.0];
/// The half-depths of those cells across the row, in position tolerances.
const CELL_HALF_DEPTHS: [f64; 4] = [0.125, 0.25, 0.5, 1.0];
/// The half-width of the band that gives the local density of endpoints, in row lengths.
const DENSITY_HALF_WIDTH: f64 = 0.25;

/// sin 60°. A row that meets its segments at a smaller angle may be the diagonal of a lattice.
const OBLIQUE_INCIDENCE_SINE: f64 = 0.87;
/// The segments of an oblique row must be this many times longer than their distance apart.
const MIN_OBLIQUE_ASPECT: f64 = 2.0;
/// The shortest edge that covers a row, in spacings. The caps of thick strokes are shorter.
const MIN_COVERING_LENGTH: f64 = 2.0;
/// A row is a real edge, not a subjective one, if edges cover more than this fraction of it.
const MAX_COVERED_FRACTION: f64 = 0.5;
/// A contour claims every endpoint this near to it, in position tolerances.
const CLAIM_DISTANCE: f64 = 1.5;
/// A contour's extension beyond its row, in spacings. It ends before the next, uncut, line.
const END_EXTENSION: f64 = 0.4;

/// The best contour between two endpoints, or between the members next to them.
pub fn score_row(
    context: &EndpointIndex,
    parallel_pair_count: f64,
    ends: [usize; 2],
    is_claimed: &[bool],
) -> Option<Candidate> {
    let mut row = Row::from_ends(context, ends, is_claimed)?;
    let mut log_nfa = compute_log_nfa(context, &row, parallel_pair_count);
    let member_count = row.members.len();
    let trimmed_ends = TRIMS.map(|[start, end]| {
        (member_count >= MIN_MEMBER_COUNT + start + end)
            .then(|| [start, member_count - 1 - end].map(|member| row.members[member].index))
    });
    for ends in trimmed_ends.into_iter().flatten() {
        let Some(trimmed_row) = Row::from_ends(context, ends, is_claimed) else { continue };
        let trimmed_log_nfa = compute_log_nfa(context, &trimmed_row, parallel_pair_count);
        if trimmed_log_nfa < log_nfa {
            row = trimmed_row;
            log_nfa = trimmed_log_nfa;
        }
    }

    if is_lattice_diagonal(context, &row) {
        return None;
    }
    let spacing = row.mean_spacing();
    let path = row.to_path([0.0, row.length]);
    let obstacles = context.samples.measure_obstacles(path, MIN_COVERING_LENGTH * spacing);
    if obstacles.covered_length > MAX_COVERED_FRACTION * row.length
        || obstacles.has_excess_crossings(row.members.len())
    {
        return None;
    }
    let claim_distance = CLAIM_DISTANCE * context.position_tolerance;
    let claimed = row.nearby.iter().filter(|endpoint| endpoint.local.y.abs() <= claim_distance);
    let extension = END_EXTENSION * spacing;
    Some(Candidate {
        kind: Kind::Straight,
        points: row.to_path([-extension, row.length + extension]).into(),
        closed: false,
        log_nfa,
        endpoints: claimed.map(|endpoint| endpoint.index).collect(),
    })
}

fn compute_log_nfa(context: &EndpointIndex, row: &Row, parallel_pair_count: f64) -> f64 {
    let log_probability = score_boxes(context, row).min(score_spacing(context, row));
    log10(TESTS_PER_ROW as f64 * parallel_pair_count) + log_probability
}

/// Short marks in a lattice, such as windows, align along every diagonal without being perceived.
fn is_lattice_diagonal(context: &EndpointIndex, row: &Row) -> bool {
    let incidence_sine = row.frame.direction.perp_dot(row.segment_direction).abs();
    let min_length = MIN_OBLIQUE_ASPECT * row.mean_spacing() * incidence_sine;
    let is_short = |member: &&RowEndpoint| context.endpoints[member.index].length < min_length;
    incidence_sine < OBLIQUE_INCIDENCE_SINE
        && 2 * row.members.iter().filter(is_short).count() > row.members.len()
}

/// log₁₀ of Eq. 2 at the best width and number of boxes, times the number of those tests.
fn score_boxes(context: &EndpointIndex, row: &Row) -> f64 {
    let parallel = Binomial::new(context.measure_parallel_fraction(row.segment_direction));
    let collinear = Binomial::new(context.measure_parallel_fraction(row.frame.direction));
    let max_sine = libm::sin(context.angle_tolerance);
    let has_direction = |endpoint: &RowEndpoint, direction: Point| {
        context.endpoints[endpoint.index].direction.perp_dot(direction).abs() <= max_sine
    };
    let get_segment = |endpoint: &RowEndpoint| context.endpoints[endpoint.index].segments[0];

    let mut best = 0.0_f64;
    let mut width = MAX_WIDTH * context.position_tolerance * SQRT_2;
    for _ in 0..WIDTH_COUNT {
        width /= SQRT_2;
        let is_inside = |&RowEndpoint { local, .. }: &RowEndpoint| {
            local.y.abs() <= width / 2.0
                && local.x > END_MARGIN
                && local.x < row.length - END_MARGIN
        };
        // A segment counts once, even if both of its endpoints are inside.
        let mut inside: Vec<RowEndpoint> = row.nearby.iter().copied().filter(is_inside).collect();
        inside.sort_by_key(get_segment);
        inside.dedup_by_key(|endpoint| get_segment(endpoint));
        let mut offsets: Vec<f64> = inside
            .iter()
            .filter(|endpoint| has_direction(endpoint, row.segment_direction))
            .map(|endpoint| endpoint.local.x)
            .collect();
        // k₁ and k₂ in the paper. The defining pair adds two to the former.
        let parallel_count = offsets.len();
        let collinear_count =
            inside.iter().filter(|endpoint| has_direction(endpoint, row.frame.direction)).count();
        if parallel_count < MIN_PARALLEL_COUNT || parallel_count + 2 < collinear_count {
            continue;
        }
        offsets.sort_by(f64::total_cmp);
        let log_directions = parallel.log_tail(inside.len(), parallel_count)
            + collinear.log_tail(inside.len(), collinear_count);
        let min_box_count = parallel_count.saturating_sub(PARTITION_COUNT - 1).max(2);
        for box_count in min_box_count..=parallel_count {
            if row.length / (box_count + 1) as f64 >= width / 2.0 {
                let occupied_count = count_occupied_boxes(&offsets, row.length, box_count);
                let log_occupancy = log_occupancy_tail(parallel_count, box_count, occupied_count);
                best = best.min(log_occupancy + log_directions);
            }
        }
    }
    log10((WIDTH_COUNT * PARTITION_COUNT) as f64) + best
}

/// The defining endpoints are at the centres of two further boxes, which are not counted.
fn count_occupied_boxes(offsets: &[f64], length: f64, box_count: usize) -> usize {
    debug_assert!(offsets.is_sorted());
    let find_box = |offset: f64| (offset / length * (box_count + 1) as f64 + 0.5) as usize;
    offsets
        .chunk_by(|&a, &b| find_box(a) == find_box(b))
        .filter(|group| (1..=box_count).contains(&find_box(group[0])))
        .count()
}

/// log₁₀ of the probability that random endpoints occupy as many small, evenly spaced cells, times
/// the number of tests. Eq. 2 is conditional on the endpoints in its rectangle, and needs a dozen.
fn score_spacing(context: &EndpointIndex, row: &Row) -> f64 {
    let first = row.members[0].local;
    let last = row.members[row.members.len() - 1].local;
    // Positions across the segments are accurate at any angle of incidence.
    let normal = row.frame.to_local(row.frame.origin + row.segment_direction.perp());
    let pairs = row.members.windows(2);
    let mut gaps: Vec<f64> =
        pairs.map(|pair| (pair[1].local - pair[0].local).dot(normal).abs()).collect();
    gaps.sort_by(f64::total_cmp);
    let median_gap = gaps[gaps.len() / 2].max(1.0);
    let span = (last - first).dot(normal);
    let step_count = (span.abs() / median_gap).round().max(1.0);
    let step = span / step_count;
    let cell_count = step_count as usize - 1;

    let path = [first, last].map(|local| row.frame.to_global(local));
    let band_half_width = (DENSITY_HALF_WIDTH * row.length).min(context.max_step);
    // Halved, because parallel endpoints point either way.
    let local_fraction = row.members.len() as f64 / row.nearby.len().max(1) as f64 / 2.0;
    let density = context.estimate_density(path, band_half_width, row.members.len())
        * context.measure_parallel_fraction(row.segment_direction).max(local_fraction);

    let mut best = 0.0_f64;
    for half_width in CELL_HALF_WIDTHS.map(|factor| factor * context.position_tolerance) {
        for half_depth in CELL_HALF_DEPTHS.map(|factor| factor * context.position_tolerance) {
            let find_cell = |&RowEndpoint { local, .. }: &RowEndpoint| {
                let steps = (local - first).dot(normal) / step;
                let error = (steps - steps.round()) * step;
                (error.abs() <= half_width && local.y.abs() <= half_depth)
                    .then_some(steps.round() as usize)
                    .filter(|cell| (1..=cell_count).contains(cell))
            };
            let occupied_count = count_distinct(row.members.iter().filter_map(find_cell).collect());
            if occupied_count >= 2 {
                let cell_length = 2.0 * half_width.min(step.abs() / 2.0) / normal.x.abs();
                let occupancy = Binomial::new(density * (cell_length * 2.0 * half_depth));
                best = best.min(occupancy.log_tail(cell_count, occupied_count));
            }
        }
    }
    best + log10((CELL_HALF_WIDTHS.len() * CELL_HALF_DEPTHS.len()) as f64 * step_count)
}
