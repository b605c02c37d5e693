//! A response, with what can be parsed from its body.

use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use url::Url;

use super::parsed::{Document, Parsed};
use crate::cassette::{Exchange, Headers, Key, Response};

use crate::formats::{Span, link_header, markdown, media_type};
use crate::site::extract::wall;
use crate::site::extract::wall::Wall;
use crate::site::reading::BlockGap;

/// No challenge page is larger.
const MAX_WALL: usize = 1 << 20;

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
    pub fn exchange(&self) -> &Arc<Exchange> {
        &self.0.exchange
    }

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

    /// The wall that this answer is. If it has the same content as one of `known`, it is whatever
    /// that is, which spares parsing home once for each crawler.
    pub fn wall_unless_copy_of(&self, known: &[&Self]) -> Option<Wall> {
        let in_header = self
            .headers()
            .iter()
            .find_map(|(name, value)| wall::in_header(name, value));
        if in_header.is_some() || !self.may_be_wall() {
            return in_header;
        }
        let in_body = match known {
            [] => self.wall_in_page(),
            _ => self.wall_in_likely_copy(known.iter().map(|other| &*other.0.document)),
        };
        in_body.filter(|wall| wall.stands_under(self.status()))
    }

    fn may_be_wall(&self) -> bool {
        !matches!(self.status(), 300..400 | 404 | 410)
            && self.response().body.len() <= MAX_WALL
            && (self.status() >= 400 || self.is_html())
    }

    /// Whether it is the page that `other` is, at the same address.
    pub fn reads_as(&self, other: &Self) -> bool {
        self.url() == other.url() && self.has_same_content(other)
    }

    /// Whether it is a web page, by its start or its media type, and not a download or a feed.
    pub fn is_page(&self) -> bool {
        self.media_type().contains("html") || self.is_html()
    }

    /// Whether it is a file that is no page, and whose body was not kept whole.
    pub fn is_download(&self) -> bool {
        self.status() == 200 && self.response().cut.is_some() && !self.is_page()
    }

    /// Where its links lead, if it is read as Markdown, each with its place. Links within it are left out.
    pub fn markdown_links(&self) -> impl Iterator<Item = (Url, Span)> {
        let leaving = markdown::links(self.text()).filter(|(target, _)| !target.starts_with('#'));
        leaving.filter_map(|(target, span)| {
            let mut url = self.url().join(&target).ok()?;
            url.set_fragment(None);
            Some((url, span))
        })
    }

    /// The blocks of its reading that its twin doesn't have as they are.
    pub fn gaps_in_twin(&self, twin: &Self) -> Rc<[BlockGap]> {
        self.gaps_in(&twin.0.document)
    }

    /// How messages name it.
    pub fn path(&self) -> &str {
        super::path_of(self.url())
    }
}

#[cfg(test)]
mod tests;
