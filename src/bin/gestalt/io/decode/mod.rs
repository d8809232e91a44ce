//! Decodes image files and raw frames. A file's format is detected from its content.

mod decoded_image;
mod errors;
mod generic;
mod image_file;
mod jpeg;
mod page;
pub mod raw_frame;
mod sniff;
pub mod source;
mod tiff;

pub use decoded_image::{DecodedImage, SampleBuffer, allocate_zeroed};
pub use errors::catch_decoder_panic;
pub use image_file::{ImageFile, PageDecoder, decode_first_page};
pub use page::{PageHeader, check_pixel_limit};
pub use sniff::{NotAnImage, may_be_image};
