//! Converts the library's errors and results to Python objects.

use numpy::{IntoPyArray, PyArray2, PyArrayMethods};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::base::error::Error;

pub type FloatMatrix<'py> = Bound<'py, PyArray2<f32>>;

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
            Error::NoAdapter | Error::Gpu(_) => PyRuntimeError::new_err(error.to_string()),
            _ => PyValueError::new_err(error.to_string()),
        }
    }
}

/// An array with `N` columns, even if it has no rows.
pub fn to_matrix<const N: usize>(
    py: Python<'_>,
    rows: impl Iterator<Item = [f32; N]>,
) -> PyResult<FloatMatrix<'_>> {
    let values: Vec<f32> = rows.flatten().collect();
    let row_count = values.len() / N;
    values.into_pyarray(py).reshape([row_count, N])
}
