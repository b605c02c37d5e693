//! Comparing every page that both recordings have. Pages that moved alike, for the same cause, make one move.

mod blame;
mod broken_links;
mod files;
mod kinds;
mod news;
mod rules;
mod signature;

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;

use self::blame::{Explained, Hints, PageBlame};
use self::kinds::Retirement;
use self::signature::{PageCause, Signature};
use super::pair::{Pair, Side};
use super::types::Caption;
use super::{Move, MoveKind, Noise, ProductChange, QuietChange};
use crate::cassette::Cassette;
use crate::checks::pages::PREREQUISITE;
use crate::checks::rules::is_rule_id;
use crate::formats::shorten;
use crate::report::{CheckInfo, Rubric, State};
use crate::score::pages::{JudgedPage, JudgedPages, PageResult};

/// One side of the comparison. Unlike a `Judged`, threads can share it.
#[derive(Clone, Copy)]
pub(super) struct RecordedSide<'a> {
    pub cassette: &'a Cassette,
    pub pages: &'a JudgedPages,
}

/// A page that both recordings have.
struct SharedPage<'a> {
    /// As it was asked for.
    asked: Pair<&'a JudgedPage>,
    /// Where its content is, after any redirect.
    content: Pair<&'a JudgedPage>,
    moves: Vec<PageMove<'a>>,
}

/// A check whose state differs on one page.
#[derive(Clone, Copy)]
struct PageMove<'a> {
    results: Pair<&'a PageResult>,
    kind: MoveKind,
}

#[derive(Default)]
pub(super) struct PageDiff {
    pub moves: Vec<Move>,
    pub products: Vec<ProductChange>,
    pub warnings: Vec<String>,
    /// The checks that are undecided now because their answers never came.
    pub lost: Vec<&'static str>,
    /// The changes that moved nothing, each with the pages that have it.
    unexplained: Vec<(PageCause, Vec<String>)>,
    new_pages: Vec<QuietChange>,
}

pub(super) fn compare(sides: Pair<RecordedSide<'_>>, noise: &Noise) -> PageDiff {
    let retirement = Retirement::new(sides.map(|side| side.pages));
    let ruled = rules::moved(sides.map(|side| side.pages));
    let shared: Vec<SharedPage<'_>> = sides
        .old
        .pages
        .covered()
        .filter_map(|old| SharedPage::of(old, sides, &retirement))
        .chain(ruled.iter().map(rules::shared))
        .collect();
    let blame = PageBlame::new(sides, noise);
    let explained = explain_all(&shared, &blame);

    let mut moves = group(&shared, &explained, sides.old.pages);
    let once = sides
        .old
        .pages
        .once
        .iter()
        .zip(&sides.new.pages.once)
        .map(|(old, new)| Pair { old, new });
    for moved in once.filter_map(kinds::of_check) {
        let explained = blame.explain_once(moved);
        moves.push(new_move(moved, &explained));
    }
    moves.extend(broken_links::moves(sides, noise));
    moves.sort_by(|a, b| (a.rubric, a.id, &a.template).cmp(&(b.rubric, b.id, &b.template)));

    let page_moves = || shared.iter().flat_map(|page| &page.moves);
    let mut lost: Vec<_> = page_moves()
        .filter(|moved| kinds::is_lost(moved, sides.new.cassette))
        .map(PageMove::id)
        .collect();
    lost.sort_unstable();
    lost.dedup();
    PageDiff {
        moves,
        products: shared.iter().flat_map(news::product_changes).collect(),
        warnings: news::warnings(sides, page_moves()),
        lost,
        new_pages: news::new_pages(sides, &shared),
        unexplained: news::by_change(&shared, explained),
    }
}

impl PageMove<'_> {
    fn id(&self) -> &'static str {
        self.results.new.id
    }

    /// The side whose verdict has something to point at.
    fn faulty_side(&self) -> Side {
        if self.results.new.state == State::Pass {
            Side::Old
        } else {
            Side::New
        }
    }
}

impl<'a> SharedPage<'a> {
    fn of(
        old: &'a JudgedPage,
        sides: Pair<RecordedSide<'a>>,
        retirement: &Retirement<'_>,
    ) -> Option<Self> {
        let asked = Pair {
            old,
            new: sides.new.pages.page(&old.id)?,
        };
        let content = Pair::from_fn(|side| sides[side].pages.target_of(asked[side]));
        let mut page = Self {
            asked,
            content,
            moves: Vec::new(),
        };
        let served = Pair {
            old: old.result(PREREQUISITE.id)?,
            new: asked.new.result(PREREQUISITE.id)?,
        };
        page.moves
            .extend(kinds::of_check(served).map(|moved| retirement.excuse(moved, asked)));
        if page.is_compared() {
            let results = content
                .old
                .site_results()
                .filter(|result| result.id != PREREQUISITE.id);
            let results = results.filter_map(|old| {
                Some(Pair {
                    old,
                    new: content.new.result(old.id)?,
                })
            });
            page.moves.extend(results.filter_map(kinds::of_check));
        }
        Some(page)
    }

    /// Whether its content is compared here. That of a page which already redirected is compared at its target.
    fn is_compared(&self) -> bool {
        self.asked.both(|page| page.is_served()) && self.content.old.id == self.asked.old.id
    }
}

/// Finds the causes on the first page of each kind of move, and then only confirms them on the others.
fn explain_all(shared: &[SharedPage<'_>], blame: &PageBlame<'_>) -> Vec<blame::PageCauses> {
    let mut seen = HashSet::new();
    let mut is_example = |page: &SharedPage<'_>| {
        let kinds = page.moves.iter().map(|moved| {
            (
                moved.id(),
                page.asked.old.template.clone(),
                moved.results.new.state,
            )
        });
        kinds.filter(|kind| seen.insert(kind.clone())).count() > 0
    };
    let examples: Vec<bool> = shared.iter().map(&mut is_example).collect();
    let first_round = shared.par_iter().zip(&examples);
    let first: Vec<_> = first_round
        .map(|(page, is_example)| is_example.then(|| blame.explain(page, &Hints::new())))
        .collect();
    let mut hints = Hints::new();
    for (page, causes) in shared.iter().zip(&first) {
        for (moved, explained) in page
            .moves
            .iter()
            .zip(causes.iter().flat_map(|causes| &causes.of_moves))
        {
            hints
                .entry(moved.id())
                .or_default()
                .extend(explained.found.iter().map(|found| found.signature.clone()));
        }
    }
    let second_round = shared.par_iter().zip(first);
    second_round
        .map(|(page, first)| first.unwrap_or_else(|| blame.explain(page, &hints)))
        .collect()
}

/// One move for each check, template, change of state and cause.
fn group(
    shared: &[SharedPage<'_>],
    explained: &[blame::PageCauses],
    old: &JudgedPages,
) -> Vec<Move> {
    let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
    for page in old.covered() {
        *sizes.entry(&page.template).or_default() += 1;
    }
    let mut groups = BTreeMap::new();
    for (page, causes) in shared.iter().zip(explained) {
        let template = page.asked.old.template.as_str();
        for (moved, explained) in page.moves.iter().zip(&causes.of_moves) {
            let signatures: Vec<&Signature> = explained
                .found
                .iter()
                .map(|found| &found.signature)
                .collect();
            let states = (moved.results.old.state, moved.results.new.state);
            let group = groups
                .entry((moved.id(), template, states, explained.kind, signatures))
                .or_insert_with(|| Move {
                    template: Some(template.to_owned()),
                    template_size: sizes.get(template).copied().unwrap_or(1),
                    ..new_move(*moved, explained)
                });
            group.urls.push(page.asked.new.url.to_string());
        }
    }
    groups.into_values().collect()
}

fn new_move(moved: PageMove<'_>, explained: &Explained) -> Move {
    let signatures: Vec<_> = explained
        .found
        .iter()
        .map(|found| &found.signature)
        .collect();
    let evidence = match moved.results.new.evidence() {
        "" => CheckInfo::find(moved.id()).map_or("the rule holds", |info| info.title),
        evidence => evidence,
    };
    Move {
        rubric: if is_rule_id(moved.id()) {
            Rubric::Rules
        } else {
            Rubric::Site
        },
        id: moved.id(),
        persona: None,
        before: moved.results.old.state.into(),
        after: moved.results.new.state.into(),
        points: 0.0,
        kind: explained.kind,
        evidence: shorten(evidence, 400),
        causes: explained
            .found
            .iter()
            .map(|found| found.cause.clone())
            .collect(),
        template: None,
        urls: Vec::new(),
        template_size: 0,
        cause_signature: format!("{signatures:?}"),
        has_shared_cause: matches!(signatures[..], [Signature::File { .. }, ..]),
        caption: Caption::default(),
    }
}

impl PageDiff {
    /// Adds the pages' quiet changes to those of the rubrics' sample. `is_sampled` says which URLs those cover.
    pub fn add_quiet(
        &mut self,
        quiet: &mut Vec<QuietChange>,
        moves: &[Move],
        is_sampled: impl Fn(&str) -> bool,
    ) {
        news::add_quiet(
            quiet,
            std::mem::take(&mut self.unexplained),
            moves,
            is_sampled,
        );
        // A new page goes before the links to it, since only the first few entries are shown.
        quiet.splice(0..0, self.new_pages.drain(..));
    }
}
