//! Classifies a file as a supported image, an unsupported image, or not an image.

use std::io::BufRead;
use std::path::Path;

use anyhow::{Result, bail};
use image::ImageFormat;

use super::source::Source;

/// Neither the content nor the extension is an image's. A directory search skips such files.
#[derive(Debug, thiserror::Error)]
#[error("not an image")]
pub struct NotAnImage;

const SUPPORTED_FORMATS: &str = "PNG, JPEG, TIFF, WebP, BMP, GIF or PNM";
/// Camera raw formats. Most are TIFFs whose first image is only a preview.
const CAMERA_RAW_EXTENSIONS: [&str; 12] =
    ["arw", "cr2", "cr3", "dng", "nef", "nrw", "orf", "pef", "raf", "rw2", "sr2", "srw"];
/// Image formats that are identified by extension if their content is not recognised.
const UNSUPPORTED_EXTENSIONS: [&str; 10] =
    ["avif", "czi", "dcm", "fits", "heic", "heif", "jxl", "lif", "nd2", "tga"];
/// The version number in a BigTIFF header. A classic TIFF has 42.
pub const BIG_TIFF_VERSION: u8 = 43;

/// The format of a file that starts with `head`.
pub fn detect_format(path: &Path, head: &[u8]) -> Result<ImageFormat> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let guess = match head {
        [b'I', b'I', BIG_TIFF_VERSION, 0, ..] | [b'M', b'M', 0, BIG_TIFF_VERSION, ..] => {
            Some(ImageFormat::Tiff)
        }
        _ => image::guess_format(head).ok().filter(|&format| is_plausible(format, head)),
    };
    let kind = infer::get(head).filter(|kind| kind.matcher_type() == infer::MatcherType::Image);
    let unsupported = match (guess, kind.map(|kind| kind.extension())) {
        (Some(ImageFormat::Tiff) | None, _) if CAMERA_RAW_EXTENSIONS.contains(&&*extension) => {
            "camera raw".into()
        }
        (Some(format), _) if format.reading_enabled() => return Ok(format),
        (Some(format), _) => format.extensions_str()[0].to_uppercase(),
        (None, Some("heif")) => "HEIC".into(),
        (None, Some(name)) if !["bmp", "ico"].contains(&name) => name.to_uppercase(),
        _ if UNSUPPORTED_EXTENSIONS.contains(&&*extension) => extension.to_uppercase(),
        _ if ImageFormat::from_extension(&extension).is_none() => return Err(NotAnImage.into()),
        _ if head.is_empty() => bail!("the file is empty"),
        _ => bail!("the file is corrupt or not an image: it has no {SUPPORTED_FORMATS} signature"),
    };
    bail!("{unsupported} is not a supported format; convert it to {SUPPORTED_FORMATS}")
}

/// Some signatures are so short that text files start with them: "BMW parts", "P1 results".
fn is_plausible(format: ImageFormat, head: &[u8]) -> bool {
    match format {
        // The header's size is a small 32-bit number.
        ImageFormat::Bmp => head.get(15..18) == Some(&[0; 3]),
        ImageFormat::Pnm => {
            let next = head[2..].trim_ascii_start().first();
            head.get(2).is_some_and(u8::is_ascii_whitespace)
                && (head[1] == b'7'
                    || next.is_some_and(|&byte| byte == b'#' || byte.is_ascii_digit()))
        }
        ImageFormat::Ico => false,
        _ => true,
    }
}

/// False only for a file that a directory search would skip.
pub fn may_be_image(path: &Path) -> bool {
    let detect = || detect_format(path, Source::File(path.into()).open_stream()?.fill_buf()?);
    !path.is_file() || !detect().is_err_and(|error| error.is::<NotAnImage>())
}
