//! Renders a scene off screen, outlines it in the same encoder, and saves the frame.
//!
//! `cargo run --release --example render_pipeline OUT.png`

mod scene;

use anyhow::{Context, Result};
use gestalt_contours::{Error, Gpu, wgpu};

/// A row of this width is a multiple of 256 bytes, so the copy to a buffer needs no padding.
const WIDTH: u32 = 960;
const HEIGHT: u32 = 540;
const BYTES_PER_ROW: u32 = 4 * WIDTH;

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).context("usage: render_pipeline OUT.png")?;
    let adapter = Gpu::adapters().into_iter().next().ok_or(Error::NoAdapter)?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let frame = scene::create_attachment(
        &device,
        [WIDTH, HEIGHT],
        wgpu::TextureFormat::Rgba8UnormSrgb,
        wgpu::TextureUsages::COPY_SRC,
    );
    let readback_buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (BYTES_PER_ROW * HEIGHT).into(),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });

    let mut renderer = scene::Renderer::new(&device, frame.format())?;
    let mut encoder = device.create_command_encoder(&Default::default());
    renderer.draw_frame(&queue, &mut encoder, &frame, &scene::FrameSettings::default())?;
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(BYTES_PER_ROW), ..Default::default() };
    encoder.copy_texture_to_buffer(
        frame.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &readback_buffer, layout },
        frame.size(),
    );
    encoder.map_buffer_on_submit(&readback_buffer, wgpu::MapMode::Read, .., drop);
    queue.submit([encoder.finish()]);

    device.poll(wgpu::PollType::wait_indefinitely())?;
    let pixels = readback_buffer.get_mapped_range(..)?;
    image::save_buffer(path, &pixels, WIDTH, HEIGHT, image::ColorType::Rgba8)?;
    Ok(())
}
