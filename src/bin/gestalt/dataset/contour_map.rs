//! Reads an image as a map of contour strength, whatever its polarity and sample type.

use std::path::Path;

use anyhow::Result;

use crate::io::decode::{SampleBuffer, decode_first_page};

/// The minimum strength of a contour pixel.
const CONTOUR_THRESHOLD: u16 = 1 << 15;
/// Maps 255 to 65,535.
const U8_TO_U16_SCALE: u16 = 257;

pub struct ContourMap {
    pub size: [usize; 2],
    /// From 0 for the background to 65,535.
    pub strengths: Vec<u16>,
}

impl ContourMap {
    pub fn from_file(path: &Path, max_pixels: u64) -> Result<Self> {
        let image = decode_first_page(path, max_pixels, false)?;
        let size = image.size();
        // `scaled_one` is the result of scaling the integer 1.
        let (samples, scaled_one): (Vec<u16>, u16) = match image.samples {
            SampleBuffer::U8(samples) => {
                let scale = |sample| u16::from(sample) * U8_TO_U16_SCALE;
                (samples.into_iter().map(scale).collect(), U8_TO_U16_SCALE)
            }
            SampleBuffer::U16(samples) => (samples, 1),
            SampleBuffer::F32(samples) => {
                let scale = |sample: f32| (sample * f32::from(u16::MAX)).round() as u16;
                (samples.into_iter().map(scale).collect(), 0)
            }
        };
        let mut strengths = reduce_channels(&samples, image.layout.channels());
        // A mask that was saved from a boolean array contains only 0 and 1.
        if strengths.iter().all(|&strength| strength <= scaled_one) {
            for strength in &mut strengths {
                *strength = u16::MAX * u16::from(*strength > 0);
            }
        }
        // Contours are thin, so a map that is mostly bright is black on white.
        let bright_count = strengths.iter().filter(|&&value| value >= CONTOUR_THRESHOLD).count();
        if 2 * bright_count > strengths.len() {
            for strength in &mut strengths {
                *strength = !*strength;
            }
        }
        Ok(Self { size, strengths })
    }

    pub fn to_binary(&self) -> Vec<bool> {
        self.strengths.iter().map(|&strength| strength >= CONTOUR_THRESHOLD).collect()
    }
}

/// One value per pixel: alpha if the background is transparent, and otherwise the mean colour.
fn reduce_channels(samples: &[u16], channel_count: usize) -> Vec<u16> {
    let colour_count = if channel_count < 3 { 1 } else { 3 };
    let pixels = samples.chunks(channel_count);
    let alphas = pixels.clone().filter_map(|pixel| pixel.get(colour_count).copied());
    if alphas.clone().any(|alpha| alpha == 0) {
        return alphas.collect();
    }
    let average_colours = |pixel: &[u16]| {
        let sum: usize = pixel[..colour_count].iter().copied().map(usize::from).sum();
        (sum / colour_count) as u16
    };
    pixels.map(average_colours).collect()
}
