//! Sets up a batch, runs its workers, and derives the exit status.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, ensure};

use super::context::{BatchContext, IS_INTERRUPTED};
use super::destination::Destination;
use super::flags::BatchFlags;
use super::memory_budget::create_budget;
use super::output_names::assign_namings;
use super::queue::PageQueue;
use super::report::{self, BatchSummary, ReportEntry, Reporter};
use super::shard::Shard;
use super::worker::run_worker;
use crate::detectors::DetectorAdapter;
use crate::detectors::backend_selector::BackendSelector;
use crate::exit::{ExitStatus, make_usage_error};
use crate::io::decode::source::is_standard_stream;
use crate::io::discovery::{Inputs, read_path_list};
use crate::io::encode::Format;
use crate::io::overwrite::OverwritePolicy;
use crate::terminal::print_stderr;

/// `extra_inputs` are the files that the command reads besides those in `flags`.
pub fn process_files<A: DetectorAdapter>(
    adapter: A,
    flags: &BatchFlags,
    extra_inputs: &[&Path],
) -> Result<ExitStatus> {
    let (destination, format) =
        Destination::resolve_flags(&flags.output, flags.format, A::DEFAULT_FORMAT)?;
    let invert = if flags.invert { " --invert" } else { "" };
    let stamp_arguments =
        format!("{} --format {format}{invert}", adapter.format_arguments(format)?);
    let listed_paths = flags.files_from.as_deref().map(read_path_list).transpose()?;
    let paths = flags.inputs.iter().cloned().chain(listed_paths.unwrap_or_default());
    let inputs = Inputs::find_files(paths, destination.as_directory());
    check_conflicts(flags, &inputs, &destination, format)?;

    let thread_count = flags.resources.configure_thread_pool()?;
    let selector = BackendSelector::new(adapter, flags.backend)?;
    let overwrite_policy = create_overwrite_policy(flags, &inputs, extra_inputs);
    let report_path = flags.report.as_deref();
    let report =
        report_path.map(|path| report::create_report(path, &overwrite_policy)).transpose()?;
    let file_indices = flags.shard.unwrap_or(Shard::ALL).select_indices(&inputs.files);
    let context = BatchContext {
        flags,
        stamp_arguments,
        format,
        thread_count,
        inputs: &inputs,
        namings: assign_namings(&inputs),
        destination,
        overwrite_policy,
        reporter: Reporter::new(file_indices.len() + inputs.failures.len(), flags.quiet, report)?,
        queue: PageQueue::new(file_indices),
        memory_budget: create_budget(flags.memory),
        selector,
        cleaned_directories: Default::default(),
        active_worker_count: Default::default(),
        has_fatal_error: Default::default(),
    };
    for failure in &inputs.failures {
        let entry = ReportEntry::new(&failure.path, None).with_error(&failure.error);
        context.reporter.record_entry(entry);
    }
    // A read from a pipe may block forever, so such a run keeps the default signal handling.
    if !inputs.includes_standard_input() {
        install_interrupt_handler()?;
    }
    std::thread::scope(|scope| {
        for _ in 1..thread_count {
            scope.spawn(|| run_worker(&context));
        }
        run_worker(&context);
    });
    let has_stopped_early = context.is_stopping();
    report_summary(flags, &context.reporter.into_summary(), has_stopped_early)
}

fn create_overwrite_policy<'a>(
    flags: &'a BatchFlags,
    inputs: &'a Inputs,
    extra_inputs: &'a [&'a Path],
) -> OverwritePolicy<'a> {
    // A directory search also finds the previous run's report, which may be replaced.
    let image_paths = inputs
        .files
        .iter()
        .filter(|input| !input.is_discovered || !report::is_report(&input.path))
        .map(|input| &*input.path);
    let other_paths = extra_inputs.iter().copied().chain(flags.files_from.as_deref());
    OverwritePolicy::new(image_paths.chain(other_paths), flags.force)
}

/// Rejects flags that use one file or stream for two purposes.
fn check_conflicts(
    flags: &BatchFlags,
    inputs: &Inputs,
    destination: &Destination,
    format: Format,
) -> Result<()> {
    let output = flags.output.display();
    let input_count = inputs.files.len();
    let is_binary_on_stdout = *destination == Destination::StandardOutput && !format.is_vector();
    let message = if destination.as_directory().is_none() && input_count > 1 {
        format!("--output must be a directory for {input_count} inputs; got {output}")
    } else if flags.files_from.as_deref().is_some_and(is_standard_stream)
        && inputs.includes_standard_input()
    {
        "--files-from - and the input - cannot both read standard input".into()
    } else if flags.report.as_ref() == Some(&flags.output) {
        format!("--report and --output must differ; both are {output}")
    } else if is_binary_on_stdout && std::io::stdout().is_terminal() {
        format!("--format {format} is binary, but standard output is a terminal; redirect it")
    } else {
        return Ok(());
    };
    Err(make_usage_error(message))
}

/// The first Ctrl-C lets the images in progress finish. The second exits immediately.
fn install_interrupt_handler() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        if IS_INTERRUPTED.swap(true, Relaxed) {
            std::process::exit(ExitStatus::Interrupted as i32);
        }
    })?)
}

fn report_summary(
    flags: &BatchFlags,
    summary: &BatchSummary,
    has_stopped_early: bool,
) -> Result<ExitStatus> {
    let counts = &summary.counts;
    let image_count = counts.done + counts.up_to_date + counts.failed;
    // One shard of a small batch may be empty.
    ensure!(image_count > 0 || flags.shard.is_some() || has_stopped_early, "no images were found");
    if has_stopped_early {
        print_stderr(format_args!("stopped early after {summary}; --resume completes the batch"));
    } else if !flags.quiet {
        print_stderr(summary);
    }
    Ok(if IS_INTERRUPTED.load(Relaxed) {
        ExitStatus::Interrupted
    } else if counts.failed > 0 || summary.has_report_failed {
        ExitStatus::Failure
    } else {
        ExitStatus::Success
    })
}
