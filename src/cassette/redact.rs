//! Taking credentials out of a cassette, wherever the site echoed them.

use std::collections::{BTreeMap, HashMap, HashSet};

use aho_corasick::{AhoCorasick, MatchKind};
use base64::Engine;
use percent_encoding::percent_decode_str;
use url::Url;

use super::Key;
use super::secrets::{
    PathRule, forms, is_address, is_distinctive, is_secret_name, looks_random, secret_parameters,
    secret_segments,
};
use super::store::BodyStore;
use super::{
    Agent, Body, Cassette, DnsAnswer, Exchange, ExchangeResult, Headers, basket_keys, coding,
};

pub(crate) const PLACEHOLDER: &str = "REDACTED";

/// The secrets known so far, each with the text that takes its place.
#[derive(Clone, Default)]
pub(crate) struct Secrets(BTreeMap<String, String>);

impl Secrets {
    /// Text that is scrubbed whatever it looks like. It may stand in a title or a description, whose
    /// length is judged, so its placeholder is no shorter.
    pub fn add_text(&mut self, text: &str) {
        if !text.is_empty() {
            self.0.insert(
                text.to_owned(),
                format!("{PLACEHOLDER:X<width$}", width = text.chars().count()),
            );
        }
    }

    /// A secret that must stay apart from the others, since a replay builds requests from what stands for it.
    pub fn add_as(&mut self, secret: &str, placeholder: &str) {
        self.0
            .entry(secret.to_owned())
            .or_insert_with(|| placeholder.to_owned());
    }

    pub(super) fn add_value(&mut self, value: &str) {
        for value in [value, &percent_decode_str(value).decode_utf8_lossy()] {
            if is_distinctive(value) {
                self.0
                    .entry(value.to_owned())
                    .or_insert_with(|| PLACEHOLDER.to_owned());
            }
        }
    }

    /// A secret that is too ordinary to scrub everywhere is still scrubbed after its label.
    pub(super) fn add_labelled(&mut self, label: &str, value: &str) {
        self.add_value(value);
        if !is_distinctive(value) {
            self.add_in_place(label, value);
        }
    }

    /// A value that is scrubbed after this label, and nowhere else.
    pub(super) fn add_in_place(&mut self, label: &str, value: &str) {
        if !value.is_empty() && value != PLACEHOLDER {
            self.0
                .insert(format!("{label}{value}"), format!("{label}{PLACEHOLDER}"));
        }
    }

    fn add_named(&mut self, name: &str, value: &str) {
        if is_secret_name(name) || looks_random(value) {
            self.add_value(value);
        }
    }

    /// A header that the client sent.
    pub fn add_header(&mut self, name: &str, value: &str) {
        let name = name.to_ascii_lowercase();
        if name == "cookie" {
            value
                .split([';', '\n'])
                .for_each(|pair| self.add_cookie(pair, 3));
        } else if let Some((scheme, credential)) = value
            .split_once(' ')
            .filter(|_| name.ends_with("authorization"))
        {
            self.add_labelled(&format!("{scheme} "), credential.trim());
            let decoded = base64::engine::general_purpose::STANDARD.decode(credential.trim());
            if let Some(pair) = decoded
                .ok()
                .filter(|_| scheme.eq_ignore_ascii_case("basic"))
            {
                let pair = String::from_utf8_lossy(&pair);
                let (user, password) = pair.split_once(':').unwrap_or((&pair, ""));
                self.add_value(&pair);
                // With no password, the user name is the token.
                self.add_value(if password.is_empty() { user } else { password });
                self.add_named("", user);
            }
        } else {
            self.add_named(&name, value);
        }
    }

    fn add_cookie(&mut self, pair: &str, min_len: usize) {
        if let Some((name, value)) = pair
            .split_once('=')
            .filter(|(_, value)| value.len() >= min_len)
        {
            let value = value.trim().trim_matches('"');
            if !is_address(value) {
                self.add_named(name.trim(), value);
            }
        }
    }

    /// The query of a URL that the user gave.
    pub fn add_query(&mut self, url: &Url) {
        for pair in secret_parameters(url) {
            match pair.split_once('=') {
                Some((name, value)) if !super::secrets::looks_like_token(name) => {
                    self.add_labelled(&format!("{name}="), value)
                }
                Some((name, value)) => {
                    self.add_value(name);
                    self.add_named(name, value);
                }
                None => self.add_value(pair),
            }
        }
    }

    pub fn add_path(&mut self, url: &Url, rule: PathRule) {
        for segment in secret_segments(url, rule) {
            self.add_value(segment);
        }
    }

    /// The bytes of all the secrets, which the scrubber's size grows with.
    pub(super) fn size(&self) -> usize {
        self.0.keys().map(String::len).sum()
    }

    /// How many distinct texts are scrubbed.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Sites also keep flags such as `session=v1.2` in cookies, so their values must be longer.
    pub(super) fn add_issued(&mut self, headers: &Headers) {
        for (name, value) in headers.iter() {
            if name == "set-cookie" {
                self.add_cookie(value.split(';').next().unwrap_or_default(), 8);
            } else if is_secret_name(name)
                && value.len() >= 8
                && !value.contains([' ', ','])
                && !is_address(value)
                // These name headers or pages, and scrubbing a page's name would break the links to it.
                && !["access-control", "surrogate-key", "cache-key"].iter().any(|part| name.contains(part))
            {
                self.add_value(value);
            }
        }
    }

    /// Notes what the site issued. A site may give each page of a crawl a session of its own, and one search for
    /// thousands of them would fill the memory. So it returns the pages whose secrets are left for a search each.
    fn add_all_issued<'c>(&mut self, cassette: &'c Cassette) -> HashSet<&'c Key> {
        const MAX_SEARCHED_TOGETHER: usize = 200;
        let pages: HashSet<&Url> = cassette
            .meta
            .crawl
            .iter()
            .flat_map(|crawl| &crawl.pages)
            .collect();
        let is_crawled = |key: &Key| {
            let is_twin = key.url.path().ends_with(".md") && !pages.is_empty();
            key.step.is_none() && (is_twin || pages.contains(&key.url))
        };
        let mut exchanges: Vec<_> = cassette.exchanges.values().collect();
        exchanges.sort_by_key(|exchange| is_crawled(&exchange.key));
        let mut left = HashSet::new();
        for exchange in exchanges {
            if self.0.len() >= MAX_SEARCHED_TOGETHER && is_crawled(&exchange.key) {
                left.insert(&exchange.key);
            } else if let Some(response) = exchange.response() {
                self.add_issued(&response.headers);
            }
        }
        left
    }

    /// The exchange without the cookies that it sent, and the secrets that it was issued.
    fn scrub_alone(exchange: Exchange) -> Exchange {
        let mut own = Self::default();
        exchange
            .request_headers
            .all("cookie")
            .for_each(|cookies| own.add_header("cookie", cookies));
        exchange
            .response()
            .into_iter()
            .for_each(|response| own.add_issued(&response.headers));
        if own.0.is_empty() {
            return exchange;
        }
        let scrubber = own.scrubber();
        let body = exchange
            .response()
            .map(|response| scrubber.body(&response.body));
        scrubber.exchange(&exchange, body)
    }

    /// The cassette without these secrets, nor those that the site issued.
    pub fn redact(mut self, cassette: Cassette) -> Cassette {
        let is_imported = cassette.meta.imported_from.is_some();
        for exchange in cassette.exchanges.values() {
            if is_imported || matches!(exchange.key.agent, Agent::Persona(_)) {
                basket_keys::of(exchange)
                    .iter()
                    .for_each(|key| self.add_value(key));
            }
        }
        let scrubbed_alone = self.add_all_issued(&cassette);
        let scrubber = self.scrubber();
        let mut clean = Cassette::new(cassette.meta.clone());
        if let Some(crawl) = &mut clean.meta.crawl {
            crawl.rewrite(|url| scrubber.url(url), |text| scrubber.text(text));
        }
        let options = &mut clean.meta.options;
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
            *url = scrubber.url(url);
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
            .chain(&mut clean.meta.label)
            .chain(sampled)
        {
            *text = scrubber.text(text);
        }
        // Equal bodies become one, so that each is scrubbed, hashed and parsed once.
        let mut bodies = HashMap::new();
        let mut store = BodyStore::default();
        for recorded in cassette.exchanges.values() {
            let alone = scrubbed_alone
                .contains(&recorded.key)
                .then(|| Self::scrub_alone((**recorded).clone()));
            let exchange = alone.as_ref().unwrap_or(recorded);
            let body = exchange.response().map(|response| {
                let scrub = || {
                    let body = scrubber.body(&response.body);
                    let is_as_recorded = recorded
                        .response()
                        .is_some_and(|own| own.body.identity() == body.identity());
                    // With no room on disk, a scrubbed copy stays in memory.
                    if is_as_recorded {
                        body
                    } else {
                        store.keep(body.clone()).unwrap_or(body)
                    }
                };
                bodies
                    .entry(response.body.sha256().to_owned())
                    .or_insert_with(scrub)
                    .clone()
            });
            clean.insert(scrubber.exchange(exchange, body));
        }
        for (mut question, mut answer) in cassette.dns.clone() {
            question.name = scrubber.text(&question.name).to_lowercase();
            match &mut answer {
                DnsAnswer::Records(records) => records
                    .iter_mut()
                    .for_each(|record| *record = scrubber.text(record)),
                DnsAnswer::Failure(detail) => *detail = scrubber.text(detail),
            }
            clean.dns.insert(question, answer);
        }
        clean
    }

    pub fn scrubber(&self) -> Scrubber {
        let patterns = self.0.iter().flat_map(|(secret, placeholder)| {
            forms(secret)
                .into_iter()
                .map(move |form| (form, placeholder.clone()))
        });
        let (patterns, placeholders): (Vec<_>, Vec<_>) = patterns.unzip();
        let encoded = |texts: &[String]| -> Vec<Vec<u8>> {
            texts
                .iter()
                .flat_map(|text| in_each_encoding(text))
                .collect()
        };
        Scrubber {
            finder: finder(&patterns),
            body_finder: finder(&encoded(&patterns)),
            body_placeholders: encoded(&placeholders),
            placeholders,
        }
    }
}

pub(crate) struct Scrubber {
    finder: AhoCorasick,
    placeholders: Vec<String>,
    body_finder: AhoCorasick,
    body_placeholders: Vec<Vec<u8>>,
}

impl Scrubber {
    pub fn text(&self, text: &str) -> String {
        self.finder.replace_all(text, &self.placeholders)
    }

    fn bytes(&self, bytes: &[u8]) -> Vec<u8> {
        self.finder.replace_all_bytes(bytes, &self.placeholders)
    }

    fn body(&self, body: &Body) -> Body {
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
                "set-cookie" => {
                    let (pair, attributes) = text.split_at(text.find(';').unwrap_or(text.len()));
                    format!("{}{attributes}", blank(pair)).into()
                }
                _ => value,
            };
            (name, self.bytes(&value))
        });
        clean.collect()
    }

    fn exchange(&self, exchange: &Exchange, body: Option<Body>) -> Exchange {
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

/// The text in UTF-8 and in both orders of UTF-16, so that a body is scrubbed without being decoded.
fn in_each_encoding(text: &str) -> [Vec<u8>; 3] {
    [
        text.into(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scrubbed(header: (&str, &str), text: &str) -> String {
        let mut secrets = Secrets::default();
        secrets.add_header(header.0, header.1);
        secrets.scrubber().text(text)
    }

    #[test]
    fn a_secret_is_scrubbed_in_every_spelling() {
        for echo in [
            "a/b",
            "a%2Fb",
            "a%2fb",
            "a%252Fb",
            "a\\/b",
            "a\\u002fb",
            "a&#x2F;b",
            "a&#47;b",
            "YS9i",
        ] {
            assert_eq!(
                scrubbed(("X-Api-Key", "a/b"), &format!("t={echo}&")),
                "t=REDACTED&",
                "{echo}"
            );
        }
    }

    #[test]
    fn a_secret_inside_longer_base64_is_scrubbed_at_any_alignment() {
        for prefix in ["", "x", "xy"] {
            let echo = base64::engine::general_purpose::STANDARD
                .encode(format!("{prefix}tok-4711-secret!"));
            assert!(
                scrubbed(("Authorization", "Bearer tok-4711-secret"), &echo).contains(PLACEHOLDER)
            );
        }
    }

    #[test]
    fn a_secret_in_utf16_is_scrubbed() {
        let mut secrets = Secrets::default();
        secrets.add_header("X-Api-Key", "tok-4711");
        let clean = in_each_encoding("é tok-4711 茶")
            .map(|bytes| secrets.scrubber().body(&Body::new(bytes)));
        assert_eq!(clean, in_each_encoding("é REDACTED 茶").map(Body::new));
    }

    #[test]
    fn basic_credentials_are_scrubbed_decoded_too() {
        assert_eq!(
            scrubbed(
                ("Authorization", "Basic YW5uOnMzY3JldA=="),
                "ann sent s3cret as YW5uOnMzY3JldA=="
            ),
            "ann sent REDACTED as REDACTED"
        );
    }

    #[test]
    fn a_page_that_a_cookie_or_a_cache_names_is_no_secret() {
        let issued = [
            ("surrogate-key", "products"),
            ("x-cache-key", "tea.example/products/sencha"),
            ("x-auth-return", "/products/sencha"),
            (
                "set-cookie",
                "session_landing=https%3A%2F%2Ftea.example%2F; Path=/",
            ),
            ("set-cookie", "session=/k3J9xQ2mZ8pL5vB7nW4r"),
        ];
        let mut secrets = Secrets::default();
        secrets.add_issued(&issued.into_iter().collect());
        assert_eq!(
            secrets
                .scrubber()
                .text("https://tea.example/products/sencha?s=/k3J9xQ2mZ8pL5vB7nW4r"),
            "https://tea.example/products/sencha?s=REDACTED"
        );
    }

    #[test]
    fn a_secret_that_is_a_plain_word_is_scrubbed_after_its_label_alone() {
        let mut secrets = Secrets::default();
        secrets.add_query(&"https://tea.example/?token=oolong".parse().unwrap());
        secrets.add_header("Authorization", "Bearer sencha");
        assert_eq!(
            secrets
                .scrubber()
                .text("/oolong?token=oolong, sencha, Bearer sencha"),
            "/oolong?token=REDACTED, sencha, Bearer REDACTED"
        );
    }

    #[test]
    fn ordinary_text_is_spared() {
        let text = "staging lang=en true password enamel-mug-2026-edition Europe/Amsterdam";
        for header in [
            ("X-Env", "staging"),
            (
                "Cookie",
                "lang=en; auth=true; seen=enamel-mug-2026-edition; tz=Europe/Amsterdam",
            ),
            ("X-Token", "password"),
        ] {
            assert_eq!(scrubbed(header, text), text);
        }
        assert_eq!(
            scrubbed(("X-Env", "k3J9xQ2mZ8pL5vB7nW4r"), "k3J9xQ2mZ8pL5vB7nW4r"),
            PLACEHOLDER
        );
    }
}
