//! Where a page's texts and values are kept, so that its nodes are small and need no freeing.

use html5ever::tendril::StrTendril;

use crate::formats::{Span, Text};

/// A text or a value in a page's `StringStore`.
#[derive(Clone, Copy)]
pub(super) enum PageString {
    /// It stands in the source as it is.
    InSource {
        start: u32,
        end: u32,
    },
    Kept(u32),
}

pub(super) struct StringStore {
    source: Text,
    kept: Vec<StrTendril>,
}

impl PageString {
    pub fn in_source(place: &Span) -> Self {
        Self::InSource {
            start: place.start as u32,
            end: place.end as u32,
        }
    }
}

impl StringStore {
    pub fn new(source: &Text) -> Self {
        Self {
            source: source.clone(),
            kept: Vec::new(),
        }
    }

    pub fn keep(&mut self, text: StrTendril) -> PageString {
        self.kept.push(text);
        PageString::Kept(self.kept.len() as u32 - 1)
    }

    #[inline]
    pub fn get(&self, string: PageString) -> &str {
        match string {
            PageString::InSource { start, end } => {
                (self.source.get(start as usize..end as usize)).unwrap_or_default()
            }
            PageString::Kept(index) => &self.kept[index as usize],
        }
    }

    /// In bytes, without looking at them.
    #[inline]
    pub fn len_of(&self, string: PageString) -> usize {
        match string {
            PageString::InSource { start, end } => (end - start) as usize,
            PageString::Kept(index) => self.kept[index as usize].len32() as usize,
        }
    }

    /// The same text as `get`, for the tree builder.
    pub fn for_builder(&self, string: PageString) -> StrTendril {
        match string {
            PageString::InSource { .. } => self.get(string).into(),
            PageString::Kept(index) => self.kept[index as usize].clone(),
        }
    }
}
