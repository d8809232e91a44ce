//! Palette images, which the `tiff` crate rejects. The photometric tag is patched while reading,
//! so that the crate decodes the palette indices as grey levels.

use std::io::{self, Read, Seek, SeekFrom};

use anyhow::{Context, Result, bail};
use tiff::decoder::Decoder;
use tiff::tags::{ByteOrder, PhotometricInterpretation, Tag};

use crate::io::decode::decoded_image::SampleBuffer;
use crate::io::decode::sniff::BIG_TIFF_VERSION;
use crate::io::decode::source::Stream;

pub type Palette = Vec<[u16; 3]>;

/// An image file directory (IFD) is an entry count followed by entries. Each entry has a tag, a
/// type, a count and a value.
struct IfdLayout {
    count_bytes: u64,
    entry_bytes: u64,
    value_offset: u64,
}

const CLASSIC_IFD: IfdLayout = IfdLayout { count_bytes: 2, entry_bytes: 12, value_offset: 8 };
const BIG_TIFF_IFD: IfdLayout = IfdLayout { count_bytes: 8, entry_bytes: 20, value_offset: 12 };
const VERSION_OFFSET: u32 = 2;

/// A stream in which the byte at `patch_offset` reads as `BlackIsZero`.
pub struct PatchedStream {
    stream: Box<dyn Stream>,
    patch_offset: Option<u64>,
}

impl PatchedStream {
    pub fn new(stream: Box<dyn Stream>) -> Self {
        Self { stream, patch_offset: None }
    }
}

impl Read for PatchedStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(patch_offset) = self.patch_offset else { return self.stream.read(buffer) };
        let index = patch_offset.wrapping_sub(self.stream.stream_position()?);
        let byte_count = self.stream.read(buffer)?;
        if index < byte_count as u64 {
            buffer[index as usize] = PhotometricInterpretation::BlackIsZero.to_u16() as u8;
        }
        Ok(byte_count)
    }
}

impl Seek for PatchedStream {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.stream.seek(position)
    }
}

/// If the current image, at `image_index`, has a palette, returns it and makes the image decode
/// as indices.
pub fn take_palette(
    decoder: &mut Decoder<PatchedStream>,
    image_index: usize,
) -> Result<Option<Palette>> {
    let photometric = decoder.find_tag_unsigned::<u16>(Tag::PhotometricInterpretation)?;
    if photometric != Some(PhotometricInterpretation::RGBPalette.to_u16()) {
        return Ok(None);
    }
    decoder.goto_offset(VERSION_OFFSET)?;
    let is_big_tiff = decoder.read_short()? == u16::from(BIG_TIFF_VERSION);
    let ifd = if is_big_tiff { BIG_TIFF_IFD } else { CLASSIC_IFD };
    let mut entry_offset = decoder.ifd_pointer().context("it has no IFD")?.0 + ifd.count_bytes;
    decoder.goto_offset_u64(entry_offset)?;
    while decoder.read_short()? != Tag::PhotometricInterpretation.to_u16() {
        entry_offset += ifd.entry_bytes;
        decoder.goto_offset_u64(entry_offset)?;
    }
    let low_byte_offset = u64::from(decoder.byte_order() == ByteOrder::BigEndian);
    decoder.inner().patch_offset = Some(entry_offset + ifd.value_offset + low_byte_offset);
    decoder.seek_to_image(image_index)?;

    // The map is planar: all red values, then green, then blue.
    let colour_map = decoder.get_tag_u16_vec(Tag::ColorMap)?;
    let colour_count = colour_map.len() / 3;
    let get_colour = |index| [0, 1, 2].map(|channel| colour_map[channel * colour_count + index]);
    Ok(Some((0..colour_count).map(get_colour).collect()))
}

/// Replaces indices of `bit_depth` bits with their 16-bit RGB colours.
pub fn apply_palette(
    palette: &Palette,
    indices: &SampleBuffer,
    bit_depth: u8,
) -> Result<SampleBuffer> {
    let look_up = |index: usize| palette.get(index).copied();
    let colours: Option<Palette> = match indices {
        // The shift undoes the scaling of `unpack_bits`.
        SampleBuffer::U8(bytes) => {
            bytes.iter().map(|byte| look_up(usize::from(byte >> (8 - bit_depth)))).collect()
        }
        SampleBuffer::U16(words) => words.iter().map(|&word| look_up(word.into())).collect(),
        SampleBuffer::F32(_) => bail!("its palette indices are not 8-bit or 16-bit integers"),
    };
    let colours = colours
        .with_context(|| format!("an index exceeds its palette of {} colours", palette.len()))?;
    Ok(SampleBuffer::U16(colours.into_flattened()))
}
