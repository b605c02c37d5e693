//! Telling a page that was taken down on purpose from one that was lost.

use std::collections::{HashMap, HashSet};

use crate::diff::pair::Pair;
use crate::score::pages::{JudgedPage, JudgedPages};
use crate::site::PageId;

/// The pages that are served, or found and not known to be gone, with their templates.
fn alive_pages(pages: &JudgedPages) -> impl Iterator<Item = (&PageId, &str)> {
    let served = pages.covered().filter(|page| page.is_served());
    let unrecorded = pages.unrecorded.iter();
    served
        .map(|page| (&page.id, page.pattern()))
        .chain(unrecorded.map(|(id, template)| (id, template.as_str())))
}

/// Tells a page that was taken down on purpose from one that was lost.
pub(super) struct Retirement<'a> {
    pages: Pair<&'a JudgedPages>,
    /// The new recording's pages that a page still links to, by their numbers.
    linked: HashSet<u32>,
    /// How many pages each template had, and how many of those it still has. New pages make up for no lost ones, or a
    /// section could change all its URLs unnoticed.
    alive: HashMap<&'a str, Pair<usize>>,
}

impl<'a> Retirement<'a> {
    pub fn new(pages: Pair<&'a JudgedPages>) -> Self {
        let still_alive: HashSet<&PageId> = alive_pages(pages.new).map(|(id, _)| id).collect();
        let mut alive = HashMap::new();
        for (id, template) in alive_pages(pages.old) {
            let counts = alive.entry(template).or_insert(Pair { old: 0, new: 0 });
            counts.old += 1;
            counts.new += usize::from(still_alive.contains(id));
        }
        let linked = pages
            .new
            .pages
            .iter()
            .flat_map(|page| &page.links)
            .copied()
            .collect();
        Self {
            pages,
            linked,
            alive,
        }
    }

    pub fn is_retired(&self, Pair { old, new }: Pair<&JudgedPage>) -> bool {
        let scope = &self.pages.new.site.scope;
        if scope.is_home(&new.url) {
            return false;
        }
        let leads_home = new
            .chain
            .last()
            .is_some_and(|last| scope.is_home(&last.key.url));
        let is_gone = new.status() == Some(404) || new.soft_404.is_some() || leads_home;
        let alive = self.alive.get(old.pattern());
        new.status() == Some(410)
            || (is_gone
                && !self.is_listed_or_linked(&new.id)
                && !self.pages.old.site.navigation.contains(&old.id)
                && alive.is_some_and(|alive| 2 * alive.new > alive.old))
    }

    fn is_listed_or_linked(&self, id: &PageId) -> bool {
        let (pages, site) = (self.pages.new, &self.pages.new.site);
        [&site.sitemaps, &site.llms]
            .into_iter()
            .flatten()
            .any(|listings| listings.entries.contains_key(id))
            || site
                .feed
                .as_ref()
                .is_ok_and(|feed| feed.items.contains_key(id))
            || pages
                .number_of(id)
                .is_some_and(|number| self.linked.contains(&number))
    }
}
