//! What `assert` and `check` print.

use schemars::JsonSchema;
use serde::Serialize;

use super::serialize_through_views;
use crate::diff::Diff;
use crate::gate::{self, Alerts};
use crate::report::Decision;

/// How a site did against each expectation.
#[derive(Serialize, JsonSchema)]
#[serde(remote = "gate::Assessment", rename_all = "camelCase")]
struct Assessment {
    /// The site.
    url: String,
    /// Whether it passed, failed, or was not seen well enough to tell.
    result: Decision,
    /// One for each expectation.
    results: Vec<gate::Expectation>,
    /// The comparison with the baseline, if there is one.
    diff: Option<Diff>,
    /// With `check --history`: each error, as new, still there or resolved.
    #[serde(skip_serializing_if = "Option::is_none")]
    alerts: Option<Alerts>,
}

/// One expectation, and how it came out.
#[derive(Serialize, JsonSchema)]
#[serde(remote = "gate::Expectation", rename_all = "camelCase")]
struct Expectation {
    /// What was expected, such as `ARI-100 at least 85`.
    name: String,
    /// Whether it holds, or is accepted.
    met: bool,
    /// What was found.
    found: String,
    /// Why its failure is accepted, if it is.
    accepted: Option<String>,
    /// For one that is not met: the evidence, and what to do.
    details: Vec<String>,
}

serialize_through_views!(gate: Assessment, Expectation);
