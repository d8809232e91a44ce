//! The order and the names of the fused method's cues.

use std::ops::Range;
use std::sync::LazyLock;

use CueGroup::*;

pub const CUE_COUNT: usize = 98;
/// Levels of the pyramid. The first has one cell per 2×2 pixels at scale 1.
pub const OCTAVE_COUNT: usize = 5;

/// A candidate's cues, each from 0 to 255, in the order of [`cue_names`].
pub type Cues = [u8; CUE_COUNT];

#[derive(Debug, Clone, Copy)]
enum CueGroup {
    Lightness,
    Colour,
    Texture,
    Surround,
    Flow,
    Shading,
    Gradient,
    Continuity,
    Mask,
}

/// A cue that is computed once for each of `octaves`.
struct OctaveCue {
    group: CueGroup,
    name: &'static str,
    octaves: Range<usize>,
}

const fn define_cue(group: CueGroup, name: &'static str, octaves: Range<usize>) -> OctaveCue {
    OctaveCue { group, name, octaves }
}

/// In the order of computation within an octave. The names are keys in version 1 weight files.
const OCTAVE_CUES: [OctaveCue; 28] = [
    // The distance between the two sides' histograms.
    define_cue(Lightness, "across", 0..5),
    define_cue(Colour, "across", 0..5),
    define_cue(Texture, "grain_across", 0..5),
    // The difference between the two sides' means.
    define_cue(Colour, "red_step", 0..4),
    define_cue(Colour, "blue_step", 0..4),
    define_cue(Lightness, "step", 0..4),
    define_cue(Texture, "edges_across", 1..5),
    // The minimum and the maximum of the two sides' texture energy.
    define_cue(Texture, "grain_quieter", 1..5),
    define_cue(Texture, "grain_busier", 1..5),
    define_cue(Texture, "edges_quieter", 1..5),
    define_cue(Texture, "edges_busier", 1..5),
    // The minimum and the maximum of each side's distance from its sample in the finer octave.
    define_cue(Surround, "evener", 1..5),
    define_cue(Surround, "less_even", 1..5),
    // The minimum and the maximum alignment of the sides' texture with the edge.
    define_cue(Flow, "grain_less", 1..4),
    define_cue(Flow, "grain_more", 1..4),
    define_cue(Flow, "edges_less", 1..4),
    define_cue(Flow, "edges_more", 1..4),
    // The distance between two samples along the edge, and their alignments with it.
    define_cue(Surround, "along", 2..5),
    define_cue(Flow, "end_grain_less", 2..4),
    define_cue(Flow, "end_grain_more", 2..4),
    define_cue(Flow, "end_edges_less", 2..4),
    define_cue(Flow, "end_edges_more", 2..4),
    define_cue(Lightness, "darker", 2..3),
    define_cue(Lightness, "lighter", 2..3),
    // The lighter side minus the darker, which separates shadows from changes of surface.
    define_cue(Shading, "red", 2..3),
    define_cue(Shading, "blue", 2..3),
    define_cue(Shading, "lightness", 2..3),
    define_cue(Shading, "edges", 2..3),
];

/// The cues that follow those of the octaves.
const PIXEL_CUES: [(CueGroup, &str); 14] = [
    (Shading, "lit_from_above"),
    (Gradient, "own"),
    (Gradient, "relative"),
    (Gradient, "image_median"),
    (Gradient, "uprightness"),
    (Gradient, "inset"),
    (Continuity, "weaker_4"),
    (Continuity, "stronger_4"),
    (Continuity, "weaker_9"),
    (Continuity, "stronger_9"),
    (Continuity, "weaker_18"),
    (Continuity, "stronger_18"),
    (Mask, "posterior"),
    (Mask, "width"),
];

/// Each cue's name, as `group.name`. The name of an octave's cue ends in its cell side in pixels.
pub fn cue_names() -> &'static [String] {
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
        let format_name = |group: CueGroup, name: &str| format!("{group:?}.{name}").to_lowercase();
        let mut names = Vec::new();
        for octave in 0..OCTAVE_COUNT {
            for cue in OCTAVE_CUES.iter().filter(|cue| cue.octaves.contains(&octave)) {
                names.push(format!("{}_{}", format_name(cue.group, cue.name), 2 << octave));
            }
        }
        names.extend(PIXEL_CUES.map(|(group, name)| format_name(group, name)));
        debug_assert_eq!(names.len(), CUE_COUNT);
        names
    });
    &NAMES
}
