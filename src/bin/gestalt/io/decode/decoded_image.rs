//! An image in memory.

use anyhow::{Context, Result};
use bytemuck::Pod;
use gestalt_contours::{Error, ImageView, Layout};
use image::metadata::Orientation;

#[derive(Debug, Clone)]
pub enum SampleBuffer {
    U8(Vec<u8>),
    U16(Vec<u16>),
    F32(Vec<f32>),
}

#[derive(Debug, Clone)]
pub struct DecodedImage {
    pub width: usize,
    pub height: usize,
    pub layout: Layout,
    pub samples: SampleBuffer,
}

/// Returns an error where `vec![0; length]` would abort.
pub fn allocate_zeroed<T: Pod>(length: usize) -> Result<Vec<T>, Error> {
    bytemuck::try_zeroed_vec(length)
        .map_err(|()| Error::OutOfMemory { bytes: length.saturating_mul(size_of::<T>()) })
}

impl SampleBuffer {
    pub fn as_bytes_mut(&mut self) -> &mut [u8] {
        match self {
            Self::U8(samples) => samples,
            Self::U16(samples) => bytemuck::cast_slice_mut(samples),
            Self::F32(samples) => bytemuck::cast_slice_mut(samples),
        }
    }

    /// Copies groups of `group_size` samples, in the order of `source_indices`.
    pub fn gather_groups(
        &self,
        group_size: usize,
        source_indices: impl Iterator<Item = usize>,
    ) -> Result<Self> {
        Ok(match self {
            Self::U8(samples) => Self::U8(gather_samples(samples, group_size, source_indices)?),
            Self::U16(samples) => Self::U16(gather_samples(samples, group_size, source_indices)?),
            Self::F32(samples) => Self::F32(gather_samples(samples, group_size, source_indices)?),
        })
    }
}

fn gather_samples<T: Pod>(
    samples: &[T],
    group_size: usize,
    source_indices: impl Iterator<Item = usize>,
) -> Result<Vec<T>> {
    let mut gathered = allocate_zeroed(samples.len())?;
    let mut length = 0;
    // Callers pass a `flat_map`, which `for_each` compiles to nested loops and `for` does not.
    source_indices.for_each(|source_index| {
        for offset in 0..group_size {
            gathered[length] = samples[source_index * group_size + offset];
            length += 1;
        }
    });
    gathered.truncate(length);
    Ok(gathered)
}

impl DecodedImage {
    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    pub fn as_view(&self) -> Result<ImageView<'_>, Error> {
        let Self { width, height, layout, .. } = *self;
        match &self.samples {
            SampleBuffer::U8(samples) => ImageView::new(samples, width, height, layout),
            SampleBuffer::U16(samples) => ImageView::new(samples, width, height, layout),
            SampleBuffer::F32(samples) => ImageView::new(samples, width, height, layout),
        }
    }

    /// Rotates and flips the image as its orientation tag specifies.
    pub fn apply_orientation(self, orientation: Orientation) -> Result<Self> {
        use Orientation::*;
        self.as_view().context("the decoded image is inconsistent")?;
        if orientation == NoTransforms {
            return Ok(self);
        }
        let transposes =
            matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
        let flips_x =
            matches!(orientation, FlipHorizontal | Rotate180 | Rotate270 | Rotate270FlipH);
        let flips_y = matches!(orientation, FlipVertical | Rotate180 | Rotate90 | Rotate270FlipH);
        let [source_width, source_height] = self.size();
        let [width, height] = if transposes { [source_height, source_width] } else { self.size() };
        let get_source_index = move |x: usize, y: usize| {
            let [x, y] = if transposes { [y, x] } else { [x, y] };
            let row = if flips_y { source_height - 1 - y } else { y };
            let column = if flips_x { source_width - 1 - x } else { x };
            row * source_width + column
        };
        let indices = (0..height).flat_map(|y| (0..width).map(move |x| get_source_index(x, y)));
        let samples = self.samples.gather_groups(self.layout.channels(), indices)?;
        Ok(Self { width, height, layout: self.layout, samples })
    }
}
