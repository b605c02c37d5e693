//! A text or a value while the tokenizer reads it.

use std::borrow::Cow;

use html5ever::tendril::StrTendril;

use super::strings::{PageString, StringStore};
use crate::formats::Span;

/// A string that arrives in parts. It is a place in the source until a part differs from what stands there.
#[derive(Default)]
pub(super) struct PendingText {
    pub place: Span,
    decoded: Vec<u8>,
}

impl PendingText {
    pub fn start_at(&mut self, offset: usize) {
        self.place = offset..offset;
        self.decoded.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.place.is_empty() && self.decoded.is_empty()
    }

    #[inline]
    pub fn push(&mut self, source: &str, part: &[u8]) {
        // Most parts are the source's very bytes, which need no comparing.
        let next = source.as_ptr().wrapping_add(self.place.end);
        if self.decoded.is_empty() && std::ptr::eq(next, part.as_ptr()) {
            self.place.end += part.len();
        } else {
            self.push_copy(source.as_bytes(), part);
        }
    }

    fn push_copy(&mut self, source: &[u8], part: &[u8]) {
        if self.decoded.is_empty() {
            let rest = source.get(self.place.end..).unwrap_or_default();
            if rest.starts_with(part) {
                self.place.end += part.len();
                return;
            }
            self.decoded
                .extend_from_slice(source.get(self.place.clone()).unwrap_or_default());
        }
        self.decoded.extend_from_slice(part);
    }

    pub fn to_text(&self, source: &str) -> StrTendril {
        if self.decoded.is_empty() {
            source.get(self.place.clone()).unwrap_or_default().into()
        } else {
            StrTendril::from_slice(&lossy(&self.decoded))
        }
    }

    #[inline]
    pub fn to_page_string(&self, strings: &mut StringStore) -> PageString {
        if self.decoded.is_empty() {
            PageString::in_source(&self.place)
        } else {
            strings.keep(StrTendril::from_slice(&lossy(&self.decoded)))
        }
    }

    pub fn is_white_space(&self, source: &str) -> bool {
        let bytes = if self.decoded.is_empty() {
            &source.as_bytes()[self.place.clone()]
        } else {
            &self.decoded
        };
        let (start, words) = bytes.as_rchunks::<8>();
        let is_blank = |part: &[u8]| part.iter().all(u8::is_ascii_whitespace);
        is_blank(start)
            && words
                .iter()
                .all(|word| word == b"        " || is_blank(word))
    }
}

pub(super) fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}
