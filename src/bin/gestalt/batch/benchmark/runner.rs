//! Selects the backends to time, and prints their results.

use std::hint::black_box;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use gestalt_contours::{Error, Gpu, ImageView, InstructionSet, Timings};

use super::measurement::{Measurement, Workload, measure_median};
use super::resident::ResidentWorkload;
use super::table::{BackendResult, print_table};
use crate::detectors::DetectorAdapter;
use crate::detectors::backend_selector::open_gpu;
use crate::detectors::contours::ContourAdapter;
use crate::flags::Backend;
use crate::io::decode::DecodedImage;
use crate::io::discovery::decode_all_pages;
use crate::terminal::{print_json, print_stderr};

pub struct BenchmarkSettings {
    pub inputs: Vec<PathBuf>,
    pub max_pixels: u64,
    /// `Auto` times the CPU, and the GPU if there is one.
    pub backend: Backend,
    pub instruction_set: InstructionSet,
    pub thread_count: usize,
    pub pass_count: u16,
    pub prints_json: bool,
}

/// `resident_adapter` adds the GPU-resident path, which only contour extraction has.
pub fn run_benchmark(
    adapter: &impl DetectorAdapter,
    resident_adapter: Option<&ContourAdapter>,
    settings: &BenchmarkSettings,
) -> Result<()> {
    let images: Vec<DecodedImage> =
        decode_all_pages(settings.inputs.clone(), settings.max_pixels, adapter.needs_colour())
            .map(|named| Ok(named?.image))
            .collect::<Result<_>>()?;
    ensure!(!images.is_empty(), "no images were found");

    let create_result = |backend, gpu: Option<&Gpu>, measurement| BackendResult {
        backend,
        adapter: gpu.map_or(settings.instruction_set.name(), |gpu| &gpu.info().name).to_owned(),
        software: gpu.is_some_and(Gpu::is_software),
        threads: settings.thread_count,
        measurement,
    };
    let mut results = Vec::new();
    if settings.backend != Backend::Gpu {
        let measurement = measure_detector(adapter, None, &images, settings)?;
        results.push(create_result("cpu", None, measurement));
    }
    if let Some(gpu) = &select_gpu(settings.backend)? {
        let measurement = measure_detector(adapter, Some(gpu), &images, settings)?;
        results.push(create_result("gpu", Some(gpu), measurement));
        if let Some(adapter) = resident_adapter
            && let Some(measurement) = measure_resident(adapter, gpu, &images, settings)?
        {
            results.push(create_result("resident", Some(gpu), measurement));
        }
    }
    if settings.prints_json {
        Ok(print_json(&results)?)
    } else {
        print_table(&results, images.len())
    }
}

fn select_gpu(backend: Backend) -> Result<Option<Gpu>> {
    match backend {
        Backend::Cpu => Ok(None),
        Backend::Gpu => open_gpu().map(Some),
        Backend::Auto => {
            Ok(open_gpu().inspect_err(|error| print_stderr(format_args!("note: {error}"))).ok())
        }
    }
}

/// Detects one image at a time, from host memory to host memory.
struct HostWorkload<'a, A: DetectorAdapter> {
    adapter: &'a A,
    detector: A::Detector,
    images: Vec<ImageView<'a>>,
}

impl<A: DetectorAdapter> Workload for HostWorkload<'_, A> {
    fn image_count(&self) -> usize {
        self.images.len()
    }

    fn run_pass(&mut self) -> Result<(), Error> {
        for &image in &self.images {
            black_box(self.adapter.detect_images(&mut self.detector, &[image])?);
        }
        Ok(())
    }

    fn profile_image(&mut self, index: usize) -> Result<Timings, Error> {
        A::profile_stages(&mut self.detector, self.images[index])
    }
}

fn measure_detector<A: DetectorAdapter>(
    adapter: &A,
    gpu: Option<&Gpu>,
    images: &[DecodedImage],
    settings: &BenchmarkSettings,
) -> Result<Measurement, Error> {
    let images = images.iter().map(DecodedImage::as_view).collect::<Result<_, _>>()?;
    let mut detector = adapter.create_detector(gpu, settings.instruction_set)?;
    A::set_parallel(&mut detector, true);
    measure_median(&mut HostWorkload { adapter, detector, images }, settings.pass_count)
}

/// `None` if a `Recorder` does not support the options or the images.
fn measure_resident(
    adapter: &ContourAdapter,
    gpu: &Gpu,
    images: &[DecodedImage],
    settings: &BenchmarkSettings,
) -> Result<Option<Measurement>> {
    let result = ResidentWorkload::new(gpu, adapter, images)
        .and_then(|mut workload| Ok(measure_median(&mut workload, settings.pass_count)?));
    match result {
        Err(error) if matches!(error.downcast_ref(), Some(Error::Unsuitable { .. })) => {
            print_stderr(format_args!("note: skipped the resident backend: {error}"));
            Ok(None)
        }
        result => result.map(Some),
    }
}
