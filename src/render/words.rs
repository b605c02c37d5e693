//! The plain words that people read in place of the JSON's names.

use super::Tone;
use crate::cassette::Persona;
use crate::diff::Outcome;
use crate::formats::shorten;
use crate::report::{CrawlerRole, CrawlerVerdict, State};

impl Outcome {
    /// Its words with a capital, for a badge.
    pub(super) fn label(self) -> String {
        capitalized(self.in_words())
    }
}

pub(super) fn state(state: State) -> &'static str {
    Outcome::from(state).in_words()
}

/// A page's URL without its origin. Its length is bounded, and with it the size of a report on thousands of pages.
pub(super) fn path(url: &str) -> String {
    let parsed = url::Url::parse(url).ok();
    shorten(parsed.as_ref().map_or(url, crate::site::path_of), 200)
}

pub(super) fn capitalized(words: &str) -> String {
    let mut letters = words.chars();
    let first = letters.next().map(|letter| letter.to_ascii_uppercase());
    first.into_iter().chain(letters).collect()
}

pub(super) fn persona(persona: Persona) -> &'static str {
    match persona {
        Persona::Scanner => "Scanner",
        Persona::Browser => "Browser",
        Persona::Assistant => "Assistant",
        Persona::Protocol => "UCP agent",
    }
}

pub(super) fn crawler_role(role: CrawlerRole) -> &'static str {
    match role {
        CrawlerRole::Search => "Search",
        CrawlerRole::User => "A user's request",
        CrawlerRole::Train => "Training",
        CrawlerRole::Other => "Other",
    }
}

pub(super) fn crawler_verdict(verdict: CrawlerVerdict) -> (&'static str, Tone) {
    match verdict {
        CrawlerVerdict::Allowed => ("Allowed", Tone::Good),
        CrawlerVerdict::BlockedRobots => ("Blocked by robots.txt", Tone::Bad),
        CrawlerVerdict::BlockedEdge => ("Blocked by the server", Tone::Bad),
        CrawlerVerdict::Unverifiable => ("Refused, may be verified by address", Tone::Fair),
        CrawlerVerdict::Untested => ("Not tested", Tone::Quiet),
    }
}

/// Where the points of an `Adjustment` come from.
pub(super) fn adjustment(reason: &'static str) -> &'static str {
    match reason {
        "ceiling" => "the cap on the total",
        "bonus cap" => "the cap on the bonus",
        other => other,
    }
}

/// A path, an id or a file's name at the start of a clause keeps its case.
pub(super) fn capitalized_clause(clause: &str) -> String {
    let first_word = clause.split([' ', '\'', ',']).next().unwrap_or_default();

    if !first_word.is_empty() && first_word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        capitalized(clause)
    } else {
        clause.to_owned()
    }
}

pub(crate) fn sentence(clause: &str) -> String {
    let mut sentence = capitalized_clause(clause);
    if !sentence.is_empty()
        && !sentence
            .trim_end_matches('"')
            .ends_with(['.', '!', '?', '…'])
    {
        sentence.push('.');
    }
    sentence
}

/// Our own text in pieces, of which those between backticks are code.
pub(crate) fn pieces(text: &str) -> impl Iterator<Item = Piece<'_>> {
    text.split('`').enumerate().map(|(index, text)| Piece {
        text,
        is_code: index % 2 == 1,
    })
}

pub(crate) struct Piece<'a> {
    pub text: &'a str,
    pub is_code: bool,
}
