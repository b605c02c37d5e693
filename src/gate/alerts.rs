//! What is wrong on a watched site, set against the run before.

use std::collections::HashSet;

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

impl Alert {
    /// A message may hold a count or a time, so it doesn't make an error another one.
    fn identity(&self) -> (String, Option<String>) {
        (self.check.clone(), self.page.clone())
    }
}

impl Alerts {
    /// `is_unseen` tells an earlier error that this run couldn't look for.
    pub(crate) fn between(
        earlier: Vec<Alert>,
        now: Vec<Alert>,
        is_unseen: impl Fn(&Alert) -> bool,
    ) -> Self {
        let known: HashSet<_> = earlier.iter().map(Alert::identity).collect();
        let mut seen = HashSet::new();
        let current = now
            .into_iter()
            .filter(|error| seen.insert(error.identity()));
        let (mut still, new): (Vec<_>, Vec<_>) =
            current.partition(|error| known.contains(&error.identity()));
        let gone = earlier
            .into_iter()
            .filter(|error| !seen.contains(&error.identity()));
        let (unseen, resolved): (Vec<_>, Vec<_>) = gone.partition(is_unseen);
        still.extend(unseen);
        Self {
            new,
            still,
            resolved,
        }
    }
}
