//! The first value on which two backends disagree.

use std::fmt::{self, Debug};

use super::contours::Contours;
use crate::model::trace::{Trace, TracedPixel};

/// The first value on which two backends disagree.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The earliest stage whose outputs differ.
    pub stage: &'static str,
    /// Its first differing pixel in raster order, as `[x, y]`. Whole-image statistics have none.
    pub pixel: Option<[u32; 2]>,
    /// Each backend's value.
    pub values: [String; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} differs", self.stage)?;
        if let Some([x, y]) = self.pixel {
            write!(f, " at ({x}, {y})")?;
        }
        write!(f, ": {} against {}", self.values[0], self.values[1])
    }
}

impl Difference {
    pub(super) fn from_results(results: [&Contours; 2]) -> Option<Self> {
        let lists =
            results.map(|result| result.all_pixels().map(|pixel| ([pixel.x, pixel.y], pixel)));
        compare_lists("result", lists)
    }

    pub(super) fn from_traces(traces: [&Trace; 2]) -> Option<Self> {
        let edges = || traces.map(|trace| trace.edges.iter().map(|edge| ([edge.x, edge.y], edge)));
        let positions = || edges().map(|list| list.map(|(position, _)| (position, "NMS pixel")));
        compare_planes("prefilter", traces, |pixel| pixel.level)
            .or_else(|| compare_planes("gradient", traces, |pixel| [pixel.gx, pixel.gy]))
            .or_else(|| compare_planes("orientation", traces, |pixel| (pixel.magnitude, pixel.bin)))
            .or_else(|| compare_planes("suppression", traces, |pixel| pixel.is_local_maximum))
            .or_else(|| compare_values("statistics", None, traces.map(|trace| trace.thresholds)))
            .or_else(|| compare_planes("compaction", traces, |pixel| pixel.orientation_code))
            .or_else(|| compare_lists("compaction", positions()))
            .or_else(|| compare_lists("mask", edges()))
    }
}

fn compare_values<T: PartialEq + Debug>(
    stage: &'static str,
    pixel: Option<[u32; 2]>,
    values: [T; 2],
) -> Option<Difference> {
    (values[0] != values[1]).then(|| Difference {
        stage,
        pixel,
        values: values.map(|value| format!("{value:?}")),
    })
}

fn compare_planes<T: PartialEq + Debug>(
    stage: &'static str,
    [first, second]: [&Trace; 2],
    get_value: impl Fn(&TracedPixel) -> T,
) -> Option<Difference> {
    let mut pairs = first.pixels.iter().zip(&second.pixels);
    let index = pairs.position(|(a, b)| get_value(a) != get_value(b))?;
    let position = [(index % first.width) as u32, (index / first.width) as u32];
    let values = [first, second].map(|trace| get_value(&trace.pixels[index]));
    compare_values(stage, Some(position), values)
}

/// Each list has positions and their values, in raster order.
fn compare_lists<T: PartialEq + Debug>(
    stage: &'static str,
    mut lists: [impl Iterator<Item = ([u32; 2], T)>; 2],
) -> Option<Difference> {
    loop {
        let entries = lists.each_mut().map(Iterator::next);
        let positions = entries.iter().flatten().map(|(position, _)| *position);
        let first = positions.min_by_key(|&[x, y]| (y, x))?;
        let values = entries
            .map(|entry| entry.filter(|(position, _)| *position == first).map(|(_, value)| value));
        if let Some(difference) = compare_values(stage, Some(first), values) {
            return Some(difference);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::edge_pixel::EdgePixel;

    #[test]
    fn reports_the_earliest_stage_and_its_first_pixel() {
        let mut reference = Trace::new(4, 3).unwrap();
        reference.edges =
            [(3, 0), (1, 2)].map(|(x, y)| EdgePixel { x, y, ..EdgePixel::default() }).to_vec();
        let mut other = reference.clone();
        assert_eq!(Difference::from_traces([&reference, &other]), None);

        // Each fault is in an earlier stage than the previous one, so it takes precedence.
        let mut check_fault = |inject_fault: fn(&mut Trace), stage, pixel| {
            inject_fault(&mut other);
            let difference = Difference::from_traces([&reference, &other]).unwrap();
            assert_eq!(difference.stage, stage);
            assert_eq!(difference.pixel, pixel);
        };
        check_fault(|trace| trace.edges[1].posterior = 1, "mask", Some([1, 2]));
        check_fault(|trace| trace.edges.truncate(1), "compaction", Some([1, 2]));
        check_fault(|trace| trace.edges[0].y = 1, "compaction", Some([3, 0]));
        check_fault(|trace| trace.pixels[1].orientation_code = 1, "compaction", Some([1, 0]));
        check_fault(|trace| trace.thresholds.tau = 1, "statistics", None);
        check_fault(|trace| trace.pixels[2].is_local_maximum = true, "suppression", Some([2, 0]));
        check_fault(|trace| trace.pixels[5].bin = 1, "orientation", Some([1, 1]));
        check_fault(|trace| trace.pixels[7].gy = 1, "gradient", Some([3, 1]));
        check_fault(|trace| trace.pixels[11].level = 1, "prefilter", Some([3, 2]));
    }
}
