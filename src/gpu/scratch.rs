//! The allocations on a device, and the recording of sequences over them.

use std::collections::HashMap;

use wgpu::BufferUsages;

use super::bindings::ExternalResources;
use super::buffers::{Allocation, LogicalBuffer, Workload};
use super::dispatch::{Dispatch, Stage};
use super::pipelines::Pipelines;
use super::resources::create_buffer;
use super::sequence::Sequence;
use super::timestamps::TimestampQueries;

#[derive(Debug)]
pub struct ScratchBuffers {
    pipelines: Pipelines,
    /// Indexed by [`Allocation`].
    allocations: Vec<wgpu::Buffer>,
    /// Bind group 0, by entry point.
    bind_groups: HashMap<&'static str, wgpu::BindGroup>,
}

impl ScratchBuffers {
    pub fn new(pipelines: &Pipelines, workload: &Workload) -> Self {
        let create = |&allocation: &Allocation| {
            create_allocation(&pipelines.device, allocation, allocation.compute_size(workload))
        };
        Self {
            pipelines: pipelines.clone(),
            allocations: Allocation::ALL.iter().map(create).collect(),
            bind_groups: HashMap::new(),
        }
    }

    /// Replaces the allocations that are too small for any of `sequences`. Those of constant size,
    /// such as the tables, the histogram and the summary, keep their contents.
    pub fn reserve(&mut self, sequences: &[Sequence]) {
        for &allocation in Allocation::ALL {
            let sizes =
                sequences.iter().map(|sequence| allocation.compute_size(&sequence.workload));
            let size = sizes.fold(0, usize::max);
            let buffer = &mut self.allocations[allocation as usize];
            if buffer.size() < size as u64 {
                *buffer = create_allocation(&self.pipelines.device, allocation, size);
                self.bind_groups.clear();
            }
        }
    }

    pub fn get_buffer(&self, buffer: LogicalBuffer) -> &wgpu::Buffer {
        &self.allocations[buffer.allocation() as usize]
    }

    /// Copies the sequence's uploads from consecutive ranges of `source`, and advances `offset`.
    pub fn record_uploads(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        sequence: &Sequence,
        source: &wgpu::Buffer,
        offset: &mut u64,
    ) {
        for upload in &sequence.uploads {
            let destination = self.get_buffer(upload.buffer);
            let size = upload.size as u64;
            encoder.copy_buffer_to_buffer(source, *offset, destination, upload.offset as u64, size);
            *offset += size;
        }
    }

    /// Copies the readbacks to consecutive ranges of `destination`, and advances `offset`.
    pub fn record_readbacks(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        sequence: &Sequence,
        destination: &wgpu::Buffer,
        offset: &mut u64,
    ) {
        for readback in sequence.readbacks.iter().filter(|readback| readback.size > 0) {
            let source = self.get_buffer(readback.buffer);
            let size = readback.size as u64;
            encoder.copy_buffer_to_buffer(
                source,
                readback.offset as u64,
                destination,
                *offset,
                size,
            );
            *offset += size;
        }
    }

    /// Records the clears, and then the stages: in one pass, or with `timestamps` in one pass each.
    pub fn record_stages(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        sequence: &Sequence,
        external: Option<&ExternalResources>,
        mut timestamps: Option<&mut TimestampQueries>,
    ) {
        for &buffer in &sequence.clears {
            encoder.clear_buffer(self.get_buffer(buffer), 0, None);
        }
        let stages_per_pass = if timestamps.is_some() { 1 } else { usize::MAX };
        for stages in sequence.stages.chunks(stages_per_pass) {
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: Some("gestalt"),
                timestamp_writes: timestamps
                    .as_mut()
                    .map(|queries| queries.add_stage(stages[0].name)),
            });
            for stage in stages {
                for dispatch in stage.dispatches {
                    self.bind_pipeline(&mut pass, stage, dispatch, external);
                    let [x, y, z] =
                        dispatch.size.count_workgroups(sequence.tile_size, &sequence.workload);
                    pass.dispatch_workgroups(x, y, z);
                }
            }
        }
    }

    fn bind_pipeline(
        &mut self,
        pass: &mut wgpu::ComputePass,
        stage: &Stage,
        dispatch: &Dispatch,
        external: Option<&ExternalResources>,
    ) {
        let compiled = self.pipelines.get_or_compile(stage, dispatch);
        debug_assert!(compiled.external_layout.is_none() || external.is_some());
        let create_bind_group = |layout, entries: Vec<wgpu::BindGroupEntry>| {
            let label = Some(dispatch.entry_point);
            let descriptor = wgpu::BindGroupDescriptor { label, layout, entries: &entries };
            self.pipelines.device.create_bind_group(&descriptor)
        };
        let scratch_group = self.bind_groups.entry(dispatch.entry_point).or_insert_with(|| {
            let entries =
                dispatch.collect_buffers().into_iter().map(|buffer| wgpu::BindGroupEntry {
                    binding: buffer as u32,
                    resource: self.allocations[buffer.allocation() as usize].as_entire_binding(),
                });
            create_bind_group(&compiled.scratch_layout, entries.collect())
        });
        pass.set_pipeline(&compiled.pipeline);
        pass.set_bind_group(0, &*scratch_group, &[]);
        if let Some(layout) = &compiled.external_layout
            && let Some(external) = external
        {
            let entries = dispatch.external_bindings.iter().map(|&binding| wgpu::BindGroupEntry {
                binding: binding as u32,
                resource: external.get_resource(binding),
            });
            pass.set_bind_group(1, &create_bind_group(layout, entries.collect()), &[]);
        }
    }
}

fn create_allocation(device: &wgpu::Device, allocation: Allocation, size: usize) -> wgpu::Buffer {
    let usage = match allocation {
        Allocation::Uniform => BufferUsages::UNIFORM | BufferUsages::COPY_DST,
        _ => BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
    };
    create_buffer(device, &format!("gestalt {allocation:?}"), size, usage)
}
