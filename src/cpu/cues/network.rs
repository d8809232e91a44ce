//! Inference of the fused method's network, one candidate per lane.

use fearless_simd::prelude::*;

use crate::cpu::simd::{I32x16, dot_pairs, pack_weights};
use crate::plan::cue_layout::CUE_COUNT;
use crate::plan::cue_tables::{LOGISTIC_TABLE_LENGTH, logistic_table};
use crate::plan::network::{
    HIDDEN_SHIFT, HIDDEN_UNIT_COUNT, MAX_ACTIVATION, Network, OUTPUT_SHIFT,
};

/// The probability that each of 16 candidates is on a contour, in Q15.
#[inline(always)]
pub fn evaluate_network<S: Simd>(
    simd: S,
    network: &Network,
    cues: &[[i32; 16]; CUE_COUNT],
) -> [u16; 16] {
    let mut pairs = [I32x16::splat(simd, 0); CUE_COUNT / 2];
    for (pair, [first, second]) in pairs.iter_mut().zip(cues.as_chunks().0) {
        *pair = I32x16::load_array_ref(simd, first) | I32x16::load_array_ref(simd, second) << 16;
    }
    let mut logit = I32x16::splat(simd, network.output_bias);
    // Four units' sums fit the registers of every instruction set.
    for first in (0..HIDDEN_UNIT_COUNT).step_by(4) {
        let mut sums = [I32x16::splat(simd, 0); 4];
        for (pair, weights) in pairs.iter().zip(&network.inputs) {
            for (sum, &[a, b]) in sums.iter_mut().zip(&weights[first..first + 4]) {
                *sum += dot_pairs(pair.bitcast(), pack_weights(a, b));
            }
        }
        for (sum, unit) in sums.into_iter().zip(first..) {
            let activation =
                ((sum + network.biases[unit]) >> HIDDEN_SHIFT).max(0).min(MAX_ACTIVATION);
            logit += activation * network.outputs[unit];
        }
    }
    let table = logistic_table();
    let index = (logit >> OUTPUT_SHIFT) + LOGISTIC_TABLE_LENGTH as i32 / 2;
    let index = index.max(0).min(LOGISTIC_TABLE_LENGTH as i32 - 1);
    index.to_array().map(|index| table[index as usize] as u16)
}
