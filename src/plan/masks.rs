//! Every shape of the deformable mask of Wang et al., as a list of pixel offsets.

use super::orientation_bins::contour_angle;
use crate::options::contour::MaskShape;

/// The index of the first mask, which is square and never rotated.
pub const SQUARE_MASK: u8 = 0;

/// The square, then one mask per narrower width and bin: at most 1 + 14 × 16.
#[derive(Debug)]
pub struct Masks {
    pub side: u32,
    bin_count: u32,
    /// `area` offsets per mask, as `[dx, dy]` in pixels.
    pub offsets: Vec<[i16; 2]>,
    /// The largest |dx| and |dy| of each mask.
    pub radii: Vec<[u32; 2]>,
}

impl Masks {
    pub fn new(side: u32, bin_count: u32, scale: u32, shape: MaskShape) -> Self {
        debug_assert!((side - 1) * bin_count <= u8::MAX.into());
        let mut masks = Self { side, bin_count, offsets: Vec::new(), radii: Vec::new() };
        for index in 0..=((side - 1) * bin_count) as u8 {
            let offsets =
                rasterize_mask(side * side, masks.get_width(index), masks.get_angle(index), shape);
            let radius = |axis: usize| offsets.iter().map(|offset| offset[axis]).fold(0, i16::max);
            masks.radii.push([0, 1].map(|axis| radius(axis) as u32 * scale));
            masks.offsets.extend(offsets.iter().map(|offset| offset.map(|d| d * scale as i16)));
        }
        masks
    }

    /// Samples per mask.
    pub fn area(&self) -> usize {
        (self.side * self.side) as usize
    }

    /// The short side, in samples.
    #[inline(always)]
    pub fn get_width(&self, index: u8) -> u32 {
        if index == SQUARE_MASK { self.side } else { (u32::from(index) - 1) / self.bin_count + 1 }
    }

    /// The angle of the long axis, in radians.
    pub fn get_angle(&self, index: u8) -> f64 {
        match index {
            SQUARE_MASK => 0.0,
            _ => contour_angle((u32::from(index) - 1) % self.bin_count, self.bin_count),
        }
    }

    pub fn get_offsets(&self, index: u8) -> &[[i16; 2]] {
        &self.offsets[usize::from(index) * self.area()..][..self.area()]
    }

    /// The largest |dx| or |dy| of any mask, in pixels.
    pub fn max_radius(&self) -> usize {
        self.radii.as_flattened().iter().copied().fold(0, u32::max) as usize
    }
}

/// The derived order is that in which a growing shape covers pixels. Only pixels that are mirror
/// images about the shape's axes tie. Fractions are rounded to millionths, so that ties are exact.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CoverageOrder {
    /// The shape's size when it covers the pixel. It is the same along one side of a rectangle.
    shape_size: u32,
    squared_distance: u32,
    /// From the long axis, in half widths.
    axis_distance: u32,
}

fn to_millionths(value: f64) -> u32 {
    (value * 1e6 + 0.5) as u32
}

/// The `area` pixels that a rotated shape covers first as it grows from the origin, in raster
/// order. Unlike a rotated grid of samples, this counts no pixel twice, and is symmetric about the
/// centre at even widths too. Pixels that tie are taken together or skipped together, so mirroring
/// or transposing a mask gives the mask of the mirrored or transposed angle.
fn rasterize_mask(area: u32, width: u32, angle: f64, shape: MaskShape) -> Vec<[i16; 2]> {
    let width = f64::from(width);
    let length = f64::from(area) / width;
    let (sin, cos) = libm::sincos(angle);
    // The rectangle is complete at size 1, and has always covered `area` pixel centres by size 2.
    let extent = |along: f64, across: f64| (length * along.abs() + width * across.abs()) as i16;
    let radius_x = extent(cos, sin);
    let radius_y = extent(sin, cos);
    let mut half = Vec::new();
    for dy in 0..=radius_y {
        for dx in if dy == 0 { 1 } else { -radius_x }..=radius_x {
            let x = f64::from(dx);
            let y = f64::from(dy);
            let along = 2.0 * (x * cos + y * sin) / length;
            let across = 2.0 * (y * cos - x * sin) / width;
            let size = match shape {
                MaskShape::Rectangle => along.abs().max(across.abs()),
                MaskShape::Ellipse => (along * along + across * across).sqrt(),
            };
            if size <= 2.0 {
                let order = CoverageOrder {
                    shape_size: to_millionths(size),
                    squared_distance: (x * x + y * y) as u32,
                    axis_distance: to_millionths(across.abs()),
                };
                half.push((order, [dx, dy]));
            }
        }
    }
    half.sort_unstable();
    let mut offsets = vec![[0, 0]];
    for tied in half.chunk_by(|a, b| a.0 == b.0) {
        if offsets.len() + 2 * tied.len() <= area as usize {
            offsets.extend(tied.iter().flat_map(|&(_, [dx, dy])| [[dx, dy], [-dx, -dy]]));
        }
    }
    offsets.sort_unstable_by_key(|&[dx, dy]| (dy, dx));
    offsets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_have_distinct_offsets_around_the_centre() {
        for side in (3..=15).step_by(2) {
            for bin_count in (4..=16).step_by(2) {
                let shape =
                    if bin_count % 4 == 0 { MaskShape::Rectangle } else { MaskShape::Ellipse };
                let masks = Masks::new(side, bin_count, 1, shape);
                assert_eq!(masks.offsets.len(), masks.radii.len() * masks.area());
                for offsets in masks.offsets.chunks(masks.area()) {
                    assert!(offsets.windows(2).all(|pair| pair[0] != pair[1]));
                    assert_eq!(offsets[masks.area() / 2], [0, 0]);
                }
            }
        }
    }

    #[test]
    fn masks_map_onto_each_other_under_mirroring_and_transposition() {
        for shape in [MaskShape::Rectangle, MaskShape::Ellipse] {
            for side in (3..=15).step_by(2) {
                for bin_count in (4..=16).step_by(2) {
                    check_symmetry(&Masks::new(side, bin_count, 1, shape));
                }
            }
        }
    }

    fn check_symmetry(masks: &Masks) {
        let Masks { side, bin_count, .. } = *masks;
        assert_eq!(masks.offsets.len(), masks.radii.len() * masks.area());
        for width in 1..=side {
            let get_offsets = |bin: u32| match width == side {
                true => masks.get_offsets(SQUARE_MASK),
                false => masks.get_offsets((1 + (width - 1) * bin_count + bin % bin_count) as u8),
            };
            for bin in 0..bin_count {
                let mirrored = get_offsets(bin_count - bin);
                let transposed = get_offsets(bin_count + bin_count / 2 - bin);
                for &[dx, dy] in get_offsets(bin) {
                    let case = (side, width, bin_count, bin);
                    assert!(mirrored.contains(&[-dx, dy]), "{case:?}");
                    assert!(transposed.contains(&[dy, dx]), "{case:?}");
                }
            }
        }
    }

    #[test]
    fn long_axis_is_perpendicular_to_the_gradient() {
        let masks = Masks::new(7, 12, 2, MaskShape::Rectangle);
        let index = |width: u8, bin: u8| 1 + (width - 1) * 12 + bin;
        let radii = |width, bin| masks.radii[usize::from(index(width, bin))];
        assert_eq!([masks.radii[0], radii(1, 0), radii(1, 6)], [[6, 6], [0, 48], [48, 0]]);
        assert!(masks.get_offsets(index(1, 3)).iter().all(|[dx, dy]| dx == &-dy));
    }
}
