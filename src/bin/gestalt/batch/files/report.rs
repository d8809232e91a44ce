//! Reports a batch's progress: the progress bar, error messages, `--report` and the summary.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use serde::Serialize;

use crate::io::decode::source::is_standard_stream;
use crate::io::overwrite::OverwritePolicy;
use crate::terminal::{format_count, print_stderr};

const PROGRAM: &str = "gestalt";
const PROGRESS_TEMPLATE: &str = "{wide_bar} {human_pos}/{human_len}  {per_sec:1}  ETA {eta}";
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

type ReportWriter = Box<dyn Write + Send>;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryStatus {
    #[default]
    Done,
    UpToDate,
    Failed,
}

/// One line of the report. The field names are JSON keys.
#[derive(Debug, Default, Serialize)]
pub struct ReportEntry {
    pub input: String,
    /// From 1, in a multi-page file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<usize>,
    pub status: EntryStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backend: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms: Option<f64>,
    /// The image's size, and the result's totals.
    #[serde(flatten)]
    pub totals: BTreeMap<&'static str, usize>,
}

impl ReportEntry {
    pub fn new(input: &Path, page_index: Option<usize>) -> Self {
        Self {
            input: input.display().to_string(),
            page: page_index.map(|index| index + 1),
            ..Self::default()
        }
    }

    pub fn with_error(self, error: &anyhow::Error) -> Self {
        let error = Some(format!("{error:#}"));
        Self { status: EntryStatus::Failed, error, output: None, ..self }
    }
}

#[derive(Default)]
pub struct BatchCounts {
    pub done: usize,
    pub up_to_date: usize,
    pub failed: usize,
    pub skipped: usize,
}

pub struct BatchSummary {
    pub counts: BatchCounts,
    pub has_report_failed: bool,
    elapsed: Duration,
}

impl std::fmt::Display for BatchSummary {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let BatchCounts { done, up_to_date, failed, skipped } = self.counts;
        let seconds = self.elapsed.as_secs_f64();
        let rate = done as f64 / seconds;
        write!(formatter, "{} in {seconds:.2} s ({rate:.1}/s)", format_count(done, "image"))?;
        for (count, label) in [(up_to_date, "up to date"), (failed, "failed"), (skipped, "skipped")]
        {
            if count > 0 {
                write!(formatter, ", {count} {label}")?;
            }
        }
        Ok(())
    }
}

pub struct Reporter {
    progress_bar: ProgressBar,
    start_time: Instant,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    counts: BatchCounts,
    writer: Option<ReportWriter>,
    has_report_failed: bool,
}

impl Reporter {
    pub fn new(file_count: usize, quiet: bool, writer: Option<ReportWriter>) -> Result<Self> {
        let mut progress_bar = ProgressBar::hidden();
        if !quiet && io::stderr().is_terminal() {
            let style = ProgressStyle::with_template(PROGRESS_TEMPLATE)?;
            progress_bar = ProgressBar::new(file_count as u64).with_style(style);
            progress_bar.enable_steady_tick(PROGRESS_INTERVAL);
        }
        let state = Mutex::new(State { writer, ..State::default() });
        Ok(Self { progress_bar, start_time: Instant::now(), state })
    }

    /// Lengthens the progress bar, which starts with one step per file.
    pub fn add_extra_pages(&self, page_count: usize) {
        self.progress_bar.inc_length(page_count as u64);
    }

    pub fn record_skipped(&self) {
        self.state.lock().counts.skipped += 1;
        self.progress_bar.inc(1);
    }

    pub fn record_entry(&self, entry: ReportEntry) {
        let mut state = self.state.lock();
        match entry.status {
            EntryStatus::Done => state.counts.done += 1,
            EntryStatus::UpToDate => state.counts.up_to_date += 1,
            EntryStatus::Failed => state.counts.failed += 1,
        }
        if let Some(error) = &entry.error {
            let page = entry.page.map(|page| format!(", page {page}")).unwrap_or_default();
            self.print_error(format_args!("{}{page}: {error}", entry.input));
        }
        if let Some(writer) = &mut state.writer
            && let Err(error) = write_entry(writer, entry)
        {
            self.print_error(format_args!("cannot write to --report: {error}"));
            state.writer = None;
            state.has_report_failed = true;
        }
        self.progress_bar.inc(1);
    }

    fn print_error(&self, message: std::fmt::Arguments) {
        self.progress_bar.suspend(|| print_stderr(format_args!("error: {message}")));
    }

    pub fn into_summary(self) -> BatchSummary {
        self.progress_bar.finish_and_clear();
        let State { counts, has_report_failed, .. } = self.state.into_inner();
        BatchSummary { counts, has_report_failed, elapsed: self.start_time.elapsed() }
    }
}

/// Writes the line in one call, so that a killed run leaves only complete lines.
fn write_entry(writer: &mut ReportWriter, entry: ReportEntry) -> io::Result<()> {
    #[derive(Serialize)]
    struct Line {
        program: &'static str,
        #[serde(flatten)]
        entry: ReportEntry,
    }
    let line = serde_json::to_string(&Line { program: PROGRAM, entry })? + "\n";
    writer.write_all(line.as_bytes())
}

/// Whether a file is empty, or starts as a report does.
pub fn is_report(path: &Path) -> bool {
    let prefix = format!(r#"{{"program":"{PROGRAM}","#);
    let mut head = Vec::new();
    let result =
        File::open(path).and_then(|file| file.take(prefix.len() as u64).read_to_end(&mut head));
    result.is_ok() && (head.is_empty() || head == prefix.as_bytes())
}

/// Opens the file of `--report`. `-` is standard output.
pub fn create_report(path: &Path, overwrite_policy: &OverwritePolicy) -> Result<ReportWriter> {
    if is_standard_stream(path) {
        return Ok(Box::new(io::stdout()));
    }
    // Writing to a device or a named pipe replaces nothing.
    if path.is_file() {
        overwrite_policy.check_writable(path, || is_report(path))?;
    }
    let file = path
        .parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| File::create(path))
        .with_context(|| format!("cannot write --report {}", path.display()))?;
    Ok(Box::new(file))
}
