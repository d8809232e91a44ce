//! A set of pixels, one bit each, with a rank index over its members.

use super::edge_pixel::EdgePixel;
use crate::base::allocation::try_resize;
use crate::base::error::Result;

/// Rows of 64-bit words, with x increasing towards the top bit. Every row ends in at least one zero
/// bit, and zero words precede and follow the rows, so reading a neighbour needs no border test.
#[derive(Debug, Clone, Default)]
pub struct Bitmap {
    words: Vec<u64>,
    /// The member count before each word, as of the last [`Bitmap::build_rank_index`].
    ranks: Vec<u32>,
    stride: usize,
}

impl Bitmap {
    /// The set of `positions`, each `[x, y]`, in an image of the given size. It has no rank index.
    pub fn from_positions(
        width: usize,
        height: usize,
        positions: impl IntoIterator<Item = [u32; 2]>,
    ) -> Result<Self> {
        let mut bitmap = Self::default();
        bitmap.reset(width, height)?;
        for [x, y] in positions {
            debug_assert!((x as usize) < width);
            bitmap.insert(bitmap.bit_index(x, y));
        }
        Ok(bitmap)
    }

    /// Empties the set, and sizes it for an image.
    pub fn reset(&mut self, width: usize, height: usize) -> Result<()> {
        self.stride = width / 64 + 1;
        let length = height * self.stride + 2 * self.margin();
        self.words.clear();
        try_resize(&mut self.words, length)
    }

    /// Words per row.
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// The number of zero words before the first row, and after the last.
    fn margin(&self) -> usize {
        self.stride + 1
    }

    /// The words of the image's rows.
    pub fn rows_mut(&mut self) -> &mut [u64] {
        let rows = self.margin()..self.words.len() - self.margin();
        &mut self.words[rows]
    }

    /// The image's words, in bands of `row_count` rows.
    pub fn bands_mut(&mut self, row_count: usize) -> impl Iterator<Item = &mut [u64]> {
        let word_count = row_count * self.stride;
        self.rows_mut().chunks_mut(word_count)
    }

    /// The `length` words from the start of row `top`, with one more on each side. They are between
    /// the same spans one row up and one row down.
    #[inline(always)]
    pub fn get_band_window(&self, top: usize, length: usize) -> [&[u64]; 3] {
        let get_span = |row: usize| &self.words[(top + row) * self.stride..][..length + 2];
        [get_span(0), get_span(1), get_span(2)]
    }

    /// Fills `band`, which starts at row `top`, with the members that `pattern` selects. `pattern`
    /// receives the eight neighbours of 64 pixels, anticlockwise from the east.
    #[inline(always)]
    pub fn match_band(&self, top: usize, band: &mut [u64], pattern: impl Fn([u64; 8]) -> u64) {
        let length = band.len();
        let [above, row, below] = self.get_band_window(top, length);
        for i in 0..length {
            let east = |words: &[u64]| words[i + 1] >> 1 | words[i + 2] << 63;
            let west = |words: &[u64]| words[i + 1] << 1 | words[i] >> 63;
            let neighbours = [
                east(row),
                east(above),
                above[i + 1],
                west(above),
                west(row),
                west(below),
                below[i + 1],
                east(below),
            ];
            band[i] = row[i + 1] & pattern(neighbours);
        }
    }

    /// A pixel's bit index. Its neighbours' indices differ by 1 and by `64 × stride`.
    #[inline(always)]
    pub fn bit_index(&self, x: u32, y: u32) -> usize {
        (self.margin() + y as usize * self.stride) * 64 + x as usize
    }

    #[inline(always)]
    pub fn insert(&mut self, bit: usize) {
        self.words[bit / 64] |= 1 << (bit % 64);
    }

    #[inline(always)]
    pub fn remove(&mut self, bit: usize) {
        self.words[bit / 64] &= !(1 << (bit % 64));
    }

    #[inline(always)]
    pub fn contains(&self, bit: usize) -> bool {
        self.words[bit / 64] >> (bit % 64) & 1 == 1
    }

    /// The bit at index `bit` and the two after it.
    #[inline(always)]
    pub fn read_three_bits(&self, bit: usize) -> usize {
        const { assert!(cfg!(target_endian = "little"), "wgpu's buffers are little-endian too") };
        let pair = &bytemuck::cast_slice::<u64, u8>(&self.words)[bit / 8..bit / 8 + 2];
        usize::from(u16::from_le_bytes([pair[0], pair[1]])) >> (bit % 8) & 7
    }

    /// Required by [`Bitmap::rank_of`], [`Bitmap::member_count`] and [`Bitmap::write_positions`].
    #[inline(always)]
    pub fn build_rank_index(&mut self) -> Result<()> {
        try_resize(&mut self.ranks, self.words.len())?;
        let mut member_count = 0;
        for (rank, word) in self.ranks.iter_mut().zip(&self.words) {
            *rank = member_count;
            member_count += word.count_ones();
        }
        Ok(())
    }

    /// The number of members before `bit`, in raster order.
    #[inline(always)]
    pub fn rank_of(&self, bit: usize) -> u32 {
        self.ranks[bit / 64] + (self.words[bit / 64] & !(u64::MAX << (bit % 64))).count_ones()
    }

    pub fn member_count(&self) -> usize {
        debug_assert_eq!(self.ranks.len(), self.words.len());
        self.ranks.last().map_or(0, |&count| count as usize)
    }

    /// Sets the positions of `edges` to those of consecutive members, from rank `first_rank`.
    #[inline(always)]
    pub fn write_positions(&self, first_rank: usize, edges: &mut [EdgePixel]) {
        debug_assert!(first_rank + edges.len() <= self.member_count());
        let mut index = self.ranks.partition_point(|&rank| rank as usize <= first_rank) - 1;
        let mut word = self.words[index];
        for _ in self.ranks[index] as usize..first_rank {
            word &= word - 1;
        }
        let mut y = (index - self.margin()) / self.stride;
        let mut column = (index - self.margin()) % self.stride;
        for edge in edges {
            while word == 0 {
                index += 1;
                column += 1;
                if column == self.stride {
                    y += 1;
                    column = 0;
                }
                word = self.words[index];
            }
            edge.x = column as u32 * 64 + word.trailing_zeros();
            edge.y = y as u32;
            word &= word - 1;
        }
    }
}
