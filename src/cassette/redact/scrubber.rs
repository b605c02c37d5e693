//! Replacing known secrets, in each of their spellings.

use aho_corasick::{AhoCorasick, MatchKind};
use url::Url;

use super::PLACEHOLDER;
use super::collect::{Secrets, set_cookies};
use super::spellings::{forms, in_each_encoding};
use crate::cassette::{
    Body, DnsAnswer, DnsQuestion, Exchange, ExchangeResult, Headers, Meta, coding,
};

pub(crate) struct Scrubber {
    finder: AhoCorasick,
    placeholders: Vec<String>,
    body_finder: AhoCorasick,
    body_placeholders: Vec<Vec<u8>>,
}

impl Scrubber {
    pub(super) fn new(secrets: &Secrets) -> Self {
        let patterns = secrets.iter().flat_map(|(secret, placeholder)| {
            forms(secret)
                .into_iter()
                .map(move |form| (form, placeholder.to_owned()))
        });
        let (patterns, placeholders): (Vec<_>, Vec<_>) = patterns.unzip();
        let encoded = |texts: &[String]| -> Vec<Vec<u8>> {
            texts
                .iter()
                .flat_map(|text| in_each_encoding(text))
                .collect()
        };
        Self {
            finder: finder(&patterns),
            body_finder: finder(&encoded(&patterns)),
            body_placeholders: encoded(&placeholders),
            placeholders,
        }
    }

    pub fn text(&self, text: &str) -> String {
        self.finder.replace_all(text, &self.placeholders)
    }

    fn bytes(&self, bytes: &[u8]) -> Vec<u8> {
        self.finder.replace_all_bytes(bytes, &self.placeholders)
    }

    pub(super) fn body(&self, body: &Body) -> Body {
        // Parsers know gzip and zip by their first bytes, so a file that hides a secret can be kept inflated.
        let stored = body.read();
        let unzipped = || crate::formats::zip_file::unzip(&stored, coding::BULK_LIMIT).ok()?;
        let inflated = coding::gunzip(&stored, coding::BULK_LIMIT)
            .unwrap_or_default()
            .or_else(unzipped);
        let bytes = inflated.as_deref().unwrap_or(&stored);
        if self.placeholders.is_empty() || !self.body_finder.is_match(bytes) {
            body.clone()
        } else {
            Body::new(
                self.body_finder
                    .replace_all_bytes(bytes, &self.body_placeholders),
            )
        }
    }

    fn url(&self, url: &Url) -> Url {
        let mut clean = Url::parse(&self.text(url.as_str()))
            .ok()
            .filter(|clean| clean.scheme() == url.scheme())
            .unwrap_or_else(|| {
                // The secret is part of the scheme or the port, which must stay.
                let mut clean = url.clone();
                clean.set_path(&self.text(url.path()));
                clean.set_query(url.query().map(|query| self.text(query)).as_deref());
                clean
            });
        let _ = (clean.set_username(""), clean.set_password(None));
        clean
    }

    fn headers(&self, headers: &Headers) -> Headers {
        let clean = headers.raw().map(|(name, value)| {
            let blank = |pair: &str| {
                pair.split_once('=')
                    .map_or(PLACEHOLDER.to_owned(), |(name, _)| {
                        format!("{name}={PLACEHOLDER}")
                    })
            };
            let text = String::from_utf8_lossy(&value);
            let value = match name {
                "authorization" | "proxy-authorization" => PLACEHOLDER.into(),
                "cookie" => text
                    .split(';')
                    .map(blank)
                    .collect::<Vec<_>>()
                    .join(";")
                    .into(),
                "set-cookie" => set_cookies(&text)
                    .into_iter()
                    .map(|(pair, attributes)| blank(pair) + attributes)
                    .collect::<String>()
                    .into(),
                _ => value,
            };
            (name, self.bytes(&value))
        });
        clean.collect()
    }

    pub(super) fn meta(&self, meta: &Meta) -> Meta {
        let mut clean = meta.clone();
        if let Some(crawl) = &mut clean.crawl {
            crawl.rewrite(|url| self.url(url), |text| self.text(text));
        }
        let options = &mut clean.options;
        let agent_profile = options
            .ucp
            .iter_mut()
            .flat_map(|ucp| &mut ucp.agent_profile);
        for url in options
            .preview
            .iter_mut()
            .chain(agent_profile)
            .chain([&mut options.url])
        {
            *url = self.url(url);
        }
        let sampled = options
            .like
            .iter_mut()
            .flat_map(|like| like.inner.iter_mut().chain(&mut like.products));
        for text in options
            .products
            .iter_mut()
            .chain(&mut options.feed)
            .chain(&mut options.folder)
            .chain(&mut options.cart)
            .chain(&mut options.checkout)
            .chain(&mut options.allow_hosts)
            .chain(&mut clean.label)
            .chain(sampled)
        {
            *text = self.text(text);
        }
        clean
    }

    pub(super) fn dns(
        &self,
        (mut question, mut answer): (DnsQuestion, DnsAnswer),
    ) -> (DnsQuestion, DnsAnswer) {
        question.name = self.text(&question.name).to_lowercase();
        match &mut answer {
            DnsAnswer::Records(records) => records
                .iter_mut()
                .for_each(|record| *record = self.text(record)),
            DnsAnswer::Failure(detail) => *detail = self.text(detail),
        }
        (question, answer)
    }

    /// `body` is the response's, already scrubbed, since many exchanges share one.
    pub(super) fn exchange(&self, exchange: &Exchange, body: Option<Body>) -> Exchange {
        let mut clean = exchange.clone();
        clean.key.url = self.url(&exchange.key.url);
        clean.request_headers = self.headers(&exchange.request_headers);
        clean.request_body = exchange.request_body.as_deref().map(|body| self.text(body));
        match (&mut clean.outcome, body) {
            (ExchangeResult::Response(response), Some(body)) => {
                response.headers = self.headers(&response.headers);
                response.body = body;
            }
            (ExchangeResult::Failure(failure), _) => failure.detail = self.text(&failure.detail),
            (ExchangeResult::Response(_), None) => {}
        }
        clean
    }
}

fn finder<P: AsRef<[u8]>>(patterns: &[P]) -> AhoCorasick {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .build(patterns)
        .expect("header values are far below the automaton's limit of 2^31 states")
}
