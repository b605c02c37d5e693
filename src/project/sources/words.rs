//! Text as words, which is what survives a generator: markup, case and punctuation don't.

use std::collections::HashSet;

pub(super) type Words = HashSet<String>;

pub(super) fn in_order(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

pub(super) fn of(text: &str) -> Words {
    in_order(text).collect()
}

/// A long word is better evidence than a short one.
pub(super) fn weight<'a>(words: impl IntoIterator<Item = &'a String>) -> usize {
    words.into_iter().map(String::len).sum()
}
