//! What is wrong on a watched site, set against the run before.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The errors of `check --history`, by whether the run before had them too.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Alerts {
    /// Errors that the run before didn't have.
    pub new: Vec<Alert>,
    /// Errors that both runs have.
    pub still: Vec<Alert>,
    /// Errors of the run before that are gone.
    pub resolved: Vec<Alert>,
}

/// One error on a watched site. Its text may be the site's own, so escape it before showing it.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Alert {
    /// The check's id, `outage` when the site is down, or the name of another expectation.
    pub check: String,
    /// The page, unless the error is about the site as a whole.
    pub page: Option<String>,
    /// What is wrong.
    pub message: String,
}
