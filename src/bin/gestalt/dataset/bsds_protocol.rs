//! The BSDS500 protocol: scores soft maps, and reports totals over the images.

use anyhow::Result;
use gestalt_contours::eval::bsds::{self, Counts, MAX_DISTANCE, Point, Scores};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::pairing::Pair;
use crate::terminal::print_stdout;

pub struct Summary<'a> {
    pub scores: Scores,
    pairs: &'a [Pair],
    /// The match counts per pair and threshold.
    counts: Vec<Vec<Counts>>,
}

pub fn score_pairs(pairs: &[Pair], threshold_count: usize, max_pixels: u64) -> Result<Summary<'_>> {
    let count_matches = |pair: &Pair| {
        let (map, truth) = pair.read_maps(max_pixels)?;
        Ok(bsds::count(&map.strengths, &truth.annotations, map.size[0], threshold_count)?)
    };
    let counts: Vec<Vec<Counts>> =
        pairs.par_iter().with_max_len(1).map(count_matches).collect::<Result<_>>()?;
    Ok(Summary { scores: bsds::score(&counts), pairs, counts })
}

fn convert_point(point: &Point) -> Value {
    json!({
        "threshold": point.threshold,
        "recall": point.recall,
        "precision": point.precision,
        "f": point.f(),
    })
}

impl Summary<'_> {
    pub fn into_json(self) -> Value {
        let Scores { ods, ois, ap, curve, .. } = &self.scores;
        let per_image = self.pairs.iter().zip(self.counts).map(|(pair, counts)| {
            json!({ "name": pair.name, "best": convert_point(&bsds::score(&[counts]).ods) })
        });
        json!({
            "protocol": "bsds",
            "tolerance": MAX_DISTANCE,
            "images": self.pairs.len(),
            "ods": ods.f(),
            "ois": ois.f(),
            "ap": ap,
            "ods_point": convert_point(ods),
            "ois_point": convert_point(ois),
            "curve": curve.iter().map(convert_point).collect::<Value>(),
            "per_image": per_image.collect::<Value>(),
        })
    }

    pub fn print_table(&self) -> Result<()> {
        let Scores { ods, ois, ap, .. } = &self.scores;
        let format_point = |point: &Point| {
            let Point { recall, precision, .. } = point;
            format!("{:.4}  recall {recall:.4}, precision {precision:.4}", point.f())
        };
        for (label, value) in [
            ("images", self.pairs.len().to_string()),
            ("tolerance", format!("{MAX_DISTANCE} of the diagonal")),
            ("ODS", format!("{}, threshold {:.3}", format_point(ods), ods.threshold)),
            ("OIS", format_point(ois)),
            ("AP", format!("{ap:.4}")),
        ] {
            print_stdout(format_args!("{label:<11}{value}"))?;
        }
        Ok(())
    }
}
