//! `gestalt eval`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::dataset::pairing::{find_pairs, list_paths};
use crate::dataset::{bsds_protocol, paper_protocol};
use crate::exit::{ExitStatus, make_usage_error};
use crate::flags::ResourceFlags;
use crate::io::encode::diagram::{check_svg_extension, precision_recall};
use crate::io::overwrite::OverwritePolicy;
use crate::terminal::print_json;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Protocol {
    /// MQ, EQ, Pratt's figure of merit and the screening rate of binary maps, as in Wang et al.
    Paper,
    /// The ODS and OIS F-measures and the average precision of soft maps, as in BSDS500
    Bsds,
}

#[derive(Debug, Args)]
#[command(before_help = "\
Examples:
  gestalt eval contours/ rug/truth/
  gestalt eval soft/ bsds500/groundTruth/val/ --protocol bsds --plot curve.svg")]
pub struct Flags {
    /// A contour map, or a directory of them
    results: PathBuf,
    /// The ground truth, under the same names. A suffix such as _gt_binary is ignored
    truth: PathBuf,
    /// The scoring protocol
    #[arg(long, value_enum, default_value = "paper")]
    protocol: Protocol,
    /// For paper: the maximum distance from a correct contour pixel to the ground truth
    #[arg(long, value_name = "PIXELS", default_value_t = 5.0, allow_negative_numbers = true)]
    tolerance: f64,
    /// For paper: the candidate maps of another program's results, for the screening rate
    #[arg(long, value_name = "MAPS")]
    candidates: Option<PathBuf>,
    /// For bsds: the number of thresholds
    #[arg(long, value_name = "N", default_value_t = 99)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1000))]
    thresholds: u16,
    /// For bsds: write the precision-recall curve to this file
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Let --plot overwrite a file that gestalt did not write. An input is never overwritten
    #[arg(long)]
    force: bool,
    /// Print JSON, including the scores per image
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    resources: ResourceFlags,
}

pub fn run(flags: Flags) -> Result<ExitStatus> {
    flags.resources.configure_thread_pool()?;
    match flags.protocol {
        Protocol::Paper => run_paper_protocol(&flags)?,
        Protocol::Bsds => run_bsds_protocol(&flags)?,
    }
    Ok(ExitStatus::Success)
}

fn run_paper_protocol(flags: &Flags) -> Result<()> {
    if flags.plot.is_some() {
        return Err(make_usage_error("--plot requires --protocol bsds; got --protocol paper"));
    }
    paper_protocol::validate_tolerance(flags.tolerance)?;
    let pairs = find_pairs(&flags.results, &flags.truth)?;
    let candidate_pairs = match &flags.candidates {
        Some(candidates) => find_pairs(candidates, &flags.truth)?,
        None => Vec::new(),
    };
    let max_pixels = flags.resources.max_pixels();
    let summary =
        paper_protocol::score_pairs(&pairs, &candidate_pairs, flags.tolerance, max_pixels)?;
    if flags.json { Ok(print_json(&summary)?) } else { summary.print_table() }
}

fn run_bsds_protocol(flags: &Flags) -> Result<()> {
    if let Some(plot) = &flags.plot {
        check_svg_extension("--plot", plot)?;
    }
    let pairs = find_pairs(&flags.results, &flags.truth)?;
    if let Some(plot) = &flags.plot {
        OverwritePolicy::new(list_paths(&pairs), flags.force).check_stamped_output(plot)?;
    }
    let max_pixels = flags.resources.max_pixels();
    let summary = bsds_protocol::score_pairs(&pairs, flags.thresholds.into(), max_pixels)?;
    if let Some(plot) = &flags.plot {
        precision_recall::write_plot(plot, &summary.scores)?;
    }
    if flags.json { Ok(print_json(&summary.into_json())?) } else { summary.print_table() }
}
