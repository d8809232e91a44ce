//! The line segment detector: its flags, its adapter and its JSON schema.

use anyhow::Result;
use clap::Args;
use gestalt_contours::{
    Error, Gpu, ImageView, InstructionSet, LineDetector, LineOptions, Segment, Timings,
};
use serde::Serialize;

use super::adapter::{DetectorAdapter, describe_first_difference};
use crate::exit::make_usage_error;
use crate::flags::format_optional_flag;
use crate::io::encode::{
    DetectionResult, Format, SEGMENT_COLOUR, Stroke, round_points, round_to_decimals,
};

/// The help of `--format` for the commands that detect segments.
pub const SEGMENT_FORMAT_HELP: &str =
    "The output format, except soft [default: from OUT's extension, or else json]";

#[derive(Debug, Args)]
#[command(next_help_heading = "Segments")]
pub struct LineFlags {
    /// Merge collinear segments across a small gap. This is the default of `subjective`
    #[arg(long)]
    remove_cracks: bool,
    /// Merge no segments. This is the default of `lines`
    #[arg(long, conflicts_with_all = ["remove_cracks", "rho"])]
    keep_cracks: bool,
    /// The longest gap to merge across. Implies --remove-cracks [default: the shorter side divided
    /// by 100, from 5 to 10]
    #[arg(long, value_name = "PIXELS", allow_negative_numbers = true)]
    rho: Option<f64>,
}

impl LineFlags {
    /// Applies the flags to a command's default options.
    pub fn apply_to(&self, defaults: LineOptions) -> LineOptions {
        let requested = LineOptions::from_arguments(self.remove_cracks, self.rho);
        let remove_cracks =
            !self.keep_cracks && (defaults.remove_cracks || requested.remove_cracks);
        LineOptions { remove_cracks, ..requested }
    }

    pub fn create_adapter(&self) -> Result<LineAdapter> {
        let options = self.apply_to(LineOptions::default());
        options.validate().map_err(make_usage_error)?;
        Ok(LineAdapter { options })
    }
}

/// The arguments that select `options`. Fails for a format that segments cannot be written in.
pub fn format_line_arguments(options: &LineOptions, format: Format) -> Result<String> {
    if format == Format::Soft {
        return Err(make_usage_error("--format soft is supported only by `extract`"));
    }
    let crack_flag = if options.remove_cracks { "--remove-cracks" } else { "--keep-cracks" };
    Ok(format!("{crack_flag}{}", format_optional_flag("rho", options.rho)))
}

pub struct LineAdapter {
    options: LineOptions,
}

impl DetectorAdapter for LineAdapter {
    type Detector = LineDetector;
    type Output = Vec<Segment>;
    const DEFAULT_FORMAT: Format = Format::Json;

    fn format_arguments(&self, format: Format) -> Result<String> {
        Ok(format!("lines {}", format_line_arguments(&self.options, format)?))
    }

    fn bytes_per_pixel(&self) -> u64 {
        14
    }

    fn create_detector(
        &self,
        gpu: Option<&Gpu>,
        instruction_set: InstructionSet,
    ) -> Result<LineDetector, Error> {
        let mut detector = LineDetector::with_device(self.options, gpu)?;
        detector.set_instruction_set(instruction_set);
        Ok(detector)
    }

    fn set_parallel(detector: &mut LineDetector, parallel: bool) {
        detector.set_parallel(parallel);
    }

    fn detect_images(
        &self,
        detector: &mut LineDetector,
        images: &[ImageView],
    ) -> Result<Vec<Vec<Segment>>, Error> {
        images.iter().map(|&image| detector.detect(image)).collect()
    }

    fn profile_stages(detector: &mut LineDetector, image: ImageView) -> Result<Timings, Error> {
        Ok(detector.profile(image)?.1)
    }

    fn compare_detectors(
        [first, second]: [&mut LineDetector; 2],
        image: ImageView,
    ) -> Result<Option<String>, Error> {
        Ok(describe_first_difference("segment", &first.detect(image)?, &second.detect(image)?))
    }
}

#[derive(Serialize)]
pub struct SegmentEntry {
    points: Vec<[f64; 2]>,
    width: f64,
    log_nfa: f64,
}

impl From<&Segment> for SegmentEntry {
    fn from(segment: &Segment) -> Self {
        Self {
            points: round_points(&segment.points),
            width: round_to_decimals(segment.width, 2),
            log_nfa: round_to_decimals(segment.log_nfa, 2),
        }
    }
}

impl DetectionResult for Vec<Segment> {
    fn list_totals(&self) -> Vec<(&'static str, usize)> {
        vec![("segments", self.len())]
    }

    fn to_strokes(&self) -> Result<Vec<Stroke>> {
        let to_stroke = |segment: &Segment| Stroke {
            points: segment.points.into(),
            closed: false,
            colour: SEGMENT_COLOUR,
        };
        Ok(self.iter().map(to_stroke).collect())
    }

    fn to_json_fields(&self) -> Result<impl Serialize> {
        #[derive(Serialize)]
        struct Fields {
            segments: Vec<SegmentEntry>,
        }
        Ok(Fields { segments: self.iter().map(SegmentEntry::from).collect() })
    }
}
