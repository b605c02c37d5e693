//! Both rubrics' checks in one shape, and their fixes in order of gain.

use std::collections::HashSet;

use crate::cassette::Persona;
use crate::report::outcome::Outcome;
use crate::report::{CheckInfo, ReadinessCheck, Report, Rubric, Source, State, Status, hundredths};
use crate::rubrics::readiness::PROTOCOL_STEPS;

/// The ways to shut agents out, and the checks whose failure shows each. They come before any other fix.
const SHUT_OUTS: [(&str, &[&str]); 3] = [
    ("The site is noindex", &["indexable"]),
    (
        "The site is closed to crawlers",
        &[
            "no-blanket-disallow",
            "ai-search-bots",
            "ai-user-agents",
            "search-engines",
            "no-edge-block",
        ],
    ),
    (
        "The shop can't sell to an agent",
        &[
            "add-to-cart",
            "journey.cart",
            "journey.checkout",
            "journey.payment",
        ],
    ),
];

/// A check of either rubric.
pub(crate) struct Row<'a> {
    pub id: &'static str,
    pub rubric: &'static str,
    pub name: String,
    pub is_advisory: bool,
    pub state: Outcome,
    pub evidence: String,
    pub sources: Vec<&'a Source>,
    pub action: &'static str,
    pub gain: f64,
    /// The earlier step whose failure this one only passes on.
    blocked_by: Option<&'static str>,
}

impl Row<'_> {
    /// Its place in `SHUT_OUTS`, if it fails and is there.
    fn shut_out(&self) -> Option<usize> {
        let fails = [State::Fail.into(), Status::Fail.into()].contains(&self.state);
        let way = SHUT_OUTS.iter().position(|(_, ids)| ids.contains(&self.id));
        way.filter(|_| fails && self.blocked_by.is_none())
    }

    pub fn is_open(&self) -> bool {
        self.state.is_faulty()
    }
}

fn action(id: &str) -> &'static str {
    CheckInfo::find(id).map_or("", |info| info.fix)
}

/// A step through UCP shares its id with the storefront's, and is mended elsewhere.
fn readiness_action(check: &ReadinessCheck) -> &'static str {
    let mut steps = PROTOCOL_STEPS.iter();
    let own = steps.find(|step| check.persona == Persona::Protocol && step.check.id == check.id);
    own.map_or_else(|| action(check.id), |step| step.check.fix)
}

fn ari_rows(report: &Report) -> impl Iterator<Item = Row<'_>> {
    report.ari.checks.iter().map(|check| {
        let gain = report
            .ari
            .fixes
            .iter()
            .find(|fix| fix.id == check.id)
            .map_or(0.0, |fix| fix.gain);
        Row {
            id: check.id,
            rubric: Rubric::Ari.title(),
            name: check.id.to_owned(),
            is_advisory: false,
            state: check.result.into(),
            evidence: check.evidence.clone(),
            sources: check.sources.iter().collect(),
            action: action(check.id),
            gain,
            blocked_by: None,
        }
    })
}

fn readiness_rows(report: &Report) -> impl Iterator<Item = Row<'_>> {
    report.readiness.checks.iter().map(|check| {
        let note = if check.advisory {
            " (advisory)".to_owned()
        } else if check.persona != Persona::Scanner {
            format!(" ({})", check.persona)
        } else {
            String::new()
        };
        Row {
            id: check.id,
            rubric: Rubric::Readiness.title(),
            name: format!("{}{note}", check.id),
            is_advisory: check.advisory,
            state: check.status.into(),
            evidence: check.evidence(),
            sources: check.telling_sources(),
            action: readiness_action(check),
            gain: check.gain,
            blocked_by: check.blocked_by,
        }
    })
}

pub(crate) fn rows(report: &Report) -> Vec<Row<'_>> {
    ari_rows(report).chain(readiness_rows(report)).collect()
}

/// One for each check, with the greatest gain first. A step that wasn't reached counts toward the one that stopped it.
fn by_gain<'a>(rows: impl Iterator<Item = Row<'a>>) -> Vec<Row<'a>> {
    let mut seen = HashSet::new();
    let mut fixes: Vec<Row<'a>> = Vec::new();
    for row in rows.filter(|row| {
        (row.is_open() || row.gain > 0.0) && !row.is_advisory && seen.insert((row.id, row.action))
    }) {
        match fixes
            .iter_mut()
            .find(|earlier| Some(earlier.id) == row.blocked_by)
        {
            Some(earlier) => earlier.gain = hundredths(earlier.gain + row.gain),
            None => fixes.push(row),
        }
    }
    fixes.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    fixes
}

pub(crate) fn readiness_fixes(report: &Report) -> Vec<Row<'_>> {
    by_gain(readiness_rows(report))
}

/// Both rubrics' fixes. A check that fails only because another's file is missing is folded into that one.
pub(crate) fn fixes(report: &Report) -> Vec<Row<'_>> {
    let mut rows: Vec<_> = ari_rows(report)
        .filter(|row| {
            report
                .ari
                .check(row.id)
                .is_none_or(|check| check.follows.is_none())
        })
        .collect();
    // Under the ceiling many gain nothing, and then the report's own order, by weight, decides.
    rows.sort_by_key(|row| report.ari.fixes.iter().position(|fix| fix.id == row.id));
    let mut fixes = by_gain(rows.into_iter().chain(readiness_rows(report)));
    fixes.sort_by_key(|fix| fix.shut_out().unwrap_or(SHUT_OUTS.len()));
    fixes
}

/// What shuts agents out, whatever the grade: one sentence for each way.
pub(crate) fn shut_outs(report: &Report) -> Vec<String> {
    let rows = rows(report);
    let told = SHUT_OUTS
        .iter()
        .enumerate()
        .filter_map(|(way, (headline, _))| {
            let row = rows.iter().find(|row| row.shut_out() == Some(way))?;
            Some(format!(
                "{headline}: {}.",
                row.evidence.trim_end_matches('.')
            ))
        });
    told.collect()
}
