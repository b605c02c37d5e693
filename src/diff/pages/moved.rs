//! Which of a subject's results moved.

use std::sync::Arc;

use super::losses::Loss;
use super::subject::SharedPage;
use crate::checks::pages::PREREQUISITE;
use crate::checks::rules::is_rule_id;
use crate::diff::compared::{Basis, Compared};
use crate::diff::pair::Pair;
use crate::score::pages::{JudgedPage, JudgedPages};
use crate::score::results::{CheckResult, Results};

/// The results that moved on one page. None is abridged, so each has its words and its places.
pub(super) struct MovedResults(Vec<Pair<Arc<CheckResult>>>);

impl MovedResults {
    /// A check that has a loss is left out, since the loss says more.
    pub fn of_page(sides: Pair<&JudgedPages>, page: SharedPage<'_>, losses: &[Loss]) -> Self {
        let restored = |pages: Pair<&JudgedPage>, is_chosen: &dyn Fn(&str) -> bool| {
            let is_lost = |id: &str| {
                losses
                    .iter()
                    .any(|loss| loss.compared(Basis::Loss).id() == id)
            };
            let mut moved = Vec::from_iter(
                pairs(pages.map(|page| &page.results), is_chosen)
                    .filter(|pair| !is_lost(&pair.old.id))
                    .map(|pair| pair.map(Arc::clone)),
            );
            sides
                .old
                .restore(pages.old, moved.iter_mut().map(|pair| &mut pair.old));
            sides
                .new
                .restore(pages.new, moved.iter_mut().map(|pair| &mut pair.new));
            moved
        };
        let mut moved = restored(page.asked, &|id| id == PREREQUISITE.id);
        let contents = Pair {
            old: page.asked.old,
            new: page.content.new,
        };
        // A rule fails on a page that is not served, where a check of ours has nothing more to say.
        moved.extend(restored(contents, &|id| {
            id != PREREQUISITE.id && (page.is_compared() || is_rule_id(id))
        }));
        Self(moved)
    }

    pub fn compared(&self) -> Vec<Compared<'_>> {
        self.0.iter().map(|pair| compared(pair.as_ref())).collect()
    }
}

/// Those that moved, among results that are never abridged.
pub(super) fn among(results: Pair<&Results>) -> Vec<Compared<'_>> {
    pairs(results, |_| true).map(compared).collect()
}

/// The two results of each chosen check that moved.
fn pairs(
    results: Pair<&Results>,
    is_chosen: impl Fn(&str) -> bool,
) -> impl Iterator<Item = Pair<&Arc<CheckResult>>> {
    let chosen = results.old.0.iter().filter(move |old| is_chosen(&old.id));
    let both = chosen.filter_map(move |old| {
        let new = results.new.get_shared(&old.id, old.target)?;
        Some(Pair { old, new })
    });
    both.filter(|pair| compared(*pair).has_moved())
}

fn compared(results: Pair<&Arc<CheckResult>>) -> Compared<'_> {
    Compared::new(results.map(Arc::as_ref))
}
