//! Assertions on reports and diffs, whose failures quote the evidence.

use sitetape::report::{ReadinessCheck, Report, State, Status};
use sitetape::{Cassette, Persona};

/// Scores a cassette, and prints every verdict for whoever reads a failure.
pub fn score(cassette: &Cassette) -> Report {
    let report = cassette.score().unwrap();
    let (ari, readiness) = (&report.ari, &report.readiness);
    println!(
        "ARI-100 {} {} {}, readiness {:?}, {:?}",
        ari.score, ari.grade, ari.level, readiness.score, report.warnings
    );
    for check in ari
        .checks
        .iter()
        .filter(|check| check.result != State::NotApplicable)
    {
        println!("  {} {}: {}", check.result, check.id, check.evidence);
    }
    for check in &readiness.checks {
        println!(
            "  {} {} ({:?}): {}",
            check.status,
            check.id,
            check.persona,
            check.evidence()
        );
    }
    report
}

/// `ids` are separated by spaces.
#[track_caller]
pub fn assert_ari(report: &Report, expected: State, ids: &str) {
    let checks = ids.split_whitespace().map(|id| {
        report
            .ari
            .check(id)
            .unwrap_or_else(|| panic!("no check {id}"))
    });
    let wrong: Vec<_> = checks
        .filter(|check| check.result != expected)
        .map(|check| (check.id, check.result, &check.evidence))
        .collect();
    assert!(wrong.is_empty(), "expected {expected}: {wrong:#?}");
}

pub fn observations<'a>(report: &'a Report, id: &str) -> Vec<&'a ReadinessCheck> {
    let found: Vec<_> = report
        .readiness
        .checks
        .iter()
        .filter(|check| check.id == id)
        .collect();
    let personas: Vec<_> = found.iter().map(|check| check.persona).collect();
    let expected = if id.starts_with("journey.") {
        &[Persona::Browser, Persona::Assistant][..]
    } else {
        &[Persona::Scanner]
    };
    assert_eq!(personas, expected, "{id}");
    found
}

/// A journey's step must have the status for both personas.
#[track_caller]
pub fn assert_readiness(report: &Report, expected: Status, ids: &str) {
    let checks = ids
        .split_whitespace()
        .flat_map(|id| observations(report, id));
    let wrong: Vec<_> = checks
        .filter(|check| check.status != expected)
        .map(|check| (check.id, check.status, check.evidence()))
        .collect();
    assert!(wrong.is_empty(), "expected {expected}: {wrong:#?}");
}

/// The report is the same after saving and loading, and through a mock server.
#[track_caller]
pub fn assert_replays(cassette: &Cassette) {
    let report = cassette.score().unwrap();
    let loaded = Cassette::read(&cassette.to_bytes().unwrap()[..]).unwrap();
    assert!(
        loaded.score().unwrap() == report,
        "the report differs after saving and loading"
    );
    let served = loaded.score_via_http().unwrap();
    for (served, own) in served.ari.checks.iter().zip(&report.ari.checks) {
        assert_eq!(served, own);
    }
    for (served, own) in served.readiness.checks.iter().zip(&report.readiness.checks) {
        assert_eq!(served, own);
    }
    assert!(served == report, "the report differs over HTTP");
}

#[track_caller]
pub fn assert_unchanged(old: &Cassette, new: &Cassette) {
    let diff = old.diff(new).unwrap();
    assert!(diff.is_unchanged(), "{:#?} {:#?}", diff.moves, diff.quiet);
}
