//! The loop of one worker thread: open, decode, detect and write.
//!
//! Every worker runs all four stages, so they overlap across cores and no image waits in a channel.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use gestalt_contours::Error;

use super::context::{BatchContext, OpenInput};
use super::memory_budget::estimate_bytes;
use super::output_names::Naming;
use super::queue::QueuedPage;
use super::report::{EntryStatus, ReportEntry};
use crate::detectors::DetectorAdapter;
use crate::detectors::semaphore::Permit;
use crate::flags::format_choice;
use crate::io::decode::{DecodedImage, ImageFile, NotAnImage, PageDecoder};
use crate::io::encode::{
    DetectionResult, Format, OutputSettings, atomic, encode_result, round_to_decimals, stamp,
};

/// On a GPU, a worker groups small images into one submission, until it reaches either limit.
const MAX_GROUP_PIXELS: usize = 1 << 19;
const MAX_GROUP_IMAGES: usize = 64;

/// A decoded page that is waiting for detection.
struct DecodedPage<'a> {
    input: Arc<OpenInput>,
    entry: ReportEntry,
    /// `None` is standard output.
    output_path: Option<PathBuf>,
    image: DecodedImage,
    /// The overlay's background, if `image` has only the luma of a colour file.
    colour_image: Option<DecodedImage>,
    decode_time: Duration,
    /// The last field, so that it is released after the pixels are freed.
    memory_permit: Permit<'a>,
}

struct Worker<'a, 'inputs, A: DetectorAdapter> {
    context: &'a BatchContext<'inputs, A>,
    decoder: PageDecoder,
    cpu_detector: Option<A::Detector>,
    group: Vec<DecodedPage<'a>>,
}

/// Processes pages until the queue is empty or the batch stops.
pub fn run_worker<A: DetectorAdapter>(context: &BatchContext<A>) {
    let mut worker =
        Worker { context, decoder: PageDecoder::default(), cpu_detector: None, group: Vec::new() };
    while let Some(page) = context.queue.pop_page(|file_index| worker.open_input(file_index))
        && !context.is_stopping()
    {
        if let Err(error) = worker.load_page(&page) {
            context.record_failure(worker.create_entry(&page), &error);
        }
        if worker.is_group_full() {
            worker.process_group();
        }
    }
    worker.process_group();
}

/// The page's index, if its file has several pages.
fn get_stack_index(page: &QueuedPage<OpenInput>) -> Option<usize> {
    (page.input.file.pages.len() > 1).then_some(page.page_index)
}

impl<A: DetectorAdapter> Worker<'_, '_, A> {
    /// The open input and its page count, or `None` after reporting it as skipped or failed.
    fn open_input(&self, file_index: usize) -> Option<(OpenInput, usize)> {
        let context = self.context;
        let input = &context.inputs.files[file_index];
        if context.is_stopping() {
            return None;
        }
        if context.namings[file_index] == Naming::Skipped {
            context.reporter.record_skipped();
            return None;
        }
        let max_pixels = context.flags.resources.max_pixels();
        let result = ImageFile::open(&input.path, max_pixels).and_then(|file| {
            let stamp = stamp::compute_stamp(&context.stamp_arguments, &file.source)?;
            Ok(OpenInput { file_index, file: Arc::new(file), stamp })
        });
        match result {
            Ok(open_input) => {
                let page_count = open_input.file.pages.len();
                context.reporter.add_extra_pages(page_count - 1);
                return Some((open_input, page_count));
            }
            Err(error) if input.is_discovered && error.is::<NotAnImage>() => {
                context.reporter.record_skipped()
            }
            Err(error) => context.record_failure(ReportEntry::new(&input.path, None), &error),
        }
        None
    }

    fn create_entry(&self, page: &QueuedPage<OpenInput>) -> ReportEntry {
        let input = &self.context.inputs.files[page.input.file_index];
        ReportEntry::new(&input.path, get_stack_index(page))
    }

    /// Decodes a page and adds it to the group, unless its result is up to date.
    fn load_page(&mut self, page: &QueuedPage<OpenInput>) -> Result<()> {
        let context = self.context;
        let adapter = &context.selector.adapter;
        let OpenInput { file_index, file, stamp } = &*page.input;
        let output_path = context.destination.get_output_path(
            &context.inputs.get_relative_path(&context.inputs.files[*file_index]),
            context.namings[*file_index],
            get_stack_index(page),
            context.format,
        )?;
        let mut entry = self.create_entry(page);
        entry.output = output_path.as_ref().map(|path| path.display().to_string());
        if let Some(path) = &output_path
            && !context.should_write(path, stamp)?
        {
            context.reporter.record_entry(ReportEntry { status: EntryStatus::UpToDate, ..entry });
            return Ok(());
        }

        let header = file.pages[page.page_index];
        let bytes = estimate_bytes(header, adapter, context.format);
        let memory_permit = context.memory_budget.try_acquire(bytes).unwrap_or_else(|| {
            // Release this worker's memory before blocking, or two workers could deadlock.
            self.process_group();
            self.cpu_detector = None;
            context.memory_budget.acquire(bytes)
        });
        if context.is_stopping() {
            return Ok(());
        }
        let pending_count = 1 + context.queue.pending_count() as u64;
        let pending_pixels = header.pixel_count().saturating_mul(pending_count);
        context.selector.report_pending_pixels(pending_pixels / context.thread_count as u64);

        let start_time = Instant::now();
        let _active = context.mark_active();
        let image = self.decoder.decode_page(file, page.page_index, adapter.needs_colour())?;
        // Detection uses a JPEG's luma plane even for an overlay, so that all formats agree.
        let needs_colour_image =
            context.format == Format::Overlay && !adapter.needs_colour() && file.has_luma_plane();
        let colour_image = needs_colour_image
            .then(|| self.decoder.decode_page(file, page.page_index, true))
            .transpose()?;
        self.group.push(DecodedPage {
            input: page.input.clone(),
            entry,
            output_path,
            image,
            colour_image,
            decode_time: start_time.elapsed(),
            memory_permit,
        });
        Ok(())
    }

    /// On the CPU, a group is one image.
    fn is_group_full(&self) -> bool {
        let pixel_count: usize =
            self.group.iter().map(|page| page.image.width * page.image.height).sum();
        self.context.selector.active_gpu().is_none()
            || pixel_count >= MAX_GROUP_PIXELS
            || self.group.len() >= MAX_GROUP_IMAGES
    }

    /// Runs the detector on the group, and writes and reports each result.
    fn process_group(&mut self) {
        let context = self.context;
        let group = std::mem::take(&mut self.group);
        if group.is_empty() {
            return;
        }
        let start_time = Instant::now();
        let _active = context.mark_active();
        let limits =
            context.select_limits(group.iter().map(|page| page.memory_permit.weight).sum());
        let views: Result<Vec<_>, Error> = group.iter().map(|page| page.image.as_view()).collect();
        let detection = views.and_then(|views| {
            context.selector.detect_images(&mut self.cpu_detector, &views, limits)
        });
        let detect_time = start_time.elapsed() / group.len() as u32;
        let (results, backend) = match detection {
            Ok(detection) => detection,
            Err(error) => {
                let error = error.into();
                for page in group {
                    context.record_failure(page.entry, &error);
                }
                return;
            }
        };
        for (page, result) in group.into_iter().zip(results) {
            let start_time = Instant::now();
            if let Err(error) = self.write_result(&page, &result) {
                context.record_failure(page.entry, &error);
                continue;
            }
            let mut entry = page.entry;
            entry.totals.extend([("width", page.image.width), ("height", page.image.height)]);
            entry.totals.extend(result.list_totals());
            let total_time = page.decode_time + detect_time + start_time.elapsed();
            entry.ms = Some(round_to_decimals(total_time.as_secs_f64() * 1e3, 2));
            entry.backend = Some(format_choice(backend));
            context.reporter.record_entry(entry);
        }
    }

    fn write_result(&self, page: &DecodedPage, result: &A::Output) -> Result<()> {
        let format = self.context.format;
        let background = page.colour_image.as_ref().unwrap_or(&page.image);
        let settings = OutputSettings {
            format,
            invert: self.context.flags.invert,
            size: page.image.size(),
            stamp: &page.input.stamp,
            background: (format == Format::Overlay).then_some(background),
        };
        if let Some(path) = &page.output_path {
            return atomic::write_file(path, |writer| encode_result(result, &settings, writer));
        }
        let mut writer = BufWriter::new(io::stdout().lock());
        encode_result(result, &settings, &mut writer)
            .and_then(|()| Ok(writer.flush()?))
            .context("cannot write to standard output")
    }
}
