//! Sharing a change in score out among the moves.

use super::item::Item;
use super::{Adjustment, Move, ScoreChange, Subject};
use crate::ari::arithmetic::Sheet as AriSheet;
use crate::cassette::JourneyVerdict;
use crate::readiness::arithmetic::{Sheet as ReadinessSheet, as_float};
use crate::report::hundredths;

pub(super) fn of_ari(sheets: &[AriSheet; 2], moves: &mut [(Subject, Move)]) -> ScoreChange {
    let take = |sheet: &mut AriSheet, other: &AriSheet, moved: usize| {
        if let Subject::Check(Item::Ari(index, ..)) = moves[moved].0 {
            sheet.0[index] = other.0[index];
        }
    };
    let points = share(sheets.each_ref(), moves.len(), take, |sheet| sheet.exact_core() + f64::from(sheet.signals()));
    moves.iter_mut().zip(&points).for_each(|((_, moved), points)| moved.points = *points);
    let change = |of: fn(&AriSheet) -> u32| i64::from(of(&sheets[0])) - i64::from(of(&sheets[1]));
    let over_cap = change(|sheet| sheet.signals() - sheet.bonus());
    let over_ceiling = change(|sheet| sheet.core().unwrap_or(0) + sheet.bonus() - sheet.score().unwrap_or(0));
    settle(sheets[0].score(), sheets[1].score(), &points, &[("bonus cap", over_cap), ("ceiling", over_ceiling)])
}

pub(super) fn of_readiness(sheets: &[ReadinessSheet; 2], moves: &mut [(Subject, Move)]) -> ScoreChange {
    let take = |sheet: &mut ReadinessSheet, other: &ReadinessSheet, moved: usize| match moves[moved].0 {
        Subject::Check(Item::Readiness(index, _) | Item::Ari(index, ..)) => sheet.rows[index] = other.rows[index],
        Subject::Verdict(persona) => {
            sheet.verdicts.insert(persona, other.verdicts.get(&persona).copied().unwrap_or(JourneyVerdict::Achieved));
        }
    };
    let scores = sheets.each_ref().map(|sheet| sheet.score());
    // With no score on one side there is no change to share out.
    let total = |sheet: &ReadinessSheet| {
        sheet.total().filter(|_| !scores.contains(&None)).map_or(0.0, |total| as_float(total.score))
    };
    let points = share(sheets.each_ref(), moves.len(), take, total);
    moves.iter_mut().zip(&points).for_each(|((_, moved), points)| moved.points = *points);
    settle(scores[0], scores[1], &points, &[])
}

/// Applies the moves one at a time, from old to new and from new to old, and gives each the mean
/// of its two effects. The shares add up to the whole change, and swapping the sides negates them.
fn share<S: Clone>(
    sides: [&S; 2],
    moves: usize,
    take: impl Fn(&mut S, &S, usize),
    total: impl Fn(&S) -> f64,
) -> Vec<f64> {
    let walk = |from: &S, to: &S| -> Vec<f64> {
        let mut sheet = from.clone();
        let step = |index| {
            let before = total(&sheet);
            take(&mut sheet, to, index);
            total(&sheet) - before
        };
        (0..moves).map(step).collect()
    };
    walk(sides[0], sides[1])
        .into_iter()
        .zip(walk(sides[1], sides[0]))
        .map(|(there, back)| hundredths((there - back) / 2.0))
        .collect()
}

/// The named adjustments that aren't zero, and rounding for whatever is left.
fn settle(before: Option<u32>, after: Option<u32>, shares: &[f64], named: &[(&'static str, i64)]) -> ScoreChange {
    let delta = before.zip(after).map(|(before, after)| after.cast_signed() - before.cast_signed());
    let named = named.iter().map(|(reason, points)| Adjustment { reason, points: *points as f64 });
    let explained = shares.iter().sum::<f64>() + named.clone().map(|adjustment| adjustment.points).sum::<f64>();
    let rounding =
        delta.map(|delta| Adjustment { reason: "rounding", points: hundredths(f64::from(delta) - explained) });
    ScoreChange {
        before,
        after,
        delta,
        adjustments: named.chain(rounding).filter(|adjustment| adjustment.points != 0.0).collect(),
    }
}
