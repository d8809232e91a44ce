//! The work queue: files to open, and the pages of open files.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::{Condvar, Mutex, MutexGuard};

/// `F` is an open file. The worker that opens one enqueues its pages, so that a single multi-page
/// file uses every core.
#[derive(Debug)]
pub struct PageQueue<F> {
    state: Mutex<State<F>>,
    file_opened: Condvar,
}

#[derive(Debug)]
pub struct QueuedPage<F> {
    pub input: Arc<F>,
    pub page_index: usize,
}

#[derive(Debug)]
struct State<F> {
    file_indices: std::vec::IntoIter<usize>,
    pages: VecDeque<QueuedPage<F>>,
    /// Files that workers are opening, and whose pages are not yet enqueued.
    opening_count: usize,
}

impl<F> PageQueue<F> {
    pub fn new(file_indices: Vec<usize>) -> Self {
        let state = State {
            file_indices: file_indices.into_iter(),
            pages: VecDeque::new(),
            opening_count: 0,
        };
        Self { state: Mutex::new(state), file_opened: Condvar::new() }
    }

    /// The next page, or `None` when all have been taken. `open_file` maps a file index to the
    /// open file and its page count, or to `None` if it skipped the file or reported a failure.
    pub fn pop_page(
        &self,
        open_file: impl Fn(usize) -> Option<(F, usize)>,
    ) -> Option<QueuedPage<F>> {
        let mut state = self.state.lock();
        loop {
            if let Some(page) = state.pages.pop_front() {
                return Some(page);
            } else if let Some(file_index) = state.file_indices.next() {
                state.opening_count += 1;
                let opened = MutexGuard::unlocked(&mut state, || open_file(file_index));
                state.opening_count -= 1;
                if let Some((file, page_count)) = opened {
                    let pages = std::iter::repeat_n(Arc::new(file), page_count).enumerate();
                    let to_entry = |(page_index, input)| QueuedPage { input, page_index };
                    state.pages.extend(pages.map(to_entry));
                }
                self.file_opened.notify_all();
            } else if state.opening_count > 0 {
                self.file_opened.wait(&mut state);
            } else {
                return None;
            }
        }
    }

    /// The number of files and pages that no worker has taken.
    pub fn pending_count(&self) -> usize {
        let state = self.state.lock();
        state.file_indices.len() + state.pages.len()
    }
}
