//! TIFF, directly through the `tiff` crate: `image` reads only the first page, and no grey floats.

mod convert;
mod cursor;
mod palette;
mod tiles;

pub use cursor::{TiffCursor, read_headers};
