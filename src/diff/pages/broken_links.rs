//! New broken links on a page, or in a list, that had one already.
//!
//! One dead link in a footer fails every page, and would hide each later one. So such pages are judged again as if
//! the earlier breakages were mended, and what still fails then is new.

use std::collections::HashSet;

use rayon::prelude::*;

use super::blame::PageBlame;
use super::{PageMove, RecordedSide, SharedPage, explain_all, group, new_move};
use crate::cassette::Key;
use crate::diff::noise::mask_opaque;
use crate::diff::pair::Pair;
use crate::diff::{Move, MoveKind, Noise};
use crate::report::State;
use crate::score::pages::{JudgedPage, JudgedPages, PageResult};
use crate::site::{PageId, Parsed};

/// Stands for the earlier result, with its breakages mended.
static MENDED: PageResult = PageResult {
    id: "",
    state: State::Pass,
    unavailable: None,
    grounds: None,
};

/// Regressions that go from `fail` to `fail`.
pub(super) fn moves(sides: Pair<RecordedSide<'_>>, noise: &Noise) -> Vec<Move> {
    // A dead link may hold a token that differs in each recording.
    let spelling = |id: &PageId| mask_opaque(id.as_str());
    let known: HashSet<String> = sides.old.pages.site.broken_pages().map(spelling).collect();
    let is_known = |id: &PageId| known.contains(&spelling(id));
    if known.is_empty() || sides.new.pages.site.broken_pages().all(is_known) {
        return Vec::new();
    }
    let judge = sides.new.pages.excusing(is_known);
    let newly_broken = judge.site.broken_requests();
    let judged_again = judge_again(sides, &judge);
    let shared: Vec<SharedPage<'_>> = judged_again
        .iter()
        .map(|(old, new)| {
            let pages = Pair { old: *old, new };
            SharedPage {
                asked: pages,
                content: pages,
                moves: still_failing(pages.map(|page| &page.results[..]), &newly_broken),
            }
        })
        .filter(|page| !page.moves.is_empty())
        .collect();
    let once = Pair {
        old: &sides.old.pages.once[..],
        new: &judge.once[..],
    };

    let mut excusing = sides;
    excusing.new.pages = &judge;
    let blame = PageBlame::new(excusing, noise);
    let of_pages = group(&shared, &explain_all(&shared, &blame), sides.old.pages);
    let of_lists = still_failing(once, &newly_broken)
        .into_iter()
        .map(|moved| new_move(moved, &blame.explain_once(moved)));
    of_pages
        .into_iter()
        .chain(of_lists)
        // A target that only the later recording asked for may have been as broken before.
        .filter(|moved| moved.kind == MoveKind::Regression)
        .map(|moved| Move {
            before: State::Fail.into(),
            evidence: format!("besides what was broken before, {}", moved.evidence),
            ..moved
        })
        .collect()
}

/// The pages that failed a check and now link to a newly broken page: each as it was, and as `judge` finds it now.
fn judge_again<'a>(
    sides: Pair<RecordedSide<'a>>,
    judge: &JudgedPages,
) -> Vec<(&'a JudgedPage, JudgedPage)> {
    let numbers: HashSet<u32> = judge
        .site
        .broken_pages()
        .filter_map(|id| judge.number_of(id))
        .collect();
    let has_content = |page: &JudgedPage| page.is_served() && page.redirects_to.is_none();
    let judge_page = |old: &'a JudgedPage| {
        let new = sides.new.pages.page(&old.id)?;
        let is_suspect = has_content(old)
            && has_content(new)
            && old.results.iter().any(is_failure)
            && new.links.iter().any(|link| numbers.contains(link));
        is_suspect.then(|| {
            (
                old,
                judge.judge(sides.new.cassette, &new.url, &Parsed::default()),
            )
        })
    };
    sides
        .old
        .pages
        .pages
        .par_iter()
        .filter_map(judge_page)
        .collect()
}

/// The checks that failed before, and now fail because of a newly broken page.
fn still_failing<'a>(
    results: Pair<&'a [PageResult]>,
    newly_broken: &HashSet<&Key>,
) -> Vec<PageMove<'a>> {
    let failed_before = |new: &&PageResult| {
        let mut old = results.old.iter();
        old.any(|old| old.id == new.id && is_failure(old))
    };
    let cites_news = |new: &&PageResult| {
        let mut cited = new.citations().iter();
        cited.any(|citation| {
            newly_broken.contains(citation.key().expect("a page cites no DNS record"))
        })
    };
    results
        .new
        .iter()
        .filter(|new| is_failure(new) && failed_before(new) && cites_news(new))
        .map(|new| PageMove {
            results: Pair { old: &MENDED, new },
            kind: MoveKind::Regression,
        })
        .collect()
}

fn is_failure(result: &PageResult) -> bool {
    result.state == State::Fail
}
