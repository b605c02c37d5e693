//! Importing what another tool captured: the site's own exchanges, with no secrets.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use futures_util::future::LocalBoxFuture;
use url::Url;

use crate::cassette::import::{self, Unredacted};
use crate::cassette::redact::Secrets;
use crate::cassette::{Cassette, DnsAnswer, DnsQuestion, Environment, Exchange, Key};
use crate::error::{Error, Result};
use crate::formats::prose::{count, list};
use crate::probe;
use crate::site::Parsed;
use crate::transport::{Request, Transport, run_offline};

/// Reads a HAR or WARC file into a cassette, redacted like a recording.
///
/// It keeps the site's exchanges, and those on other hosts that a recording would have made. Our own exports come back
/// whole.
///
/// ```no_run
/// let cassette = sitetape::Import::new().url("https://tea.example/").open("session.har")?;
/// # Ok::<(), sitetape::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Import {
    url: Option<String>,
    allow_hosts: Vec<String>,
    secrets: Secrets,
}

/// What an import left out. It displays as a sentence or two.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImportSummary {
    /// How many exchanges were dropped, for each host outside the site.
    pub dropped: BTreeMap<String, usize>,
    /// How many distinct values were found to be secrets, and scrubbed.
    pub secrets: usize,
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

    /// Keeps the exchanges of one more host, given with or without a port.
    #[must_use]
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        self.allow_hosts.push(host.into().to_ascii_lowercase());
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
        self.open_with_summary(path).map(|(cassette, _)| cassette)
    }

    /// The same, with an account of what was dropped and scrubbed.
    pub fn open_with_summary(self, path: impl AsRef<Path>) -> Result<(Cassette, ImportSummary)> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty());
        self.convert(&bytes, folder.or(Some(Path::new("."))))
            .map_err(|error| error.about(path.display()))
    }

    /// Reads the bytes of a file. Bodies that a HAR keeps in other files count as not captured.
    pub fn read(self, bytes: &[u8]) -> Result<Cassette> {
        self.convert(bytes, None).map(|(cassette, _)| cassette)
    }

    fn convert(mut self, bytes: &[u8], folder: Option<&Path>) -> Result<(Cassette, ImportSummary)> {
        let Unredacted {
            mut cassette,
            is_own,
        } = import::read(bytes, folder, self.given_home()?, &mut self.secrets)?;
        let mut summary = ImportSummary::default();
        if !is_own {
            summary.dropped = self.drop_other_sites(&mut cassette);
        }
        summary.secrets = self.secrets.count();
        Ok((self.secrets.redact(cassette), summary))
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

    /// Replays a scan, to learn which exchanges on other hosts a recording would have made.
    fn drop_other_sites(&self, cassette: &mut Cassette) -> BTreeMap<String, usize> {
        let watched = Watched {
            cassette,
            used: RefCell::default(),
        };
        let scope = run_offline(probe::run(&watched, &cassette.meta, &Parsed::default())).scope;
        let mut used = watched.used.into_inner();
        // From a private site the recorder goes nowhere else.
        if cassette.meta.options.environment == Environment::Local {
            used.clear();
        }
        let is_allowed = |url: &Url| {
            self.allow_hosts
                .iter()
                .any(|host| Some(host.as_str()) == url.host_str() || host == url.authority())
        };
        let mut dropped = BTreeMap::new();
        cassette.exchanges.retain(|key, _| {
            let is_kept = scope.contains(&key.url) || used.contains(key) || is_allowed(&key.url);
            if !is_kept {
                let host = &key.url[url::Position::BeforeHost..url::Position::AfterPort];
                *dropped.entry(host.to_owned()).or_default() += 1;
            }
            is_kept
        });
        cassette
            .meta
            .options
            .allow_hosts
            .clone_from(&self.allow_hosts);
        dropped
    }
}

/// A cassette that notes which of its exchanges the recorder would have been allowed to make.
struct Watched<'a> {
    cassette: &'a Cassette,
    used: RefCell<HashSet<Key>>,
}

impl Transport for Watched<'_> {
    fn send<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Option<Arc<Exchange>>> {
        Box::pin(async move {
            let exchange = self
                .cassette
                .send(request)
                .await
                .filter(|_| request.is_vouched_for)?;
            self.used.borrow_mut().insert(exchange.key.clone());
            Some(exchange)
        })
    }

    fn lookup<'a>(&'a self, question: &'a DnsQuestion) -> LocalBoxFuture<'a, Option<DnsAnswer>> {
        self.cassette.lookup(question)
    }
}

impl fmt::Display for ImportSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.dropped.is_empty() {
            let hosts: Vec<&String> = self.dropped.keys().collect();
            let exchanges = count(self.dropped.values().sum(), "exchange");
            write!(
                f,
                "Dropped {exchanges} with other hosts ({}); --allow-host keeps a host's. ",
                list(&hosts)
            )?;
        }
        write!(
            f,
            "Scrubbed {}, and kept no cookie's value.",
            count(self.secrets, "secret value")
        )
    }
}
