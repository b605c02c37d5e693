//! Which checks moved between two cassettes, by how many points, and because of which bytes.

mod align;
mod blame;
mod changes;
mod edits;
mod history;
pub(crate) mod hunks;
mod item;
pub(crate) mod noise;
mod quiet;
mod shares;
mod types;

#[cfg(test)]
mod tests;

pub use history::{History, HistoryStep};
pub use types::{Adjustment, Cause, Diff, Move, MoveKind, QuietChange, ScoreChange, Snapshot};

use self::blame::Blame;
use self::item::Item;
use crate::cassette::{Cassette, JourneyVerdict, Persona};
use crate::error::Result;
use crate::formats::shorten;
pub use crate::report::outcome::Outcome;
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

        let sites = judged.each_ref().map(|judged| &judged.site);
        let rebased =
            align::rebased(cassettes, sites).map(|cassette| (Judged::of(replay(&cassette, &parsed)), cassette));
        let (aligned, aligned_cassette) =
            rebased.as_ref().map_or((&judged[0], self), |(judged, cassette)| (judged, cassette));
        let blame = Blame::new([aligned_cassette, new], [aligned, &judged[1]], &parsed);

        let checks = Item::all().filter_map(|item| Some((Subject::Check(item), check_move(item, &judged, &blame)?)));
        let verdicts = Persona::SHOPPERS
            .into_iter()
            .filter_map(|persona| Some((Subject::Verdict(persona), verdict_move(persona, cassettes)?)));
        let mut moves: Vec<(Subject, Move)> = checks.chain(verdicts).collect();
        moves.iter_mut().for_each(|(_, moved)| align::excuse_missing_name(cassettes, sites, moved));
        moves.sort_by_key(|(_, moved)| (moved.rubric, moved.id, moved.persona));
        let of_ari = moves.partition_point(|(_, moved)| moved.rubric == Rubric::Ari);
        let (ari_moves, readiness_moves) = moves.split_at_mut(of_ari);
        let ari = shares::of_ari(&sheets, ari_moves);
        let readiness = shares::of_readiness(
            &[0, 1].map(|side| readiness::sheet(&judged[side].readiness, &cassettes[side].meta)),
            readiness_moves,
        );

        let moves: Vec<Move> = moves.into_iter().map(|(_, moved)| moved).collect();
        let warnings = align::warnings(cassettes)
            .into_iter()
            .chain(align::outage(sites))
            .chain(edits::warnings(self, new, &parsed))
            .collect();
        Ok(Diff {
            schema: SCHEMA,
            old: old_snapshot,
            new: new_snapshot,
            warnings,
            ari,
            readiness,
            quiet: quiet::list(&blame.changes, &moves),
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
