//! Importing what another tool captured: the site's own exchanges, with no secrets.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use futures_util::future::LocalBoxFuture;
use url::Url;

use crate::cassette::import::{self, Unredacted, host_of};
use crate::cassette::redact::{ScrubbedSecrets, Secrets};
use crate::cassette::{Cassette, DnsAnswer, DnsQuestion, Environment, Exchange, Key};
use crate::error::{Error, Result};
use crate::formats::prose::count;
use crate::probe;
use crate::site::Parsed;
use crate::transport::{Request, Transport, run_offline};

/// Reads a HAR or WARC file into a cassette, redacted like a recording.
///
/// It keeps the site's exchanges, and those on other hosts that a recording would have made. Our own exports come back
/// whole.
///
/// ```no_run
/// let (cassette, summary) = sitetape::Import::new().url("https://tea.example/").open("session.har")?;
/// # Ok::<(), sitetape::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Import {
    url: Option<String>,
    allow_hosts: Vec<String>,
    secrets: Secrets,
}

/// What an import left out. It displays as a few lines, with no secret in them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImportSummary {
    /// How many exchanges were dropped, for each host outside the site.
    pub dropped: BTreeMap<String, usize>,
    /// How many distinct values were found to be secrets, and scrubbed.
    pub secrets: usize,
    /// Where those secrets were found. A value that stood in several places counts in each.
    pub scrubbed: Vec<ScrubbedSecrets>,
    /// How many requests' bodies were dropped.
    pub request_bodies: usize,
    /// How many exchanges were dropped because another has the same request.
    pub repeats: usize,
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

    /// Reads a file, and tells what it dropped and scrubbed. The format is told from the content, gzipped or not.
    pub fn open(self, path: impl AsRef<Path>) -> Result<(Cassette, ImportSummary)> {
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

    fn convert(self, bytes: &[u8], folder: Option<&Path>) -> Result<(Cassette, ImportSummary)> {
        let Unredacted {
            mut cassette,
            foreign,
            mut secrets,
            findings,
            request_bodies,
            repeats,
        } = import::read(bytes, folder, self.given_home()?, self.secrets.clone())?;
        let is_own_export = foreign.is_empty() && !cassette.exchanges.is_empty();
        let dropped = if is_own_export {
            BTreeMap::new()
        } else {
            self.drop_other_sites(&mut cassette, &foreign)
        };
        let kept_hosts = BTreeSet::from_iter(cassette.exchanges.keys().map(host_of));
        let scrubber = secrets.scrubber();
        let summary = ImportSummary {
            dropped: (dropped.into_iter())
                .map(|(host, exchanges)| (scrubber.text(&host), exchanges))
                .collect(),
            secrets: findings.count(),
            scrubbed: findings.by_place(&kept_hosts, &scrubber),
            request_bodies,
            repeats,
        };
        drop(scrubber);
        Ok((secrets.redact(cassette), summary))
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
    fn drop_other_sites(
        &self,
        cassette: &mut Cassette,
        foreign: &HashSet<Key>,
    ) -> BTreeMap<String, usize> {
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
        cassette.exchanges_mut().retain(|exchange| {
            let key = &exchange.key;
            let is_kept = !foreign.contains(key)
                || scope.contains(&key.url)
                || used.contains(key)
                || is_allowed(&key.url);
            if !is_kept {
                *dropped.entry(host_of(key).to_owned()).or_default() += 1;
            }
            is_kept
        });
        let options = &mut cassette.meta.options;
        options.allow_hosts.extend_from_slice(&self.allow_hosts);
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
            let exchanges = count(self.dropped.values().sum(), "exchange");
            writeln!(
                f,
                "Dropped {exchanges} with other hosts; --allow-host keeps a host's:"
            )?;
            for (host, exchanges) in &self.dropped {
                writeln!(f, "  {exchanges} with {host}")?;
            }
        }
        if self.repeats > 0 {
            writeln!(f, "Dropped {}.", count(self.repeats, "repeated request"))?;
        }
        if self.request_bodies > 0 {
            writeln!(
                f,
                "Dropped what was sent in {}.",
                count(self.request_bodies, "request")
            )?;
        }
        let secrets = count(self.secrets, "secret value");
        let end = if self.scrubbed.is_empty() { '.' } else { ':' };
        write!(f, "Kept no cookie's value, and scrubbed {secrets}{end}")?;
        (self.scrubbed.iter()).try_for_each(|secrets| write!(f, "\n  {secrets}"))
    }
}
