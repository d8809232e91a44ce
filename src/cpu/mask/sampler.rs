//! Counts the orientation codes under a mask.

use fearless_simd::{i32x8, prelude::*, u8x32, u32x8};

use super::histogram::BinCounts;
use crate::base::fixed_point::NO_ORIENTATION;
use crate::cpu::planes::GradientPlanes;
use crate::model::edge_pixel::EdgePixel;
use crate::plan::Plan;
use crate::plan::masks::SQUARE_MASK;

/// Every mask's offsets, for planes of one width.
#[derive(Debug, Default)]
pub struct MaskSampler {
    masks: Vec<MaskOffsets>,
    masks_key: [u32; 4],
    width: usize,
}

/// A mask within its window: the slice of the plane from its first sample to its last.
#[derive(Debug)]
struct MaskOffsets {
    radius: [usize; 2],
    /// The centre's index in the window, which has `2 × centre + 1` elements.
    centre: usize,
    /// The window indices of half of the other samples, which the rest mirror. An odd square is 1
    /// more than a multiple of 8, so they divide into groups of 4.
    indices: Box<[[usize; 4]]>,
    /// All the other samples, in groups of 8 dx and 8 dy.
    displacements: Box<[[[i32; 8]; 2]]>,
}

impl MaskOffsets {
    fn new(offsets: &[[i16; 2]], radius: [u32; 2], width: usize) -> Self {
        let others: Vec<[i16; 2]> = offsets.iter().copied().filter(|&d| d != [0, 0]).collect();
        let distances =
            others.iter().map(|&[dx, dy]| isize::from(dy) * width as isize + isize::from(dx));
        let centre = distances.clone().map(isize::unsigned_abs).fold(0, usize::max);
        let indices: Vec<usize> =
            distances.map(|distance| centre.wrapping_add_signed(distance)).collect();
        let transpose = |group: &[[i16; 2]; 8]| [0, 1].map(|axis| group.map(|d| d[axis].into()));
        Self {
            radius: radius.map(|radius| radius as usize),
            centre,
            indices: indices[..indices.len() / 2].as_chunks().0.into(),
            displacements: others.as_chunks().0.iter().map(transpose).collect(),
        }
    }
}

impl MaskSampler {
    /// Rebuilds the offsets if the masks or the image's width have changed.
    pub fn prepare_offsets(&mut self, plan: &Plan, width: usize) {
        if self.masks_key != plan.masks_key() || self.width != width {
            let masks = plan.masks.offsets.chunks(plan.masks.area()).zip(&plan.masks.radii);
            let masks = masks.map(|(offsets, &radius)| MaskOffsets::new(offsets, radius, width));
            *self = Self { masks: masks.collect(), masks_key: plan.masks_key(), width };
        }
    }

    /// The counts in the strong map and in the weak map.
    #[inline(always)]
    pub fn count_orientations<S: Simd>(
        &self,
        simd: S,
        planes: &GradientPlanes,
        edge: &EdgePixel,
        mask_index: u8,
    ) -> [BinCounts; 2] {
        debug_assert_eq!(self.width, planes.width);
        let x = edge.x as usize;
        let y = edge.y as usize;
        let mask = &self.masks[usize::from(mask_index)];
        let [radius_x, radius_y] = mask.radius;
        let is_interior = x >= radius_x
            && y >= radius_y
            && x + radius_x < planes.width
            && y + radius_y < planes.height;
        let counts = if is_interior {
            let start = y * planes.width + x - mask.centre;
            let window = &planes.orientation_codes[start..][..=2 * mask.centre];
            if mask_index == SQUARE_MASK && radius_x == 3 && mask.indices.len() == 6 {
                count_default_square(simd, window, planes.width)
            } else {
                count_interior(simd, window, mask)
            }
        } else {
            count_near_border(simd, planes, [x, y], mask)
        };
        bytemuck::cast(counts.to_array())
    }
}

#[inline(always)]
fn count_interior<S: Simd>(simd: S, window: &[u8], mask: &MaskOffsets) -> u8x32<S> {
    let last = 2 * mask.centre;
    let window = &window[..=last];
    // Two accumulators halve the dependency chain.
    let mut counts = one_hot(simd, window[mask.centre]);
    let mut mirrored_counts = u8x32::splat(simd, 0);
    for group in &mask.indices {
        for &index in group {
            #[expect(unsafe_code, reason = "bounds checks would be a third of the hottest loop")]
            // SAFETY: only `MaskOffsets::new` fills `indices`, and none exceeds `2 × centre`. The
            // slicing above has checked that `window` has `2 × centre + 1` elements.
            let [code, mirrored_code] =
                unsafe { [*window.get_unchecked(index), *window.get_unchecked(last - index)] };
            counts += one_hot(simd, code);
            mirrored_counts += one_hot(simd, mirrored_code);
        }
    }
    counts + mirrored_counts
}

/// A sample outside the image reads the centre instead, and is subtracted afterwards.
#[inline(always)]
fn count_near_border<S: Simd>(
    simd: S,
    planes: &GradientPlanes,
    [x, y]: [usize; 2],
    mask: &MaskOffsets,
) -> u8x32<S> {
    let codes = planes.orientation_codes;
    let centre = y * planes.width + x;
    let mut counts = one_hot(simd, codes[centre]);
    let mut outside_count = 0;
    for [dx, dy] in &mask.displacements {
        let x: u32x8<S> = (i32x8::load_array_ref(simd, dx) + x as i32).bitcast();
        let y: u32x8<S> = (i32x8::load_array_ref(simd, dy) + y as i32).bitcast();
        let is_inside = x.simd_lt(planes.width as u32) & y.simd_lt(planes.height as u32);
        outside_count += 8 - is_inside.to_bitmask().count_ones() as u8;
        let pixels =
            is_inside.select(y * planes.width as u32 + x, u32x8::splat(simd, centre as u32));
        for pixel in pixels.to_array() {
            counts += one_hot(simd, codes[pixel as usize]);
        }
    }
    counts - one_hot(simd, codes[centre]) * outside_count
}

/// The first mask at the default side of 7. One load per row gives four pairs.
#[inline(always)]
fn count_default_square<S: Simd>(simd: S, window: &[u8], width: usize) -> u8x32<S> {
    const EVEN_BYTES: u64 = 0x00ff_00ff_00ff_00ff;
    let word =
        |start: usize| u64::from_le_bytes(bytemuck::pod_read_unaligned(&window[start..][..8]));
    let mut counts = u8x32::splat(simd, 0);
    for row in 0..7 {
        // The eighth byte must be within the window.
        let seven = if row < 6 { word(row * width) << 8 } else { word(6 * width - 1) & !0xff };
        let eight = seven | u64::from(NO_ORIENTATION);
        let offsets = pair_offset(eight & EVEN_BYTES, eight >> 8 & EVEN_BYTES);
        let pair = |index: u32| (offsets >> (16 * index)) as u16;
        counts += (two_hot(simd, pair(0)) + two_hot(simd, pair(1)))
            + (two_hot(simd, pair(2)) + two_hot(simd, pair(3)));
    }
    counts
}

/// A pair of codes' offset in the table of [`two_hot`]. It fits 16 bits, so a word holds four.
#[inline(always)]
const fn pair_offset(first: u64, second: u64) -> u64 {
    32 * (first * (NO_ORIENTATION as u64 + 1) + second)
}

/// The counts of two samples. Sampling is bound by loads, and reading pairs halves them.
#[inline(always)]
fn two_hot<S: Simd>(simd: S, offset: u16) -> u8x32<S> {
    #[repr(align(64))]
    struct Table([u8; (1 << 16) + 32]);
    static PAIRS: Table = {
        let code_count = NO_ORIENTATION as u64 + 1;
        let mut bytes = [0; _];
        let mut pair = 0;
        while pair < code_count * code_count {
            let first = pair / code_count;
            let second = pair % code_count;
            bytes[(pair_offset(first, second) + first) as usize] += (first < 32) as u8;
            bytes[(pair_offset(first, second) + second) as usize] += (second < 32) as u8;
            pair += 1;
        }
        Table(bytes)
    };
    u8x32::from_slice(simd, &PAIRS.0[usize::from(offset)..][..32])
}

#[inline(always)]
fn one_hot<S: Simd>(simd: S, code: u8) -> u8x32<S> {
    two_hot(simd, pair_offset(NO_ORIENTATION.into(), code.into()) as u16)
}
