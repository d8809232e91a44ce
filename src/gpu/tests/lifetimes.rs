//! Logical buffers that share an allocation have disjoint live ranges in every sequence.
//!
//! A buffer is live from a write to the last read of that data. The ranges on an allocation are
//! disjoint exactly if each read finds its own buffer to be the allocation's last one written, and
//! no dispatch accesses two buffers of one allocation.

use std::collections::BTreeSet;

use super::sequences::{Run, enumerate_runs};
use crate::gpu::buffers::{Allocation, LogicalBuffer};
use crate::gpu::dispatch::{Access, Dispatch};
use crate::gpu::flags::Modes;
use crate::gpu::sequence::{Sequence, Transfer};
use crate::gpu::stages::{self, ALL_STAGES};

/// The last logical buffer written to each allocation.
struct Memory([Option<LogicalBuffer>; Allocation::ALL.len()]);

impl Memory {
    fn write_buffer(&mut self, buffer: LogicalBuffer) {
        self.0[buffer.allocation() as usize] = Some(buffer);
    }

    fn read_buffer(&self, buffer: LogicalBuffer, reader: &str) -> Result<(), String> {
        match self.0[buffer.allocation() as usize] {
            Some(last) if last == buffer => Ok(()),
            Some(last) => Err(format!("{reader} reads {buffer:?}, but its memory holds {last:?}")),
            None => Err(format!("{reader} reads {buffer:?} before any write")),
        }
    }

    fn run_dispatch(&mut self, dispatch: &Dispatch, modes: Modes) -> Result<(), String> {
        let reads = select_buffers(dispatch.reads, modes);
        let writes = select_buffers(dispatch.writes, modes);
        for &buffer in &reads {
            self.read_buffer(buffer, dispatch.entry_point)?;
        }
        for &buffer in &writes {
            let is_alias = |other: &&LogicalBuffer| {
                **other != buffer && other.allocation() == buffer.allocation()
            };
            if let Some(alias) = reads.iter().chain(&writes).find(is_alias) {
                return Err(format!("{} writes {buffer:?} over {alias:?}", dispatch.entry_point));
            }
            self.write_buffer(buffer);
        }
        Ok(())
    }
}

/// The buffers that the accesses affect with these modes.
fn select_buffers(accesses: &[Access], modes: Modes) -> Vec<LogicalBuffer> {
    let active = accesses.iter().filter(|access| modes.contains(access.required_modes));
    active
        .map(|access| match access.buffer {
            LogicalBuffer::TableQuads => LogicalBuffer::Tables,
            buffer => buffer,
        })
        .collect()
}

fn check_live_ranges(run: &[Sequence]) -> Result<(), String> {
    let mut memory = Memory([None; _]);
    for sequence in run {
        for upload in &sequence.uploads {
            memory.write_buffer(upload.buffer);
        }
        for &buffer in &sequence.clears {
            memory.write_buffer(buffer);
        }
        for dispatch in sequence.stages.iter().flat_map(|stage| stage.dispatches) {
            memory.run_dispatch(dispatch, sequence.modes)?;
        }
        for readback in sequence.readbacks.iter().filter(|readback| readback.size > 0) {
            memory.read_buffer(readback.buffer, "a readback")?;
        }
    }
    Ok(())
}

#[test]
fn live_ranges_are_disjoint_in_every_run() {
    for run in enumerate_runs([8, 8]) {
        assert_eq!(check_live_ranges(&run), Ok(()));
    }
}

#[test]
fn enumerated_runs_cover_every_dispatch() {
    let runs = enumerate_runs([8, 8]);
    let stages = runs.iter().flatten().flat_map(|sequence| &sequence.stages);
    let covered: BTreeSet<_> = stages.map(|stage| stage.dispatches[0].entry_point).collect();
    assert_eq!(covered, ALL_STAGES.iter().map(|stage| stage.dispatches[0].entry_point).collect());
}

/// A valid run that classifies along chains, and reads the candidates back.
fn find_chain_run() -> Run {
    let has_stage = |run: &Run, module| run[0].stages.iter().any(|stage| stage.module == module);
    let mut runs = enumerate_runs([8, 8]).into_iter();
    runs.find(|run| has_stage(run, stages::CHAINS.module) && !run[0].readbacks.is_empty()).unwrap()
}

#[test]
fn check_rejects_a_stage_that_reads_an_overwritten_buffer() {
    let mut run = find_chain_run();
    run[0].stages.push(stages::MASK);
    let expected = "score_edges reads MagnitudeBins, but its memory holds Classifications";
    assert_eq!(check_live_ranges(&run), Err(expected.into()));
}

#[test]
fn check_rejects_a_readback_of_an_overwritten_buffer() {
    let mut run = find_chain_run();
    run[0].readbacks.push(Transfer::from_start(LogicalBuffer::Gradients, 4));
    let expected = "a readback reads Gradients, but its memory holds Parents";
    assert_eq!(check_live_ranges(&run), Err(expected.into()));
}

#[test]
fn check_rejects_a_read_before_any_write() {
    let mut run = find_chain_run();
    run[0].clears.clear();
    let expected = "compute_gradients reads Histogram before any write";
    assert_eq!(check_live_ranges(&run), Err(expected.into()));
}

#[test]
fn check_rejects_aliases_within_one_dispatch() {
    const fn access(buffer: LogicalBuffer) -> Access {
        Access { buffer, required_modes: Modes::empty() }
    }
    let dispatch = Dispatch {
        reads: const { &[access(LogicalBuffer::Gradients)] },
        writes: const { &[access(LogicalBuffer::Parents)] },
        ..stages::COMPACTION.dispatches[0]
    };
    let mut memory = Memory([None; _]);
    memory.write_buffer(LogicalBuffer::Gradients);
    let expected = "count_edges writes Parents over Gradients";
    assert_eq!(memory.run_dispatch(&dispatch, Modes::empty()), Err(expected.into()));
}
