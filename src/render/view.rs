//! What several formats show alike.

use super::page_moves;
use crate::cassette::Persona;
use crate::diff::{Cause, Diff, Move, MoveKind};
use crate::report::Rubric;

/// With more moves than this, a group lists its weightiest first.
const MANY_MOVES: usize = 16;

/// The moves that have the same causes.
pub(super) struct MoveGroup<'a> {
    pub causes: &'a [Cause],
    pub moves: Vec<&'a Move>,
}

impl<'a> MoveGroup<'a> {
    /// Pages that changed in the same way share a group, though each move quotes a page of its own.
    fn takes(&self, moved: &Move) -> bool {
        let is_alike = |other: &&Move| {
            moved.template.is_some() && other.cause_signature == moved.cause_signature
        };
        self.causes == moved.causes || self.moves.iter().any(is_alike)
    }

    /// Where a cause is, after the pages that it touched if those are more than its own.
    pub fn heading(&self, cause: &Cause) -> String {
        let is_of_one_page = self
            .moves
            .iter()
            .flat_map(|moved| &moved.urls)
            .all(|url| *url == cause.url && self.has_points());
        match page_moves::reach(&self.moves)
            .filter(|_| !is_of_one_page && self.causes.first() == Some(cause))
        {
            Some(reach) => format!("{reach}, e.g. {}", cause.place),
            None => cause.place.clone(),
        }
    }

    fn has_points(&self) -> bool {
        self.moves.iter().any(|moved| moved.template.is_none())
    }

    /// The moves, with a check that moved alike in several templates once.
    pub fn distinct_moves(&self) -> Vec<&'a Move> {
        let mut distinct: Vec<&Move> = Vec::new();
        for &moved in &self.moves {
            let essence = |moved: &Move| {
                (
                    moved.id,
                    moved.persona,
                    moved.before,
                    moved.after,
                    moved.kind,
                )
            };
            if !distinct
                .iter()
                .any(|earlier| essence(earlier) == essence(moved))
            {
                distinct.push(moved);
            }
        }
        distinct
    }
}

/// The costliest group comes first.
pub(super) fn groups(diff: &Diff) -> Vec<MoveGroup<'_>> {
    let mut groups: Vec<MoveGroup<'_>> = Vec::new();
    for moved in &diff.moves {
        match groups.iter_mut().find(|group| group.takes(moved)) {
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
    let is_harmless = |group: &MoveGroup<'_>| {
        group
            .moves
            .iter()
            .all(|moved| moved.kind != MoveKind::Regression)
    };
    groups.sort_by(|a, b| {
        is_harmless(a)
            .cmp(&is_harmless(b))
            .then(points(a).total_cmp(&points(b)))
    });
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

    /// Empty for a check that can earn none.
    pub(super) fn points_text(&self) -> String {
        if matches!(self.rubric, Rubric::Ari | Rubric::Readiness) {
            format!("{:+.2}", self.points)
        } else {
            String::new()
        }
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
