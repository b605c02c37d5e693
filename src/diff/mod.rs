//! Which checks moved between two cassettes, by how many points, and because of which bytes.

mod align;
mod blame;
mod changes;
mod history;
pub(crate) mod hunks;
mod item;
pub(crate) mod noise;
mod shares;
mod types;

#[cfg(test)]
mod tests;

use std::collections::HashSet;

pub use history::{History, HistoryStep};
pub use types::{Adjustment, Cause, Diff, Move, MoveKind, Outcome, QuietChange, ScoreChange, Snapshot};

use self::blame::Blame;
use self::changes::Change;
use self::item::Item;
use crate::cassette::{Cassette, JourneyVerdict, Persona};
use crate::error::Result;
use crate::formats::prose::count;
use crate::formats::shorten;
use crate::report::{Grade, Rubric, SCHEMA, Status};
use crate::score::{Judged, replay};
use crate::site::Parsed;
use crate::{ari, readiness};

/// What a move is about.
#[derive(Clone, Copy)]
enum Subject {
    Check(Item),
    Verdict(Persona),
}

impl Cassette {
    /// Compares this recording with a later one. They may be of different origins, such as staging
    /// and production, and are then compared by path.
    pub fn diff(&self, new: &Self) -> Result<Diff> {
        let parsed = Parsed::default();
        let cassettes = [self, new];
        let judged = cassettes.map(|cassette| Judged::of(replay(cassette, &parsed)));
        let sheets = judged.each_ref().map(|judged| ari::arithmetic::Sheet::of(&judged.ari));
        let snapshot = |side: usize| -> Result<Snapshot> {
            let (cassette, site) = (cassettes[side], &judged[side].site);
            let score = ari::score(site, &sheets[side])?;
            Ok(Snapshot {
                url: cassette.url().to_owned(),
                label: cassette.meta.label.clone(),
                recorded_at: cassette.recorded_at(),
                grade: Grade::of(score),
                level: ari::level(site, &sheets[side]),
            })
        };
        let (old_snapshot, new_snapshot) = (snapshot(0)?, snapshot(1)?);

        let rebased = align::rebased(cassettes, judged.each_ref().map(|judged| &judged.site))
            .map(|cassette| (Judged::of(replay(&cassette, &parsed)), cassette));
        let (aligned, aligned_cassette) =
            rebased.as_ref().map_or((&judged[0], self), |(judged, cassette)| (judged, cassette));
        let blame = Blame::new([aligned_cassette, new], [aligned, &judged[1]], &parsed);

        let checks = Item::all().filter_map(|item| Some((Subject::Check(item), check_move(item, &judged, &blame)?)));
        let verdicts = Persona::SHOPPERS
            .into_iter()
            .filter_map(|persona| Some((Subject::Verdict(persona), verdict_move(persona, cassettes)?)));
        let mut moves: Vec<(Subject, Move)> = checks.chain(verdicts).collect();
        moves.sort_by_key(|(_, moved)| (moved.rubric, moved.id, moved.persona));
        let of_ari = moves.partition_point(|(_, moved)| moved.rubric == Rubric::Ari);
        let (ari_moves, readiness_moves) = moves.split_at_mut(of_ari);
        let ari = share_ari(&sheets, ari_moves);
        let readiness = share_readiness(
            &[0, 1].map(|side| readiness::sheet(&judged[side].readiness, &cassettes[side].meta)),
            readiness_moves,
        );

        let moves: Vec<Move> = moves.into_iter().map(|(_, moved)| moved).collect();
        let warnings = align::warnings(cassettes).into_iter().chain(new.edit_warnings(self, &parsed)).collect();
        Ok(Diff {
            schema: SCHEMA,
            old: old_snapshot,
            new: new_snapshot,
            warnings,
            ari,
            readiness,
            quiet: quiet(&blame.changes, &moves),
            moves,
        })
    }
}

fn check_move(item: Item, judged: &[Judged; 2], blame: &Blame<'_>) -> Option<Move> {
    let standings = judged.each_ref().map(|judged| item.standing(judged));
    if standings[0].mark == standings[1].mark {
        return None;
    }
    let (causes, kind) = blame.explain(item, &standings);
    let (rubric, persona) = match item {
        Item::Ari(..) => (Rubric::Ari, None),
        Item::Readiness(index, observer) => {
            (Rubric::Readiness, Some(observer.row(&judged[1].readiness[index]).persona))
        }
    };
    let kind = kind.unwrap_or_else(|| item.direction(&standings, judged.each_ref().map(|judged| &judged.site)));
    Some(Move {
        rubric,
        id: item.id(),
        persona,
        before: standings[0].mark.outcome,
        after: standings[1].mark.outcome,
        points: 0.0,
        kind,
        evidence: shorten(&standings[1].evidence, 400),
        causes,
    })
}

fn verdict_move(persona: Persona, cassettes: [&Cassette; 2]) -> Option<Move> {
    let [old, new] = cassettes.map(|cassette| cassette.meta.verdicts.get(&persona));
    let [before, after] =
        [old, new].map(|stored| stored.map_or(Status::Skipped.into(), |stored| Outcome::Verdict(stored.verdict)));
    let kind = match (old.map(|stored| stored.verdict), new.map(|stored| stored.verdict)) {
        _ if before == after => return None,
        (None, _) | (_, None) => MoveKind::Coverage,
        (Some(JourneyVerdict::Achieved), _) | (_, Some(JourneyVerdict::NotAchieved)) => MoveKind::Regression,
        _ => MoveKind::Improvement,
    };
    let evidence = new.and_then(|stored| stored.reason.clone()).unwrap_or_else(|| "no reason was given".to_owned());
    let summary = format!("the model's verdict on the {persona}'s journey");
    let cause = Cause {
        url: cassettes[1].url().to_owned(),
        place: summary.clone(),
        summary,
        removed: before.to_string(),
        added: after.to_string(),
    };
    Some(Move {
        rubric: Rubric::Readiness,
        id: "verdict",
        persona: Some(persona),
        before,
        after,
        points: 0.0,
        kind,
        evidence,
        causes: vec![cause],
    })
}

fn share_ari(sheets: &[ari::arithmetic::Sheet; 2], moves: &mut [(Subject, Move)]) -> ScoreChange {
    let take = |sheet: &mut ari::arithmetic::Sheet, other: &ari::arithmetic::Sheet, moved: usize| {
        if let Subject::Check(Item::Ari(index, ..)) = moves[moved].0 {
            sheet.0[index] = other.0[index];
        }
    };
    let points =
        shares::share(sheets.each_ref(), moves.len(), take, |sheet| sheet.exact_core() + f64::from(sheet.signals()));
    moves.iter_mut().zip(&points).for_each(|((_, moved), points)| moved.points = *points);
    let change = |of: fn(&ari::arithmetic::Sheet) -> u32| i64::from(of(&sheets[0])) - i64::from(of(&sheets[1]));
    let over_cap = change(|sheet| sheet.signals() - sheet.bonus());
    let over_ceiling = change(|sheet| sheet.core().unwrap_or(0) + sheet.bonus() - sheet.score().unwrap_or(0));
    shares::settle(sheets[0].score(), sheets[1].score(), &points, &[("bonus cap", over_cap), ("ceiling", over_ceiling)])
}

fn share_readiness(sheets: &[readiness::arithmetic::Sheet; 2], moves: &mut [(Subject, Move)]) -> ScoreChange {
    let take =
        |sheet: &mut readiness::arithmetic::Sheet, other: &readiness::arithmetic::Sheet, moved: usize| match moves
            [moved]
            .0
        {
            Subject::Check(Item::Readiness(index, _) | Item::Ari(index, ..)) => sheet.rows[index] = other.rows[index],
            Subject::Verdict(persona) => drop(
                sheet
                    .verdicts
                    .insert(persona, other.verdicts.get(&persona).copied().unwrap_or(JourneyVerdict::Achieved)),
            ),
        };
    let scores = sheets.each_ref().map(|sheet| sheet.score());
    // With no score on one side there is no change to share out.
    let total = |sheet: &readiness::arithmetic::Sheet| {
        sheet
            .total()
            .filter(|_| !scores.contains(&None))
            .map_or(0.0, |total| readiness::arithmetic::as_float(total.score))
    };
    let points = shares::share(sheets.each_ref(), moves.len(), take, total);
    moves.iter_mut().zip(&points).for_each(|((_, moved), points)| moved.points = *points);
    shares::settle(scores[0], scores[1], &points, &[])
}

/// One entry for each URL that changed and caused nothing. A change that many share is listed once.
fn quiet(changes: &[Change], moves: &[Move]) -> Vec<QuietChange> {
    let causes = || moves.iter().flat_map(|moved| &moved.causes);
    let mut urls: HashSet<String> = causes().map(|cause| cause.url.clone()).collect();
    let mut told: HashSet<(String, String)> =
        causes().map(|cause| (noise::mask(&cause.removed), noise::mask(&cause.added))).collect();
    let mut quiet = Vec::new();
    for change in changes.iter().filter(|change| !change.is_coverage()) {
        let mut untold = change.causes();
        untold.retain(|cause| {
            !urls.contains(&cause.url)
                && (told.insert((noise::mask(&cause.removed), noise::mask(&cause.added)))
                    || matches!(change, Change::Replaced { .. }))
        });
        if let Some(first) = untold.first() {
            urls.insert(first.url.clone());
            let more = if untold.len() > 1 {
                format!(", with {}", count(untold.len() - 1, "more change"))
            } else {
                String::new()
            };
            quiet.push(QuietChange {
                url: first.url.clone(),
                summary: format!("{}{more}", first.summary),
                removed: first.removed.clone(),
                added: first.added.clone(),
            });
        }
    }
    quiet
}
