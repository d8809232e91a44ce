//! Atomic writes: a file appears under its name complete, or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

const TEMPORARY_PREFIX: &str = ".gestalt-";
const TEMPORARY_SUFFIX: &str = ".tmp";
const WRITE_BUFFER_BYTES: usize = 1 << 16;
/// An empty temporary file that is newer than this may belong to a run that has yet to lock it.
const LOCK_GRACE_PERIOD: Duration = Duration::from_secs(60);

/// Writes a temporary file in the directory of `path`, and renames it. Creates missing directories.
pub fn write_file(path: &Path, encode: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    write_and_rename(path, encode).with_context(|| format!("cannot write {}", path.display()))
}

fn write_and_rename(path: &Path, encode: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let directory = path.parent().unwrap_or(Path::new(""));
    // `File` applies the default permissions, whereas `tempfile` would make the result private.
    let create_temporary = || {
        tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .suffix(TEMPORARY_SUFFIX)
            .make_in(directory, |path| File::create_new(path))
    };
    let temporary = create_temporary()
        .or_else(|_| fs::create_dir_all(directory).and_then(|()| create_temporary()))?;
    // The lock tells `remove_abandoned_files` that the file is in use. On a file system without
    // locks, that function removes nothing.
    _ = temporary.as_file().lock();
    let mut writer = BufWriter::with_capacity(WRITE_BUFFER_BYTES, temporary.as_file());
    encode(&mut writer)?;
    writer.into_inner().map_err(io::IntoInnerError::into_error)?;
    temporary.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}

pub fn is_temporary(path: &Path) -> bool {
    path.file_name()
        .and_then(|name| name.to_str())
        .is_some_and(|name| name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX))
}

/// Removes the temporary files that killed runs left in a directory, but none that is locked.
pub fn remove_abandoned_files(directory: &Path) {
    let Ok(entries) = fs::read_dir(directory) else { return };
    for path in entries.flatten().map(|entry| entry.path()) {
        if is_temporary(&path) && is_abandoned(&path).unwrap_or(false) {
            _ = fs::remove_file(path);
        }
    }
}

fn is_abandoned(path: &Path) -> io::Result<bool> {
    let file = File::options().write(true).open(path)?;
    let metadata = file.metadata()?;
    let was_locked = metadata.len() > 0
        || metadata.modified()?.elapsed().is_ok_and(|age| age > LOCK_GRACE_PERIOD);
    Ok(was_locked && file.try_lock().is_ok())
}
