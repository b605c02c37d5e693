//! A zip archive that holds one document, as feeds are published.

use std::io::{self, Cursor, Read};

/// The archive's largest file, or `None` if the bytes are no archive. It fails once that is past `limit`.
pub(crate) fn unzip(bytes: &[u8], limit: usize) -> io::Result<Option<Vec<u8>>> {
    if !bytes.starts_with(b"PK\x03\x04") {
        return Ok(None);
    }
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    // Beside the feed there may be a folder, a readme, or what macOS adds.
    let largest = (0..archive.len().min(100))
        .max_by_key(|&index| archive.by_index_raw(index).map_or(0, |file| file.size()));
    let mut content = Vec::new();
    archive
        .by_index(largest.unwrap_or_default())?
        .take(limit as u64 + 1)
        .read_to_end(&mut content)?;
    if content.len() > limit {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it unpacks to over {} MiB", limit >> 20),
        ));
    }
    Ok(Some(content))
}
