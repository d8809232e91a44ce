//! The instruction set and the threads that run the CPU stages.

use std::ops::Range;

use fearless_simd::Level;
use rayon::prelude::*;

/// The fewest pixels per thread. Waking a thread costs about as much as processing this many.
const PIXELS_PER_THREAD: usize = 1 << 15;

/// A SIMD instruction set that this processor has. All of them give the same results.
#[derive(Debug, Clone, Copy)]
pub struct InstructionSet {
    name: &'static str,
    pub(crate) level: Level,
}

impl InstructionSet {
    /// Every set that this processor can run, fastest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            ("AVX-512", best.as_avx512().map(Level::Avx512)),
            ("AVX2", best.as_avx2().map(Level::Avx2)),
            ("SSE4.2", best.as_sse4_2().map(Level::Sse4_2)),
            ("baseline", Some(Level::baseline())),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [(std::env::consts::ARCH, Some(best))];
        levels.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }

    /// The fastest set that this processor can run.
    pub fn best() -> Self {
        Self::available()[0]
    }

    /// The set's usual name.
    pub fn name(&self) -> &'static str {
        self.name
    }
}

/// The SIMD level and the thread count for one image.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Executor {
    pub level: Level,
    pub thread_count: usize,
}

impl Executor {
    pub fn new(instructions: InstructionSet, parallel: bool, pixel_count: usize) -> Self {
        let max_threads = if parallel { pixel_count / PIXELS_PER_THREAD } else { 0 };
        // Querying rayon starts its pool, which costs more than it saves on a small image.
        let thread_count =
            if max_threads > 1 { max_threads.min(rayon::current_num_threads()) } else { 1 };
        Self { level: instructions.level, thread_count }
    }

    /// One thread, with the fastest instruction set.
    pub fn single_threaded() -> Self {
        Self { level: Level::new(), thread_count: 1 }
    }

    /// Items per thread, at least 1, when `item_count` items are divided evenly.
    pub fn chunk_size(&self, item_count: usize) -> usize {
        item_count.div_ceil(self.thread_count).max(1)
    }

    /// Runs the tasks, and returns their results in order.
    pub fn map<T: Send, R: Send>(
        &self,
        tasks: impl Iterator<Item = T>,
        run: impl Fn(T) -> R + Send + Sync,
    ) -> Vec<R> {
        match self.thread_count {
            1 => tasks.map(run).collect(),
            _ => tasks.collect::<Vec<_>>().into_par_iter().map(run).collect(),
        }
    }

    /// Divides the indices below `length` among the threads, and returns their results in order.
    pub fn map_ranges<R: Send>(
        &self,
        length: usize,
        run: impl Fn(Range<usize>) -> R + Send + Sync,
    ) -> Vec<R> {
        let chunk_size = self.chunk_size(length);
        self.map(
            (0..length).step_by(chunk_size),
            |start| run(start..length.min(start + chunk_size)),
        )
    }

    /// Converts each item to a pair, and collects the halves into two vectors.
    pub fn map_unzip<T: Sync, A: Send, B: Send>(
        &self,
        items: &[T],
        convert: impl Fn(&T) -> (A, B) + Send + Sync,
    ) -> (Vec<A>, Vec<B>) {
        match self.thread_count {
            1 => items.iter().map(convert).unzip(),
            _ => items.par_iter().with_min_len(PIXELS_PER_THREAD / 4).map(convert).unzip(),
        }
    }

    /// Runs the tasks.
    pub fn for_each<T: Send>(&self, tasks: impl Iterator<Item = T>, run: impl Fn(T) + Send + Sync) {
        self.map(tasks, run);
    }
}
