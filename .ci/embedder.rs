//! Extracts a square's contours on a default device, using only the re-exported wgpu.

use gestalt_contours::wgpu::util::DeviceExt;
use gestalt_contours::{
    Extractor, Gpu, ImageView, Layout, Options, Pipelines, Recorder, Targets, wgpu,
};

const SIDE: u32 = 64;
/// The byte offset of the instance count in `Targets::draw_arguments`.
const INSTANCE_COUNT_OFFSET: u64 = 4;

fn generate_square() -> Vec<u8> {
    let is_inside = |coordinate: u32| (16..48).contains(&coordinate);
    (0..SIDE * SIDE)
        .map(|index| 200 * u8::from(is_inside(index % SIDE) && is_inside(index / SIDE)))
        .collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let samples = generate_square();
    let adapter = &Gpu::adapters()[0];
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::R8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    let input = device.create_texture_with_data(&queue, &descriptor, Default::default(), &samples);
    let readback = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4,
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });

    let options = Options::default();
    let targets = Targets::new(&device, SIDE, SIDE)?;
    let mut recorder = Recorder::new(&Pipelines::new(&device)?, SIDE, SIDE)?;
    let mut encoder = device.create_command_encoder(&Default::default());
    recorder.record(&mut encoder, &input, &targets, &options)?;
    encoder.copy_buffer_to_buffer(&targets.draw_arguments, INSTANCE_COUNT_OFFSET, &readback, 0, 4);
    encoder.map_buffer_on_submit(&readback, wgpu::MapMode::Read, .., drop);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let actual = u32::from_le_bytes(readback.get_mapped_range(..)?[..].try_into()?);

    let image = ImageView::new(&samples, SIDE as usize, SIDE as usize, Layout::Grey)?;
    let expected = Extractor::new(options)?.extract(image)?.count();
    assert!(expected > 100, "the CPU found only {expected} contour pixels");
    assert_eq!(actual as usize, expected);
    println!("the embedder and the CPU both found {expected} contour pixels");
    Ok(())
}
