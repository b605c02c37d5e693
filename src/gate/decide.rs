//! The one place where a diff passes, fails, or can't tell.

use super::accepted::Accepted;
use super::assessment::Expectation;
use super::policy::Policy;
use crate::diff::{Diff, Doubt, DoubtReason, Move, PageCounts};
use crate::error::Result;
use crate::formats::prose::list;
use crate::report::Decision;

/// What the gate makes of a diff.
pub(crate) struct Comparison<'a> {
    pub decision: Decision,
    /// The moves that fail it.
    failing: Vec<&'a Move>,
    /// For the moves that would and are accepted: each one's check, with the team's reason.
    pub accepted: Vec<String>,
    /// Why nobody can say that the site is no worse, as unmet expectations.
    pub doubts: Vec<Expectation>,
    pub pages: PageCounts,
}

impl Policy {
    /// `diff` is from this policy. It fails only if an acceptance is mistyped.
    pub fn decide<'a>(&self, diff: &'a Diff) -> Result<Comparison<'a>> {
        let acceptances = Accepted::parse(&self.accept, &self.rules)?;
        let fail_on = self.fail_on.unwrap_or_default();
        let failing = Vec::from_iter(diff.moves.iter().filter(|moved| moved.fails_gate));
        let excuse = |moved: &Move| {
            let reason = acceptances.reason(&moved.id, &moved.urls)?;
            fail_on
                .counts(moved)
                .then(|| format!("{}: {reason}", moved.id))
        };
        let mut accepted = Vec::from_iter(diff.moves.iter().filter_map(excuse));
        accepted.dedup();
        let doubts = if self.allows_coverage_loss {
            Vec::new()
        } else {
            doubts(diff, &acceptances)
        };
        let decision = if !failing.is_empty() {
            Decision::Failed
        } else if !doubts.is_empty() {
            Decision::Undecided
        } else {
            Decision::Passed
        };
        Ok(Comparison {
            decision,
            failing,
            accepted,
            doubts,
            pages: diff.pages,
        })
    }
}

/// Each reason why the diff can't tell. Any of them also keeps the recording from becoming the baseline.
pub(super) fn doubts(diff: &Diff, accepted: &Accepted<'_>) -> Vec<Expectation> {
    let unmet = |doubt: &Doubt| {
        let found = match doubt.reason {
            DoubtReason::SiteNotShown => "that neither recording shows the site",
            DoubtReason::OtherSite => "a baseline of another site",
            DoubtReason::MissingCredential => "a missing credential",
            DoubtReason::PagesNotAsked => "pages that were not asked for again",
            DoubtReason::CutByDefaultLimit => "pages beyond the default limit",
        };
        Expectation::undecided(
            "a look at the whole site",
            found,
            vec![doubt.message.clone()],
        )
    };
    diff.doubts
        .iter()
        .map(unmet)
        .chain(lost_coverage(diff, accepted))
        .collect()
}

fn lost_coverage(diff: &Diff, accepted: &Accepted<'_>) -> Option<Expectation> {
    let lost: Vec<&str> = (diff.lost_coverage.iter().map(|id| &**id))
        .filter(|id| accepted.reason::<&str>(id, &[]).is_none())
        .collect();
    if lost.is_empty() {
        return None;
    }
    let first = diff.moves.iter().find(|moved| lost.contains(&&*moved.id));
    let example = first.map(|moved| {
        format!(
            "{} ({}): {}.",
            moved.caption.title, moved.id, moved.evidence
        )
    });
    let advice = "Record again, with a lower --rate if a limiter is at work. --allow-coverage-loss makes this a warning.";
    Some(Expectation::undecided(
        "no coverage lost since the baseline",
        format!("no readable answers for {}", lost.join(", ")),
        example.into_iter().chain([advice.to_owned()]).collect(),
    ))
}

impl Comparison<'_> {
    /// The doubts, and last the expectation that nothing regressed.
    pub(super) fn expectations(&self) -> Vec<Expectation> {
        let mut ids: Vec<&str> = self.failing.iter().map(|moved| &*moved.id).collect();
        ids.dedup();
        let no_regression = if ids.is_empty() {
            Expectation {
                accepted: (!self.accepted.is_empty()).then(|| self.accepted.join("; ")),
                ..Expectation::no_regression(format!("none, with {}", self.pages))
            }
        } else {
            let advice = "If the change is meant, update the baseline: run again with --update, or in a test with SITETAPE_UPDATE=1.";
            Expectation {
                met: false,
                details: vec![advice.to_owned()],
                ..Expectation::no_regression(list(ids))
            }
        };
        self.doubts.iter().cloned().chain([no_regression]).collect()
    }
}
