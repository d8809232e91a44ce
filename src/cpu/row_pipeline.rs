//! Runs the dense stages over a band of the image one row at a time, so that their intermediate
//! results stay in the cache.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::exclusion::overwrite_excluded;
use super::gradient::{self, PackedKernel};
use super::row_ring::RowRing;
use super::simd::{LANES, replicate_borders};
use super::statistics::{MagnitudeHistogram, UNCOUNTED_MAGNITUDE};
use super::{adaptive, colour, median, orientation, suppression};
use crate::base::timing::StageTimer;
use crate::image::missing::map::MissingMap;
use crate::image::normalize::NormalizedImage;
use crate::model::trace::TracedPixel;
use crate::options::contour::Prefilter;
use crate::plan::Plan;

#[derive(Clone, Copy)]
pub struct BandInput<'a> {
    pub image: &'a NormalizedImage<'a>,
    pub missing: Option<&'a MissingMap>,
    pub plan: &'a Plan,
    /// One per channel.
    pub kernels: &'a [PackedKernel],
}

/// A band's rows, and their part of each plane.
pub struct BandOutput<'a> {
    pub rows: Range<usize>,
    pub magnitudes: &'a mut [i16],
    pub marked_bins: &'a mut [u8],
    /// Receives each pixel's prefiltered level, gx and gy, which are otherwise never stored.
    pub trace: Option<&'a mut [TracedPixel]>,
}

/// One thread's row buffers.
#[derive(Debug, Default)]
pub struct RowPipeline {
    channels: [ChannelFilter; 3],
    chroma_gradients: [[Vec<i16>; 2]; 2],
    gx: RowRing,
    gy: RowRing,
    magnitudes: RowRing,
    bins: RowRing,
    marked_bins: Vec<u8>,
    pub histogram: MagnitudeHistogram,
}

impl RowPipeline {
    #[inline(always)]
    pub fn process_band<S: Simd>(
        &mut self,
        simd: S,
        input: BandInput,
        mut output: BandOutput,
        timer: &mut StageTimer,
    ) {
        let width = input.image.width();
        let last_row = input.image.height() - 1;
        self.reset(input, output.rows.start);
        for (index, y) in output.rows.enumerate() {
            while self.magnitudes.next_row <= last_row.min(y + 1) {
                self.push_gradient(simd, input, timer);
            }
            let gradient @ [gx, gy] = [self.gx.get_row(y), self.gy.get_row(y)];
            let window = self.magnitudes.get_window(y, last_row);
            let bins = self.bins.get_row(y);
            suppression::suppress_row(simd, gradient, window, bins, &mut self.marked_bins);
            let span = index * width..(index + 1) * width;
            let magnitudes = &mut output.magnitudes[span.clone()];
            magnitudes.copy_from_slice(&window[1][1..=width]);
            output.marked_bins[span.clone()].copy_from_slice(&self.marked_bins[..width]);
            timer.record_stage("suppression");

            overwrite_excluded(input.missing, y, magnitudes, UNCOUNTED_MAGNITUDE);
            self.histogram.add_row(y, magnitudes);
            overwrite_excluded(input.missing, y, magnitudes, 0);
            timer.record_stage("statistics");

            if let Some(trace) = &mut output.trace {
                for (x, pixel) in trace[span].iter_mut().enumerate() {
                    pixel.level = self.channels[0].levels.get_row(y)[x];
                    pixel.gx = gx[x];
                    pixel.gy = gy[x];
                }
            }
        }
    }

    fn reset(&mut self, input: BandInput, top: usize) {
        let length = input.image.width().next_multiple_of(LANES);
        for channel in &mut self.channels[..input.image.channel_count()] {
            channel.reset(input, top);
        }
        for row in self.chroma_gradients.as_flattened_mut() {
            row.resize(length, 0);
        }
        for ring in [&mut self.gx, &mut self.gy, &mut self.bins] {
            ring.reset(2, length, top.saturating_sub(1));
        }
        self.magnitudes.reset(3, length + 2, top.saturating_sub(1));
        self.marked_bins.resize(length, 0);
        self.histogram.clear();
    }

    #[inline(always)]
    fn push_gradient<S: Simd>(&mut self, simd: S, input: BandInput, timer: &mut StageTimer) {
        let y = self.magnitudes.next_row;
        let channels = &mut self.channels[..input.image.channel_count()];
        let last_source_row = (input.image.height() - 1).min(y + input.plan.kernel.radius());
        while channels[0].levels.next_row <= last_source_row {
            push_levels(simd, channels, input, timer);
        }
        let gx = self.gx.push_row();
        let gy = self.gy.push_row();
        let chromas = self.chroma_gradients.iter_mut().map(|[gx, gy]| [&mut gx[..], &mut gy[..]]);
        let outputs = [[&mut *gx, &mut *gy]].into_iter().chain(chromas);
        for ((channel, kernel), rows) in channels.iter_mut().zip(input.kernels).zip(outputs) {
            channel.differentiate_row(simd, input, kernel, y, rows);
        }
        if channels.len() > 1 {
            let chromas = self.chroma_gradients.each_ref().map(|[gx, gy]| [&gx[..], &gy[..]]);
            colour::blend_row(simd, gx, gy, chromas);
        }
        timer.record_stage("gradient");

        let magnitudes = self.magnitudes.push_row();
        let bins = self.bins.push_row();
        orientation::quantize_row(simd, input.plan, gx, gy, &mut magnitudes[1..], bins);
        replicate_borders(magnitudes, 1, input.image.width());
        timer.record_stage("orientation");
    }
}

/// Adds the next row of prefiltered levels to each channel.
#[inline(always)]
fn push_levels<S: Simd>(
    simd: S,
    channels: &mut [ChannelFilter],
    input: BandInput,
    timer: &mut StageTimer,
) {
    let width = input.image.width();
    let last_row = input.image.height() - 1;
    let y = channels[0].levels.next_row;
    if !input.plan.options.prefilter.is_nonlinear() {
        let rows = channels.iter_mut().map(|channel| &mut channel.levels.push_row()[..width]);
        input.image.read_rows(0, y, rows);
        return timer.record_stage("levels");
    }
    for next_row in channels[0].unfiltered.next_row..=last_row.min(y + 1) {
        let rows = channels.iter_mut().map(|channel| &mut channel.unfiltered.push_row()[1..=width]);
        input.image.read_rows(0, next_row, rows);
        for channel in &mut *channels {
            replicate_borders(channel.unfiltered.get_row_mut(next_row), 1, width);
        }
    }
    timer.record_stage("levels");
    for channel in channels {
        let window = channel.unfiltered.get_window(y, last_row);
        let filtered = &mut channel.levels.push_row()[..width.next_multiple_of(LANES)];
        match input.plan.options.prefilter {
            Prefilter::Median => median::filter_row(simd, window, filtered),
            _ => adaptive::filter_row(window, filtered),
        }
    }
    timer.record_stage("prefilter");
}

/// The row buffers from one channel's levels to its gradient.
#[derive(Debug, Default)]
struct ChannelFilter {
    unfiltered: RowRing,
    levels: RowRing,
    row_starts: Vec<[usize; 2]>,
    smoothed: Vec<i16>,
    derived: Vec<i16>,
}

impl ChannelFilter {
    fn reset(&mut self, input: BandInput, top: usize) {
        let radius = input.plan.kernel.radius();
        let length = input.image.width().next_multiple_of(LANES);
        self.row_starts.resize(radius + 1, [0; 2]);
        self.unfiltered.reset(3, length + 2, top.saturating_sub(radius + 2));
        // The extra vector keeps rows of a power-of-two width in different cache sets.
        let row_count = input.image.height().min(2 * radius + 1);
        self.levels.reset(row_count, length + LANES, top.saturating_sub(radius + 1));
        self.smoothed.resize(length + 2 * radius + 2, 0);
        self.derived.resize(length + 2 * radius + 2, 0);
    }

    #[inline(always)]
    fn differentiate_row<S: Simd>(
        &mut self,
        simd: S,
        input: BandInput,
        kernel: &PackedKernel,
        y: usize,
        [gx, gy]: [&mut [i16]; 2],
    ) {
        let width = input.image.width();
        let last_row = input.image.height() - 1;
        let radius = input.plan.kernel.radius();
        let shift = input.plan.kernel.shift;
        for (distance, starts) in self.row_starts.iter_mut().enumerate() {
            let above = (y + shift.min(distance)).saturating_sub(distance);
            let below = last_row.min(y + distance);
            *starts = [self.levels.row_start(above), self.levels.row_start(below)];
        }

        let Self { levels, row_starts, smoothed, derived, .. } = self;
        let interior = radius..radius + gx.len();
        gradient::convolve_vertical(
            simd,
            kernel,
            &levels.blocks,
            row_starts,
            &mut smoothed[interior.clone()],
            &mut derived[interior],
        );
        replicate_borders(smoothed, radius, width);
        replicate_borders(derived, radius, width);
        gradient::convolve_horizontal(simd, kernel, smoothed, derived, gx, gy);
    }
}
