//! Opens an adapter, and converts the errors that wgpu reports through callbacks into results.

use std::sync::{Arc, OnceLock};

use wgpu::{Adapter, AdapterInfo, DeviceType};

use super::pipelines::Pipelines;
use crate::base::error::{Error, Result};

/// An open GPU with its shaders. Clones share it.
#[derive(Debug, Clone)]
pub struct Gpu {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) pipelines: Pipelines,
    info: AdapterInfo,
    /// The first uncaptured error or device loss. wgpu's default handler would panic.
    first_error: Arc<OnceLock<String>>,
}

impl Gpu {
    /// The adapters that can run the shaders: discrete GPUs first, and software last.
    pub fn adapters() -> Vec<Adapter> {
        if wgpu::Instance::enabled_backend_features().is_empty() {
            return Vec::new();
        }
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        adapters.retain(|adapter| wgpu::Limits::default().check_limits(&adapter.limits()));
        adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        });
        adapters
    }

    /// Opens the first of [`Gpu::adapters`], which may be a software one.
    ///
    /// # Errors
    ///
    /// [`Error::NoAdapter`] if there is none, and those of [`Gpu::open`].
    pub fn new() -> Result<Self> {
        Self::open(Self::adapters().first().ok_or(Error::NoAdapter)?)
    }

    /// Opens an adapter with wgpu's default limits.
    ///
    /// # Errors
    ///
    /// [`Error::Gpu`] if the adapter cannot create the device.
    pub fn open(adapter: &Adapter) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("gestalt"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(Error::from_gpu)?;
        let first_error = Arc::new(OnceLock::new());
        let slot = Arc::clone(&first_error);
        device.on_uncaptured_error(Arc::new(move |error| _ = slot.set(error.to_string())));
        let slot = Arc::clone(&first_error);
        device.set_device_lost_callback(move |_, cause| {
            _ = slot.set(format!("the device was lost. {cause}"));
        });
        let pipelines = Pipelines::new(&device)?;
        let gpu = Self { device, queue, pipelines, info: adapter.get_info(), first_error };
        gpu.check_errors()?;
        Ok(gpu)
    }

    /// The adapter's name, kind and driver.
    pub fn info(&self) -> &AdapterInfo {
        &self.info
    }

    /// Whether the shaders run on the CPU, as with Mesa's lavapipe. That gives the right results,
    /// far more slowly than the CPU backend.
    pub fn is_software(&self) -> bool {
        self.info.device_type == DeviceType::Cpu
    }

    /// The shaders, for a [`Recorder`](crate::Recorder) on this device.
    pub fn pipelines(&self) -> &Pipelines {
        &self.pipelines
    }

    /// The wgpu device.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The device's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// Fails if the device has ever reported an error, since its later results are undefined.
    fn check_errors(&self) -> Result<()> {
        self.first_error.get().map_or(Ok(()), |cause| Err(Error::from_gpu(cause)))
    }

    /// Submits the commands, waits, and passes the first `size` bytes of `buffer` to `read`.
    pub(super) fn submit_and_read<R>(
        &self,
        encoder: wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
        size: usize,
        read: impl FnOnce(&[u8]) -> R,
    ) -> Result<R> {
        let commands = encoder.finish();
        self.check_errors()?;
        let submission_index = self.queue.submit([commands]);
        let poll_type = wgpu::PollType::Wait { submission_index, timeout: None };
        let slice = self.map_buffer(buffer, size, wgpu::MapMode::Read, poll_type)?;
        let result = read(&slice.get_mapped_range().map_err(Error::from_gpu)?);
        buffer.unmap();
        Ok(result)
    }

    /// Passes the first `size` bytes of `buffer` to `write`. No submission may be using it.
    pub(super) fn write_mapped(
        &self,
        buffer: &wgpu::Buffer,
        size: usize,
        write: impl FnOnce(wgpu::WriteOnly<[u8]>),
    ) -> Result<()> {
        let slice = self.map_buffer(buffer, size, wgpu::MapMode::Write, wgpu::PollType::Poll)?;
        write(slice.get_mapped_range_mut().map_err(Error::from_gpu)?.slice(..));
        buffer.unmap();
        Ok(())
    }

    fn map_buffer<'b>(
        &self,
        buffer: &'b wgpu::Buffer,
        size: usize,
        mode: wgpu::MapMode,
        poll_type: wgpu::PollType,
    ) -> Result<wgpu::BufferSlice<'b>> {
        self.check_errors()?;
        let slice = buffer.slice(..size as u64);
        let (sender, receiver) = std::sync::mpsc::channel();
        slice.map_async(mode, move |result| _ = sender.send(result));
        let poll_result = self.device.poll(poll_type);
        self.check_errors()?;
        poll_result.map_err(Error::from_gpu)?;
        // The callback may run in another thread's poll.
        let map_result = receiver.recv().map_err(Error::from_gpu)?;
        self.check_errors()?;
        map_result.map_err(Error::from_gpu)?;
        Ok(slice)
    }
}
