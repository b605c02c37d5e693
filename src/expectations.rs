//! What a site should score, and whether it does.

mod accepted;
mod pages;
mod rules;

use std::collections::BTreeMap;
use std::fmt::Display;

use schemars::JsonSchema;
use serde::Serialize;

use self::accepted::Accepted;
use crate::advice::readiness_fixes;
use crate::cassette::Cassette;
use crate::diff::{self, Diff, Noise, Outcome};
use crate::error::{Error, Result};
use crate::formats::prose::list;
use crate::report::{CheckInfo, Grade, Level, Report, Rubric, State, Status};
use crate::rules::{Rules, is_rule_id};
use crate::score::Judged;

const DEFAULT_MIN_COVERAGE: u32 = 50;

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
    ari: Option<u32>,
    readiness: Option<u32>,
    grade: Option<Grade>,
    level: Option<Level>,
    coverage: Option<u32>,
    checks: Vec<(String, Outcome)>,
    accepted: BTreeMap<String, String>,
    baseline: Option<Cassette>,
    pub(crate) rules: Rules,
    allows_coverage_loss: bool,
    pub(crate) noise: Noise,
}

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

impl Expectations {
    /// Expects only that half of the applicable check weight can be decided.
    pub fn new() -> Self {
        Self::default()
    }

    /// The ARI-100 score is at least this.
    pub fn ari_at_least(self, score: u32) -> Self {
        Self {
            ari: Some(score),
            ..self
        }
    }

    /// The readiness-v2 score is at least this.
    pub fn readiness_at_least(self, score: u32) -> Self {
        Self {
            readiness: Some(score),
            ..self
        }
    }

    /// The ARI-100 grade is at least this.
    pub fn grade_at_least(self, grade: Grade) -> Self {
        Self {
            grade: Some(grade),
            ..self
        }
    }

    /// The ARI-100 level is at least this.
    pub fn level_at_least(self, level: Level) -> Self {
        Self {
            level: Some(level),
            ..self
        }
    }

    /// At least this share of the applicable check weight was decided, in percent. The default is 50.
    pub fn coverage_at_least(self, percent: u32) -> Self {
        Self {
            coverage: Some(percent),
            ..self
        }
    }

    /// A check of either rubric passes. An inconclusive or skipped one doesn't.
    pub fn passes(self, check: &str) -> Self {
        self.check_is(check, State::Pass)
    }

    /// A check has this [`State`] or [`Status`]. A journey step has its worst persona's.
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
        let ari = &report.ari;
        let ari_fixes = || {
            ari.fixes
                .iter()
                .filter(|fix| !report.accepted.contains_key(fix.id))
                .take(3)
                .map(|fix| {
                    format!(
                        "{} (+{}): {}. {}",
                        fix.id, fix.gain, fix.evidence, fix.prompt
                    )
                })
                .collect()
        };
        let unmet_rungs = |level: Level| {
            ari.levels
                .iter()
                .filter(|rung| !rung.met && rung.level <= level)
                .map(|rung| format!("{} needs {}.", rung.level, rung.requirement))
                .collect()
        };
        let undecided = || {
            ari.checks
                .iter()
                .filter(|check| check.result == State::Inconclusive)
                .take(3)
                .map(|check| format!("{}: {}.", check.id, check.evidence))
                .collect()
        };
        let readiness_fixes = || {
            readiness_fixes(&report)
                .into_iter()
                .take(3)
                .map(|fix| {
                    format!(
                        "{} (+{}): {}. {}",
                        fix.id, fix.gain, fix.evidence, fix.action
                    )
                })
                .collect()
        };
        let floors = [
            self.ari
                .map(|floor| at_least("ARI-100", floor, Some(ari.score), ari_fixes)),
            self.readiness.map(|floor| {
                at_least(
                    "readiness-v2",
                    floor,
                    report.readiness.score,
                    readiness_fixes,
                )
            }),
            self.grade
                .map(|floor| at_least("grade", floor, Some(ari.grade), ari_fixes)),
            self.level
                .map(|floor| at_least("level", floor, Some(ari.level), || unmet_rungs(floor))),
            Some(Expectation {
                is_undecided: true,
                ..at_least(
                    "coverage",
                    self.coverage.unwrap_or(DEFAULT_MIN_COVERAGE),
                    Some(ari.coverage),
                    undecided,
                )
            }),
        ];
        let checks = self
            .checks
            .iter()
            .filter(|(id, _)| !is_rule_id(id))
            .map(|(id, expected)| Self::of_check(&report, id, *expected, &accepted))
            .collect::<Result<Vec<_>>>()?;
        let results = floors
            .into_iter()
            .flatten()
            .chain(checks)
            .chain(rules::assess(
                &judged,
                &report.rules,
                &self.checks,
                &accepted,
            )?)
            .chain(
                diff.iter()
                    .filter_map(|diff| self.of_lost_coverage(diff, &accepted)),
            )
            .chain(diff.iter().map(|diff| Self::of_baseline(diff, &accepted)))
            .collect();
        Ok(Assessment {
            url: ari.url.clone(),
            results,
            diff,
            report,
        })
    }

    fn of_check(
        report: &Report,
        id: &str,
        expected: Outcome,
        accepted: &Accepted<'_>,
    ) -> Result<Expectation> {
        let info = CheckInfo::find(id)?;
        let expected = expected.to_string();
        let mut offenders = Vec::new();
        let (found, evidence, source) = if info.rubric == Rubric::Site {
            let state = expected.parse::<State>().map_err(|error| error.about(id))?;
            let standing = pages::standing(&report.site, id, state);
            offenders = standing.offenders;
            (
                standing.state.into(),
                standing.evidence,
                standing.row.and_then(|row| row.sources.first()),
            )
        } else if info.rubric == Rubric::Ari {
            expected.parse::<State>().map_err(|error| error.about(id))?;
            let check = report
                .ari
                .check(id)
                .ok_or_else(|| Error::invalid(format!("the report has no check {id}")))?;
            (
                Outcome::from(check.result),
                check.evidence.clone(),
                check.sources.first(),
            )
        } else {
            expected
                .parse::<Status>()
                .map_err(|error| error.about(id))?;
            // A skip by one persona must not hide behind the other's pass.
            let worst = report
                .readiness
                .checks
                .iter()
                .filter(|check| check.id == id)
                .max_by_key(|check| {
                    (
                        check.status == Status::Fail,
                        check.status == Status::Warn,
                        check.status,
                    )
                });
            worst.map_or(
                (
                    Status::Skipped.into(),
                    "no journey was recorded; record with --journey".to_owned(),
                    None,
                ),
                |check| {
                    (
                        check.status.into(),
                        check.evidence(),
                        check.telling_sources().first().copied(),
                    )
                },
            )
        };
        let quoted = source.map(|source| format!("at {}", source.quotation()));
        // By name, so that `State::Pass` also fits a readiness check.
        let is_undecided = [State::Inconclusive.into(), Status::Skipped.into()].contains(&found);
        let (is_faulty, found) = (found.is_faulty(), found.to_string());
        let details = [
            Some(evidence),
            quoted,
            is_faulty.then(|| format!("Fix: {}", info.fix)),
        ]
        .into_iter()
        .flatten()
        .filter(|_| found != expected)
        .collect();
        let accepted = accepted
            .reason(id, &offenders)
            .filter(|_| found != expected)
            .map(str::to_owned);
        Ok(Expectation {
            name: format!("{id} is {expected}"),
            met: found == expected || accepted.is_some(),
            found,
            accepted,
            details,
            is_undecided,
        })
    }

    fn of_lost_coverage(&self, diff: &Diff, accepted: &Accepted<'_>) -> Option<Expectation> {
        let lost: Vec<&str> = (diff.lost_coverage.iter().copied())
            .filter(|id| accepted.reason::<&str>(id, &[]).is_none())
            .collect();
        let first = diff.moves.iter().find(|moved| lost.contains(&moved.id))?;
        (!self.allows_coverage_loss).then(|| Expectation {
            name: "no coverage lost since the baseline".to_owned(),
            met: false,
            found: format!("no answers for {}", lost.join(", ")),
            accepted: None,
            details: vec![
                format!("{}: {}.", first.id, first.evidence),
                "Record again, with a lower --rate if a limiter is at work. --allow-coverage-loss makes this a warning."
                    .to_owned(),
            ],
            is_undecided: true,
        })
    }

    fn of_baseline(diff: &Diff, accepted: &Accepted<'_>) -> Expectation {
        let (mut open, mut reasons) = (Vec::new(), Vec::new());
        for moved in diff.regressions() {
            match accepted.reason(moved.id, &moved.urls) {
                Some(reason) => reasons.push(format!("{}: {reason}", moved.id)),
                None => open.push(moved.id),
            }
        }
        open.dedup();
        reasons.dedup();
        Expectation {
            name: "no regression from the baseline".to_owned(),
            met: open.is_empty(),
            is_undecided: false,
            found: if open.is_empty() {
                "none".to_owned()
            } else {
                list(&open)
            },
            accepted: (open.is_empty() && !reasons.is_empty()).then(|| reasons.join("; ")),
            details: (!open.is_empty())
                .then(|| {
                    "If the change is meant, update the baseline: run again with SITETAPE_UPDATE=1."
                        .to_owned()
                })
                .into_iter()
                .collect(),
        }
    }
}

fn at_least<T: PartialOrd + Display>(
    what: &str,
    floor: T,
    found: Option<T>,
    details: impl FnOnce() -> Vec<String>,
) -> Expectation {
    let met = found.as_ref().is_some_and(|found| *found >= floor);
    Expectation {
        name: format!("{what} at least {floor}"),
        met,
        found: found.map_or("no score".to_owned(), |found| found.to_string()),
        accepted: None,
        is_undecided: false,
        details: if met { Vec::new() } else { details() },
    }
}
