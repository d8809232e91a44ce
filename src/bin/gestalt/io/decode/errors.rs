//! Turns the failures of third-party decoders, panics included, into short errors.

use std::cell::Cell;
use std::sync::Once;
use std::{io, panic};

use anyhow::{Result, anyhow};
use image::ImageFormat;

/// Runs a decoder. A panic on a corrupt file becomes an error, so that the batch continues.
pub fn catch_decoder_panic<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    thread_local!(static IS_DECODING: Cell<bool> = const { Cell::new(false) });
    static INSTALL_HOOK: Once = Once::new();
    INSTALL_HOOK.call_once(|| {
        let default_hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_DECODING.get() {
                default_hook(info)
            }
        }));
    });
    IS_DECODING.set(true);
    let result = panic::catch_unwind(panic::AssertUnwindSafe(decode));
    IS_DECODING.set(false);
    result.unwrap_or_else(|_| Err(anyhow!("the data is corrupt")))
}

/// Runs a decoder, and names the format in its error.
pub fn run_decoder<T>(format: ImageFormat, decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_decoder_panic(decode).map_err(|error| {
        let name = format!("{format:?}").to_uppercase();
        if error.chain().any(is_unexpected_eof) {
            anyhow!("the {name} file is truncated")
        } else {
            // A decoder's message already includes its causes, so the chain is not printed.
            anyhow!("cannot decode this {name} file: {}", error.to_string().trim())
        }
    })
}

fn is_unexpected_eof(cause: &(dyn std::error::Error + 'static)) -> bool {
    let io_error = match (cause.downcast_ref(), cause.downcast_ref()) {
        (Some(image::ImageError::IoError(error)), _)
        | (_, Some(tiff::TiffError::IoError(error))) => Some(error),
        _ => cause.downcast_ref(),
    };
    io_error.is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::UnexpectedEof)
        || cause.downcast_ref().is_some_and(zune_jpeg::errors::DecodeErrors::is_recoverable_eof)
}
