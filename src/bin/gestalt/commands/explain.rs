//! `gestalt explain`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use gestalt_contours::InstructionSet;

use crate::detectors::DetectorAdapter;
use crate::detectors::contours::ContourFlags;
use crate::exit::ExitStatus;
use crate::flags::ResourceFlags;
use crate::io::decode::decode_first_page;
use crate::io::encode::diagram::check_svg_extension;
use crate::io::encode::diagram::explanation::{describe_decision, write_drawing};
use crate::io::overwrite::OverwritePolicy;
use crate::terminal::print_stdout;

/// The maximum distance in pixels from the requested pixel to the candidate that is explained.
const SEARCH_RADIUS: u32 = 8;

#[derive(Debug, Args)]
#[command(before_help = "Example:\n  gestalt explain photo.jpg 212 140 -o why.svg")]
pub struct Flags {
    /// The image
    image: PathBuf,
    /// The column. If the pixel is not a candidate, the nearest candidate within 8 px is explained
    x: u32,
    /// The row
    y: u32,
    /// The output file
    #[arg(short, long, value_name = "FILE.svg", default_value = "explanation.svg")]
    output: PathBuf,
    /// Overwrite a file that gestalt did not write. An input is never overwritten
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    contour: ContourFlags,
    #[command(flatten)]
    resources: ResourceFlags,
}

pub fn run(flags: Flags) -> Result<ExitStatus> {
    let Flags { x, y, .. } = flags;
    let adapter = flags.contour.create_adapter()?;
    check_svg_extension("--output", &flags.output)?;
    let inputs = [flags.image.as_path()].into_iter().chain(flags.contour.weights_path());
    OverwritePolicy::new(inputs, flags.force).check_stamped_output(&flags.output)?;
    flags.resources.configure_thread_pool()?;

    let max_pixels = flags.resources.max_pixels();
    let image = decode_first_page(&flags.image, max_pixels, adapter.needs_colour())?;
    let [width, height] = image.size();
    ensure!(
        (x as usize) < width && (y as usize) < height,
        "({x}, {y}) is outside the {width}x{height} image"
    );
    let mut extractor = adapter.create_detector(None, InstructionSet::best())?;
    let explanation = extractor.explain(image.as_view()?, [x, y], SEARCH_RADIUS)?;
    let explanation = explanation.with_context(|| {
        format!(
            "no pixel within {SEARCH_RADIUS} px of ({x}, {y}) is a candidate: the gradient there \
             is too weak, or has no local maximum"
        )
    })?;
    let description = describe_decision(&explanation, [x, y], &adapter.options);
    for line in &description {
        print_stdout(line)?;
    }
    write_drawing(&flags.output, &explanation, &description, &image)?;
    Ok(ExitStatus::Success)
}
