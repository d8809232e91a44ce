//! Compares the GPU and every CPU instruction set with the default CPU detector.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use gestalt_contours::InstructionSet;

use crate::detectors::DetectorAdapter;
use crate::detectors::backend_selector::open_gpu;
use crate::exit::ExitStatus;
use crate::io::discovery::{NamedImage, decode_all_pages};
use crate::terminal::{format_count, print_stderr, print_stdout};

/// A detector to compare with the reference.
struct Variant<D> {
    name: String,
    detector: D,
}

/// Prints the first difference of each image that has one, and a summary.
pub fn verify_backends<A: DetectorAdapter>(
    adapter: &A,
    paths: Vec<PathBuf>,
    max_pixels: u64,
) -> Result<ExitStatus> {
    let mut variants = create_variants(adapter)?;
    let mut reference = adapter.create_detector(None, InstructionSet::best())?;
    let mut image_count = 0;
    let mut identical_count = 0;
    for image in decode_all_pages(paths, max_pixels, adapter.needs_colour()) {
        image_count += 1;
        match image.and_then(|image| find_difference::<A>(&mut reference, &mut variants, &image)) {
            Ok(None) => identical_count += 1,
            Ok(Some(difference)) => print_stdout(difference)?,
            Err(error) => print_stderr(format_args!("error: {error:#}")),
        }
    }
    ensure!(image_count > 0, "no images were found");
    let names: Vec<&str> = variants.iter().map(|variant| variant.name.as_str()).collect();
    print_stdout(format_args!(
        "{identical_count} of {} identical: CPU, {}",
        format_count(image_count, "image"),
        names.join(", ")
    ))?;
    Ok(if identical_count == image_count { ExitStatus::Success } else { ExitStatus::Failure })
}

fn create_variants<A: DetectorAdapter>(adapter: &A) -> Result<Vec<Variant<A::Detector>>> {
    let gpu = open_gpu()?;
    let detector = adapter.create_detector(Some(&gpu), InstructionSet::best())?;
    let mut variants = vec![Variant { name: gpu.info().name.clone(), detector }];
    for instruction_set in InstructionSet::available() {
        let mut detector = adapter.create_detector(None, instruction_set)?;
        A::set_parallel(&mut detector, false);
        let name = format!("{} on one thread", instruction_set.name());
        variants.push(Variant { name, detector });
    }
    Ok(variants)
}

fn find_difference<A: DetectorAdapter>(
    reference: &mut A::Detector,
    variants: &mut [Variant<A::Detector>],
    NamedImage { name, image }: &NamedImage,
) -> Result<Option<String>> {
    for variant in variants {
        let difference = A::compare_detectors([reference, &mut variant.detector], image.as_view()?)
            .with_context(|| name.clone())?;
        if let Some(difference) = difference {
            return Ok(Some(format!("{name}: CPU against {}: {difference}", variant.name)));
        }
    }
    Ok(None)
}
