//! Removes short spurs, and one side of each small loop between two junctions. Both would split the
//! outline of a sharp corner into several polylines.

use super::curves::{Cursor, Curves, reverse_direction};
use crate::plan::refinement::{BRANCH_LENGTH_SHIFT, PRUNING_MEDIAN_FACTOR};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum BranchEnd {
    /// The branch is longer than the limit, or does not exist.
    #[default]
    Unknown,
    Endpoint,
    /// With its bit index.
    Junction(usize),
}

/// The pixels from a junction to the next endpoint or junction, without the junctions.
#[derive(Debug, Clone, Copy, Default)]
struct Branch {
    direction: u32,
    length: u32,
    magnitude_sum: u32,
    end: BranchEnd,
}

impl Branch {
    /// Of two branches between the same junctions, the one with the lower key is removed: the
    /// shorter one, which cuts the corner, or else the weaker one. A direct link always stays.
    #[inline(always)]
    fn compute_key(self) -> u32 {
        self.length.wrapping_sub(1) << BRANCH_LENGTH_SHIFT | self.magnitude_sum
    }
}

/// The bit indices of the pixels to remove at the junctions in the band that starts at row `top`.
#[inline(always)]
pub fn find_excess(curves: &Curves, top: usize, scratch: &mut [u64]) -> Vec<usize> {
    let limits = curves.planes.plan.refinement_limits;
    let min_magnitude = PRUNING_MEDIAN_FACTOR * curves.planes.thresholds.median;
    let mut bits = Vec::new();
    for junction in curves.find_pixels(top, scratch, min_magnitude, |links| links.at_least_three) {
        let mut branches = measure_branches(curves, junction, limits.max_spur_length + 1);
        // A small loop has a short side, so most junctions need no longer walk.
        if branches.iter().any(|branch| matches!(branch.end, BranchEnd::Junction(_))) {
            branches = measure_branches(curves, junction, limits.max_branch_length);
        }
        for branch in branches {
            let is_excess = match branch.end {
                BranchEnd::Unknown => false,
                BranchEnd::Endpoint => branch.length <= limits.max_spur_length,
                BranchEnd::Junction(_) => branches.iter().any(|other| {
                    other.end == branch.end && other.compute_key() > branch.compute_key()
                }),
            };
            if is_excess {
                follow_branch(curves, junction, branch.direction, branch.length, |bit| {
                    bits.push(bit)
                });
            }
        }
    }
    bits
}

#[inline(always)]
fn measure_branches(curves: &Curves, junction: Cursor, max_steps: u32) -> [Branch; 4] {
    let mut branches = [Branch::default(); 4];
    let mut links = curves.get_link_mask(junction);
    for branch in &mut branches[..links.count_ones() as usize] {
        *branch = follow_branch(curves, junction, links.trailing_zeros(), max_steps, |_| {});
        links &= links - 1;
    }
    branches
}

/// Calls `visit_pixel` with the bit index of each pixel of the branch.
#[inline(always)]
fn follow_branch(
    curves: &Curves,
    junction: Cursor,
    mut direction: u32,
    max_steps: u32,
    mut visit_pixel: impl FnMut(usize),
) -> Branch {
    let mut branch = Branch { direction, ..Branch::default() };
    let mut cursor = junction;
    while branch.length < max_steps {
        cursor = curves.get_neighbour(cursor, direction);
        let onward_links = curves.get_link_mask(cursor) ^ 1 << reverse_direction(direction);
        if onward_links.count_ones() > 1 {
            return Branch { end: BranchEnd::Junction(cursor.bit), ..branch };
        }
        visit_pixel(cursor.bit);
        branch.length += 1;
        branch.magnitude_sum += curves.get_magnitude(cursor);
        if onward_links == 0 {
            return Branch { end: BranchEnd::Endpoint, ..branch };
        }
        direction = onward_links.trailing_zeros();
    }
    branch
}
