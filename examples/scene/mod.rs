//! A small renderer that outlines its own frame. Both examples use it.

use gestalt_contours::wgpu::{self, PrimitiveTopology, TextureFormat, TextureUsages};
use gestalt_contours::{ContourPixel, Options, Pipelines, Recorder, Result, Statistics, Targets};

const COLOUR_FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
const CLEAR_COLOUR: wgpu::Color = wgpu::Color { r: 0.85, g: 0.93, b: 1.0, a: 1.0 };
/// Two triangles for each cell of scene.wgsl's `GRID_SIZE` × `GRID_SIZE` grid.
const VERTICES_PER_OBJECT: u32 = 64 * 64 * 6;
const OBJECT_COUNT: u32 = 4;
/// Thresholds follow a moving average over this many frames, which suppresses flicker.
const SMOOTHING_FRAMES: u16 = 30;

/// The inputs that may change with every frame.
#[derive(Default)]
pub struct FrameSettings {
    pub elapsed_seconds: f32,
    /// Draws the contours on white.
    pub hides_scene: bool,
    pub options: Options,
}

/// `Uniforms` in scene.wgsl.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Uniforms {
    size: [f32; 2],
    elapsed_seconds: f32,
    white_fraction: f32,
}

/// The resources that depend on the frame's size.
struct FrameResources {
    colour: wgpu::Texture,
    depth: wgpu::Texture,
    contours: Targets,
}

impl FrameResources {
    fn new(device: &wgpu::Device, size @ [width, height]: [u32; 2]) -> Result<Self> {
        Ok(Self {
            colour: create_attachment(device, size, COLOUR_FORMAT, TextureUsages::TEXTURE_BINDING),
            depth: create_attachment(device, size, DEPTH_FORMAT, TextureUsages::empty()),
            contours: Targets::new(device, width, height)?,
        })
    }
}

pub struct Renderer {
    device: wgpu::Device,
    uniform_buffer: wgpu::Buffer,
    scene_pipeline: wgpu::RenderPipeline,
    background_pipeline: wgpu::RenderPipeline,
    stroke_pipeline: wgpu::RenderPipeline,
    recorder: Recorder,
    /// Kept from the previous frame.
    resources: Option<FrameResources>,
}

impl Renderer {
    pub fn new(device: &wgpu::Device, output_format: TextureFormat) -> Result<Self> {
        let module = device.create_shader_module(wgpu::include_wgsl!("scene.wgsl"));
        let background = PipelineSpec {
            vertex_entry_point: "cover_viewport",
            fragment_entry_point: "shade_background",
            topology: PrimitiveTopology::TriangleStrip,
            vertex_buffers: &[],
            format: output_format,
            has_depth: false,
        };
        let stroke = PipelineSpec {
            vertex_entry_point: "expand_stroke",
            fragment_entry_point: "shade_stroke",
            vertex_buffers: &[Some(ContourPixel::LAYOUT)],
            ..background
        };
        let scene = PipelineSpec {
            vertex_entry_point: "generate_surface",
            fragment_entry_point: "shade_surface",
            topology: PrimitiveTopology::TriangleList,
            vertex_buffers: &[],
            format: COLOUR_FORMAT,
            has_depth: true,
        };
        // The recorder grows its buffers to the size of the first frame.
        let mut recorder = Recorder::new(&Pipelines::new(device)?, 1, 1)?;
        recorder.set_steadiness(Statistics::Smoothed(SMOOTHING_FRAMES))?;
        Ok(Self {
            device: device.clone(),
            uniform_buffer: device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: size_of::<Uniforms>() as u64,
                usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
            scene_pipeline: scene.create_pipeline(device, &module),
            background_pipeline: background.create_pipeline(device, &module),
            stroke_pipeline: stroke.create_pipeline(device, &module),
            recorder,
            resources: None,
        })
    }

    /// Renders the scene, extracts its contours and composites them, all in `encoder`.
    pub fn draw_frame(
        &mut self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        output: &wgpu::Texture,
        settings: &FrameSettings,
    ) -> Result<()> {
        let size = [output.width(), output.height()];
        let resources = match self.resources.take() {
            Some(resources) if resources.colour.size() == output.size() => resources,
            _ => FrameResources::new(&self.device, size)?,
        };
        let uniforms = Uniforms {
            size: size.map(|length| length as f32),
            elapsed_seconds: settings.elapsed_seconds,
            white_fraction: settings.hides_scene.into(),
        };
        queue.write_buffer(&self.uniform_buffer, 0, bytemuck::bytes_of(&uniforms));

        self.draw_scene(encoder, &resources);
        self.recorder.record(encoder, &resources.colour, &resources.contours, &settings.options)?;
        self.composite_contours(encoder, &resources, output);
        self.resources = Some(resources);
        Ok(())
    }

    fn draw_scene(&self, encoder: &mut wgpu::CommandEncoder, resources: &FrameResources) {
        let mut pass = begin_pass(encoder, &resources.colour, Some(&resources.depth));
        self.bind_pipeline(&mut pass, &self.scene_pipeline, None);
        pass.draw(0..VERTICES_PER_OBJECT, 0..OBJECT_COUNT);
    }

    fn composite_contours(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        resources: &FrameResources,
        output: &wgpu::Texture,
    ) {
        let mut pass = begin_pass(encoder, output, None);
        self.bind_pipeline(&mut pass, &self.background_pipeline, Some(&resources.colour));
        pass.draw(0..4, 0..1);
        self.bind_pipeline(&mut pass, &self.stroke_pipeline, None);
        pass.set_vertex_buffer(0, resources.contours.pixels.slice(..));
        pass.draw_indirect(&resources.contours.draw_arguments, 0);
    }

    /// Binds the uniforms as group 0, and `texture` as group 1.
    fn bind_pipeline(
        &self,
        pass: &mut wgpu::RenderPass,
        pipeline: &wgpu::RenderPipeline,
        texture: Option<&wgpu::Texture>,
    ) {
        pass.set_pipeline(pipeline);
        let mut bind_resource = |group: u32, resource: wgpu::BindingResource| {
            let bind_group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(group),
                entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
            });
            pass.set_bind_group(group, &bind_group, &[]);
        };
        bind_resource(0, self.uniform_buffer.as_entire_binding());
        if let Some(texture) = texture {
            let view = texture.create_view(&Default::default());
            bind_resource(1, wgpu::BindingResource::TextureView(&view));
        }
    }
}

/// The fields in which the three render pipelines differ.
struct PipelineSpec<'a> {
    vertex_entry_point: &'a str,
    fragment_entry_point: &'a str,
    topology: PrimitiveTopology,
    vertex_buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    format: TextureFormat,
    has_depth: bool,
}

impl PipelineSpec<'_> {
    fn create_pipeline(
        &self,
        device: &wgpu::Device,
        module: &wgpu::ShaderModule,
    ) -> wgpu::RenderPipeline {
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.vertex_entry_point),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(self.vertex_entry_point),
                compilation_options: Default::default(),
                buffers: self.vertex_buffers,
            },
            primitive: wgpu::PrimitiveState { topology: self.topology, ..Default::default() },
            depth_stencil: self.has_depth.then(|| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Less),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(self.fragment_entry_point),
                compilation_options: Default::default(),
                targets: &[Some(self.format.into())],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// A texture with `RENDER_ATTACHMENT` in addition to `usage`.
pub fn create_attachment(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

/// Clears both attachments.
fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colour: &wgpu::Texture,
    depth: Option<&wgpu::Texture>,
) -> wgpu::RenderPass<'a> {
    let colour_view = colour.create_view(&Default::default());
    let depth_view = depth.map(|depth| depth.create_view(&Default::default()));
    let colour_ops =
        wgpu::Operations { load: wgpu::LoadOp::Clear(CLEAR_COLOUR), store: wgpu::StoreOp::Store };
    let depth_ops =
        wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &colour_view,
            depth_slice: None,
            resolve_target: None,
            ops: colour_ops,
        })],
        depth_stencil_attachment: depth_view.as_ref().map(|view| {
            wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(depth_ops),
                stencil_ops: None,
            }
        }),
        ..Default::default()
    })
}
