//! The results of the site checks, on every recorded page.

use std::collections::BTreeMap;
use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::{CheckId, FaultItem, Source, State};
use crate::cassette::Exchange;
use crate::site::Parsed;

/// The site's pages and templates, and the checks on them. They earn no points.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SiteReport {
    /// How many pages the recording found, with those that it recorded. A dead link or a redirect is none.
    pub found: usize,
    /// How many it recorded.
    pub recorded: usize,
    /// The patterns of the calendars, facets and other endless spaces where the crawl stopped.
    pub endless: Vec<String>,
    /// The templates, in the order of their ids.
    pub templates: Vec<TemplateReport>,
    /// The recorded pages, dead links and redirects, in the order of their paths.
    pub pages: Vec<PageReport>,
    /// One row for each check, template and state that was met.
    pub checks: Vec<SiteCheck>,
}

/// The pages whose URLs share a pattern.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TemplateReport {
    /// The pattern, such as `/docs/*`.
    pub id: String,
    /// How many of its pages were found.
    pub found: usize,
    /// How many were recorded.
    pub recorded: usize,
}

/// One recorded page.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PageReport {
    /// The URL that was asked for.
    pub url: String,
    /// Its template's id.
    pub template: String,
    /// Each check's state. A page that redirects to another recorded page has `page.served` alone.
    /// Pages with the same states share one map.
    pub checks: Arc<BTreeMap<CheckId, State>>,
    /// What it serves, to be read if an output asks.
    pub(crate) response: Option<Arc<Exchange>>,
}

/// The response is left out, since it holds timings that say nothing about the result.
impl PartialEq for PageReport {
    fn eq(&self, other: &Self) -> bool {
        self.url == other.url && self.template == other.template && self.checks == other.checks
    }
}

/// The pages of one template that have one state on one check.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SiteCheck {
    /// The check's permanent name.
    pub id: CheckId,
    /// Null for a check that is judged once for the site.
    pub template: Option<String>,
    /// The state.
    pub result: State,
    /// How many pages have it. It is 0 for a check that is judged once for the site.
    pub pages: usize,
    /// Why the first of them has it, in one sentence.
    pub evidence: String,
    /// What the check read on that page.
    pub sources: Vec<Source>,
    /// What is at fault on these pages, such as each dead link, with the first place that has it. Up to 500.
    pub items: Vec<FaultItem>,
    /// The pages that have it, if it is a fault.
    pub(crate) faulty_urls: Vec<Arc<str>>,
    /// What was found on each of those, in their order.
    pub(crate) findings: Vec<PageFinding>,
}

/// What a check found on one page. Quoting decodes the page, so that waits until an output asks.
#[derive(Clone)]
pub(crate) struct PageFinding(pub Arc<dyn Quotable>);

pub(crate) trait Quotable: Send + Sync + RefUnwindSafe {
    fn evidence(&self) -> &str;
    /// The first place that it read.
    fn source(&self, parsed: &Parsed) -> Option<Source>;
    /// How many items are at fault.
    fn item_count(&self) -> usize;
    fn items(&self, most: usize, parsed: &Parsed) -> Vec<FaultItem>;
}

impl fmt::Debug for PageFinding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.evidence())
    }
}

impl PartialEq for PageFinding {
    fn eq(&self, other: &Self) -> bool {
        self.0.evidence() == other.0.evidence()
    }
}
