//! A thin set of pixels as curves to follow.
//!
//! A direction counts 45° steps anticlockwise from the east, and a mask has one bit per direction.
//! Diagonal neighbours are linked only if no pixel is 4-connected to both.

use crate::cpu::planes::GradientPlanes;
use crate::model::bitmap::Bitmap;

/// `[dx, dy]` by direction.
const OFFSETS: [[isize; 2]; 8] =
    [[1, 0], [1, -1], [0, -1], [-1, -1], [-1, 0], [-1, 1], [0, 1], [1, 1]];

/// The centre's mask of neighbours and its mask of links, for each 3×3 window in raster order.
static WINDOW_MASKS: [[u8; 2]; 512] = {
    let mut table = [[0; 2]; 512];
    let mut window = 0;
    while window < 512 {
        let mut neighbours = 0_u8;
        let mut direction = 0;
        while direction < 8 {
            let [dx, dy] = OFFSETS[direction];
            neighbours |= (window >> (3 * dy + dx + 4) & 1) as u8 * (1 << direction);
            direction += 1;
        }
        let redundant_diagonals = (neighbours.rotate_left(1) | neighbours.rotate_right(1)) & 0xaa;
        table[window] = [neighbours, neighbours & !redundant_diagonals];
        window += 1;
    }
    table
};

/// A pixel, by its index in a [`Bitmap`] and in a dense plane.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cursor {
    pub bit: usize,
    index: usize,
}

pub struct Curves<'a> {
    pub planes: &'a GradientPlanes<'a>,
    pixels: &'a Bitmap,
    /// By direction: the wrapping differences to the neighbour's cursor.
    steps: [Cursor; 8],
}

impl<'a> Curves<'a> {
    pub fn new(planes: &'a GradientPlanes, pixels: &'a Bitmap) -> Self {
        let steps = OFFSETS.map(|[dx, dy]| Cursor {
            bit: (dy * 64 * pixels.stride() as isize + dx) as usize,
            index: (dy * planes.width as isize + dx) as usize,
        });
        Self { planes, pixels, steps }
    }

    /// The pixels that match `pattern` and reach `min_magnitude`, in the band that starts at row
    /// `top`. It overwrites `matches`, which has the band's size.
    #[inline(always)]
    pub fn find_pixels(
        &self,
        top: usize,
        matches: &mut [u64],
        min_magnitude: u32,
        pattern: impl Fn(LinkCounts) -> u64,
    ) -> Vec<Cursor> {
        self.pixels.match_band(
            top,
            matches,
            #[inline(always)]
            |neighbours| pattern(count_links(neighbours)),
        );
        let stride = self.pixels.stride();
        let first_bit = self.pixels.bit_index(0, top as u32);
        let mut cursors = Vec::new();
        // Few words have a match, so a mask of them avoids an unpredictable branch per word.
        for (first_word, words) in (0..).step_by(64).zip(matches.chunks(64)) {
            let flags =
                words.iter().enumerate().map(|(index, &word)| u64::from(word != 0) << index);
            for index in iter_set_bits(flags.fold(0, |mask, flag| mask | flag)) {
                let word_index = first_word + index;
                let first_index =
                    (top + word_index / stride) * self.planes.width + 64 * (word_index % stride);
                for x in iter_set_bits(words[index]) {
                    let cursor =
                        Cursor { bit: first_bit + 64 * word_index + x, index: first_index + x };
                    // A branchless filter, because the comparison is unpredictable.
                    let count =
                        cursors.len() + usize::from(self.get_magnitude(cursor) >= min_magnitude);
                    cursors.push(cursor);
                    cursors.truncate(count);
                }
            }
        }
        cursors
    }

    #[inline(always)]
    pub fn get_neighbour(&self, cursor: Cursor, direction: u32) -> Cursor {
        let step = self.steps[direction as usize % 8];
        Cursor {
            bit: cursor.bit.wrapping_add(step.bit),
            index: cursor.index.wrapping_add(step.index),
        }
    }

    /// The number of steps in each direction that stay inside the image.
    #[inline(always)]
    pub fn measure_border_distances(&self, cursor: Cursor) -> [usize; 8] {
        let west = cursor.index % self.planes.width;
        let north = cursor.index / self.planes.width;
        let east = self.planes.width - 1 - west;
        let south = self.planes.height - 1 - north;
        [
            east,
            east.min(north),
            north,
            north.min(west),
            west,
            west.min(south),
            south,
            south.min(east),
        ]
    }

    #[inline(always)]
    pub fn get_magnitude(&self, cursor: Cursor) -> u32 {
        self.planes.magnitudes[cursor.index] as u32
    }

    #[inline(always)]
    pub fn get_neighbour_mask(&self, cursor: Cursor) -> u8 {
        WINDOW_MASKS[self.read_window(cursor)][0]
    }

    #[inline(always)]
    pub fn get_link_mask(&self, cursor: Cursor) -> u8 {
        WINDOW_MASKS[self.read_window(cursor)][1]
    }

    #[inline(always)]
    fn read_window(&self, cursor: Cursor) -> usize {
        let left = cursor.bit - 1;
        let row_bits = 64 * self.pixels.stride();
        self.pixels.read_three_bits(left - row_bits)
            | self.pixels.read_three_bits(left) << 3
            | self.pixels.read_three_bits(left + row_bits) << 6
    }
}

#[inline(always)]
pub fn reverse_direction(direction: u32) -> u32 {
    direction ^ 4
}

#[inline(always)]
pub fn iter_set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(index)
    })
}

/// One bit per pixel, by its number of links.
pub struct LinkCounts {
    pub exactly_one: u64,
    pub at_least_three: u64,
}

#[inline(always)]
fn count_links(neighbours: [u64; 8]) -> LinkCounts {
    let [east, north_east, north, north_west, west, south_west, south, south_east] = neighbours;
    // An axial link excludes the diagonal ones beside it, so each quadrant has at most one link.
    let a = east | north_east & !north;
    let b = north | north_west & !west;
    let c = west | south_west & !south;
    let d = south | south_east & !east;
    LinkCounts {
        exactly_one: (a ^ b) & !(c | d) | (c ^ d) & !(a | b),
        at_least_three: a & b & (c | d) | c & d & (a | b),
    }
}
