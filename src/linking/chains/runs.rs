//! Finds and classifies runs: the connected components of pixels that reach the low threshold.
//!
//! A pixel links to at most two earlier pixels. It joins the run of the first without branching,
//! and the few remaining links are merged afterwards by union-find.

use std::hint::select_unpredictable;

use crate::base::allocation::try_resize;
use crate::base::error::Result;
use crate::base::executor::Executor;
use crate::linking::graph::{Links, NO_PIXEL};
use crate::model::edge_pixel::Classification;
use crate::plan::chain_thresholds::ChainThresholds;

/// Pixels per inner loop, whose deferred links fit a buffer on the stack.
const BLOCK_SIZE: usize = 128;

/// A union-find node. The totals are valid only at a root.
#[derive(Debug, Clone, Copy, Default)]
struct Node {
    /// [`NO_PIXEL`] if the pixel is below the low threshold.
    parent: u32,
    length: u16,
    max_strength: u16,
}

impl Node {
    #[inline(always)]
    fn add_totals(&mut self, length: u16, max_strength: u16) {
        self.length = self.length.saturating_add(length);
        self.max_strength = self.max_strength.max(max_strength);
    }
}

#[derive(Debug, Default)]
pub struct RunForest {
    /// Indexed by pixel ID.
    nodes: Vec<Node>,
}

impl RunForest {
    /// Sets `is_contour` from each classification's `strength`.
    pub fn classify_runs(
        &mut self,
        thresholds: ChainThresholds,
        links: &[Links],
        classifications: &mut [Classification],
        executor: Executor,
    ) -> Result<()> {
        debug_assert_eq!(links.len(), classifications.len() + 1);
        try_resize(&mut self.nodes, links.len())?;
        let chunk_size = executor.chunk_size(classifications.len());
        let first_ids = (1_usize..).step_by(chunk_size);
        let chunks = self.nodes[1..].chunks_mut(chunk_size).zip(classifications.chunks(chunk_size));
        let deferred_links =
            executor.map(chunks.zip(first_ids.clone()), |((nodes, classifications), first_id)| {
                let links = &links[first_id..];
                label_runs(nodes, first_id as u32, links, classifications, thresholds.low_threshold)
            });
        self.merge_runs(deferred_links.iter().flatten());

        let nodes = &self.nodes[..];
        let chunks = classifications.chunks_mut(chunk_size).zip(first_ids);
        executor.for_each(chunks, |(classifications, first_id)| {
            for (classification, node) in classifications.iter_mut().zip(&nodes[first_id..]) {
                let root = nodes[nodes[node.parent as usize].parent as usize];
                classification.is_contour = (u32::from(root.length) >= thresholds.min_length)
                    & (u32::from(root.max_strength) >= thresholds.high_threshold);
            }
        });
        Ok(())
    }

    /// Afterwards, every node's grandparent is its root.
    fn merge_runs<'a>(&mut self, links: impl Iterator<Item = &'a [u32; 2]>) {
        let mut former_roots = Vec::new();
        for &[pixel, neighbour] in links {
            let pixel_root = self.find_root(pixel);
            let neighbour_root = self.find_root(neighbour);
            let root = pixel_root.min(neighbour_root);
            let other = pixel_root.max(neighbour_root);
            if root != NO_PIXEL && root != other {
                let Node { length, max_strength, .. } = self.nodes[other as usize];
                self.nodes[root as usize].add_totals(length, max_strength);
                self.nodes[other as usize].parent = root;
                former_roots.push(other as usize);
            }
        }
        // In reverse order, each one's parent already points at the root.
        for &node in former_roots.iter().rev() {
            self.nodes[node].parent = self.nodes[self.nodes[node].parent as usize].parent;
        }
    }

    #[inline(always)]
    fn find_root(&mut self, pixel: u32) -> u32 {
        let parent = |nodes: &[Node], node: u32| nodes[node as usize].parent;
        let mut node = parent(&self.nodes, parent(&self.nodes, pixel));
        while parent(&self.nodes, node) != node {
            let grandparent = parent(&self.nodes, parent(&self.nodes, node));
            self.nodes[node as usize].parent = grandparent;
            node = grandparent;
        }
        node
    }
}

/// Fills the nodes of the pixels from `first_id` on, and returns the links that it did not follow.
fn label_runs(
    nodes: &mut [Node],
    first_id: u32,
    links: &[Links],
    classifications: &[Classification],
    low_threshold: u32,
) -> Vec<[u32; 2]> {
    let mut deferred_links = Vec::new();
    let mut buffer = [[NO_PIXEL; 2]; 2 * BLOCK_SIZE];
    for (start, block) in (0..).step_by(BLOCK_SIZE).zip(classifications.chunks(BLOCK_SIZE)) {
        let mut count = 0;
        for ((index, classification), links) in (start..).zip(block).zip(&links[start..]) {
            let pixel = first_id + index as u32;
            let is_in_run = u32::from(classification.strength) >= low_threshold;
            nodes[index] = Node { parent: NO_PIXEL, length: 0, max_strength: 0 };
            // A later neighbour, or one in another chunk, clamps to this node, which has no run.
            let neighbour_index = (links[0].wrapping_sub(first_id) as usize).min(index);
            let neighbour_root = nodes[neighbour_index].parent;
            let joins_run = is_in_run & (neighbour_root != NO_PIXEL);
            let root = select_unpredictable(joins_run, neighbour_root, pixel);
            nodes[index].parent = select_unpredictable(is_in_run, root, NO_PIXEL);

            for (neighbour, is_deferred) in [(links[0], neighbour_index == index), (links[1], true)]
            {
                buffer[count % buffer.len()] = [pixel, neighbour];
                count += usize::from(is_in_run & is_deferred & (neighbour.wrapping_sub(1) < pixel));
            }
        }
        deferred_links.extend_from_slice(&buffer[..count]);
        // A separate loop: in the one above, later loads would stall on these stores' addresses.
        for (index, classification) in (start..).zip(block) {
            let root = (nodes[index].parent.wrapping_sub(first_id) as usize).min(index);
            nodes[root].add_totals(1, classification.strength);
        }
    }
    deferred_links
}
