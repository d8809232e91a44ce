//! Replaces each missing level with the mean of the valid levels that are nearest in L1 distance.
//!
//! Around a rectangle this is border replication, and in a dead pixel it is the mean of the four
//! neighbours. It has no preferred direction. L1 distance is separable, so the time is linear: one
//! pass finds the nearest valid pixels in each column, and another merges them along each row.

use std::ops::Range;

use super::map::{MissingMap, PixelState};
use crate::base::allocation::try_resize;
use crate::base::error::Result;
use crate::base::executor::Executor;

/// The level planes of an image that has missing pixels.
#[derive(Debug)]
pub struct FilledLevels {
    width: usize,
    planes: Vec<Vec<i16>>,
}

impl FilledLevels {
    /// `read_rows` receives a row index, and writes that row's valid levels in each channel. A
    /// pixel that is more than `max_distance` from every valid pixel gets level 0.
    pub fn new(
        map: &MissingMap,
        channel_count: usize,
        max_distance: usize,
        executor: Executor,
        read_rows: impl Fn(usize, Vec<&mut [i16]>) + Sync,
    ) -> Result<Self> {
        debug_assert!(max_distance < 1 << 14, "the sum of 4 * max_distance levels must fit i32");
        let width = map.width;
        let column_distances = measure_column_distances(map)?;
        let mut planes = vec![Vec::new(); channel_count];
        for plane in &mut planes {
            try_resize(plane, map.states.len())?;
        }
        let mut plane_rows: Vec<_> =
            planes.iter_mut().map(|plane| plane.chunks_mut(width)).collect();
        let tasks =
            (0..map.height).map(|y| (y, plane_rows.iter_mut().flat_map(Iterator::next).collect()));
        executor.for_each(tasks, |(y, rows)| read_rows(y, rows));

        let mut levels = Vec::new();
        for plane in &mut planes {
            std::mem::swap(plane, &mut levels);
            try_resize(plane, levels.len())?;
            let filler = Filler {
                width,
                max_distance: max_distance as u32,
                column_distances: &column_distances,
                levels: &levels,
            };
            let rows = plane.chunks_mut(width).enumerate();
            executor.for_each(rows, |(y, row)| filler.fill_row(y, row));
        }
        Ok(Self { width, planes })
    }

    /// Copies row `y` of each channel into `rows`, starting at column `left`.
    pub fn copy_rows<'r>(
        &self,
        left: usize,
        y: usize,
        rows: impl IntoIterator<Item = &'r mut [i16]>,
    ) {
        for (plane, row) in self.planes.iter().zip(rows) {
            row.copy_from_slice(&plane[y * self.width + left..][..row.len()]);
        }
    }
}

/// Per pixel, the distance to the nearest valid pixel in its column. It saturates.
fn measure_column_distances(map: &MissingMap) -> Result<Vec<u16>> {
    let mut distances = Vec::new();
    try_resize(&mut distances, map.states.len())?;
    for (distance, &state) in distances.iter_mut().zip(&map.states) {
        *distance = if state == PixelState::Valid { 0 } else { u16::MAX };
    }
    propagate_distances(distances.chunks_mut(map.width));
    propagate_distances(distances.chunks_mut(map.width).rev());
    Ok(distances)
}

fn propagate_distances<'a>(rows: impl Iterator<Item = &'a mut [u16]>) {
    let mut previous_row: &[u16] = &[];
    for row in rows {
        for (distance, previous) in row.iter_mut().zip(previous_row) {
            *distance = previous.saturating_add(1).min(*distance);
        }
        previous_row = row;
    }
}

/// The valid pixels that are nearest to some pixel, among those visited so far.
#[derive(Clone, Copy)]
struct NearestPixels {
    distance: u32,
    level_sum: i32,
    count: i32,
}

impl NearestPixels {
    fn merged_with(self, other: Self) -> Self {
        if self.distance != other.distance {
            return if self.distance < other.distance { self } else { other };
        }
        Self {
            level_sum: self.level_sum + other.level_sum,
            count: self.count + other.count,
            ..self
        }
    }
}

struct Filler<'a> {
    width: usize,
    max_distance: u32,
    column_distances: &'a [u16],
    /// Unspecified at missing pixels.
    levels: &'a [i16],
}

impl Filler<'_> {
    fn fill_row(&self, y: usize, row: &mut [i16]) {
        let row_start = y * self.width;
        row.copy_from_slice(&self.levels[row_start..][..self.width]);
        let distances = &self.column_distances[row_start..][..self.width];
        let mut scratch = Vec::new();
        let mut start = 0;
        for run in distances.chunk_by(|&left, &right| (left == 0) == (right == 0)) {
            let end = start + run.len();
            if run[0] != 0 {
                // The valid pixel at each end of the run is nearer than any pixel beyond it.
                let columns = start.saturating_sub(1)..self.width.min(end + 1);
                let indices = row_start + columns.start..row_start + columns.end;
                self.fill_run(indices, &mut row[columns], &mut scratch);
            }
            start = end;
        }
    }

    /// Sweeps `indices` rightwards into `from_left`, and then leftwards into `levels`.
    fn fill_run(
        &self,
        indices: Range<usize>,
        levels: &mut [i16],
        from_left: &mut Vec<NearestPixels>,
    ) {
        from_left.clear();
        let mut nearest = self.create_empty_set();
        for index in indices.clone() {
            nearest = self.advance_column(nearest).merged_with(self.search_column(index));
            from_left.push(nearest);
        }
        let mut from_right = self.create_empty_set();
        for ((index, level), from_left) in indices.zip(levels).zip(from_left).rev() {
            from_right = self.advance_column(from_right);
            let NearestPixels { level_sum, count, .. } = from_left.merged_with(from_right);
            *level = level_sum.checked_div(count).unwrap_or(0) as i16;
            from_right = from_right.merged_with(self.search_column(index));
        }
    }

    fn create_empty_set(&self) -> NearestPixels {
        NearestPixels { distance: self.max_distance, level_sum: 0, count: 0 }
    }

    /// The same pixels, relative to the next column of a sweep.
    fn advance_column(&self, nearest: NearestPixels) -> NearestPixels {
        if nearest.distance == self.max_distance {
            return self.create_empty_set();
        }
        NearestPixels { distance: nearest.distance + 1, ..nearest }
    }

    /// The nearest valid pixels in the column of the pixel at `index`.
    fn search_column(&self, index: usize) -> NearestPixels {
        let distance = u32::from(self.column_distances[index]);
        if distance > self.max_distance {
            return self.create_empty_set();
        }
        let offset = distance as usize * self.width;
        let mut nearest = NearestPixels { distance, level_sum: 0, count: 0 };
        // At distance 0 both indices are the pixel's own.
        let sources = [index.wrapping_sub(offset), index + offset];
        for &source in &sources[..if distance == 0 { 1 } else { 2 }] {
            if self.column_distances.get(source) == Some(&0) {
                nearest.level_sum += i32::from(self.levels[source]);
                nearest.count += 1;
            }
        }
        nearest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The definition, evaluated over every valid pixel.
    fn fill_by_exhaustive_search(
        map: &MissingMap,
        levels: &[i16],
        max_distance: usize,
    ) -> Vec<i16> {
        let width = map.width;
        let fill_pixel = |index: usize| {
            let measure_distance = |other: usize| {
                (index % width).abs_diff(other % width) + (index / width).abs_diff(other / width)
            };
            let valid = (0..levels.len()).filter(|&other| map.states[other] == PixelState::Valid);
            let distance = valid.clone().map(measure_distance).fold(max_distance, usize::min);
            let nearest = valid.filter(|&other| measure_distance(other) == distance);
            let sum: i32 = nearest.clone().map(|other| i32::from(levels[other])).sum();
            (sum / nearest.count().max(1) as i32) as i16
        };
        (0..levels.len()).map(fill_pixel).collect()
    }

    #[test]
    fn sweeps_match_exhaustive_search() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let width = random.usize(1..20);
            let height = random.usize(1..20);
            let max_distance = random.usize(1..12);
            let valid_fraction = random.f64().powi(3);
            let draw_state = |_| match random.f64() < valid_fraction {
                true => PixelState::Valid,
                false => PixelState::Excluded,
            };
            let map =
                MissingMap { width, height, states: (0..width * height).map(draw_state).collect() };
            let levels: Vec<i16> = map.states.iter().map(|_| random.i16(-9999..9999)).collect();
            let expected = fill_by_exhaustive_search(&map, &levels, max_distance);
            let read_rows = |y: usize, mut rows: Vec<&mut [i16]>| {
                rows[0].copy_from_slice(&levels[y * width..][..width]);
            };
            let executor = Executor::single_threaded();
            let filled = FilledLevels::new(&map, 1, max_distance, executor, read_rows).unwrap();
            assert_eq!(filled.planes, [expected]);
        }
    }
}
