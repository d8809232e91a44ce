//! The results of the subjective detector.

use crate::segments::segment::Segment;

/// The kind of a subjective contour, by what induces it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Parallel lines that end in a row.
    Straight,
    /// Lines that end on an arc or a circle.
    Curved,
    /// Two collinear real edges with a gap between them.
    Kanizsa,
}

impl Kind {
    /// `straight`, `curved` or `kanizsa`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Straight => "straight",
            Self::Curved => "curved",
            Self::Kanizsa => "kanizsa",
        }
    }
}

/// An edge that people perceive where the image has none.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SubjectiveContour {
    /// What induces it.
    pub kind: Kind,
    /// `[x, y]`, with the centre of the top-left pixel at (0, 0).
    pub points: Vec<[f32; 2]>,
    /// Whether the last point joins the first.
    pub closed: bool,
    /// log₁₀ of the number of false alarms (NFA): how many equally good contours are expected
    /// among random segments. Lower is more significant.
    pub log_nfa: f64,
    /// The segments that induce it, as ascending indices into [`Illusions::segments`].
    pub inducers: Vec<usize>,
}

/// The result of subjective detection: an image's segments, and the contours that they induce.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Illusions {
    /// The real edges.
    pub segments: Vec<Segment>,
    /// By ascending NFA.
    pub contours: Vec<SubjectiveContour>,
}
