//! Which pages the indexes for agents have: llms.txt by their addresses, and llms-full.txt by their text.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, LazyLock};

use aho_corasick::AhoCorasick;
use regex::Regex;

use super::{JudgedPage, JudgedPages};
use crate::site::reading::squash;
use crate::site::{Indexed, Known, Listings, PageId, Site};

impl JudgedPages {
    /// The pages that belong in an index: served, indexable, canonical, and more than home.
    pub(super) fn indexed(&self, site: &Site) -> BTreeMap<PageId, Indexed> {
        let full = site
            .files
            .llms_full
            .as_ref()
            .ok()
            .filter(|file| file.whole().is_ok());
        if self.site.llms.is_err() && full.is_none() {
            return BTreeMap::new();
        }
        let reachable = self.reachable();
        let belongs = |page: &&JudgedPage| {
            page.has_content()
                && !page.is_noindex
                && page.summary.canonical.is_none()
                && reachable.contains(&page.id)
                && !self.site.scope.is_home(&page.url)
        };
        let pages: Vec<&JudgedPage> = self.distinct().filter(belongs).collect();
        let samples: Vec<&str> = pages
            .iter()
            .flat_map(|page| &*page.summary.samples)
            .map(String::as_str)
            .collect();
        let found = full.map(|file| found_in(file.text(), &samples));
        let indexed = |page: &JudgedPage| {
            let samples = &page.summary.samples;
            let found = found.as_ref().filter(|_| !samples.is_empty());
            Indexed {
                is_in_llms: self.is_in_llms(page),
                is_in_llms_full: found
                    .map(|found| samples.iter().any(|sample| found.contains(&**sample))),
            }
        };
        pages
            .into_iter()
            .map(|page| (page.id.clone(), indexed(page)))
            .collect()
    }

    /// By its own address or its twin's.
    fn is_in_llms(&self, page: &JudgedPage) -> bool {
        let twin = page.twin.as_ref().map(|twin| PageId::of(&twin.key.url));
        let lists = |id: &PageId| has_any_spelling(&self.site.llms, id);
        lists(&page.id) || twin.as_ref().is_some_and(lists)
    }

    pub fn is_listed(&self, page: &JudgedPage) -> bool {
        self.is_in_llms(page) || has_any_spelling(&self.site.sitemaps, &page.id)
    }

    /// The pages that an agent can come to from home, a sitemap or llms.txt.
    pub fn reachable(&self) -> HashSet<&PageId> {
        let is_start =
            |page: &&JudgedPage| self.site.scope.is_home(&page.url) || self.is_listed(page);
        let mut waiting: Vec<&JudgedPage> = self.pages.iter().filter(is_start).collect();
        let mut reached: HashSet<&PageId> = waiting.iter().map(|page| &page.id).collect();
        while let Some(page) = waiting.pop() {
            let linked = page
                .links
                .iter()
                .map(|number| &self.pages[*number as usize]);
            waiting.extend(
                linked
                    .chain([self.target_of(page)])
                    .chain(page.duplicate_of.as_ref().and_then(|id| self.page(id)))
                    .filter(|next| reached.insert(&next.id)),
            );
        }
        reached
    }
}

fn has_any_spelling(listings: &Known<Arc<Listings>>, id: &PageId) -> bool {
    listings
        .as_ref()
        .is_ok_and(|listings| id.spellings().any(|id| listings.entries.contains_key(&id)))
}

/// Those of the squashed samples that some Markdown holds.
fn found_in<'a>(markdown: &str, samples: &[&'a str]) -> HashSet<&'a str> {
    static NO_TEXT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\]\([^)\n]*\)|</?[a-z][^>\n]*>|&#?\w+;").expect("the pattern is valid")
    });
    let text = squash(&NO_TEXT.replace_all(markdown, ""));
    let finder = AhoCorasick::new(samples);
    let found = finder
        .iter()
        .flat_map(|finder| finder.find_overlapping_iter(&text));
    found.map(|found| samples[found.pattern()]).collect()
}
