//! Replacing secrets: those that the finder sees in a text, and the echoes of those that were seen elsewhere.

use std::collections::{BTreeMap, HashSet};
use std::ops::Bound;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use url::Url;

use super::escapes::Unescaped;
use super::finder;
use super::found::{Author, Found};
use super::messages::set_cookies;
use crate::cassette::secrets::{FINDER_VERSION, PLACEHOLDER, is_secret_name};
use crate::cassette::{DnsAnswer, DnsQuestion, Exchange, ExchangeResult, Headers, Meta};
use crate::formats::Span;

/// The automaton holds only this many bytes of each secret, so it stays small when each page of a crawl has its own.
const START: usize = 6;
/// A table of all transitions searches several times as fast, and takes up to 6 kB for each start.
const MAX_STARTS_IN_A_TABLE: usize = 2000;

pub(crate) struct Scrubber<'a> {
    /// Each form of each secret, with its placeholder.
    forms: BTreeMap<Vec<u8>, &'a str>,
    starts: AhoCorasick,
}

struct Replacement<'a> {
    span: Span,
    placeholder: &'a str,
}

impl<'a> Scrubber<'a> {
    /// Each secret comes with its placeholder.
    pub(super) fn new(secrets: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let mut forms = BTreeMap::new();
        for (secret, placeholder) in secrets {
            forms.extend(forms_of(secret).into_iter().map(|form| (form, placeholder)));
        }
        let mut starts = Vec::from_iter(forms.keys().map(|form| &form[..form.len().min(START)]));
        starts.dedup();
        let starts = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .kind((starts.len() <= MAX_STARTS_IN_A_TABLE).then_some(AhoCorasickKind::DFA))
            .build(starts)
            .expect("memory ends before the automaton's limit of 2^31 states");
        Self { forms, starts }
    }

    /// The longest form that the text starts with.
    fn form_at(&self, mut text: &[u8]) -> Option<(usize, &'a str)> {
        loop {
            let up_to_text = (Bound::Unbounded, Bound::Included(text));
            let (form, placeholder) = self.forms.range::<[u8], _>(up_to_text).next_back()?;
            let shared = form.iter().zip(text).take_while(|(a, b)| a == b).count();
            if shared == form.len() {
                return Some((shared, placeholder));
            }
            text = &text[..shared];
        }
    }

    fn echoes(&self, text: &[u8]) -> Vec<Replacement<'a>> {
        let mut echoes = Vec::new();
        let mut from = 0;
        while let Some(start) = self.starts.find(Input::new(text).range(from..)) {
            from = start.start() + 1;
            if let Some((len, placeholder)) = self.form_at(&text[start.start()..]) {
                from = start.start() + len;
                let span = start.start()..from;
                echoes.push(Replacement { span, placeholder });
            }
        }
        echoes
    }

    /// The text without what was `found` in it, nor any known secret. `None` if it has neither.
    pub(crate) fn replace(&self, text: &[u8], found: &[Found]) -> Option<Vec<u8>> {
        let mut replacements = Vec::new();
        if !self.forms.is_empty() {
            replacements = self.echoes(text);
            let plain = Unescaped::new(text);
            if plain.text.len() != text.len() {
                replacements.extend(self.echoes(&plain.text).into_iter().map(|echo| {
                    let span = plain.as_written(echo.span);
                    Replacement { span, ..echo }
                }));
            }
        }
        replacements.extend(found.iter().map(|found| Replacement {
            span: found.span.clone(),
            placeholder: found.placeholder,
        }));
        if replacements.is_empty() {
            return None;
        }
        // The sort is stable, so a known secret keeps its own placeholder.
        replacements.sort_by_key(|own| (own.span.start, std::cmp::Reverse(own.span.end)));
        let mut clean = Vec::with_capacity(text.len());
        let mut copied = 0;
        for Replacement { span, placeholder } in replacements {
            if span.start >= copied {
                clean.extend_from_slice(&text[copied..span.start]);
                clean.extend_from_slice(placeholder.as_bytes());
            }
            copied = copied.max(span.end);
        }
        clean.extend_from_slice(&text[copied..]);
        Some(clean)
    }

    fn bytes(&self, text: &[u8]) -> Option<Vec<u8>> {
        self.replace(text, &finder::find(text, Author::Site))
    }

    pub fn text(&self, text: &str) -> String {
        map_text(text, &|text| self.bytes(text))
    }

    pub fn url(&self, url: &Url) -> Url {
        map_url(url, &|text| self.bytes(text))
    }

    pub(super) fn meta(&self, meta: &Meta) -> Meta {
        let mut clean = meta.clone();
        if let Some(crawl) = clean.crawl_mut() {
            crawl.rewrite(|url| self.url(url), |text| self.text(text));
            // One page may have been asked for with several tokens.
            let mut seen = HashSet::new();
            crawl.pages.retain(|page| seen.insert(page.clone()));
        }
        clean.scrubbed = FINDER_VERSION;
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
            .chain(&mut clean.edits)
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

    /// All of it but the response's body, which many exchanges share.
    pub(super) fn exchange(&self, exchange: &Exchange) -> Exchange {
        let mut clean = exchange.clone();
        clean.request_headers = blank_credentials(&clean.request_headers, is_secret_name);
        if let ExchangeResult::Response(response) = &mut clean.outcome {
            let is_credential = |name: &str| name.ends_with("authorization");
            response.headers = blank_credentials(&response.headers, is_credential);
        }
        map_exchange(clean, &|text| self.bytes(text))
    }

    /// The exchange without the known secrets. Those that the finder would see are left.
    pub fn known_in_exchange(&self, exchange: &Exchange) -> Exchange {
        let mut clean = map_exchange(exchange.clone(), &|text| self.replace(text, &[]));
        if let ExchangeResult::Response(response) = &mut clean.outcome
            && let Some(body) = self.replace(&response.body.read(), &[])
        {
            response.body = crate::cassette::Body::new(body);
        }
        clean
    }
}

/// Gives a text's replacement, or `None` to keep it.
type Change<'a> = &'a dyn Fn(&[u8]) -> Option<Vec<u8>>;

fn map_text(text: &str, change: Change<'_>) -> String {
    match change(text.as_bytes()) {
        Some(changed) => String::from_utf8_lossy(&changed).into_owned(),
        None => text.to_owned(),
    }
}

fn map_url(url: &Url, change: Change<'_>) -> Url {
    let mut clean = Url::parse(&map_text(url.as_str(), change))
        .ok()
        .filter(|clean| clean.scheme() == url.scheme())
        .unwrap_or_else(|| {
            // The secret is part of the scheme or the port, which must stay.
            let mut clean = url.clone();
            clean.set_path(&map_text(url.path(), change));
            clean.set_query(url.query().map(|query| map_text(query, change)).as_deref());
            clean
        });
    let _ = (clean.set_username(""), clean.set_password(None));
    clean
}

fn map_exchange(mut exchange: Exchange, change: Change<'_>) -> Exchange {
    let map_headers = |headers: &Headers| -> Headers {
        let pairs = headers.raw();
        (pairs.map(|(name, value)| (name, change(&value).unwrap_or(value)))).collect()
    };
    exchange.key.url = map_url(&exchange.key.url, change);
    exchange.request_headers = map_headers(&exchange.request_headers);
    exchange.request_body = exchange.request_body.map(|body| map_text(&body, change));
    match &mut exchange.outcome {
        ExchangeResult::Response(response) => response.headers = map_headers(&response.headers),
        ExchangeResult::Failure(failure) => failure.detail = map_text(&failure.detail, change),
    }
    exchange
}

/// No cookie keeps its value, whatever that looks like.
fn blank_credentials(headers: &Headers, is_credential: fn(&str) -> bool) -> Headers {
    let blank = |pair: &str| match pair.split_once('=') {
        Some((name, _)) => format!("{name}={PLACEHOLDER}"),
        None => PLACEHOLDER.to_owned(),
    };
    let clean = headers.raw().map(|(name, value)| {
        let text = String::from_utf8_lossy(&value);
        let value = match name {
            "cookie" => Vec::from_iter(text.split(';').map(blank)).join(";").into(),
            "set-cookie" => {
                let cookies = set_cookies(&text).into_iter();
                String::from_iter(cookies.map(|(pair, attributes)| blank(pair) + attributes)).into()
            }
            _ if is_credential(name) => PLACEHOLDER.into(),
            _ => value,
        };
        (name, value)
    });
    clean.collect()
}

/// The ways to write a secret that undoing a text's escapes doesn't bring back to it.
fn forms_of(secret: &str) -> Vec<Vec<u8>> {
    let bytes = secret.as_bytes();
    let mut forms = vec![
        bytes.to_owned(),
        Unescaped::new(bytes).text.into_owned(),
        secret.replace(' ', "+").into(),
        encoding_rs::WINDOWS_1252.encode(secret).0.into_owned(),
    ];
    if bytes.len() >= 3 {
        forms.extend(
            [STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD].map(|code| code.encode(bytes).into()),
        );
    }
    // Inside longer base64 a secret falls on one of three alignments, and its edges mix with its neighbours.
    for rest in (0..3).filter_map(|skip| bytes.get(skip..)) {
        let core = &rest[..rest.len() / 3 * 3];
        if core.len() >= 6 {
            forms.extend([STANDARD, URL_SAFE_NO_PAD].map(|code| code.encode(core).into()));
        }
    }
    forms
}
