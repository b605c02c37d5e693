//! Where on the site each block stands, before and after.

use crate::diff::pages::subject::SharedPage;
use crate::diff::pair::{Pair, Side};
use crate::formats::{FastMap, FastSet};
use crate::score::pages::{JudgedPage, JudgedPages};
use crate::site::{Mark, Marks};

/// A page has lost most of its content, or lacks another's, when less than one part in this many is there.
pub(super) const MOST: usize = 3;
/// With fewer bytes of text, a page has nothing that could be told from an edit.
pub(super) const LEAST_CONTENT: usize = 20;
/// This many pages are "a page or two".
pub(in crate::diff::pages) const FEW_PAGES: usize = 2;

/// The count of most blocks, which is not kept.
const ON_ONE_PAGE: Pair<u32> = Pair { old: 1, new: 1 };

/// More blocks than this are counted a part at a time. All their counts together would be a diff's peak of memory.
const MANY_BLOCKS: usize = 500_000;

/// How many pages have each block of the pages that changed.
pub(super) struct Holders {
    counts: FastMap<u64, Pair<u32>>,
    /// A block on more pages than this belongs to a template, as "Edit this page" does.
    most_of_own: u32,
}

pub(super) fn hashes(page: &JudgedPage) -> FastSet<u64> {
    page.summary.marks.iter().map(|mark| mark.hash).collect()
}

pub(super) fn size<'a>(marks: impl IntoIterator<Item = &'a Mark>) -> usize {
    marks.into_iter().map(|mark| mark.size as usize).sum()
}

/// The counts of the blocks in `changed`, but for those that are on one page. `rounds` is a power of two.
fn count_in_rounds(
    pages: Pair<&JudgedPages>,
    changed: &[&Marks],
    rounds: u64,
) -> FastMap<u64, Pair<u32>> {
    let count = |round| count_pages(pages, changed, move |hash| hash & (rounds - 1) == round);
    let counts = (0..rounds).flat_map(count);
    counts.filter(|(_, count)| *count != ON_ONE_PAGE).collect()
}

/// For each block in `changed` whose hash is wanted: that hash, and how many pages have it on each side.
fn count_pages(
    pages: Pair<&JudgedPages>,
    changed: &[&Marks],
    is_wanted: impl Fn(u64) -> bool,
) -> impl Iterator<Item = (u64, Pair<u32>)> {
    struct Count {
        pages: Pair<u32>,
        /// The last page that was counted, so that a block which it repeats counts once.
        last: u32,
    }
    let wanted = |marks| {
        Marks::iter(marks)
            .map(|mark| mark.hash)
            .filter(|hash| is_wanted(*hash))
    };
    let uncounted = |hash| {
        (
            hash,
            Count {
                pages: Pair { old: 0, new: 0 },
                last: 0,
            },
        )
    };
    let mut counts = FastMap::from_iter(changed.iter().copied().flat_map(wanted).map(uncounted));
    let of_side = |side| pages[side].distinct().map(move |page| (side, page));
    let all = Side::BOTH
        .into_iter()
        .filter(|_| !changed.is_empty())
        .flat_map(of_side);
    for (number, (side, page)) in (1..).zip(all.filter(|(_, page)| page.has_content())) {
        for hash in wanted(&page.summary.marks) {
            if let Some(count) = counts.get_mut(&hash).filter(|count| count.last != number) {
                count.pages[side] += 1;
                count.last = number;
            }
        }
    }
    counts.into_iter().map(|(hash, count)| (hash, count.pages))
}

impl Holders {
    pub fn new(pages: Pair<&JudgedPages>, shared: &[SharedPage<'_>]) -> Self {
        let has_changed = |page: &&SharedPage<'_>| {
            let content =
                (page.content).map(|side| (side.summary.text_hash, &side.summary.canonical));
            content.differs() || !(page.is_compared() || page.was_redirect())
        };
        let changed = shared
            .iter()
            .filter(has_changed)
            .flat_map(|page| page.content.iter());
        let changed = Vec::from_iter(changed.map(|page| &page.summary.marks));
        let total: usize = changed.iter().map(|marks| marks.len()).sum();
        let rounds = if total > MANY_BLOCKS { 4 } else { 1 };
        let quarter = u32::try_from(shared.len() / 4).unwrap_or(u32::MAX);
        Self {
            counts: count_in_rounds(pages, &changed, rounds),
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cassette::Cassette;
    use crate::score::Judged;

    #[test]
    fn a_block_counts_once_for_each_page_that_has_it_in_any_number_of_rounds() {
        let names = Pair {
            old: "shop",
            new: "brochure",
        };
        let open = |name| Cassette::open(format!("cassettes/{name}.cassette")).unwrap();
        let judged = names.map(|name| Judged::replay(&open(name)));
        let pages = judged.as_ref().map(Judged::pages);
        let changed = Vec::from_iter(pages.old.distinct().map(|page| &page.summary.marks));
        let count = |hash| {
            let has_it = |page: &&JudgedPage| page.has_content() && hashes(page).contains(&hash);
            pages.map(|side| side.distinct().filter(has_it).count() as u32)
        };
        let marks = changed.iter().flat_map(|marks| marks.iter());
        let mut expected = FastMap::from_iter(marks.map(|mark| (mark.hash, count(mark.hash))));
        expected.retain(|_, count| *count != ON_ONE_PAGE);
        assert!(expected.len() > 16, "each round needs some blocks");
        for rounds in [1, 4] {
            assert_eq!(count_in_rounds(pages, &changed, rounds), expected);
        }
    }
}
