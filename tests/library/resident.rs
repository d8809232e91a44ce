//! `Recorder`, on a device with default limits and no features.

use std::cell::RefCell;
use std::sync::LazyLock;

use gestalt_contours::fused::Weights;
use gestalt_contours::wgpu::util::DeviceExt;
use gestalt_contours::wgpu::{self, TextureFormat, TextureUsages};
use gestalt_contours::{
    Candidates, ContourPixel, Contours, Error, Extractor, Gpu, ImageView, Layout, Method, Options,
    Pipelines, Raster, Recorder, Statistics, Steadiness, Targets,
};
use half::f16;
use image::GrayImage;
use proptest::prelude::*;
use proptest::sample::select;

use crate::common::{generate_random_pattern, generate_spiral, get_gpu, load_camera_crop, to_view};
use crate::missing_data::{generate_equality_cases, list_equality_options};
use crate::strategies::{create_seeded_config, generate_options};

pub struct TestDevice {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Pipelines,
}

/// The shared device. Without a GPU, the test is skipped.
pub fn get_test_device() -> Option<&'static TestDevice> {
    static DEVICE: LazyLock<TestDevice> = LazyLock::new(TestDevice::new);
    get_gpu().map(|_| &*DEVICE)
}

/// The nearest `ContourPixel::direction` at or below an angle.
fn quantize_direction(radians: f32) -> u16 {
    (f64::from(radians) / std::f64::consts::PI * 65_536.0 + 0.01) as u16
}

fn extract_on_cpu(image: ImageView, options: Options) -> Contours {
    Extractor::new(options).unwrap().extract(image).unwrap()
}

impl TestDevice {
    fn new() -> Self {
        let (device, queue) =
            pollster::block_on(Gpu::adapters()[0].request_device(&Default::default())).unwrap();
        Self { pipelines: Pipelines::new(&device).unwrap(), device, queue }
    }

    pub fn create_recorder(&self, width: u32, height: u32) -> Recorder {
        Recorder::new(&self.pipelines, width, height).unwrap()
    }

    fn create_encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    fn submit_and_wait(&self, encoder: wgpu::CommandEncoder) {
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }

    fn create_texture(
        &self,
        [width, height]: [u32; 2],
        format: TextureFormat,
        usage: TextureUsages,
        bytes: &[u8],
    ) -> wgpu::Texture {
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        self.device.create_texture_with_data(&self.queue, &descriptor, Default::default(), bytes)
    }

    pub fn upload_input(
        &self,
        size: [u32; 2],
        format: TextureFormat,
        bytes: &[u8],
    ) -> wgpu::Texture {
        self.create_texture(size, format, TextureUsages::TEXTURE_BINDING, bytes)
    }

    fn upload_grey(&self, image: &GrayImage) -> wgpu::Texture {
        self.upload_input(image.dimensions().into(), TextureFormat::R8Unorm, image)
    }

    /// Records every frame before a single submit.
    fn run_frames(
        &self,
        recorder: &mut Recorder,
        frames: &[(wgpu::Texture, Options)],
    ) -> Vec<Targets> {
        let mut encoder = self.create_encoder();
        let mut outputs = Vec::new();
        for (input, options) in frames {
            let targets = Targets::new(&self.device, input.width(), input.height()).unwrap();
            recorder.record(&mut encoder, input, &targets, options).unwrap();
            outputs.push(targets);
        }
        self.queue.submit([encoder.finish()]);
        outputs
    }

    pub fn run_frame(
        &self,
        recorder: &mut Recorder,
        input: &wgpu::Texture,
        options: Options,
    ) -> Targets {
        self.run_frames(recorder, &[(input.clone(), options)]).remove(0)
    }

    fn read_back(
        &self,
        size: u64,
        record_copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Vec<u8> {
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let mut encoder = self.create_encoder();
        record_copy(&mut encoder, &buffer);
        let (sender, receiver) = std::sync::mpsc::channel();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| {
            sender.send(result).unwrap();
        });
        self.submit_and_wait(encoder);
        receiver.recv().unwrap().unwrap();
        buffer.get_mapped_range(..).unwrap().to_vec()
    }

    fn read_buffer<T: bytemuck::Pod>(&self, source: &wgpu::Buffer) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&self.read_back(source.size(), |encoder, destination| {
            encoder.copy_buffer_to_buffer(source, 0, destination, 0, None);
        }))
    }

    fn read_texels(&self, texture: &wgpu::Texture) -> Vec<[u8; 4]> {
        let row_size = 4 * texture.width();
        let pitch = row_size.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = self.read_back((pitch * texture.height()).into(), |encoder, buffer| {
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
            let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        });
        let rows = bytes.chunks(pitch as usize);
        rows.flat_map(|row| row[..row_size as usize].as_chunks().0).copied().collect()
    }

    /// Compares all three outputs with the CPU's result.
    #[track_caller]
    pub fn assert_targets_match(&self, targets: &Targets, expected: &Contours) {
        let arguments = self.read_buffer::<u32>(&targets.draw_arguments);
        assert_eq!(arguments, [4, expected.count() as u32, 0, 0]);

        let entries = self.read_buffer::<ContourPixel>(&targets.pixels);
        for (&actual, pixel) in entries.iter().zip(expected.pixels()) {
            let expected_entry = ContourPixel {
                position: pixel.position,
                pixel: [pixel.x as u16, pixel.y as u16],
                strength: (pixel.strength * 32_768.0) as u16,
                direction: quantize_direction(pixel.direction),
            };
            assert_eq!(actual, expected_entry);
        }

        let rasters =
            expected.to_raster(Raster::Binary).into_iter().zip(expected.to_raster(Raster::Soft));
        let mut expected_texels: Vec<_> =
            rasters.map(|(binary, soft)| [binary, soft, 0, binary]).collect();
        for pixel in expected.candidates() {
            let index = pixel.y as usize * expected.width() + pixel.x as usize;
            expected_texels[index][2] = (quantize_direction(pixel.direction) >> 8) as u8;
        }
        let texels = self.read_texels(&targets.texture);
        assert_eq!(texels.len(), expected_texels.len());
        for (index, texel) in texels.into_iter().enumerate() {
            assert_eq!(texel, expected_texels[index], "texel {index}");
        }
    }
}

const FORMATS: &[TextureFormat] = &[
    TextureFormat::Rgba8Unorm,
    TextureFormat::Bgra8Unorm,
    TextureFormat::Rgba8UnormSrgb,
    TextureFormat::Bgra8UnormSrgb,
    TextureFormat::R8Unorm,
    TextureFormat::Rgba16Float,
    TextureFormat::Rgba32Float,
    TextureFormat::R16Float,
    TextureFormat::R32Float,
];

#[derive(Debug)]
struct TextureSpec {
    size: [usize; 2],
    seed: u64,
    /// Multiplies float colour samples.
    gain: f64,
    /// Adds translucent pixels, and NaNs to float formats.
    has_invalid_pixels: bool,
}

prop_compose! {
    fn generate_texture_specs()(
        size in [1..150_usize, 1..150],
        seed in any::<u64>(),
        gain in select(&[1.0, -37.0, 1e-3][..]),
        has_invalid_pixels in any::<bool>(),
    ) -> TextureSpec {
        TextureSpec { size, seed, gain, has_invalid_pixels }
    }
}

impl TextureSpec {
    /// Interleaved samples. `map_colour` receives the colour samples, which are from 0 to 1.
    fn generate_samples(&self, layout: Layout, map_colour: impl Fn(f64) -> f64) -> Vec<f64> {
        let [width, height] = self.size;
        let planes: Vec<_> = (0..layout.channels() as u64)
            .map(|channel| generate_random_pattern(width, height, self.seed ^ channel))
            .collect();
        let compute_sample = |index: usize| {
            let channel = index % planes.len();
            let value = planes[channel][index / planes.len()];
            match channel {
                3 if self.has_invalid_pixels => (4.0 * value).min(1.0),
                3 => 1.0,
                _ => map_colour(value),
            }
        };
        (0..planes.len() * width * height).map(compute_sample).collect()
    }

    /// The texture's bytes, and the result of `extractor` on the same samples.
    fn generate_case(
        &self,
        format: TextureFormat,
        extractor: &mut Extractor,
    ) -> (Vec<u8>, Contours) {
        use TextureFormat::*;
        let [width, height] = self.size;
        let layout = match format {
            R8Unorm | R16Float | R32Float => Layout::Grey,
            Bgra8Unorm | Bgra8UnormSrgb => Layout::Bgra,
            _ => Layout::Rgba,
        };
        if !matches!(format, R16Float | Rgba16Float | R32Float | Rgba32Float) {
            let samples = self.generate_samples(layout, |value| value);
            let bytes: Vec<_> = samples.iter().map(|value| (255.0 * value) as u8).collect();
            let image = ImageView::new(&bytes, width, height, layout).unwrap();
            let contours = extractor.extract(image).unwrap();
            return (bytes, contours);
        }
        let samples = self.generate_samples(layout, |value| {
            let is_nan = self.has_invalid_pixels && (0.2..0.22).contains(&value);
            if is_nan { f64::NAN } else { self.gain * (value - 0.1) }
        });
        let mut floats: Vec<_> = samples.iter().map(|&value| value as f32).collect();
        let mut bytes = bytemuck::pod_collect_to_vec(&floats);
        if matches!(format, R16Float | Rgba16Float) {
            let halves: Vec<_> = floats.iter().copied().map(f16::from_f32).collect();
            floats = halves.iter().copied().map(f16::to_f32).collect();
            bytes = bytemuck::pod_collect_to_vec(&halves);
        }
        let image = ImageView::new(&floats, width, height, layout).unwrap();
        (bytes, extractor.extract(image).unwrap())
    }
}

#[test]
fn every_format_matches_cpu() {
    let Some(device) = get_test_device() else { return };
    let recorder = RefCell::new(device.create_recorder(1, 1));
    let statistics = select(&[Statistics::PerFrame, Statistics::PerFrame, Statistics::Fixed][..]);
    let cases = (select(FORMATS), generate_texture_specs(), generate_options(), statistics);
    proptest!(create_seeded_config(250), |((format, spec, options, statistics) in cases)| {
        let options = Options { candidates: Candidates::Canny, close_gaps: false, ..options };
        let steadiness = Steadiness { statistics, white: 0.4 };
        let mut extractor = Extractor::new(options).unwrap();
        extractor.set_steadiness(steadiness).unwrap();
        let (bytes, expected) = spec.generate_case(format, &mut extractor);

        let mut recorder = recorder.borrow_mut();
        recorder.set_steadiness(steadiness).unwrap();
        let input = device.upload_input(spec.size.map(|side| side as u32), format, &bytes);
        device.assert_targets_match(&device.run_frame(&mut recorder, &input, options), &expected);
    });
}

#[test]
fn missing_data_matches_cpu() {
    let Some(device) = get_test_device() else { return };
    let mut recorder = device.create_recorder(1, 1);
    for image in generate_equality_cases() {
        let size = image.size.map(|side| side as u32);
        let bytes = bytemuck::cast_slice(&image.samples);
        let input = device.upload_input(size, TextureFormat::R32Float, bytes);
        for options in list_equality_options() {
            let expected = extract_on_cpu(image.to_view(), options);
            device
                .assert_targets_match(&device.run_frame(&mut recorder, &input, options), &expected);
        }
    }
}

#[test]
fn set_uses_alpha_switches_compositing() {
    let Some(device) = get_test_device() else { return };
    let options = Options::default();
    let spec = TextureSpec { size: [96, 80], seed: 1, gain: 1.0, has_invalid_pixels: true };
    let extract_bytes = |spec: &TextureSpec| {
        spec.generate_case(TextureFormat::Rgba8Unorm, &mut Extractor::new(options).unwrap())
    };
    let (bytes, composited) = extract_bytes(&spec);
    let (_, opaque) = extract_bytes(&TextureSpec { has_invalid_pixels: false, ..spec });
    assert!(composited != opaque, "alpha must affect the test image's contours");

    let input = device.upload_input([96, 80], TextureFormat::Rgba8Unorm, &bytes);
    let mut recorder = device.create_recorder(96, 80);
    for (uses_alpha, expected) in [(false, &opaque), (true, &composited)] {
        recorder.set_uses_alpha(uses_alpha);
        device.assert_targets_match(&device.run_frame(&mut recorder, &input, options), expected);
    }
}

#[test]
fn set_weights_applies_to_the_current_and_later_options() {
    let Some(device) = get_test_device() else { return };
    let text = Weights::default().to_string();
    let (other_rows, _) = text.rsplit_once("output_bias").unwrap();
    let weights: Weights = format!("{other_rows}output_bias 500000").parse().unwrap();
    let image = load_camera_crop(120, 90);
    let input = device.upload_grey(&image);
    let fused = Options { method: Method::Fused, ..Options::default() };

    let mut recorder = device.create_recorder(120, 90);
    let targets = device.run_frame(&mut recorder, &input, fused);
    device.assert_targets_match(&targets, &extract_on_cpu(to_view(&image), fused));
    recorder.set_weights(weights.clone());
    for options in [fused, Options { sigma: 1.5, ..fused }] {
        let mut extractor = Extractor::new(options).unwrap();
        let built_in = extractor.extract(to_view(&image)).unwrap();
        extractor.set_weights(weights.clone());
        let expected = extractor.extract(to_view(&image)).unwrap();
        assert!(expected != built_in, "the weights must affect the contours");
        device.assert_targets_match(&device.run_frame(&mut recorder, &input, options), &expected);
    }
}

/// The spirals also test hysteresis along a single long path.
#[test]
fn recordings_in_one_submit_keep_their_sizes_and_options() {
    let Some(device) = get_test_device() else { return };
    let defaults = Options::default();
    let mut frames = vec![
        (load_camera_crop(300, 200), defaults),
        (generate_spiral(1400), defaults),
        (generate_spiral(900), Options { method: Method::Canny, ..defaults }),
    ];
    for index in 0..12 {
        let high = 0.1 + 0.02 * f64::from(index);
        let options = Options { high, mask_side: 3 + index / 2 * 2, ..defaults };
        frames.push((load_camera_crop(90 + index, 80), options));
    }
    let inputs: Vec<_> =
        frames.iter().map(|(image, options)| (device.upload_grey(image), *options)).collect();
    let outputs = device.run_frames(&mut device.create_recorder(300, 200), &inputs);
    for (targets, (image, options)) in outputs.iter().zip(&frames) {
        device.assert_targets_match(targets, &extract_on_cpu(to_view(image), *options));
    }
}

#[test]
fn temporal_statistics_match_on_every_backend() {
    let Some(device) = get_test_device() else { return };
    let options = Options::default();
    let frames = crate::video::generate_eventful_frames();
    let views: Vec<_> = frames.iter().map(to_view).collect();
    let inputs: Vec<_> = frames.iter().map(|frame| (device.upload_grey(frame), options)).collect();
    let mut recorder = device.create_recorder(256, 200);
    for statistics in [Statistics::Smoothed(3), Statistics::Fixed] {
        let extract_frames = |mut extractor: Extractor| {
            extractor.set_steadiness(statistics).unwrap();
            extractor.extract_all(&views).unwrap()
        };
        let on_cpu = extract_frames(Extractor::new(options).unwrap());
        let on_gpu = extract_frames(Extractor::on_gpu(options, get_gpu().unwrap()).unwrap());
        assert!(on_cpu[2].count() > 1000);
        assert!(on_cpu == on_gpu, "{statistics:?}");
        recorder.set_steadiness(statistics).unwrap();
        for (targets, expected) in device.run_frames(&mut recorder, &inputs).iter().zip(&on_cpu) {
            device.assert_targets_match(targets, expected);
        }
    }
}

#[track_caller]
fn assert_unsuitable<T: std::fmt::Debug>(result: Result<T, Error>, expected_text: &str) {
    let error = result.unwrap_err();
    assert!(matches!(error, Error::Unsuitable { .. }), "{error:?}");
    assert!(error.to_string().contains(expected_text), "{error}");
}

#[test]
fn rejects_invalid_formats_usages_and_options() {
    use TextureFormat::{R32Float, Rgba8Uint, Rgba8Unorm};
    let Some(device) = get_test_device() else { return };
    let create = |side, format, usage| device.create_texture([side; 2], format, usage, &[0; 1024]);
    let sampled = TextureUsages::TEXTURE_BINDING;
    let storage = TextureUsages::STORAGE_BINDING;
    let input = create(8, Rgba8Unorm, sampled);
    let targets = Targets::new(&device.device, 8, 8).unwrap();
    let defaults = Options::default();
    let mut recorder = device.create_recorder(8, 8);
    let mut encoder = device.create_encoder();

    for (input, expected_text) in [
        (create(8, Rgba8Uint, sampled), "got Rgba8Uint"),
        (create(8, Rgba8Unorm, storage), "TEXTURE_BINDING"),
        (create(9, Rgba8Unorm, sampled), "the input's size, 9×9; got 8×8"),
        (targets.texture.clone(), "a separate texture"),
    ] {
        assert_unsuitable(
            recorder.record(&mut encoder, &input, &targets, &defaults),
            expected_text,
        );
    }
    let with_texture = |texture| Targets { texture, ..targets.clone() };
    let pixels = Targets::new(&device.device, 2, 2).unwrap().pixels;
    for (targets, expected_text) in [
        (with_texture(create(8, R32Float, storage)), "Rgba8Unorm; got R32Float"),
        (with_texture(create(8, Rgba8Unorm, sampled)), "STORAGE_BINDING"),
        (Targets { pixels, ..targets.clone() }, "targets.pixels needs at least 1024 bytes; got 64"),
    ] {
        assert_unsuitable(
            recorder.record(&mut encoder, &input, &targets, &defaults),
            expected_text,
        );
    }
    for (options, expected_text) in [
        (Options { candidates: Candidates::Gabor, ..defaults }, "got candidates = Gabor"),
        (Options { close_gaps: true, ..defaults }, "close_gaps = true"),
    ] {
        assert_unsuitable(recorder.record(&mut encoder, &input, &targets, &options), expected_text);
    }
    // wgpu would panic here if a rejected resource had reached the encoder.
    device.submit_and_wait(encoder);
}

#[test]
fn rejects_sizes_outside_the_device_limits() {
    let Some(device) = get_test_device() else { return };
    for [width, height] in [[0, 8], [8193, 8], [4096, 4096]] {
        let expected_text = format!("got {width}×{height}");
        assert_unsuitable(Recorder::new(&device.pipelines, width, height), &expected_text);
        assert_unsuitable(Targets::new(&device.device, width, height), &expected_text);
    }
}

#[test]
fn frames_allocate_no_buffers_or_textures() {
    let Some(_) = get_gpu() else { return };
    // Other tests would change the shared device's counters.
    let device = TestDevice::new();
    let input = device.upload_grey(&load_camera_crop(64, 64));
    let targets = Targets::new(&device.device, 64, 64).unwrap();
    let mut recorder = device.create_recorder(100, 100);
    let count_resources = || {
        let counters = device.device.get_internal_counters().hal;
        [counters.buffers.read(), counters.textures.read()]
    };
    assert!(count_resources()[0] > 10, "wgpu's counters must be enabled");
    let mut counts_after_first_frame = None;
    for index in 0..30 {
        let sigma = 1.0 + 0.1 * f64::from(index);
        let options = Options { sigma, bins: 4 + index % 7 * 2, ..Options::default() };
        let mut encoder = device.create_encoder();
        let counts_before = count_resources();
        recorder.record(&mut encoder, &input, &targets, &options).unwrap();
        assert_eq!(count_resources(), counts_before);
        device.submit_and_wait(encoder);
        assert_eq!(count_resources(), *counts_after_first_frame.get_or_insert(count_resources()));
    }
}
