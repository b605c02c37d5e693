//! One parser a file: bytes in, values with their places out. Syntax alone; `extract` has the judgement.

pub(crate) mod a2a;
pub(crate) mod acp;
pub(crate) mod cart;
pub(crate) mod catalogue;
pub(crate) mod charset;
pub(crate) mod css;
pub(crate) mod currency;
pub(crate) mod dates;
pub(crate) mod directives;
pub(crate) mod feed;
mod feed_table;
pub(crate) mod glob;
pub(crate) mod host;
pub(crate) mod hsts;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod link_header;
pub(crate) mod markdown;
pub(crate) mod markdown_page;
pub(crate) mod mcp;
pub(crate) mod media_type;
pub(crate) mod money;
pub(crate) mod nonces;
pub(crate) mod openapi;
pub(crate) mod prose;
pub(crate) mod refresh;
pub(crate) mod robots;
pub(crate) mod schema_org;
pub(crate) mod script;
pub(crate) mod sitemap;
pub(crate) mod stock;
pub(crate) mod toml;
pub(crate) mod ucp;
pub(crate) mod ucp_shopping;
mod unreadable;
mod xml;
pub(crate) mod zip_file;

pub(crate) use unreadable::Unreadable;

/// Decoded text, whose parts can be kept without a copy.
pub(crate) type Text = html5ever::tendril::StrTendril;

/// A byte range in a body's decoded text.
pub(crate) type Span = std::ops::Range<usize>;

/// Each line with its place. Lines end at CR, LF or CRLF.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (&str, Span)> {
    text.split(['\r', '\n']).scan(0, |start, line| {
        let span = *start..*start + line.len();
        *start = span.end + 1;
        Some((line, span))
    })
}

/// The number of the line that an offset is on, from 1.
pub(crate) fn line_number(text: &str, offset: usize) -> usize {
    let bytes = text.as_bytes();
    let before = &bytes[..offset.min(bytes.len())];
    let lone_returns = memchr::memchr_iter(b'\r', before)
        .filter(|&at| bytes.get(at + 1) != Some(&b'\n'))
        .count();
    1 + memchr::memchr_iter(b'\n', before).count() + lone_returns
}

/// The place of a line by its number, or of the last one before it that has something in it.
pub(crate) fn line_span(text: &str, number: usize) -> Span {
    let follows_cr =
        |span: &Span| text[..span.start].ends_with('\r') && text[span.start..].starts_with('\n');
    let spans = lines(text)
        .map(|(_, span)| span)
        .filter(|span| !follows_cr(span));
    spans
        .take(number)
        .filter(|span| !span.is_empty())
        .last()
        .unwrap_or_default()
}

/// How often a byte stands in a text.
fn count_byte(text: &str, byte: u8) -> usize {
    memchr::memchr_iter(byte, text.as_bytes()).count()
}

/// The text with each run of white space as one space, and none at the ends.
pub(crate) fn squeeze(text: &str) -> String {
    let mut squeezed = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        squeezed.extend([if squeezed.is_empty() { "" } else { " " }, word]);
    }
    squeezed
}

/// At most `limit` characters, with an ellipsis where the rest was.
pub(crate) fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Whether `text` has the lower-case ASCII `needle` in any letter case.
pub(crate) fn contains_any_case(text: &str, needle: &str) -> bool {
    let (bytes, needle) = (text.as_bytes(), needle.as_bytes());
    let Some(first) = needle.first() else {
        return true;
    };
    memchr::memchr2_iter(*first, first.to_ascii_uppercase(), bytes).any(|at| {
        bytes
            .get(at..at + needle.len())
            .is_some_and(|found| found.eq_ignore_ascii_case(needle))
    })
}

/// Whether one of the lower-case `words` stands in `text` as a whole word.
pub(crate) fn has_word(text: &str, words: &[&str]) -> bool {
    text.split(|c: char| !c.is_alphanumeric())
        .any(|found| words.iter().any(|word| word.eq_ignore_ascii_case(found)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_found_by_its_number_with_any_ending() {
        for ending in ["\n", "\r\n", "\r"] {
            let text = ["one", "", "three", "four", ""].join(ending);
            assert_eq!(
                [1, 2, 3, 4, 5].map(|line| &text[line_span(&text, line)]),
                ["one", "one", "three", "four", "four"]
            );
            assert_eq!(line_number(&text, text.find("four").unwrap()), 4);
        }
    }
}
