//! A response, with what can be parsed from it. Each body is parsed at most once.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;
use url::Url;

use super::{Cite, Known, Lack, Place};
use crate::cassette::{Exchange, Headers, Key, Response, coding};
use crate::formats::html::{Node, Page};
use crate::formats::markdown::Outline;
use crate::formats::openapi::OpenApi;
use crate::formats::robots::Robots;
use crate::formats::sitemap::{Malformed, Sitemap};
use crate::formats::wall::{self, Wall};
use crate::formats::words::Topics;
use crate::formats::{Span, charset, feed, link_header};

/// No challenge page is larger.
const MAX_WALL: usize = 1 << 20;
/// From this size on, a page of nearly the same length counts as a copy without being read.
const LARGE_PAGE: usize = 64 << 10;

/// The parsed bodies. A diff keeps one across the many variants of a site that it judges.
#[derive(Default)]
pub(crate) struct Parsed(RefCell<HashMap<(usize, Url, String), Rc<Facts>>>);

#[derive(Default)]
struct Facts {
    /// Keeps the body alive, and with it the address that it is known by.
    _body: Option<crate::cassette::Body>,
    text: OnceCell<(String, Option<String>)>,
    page: OnceCell<Page>,
    wall: OnceCell<Option<Wall>>,
    json: OnceCell<Result<Value, String>>,
    topics: OnceCell<Topics>,
    robots: OnceCell<Robots>,
    outline: OnceCell<Outline>,
    sitemap: OnceCell<Result<Sitemap, Malformed>>,
    openapi: OnceCell<Result<OpenApi, String>>,
    feed: OnceCell<Result<Vec<feed::Item>, Malformed>>,
}

#[derive(Clone)]
pub(crate) struct Answer(Rc<Received>);

struct Received {
    exchange: Arc<Exchange>,
    response: Response,
    facts: Rc<Facts>,
}

impl Parsed {
    /// `None` if the exchange is a failure.
    pub fn answer(&self, exchange: &Arc<Exchange>) -> Option<Answer> {
        let response = exchange.response()?.clone();
        let identity = (
            response.body.identity(),
            exchange.key.url.clone(),
            response.headers.get("content-type").unwrap_or_default().to_owned(),
        );
        let facts = Rc::clone(
            self.0
                .borrow_mut()
                .entry(identity)
                .or_insert_with(|| Rc::new(Facts { _body: Some(response.body.clone()), ..Facts::default() })),
        );
        Some(Answer(Rc::new(Received { exchange: Arc::clone(exchange), response, facts })))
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

    pub fn links(&self) -> Vec<link_header::Link> {
        self.headers().all("link").flat_map(link_header::parse).collect()
    }

    /// The text, and why a gzip file gave none.
    fn decoded(&self) -> &(String, Option<String>) {
        self.0.facts.text.get_or_init(|| {
            let bytes = self.response().body.bytes();
            match coding::is_gzip(bytes).then(|| coding::gunzip(bytes, coding::BULK_LIMIT)).transpose() {
                Ok(inflated) => {
                    (charset::decode(inflated.as_deref().unwrap_or(bytes), self.content_type()).into_owned(), None)
                }
                Err(cause) => (String::new(), Some(format!("the gzip file can't be read: {cause}"))),
            }
        })
    }

    pub fn text(&self) -> &str {
        &self.decoded().0
    }

    pub fn is_html(&self) -> bool {
        let start = self.response().body.prefix(2048);
        let start = charset::decode(&start, self.content_type());
        // A fragment has no doctype, and servers send XML and text as text/html too.
        let is_fragment = || {
            ["<div", "<p>", "<p ", "<h1", "<h2", "<main", "<section", "<center", "<span", "<br", "<pre", "<a "]
                .iter()
                .any(|tag| start.trim_start().starts_with(tag))
        };
        charset::looks_like_html(&start)
            || (self.media_type() == "text/html"
                && (is_fragment() || start.trim_start().starts_with("<!--") && !start.contains("-->")))
    }

    /// Itself, unless its body is not all there.
    pub fn whole(&self) -> Known<&Self> {
        match self
            .response()
            .cut
            .map(|cut| cut.to_string())
            .or_else(|| coding::is_gzip(&self.response().body.prefix(2)).then(|| self.decoded().1.clone())?)
        {
            Some(why) => Err(Lack::unrecorded(format!("{}: {why}", self.path())).at(self.cite())),
            None => Ok(self),
        }
    }

    pub fn page(&self) -> &Page {
        self.0.facts.page.get_or_init(|| Page::parse(self.text(), self.url().clone()))
    }

    pub fn json(&self) -> Result<&Value, &str> {
        self.0
            .facts
            .json
            .get_or_init(|| serde_json::from_str(self.text()).map_err(|cause| format!("it is not JSON ({cause})")))
            .as_ref()
            .map_err(String::as_str)
    }

    /// What a text file speaks of.
    pub fn topics(&self) -> Topics {
        *self.0.facts.topics.get_or_init(|| Topics::of(self.text()))
    }

    pub fn robots(&self) -> &Robots {
        self.0.facts.robots.get_or_init(|| Robots::parse(self.text()))
    }

    pub fn outline(&self) -> &Outline {
        self.0.facts.outline.get_or_init(|| Outline::parse(self.text()))
    }

    pub fn sitemap(&self) -> Result<&Sitemap, &Malformed> {
        self.0.facts.sitemap.get_or_init(|| Sitemap::parse(self.text())).as_ref()
    }

    pub fn openapi(&self) -> Result<&OpenApi, &String> {
        self.0.facts.openapi.get_or_init(|| OpenApi::parse(self.text())).as_ref()
    }

    pub fn feed(&self) -> Result<&Vec<feed::Item>, &Malformed> {
        self.0.facts.feed.get_or_init(|| feed::parse(self.text())).as_ref()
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
            let judged = known.iter().find(|other| self.is_copy_of(other)).unwrap_or(&self);
            may_be_one
                .then(|| judged.0.facts.wall.get_or_init(|| wall::in_page(judged.text(), judged.page())).clone())?
        };
        self.headers().iter().find_map(|(name, value)| wall::in_header(name, value)).or_else(in_body)
    }

    fn is_copy_of(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.response().body, &other.response().body);
        let differs_by_nonces = || {
            own.len() == theirs.len()
                && own.bytes().iter().zip(theirs.bytes()).filter(|(a, b)| a != b).count() * 20 <= own.len()
        };
        self.status() == other.status()
            && if own.len() >= LARGE_PAGE {
                own.len().abs_diff(theirs.len()) * 100 <= own.len()
            } else {
                differs_by_nonces()
            }
    }

    /// How messages name it.
    pub fn path(&self) -> &str {
        super::path_of(self.url())
    }

    pub fn cite(&self) -> Cite {
        Cite::Answer(self.clone(), Place::Whole)
    }

    pub fn cite_span(&self, span: Span) -> Cite {
        Cite::Answer(self.clone(), Place::Body(span))
    }

    pub fn cite_node(&self, node: Node<'_>) -> Cite {
        self.cite_span(node.span())
    }

    pub fn cite_line(&self, number: usize) -> Cite {
        let line = crate::formats::lines(self.text()).zip(0..).scan(0, |crlf, ((_, span), index)| {
            // `lines` gives an empty line between CR and LF.
            *crlf += usize::from(
                span.is_empty()
                    && span.start > 0
                    && self.text().as_bytes().get(span.start - 1..=span.start) == Some(b"\r\n"),
            );
            Some((index + 1 - *crlf, span))
        });
        self.cite_span(
            line.take_while(|(own, _)| *own <= number)
                .filter(|(_, span)| !span.is_empty())
                .last()
                .map_or(0..0, |(_, span)| span),
        )
    }

    pub fn cite_header(&self, name: &str) -> Cite {
        Cite::Answer(self.clone(), Place::Header(name.to_owned()))
    }

    pub fn cite_wall(&self, wall: &Wall) -> Cite {
        let header = self.headers().iter().find(|(name, value)| wall::in_header(name, value).is_some());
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
            media_type.is_none_or(|wanted| own.is_some_and(|own| charset::media_type(own) == wanted))
        };
        let page = self.page();
        let tags = page
            .related(relation)
            .filter(|link| has_type(link.attr("type")))
            .filter_map(|link| Some((page.resolve(link.attr("href")?)?, self.cite_node(link))));
        let headers = self
            .links()
            .into_iter()
            .filter(|link| link.relations.iter().any(|own| own == relation) && has_type(link.media_type.as_deref()));
        tags.chain(headers.filter_map(|link| Some((self.url().join(&link.target).ok()?, self.cite_header("link")))))
            .collect()
    }
}
