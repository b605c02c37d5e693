//! Pointing at places in an answer, and saying why a part of one is unknown.

use std::borrow::Borrow;

use aho_corasick::AhoCorasick;
use memchr::memmem;
use url::Url;

use super::{Answer, Cite, Known, Place, Reason, Unavailable};
use crate::formats::html::Node;
use crate::formats::{Span, Unreadable, line_span, media_type};
use crate::site::extract::wall::{self, Wall};

impl Answer {
    fn unknown(&self, why: impl std::fmt::Display) -> Unavailable {
        Unavailable::unrecorded(format!("{}: {why}", self.path()))
            .because(Reason::Unreadable)
            .at(self.cite())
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

    pub fn cite(&self) -> Cite {
        Cite::new(self.exchange(), Place::Whole)
    }

    pub fn cite_timing(&self) -> Cite {
        Cite::new(self.exchange(), Place::Timing)
    }

    pub fn cite_span(&self, span: Span) -> Cite {
        Cite::new(self.exchange(), Place::Body(span))
    }

    pub fn cite_node(&self, node: Node<'_>) -> Cite {
        self.cite_span(node.span())
    }

    /// The first thing in its markup that has one of these properties.
    pub fn cite_markup_with(&self, properties: &[&str]) -> Option<Cite> {
        Some(self.cite_span(self.page().markup().with(properties)?.span()))
    }

    /// These places, or with none, the whole answer that was searched for them.
    pub fn or_whole(&self, cites: impl IntoIterator<Item = Cite>) -> impl Iterator<Item = Cite> {
        let mut cites = cites.into_iter().peekable();
        let whole = cites.peek().is_none().then(|| self.cite());
        cites.chain(whole)
    }

    pub fn cite_line(&self, number: usize) -> Cite {
        self.cite_span(line_span(self.text(), number))
    }

    pub fn cite_header(&self, name: &str) -> Cite {
        Cite::new(self.exchange(), Place::Header(name.to_owned()))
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
        let found =
            memmem::find(self.text().as_bytes(), text.as_bytes()).filter(|_| !text.is_empty());
        self.cite_span(found.map_or(0..self.text().len(), |start| start..start + text.len()))
    }

    /// Cites the first place of each URL in a list of them. One pass finds them all, since there may be thousands.
    pub fn cite_urls(&self, urls: &[&str]) -> Vec<Cite> {
        let text = self.text();
        let mut places = vec![None; urls.len()];
        let spellings = urls
            .iter()
            .flat_map(|url| [(*url).to_owned(), url.replace('&', "&amp;")]);
        let finder = AhoCorasick::new(spellings);
        for found in finder
            .iter()
            .flat_map(|finder| finder.find_overlapping_iter(text))
        {
            let goes_on = text[found.end()..]
                .starts_with(|c: char| c.is_alphanumeric() || "/-_?%".contains(c));
            if !goes_on {
                places[found.pattern().as_usize() / 2].get_or_insert(found.range());
            }
        }
        let cite = |place: Option<Span>| self.cite_span(place.unwrap_or(0..text.len()));
        places.into_iter().map(cite).collect()
    }

    /// The page in other languages, as its `hreflang` links name it.
    pub fn translations(&self) -> Vec<(Url, Cite)> {
        let page = self.page();
        let tags = page
            .related("alternate")
            .filter(|link| link.has("hreflang"));
        tags.filter_map(|link| Some((page.resolve(link.attr("href")?)?, self.cite_node(link))))
            .collect()
    }

    /// What a page points to with this relation, by tag or by header.
    pub fn related(&self, relation: &str, media_type: Option<&str>) -> Vec<(Url, Cite)> {
        let has_type = |own: Option<&str>| {
            media_type
                .is_none_or(|wanted| own.is_some_and(|own| media_type::essence(own) == wanted))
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
