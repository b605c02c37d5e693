//! What several formats show alike.

use crate::diff::{Cause, Diff, Move, MoveKind};
use crate::report::{CheckInfo, Report, Rubric, Source};

/// A check of either rubric.
pub(crate) struct Row<'a> {
    pub id: &'static str,
    pub rubric: &'static str,
    pub name: String,
    pub is_advisory: bool,
    pub state: String,
    pub evidence: String,
    pub sources: Vec<&'a Source>,
    pub action: &'static str,
    pub gain: f64,
}

impl Row<'_> {
    pub fn is_open(&self) -> bool {
        matches!(self.state.as_str(), "fail" | "partial" | "warn")
    }
}

fn action(id: &str) -> &'static str {
    CheckInfo::find(id).map_or("", |info| info.fix)
}

fn ari_rows(report: &Report) -> impl Iterator<Item = Row<'_>> {
    report.ari.checks.iter().map(|check| {
        let gain = report.ari.fixes.iter().find(|fix| fix.id == check.id).map_or(0.0, |fix| fix.gain);
        Row {
            id: check.id,
            rubric: Rubric::Ari.title(),
            name: check.id.to_owned(),
            is_advisory: false,
            state: check.result.to_string(),
            evidence: check.evidence.clone(),
            sources: check.sources.iter().collect(),
            action: action(check.id),
            gain,
        }
    })
}

fn readiness_rows(report: &Report) -> impl Iterator<Item = Row<'_>> {
    report.readiness.checks.iter().map(|check| {
        let note = if check.advisory {
            " (advisory)".to_owned()
        } else if check.id.starts_with("journey.") {
            format!(" ({})", check.persona)
        } else {
            String::new()
        };
        Row {
            id: check.id,
            rubric: Rubric::Readiness.title(),
            name: format!("{}{note}", check.id),
            is_advisory: check.advisory,
            state: check.status.to_string(),
            evidence: check.evidence(),
            sources: check.telling_sources(),
            action: action(check.id),
            gain: check.gain,
        }
    })
}

pub(super) fn rows(report: &Report) -> Vec<Row<'_>> {
    ari_rows(report).chain(readiness_rows(report)).collect()
}

/// One for each check, with the greatest gain first. A step that wasn't reached counts toward the one that stopped it.
fn by_gain<'a>(rows: impl Iterator<Item = Row<'a>>) -> Vec<Row<'a>> {
    let mut seen = std::collections::HashSet::new();
    let mut fixes: Vec<Row<'a>> = Vec::new();
    for row in rows.filter(|row| (row.is_open() || row.gain > 0.0) && !row.is_advisory && seen.insert(row.id)) {
        let stopped_it = |earlier: &&mut Row<'a>| {
            row.evidence.starts_with(&format!("{} {} ", crate::readiness::NOT_REACHED, earlier.id))
        };
        match fixes.iter_mut().find(stopped_it) {
            Some(earlier) => earlier.gain = crate::report::hundredths(earlier.gain + row.gain),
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
    let mut rows: Vec<_> =
        ari_rows(report).filter(|row| report.ari.check(row.id).is_none_or(|check| check.follows.is_none())).collect();
    // Under the ceiling many gain nothing, and then the report's own order, by weight, decides.
    rows.sort_by_key(|row| report.ari.fixes.iter().position(|fix| fix.id == row.id));
    by_gain(rows.into_iter().chain(readiness_rows(report)))
}

pub(super) fn notices(report: &Report) -> Vec<&str> {
    report.warnings.iter().map(String::as_str).chain(report.readiness.notes.iter().copied()).collect()
}

/// The moves that have the same causes.
pub(super) struct Group<'a> {
    pub causes: &'a [Cause],
    pub moves: Vec<&'a Move>,
}

/// The costliest group comes first.
pub(super) fn groups(diff: &Diff) -> Vec<Group<'_>> {
    let mut groups: Vec<Group<'_>> = Vec::new();
    for moved in &diff.moves {
        match groups.iter_mut().find(|group| group.causes == moved.causes) {
            Some(group) => group.moves.push(moved),
            None => groups.push(Group { causes: &moved.causes, moves: vec![moved] }),
        }
    }
    let points = |group: &Group<'_>| group.moves.iter().map(|moved| moved.points).sum::<f64>();
    groups.sort_by(|a, b| points(a).total_cmp(&points(b)));
    groups
}

impl Move {
    pub(crate) fn name(&self) -> String {
        self.persona
            .filter(|persona| *persona != crate::Persona::Scanner)
            .map_or(self.id.to_owned(), |persona| format!("{} ({persona})", self.id))
    }

    /// Its rubric, and its kind where the points don't already say it.
    pub(super) fn remark(&self) -> String {
        let is_plain = (self.kind == MoveKind::Regression && self.points < 0.0)
            || (self.kind == MoveKind::Improvement && self.points > 0.0);
        format!("{}{}", self.rubric.title(), if is_plain { String::new() } else { format!(", {}", self.kind) })
    }
}

impl Cause {
    /// Its changed lines, each with its sign. With no bytes to show, its summary.
    pub(super) fn lines(&self) -> Vec<(char, String)> {
        let signed = self.removed.lines().map(|line| ('-', line)).chain(self.added.lines().map(|line| ('+', line)));
        let lines: Vec<_> = signed.map(|(sign, line)| (sign, super::plain(line))).collect();
        if lines.is_empty() { vec![('!', super::plain(&self.summary))] } else { lines }
    }
}
