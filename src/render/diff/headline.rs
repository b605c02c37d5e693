//! What happened between two recordings in one sentence, and what became of the scores.

use super::account::Account;
use super::events::Event;
use super::moves::Standing;
use crate::diff::{Diff, Move, MoveKind, Outcome, ScoreChange};
use crate::formats::prose::count;
use crate::render::{Tone, or_dash, words};
use crate::report::{Rubric, State, Status};

/// As in `2 errors and 1 warning`.
pub(super) fn tally(standings: impl Iterator<Item = Standing> + Clone) -> String {
    let nouns = [
        (Standing::Error, "error"),
        (Standing::Warning, "warning"),
        (Standing::Accepted, "accepted loss"),
    ];
    let counted = nouns.into_iter().filter_map(|(standing, noun)| {
        match standings.clone().filter(|own| *own == standing).count() {
            0 => None,
            number @ 2.. if standing == Standing::Accepted => {
                Some(format!("{number} accepted losses"))
            }
            number => Some(count(number, noun)),
        }
    });
    counted.collect::<Vec<_>>().join(" and ")
}

fn is_left_out(outcome: Outcome) -> bool {
    matches!(
        outcome,
        Outcome::State(State::Inconclusive | State::NotApplicable)
            | Outcome::Status(Status::Skipped)
    )
}

impl Diff {
    /// It goes by the events, since a score can rise when a site gets worse, or merely times out.
    pub(in crate::render) fn outcome(&self, events: &[Event<'_>]) -> String {
        let tally = tally(events.iter().map(Event::standing));
        match events.first().map(Event::standing) {
            Some(Standing::Error) if self.is_outage => {
                "The site is down, and every move follows from that".to_owned()
            }
            Some(Standing::Error) => format!("The site got worse for agents: {tally}"),
            _ if !self.doubts.is_empty() => {
                "There is no telling whether the site got worse".to_owned()
            }
            _ if !self.lost_coverage.is_empty() => format!(
                "There is no telling whether the site got worse: the answers for {} never came or can't be read",
                count(self.lost_coverage.len(), "check")
            ),
            _ if self.has(Standing::Accepted) => {
                format!("Agents lost only what is accepted: {tally}")
            }
            Some(Standing::Warning) => format!("Agents lost nothing, with {tally}"),
            Some(Standing::Better) => "The site got better for agents".to_owned(),
            Some(Standing::NotComparable) => {
                "The recordings differ, not the site, so a change of score means little".to_owned()
            }
            Some(_) => "Nothing got worse".to_owned(),
            None => "No check moved".to_owned(),
        }
    }

    fn has(&self, standing: Standing) -> bool {
        self.told_moves().any(|moved| moved.standing() == standing)
    }

    /// The outcome, and what was compared. The events follow it.
    pub(in crate::render) fn verdict(&self) -> String {
        let labels =
            (self.old.label != self.new.label).then(|| format!("{} to {}, ", self.old, self.new));
        let outcome = self.outcome(&self.events());
        format!("{outcome} ({}{}).", labels.unwrap_or_default(), self.pages)
    }

    /// The outcome with its first event, for where the events don't follow.
    pub(crate) fn headline(&self) -> String {
        let events = self.events();
        let outcome = self.outcome(&events);
        let first = events
            .into_iter()
            .next()
            .filter(|event| event.standing() <= Standing::Better && !self.is_outage);
        match first.map(Account::of) {
            Some(first) => format!("{outcome}. {}", words::sentence(&first.heading)),
            None => format!("{outcome}."),
        }
    }

    /// The outcome in a word or two.
    pub(crate) fn badge(&self) -> (&'static str, Tone) {
        match self.told_moves().map(Move::standing).min() {
            Some(Standing::Error) => ("Worse", Tone::Bad),
            _ if self.is_in_doubt() => ("Not comparable", Tone::Fair),
            Some(Standing::Warning) => ("Warnings", Tone::Fair),
            Some(Standing::Accepted) => ("Accepted", Tone::Quiet),
            Some(Standing::Better) => ("Better", Tone::Good),
            Some(Standing::NotComparable) => ("Not comparable", Tone::Fair),
            Some(Standing::Harmless) | None => ("No worse", Tone::Quiet),
        }
    }

    /// readiness-v2 is about shopping, so another site is not told of it.
    fn rubrics(&self) -> impl Iterator<Item = (Rubric, &ScoreChange)> {
        let readiness = self
            .may_be_shop
            .then_some((Rubric::Readiness, &self.readiness));
        std::iter::once((Rubric::Ari, &self.ari)).chain(readiness)
    }

    pub(super) fn has_moved_scores(&self) -> bool {
        self.old.level != self.new.level
            || self.rubrics().any(|(_, score)| score.before != score.after)
    }

    pub(super) fn scores(&self) -> String {
        let change = |name: &str, old: String, new: String| {
            if old == new {
                format!("{name} {new}")
            } else {
                format!("{name} {old} → {new}")
            }
        };
        let score = |(rubric, score): (Rubric, &ScoreChange)| {
            change(rubric.title(), or_dash(score.before), or_dash(score.after))
        };
        let mut told: Vec<String> = self.rubrics().map(score).collect();
        told[0] += &format!(
            " ({}, {})",
            change(
                "grade",
                self.old.grade.to_string(),
                self.new.grade.to_string()
            ),
            change(
                "level",
                self.old.level.to_string(),
                self.new.level.to_string()
            )
        );
        told.join(", ")
    }

    /// The points that belong to no check, as a sentence.
    pub(super) fn adjustments(&self) -> Option<String> {
        let mut told = Vec::new();
        for (rubric, change) in self.rubrics() {
            told.extend(change.adjustments.iter().map(|adjustment| {
                let reason = words::adjustment(adjustment.reason);
                format!(
                    "{:+.2} on {} from {reason}",
                    adjustment.points,
                    rubric.title()
                )
            }));
        }
        (!told.is_empty()).then(|| format!("Besides the checks: {}.", told.join(", ")))
    }

    /// The rubrics whose score rose though nothing improved, because checks timed out or stopped applying.
    pub(in crate::render) fn false_rises(&self) -> Vec<&'static str> {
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
        let fitting = self.rubrics().filter(|(rubric, change)| {
            let moves = self.moves.iter().filter(|moved| moved.rubric == *rubric);
            fits(change.delta.unwrap_or(0), &moves.collect::<Vec<_>>())
        });
        fitting.map(|(rubric, _)| rubric.title()).collect()
    }

    /// Says so wherever a score went the other way than the site did.
    pub(in crate::render) fn score_caveats(&self) -> Vec<String> {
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
    pub(in crate::render) fn cautions(&self) -> Vec<String> {
        [self.score_caveats(), self.warnings.clone()].concat()
    }
}
