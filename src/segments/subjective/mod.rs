//! Subjective contours, after Rajaei, Grompone von Gioi, Facciolo and Morel, "Straight subjective
//! contour detector". The paper's "tips" are called endpoints here.

mod arc_chains;
mod candidate;
mod circle;
mod contour;
mod curved;
mod detector;
mod endpoint_index;
mod endpoints;
mod exclusion;
mod kanizsa;
mod options;
mod row;
mod row_search;
mod segment_samples;
mod straight;

pub use contour::{Illusions, Kind, SubjectiveContour};
pub use detector::SubjectiveDetector;
pub use options::SubjectiveOptions;
