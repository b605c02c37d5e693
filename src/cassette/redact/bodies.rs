//! Searching and scrubbing a response's body, through its compression and its encoding.

use std::borrow::Cow;
use std::io::{Cursor, ErrorKind, Read};

use super::PLACEHOLDER;
use super::finder;
use super::found::{Author, Found};
use super::scrubber::Scrubber;
use crate::cassette::coding::{self, BULK_LIMIT};
use crate::cassette::{Cut, Response};
use crate::formats::zip_file;

/// What a body holds, in a form that can be searched.
struct Content<'a> {
    text: Cow<'a, [u8]>,
    /// Writes a unit of UTF-16, if the body was in that.
    utf16: Option<fn(u16) -> [u8; 2]>,
}

/// Why a body can't be searched.
enum Sealed {
    Broken,
    TooLarge,
}

fn open<'a>(response: &Response, stored: &'a [u8]) -> Result<Content<'a>, Sealed> {
    // Plain text under a wrong label can be searched.
    if response.cut == Some(Cut::Undecodable) && str::from_utf8(stored).is_err() {
        return Err(Sealed::Broken);
    }
    let unpacked = match coding::gunzip(stored, BULK_LIMIT) {
        Ok(None) => zip_file::unzip(stored, BULK_LIMIT),
        inflated => inflated,
    };
    let text = match unpacked {
        Ok(unpacked) => unpacked.map_or(Cow::from(stored), Cow::from),
        Err(cause) if cause.kind() == ErrorKind::FileTooLarge => return Err(Sealed::TooLarge),
        Err(_) => return Err(Sealed::Broken),
    };
    Ok(from_utf16(&text).unwrap_or(Content { text, utf16: None }))
}

/// UTF-16 is known by its byte-order mark, or else by the zeros in its first characters.
fn from_utf16(bytes: &[u8]) -> Option<Content<'static>> {
    let (units, []) = bytes.as_chunks::<2>() else {
        return None;
    };
    let zeros_at = |side: usize| units.iter().take(8).filter(|unit| unit[side] == 0).count();
    let is_little_endian = match (units.first()?, zeros_at(0), zeros_at(1)) {
        ([0xff, 0xfe], ..) | (_, 0, 4..) => true,
        ([0xfe, 0xff], ..) | (_, 4.., 0) => false,
        _ => return None,
    };
    let read = if is_little_endian {
        u16::from_le_bytes
    } else {
        u16::from_be_bytes
    };
    let text = String::from_utf16_lossy(&Vec::from_iter(units.iter().copied().map(read)));
    Some(Content {
        text: text.into_bytes().into(),
        utf16: Some(if is_little_endian {
            u16::to_le_bytes
        } else {
            u16::to_be_bytes
        }),
    })
}

pub(super) fn search(response: &Response) -> &[Found] {
    response.body.secrets(|| {
        let stored = response.body.read();
        let content = open(response, &stored);
        content.map_or(Vec::new(), |content| {
            finder::find(&content.text, Author::Site)
        })
    })
}

/// A body that takes another's place.
pub(super) struct Scrubbed {
    pub bytes: Vec<u8>,
    pub cut: Option<Cut>,
}

/// Returns `None` if the body can stay as it is.
pub(super) fn scrub(response: &Response, scrubber: &Scrubber<'_>) -> Option<Scrubbed> {
    let stored = response.body.read();
    let whole = |bytes| Scrubbed { bytes, cut: None };
    let content = match open(response, &stored) {
        Ok(content) => content,
        // What can't be searched is not kept. Its first bytes still tell a reader what is broken.
        Err(Sealed::Broken) => {
            let bytes = [&stored[..stored.len().min(4)], PLACEHOLDER.as_bytes()].concat();
            return Some(whole(bytes));
        }
        Err(Sealed::TooLarge) => {
            return Some(Scrubbed {
                bytes: Vec::new(),
                cut: Some(Cut::TooLarge),
            });
        }
    };
    // Parsers know gzip and zip by their first bytes, so a file that hides a secret can be kept unpacked.
    let text = match scrubber.replace(&content.text, search(response)) {
        Some(text) => text,
        None if is_zip_with_secrets(&stored, scrubber) => content.text.into_owned(),
        None => return None,
    };
    Some(whole(match content.utf16 {
        Some(write) => String::from_utf8_lossy(&text)
            .encode_utf16()
            .flat_map(write)
            .collect(),
        None => text,
    }))
}

/// Only the largest file of a zip archive is ever read, but the others are stored with it.
fn is_zip_with_secrets(stored: &[u8], scrubber: &Scrubber<'_>) -> bool {
    let archive = stored
        .starts_with(b"PK\x03\x04")
        .then(|| zip::ZipArchive::new(Cursor::new(stored)));
    let Some(Ok(mut archive)) = archive else {
        return false;
    };
    let mut files = Vec::new();
    for index in 0..archive.len() {
        let room = (BULK_LIMIT - files.len()) as u64;
        let read = archive
            .by_index(index)
            .map(|file| file.take(room).read_to_end(&mut files));
        if !matches!(read, Ok(Ok(_))) || files.len() == BULK_LIMIT {
            return true;
        }
    }
    scrubber
        .replace(&files, &finder::find(&files, Author::Site))
        .is_some()
}
