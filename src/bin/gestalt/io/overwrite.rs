//! Decides which existing files a command may replace.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use same_file::Handle;

use super::decode::source::is_standard_stream;
use super::encode::stamp::read_stamp;

/// A hash of a file's device and inode, or of their equivalents. It is the same through any link.
type FileId = u64;
type CollectIds<'a> = Box<dyn FnOnce() -> HashSet<FileId> + Send + 'a>;

/// Every command that writes a file checks it here first. A file that the command reads is never
/// replaced. Any other file is replaced if gestalt generated it, or with `--force`.
pub struct OverwritePolicy<'a> {
    force: bool,
    /// Lazy, because only a run whose output already exists needs them.
    input_ids: LazyLock<HashSet<FileId>, CollectIds<'a>>,
}

impl<'a> OverwritePolicy<'a> {
    /// `inputs` is every path that the command reads. `-` is standard input.
    pub fn new(inputs: impl IntoIterator<Item = &'a Path> + Send + 'a, force: bool) -> Self {
        let collect_ids = move || inputs.into_iter().filter_map(identify_input).collect();
        Self { force, input_ids: LazyLock::new(Box::new(collect_ids)) }
    }

    /// Fails if `path` exists and must not be replaced. `is_generated` tells whether the existing
    /// file is an output that gestalt can generate again.
    pub fn check_writable(&self, path: &Path, is_generated: impl FnOnce() -> bool) -> Result<()> {
        let context = || format!("cannot write {}", path.display());
        match path.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            metadata => metadata.with_context(context)?,
        };
        if path.is_file() {
            let id = hash_handle(Handle::from_path(path).with_context(context)?);
            ensure!(
                !self.input_ids.contains(&id),
                "{} is an input, and is never overwritten",
                path.display()
            );
        }
        ensure!(
            self.force || is_generated(),
            "{} exists and has no gestalt stamp; --force replaces it",
            path.display()
        );
        Ok(())
    }

    /// [`Self::check_writable`] for an output format that has a stamp.
    pub fn check_stamped_output(&self, path: &Path) -> Result<()> {
        self.check_writable(path, || read_stamp(path).is_some())
    }
}

/// `None` for an input that is missing or is not a regular file: opening a named pipe would block.
fn identify_input(path: &Path) -> Option<FileId> {
    if is_standard_stream(path) {
        return Handle::stdin().ok().map(hash_handle);
    }
    path.is_file().then(|| Handle::from_path(path))?.ok().map(hash_handle)
}

/// Only the hash is kept, because a handle holds its file open.
fn hash_handle(handle: Handle) -> FileId {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(handle)
}
