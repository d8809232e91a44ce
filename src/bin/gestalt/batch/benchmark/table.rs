//! The results of `bench`, and their text form.

use anyhow::Result;
use serde::Serialize;

use super::measurement::Measurement;
use crate::terminal::{format_count, print_stdout};

/// The field names are JSON keys.
#[derive(Debug, Serialize)]
pub struct BackendResult {
    pub backend: &'static str,
    /// The name of the GPU adapter, or of the CPU's instruction set.
    pub adapter: String,
    /// The GPU adapter is emulated on the CPU.
    pub software: bool,
    pub threads: usize,
    #[serde(flatten)]
    pub measurement: Measurement,
}

/// Prints one column per backend, and one row per stage.
pub fn print_table(results: &[BackendResult], image_count: usize) -> Result<()> {
    let print_row = |label: &str, format_cell: &dyn Fn(&BackendResult) -> String| {
        let cells: String =
            results.iter().map(|result| format!("{:>12}", format_cell(result))).collect();
        print_stdout(format_args!("{label:<22}{cells}"))
    };
    let mut stage_names: Vec<&str> = Vec::new();
    for &(name, _) in results.iter().flat_map(|result| &result.measurement.stages) {
        if !stage_names.contains(&name) {
            stage_names.push(name);
        }
    }
    print_row("ms per image", &|result| result.backend.into())?;
    for stage_name in stage_names {
        print_row(stage_name, &|result| {
            let stage = result.measurement.stages.iter().find(|(name, _)| *name == stage_name);
            stage.map_or("-".into(), |(_, ms)| format!("{ms:.3}"))
        })?;
    }
    print_row("total", &|result| format!("{:.3}", result.measurement.ms_per_image))?;
    let threads = format_count(results[0].threads, "thread");
    print_stdout(format_args!("{}, {threads}", format_count(image_count, "image")))?;
    for BackendResult { backend, adapter, software, .. } in results {
        let note = if *software { " (software: not representative of a GPU)" } else { "" };
        print_stdout(format_args!("{backend}: {adapter}{note}"))?;
    }
    Ok(())
}
