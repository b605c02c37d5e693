//! `[sites.NAME.record]`. The flags of `record` become the same keys.

use std::net::SocketAddr;
use std::path::PathBuf;
#[cfg(feature = "record")]
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[cfg(feature = "record")]
use super::Apply;
use super::environment::expand;
use crate::cassette::Cassette;
use crate::cassette::PageLimit;
use crate::error::{Error, Result};
#[cfg(feature = "record")]
use crate::record::recorder::Recorder;

/// How a site is recorded.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct RecordKeys {
    /// The target is a preview or a build of this public site.
    #[serde(rename = "as")]
    pub public_url: Option<String>,
    /// Also walk the shopping journey, which puts an item in two baskets.
    pub journey: bool,
    /// Also record the styles, scripts, fonts and images that pages load, for replay to a browser.
    pub assets: bool,
    /// How many pages to record beyond the rubrics' sample, or "all". The default is 50, and all for a folder.
    #[serde(deserialize_with = "page_limit", serialize_with = "count_or_all")]
    #[schemars(with = "Option<CountOrAll>")]
    pub pages: Option<PageLimit>,
    /// A page that is always recorded.
    pub page: Vec<String>,
    /// Pages that the crawl never asks for, such as "/archive/**".
    pub exclude: Vec<String>,
    /// With the journey, also shop through the site's UCP service.
    pub ucp: bool,
    /// The URL of the UCP profile of the agent to shop as.
    pub agent_profile: Option<String>,
    /// A product page, by URL or path.
    pub product: Vec<String>,
    /// The merchant feed, by URL or path.
    pub feed: Option<String>,
    /// The cart's page, by URL or path.
    pub cart: Option<String>,
    /// The checkout's first page, by URL or path.
    pub checkout: Option<String>,
    /// A header for the target alone; its value is never stored.
    pub header: Vec<String>,
    /// More text to keep out of the cassette.
    pub redact: Vec<String>,
    /// Another host that may be fetched.
    pub allow_host: Vec<String>,
    /// Seconds for one request, body included. The default is 10.
    pub timeout: Option<f64>,
    /// How often a failure is asked again. The default is 3.
    pub retries: Option<u8>,
    /// Requests in flight. The default is 8.
    pub concurrency: Option<usize>,
    /// Requests a second.
    pub rate: Option<f64>,
    /// Also trust the authorities in this PEM file.
    pub ca_cert: Vec<PathBuf>,
    /// Connect elsewhere for one host and port, as in curl.
    pub connect_to: Vec<String>,
    /// An HTTP proxy.
    pub proxy: Option<String>,
    /// The resolver to ask.
    pub dns_server: Option<SocketAddr>,
    /// Use that recording's options and sampled pages.
    pub like: Option<PathBuf>,
    /// A commit or release name, shown by diff and history.
    pub label: Option<String>,
}

/// A number of pages, or "all".
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "pages must be a number, or \"all\"")]
enum CountOrAll {
    Count(usize),
    Text(String),
}

fn page_limit<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<PageLimit>, D::Error> {
    let text = match CountOrAll::deserialize(deserializer)? {
        CountOrAll::Count(count) => count.to_string(),
        CountOrAll::Text(text) => text,
    };
    let limit = text
        .parse()
        .map_err(|_| serde::de::Error::custom("pages must be from 0 to 50000, or \"all\""))?;
    Ok(Some(limit))
}

fn count_or_all<S: serde::Serializer>(
    limit: &Option<PageLimit>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match limit {
        Some(PageLimit::Count(count)) => count.serialize(serializer),
        all_or_none => all_or_none.serialize(serializer),
    }
}

impl RecordKeys {
    /// The keys that name files.
    pub(super) fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.like.iter_mut().chain(&mut self.ca_cert)
    }

    /// The keys that hold addresses, in which there may be a secret.
    pub(super) fn urls(&mut self) -> impl Iterator<Item = &mut String> {
        self.product
            .iter_mut()
            .chain(&mut self.public_url)
            .chain(&mut self.feed)
            .chain(&mut self.cart)
            .chain(&mut self.checkout)
            .chain(&mut self.agent_profile)
            .chain(&mut self.proxy)
    }

    /// A copy with each `${NAME}` put in from the environment.
    pub(super) fn expanded(&self) -> Result<Self> {
        let mut keys = self.clone();
        keys.header
            .iter_mut()
            .chain(&mut keys.redact)
            .chain(&mut keys.page)
            .chain(&mut keys.allow_host)
            .chain(&mut keys.connect_to)
            .chain(&mut keys.label)
            .try_for_each(expand)?;
        keys.urls().try_for_each(expand)?;
        Ok(keys)
    }

    /// Adds to what the recorder has, or takes its place.
    #[cfg(feature = "record")]
    pub fn apply_to(self, mut recorder: Recorder) -> Result<Recorder> {
        for header in &self.header {
            let (name, value) = super::split(header, ':', "-H 'Name: value'")?;
            recorder = recorder.header(name, value);
        }
        let timeout = self
            .timeout
            .map(Duration::try_from_secs_f64)
            .transpose()
            .map_err(|_| Error::invalid("--timeout must be a number of seconds above 0"))?;
        let like = self.like.map(Cassette::open).transpose()?;
        Ok(recorder
            .apply(self.journey.then_some(true), Recorder::journey)
            .apply(self.assets.then_some(true), Recorder::assets)
            .apply(self.ucp.then_some(true), Recorder::ucp)
            .apply(self.agent_profile, Recorder::agent_profile)
            .apply(self.public_url, Recorder::public_url)
            .apply(self.pages, Recorder::pages)
            .apply(self.page, Recorder::page)
            .apply(self.exclude, Recorder::exclude)
            .apply(self.product, Recorder::product)
            .apply(self.feed, Recorder::feed)
            .apply(self.cart, Recorder::cart)
            .apply(self.checkout, Recorder::checkout)
            .apply(self.redact.iter().map(String::as_str), Recorder::redact)
            .apply(
                self.allow_host.iter().map(String::as_str),
                Recorder::allow_host,
            )
            .apply(timeout, Recorder::timeout)
            .apply(self.retries, Recorder::retries)
            .apply(self.concurrency, Recorder::concurrency)
            .apply(self.rate, Recorder::rate)
            .apply(self.ca_cert, Recorder::ca_cert)
            .apply(self.connect_to, Recorder::connect_to)
            .apply(self.proxy, Recorder::proxy)
            .apply(self.dns_server, Recorder::dns_server)
            .apply(self.label, Recorder::label)
            .apply(&like, Recorder::like))
    }
}
