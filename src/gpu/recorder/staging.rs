//! A pool of mapped buffers, from which each recording copies its own uniform and tables.
//!
//! With `Queue::write_buffer`, every recording before a submit would read the last write. wgpu's
//! `StagingBelt` creates its buffers on first use, which would allocate during the first frames.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};

use crate::base::error::{Error, Result};
use crate::gpu::resources::UPLOAD_USAGE;

/// The number of recordings that can be pending or running before the pool grows.
const INITIAL_BUFFER_COUNT: usize = 8;

/// A buffer is mapped again, and returns to the pool, when the device has run its recording.
#[derive(Debug)]
pub struct Staging {
    buffer_size: usize,
    /// The mutex only makes the type `Sync`.
    free_buffers: Mutex<Receiver<wgpu::Buffer>>,
    sender: Sender<wgpu::Buffer>,
}

impl Staging {
    pub fn new(device: &wgpu::Device, buffer_size: usize) -> Self {
        let (sender, receiver) = channel();
        for _ in 0..INITIAL_BUFFER_COUNT {
            _ = sender.send(create_mapped_buffer(device, buffer_size));
        }
        Self { buffer_size, free_buffers: Mutex::new(receiver), sender }
    }

    /// A buffer that holds the concatenation of `parts`, for `encoder` to copy from.
    pub fn stage_parts(
        &mut self,
        device: &wgpu::Device,
        encoder: &wgpu::CommandEncoder,
        parts: &[&[u8]],
    ) -> Result<wgpu::Buffer> {
        let free_buffer = self.free_buffers.get_mut().ok().and_then(|free| free.try_recv().ok());
        let buffer = free_buffer.unwrap_or_else(|| create_mapped_buffer(device, self.buffer_size));
        let mut view = buffer.get_mapped_range_mut(..).map_err(Error::from_gpu)?;
        let mut offset = 0;
        for part in parts {
            view.slice(offset..offset + part.len()).copy_from_slice(part);
            offset += part.len();
        }
        drop(view);
        buffer.unmap();
        let sender = self.sender.clone();
        let recycled = buffer.clone();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Write, .., move |result| {
            if result.is_ok() {
                _ = sender.send(recycled);
            }
        });
        Ok(buffer)
    }
}

fn create_mapped_buffer(device: &wgpu::Device, size: usize) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("gestalt staging"),
        size: size as u64,
        usage: UPLOAD_USAGE,
        mapped_at_creation: true,
    })
}
