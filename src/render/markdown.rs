//! Writing text into Markdown so that it stays text.

use super::{plain, words};

/// Text that Markdown shows as it is: a code span, fenced by more backticks than it holds.
pub(crate) fn code(text: &str) -> String {
    let text = plain(text).replace('|', "\\|");
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.is_empty() {
        " "
    } else {
        ""
    };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// A sentence that may quote a site. Ordinary words stay prose, and any other run of words goes in a code span.
/// Backslashes would not do, since GitHub still makes links of addresses, `@names` and `#numbers`.
pub(super) fn prose(text: &str) -> String {
    let words: Vec<&str> = text.split(' ').filter(|word| !word.is_empty()).collect();
    let runs = words.chunk_by(|a, b| is_ordinary(a) == is_ordinary(b));
    let written = runs.map(|run| {
        let joined = run.join(" ");
        if is_ordinary(run[0]) {
            return joined;
        }
        let quoted = joined.trim_end_matches([',', '.', ';', ':']);
        match quoted {
            "" => code(&joined),
            _ => code_within_brackets(quoted) + &joined[quoted.len()..],
        }
    });
    written.collect::<Vec<_>>().join(" ")
}

/// The brackets of the sentence stay outside the span, and those of the code, as in `f(x)`, inside.
fn code_within_brackets(text: &str) -> String {
    let opened = text.strip_prefix('(').unwrap_or(text);
    let inner = opened.strip_suffix(')').unwrap_or(opened);
    if inner.is_empty() || inner.contains(['(', ')']) {
        return code(unfenced(text));
    }
    let open = &text[..text.len() - opened.len()];
    let close = &opened[inner.len()..];
    format!("{open}{}{close}", code(unfenced(inner)))
}

/// Our own advice has backticks around its code already.
fn unfenced(text: &str) -> &str {
    let inner = text
        .strip_prefix('`')
        .and_then(|text| text.strip_suffix('`'));
    inner
        .filter(|inner| !inner.is_empty() && !inner.contains('`'))
        .unwrap_or(text)
}

fn is_ordinary(word: &str) -> bool {
    let core = word
        .trim_start_matches(['(', '"', '+'])
        .trim_end_matches([')', '"', ',', '.', ';', ':', '!', '?', '%', '…']);
    let is_number = core.chars().all(|c| c.is_ascii_digit() || c == '.');
    let is_word = core
        .chars()
        .all(|c| c.is_alphanumeric() || matches!(c, '\'' | '-'));
    word == "→" || ((is_number || is_word) && core.contains(char::is_alphanumeric))
}

/// Our own advice, which has code spans already.
pub(super) fn advice(text: &str) -> String {
    let written = words::pieces(text).map(|piece| {
        if piece.is_code {
            code(piece.text)
        } else {
            piece.text.replace('<', "&lt;").replace('*', "\\*")
        }
    });
    written.collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::prose;

    #[test]
    fn only_paths_and_markup_go_in_code_spans() {
        assert_eq!(
            prose("The item was refused: /cart/add answers 500 (ask @ops or www.x.example)."),
            "The item was refused: `/cart/add` answers 500 (ask `@ops` or `www.x.example`)."
        );
        assert_eq!(
            prose("A cart (journey.cart) calls f(x)"),
            "A cart (`journey.cart`) calls `f(x)`"
        );
    }

    proptest! {
        #![proptest_config(crate::testkit::fixture::seeded(500))]
        #[test]
        fn no_text_becomes_markup(text in r"[a1 `*_<>\[\]()!#~|\\&:/.+\n-]{1,24}") {
            let markdown = format!("Found {}", prose(&text));
            for event in Parser::new_ext(&markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
                let is_text = matches!(event, Event::Text(_) | Event::Code(_) | Event::Start(Tag::Paragraph) | Event::End(_));
                prop_assert!(is_text, "{markdown} has {event:?}");
            }
        }
    }
}
