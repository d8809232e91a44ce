//! Borrowed images.

use crate::base::error::{Error, Result};
use crate::base::limits::{MAX_IMAGE_SIDE, MAX_PIXEL_COUNT};

/// The channels of a pixel, in memory order. Alpha is straight, not premultiplied.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// One channel.
    Grey,
    /// Grey, then alpha.
    GreyAlpha,
    /// Red, green, blue.
    Rgb,
    /// Blue, green, red.
    Bgr,
    /// Red, green, blue, alpha.
    Rgba,
    /// Blue, green, red, alpha.
    Bgra,
}

impl Layout {
    /// Samples per pixel.
    pub fn channels(self) -> usize {
        match self {
            Self::Grey => 1,
            Self::GreyAlpha => 2,
            Self::Rgb | Self::Bgr => 3,
            Self::Rgba | Self::Bgra => 4,
        }
    }

    /// Whether the last channel is alpha.
    pub fn has_alpha(self) -> bool {
        self.channels().is_multiple_of(2)
    }
}

/// An image's samples. The range is the image's own: 12-bit data in `u16` and floats of any
/// magnitude need no scaling. Float alpha runs from 0 to 1.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Samples<'a> {
    /// 8 bits per sample.
    U8(&'a [u8]),
    /// 16 bits per sample.
    U16(&'a [u16]),
    /// Floats. NaN and infinity mark missing pixels.
    F32(&'a [f32]),
}

/// A type that samples can have: `u8`, `u16` or `f32`.
pub trait Sample: Sized {
    /// Tags a slice with its type.
    fn samples(slice: &[Self]) -> Samples<'_>;
}

impl Sample for u8 {
    fn samples(slice: &[Self]) -> Samples<'_> {
        Samples::U8(slice)
    }
}

impl Sample for u16 {
    fn samples(slice: &[Self]) -> Samples<'_> {
        Samples::U16(slice)
    }
}

impl Sample for f32 {
    fn samples(slice: &[Self]) -> Samples<'_> {
        Samples::F32(slice)
    }
}

/// A borrowed image, with rows from top to bottom and channels interleaved.
#[derive(Debug, Clone, Copy)]
pub struct ImageView<'a> {
    pub(crate) samples: Samples<'a>,
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// Samples from the start of one row to the start of the next.
    pub(crate) stride: usize,
    pub(crate) layout: Layout,
}

impl<'a> ImageView<'a> {
    /// Views an image whose rows follow each other without padding and fill `samples` exactly.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidSize`], or [`Error::BufferSize`] if `samples` has another length.
    pub fn new<T: Sample>(
        samples: &'a [T],
        width: usize,
        height: usize,
        layout: Layout,
    ) -> Result<Self> {
        let stride = width.saturating_mul(layout.channels());
        let view = Self::with_stride(samples, width, height, stride, layout)?;
        // Surplus samples nearly always indicate a wrong layout, which would be silently misread.
        match stride * height {
            needed if needed == samples.len() => Ok(view),
            needed => Err(Error::BufferSize { needed, actual: samples.len() }),
        }
    }

    /// Views an image whose rows start `stride` samples (not bytes) apart. The last row needs no
    /// padding, so this also views a rectangle of a larger image.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidSize`], [`Error::StrideTooSmall`] or [`Error::BufferSize`].
    pub fn with_stride<T: Sample>(
        samples: &'a [T],
        width: usize,
        height: usize,
        stride: usize,
        layout: Layout,
    ) -> Result<Self> {
        let sides = 1..=MAX_IMAGE_SIDE;
        let area_fits = width.checked_mul(height).is_some_and(|area| area <= MAX_PIXEL_COUNT);
        if !sides.contains(&width) || !sides.contains(&height) || !area_fits {
            return Err(Error::InvalidSize { width, height });
        }
        let row = width * layout.channels();
        if stride < row {
            return Err(Error::StrideTooSmall { stride, row });
        }
        let needed = stride.saturating_mul(height - 1).saturating_add(row);
        if samples.len() < needed {
            return Err(Error::BufferSize { needed, actual: samples.len() });
        }
        Ok(Self { samples: T::samples(samples), width, height, stride, layout })
    }

    /// The width in pixels.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> usize {
        self.height
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rejects_invalid_geometry() {
        let data = [0u8; 24];
        let error = |width, height, stride| {
            ImageView::with_stride(&data, width, height, stride, Layout::Rgb).err()
        };
        assert_eq!(error(2, 3, 9), None);
        assert_eq!(error(0, 3, 9), Some(Error::InvalidSize { width: 0, height: 3 }));
        assert_eq!(
            error(usize::MAX, 2, 9),
            Some(Error::InvalidSize { width: usize::MAX, height: 2 })
        );
        assert_eq!(error(2, 3, 5), Some(Error::StrideTooSmall { stride: 5, row: 6 }));
        assert_eq!(error(2, 3, 10), Some(Error::BufferSize { needed: 26, actual: 24 }));
        assert_eq!(
            error(2, 3, usize::MAX),
            Some(Error::BufferSize { needed: usize::MAX, actual: 24 })
        );
        let colour_as_grey = ImageView::new(&data, 2, 4, Layout::Grey).err();
        assert_eq!(colour_as_grey, Some(Error::BufferSize { needed: 8, actual: 24 }));
    }
}
