//! One parser a file: bytes in, values with their places out. Syntax alone; `extract` has the judgement.

pub(crate) mod a2a;
pub(crate) mod acp;
pub(crate) mod cart;
pub(crate) mod catalogue;
pub(crate) mod charset;
pub(crate) mod css;
pub(crate) mod currency;
pub(crate) mod dates;
pub(crate) mod digits;
pub(crate) mod directives;
pub(crate) mod feed;
mod feed_table;
pub(crate) mod glob;
pub(crate) mod host;
pub(crate) mod host_files;
pub(crate) mod hsts;
pub(crate) mod html;
pub(crate) mod json;
mod lines;
pub(crate) mod link_header;
pub(crate) mod markdown;
pub(crate) mod markdown_page;
pub(crate) mod mcp;
pub(crate) mod media_type;
pub(crate) mod money;
pub(crate) mod nonces;
pub(crate) mod oauth;
pub(crate) mod openapi;
pub(crate) mod prose;
pub(crate) mod refresh;
pub(crate) mod robots;
pub(crate) mod schema_org;
pub(crate) mod script;
pub(crate) mod sitemap;
pub(crate) mod stock;
mod text;
pub(crate) mod toml;
pub(crate) mod ucp;
pub(crate) mod ucp_shopping;
mod unreadable;
mod xml;
pub(crate) mod zip_file;

pub(crate) use lines::{LineIndex, line_number, line_span, lines};
pub(crate) use text::Text;
pub(crate) use unreadable::Unreadable;

/// A map for lookups that a score makes by the thousand, where the standard hash would cost more than the rest.
pub(crate) type FastMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;
pub(crate) type FastSet<T> = std::collections::HashSet<T, foldhash::fast::RandomState>;

/// A byte range in a body's decoded text.
pub(crate) type Span = std::ops::Range<usize>;

/// The item, if there is exactly one. Choosing among several would be a guess.
pub(crate) fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// How often a byte stands in a text.
fn count_byte(text: &str, byte: u8) -> usize {
    memchr::memchr_iter(byte, text.as_bytes()).count()
}

/// The start of a text, up to that many characters.
fn first_characters(text: &str, count: usize) -> &str {
    // No text has more characters than bytes, so a short one needs no counting.
    let end = (text.len() > count).then(|| text.char_indices().nth(count));
    end.flatten().map_or(text, |(end, _)| &text[..end])
}

/// At most `limit` characters, with an ellipsis where the rest was.
pub(crate) fn shorten(text: &str, limit: usize) -> String {
    let start = first_characters(text, limit);
    let ellipsis = if start.len() < text.len() { "…" } else { "" };
    [start, ellipsis].concat()
}

/// Whether `text` has the lower-case ASCII `needle` in any letter case.
pub(crate) fn contains_any_case(text: &str, needle: &str) -> bool {
    let bytes = text.as_bytes();
    let needle = needle.as_bytes();
    let Some(first) = needle.first() else {
        return true;
    };
    memchr::memchr2_iter(*first, first.to_ascii_uppercase(), bytes)
        .any(|at| starts_any_case(&bytes[at..], needle))
}

pub(crate) fn starts_any_case(bytes: &[u8], needle: &[u8]) -> bool {
    bytes
        .get(..needle.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(needle))
}

/// Whether a text has one of the lower-case ASCII `fragments` in any letter case.
pub(crate) fn has_fragment(text: &str, fragments: &[&str]) -> bool {
    let text = text.to_ascii_lowercase();
    fragments.iter().any(|fragment| text.contains(fragment))
}

/// The text with each run of white space as one space, and none at the ends.
pub(crate) fn squeeze(text: &str) -> String {
    let mut squeezed = String::with_capacity(text.trim().len());
    for word in text.split_whitespace() {
        if !squeezed.is_empty() {
            squeezed.push(' ');
        }
        squeezed.push_str(word);
    }
    squeezed
}

/// Whether a text has only the characters of base64, in its standard or its URL-safe alphabet.
pub(crate) fn has_only_base64_characters(text: &str) -> bool {
    text.chars()
        .all(|c| c.is_ascii_alphanumeric() || "+/=-_".contains(c))
}

/// Whether one of the lower-case `words` stands in `text` as a whole word.
pub(crate) fn has_word(text: &str, words: &[&str]) -> bool {
    text.split(|c: char| !c.is_alphanumeric())
        .any(|found| words.iter().any(|word| word.eq_ignore_ascii_case(found)))
}
