//! The distribution of an image's keys, from a function that reads them a row at a time.

use fearless_simd::dispatch;

use super::inliers::{Inliers, remove_missing};
use super::range::Extremes;
use crate::base::executor::Executor;
use crate::image::view::ImageView;

/// The low and the high keys of a row. A missing pixel has
/// [`MISSING_KEYS`](super::inliers::MISSING_KEYS).
pub struct KeyRow {
    pub lows: Vec<u32>,
    pub highs: Vec<u32>,
}

/// Fills the keys of a row of an image.
pub type ReadKeys<'a> = &'a (dyn Fn(&ImageView, usize, &mut KeyRow) + Sync);

impl KeyRow {
    fn new(width: usize) -> Self {
        Self { lows: vec![0; width], highs: vec![0; width] }
    }

    #[inline(always)]
    pub fn fill_from<P>(&mut self, pixels: &[P], get_keys: impl Fn(&P) -> [u32; 2]) {
        for ((low, high), pixel) in self.lows.iter_mut().zip(&mut self.highs).zip(pixels) {
            [*low, *high] = get_keys(pixel);
        }
    }

    #[inline(always)]
    fn find_extremes(&self) -> Extremes {
        let mut extremes = Extremes::EMPTY;
        for (&min_key, &max_key) in self.lows.iter().zip(&self.highs) {
            let has_chroma = min_key < max_key;
            extremes = extremes.merged_with(Extremes { min_key, max_key, has_chroma });
        }
        extremes
    }

    #[inline(always)]
    fn estimate_inliers(mut self, extremes: Extremes) -> Inliers<u32> {
        let pairs = self.lows.iter().zip(&self.highs);
        if pairs.fold(false, |is_any_missing, (low, high)| is_any_missing | (low > high)) {
            remove_missing(&mut self.lows, &mut self.highs);
        }
        Inliers::estimate(&self.lows, &self.highs, extremes.to_bounds())
    }
}

pub fn measure_extremes(view: &ImageView, read_keys: ReadKeys, executor: Executor) -> Extremes {
    let bands = executor.map_ranges(view.height, |rows| {
        let mut keys = KeyRow::new(view.width);
        rows.fold(Extremes::EMPTY, |extremes, y| {
            read_keys(view, y, &mut keys);
            extremes.merged_with(dispatch!(executor.level, _simd => keys.find_extremes()))
        })
    });
    bands.into_iter().fold(Extremes::EMPTY, Extremes::merged_with)
}

/// `grid` is the pixels of an image's grid, and `extremes` are those of the image.
pub fn estimate_inliers(
    grid: &ImageView,
    read_keys: ReadKeys,
    extremes: Extremes,
    executor: Executor,
) -> Inliers<u32> {
    let mut keys = KeyRow::new(grid.width);
    read_keys(grid, 0, &mut keys);
    dispatch!(executor.level, _simd => keys.estimate_inliers(extremes))
}
