//! Removes the magnitudes of excluded pixels, after non-maximum suppression has read them.
//!
//! Zeros before suppression would make every valid pixel beside them a local maximum on a slope.

use crate::image::missing::map::{MissingMap, PixelState};

/// Replaces the magnitude of each excluded pixel of row `y` with `value`.
#[inline(always)]
pub fn overwrite_excluded(
    missing: Option<&MissingMap>,
    y: usize,
    magnitudes: &mut [i16],
    value: i16,
) {
    let Some(map) = missing else { return };
    for (magnitude, &state) in magnitudes.iter_mut().zip(map.get_row(y)) {
        *magnitude = if state == PixelState::Excluded { value } else { *magnitude };
    }
}
