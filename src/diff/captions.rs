//! The words that go with each move.

use url::Url;

use super::pair::Pair;
use super::types::{Caption, Move, MoveKind, Severity};
use crate::cassette::Persona;
use crate::checks::Target;
use crate::report::outcome::Outcome;
use crate::report::{Source, State};
use crate::score::Judged;
use crate::score::advice::{self, SiteKind, Wording, is_about_selling};
use crate::score::rubrics::ari::GateStep;
use crate::site::PageId;

pub(super) fn add(
    moves: &mut [Move],
    judged: Pair<&Judged>,
    site: SiteKind,
    steps: &[GateStep],
    is_outage: bool,
) {
    let generator = advice::generator_of(&judged.new.site);
    let reasons = judged.new.rules.reasons();
    let is_beside_the_point =
        |moved: &Move| site == SiteKind::NoShop && only_a_shop_would_care(moved);
    // The last move of a kind stays, or the text would contradict the exit code.
    let kinds_told: Vec<MoveKind> = (moves.iter())
        .filter(|moved| !is_beside_the_point(moved))
        .map(|moved| moved.kind)
        .collect();
    // Losing the docs, say, also takes the undecided checks of interfaces out of the score. That would only distract.
    let is_drowned_out = |moved: &Move| {
        moved.kind == MoveKind::Coverage
            && has_no_result_on_either_side(moved)
            && kinds_told.contains(&MoveKind::Regression)
    };
    // The checks behind a gate start or stop applying together, and the one with the points tells that.
    let follows_a_gate = |moved: &Move| {
        let is_behind =
            |step: &GateStep| step.checks.contains(&&*moved.id) && step.stands_for_it != moved.id;
        let is_slight =
            moved.kind == MoveKind::Applicability || has_no_result_on_either_side(moved);
        is_slight && moved.points == 0.0 && steps.iter().any(is_behind)
    };
    for moved in moves {
        let is_verdict = [moved.before, moved.after]
            .iter()
            .any(|outcome| matches!(outcome, Outcome::Verdict(_)));
        let wording = Wording::of(&moved.id, moved.persona.unwrap_or(Persona::Scanner), site);
        // In an outage, every check's own fix is beside the point.
        let needs_fix = !is_outage
            && moved.kind == MoveKind::Regression
            && moved.after.is_faulty()
            && !was_not_reached(moved, judged.new);
        let fix = needs_fix.then(|| fitting_fix(moved, judged.new).unwrap_or(wording.action));
        moved.caption = Caption {
            title: if is_verdict {
                "A model's verdict on the journey"
            } else {
                wording.title
            },
            why: reasons.get(&moved.id).cloned(),
            fix: fix.filter(|action| !action.is_empty()),
            // A team knows where its own files are, but a redirect may be its first.
            fix_place: generator
                .filter(|_| moved.items.iter().any(|item| item.moved_to.is_some()))
                .and_then(|name| {
                    Some(format!(
                        "In {name}: {}",
                        advice::place_in(name, &moved.id, moved.after)?
                    ))
                }),
            is_on_noindex_pages: only_warns_on_noindex_pages(moved, judged),
            is_left_out: (is_beside_the_point(moved) && kinds_told.contains(&moved.kind))
                || is_drowned_out(moved)
                || follows_a_gate(moved),
            accepted: None,
        };
    }
}

fn fitting_fix(moved: &Move, judged: &Judged) -> Option<&'static str> {
    let target = moved.persona.map(Target::Journey);
    let result = (target.and_then(|target| judged.results.get(&moved.id, target)))
        .or_else(|| judged.results.iter().find(|result| result.id == moved.id));
    let cited = result.and_then(|result| result.verdict.cites.first());
    let source = cited.map(|cite| Source::of(cite, &judged.parsed));
    let items = moved.items.iter().map(|item| &item.at);
    advice::fitting_fix(&moved.id, moved.after, source.iter().chain(items))
}

fn only_warns_on_noindex_pages(moved: &Move, judged: Pair<&Judged>) -> bool {
    let was_noindex = |url: &String| {
        let page = Url::parse(url)
            .ok()
            .and_then(|url| judged.old.pages().page(&PageId::of(&url)));
        page.is_some_and(|page| page.is_noindex)
    };
    moved.severity == Some(Severity::Warning)
        && !moved.urls.is_empty()
        && moved.urls.iter().all(was_noindex)
}

/// A step that an earlier one blocked has nothing of its own to mend.
fn was_not_reached(moved: &Move, judged: &Judged) -> bool {
    let result = moved
        .persona
        .and_then(|persona| judged.results.get(&moved.id, Target::Journey(persona)));
    result.is_some_and(|result| result.verdict.blocked_by.is_some())
}

/// A site that was no shop is still none when it goes down.
pub(super) fn site_kind(judged: Pair<&Judged>) -> SiteKind {
    let sells_nothing = judged.both(|side| side.site.shop_sign().is_err())
        && judged.either(|side| SiteKind::of(&side.site) == SiteKind::NoShop);
    if sells_nothing {
        SiteKind::NoShop
    } else {
        SiteKind::MaybeShop
    }
}

/// When home can't be read, nobody can tell whether the site sells, and so every such check moves.
fn only_a_shop_would_care(moved: &Move) -> bool {
    is_about_selling(&moved.id) && has_no_result_on_either_side(moved)
}

fn has_no_result_on_either_side(moved: &Move) -> bool {
    let has_no_result = |outcome: &Outcome| {
        matches!(
            outcome,
            Outcome::State(State::NotApplicable | State::Inconclusive)
        )
    };
    moved.points == 0.0 && [moved.before, moved.after].iter().all(has_no_result)
}
