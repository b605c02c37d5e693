//! What a site should score, and whether it does.

mod accepted;
mod assessment;
mod baseline;
mod baseline_file;
mod checks;
mod floors;
mod pages;
mod rules;

use std::collections::BTreeMap;

pub(crate) use self::accepted::Accepted;
pub use self::assessment::{Assessment, Expectation};
pub(crate) use self::baseline_file::{Baseline, Update};
use self::floors::Floors;
use crate::cassette::Cassette;
use crate::checks::rules::{Rules, is_rule_id};
use crate::diff::{self, Diff, Noise, Outcome};
use crate::error::Result;
use crate::report::{Grade, Level, State};
use crate::score::Judged;

/// Expectations that are judged without panicking. [`assert_site`](crate::assert_site) has the same methods.
///
/// ```
/// let cassette = sitetape::Cassette::open("cassettes/shop.cassette")?;
/// let assessment = sitetape::Expectations::new().ari_at_least(90).passes("llms-txt").assess(&cassette)?;
/// assert!(assessment.holds());
/// # Ok::<(), sitetape::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Expectations {
    floors: Floors,
    checks: Vec<(String, Outcome)>,
    accepted: BTreeMap<String, String>,
    baseline: Option<Cassette>,
    pub(crate) rules: Rules,
    allows_coverage_loss: bool,
    pub(crate) noise: Noise,
}

impl Expectations {
    /// Expects only that half of the applicable check weight can be decided.
    pub fn new() -> Self {
        Self::default()
    }

    /// The ARI-100 score is at least this.
    pub fn ari_at_least(mut self, score: u32) -> Self {
        self.floors.ari = Some(score);
        self
    }

    /// The readiness-v2 score is at least this.
    pub fn readiness_at_least(mut self, score: u32) -> Self {
        self.floors.readiness = Some(score);
        self
    }

    /// The ARI-100 grade is at least this.
    pub fn grade_at_least(mut self, grade: Grade) -> Self {
        self.floors.grade = Some(grade);
        self
    }

    /// The ARI-100 level is at least this.
    pub fn level_at_least(mut self, level: Level) -> Self {
        self.floors.level = Some(level);
        self
    }

    /// At least this share of the applicable check weight was decided, in percent. The default is 50.
    pub fn coverage_at_least(mut self, percent: u32) -> Self {
        self.floors.coverage = Some(percent);
        self
    }

    /// A check of either rubric passes. An inconclusive or skipped one doesn't.
    pub fn passes(self, check: &str) -> Self {
        self.check_is(check, State::Pass)
    }

    /// A check has this [`State`] or [`Status`](crate::report::Status). A journey step has its worst persona's.
    ///
    /// A site check has a state when some page has it, and none has another but not applicable.
    pub fn check_is(mut self, check: &str, outcome: impl Into<Outcome>) -> Self {
        self.checks.push((check.to_owned(), outcome.into()));
        self
    }

    /// Neither an expectation on this check nor its regression fails the assessment.
    ///
    /// A site check may be followed by a glob, to accept it on those pages alone: `page.indexable /drafts/**`.
    pub fn accept(mut self, check: &str, reason: &str) -> Self {
        self.accepted.insert(check.to_owned(), reason.to_owned());
        self
    }

    /// Every one of these rules passes. An inconclusive one doesn't.
    pub fn rules(mut self, rules: &Rules) -> Self {
        self.rules = self.rules.and(rules);
        self
    }

    /// No check has regressed since this recording.
    pub fn no_regression_from(self, baseline: Cassette) -> Self {
        Self {
            baseline: Some(baseline),
            ..self
        }
    }

    /// Checks that the baseline decided, and whose answers never came, give a warning and don't fail the assessment.
    pub fn allow_coverage_loss(self, is_allowed: bool) -> Self {
        Self {
            allows_coverage_loss: is_allowed,
            ..self
        }
    }

    /// More that counts as noise in the comparison with the baseline.
    pub fn ignoring(self, noise: Noise) -> Self {
        Self { noise, ..self }
    }

    /// Judges a cassette. It fails only if that can't be done, as with a mistyped check id.
    pub fn assess(&self, cassette: &Cassette) -> Result<Assessment> {
        let accepted = Accepted::parse(&self.accepted, &self.rules)?;
        let judged = Judged::replay(cassette).with_rules(&self.rules);
        let report = judged.report()?.accepting(&self.accepted);
        let diff = self
            .baseline
            .as_ref()
            .map(|baseline| {
                diff::compare(
                    &Judged::replay(baseline).with_rules(&self.rules),
                    &judged,
                    &self.noise,
                )
            })
            .transpose()?;
        let mut results = self.floors.assess(&report);
        for (id, expected) in self.checks.iter().filter(|(id, _)| !is_rule_id(id)) {
            results.push(checks::assess(&report, id, *expected, &accepted)?);
        }
        results.extend(rules::assess(
            &judged,
            &report.rules,
            &self.checks,
            &accepted,
        )?);
        if let Some(diff) = &diff {
            if !self.allows_coverage_loss {
                results.extend(baseline::of_lost_coverage(diff, &accepted));
            }
            results.push(baseline::of_regressions(diff, &accepted));
        }
        let regressions = diff.iter().flat_map(Diff::regressions);
        let open = regressions.filter(|moved| accepted.reason(moved.id, &moved.urls).is_none());
        Ok(Assessment {
            url: report.ari.url.clone(),
            results,
            open_regressions: open.cloned().collect(),
            diff,
            report,
        })
    }
}
