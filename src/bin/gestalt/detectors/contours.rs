//! The contour extractor: its flags, its adapter and its JSON schema.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use gestalt_contours::fused::Weights;
use gestalt_contours::{
    Channels, Contours, Error, Extractor, Gpu, ImageView, InstructionSet, Method, Options,
    Polyline, Raster, Steadiness, Timings,
};
use serde::Serialize;

use super::adapter::DetectorAdapter;
use crate::exit::make_usage_error;
use crate::flags::{format_optional_flag, parse_non_negative};
use crate::io::decode::source::read_text;
use crate::io::encode::{
    CANDIDATE_TOTAL, CONTOUR_COLOUR, Colour, DetectionResult, Format, Stroke, round_points,
    round_to_decimals,
};

#[derive(Debug, Args)]
pub struct ContourFlags {
    #[command(flatten)]
    options: Options,
    /// A weights file from `gestalt fit`, to replace the fused method's built-in weights
    #[arg(long, value_name = "FILE", help_heading = "Fine tuning")]
    weights: Option<PathBuf>,
}

impl ContourFlags {
    pub fn weights_path(&self) -> Option<&Path> {
        self.weights.as_deref()
    }

    /// Validates the options, and reads the weights.
    pub fn create_adapter(&self) -> Result<ContourAdapter> {
        self.options.validate().map_err(make_usage_error)?;
        Ok(ContourAdapter {
            options: self.options,
            weights: self.read_weights()?,
            temporal_options: Steadiness::default(),
            candidate_mask: None,
            polyline_filter: PolylineFilter::default(),
        })
    }

    fn read_weights(&self) -> Result<Option<Weights>> {
        let Some(path) = &self.weights else { return Ok(None) };
        let method = self.options.method;
        if method != Method::Fused {
            let message = format!("--weights requires --method fused; got --method {method}");
            return Err(make_usage_error(message));
        }
        let context = || format!("--weights {}", path.display());
        let bytes = read_text(path).with_context(context)?;
        Ok(Some(String::from_utf8_lossy(&bytes).parse().with_context(context)?))
    }
}

#[derive(Debug, Clone, Copy, Default, Args)]
#[command(next_help_heading = "Output")]
pub struct PolylineFilter {
    /// For svg and json: remove points that are within this distance of the simplified polyline
    #[arg(long, value_name = "PIXELS", value_parser = parse_non_negative)]
    simplify: Option<f64>,
    /// For svg and json: remove polylines shorter than this
    #[arg(long, value_name = "PIXELS", value_parser = parse_non_negative)]
    min_length: Option<f64>,
}

/// The pixels of `--candidate-map`.
pub struct CandidateMask {
    pub size: [usize; 2],
    pub pixels: Vec<bool>,
}

impl CandidateMask {
    fn check_size(&self, image: &ImageView) -> Result<(), Error> {
        let [width, height] = self.size;
        if [image.width(), image.height()] == self.size {
            return Ok(());
        }
        Err(Error::InvalidArgument {
            name: "the image's size",
            expected: format!("that of --candidate-map, {width}x{height}"),
            actual: format!("{}x{}", image.width(), image.height()),
        })
    }
}

pub struct ContourAdapter {
    pub options: Options,
    pub weights: Option<Weights>,
    pub candidate_mask: Option<CandidateMask>,
    pub polyline_filter: PolylineFilter,
    temporal_options: Steadiness,
}

impl ContourAdapter {
    pub fn set_temporal_options(&mut self, temporal_options: Steadiness) -> Result<()> {
        self.temporal_options = temporal_options;
        // The library validates them when a detector receives them.
        self.create_detector(None, InstructionSet::best()).map_err(make_usage_error)?;
        Ok(())
    }
}

impl DetectorAdapter for ContourAdapter {
    type Detector = Extractor;
    type Output = ContourResult;
    const DEFAULT_FORMAT: Format = Format::Png;

    fn format_arguments(&self, format: Format) -> Result<String> {
        let filter = format_optional_flag("simplify", self.polyline_filter.simplify)
            + &format_optional_flag("min-length", self.polyline_filter.min_length);
        if !filter.is_empty() && !format.is_vector() {
            return Err(make_usage_error(format!(
                "--simplify and --min-length require --format svg or json; got --format {format}"
            )));
        }
        // The stamp identifies files by checksum, not by name.
        let weights_checksum =
            self.weights.as_ref().map(|weights| crc32fast::hash(weights.to_string().as_bytes()));
        let mask = self.candidate_mask.as_ref();
        let mask_checksum = mask.map(|mask| crc32fast::hash(bytemuck::cast_slice(&mask.pixels)));
        let files = format_optional_flag("weights", weights_checksum)
            + &format_optional_flag("candidate-map", mask_checksum);
        Ok(format!("extract {}{files}{filter}", self.options.format_arguments()))
    }

    fn needs_colour(&self) -> bool {
        self.options.channels == Channels::Colour
    }

    fn bytes_per_pixel(&self) -> u64 {
        if self.options.method == Method::Fused { 24 } else { 8 }
    }

    fn create_detector(
        &self,
        gpu: Option<&Gpu>,
        instruction_set: InstructionSet,
    ) -> Result<Extractor, Error> {
        let mut extractor = Extractor::with_device(self.options, gpu)?;
        extractor.set_instruction_set(instruction_set);
        if let Some(weights) = &self.weights {
            extractor.set_weights(weights.clone());
        }
        extractor.set_steadiness(self.temporal_options)?;
        Ok(extractor)
    }

    fn set_parallel(extractor: &mut Extractor, parallel: bool) {
        extractor.set_parallel(parallel);
    }

    fn detect_images(
        &self,
        extractor: &mut Extractor,
        images: &[ImageView],
    ) -> Result<Vec<ContourResult>, Error> {
        let to_result = |contours| ContourResult { contours, filter: self.polyline_filter };
        let Some(mask) = &self.candidate_mask else {
            return Ok(extractor.extract_all(images)?.into_iter().map(to_result).collect());
        };
        let extract_with_mask = |image: &ImageView| {
            mask.check_size(image)?;
            extractor.extract_among(*image, &mask.pixels).map(to_result)
        };
        images.iter().map(extract_with_mask).collect()
    }

    fn profile_stages(extractor: &mut Extractor, image: ImageView) -> Result<Timings, Error> {
        Ok(extractor.profile(image)?.1)
    }

    fn compare_detectors(
        [first, second]: [&mut Extractor; 2],
        image: ImageView,
    ) -> Result<Option<String>, Error> {
        Ok(first.compare(second, image)?.map(|difference| difference.to_string()))
    }
}

pub struct ContourResult {
    pub contours: Contours,
    filter: PolylineFilter,
}

impl ContourResult {
    fn trace_polylines(&self) -> Result<Vec<Polyline>> {
        let min_length = self.filter.min_length.unwrap_or(0.0) as f32;
        let tolerance = self.filter.simplify.unwrap_or(0.0) as f32;
        Ok(self.contours.tidy_polylines(min_length, tolerance)?)
    }
}

impl DetectionResult for ContourResult {
    fn list_totals(&self) -> Vec<(&'static str, usize)> {
        vec![
            (CANDIDATE_TOTAL, self.contours.candidates().len()),
            ("contour_pixels", self.contours.count()),
        ]
    }

    fn plot_pixels(
        &self,
        raster: Raster,
        _: [usize; 2],
        mut set_pixel: impl FnMut(usize, usize, u8, Colour),
    ) -> Result<()> {
        self.contours.plot(raster, |x, y, level| set_pixel(x, y, level, CONTOUR_COLOUR));
        Ok(())
    }

    fn to_strokes(&self) -> Result<Vec<Stroke>> {
        let to_stroke = |line: Polyline| Stroke {
            points: line.points,
            closed: line.closed,
            colour: CONTOUR_COLOUR,
        };
        Ok(self.trace_polylines()?.into_iter().map(to_stroke).collect())
    }

    fn to_json_fields(&self) -> Result<impl Serialize> {
        #[derive(Serialize)]
        struct ContourEntry {
            closed: bool,
            strength: f64,
            points: Vec<[f64; 2]>,
        }
        #[derive(Serialize)]
        struct Fields {
            contours: Vec<ContourEntry>,
        }
        let to_entry = |line: Polyline| ContourEntry {
            closed: line.closed,
            strength: round_to_decimals(line.strength, 3),
            points: round_points(&line.points),
        };
        Ok(Fields { contours: self.trace_polylines()?.into_iter().map(to_entry).collect() })
    }
}
