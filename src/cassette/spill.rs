//! The temporary file that holds the bodies for which there is no memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The system takes writes of this size at a third of the cost of one for each page.
const WRITE_SIZE: usize = 256 << 10;

/// It has no name, so the system removes it when it is dropped.
pub(super) struct SpillFile(Mutex<Contents>);

struct Contents {
    file: File,
    written: u64,
    /// The pieces that follow those in the file. A `BufWriter` would have to write them before a read, and so a full
    /// disk would show only to a reader.
    unwritten: Vec<u8>,
}

impl SpillFile {
    pub fn new() -> io::Result<Self> {
        Ok(Self(Mutex::new(Contents {
            file: tempfile::tempfile()?,
            written: 0,
            unwritten: Vec::new(),
        })))
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the piece's offset.
    pub fn append(&self, piece: &[u8]) -> io::Result<u64> {
        let own = &mut *self.contents();
        let offset = own.written + own.unwritten.len() as u64;
        if own.unwritten.len() + piece.len() < WRITE_SIZE {
            own.unwritten.extend_from_slice(piece);
            return Ok(offset);
        }
        own.file.seek(SeekFrom::Start(own.written))?;
        own.file.write_all(&own.unwritten)?;
        own.file.write_all(piece)?;
        own.written = offset + piece.len() as u64;
        own.unwritten.clear();
        Ok(offset)
    }

    /// The piece at that offset, or its start.
    pub fn read(&self, offset: u64, len: usize) -> io::Result<Vec<u8>> {
        let own = &mut *self.contents();
        if let Some(start) = offset.checked_sub(own.written) {
            return Ok(own.unwritten[start as usize..][..len].to_vec());
        }
        own.file.seek(SeekFrom::Start(offset))?;
        // Unlike `read_exact`, this needs no buffer of zeros first.
        let mut bytes = Vec::with_capacity(len);
        if (&own.file).take(len as u64).read_to_end(&mut bytes)? < len {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_piece_reads_back_before_and_after_it_is_written() {
        let file = SpillFile::new().unwrap();
        let mut pieces = Vec::new();
        let sizes = [0, 10, WRITE_SIZE - 11, 1, 0, 7, 3 * WRITE_SIZE, 5];
        for (byte, size) in (1..).zip(sizes) {
            let piece = vec![byte; size];
            pieces.push((file.append(&piece).unwrap(), piece));
            for (offset, piece) in pieces.iter().rev() {
                assert!(file.read(*offset, piece.len()).unwrap() == *piece);
            }
        }
        assert_eq!(file.contents().unwritten, [8; 5]);
    }
}
