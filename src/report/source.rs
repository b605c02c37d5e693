//! Quoting what a verdict read.

use schemars::JsonSchema;
use serde::Serialize;

use crate::cassette::Agent;
use crate::formats::{shorten, squeeze};
use crate::site::{Cite, Parsed, Place, path_of};

const EXCERPT_CHARS: usize = 200;

/// A place in the cassette. Its text is the site's own, so escape it before showing it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Source {
    /// The URL that was asked for, or `dns:NAME`.
    pub url: String,
    /// Null when there was no answer.
    pub status: Option<u16>,
    /// The line in the decoded body, from 1.
    pub line: Option<usize>,
    /// The start of what was read there, on one line.
    pub excerpt: Option<String>,
    /// Who asked, if not the browser or the scanner.
    pub agent: Option<String>,
}

/// One thing at fault, such as a dead link. Its text is the site's own, so escape it before showing it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FaultItem {
    /// What is wrong with it.
    pub message: String,
    /// Where it stands, or for a loss, where it stood.
    pub at: Source,
    /// For a page that is gone: the path that has its content now.
    pub moved_to: Option<String>,
    /// What tells it from its check's other items, such as a dead link's target.
    pub(crate) name: String,
    /// The place to edit, if `check` ran in a git repository and could tell.
    pub source: Option<SourceLine>,
}

/// A line of a file in the site's repository.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct SourceLine {
    /// The file's path from the repository's root, with forward slashes.
    pub file: String,
    /// From 1. For lines that were deleted, it is where they stood.
    pub line: usize,
}

impl std::fmt::Display for SourceLine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl Source {
    /// `parsed` has the bodies that are decoded already, and keeps those that are decoded for this.
    pub(crate) fn all(cites: &[Cite], parsed: &Parsed) -> Vec<Self> {
        let mut sources: Vec<Self> = Vec::new();
        for source in cites.iter().map(|cite| Self::of(cite, parsed)) {
            if !sources.contains(&source) {
                sources.push(source);
            }
        }
        sources
    }

    pub(crate) fn of(cite: &Cite, parsed: &Parsed) -> Self {
        let (key, answer, place) = match cite {
            Cite::Dns(question, record) => {
                return Self {
                    url: format!("dns:{}", question.name),
                    status: None,
                    line: None,
                    excerpt: record.clone(),
                    agent: None,
                };
            }
            Cite::Unanswered(key) => (&**key, None, &Place::Whole),
            Cite::Answer(exchange, place) => (&exchange.key, parsed.answer(exchange), place),
        };
        let (line, excerpt) = match (&answer, place) {
            (Some(answer), Place::Body(span)) => {
                let text = answer.text();
                let quoted = &text[text.floor_char_boundary(span.start)
                    ..text.floor_char_boundary(
                        span.end.clamp(span.start, span.start + 8 * EXCERPT_CHARS),
                    )];
                (Some(answer.line_number(span.start)), Some(squeeze(quoted)))
            }
            (Some(answer), Place::Header(name)) => (
                None,
                answer.headers().has(name).then(|| {
                    format!(
                        "{name}: {}",
                        answer.headers().all(name).collect::<Vec<_>>().join(", ")
                    )
                }),
            ),
            _ => (None, None),
        };
        Self {
            url: key.url.to_string(),
            status: answer.map(|answer| answer.status()),
            line,
            excerpt: excerpt
                .filter(|excerpt| !excerpt.is_empty())
                .map(|excerpt| shorten(&excerpt, EXCERPT_CHARS)),
            agent: (!matches!(key.agent, Agent::Browser | Agent::Scanner))
                .then(|| key.agent.to_string()),
        }
    }

    /// The place, and what stands there.
    pub(crate) fn quotation(&self) -> String {
        self.excerpt.as_ref().map_or_else(
            || self.place(),
            |excerpt| format!("{}: {excerpt}", self.place()),
        )
    }

    /// The path, line, status and agent, as a reader would name the place.
    pub(crate) fn place(&self) -> String {
        let mut place = url::Url::parse(&self.url)
            .ok()
            .filter(url::Url::has_host)
            .map_or_else(|| self.url.clone(), |url| path_of(&url).to_owned());
        place.extend(self.line.map(|line| format!(", line {line}")));
        place.extend(
            self.status
                .filter(|status| *status != 200)
                .map(|status| format!(" ({status})")),
        );
        place.extend(self.agent.as_deref().map(as_client));
        place
    }
}

/// `agent` is in the JSON's form, such as `crawler:GPTBot` or `persona:assistant`.
fn as_client(agent: &str) -> String {
    match agent.split_once(':') {
        Some(("persona", "protocol")) => " as the UCP agent".to_owned(),
        Some(("persona", name)) => format!(" as the {name}"),
        Some((_, name)) => format!(" as {name}"),
        None => format!(" as {agent}"),
    }
}
