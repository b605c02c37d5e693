//! How a site did against its expectations.

use schemars::JsonSchema;
use serde::Serialize;

use crate::diff::{Diff, Move, Outcome};
use crate::report::Report;

/// How a site did against each expectation.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Assessment {
    /// The site.
    pub url: String,
    /// One for each expectation.
    pub results: Vec<Expectation>,
    /// The comparison with the baseline, if there is one.
    pub diff: Option<Diff>,
    /// The scores that it judged, so that JUnit can list every check.
    #[serde(skip)]
    pub(crate) report: Report,
    /// The regressions that nobody has accepted.
    #[serde(skip)]
    pub(crate) open_regressions: Vec<Move>,
}

/// One expectation, and how it came out.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Expectation {
    /// What was expected, such as `ARI-100 at least 85`.
    pub name: String,
    /// Whether it holds, or is accepted.
    pub met: bool,
    /// What was found.
    pub found: String,
    /// Why its failure is accepted, if it is.
    pub accepted: Option<String>,
    /// For one that is not met: the evidence, and what to do.
    pub details: Vec<String>,
    /// It is not met for want of evidence, and not for what the site did.
    #[serde(skip)]
    pub(crate) is_undecided: bool,
    /// What `name` and `found` say, if it is about one check.
    #[serde(skip)]
    pub(crate) check: Option<ExpectedState>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ExpectedState {
    pub id: String,
    pub title: &'static str,
    pub expected: Outcome,
    pub found: Outcome,
}

impl Assessment {
    /// Whether every expectation is met.
    pub fn holds(&self) -> bool {
        self.results.iter().all(|result| result.met)
    }

    /// Whether it fails only because answers that the baseline had never came. The site may be no worse, but nobody
    /// can say so. The command line then exits with 2.
    pub fn is_undecided(&self) -> bool {
        let has_lost_coverage = self
            .diff
            .as_ref()
            .is_some_and(|diff| !diff.lost_coverage.is_empty());
        has_lost_coverage
            && !self.holds()
            && self
                .results
                .iter()
                .all(|result| result.met || result.is_undecided)
    }
}
