//! Each pixel's strength: the mean posterior over itself and a walk along each of its links.
//!
//! A walk stops at an end or a junction, and continues around a loop. Following one step by step is
//! a chain of dependent loads, so all walks grow together by pointer doubling: two walks of n steps
//! concatenate into one of 2n.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::base::allocation::try_resize;
use crate::base::error::Result;
use crate::base::executor::Executor;
use crate::linking::graph::{Links, NO_PIXEL};
use crate::model::edge_pixel::{Classification, EdgePixel};

/// A band's height over the step count. Its halo above and below is one step count.
const BAND_HEIGHT_FACTOR: u32 = 16;

/// Bits 0 to 31: the index of the walk that continues from this one's end. Bits 32 to 55: the sum
/// of its posteriors. Bits 56 to 63: its step count. Walk 0 is empty, and continues with itself.
#[derive(Debug, Clone, Copy, Default)]
struct Walk(u64);

impl Walk {
    #[inline(always)]
    fn from_step(posterior: u16, continuation: u64) -> Self {
        Self(1 << 56 | u64::from(posterior) << 32 | continuation)
    }

    #[inline(always)]
    fn continuation_index(self) -> usize {
        self.0 as u32 as usize
    }

    #[inline(always)]
    fn posterior_sum(self) -> u32 {
        (self.0 >> 32) as u32 & 0xff_ffff
    }

    #[inline(always)]
    fn step_count(self) -> u32 {
        (self.0 >> 56) as u32
    }

    #[inline(always)]
    fn followed_by(self, next: Self) -> Self {
        Self((self.0 >> 32 << 32) + next.0)
    }
}

/// One band per thread.
#[derive(Debug, Default)]
pub struct Smoother(Vec<Band>);

/// Each list has two empty walks, the walks along each pixel's first two links, and then those
/// along the other two links of each junction.
#[derive(Debug, Default)]
struct Band {
    single_steps: Vec<Walk>,
    walks: Vec<Walk>,
    scratch: Vec<Walk>,
    junctions: Vec<usize>,
}

impl Smoother {
    /// Sets each classification's `strength`.
    pub fn smooth_posteriors(
        &mut self,
        step_count: u32,
        edges: &[EdgePixel],
        links: &[Links],
        classifications: &mut [Classification],
        executor: Executor,
    ) -> Result<()> {
        debug_assert!((2..=255).contains(&step_count));
        let chunk_size = executor.chunk_size(edges.len());
        self.0.resize_with(executor.thread_count, Band::default);
        let chunks = classifications.chunks_mut(chunk_size).zip((0_usize..).step_by(chunk_size));
        let count_above = |y: u32| edges.partition_point(|edge| edge.y < y);
        let results =
            executor.map(self.0.iter_mut().zip(chunks), |(band, (mut rest, mut first))| {
                while !rest.is_empty() {
                    let top = edges[first].y;
                    let end =
                        count_above(top + BAND_HEIGHT_FACTOR * step_count).min(first + rest.len());
                    let with_halo = count_above(top.saturating_sub(step_count))
                        ..count_above(edges[end - 1].y + step_count + 1);
                    let (current, following) = rest.split_at_mut(end - first);
                    band.initialize_walks(edges, links, with_halo.clone())?;
                    band.extend_walks(step_count)?;
                    band.write_means(&edges[with_halo.clone()], first - with_halo.start, current);
                    rest = following;
                    first = end;
                }
                Ok(())
            });
        results.into_iter().collect()
    }
}

impl Band {
    /// Takes the first step of each walk. Links to pixels outside `range` are ignored.
    fn initialize_walks(
        &mut self,
        edges: &[EdgePixel],
        links: &[Links],
        range: Range<usize>,
    ) -> Result<()> {
        let first_id = range.start as u32 + 1;
        let count = range.len();
        let edges = &edges[range.clone()];
        let links = &links[1..][range];
        let take_step = |from_index: usize, to_id: u32| {
            let to_index = to_id.wrapping_sub(first_id) as usize;
            let index = to_index.min(count - 1);
            let [first, second, third, _] = links[index];
            let has_two_links = (second != NO_PIXEL) & (third == NO_PIXEL);
            let onward = 2 * index as u64 + 2 + u64::from(first == first_id + from_index as u32);
            let walk = Walk::from_step(edges[index].posterior, onward * u64::from(has_two_links));
            select_unpredictable(to_index < count, walk, Walk::default())
        };
        try_resize(&mut self.single_steps, 2 * count + 2)?;
        try_resize(&mut self.junctions, count + 1)?;
        let pairs = self.single_steps[2..].as_chunks_mut().0;
        let mut junction_count = 0;
        for (index, (pair, links)) in pairs.iter_mut().zip(links).enumerate() {
            *pair = [take_step(index, links[0]), take_step(index, links[1])];
            self.junctions[junction_count] = index;
            junction_count += usize::from(links[2] != NO_PIXEL);
        }
        self.junctions.truncate(junction_count);
        let other_steps = |&index: &usize| [2, 3].map(|link| take_step(index, links[index][link]));
        self.single_steps.extend(self.junctions.iter().flat_map(other_steps));
        Ok(())
    }

    /// Fills `walks` with walks of `step_count` steps, by doubling and by adding single steps.
    fn extend_walks(&mut self, step_count: u32) -> Result<()> {
        let concatenate = |results: &mut [Walk], starts: &[Walk], ends: &[Walk]| {
            for (result, start) in results.iter_mut().zip(starts) {
                *result = start.followed_by(ends[start.continuation_index()]);
            }
        };
        let Self { single_steps, walks, scratch, .. } = self;
        try_resize(walks, single_steps.len())?;
        try_resize(scratch, single_steps.len())?;
        for bit in (0..step_count.ilog2()).rev() {
            let halves = if bit + 1 == step_count.ilog2() { &*single_steps } else { &*walks };
            concatenate(scratch, halves, halves);
            if step_count >> bit & 1 == 1 {
                concatenate(walks, single_steps, scratch);
            } else {
                std::mem::swap(walks, scratch);
            }
        }
        Ok(())
    }

    /// `edges` are the band's with its halo, and `classifications` those of `edges[first..]`.
    fn write_means(
        &self,
        edges: &[EdgePixel],
        first: usize,
        classifications: &mut [Classification],
    ) {
        let (pairs, junction_pairs) = self.walks[2..].as_chunks::<2>().0.split_at(edges.len());
        let compute_mean = |edge: &EdgePixel, walks: &[Walk]| {
            let sum: u32 = walks.iter().map(|walk| walk.posterior_sum()).sum();
            let count: u32 = walks.iter().map(|walk| walk.step_count()).sum();
            ((u32::from(edge.posterior) + sum) / (1 + count)) as u16
        };
        let inputs = edges[first..].iter().zip(&pairs[first..]);
        for (classification, (edge, pair)) in classifications.iter_mut().zip(inputs) {
            classification.strength = compute_mean(edge, pair);
        }
        for (&index, &other_pair) in self.junctions.iter().zip(junction_pairs) {
            if let Some(classification) = classifications.get_mut(index.wrapping_sub(first)) {
                let walks = [pairs[index], other_pair];
                classification.strength = compute_mean(&edges[index], walks.as_flattened());
            }
        }
    }
}
