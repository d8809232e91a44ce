//! Converts NumPy arrays to image views, without a copy where their layout allows.

use numpy::{
    Element, PyArrayDescrMethods, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArray,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::base::error::Result;
use crate::image::narrowing::narrow_floats;
use crate::image::view::{ImageView, Layout, Sample};

/// An aligned array whose rows are each contiguous, at ascending addresses.
pub struct ImageArray<'py> {
    shape: ImageShape,
    storage: Storage<'py>,
}

#[derive(Clone, Copy)]
struct ImageShape {
    width: usize,
    height: usize,
    layout: Layout,
}

enum Storage<'py> {
    U8(PyReadonlyArrayDyn<'py, u8>),
    U16(PyReadonlyArrayDyn<'py, u16>),
    F32(PyReadonlyArrayDyn<'py, f32>),
    /// Converted from `float64`.
    Narrowed(Vec<f32>),
}

impl<'py> ImageArray<'py> {
    pub fn new(image: &Bound<'py, PyAny>, bgr: bool) -> PyResult<Self> {
        let Ok(array) = image.cast::<PyUntypedArray>() else {
            let type_name = image.get_type().name()?;
            let message = format!("image must be a NumPy array; got {type_name}");
            return Err(PyTypeError::new_err(message));
        };
        let shape = parse_shape(array.shape(), bgr)?;
        let dtype = array.dtype();
        let numpy = image.py().import("numpy")?;
        let require_array = |source: &Bound<'py, PyAny>, dtype_name: &str, can_borrow: bool| {
            let requirements: &[&str] = if can_borrow {
                &["ALIGNED", "ENSUREARRAY"]
            } else {
                &["ALIGNED", "ENSUREARRAY", "C_CONTIGUOUS"]
            };
            numpy.call_method1("require", (source, dtype_name, requirements))
        };
        let can_borrow =
            has_contiguous_rows(array, shape) && dtype.is_native_byteorder() != Some(false);
        let storage = match (dtype.kind(), dtype.itemsize()) {
            (b'u', 1) => Storage::U8(require_array(image, "uint8", can_borrow)?.extract()?),
            (b'u', 2) => Storage::U16(require_array(image, "uint16", can_borrow)?.extract()?),
            (b'f', 4) => Storage::F32(require_array(image, "float32", can_borrow)?.extract()?),
            (b'f', 8) => {
                let floats: PyReadonlyArrayDyn<f64> =
                    require_array(image, "float64", false)?.extract()?;
                Storage::Narrowed(narrow_floats(floats.as_slice()?.iter().copied(), shape.layout))
            }
            (b'b', 1) => {
                // True becomes 255, so that it is opaque in an alpha channel.
                let factor = numpy.call_method1("uint8", (u8::MAX,))?;
                let bytes = numpy.call_method1("multiply", (image, factor))?;
                Storage::U8(require_array(&bytes, "uint8", false)?.extract()?)
            }
            _ => {
                return Err(PyTypeError::new_err(format!(
                    "image.dtype must be uint8, uint16, float32, float64 or bool; got {dtype}"
                )));
            }
        };
        Ok(Self { shape, storage })
    }

    pub fn to_view(&self) -> Result<ImageView<'_>> {
        let ImageShape { width, height, layout } = self.shape;
        match &self.storage {
            Storage::U8(array) => self.borrow_samples(array),
            Storage::U16(array) => self.borrow_samples(array),
            Storage::F32(array) => self.borrow_samples(array),
            Storage::Narrowed(samples) => ImageView::new(samples, width, height, layout),
        }
    }

    fn borrow_samples<'a, T: Element + Sample>(
        &self,
        array: &'a PyReadonlyArrayDyn<'py, T>,
    ) -> Result<ImageView<'a>> {
        let ImageShape { width, height, layout } = self.shape;
        let row_length = width * layout.channels();
        // A contiguous array may report any stride for an axis of length 1.
        let stride = if array.is_c_contiguous() {
            row_length
        } else {
            array.strides()[0] as usize / size_of::<T>()
        };
        let length = stride * (height - 1) + row_length;
        #[expect(unsafe_code, reason = "NumPy gives a slice only of an array with no padding")]
        // SAFETY: `new` ensured that the array is aligned, and that its rows are contiguous and
        // `stride` apart. `length` therefore spans from its first sample to its last, inside the
        // one buffer that the borrow keeps alive. Any bit pattern is a valid sample.
        let samples = unsafe { std::slice::from_raw_parts(array.data(), length) };
        ImageView::with_stride(samples, width, height, stride, layout)
    }
}

fn parse_shape(shape: &[usize], bgr: bool) -> PyResult<ImageShape> {
    let has_pixels = !shape.contains(&0);
    let layout = match shape {
        [_, _] | [_, _, 1] if has_pixels => Layout::Grey,
        [_, _, 3] if has_pixels => {
            if bgr {
                Layout::Bgr
            } else {
                Layout::Rgb
            }
        }
        [_, _, 4] if has_pixels => {
            if bgr {
                Layout::Bgra
            } else {
                Layout::Rgba
            }
        }
        _ => {
            return Err(PyValueError::new_err(format!(
                "image.shape must be (height, width), or have 1, 3 or 4 channels last, with no \
                 side of 0; got {shape:?}"
            )));
        }
    };
    Ok(ImageShape { width: shape[1], height: shape[0], layout })
}

/// Whether each row is contiguous, and starts a whole number of samples after the previous one.
fn has_contiguous_rows(array: &Bound<PyUntypedArray>, shape: ImageShape) -> bool {
    let sample_size = array.dtype().itemsize() as isize;
    let pixel_size = sample_size * shape.layout.channels() as isize;
    let strides = array.strides();
    strides[1] == pixel_size
        && strides.get(2).is_none_or(|&stride| stride == sample_size)
        && strides[0] >= pixel_size * shape.width as isize
        && strides[0].checked_rem(sample_size) == Some(0)
}
