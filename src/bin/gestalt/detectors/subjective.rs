//! The subjective contour detector: its flags, its adapter and its JSON schema.

use anyhow::Result;
use clap::Args;
use gestalt_contours::{
    Error, Gpu, Illusions, ImageView, InstructionSet, SubjectiveContour, SubjectiveDetector,
    SubjectiveOptions, Timings,
};
use serde::Serialize;

use super::adapter::{DetectorAdapter, describe_first_difference};
use super::lines::{LineFlags, SegmentEntry, format_line_arguments};
use crate::exit::make_usage_error;
use crate::io::encode::{
    CONTOUR_COLOUR, DetectionResult, Format, Stroke, round_points, round_to_decimals,
};

#[derive(Debug, Args)]
#[command(next_help_heading = "Subjective contours")]
pub struct SubjectiveFlags {
    /// The accepted number of false alarms per image and kind of contour. Lower is stricter
    #[arg(
        long,
        default_value_t = SubjectiveOptions::default().epsilon,
        allow_negative_numbers = true
    )]
    epsilon: f64,
    /// The maximum angle between two segments that count as parallel
    #[arg(
        long,
        value_name = "DEGREES",
        default_value_t = SubjectiveOptions::default().delta_theta,
        allow_negative_numbers = true
    )]
    delta_theta: f64,
}

impl SubjectiveFlags {
    pub fn create_adapter(&self, line_flags: &LineFlags) -> Result<SubjectiveAdapter> {
        let options = SubjectiveOptions {
            lines: line_flags.apply_to(SubjectiveOptions::default().lines),
            epsilon: self.epsilon,
            delta_theta: self.delta_theta,
        };
        options.validate().map_err(make_usage_error)?;
        Ok(SubjectiveAdapter { options })
    }
}

pub struct SubjectiveAdapter {
    options: SubjectiveOptions,
}

impl DetectorAdapter for SubjectiveAdapter {
    type Detector = SubjectiveDetector;
    type Output = Illusions;
    const DEFAULT_FORMAT: Format = Format::Json;

    fn format_arguments(&self, format: Format) -> Result<String> {
        let SubjectiveOptions { lines, epsilon, delta_theta } = self.options;
        Ok(format!(
            "subjective --epsilon {epsilon:?} --delta-theta {delta_theta:?} {}",
            format_line_arguments(&lines, format)?
        ))
    }

    fn bytes_per_pixel(&self) -> u64 {
        16
    }

    fn create_detector(
        &self,
        gpu: Option<&Gpu>,
        instruction_set: InstructionSet,
    ) -> Result<SubjectiveDetector, Error> {
        let mut detector = SubjectiveDetector::with_device(self.options, gpu)?;
        detector.set_instruction_set(instruction_set);
        Ok(detector)
    }

    fn set_parallel(detector: &mut SubjectiveDetector, parallel: bool) {
        detector.set_parallel(parallel);
    }

    fn detect_images(
        &self,
        detector: &mut SubjectiveDetector,
        images: &[ImageView],
    ) -> Result<Vec<Illusions>, Error> {
        images.iter().map(|&image| detector.detect(image)).collect()
    }

    fn profile_stages(
        detector: &mut SubjectiveDetector,
        image: ImageView,
    ) -> Result<Timings, Error> {
        Ok(detector.profile(image)?.1)
    }

    fn compare_detectors(
        [first, second]: [&mut SubjectiveDetector; 2],
        image: ImageView,
    ) -> Result<Option<String>, Error> {
        let first = first.detect(image)?;
        let second = second.detect(image)?;
        Ok(describe_first_difference("segment", &first.segments, &second.segments)
            .or_else(|| describe_first_difference("contour", &first.contours, &second.contours)))
    }
}

impl DetectionResult for Illusions {
    fn list_totals(&self) -> Vec<(&'static str, usize)> {
        vec![("segments", self.segments.len()), ("contours", self.contours.len())]
    }

    fn to_strokes(&self) -> Result<Vec<Stroke>> {
        let to_stroke = |contour: &SubjectiveContour| Stroke {
            points: contour.points.clone(),
            closed: contour.closed,
            colour: CONTOUR_COLOUR,
        };
        Ok(self.contours.iter().map(to_stroke).collect())
    }

    fn to_background_strokes(&self) -> Result<Vec<Stroke>> {
        self.segments.to_strokes()
    }

    fn to_json_fields(&self) -> Result<impl Serialize> {
        #[derive(Serialize)]
        struct ContourEntry<'a> {
            kind: &'static str,
            closed: bool,
            log_nfa: f64,
            points: Vec<[f64; 2]>,
            segments: &'a [usize],
        }
        #[derive(Serialize)]
        struct Fields<'a> {
            contours: Vec<ContourEntry<'a>>,
            segments: Vec<SegmentEntry>,
        }
        let contours = self.contours.iter().map(|contour| ContourEntry {
            kind: contour.kind.name(),
            closed: contour.closed,
            log_nfa: round_to_decimals(contour.log_nfa, 2),
            points: round_points(&contour.points),
            segments: &contour.inducers,
        });
        Ok(Fields {
            contours: contours.collect(),
            segments: self.segments.iter().map(SegmentEntry::from).collect(),
        })
    }
}
