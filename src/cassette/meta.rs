//! What a cassette holds besides HTTP: its clock, its options, DNS answers and verdicts.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{CrawlRecord, is_default};
use crate::error::Error;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Meta {
    pub recorded_at: Timestamp,
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: Option<String>,
    pub options: Options,
    /// The list of pages. Format 1 and imports have none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub crawl: Option<Arc<CrawlRecord>>,
    /// The format that it was imported from. A browser's request then stands for the scanner's too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub imported_from: Option<String>,
    /// The local edits that make it differ from what the site sent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub edits: Vec<String>,
    /// If the edits lead a search form to an answer that is unknown: the half points that `site-search` had before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub search_before_edits: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub verdicts: BTreeMap<Persona, StoredVerdict>,
    /// The version of the finder of secrets that it has been through.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scrubbed: u32,
}

impl Meta {
    /// It is copied first if a clone shares it.
    pub fn crawl_mut(&mut self) -> Option<&mut CrawlRecord> {
        self.crawl.as_mut().map(Arc::make_mut)
    }

    pub fn new(options: Options, recorded_at: Timestamp) -> Self {
        Self {
            recorded_at,
            label: None,
            options,
            crawl: None,
            imported_from: None,
            edits: Vec::new(),
            search_before_edits: None,
            verdicts: BTreeMap::new(),
            scrubbed: super::secrets::FINDER_VERSION,
        }
    }
}

/// The options that steered the probe, or that explain what it got.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Options {
    /// Where the scan starts, under the site's public name.
    pub url: Url,
    /// The preview that stood in for it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub preview: Option<Url>,
    /// The built folder that stood in for it, so that a report can point at its files.
    #[serde(default, skip_serializing_if = "is_default")]
    pub folder: Option<String>,
    #[serde(rename = "venue")]
    pub environment: Environment,
    #[serde(default, skip_serializing_if = "is_default")]
    pub journey: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub assets: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ucp: Option<UcpOptions>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub products: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub feed: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cart: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub checkout: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub allow_hosts: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub header_names: Vec<String>,
    /// How many texts `--redact` named.
    #[serde(default, skip_serializing_if = "is_default")]
    pub redactions: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub timeout_ms: Option<u64>,
    /// How often a failure could be asked again. An import and a cassette of format 1 have no tries.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retries: Option<u8>,
    /// The pages that an earlier recording sampled.
    #[serde(default, skip_serializing_if = "is_default")]
    pub like: Option<Sample>,
}

impl Options {
    pub fn new(url: Url, environment: Environment) -> Self {
        Self {
            url,
            preview: None,
            folder: None,
            environment,
            journey: false,
            assets: false,
            ucp: None,
            products: Vec::new(),
            feed: None,
            cart: None,
            checkout: None,
            allow_hosts: Vec::new(),
            header_names: Vec::new(),
            redactions: 0,
            timeout_ms: None,
            retries: None,
            like: None,
        }
    }
}

/// How the `protocol` persona shops.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct UcpOptions {
    /// `None` when the recorder served the profile itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub agent_profile: Option<Url>,
    #[serde(skip)]
    pub run: UcpRun,
}

/// What is new in each live recording. It shapes headers and bodies alone, so a replay does without it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct UcpRun {
    /// Where the recorder serves the agent's profile.
    pub profile_origin: Option<String>,
    /// Request ids and idempotency keys are derived from it.
    pub seed: u128,
}

/// How much the thing that was recorded says about production.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Environment {
    Deployed,
    /// A local server over plain HTTP: it says nothing about HTTPS or DNS.
    Local,
    /// Built files: they say nothing about what a server decides.
    Folder,
}

/// Sampled pages, as paths with their queries.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub inner: Vec<String>,
    pub products: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct DnsQuestion {
    pub name: String,
    #[serde(rename = "type")]
    pub record_type: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum DnsAnswer {
    /// In presentation form, sorted. Empty when the name has none.
    Records(Vec<String>),
    Failure(String),
}

/// Who walks the shopping journey.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Persona {
    /// The static checks. It walks no journey.
    Scanner,
    /// A desktop browser without scripts.
    Browser,
    /// A user-triggered AI fetcher.
    Assistant,
    /// An agent that shops through the site's UCP service.
    Protocol,
}

impl Persona {
    pub(crate) const ALL: [Self; 4] = [
        Self::Scanner,
        Self::Browser,
        Self::Assistant,
        Self::Protocol,
    ];
    /// Those that walk a journey, and can be given a verdict.
    pub(crate) const WALKERS: [Self; 3] = [Self::Browser, Self::Assistant, Self::Protocol];
    /// Those that walk the storefront.
    pub(crate) const SHOPPERS: [Self; 2] = [Self::Browser, Self::Assistant];
}

impl fmt::Display for Persona {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Scanner => "scanner",
            Self::Browser => "browser",
            Self::Assistant => "assistant",
            Self::Protocol => "protocol",
        })
    }
}

impl FromStr for Persona {
    type Err = Error;

    /// Reads the name of a persona that walks the journey.
    fn from_str(text: &str) -> Result<Self, Error> {
        let named = Self::WALKERS
            .into_iter()
            .find(|persona| persona.to_string().eq_ignore_ascii_case(text));
        named.ok_or_else(|| {
            Error::invalid(format!(
                "{text:?} walks no journey; use browser, assistant or protocol"
            ))
        })
    }
}

/// A model's judgement of whether a persona's journey reached its goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum JourneyVerdict {
    /// Changes nothing.
    Achieved,
    /// Caps each of the persona's passing stages at 75.
    Partial,
    /// Caps each of the persona's passing stages at 50, and makes it a warning.
    NotAchieved,
}

impl fmt::Display for JourneyVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Achieved => "achieved",
            Self::Partial => "partial",
            Self::NotAchieved => "not_achieved",
        })
    }
}

impl FromStr for JourneyVerdict {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.replace('-', "_");
        let named = [Self::Achieved, Self::Partial, Self::NotAchieved]
            .into_iter()
            .find(|verdict| verdict.to_string() == name);
        named.ok_or_else(|| {
            Error::invalid(format!(
                "{text:?} is no verdict; use achieved, partial or not-achieved"
            ))
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct StoredVerdict {
    pub verdict: JourneyVerdict,
    pub reason: Option<String>,
    pub model: Option<String>,
}
