//! The state that the workers of a batch share.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use anyhow::Result;
use gestalt_contours::Error;
use parking_lot::Mutex;

use super::destination::Destination;
use super::flags::BatchFlags;
use super::output_names::Naming;
use super::queue::PageQueue;
use super::report::{ReportEntry, Reporter};
use crate::detectors::DetectorAdapter;
use crate::detectors::backend_selector::{BackendSelector, DetectionLimits};
use crate::detectors::semaphore::Semaphore;
use crate::io::decode::ImageFile;
use crate::io::discovery::Inputs;
use crate::io::encode::{Format, atomic, stamp};
use crate::io::overwrite::OverwritePolicy;

/// Set by the first Ctrl-C.
pub static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Cached detector buffers are outside the memory budget, so they are limited to the budget divided
/// by this.
const CACHED_BUFFER_DIVISOR: u64 = 4;

/// An input whose headers have been read.
pub struct OpenInput {
    pub file_index: usize,
    pub file: Arc<ImageFile>,
    pub stamp: String,
}

pub struct BatchContext<'a, A: DetectorAdapter> {
    pub flags: &'a BatchFlags,
    /// The command and arguments for the stamp.
    pub stamp_arguments: String,
    pub format: Format,
    pub thread_count: usize,
    pub inputs: &'a Inputs,
    /// One per input file.
    pub namings: Vec<Naming>,
    pub destination: Destination,
    pub overwrite_policy: OverwritePolicy<'a>,
    pub queue: PageQueue<OpenInput>,
    pub memory_budget: Semaphore,
    pub selector: BackendSelector<A>,
    pub reporter: Reporter,
    /// The output directories from which `--resume` has removed abandoned temporary files.
    pub cleaned_directories: Mutex<HashSet<PathBuf>>,
    /// Workers that are computing, as opposed to blocked or finished.
    pub active_worker_count: AtomicUsize,
    /// Set by an error that every later image would have too.
    pub has_fatal_error: AtomicBool,
}

struct ActiveWorkerGuard<'a>(&'a AtomicUsize);

impl Drop for ActiveWorkerGuard<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

impl<A: DetectorAdapter> BatchContext<'_, A> {
    pub fn is_stopping(&self) -> bool {
        self.has_fatal_error.load(Relaxed) || IS_INTERRUPTED.load(Relaxed)
    }

    /// Counts the calling worker as active until the guard is dropped.
    pub fn mark_active(&self) -> impl Drop {
        self.active_worker_count.fetch_add(1, Relaxed);
        ActiveWorkerGuard(&self.active_worker_count)
    }

    /// The limits for detecting images that hold `bytes` of the memory budget.
    pub fn select_limits(&self, bytes: u64) -> DetectionLimits {
        let bytes_per_thread = self.memory_budget.capacity() / self.thread_count as u64;
        let are_half_idle = 2 * self.active_worker_count.load(Relaxed) <= self.thread_count;
        DetectionLimits {
            // Idle workers stay idle if the queue is empty, or if the memory budget blocks them.
            parallel: are_half_idle
                && (self.queue.pending_count() == 0 || bytes > bytes_per_thread),
            keep_buffers: bytes <= bytes_per_thread / CACHED_BUFFER_DIVISOR,
        }
    }

    /// Returns false if `--resume` finds a complete result with `stamp` at `path`. Fails if `path`
    /// must not be overwritten.
    pub fn should_write(&self, path: &Path, stamp: &str) -> Result<bool> {
        if self.flags.resume {
            let directory =
                path.parent().filter(|parent| !parent.is_empty()).unwrap_or(Path::new("."));
            if self.cleaned_directories.lock().insert(directory.into()) {
                atomic::remove_abandoned_files(directory);
            }
            if stamp::read_stamp(path).is_some_and(|file| file.is_complete && file.stamp == stamp) {
                return Ok(false);
            }
        }
        self.overwrite_policy.check_stamped_output(path).map(|()| true)
    }

    /// Reports a failure. A full disk, or the loss of a GPU that was requested, stops the batch.
    pub fn record_failure(&self, entry: ReportEntry, error: &anyhow::Error) {
        use io::ErrorKind::{QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        let is_disk_unwritable = error.downcast_ref().is_some_and(|cause: &io::Error| {
            matches!(cause.kind(), StorageFull | QuotaExceeded | ReadOnlyFilesystem)
        });
        if is_disk_unwritable || matches!(error.downcast_ref(), Some(Error::Gpu(_))) {
            self.has_fatal_error.store(true, Relaxed);
        }
        self.reporter.record_entry(entry.with_error(error));
    }
}
