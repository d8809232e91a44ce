//! Extraction from texture to texture, recorded into the caller's encoder.

mod staging;
mod targets;
mod validation;

use bytemuck::bytes_of;
use wgpu::{TextureFormat, TextureUsages};

pub use targets::Targets;

use super::bindings::ExternalResources;
use super::buffers::Workload;
use super::device::Gpu;
use super::flags::SourceFormat;
use super::limits::MAX_TABLE_BYTES;
use super::pipelines::Pipelines;
use super::records::{CONTOUR_BIT, DRAW_ARGUMENTS_BYTES};
use super::resources::{READBACK_USAGE, create_buffer, create_texture};
use super::scratch::ScratchBuffers;
use super::sequence::Sequence;
use super::tables::TableLayout;
use super::timestamps::{TIMESTAMP_BYTES, TimestampQueries, parse_timestamps};
use super::uniforms::Parameters;
use crate::base::error::Result;
use crate::base::timing::Timings;
use crate::options::contour::Options;
use crate::options::temporal::Steadiness;
use crate::plan::Plan;
use crate::plan::network::Weights;
use staging::Staging;
use targets::compute_pixel_buffer_size;
use validation::{check_image_size, check_options, get_source_format};

/// One row of RGBA texels, with each byte value.
const SRGB_CODES: [[u8; 4]; 256] = {
    let mut codes = [[0; 4]; 256];
    let mut code = 0;
    while code < codes.len() {
        codes[code] = [code as u8; 4];
        code += 1;
    }
    codes
};

/// Records extractions into your encoder. It never submits, waits or reads back.
///
/// It holds the scratch buffers for one stream of frames: 50 bytes per pixel of the largest frame,
/// or 61 with the fused method.
#[derive(Debug)]
pub struct Recorder {
    device: wgpu::Device,
    scratch: ScratchBuffers,
    staging: Staging,
    srgb_codes: wgpu::Texture,
    plan: Plan,
    steadiness: Steadiness,
    weights: Option<Weights>,
    /// Whether the next recording clears the temporal state.
    resets_state: bool,
    uses_alpha: bool,
}

impl Recorder {
    /// A recorder with buffers for frames of this size.
    ///
    /// # Errors
    ///
    /// [`Error::Unsuitable`](crate::Error::Unsuitable) if the size exceeds the device's limits.
    pub fn new(pipelines: &Pipelines, width: u32, height: u32) -> Result<Self> {
        let device = pipelines.device.clone();
        let tile = check_image_size(&device, width, height)?;
        let options = Options::default();
        let max_upload_size = size_of_val(&SRGB_CODES) + size_of::<Parameters>() + MAX_TABLE_BYTES;
        Ok(Self {
            scratch: ScratchBuffers::new(
                pipelines,
                &Workload { area: tile.area(), channel_count: 3, ..Workload::MIN },
            ),
            staging: Staging::new(&device, max_upload_size),
            srgb_codes: create_texture(
                &device,
                [SRGB_CODES.len() as u32, 1],
                TextureFormat::Rgba8UnormSrgb,
                TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
            ),
            plan: Plan::new(options, options.scale_for(tile.size[0], tile.size[1]), None),
            steadiness: Steadiness::default(),
            weights: None,
            resets_state: true,
            uses_alpha: true,
            device,
        })
    }

    /// Sets how statistics carry over between recordings, and resets the temporal state.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidOption`](crate::Error::InvalidOption) if a field is outside its range.
    pub fn set_steadiness(&mut self, steadiness: impl Into<Steadiness>) -> Result<()> {
        let steadiness = steadiness.into();
        steadiness.validate()?;
        self.steadiness = steadiness;
        self.resets_state = true;
        Ok(())
    }

    /// As [`Extractor::set_weights`](crate::Extractor::set_weights).
    pub fn set_weights(&mut self, weights: Weights) {
        self.plan = Plan::new(self.plan.options, self.plan.scale, Some(&weights));
        self.weights = Some(weights);
    }

    /// Whether the input's alpha is opacity, as it is in a file and by default. Turn this off for a
    /// render target that stores other data there.
    pub fn set_uses_alpha(&mut self, uses_alpha: bool) {
        self.uses_alpha = uses_alpha;
    }

    /// Records the extraction of `input`'s top mip level.
    ///
    /// Size and options may change from one call to the next, also before a submit. Only a frame
    /// with more pixels than any before it allocates new scratch buffers.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidOption`](crate::Error::InvalidOption) for invalid `options`, and
    /// [`Error::Unsuitable`](crate::Error::Unsuitable) for an unsupported resource, for Gabor
    /// candidates, or for `close_gaps`. Nothing is recorded then.
    pub fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        input: &wgpu::Texture,
        targets: &Targets,
        options: &Options,
    ) -> Result<()> {
        self.record_with_timestamps(encoder, input, targets, options, None)
    }

    /// Records, submits and waits. Returns the device's time in each stage, if it has timestamp
    /// queries. The recorder must have been made from `gpu`'s pipelines.
    ///
    /// # Errors
    ///
    /// Those of [`Recorder::record`], and [`Error::Gpu`](crate::Error::Gpu) if the device fails.
    pub fn profile(
        &mut self,
        gpu: &Gpu,
        input: &wgpu::Texture,
        targets: &Targets,
        options: &Options,
    ) -> Result<Timings> {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut timestamps = TimestampQueries::new(&gpu.device);
        self.record_with_timestamps(&mut encoder, input, targets, options, timestamps.as_mut())?;
        let buffer = create_buffer(&gpu.device, "gestalt profile", TIMESTAMP_BYTES, READBACK_USAGE);
        let timed_stages = timestamps
            .map(|mut queries| queries.record_readback(&mut encoder, &buffer, 0))
            .unwrap_or_default();
        gpu.submit_and_read(encoder, &buffer, TIMESTAMP_BYTES, |bytes| {
            parse_timestamps(&timed_stages, bytes, &gpu.queue)
        })
    }

    fn record_with_timestamps(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        input: &wgpu::Texture,
        targets: &Targets,
        options: &Options,
        timestamps: Option<&mut TimestampQueries>,
    ) -> Result<()> {
        check_options(options)?;
        let mut format = get_source_format(input)?;
        if !self.uses_alpha {
            format.remove(SourceFormat::HAS_ALPHA);
        }
        let tile = check_image_size(&self.device, input.width(), input.height())?;
        targets.check_for_input(input)?;

        let scale = options.scale_for(tile.size[0], tile.size[1]);
        if self.plan.options != *options || self.plan.scale != scale {
            self.plan = Plan::new(*options, scale, self.weights.as_ref());
        }
        let Self { plan, steadiness, scratch, .. } = self;
        let tables = TableLayout::new(plan);
        let sequence = Sequence::for_recording(
            plan,
            &tile,
            *steadiness,
            format,
            tables.size,
            self.resets_state,
        );
        let parameters = Parameters {
            source_format: format.bits(),
            output_bit: CONTOUR_BIT,
            ..Parameters::new(plan, tables.offsets, &tile, *steadiness, sequence.modes)
        };
        scratch.reserve(std::slice::from_ref(&sequence));

        // The sequence's uploads follow the sRGB codes.
        let parts =
            [&[SRGB_CODES.as_flattened(), bytes_of(&parameters)], &tables.parts[..]].concat();
        let staged = self.staging.stage_parts(&self.device, encoder, &parts)?;
        if format.contains(SourceFormat::IS_SRGB) {
            let row = wgpu::TexelCopyBufferInfo { buffer: &staged, layout: Default::default() };
            let texture = &self.srgb_codes;
            encoder.copy_buffer_to_texture(row, texture.as_image_copy(), texture.size());
        }
        scratch.record_uploads(encoder, &sequence, &staged, &mut (size_of_val(&SRGB_CODES) as u64));

        let pixel_buffer_size = compute_pixel_buffer_size(input.width(), input.height());
        let external = ExternalResources {
            source_texture: create_top_level_view(input),
            srgb_codes: create_top_level_view(&self.srgb_codes),
            contour_texture: create_top_level_view(&targets.texture),
            contour_pixels: bind_prefix(&targets.pixels, pixel_buffer_size),
            draw_arguments: bind_prefix(&targets.draw_arguments, DRAW_ARGUMENTS_BYTES),
        };
        scratch.record_stages(encoder, &sequence, Some(&external), timestamps);
        self.resets_state = false;
        Ok(())
    }
}

fn create_top_level_view(texture: &wgpu::Texture) -> wgpu::TextureView {
    let descriptor = wgpu::TextureViewDescriptor { mip_level_count: Some(1), ..Default::default() };
    texture.create_view(&descriptor)
}

/// The caller's buffer may exceed the maximum binding size, so only `size` bytes are bound.
fn bind_prefix(buffer: &wgpu::Buffer, size: usize) -> wgpu::BufferBinding<'_> {
    wgpu::BufferBinding { buffer, offset: 0, size: wgpu::BufferSize::new(size as u64) }
}
