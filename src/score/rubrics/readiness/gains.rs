//! What the score would rise by if one check were mended.

use super::arithmetic::{Rating, ReadinessSheet, as_float};
use super::{Observer, observers};
use crate::cassette::Persona;
use crate::report::hundredths;
use crate::score::results::Results;

#[derive(Default)]
pub(super) struct Gain {
    pub points: f64,
    /// No shopper got past the step, so the points count on the later steps to work.
    pub hides_later_steps: bool,
}

/// A step of the storefront is mended for both shoppers at once. The steps that it blocked then go as they went
/// for the shopper who reached them. A step that was never reached has nothing of its own to mend.
pub(super) fn of(mended: Observer, results: &Results, sheet: &ReadinessSheet) -> Gain {
    let flawless = Rating::of([]);
    let id = mended.entry.check.id;
    let blocked_by = |observer: Observer| results[&observer.key()].verdict.blocked_by;
    let rating = |observer: Observer| sheet.rows[&observer.key()].rating;
    if blocked_by(mended).is_some() || rating(mended).is_none_or(|rating| rating == flawless) {
        return Gain::default();
    }
    let is_protocol = |observer: &Observer| observer.persona == Persona::Protocol;
    let peers = || observers().filter(|other| is_protocol(other) == is_protocol(&mended));
    let mut fixed = sheet.clone();
    let mut hides_later_steps = false;
    for observer in peers() {
        let own_id = observer.entry.check.id;
        let after = match blocked_by(observer) {
            None if own_id == id => rating(observer).map(|_| flawless),
            Some(blocker) if blocker == id => {
                let witness = peers()
                    .find(|other| other.entry.check.id == own_id && blocked_by(*other) != Some(id));
                hides_later_steps |= witness.is_none();
                witness.map_or(Some(flawless), rating)
            }
            _ => continue,
        };
        fixed
            .rows
            .entry(observer.key())
            .and_modify(|row| row.rating = after);
    }
    let total = |sheet: &ReadinessSheet| sheet.total().map_or(0.0, |total| as_float(total.score));
    Gain {
        points: hundredths((total(&fixed) - total(sheet)).max(0.0)),
        hides_later_steps,
    }
}
