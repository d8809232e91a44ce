//! A ring buffer of image rows.

use super::simd::{AlignedBlock, LANES};

/// The most recent rows of a plane. Row `y` remains until row `y + row_count` overwrites it.
#[derive(Debug, Default)]
pub struct RowRing {
    pub blocks: Vec<AlignedBlock>,
    blocks_per_row: usize,
    /// A power of two.
    row_count: usize,
    /// The first row that has not been written.
    pub next_row: usize,
}

impl RowRing {
    pub fn reset(&mut self, min_row_count: usize, row_length: usize, first_row: usize) {
        self.row_count = min_row_count.next_power_of_two();
        self.blocks_per_row = row_length.div_ceil(LANES);
        self.next_row = first_row;
        self.blocks.resize(self.row_count * self.blocks_per_row, AlignedBlock::default());
    }

    /// The index in `blocks` at which row `y` starts.
    #[inline(always)]
    pub fn row_start(&self, y: usize) -> usize {
        (y & (self.row_count - 1)) * self.blocks_per_row
    }

    #[inline(always)]
    pub fn get_row(&self, y: usize) -> &[i16] {
        debug_assert!((1..=self.row_count).contains(&(self.next_row - y)));
        bytemuck::cast_slice(&self.blocks[self.row_start(y)..][..self.blocks_per_row])
    }

    /// Rows `y - 1`, `y` and `y + 1`, clamped to the image.
    #[inline(always)]
    pub fn get_window(&self, y: usize, last_row: usize) -> [&[i16]; 3] {
        [self.get_row(y.saturating_sub(1)), self.get_row(y), self.get_row(last_row.min(y + 1))]
    }

    /// Returns the next row, for the caller to fill.
    #[inline(always)]
    pub fn push_row(&mut self) -> &mut [i16] {
        self.next_row += 1;
        self.get_row_mut(self.next_row - 1)
    }

    #[inline(always)]
    pub fn get_row_mut(&mut self, y: usize) -> &mut [i16] {
        let start = self.row_start(y);
        bytemuck::cast_slice_mut(&mut self.blocks[start..][..self.blocks_per_row])
    }
}
