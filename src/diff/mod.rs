//! Which checks moved between two cassettes, by how many points, and because of which bytes.

mod align;
mod answer_kind;
mod basket;
mod blame;
mod captions;
mod changes;
mod compared;
mod coverage;
mod edited;
mod edits;

mod history;
pub(crate) mod hunks;
mod narrow;
pub(crate) mod noise;
mod outage;
mod pages;
pub(crate) mod pair;
mod quiet;
mod renames;
mod rubrics;
mod same_site;
mod setups;
mod shares;
mod signature;
mod types;

#[cfg(test)]
mod tests;

pub use history::{History, HistoryStep};
pub use noise::Noise;
pub(crate) use types::Rename;
pub use types::{
    Adjustment, Cause, Diff, Doubt, DoubtReason, Move, MoveKind, PageCounts, PageEdit,
    ProductChange, ProductField, QuietChange, ScoreChange, Severity, Snapshot,
};

use self::blame::{Explanation, Subject};
use self::compared::Compared;
use self::coverage::Coverage;
use self::outage::Outage;
use self::pages::Recordings;
use self::pair::Pair;
use self::rubrics::RubricSubject;
use self::shares::MoveSubject;

use crate::cassette::{Cassette, JourneyVerdict, Persona};
use crate::checks::rules::Rules;
use crate::error::Result;

pub use crate::report::outcome::Outcome;
use crate::report::{Grade, Rubric, Status};
use crate::score::Judged;
use crate::score::advice::SiteKind;
use crate::score::rubrics::ari::arithmetic::AriSheet;
use crate::score::rubrics::{BoundCheck, ari, readiness};
use crate::site::path_of;

impl Cassette {
    /// Compares this recording with a later one. They may be of different origins, such as staging
    /// and production, and are then compared by path.
    pub fn diff(&self, new: &Self) -> Result<Diff> {
        self.diff_with(new, &Rules::default())
    }

    /// The same, with the moves of your own rules.
    pub fn diff_with(&self, new: &Self, rules: &Rules) -> Result<Diff> {
        let new = Judged::replay(new).with_rules(rules);
        compare(&new.counterpart(self), &new, &Noise::default())
    }
}

/// Each side was judged alone, within its own parse budget, so it has the results that `score` gives it.
pub(crate) fn compare(old: &Judged, new: &Judged, noise: &Noise) -> Result<Diff> {
    let judged = Pair { old, new };
    let old_snapshot = snapshot(old)?;
    let new_snapshot = snapshot(new)?;
    let rebased =
        align::rebased(judged).map(|cassette| Judged::replay(&cassette).with_rules(&old.rules));
    let aligned = Pair {
        old: rebased.as_ref().unwrap_or(old),
        new,
    };
    Judged::judge_pages_together([new, aligned.old]);
    let subject = RubricSubject::new(aligned, noise);
    let outage = Outage::between(judged);
    let mut coverage = Coverage::new(judged, aligned);

    let steps = ari::gate_steps([old, new].map(|side| (&side.site, &side.results)));

    let checks = BoundCheck::all().filter_map(|check| {
        let compared = Compared::new(judged.map(|side| &side.results[&check.key()]));
        if !compared.has_moved() {
            return None;
        }
        let mut explanation = match (&outage, coverage.incomparable) {
            (Some(outage), _) => {
                Explanation::remark(outage.cause(), Some(Outage::kind(compared.results)))
            }
            (None, Some(why)) => Explanation::remark(
                Cause::remark(new.cassette.url(), path_of(&new.site.scope.home), why),
                Some(MoveKind::Coverage),
            ),
            (None, None) => subject.explain(&compared),
        };
        coverage.excuse(&mut explanation);
        let kind = explanation.kind.unwrap_or_else(|| {
            rubrics::direction(&compared, judged.map(|side| &side.site), &steps)
        });
        coverage.note(check.rubric(), &compared, kind, &explanation.causes);
        let moved = Move {
            persona: check.persona(),
            ..compared.to_move(check.rubric(), kind, explanation.causes)
        };
        Some((MoveSubject::Check(check.key()), moved))
    });
    let verdicts = Persona::WALKERS.into_iter().filter_map(|persona| {
        Some((
            MoveSubject::Verdict(persona),
            verdict_move(persona, judged)?,
        ))
    });
    let mut moves: Vec<(MoveSubject, Move)> = checks.chain(verdicts).collect();

    moves.sort_by_key(|(_, moved)| (moved.rubric, moved.id.clone(), moved.persona));

    let of_ari = moves.partition_point(|(_, moved)| moved.rubric == Rubric::Ari);
    let (ari_moves, readiness_moves) = moves.split_at_mut(of_ari);

    let sheets = judged.map(|side| AriSheet::of(&side.results));
    let ari = shares::of_ari(&sheets, &steps, ari_moves);
    let sheets = judged.map(|side| readiness::sheet(&side.results, &side.cassette.meta));
    let readiness = shares::of_readiness(&sheets, readiness_moves);
    let mut moves: Vec<Move> = moves.into_iter().map(|(_, moved)| moved).collect();

    // In an outage, or without the credentials, no page has anything to add.
    let mut pages = pages::PageDiff::default();
    let recordings = Recordings::new(aligned, noise);
    if outage.is_none() && coverage.incomparable.is_none() {
        pages = pages::compare(&recordings, &pages::losses_of_site(aligned), &mut coverage);
    }
    moves.append(&mut pages.moves);
    for moved in &mut moves {
        align::excuse_missing_name(judged, moved);
        align::excuse_previews_header(judged, moved);
        moved.severity = moved
            .severity
            .filter(|_| moved.kind == MoveKind::Regression);
        moved.fails_gate = moved.severity == Some(Severity::Error);
    }
    let site_kind = captions::site_kind(judged);
    captions::add(&mut moves, judged, site_kind, &steps, outage.is_some());
    let of_pages = std::mem::take(&mut pages.quiet);
    let has_new_pages = !pages.new_pages.is_empty();
    let told = quiet::Told::new(
        &pages.edits,
        &pages.with_same_text,
        has_new_pages,
        &moves,
        new,
    );
    // A new page goes before the links to it, since only the first few entries are shown.
    let mut quiet = pages.new_pages.clone();
    if outage.is_none() {
        quiet.extend(quiet::list(subject.changes(), of_pages, &moves, &told));
    }
    let markup_changes = told.markup_changes(&quiet);

    let mut warnings = setups::warnings(judged.map(|side| &side.cassette));
    let lost_home = || align::lost_home(judged.map(|side| &side.site));
    warnings.extend(outage.as_ref().map(Outage::warning).or_else(lost_home));
    warnings.extend(coverage.warnings());
    warnings.extend(edits::warnings(judged));

    Ok(Diff {
        old: old_snapshot,
        new: new_snapshot,
        warnings,
        lost_coverage: coverage.lost.into_iter().map(|(_, id)| id).collect(),
        doubts: coverage.doubts,
        pages: coverage.pages,
        is_outage: outage.is_some(),
        may_be_shop: site_kind == SiteKind::MaybeShop,
        renames: renames::find(&moves, recordings.pages.new),
        changed_pages: pages.changed,
        ari,
        readiness,
        quiet,
        products: pages.products,
        edits: pages.edits,
        markup_changes,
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

fn verdict_move(persona: Persona, judged: Pair<&Judged>) -> Option<Move> {
    let stored = judged.map(|side| side.cassette.meta.verdicts.get(&persona));
    let verdicts = stored.map(|stored| stored.map(|stored| stored.verdict));
    let kind = match (verdicts.old, verdicts.new) {
        (old, new) if old == new => return None,
        (None, _) | (_, None) => MoveKind::Coverage,
        (Some(JourneyVerdict::Achieved), _) | (_, Some(JourneyVerdict::NotAchieved)) => {
            MoveKind::Regression
        }
        _ => MoveKind::Improvement,
    };
    let outcomes = verdicts.map(|own| own.map_or(Status::Skipped.into(), Outcome::Verdict));
    let reason = stored.new.and_then(|stored| stored.reason.as_deref());
    let summary = format!("the model's verdict on the {persona}'s journey");
    let cause = Cause {
        removed: outcomes.old.to_string(),
        added: outcomes.new.to_string(),
        ..Cause::remark(judged.new.cassette.url(), &summary, &summary)
    };
    Some(Move {
        persona: Some(persona),
        evidence: reason.unwrap_or("no reason was given").to_owned(),
        causes: vec![cause],
        ..Move::new(Rubric::Readiness, "verdict".into(), outcomes, kind)
    })
}
