//! What several formats show alike.

use crate::cassette::Persona;
use crate::diff::{Cause, Diff, Move, MoveKind};
use crate::report::Report;

/// With more moves than this, a group lists its weightiest first.
const MANY_MOVES: usize = 16;

pub(super) fn notices(report: &Report) -> Vec<&str> {
    report
        .warnings
        .iter()
        .map(String::as_str)
        .chain(report.readiness.notes.iter().copied())
        .collect()
}

/// The moves that have the same causes.
pub(super) struct MoveGroup<'a> {
    pub causes: &'a [Cause],
    pub moves: Vec<&'a Move>,
}

/// The costliest group comes first.
pub(super) fn groups(diff: &Diff) -> Vec<MoveGroup<'_>> {
    let mut groups: Vec<MoveGroup<'_>> = Vec::new();
    for moved in &diff.moves {
        match groups.iter_mut().find(|group| group.causes == moved.causes) {
            Some(group) => group.moves.push(moved),
            None => groups.push(MoveGroup {
                causes: &moved.causes,
                moves: vec![moved],
            }),
        }
    }
    // Only a few moves are listed of an outage, and under a gate one has all the points.
    let has_many = |group: &&mut MoveGroup<'_>| diff.is_outage || group.moves.len() > MANY_MOVES;
    for group in groups.iter_mut().filter(has_many) {
        let is_no_loss = |moved: &Move| moved.kind != MoveKind::Regression;
        group.moves.sort_by(|a, b| {
            (is_no_loss(a).cmp(&is_no_loss(b))).then(b.points.abs().total_cmp(&a.points.abs()))
        });
    }
    let points = |group: &MoveGroup<'_>| group.moves.iter().map(|moved| moved.points).sum::<f64>();
    groups.sort_by(|a, b| points(a).total_cmp(&points(b)));
    groups
}

impl Move {
    pub(crate) fn name(&self) -> String {
        self.persona
            .filter(|persona| *persona != Persona::Scanner)
            .map_or(self.id.to_owned(), |persona| {
                format!("{} ({persona})", self.id)
            })
    }

    /// Its rubric, and its kind where the points don't already say it.
    pub(super) fn remark(&self) -> String {
        let is_plain = (self.kind == MoveKind::Regression && self.points < 0.0)
            || (self.kind == MoveKind::Improvement && self.points > 0.0);
        format!(
            "{}{}",
            self.rubric.title(),
            if is_plain {
                String::new()
            } else {
                format!(", {}", self.kind)
            }
        )
    }
}

impl Cause {
    /// Its changed lines, each with its sign. With no bytes to show, its summary.
    pub(super) fn lines(&self) -> Vec<(char, String)> {
        let signed = self
            .removed
            .lines()
            .map(|line| ('-', line))
            .chain(self.added.lines().map(|line| ('+', line)));
        let lines: Vec<_> = signed
            .map(|(sign, line)| (sign, super::plain(line)))
            .collect();
        if lines.is_empty() {
            vec![('!', super::plain(&self.summary))]
        } else {
            lines
        }
    }
}
