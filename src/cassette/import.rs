//! Making a cassette from what another tool captured.

use std::collections::HashSet;
use std::path::Path;

use url::Url;

use super::capture::{Capture, MAX_FILE};
use super::redact::{Findings, Found, PLACEHOLDER, SecretPlace, Secrets, find_in_exchanges};
use super::secrets::{PathRule, is_distinctive};
use super::{Cassette, Cut, Environment, Exchange, Key, Meta, Options, coding, har, warc};
use crate::error::{Error, Result};

/// All that a file holds, before anything is dropped or scrubbed.
pub(crate) struct Unredacted {
    pub cassette: Cassette,
    /// The exchanges that another tool made. The rest are from one of our own exports.
    pub foreign: HashSet<Key>,
    pub secrets: Secrets,
    pub findings: Findings,
    /// How many requests had a body, which is gone.
    pub request_bodies: usize,
    /// How many exchanges gave way to another with the same request.
    pub repeats: usize,
}

/// Reads a HAR or WARC file, and finds its secrets beyond the named ones. `folder` is where a HAR may keep its bodies.
pub(crate) fn read(
    bytes: &[u8],
    folder: Option<&Path>,
    home: Option<Url>,
    mut secrets: Secrets,
) -> Result<Unredacted> {
    let (format, capture) = read_capture(bytes, folder)?;
    let is_own = capture.own.is_some();
    let mut cassette = match capture.own {
        Some(mut own) => {
            own.meta.options.url = home.unwrap_or(own.meta.options.url);
            Cassette {
                dns: own.dns.into_iter().collect(),
                ..Cassette::new(own.meta)
            }
        }
        None => {
            let url = home.map_or_else(|| first_page(&capture.exchanges), Ok)?;
            let environment = environment_of(&url);
            Cassette::new(Meta {
                imported_from: Some(format.to_owned()),
                ..Meta::new(
                    Options::new(url, environment),
                    capture.started.unwrap_or_default(),
                )
            })
        }
    };
    if !matches!(cassette.meta.options.url.scheme(), "http" | "https") {
        return Err(Error::invalid(
            "its home page is not an HTTP URL; name one with --url",
        ));
    }
    for exchange in capture.own_exchanges {
        cassette.insert(exchange);
    }
    if !is_own {
        // Home is held to the same rules as the target of a recording.
        secrets.add_query(&cassette.meta.options.url);
        secrets.add_path(&cassette.meta.options.url, PathRule::AnyKey);
    }
    let mut findings = Findings::default();
    findings.add(&secrets.to_found(), None);
    let captured = cassette.exchanges.len() + capture.exchanges.len();
    let mut foreign = HashSet::new();
    let mut request_bodies = 0;
    // An exchange that is left out may still have issued a secret that another one echoes.
    let found = find_in_exchanges(&capture.exchanges);
    for (mut exchange, found) in capture.exchanges.into_iter().zip(found) {
        request_bodies += usize::from(exchange.request_body.take().is_some());
        secrets.add_found(&found);
        findings.add(&found, Some(host_of(&exchange.key)));
        let mut exchange = without_plain_passwords(exchange, &found);
        if place(&cassette, &mut exchange) {
            foreign.insert(exchange.key.clone());
            cassette.insert(exchange);
        }
    }
    Ok(Unredacted {
        repeats: captured - cassette.exchanges.len(),
        cassette,
        foreign,
        secrets,
        findings,
        request_bodies,
    })
}

pub(crate) fn host_of(key: &Key) -> &str {
    &key.url[url::Position::BeforeHost..url::Position::AfterPort]
}

/// A password that is a plain word can't be searched for in every page, only in the answer to its own request.
fn without_plain_passwords(exchange: Exchange, found: &[Found]) -> Exchange {
    let is_plain =
        |own: &&Found| own.place == SecretPlace::PostedField && !is_distinctive(&own.value);
    let mut plain = found.iter().filter(is_plain).peekable();
    if plain.peek().is_none() {
        return exchange;
    }
    let mut passwords = Secrets::default();
    plain.for_each(|password| passwords.add_as(&password.value, PLACEHOLDER));
    Exchange {
        key: exchange.key.clone(),
        ..passwords.scrubber().known_in_exchange(&exchange)
    }
}

fn environment_of(home: &Url) -> Environment {
    let is_loopback =
        |host: &str| host == "localhost" || host == "[::1]" || host.starts_with("127.");
    if home.scheme() == "http" && home.host_str().is_some_and(is_loopback) {
        Environment::Local
    } else {
        Environment::Deployed
    }
}

/// The first page that was fetched, or its site's root if that was fetched too.
fn first_page(exchanges: &[Exchange]) -> Result<Url> {
    let gets = || {
        exchanges
            .iter()
            .filter(|exchange| exchange.key.method == "GET")
    };
    let is_page = |exchange: &&Exchange| {
        exchange.response().is_some_and(|response| {
            (300..400).contains(&response.status)
                || response
                    .headers
                    .get("content-type")
                    .is_some_and(|kind| kind.contains("html"))
        })
    };
    let first = gets()
        .find(is_page)
        .or(exchanges.first())
        .map(|exchange| &exchange.key.url);
    let first =
        first.ok_or_else(|| Error::invalid("it holds no HTTP exchange; capture the site again"))?;
    let root = gets()
        .map(|exchange| &exchange.key.url)
        .find(|url| url.origin() == first.origin() && url.path() == "/");
    Ok(root.unwrap_or(first).clone())
}

fn read_capture(bytes: &[u8], folder: Option<&Path>) -> Result<(&'static str, Capture)> {
    let inflated = coding::gunzip(bytes, MAX_FILE).map_err(|cause| {
        Error::invalid(format!(
            "the gzip file can't be read ({cause}); export it again"
        ))
        .caused_by(cause)
    })?;
    let bytes = inflated.as_deref().unwrap_or(bytes);
    if bytes.trim_ascii_start().starts_with(b"WARC/") {
        Ok(("warc", warc::read(bytes)?))
    } else if bytes.starts_with(b"PK\x03\x04") {
        Err(Error::invalid(
            "this is a zip archive; unzip it, and import the HAR or WARC file inside",
        ))
    } else {
        Ok(("har", har::read(bytes, folder)?))
    }
}

/// Decides whether a repeated request is kept: as the next visit after a redirect, or as the
/// better capture.
fn place(cassette: &Cassette, exchange: &mut Exchange) -> bool {
    // A whole body counts most. Then the site's own answer is better than a cache's.
    let worth = |exchange: &Exchange| {
        let response = exchange.response();
        (
            response.is_some_and(|response| response.cut != Some(Cut::NotCaptured)),
            response.is_some_and(|response| response.status != 206),
            response.is_some_and(|response| !response.is_revalidated),
        )
    };
    while let Some(earlier) = cassette.exchanges.get(&exchange.key) {
        let redirects = earlier
            .response()
            .is_some_and(|response| response.redirect(&earlier.key.url).is_some());
        if !redirects || exchange.key.visit >= 10 {
            return worth(exchange) > worth(earlier);
        }
        exchange.key.visit += 1;
    }
    true
}

#[cfg(test)]
mod tests;
