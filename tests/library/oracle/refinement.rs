//! Thinning, bridging and pruning at the default σ, on a set of positions.

use std::collections::HashSet;

use super::{Plane, Position, iter_neighbourhood};

const MAX_BRIDGE_LENGTH: i32 = 7;
const MIN_BRIDGE_FRACTION: f64 = 11.0 / 16.0;
const MAX_SPUR_LENGTH: usize = 4;
const MAX_BRANCH_LENGTH: usize = 13;

pub struct Curves<'a> {
    pub pixels: HashSet<Position>,
    pub magnitude: &'a Plane,
    pub low_threshold: f64,
    /// Weaker endpoints get no bridge.
    pub bridging_threshold: f64,
    /// Weaker junctions are not pruned.
    pub pruning_threshold: f64,
}

impl Curves<'_> {
    pub fn refine_pixels(mut self) -> HashSet<Position> {
        self.remove_corners();
        let endpoints = self.select_pixels(self.bridging_threshold, |count| count == 1);
        let bridges: Vec<_> = endpoints.flat_map(|endpoint| self.find_bridge(endpoint)).collect();
        self.pixels.extend(bridges);
        for _ in 0..2 {
            self.remove_corners();
            let junctions = self.select_pixels(self.pruning_threshold, |count| count > 2);
            let excess = junctions.flat_map(|junction| self.find_excess(junction)).collect();
            self.pixels = &self.pixels - &excess;
        }
        self.pixels
    }

    fn find_links(&self, centre @ [x, y]: Position) -> Vec<Position> {
        let is_linked = |&neighbour @ [other_x, other_y]: &Position| {
            let has_detour = other_x != x
                && other_y != y
                && (self.pixels.contains(&[x, other_y]) || self.pixels.contains(&[other_x, y]));
            neighbour != centre && self.pixels.contains(&neighbour) && !has_detour
        };
        iter_neighbourhood(centre, 1).filter(is_linked).collect()
    }

    fn select_pixels(
        &self,
        min_magnitude: f64,
        accepts: fn(usize) -> bool,
    ) -> impl Iterator<Item = Position> {
        self.pixels.iter().copied().filter(move |&pixel| {
            self.magnitude.get(pixel) >= min_magnitude && accepts(self.find_links(pixel).len())
        })
    }

    fn remove_corners(&mut self) {
        let is_corner = |pixel| match self.find_links(pixel)[..] {
            [first, second] => are_adjacent(first, second),
            _ => false,
        };
        let is_kept = |&pixel: &Position| {
            let links = self.find_links(pixel);
            let is_blocking_corner = |&other: &Position| {
                is_corner(other) && self.magnitude.get(other) <= self.magnitude.get(pixel)
            };
            !links.is_empty() && (!is_corner(pixel) || links.iter().any(is_blocking_corner))
        };
        self.pixels = self.pixels.iter().copied().filter(is_kept).collect();
    }

    fn find_bridge(&self, endpoint @ [x, y]: Position) -> Vec<Position> {
        let [previous_x, previous_y] = self.find_links(endpoint)[0];
        let limit = self.low_threshold.max(MIN_BRIDGE_FRACTION * self.magnitude.get(endpoint));
        let mut bridges = Vec::new();
        for [dx, dy] in iter_neighbourhood([0, 0], 1).filter(|&step| step != [0, 0]) {
            let cosine = f64::from(dx * (x - previous_x) + dy * (y - previous_y))
                / f64::from(dx * dx + dy * dy).sqrt();
            let path: Vec<Position> = (1..=MAX_BRIDGE_LENGTH)
                .map(|distance| [x + distance * dx, y + distance * dy])
                .take_while(|&pixel| self.magnitude.contains(pixel))
                .take_while(|&pixel| cosine >= 0.0 && self.magnitude.get(pixel) >= limit)
                .collect();
            let touches_curve = |&pixel: &Position| {
                iter_neighbourhood(pixel, 1).any(|other| {
                    self.pixels.contains(&other)
                        && !are_adjacent(other, [pixel[0] - dx, pixel[1] - dy])
                })
            };
            if let Some(last) = path.iter().position(touches_curve) {
                let key = (last, -cosine, -self.magnitude.get(path[last]));
                bridges.push((key, path[..=last].to_vec()));
            }
        }
        let best = bridges.into_iter().min_by(|a, b| a.0.partial_cmp(&b.0).unwrap());
        best.map_or(Vec::new(), |(_, path)| path)
    }

    fn follow_branch(&self, junction: Position, first: Position) -> Branch {
        let mut pixels = Vec::new();
        let mut previous = junction;
        let mut current = first;
        while pixels.len() < MAX_BRANCH_LENGTH {
            let links = self.find_links(current);
            if links.len() > 2 {
                return Branch { pixels, junction: Some(current) };
            }
            pixels.push(current);
            let Some(next) = links.into_iter().find(|&link| link != previous) else { break };
            previous = current;
            current = next;
        }
        Branch { pixels, junction: None }
    }

    fn find_excess(&self, junction: Position) -> Vec<Position> {
        let links = self.find_links(junction);
        let branches: Vec<_> =
            links.iter().map(|&link| self.follow_branch(junction, link)).collect();
        let is_short = |branch: &Branch| branch.pixels.len() <= MAX_SPUR_LENGTH;
        let has_near_junction =
            branches.iter().any(|branch| branch.junction.is_some() && is_short(branch));
        let compute_key = |Branch { pixels, .. }: &Branch| {
            let sum: f64 = pixels.iter().map(|&pixel| self.magnitude.get(pixel)).sum();
            (pixels.is_empty(), pixels.len(), sum as f32)
        };
        let is_excess = |branch: &&Branch| match branch.junction {
            None => is_short(branch),
            Some(_) => branches.iter().any(|other| {
                has_near_junction
                    && other.junction == branch.junction
                    && compute_key(other) > compute_key(branch)
            }),
        };
        branches.iter().filter(is_excess).flat_map(|branch| branch.pixels.clone()).collect()
    }
}

struct Branch {
    pixels: Vec<Position>,
    /// The junction at its far end.
    junction: Option<Position>,
}

fn are_adjacent(first: Position, second: Position) -> bool {
    (first[0] - second[0]).abs() <= 1 && (first[1] - second[1]).abs() <= 1
}
