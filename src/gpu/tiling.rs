//! Splits an image into tiles that fit a device, with halos so that no result changes.

use std::ops::Range;

use super::limits::{MAX_TILE_AREA, MAX_TILE_SIDE};

/// A rectangle of an image. Pairs are `[x, y]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tile {
    pub origin: [usize; 2],
    pub size: [usize; 2],
    /// The part whose results are used, relative to `origin`. The rest is the halo.
    pub core_start: [usize; 2],
    pub core_end: [usize; 2],
}

impl Tile {
    /// The tile that covers a whole image.
    pub fn from_image_size(size: [usize; 2]) -> Self {
        Self { origin: [0; 2], size, core_start: [0; 2], core_end: size }
    }

    /// Pixels per row of a plane. It is a multiple of 4, so that no word spans two rows.
    pub fn pitch(&self) -> usize {
        self.size[0].next_multiple_of(4)
    }

    /// Pixels per plane, including the padding of its rows.
    pub fn area(&self) -> usize {
        self.pitch() * self.size[1]
    }

    /// The image row at which the core starts.
    pub fn core_top(&self) -> usize {
        self.origin[1] + self.core_start[1]
    }

    pub fn fits_within(&self, max_area: usize) -> bool {
        self.area() <= max_area && self.size.iter().all(|&side| side <= MAX_TILE_SIDE)
    }
}

/// A tile's extent along one axis, in image coordinates.
struct Span {
    outer: Range<usize>,
    core: Range<usize>,
}

/// Tiles in raster order, whose cores partition the image and start at multiples of `alignment`.
pub fn split_image([width, height]: [usize; 2], halo: usize, alignment: usize) -> Vec<Tile> {
    debug_assert!(2 * halo + alignment < MAX_TILE_AREA.isqrt());
    let max_width = (MAX_TILE_AREA / height.min(MAX_TILE_AREA.isqrt())).min(MAX_TILE_SIDE) / 4 * 4;
    let max_height = (MAX_TILE_AREA / width.min(max_width).next_multiple_of(4)).min(MAX_TILE_SIDE);
    let split_axis = |length: usize, max_length: usize| {
        let step = if length <= max_length {
            length
        } else {
            (max_length - 2 * halo) / alignment * alignment
        };
        (0..length).step_by(step).map(move |start| {
            let end = length.min(start + step);
            Span { outer: start.saturating_sub(halo)..length.min(end + halo), core: start..end }
        })
    };
    let mut tiles = Vec::new();
    for row in split_axis(height, max_height) {
        for column in split_axis(width, max_width) {
            let spans = [&column, &row];
            tiles.push(Tile {
                origin: spans.map(|span| span.outer.start),
                size: spans.map(|span| span.outer.len()),
                core_start: spans.map(|span| span.core.start - span.outer.start),
                core_end: spans.map(|span| span.core.end - span.outer.start),
            });
        }
    }
    tiles
}
