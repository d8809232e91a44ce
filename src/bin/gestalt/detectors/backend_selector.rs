//! Implements `--backend`: runs a detector on the CPU or the GPU, and falls back if the GPU fails.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use gestalt_contours::wgpu::DeviceType;
use gestalt_contours::{Error, Gpu, ImageView, InstructionSet};
use parking_lot::Mutex;

use super::adapter::DetectorAdapter;
use super::semaphore::Semaphore;
use crate::flags::Backend;
use crate::terminal::print_stderr;

/// `auto` opens a GPU when this many pixels per thread are pending: the break-even point in
/// docs/benchmarks.md. Both backends give identical results, so a batch can switch at any image.
const GPU_BREAK_EVEN_PIXELS: u64 = 34_000_000;
/// Concurrent GPU detectors. Each holds up to about 400 MB of GPU memory.
const MAX_GPU_DETECTORS: u64 = 6;

pub struct BackendSelector<A: DetectorAdapter> {
    pub adapter: A,
    requested: Backend,
    gpu: OnceLock<Gpu>,
    has_started_gpu_search: AtomicBool,
    has_gpu_failed: AtomicBool,
    gpu_slots: Semaphore,
    idle_gpu_detectors: Mutex<Vec<A::Detector>>,
}

/// The resources that one detection may use.
#[derive(Debug, Clone, Copy)]
pub struct DetectionLimits {
    /// It may use several threads, because other cores are idle.
    pub parallel: bool,
    /// The detector's buffers may stay allocated for the next image.
    pub keep_buffers: bool,
}

impl<A: DetectorAdapter> BackendSelector<A> {
    /// Opens the GPU at once for [`Backend::Gpu`].
    pub fn new(adapter: A, requested: Backend) -> Result<Self> {
        let gpu = (requested == Backend::Gpu).then(open_gpu).transpose()?;
        Ok(Self {
            adapter,
            requested,
            gpu: gpu.map(OnceLock::from).unwrap_or_default(),
            has_started_gpu_search: AtomicBool::new(false),
            has_gpu_failed: AtomicBool::new(false),
            gpu_slots: Semaphore::new(MAX_GPU_DETECTORS),
            idle_gpu_detectors: Mutex::default(),
        })
    }

    pub fn active_gpu(&self) -> Option<&Gpu> {
        self.gpu.get().filter(|_| !self.has_gpu_failed.load(Relaxed))
    }

    /// Tells `auto` how much work remains. The first caller above the break-even point opens the
    /// GPU, while the other threads continue on the CPU.
    pub fn report_pending_pixels(&self, pixels_per_thread: u64) {
        if self.requested == Backend::Auto
            && pixels_per_thread >= GPU_BREAK_EVEN_PIXELS
            && !self.has_started_gpu_search.swap(true, Relaxed)
        {
            let hardware_adapter = Gpu::adapters()
                .into_iter()
                .find(|adapter| adapter.get_info().device_type != DeviceType::Cpu);
            match hardware_adapter.as_ref().map(Gpu::open) {
                Some(Ok(gpu)) => _ = self.gpu.set(gpu),
                Some(Err(error)) => print_fallback_warning(&error),
                None => {}
            }
        }
    }

    /// Returns one output per image, and the backend that computed them. `cpu_detector` is the
    /// calling thread's cached detector.
    pub fn detect_images(
        &self,
        cpu_detector: &mut Option<A::Detector>,
        images: &[ImageView],
        limits: DetectionLimits,
    ) -> Result<(Vec<A::Output>, Backend), Error> {
        if let Some(gpu) = self.active_gpu() {
            let _permit = self.gpu_slots.acquire(1);
            let mut gpu_detector = self.idle_gpu_detectors.lock().pop();
            match self.run_detector(&mut gpu_detector, Some(gpu), images, limits) {
                Err(error @ Error::Gpu(_)) if self.requested == Backend::Auto => {
                    if !self.has_gpu_failed.swap(true, Relaxed) {
                        print_fallback_warning(&error);
                    }
                }
                result => {
                    self.idle_gpu_detectors.lock().extend(gpu_detector);
                    return Ok((result?, Backend::Gpu));
                }
            }
        }
        Ok((self.run_detector(cpu_detector, None, images, limits)?, Backend::Cpu))
    }

    /// Runs the detector in `cache`, or a new one. After an error, `cache` is empty.
    fn run_detector(
        &self,
        cache: &mut Option<A::Detector>,
        gpu: Option<&Gpu>,
        images: &[ImageView],
        limits: DetectionLimits,
    ) -> Result<Vec<A::Output>, Error> {
        let mut detector = match cache.take() {
            Some(detector) => detector,
            None => self.adapter.create_detector(gpu, InstructionSet::best())?,
        };
        A::set_parallel(&mut detector, limits.parallel);
        let outputs = self.adapter.detect_images(&mut detector, images)?;
        *cache = limits.keep_buffers.then_some(detector);
        Ok(outputs)
    }
}

fn print_fallback_warning(error: &Error) {
    print_stderr(format_args!("warning: {error}; falling back to the CPU"));
}

/// Opens the best adapter, and prints a note if it is a software adapter.
pub fn open_gpu() -> Result<Gpu> {
    let gpu = Gpu::new()?;
    if gpu.is_software() {
        print_stderr(format_args!(
            "note: {} is a software adapter; its timings do not represent a GPU",
            gpu.info().name
        ));
    }
    Ok(gpu)
}

#[cfg(test)]
#[path = "../../../../tests/common/mod.rs"]
mod common;

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::common::{generate_disc, get_gpu, to_view};
    use super::*;
    use crate::detectors::contours::ContourFlags;

    #[derive(Parser)]
    struct TestFlags {
        #[command(flatten)]
        contour: ContourFlags,
    }

    #[test]
    fn only_auto_falls_back_to_cpu_after_device_loss() {
        let Some(_) = get_gpu() else { return };
        let image = generate_disc(64, [32.0, 32.0], 20.0);
        for requested in [Backend::Auto, Backend::Gpu] {
            let adapter = TestFlags::parse_from(["test"]).contour.create_adapter().unwrap();
            let selector = BackendSelector::new(adapter, requested).unwrap();
            // `auto` would open only a hardware adapter.
            let gpu = selector.gpu.get_or_init(|| Gpu::new().unwrap());
            let detect_pixels = || {
                let limits = DetectionLimits { parallel: false, keep_buffers: true };
                let result = selector.detect_images(&mut None, &[to_view(&image)], limits);
                result.map(|(outputs, backend)| (outputs[0].contours.count(), backend))
            };
            let (pixel_count, backend) = detect_pixels().unwrap();
            assert_eq!(backend, Backend::Gpu);
            assert!(pixel_count > 100);

            gpu.device().destroy();
            if requested == Backend::Auto {
                assert_eq!(detect_pixels(), Ok((pixel_count, Backend::Cpu)));
                assert!(selector.active_gpu().is_none());
            } else {
                assert!(matches!(detect_pixels(), Err(Error::Gpu(_))));
            }
        }
    }
}
