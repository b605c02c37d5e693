//! That a check has a certain result.

use super::accepted::Accepted;
use super::assessment::{Expectation, ExpectedState};
use crate::cassette::Persona;
use crate::diff::Outcome;
use crate::formats::prose::count;
use crate::report::{Report, SiteCheck, Source, State, Status};
use crate::score::advice::{self, Wording};

/// What a report says of one check.
struct Found<'a> {
    outcome: Outcome,
    evidence: String,
    source: Option<&'a Source>,
    /// The pages on which a site check has another state than the expected one.
    offenders: Vec<&'a str>,
}

pub(super) fn assess(
    report: &Report,
    id: &str,
    expected: Outcome,
    accepted: &Accepted<'_>,
) -> Expectation {
    let wording = Wording::of(id, Persona::Scanner, advice::site_kind(report));
    let found = match expected {
        Outcome::State(state) => of_ari(report, id).unwrap_or_else(|| of_pages(report, id, state)),
        _ => of_readiness(report, id),
    };
    let details = [
        Some(found.evidence),
        (found.source).map(|source| format!("at {}", source.quotation())),
        (found.outcome.is_faulty()).then(|| format!("Fix: {}", wording.action)),
    ];
    let check = ExpectedState {
        id: id.to_owned(),
        title: wording.title,
        expected,
        found: found.outcome,
    };
    let details = details.into_iter().flatten().collect();
    check.assess(accepted.reason(id, &found.offenders), details)
}

fn of_ari<'a>(report: &'a Report, id: &str) -> Option<Found<'a>> {
    report.ari.check(id).map(|check| Found {
        outcome: check.result.into(),
        evidence: check.evidence.clone(),
        source: check.sources.first(),
        offenders: Vec::new(),
    })
}

/// The worst persona's, since a skip by one must not hide behind the other's pass.
fn of_readiness<'a>(report: &'a Report, id: &str) -> Found<'a> {
    let badness = |status| (status == Status::Fail, status == Status::Warn, status);
    let checks = report.readiness.checks.iter();
    let worst = (checks.filter(|check| check.id == id)).max_by_key(|check| badness(check.status));
    let no_journey = || "no journey was recorded; record with --journey".to_owned();
    Found {
        outcome: worst.map_or(Status::Skipped, |check| check.status).into(),
        evidence: worst.map_or_else(no_journey, |check| check.evidence()),
        source: worst.and_then(|check| check.telling_sources().first().copied()),
        offenders: Vec::new(),
    }
}

/// The expected state if some page has it and none has another but n/a. Otherwise the worst other one.
fn of_pages<'a>(report: &'a Report, id: &str, expected: State) -> Found<'a> {
    let offends = |state: State| state != expected && state != State::NotApplicable;
    let badness = |row: &&SiteCheck| {
        (
            row.result == State::Fail,
            row.result == State::Partial,
            row.pages,
        )
    };
    let rows = || report.site.checks.iter().filter(|row| row.id == id);
    let row = (rows().filter(|row| offends(row.result)).max_by_key(badness))
        .or_else(|| rows().find(|row| row.result == expected))
        .or_else(|| rows().next());
    let evidence = |row: &SiteCheck| match &row.template {
        Some(template) => format!(
            "{template} ({}): {}",
            count(row.pages, "page"),
            row.evidence
        ),
        None => row.evidence.clone(),
    };
    let offenders = (report.site.pages.iter())
        .filter(|page| page.checks.get(id).is_some_and(|state| offends(*state)));
    Found {
        outcome: row.map_or(State::Inconclusive, |row| row.result).into(),
        evidence: row.map_or("no page was recorded".to_owned(), evidence),
        source: row.and_then(|row| row.sources.first()),
        offenders: offenders.map(|page| page.url.as_str()).collect(),
    }
}
