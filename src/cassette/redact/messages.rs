//! Finding the secrets in a request and in a response's headers, where their places say more than in a text.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use regex::bytes::Regex;
use url::Url;

use super::SecretPlace::{self, Cookie, PostedField, RequestHeader, ResponseHeader, UrlParameter};
use super::finder;
use super::found::{Author, Found, reach_of};
use super::pattern::compile;
use crate::cassette::Exchange;
use crate::cassette::secrets::{
    is_address, is_opaque, is_secret_name, looks_like_token, looks_random,
};
use crate::formats::{has_only_base64_characters, has_word};

/// The length from which a value that the site chose can be a secret. It also keeps flags such as `session=v1.2`.
const MIN_ISSUED: usize = 8;

/// The secrets in all of an exchange but the response's body.
pub(super) fn in_exchange(exchange: &Exchange) -> Vec<Found> {
    let mut found = in_url(&exchange.key.url);
    found.extend(
        exchange
            .request_body
            .iter()
            .flat_map(|body| in_posted(body)),
    );
    for (name, value) in exchange.request_headers.iter() {
        found.extend(in_request_header(name, value, MIN_ISSUED));
    }
    for (name, value) in exchange
        .response()
        .iter()
        .flat_map(|own| own.headers.iter())
    {
        found.extend(in_response_header(name, value));
        if name == "location" {
            found.extend(exchange.key.url.join(value).iter().flat_map(in_url));
        }
    }
    found
}

pub(super) fn in_url(url: &Url) -> Vec<Found> {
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
    let mut found = finder::find(url.as_str().as_bytes(), Author::Client);
    let password = url
        .password()
        .map(|text| percent_decode_str(text).decode_utf8_lossy());
    found.extend(password.map(|text| Found::new(SecretPlace::UrlPassword, "", &text)));
    // After a file's name, a query with no name is the file's version.
    let is_file = url
        .path()
        .rsplit('/')
        .next()
        .is_some_and(|name| name.contains('.'));
    for (name, value) in url.query_pairs() {
        // Elsewhere OAuth's `code` and `state` are a coupon and a region.
        let signs_in =
            ["code", "state", "ticket"].contains(&&*name) && has_word(url.path(), &SIGN_IN);
        if value.is_empty()
            && !is_file
            && looks_like_token(&name)
            && has_only_base64_characters(&name)
        {
            found.push(Found::new(UrlParameter, "", &name));
        } else if signs_in && is_opaque(&value) && !is_address(&value) {
            found.push(Found::new(UrlParameter, &name, &value));
        }
    }
    found
}

/// A password may have any character in it, so the fields of a form and of JSON are read as such.
fn in_posted(body: &str) -> Vec<Found> {
    static MEMBER: LazyLock<Regex> =
        LazyLock::new(|| compile(r#""([^"]+)"\s*:\s*("(?:[^"\\]|\\.)*")"#));
    let mut fields: Vec<(String, String)> = Vec::new();
    if !body.starts_with(['{', '[', '<', '-']) {
        let form = body.lines().next().unwrap_or_default();
        fields.extend(url::form_urlencoded::parse(form.as_bytes()).into_owned());
    }
    fields.extend(MEMBER.captures_iter(body.as_bytes()).filter_map(|member| {
        let [name, value] = member.extract().1;
        Some((
            String::from_utf8_lossy(name).into_owned(),
            serde_json::from_slice(value).ok()?,
        ))
    }));
    let secrets = fields.iter().filter_map(|(name, value)| {
        let reach = reach_of(PostedField, name, value, Author::Client)?;
        Some(Found {
            reach,
            ..Found::new(PostedField, name, value)
        })
    });
    let others = finder::find(body.as_bytes(), Author::Client).into_iter();
    let others = others.map(|found| Found {
        place: PostedField,
        ..found
    });
    secrets.chain(others).collect()
}

/// A cookie or a named value that is shorter than `min_len` is a flag, such as `1.0`, which every page may have.
pub(super) fn in_request_header(name: &str, value: &str, min_len: usize) -> Vec<Found> {
    // Browsers and tracing libraries send these by themselves, and an ETag may be the hash in a file's name.
    const STANDARD_HEADERS: &str = "accept content- host if- origin referer sec-ch- sec-fetch- user-agent trace baggage sentry-";
    if name == "cookie" {
        let cookies = value.split([';', '\n']);
        return cookies.flat_map(|pair| in_cookie(pair, min_len)).collect();
    }
    let mut keys = Vec::new();
    let credential = without_scheme(value);
    if credential.len() >= min_len.min(6) && (is_secret_name(name) || looks_random(credential)) {
        keys.push(credential.to_owned());
    }
    let pair = STANDARD.decode(credential).ok();
    if let Some(pair) = pair.filter(|_| value.to_ascii_lowercase().starts_with("basic ")) {
        let pair = String::from_utf8_lossy(&pair);
        let (user, password) = pair.split_once(':').unwrap_or((&pair, ""));
        // With no password, the user's name is the token.
        let user = (password.is_empty() || looks_random(user)).then_some(user);
        keys.extend([&pair, password].into_iter().chain(user).map(str::to_owned));
    } else if !is_address(value) {
        keys.extend(random_words(value));
    }
    if STANDARD_HEADERS
        .split(' ')
        .any(|start| name.starts_with(start))
        && min_len == MIN_ISSUED
    {
        keys.clear();
    }
    let named = keys.iter().map(|key| Found::new(RequestHeader, name, key));
    named
        .chain(finder::find(value.as_bytes(), Author::Client))
        .collect()
}

fn in_response_header(name: &str, value: &str) -> Vec<Found> {
    if name == "set-cookie" {
        let cookies = set_cookies(value).into_iter();
        return cookies
            .flat_map(|(pair, _)| in_cookie(pair, MIN_ISSUED))
            .collect();
    }
    // A proxy or a framework may hand the request's cookies back.
    if name.ends_with("-cookie") {
        return in_request_header("cookie", value, MIN_ISSUED);
    }
    let mut keys = Vec::new();
    let credential = without_scheme(value);
    // These list the names of other headers.
    let is_named = is_secret_name(name) && !name.starts_with("access-control");
    if (is_named || (name.contains("preview") && looks_random(credential)))
        && credential.len() >= MIN_ISSUED
        && !credential.contains([' ', ','])
        && !is_address(credential)
    {
        keys.push(credential.to_owned());
    }
    // A challenge of any other scheme is public, and the checks read it.
    if name.ends_with("authentication-info")
        || (name.ends_with("-authenticate") && value.starts_with("Negotiate "))
    {
        keys.extend(random_words(value));
    }
    let named = keys.iter().map(|key| Found::new(ResponseHeader, name, key));
    named
        .chain(finder::find(value.as_bytes(), Author::Site))
        .collect()
}

/// The keys within a longer value, such as `Token token="KEY"`. A site echoes each one alone.
fn random_words(value: &str) -> impl Iterator<Item = String> {
    let words = value.split([' ', ',', ';', ':', '=', '"']);
    // What follows a URL's scheme is its host and path.
    let keys = words.filter(|word| looks_like_token(word) && !word.starts_with("//"));
    keys.map(str::to_owned)
}

fn in_cookie(pair: &str, min_len: usize) -> Vec<Found> {
    let (name, value) = pair.split_once('=').unwrap_or_default();
    let name = name.trim();
    let value = value.trim().trim_matches('"');
    let is_key = value.len() >= 16 && looks_like_token(value);
    if value.len() < min_len || is_address(value) || !(is_secret_name(name) || is_key) {
        return Vec::new();
    }
    let mut found = vec![Found::new(Cookie, name, value)];
    // Of a signed cookie, such as Express's `s:ID.SIGNATURE`, the site knows the id alone, and echoes it so.
    let plain = percent_decode_str(value).decode_utf8_lossy();
    let parts = plain.split(['.', ':', '|']).filter(|part| {
        looks_like_token(part) && has_only_base64_characters(part) && !part.starts_with('/')
    });
    found.extend(
        parts
            .filter(|_| is_secret_name(name))
            .map(|part| Found::new(Cookie, name, part)),
    );
    found
}

/// A credential without the `Bearer` before it.
fn without_scheme(value: &str) -> &str {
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
