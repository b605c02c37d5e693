//! That a check has a certain result.

use super::accepted::Accepted;
use super::assessment::{Expectation, ExpectedState};
use super::pages;
use crate::cassette::Persona;
use crate::diff::Outcome;
use crate::error::{Error, Result};
use crate::report::{CheckInfo, Report, Rubric, State, Status};
use crate::score::advice::{self, Wording};

pub(super) fn assess(
    report: &Report,
    id: &str,
    expected: Outcome,
    accepted: &Accepted<'_>,
) -> Result<Expectation> {
    let info = CheckInfo::find(id)?;
    let wording = Wording::of(id, Persona::Scanner, advice::site_kind(report));
    let (expected_outcome, expected) = (expected, expected.to_string());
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
    let check = ExpectedState {
        id: id.to_owned(),
        title: wording.title,
        expected: expected_outcome,
        found,
    };
    let (is_faulty, found) = (found.is_faulty(), found.to_string());
    let details = [
        Some(evidence),
        quoted,
        is_faulty.then(|| format!("Fix: {}", wording.action)),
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
        check: Some(check),
    })
}
