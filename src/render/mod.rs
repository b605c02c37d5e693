//! Reports, diffs and histories as text, Markdown, HTML and more.
//!
//! A site's text is data in every format. For JSON, serialize the report itself.

mod annotations;
mod assessment;
#[cfg(feature = "cli")]
mod cases;
mod diff;

mod history;
mod history_page;
mod html;
mod json;
mod markdown;
#[cfg_attr(not(feature = "server"), allow(dead_code))]
pub(crate) mod navigation;
mod page_list;
mod report_view;

mod pages;
mod prompt;
mod report;
mod report_markdown;
mod report_page;
mod sarif;
mod sections;
mod tasks;

pub(crate) mod words;

#[cfg(test)]
mod reading_tests;

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
#[cfg(feature = "server")]
pub(crate) use html::{page, time_in_words};
pub(crate) use markdown::code;

use crate::cassette::JourneyVerdict;
use crate::diff::Outcome;
use crate::report::{State, Status};

/// How much terminal text says, and whether it has colour.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct TextStyle {
    has_colour: bool,
    is_verbose: bool,
}

impl TextStyle {
    /// Adds ANSI colours.
    pub fn colour(self, has_colour: bool) -> Self {
        Self { has_colour, ..self }
    }

    /// Adds every check, with the source that it quotes.
    pub fn verbose(self, is_verbose: bool) -> Self {
        Self { is_verbose, ..self }
    }

    /// How many items of a list to show, where a brief text shows `usual`.
    fn limit(self, usual: usize) -> usize {
        if self.is_verbose { usize::MAX } else { usual }
    }

    fn paint(self, tone: impl Into<Tone>, text: impl Display) -> String {
        let style = match tone.into() {
            _ if !self.has_colour => Style::new(),
            Tone::Good => AnsiColor::Green.on_default(),
            Tone::Fair => AnsiColor::Yellow.on_default(),
            Tone::Bad => AnsiColor::Red.on_default(),
            Tone::Title => Style::new().bold(),
            Tone::Quiet => Style::new().dimmed(),
        };
        format!("{style}{text}{style:#}")
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tone {
    Good,
    Fair,
    Bad,
    Title,
    Quiet,
}

impl Tone {
    fn of_score(score: Option<f64>) -> Self {
        match score {
            None => Self::Quiet,
            Some(..50.0) => Self::Bad,
            Some(..90.0) => Self::Fair,
            Some(_) => Self::Good,
        }
    }

    /// Its class in the style sheet.
    pub(crate) fn class(self) -> &'static str {
        match self {
            Self::Good => "pass",
            Self::Fair => "warn",
            Self::Bad => "fail",
            Self::Title | Self::Quiet => "quiet",
        }
    }
}

impl From<Outcome> for Tone {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::State(State::Pass) | Outcome::Status(Status::Pass) => Self::Good,
            Outcome::Verdict(JourneyVerdict::Achieved) => Self::Good,
            Outcome::Verdict(_) => Self::Fair,
            _ if outcome.is_failure() => Self::Bad,
            _ if outcome.is_faulty() => Self::Fair,
            _ => Self::Quiet,
        }
    }
}

/// Text that is safe on one line of a terminal or a CI log: controls are spelled out.
pub(crate) fn plain(text: &str) -> String {
    let is_unsafe = |c: char| {
        (c.is_control() && c != '\t')
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
            || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}')
            // These have no width. The two joiners stay, since Persian and emoji need them.
            || matches!(c, '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{feff}')
            // XML forbids these two.
            || matches!(c, '\u{fffe}' | '\u{ffff}')
            // Tag characters and these selectors spell text that a model reads and a person can't see.
            || matches!(c, '\u{e0000}'..='\u{e01ef}' | '\u{fe00}'..='\u{fe0d}')
    };
    let spelled: String = text
        .chars()
        .map(|c| {
            if is_unsafe(c) {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        })
        .collect();
    // CI runners obey `::` at the start of a line, and `##[`, `##vso[` and `##teamcity[` anywhere in it.
    let commands = usize::from(spelled.trim_start().starts_with("::"));
    spelled
        .replacen("::", "\\::", commands)
        .replace("##teamcity[", "##teamcity\\[")
        .replace("##[", "##\\[")
        .replace("##vso[", "##vso\\[")
}

pub(crate) fn or_dash(value: Option<impl Display>) -> String {
    value.map_or("–".to_owned(), |value| value.to_string())
}

fn join(lines: Vec<String>) -> String {
    lines
        .iter()
        .flat_map(|line| [line.trim_end(), "\n"])
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::testkit::fixture::{SampleSite, record};

    #[test]
    fn commands_and_invisible_text_are_spelled_out() {
        assert_eq!(super::plain("  ::error::a"), "  \\::error::a");
        assert_eq!(
            super::plain("a\u{200b}\u{200f}\u{fe01} ❤\u{fe0f}"),
            "a\\u{200b}\\u{200f}\\u{fe01} ❤\u{fe0f}"
        );
        assert_eq!(
            super::plain("a::b\u{e0041}\u{fffe}"),
            "a::b\\u{e0041}\\u{fffe}"
        );
    }

    #[test]
    fn a_sites_text_stays_text_in_every_format() {
        let hostile = "<img src=x onerror=go()>\u{1b}[2J [a](javascript:go()) ``` ##[error]";
        let site = SampleSite::shop().replace(
            "/robots.txt",
            "Disallow: /cdn-cgi/",
            &format!("Disallow: / # {hostile}"),
        );
        let old = record(SampleSite::shop());
        let new = record(site);
        let report = new.score().unwrap();
        let diff = old.diff(&new).unwrap();
        let verbose = super::TextStyle::default().verbose(true);
        for text in [
            report.to_text(verbose),
            diff.to_text(verbose),
            report.to_markdown(),
            diff.to_markdown(),
            report.to_prompt("x"),
        ] {
            assert!(
                text.contains("onerror") && !text.contains('\u{1b}') && !text.contains("##[error"),
                "{text}"
            );
        }
        for html in [report.to_html(), diff.to_html()] {
            assert!(
                html.contains("onerror")
                    && !html.contains("<img src=x")
                    && !html.contains('\u{1b}')
            );
        }
        for markdown in [report.to_markdown(), diff.to_markdown()] {
            let is_markup = |event| {
                matches!(
                    event,
                    pulldown_cmark::Event::InlineHtml(_)
                        | pulldown_cmark::Event::Html(_)
                        | pulldown_cmark::Event::Start(pulldown_cmark::Tag::Link { .. })
                )
            };
            assert!(
                !pulldown_cmark::Parser::new_ext(&markdown, pulldown_cmark::Options::ENABLE_TABLES)
                    .any(is_markup)
            );
        }
    }
}
