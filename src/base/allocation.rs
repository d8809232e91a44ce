//! Fallible allocation of image-sized buffers.

use super::error::{Error, Result};

/// Resizes a reused buffer to `length` elements. Existing elements keep their values.
pub fn try_resize<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) -> Result<()> {
    buffer
        .try_reserve_exact(length.saturating_sub(buffer.len()))
        .map_err(|_| Error::OutOfMemory { bytes: length.saturating_mul(size_of::<T>()) })?;
    buffer.resize(length, T::default());
    Ok(())
}
