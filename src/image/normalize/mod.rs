//! Normalization: pixels of any depth and layout become 16-bit levels that span one fixed range.
//!
//! It gives a dim image the full precision of the arithmetic, and one picture the same levels in
//! every format. Outliers are clipped, so that they leave that precision to the rest.

mod bytes;
mod composite;
pub mod exponent;
pub mod grid;
pub mod inliers;
mod keys;
mod linear;
mod opaque;
pub mod range;
mod samples;
pub mod texel;

use fearless_simd::{Level, dispatch};

use super::missing::fill::FilledLevels;
use super::missing::map::MissingMap;
use super::view::{ImageView, Layout, Samples};
use crate::base::error::Result;
use crate::base::executor::Executor;
use composite::{CompositeReader, Compositor};
use exponent::FloatScale;
use linear::LinearNormalization;
use opaque::OpaqueReader;
use range::{Distribution, IntensitySummary, Margin, SampleUnit, to_key};
use texel::{BYTE_UNIT, get_sample_unit};

/// An image whose rows are normalized as they are read.
#[derive(Debug)]
pub struct NormalizedImage<'a> {
    view: ImageView<'a>,
    simd_level: Level,
    reader: Reader,
    /// It replaces `reader` once missing pixels are filled.
    filled: Option<FilledLevels>,
    distribution: Distribution,
    /// The keys of the lowest and the highest level.
    range: [u32; 2],
    sample_unit: SampleUnit,
}

#[derive(Debug)]
enum Reader {
    Opaque(OpaqueReader),
    Composite(CompositeReader),
}

/// An 8-bit grey image, which is half the size of its levels, and its normalization.
#[derive(Debug, Clone, Copy)]
pub struct GreyBytes<'a> {
    pub samples: &'a [u8],
    pub stride: usize,
    /// The keys of the lowest and the highest level.
    pub range: [u32; 2],
}

impl<'a> NormalizedImage<'a> {
    /// Scans the image for its intensity range: that of luma, or with `uses_colour` of the
    /// primaries. With no `margin`, it runs from the minimum to the maximum.
    pub fn measure(
        view: ImageView<'a>,
        uses_colour: bool,
        margin: Option<Margin>,
        executor: Executor,
    ) -> Self {
        grid::with_grid_pixels(&view, &|grid| {
            let scale = FloatScale::from_image(&view, grid, margin.is_some(), executor);
            let sample_unit = get_sample_unit(view.samples, scale.max_exponent);
            let distribution;
            let range;
            let reader;
            if let Some(opaque) = opaque::measure_distribution(&view, grid, uses_colour, executor) {
                distribution = opaque;
                range = distribution.compute_range(margin, sample_unit);
                reader = Reader::Opaque(OpaqueReader::new(&view, uses_colour, range));
            } else {
                let compositor = Compositor::from_image(&view, scale, executor);
                distribution = compositor.measure_distribution(&view, grid, uses_colour, executor);
                range = distribution.compute_range(margin, sample_unit);
                reader = Reader::Composite(CompositeReader::new(compositor, range));
            }
            Self {
                view,
                simd_level: executor.level,
                reader,
                filled: None,
                distribution,
                range,
                sample_unit,
            }
        })
    }

    /// For 8-bit samples, replaces the range by that of the format. A pixel's level then does not
    /// depend on the other pixels, so a static part of a video has the same bits in every frame.
    pub fn with_constant_byte_range(mut self, uses_colour: bool) -> Self {
        if matches!(self.view.samples, Samples::U8(_)) {
            self.range = [to_key(0), to_key(255 * BYTE_UNIT)];
            self.reader = match self.reader {
                Reader::Opaque(_) => {
                    Reader::Opaque(OpaqueReader::new(&self.view, uses_colour, self.range))
                }
                Reader::Composite(reader) => {
                    Reader::Composite(CompositeReader::new(reader.compositor, self.range))
                }
            };
        }
        self
    }

    /// Computes and stores the levels of every channel, with those of missing pixels filled from
    /// valid pixels within `max_distance`.
    pub fn fill_missing(
        &mut self,
        map: &MissingMap,
        max_distance: usize,
        executor: Executor,
    ) -> Result<()> {
        let channel_count = self.channel_count();
        let read_rows = |y, rows: Vec<&mut [i16]>| self.read_rows(0, y, rows);
        self.filled =
            Some(FilledLevels::new(map, channel_count, max_distance, executor, read_rows)?);
        Ok(())
    }

    pub fn width(&self) -> usize {
        self.view.width
    }

    pub fn height(&self) -> usize {
        self.view.height
    }

    /// 3 if colour is used and any pixel has some, and otherwise 1.
    pub fn channel_count(&self) -> usize {
        if self.distribution.extremes.has_chroma { 3 } else { 1 }
    }

    pub fn summary(&self) -> IntensitySummary {
        let Distribution { extremes, inliers } = self.distribution;
        let normalization = LinearNormalization::new(self.range.map(f64::from));
        let bounds = self.distribution.widen_inlier_bounds(self.range, self.sample_unit);
        let [low, high] = bounds.map(|key| normalization.normalize_value(key.into()));
        IntensitySummary {
            inlier_span: high.abs_diff(low).into(),
            is_uniform: inliers.is_uniform.into(),
            range_bits: self.sample_unit.to_float_bits(self.range[1] - self.range[0]),
            has_chroma: extremes.has_chroma.into(),
        }
    }

    /// The width of the range that `margin` would give, as a multiple of this image's range.
    pub fn measure_relative_range(&self, margin: Option<Margin>) -> f64 {
        let [min_key, max_key] = self.distribution.compute_range(margin, self.sample_unit);
        self.to_relative_width(max_key - min_key)
    }

    /// The step between integer samples as a multiple of this image's range, or 0 for floats.
    pub fn measure_relative_step(&self) -> f64 {
        self.to_relative_width(self.sample_unit.step)
    }

    fn to_relative_width(&self, width: u32) -> f64 {
        f64::from(width) / f64::from((self.range[1] - self.range[0]).max(1))
    }

    pub fn grey_bytes(&self) -> Option<GreyBytes<'a>> {
        match (self.view.samples, self.view.layout) {
            (Samples::U8(samples), Layout::Grey) => {
                Some(GreyBytes { samples, stride: self.view.stride, range: self.range })
            }
            _ => None,
        }
    }

    /// Fills the first [`channel_count`](Self::channel_count) of `rows` from row `y`, starting at
    /// column `left`: luma, and then the two chromas. They must have equal lengths.
    pub fn read_rows<'r>(
        &self,
        left: usize,
        y: usize,
        rows: impl IntoIterator<Item = &'r mut [i16]>,
    ) {
        if let Some(filled) = &self.filled {
            return filled.copy_rows(left, y, rows);
        }
        let mut rows = rows.into_iter();
        let mut take_row = || rows.next().expect("`rows` must have a row per channel");
        match self.channel_count() {
            1 => self.read_luma(left, y, take_row()),
            _ => self.read_colour(left, y, [take_row(), take_row(), take_row()]),
        }
    }

    fn read_luma(&self, left: usize, y: usize, levels: &mut [i16]) {
        let view = &self.view;
        match self.reader {
            Reader::Opaque(reader) => {
                dispatch!(self.simd_level, simd => reader.read_luma(simd, view, left, y, levels));
            }
            Reader::Composite(reader) => {
                dispatch!(self.simd_level, _simd => reader.read_luma(view, left, y, levels));
            }
        }
    }

    fn read_colour(&self, left: usize, y: usize, rows: samples::ChannelRows) {
        let view = &self.view;
        match self.reader {
            Reader::Opaque(reader) => {
                dispatch!(self.simd_level, simd => reader.read_colour(simd, view, left, y, rows));
            }
            Reader::Composite(reader) => {
                dispatch!(self.simd_level, _simd => reader.read_colour(view, left, y, rows));
            }
        }
    }
}

#[cfg(test)]
mod tests;
