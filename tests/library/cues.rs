//! Each cue's name matches what it measures. Weight files and `fit --without` rely on the names.

use std::collections::HashMap;

use gestalt_contours::fused::cue_names;
use gestalt_contours::{Extractor, ImageView, Layout, Method, Options};

const SIDE: usize = 192;

/// The cues, by name, of the candidate at the centre of an RGB image.
fn measure_cues(get_colour: impl Fn(usize, usize) -> [u8; 3]) -> HashMap<&'static str, u8> {
    let samples: Vec<u8> = (0..SIDE * SIDE).flat_map(|i| get_colour(i % SIDE, i / SIDE)).collect();
    let image = ImageView::new(&samples, SIDE, SIDE, Layout::Rgb).unwrap();
    let mut extractor =
        Extractor::new(Options { method: Method::Fused, ..Options::default() }).unwrap();
    let cues = extractor.explain(image, [96, 96], 2).unwrap().unwrap().cues;
    assert_eq!(cues.len(), cue_names().len());
    cue_names().iter().map(String::as_str).zip(cues).collect()
}

/// Asserts that some cues start with `prefix`, and that all of them are in `expected`.
#[track_caller]
fn assert_cues(cues: &HashMap<&str, u8>, prefix: &str, expected: std::ops::RangeInclusive<u8>) {
    let matches: Vec<_> = cues.iter().filter(|(name, _)| name.starts_with(prefix)).collect();
    assert!(!matches.is_empty(), "no cue starts with {prefix}");
    for (name, value) in matches {
        assert!(expected.contains(value), "{name} is {value}, outside {expected:?}");
    }
}

#[test]
fn grey_step_sets_lightness_gradient_continuity_and_mask_cues() {
    let cues = measure_cues(|x, _| [if x < 96 { 40 } else { 200 }; 3]);
    assert_cues(&cues, "colour.", 0..=0);
    assert_cues(&cues, "lightness.across", 200..=255);
    assert_cues(&cues, "lightness.step", 200..=255);
    assert_cues(&cues, "lightness.darker", 0..=30);
    assert_cues(&cues, "lightness.lighter", 225..=255);
    assert_cues(&cues, "surround.along", 0..=0);
    assert_cues(&cues, "shading.red", 128..=128);
    assert_cues(&cues, "shading.lightness", 200..=255);
    assert_cues(&cues, "gradient.uprightness", 255..=255);
    assert_cues(&cues, "gradient.image_median", 0..=0);
    assert_cues(&cues, "continuity.", cues["gradient.own"]..=cues["gradient.own"]);
    assert_cues(&cues, "mask.posterior", 250..=255);
    assert_cues(&cues, "mask.width", 7 * 16..=7 * 16);
}

#[test]
fn isoluminant_step_sets_colour_cues() {
    let cues = measure_cues(|x, _| if x < 96 { [190, 40, 90] } else { [40, 117, 90] });
    assert_cues(&cues, "colour.", 150..=255);
    assert_cues(&cues, "lightness.across", 0..=0);
    assert_cues(&cues, "lightness.step", 0..=0);
}

#[test]
fn lit_from_above_follows_the_lighter_side() {
    let lit_above = measure_cues(|_, y| [if y < 96 { 200 } else { 40 }; 3]);
    let lit_below = measure_cues(|_, y| [if y < 96 { 40 } else { 200 }; 3]);
    assert_cues(&lit_above, "shading.lit_from_above", 255..=255);
    assert_cues(&lit_below, "shading.lit_from_above", 0..=0);
    assert_cues(&lit_above, "gradient.uprightness", 0..=0);
}

#[test]
fn stripes_on_one_side_set_texture_and_flow_cues() {
    let get_grey = |x: usize, phase: usize| if x < 96 { 20 } else { 150 + 100 * (phase % 2) as u8 };
    let parallel = measure_cues(|x, _| [get_grey(x, x); 3]);
    let perpendicular = measure_cues(|x, y| [get_grey(x, y); 3]);
    assert_cues(&parallel, "texture.grain_busier", 120..=255);
    assert_cues(&parallel, "texture.grain_quieter", 0..=30);
    assert_cues(&parallel, "texture.grain_across", 200..=255);
    assert_cues(&parallel, "flow.grain_more", 200..=255);
    assert_cues(&perpendicular, "flow.grain_less", 0..=56);
}
