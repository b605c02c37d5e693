//! Making a cassette from what another tool captured.

use std::path::Path;

use url::Url;

use super::capture::{Capture, MAX_FILE};
use super::redact::{PLACEHOLDER, Secrets};
use super::secrets::is_secret_name;
use super::{Cassette, Cut, Environment, Exchange, Meta, Options, coding, har, warc};
use crate::error::{Error, Result};

/// Reads a HAR or WARC file into a cassette, redacted like a recording.
///
/// ```no_run
/// let cassette = sitetape::Import::new().url("https://tea.example/").open("session.har")?;
/// # Ok::<(), sitetape::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Import {
    url: Option<String>,
    secrets: Secrets,
}

impl Import {
    /// An import that takes the first page in the file as home.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the home page.
    #[must_use]
    pub fn url(mut self, url: impl Into<String>) -> Self {
        self.url = Some(url.into());
        self
    }

    /// More text to keep out of the cassette.
    #[must_use]
    pub fn redact(mut self, text: &str) -> Self {
        self.secrets.add_text(text);
        self
    }

    /// Reads a file. Its format is told from its content, gzipped or not.
    pub fn open(self, path: impl AsRef<Path>) -> Result<Cassette> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
        let folder = path.parent().map(|folder| {
            if folder.as_os_str().is_empty() {
                Path::new(".")
            } else {
                folder
            }
        });
        self.convert(&bytes, folder)
            .map_err(|error| error.about(path.display()))
    }

    /// Reads the bytes of a file. Bodies that a HAR keeps in other files count as not captured.
    pub fn read(self, bytes: &[u8]) -> Result<Cassette> {
        self.convert(bytes, None)
    }

    fn convert(mut self, bytes: &[u8], folder: Option<&Path>) -> Result<Cassette> {
        let (format, capture) = read_capture(bytes, folder)?;
        let is_own = capture.own.is_some();
        let mut cassette = match capture.own {
            Some(mut own) => {
                own.meta.options.url = self.given_home()?.unwrap_or(own.meta.options.url);
                Cassette {
                    dns: own.dns.into_iter().collect(),
                    ..Cassette::new(own.meta)
                }
            }
            None => {
                let url = self
                    .given_home()?
                    .map_or_else(|| first_page(&capture.exchanges), Ok)?;
                let is_local = url.scheme() == "http"
                    && url.host_str().is_some_and(|host| {
                        host == "localhost" || host == "[::1]" || host.starts_with("127.")
                    });
                let options = Options::new(
                    url,
                    if is_local {
                        Environment::Local
                    } else {
                        Environment::Deployed
                    },
                );
                Cassette::new(Meta {
                    imported_from: Some(format.to_owned()),
                    ..Meta::new(options, capture.started.unwrap_or_default())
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
                self.take_secrets(&mut exchange);
                if !place(&cassette, &mut exchange) {
                    continue;
                }
            }
            cassette.insert(exchange);
        }
        Ok(self.secrets.redact(cassette))
    }

    fn given_home(&self) -> Result<Option<Url>> {
        let invalid = |cause| {
            Error::invalid(format!(
                "--url is not a URL ({cause}); write it as https://example.com/"
            ))
        };
        self.url
            .as_deref()
            .map(Url::parse)
            .transpose()
            .map_err(invalid)
    }

    fn take_secrets(&mut self, exchange: &mut Exchange) {
        let url = &exchange.key.url;
        let named = url
            .query_pairs()
            .filter(|(name, value)| is_secret_name(name) && value.len() >= 8);
        named.for_each(|(name, value)| self.secrets.add_header(&name, &value));
        self.secrets
            .add_header("password", url.password().unwrap_or_default());
        let headers = exchange.request_headers.raw().map(|(name, value)| {
            let is_secret = is_secret_name(name);
            if is_secret || name == "cookie" {
                self.secrets
                    .add_header(name, &String::from_utf8_lossy(&value));
            }
            (name, if is_secret { PLACEHOLDER.into() } else { value })
        });
        exchange.request_headers = headers.collect();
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
