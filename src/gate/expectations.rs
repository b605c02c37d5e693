//! What a site should score, and whether it does.

use super::accepted::Accepted;
use super::assessment::{Assessment, Expectation};
use super::options::AssertOptions;
use super::policy::{FailOn, Policy};
use super::{checks, rules};
use crate::cassette::Cassette;
use crate::checks::rules::{Rules, is_rule_id};
use crate::diff::{Diff, Noise, Outcome};
use crate::error::Result;
use crate::record::options::syntax::{merged, split};
use crate::report::{CheckInfo, Grade, Level, Rubric, State};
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
    options: AssertOptions,
    baseline: Option<Cassette>,
    pub(crate) policy: Policy,
}

impl Expectations {
    /// Expects nothing yet. An assessment with no baseline and no other expectation is undecided.
    pub fn new() -> Self {
        Self::default()
    }

    /// All but the baseline, of which the options have only the path.
    pub(crate) fn of(mut policy: Policy, mut options: AssertOptions) -> Self {
        options.baseline = None;
        policy.allows_coverage_loss = std::mem::take(&mut options.allow_coverage_loss);
        policy.fail_on = options.fail_on.take().or(policy.fail_on);
        Self {
            options,
            baseline: None,
            policy,
        }
    }

    /// These with what a command or a test adds. It fails on a mistyped check or state.
    pub(crate) fn and(mut self, more: &Self) -> Result<Self> {
        self.options = merged(&self.options, &more.options)?;
        self.expected_states()?;
        self.policy.accept.extend(more.policy.accept.clone());
        self.policy.allows_coverage_loss |= more.policy.allows_coverage_loss;
        self.policy.fail_on = more.policy.fail_on.or(self.policy.fail_on);
        Ok(self
            .rules(&more.policy.rules)
            .ignoring(more.policy.noise.clone()))
    }

    /// The ARI-100 score is at least this.
    pub fn ari_at_least(mut self, score: u32) -> Self {
        self.options.min_ari = Some(score);
        self
    }

    /// The readiness-v2 score is at least this.
    pub fn readiness_at_least(mut self, score: u32) -> Self {
        self.options.min_readiness = Some(score);
        self
    }

    /// The ARI-100 grade is at least this.
    pub fn grade_at_least(mut self, grade: Grade) -> Self {
        self.options.min_grade = Some(grade);
        self
    }

    /// The ARI-100 level is at least this.
    pub fn level_at_least(mut self, level: Level) -> Self {
        self.options.min_level = Some(level);
        self
    }

    /// At least this share of the applicable check weight was decided, in percent. The default is 50.
    pub fn coverage_at_least(mut self, percent: u32) -> Self {
        self.options.min_coverage = Some(percent);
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
        let outcome = outcome.into();
        self.options.expect.push(format!("{check}={outcome}"));
        self
    }

    /// Neither an expectation on this check nor its regression fails the assessment.
    ///
    /// A site check may be followed by a glob, to accept it on those pages alone: `page.indexable /drafts/**`.
    pub fn accept(mut self, check: &str, reason: &str) -> Self {
        self.policy
            .accept
            .insert(check.to_owned(), reason.to_owned());
        self
    }

    /// Every one of these rules passes. An inconclusive one doesn't.
    pub fn rules(mut self, rules: &Rules) -> Self {
        self.policy.rules = self.policy.rules.and(rules);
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
    pub fn allow_coverage_loss(mut self, is_allowed: bool) -> Self {
        self.policy.allows_coverage_loss = is_allowed;
        self
    }

    /// A regression that would only warn, such as a lost `alt` text, fails too.
    pub fn fail_on_warnings(mut self, fails: bool) -> Self {
        self.policy.fail_on = fails.then_some(FailOn::Warning);
        self
    }

    /// More that counts as noise in the comparison with the baseline.
    pub fn ignoring(mut self, noise: Noise) -> Self {
        self.policy.noise = self.policy.noise.and(&noise);
        self
    }

    /// Judges a cassette. It fails only if that can't be done, as with a mistyped check id.
    pub fn assess(&self, cassette: &Cassette) -> Result<Assessment> {
        let judged = self.policy.judge(cassette);
        // The comparison comes first, since it judges both sides' pages at little more than the cost of one.
        let diff = self.compare(self.baseline.as_ref(), &judged)?;
        let stated = self.assess_stated(&judged)?;
        if self.baseline.is_none() && self.states_nothing() {
            let advice = "Run `sitetape init`, or give --baseline, --min-ari or --expect.";
            return Ok(stated.with(Expectation::undecided(
                "a baseline or another expectation",
                "none, so nothing was checked",
                vec![advice.to_owned()],
            )));
        }
        stated.with_comparison(diff, &self.policy)
    }

    fn states_nothing(&self) -> bool {
        self.options == AssertOptions::default() && self.policy.rules.iter().next().is_none()
    }

    /// A state goes by its name, so that `State::Pass` also fits a readiness check.
    fn expected_states(&self) -> Result<Vec<(String, Outcome)>> {
        let parse = |pair: &String| {
            let (check, state) = split(pair, '=', "--expect llms-txt=pass")?;
            let outcome =
                if is_rule_id(check) || CheckInfo::find(check)?.rubric != Rubric::Readiness {
                    state.parse().map(Outcome::State)
                } else {
                    state.parse().map(Outcome::Status)
                };
            Ok((
                check.to_owned(),
                outcome.map_err(|error| error.about(check))?,
            ))
        };
        self.options.expect.iter().map(parse).collect()
    }

    pub(super) fn compare(&self, old: Option<&Cassette>, new: &Judged) -> Result<Option<Diff>> {
        old.map(|old| self.policy.compare(&new.counterpart(old), new))
            .transpose()
    }

    /// All but the comparison with the baseline.
    pub(super) fn assess_stated(&self, judged: &Judged) -> Result<Assessment> {
        let accepted = Accepted::parse(&self.policy.accept, &self.policy.rules)?;
        let report = self.policy.report(judged)?;
        let mut results = self.options.assess_floors(judged, &report);
        let states = self.expected_states()?;
        for (id, expected) in states.iter().filter(|(id, _)| !is_rule_id(id)) {
            results.push(checks::assess(&report, id, *expected, &accepted));
        }
        results.extend(rules::assess(judged, &report.rules, &states, &accepted)?);
        Ok(Assessment::of(report, results))
    }
}
