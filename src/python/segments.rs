//! Python's functions `lines` and `subjective`.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arrays::ImageArray;
use super::conversions::{FloatMatrix, to_matrix};
use super::runtime;
use super::settings::parse_enum;
use crate::segments::lines::{LineDetector, LineOptions};
use crate::segments::segment::Segment;
use crate::segments::subjective::{SubjectiveContour, SubjectiveDetector, SubjectiveOptions};

/// Straight segments as float32 rows of x1, y1, x2, y2, width and log10 NFA.
#[pyfunction(name = "lines", signature = (
    image, *, remove_cracks = false, rho = None, bgr = false, backend = "cpu", parallel = true,
))]
pub fn detect_lines<'py>(
    image: &Bound<'py, PyAny>,
    remove_cracks: bool,
    rho: Option<f64>,
    bgr: bool,
    backend: &str,
    parallel: bool,
) -> PyResult<FloatMatrix<'py>> {
    let py = image.py();
    let array = ImageArray::new(image, bgr)?;
    let gpu = runtime::get_device(py, parse_enum("backend", backend)?)?;
    let options = LineOptions::from_arguments(remove_cracks, rho);
    let mut detector = LineDetector::with_device(options, gpu.as_ref())?;
    detector.set_parallel(parallel);
    let view = array.to_view()?;
    let segments = runtime::run_without_gil(py, parallel, || detector.detect(view))?;
    to_matrix(py, segments.into_iter().map(to_row))
}

/// Illusory contours as dicts of kind, points, closed, log_nfa and the inducing segments.
#[pyfunction(name = "subjective", signature = (
    image,
    *,
    epsilon = SubjectiveOptions::default().epsilon,
    delta_theta = SubjectiveOptions::default().delta_theta,
    remove_cracks = true,
    rho = None,
    bgr = false,
    backend = "cpu",
    parallel = true,
))]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub fn detect_subjective<'py>(
    image: &Bound<'py, PyAny>,
    epsilon: f64,
    delta_theta: f64,
    remove_cracks: bool,
    rho: Option<f64>,
    bgr: bool,
    backend: &str,
    parallel: bool,
) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let py = image.py();
    let array = ImageArray::new(image, bgr)?;
    let gpu = runtime::get_device(py, parse_enum("backend", backend)?)?;
    // `remove_cracks` is true by default, so false is explicit and `rho` does not override it.
    let lines = LineOptions { remove_cracks, rho };
    let options = SubjectiveOptions { lines, epsilon, delta_theta };
    let mut detector = SubjectiveDetector::with_device(options, gpu.as_ref())?;
    detector.set_parallel(parallel);
    let view = array.to_view()?;
    let result = runtime::run_without_gil(py, parallel, || detector.detect(view))?;
    result.contours.iter().map(|contour| to_dict(py, contour, &result.segments)).collect()
}

fn to_row(segment: Segment) -> [f32; 6] {
    let Segment { points: [[x1, y1], [x2, y2]], width, log_nfa } = segment;
    [x1, y1, x2, y2, width, log_nfa as f32]
}

fn to_dict<'py>(
    py: Python<'py>,
    contour: &SubjectiveContour,
    segments: &[Segment],
) -> PyResult<Bound<'py, PyDict>> {
    let closing_point = contour.points.first().filter(|_| contour.closed);
    let points = contour.points.iter().chain(closing_point).copied();
    let inducers = contour.inducers.iter().map(|&index| to_row(segments[index]));
    let dict = PyDict::new(py);
    dict.set_item("kind", contour.kind.name())?;
    dict.set_item("points", to_matrix(py, points)?)?;
    dict.set_item("closed", contour.closed)?;
    dict.set_item("log_nfa", contour.log_nfa)?;
    dict.set_item("segments", to_matrix(py, inducers)?)?;
    Ok(dict)
}
