//! Canny's hysteresis: a flood fill from strong pixels through weak ones, 64 pixels per word.

use std::ops::Range;

use crate::base::executor::Executor;
use crate::model::nms_pixels::NmsPixels;

/// Words that seed one fill. Its frontiers then stay in the cache.
const SEED_WORD_COUNT: usize = 512;

/// Moves every weak pixel that is 8-connected to a strong one into `strong`.
pub fn apply_hysteresis(
    NmsPixels { weak, strong }: &mut NmsPixels,
    height: usize,
    executor: Executor,
) {
    let stride = weak.stride();
    let row_count = executor.chunk_size(height);
    let bands = weak.bands_mut(row_count).zip(strong.bands_mut(row_count));
    executor.for_each(bands, |(weak, strong)| {
        let all_words = 0..strong.len();
        FloodFill { weak, strong, stride }.fill_from(all_words);
    });
    // Any pixel that the bands missed is connected across a boundary between two bands.
    let mut flood_fill = FloodFill { weak: weak.rows_mut(), strong: strong.rows_mut(), stride };
    for boundary in (row_count..height).step_by(row_count) {
        flood_fill.fill_from((boundary - 1) * stride..(boundary + 1) * stride);
    }
}

struct FloodFill<'a> {
    weak: &'a mut [u64],
    strong: &'a mut [u64],
    stride: usize,
}

/// Newly strong pixels whose neighbours have not been visited.
#[derive(Default)]
struct Frontier {
    entries: Vec<FrontierEntry>,
    length: usize,
}

#[derive(Clone, Copy, Default)]
struct FrontierEntry {
    word_index: usize,
    bits: u64,
}

impl Frontier {
    fn clear_and_reserve(&mut self, capacity: usize) {
        self.entries.resize(self.entries.len().max(capacity), FrontierEntry::default());
        self.length = 0;
    }

    /// A branchless append, because `bits != 0` is unpredictable. It always writes the entry, and
    /// increments `length` only if `bits` is non-zero.
    #[inline(always)]
    fn push(&mut self, word_index: usize, bits: u64) {
        self.entries[self.length] = FrontierEntry { word_index, bits };
        self.length += usize::from(bits != 0);
    }
}

impl FloodFill<'_> {
    /// Breadth first, so that consecutive updates are independent of each other.
    fn fill_from(&mut self, seed_words: Range<usize>) {
        let mut frontier = Frontier::default();
        let mut next = Frontier::default();
        for first in seed_words.clone().step_by(SEED_WORD_COUNT) {
            let seeds = first..seed_words.end.min(first + SEED_WORD_COUNT);
            frontier.clear_and_reserve(seeds.len());
            for word_index in seeds {
                frontier.push(word_index, self.strong[word_index]);
            }
            while frontier.length > 0 {
                next.clear_and_reserve(9 * frontier.length);
                for &entry in &frontier.entries[..frontier.length] {
                    self.promote_neighbours(entry, &mut next);
                }
                std::mem::swap(&mut frontier, &mut next);
            }
        }
    }

    #[inline(always)]
    fn promote_neighbours(&mut self, entry: FrontierEntry, next: &mut Frontier) {
        let FrontierEntry { word_index, bits } = entry;
        let column = [word_index.wrapping_sub(self.stride), word_index, word_index + self.stride];
        for word_index in column {
            self.promote_pixels(word_index, bits << 1 | bits | bits >> 1, next);
        }
        if bits & (1 | 1 << 63) != 0 {
            for word_index in column {
                self.promote_pixels(word_index.wrapping_sub(1), bits << 63, next);
                self.promote_pixels(word_index.wrapping_add(1), bits >> 63, next);
            }
        }
    }

    /// Makes the weak pixels among `bits` strong. An index outside the band is ignored.
    #[inline(always)]
    fn promote_pixels(&mut self, word_index: usize, bits: u64, next: &mut Frontier) {
        let Some(weak) = self.weak.get_mut(word_index) else { return };
        let promoted = *weak & bits;
        *weak ^= promoted;
        self.strong[word_index] |= promoted;
        next.push(word_index, promoted);
    }
}
