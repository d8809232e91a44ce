//! The inputs of the cues for 16 candidates, one per lane.

use fearless_simd::prelude::*;

use crate::base::fixed_point::WEAK_BIN_OFFSET;
use crate::cpu::planes::GradientPlanes;
use crate::cpu::pyramid::Pyramid;
use crate::cpu::pyramid::cell::{Cells, scaled_sqrt};
use crate::cpu::simd::I32x16;
use crate::model::edge_pixel::EdgePixel;
use crate::plan::cue_constants::SIDE_DISTANCES;

pub struct CandidateLanes<S: Simd> {
    pub position: [I32x16<S>; 2],
    /// In the units of [`Pyramid::sample_octave`].
    pyramid_position: [I32x16<S>; 2],
    bin: I32x16<S>,
    /// As in `BinDirection`.
    pub normal: [I32x16<S>; 2],
    pub double_angle: I32x16<S>,
    pub magnitude: I32x16<S>,
    pub prior: I32x16<S>,
    pub posterior: I32x16<S>,
    pub mask_width: I32x16<S>,
}

/// One value per edge, and 0 in the remaining lanes.
#[inline(always)]
fn gather_lanes<S: Simd>(
    simd: S,
    edges: &[EdgePixel],
    get_value: impl Fn(&EdgePixel) -> i32,
) -> I32x16<S> {
    let mut lanes = [0; 16];
    for (lane, edge) in lanes.iter_mut().zip(edges) {
        *lane = get_value(edge);
    }
    I32x16::load_array(simd, lanes)
}

impl<S: Simd> CandidateLanes<S> {
    /// `edges` must have their masks' results.
    #[inline(always)]
    pub fn new(simd: S, planes: &GradientPlanes, edges: &[EdgePixel]) -> Self {
        debug_assert!(edges.len() <= 16);
        let plan = planes.plan;
        let direction =
            |edge: &EdgePixel| &plan.bin_directions[usize::from(edge.bin % WEAK_BIN_OFFSET)];
        let to_pyramid = |coordinate: u32| ((8 * coordinate + 4) / plan.scale) as i32;
        Self {
            position: [
                gather_lanes(simd, edges, |edge| edge.x as i32),
                gather_lanes(simd, edges, |edge| edge.y as i32),
            ],
            pyramid_position: [
                gather_lanes(simd, edges, |edge| to_pyramid(edge.x)),
                gather_lanes(simd, edges, |edge| to_pyramid(edge.y)),
            ],
            bin: gather_lanes(simd, edges, |edge| edge.bin.into()),
            normal: [
                gather_lanes(simd, edges, |edge| direction(edge).normal[0]),
                gather_lanes(simd, edges, |edge| direction(edge).normal[1]),
            ],
            double_angle: gather_lanes(simd, edges, |edge| direction(edge).double_angle),
            magnitude: gather_lanes(simd, edges, |edge| edge.magnitude.into()),
            prior: gather_lanes(simd, edges, |edge| {
                planes.prior.look_up(edge.magnitude.into()) as i32
            }),
            posterior: gather_lanes(simd, edges, |edge| edge.posterior.into()),
            mask_width: gather_lanes(simd, edges, |edge| {
                plan.masks.get_width(edge.mask_index) as i32
            }),
        }
    }

    /// An octave's cells behind and ahead of each candidate, along a direction of length 256.
    #[inline(always)]
    pub fn sample_both_sides(
        &self,
        pyramid: &Pyramid,
        octave: usize,
        direction: [I32x16<S>; 2],
    ) -> [Cells<S>; 2] {
        let [x, y] = self.pyramid_position;
        let dx = (direction[0] * SIDE_DISTANCES[octave] + 128) >> 8;
        let dy = (direction[1] * SIDE_DISTANCES[octave] + 128) >> 8;
        [
            pyramid.sample_octave(octave, [x - dx, y - dy]),
            pyramid.sample_octave(octave, [x + dx, y + dy]),
        ]
    }

    /// The magnitude at an offset from each candidate, halved per bin of difference in orientation.
    #[inline(always)]
    pub fn measure_continuity(
        &self,
        planes: &GradientPlanes,
        [dx, dy]: [I32x16<S>; 2],
    ) -> I32x16<S> {
        let x = (self.position[0] + dx).max(0).min(planes.width as i32 - 1);
        let y = (self.position[1] + dy).max(0).min(planes.height as i32 - 1);
        // The magnitude above the orientation code's 8 bits.
        let mut packed = [0; 16];
        for (packed, pixel) in packed.iter_mut().zip((y * planes.width as i32 + x).to_array()) {
            let pixel = pixel as u32 as usize;
            *packed = i32::from(planes.magnitudes[pixel]) << 8
                | i32::from(planes.orientation_codes[pixel]);
        }
        let packed = I32x16::load_array(x.simd, packed);
        let bins_apart = ((packed & i32::from(WEAK_BIN_OFFSET - 1)) - self.bin).abs();
        let bins_apart = bins_apart.min(planes.plan.options.bins as i32 - bins_apart);
        scaled_sqrt(packed >> (bins_apart + 10))
    }
}
