//! Computes the cues of 16 candidates, in the order of `plan::cue_layout`.

use std::ops::Range;

use fearless_simd::{prelude::*, u16x32};

use super::candidates::CandidateLanes;
use crate::cpu::planes::GradientPlanes;
use crate::cpu::pyramid::Pyramid;
use crate::cpu::pyramid::cell::{
    COLOUR, Cells, EDGES, GRAIN, LIGHTNESS, TONES, byte_distances, scaled_sqrt,
};
use crate::cpu::simd::{I16x32, I32x16};
use crate::plan::cue_constants::CONTINUITY_DISTANCES;
use crate::plan::cue_layout::{CUE_COUNT, OCTAVE_COUNT};

pub struct CueBatch {
    /// Indexed by cue, then by candidate.
    pub cues: [[i32; 16]; CUE_COUNT],
    length: usize,
}

impl Default for CueBatch {
    fn default() -> Self {
        Self { cues: [[0; 16]; CUE_COUNT], length: 0 }
    }
}

impl CueBatch {
    #[inline(always)]
    pub fn compute_cues<S: Simd>(
        &mut self,
        planes: &GradientPlanes,
        pyramid: &Pyramid,
        candidates: &CandidateLanes<S>,
    ) {
        self.length = 0;
        self.push_pyramid_cues(pyramid, candidates);
        self.push_pixel_cues(planes, candidates);
        debug_assert_eq!(self.length, CUE_COUNT);
    }

    #[inline(always)]
    fn push_pyramid_cues<S: Simd>(&mut self, pyramid: &Pyramid, candidates: &CandidateLanes<S>) {
        let CandidateLanes { normal, double_angle, .. } = *candidates;
        let tangent = [-normal[1], normal[0]];
        let zero = I32x16::splat(double_angle.simd, 0);
        let mut finer_sides = [[zero; 8]; 2];
        // 1 where the side behind is the lighter, and -1 where it is the darker.
        let mut polarity = zero;
        for octave in 0..OCTAVE_COUNT {
            let sides @ [behind, ahead] = &candidates.sample_both_sides(pyramid, octave, normal);
            self.push_cue(scaled_sqrt(l1_distance(behind, ahead, LIGHTNESS) << 1));
            self.push_cue(scaled_sqrt(l1_distance(behind, ahead, COLOUR)));
            self.push_cue(scaled_sqrt(l1_distance(behind, ahead, GRAIN..GRAIN + 1) << 2));
            if octave < 4 {
                for tone in 0..3 {
                    self.push_cue(scaled_sqrt(subtract_sides(sides, TONES, tone).abs() << 3));
                }
            }
            if octave == 1 {
                polarity = subtract_sides(sides, TONES, 2).max(-1).min(1);
            }
            if octave > 0 {
                self.push_cue(scaled_sqrt(l1_distance(behind, ahead, EDGES..EDGES + 1) << 2));
                self.push_min_max(sum_bytes(behind[GRAIN]) >> 2, sum_bytes(ahead[GRAIN]) >> 2);
                self.push_min_max(
                    sum_bytes(behind[EDGES] & !0xffff) >> 1,
                    sum_bytes(ahead[EDGES] & !0xffff) >> 1,
                );
                self.push_min_max(
                    cell_distance(&finer_sides[0], behind),
                    cell_distance(&finer_sides[1], ahead),
                );
            }
            if (1..4).contains(&octave) {
                self.push_alignments(sides, double_angle);
            }
            if octave > 1 {
                let ends = candidates.sample_both_sides(pyramid, octave, tangent);
                self.push_cue(cell_distance(&ends[0], &ends[1]));
                if octave < 4 {
                    self.push_alignments(&ends, double_angle);
                }
            }
            if octave == 2 {
                self.push_min_max(get_byte(behind[TONES], 2), get_byte(ahead[TONES], 2));
                for (word, index) in [(TONES, 0), (TONES, 1), (TONES, 2), (EDGES, 2)] {
                    let step = subtract_sides(sides, word, index) * polarity;
                    self.push_cue(scaled_sqrt(step.abs() << 1) * step.max(-1).min(1) + 128);
                }
            }
            finer_sides = *sides;
        }
        self.push_cue(((normal[1] * polarity) >> 1) + 128);
    }

    #[inline(always)]
    fn push_pixel_cues<S: Simd>(
        &mut self,
        planes: &GradientPlanes,
        candidates: &CandidateLanes<S>,
    ) {
        let CandidateLanes { position: [x, y], normal, .. } = *candidates;
        let scale = planes.plan.scale as i32;
        self.push_cue(scaled_sqrt(candidates.magnitude >> 2));
        self.push_cue(candidates.prior >> 7);
        self.push_cue(scaled_sqrt(I32x16::splat(x.simd, 2 * planes.thresholds.median as i32)));
        self.push_cue(normal[0].abs());
        let inset = x.min(planes.width as i32 - 1 - x).min(y.min(planes.height as i32 - 1 - y));
        self.push_cue(inset.min(255) * (16 / scale));
        for distance in CONTINUITY_DISTANCES {
            let dx = (128 - normal[1] * (distance * scale)) >> 8;
            let dy = (normal[0] * (distance * scale) + 128) >> 8;
            self.push_min_max(
                candidates.measure_continuity(planes, [-dx, -dy]),
                candidates.measure_continuity(planes, [dx, dy]),
            );
        }
        self.push_cue(candidates.posterior >> 7);
        self.push_cue(candidates.mask_width << 4);
    }

    /// The alignment of two cells' grain with the candidate, and then that of their edges.
    #[inline(always)]
    fn push_alignments<S: Simd>(&mut self, [a, b]: &[Cells<S>; 2], double_angle: I32x16<S>) {
        self.push_min_max(
            project_difference(a[GRAIN], a[GRAIN] >> 16, double_angle),
            project_difference(b[GRAIN], b[GRAIN] >> 16, double_angle),
        );
        let bias = I32x16::splat(double_angle.simd, 0x8080);
        self.push_min_max(
            project_difference(a[EDGES], bias, double_angle),
            project_difference(b[EDGES], bias, double_angle),
        );
    }

    #[inline(always)]
    fn push_min_max<S: Simd>(&mut self, a: I32x16<S>, b: I32x16<S>) {
        self.push_cue(a.min(b));
        self.push_cue(a.max(b));
    }

    #[inline(always)]
    fn push_cue<S: Simd>(&mut self, cue: I32x16<S>) {
        self.cues[self.length] = cue.max(0).min(255).to_array();
        self.length += 1;
    }
}

#[inline(always)]
fn get_byte<S: Simd>(word: I32x16<S>, index: u32) -> I32x16<S> {
    (word >> (8 * index)) & 255
}

#[inline(always)]
fn sum_bytes<S: Simd>(word: I32x16<S>) -> I32x16<S> {
    word.to_bytes().pairwise_widening_add().pairwise_widening_add().bitcast()
}

/// One byte of the side behind, minus that byte of the side ahead.
#[inline(always)]
fn subtract_sides<S: Simd>([behind, ahead]: &[Cells<S>; 2], word: usize, index: u32) -> I32x16<S> {
    get_byte(behind[word], index) - get_byte(ahead[word], index)
}

#[inline(always)]
fn l1_distance<S: Simd>(a: &Cells<S>, b: &Cells<S>, words: Range<usize>) -> I32x16<S> {
    let mut sums = u16x32::splat(a[0].simd, 0);
    for word in words {
        sums += byte_distances(a[word], b[word]).pairwise_widening_add();
    }
    sums.pairwise_widening_add().bitcast()
}

/// The scaled square root of the L1 distance over lightness, colour and grain.
#[inline(always)]
fn cell_distance<S: Simd>(a: &Cells<S>, b: &Cells<S>) -> I32x16<S> {
    scaled_sqrt(l1_distance(a, b, 0..GRAIN + 1))
}

/// The low two bytes of `to` minus those of `from`, projected on `double_angle` and biased by 128.
#[inline(always)]
fn project_difference<S: Simd>(
    to: I32x16<S>,
    from: I32x16<S>,
    double_angle: I32x16<S>,
) -> I32x16<S> {
    let x = get_byte(to, 0) - get_byte(from, 0);
    let y = get_byte(to, 1) - get_byte(from, 1);
    let pairs: I16x32<S> = ((x & 0xffff) | y << 16).bitcast();
    (pairs.pairwise_dot_product(double_angle.bitcast::<I16x32<S>>()) >> 5) + 128
}
