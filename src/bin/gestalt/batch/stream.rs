//! Filters raw frames from standard input to standard output, in order.
//!
//! A reader thread sends frames round-robin to the detector threads. The calling thread receives
//! them in the same order, writes them, and returns their buffers to the reader.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::{Context, Result, bail};
use gestalt_contours::{Error, Extractor, Raster};

use crate::detectors::backend_selector::{BackendSelector, DetectionLimits};
use crate::detectors::contours::ContourAdapter;
use crate::flags::Backend;
use crate::io::decode::allocate_zeroed;
use crate::io::decode::raw_frame::FrameFormat;

/// The memory for frames in progress. One detector thread runs even if it needs more.
const MEMORY_BUDGET_BYTES: usize = 2 << 30;
/// A detector thread works on one frame while its next frame waits.
const FRAMES_PER_DETECTOR: usize = 2;
/// A detector's own buffers.
const DETECTOR_BYTES_PER_PIXEL: usize = 8;
const DETECTOR_STOPPED: &str = "a detector thread stopped unexpectedly";

#[derive(Debug, Clone, Copy)]
pub struct StreamSettings {
    pub frame_format: FrameFormat,
    pub raster: Raster,
    pub invert: bool,
    pub backend: Backend,
    pub thread_count: usize,
    /// Statistics carry over between frames, so one detector must process every frame.
    pub has_temporal_state: bool,
}

struct FrameBuffers {
    /// `u32`, so that every sample type is aligned.
    input: Vec<u32>,
    output: Vec<u8>,
}

struct Pipeline {
    settings: StreamSettings,
    detector_count: usize,
    selector: BackendSelector<ContourAdapter>,
}

pub fn process_stream(adapter: ContourAdapter, settings: StreamSettings) -> Result<()> {
    let pipeline = Arc::new(Pipeline::new(adapter, settings)?);
    let mut input_senders = Vec::new();
    let mut output_receivers = Vec::new();
    for _ in 0..pipeline.detector_count {
        let (input_sender, input_receiver) = channel();
        let (output_sender, output_receiver) = channel();
        let pipeline = pipeline.clone();
        std::thread::spawn(move || pipeline.run_detector(input_receiver, &output_sender));
        input_senders.push(input_sender);
        output_receivers.push(output_receiver);
    }
    let frame_bytes = settings.frame_format.byte_count();
    let (free_sender, free_receiver) = channel();
    for _ in 0..FRAMES_PER_DETECTOR * pipeline.detector_count + 1 {
        free_sender.send(FrameBuffers {
            input: allocate_zeroed(frame_bytes.div_ceil(size_of::<u32>()))?,
            output: allocate_zeroed(settings.frame_format.pixel_count())?,
        })?;
    }
    // The reader is not joined after an error, because it may be blocked on input forever.
    let reader =
        std::thread::spawn(move || read_frames(frame_bytes, &free_receiver, &input_senders));

    let mut stdout = io::stdout().lock();
    for frame in output_receivers.iter().cycle().map_while(|receiver| receiver.recv().ok()) {
        let frame = frame?;
        match stdout.write_all(&frame.output).and_then(|()| stdout.flush()) {
            // The consumer closed the pipe, as `head` does.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(()),
            result => result.context("cannot write to standard output")?,
        }
        _ = free_sender.send(frame);
    }
    drop(free_sender);
    reader.join().ok().context("the reader thread panicked")?
}

impl Pipeline {
    fn new(adapter: ContourAdapter, settings: StreamSettings) -> Result<Self> {
        let StreamSettings { frame_format, thread_count, has_temporal_state, .. } = settings;
        let bytes_per_detector = FRAMES_PER_DETECTOR * frame_format.byte_count()
            + DETECTOR_BYTES_PER_PIXEL * frame_format.pixel_count();
        let detector_count = if has_temporal_state {
            1
        } else {
            thread_count.min(MEMORY_BUDGET_BYTES / bytes_per_detector).max(1)
        };
        // A switch of backend would discard the temporal state.
        let backend = match settings.backend {
            Backend::Auto if has_temporal_state => Backend::Cpu,
            backend => backend,
        };
        Ok(Self { settings, detector_count, selector: BackendSelector::new(adapter, backend)? })
    }

    fn run_detector(
        &self,
        input: Receiver<FrameBuffers>,
        output: &Sender<Result<FrameBuffers, Error>>,
    ) {
        let StreamSettings { frame_format, thread_count, .. } = self.settings;
        let pixels_per_thread = frame_format.pixel_count() * self.detector_count / thread_count;
        let mut cpu_detector = None;
        for (frame_count, mut frame) in (0..).zip(input) {
            // The stream's length is unknown, so assume as many frames remain as have passed.
            self.selector.report_pending_pixels(frame_count * pixels_per_thread as u64);
            _ = output.send(self.process_frame(&mut cpu_detector, &mut frame).map(|()| frame));
        }
    }

    fn process_frame(
        &self,
        cpu_detector: &mut Option<Extractor>,
        frame: &mut FrameBuffers,
    ) -> Result<(), Error> {
        let StreamSettings { frame_format, raster, invert, thread_count, .. } = self.settings;
        let parallel = self.detector_count < thread_count;
        let limits = DetectionLimits { parallel, keep_buffers: true };
        let image = frame_format.view_frame(&frame.input)?;
        let (results, _) = self.selector.detect_images(cpu_detector, &[image], limits)?;
        results[0].contours.draw(raster, &mut frame.output)?;
        if invert {
            for level in &mut frame.output {
                *level = !*level;
            }
        }
        Ok(())
    }
}

fn read_frames(
    frame_bytes: usize,
    free_buffers: &Receiver<FrameBuffers>,
    detectors: &[Sender<FrameBuffers>],
) -> Result<()> {
    let mut stdin = io::stdin().lock();
    for (detector, mut frame) in detectors.iter().cycle().zip(free_buffers) {
        let buffer = &mut bytemuck::cast_slice_mut(&mut frame.input)[..frame_bytes];
        match read_until_full(&mut stdin, buffer).context("cannot read standard input")? {
            0 => return Ok(()),
            byte_count if byte_count < frame_bytes => bail!(
                "the input ends {byte_count} bytes into a frame of {frame_bytes} bytes; \
                 check --size and --pixel-format"
            ),
            _ => detector.send(frame).ok().context(DETECTOR_STOPPED)?,
        }
    }
    bail!(DETECTOR_STOPPED)
}

/// Like `read_exact`, but returns the number of bytes read if the input ends early.
fn read_until_full(reader: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match reader.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(byte_count) => filled += byte_count,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}
