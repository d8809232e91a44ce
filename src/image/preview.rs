//! Conversion of any image to 8-bit RGB.

use super::normalize::inliers::SAMPLES_PER_OUTLIER;
use super::view::{ImageView, Layout, Samples};
use crate::base::allocation::try_resize;
use crate::base::error::Result;

/// The grey that transparent pixels are composited over.
const BACKGROUND_GREY: f32 = 128.0;
/// The smallest range of samples. It keeps the gain finite for a constant image.
const MIN_RANGE: f32 = f32::MIN_POSITIVE * 256.0;
/// About twice the samples from which the range of a large image is estimated.
const SAMPLE_COUNT: usize = 1 << 15;

impl ImageView<'_> {
    /// The pixels in raster order as 8-bit RGB, composited over mid grey. Samples of more than 8
    /// bits are normalized to the image's own range, without its outliers.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`](crate::Error::OutOfMemory).
    pub fn to_rgb8(&self) -> Result<Vec<[u8; 3]>> {
        match self.samples {
            Samples::U8(samples) => convert_samples(self, samples, u8::MAX.into()),
            Samples::U16(samples) => convert_samples(self, samples, u16::MAX.into()),
            Samples::F32(samples) => convert_samples(self, samples, 1.0),
        }
    }
}

fn convert_samples<T: Copy + Into<f32>>(
    image: &ImageView,
    samples: &[T],
    opaque_alpha: f32,
) -> Result<Vec<[u8; 3]>> {
    let channel_count = image.layout.channels();
    let rgb_channels = match image.layout {
        Layout::Grey | Layout::GreyAlpha => [0; 3],
        Layout::Rgb | Layout::Rgba => [0, 1, 2],
        Layout::Bgr | Layout::Bgra => [2, 1, 0],
    };
    let read_rgb = |pixel: &[T]| rgb_channels.map(|channel| pixel[channel].into());
    let rows = samples.chunks(image.stride).take(image.height);
    let pixels = rows.flat_map(|row| row.chunks(channel_count).take(image.width));

    let [min, max] = if size_of::<T>() == 1 {
        [0.0, 255.0]
    } else {
        let values = pixels.clone().flat_map(read_rgb).filter(|value| value.is_finite());
        compute_display_range(values, image.width * image.height)
    };
    let gain = 255.0 / (max - min).max(MIN_RANGE);

    let mut output = Vec::new();
    try_resize(&mut output, image.width * image.height)?;
    let has_alpha = image.layout.has_alpha();
    for (rgb, pixel) in output.iter_mut().zip(pixels) {
        let alpha = if has_alpha { pixel[channel_count - 1].into() / opaque_alpha } else { 1.0 };
        let background = BACKGROUND_GREY * (1.0 - alpha);
        *rgb = read_rgb(pixel).map(|value| ((value - min) * gain * alpha + background + 0.5) as u8);
    }
    Ok(output)
}

/// The extremes of `values`, with each one that is over two spans beyond the inliers moved near
/// them.
fn compute_display_range(values: impl Iterator<Item = f32>, pixel_count: usize) -> [f32; 2] {
    let mut extremes = [f32::MAX, f32::MIN];
    let values = values.inspect(|&value| {
        extremes = [extremes[0].min(value), extremes[1].max(value)];
    });
    // The step is not a multiple of 2 or 3, so it visits every primary and most columns.
    let mut samples: Vec<f32> = values.step_by(pixel_count / SAMPLE_COUNT * 6 + 1).collect();
    samples.sort_unstable_by(f32::total_cmp);
    let outlier_count = samples.len() / SAMPLES_PER_OUTLIER;
    let [low, .., high] = samples[outlier_count..samples.len() - outlier_count] else {
        return extremes;
    };
    let span = high - low;
    let is_far = |distance: f32| span > 0.0 && distance > 2.0 * span;
    let [min, max] = extremes;
    [
        if is_far(low - min) { low - span / 8.0 } else { min },
        if is_far(max - high) { high + span / 8.0 } else { max },
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalizes_reorders_and_composites_without_reading_padding() {
        let samples: [u16; 9] = [100, 200, 610, 65_535, 9999, 300, 300, 300, 0];
        let image = ImageView::with_stride(&samples, 1, 2, 5, Layout::Bgra).unwrap();
        assert_eq!(image.to_rgb8(), Ok(vec![[255, 50, 0], [128; 3]]));
    }

    #[test]
    fn outlier_does_not_darken_the_image() {
        let mut samples: Vec<f32> = (0..1000_u16).map(f32::from).collect();
        samples[0] = 1e9;
        let pixels = ImageView::new(&samples, 100, 10, Layout::Grey).unwrap().to_rgb8().unwrap();
        assert_eq!([pixels[0], pixels[999]], [[255; 3], [232; 3]]);
    }
}
