//! The thread pool, the GPU and the cache of extractors. None survives a fork, so each process has
//! its own.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::settings::{Backend, Settings};
use crate::base::error::Result;
use crate::extractor::Extractor;
use crate::gpu::Gpu;

/// The most idle extractors that are cached for their tables and buffers.
const MAX_IDLE_EXTRACTORS: usize = 32;
/// An extractor that has processed an image of more pixels is dropped, to free its buffers.
const MAX_CACHED_PIXELS: usize = 1 << 24;

struct Runtime {
    process_id: u32,
    thread_pool: Arc<rayon::ThreadPool>,
    gpu: Option<Gpu>,
    /// An ancestor opened the GPU. Its driver's threads are gone, and its locks may be held.
    is_gpu_lost: bool,
    /// The least recently used is first.
    idle_extractors: Vec<(Settings, Extractor)>,
}

/// The caller holds the GIL, which `os.fork` also needs, so no fork copies the mutex while locked.
fn with_runtime<R>(_: Python, operation: impl FnOnce(&mut Runtime) -> PyResult<R>) -> PyResult<R> {
    static RUNTIME: Mutex<Option<Runtime>> = Mutex::new(None);
    let mut slot = RUNTIME.lock().unwrap_or_else(PoisonError::into_inner);
    let process_id = std::process::id();
    match &mut *slot {
        Some(runtime) if runtime.process_id == process_id => operation(runtime),
        inherited => {
            let thread_pool = rayon::ThreadPoolBuilder::new()
                .build()
                .map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
            let is_gpu_lost =
                inherited.as_ref().is_some_and(|parent| parent.gpu.is_some() || parent.is_gpu_lost);
            // Dropping the parent's runtime would wait for threads that do not exist here.
            std::mem::forget(inherited.take());
            operation(inherited.insert(Runtime {
                process_id,
                thread_pool: thread_pool.into(),
                gpu: None,
                is_gpu_lost,
                idle_extractors: Vec::new(),
            }))
        }
    }
}

pub fn get_thread_count(py: Python) -> PyResult<usize> {
    with_runtime(py, |runtime| Ok(runtime.thread_pool.current_num_threads()))
}

/// Runs `task` in this process's thread pool if `parallel`, and otherwise on the calling thread.
pub fn run_without_gil<R: Send>(
    py: Python,
    parallel: bool,
    task: impl FnOnce() -> Result<R> + Send,
) -> PyResult<R> {
    if !parallel {
        return Ok(py.detach(task)?);
    }
    let thread_pool = with_runtime(py, |runtime| Ok(runtime.thread_pool.clone()))?;
    Ok(py.detach(|| thread_pool.install(task))?)
}

/// This process's GPU, which is opened on first use, or `None` for the CPU backend.
pub fn get_device(py: Python, backend: Backend) -> PyResult<Option<Gpu>> {
    if backend == Backend::Cpu {
        return Ok(None);
    }
    with_runtime(py, |runtime| {
        if runtime.is_gpu_lost {
            return Err(PyRuntimeError::new_err(
                "backend=\"gpu\" is unavailable, because the GPU was opened before this process \
                 was forked; start workers with \"spawn\"",
            ));
        }
        if runtime.gpu.is_none() {
            runtime.gpu = Some(Gpu::new()?);
        }
        Ok(runtime.gpu.clone())
    })
}

/// Takes an extractor with `settings` from the cache, or creates one.
pub fn acquire_extractor(py: Python, settings: &Settings) -> PyResult<Extractor> {
    let cached = with_runtime(py, |runtime| {
        let index = runtime.idle_extractors.iter().rposition(|(key, _)| key == settings);
        Ok(index.map(|index| runtime.idle_extractors.remove(index)))
    })?;
    if let Some((_, extractor)) = cached {
        return Ok(extractor);
    }
    let gpu = get_device(py, settings.backend)?;
    let mut extractor = Extractor::with_device(settings.options, gpu.as_ref())?;
    if let Some(weights) = &settings.weights {
        extractor.set_weights(weights.clone());
    }
    Ok(extractor)
}

/// Returns an extractor to the cache. `max_pixel_count` is the size of its largest image.
pub fn release_extractor(
    py: Python,
    settings: &Settings,
    extractor: Extractor,
    max_pixel_count: usize,
) -> PyResult<()> {
    if max_pixel_count > MAX_CACHED_PIXELS {
        return Ok(());
    }
    with_runtime(py, |runtime| {
        if runtime.idle_extractors.len() == MAX_IDLE_EXTRACTORS {
            runtime.idle_extractors.remove(0);
        }
        runtime.idle_extractors.push((settings.clone(), extractor));
        Ok(())
    })
}
