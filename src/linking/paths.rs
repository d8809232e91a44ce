//! Orders a thin set of pixels into paths that end at junctions.

use super::graph::{self, Links, NO_PIXEL};
use crate::base::error::Result;
use crate::base::executor::Executor;
use crate::model::bitmap::Bitmap;
use crate::model::edge_pixel::EdgePixel;

/// Calls `visit_path` with each path, as indices into `edges`, and whether it is closed. Paths that
/// meet share the junction's pixel, which a closed path has only at its start. Every link is in
/// exactly one path. `edges` must be in raster order.
pub fn trace_paths(
    [width, height]: [usize; 2],
    edges: &[EdgePixel],
    executor: Executor,
    visit_path: impl FnMut(&[usize], bool),
) -> Result<()> {
    debug_assert!(edges.is_sorted_by_key(|edge| (edge.y, edge.x)));
    let positions = edges.iter().map(|edge| [edge.x, edge.y]);
    let mut pixels = Bitmap::from_positions(width, height, positions)?;
    pixels.build_rank_index()?;
    let mut links: Vec<Links> = Vec::new();
    graph::build_links(&pixels, edges, &mut links, executor)?;
    follow_links(&links, visit_path);
    Ok(())
}

fn follow_links(links: &[Links], mut visit_path: impl FnMut(&[usize], bool)) {
    let has_two_links =
        |pixel: u32| links[pixel as usize][1] != NO_PIXEL && links[pixel as usize][2] == NO_PIXEL;
    let mut is_visited = vec![false; links.len()];
    let mut path = Vec::new();
    // Paths start at ends and junctions first. The pixels that remain form loops.
    for is_loop_pass in [false, true] {
        for start in 1..links.len() as u32 {
            if is_visited[start as usize] || (!is_loop_pass && has_two_links(start)) {
                continue;
            }
            if links[start as usize][0] == NO_PIXEL {
                visit_path(&[start as usize - 1], false);
            }
            for first in links[start as usize] {
                if first == NO_PIXEL || is_visited[first as usize] {
                    continue;
                }
                path.clear();
                path.push(start as usize - 1);
                let mut previous = start;
                let mut current = first;
                while current != start {
                    path.push(current as usize - 1);
                    if !has_two_links(current) {
                        break;
                    }
                    is_visited[current as usize] = true;
                    let next = links[current as usize][0] ^ links[current as usize][1] ^ previous;
                    previous = current;
                    current = next;
                }
                visit_path(&path, current == start);
            }
            is_visited[start as usize] = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pixel count of each path, negated for closed paths.
    fn measure_paths(rows: &[&str]) -> Vec<isize> {
        let mut edges = Vec::new();
        for (y, row) in (0..).zip(rows) {
            for (x, _) in row.match_indices('#') {
                edges.push(EdgePixel { x: x as u32, y, ..EdgePixel::default() });
            }
        }
        let mut lengths = Vec::new();
        let size = [rows[0].len(), rows.len()];
        trace_paths(size, &edges, Executor::single_threaded(), |path, closed| {
            lengths.push(path.len() as isize * if closed { -1 } else { 1 });
        })
        .unwrap();
        lengths.sort();
        lengths
    }

    #[test]
    fn paths_split_at_junctions_and_loops_close() {
        assert_eq!(measure_paths(&["#.##.###"]), [1, 2, 3]);
        assert_eq!(measure_paths(&["######", "..#...", "..#..."]), [3, 3, 4]);
        assert_eq!(measure_paths(&[".##.", "#..#", ".##."]), [-6]);
        assert_eq!(measure_paths(&[".##...", "#..###", ".##..."]), [-6, 3]);
    }
}
