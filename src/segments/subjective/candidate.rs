//! A scored contour before exclusion.

use super::contour::Kind;
use crate::base::geometry::Point;

#[derive(Debug, Clone)]
pub struct Candidate {
    pub kind: Kind,
    pub points: Vec<Point>,
    pub closed: bool,
    pub log_nfa: f64,
    /// The indices of the endpoints that it claims if it is selected.
    pub endpoints: Vec<usize>,
}

impl Candidate {
    /// Whether no selected contour has claimed any of its endpoints.
    pub fn is_unclaimed(&self, is_claimed: &[bool]) -> bool {
        self.endpoints.iter().all(|&index| !is_claimed[index])
    }
}
