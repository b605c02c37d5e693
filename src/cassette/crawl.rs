//! The list of a recording's pages. Scoring reads it, so every release finds the same pages in a cassette.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::Url;

use super::is_default;
use crate::error::Error;

/// No crawl records more.
pub(crate) const MAX_PAGES: usize = 50_000;

/// How many pages to record beyond the rubrics' sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PageLimit {
    /// Every page that is found, up to 50,000.
    All,
    /// A sample of this many. With 0, only the rubrics' sample is recorded.
    Count(usize),
}

impl From<usize> for PageLimit {
    fn from(count: usize) -> Self {
        Self::Count(count)
    }
}

impl FromStr for PageLimit {
    type Err = Error;

    /// Reads `all` or a number.
    fn from_str(text: &str) -> Result<Self, Error> {
        match text.trim().parse() {
            Ok(count @ ..=MAX_PAGES) => Ok(Self::Count(count)),
            _ if text.trim().eq_ignore_ascii_case("all") => Ok(Self::All),
            _ => Err(Error::invalid(format!(
                "{text:?} is no number of pages; use 0 to {MAX_PAGES}, or all"
            ))),
        }
    }
}

impl fmt::Display for PageLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("all"),
            Self::Count(count) => count.fmt(f),
        }
    }
}

/// Who set the limit on pages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LimitSource {
    User,
    Default,
}

/// What the user asked of the crawl.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct CrawlOptions {
    pub limit: PageLimit,
    /// `None` when the cassette doesn't say.
    #[serde(default, skip_serializing_if = "is_default")]
    pub limit_source: Option<LimitSource>,
    /// Paths that are always recorded.
    #[serde(default)]
    pub named: Vec<String>,
    /// Patterns of paths that are never asked for.
    #[serde(default)]
    pub excluded: Vec<String>,
}

impl CrawlOptions {
    /// Whether a part of the site is all that the user wants. A default limit is only a ceiling.
    pub fn is_sample(&self) -> bool {
        self.limit != PageLimit::All && self.limit_source != Some(LimitSource::Default)
    }
}

/// What the crawl was asked for, and what it found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct CrawlRecord {
    #[serde(flatten)]
    pub options: CrawlOptions,
    /// The pages that were asked for, with home and the rubrics' sample, in order.
    pub pages: Vec<Url>,
    /// The paths of those that were found and not asked for, in order.
    #[serde(default)]
    pub unrecorded: Vec<String>,
    /// The patterns of the endless spaces that were cut short.
    #[serde(default)]
    pub endless: Vec<String>,
    /// How many pages were found, and not asked for because robots.txt forbids it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub closed_by_robots: usize,
    /// The parameters in which the site's links carry a session id.
    #[serde(default, skip_serializing_if = "is_default")]
    pub session_parameters: BTreeSet<String>,
    /// See [`Self::is_whole`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub whole: bool,
}

impl CrawlRecord {
    /// The record of a recording that went no further than these pages.
    #[cfg(feature = "record")]
    pub fn of_pages(options: CrawlOptions, pages: Vec<Url>) -> Self {
        Self {
            options,
            pages,
            unrecorded: Vec::new(),
            endless: Vec::new(),
            closed_by_robots: 0,
            session_parameters: BTreeSet::new(),
            whole: false,
        }
    }

    /// Whether the user chose no limit, and the default one left pages unrecorded.
    pub fn is_cut_by_default_limit(&self) -> bool {
        self.options.limit_source == Some(LimitSource::Default) && !self.unrecorded.is_empty()
    }

    /// Whether it has a folder's every page, or every page that a crawl could find. A page that it lacks is then gone
    /// from the site, unless `options.excluded` covers it.
    pub fn is_whole(&self) -> bool {
        self.whole
    }

    /// Changes every address in it, as redacting it or moving it to another origin does.
    pub fn rewrite(&mut self, url: impl Fn(&Url) -> Url, text: impl Fn(&str) -> String) {
        for page in &mut self.pages {
            *page = url(page);
        }
        let CrawlOptions {
            named, excluded, ..
        } = &mut self.options;
        for path in [named, excluded, &mut self.unrecorded, &mut self.endless]
            .into_iter()
            .flatten()
        {
            *path = text(path);
        }
    }
}
