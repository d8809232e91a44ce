//! The output formats and their settings.

use std::fmt::{self, Display};
use std::path::Path;

use clap::ValueEnum;

use crate::flags::format_choice;
use crate::io::decode::DecodedImage;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// White lines on black, one pixel wide
    Png,
    /// A grey PNG of strength: 128 and above where `png` is white, and lower on rejected candidates
    Soft,
    /// Sub-pixel polylines, for a browser or a drawing program
    Svg,
    /// The same polylines, as data
    Json,
    /// A PNG of the lines over the image
    Overlay,
}

impl Format {
    /// The format that a path's extension implies.
    pub fn from_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        [Self::Png, Self::Svg, Self::Json]
            .into_iter()
            .find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Png | Self::Soft | Self::Overlay => "png",
            Self::Svg => "svg",
            Self::Json => "json",
        }
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Self::Svg | Self::Json)
    }
}

impl Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format_choice(*self))
    }
}

/// Everything that an output file needs besides the detection result.
pub struct OutputSettings<'a> {
    pub format: Format,
    /// Black on white.
    pub invert: bool,
    /// Width and height.
    pub size: [usize; 2],
    pub stamp: &'a str,
    /// The input image. Present only for [`Format::Overlay`].
    pub background: Option<&'a DecodedImage>,
}
