//! One round trip to the device: uploads tiles, runs their sequences, and reads back the results.

use std::sync::Arc;

use super::task::{TileOutput, TileTask};
use crate::base::error::Result;
use crate::base::timing::StageTimer;
use crate::gpu::buffers::{LogicalBuffer, Workload};
use crate::gpu::device::Gpu;
use crate::gpu::resources::{READBACK_USAGE, TransferBuffer, UPLOAD_USAGE};
use crate::gpu::scratch::ScratchBuffers;
use crate::gpu::sequence::{Sequence, sum_sizes};
use crate::gpu::tables::{TableLayout, TableOffsets};
use crate::gpu::timestamps::{TIMESTAMP_BYTES, TimestampQueries, parse_timestamps};
use crate::model::trace::Trace;
use crate::plan::Plan;

/// The estimate of edges per pixel for the first image.
const INITIAL_EDGE_DENSITY: f64 = 0.15;
/// The estimate is at least this multiple of the last submission's density, so retries are rare.
const DENSITY_MARGIN: f64 = 1.25;
/// The factor by which the estimate can fall per submission.
const DENSITY_DECAY: f64 = 0.98;

/// One extractor's buffers on the device. They grow on demand and are reused.
#[derive(Debug)]
pub struct Submitter {
    gpu: Gpu,
    scratch: ScratchBuffers,
    upload_buffer: TransferBuffer,
    readback_buffer: TransferBuffer,
    timestamps: Option<TimestampQueries>,
    /// The plan whose tables are on the device, and their offsets.
    uploaded_plan: Option<Arc<Plan>>,
    table_offsets: TableOffsets,
    /// An estimate of edges per pixel. A readback's size is fixed before the edges are counted.
    edge_density: f64,
}

impl Submitter {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            scratch: ScratchBuffers::new(&gpu.pipelines, &Workload::MIN),
            upload_buffer: TransferBuffer::new(&gpu.device, UPLOAD_USAGE),
            readback_buffer: TransferBuffer::new(&gpu.device, READBACK_USAGE),
            timestamps: TimestampQueries::new(&gpu.device),
            uploaded_plan: None,
            table_offsets: TableOffsets::default(),
            edge_density: INITIAL_EDGE_DENSITY,
        }
    }

    pub fn run_task(
        &mut self,
        task: TileTask,
        trace: Option<&mut Trace>,
        timer: &mut StageTimer,
    ) -> Result<TileOutput> {
        Ok(self.run_tasks(&[task], trace, timer)?.remove(0))
    }

    /// Runs tasks whose plans are equal in one submission.
    pub fn run_tasks(
        &mut self,
        tasks: &[TileTask],
        mut trace: Option<&mut Trace>,
        timer: &mut StageTimer,
    ) -> Result<Vec<TileOutput>> {
        debug_assert!(tasks.len() == 1 || (trace.is_none() && !timer.is_enabled()));
        let mut sequences: Vec<_> = tasks.iter().map(TileTask::build_sequence).collect();
        let mut capacities: Vec<_> =
            tasks.iter().map(|task| self.estimate_capacity(task)).collect();
        self.upload_tables(&tasks[0].context.plan);
        self.write_uploads(tasks, &sequences)?;
        timer.record_stage("levels");
        loop {
            for (sequence, &capacity) in sequences.iter_mut().zip(&capacities) {
                sequence.set_tile_readbacks(capacity, trace.is_some());
            }
            let outputs = self.submit_sequences(tasks, &sequences, trace.as_deref_mut(), timer)?;
            let counts = outputs.iter().map(|output| output.summary.output_count as usize);
            if counts.clone().zip(&capacities).all(|(count, &capacity)| count <= capacity) {
                self.update_density(tasks, counts);
                return Ok(outputs);
            }
            // A task that scores is idempotent: it either clears the histogram or adds no counts.
            capacities = counts.collect();
        }
    }

    fn estimate_capacity(&self, task: &TileTask) -> usize {
        let estimate = (task.tile.area() as f64 * self.edge_density) as usize;
        if task.mode.scores_edges() { estimate.max(1) } else { 0 }
    }

    fn update_density(&mut self, tasks: &[TileTask], counts: impl Iterator<Item = usize>) {
        let densities =
            counts.zip(tasks).map(|(count, task)| count as f64 / task.tile.area() as f64);
        let required = DENSITY_MARGIN * densities.fold(0.0, f64::max);
        self.edge_density = required.max(DENSITY_DECAY * self.edge_density).min(1.0);
    }

    fn upload_tables(&mut self, plan: &Arc<Plan>) {
        if self.uploaded_plan.as_ref().is_some_and(|uploaded| Arc::ptr_eq(uploaded, plan)) {
            return;
        }
        let layout = TableLayout::new(plan);
        let buffer = self.scratch.get_buffer(LogicalBuffer::Tables);
        self.gpu.queue.write_buffer(buffer, 0, &layout.parts.concat());
        self.table_offsets = layout.offsets;
        self.uploaded_plan = Some(Arc::clone(plan));
    }

    fn write_uploads(&mut self, tasks: &[TileTask], sequences: &[Sequence]) -> Result<()> {
        let size = sequences.iter().map(|sequence| sum_sizes(&sequence.uploads)).sum();
        let buffer = self.upload_buffer.reserve(&self.gpu.device, size);
        self.gpu.write_mapped(buffer, size, |mut memory| {
            for (task, sequence) in tasks.iter().zip(sequences) {
                memory = task.write_uploads(sequence, self.table_offsets, memory);
            }
        })
    }

    fn submit_sequences(
        &mut self,
        tasks: &[TileTask],
        sequences: &[Sequence],
        mut trace: Option<&mut Trace>,
        timer: &mut StageTimer,
    ) -> Result<Vec<TileOutput>> {
        let Self { gpu, scratch, .. } = self;
        let mut timestamps = self.timestamps.as_mut().filter(|_| timer.is_enabled());
        scratch.reserve(sequences);
        let results_size: usize =
            sequences.iter().map(|sequence| sum_sizes(&sequence.readbacks)).sum();
        let readback_size = results_size + TIMESTAMP_BYTES;
        let readback_buffer = self.readback_buffer.reserve(&gpu.device, readback_size);
        let upload_buffer = self.upload_buffer.buffer();

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut upload_offset = 0;
        let mut readback_offset = 0;
        for sequence in sequences {
            scratch.record_uploads(&mut encoder, sequence, upload_buffer, &mut upload_offset);
            scratch.record_stages(&mut encoder, sequence, None, timestamps.as_deref_mut());
            scratch.record_readbacks(&mut encoder, sequence, readback_buffer, &mut readback_offset);
        }
        let timed_stages = timestamps
            .map(|queries| queries.record_readback(&mut encoder, readback_buffer, readback_offset))
            .unwrap_or_default();
        timer.record_stage("recording");

        let outputs = gpu.submit_and_read(encoder, readback_buffer, readback_size, |bytes| {
            let (mut results, timestamp_bytes) = bytes.split_at(results_size);
            let timings = parse_timestamps(&timed_stages, timestamp_bytes, &gpu.queue);
            let remainder =
                if timed_stages.is_empty() { "shaders and transfer" } else { "transfer" };
            timer.record_device_stages(&timings, remainder);
            let parse = |(task, sequence): (&TileTask, _)| {
                task.parse_readbacks(sequence, &mut results, trace.as_deref_mut())
            };
            tasks.iter().zip(sequences).map(parse).collect()
        });
        timer.record_stage("unpacking");
        outputs
    }
}
