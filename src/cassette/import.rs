//! Making a cassette from what another tool captured.

use std::path::Path;

use url::Url;

use super::capture::{Capture, MAX_FILE};
use super::redact::Secrets;
use super::secrets::PathRule;
use super::{Cassette, Cut, Environment, Exchange, Meta, Options, coding, har, warc};
use crate::error::{Error, Result};

/// The scrubber holds some fifty spellings of each secret.
const MAX_SECRET_BYTES: usize = 1 << 20;

/// All that a file holds, before anything is dropped or scrubbed.
pub(crate) struct Unredacted {
    pub cassette: Cassette,
    /// It is one of our own exports.
    pub is_own: bool,
}

/// Reads a HAR or WARC file, and adds the secrets in it to `secrets`. `folder` is where a HAR may keep its bodies.
pub(crate) fn read(
    bytes: &[u8],
    folder: Option<&Path>,
    home: Option<Url>,
    secrets: &mut Secrets,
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
            secrets.add_query(&url);
            secrets.add_path(&url, PathRule::AnyKey);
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
    for mut exchange in capture.exchanges {
        if !is_own {
            // An exchange that is left out may still have issued a secret that another one echoes.
            secrets.harvest(&mut exchange);
            if let Some(response) = exchange.response() {
                secrets.add_issued(&response.headers);
            }
            if !place(&cassette, &mut exchange) {
                continue;
            }
        }
        cassette.insert(exchange);
    }
    if secrets.size() > MAX_SECRET_BYTES {
        return Err(Error::invalid(
            "it holds over 1 MiB of secrets to scrub; export fewer requests",
        ));
    }
    Ok(Unredacted { cassette, is_own })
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
    let is_whole = |exchange: &Exchange| {
        exchange
            .response()
            .is_some_and(|response| response.cut != Some(Cut::NotCaptured))
    };
    while let Some(earlier) = cassette.exchanges.get(&exchange.key) {
        let redirects = earlier
            .response()
            .is_some_and(|response| response.redirect(&earlier.key.url).is_some());
        if !redirects || exchange.key.visit >= 10 {
            return !is_whole(earlier) && is_whole(exchange);
        }
        exchange.key.visit += 1;
    }
    true
}

#[cfg(test)]
mod tests;
