//! Converts TIFF's sample types and colour spaces to those that the library accepts.

use anyhow::Result;
use gestalt_contours::{Layout, narrow_floats};
use tiff::ColorType;
use tiff::decoder::DecodingResult;

use crate::io::decode::decoded_image::SampleBuffer;

/// Converts to `u8`, `u16` or `f32`. Signed samples are offset to unsigned.
pub fn convert_sample_type(
    stored: DecodingResult,
    colour_type: ColorType,
    width: usize,
    layout: Layout,
) -> SampleBuffer {
    match stored {
        DecodingResult::U8(bytes) if colour_type.bit_depth() < 8 => {
            SampleBuffer::U8(unpack_bits(&bytes, width, colour_type.bit_depth().into()))
        }
        DecodingResult::U8(samples) => SampleBuffer::U8(samples),
        DecodingResult::U16(samples) => SampleBuffer::U16(samples),
        DecodingResult::F32(samples) => SampleBuffer::F32(samples),
        DecodingResult::I8(samples) => {
            SampleBuffer::U8(samples.into_iter().map(|value| value.abs_diff(i8::MIN)).collect())
        }
        DecodingResult::I16(samples) => {
            SampleBuffer::U16(samples.into_iter().map(|value| value.abs_diff(i16::MIN)).collect())
        }
        DecodingResult::F16(samples) => {
            SampleBuffer::F32(samples.into_iter().map(f32::from).collect())
        }
        DecodingResult::U32(samples) => narrow_to_f32(&samples, f64::from, layout),
        DecodingResult::I32(samples) => narrow_to_f32(&samples, f64::from, layout),
        DecodingResult::U64(samples) => narrow_to_f32(&samples, |value| value as f64, layout),
        DecodingResult::I64(samples) => narrow_to_f32(&samples, |value| value as f64, layout),
        DecodingResult::F64(samples) => narrow_to_f32(&samples, |value| value, layout),
    }
}

/// Scales samples of fewer than 8 bits to one byte each, from 0 to 255. Rows are byte-aligned.
fn unpack_bits(bytes: &[u8], width: usize, bit_depth: usize) -> Vec<u8> {
    debug_assert!(matches!(bit_depth, 1 | 2 | 4));
    let max_value = (1 << bit_depth) - 1;
    let read_sample = move |row: &[u8], x: usize| {
        let bit_offset = x * bit_depth;
        let shift = 8 - bit_depth - bit_offset % 8;
        (row[bit_offset / 8] >> shift & max_value) * (u8::MAX / max_value)
    };
    bytes
        .chunks((width * bit_depth).div_ceil(8))
        .flat_map(|row| (0..width).map(move |x| read_sample(row, x)))
        .collect()
}

fn narrow_to_f32<T: Copy>(
    samples: &[T],
    to_f64: impl Fn(T) -> f64 + Clone,
    layout: Layout,
) -> SampleBuffer {
    SampleBuffer::F32(narrow_floats(samples.iter().copied().map(to_f64), layout))
}

pub fn interleave_planes(
    planar: &SampleBuffer,
    pixel_count: usize,
    plane_count: usize,
) -> Result<SampleBuffer> {
    let indices = (0..pixel_count)
        .flat_map(|pixel| (0..plane_count).map(move |plane| plane * pixel_count + pixel));
    planar.gather_groups(1, indices)
}

/// Converts CMYK and YCbCr to RGB, and leaves other samples as they are.
pub fn convert_colour_space(samples: SampleBuffer, colour_type: ColorType) -> SampleBuffer {
    match (colour_type, samples) {
        (ColorType::CMYK(_), SampleBuffer::U8(cmyk)) => {
            SampleBuffer::U8(convert_cmyk_to_rgb(&cmyk, u8::MAX))
        }
        (ColorType::CMYK(_), SampleBuffer::U16(cmyk)) => {
            SampleBuffer::U16(convert_cmyk_to_rgb(&cmyk, u16::MAX))
        }
        (ColorType::YCbCr(_), SampleBuffer::U8(ycbcr)) => {
            SampleBuffer::U8(ycbcr.as_chunks().0.iter().flat_map(convert_ycbcr_to_rgb).collect())
        }
        (_, samples) => samples,
    }
}

fn convert_cmyk_to_rgb<T: Copy + Into<u32> + TryFrom<u32>>(cmyk: &[T], max_value: T) -> Vec<T> {
    let invert = |value: T| max_value.into() - value.into();
    let to_primary = |value: T, black: T| {
        T::try_from(invert(value) * invert(black) / max_value.into()).unwrap_or(max_value)
    };
    let pixels = cmyk.as_chunks().0.iter();
    pixels.flat_map(|&[c, m, y, k]| [c, m, y].map(|value| to_primary(value, k))).collect()
}

/// JFIF's full-range conversion.
fn convert_ycbcr_to_rgb(pixel: &[u8; 3]) -> [u8; 3] {
    let y = f32::from(pixel[0]);
    let cb = f32::from(pixel[1]) - 128.0;
    let cr = f32::from(pixel[2]) - 128.0;
    [y + 1.402 * cr, y - 0.344_136 * cb - 0.714_136 * cr, y + 1.772 * cb]
        .map(|value| (value + 0.5) as u8)
}
