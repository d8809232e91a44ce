//! `--output`: the path of each result.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::output_names::{Naming, append_suffix, format_page_suffix};
use crate::exit::make_usage_error;
use crate::io::decode::source::is_standard_stream;
use crate::io::encode::Format;

#[derive(Debug, Clone, PartialEq)]
pub enum Destination {
    Directory(PathBuf),
    File(PathBuf),
    StandardOutput,
}

impl Destination {
    /// Interprets `--output` and `--format` together.
    pub fn resolve_flags(
        output: &Path,
        requested_format: Option<Format>,
        default_format: Format,
    ) -> Result<(Self, Format)> {
        let format = requested_format.unwrap_or(default_format);
        if is_standard_stream(output) {
            return Ok((Self::StandardOutput, format));
        }
        if output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator) {
            return Ok((Self::Directory(output.into()), format));
        }
        match (Format::from_path(output), requested_format) {
            (Some(implied), Some(requested)) if implied.extension() != requested.extension() => {
                Err(make_usage_error(format!(
                    "--format {requested} requires a .{} file; got --output {}",
                    requested.extension(),
                    output.display()
                )))
            }
            (Some(implied), _) => {
                Ok((Self::File(output.into()), requested_format.unwrap_or(implied)))
            }
            (None, _) if output.exists() || image::ImageFormat::from_path(output).is_ok() => {
                Err(make_usage_error(format!(
                    "--output must be a directory, or a .png, .svg or .json file; got {}",
                    output.display()
                )))
            }
            (None, _) => Ok((Self::Directory(output.into()), format)),
        }
    }

    pub fn as_directory(&self) -> Option<&Path> {
        if let Self::Directory(directory) = self { Some(directory) } else { None }
    }

    /// The path of a result, or `None` for standard output. `page_index` is `None` for a file with
    /// one page.
    pub fn get_output_path(
        &self,
        relative_input: &Path,
        naming: Naming,
        page_index: Option<usize>,
        format: Format,
    ) -> Result<Option<PathBuf>> {
        let base = match (self, page_index) {
            (Self::Directory(directory), _) => directory.join(naming.get_base(relative_input)),
            (Self::File(file), None) => return Ok(Some(file.clone())),
            (Self::File(file), Some(_)) => file.with_extension(""),
            (Self::StandardOutput, None) => return Ok(None),
            (Self::StandardOutput, Some(_)) => {
                bail!("it has several pages, but --output - holds only one result")
            }
        };
        let page_suffix = page_index.map(format_page_suffix).unwrap_or_default();
        Ok(Some(append_suffix(&base, &format!("{page_suffix}.{}", format.extension()))))
    }
}
