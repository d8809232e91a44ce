//! Results are bit-identical for every backend, instruction set and thread count.

use std::assert_matches;
use std::cell::RefCell;
use std::sync::Mutex;

use gestalt_contours::{
    Error, Extractor, Gpu, ImageView, InstructionSet, Layout, Method, Options, Prefilter, Tau,
};
use proptest::prelude::*;
use rayon::ThreadPoolBuilder;

use crate::common::{
    generate_image, generate_random_pattern, generate_spiral, get_gpu, load_camera_crop, to_view,
};
use crate::strategies::{create_seeded_config, generate_image_specs, generate_options};

fn create_serial_extractor(options: Options) -> Extractor {
    let mut extractor = Extractor::new(options).unwrap();
    extractor.set_parallel(false);
    extractor
}

#[test]
fn gpu_matches_cpu_at_every_stage() {
    let Some(gpu) = get_gpu() else { return };
    // Reused for every case, so that stale buffer contents would cause a difference.
    let shared_extractor = RefCell::new(Extractor::on_gpu(Options::default(), gpu).unwrap());
    let config = create_seeded_config(200);
    proptest!(config, |(spec in generate_image_specs(), options in generate_options())| {
        let mut reference = create_serial_extractor(options);
        let extractor = &mut *shared_extractor.borrow_mut();
        extractor.set_options(options).unwrap();
        prop_assert_eq!(spec.with_view(|image| reference.compare(extractor, image)), Ok(None));
    });
}

#[test]
fn every_instruction_set_and_thread_count_matches_serial_output() {
    let pools = [2, 3, 7].map(|count| ThreadPoolBuilder::new().num_threads(count).build().unwrap());
    let shared_extractor = Mutex::new(Extractor::new(Options::default()).unwrap());
    let config = create_seeded_config(200);
    proptest!(config, |(spec in generate_image_specs(), options in generate_options())| {
        let mut reference = create_serial_extractor(options);
        let extractor = &mut *shared_extractor.lock().unwrap();
        extractor.set_options(options).unwrap();
        let instruction_sets = InstructionSet::available();
        for (instruction_set, pool) in instruction_sets.into_iter().zip(pools.iter().cycle()) {
            extractor.set_instruction_set(instruction_set);
            let compare = || spec.with_view(|image| reference.compare(extractor, image));
            prop_assert_eq!(pool.install(compare), Ok(None));
        }
    });
}

#[test]
fn compare_reports_first_stage_that_differs() {
    let image = load_camera_crop(128, 128);
    let defaults = Options::default();
    for (expected_stage, options) in [
        ("prefilter", Options { prefilter: Prefilter::Median, ..defaults }),
        ("gradient", Options { sigma: 1.5, ..defaults }),
        ("orientation", Options { bins: 8, ..defaults }),
        ("statistics", Options { tau: Tau::Mean, ..defaults }),
        ("mask", Options { mask_side: 9, ..defaults }),
        ("result", Options { confidence: 0.9, ..defaults }),
    ] {
        let mut reference = create_serial_extractor(defaults);
        let mut extractor = create_serial_extractor(options);
        let difference = reference.compare(&mut extractor, to_view(&image)).unwrap().unwrap();
        assert_eq!(difference.stage, expected_stage);
    }
}

#[test]
fn tiled_gpu_output_matches_cpu() {
    let Some(gpu) = get_gpu() else { return };
    let options = Options { prefilter: Prefilter::Median, tau: Tau::Mean, ..Options::default() };
    for (method, [width, height]) in
        [(Method::Fused, [70_001, 21]), (Method::Fused, [21, 70_001]), (Method::Em, [2950, 2950])]
    {
        let options = Options { method, ..options };
        let pattern = generate_random_pattern(width, height, 3);
        let samples: Vec<u8> = pattern.into_iter().map(|value| (value * 255.0) as u8).collect();
        let image = ImageView::new(&samples, width, height, Layout::Grey).unwrap();
        let mut cpu_extractor = create_serial_extractor(options);
        let mut gpu_extractor = Extractor::on_gpu(options, gpu).unwrap();
        assert!(cpu_extractor.extract(image).unwrap().candidates().len() > 10_000);
        assert_eq!(cpu_extractor.compare(&mut gpu_extractor, image), Ok(None));
    }
}

#[test]
fn batched_gpu_output_matches_cpu() {
    let Some(gpu) = get_gpu() else { return };
    // The stripes have more edge pixels than the initial read-back capacity.
    let stripes = generate_image(90, 70, |x, _| if x % 6.0 < 3.0 { 0.0 } else { 255.0 });
    let images = [
        load_camera_crop(64, 64),
        stripes,
        generate_image(1, 1, |_, _| 9.0),
        generate_spiral(1500),
        load_camera_crop(33, 200),
    ];
    let views = images.each_ref().map(to_view);
    let options = Options { sigma: 0.8, ..Options::default() };
    let results = Extractor::on_gpu(options, gpu).unwrap().extract_all(&views).unwrap();
    assert_eq!(results.len(), views.len());
    assert!(results[1].candidates().len() > 90 * 70 / 4);
    for (index, (actual, view)) in results.iter().zip(views).enumerate() {
        let expected = create_serial_extractor(options).extract(view).unwrap();
        // `assert_eq!` would print every pixel.
        assert!(*actual == expected, "image {index} differs");
    }
}

#[test]
fn lost_gpu_returns_error() {
    let Some(_) = get_gpu() else { return };
    let lost_gpu = Gpu::new().unwrap();
    let image = load_camera_crop(64, 64);
    let mut extractor = Extractor::on_gpu(Options::default(), &lost_gpu).unwrap();
    extractor.extract(to_view(&image)).unwrap();
    lost_gpu.device().destroy();
    assert_matches!(extractor.extract(to_view(&image)), Err(Error::Gpu(_)));
    let mut new_extractor = Extractor::on_gpu(Options::default(), &lost_gpu).unwrap();
    assert_matches!(new_extractor.extract(to_view(&image)), Err(Error::Gpu(_)));
}
