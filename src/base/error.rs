//! The errors that the library returns.

use super::limits::{MAX_IMAGE_SIDE, MAX_PIXEL_COUNT};

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an extraction could not start or finish.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A field of [`Options`](crate::Options) is outside its range.
    #[error("{name} must be {allowed}, not {}", format_number(*value))]
    InvalidOption {
        /// The option's name.
        name: &'static str,
        /// The allowed range.
        allowed: String,
        /// The value received.
        value: f64,
    },
    /// An argument other than a numeric option is invalid.
    #[error("{name} must be {expected}; got {actual}")]
    InvalidArgument {
        /// The parameter's name.
        name: &'static str,
        /// The requirement.
        expected: String,
        /// The value received.
        actual: String,
    },
    /// The text of a [`Weights`](crate::fused::Weights) file is invalid.
    #[error("invalid weights at line {line}: expected {expected}; got {actual}")]
    InvalidWeights {
        /// The line number, from 1.
        line: usize,
        /// The content required there.
        expected: String,
        /// The content received.
        actual: String,
    },
    /// The image has no pixels, or more than the engine can address.
    #[error(
        "the image is {width}×{height}; each side must be from 1 to {MAX_IMAGE_SIDE} pixels, and \
         the area at most {MAX_PIXEL_COUNT}"
    )]
    InvalidSize {
        /// The width given, in pixels.
        width: usize,
        /// The height given, in pixels.
        height: usize,
    },
    /// Rows would overlap.
    #[error("the stride is {stride} samples, but a row has {row}")]
    StrideTooSmall {
        /// The stride given, in samples.
        stride: usize,
        /// Samples in one row.
        row: usize,
    },
    /// A slice does not fit the image that it should hold.
    #[error("the buffer has {actual} samples, but the image needs {needed}")]
    BufferSize {
        /// Samples that the image needs.
        needed: usize,
        /// Samples in the slice.
        actual: usize,
    },
    /// An unsupported GPU resource: a device, texture or buffer that cannot be used as it is.
    #[error("{what} needs {needs}")]
    Unsuitable {
        /// The resource.
        what: &'static str,
        /// The requirement that it fails, and the value received.
        needs: String,
    },
    /// The host could not allocate an image-sized buffer.
    #[error("out of memory while allocating {bytes} bytes")]
    OutOfMemory {
        /// The size of the failed allocation.
        bytes: usize,
    },
    /// No GPU, hardware or software, can run the shaders.
    #[error(
        "no GPU adapter was found; install a Vulkan, Metal or DirectX 12 driver, or use \
         the CPU backend"
    )]
    NoAdapter,
    /// The GPU was lost, ran out of memory, or refused a command.
    #[error("the GPU failed: {0}")]
    Gpu(String),
}

/// Uses exponent notation where the decimal form would have a long run of zeros.
fn format_number(value: f64) -> String {
    let is_extreme = value != 0.0 && !(1e-6..1e12).contains(&value.abs());
    if is_extreme { format!("{value:e}") } else { value.to_string() }
}

impl Error {
    pub(crate) fn from_gpu(cause: impl ToString) -> Self {
        // wgpu spreads its causes over indented lines.
        Self::Gpu(cause.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extreme_option_values_use_exponent_notation() {
        for (value, expected) in
            [(1e300, "1e300"), (-2.5e-300, "-2.5e-300"), (9.0, "9"), (0.0, "0"), (f64::NAN, "NaN")]
        {
            let error = Error::InvalidOption { name: "sigma", allowed: "valid".into(), value };
            assert_eq!(error.to_string(), format!("sigma must be valid, not {expected}"));
        }
    }
}
