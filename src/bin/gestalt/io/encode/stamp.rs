//! The stamp: one line in every result with the program version, the arguments and the input's
//! checksum.
//!
//! It contains no file name and no time, so equal inputs give equal files on any machine, and no
//! character in it needs escaping.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::path::Path;

use crate::io::decode::source::Source;

pub const PNG_KEYWORD: &str = "Software";
pub const SVG_PREFIX: &str = r#"<svg xmlns="http://www.w3.org/2000/svg""#;
const STAMP_PREFIX: &str = "gestalt ";
/// The stamp ends within this many bytes of the start of a file.
const HEAD_BYTES: usize = 1024;
/// The signature and the IHDR chunk take 33 bytes, and the next chunk's length 4.
const PNG_SECOND_CHUNK_TYPE_OFFSET: usize = 37;

/// `description` must end with its only `)`, which marks the end of the stamp for `read_stamp`.
pub fn format_stamp(description: std::fmt::Arguments) -> String {
    format!("{STAMP_PREFIX}{} {description}", env!("CARGO_PKG_VERSION"))
}

/// The stamp of the results that `arguments` produce from `source`.
pub fn compute_stamp(arguments: &str, source: &Source) -> io::Result<String> {
    let mut stream = source.open_stream()?;
    let mut hasher = crc32fast::Hasher::new();
    let mut length = 0;
    while let bytes @ [_, ..] = stream.fill_buf()? {
        let byte_count = bytes.len();
        hasher.update(bytes);
        stream.consume(byte_count);
        length += byte_count;
    }
    let checksum = hasher.finalize();
    Ok(format_stamp(format_args!("{arguments} (input of {length} bytes, CRC-32 {checksum:08x})")))
}

/// A result on disk.
#[derive(Debug)]
pub struct StampedFile {
    pub stamp: String,
    /// It ends with its format's trailer. A power failure or an interrupted copy can truncate it.
    pub is_complete: bool,
}

/// Reads a file's stamp. Only the exact offset at which gestalt writes it is checked, so a result
/// that another program has saved again has none, and is protected from overwriting.
pub fn read_stamp(path: &Path) -> Option<StampedFile> {
    let mut file = path.is_file().then(|| File::open(path).ok())??;
    let mut head = Vec::with_capacity(HEAD_BYTES);
    (&mut file).take(HEAD_BYTES as u64).read_to_end(&mut head).ok()?;
    let (text, expected_trailer): (&[u8], &[u8]) = if head.starts_with(b"\x89PNG") {
        let chunk = head.get(PNG_SECOND_CHUNK_TYPE_OFFSET..)?;
        (chunk.strip_prefix(format!("tEXt{PNG_KEYWORD}\0").as_bytes())?, b"IEND\xae\x42\x60\x82")
    } else if head.starts_with(SVG_PREFIX.as_bytes()) {
        let second_line = head.splitn(2, |&byte| byte == b'\n').nth(1)?;
        (second_line.strip_prefix(b"<desc>")?, b"</svg>\n")
    } else {
        (head.strip_prefix(br#"{"generator":""#)?, b"]}\n")
    };
    let stamp = text
        .split_inclusive(|&byte| byte == b')')
        .next()
        .filter(|text| text.starts_with(STAMP_PREFIX.as_bytes()))?;
    let mut trailer = vec![0; expected_trailer.len()];
    file.seek(SeekFrom::End(-(trailer.len() as i64))).ok()?;
    file.read_exact(&mut trailer).ok()?;
    Some(StampedFile {
        stamp: String::from_utf8_lossy(stamp).into(),
        is_complete: trailer == expected_trailer,
    })
}
