//! Reading a text through its escapes, so that a secret is found however a framework spelled it.

use std::borrow::Cow;

use crate::formats::Span;

/// Such as JSON in a string in a URL.
const MAX_LAYERS: usize = 4;

/// A text with the escapes of URLs, JSON, scripts and HTML undone.
pub(super) struct Unescaped<'a> {
    pub text: Cow<'a, [u8]>,
    layers: Vec<Vec<EscapeEnd>>,
}

/// Where an escape ends, before and after it was undone.
struct EscapeEnd {
    written: usize,
    plain: usize,
}

impl<'a> Unescaped<'a> {
    pub fn new(written: &'a [u8]) -> Self {
        let mut unescaped = Self {
            text: written.into(),
            layers: Vec::new(),
        };
        while unescaped.layers.len() < MAX_LAYERS && unescaped.undo_one_layer() {}
        unescaped
    }

    /// Returns whether there was any escape.
    fn undo_one_layer(&mut self) -> bool {
        let mut plain = Vec::new();
        let mut ends = Vec::new();
        let mut copied = 0;
        for at in memchr::memchr3_iter(b'%', b'\\', b'&', &self.text) {
            let Some((len, meaning)) = escape(&self.text[at..]).filter(|_| at >= copied) else {
                continue;
            };
            if ends.is_empty() {
                plain.reserve_exact(self.text.len());
            }
            plain.extend_from_slice(&self.text[copied..at]);
            match meaning {
                Meaning::Byte(byte) => plain.push(byte),
                Meaning::Char(c) => plain.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
            }
            copied = at + len;
            ends.push(EscapeEnd {
                written: copied,
                plain: plain.len(),
            });
        }
        if ends.is_empty() {
            return false;
        }
        plain.extend_from_slice(&self.text[copied..]);
        self.text = plain.into();
        self.layers.push(ends);
        true
    }

    /// Where a part of this text stands in the one that it was read from.
    pub fn as_written(&self, span: Span) -> Span {
        let outside = |at: usize, ends: &Vec<EscapeEnd>| {
            let earlier = &ends[..ends.partition_point(|end| end.plain <= at)];
            (earlier.last()).map_or(at, |end| end.written + at - end.plain)
        };
        let written = |at| self.layers.iter().rev().fold(at, outside);
        written(span.start)..written(span.end)
    }
}

enum Meaning {
    Byte(u8),
    Char(char),
}

/// The length and the meaning of the escape that the text starts with.
fn escape(text: &[u8]) -> Option<(usize, Meaning)> {
    let hex = |digits: Span| {
        let mut digits = text.get(digits)?.iter();
        digits.try_fold(0, |sum, &digit| {
            Some(sum * 16 + char::from(digit).to_digit(16)?)
        })
    };
    Some(match text {
        [b'%', ..] => (3, Meaning::Byte(hex(1..3)? as u8)),
        [b'\\', mark @ (b'"' | b'\'' | b'\\' | b'/'), ..] => (2, Meaning::Byte(*mark)),
        [b'\\', b'n' | b'r', ..] => (2, Meaning::Byte(b'\n')),
        [b'\\', b't', ..] => (2, Meaning::Byte(b'\t')),
        [b'\\', b'x', ..] => (4, Meaning::Char(char::from_u32(hex(2..4)?)?)),
        [b'\\', b'u', ..] => match char::from_u32(hex(2..6)?) {
            Some(c) => (6, Meaning::Char(c)),
            None => {
                let surrogates = [hex(2..6)? as u16, hex(8..12)? as u16];
                (
                    12,
                    Meaning::Char(char::decode_utf16(surrogates).next()?.ok()?),
                )
            }
        },
        // Highlighted code has these by the thousand, and the whole table is slow to search.
        _ if text.starts_with(b"&quot;") => (6, Meaning::Byte(b'"')),
        _ if text.starts_with(b"&#34;") => (5, Meaning::Byte(b'"')),
        _ if text.starts_with(b"&#39;") => (5, Meaning::Byte(b'\'')),
        [b'&', ..] => {
            let len = text.iter().take(12).position(|byte| *byte == b';')? + 1;
            let meaning = htmlize::unescape_attribute(str::from_utf8(&text[..len]).ok()?);
            (len, Meaning::Char(meaning.parse().ok()?))
        }
        _ => return None,
    })
}
