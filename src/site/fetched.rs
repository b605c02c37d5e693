//! About how long a fetch tool's Markdown of a page is. Such tools convert the whole page, with its menus.

use super::extract::page::Page;
use crate::formats::html::Node;

/// In characters.
pub(super) struct FetchedLength {
    pub whole: usize,
    /// Of what stands before the first block of its reading.
    pub before_content: usize,
}

impl FetchedLength {
    /// `content_start` is an offset in its source.
    pub fn of(page: &Page, content_start: usize) -> Self {
        let is_converted = |node: Node<'_>| {
            !matches!(node.tag(), "head" | "script" | "style" | "svg" | "template")
        };
        let mut whole = 0;
        let mut before_content = None;
        for node in page.dom.root().walk(is_converted) {
            if node.tag_span().start >= content_start && node.own_text().is_some() {
                before_content.get_or_insert(whole);
            }
            whole += length_of(node);
        }
        Self {
            whole,
            before_content: before_content.unwrap_or(whole),
        }
    }
}

/// Without its descendants.
fn length_of(node: Node<'_>) -> usize {
    let length = |name| node.attr(name).map(str::len);
    match (node.own_text(), node.tag()) {
        (Some(text), _) => length_of_words(text),
        (_, "a") => length("href").map_or(0, |href| "[]()".len() + href),
        (_, "img") => ["src", "alt"].into_iter().filter_map(length).sum(),
        (_, "li") => "*   ".len(),
        _ => 0,
    }
}

/// With one space after each word.
fn length_of_words(text: &str) -> usize {
    let mut length = 0;
    let mut is_in_word = false;
    for character in text.chars() {
        let was_in_word = std::mem::replace(&mut is_in_word, !character.is_whitespace());
        length += usize::from(is_in_word || was_in_word);
    }
    length + usize::from(is_in_word)
}
