//! The least scores, grade, level and coverage that a site must have.

use std::fmt::Display;

use super::assessment::Expectation;
use super::options::AssertOptions;
use crate::cassette::Environment;
use crate::report::{Level, Report, State};
use crate::score::Judged;
use crate::score::advice::readiness_fixes;
use crate::site::UnavailableKind;

const DEFAULT_MIN_COVERAGE: u32 = 50;
/// How many fixes or checks explain a floor that is missed.
const DETAILS_SHOWN: usize = 3;

impl AssertOptions {
    pub(super) fn assess_floors(&self, judged: &Judged, report: &Report) -> Vec<Expectation> {
        let ari = &report.ari;
        let readiness = &report.readiness;
        let least_coverage = self.min_coverage.unwrap_or(DEFAULT_MIN_COVERAGE);
        let coverage = match self.min_coverage {
            Some(_) => ari.coverage,
            None => coverage_within_reach(judged, report),
        };
        let floors = [
            self.min_ari.map(|floor| {
                at_least("ARI-100", floor, Some(ari.score), || best_ari_fixes(report))
            }),
            self.min_readiness.map(|floor| {
                at_least("readiness-v2", floor, readiness.score, || {
                    best_readiness_fixes(report)
                })
            }),
            self.min_grade
                .map(|floor| at_least("grade", floor, Some(ari.grade), || best_ari_fixes(report))),
            self.min_level.map(|floor| {
                at_least("level", floor, Some(ari.level), || {
                    unmet_levels(report, floor)
                })
            }),
            Some(Expectation {
                is_undecided: true,
                ..at_least("coverage", least_coverage, Some(coverage), || {
                    undecided_checks(report)
                })
            }),
        ];
        floors.into_iter().flatten().collect()
    }
}

/// The coverage without what a folder can never decide. Nothing in a folder goes unanswered, so once home is read,
/// whatever the recording can't say needs a server or the rest of the host.
fn coverage_within_reach(judged: &Judged, report: &Report) -> u32 {
    if judged.site.environment != Environment::Folder || judged.site.home().is_err() {
        return report.ari.coverage;
    }
    let is_out_of_reach = |id: &str| {
        judged.results.iter().any(|result| {
            result.id == id && result.verdict.unavailable == Some(UnavailableKind::Unrecorded)
        })
    };
    let mut decided = 0;
    let mut undecided = 0;
    for check in &report.ari.checks {
        match check.result {
            State::NotApplicable => {}
            State::Inconclusive if is_out_of_reach(check.id) => {}
            State::Inconclusive => undecided += check.weight,
            _ => decided += check.weight,
        }
    }
    100 * decided / (decided + undecided).max(1)
}

fn at_least<T: PartialOrd + Display>(
    what: &str,
    floor: T,
    found: Option<T>,
    details: impl FnOnce() -> Vec<String>,
) -> Expectation {
    let name = format!("{what} at least {floor}");
    match found {
        Some(found) if found >= floor => Expectation::met(name, found.to_string()),
        Some(found) => Expectation::failed(name, found.to_string(), details()),
        None => Expectation::failed(name, "no score", details()),
    }
}

fn best_ari_fixes(report: &Report) -> Vec<String> {
    let fixes = report.ari.fixes.iter();
    fixes
        .filter(|fix| !report.accepted.contains_key(fix.id))
        .take(DETAILS_SHOWN)
        .map(|fix| {
            format!(
                "{} ({}, +{}): {}. {}",
                fix.title, fix.id, fix.gain, fix.evidence, fix.prompt
            )
        })
        .collect()
}

fn best_readiness_fixes(report: &Report) -> Vec<String> {
    let fixes = readiness_fixes(report).into_iter().take(DETAILS_SHOWN);
    fixes
        .map(|fix| {
            format!(
                "{} ({}, +{}): {}. {}",
                fix.title, fix.id, fix.gain, fix.evidence, fix.action
            )
        })
        .collect()
}

fn unmet_levels(report: &Report, floor: Level) -> Vec<String> {
    let rungs = report.ari.levels.iter();
    rungs
        .filter(|rung| !rung.met && rung.level <= floor)
        .map(|rung| format!("{} needs {}.", rung.level, rung.requirement))
        .collect()
}

fn undecided_checks(report: &Report) -> Vec<String> {
    let checks = report.ari.checks.iter();
    checks
        .filter(|check| check.result == State::Inconclusive)
        .take(DETAILS_SHOWN)
        .map(|check| format!("{} ({}): {}.", check.title, check.id, check.evidence))
        .collect()
}
