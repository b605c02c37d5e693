//! A response, and the places in it.

use std::borrow::Borrow;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use url::Url;

use super::parsed::{Document, Parsed};
use super::{Cite, Known, Place, Unavailable};
use crate::cassette::{Exchange, Headers, Key, Response};
use crate::extract::wall;
use crate::extract::wall::Wall;
use crate::formats::html::Node;
use crate::formats::{Span, Unreadable, charset, line_span, link_header, nonces};

/// No challenge page is larger.
const MAX_WALL: usize = 1 << 20;
/// From this size on, a page of nearly the same length may count as a copy without being read.
const LARGE_PAGE: usize = 64 << 10;

/// It dereferences to what can be parsed from its body.
#[derive(Clone)]
pub(crate) struct Answer(Rc<AnswerData>);

struct AnswerData {
    exchange: Arc<Exchange>,
    response: Response,
    document: Rc<Document>,
}

impl Parsed {
    /// `None` if the exchange is a failure.
    pub fn answer(&self, exchange: &Arc<Exchange>) -> Option<Answer> {
        let response = exchange.response()?.clone();
        let document = self.document(&exchange.key.url, &response);
        Some(Answer(Rc::new(AnswerData {
            exchange: Arc::clone(exchange),
            response,
            document,
        })))
    }
}

impl Deref for Answer {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.0.document
    }
}

impl Answer {
    pub fn key(&self) -> &Key {
        &self.0.exchange.key
    }

    pub fn url(&self) -> &Url {
        &self.key().url
    }

    pub fn response(&self) -> &Response {
        &self.0.response
    }

    pub fn status(&self) -> u16 {
        self.response().status
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status())
    }

    pub fn headers(&self) -> &Headers {
        &self.response().headers
    }

    pub fn content_type(&self) -> &str {
        self.headers().get("content-type").unwrap_or_default()
    }

    pub fn media_type(&self) -> String {
        charset::media_type(self.content_type())
    }

    pub fn links(&self) -> Vec<link_header::HeaderLink> {
        self.headers()
            .all("link")
            .flat_map(link_header::parse)
            .collect()
    }

    fn unknown(&self, why: impl std::fmt::Display) -> Unavailable {
        Unavailable::unrecorded(format!("{}: {why}", self.path())).at(self.cite())
    }

    /// Itself, unless the recording has only a part of its body.
    pub fn uncut(&self) -> Known<&Self> {
        self.response()
            .cut
            .map_or(Ok(self), |cut| Err(self.unknown(cut)))
    }

    /// Itself, unless its text is not all there.
    pub fn whole(&self) -> Known<&Self> {
        self.uncut()?
            .why_no_text()
            .map_or(Ok(self), |why| Err(self.unknown(why)))
    }

    /// What was parsed from it, well-formed or not. What our own limit stopped is unknown.
    pub fn within_limits<T, E: Borrow<Unreadable>>(
        &self,
        parsed: Result<T, E>,
    ) -> Known<Result<T, E>> {
        match parsed {
            Err(fault) if fault.borrow().is_beyond_limits => Err(self.unknown(fault.borrow())),
            parsed => Ok(parsed),
        }
    }

    pub fn wall(&self) -> Option<Wall> {
        self.wall_unless_copy_of(&[])
    }

    /// The wall that this answer is. A copy of one of `known` is whatever that is, which spares
    /// parsing home once for each crawler.
    pub fn wall_unless_copy_of(&self, known: &[&Self]) -> Option<Wall> {
        let in_body = || {
            let may_be_one = !matches!(self.status(), 300..400 | 404 | 410)
                && self.response().body.len() <= MAX_WALL
                && (self.status() >= 400 || self.is_html());
            may_be_one.then(|| {
                known
                    .iter()
                    .find(|other| self.is_copy_of(other))
                    .unwrap_or(&self)
                    .wall_in_page()
            })?
        };
        self.headers()
            .iter()
            .find_map(|(name, value)| wall::in_header(name, value))
            .or_else(in_body)
    }

    fn is_copy_of(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.response().body, &other.response().body);
        let gap = own.len().abs_diff(theirs.len());
        // A wall in the same template would be shorter by the text that it leaves out, so an empty shell must be read.
        let is_too_long_for_a_wall = || {
            own.len() >= LARGE_PAGE
                && gap * 100 <= own.len()
                && other.page().text_len() > wall::LITTLE_TEXT + 2 * gap
        };
        let differs_by_nonces = || {
            gap == 0
                && own
                    .bytes()
                    .iter()
                    .zip(theirs.bytes())
                    .filter(|(a, b)| a != b)
                    .count()
                    * 20
                    <= own.len()
        };
        self.status() == other.status() && (is_too_long_for_a_wall() || differs_by_nonces())
    }

    /// Whether it says what `other` does: its bytes differ only inside nonces.
    pub fn reads_as(&self, other: &Self) -> bool {
        (self.url(), self.content_type()) == (other.url(), other.content_type())
            && nonces::are_all_that_differs(
                self.response().body.bytes(),
                other.response().body.bytes(),
            )
    }

    /// How messages name it.
    pub fn path(&self) -> &str {
        super::path_of(self.url())
    }

    pub fn cite(&self) -> Cite {
        Cite::Answer(self.clone(), Place::Whole)
    }

    pub fn cite_timing(&self) -> Cite {
        Cite::Answer(self.clone(), Place::Timing)
    }

    pub fn cite_span(&self, span: Span) -> Cite {
        Cite::Answer(self.clone(), Place::Body(span))
    }

    pub fn cite_node(&self, node: Node<'_>) -> Cite {
        self.cite_span(node.span())
    }

    pub fn cite_line(&self, number: usize) -> Cite {
        self.cite_span(line_span(self.text(), number))
    }

    pub fn cite_header(&self, name: &str) -> Cite {
        Cite::Answer(self.clone(), Place::Header(name.to_owned()))
    }

    pub fn cite_wall(&self, wall: &Wall) -> Cite {
        let header = self
            .headers()
            .iter()
            .find(|(name, value)| wall::in_header(name, value).is_some());
        header
            .map(|(name, _)| self.cite_header(name))
            .or_else(|| Some(self.cite_span(wall.span.clone()?)))
            .unwrap_or_else(|| self.cite())
    }

    /// Cites the first place where the body has this text, or else its start.
    pub fn cite_text(&self, text: &str) -> Cite {
        let found = self.text().find(text).filter(|_| !text.is_empty());
        self.cite_span(found.map_or(0..self.text().len(), |start| start..start + text.len()))
    }

    /// What a page points to with this relation, by tag or by header.
    pub fn related(&self, relation: &str, media_type: Option<&str>) -> Vec<(Url, Cite)> {
        let has_type = |own: Option<&str>| {
            media_type
                .is_none_or(|wanted| own.is_some_and(|own| charset::media_type(own) == wanted))
        };
        let page = self.page();
        let tags = page
            .related(relation)
            .filter(|link| has_type(link.attr("type")))
            .filter_map(|link| Some((page.resolve(link.attr("href")?)?, self.cite_node(link))));
        let headers = self.links().into_iter().filter(|link| {
            link.relations.iter().any(|own| own == relation) && has_type(link.media_type.as_deref())
        });
        tags.chain(headers.filter_map(|link| {
            Some((
                self.url().join(&link.target).ok()?,
                self.cite_header("link"),
            ))
        }))
        .collect()
    }
}
