//! What is known about an image before it is decoded.

use anyhow::{Result, ensure};

use crate::flags::PIXELS_PER_MEGAPIXEL;

#[derive(Debug, Clone, Copy)]
pub struct PageHeader {
    /// The index among the file's images, which can include thumbnails.
    pub image_index: usize,
    pub width: u32,
    pub height: u32,
    /// The peak memory use of decoding.
    pub bytes_per_pixel: u64,
}

impl PageHeader {
    pub fn pixel_count(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }
}

/// Fails if an image exceeds `--max-megapixels`. The message starts with the size.
pub fn check_pixel_limit(width: u32, height: u32, max_pixels: u64) -> Result<()> {
    let pixel_count = u64::from(width) * u64::from(height);
    ensure!(
        pixel_count <= max_pixels,
        "{width}x{height} is {} megapixels, which exceeds --max-megapixels {}",
        pixel_count as f64 / PIXELS_PER_MEGAPIXEL,
        max_pixels as f64 / PIXELS_PER_MEGAPIXEL
    );
    Ok(())
}
