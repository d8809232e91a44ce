//! Removes the corners of staircases, and isolated pixels, 64 pixels per word.
//!
//! Removing a corner keeps its curve connected, unless an adjacent corner is removed too. A corner
//! is therefore removed only if it is weaker than every adjacent one.

use fearless_simd::{dispatch, prelude::*};

use crate::base::error::Result;
use crate::base::executor::Executor;
use crate::cpu::planes::GradientPlanes;
use crate::cpu::simd::{LANES, load_vector};
use crate::model::bitmap::Bitmap;

/// The pixels whose magnitude is below, and above, that of the next pixel along one axis. Bits that
/// have no next pixel are unspecified.
#[derive(Debug, Default)]
struct Comparisons {
    weaker: Bitmap,
    stronger: Bitmap,
}

impl Comparisons {
    /// The next pixel is `offset` elements later in the plane.
    fn compare_plane(
        &mut self,
        planes: &GradientPlanes,
        offset: usize,
        executor: Executor,
    ) -> Result<()> {
        self.weaker.reset(planes.width, planes.height)?;
        self.stronger.reset(planes.width, planes.height)?;
        let row_count = executor.chunk_size(planes.height);
        let stride = self.weaker.stride();
        let bands = self.weaker.bands_mut(row_count).zip(self.stronger.bands_mut(row_count));
        executor.for_each(bands.zip((0..).step_by(row_count)), |((weaker, stronger), top)| {
            let rows = weaker.chunks_mut(stride).zip(stronger.chunks_mut(stride));
            dispatch!(executor.level, simd => compare_rows(simd, planes, top, offset, rows));
        });
        Ok(())
    }
}

#[derive(Debug, Default)]
pub struct Thinner {
    east: Comparisons,
    south: Comparisons,
}

impl Thinner {
    pub fn compare_magnitudes(
        &mut self,
        planes: &GradientPlanes,
        executor: Executor,
    ) -> Result<()> {
        self.east.compare_plane(planes, 1, executor)?;
        self.south.compare_plane(planes, planes.width, executor)
    }

    /// Runs one pass, in bands of `row_count` rows. It overwrites `corners`.
    pub fn remove_corners(
        &self,
        pixels: &mut Bitmap,
        corners: &mut Bitmap,
        row_count: usize,
        executor: Executor,
    ) {
        executor.for_each(
            corners.bands_mut(row_count).zip((0..).step_by(row_count)),
            |(band, top)| {
                dispatch!(executor.level, _simd => pixels.match_band(top, band, is_redundant));
            },
        );
        executor.for_each(
            pixels.bands_mut(row_count).zip((0..).step_by(row_count)),
            |(band, top)| {
                dispatch!(executor.level, _simd => self.remove_weaker_corners(corners, top, band));
            },
        );
    }

    #[inline(always)]
    fn remove_weaker_corners(&self, corners: &Bitmap, top: usize, band: &mut [u64]) {
        let length = band.len();
        let [above, row, below] = corners.get_band_window(top, length);
        let [_, weaker_than_east, _] = self.east.weaker.get_band_window(top, length);
        let [_, stronger_than_east, _] = self.east.stronger.get_band_window(top, length);
        let [_, weaker_than_south, _] = self.south.weaker.get_band_window(top, length);
        let [weaker_than_north, _, _] = self.south.stronger.get_band_window(top, length);
        for i in 0..length {
            let keeps_east = |i: usize| row[i] & !stronger_than_east[i];
            let stays = (row[i + 1] >> 1 | row[i + 2] << 63) & !weaker_than_east[i + 1]
                | keeps_east(i + 1) << 1
                | keeps_east(i) >> 63
                | below[i + 1] & !weaker_than_south[i + 1]
                | above[i + 1] & !weaker_than_north[i + 1];
            band[i] &= !row[i + 1] | stays;
        }
    }
}

/// Whether a pixel has no links, or only one along each axis.
#[inline(always)]
fn is_redundant(neighbours: [u64; 8]) -> u64 {
    let [east, north_east, north, north_west, west, south_west, south, south_east] = neighbours;
    let has_diagonal_link = north_east & !(north | east)
        | north_west & !(north | west)
        | south_west & !(south | west)
        | south_east & !(south | east);
    ((east ^ west) & (north ^ south) | !(east | west | north | south)) & !has_diagonal_link
}

/// `rows` has the words of `weaker` and `stronger` for each row from `top`.
#[inline(always)]
fn compare_rows<'a, S: Simd>(
    simd: S,
    planes: &GradientPlanes,
    top: usize,
    offset: usize,
    rows: impl Iterator<Item = (&'a mut [u64], &'a mut [u64])>,
) {
    for (y, (weaker, stronger)) in (top..).zip(rows) {
        let first = &planes.magnitudes[y * planes.width..];
        let second = first.get(offset..).unwrap_or_default();
        let word_count = planes.width.div_ceil(64).min(second.len() / 64);
        let chunks = first.as_chunks().0.iter().zip(&second.as_chunks().0[..word_count]);
        for ((first, second), (weaker, stronger)) in
            chunks.zip(weaker.iter_mut().zip(&mut *stronger))
        {
            *weaker = compare_chunks(simd, second, first);
            *stronger = compare_chunks(simd, first, second);
        }
        // Less than a chunk remains before the end of the plane.
        for x in 64 * word_count..planes.width.min(second.len()) {
            weaker[x / 64] |= u64::from(first[x] < second[x]) << (x % 64);
            stronger[x / 64] |= u64::from(first[x] > second[x]) << (x % 64);
        }
    }
}

/// A bit for each element of `first` that exceeds the same element of `second`.
#[inline(always)]
fn compare_chunks<S: Simd>(simd: S, first: &[i16; 64], second: &[i16; 64]) -> u64 {
    let low = load_vector(simd, first, 0).simd_gt(load_vector(simd, second, 0));
    let high = load_vector(simd, first, LANES).simd_gt(load_vector(simd, second, LANES));
    low.narrow(high).to_bitmask()
}
