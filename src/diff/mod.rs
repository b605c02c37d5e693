//! Which checks moved between two cassettes, by how many points, and because of which bytes.

mod align;
mod answer_kind;
mod basket;
mod blame;
mod captions;
mod changes;
pub(crate) mod coverage;
mod direction;
mod edited;
mod edits;
mod experiment;
mod history;
pub(crate) mod hunks;
pub(crate) mod noise;
mod outage;
mod pages;
pub(crate) mod pair;
mod quiet;
mod sample;
mod shares;
mod types;

#[cfg(test)]
mod tests;

pub use history::{History, HistoryStep};
pub use noise::Noise;
pub use types::{
    Adjustment, Cause, Diff, Move, MoveKind, ProductChange, ProductField, QuietChange, ScoreChange,
    Snapshot,
};

use self::blame::{Blame, Explanation};
use self::coverage::Coverage;
use self::outage::Outage;
use self::pages::RecordedSide;
use self::pair::Pair;
use self::sample::Sampled;
use self::shares::MoveSubject;
use self::types::Caption;
use crate::cassette::{Cassette, JourneyVerdict, Persona};
use crate::checks::rules::Rules;
use crate::error::Result;
use crate::formats::shorten;
pub use crate::report::outcome::Outcome;
use crate::report::{Grade, Rubric, SCHEMA, Status};
use crate::score::Judged;
use crate::score::rubrics::ari::arithmetic::AriSheet;
use crate::score::rubrics::{BoundCheck, ari, readiness};

impl Cassette {
    /// Compares this recording with a later one. They may be of different origins, such as staging
    /// and production, and are then compared by path.
    pub fn diff(&self, new: &Self) -> Result<Diff> {
        self.diff_ignoring(new, &Noise::default())
    }

    /// The same, with more that counts as noise.
    pub fn diff_ignoring(&self, new: &Self, noise: &Noise) -> Result<Diff> {
        self.diff_under(new, &Rules::default(), noise)
    }

    /// The same, with the moves of your own rules.
    pub fn diff_with(&self, new: &Self, rules: &Rules) -> Result<Diff> {
        self.diff_under(new, rules, &Noise::default())
    }

    pub(crate) fn diff_under(&self, new: &Self, rules: &Rules, noise: &Noise) -> Result<Diff> {
        compare(
            &Judged::replay(self).with_rules(rules),
            &Judged::replay(new).with_rules(rules),
            noise,
        )
    }
}

/// Each side was judged alone, within its own parse budget, so it has the results that `score` gives it.
pub(crate) fn compare(old: &Judged, new: &Judged, noise: &Noise) -> Result<Diff> {
    let judged = Pair { old, new };
    let (old_snapshot, new_snapshot) = (snapshot(old)?, snapshot(new)?);
    let rebased =
        align::rebased(judged).map(|cassette| Judged::replay(&cassette).with_rules(&old.rules));
    let aligned = Pair {
        old: rebased.as_ref().unwrap_or(old),
        new,
    };
    let sampled = Sampled::of(aligned);
    let blame = Blame::new(aligned, &sampled, noise);
    let outage = Outage::between(judged);

    let checks = BoundCheck::all().filter_map(|check| {
        Some((
            MoveSubject::Check(check.key()),
            check_move(check, judged, &blame, outage.as_ref())?,
        ))
    });
    let verdicts = Persona::WALKERS.into_iter().filter_map(|persona| {
        Some((
            MoveSubject::Verdict(persona),
            verdict_move(persona, judged)?,
        ))
    });
    let mut moves: Vec<(MoveSubject, Move)> = checks.chain(verdicts).collect();
    for (_, moved) in &mut moves {
        align::excuse_missing_name(judged, moved);
    }
    moves.sort_by_key(|(_, moved)| (moved.rubric, moved.id, moved.persona));

    let mut coverage = Coverage::of(judged, &moves);

    let of_ari = moves.partition_point(|(_, moved)| moved.rubric == Rubric::Ari);
    let (ari_moves, readiness_moves) = moves.split_at_mut(of_ari);
    let steps = ari::gate_steps([old, new].map(|side| (&side.site, &side.results)));
    let sheets = judged.map(|side| AriSheet::of(&side.results));
    let ari = shares::of_ari(&sheets, &steps, ari_moves);
    let sheets = judged.map(|side| readiness::sheet(&side.results, &side.cassette.meta));
    let readiness = shares::of_readiness(&sheets, readiness_moves);
    let mut moves: Vec<Move> = moves.into_iter().map(|(_, moved)| moved).collect();

    // In an outage, or without the credentials, no page has anything to add.
    let recordings = aligned.map(|side| RecordedSide {
        cassette: &side.cassette,
        pages: side.pages(),
    });
    let mut pages = if outage.is_some() || align::differ_by_credentials(judged) {
        pages::PageDiff::default()
    } else {
        pages::compare(recordings, noise)
    };
    for moved in &mut pages.moves {
        align::excuse_missing_name(judged, moved);
    }
    moves.append(&mut pages.moves);
    captions::add(&mut moves, judged, outage.is_some());
    coverage.lost.append(&mut pages.lost);
    let mut quiet = if outage.is_some() {
        Vec::new()
    } else {
        quiet::list(blame.changes(), &moves)
    };
    pages.add_quiet(&mut quiet, &moves, |url| sampled.contains(url));

    let mut warnings = align::warnings(judged.map(|side| &side.cassette));
    let lost_home = || align::lost_home(judged.map(|side| &side.site));
    warnings.extend(outage.as_ref().map(Outage::warning).or_else(lost_home));
    warnings.extend(coverage.warnings());
    warnings.extend(edits::warnings(judged));
    warnings.extend(pages.warnings);
    Ok(Diff {
        schema: SCHEMA,
        old: old_snapshot,
        new: new_snapshot,
        warnings,
        lost_coverage: coverage.lost,
        is_outage: outage.is_some(),
        ari,
        readiness,
        quiet,
        products: pages.products,
        moves,
    })
}

fn snapshot(judged: &Judged) -> Result<Snapshot> {
    let sheet = AriSheet::of(&judged.results);
    Ok(Snapshot {
        url: judged.cassette.url().to_owned(),
        label: judged.cassette.meta.label.clone(),
        recorded_at: judged.cassette.recorded_at(),
        grade: Grade::of(ari::score(&judged.site, &sheet)?),
        level: ari::level(&judged.site, &sheet),
    })
}

fn check_move(
    check: BoundCheck,
    judged: Pair<&Judged>,
    blame: &Blame<'_>,
    outage: Option<&Outage<'_>>,
) -> Option<Move> {
    let results = judged.map(|side| &side.results[&check.key()]);
    if results.old.points == results.new.points {
        return None;
    }
    let explanation = match outage {
        Some(outage) => Explanation {
            causes: vec![outage.cause()],
            kind: Some(Outage::kind(results)),
        },
        None => blame.explain(check, results),
    };
    let sites = judged.map(|side| &side.site);
    Some(Move {
        rubric: check.rubric(),
        id: check.key().id,
        persona: check.persona(),
        before: results.old.points.outcome,
        after: results.new.points.outcome,
        points: 0.0,
        template: None,
        urls: Vec::new(),
        template_size: 0,
        cause_signature: String::new(),
        has_shared_cause: false,
        caption: Caption::default(),
        kind: explanation
            .kind
            .unwrap_or_else(|| direction::of(results, sites)),
        evidence: shorten(&results.new.verdict.evidence, 400),
        causes: explanation.causes,
    })
}

fn verdict_move(persona: Persona, judged: Pair<&Judged>) -> Option<Move> {
    let stored = judged.map(|side| side.cassette.meta.verdicts.get(&persona));
    let Pair { old, new } = stored;
    let Pair {
        old: before,
        new: after,
    } = stored.map(|stored| {
        stored.map_or(Status::Skipped.into(), |stored| {
            Outcome::Verdict(stored.verdict)
        })
    });
    let kind = match (
        old.map(|stored| stored.verdict),
        new.map(|stored| stored.verdict),
    ) {
        _ if before == after => return None,
        (None, _) | (_, None) => MoveKind::Coverage,
        (Some(JourneyVerdict::Achieved), _) | (_, Some(JourneyVerdict::NotAchieved)) => {
            MoveKind::Regression
        }
        _ => MoveKind::Improvement,
    };
    let evidence = new
        .and_then(|stored| stored.reason.clone())
        .unwrap_or_else(|| "no reason was given".to_owned());
    let summary = format!("the model's verdict on the {persona}'s journey");
    let cause = Cause {
        url: judged.new.cassette.url().to_owned(),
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
        template: None,
        urls: Vec::new(),
        template_size: 0,
        cause_signature: String::new(),
        has_shared_cause: false,
        caption: Caption::default(),
        kind,
        evidence,
        causes: vec![cause],
    })
}
