//! What a rule reads from an answer.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fmt;

use memchr::memmem::Finder;
use serde_json::Value;

use super::json_path::{JsonLdScript, JsonQuery, Steps, locate};
use super::selector::Selector;
use crate::formats::Span;
use crate::formats::html::Node;
use crate::site::extract::page::markup::json_ld_scripts;
use crate::site::{Answer, Cite, Known, Unavailable};

#[derive(Clone)]
pub(super) enum Query {
    Status,
    Size,
    Header(String),
    Select {
        selector: Selector,
        attribute: Option<String>,
    },
    Json(JsonQuery),
    JsonLd(JsonQuery),
    Text,
}

/// An answer, with what several rules may read from it.
pub(super) struct Reading {
    pub answer: Answer,
    text: OnceCell<String>,
    json_ld: OnceCell<Vec<JsonLdScript>>,
}

/// One value, and where it came from.
pub(super) struct Found<'a> {
    value: FoundValue<'a>,
    origin: Origin<'a>,
}

enum FoundValue<'a> {
    Known(Cow<'a, str>),
    /// An element's text is put together only if it is asked for. Many rules only count elements.
    TextOf(Node<'a>, OnceCell<String>),
}

impl<'a> Found<'a> {
    fn new(value: impl Into<Cow<'a, str>>, origin: Origin<'a>) -> Self {
        Self {
            value: FoundValue::Known(value.into()),
            origin,
        }
    }

    pub fn value(&self) -> &str {
        match &self.value {
            FoundValue::Known(value) => value,
            FoundValue::TextOf(element, text) => text.get_or_init(|| element.text()),
        }
    }

    /// All of the value, or a start of it that has more than that many characters.
    pub fn start(&self, characters: usize) -> Cow<'_, str> {
        match &self.value {
            FoundValue::TextOf(element, text) if text.get().is_none() => element
                .text_where(|_| true, characters * char::MAX_LEN_UTF8)
                .into(),
            _ => self.value().into(),
        }
    }
}

/// Working out a place in JSON or in the text is costly, so it waits until the value is cited.
enum Origin<'a> {
    Response,
    Header(&'a str),
    Markup(Span),
    Json { start: usize, steps: Steps<'a> },
    Text,
}

impl Reading {
    pub fn of(answer: Answer) -> Self {
        Self {
            answer,
            text: OnceCell::new(),
            json_ld: OnceCell::new(),
        }
    }

    fn text(&self) -> &str {
        if self.answer.is_html() {
            self.text
                .get_or_init(|| self.answer.page().dom.root().text())
        } else {
            self.answer.text()
        }
    }

    fn json_ld(&self) -> &[JsonLdScript] {
        self.json_ld.get_or_init(|| {
            json_ld_scripts(self.answer.page())
                .filter_map(JsonLdScript::parse)
                .collect()
        })
    }

    /// `sought` is the part of the value that matters, if only a part does.
    pub fn cite(&self, found: &Found<'_>, sought: Option<&str>) -> Cite {
        let answer = &self.answer;
        let span = match &found.origin {
            Origin::Response => None,
            Origin::Header(name) => return answer.cite_header(name),
            Origin::Markup(span) => Some(span.clone()),
            Origin::Json { start, steps } => locate(answer.text(), *start, steps),
            Origin::Text => sought.and_then(|sought| self.place_in_text(sought)),
        };
        span.map_or_else(|| answer.cite(), |span| answer.cite_span(span))
    }

    fn place_in_text(&self, sought: &str) -> Option<Span> {
        if !self.answer.is_html() {
            return self
                .answer
                .text()
                .find(sought)
                .map(|start| start..start + sought.len());
        }
        let mut shown = self
            .answer
            .page()
            .dom
            .root()
            .descendants()
            .filter(|node| !node.is_hidden());
        let finder = Finder::new(sought);
        let has_it = |text: &str| finder.find(text.as_bytes()).is_some();
        shown
            .find(|node| node.own_text().is_some_and(has_it))
            .map(|node| node.span())
    }
}

impl Query {
    pub fn values<'a>(&'a self, reading: &'a Reading) -> Known<Vec<Found<'a>>> {
        let answer = &reading.answer;
        let only = |value: Cow<'a, str>, origin| vec![Found::new(value, origin)];
        Ok(match self {
            Self::Status => only(answer.status().to_string().into(), Origin::Response),
            Self::Size => only(
                answer.uncut()?.response().body.len().to_string().into(),
                Origin::Response,
            ),
            Self::Header(name) => {
                let values = answer.headers().all(name);
                values
                    .map(|value| Found::new(value, Origin::Header(name)))
                    .collect()
            }
            Self::Select {
                selector,
                attribute,
            } => selected(whole_page(answer)?, selector, attribute.as_deref()),
            Self::Json(path) => {
                let document = answer
                    .within_limits(answer.whole()?.json())?
                    .map_err(|why| {
                        Unavailable::absent(format!("{}: {why}", answer.path()))
                            .at(answer.cite_line(1))
                    })?;
                path.find(document)
                    .into_iter()
                    .map(|found| from_json(found, 0))
                    .collect()
            }
            Self::JsonLd(path) => {
                whole_page(answer)?;
                let in_script = |script: &'a JsonLdScript| {
                    path.find_in_json_ld(script)
                        .into_iter()
                        .map(|found| from_json(found, script.start))
                };
                reading.json_ld().iter().flat_map(in_script).collect()
            }
            Self::Text => {
                if answer.whole()?.is_html() {
                    whole_page(answer)?;
                }
                match reading.text() {
                    text if text.trim().is_empty() => Vec::new(),
                    text => only(text.into(), Origin::Text),
                }
            }
        })
    }
}

/// A rule never passes on a page of which a part is unread.
fn whole_page(answer: &Answer) -> Known<&Answer> {
    if answer.whole()?.page().dom.is_cut {
        let why = format!(
            "{} is beyond the limits on a page's depth and size",
            answer.path()
        );
        return Err(Unavailable::unrecorded(why).at(answer.cite()));
    }
    Ok(answer)
}

fn selected<'a>(
    answer: &'a Answer,
    selector: &Selector,
    attribute: Option<&str>,
) -> Vec<Found<'a>> {
    let nodes = selector.select(&answer.page().dom).into_iter();
    match attribute {
        None => nodes
            .map(|node| Found {
                value: FoundValue::TextOf(node, OnceCell::new()),
                origin: Origin::Markup(node.span()),
            })
            .collect(),
        Some(name) => nodes
            .filter_map(|node| {
                let (_, value) = node
                    .attributes()
                    .find(|(own, _)| own.eq_ignore_ascii_case(name))?;
                Some(Found::new(value, Origin::Markup(node.tag_span())))
            })
            .collect(),
    }
}

fn from_json<'a>((value, steps): (&'a Value, Steps<'a>), start: usize) -> Found<'a> {
    let text = value
        .as_str()
        .map_or_else(|| value.to_string().into(), Cow::Borrowed);
    Found::new(text, Origin::Json { start, steps })
}

/// How evidence names it.
impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status => f.write_str("the status"),
            Self::Size => f.write_str("the size"),
            Self::Header(name) => write!(f, "the header {name}"),
            Self::Select {
                selector,
                attribute: None,
            } => selector.fmt(f),
            Self::Select {
                selector,
                attribute: Some(name),
            } => write!(f, "the {name} of {selector}"),
            Self::Json(path) => path.fmt(f),
            Self::JsonLd(path) => write!(f, "the JSON-LD's {path}"),
            Self::Text => f.write_str("the text"),
        }
    }
}
