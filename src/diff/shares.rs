//! Sharing a change in score out among the moves.

use super::types::{Adjustment, ScoreChange};
use crate::report::hundredths;

/// Applies the moves one at a time, from old to new and from new to old, and gives each the mean
/// of its two effects. The shares add up to the whole change, and swapping the sides negates them.
pub(super) fn share<S: Clone>(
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
pub(super) fn settle(
    before: Option<u32>,
    after: Option<u32>,
    shares: &[f64],
    named: &[(&'static str, i64)],
) -> ScoreChange {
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
