//! Pairs images or contour maps with their ground truth by file name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::contour_map::ContourMap;
use super::ground_truth::{GroundTruth, is_mat_file};
use crate::io::decode::may_be_image;
use crate::io::discovery::Inputs;
use crate::terminal::{format_count, print_stderr};

/// The suffixes that data sets append to an image's name for its ground truth.
const TRUTH_SUFFIXES: [&str; 3] = ["_gt_binary", "_gt", "_truth"];

#[derive(Debug)]
pub struct Pair {
    pub name: String,
    /// A contour map to score, or an image to train on.
    pub image_path: PathBuf,
    pub truth_path: PathBuf,
}

/// One pair per ground truth file, sorted by name. Each root is a file or a directory. Ground truth
/// without an image is an error, unless `image_root` is a single file.
pub fn find_pairs(image_root: &Path, truth_root: &Path) -> Result<Vec<Pair>> {
    let mut image_paths = index_by_name(image_root)?;
    let truth_paths = index_by_name(truth_root)?;
    ensure!(!truth_paths.is_empty(), "{} contains no ground truth", truth_root.display());
    if image_root.is_file() && truth_root.is_file() {
        let to_pair = |(name, image_path)| Pair { name, image_path, truth_path: truth_root.into() };
        return Ok(image_paths.into_iter().map(to_pair).collect());
    }
    let mut pairs = Vec::new();
    for (truth_name, truth_path) in truth_paths {
        let stripped = TRUTH_SUFFIXES.iter().filter_map(|suffix| truth_name.strip_suffix(suffix));
        let mut names = std::iter::once(truth_name.as_str()).chain(stripped);
        match names.find_map(|name| image_paths.remove_entry(name)) {
            Some((name, image_path)) => pairs.push(Pair { name, image_path, truth_path }),
            None if image_root.is_file() => {}
            None => bail!(
                "the image for {} is missing from {}",
                truth_path.display(),
                image_root.display()
            ),
        }
    }
    ensure!(
        !pairs.is_empty(),
        "{} contains no ground truth for {}",
        truth_root.display(),
        image_root.display()
    );
    if !image_paths.is_empty() {
        let skipped = format_count(image_paths.len(), "image");
        print_stderr(format_args!("note: skipped {skipped} without ground truth"));
    }
    Ok(pairs)
}

/// The paths of all the files in `pairs`.
pub fn list_paths(pairs: &[Pair]) -> impl Iterator<Item = &Path> {
    pairs.iter().flat_map(|pair| [pair.image_path.as_path(), pair.truth_path.as_path()])
}

/// The images and MAT files below `root`, keyed by relative path without the extension.
fn index_by_name(root: &Path) -> Result<BTreeMap<String, PathBuf>> {
    root.metadata().with_context(|| root.display().to_string())?;
    let mut inputs = Inputs::find_files([root.into()], None);
    if let Some(failure) = inputs.failures.pop() {
        return Err(failure.into_error());
    }
    let mut paths = BTreeMap::new();
    for input in &inputs.files {
        if input.is_discovered && !is_mat_file(&input.path) && !may_be_image(&input.path) {
            continue;
        }
        let name = inputs.get_relative_path(input).with_extension("").display().to_string();
        if let Some(other) = paths.insert(name, input.path.to_path_buf()) {
            bail!(
                "{} and {} have the same name, so the pairing is ambiguous",
                other.display(),
                input.path.display()
            );
        }
    }
    Ok(paths)
}

impl Pair {
    /// Reads the image as a contour map, and its ground truth.
    pub fn read_maps(&self, max_pixels: u64) -> Result<(ContourMap, GroundTruth)> {
        let map = ContourMap::from_file(&self.image_path, max_pixels)?;
        let truth = self.read_truth(map.size, max_pixels)?;
        Ok((map, truth))
    }

    /// Reads the ground truth, which must have the image's size.
    pub fn read_truth(&self, image_size: [usize; 2], max_pixels: u64) -> Result<GroundTruth> {
        let truth = GroundTruth::from_file(&self.truth_path, max_pixels)?;
        let format_size = |[width, height]: [usize; 2]| format!("{width}x{height}");
        ensure!(
            image_size == truth.size,
            "{} is {}, but its ground truth is {}",
            self.image_path.display(),
            format_size(image_size),
            format_size(truth.size)
        );
        Ok(truth)
    }
}
