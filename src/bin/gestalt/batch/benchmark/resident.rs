//! The GPU-resident workload: a `Recorder`, from a texture to a texture.

use anyhow::Result;
use gestalt_contours::wgpu::util::DeviceExt;
use gestalt_contours::{Error, Gpu, Options, Recorder, Targets, Timings, wgpu};

use super::measurement::Workload;
use crate::detectors::contours::ContourAdapter;
use crate::io::decode::DecodedImage;

struct Frame {
    input: wgpu::Texture,
    /// Frames of the same size share their targets.
    targets: Targets,
}

pub struct ResidentWorkload<'a> {
    gpu: &'a Gpu,
    options: Options,
    recorder: Recorder,
    frames: Vec<Frame>,
}

impl<'a> ResidentWorkload<'a> {
    pub fn new(gpu: &'a Gpu, adapter: &ContourAdapter, images: &[DecodedImage]) -> Result<Self> {
        let mut frames: Vec<Frame> = Vec::new();
        for image in images {
            let size = wgpu::Extent3d {
                width: image.width as u32,
                height: image.height as u32,
                depth_or_array_layers: 1,
            };
            // `Targets::new` checks the size against the device's limits, so it runs first.
            let targets = match frames.iter().find(|frame| frame.input.size() == size) {
                Some(frame) => frame.targets.clone(),
                None => Targets::new(gpu.device(), size.width, size.height)?,
            };
            frames.push(Frame { input: upload_texture(gpu, image, size)?, targets });
        }
        let mut recorder = Recorder::new(gpu.pipelines(), 1, 1)?;
        if let Some(weights) = &adapter.weights {
            recorder.set_weights(weights.clone());
        }
        Ok(Self { gpu, options: adapter.options, recorder, frames })
    }
}

fn upload_texture(gpu: &Gpu, image: &DecodedImage, size: wgpu::Extent3d) -> Result<wgpu::Texture> {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    let add_alpha = |[red, green, blue]: [u8; 3]| [red, green, blue, u8::MAX];
    let rgba: Vec<u8> = image.as_view()?.to_rgb8()?.into_iter().flat_map(add_alpha).collect();
    Ok(gpu.device().create_texture_with_data(gpu.queue(), &descriptor, Default::default(), &rgba))
}

impl Workload for ResidentWorkload<'_> {
    fn image_count(&self) -> usize {
        self.frames.len()
    }

    fn run_pass(&mut self) -> Result<(), Error> {
        let device = self.gpu.device();
        for Frame { input, targets } in &self.frames {
            let mut encoder = device.create_command_encoder(&Default::default());
            self.recorder.record(&mut encoder, input, targets, &self.options)?;
            self.gpu.queue().submit([encoder.finish()]);
        }
        let poll_result = device.poll(wgpu::PollType::wait_indefinitely());
        poll_result.map(drop).map_err(|error| Error::Gpu(error.to_string()))
    }

    fn profile_image(&mut self, index: usize) -> Result<Timings, Error> {
        let Frame { input, targets } = &self.frames[index];
        self.recorder.profile(self.gpu, input, targets, &self.options)
    }
}
