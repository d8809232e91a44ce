//! The protocol of Wang et al.: scores binary maps, and reports means over the images.

use anyhow::Result;
use gestalt_contours::eval::paper::{count_components, score, screening_rate};
use rayon::prelude::*;
use serde::Serialize;

use super::pairing::Pair;
use crate::exit::make_usage_error;
use crate::io::encode::{CANDIDATE_TOTAL, read_png_total};
use crate::terminal::print_stdout;

/// The field names are JSON keys.
#[derive(Debug, Serialize)]
struct ImageScores {
    name: String,
    mq: f64,
    eq: f64,
    fom: f64,
    pixels: usize,
    components: usize,
    candidates: Option<usize>,
}

/// The field names are JSON keys.
#[derive(Debug, Serialize)]
pub struct Summary {
    protocol: &'static str,
    tolerance: f64,
    images: usize,
    mq: f64,
    eq: f64,
    fom: f64,
    /// The fraction of candidates that were rejected.
    screening_rate: Option<f64>,
    candidates_per_image: Option<f64>,
    /// The ratio of the totals over all images.
    pixels_per_component: f64,
    per_image: Vec<ImageScores>,
}

/// Applies the library's range check before any file is read.
pub fn validate_tolerance(tolerance: f64) -> Result<()> {
    score(&[], &[], 1, tolerance).map(drop).map_err(make_usage_error)
}

/// `candidate_pairs` pairs the maps of `--candidates` with the same ground truth. Without one, an
/// image's candidate count is read from its PNG.
pub fn score_pairs(
    pairs: &[Pair],
    candidate_pairs: &[Pair],
    tolerance: f64,
    max_pixels: u64,
) -> Result<Summary> {
    let score_pair = |pair: &Pair| {
        let (map, truth) = pair.read_maps(max_pixels)?;
        let candidate_count =
            match candidate_pairs.iter().find(|other| other.truth_path == pair.truth_path) {
                Some(other) => Some(count_set_pixels(&other.read_maps(max_pixels)?.0.to_binary())),
                None => read_png_total(&pair.image_path, CANDIDATE_TOTAL),
            };
        let detected = map.to_binary();
        let width = map.size[0];
        let scores = score(&detected, &truth.merge_annotations(), width, tolerance)?;
        Ok(ImageScores {
            name: pair.name.clone(),
            mq: scores.mq,
            eq: scores.eq,
            fom: scores.fom,
            pixels: count_set_pixels(&detected),
            components: count_components(&detected, width),
            candidates: candidate_count,
        })
    };
    Ok(Summary::new(pairs.par_iter().map(score_pair).collect::<Result<_>>()?, tolerance))
}

fn count_set_pixels(map: &[bool]) -> usize {
    map.iter().filter(|&&is_set| is_set).count()
}

impl Summary {
    fn new(images: Vec<ImageScores>, tolerance: f64) -> Self {
        let image_count = images.len() as f64;
        let sum = |get: fn(&ImageScores) -> f64| images.iter().map(get).sum::<f64>();
        let mean_if_known = |get: fn(&ImageScores) -> Option<f64>| {
            Some(images.iter().map(get).sum::<Option<f64>>()? / image_count)
        };
        Self {
            protocol: "paper",
            tolerance,
            images: images.len(),
            mq: sum(|image| image.mq) / image_count,
            eq: sum(|image| image.eq) / image_count,
            fom: sum(|image| image.fom) / image_count,
            screening_rate: mean_if_known(|image| {
                Some(screening_rate(image.pixels, image.candidates?))
            }),
            candidates_per_image: mean_if_known(|image| Some(image.candidates? as f64)),
            pixels_per_component: sum(|image| image.pixels as f64)
                / sum(|image| image.components as f64).max(1.0),
            per_image: images,
        }
    }

    pub fn print_table(&self) -> Result<()> {
        let format_if_known = |value: Option<f64>, decimals: usize| match value {
            Some(value) => format!("{value:.decimals$}"),
            None => "unknown without --candidates".into(),
        };
        for (label, value) in [
            ("images", self.images.to_string()),
            ("tolerance", format!("{} px", self.tolerance)),
            ("MQ", format!("{:.3}", self.mq)),
            ("EQ", format!("{:.3}", self.eq)),
            ("FoM", format!("{:.3}", self.fom)),
            ("screening rate", format_if_known(self.screening_rate, 3)),
            ("candidates per image", format_if_known(self.candidates_per_image, 0)),
            ("pixels per component", format!("{:.1}", self.pixels_per_component)),
        ] {
            print_stdout(format_args!("{label:<21}{value}"))?;
        }
        Ok(())
    }
}
