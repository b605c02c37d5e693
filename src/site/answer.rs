//! A response, with what can be parsed from its body.

use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use url::Url;

use super::parsed::{Document, Parsed};
use crate::cassette::{Exchange, Headers, Key, Response};
use crate::extract::wall;
use crate::extract::wall::Wall;
use crate::formats::{link_header, media_type, nonces};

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
        media_type::essence(self.content_type())
    }

    /// The links in its headers, but for those that an `anchor` makes about another resource.
    pub fn links(&self) -> Vec<link_header::HeaderLink> {
        let is_itself = |anchor: &str| {
            self.url()
                .join(anchor)
                .is_ok_and(|about| about == *self.url())
        };
        self.headers()
            .all("link")
            .flat_map(link_header::parse)
            .filter(|link| link.anchor.as_deref().is_none_or(is_itself))
            .collect()
    }

    /// Whether it tells clients to stay on HTTPS.
    pub fn has_hsts(&self) -> bool {
        self.headers()
            .get("strict-transport-security")
            .is_some_and(crate::formats::hsts::is_in_force)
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
}
