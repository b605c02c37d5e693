//! Sharing a change in score out among the moves.

use super::pair::Pair;
use super::{Adjustment, Move, ScoreChange};
use crate::cassette::{JourneyVerdict, Persona};
use crate::report::hundredths;
use crate::score::results::ResultKey;
use crate::score::rubrics::ari::GateStep;
use crate::score::rubrics::ari::arithmetic::AriSheet;
use crate::score::rubrics::readiness::arithmetic::{ReadinessSheet, as_float};

/// What a move is about.
#[derive(Clone, Copy)]
pub(super) enum MoveSubject {
    Check(ResultKey),
    Verdict(Persona),
}

/// A gate's opening or closing is one step: the check that stands for it takes the others' states along.
/// Each keeps its own bonus point.
pub(super) fn of_ari(
    sheets: &Pair<AriSheet>,
    steps: &[GateStep],
    moves: &mut [(MoveSubject, Move)],
) -> ScoreChange {
    let take = |sheet: &mut AriSheet, other: &AriSheet, subject: MoveSubject| {
        let MoveSubject::Check(ResultKey { id, .. }) = subject else {
            return;
        };
        let moving: &[&str] = match steps.iter().find(|step| step.checks.contains(&id)) {
            Some(step) if step.stands_for_it == id => &step.checks,
            Some(_) => &[],
            None => &[id],
        };
        for (own, mark) in &mut sheet.0 {
            if moving.contains(own) {
                mark.state = other.0[own].state;
            }
            if *own == id {
                mark.earns_bonus = other.0[own].earns_bonus;
            }
        }
    };
    let shared = share(sheets, moves, take, |sheet| {
        sheet.exact_core() + f64::from(sheet.signals())
    });
    let fall = |of: fn(&AriSheet) -> u32| i64::from(of(&sheets.old)) - i64::from(of(&sheets.new));
    let over_cap = fall(|sheet| sheet.signals() - sheet.bonus());
    let over_ceiling =
        fall(|sheet| sheet.core().unwrap_or(0) + sheet.bonus() - sheet.score().unwrap_or(0));
    settle(
        sheets.as_ref().map(AriSheet::score),
        shared,
        &[("bonus cap", over_cap), ("ceiling", over_ceiling)],
    )
}

pub(super) fn of_readiness(
    sheets: &Pair<ReadinessSheet>,
    moves: &mut [(MoveSubject, Move)],
) -> ScoreChange {
    let take =
        |sheet: &mut ReadinessSheet, other: &ReadinessSheet, subject: MoveSubject| match subject {
            MoveSubject::Check(key) => {
                sheet.rows.insert(key, other.rows[&key]);
            }
            MoveSubject::Verdict(persona) => {
                sheet.verdicts.insert(
                    persona,
                    other
                        .verdicts
                        .get(&persona)
                        .copied()
                        .unwrap_or(JourneyVerdict::Achieved),
                );
            }
        };
    let scores = sheets.as_ref().map(ReadinessSheet::score);
    // With no score on one side there is no change to share out.
    let total = |sheet: &ReadinessSheet| {
        sheet
            .total()
            .filter(|_| scores.both(Option::is_some))
            .map_or(0.0, |total| as_float(total.score))
    };
    settle(scores, share(sheets, moves, take, total), &[])
}

/// Applies the moves one at a time, from old to new and from new to old, and gives each the mean
/// of its two effects. The shares add up to the whole change, and swapping the sides negates them.
/// It returns their sum.
fn share<S: Clone>(
    sheets: &Pair<S>,
    moves: &mut [(MoveSubject, Move)],
    take: impl Fn(&mut S, &S, MoveSubject),
    total: impl Fn(&S) -> f64,
) -> f64 {
    let mut walking = sheets.clone();
    let effect = |sheet: &mut S, other: &S, subject| {
        let before = total(sheet);
        take(sheet, other, subject);
        total(sheet) - before
    };
    for (subject, moved) in moves.iter_mut() {
        let there = effect(&mut walking.old, &sheets.new, *subject);
        let back = effect(&mut walking.new, &sheets.old, *subject);
        moved.points = hundredths((there - back) / 2.0);
    }
    moves.iter().map(|(_, moved)| moved.points).sum()
}

/// The named adjustments that aren't zero, and rounding for whatever is left.
fn settle(scores: Pair<Option<u32>>, shared: f64, named: &[(&'static str, i64)]) -> ScoreChange {
    let Pair {
        old: before,
        new: after,
    } = scores;
    let delta = before
        .zip(after)
        .map(|(before, after)| after.cast_signed() - before.cast_signed());
    let named = named.iter().map(|(reason, points)| Adjustment {
        reason,
        points: *points as f64,
    });
    let explained = shared
        + named
            .clone()
            .map(|adjustment| adjustment.points)
            .sum::<f64>();
    let rounding = delta.map(|delta| Adjustment {
        reason: "rounding",
        points: hundredths(f64::from(delta) - explained),
    });
    ScoreChange {
        before,
        after,
        delta,
        adjustments: named
            .chain(rounding)
            .filter(|adjustment| adjustment.points != 0.0)
            .collect(),
    }
}
