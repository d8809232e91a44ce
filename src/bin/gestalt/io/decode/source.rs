//! Seekable access to the bytes of a file or a pipe.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const READ_BUFFER_BYTES: usize = 1 << 16;

/// Whether the path is `-`, which means standard input or standard output.
pub fn is_standard_stream(path: &Path) -> bool {
    path == "-"
}

pub trait Stream: BufRead + Seek {}
impl<T: BufRead + Seek> Stream for T {}

#[derive(Debug, Clone)]
pub enum Source {
    File(PathBuf),
    /// The content of a pipe, which cannot seek.
    Memory(Arc<[u8]>),
}

impl Source {
    /// `-` is standard input.
    pub fn new(path: &Path) -> io::Result<Self> {
        let mut bytes = Vec::new();
        if is_standard_stream(path) {
            io::stdin().read_to_end(&mut bytes)?;
        } else if path.metadata()?.is_file() {
            return Ok(Self::File(path.into()));
        } else {
            bytes = std::fs::read(path)?;
        }
        Ok(Self::Memory(bytes.into()))
    }

    pub fn open_stream(&self) -> io::Result<Box<dyn Stream>> {
        Ok(match self {
            Self::File(path) => {
                Box::new(BufReader::with_capacity(READ_BUFFER_BYTES, File::open(path)?))
            }
            Self::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
        })
    }
}

/// A text file's bytes, transcoded to UTF-8 if a byte order mark gives an encoding.
pub fn read_text(path: &Path) -> io::Result<Vec<u8>> {
    let stream = Source::new(path)?.open_stream()?;
    let mut bytes = Vec::new();
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(stream)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}
