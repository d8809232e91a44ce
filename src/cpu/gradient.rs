//! The separable gradient filters: vertical, then horizontal.

use fearless_simd::{i32x16, prelude::*};

use super::simd::{
    AlignedBlock, I16x32, LANES, dot_pairs, join_halves, load_vector, pack_weights, store_vector,
};
use crate::base::fixed_point::{FRACTION_BITS, Q15_ONE};
use crate::plan::kernel::Kernel;

/// A kernel's weights, packed for two-term multiply-adds.
#[derive(Debug)]
pub struct PackedKernel {
    /// Indexed by distance from the centre. Each weight is packed for even lanes, then odd lanes.
    vertical: Vec<Tap<[i32; 2]>>,
    /// Pairs of adjacent weights, from the left. Odd lanes read the same pair of pixels as even
    /// lanes, so their weights are shifted by one.
    horizontal: Vec<Tap<[i32; 2]>>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Tap<T> {
    smoothing: T,
    derivative: T,
}

impl PackedKernel {
    /// `channel_weight` multiplies the gradient, and is in Q15.
    pub fn new(kernel: &Kernel, channel_weight: u32) -> Self {
        let radius = kernel.radius() as isize;
        let get_tap = |offset: isize, gain: u32| match offset.unsigned_abs() {
            distance if distance > kernel.radius() => Tap::default(),
            distance => Tap {
                smoothing: scale_weight(kernel.smoothing[distance], gain),
                derivative: scale_weight(kernel.derivative[distance], gain)
                    * offset.signum() as i16,
            },
        };
        let for_both_lanes = |weight| [pack_weights(weight, 0), pack_weights(0, weight)];
        let vertical = (0..=radius).map(|offset| get_tap(offset, Q15_ONE)).map(|tap| Tap {
            smoothing: for_both_lanes(tap.smoothing),
            derivative: for_both_lanes(tap.derivative),
        });
        let get_shifted_tap = |offset: isize| {
            get_tap(
                if offset > 0 { offset } else { offset - kernel.shift as isize },
                channel_weight,
            )
        };
        let horizontal = (-radius..=radius).step_by(2).map(|offset| {
            let [before, left, right] = [offset - 1, offset, offset + 1].map(get_shifted_tap);
            let pack_pairs = |[before, left, right]: [i16; 3]| {
                [pack_weights(left, right), pack_weights(before, left)]
            };
            Tap {
                smoothing: pack_pairs([before.smoothing, left.smoothing, right.smoothing]),
                derivative: pack_pairs([before.derivative, left.derivative, right.derivative]),
            }
        });
        Self { vertical: vertical.collect(), horizontal: horizontal.collect() }
    }
}

fn scale_weight(weight: i16, gain: u32) -> i16 {
    debug_assert!(weight >= 0);
    ((weight as u32 * gain + Q15_ONE / 2) >> FRACTION_BITS) as i16
}

/// Smooths and differentiates one row vertically. `row_starts` has, for each distance from 0 to the
/// radius, the indices in `levels` of the rows that far above and below.
#[inline(always)]
pub fn convolve_vertical<S: Simd>(
    simd: S,
    kernel: &PackedKernel,
    levels: &[AlignedBlock],
    row_starts: &[[usize; 2]],
    smoothed: &mut [i16],
    derived: &mut [i16],
) {
    let outputs = smoothed.as_chunks_mut().0.iter_mut().zip(derived.as_chunks_mut().0);
    for (x, (smoothed, derived)) in outputs.enumerate() {
        let mut smoothing = Accumulator::new(simd);
        let mut derivative = Accumulator::new(simd);
        let levels = &levels[x..];
        let centre = I16x32::load_array_ref(simd, &levels[row_starts[0][0]].0);
        smoothing.add_products(centre, &kernel.vertical[0].smoothing);
        for (&[above, below], tap) in row_starts[1..].iter().zip(&kernel.vertical[1..]) {
            let above = I16x32::load_array_ref(simd, &levels[above].0);
            let below = I16x32::load_array_ref(simd, &levels[below].0);
            smoothing.add_products(below + above, &tap.smoothing);
            derivative.add_products(below - above, &tap.derivative);
        }
        *smoothed = smoothing.into_rounded().to_array();
        *derived = derivative.into_rounded().to_array();
    }
}

/// Completes the gradient of a row. The inputs start one radius to its left, and end one radius and
/// two elements to its right.
#[inline(always)]
pub fn convolve_horizontal<S: Simd>(
    simd: S,
    kernel: &PackedKernel,
    smoothed: &[i16],
    derived: &[i16],
    gx: &mut [i16],
    gy: &mut [i16],
) {
    for x in (0..gx.len()).step_by(LANES) {
        let mut sum_x = Accumulator::new(simd);
        let mut sum_y = Accumulator::new(simd);
        let window = x..x + 2 * kernel.horizontal.len() + LANES;
        let smoothed = &smoothed[window.clone()];
        let derived = &derived[window];
        for (index, tap) in kernel.horizontal.iter().enumerate() {
            sum_x.add_products(load_vector(simd, smoothed, 2 * index), &tap.derivative);
            sum_y.add_products(load_vector(simd, derived, 2 * index), &tap.smoothing);
        }
        store_vector(sum_x.into_rounded(), gx, x);
        store_vector(sum_y.into_rounded(), gy, x);
    }
}

/// An exact weighted sum per lane.
struct Accumulator<S: Simd> {
    even: i32x16<S>,
    odd: i32x16<S>,
}

impl<S: Simd> Accumulator<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let half = i32x16::splat(simd, Q15_ONE as i32 / 2);
        Self { even: half, odd: half }
    }

    /// `weights` has those of the even lanes, then those of the odd lanes. Passed by reference,
    /// each is broadcast straight from memory.
    #[inline(always)]
    fn add_products(&mut self, values: I16x32<S>, weights: &[i32; 2]) {
        self.even += dot_pairs(values, weights[0]);
        self.odd += dot_pairs(values, weights[1]);
    }

    #[inline(always)]
    fn into_rounded(self) -> I16x32<S> {
        join_halves(self.even >> FRACTION_BITS, self.odd << (16 - FRACTION_BITS))
    }
}
