//! Expands the paths on the command line into a list of files.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, anyhow};
use walkdir::WalkDir;

use super::decode::source::{is_standard_stream, read_text};
use super::decode::{DecodedImage, ImageFile, NotAnImage, PageDecoder};
use super::encode::{atomic, stamp};

/// One file to read. A batch holds all of these in memory, so the struct is kept small.
#[derive(Debug)]
pub struct Input {
    /// As the user typed it, or below a directory that the user typed.
    pub path: Box<Path>,
    /// It was found in a directory, so it is skipped if it is not an image.
    pub is_discovered: bool,
}

/// A directory that could not be searched.
#[derive(Debug)]
pub struct SearchFailure {
    pub path: PathBuf,
    pub error: anyhow::Error,
}

impl SearchFailure {
    pub fn into_error(self) -> anyhow::Error {
        self.error.context(self.path.display().to_string())
    }
}

/// The files that a command reads.
#[derive(Debug, Default)]
pub struct Inputs {
    pub files: Vec<Input>,
    pub failures: Vec<SearchFailure>,
    /// The deepest common ancestor directory of the given paths, as an absolute path.
    root: PathBuf,
}

impl Inputs {
    /// Searches directories recursively, following links. Excludes the results that earlier runs
    /// wrote to `output_directory`.
    pub fn find_files(
        paths: impl IntoIterator<Item = PathBuf>,
        output_directory: Option<&Path>,
    ) -> Self {
        let output_directory = output_directory.and_then(|path| path.canonicalize().ok());
        let mut inputs = Self::default();
        let mut root = None::<PathBuf>;
        for path in paths {
            let mut directory = make_absolute(&path);
            if !is_standard_stream(&path) && path.is_dir() {
                inputs.search_directory(&path, output_directory.as_deref());
            } else {
                inputs.files.push(Input { path: path.into(), is_discovered: false });
                directory.pop();
            }
            let root = root.get_or_insert_with(|| directory.clone());
            while !directory.starts_with(&*root) {
                // Paths on two Windows drives have no common ancestor.
                if !root.pop() {
                    root.clear();
                }
            }
        }
        Self { root: root.unwrap_or_default(), ..inputs }
    }

    fn search_directory(&mut self, directory: &Path, output_directory: Option<&Path>) {
        let is_output_directory = |path: &Path| {
            output_directory.is_some_and(|output| path.canonicalize().is_ok_and(|p| p == output))
        };
        let may_contain_results = output_directory.is_some_and(|output| {
            directory.canonicalize().is_ok_and(|path| path.starts_with(output))
        });
        let entries =
            WalkDir::new(directory).follow_links(true).into_iter().filter_entry(|entry| {
                entry.depth() == 0
                    || !entry.file_type().is_dir()
                    || !is_output_directory(entry.path())
            });
        let start = self.files.len();
        for entry in entries {
            match entry {
                Ok(entry) => {
                    // macOS stores a file's metadata in a sibling file with this prefix.
                    let is_metadata = entry.file_name().as_encoded_bytes().starts_with(b"._");
                    let is_generated = atomic::is_temporary(entry.path())
                        || (may_contain_results && stamp::read_stamp(entry.path()).is_some());
                    if entry.file_type().is_file() && !is_metadata && !is_generated {
                        self.files.push(Input { path: entry.path().into(), is_discovered: true });
                    }
                }
                // A link to an ancestor leads only to files that the search finds anyway.
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => self.failures.push(SearchFailure {
                    path: error.path().unwrap_or(directory).to_owned(),
                    error: error.into_io_error().unwrap_or(io::ErrorKind::Other.into()).into(),
                }),
            }
        }
        self.files[start..].sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    }

    /// A file's path relative to the root. It has only normal components, so joining it to a
    /// directory cannot escape that directory.
    pub fn get_relative_path(&self, input: &Input) -> PathBuf {
        if is_standard_stream(&input.path) {
            return "stdin".into();
        }
        let path = make_absolute(&input.path);
        let components = path.strip_prefix(&self.root).unwrap_or(&path).components();
        components.filter(|component| matches!(component, Component::Normal(_))).collect()
    }

    pub fn includes_standard_input(&self) -> bool {
        self.files.iter().any(|input| is_standard_stream(&input.path))
    }
}

/// The absolute path, without `..`. Links are resolved only where they precede a `..`.
fn make_absolute(path: &Path) -> PathBuf {
    static CURRENT_DIRECTORY: LazyLock<PathBuf> =
        LazyLock::new(|| std::env::current_dir().unwrap_or_default());
    let mut resolved = PathBuf::new();
    for component in CURRENT_DIRECTORY.join(path).components() {
        if component == Component::ParentDir {
            resolved = resolved.canonicalize().unwrap_or(resolved);
            resolved.pop();
        } else {
            resolved.push(component);
        }
    }
    resolved
}

/// Reads the list of `--files-from`: one path per line, or NUL-terminated as from `find -print0`.
/// Paths are raw bytes, unless a byte order mark gives an encoding.
pub fn read_path_list(list_path: &Path) -> Result<Vec<PathBuf>> {
    let bytes = read_text(list_path)
        .with_context(|| format!("cannot read --files-from {}", list_path.display()))?;
    let separators: &[u8] = if bytes.contains(&0) { b"\0" } else { b"\r\n" };
    let names =
        bytes.split(|byte| separators.contains(byte)).filter(|name| !name.trim_ascii().is_empty());
    Ok(names.map(convert_to_path).collect())
}

fn convert_to_path(name: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(name).into_owned().into();
}

/// A decoded page, with its path and page number for messages.
pub struct NamedImage {
    pub name: String,
    pub image: DecodedImage,
}

/// Finds the files below `paths`, and decodes their pages lazily, in order.
pub fn decode_all_pages(
    paths: Vec<PathBuf>,
    max_pixels: u64,
    needs_colour: bool,
) -> impl Iterator<Item = Result<NamedImage>> {
    let Inputs { files, failures, .. } = Inputs::find_files(paths, None);
    let pages = files.into_iter().flat_map(move |Input { path, is_discovered }| {
        let file = ImageFile::open(&path, max_pixels).map(Arc::new);
        let mut decoder = PageDecoder::default();
        let page_count = match &file {
            Ok(file) => file.pages.len(),
            Err(error) if is_discovered && error.is::<NotAnImage>() => 0,
            Err(_) => 1,
        };
        (0..page_count).map(move |page_index| {
            let name = if page_count > 1 {
                format!("{}, page {}", path.display(), page_index + 1)
            } else {
                path.display().to_string()
            };
            let image = file
                .as_ref()
                .map_err(|error| anyhow!("{error:#}"))
                .and_then(|file| decoder.decode_page(file, page_index, needs_colour))
                .with_context(|| name.clone())?;
            Ok(NamedImage { name, image })
        })
    });
    failures.into_iter().map(|failure| Err(failure.into_error())).chain(pages)
}
