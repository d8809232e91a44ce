//! The record of one mask iteration, for explanations.

/// One iteration of a candidate's mask.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The mask's pixels, as `[dx, dy]` from the candidate.
    pub samples: Vec<[i16; 2]>,
    /// The sample count per bin in the strong map, and then in the weak map.
    pub histograms: [Vec<u8>; 2],
    /// p: the likelihood of a contour, from the strong map.
    pub contour: f32,
    /// p̄: the likelihood of texture, from the weak map.
    pub texture: f32,
    /// Whether this is the mask with the highest p, from which the posterior is computed.
    pub is_kept: bool,
}
