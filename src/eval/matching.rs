//! Maximum bipartite matching between detected and ground-truth pixels within a radius.

/// No pixel.
const NONE: u32 = u32::MAX;

/// A detected pixel in the breadth-first search for an augmenting path.
#[derive(Clone, Copy)]
struct SearchNode {
    /// [`NONE`] at the root, which stands for the unmatched truth pixel.
    detected: u32,
    /// The index of the node whose truth pixel is adjacent to this one.
    parent: usize,
}

/// Matches one set of detected pixels against several ground truths.
///
/// An offset addresses a plane that has a margin of the radius on every side.
#[derive(Debug)]
pub struct Matcher {
    /// The offset of every pixel within the radius, nearest first.
    disc: Vec<isize>,
    margin: usize,
    pitch: usize,
    /// A plane of each detected pixel's index, with [`NONE`] elsewhere.
    detected_indices: Vec<u32>,
    detected_offsets: Vec<usize>,
    truth_offsets: Vec<usize>,
    /// Per detected pixel, the index of its truth pixel, or [`NONE`].
    partners: Vec<u32>,
}

impl Matcher {
    pub fn new([width, height]: [usize; 2], radius: f64) -> Self {
        debug_assert!(radius >= 0.0);
        let margin = radius as usize;
        let pitch = width + 2 * margin;
        let span = -(margin as isize)..=margin as isize;
        let mut disc = Vec::new();
        for dy in span.clone() {
            for dx in span.clone() {
                let squared_distance = dx * dx + dy * dy;
                if squared_distance as f64 <= radius * radius {
                    disc.push((squared_distance, dy * pitch as isize + dx));
                }
            }
        }
        disc.sort_unstable();
        Self {
            disc: disc.into_iter().map(|(_, offset)| offset).collect(),
            margin,
            pitch,
            detected_indices: vec![NONE; pitch * (height + 2 * margin)],
            detected_offsets: Vec::new(),
            truth_offsets: Vec::new(),
            partners: Vec::new(),
        }
    }

    /// Per detected pixel, the number of `truths` in which it has a partner.
    ///
    /// The nearest pairs are matched first, and shortest augmenting paths then make each matching
    /// maximum. Its size is exact, and its cost is close to the minimum.
    pub fn count_matches(
        &mut self,
        detected: impl Iterator<Item = [u32; 2]>,
        truths: &[Vec<[u32; 2]>],
    ) -> Vec<usize> {
        self.set_detected(detected);
        let mut counts = vec![0; self.detected_offsets.len()];
        for truth in truths {
            self.truth_offsets = truth.iter().map(|&pixel| self.to_offset(pixel)).collect();
            let unmatched = self.match_greedily();
            self.augment_matching(&unmatched);
            for (count, &partner) in counts.iter_mut().zip(&self.partners) {
                *count += usize::from(partner != NONE);
            }
        }
        counts
    }

    fn to_offset(&self, [x, y]: [u32; 2]) -> usize {
        (y as usize + self.margin) * self.pitch + x as usize + self.margin
    }

    fn set_detected(&mut self, pixels: impl Iterator<Item = [u32; 2]>) {
        for offset in self.detected_offsets.drain(..) {
            self.detected_indices[offset] = NONE;
        }
        for (index, pixel) in (0..).zip(pixels) {
            let offset = self.to_offset(pixel);
            self.detected_indices[offset] = index;
            self.detected_offsets.push(offset);
        }
    }

    /// Matches pairs by ascending distance. Returns the truth pixels that remain unmatched.
    fn match_greedily(&mut self) -> Vec<u32> {
        self.partners.clear();
        self.partners.resize(self.detected_offsets.len(), NONE);
        let mut unmatched: Vec<u32> = (0..self.truth_offsets.len() as u32).collect();
        for &step in &self.disc {
            unmatched.retain(|&truth| {
                let offset = self.truth_offsets[truth as usize].wrapping_add_signed(step);
                match self.partners.get_mut(self.detected_indices[offset] as usize) {
                    Some(partner @ &mut NONE) => {
                        *partner = truth;
                        false
                    }
                    _ => true,
                }
            });
        }
        unmatched
    }

    /// Applies a shortest augmenting path from each of the `unmatched` truth pixels that has one.
    fn augment_matching(&mut self, unmatched: &[u32]) {
        // No later path passes through a pixel that a failed search visited, so those stay marked.
        let mut is_visited = vec![false; self.detected_offsets.len()];
        let mut tree = Vec::new();
        for &root in unmatched {
            let get_truth = |partners: &[u32], node: SearchNode| match node.detected {
                NONE => root,
                detected => partners[detected as usize],
            };
            tree.clear();
            tree.push(SearchNode { detected: NONE, parent: 0 });
            let mut current = 0;
            while let Some(&node) = tree.get(current) {
                let truth = get_truth(&self.partners, node);
                if truth == NONE {
                    while current != 0 {
                        let SearchNode { detected, parent } = tree[current];
                        self.partners[detected as usize] = get_truth(&self.partners, tree[parent]);
                        current = parent;
                    }
                    for node in &tree[1..] {
                        is_visited[node.detected as usize] = false;
                    }
                    break;
                }
                let truth_offset = self.truth_offsets[truth as usize];
                for &step in &self.disc {
                    let detected = self.detected_indices[truth_offset.wrapping_add_signed(step)];
                    if detected != NONE && !is_visited[detected as usize] {
                        is_visited[detected as usize] = true;
                        tree.push(SearchNode { detected, parent: current });
                    }
                }
                current += 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The size of the maximum matching within a distance of √5. `used` has a bit per detection.
    fn match_by_brute_force(truth: &[[u32; 2]], detected: &[[u32; 2]], used: u32) -> usize {
        let [[x, y], rest @ ..] = truth else { return 0 };
        let mut best = match_by_brute_force(rest, detected, used);
        for (index, other) in detected.iter().enumerate() {
            let is_near = x.abs_diff(other[0]).pow(2) + y.abs_diff(other[1]).pow(2) <= 5;
            if is_near && used >> index & 1 == 0 {
                best = best.max(1 + match_by_brute_force(rest, detected, used | 1 << index));
            }
        }
        best
    }

    #[test]
    fn matching_size_is_maximum() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut generate_pixels =
            || random.choose_multiple((0..36).map(|index| [index % 12, index / 12]), 7);
        let mut matcher = Matcher::new([12, 3], 2.3);
        for _ in 0..300 {
            let truth = generate_pixels();
            let detected = generate_pixels();
            let expected = match_by_brute_force(&truth, &detected, 0);
            let counts = matcher.count_matches(detected.into_iter(), &[truth]);
            assert_eq!(counts.iter().sum::<usize>(), expected);
        }
    }
}
