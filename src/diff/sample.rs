//! The part of two cassettes that the rubrics read. Their causes are sought there alone, whatever the size of the site.

use std::collections::HashSet;

use url::Url;

use super::pair::Pair;
use crate::cassette::{Cassette, PageLimit};
use crate::score::Judged;

pub(super) struct Sampled<'a> {
    /// What the rubrics' probe asked for, on either side.
    asked: HashSet<&'a Url>,
    /// The URLs of the other pages, which `pages` compares.
    crawled: HashSet<&'a Url>,
}

impl<'a> Sampled<'a> {
    pub fn of(judged: Pair<&'a Judged>) -> Self {
        let sides = || [judged.old, judged.new].into_iter();
        let pages = sides().flat_map(|side| side.pages().covered());
        Self {
            asked: sides()
                .flat_map(|side| &side.asked)
                .map(|key| &key.url)
                .collect(),
            crawled: pages
                .flat_map(|page| &page.chain)
                .map(|hop| &hop.key.url)
                .collect(),
        }
    }

    pub fn contains(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| self.asked.contains(&url))
    }

    /// The cassette without what only its crawl asked for.
    pub fn part_of(&self, cassette: &Cassette) -> Cassette {
        let crawl = cassette.meta.crawl.as_ref();
        let has_crawl = crawl.is_some_and(|crawl| crawl.options.limit != PageLimit::Count(0));
        let is_kept =
            |url: &Url| self.asked.contains(url) || !(has_crawl || self.crawled.contains(url));
        let mut part = Cassette::new(cassette.meta.clone());
        part.meta.crawl = None;
        part.dns.clone_from(&cassette.dns);
        for exchange in cassette
            .exchanges
            .values()
            .filter(|exchange| is_kept(&exchange.key.url))
        {
            part.insert(exchange.clone());
        }
        part
    }
}
