//! Local histograms of lightness, colour and texture, at five scales.

pub mod cell;
mod first_octave;
mod reflection;

use fearless_simd::{dispatch, prelude::*, u8x32, u16x32};

use super::planes::GradientPlanes;
use super::simd::I32x16;
use crate::base::allocation::try_resize;
use crate::base::error::Result;
use crate::model::context::ExtractionContext;
use crate::plan::cue_layout::OCTAVE_COUNT;
use cell::{Cell, Cells, transpose_to_lanes};
use first_octave::describe_rows;
use reflection::reflect_cells;

#[derive(Debug, Default)]
pub struct Pyramid {
    octaves: [Octave; OCTAVE_COUNT],
}

#[derive(Debug, Default)]
struct Octave {
    size: [usize; 2],
    /// Padded by one row and one cell, which interpolation reads at the border with zero weight.
    cells: Vec<Cell>,
}

impl Pyramid {
    pub fn build_octaves(
        &mut self,
        context: &ExtractionContext,
        planes: &GradientPlanes,
    ) -> Result<()> {
        let executor = context.executor;
        let cell_side = 2 * context.plan.scale as usize;
        let mut size = [context.width(), context.height()].map(|side| side.div_ceil(cell_side));
        for index in 0..OCTAVE_COUNT {
            let (finer_octaves, [octave, ..]) = self.octaves.split_at_mut(index) else { break };
            let [width, height] = size;
            try_resize(&mut octave.cells, width * (height + 1) + 1)?;
            octave.size = size;
            let row_count = executor.chunk_size(height);
            let bands = octave.cells[..width * height].chunks_mut(row_count * width);
            executor.for_each(bands.zip((0..).step_by(row_count)), |(band, top)| {
                if let Some(finer) = finer_octaves.last() {
                    dispatch!(executor.level, simd => reduce_rows(simd, finer, band, width, top));
                } else {
                    let image = &context.image;
                    dispatch!(executor.level, simd => {
                        describe_rows(simd, image, planes, band, width, top)
                    });
                }
            });
            if index == 0
                && let Some(map) = &context.missing
            {
                reflect_cells(&mut octave.cells, size, map, &context.plan)?;
            }
            size = size.map(|side| side.div_ceil(2));
        }
        Ok(())
    }

    /// Interpolates the cells at 16 positions, which are in 1/16 of a first-octave cell from the
    /// image's corner.
    #[inline(always)]
    pub fn sample_octave<S: Simd>(&self, octave: usize, [x, y]: [I32x16<S>; 2]) -> Cells<S> {
        let simd = x.simd;
        let Octave { size: [width, height], cells } = &self.octaves[octave];
        let x = ((x >> octave as u32) - 8).max(0).min(16 * (*width as i32 - 1));
        let y = ((y >> octave as u32) - 8).max(0).min(16 * (*height as i32 - 1));
        let starts = ((y >> 4) * *width as i32 + (x >> 4)).to_array();
        // Each weight is in both halves of a word, which is cheaper to broadcast than one half.
        let right = x & 15;
        let lower = (y & 15) * 0x1_0001;
        let left = 16 - right;
        let upper = 0x10_0010 - lower;
        let weights = [left * upper, right * upper, left * lower, right * lower];
        let mut samples = [Cell::default(); 16];
        for (lane, (sample, start)) in samples.iter_mut().zip(starts).enumerate() {
            let block = &cells[start as usize..][..width + 2];
            let mut sum = u16x32::splat(simd, 128);
            for (weights, corner) in weights.iter().zip([0, 1, *width, width + 1]) {
                sum += widen_cell(simd, &block[corner])
                    * I32x16::splat(simd, weights[lane]).bitcast::<u16x32<S>>();
            }
            *sample = narrow_to_cell(sum >> 8);
        }
        transpose_to_lanes(simd, &samples)
    }
}

#[inline(always)]
fn widen_cell<S: Simd>(simd: S, cell: &Cell) -> u16x32<S> {
    let (low, high) = u8x32::load_array_ref(simd, &cell.0).widen();
    low.combine(high)
}

#[inline(always)]
fn narrow_to_cell<S: Simd>(words: u16x32<S>) -> Cell {
    let (low, high) = words.split();
    Cell(low.relaxed_narrow(high).to_array())
}

/// Halves an octave, with weights of 1, 3, 3 and 1 along each axis.
#[inline(always)]
fn reduce_rows<S: Simd>(
    simd: S,
    finer: &Octave,
    band: &mut [Cell],
    column_count: usize,
    top: usize,
) {
    let [width, height] = finer.size;
    for (cells, row) in band.chunks_mut(column_count).zip(top..) {
        let rows = [0, 1, 2, 3].map(|tap| {
            &finer.cells[(2 * row + tap).saturating_sub(1).min(height - 1) * width..][..width]
        });
        let mut first = sum_column(simd, rows, 0);
        let mut second = first;
        for (column, cell) in cells.iter_mut().enumerate() {
            let third = sum_column(simd, rows, (2 * column + 1).min(width - 1));
            let fourth = sum_column(simd, rows, (2 * column + 2).min(width - 1));
            *cell = narrow_to_cell((first + (second + third) * 3 + fourth + 32) >> 6);
            first = third;
            second = fourth;
        }
    }
}

#[inline(always)]
fn sum_column<S: Simd>(simd: S, rows: [&[Cell]; 4], x: usize) -> u16x32<S> {
    widen_cell(simd, &rows[0][x])
        + (widen_cell(simd, &rows[1][x]) + widen_cell(simd, &rows[2][x])) * 3
        + widen_cell(simd, &rows[3][x])
}
