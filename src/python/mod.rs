//! Layer 7: the Python module. gestalt_contours.pyi has its types.

mod arrays;
mod conversions;
mod extractor;
mod runtime;
mod segments;
mod settings;

/// Perceptual contours from photographs.
#[pyo3::pymodule]
mod gestalt_contours {
    #[pymodule_export]
    use super::extractor::{PyExtractor, extract_binary, extract_polylines, extract_soft};
    #[pymodule_export]
    use super::segments::{detect_lines, detect_subjective};
}
