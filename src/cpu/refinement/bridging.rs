//! Extends each endpoint in a straight line to the nearest curve, if the magnitude stays high.

use std::hint::select_unpredictable;

use super::curves::{Cursor, Curves, iter_set_bits, reverse_direction};
use crate::plan::refinement::{BRIDGE_SIXTEENTHS, BRIDGE_TURNS, BRIDGING_MEDIAN_FACTOR};

/// The bit indices of the pixels that extend the endpoints in the band that starts at row `top`.
#[inline(always)]
pub fn find_bridges(curves: &Curves, top: usize, scratch: &mut [u64]) -> Vec<usize> {
    let thresholds = curves.planes.thresholds;
    let min_magnitude = curves.planes.plan.refinement_limits.endpoint_factor
        * thresholds.high.min(BRIDGING_MEDIAN_FACTOR * thresholds.median);
    let mut bits = Vec::new();
    for endpoint in curves.find_pixels(top, scratch, min_magnitude, |links| links.exactly_one) {
        let Bridge { direction, length } = select_bridge(curves, endpoint);
        let mut cursor = endpoint;
        for _ in 0..length {
            cursor = curves.get_neighbour(cursor, direction);
            bits.push(cursor.bit);
        }
    }
    bits
}

#[derive(Default)]
struct Bridge {
    direction: u32,
    /// In pixels, or 0 for no bridge.
    length: u32,
}

/// Prefers the shortest bridge, then the straightest, then the one with the stronger last pixel.
#[inline(always)]
fn select_bridge(curves: &Curves, endpoint: Cursor) -> Bridge {
    let ahead = reverse_direction(curves.get_link_mask(endpoint).trailing_zeros());
    let border_distances = curves.measure_border_distances(endpoint);
    let min_magnitude = (curves.get_magnitude(endpoint) * BRIDGE_SIXTEENTHS)
        .div_ceil(16)
        .max(curves.planes.thresholds.low);
    let mut cursors = [endpoint; 8];
    let mut open_turns = (1 << BRIDGE_TURNS.len()) - 1;
    for length in 1..curves.planes.plan.refinement_limits.max_bridge_length + 1 {
        // The tests are branchless, because their results are unpredictable.
        let mut best_key = 0;
        let mut best_direction = 0;
        for index in iter_set_bits(open_turns) {
            let turn = BRIDGE_TURNS[index];
            let direction = ahead.wrapping_add_signed(turn) % 8;
            if length as usize > border_distances[direction as usize] {
                continue;
            }
            let cursor = curves.get_neighbour(cursors[direction as usize], direction);
            cursors[direction as usize] = cursor;
            let magnitude = curves.get_magnitude(cursor);
            let is_open = magnitude >= min_magnitude;
            open_turns ^= u64::from(!is_open) << index;
            let touches_curve = curves.get_neighbour_mask(cursor) & get_front_mask(direction) != 0;
            let key = (u32::MAX << 16) - (turn.unsigned_abs() << 16) + magnitude;
            let is_best = is_open & touches_curve & (key > best_key);
            best_key = select_unpredictable(is_best, key, best_key);
            best_direction = select_unpredictable(is_best, direction, best_direction);
        }
        if best_key != 0 {
            return Bridge { direction: best_direction, length };
        }
        if open_turns == 0 {
            break;
        }
    }
    Bridge::default()
}

/// The neighbours that a step in `direction` makes adjacent.
#[inline(always)]
fn get_front_mask(direction: u32) -> u8 {
    let around_east: u8 = if direction.is_multiple_of(2) { 0b1000_0011 } else { 0b1100_0111 };
    around_east.rotate_left(direction)
}
