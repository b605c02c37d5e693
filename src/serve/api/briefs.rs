//! Reports and diffs cut down to what a model needs, whatever the size of the site.

use serde_json::{Value, json};

use super::folder::Decided;
use crate::diff::{Move, MoveKind};
use crate::formats::shorten;
use crate::gate::{Accepted, Assessment};
use crate::report::{PageReading, PageSize, Report, State};
use crate::score::advice::fixes;

const MAX_FIXES: usize = 10;
/// For moves, faults and changed products alike.
const MAX_ROWS: usize = 20;
const MAX_URLS: usize = 5;

pub(super) fn of_report(report: &Report) -> Value {
    let fixes = fixes(report).into_iter().take(MAX_FIXES).map(|fix| {
        json!({"id": fix.id, "rubric": fix.rubric, "gain": fix.gain, "evidence": fix.evidence, "fix": fix.action})
    });
    let ari = &report.ari;
    let readiness = &report.readiness;
    json!({
        "url": ari.url,
        "scannedAt": ari.scanned_at,
        "score": ari.score,
        "grade": ari.grade,
        "level": ari.level,
        "coverage": ari.coverage,
        "readiness": {"score": readiness.score, "status": readiness.status, "notes": readiness.notes},
        "warnings": report.warnings,
        "fixes": fixes.collect::<Value>(),
        "site": {"found": report.site.found, "recorded": report.site.recorded, "faults": site_faults(report)},
    })
}

/// Failures first, and among them those with most pages.
fn site_faults(report: &Report) -> Value {
    let checks = report.site.checks.iter().chain(&report.rules);
    let accepted = Accepted::of(&report.accepted);
    let mut faults: Vec<_> = checks
        .filter(|row| matches!(row.result, State::Fail | State::Partial))
        .collect();
    faults.sort_by_key(|row| (row.result != State::Fail, std::cmp::Reverse(row.pages)));
    faults
        .iter()
        .take(MAX_ROWS)
        .map(|row| {
            let mut fault = json!({"id": row.id, "template": row.template, "result": row.result, "pages": row.pages, "evidence": row.evidence});
            if let Some(why) = report.rule_reasons.get(&row.id) {
                fault["why"] = json!(why);
            }
            if let Some(reason) = accepted.reason(&row.id, &row.faulty_urls) {
                fault["accepted"] = json!(reason);
            }
            fault
        })
        .collect()
}

pub(super) fn of_reading(reading: &PageReading) -> Value {
    /// As much as a fetch tool keeps.
    const MAX_CHARACTERS: usize = 100_000;
    let characters = reading.markdown.chars().count();
    json!({"url": reading.url, "characters": characters, "markdown": shorten(&reading.markdown, MAX_CHARACTERS)})
}

/// The longest pages, and how many there are.
pub(super) fn of_sizes(mut pages: Vec<PageSize>) -> Value {
    const MAX_PAGES: usize = 200;
    let total = pages.len();
    pages.sort_by_key(|page| std::cmp::Reverse(page.reading.characters));
    pages.truncate(MAX_PAGES);
    json!({"total": total, "pages": pages})
}

/// With no baseline there is no diff, and the site's standing faults take its place.
pub(super) fn of_assessment(assessment: Assessment) -> Value {
    let result = assessment.result;
    let mut brief = match (assessment.diff, &assessment.report) {
        (Some(diff), _) => of_diff(Decided {
            diff,
            result,
            accepted: Vec::new(),
        }),
        (None, Some(report)) => of_report(report),
        (None, None) => json!({}),
    };
    brief["result"] = json!(result);
    brief["accepted"] = assessment
        .results
        .iter()
        .filter_map(|own| own.accepted.as_deref())
        .collect();
    brief["unmet"] = json!(Vec::from_iter(
        assessment
            .results
            .iter()
            .filter(|own| !own.met)
            .take(MAX_ROWS)
    ));
    brief
}

pub(super) fn of_diff(decided: Decided) -> Value {
    let mut diff = decided.diff;
    let summary = diff.headline();
    let moved = diff.moves.len();
    // Site checks earn no points, so their moves are ranked by the pages that they touch.
    let weight = |moved: &Move| moved.points.abs() + moved.urls.len() as f64;
    let is_regression = |moved: &Move| moved.kind == MoveKind::Regression;
    diff.moves.sort_by(|a, b| {
        is_regression(b)
            .cmp(&is_regression(a))
            .then(a.severity.cmp(&b.severity))
            .then(weight(b).total_cmp(&weight(a)))
    });
    diff.products.truncate(MAX_ROWS);
    json!({
        "summary": summary,
        "result": decided.result,
        "accepted": decided.accepted,
        "ari": diff.ari,
        "readiness": diff.readiness,
        "warnings": diff.warnings,
        "pages": diff.pages,
        "edits": diff.edits.iter().take(MAX_ROWS).map(|edit| &*edit.summary).collect::<Value>(),
        "moved": moved,
        "moves": diff.moves.into_iter().take(MAX_ROWS).map(of_move).collect::<Value>(),
        "products": diff.products,
    })
}

fn of_move(mut moved: Move) -> Value {
    let pages = moved.urls.len();
    moved.urls.truncate(MAX_URLS);
    moved.items.truncate(MAX_ROWS);
    let mut brief = json!(moved);
    if pages > 0 {
        brief["pages"] = json!(pages);
    }
    brief
}
