//! Times stages on the device.

use std::time::Duration;

use wgpu::BufferUsages;

use super::resources::create_buffer;
use super::stages::ALL_STAGES;
use crate::base::timing::Timings;

/// A start and an end timestamp.
const BYTES_PER_STAGE: usize = size_of::<[u64; 2]>();
/// The size of the resolved timestamps. No timed submission has more stages than exist.
pub const TIMESTAMP_BYTES: usize = BYTES_PER_STAGE * ALL_STAGES.len();

#[derive(Debug)]
pub struct TimestampQueries {
    query_set: wgpu::QuerySet,
    resolve_buffer: wgpu::Buffer,
    /// The stages recorded since the last [`Self::record_readback`].
    stage_names: Vec<&'static str>,
}

impl TimestampQueries {
    /// `None` if the device lacks `TIMESTAMP_QUERY`.
    pub fn new(device: &wgpu::Device) -> Option<Self> {
        let descriptor = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2 * ALL_STAGES.len() as u32,
        };
        let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            query_set: device.create_query_set(&descriptor),
            resolve_buffer: create_buffer(device, "gestalt timestamps", TIMESTAMP_BYTES, usage),
            stage_names: Vec::new(),
        })
    }

    pub fn add_stage(&mut self, name: &'static str) -> wgpu::ComputePassTimestampWrites<'_> {
        debug_assert!(self.stage_names.len() < ALL_STAGES.len());
        let start_index = 2 * self.stage_names.len() as u32;
        self.stage_names.push(name);
        wgpu::ComputePassTimestampWrites {
            query_set: &self.query_set,
            beginning_of_pass_write_index: Some(start_index),
            end_of_pass_write_index: Some(start_index + 1),
        }
    }

    /// Records a copy of [`TIMESTAMP_BYTES`] to `destination`, and returns the timed stages' names.
    pub fn record_readback(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        destination: &wgpu::Buffer,
        offset: u64,
    ) -> Vec<&'static str> {
        let queries = 0..2 * self.stage_names.len() as u32;
        encoder.resolve_query_set(&self.query_set, queries, &self.resolve_buffer, 0);
        encoder.copy_buffer_to_buffer(&self.resolve_buffer, 0, destination, offset, None);
        std::mem::take(&mut self.stage_names)
    }
}

pub fn parse_timestamps(
    stage_names: &[&'static str],
    bytes: &[u8],
    queue: &wgpu::Queue,
) -> Timings {
    let nanoseconds_per_tick = f64::from(queue.get_timestamp_period());
    let mut timings = Timings::default();
    for (name, pair) in stage_names.iter().zip(bytes.chunks(BYTES_PER_STAGE)) {
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(pair);
        let nanoseconds = end.saturating_sub(start) as f64 * nanoseconds_per_tick;
        timings.add(name, Duration::from_nanos(nanoseconds as u64));
    }
    timings
}
