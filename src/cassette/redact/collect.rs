//! Collecting the secrets in headers, cookies and URLs.

use std::collections::BTreeMap;

use base64::Engine;
use percent_encoding::percent_decode_str;
use url::Url;

use super::PLACEHOLDER;
use crate::cassette::Headers;
use crate::cassette::secrets::{
    PathRule, is_address, is_distinctive, is_secret_name, looks_like_token, looks_random,
    secret_parameters, secret_segments,
};
use crate::formats::{has_only_base64_characters, has_word};

/// The length from which a value that the site chose can be a secret.
pub(super) const MIN_ISSUED: usize = 8;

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
            } else {
                self.add_random_words(credential);
            }
        } else {
            self.add_named(&name, without_scheme(value));
            if !is_address(value) {
                self.add_random_words(value);
            }
        }
    }

    /// The keys within a longer value, such as `Token token="KEY"`. A site echoes each one alone.
    pub(super) fn add_random_words(&mut self, value: &str) {
        let words = value.split([' ', ',', ';', ':', '=', '"']);
        // What follows a URL's scheme is its host and path.
        let is_key =
            |word: &&str| (looks_random(word) || looks_like_token(word)) && !word.starts_with("//");
        for word in words.filter(is_key) {
            self.add_value(word);
        }
    }

    pub(super) fn add_cookie(&mut self, pair: &str, min_len: usize) {
        if let Some((name, value)) = pair
            .split_once('=')
            .filter(|(_, value)| value.len() >= min_len)
        {
            let value = value.trim().trim_matches('"');
            if !is_address(value) {
                self.add_named(name.trim(), value);
            }
            if is_secret_name(name.trim()) {
                self.add_signed_parts(value);
            }
        }
    }

    /// The keys in a signed cookie, such as Express's `s:ID.SIGNATURE`. The site knows the id alone, and echoes it so.
    fn add_signed_parts(&mut self, value: &str) {
        let plain = percent_decode_str(value).decode_utf8_lossy();
        for part in plain.split(['.', ':', '|']) {
            if looks_random(part) && has_only_base64_characters(part) && !part.starts_with('/') {
                self.add_value(part);
            }
        }
    }

    /// The query of a URL that the user gave.
    pub fn add_query(&mut self, url: &Url) {
        secret_parameters(url).for_each(|pair| self.add_parameter(pair));
    }

    /// A `name=value` pair that holds a secret, or a key with no name.
    pub(super) fn add_parameter(&mut self, pair: &str) {
        match pair.split_once('=') {
            Some((name, value)) if !looks_like_token(name) => {
                self.add_labelled(&format!("{name}="), value)
            }
            Some((name, value)) => {
                self.add_value(name);
                self.add_named(name, value);
            }
            None => self.add_value(pair),
        }
    }

    pub fn add_path(&mut self, url: &Url, rule: PathRule) {
        for segment in secret_segments(url, rule) {
            self.add_value(segment);
        }
    }

    /// What the site sent in a header. It also keeps flags such as `session=v1.2` there, so short values don't count.
    pub(super) fn add_issued_header(&mut self, name: &str, value: &str) {
        // These name headers or pages, and scrubbing a page's name would break the links to it.
        const NO_SECRETS: [&str; 3] = ["access-control", "surrogate-key", "cache-key"];
        if name == "set-cookie" {
            for (pair, _) in set_cookies(value) {
                self.add_cookie(pair, MIN_ISSUED);
            }
            return;
        }
        let value = without_scheme(value);
        if (is_secret_name(name) || (name.contains("preview") && looks_random(value)))
            && value.len() >= MIN_ISSUED
            && !value.contains([' ', ','])
            && !is_address(value)
            && !NO_SECRETS.iter().any(|part| name.contains(part))
        {
            self.add_value(value);
        }
    }

    pub(super) fn add_issued(&mut self, headers: &Headers) {
        for (name, value) in headers.iter() {
            self.add_issued_header(name, value);
        }
    }

    /// Adds those of another's secrets that are new, and returns their size in bytes.
    pub(super) fn extend(&mut self, mut other: Self) -> usize {
        other.retain(|secret| !self.0.contains_key(secret));
        let size = other.0.keys().map(String::len).sum();
        self.0.extend(other.0);
        size
    }

    pub(super) fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.0.retain(|secret, _| is_kept(secret));
    }

    /// Each secret, with its placeholder.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.0.iter()).map(|(secret, placeholder)| (secret.as_str(), placeholder.as_str()))
    }

    pub(super) fn contains(&self, secret: &str) -> bool {
        self.0.contains_key(secret)
    }

    /// How many distinct texts are scrubbed.
    pub fn count(&self) -> usize {
        self.0.len()
    }
}

/// A credential without the `Bearer` before it.
pub(super) fn without_scheme(value: &str) -> &str {
    match value.split_once(' ') {
        Some((scheme, credential)) if has_word(scheme, &["bearer", "basic", "token"]) => {
            credential.trim()
        }
        _ => value,
    }
}

/// Each `name=value` of a `Set-Cookie` header, with the attributes after it. Some tools join several with commas.
pub(super) fn set_cookies(header: &str) -> Vec<(&str, &str)> {
    // The comma in an `Expires` date is followed by a day, and not by a name.
    let starts_a_cookie = |rest: &str| {
        let end = rest.find(['=', ' ', ';', ',']);
        end.is_some_and(|end| end > 0 && rest[end..].starts_with('='))
    };
    let later = header
        .match_indices(", ")
        .map(|(at, comma)| at + comma.len());
    let mut bounds = vec![0];
    bounds.extend(later.filter(|&start| starts_a_cookie(&header[start..])));
    bounds.push(header.len());
    let cookies = bounds.windows(2).map(|ends| &header[ends[0]..ends[1]]);
    cookies
        .map(|cookie| {
            let whole = cookie.strip_suffix(", ").unwrap_or(cookie);
            cookie.split_at(whole.find(';').unwrap_or(whole.len()))
        })
        .collect()
}
