//! What the pages lead to or load beside other pages. Each is asked about once, so that a dead one shows.

use std::collections::HashSet;
use std::mem::take;

use url::Url;

use super::bounds::{Bounds, is_content_url};
use super::links::Finds;
use crate::site::{PageId, Provenance, is_page_url};

#[derive(Default)]
pub(super) struct Targets {
    linked: HashSet<Url>,
    linked_by_twins: HashSet<Url>,
    /// A twin shows these as plain links, without the attributes that tell what they do.
    refused: HashSet<Url>,
    twins: HashSet<Url>,
    assets: HashSet<Url>,
}

impl Targets {
    pub fn take_from(&mut self, finds: &mut Finds) {
        self.linked.extend(take(&mut finds.files));
        self.linked_by_twins.extend(take(&mut finds.twin_links));
        self.refused.extend(take(&mut finds.refused));
        self.twins.extend(finds.twin.take());
        self.assets.extend(take(&mut finds.assets));
    }

    /// The files that the pages and the twins link, with those that are `listed`. `pages` are those that the crawl found.
    pub fn files(
        &self,
        listed: impl Iterator<Item = Url>,
        bounds: &Bounds,
        pages: &HashSet<PageId>,
        most: usize,
    ) -> Vec<Url> {
        let policy = &bounds.site.scope.links;
        let of_twins = self.linked_by_twins.iter().filter(|url| {
            (is_content_url(url) || !is_page_url(url))
                && !pages.contains(&PageId::of(url))
                && !self.refused.contains(url)
                && policy.allows_crawling(url, Provenance::Linked)
        });
        let files = listed.chain(self.linked.iter().chain(of_twins).cloned());
        let files = files.filter(|url| {
            !self.twins.contains(url) && policy.allows_crawling(url, Provenance::Listed)
        });
        first_by_rank(files, bounds, most)
    }

    pub fn assets(&self, bounds: &Bounds, pages: &HashSet<PageId>, most: usize) -> Vec<Url> {
        let assets = self.assets.iter().filter(|url| {
            !pages.contains(&PageId::of(url)) && bounds.site.scope.links.allows_asset(url)
        });
        first_by_rank(assets.cloned(), bounds, most)
    }
}

/// The choice is stable: a new URL displaces at most one other.
fn first_by_rank(urls: impl Iterator<Item = Url>, bounds: &Bounds, most: usize) -> Vec<Url> {
    let open = urls.filter(|url| !url.path().starts_with("/cdn-cgi/") && bounds.allows(url));
    let mut ranked = Vec::from_iter(open.map(|url| (PageId::of(&url).rank(), url)));
    ranked.sort();
    ranked.dedup();
    ranked.into_iter().take(most).map(|(_, url)| url).collect()
}
