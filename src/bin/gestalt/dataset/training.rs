//! Loads the training examples for `fit`.

use anyhow::Result;
use gestalt_contours::fused::Examples;
use rayon::prelude::*;

use super::pairing::Pair;
use crate::io::decode::decode_first_page;

/// One image in this many is also used in greyscale, so that the weights suit grey input too.
const GREY_COPY_INTERVAL: usize = 4;

/// The examples of all the pairs, in order.
pub fn load_examples(pairs: &[Pair], max_pixels: u64) -> Result<Examples> {
    let examples_per_pair: Vec<Examples> = pairs
        .par_iter()
        .enumerate()
        .map(|(index, pair)| load_pair(pair, index.is_multiple_of(GREY_COPY_INTERVAL), max_pixels))
        .collect::<Result<_>>()?;
    let mut all_examples = Examples::default();
    for examples in examples_per_pair {
        all_examples.append(examples);
    }
    Ok(all_examples)
}

fn load_pair(pair: &Pair, adds_grey_copy: bool, max_pixels: u64) -> Result<Examples> {
    let image = decode_first_page(&pair.image_path, max_pixels, true)?;
    let truth = pair.read_truth(image.size(), max_pixels)?;
    if adds_grey_copy {
        Ok(Examples::with_grey_copy(image.as_view()?, &truth.annotations)?)
    } else {
        Ok(Examples::of(image.as_view()?, &truth.annotations)?)
    }
}
