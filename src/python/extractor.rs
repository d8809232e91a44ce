//! Python's `Extractor`, and the functions `extract`, `soft` and `polylines`.

use numpy::{IntoPyArray, PyArray2, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use rayon::prelude::*;

use super::arrays::ImageArray;
use super::conversions::{FloatMatrix, to_matrix};
use super::runtime;
use super::settings::Settings;
use crate::base::error::Result;
use crate::extractor::Extractor;
use crate::extractor::contours::{Contours, Raster};
use crate::image::view::ImageView;

/// Images per call of `extract_all`. They share GPU submissions, and are all held unconverted.
const IMAGES_PER_GROUP: usize = 32;

type ContourMap<'py> = Bound<'py, PyArray2<u8>>;

/// Finds contours with fixed options. It can be pickled, and shared between threads.
#[pyclass(name = "Extractor", module = "gestalt_contours", frozen)]
pub struct PyExtractor {
    settings: Settings,
    /// The constructor's arguments, for pickling.
    keywords: Py<PyDict>,
}

#[pymethods]
impl PyExtractor {
    #[new]
    #[pyo3(signature = (method = "em", **options))]
    fn new(py: Python, method: &str, options: Option<&Bound<PyDict>>) -> PyResult<Self> {
        let keywords = options.map_or_else(|| Ok(PyDict::new(py)), |options| options.copy())?;
        keywords.set_item("method", method)?;
        Ok(Self { settings: Settings::from_keywords(&keywords)?, keywords: keywords.unbind() })
    }

    fn __getnewargs_ex__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyTuple>, Bound<'py, PyDict>)> {
        Ok((PyTuple::empty(py), self.keywords.bind(py).copy()?))
    }

    /// A uint8 array of the image's height and width: 255 on contours, and 0 elsewhere.
    #[pyo3(name = "extract")]
    fn extract_binary<'py>(&self, image: &Bound<'py, PyAny>) -> PyResult<ContourMap<'py>> {
        Ok(self.extract_maps(image.py(), std::slice::from_ref(image), Raster::Binary)?.remove(0))
    }

    /// Strength as uint8: from 128 up on contours, and from 1 to 127 on rejected candidates.
    #[pyo3(name = "soft")]
    fn extract_soft<'py>(&self, image: &Bound<'py, PyAny>) -> PyResult<ContourMap<'py>> {
        Ok(self.extract_maps(image.py(), std::slice::from_ref(image), Raster::Soft)?.remove(0))
    }

    /// One map per image, in order. The images are divided among the threads.
    #[pyo3(name = "batch", signature = (images, *, soft = false))]
    fn extract_batch<'py>(
        &self,
        images: &Bound<'py, PyAny>,
        soft: bool,
    ) -> PyResult<Vec<ContourMap<'py>>> {
        // Iteration would misread the rows of one colour image as narrow greyscale images.
        if let Ok(shape) = images.getattr("shape")
            && let Ok([_, _, 1 | 3 | 4]) = shape.extract::<[usize; 3]>()
        {
            return Err(PyValueError::new_err(format!(
                "images must be a sequence of images; got one colour image of shape {shape}"
            )));
        }
        let objects: Vec<_> = images.try_iter()?.collect::<PyResult<_>>()?;
        self.extract_maps(images.py(), &objects, if soft { Raster::Soft } else { Raster::Binary })
    }

    /// Sub-pixel lines as float32 arrays of (x, y) rows. A loop repeats its first point at its end.
    #[pyo3(name = "polylines", signature = (image, *, simplify = 0.0, min_length = 0.0))]
    fn extract_polylines<'py>(
        &self,
        image: &Bound<'py, PyAny>,
        simplify: f32,
        min_length: f32,
    ) -> PyResult<Vec<FloatMatrix<'py>>> {
        for (name, value) in [("simplify", simplify), ("min_length", min_length)] {
            if value.is_nan() || value < 0.0 {
                let message = format!("{name} must be at least 0; got {value:?}");
                return Err(PyValueError::new_err(message));
            }
        }
        let py = image.py();
        let convert = |contours: Contours| contours.tidy_polylines(min_length, simplify);
        let polylines = self.extract_each(py, std::slice::from_ref(image), convert)?.remove(0)?;
        polylines.iter().map(|polyline| to_matrix(py, polyline.path())).collect()
    }
}

impl PyExtractor {
    fn extract_maps<'py>(
        &self,
        py: Python<'py>,
        images: &[Bound<'py, PyAny>],
        raster: Raster,
    ) -> PyResult<Vec<ContourMap<'py>>> {
        let maps = self.extract_each(py, images, |contours| {
            (contours.to_raster(raster), [contours.height(), contours.width()])
        })?;
        maps.into_iter().map(|(pixels, shape)| pixels.into_pyarray(py).reshape(shape)).collect()
    }

    /// Extracts each image's contours and applies `convert` to them, both without the GIL.
    fn extract_each<R: Send>(
        &self,
        py: Python,
        images: &[Bound<PyAny>],
        convert: impl Fn(Contours) -> R + Sync,
    ) -> PyResult<Vec<R>> {
        let Settings { bgr, parallel, .. } = self.settings;
        let arrays: Vec<ImageArray> =
            images.iter().map(|image| ImageArray::new(image, bgr)).collect::<PyResult<_>>()?;
        let views: Vec<ImageView> =
            arrays.iter().map(ImageArray::to_view).collect::<Result<_>>()?;

        // Each thread processes one chunk of the images with its own extractor.
        let thread_count = if parallel { runtime::get_thread_count(py)? } else { 1 };
        let chunks: Vec<&[ImageView]> =
            views.chunks(views.len().div_ceil(thread_count).max(1)).collect();
        let mut extractors: Vec<Extractor> = (0..chunks.len())
            .map(|_| runtime::acquire_extractor(py, &self.settings))
            .collect::<PyResult<_>>()?;
        let process_chunk = |(extractor, chunk): (&mut Extractor, &&[ImageView])| {
            extractor.set_parallel(parallel && chunks.len() == 1);
            let mut results = Vec::with_capacity(chunk.len());
            for group in chunk.chunks(IMAGES_PER_GROUP) {
                results.extend(extractor.extract_all(group)?.into_iter().map(&convert));
            }
            Ok(results)
        };
        let results: Vec<Vec<R>> = runtime::run_without_gil(py, parallel, || {
            if parallel {
                extractors.par_iter_mut().zip(&chunks).map(process_chunk).collect()
            } else {
                extractors.iter_mut().zip(&chunks).map(process_chunk).collect()
            }
        })?;

        let max_pixel_count = views.iter().map(|view| view.width * view.height).fold(0, usize::max);
        for extractor in extractors {
            runtime::release_extractor(py, &self.settings, extractor, max_pixel_count)?;
        }
        Ok(results.into_iter().flatten().collect())
    }
}

/// A uint8 array of the image's height and width: 255 on contours, and 0 elsewhere.
#[pyfunction(name = "extract", signature = (image, method = "em", **options))]
pub fn extract_binary<'py>(
    image: &Bound<'py, PyAny>,
    method: &str,
    options: Option<&Bound<PyDict>>,
) -> PyResult<ContourMap<'py>> {
    PyExtractor::new(image.py(), method, options)?.extract_binary(image)
}

/// Strength as uint8: from 128 up on contours, and from 1 to 127 on rejected candidates.
#[pyfunction(name = "soft", signature = (image, method = "em", **options))]
pub fn extract_soft<'py>(
    image: &Bound<'py, PyAny>,
    method: &str,
    options: Option<&Bound<PyDict>>,
) -> PyResult<ContourMap<'py>> {
    PyExtractor::new(image.py(), method, options)?.extract_soft(image)
}

/// Sub-pixel lines as float32 arrays of (x, y) rows. A loop repeats its first point at its end.
#[pyfunction(
    name = "polylines",
    signature = (image, method = "em", *, simplify = 0.0, min_length = 0.0, **options),
)]
pub fn extract_polylines<'py>(
    image: &Bound<'py, PyAny>,
    method: &str,
    simplify: f32,
    min_length: f32,
    options: Option<&Bound<PyDict>>,
) -> PyResult<Vec<FloatMatrix<'py>>> {
    PyExtractor::new(image.py(), method, options)?.extract_polylines(image, simplify, min_length)
}
