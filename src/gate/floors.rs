//! The least scores, grade, level and coverage that a site must have.

use std::fmt::Display;

use super::assessment::Expectation;
use crate::report::{Grade, Level, Report, State};
use crate::score::advice::readiness_fixes;

const DEFAULT_MIN_COVERAGE: u32 = 50;
/// How many fixes or checks explain a floor that is missed.
const DETAILS_SHOWN: usize = 3;

#[derive(Clone, Debug, Default)]
pub(super) struct Floors {
    pub ari: Option<u32>,
    pub readiness: Option<u32>,
    pub grade: Option<Grade>,
    pub level: Option<Level>,
    pub coverage: Option<u32>,
}

impl Floors {
    pub fn assess(&self, report: &Report) -> Vec<Expectation> {
        let (ari, readiness) = (&report.ari, &report.readiness);
        let least_coverage = self.coverage.unwrap_or(DEFAULT_MIN_COVERAGE);
        let floors = [
            self.ari.map(|floor| {
                at_least("ARI-100", floor, Some(ari.score), || best_ari_fixes(report))
            }),
            self.readiness.map(|floor| {
                at_least("readiness-v2", floor, readiness.score, || {
                    best_readiness_fixes(report)
                })
            }),
            self.grade
                .map(|floor| at_least("grade", floor, Some(ari.grade), || best_ari_fixes(report))),
            self.level.map(|floor| {
                at_least("level", floor, Some(ari.level), || {
                    unmet_levels(report, floor)
                })
            }),
            Some(Expectation {
                is_undecided: true,
                ..at_least("coverage", least_coverage, Some(ari.coverage), || {
                    undecided_checks(report)
                })
            }),
        ];
        floors.into_iter().flatten().collect()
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
        check: None,
        details: if met { Vec::new() } else { details() },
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
