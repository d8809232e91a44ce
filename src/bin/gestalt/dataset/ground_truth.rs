//! Ground truth: an image, or a BSDS500 MAT file with one map per annotator.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use matrw::MatVariable;

use super::contour_map::ContourMap;
use crate::io::decode::catch_decoder_panic;

pub struct GroundTruth {
    pub size: [usize; 2],
    /// At least one.
    pub annotations: Vec<Vec<bool>>,
}

pub fn is_mat_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mat"))
}

impl GroundTruth {
    pub fn from_file(path: &Path, max_pixels: u64) -> Result<Self> {
        if !is_mat_file(path) {
            let map = ContourMap::from_file(path, max_pixels)?;
            return Ok(Self { size: map.size, annotations: vec![map.to_binary()] });
        }
        let bytes = std::fs::read(path).with_context(|| path.display().to_string())?;
        catch_decoder_panic(|| parse_mat_file(&bytes))
            .with_context(|| format!("{} is not BSDS500 ground truth", path.display()))
    }

    /// The pixels that any annotator marked.
    pub fn merge_annotations(&self) -> Vec<bool> {
        let is_marked = |index| self.annotations.iter().any(|map: &Vec<bool>| map[index]);
        (0..self.size[0] * self.size[1]).map(is_marked).collect()
    }
}

fn parse_mat_file(bytes: &[u8]) -> Result<GroundTruth> {
    let mut file = matrw::load_matfile_from_u8(bytes)
        .ok()
        .context("it is not a complete MAT file of version 5 to 7")?;
    let Some(MatVariable::CellArray(cells)) = file.take("groundTruth") else {
        bail!("it has no cell array groundTruth")
    };
    let mut truth = GroundTruth { size: [0; 2], annotations: Vec::new() };
    for cell in &cells.value {
        let boundaries = &cell["Boundaries"];
        let column_major = boundaries
            .to_vec_bool()
            .or_else(|| Some(boundaries.to_vec_u8()?.iter().map(|&value| value != 0).collect()))
            .context("a cell has no logical array Boundaries")?;
        let [height, width] =
            boundaries.dim().try_into().ok().context("Boundaries is not a matrix")?;
        ensure!(
            truth.annotations.is_empty() || truth.size == [width, height],
            "its annotations differ in size: {}x{} and {width}x{height}",
            truth.size[0],
            truth.size[1]
        );
        truth.size = [width, height];
        let row_major =
            (0..width * height).map(|index| column_major[index % width * height + index / width]);
        truth.annotations.push(row_major.collect());
    }
    ensure!(truth.size[0] * truth.size[1] > 0, "it has no annotations");
    Ok(truth)
}
