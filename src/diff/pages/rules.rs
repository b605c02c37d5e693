//! The pages on which a rule moved. A rule may read a file, or another client's answer, so each is compared as its
//! rule read it.

use super::{SharedPage, kinds};
use crate::checks::rules::is_rule_id;
use crate::diff::pair::Pair;
use crate::score::pages::{JudgedPage, JudgedPages};

/// Each pair has the result of one rule, whose state differs.
pub(super) fn moved(sides: Pair<&JudgedPages>) -> Vec<Pair<JudgedPage>> {
    let listed = sides
        .old
        .pages
        .iter()
        .filter_map(|old| Some((old, sides.new.target_of(sides.new.page(&old.id)?))));
    let named = sides
        .old
        .named
        .iter()
        .filter_map(|(path, old)| Some((old, sides.new.named.get(path)?)));
    let mut moved = Vec::new();
    for (old, new) in listed.chain(named) {
        for before in old.results.iter().filter(|result| is_rule_id(result.id)) {
            if let Some(after) = new
                .result(before.id)
                .filter(|after| after.state != before.state)
            {
                moved.push(Pair {
                    old: old.as_ruled(before),
                    new: new.as_ruled(after),
                });
            }
        }
    }
    moved
}

pub(super) fn shared(pages: &Pair<JudgedPage>) -> SharedPage<'_> {
    let pages = pages.as_ref();
    SharedPage {
        asked: pages,
        content: pages,
        moves: Vec::from_iter(kinds::of_check(pages.map(|page| &page.results[0]))),
    }
}
