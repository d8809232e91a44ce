//! Guo and Hall's parallel thinning, 64 pixels per word, for maps that have no gradient.

use fearless_simd::{Level, dispatch};

use crate::base::error::Result;
use crate::model::bitmap::Bitmap;

/// Thins until a pass of two subiterations removes nothing. The result has a rank index.
pub fn skeletonize(pixels: &Bitmap) -> Result<Bitmap> {
    let level = Level::new();
    let mut skeleton = pixels.clone();
    let mut scratch = pixels.clone();
    let mut previous_count = usize::MAX;
    loop {
        dispatch!(level, _simd => run_subiteration::<0>(&skeleton, &mut scratch));
        dispatch!(level, _simd => run_subiteration::<4>(&scratch, &mut skeleton));
        skeleton.build_rank_index()?;
        if skeleton.member_count() == previous_count {
            return Ok(skeleton);
        }
        previous_count = skeleton.member_count();
    }
}

/// Removes redundant pixels from one side of the lines. `ROTATION` selects the side, in 45° steps.
#[inline(always)]
fn run_subiteration<const ROTATION: usize>(source: &Bitmap, target: &mut Bitmap) {
    source.match_band(0, target.rows_mut(), |neighbours| {
        !find_redundant(|step| neighbours[(step + ROTATION) % 8])
    });
}

/// `neighbour` returns the eight neighbours, anticlockwise from the east.
#[inline(always)]
fn find_redundant(neighbour: impl Fn(usize) -> u64) -> u64 {
    let components = count_sides(|i| !neighbour(i) & (neighbour(i + 1) | neighbour(i + 2)));
    let first_pairs = count_sides(|i| neighbour(i) | neighbour(i + 1));
    let second_pairs = count_sides(|i| neighbour(i + 1) | neighbour(i + 2));
    let keeps_connectivity = components.at_least_one & !components.at_least_two;
    let is_not_end = first_pairs.at_least_two & second_pairs.at_least_two;
    let is_interior = first_pairs.all & second_pairs.all;
    let is_on_this_side = !((neighbour(1) | neighbour(2) | !neighbour(7)) & neighbour(0));
    keeps_connectivity & is_not_end & !is_interior & is_on_this_side
}

/// Per pixel, how many of its four sides meet a condition.
struct SideCounts {
    at_least_one: u64,
    at_least_two: u64,
    all: u64,
}

#[inline(always)]
fn count_sides(condition: impl Fn(usize) -> u64) -> SideCounts {
    let a = condition(0);
    let b = condition(2);
    let c = condition(4);
    let d = condition(6);
    SideCounts {
        at_least_one: a | b | c | d,
        at_least_two: (a & b) | (c & d) | ((a | b) & (c | d)),
        all: a & b & c & d,
    }
}
