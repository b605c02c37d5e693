//! Where on the site each block stands, before and after.

use std::collections::HashSet;

use crate::diff::pages::subject::SharedPage;
use crate::diff::pair::{Pair, Side};
use crate::formats::FastMap;
use crate::score::pages::{JudgedPage, JudgedPages};
use crate::site::Mark;

/// A page has lost most of its content, or lacks another's, when less than one part in this many is there.
pub(super) const MOST: usize = 3;
/// With fewer bytes of text, a page has nothing that could be told from an edit.
pub(super) const LEAST_CONTENT: usize = 20;
/// This many pages are "a page or two".
pub(in crate::diff::pages) const FEW_PAGES: usize = 2;

/// The count of most blocks, which is not kept.
const ON_ONE_PAGE: Pair<u32> = Pair { old: 1, new: 1 };

/// How many pages have each block of the pages that changed.
pub(super) struct Holders {
    counts: FastMap<u64, Pair<u32>>,
    /// A block on more pages than this belongs to a template, as "Edit this page" does.
    most_of_own: u32,
}

pub(super) fn hashes(page: &JudgedPage) -> HashSet<u64> {
    page.summary.marks.iter().map(|mark| mark.hash).collect()
}

pub(super) fn size<'a>(marks: impl IntoIterator<Item = &'a Mark>) -> usize {
    marks.into_iter().map(|mark| mark.size as usize).sum()
}

impl Holders {
    pub fn new(pages: Pair<&JudgedPages>, shared: &[SharedPage<'_>]) -> Self {
        let has_changed = |page: &&SharedPage<'_>| {
            !page.is_compared()
                || page
                    .content
                    .map(|side| (side.summary.text_hash, &side.summary.canonical))
                    .differs()
        };
        let changed = shared
            .iter()
            .filter(has_changed)
            .flat_map(|page| page.content.iter());
        let marks = changed.flat_map(|page| page.summary.marks.iter());
        let mut counts: FastMap<_, _> = marks
            .map(|mark| (mark.hash, Pair { old: 0, new: 0 }))
            .collect();
        for side in Side::BOTH {
            for page in pages[side]
                .distinct()
                .filter(|page| page.has_content() && !counts.is_empty())
                .collect::<Vec<_>>()
            {
                for hash in hashes(page) {
                    counts.entry(hash).and_modify(|count| count[side] += 1);
                }
            }
        }
        counts.retain(|_, count| *count != ON_ONE_PAGE);
        counts.shrink_to_fit();
        let quarter = u32::try_from(shared.len() / 4).unwrap_or(u32::MAX);
        Self {
            counts,
            most_of_own: quarter.max(3),
        }
    }

    pub fn of(&self, mark: &Mark) -> Pair<u32> {
        self.counts.get(&mark.hash).copied().unwrap_or(ON_ONE_PAGE)
    }

    pub fn is_templates(&self, mark: &Mark) -> bool {
        self.of(mark).old > self.most_of_own
    }

    /// For a block that left a page: whether another page gained it.
    pub fn has_moved(&self, mark: &Mark) -> bool {
        let count = self.of(mark);
        count.new >= count.old
    }

    /// Whether `other` has the page's own content. `None` if the page has too little to tell.
    pub fn is_content_at(&self, page: &JudgedPage, other: &JudgedPage) -> Option<bool> {
        let own = page
            .summary
            .marks
            .iter()
            .filter(|mark| !self.is_templates(mark));
        let there = hashes(other);
        let found = size(own.clone().filter(|mark| there.contains(&mark.hash)));
        (size(own.clone()) >= LEAST_CONTENT / 2).then(|| MOST * found >= size(own))
    }
}
