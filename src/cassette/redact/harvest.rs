//! Finding the secrets in what another tool captured. A browser's session holds many that nobody named.

use std::borrow::Cow;

use url::Url;

use super::collect::{MIN_ISSUED, Secrets, set_cookies, without_scheme};
use super::findings::{Findings, FoundSecret, SecretPlace};
use super::named_values::{self, NamedValue, Notation};
use super::scrubber::Scrubber;
use super::suspicion::{Author, ScrubExtent, extent_of, names_a_link_key, names_a_password};
use super::{PLACEHOLDER, basket_keys, shapes};
use crate::cassette::secrets::{
    PathRule, is_distinctive, is_secret_name, looks_like_token, looks_random, secret_parameters,
    secret_segments,
};
use crate::cassette::{Exchange, ExchangeResult, Response, coding};
use crate::error::{Error, Result};
use crate::formats::host::without_www;
use crate::formats::{charset, has_word};

/// A SAML response is the longest secret in use.
const MAX_VALUE: usize = 64 << 10;
/// The scrubber holds some sixty spellings of each secret.
const MAX_SECRET_BYTES: usize = 1 << 20;
/// Such as JSON in a string in a URL.
const MAX_ESCAPE_LAYERS: usize = 3;

/// The secrets of one import, with where each was found.
pub(in crate::cassette) struct Harvest {
    secrets: Secrets,
    /// The bytes of those secrets.
    size: usize,
    findings: Findings,
    home: Url,
    /// The site's address, with and without `www`. Cookies hold parts of it, which are no secrets.
    own_addresses: String,
    /// The host of the exchange that is being searched.
    host: Option<String>,
    /// The passwords in its request that are too plain to be searched for in other exchanges.
    plain_passwords: Secrets,
}

impl Harvest {
    /// Starts from the secrets that the user `named`.
    pub fn new(named: Secrets, home: &Url) -> Self {
        let mut findings = Findings::default();
        for (text, _) in named.iter() {
            findings.insert(FoundSecret {
                place: SecretPlace::NamedText,
                name: String::new(),
                value: text.to_owned(),
                host: None,
            });
        }
        let (scheme, host) = (
            home.scheme(),
            without_www(&home[url::Position::BeforeHost..url::Position::AfterPort]),
        );
        Self {
            secrets: named,
            size: 0,
            findings,
            home: home.clone(),
            own_addresses: format!("{scheme}://{host}/ {scheme}://www.{host}/"),
            host: None,
            plain_passwords: Secrets::default(),
        }
    }

    pub fn finish(self) -> Result<(Secrets, Findings)> {
        if self.size > MAX_SECRET_BYTES {
            return Err(Error::invalid(
                "it holds over 1 MiB of secrets to scrub; export fewer requests",
            ));
        }
        Ok((self.secrets, self.findings))
    }

    /// Keeps what `add` finds, if anything, as one secret of this place.
    fn note(&mut self, place: SecretPlace, name: &str, add: impl FnOnce(&mut Secrets)) {
        // The import will fail, so more would only take memory.
        if self.size > MAX_SECRET_BYTES {
            return;
        }
        let mut found = Secrets::default();
        add(&mut found);
        found.retain(|secret| !self.own_addresses.contains(secret));
        // The others are the same value with its label or its escapes.
        let texts = found.iter().map(|(secret, _)| secret);
        if let Some(value) = texts.min_by_key(|secret| secret.len()) {
            self.findings.insert(FoundSecret {
                place,
                name: name.to_owned(),
                value: value.to_owned(),
                host: self.host.clone(),
            });
        }
        self.size += self.secrets.extend(found);
    }

    /// Home is held to the same rules as the target of a recording.
    pub fn search_home(&mut self) {
        let home = self.home.clone();
        for pair in secret_parameters(&home) {
            let name = pair.split_once('=').map_or("", |(name, _)| name);
            self.note(SecretPlace::UrlParameter, name, |found| {
                found.add_parameter(pair)
            });
        }
        for key in secret_segments(&home, PathRule::AnyKey) {
            self.note(SecretPlace::UrlPath, "", |found| found.add_value(key));
        }
    }

    /// Notes every secret in an exchange, and takes out of it the request's body and its secret headers.
    pub fn search(&mut self, exchange: &mut Exchange) {
        let url = &exchange.key.url;
        self.host = Some(url[url::Position::BeforeHost..url::Position::AfterPort].to_owned());
        self.search_url(url.as_str());
        if let Some(posted) = exchange.request_body.take() {
            self.search_posted(&posted);
        }
        let headers = exchange.request_headers.raw().map(|(name, value)| {
            self.search_request_header(name, &String::from_utf8_lossy(&value));
            let is_secret = is_secret_name(name);
            (name, if is_secret { PLACEHOLDER.into() } else { value })
        });
        exchange.request_headers = headers.collect();
        for key in basket_keys::of(exchange) {
            self.note(SecretPlace::BasketKey, "", |found| found.add_value(&key));
        }
        let plain_passwords = std::mem::take(&mut self.plain_passwords);
        if let ExchangeResult::Response(response) = &mut exchange.outcome {
            for (name, value) in response.headers.iter() {
                self.search_response_header(name, value);
            }
            self.search_body(response);
            if plain_passwords.count() > 0 {
                response.body = Scrubber::new(&plain_passwords).body(&response.body);
            }
        }
    }

    fn search_cookie(&mut self, pair: &str) {
        let name = pair.split_once('=').map_or("", |(name, _)| name.trim());
        self.note(SecretPlace::Cookie, name, |found| {
            found.add_cookie(pair, MIN_ISSUED)
        });
    }

    fn search_request_header(&mut self, name: &str, value: &str) {
        // Browsers and tracing libraries send these by themselves, and an ETag may be the hash in a file's name.
        const STANDARD: &str = "accept content- host if- origin referer sec-ch- sec-fetch- user-agent trace baggage sentry-";
        let place = SecretPlace::RequestHeader;
        if name == "cookie" {
            value.split(';').for_each(|pair| self.search_cookie(pair));
        } else if has_word(name, &["nonce"]) {
            // WordPress's is too short to look random.
            self.note(place, name, |found| found.add_value(value));
        } else if is_secret_name(name) {
            // A flag such as `1.0` would be found on every page.
            if value.len() >= 6 {
                self.note(place, name, |found| found.add_header(name, value));
            }
        } else {
            if value.contains("://") {
                self.search_url(value);
            }
            if !STANDARD.split(' ').any(|start| name.starts_with(start)) {
                self.note(place, name, |found| found.add_random_words(value));
            }
        }
    }

    fn search_response_header(&mut self, name: &str, value: &str) {
        if name == "set-cookie" {
            for (pair, _) in set_cookies(value) {
                self.search_cookie(pair);
            }
            return;
        }
        // A proxy or a framework may hand the request's cookies back.
        if name.ends_with("-cookie") {
            value.split(';').for_each(|pair| self.search_cookie(pair));
        }
        // A challenge of any other scheme is public, and the checks read it.
        let continues_a_handshake = name.ends_with("authentication-info")
            || (name.ends_with("-authenticate") && value.starts_with("Negotiate "));
        self.note(SecretPlace::ResponseHeader, name, |found| {
            found.add_issued_header(name, value);
            if continues_a_handshake {
                found.add_random_words(value);
            }
        });
        self.search_url(value);
    }

    /// `text` is a URL, whole or relative, or a header that may hold some.
    fn search_url(&mut self, text: &str) {
        const SIGN_IN: [&str; 10] = [
            "oauth",
            "oauth2",
            "oidc",
            "auth",
            "authorize",
            "callback",
            "cb",
            "login",
            "signin",
            "sso",
        ];
        let is_sign_in =
            has_word(text, &SIGN_IN) || (text.contains("code=") && text.contains("state="));
        self.search_text(
            text,
            if is_sign_in {
                Author::SignInUrl
            } else {
                Author::Url
            },
        );
        let is_url = text.starts_with('/') || text.contains("://");
        let Some(url) = self.home.join(text).ok().filter(|_| is_url) else {
            return;
        };
        for key in secret_segments(&url, PathRule::AfterItsLabel) {
            self.note(SecretPlace::UrlPath, "", |found| found.add_value(key));
        }
        // With no password, the user name is the token.
        let password = url
            .password()
            .or(Some(url.username()).filter(|user| looks_like_token(user)));
        if let Some(password) = password {
            self.note(SecretPlace::UrlPassword, "", |found| {
                found.add_value(password)
            });
        }
        for (name, value) in url.query_pairs() {
            if names_a_link_key(&name) && looks_random(&value) {
                self.note(SecretPlace::UrlParameter, &name, |found| {
                    found.add_value(&value)
                });
            }
        }
        // After a file's name, a query with no name is the file's version.
        let is_file = url
            .path()
            .rsplit('/')
            .next()
            .is_some_and(|name| name.contains('.'));
        let nameless = secret_parameters(&url).filter(|pair| !pair.contains('='));
        for key in nameless.filter(|key| !is_file && looks_like_token(key)) {
            self.note(SecretPlace::UrlParameter, "", |found| found.add_value(key));
        }
    }

    fn search_posted(&mut self, posted: &str) {
        let form = posted.lines().next().unwrap_or_default();
        if !form.starts_with(['{', '[', '<', '-']) {
            for (name, value) in url::form_urlencoded::parse(form.as_bytes()) {
                let field = NamedValue {
                    notation: Notation::Parameter,
                    name: &name,
                    label: &format!("{name}="),
                    value: &value,
                };
                self.consider(&field, Author::Posted);
            }
        }
        self.search_text(posted, Author::Posted);
    }

    fn search_body(&mut self, response: &Response) {
        const MEDIA: [&str; 4] = ["image/", "font/", "video/", "audio/"];
        let content_type = response.headers.get("content-type").unwrap_or_default();
        if MEDIA.iter().any(|kind| content_type.starts_with(kind)) && !content_type.contains("svg")
        {
            return;
        }
        let stored = response.body.bytes();
        let inflated = coding::gunzip(stored, coding::BULK_LIMIT).unwrap_or_default();
        let text = charset::decode(inflated.as_deref().unwrap_or(stored), content_type);
        let is_script = content_type.contains("javascript");
        self.search_text(
            &text,
            if is_script {
                Author::Script
            } else {
                Author::Answered
            },
        );
    }

    fn search_text(&mut self, text: &str, author: Author) {
        let layers = std::iter::successors(Some(Cow::from(text)), |outer| {
            named_values::unescaped(outer).map(Cow::from)
        });
        for layer in layers.take(1 + MAX_ESCAPE_LAYERS) {
            for found in named_values::find_all(&layer) {
                self.consider(&found, author);
            }
            self.search_shapes(&layer);
        }
    }

    fn search_shapes(&mut self, text: &str) {
        let tokens = shapes::web_tokens(text).map(|token| (SecretPlace::WebToken, token));
        let keys = shapes::api_keys(text).map(|key| (SecretPlace::KnownShape, key));
        for (place, key) in tokens.chain(keys).filter(|(_, key)| key.len() <= MAX_VALUE) {
            self.note(place, "", |found| found.add_value(key));
        }
        for lines in shapes::private_keys(text) {
            self.note(SecretPlace::KnownShape, "", |found| {
                lines.iter().for_each(|line| found.add_value(line))
            });
        }
        for path in shapes::keyed_paths(text) {
            let Ok(url) = self.home.join(path) else {
                continue;
            };
            let keys = secret_segments(&url, PathRule::AfterItsLabel);
            for key in keys.into_iter().filter(|key| looks_like_token(key)) {
                self.note(SecretPlace::UrlPath, "", |found| found.add_value(key));
            }
        }
    }

    fn consider(&mut self, written: &NamedValue<'_>, author: Author) {
        let is_password = author == Author::Posted && names_a_password(written.name);
        let value = if is_password {
            written.value
        } else {
            without_scheme(written.value)
        };
        let NamedValue { name, label, .. } = *written;
        // Another pattern has found it in a place that says more.
        if written.notation == Notation::Beside && self.secrets.contains(value) {
            return;
        }
        if label.len() + value.len() > MAX_VALUE {
            return;
        }
        let (place, shown_name) = match written.notation {
            Notation::UserInfo => (SecretPlace::UrlPassword, ""),
            _ if author == Author::Posted => (SecretPlace::PostedField, name),
            Notation::Member | Notation::Nested => (SecretPlace::JsonKey, name),
            Notation::Parameter => (SecretPlace::UrlParameter, name),
            Notation::Field => (SecretPlace::HtmlField, name),
            Notation::Beside => (SecretPlace::Text, name),
            Notation::Element => (SecretPlace::XmlElement, name),
        };
        match extent_of(&NamedValue { value, ..*written }, author) {
            ScrubExtent::Nowhere => {}
            ScrubExtent::InPlace => self.note(place, shown_name, |found| {
                found.add_in_place(label, written.value)
            }),
            ScrubExtent::Everywhere => {
                let in_json: Option<String> = serde_json::from_str(&format!("\"{value}\"")).ok();
                self.note(place, shown_name, |found| {
                    found.add_labelled(label, value);
                    found.add_value(&htmlize::unescape_attribute(value));
                    found.add_value(&in_json.unwrap_or_default());
                });
                if is_password && !is_distinctive(value) {
                    self.plain_passwords.add_as(value, PLACEHOLDER);
                }
            }
        }
    }
}
