//! Finding the secrets in what another tool captured. A browser's session holds many that nobody named.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use super::redact::{PLACEHOLDER, Secrets};
use super::secrets::{PathRule, is_address, is_secret_name, looks_like_token, looks_random};
use super::{Exchange, coding};
use crate::formats::charset;

/// A SAML response is the longest secret in use.
const MAX_VALUE: usize = 64 << 10;

/// A name that may be a secret's. `harvest_pair` decides.
const NAME: &str = r"([\w.\[\]-]*(?i-u:token|secret|passw|passph|pwd|pass|key|sess|sid|sig|auth|credential|jwt|saml|assertion|ticket|verifier|otp|csrf|xsrf|code|state)[\w.\[\]-]*)";

/// The ways to write a name and then its value: JSON or a script, JSON inside a string, a query or a form, a form's
/// field or a meta tag, and a part of a multipart form.
static PAIRS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let forms = [
        r#"NAME["']?\s*[:=]\s*"((?:[^"\\\n]|\\.)+)""#,
        r"NAME'?\s*[:=]\s*'([^'\n]+)'",
        r#"NAME(?:\\"|&quot;):\s*(?:\\"|&quot;)([^"\\&\n]+)"#,
        r#"(?:^|[?&#;]|\\u0026)NAME=([^\s"'&<>\\#;]+)"#,
        r#"name=["']?NAME["']?\s[^<>]*?(?:value|content)=["']([^"']+)"#,
        r#"name="NAME"\r?\n\r?\n([^\r\n]+)"#,
    ];
    let compile = |form: &str| {
        Regex::new(&form.replace("NAME", &NAME.replace(r"\w", "A-Za-z0-9_")))
            .expect("the patterns are fixed")
    };
    forms.map(compile).into()
});

static JWT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*")
        .expect("the pattern is fixed")
});

/// Who wrote the text that a pair stands in.
#[derive(Clone, Copy, PartialEq)]
enum Author {
    /// A URL, in the request or in a header.
    Url,
    /// What the user sent. A password there is one whatever it looks like.
    Posted,
    /// What the site sent, where `"password": "Password"` is more often a label.
    Answered,
}

impl Secrets {
    /// Notes every secret in a foreign exchange, and takes out of it the request's body and its secret headers.
    pub(super) fn harvest(&mut self, exchange: &mut Exchange) {
        let url = &exchange.key.url;
        self.add_header("password", url.password().unwrap_or_default());
        self.add_path(url, PathRule::AfterItsLabel);
        self.harvest_url(url.as_str());
        if let Some(posted) = exchange.request_body.take() {
            self.harvest_text(&posted, Author::Posted);
        }
        let headers = exchange.request_headers.raw().map(|(name, value)| {
            self.harvest_request_header(name, &String::from_utf8_lossy(&value));
            (
                name,
                if is_secret_name(name) {
                    PLACEHOLDER.into()
                } else {
                    value
                },
            )
        });
        exchange.request_headers = headers.collect();
        let Some(response) = exchange.response() else {
            return;
        };
        for (_, value) in response
            .headers
            .iter()
            .filter(|(name, _)| *name != "set-cookie")
        {
            self.harvest_url(value);
        }
        let content_type = response.headers.get("content-type").unwrap_or_default();
        if !["image/", "font/", "video/", "audio/"]
            .iter()
            .any(|kind| content_type.starts_with(kind))
        {
            let inflated =
                coding::gunzip(response.body.bytes(), coding::BULK_LIMIT).unwrap_or_default();
            let text = charset::decode(
                inflated.as_deref().unwrap_or(response.body.bytes()),
                content_type,
            );
            self.harvest_text(&text, Author::Answered);
        }
    }

    fn harvest_request_header(&mut self, name: &str, value: &str) {
        // Browsers send these by themselves, and an ETag may be the hash in a file's name.
        const STANDARD: [&str; 7] = [
            "accept",
            "content-",
            "host",
            "if-",
            "origin",
            "sec-",
            "user-agent",
        ];
        if is_secret_name(name) || name == "cookie" {
            self.add_header(name, value);
        } else if value.contains("://") {
            self.harvest_url(value);
        } else if !STANDARD.iter().any(|start| name.starts_with(start)) {
            for word in value
                .split([' ', ',', ';', ':'])
                .filter(|word| looks_random(word))
            {
                self.add_value(word);
            }
        }
    }

    /// A URL may carry another in a parameter, such as where to return to.
    fn harvest_url(&mut self, text: &str) {
        self.harvest_text(text, Author::Url);
        if text.contains('%') {
            self.harvest_text(&percent_decode_str(text).decode_utf8_lossy(), Author::Url);
        }
        if let Ok(url) = text.parse() {
            self.add_path(&url, PathRule::AfterItsLabel);
        }
    }

    fn harvest_text(&mut self, text: &str, origin: Author) {
        for found in PAIRS.iter().flat_map(|pattern| pattern.captures_iter(text)) {
            if let (Some(name), Some(value)) = (found.get(1), found.get(2)) {
                let label = &text[name.start()..value.start()];
                self.harvest_pair(name.as_str(), label, value.as_str(), origin);
            }
        }
        for token in JWT.find_iter(text).filter(|token| token.len() <= MAX_VALUE) {
            self.add_value(token.as_str());
        }
    }

    /// `label` is all that is written from the name up to the value.
    fn harvest_pair(&mut self, name: &str, label: &str, value: &str, origin: Author) {
        if label.len() + value.len() > MAX_VALUE || value.contains("://") || is_address(value) {
            return;
        }
        let has_digit = value.contains(|c: char| c.is_ascii_digit());
        let is_opaque = value.len() >= 8
            && !value.contains(' ')
            && (has_digit || value.len() >= 28 || looks_like_token(value));
        let is_in_a_query = label.ends_with('=');
        let is_secret = if names_a_credential(name) {
            is_opaque || origin == Author::Posted
        } else if is_in_a_query
            && (is_secret_name(name) || ["code", "state", "ticket"].contains(&name))
        {
            is_opaque && (origin != Author::Answered || looks_like_token(value))
        } else {
            is_secret_name(name) && looks_random(value)
        };
        if is_secret {
            let unescaped: Option<String> = serde_json::from_str(&format!("\"{value}\"")).ok();
            let posted =
                (origin == Author::Posted && is_in_a_query).then(|| value.replace('+', " "));
            for spelling in unescaped
                .into_iter()
                .chain(posted)
                .chain([htmlize::unescape_attribute(value).into_owned()])
            {
                self.add_value(&spelling);
            }
            self.add_labelled(label, value);
        } else if names_a_credential(name) && value.len() >= 4 && !value.contains(' ') {
            self.add_in_place(label, value);
        }
    }
}

/// Whether a name leaves no doubt. `token_type` and `key` do.
fn names_a_credential(name: &str) -> bool {
    const ENDINGS: &str = "token secret password passwd passphrase pwd apikey accesskey secretkey privatekey sessionkey \
        sessionid credential credentials jwt assertion samlresponse samlrequest verifier otp authorization";
    let letters: String = name
        .chars()
        .filter(char::is_ascii_alphabetic)
        .map(|c| c.to_ascii_lowercase())
        .collect();
    letters == "pass" || ENDINGS.split(' ').any(|ending| letters.ends_with(ending))
}
