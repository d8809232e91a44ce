//! Reflects the first octave's cells into excluded regions.
//!
//! Filled levels have no texture, so beside a textured area they would give the cues of a boundary.

use super::cell::Cell;
use crate::base::allocation::try_resize;
use crate::base::error::Result;
use crate::image::missing::map::{MissingMap, PixelState};
use crate::plan::Plan;

/// Unit steps in order of precedence, which decides between borders at equal distances.
const DIRECTIONS: [[isize; 2]; 4] = [[1, 0], [-1, 0], [0, 1], [0, -1]];

/// Each excluded cell within [`Plan::reflection_depth`] of a border, along its row or its column,
/// copies the cell that mirrors it in the nearest one. If that cell is excluded too, it copies the
/// cell at the border.
pub fn reflect_cells(
    cells: &mut [Cell],
    [width, height]: [usize; 2],
    map: &MissingMap,
    plan: &Plan,
) -> Result<()> {
    let scale = plan.scale as usize;
    let to_pixel = |cell: usize, length: usize| (2 * scale * cell + scale / 2).min(length - 1);
    // The index of a cell that is inside the octave, and whether it is excluded.
    let find_cell = |[x, y]: [usize; 2], [dx, dy]: [isize; 2], steps: isize| {
        let x = x.checked_add_signed(dx * steps).filter(|&x| x < width)?;
        let y = y.checked_add_signed(dy * steps).filter(|&y| y < height)?;
        let state = map.get_row(to_pixel(y, map.height))[to_pixel(x, map.width)];
        Some((y * width + x, state == PixelState::Excluded))
    };
    let mut border_distances: Vec<Option<u8>> = Vec::new();
    try_resize(&mut border_distances, width * height)?;
    for direction in DIRECTIONS {
        for position in (0..height).flat_map(|y| (0..width).map(move |x| [x, y])) {
            let Some((border, false)) = find_cell(position, direction, 0) else { continue };
            for distance in 1..=plan.reflection_depth() as u8 {
                let steps = isize::from(distance);
                let Some((target, true)) = find_cell(position, direction, -steps) else { break };
                if border_distances[target].is_none_or(|nearest| distance < nearest) {
                    border_distances[target] = Some(distance);
                    cells[target] = match find_cell(position, direction, steps - 1) {
                        Some((source, false)) => cells[source],
                        _ => cells[border],
                    };
                }
            }
        }
    }
    Ok(())
}
