//! How a site did against its expectations.

use super::alerts::Alerts;
use super::policy::Policy;
use crate::diff::{Diff, Move, Outcome};
use crate::error::Result;
use crate::report::{Decision, Report, State, Status};

/// How a site did against each expectation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Assessment {
    /// The site.
    pub url: String,
    /// Whether it passed, failed, or was not seen well enough to tell.
    pub result: Decision,
    /// One for each expectation.
    pub results: Vec<Expectation>,
    /// The comparison with the baseline, if there is one.
    pub diff: Option<Diff>,
    /// With `check --history`: each error, as new, still there or resolved.
    pub alerts: Option<Alerts>,
    /// The scores that it judged, so that JUnit can list every check. A site that couldn't be recorded has none.
    pub(crate) report: Option<Report>,
}

/// One expectation, and how it came out.
#[derive(Clone, Debug, PartialEq)]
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
    pub(crate) is_undecided: bool,
    /// It sums up the regressions from the baseline.
    pub(crate) is_comparison: bool,
    /// What `name` and `found` say, if it is about one check.
    pub(crate) check: Option<ExpectedState>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ExpectedState {
    pub id: String,
    pub title: &'static str,
    pub expected: Outcome,
    pub found: Outcome,
}

impl ExpectedState {
    /// `accepted` and `details` are for the case that it is not met.
    pub(super) fn assess(self, accepted: Option<&str>, details: Vec<String>) -> Expectation {
        let is_met = self.found == self.expected;
        Expectation {
            name: format!("{} is {}", self.id, self.expected),
            met: is_met || accepted.is_some(),
            found: self.found.to_string(),
            accepted: accepted.filter(|_| !is_met).map(str::to_owned),
            details: if is_met { Vec::new() } else { details },
            is_undecided: [State::Inconclusive.into(), Status::Skipped.into()]
                .contains(&self.found),
            is_comparison: false,
            check: Some(self),
        }
    }
}

impl Expectation {
    pub(crate) fn met(name: impl Into<String>, found: impl Into<String>) -> Self {
        Self {
            met: true,
            ..Self::failed(name, found, Vec::new())
        }
    }

    pub(crate) fn failed(
        name: impl Into<String>,
        found: impl Into<String>,
        details: Vec<String>,
    ) -> Self {
        Self {
            name: name.into(),
            met: false,
            found: found.into(),
            accepted: None,
            details,
            is_undecided: false,
            is_comparison: false,
            check: None,
        }
    }

    /// The expectation that nothing regressed, as met.
    pub(super) fn no_regression(found: impl Into<String>) -> Self {
        Self {
            is_comparison: true,
            ..Self::met("no regression from the baseline", found)
        }
    }

    pub(crate) fn undecided(name: &str, found: impl Into<String>, details: Vec<String>) -> Self {
        Self {
            is_undecided: true,
            ..Self::failed(name, found, details)
        }
    }
}

impl Assessment {
    /// Whether every expectation is met.
    pub fn holds(&self) -> bool {
        self.result == Decision::Passed
    }

    /// Whether too little was seen to tell: answers that the baseline had never came, or there was nothing to hold
    /// the site to. It may be no worse, but nobody can say so. The command line then exits with 2.
    pub fn is_undecided(&self) -> bool {
        self.result == Decision::Undecided
    }

    /// What is asked of a recording by itself must be shown to hold, so an inconclusive check fails it.
    pub(super) fn of(report: Report, results: Vec<Expectation>) -> Self {
        let holds = results.iter().all(|result| result.met);
        Self {
            url: report.ari.url.clone(),
            result: if holds {
                Decision::Passed
            } else {
                Decision::Failed
            },
            results,
            diff: None,
            alerts: None,
            report: Some(report),
        }
    }

    /// Stands for a site that met an error, among others that were assessed. The error itself stays out of
    /// reports, since a CI system masks secrets only in its log.
    pub(crate) fn of_error(site: &str) -> Self {
        let found = "an error, which is on standard error";
        Self::unrecorded(
            site,
            Expectation::undecided("a recording", found, Vec::new()),
        )
    }

    /// Stands for a site that gave no recording to judge.
    pub(crate) fn unrecorded(site: &str, unmet: Expectation) -> Self {
        let empty = Self {
            url: site.to_owned(),
            result: Decision::Undecided,
            results: Vec::new(),
            diff: None,
            alerts: None,
            report: None,
        };
        empty.with(unmet)
    }

    /// The moves that fail it.
    pub(crate) fn failing_moves(&self) -> impl Iterator<Item = &Move> {
        let moves = self.diff.iter().flat_map(|diff| &diff.moves);
        moves.filter(|moved| moved.fails_gate)
    }

    /// Adds what a comparison showed. If that can't tell, it also explains the other checks that are undecided.
    pub(crate) fn with(mut self, comparison: Expectation) -> Self {
        let has_failed = |result: &Expectation| !result.met && !result.is_undecided;
        let is_met = comparison.met;
        self.results.push(comparison);
        if self.results.iter().any(has_failed) {
            self.result = Decision::Failed;
        } else if !is_met {
            self.result = Decision::Undecided;
        }
        self
    }

    pub(super) fn with_comparison(mut self, diff: Option<Diff>, policy: &Policy) -> Result<Self> {
        if let Some(diff) = &diff {
            let comparison = policy.decide(diff)?;
            self = comparison.expectations().into_iter().fold(self, Self::with);
        }
        Ok(Self { diff, ..self })
    }
}
