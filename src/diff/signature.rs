//! When two pages changed in the same way, whatever each page's own text or URL.

use std::sync::LazyLock;

use regex::Regex;

use crate::diff::edited::{Edited, Part};
use crate::diff::noise::mask;
use crate::diff::pair::Pair;

/// A start tag's name, and its attributes.
static START_TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"<([a-zA-Z][a-zA-Z0-9-]*)([^<>]*)").expect("the pattern is valid")
});
/// The attributes that say what an element is for.
static ROLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\s(?:name|property|rel|type|http-equiv|itemprop)=["']?([^"'\s>]+)"#)
        .expect("the pattern is valid")
});

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Signature {
    /// The page's own answer, or that of another URL, became another kind of answer.
    Answer {
        whose: Whose,
        old: String,
        new: String,
    },
    Header(String),
    /// The first element that went, and the first that came.
    Elements(String, String),
    /// The very words that differ, in an element.
    Words {
        element: String,
        old: String,
        new: String,
    },
    /// A change in a file that many pages share, by its URL.
    File(String),
    /// A change in the page's twin or in an agent's copy, by who asked for it.
    Copy(String),
    /// The page is new, and fails this check.
    NewPage(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Whose {
    Own,
    Other,
}

impl Signature {
    /// For the cause of a move. It is loose, since the check's move already says that the pages changed alike.
    pub fn of_cause(edited: &Edited, part: &Part) -> Self {
        match part {
            Part::Header { name, .. } => Self::Header(name.clone()),
            Part::Body(_) => {
                let Pair { old, new } = edited.texts_of(part).map(|text| first_element(&text));
                Self::Elements(old, new)
            }
        }
    }

    /// For a change that moved nothing. It is strict, so that one page's news is not folded into another's.
    pub fn of_change(edited: &Edited, part: &Part) -> Self {
        let texts = edited.texts_of(part);
        let Pair { old, new } = texts.as_ref().map(|text| first_element(text));
        let is_in_head =
            |element: &str| element.starts_with("meta ") || element.starts_with("link ");
        // A tag that a template gained or lost holds each page's own values.
        if (old.is_empty() && is_in_head(&new)) || (new.is_empty() && is_in_head(&old)) {
            return Self::Elements(old, new);
        }
        let masked = texts.map(|text| mask(&text));
        let Pair {
            old: old_words,
            new: new_words,
        } = differing_words(masked.as_ref().map(String::as_str));
        Self::Words {
            element: new,
            old: old_words,
            new: new_words,
        }
    }
}

/// Its tag and what it is for, such as `link canonical`.
fn first_element(text: &str) -> String {
    let Some(tag) = START_TAG.captures(text) else {
        return String::new();
    };
    let role = ROLE.captures(&tag[2]).map(|role| role[1].to_owned());
    format!("{} {}", &tag[1], role.unwrap_or_default()).to_ascii_lowercase()
}

/// The two texts without the words that both start and end with.
fn differing_words(texts: Pair<&str>) -> Pair<String> {
    let words = texts.map(|text| {
        text.split_inclusive(|c: char| !c.is_alphanumeric())
            .collect::<Vec<_>>()
    });
    let start = words
        .old
        .iter()
        .zip(&words.new)
        .take_while(|(old, new)| old == new)
        .count();
    let rest = words.as_ref().map(|words| &words[start..]);
    let end = rest
        .old
        .iter()
        .rev()
        .zip(rest.new.iter().rev())
        .take_while(|(old, new)| old == new)
        .count();
    rest.map(|words| crate::formats::shorten(&words[..words.len() - end].concat(), 200))
}
