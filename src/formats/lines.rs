//! Lines and their numbers. A line ends at CR, LF or CRLF.

use super::Span;

/// Each line with its place.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (&str, Span)> {
    text.split(['\r', '\n']).scan(0, |start, line| {
        let span = *start..*start + line.len();
        *start = span.end + 1;
        Some((line, span))
    })
}

/// The number of the line that an offset is on, from 1.
pub(crate) fn line_number(text: &str, offset: usize) -> usize {
    1 + line_ends(text, 0..offset.min(text.len()))
}

/// How many lines end within a part of the text.
fn line_ends(text: &str, part: Span) -> usize {
    let bytes = text.as_bytes();
    let start = part.start;
    let lone_returns = memchr::memchr_iter(b'\r', &bytes[part.clone()])
        .filter(|at| bytes.get(start + at + 1) != Some(&b'\n'))
        .count();
    memchr::memchr_iter(b'\n', &bytes[part]).count() + lone_returns
}

/// The number of the line at the start of each block of a text, for one that is quoted many times.
pub(crate) struct LineIndex(Vec<usize>);

impl LineIndex {
    const BLOCK: usize = 8 << 10;

    pub fn of(text: &str) -> Self {
        let mut numbers = vec![1];
        for block in 0..text.len() / Self::BLOCK {
            let start = block * Self::BLOCK;
            numbers.push(numbers[block] + line_ends(text, start..start + Self::BLOCK));
        }
        Self(numbers)
    }

    /// The same as `line_number`, for the text that it was made of.
    pub fn line_number(&self, text: &str, offset: usize) -> usize {
        let offset = offset.min(text.len());
        let block = offset / Self::BLOCK;
        self.0[block] + line_ends(text, block * Self::BLOCK..offset)
    }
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

    #[test]
    fn the_index_counts_a_line_ending_that_straddles_two_blocks_once() {
        for ending in ["\n", "\r\n", "\r"] {
            let text = format!("{}{ending}", "x".repeat(LineIndex::BLOCK - 1)).repeat(3);
            let index = LineIndex::of(&text);
            for offset in (1..=4).flat_map(|n| n * LineIndex::BLOCK - 2..n * LineIndex::BLOCK + 4) {
                assert_eq!(index.line_number(&text, offset), line_number(&text, offset));
            }
            assert_eq!(index.line_number(&text, text.len()), 4);
        }
    }
}
