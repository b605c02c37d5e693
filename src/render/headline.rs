//! What happened between two recordings, in one sentence.

use std::collections::HashSet;

use super::Tone;
use super::view::{self, MoveGroup};
use crate::diff::{Diff, Move, MoveKind, Outcome};
use crate::formats::prose::count;
use crate::report::{Rubric, State, Status};

fn is_left_out(outcome: Outcome) -> bool {
    matches!(
        outcome,
        Outcome::State(State::Inconclusive | State::NotApplicable)
            | Outcome::Status(Status::Skipped)
    )
}

impl Diff {
    /// It goes by the kinds of the moves, since a score can rise when a site gets worse, or merely times out.
    pub(crate) fn headline(&self) -> String {
        let checks = |kind| count(self.checks_of(kind), "check");
        let has = |kind| self.checks_of(kind) > 0;
        if self.is_outage {
            "The site is down, and every move follows from that.".to_owned()
        } else if self.errors().next().is_some() {
            let also = has(MoveKind::Improvement)
                .then(|| format!(", and {} improved", checks(MoveKind::Improvement)));
            format!(
                "The site got worse for agents: {} regressed{}{}.",
                checks(MoveKind::Regression),
                self.after_what(MoveKind::Regression),
                also.unwrap_or_default()
            )
        } else if !self.doubts.is_empty() {
            "There is no telling whether the site got worse.".to_owned()
        } else if !self.lost_coverage.is_empty() {
            format!(
                "There is no telling whether the site got worse: the answers for {} never came or can't be read.",
                count(self.lost_coverage.len(), "check")
            )
        } else if has(MoveKind::Regression) {
            format!(
                "Agents lost nothing, with warnings on {}{}.",
                checks(MoveKind::Regression),
                self.after_what(MoveKind::Regression)
            )
        } else if has(MoveKind::Improvement) {
            format!(
                "The site got better for agents: {} improved{}.",
                checks(MoveKind::Improvement),
                self.after_what(MoveKind::Improvement)
            )
        } else if has(MoveKind::Coverage) {
            format!(
                "The recordings differ, not the site: {} couldn't be compared, so a change of score means little.",
                checks(MoveKind::Coverage)
            )
        } else if has(MoveKind::Applicability) {
            format!(
                "Nothing got worse: {} started or stopped applying{}.",
                checks(MoveKind::Applicability),
                self.after_what(MoveKind::Applicability)
            )
        } else if has(MoveKind::Timing) {
            "Nothing got worse: only the recorded timing differs.".to_owned()
        } else {
            "No check moved.".to_owned()
        }
    }

    /// The rubrics whose score rose though nothing improved, because checks timed out or stopped applying.
    pub(super) fn false_rises(&self) -> Vec<&'static str> {
        self.rubrics_where(|delta, moves| {
            delta > 0
                && moves
                    .iter()
                    .all(|moved| moved.kind != MoveKind::Improvement)
                && moves
                    .iter()
                    .any(|moved| moved.points > 0.0 && is_left_out(moved.after))
        })
    }

    /// The reverse: failing checks count again.
    fn false_falls(&self) -> Vec<&'static str> {
        self.rubrics_where(|delta, moves| {
            delta < 0
                && moves.iter().all(|moved| moved.kind != MoveKind::Regression)
                && moves
                    .iter()
                    .any(|moved| moved.points < 0.0 && is_left_out(moved.before))
        })
    }

    /// `fits` gets the change in a rubric's score, and its moves.
    fn rubrics_where(&self, fits: impl Fn(i32, &[&Move]) -> bool) -> Vec<&'static str> {
        let rubrics = [
            (Rubric::Ari, &self.ari),
            (Rubric::Readiness, &self.readiness),
        ];
        let fitting = rubrics.into_iter().filter(|(rubric, change)| {
            let moves = self.moves.iter().filter(|moved| moved.rubric == *rubric);
            fits(change.delta.unwrap_or(0), &moves.collect::<Vec<_>>())
        });
        fitting.map(|(rubric, _)| rubric.title()).collect()
    }

    /// Says so wherever a score went the other way than the site did.
    pub(super) fn score_caveats(&self) -> Vec<String> {
        let cases = [
            (
                self.false_rises(),
                "rose only because fewer checks count, and not because the site got better",
            ),
            (
                self.false_falls(),
                "fell only because more checks count, and not because the site got worse",
            ),
        ];
        (cases.into_iter())
            .filter(|(rubrics, _)| !rubrics.is_empty())
            .map(|(rubrics, told)| format!("{} {told}.", rubrics.join(" and ")))
            .collect()
    }

    /// What to know before trusting the scores.
    pub(super) fn cautions(&self) -> Vec<String> {
        [self.score_caveats(), self.warnings.clone()].concat()
    }

    /// The headline's verdict in a word or two.
    pub(super) fn standing(&self) -> (&'static str, Tone) {
        let has = |kind| self.checks_of(kind) > 0;
        if self.errors().next().is_some() {
            ("Worse", Tone::Bad)
        } else if !self.doubts.is_empty() || !self.lost_coverage.is_empty() {
            ("Not comparable", Tone::Fair)
        } else if has(MoveKind::Regression) {
            ("Warnings", Tone::Fair)
        } else if has(MoveKind::Improvement) {
            ("Better", Tone::Good)
        } else if has(MoveKind::Coverage) {
            ("Not comparable", Tone::Fair)
        } else {
            ("No worse", Tone::Quiet)
        }
    }

    /// A check counts once, however many personas and templates it moved for.
    fn checks_of(&self, kind: MoveKind) -> usize {
        let of_kind = self.told_moves().filter(|moved| moved.kind == kind);
        of_kind.map(|moved| moved.id).collect::<HashSet<_>>().len()
    }

    /// Names the weightiest cause of the moves of one kind, and counts the others.
    fn after_what(&self, kind: MoveKind) -> String {
        let mut groups = view::groups(self);
        groups.retain(|group| group.moves.iter().any(|moved| moved.kind == kind));
        let Some(place) = groups.iter().find_map(MoveGroup::subject) else {
            return String::new();
        };
        let others =
            (groups.len() > 1).then(|| format!(" and {}", count(groups.len() - 1, "other change")));
        format!(" after a change to {place}{}", others.unwrap_or_default())
    }
}
