//! Raw video frames, in ffmpeg's pixel formats.

use std::str::FromStr;

use bytemuck::cast_slice;
use clap::ValueEnum;
use gestalt_contours::{Error, ImageView, Layout};

/// Keeps the byte count of a frame far from overflow.
const MAX_FRAME_SIDE: u32 = 1 << 24;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum PixelFormat {
    Gray,
    Gray10le,
    Gray12le,
    Gray16le,
    Grayf32le,
    Rgb24,
    Bgr24,
    Rgba,
    Bgra,
    Rgb48le,
    Rgba64le,
    Yuv420p,
    Yuv420p10le,
    Yuv420p12le,
    Nv12,
    P010le,
}

impl PixelFormat {
    /// The layout of the first plane, which is the only one that is used.
    fn layout(self) -> Layout {
        match self {
            Self::Rgb24 | Self::Rgb48le => Layout::Rgb,
            Self::Bgr24 => Layout::Bgr,
            Self::Rgba | Self::Rgba64le => Layout::Rgba,
            Self::Bgra => Layout::Bgra,
            _ => Layout::Grey,
        }
    }

    /// Whether two chroma samples per 2×2 pixels follow the first plane.
    fn has_subsampled_chroma(self) -> bool {
        matches!(
            self,
            Self::Yuv420p | Self::Yuv420p10le | Self::Yuv420p12le | Self::Nv12 | Self::P010le
        )
    }

    fn bytes_per_sample(self) -> usize {
        match self {
            Self::Gray | Self::Yuv420p | Self::Nv12 => 1,
            Self::Rgb24 | Self::Bgr24 | Self::Rgba | Self::Bgra => 1,
            Self::Gray10le | Self::Gray12le | Self::Gray16le | Self::Rgb48le | Self::Rgba64le => 2,
            Self::Yuv420p10le | Self::Yuv420p12le | Self::P010le => 2,
            Self::Grayf32le => 4,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct FrameSize {
    pub width: u32,
    pub height: u32,
}

impl FromStr for FrameSize {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse_side =
            |text: &str| text.parse().ok().filter(|side| (1..=MAX_FRAME_SIDE).contains(side));
        let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| {
            Some(Self { width: parse_side(width)?, height: parse_side(height)? })
        });
        size.ok_or("expected a size such as 1920x1080")
    }
}

#[derive(Debug, Clone, Copy)]
pub struct FrameFormat {
    pub size: FrameSize,
    pub pixel_format: PixelFormat,
}

impl FrameFormat {
    pub fn pixel_count(self) -> usize {
        self.size.width as usize * self.size.height as usize
    }

    pub fn byte_count(self) -> usize {
        let Self { size, pixel_format } = self;
        let chroma_count = if pixel_format.has_subsampled_chroma() {
            2 * size.width.div_ceil(2) as usize * size.height.div_ceil(2) as usize
        } else {
            0
        };
        let sample_count = self.pixel_count() * pixel_format.layout().channels() + chroma_count;
        sample_count * pixel_format.bytes_per_sample()
    }

    /// A view of the frame in `words`, whose type aligns every sample type.
    pub fn view_frame(self, words: &[u32]) -> Result<ImageView<'_>, Error> {
        let width = self.size.width as usize;
        let height = self.size.height as usize;
        let layout = self.pixel_format.layout();
        let stride = width * layout.channels();
        match self.pixel_format.bytes_per_sample() {
            1 => ImageView::with_stride::<u8>(cast_slice(words), width, height, stride, layout),
            2 => ImageView::with_stride::<u16>(cast_slice(words), width, height, stride, layout),
            _ => ImageView::with_stride::<f32>(cast_slice(words), width, height, stride, layout),
        }
    }
}
