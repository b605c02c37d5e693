//! All that is known of a recording's pages before any is read.

use std::collections::{BTreeMap, HashSet};

use url::Url;

use super::JudgedPages;
use super::breakages::{Recording, Status, statuses};
use crate::cassette::{Agent, Cassette, Exchange, Key, PageLimit};
use crate::checks::rules::Rules;
use crate::formats::FastMap;
use crate::probe::crawl::{is_content_url, sampled_pages, site_context};
use crate::score::results::Results;
use crate::site::extract::template::template_of;
use crate::site::{PageId, Site, base_of};
use crate::transport::run_offline;

pub(super) struct Listed {
    /// It has no page yet.
    pub judged: JudgedPages,
    /// The recorded pages.
    pub urls: BTreeMap<PageId, Url>,
}

impl Listed {
    /// One for each recording. A redirect page that several have is parsed once.
    pub fn all<'a>(
        recordings: impl IntoIterator<Item = (&'a Cassette, &'a Site, &'a Rules)>,
    ) -> Vec<Self> {
        let list = |(cassette, site, rules)| Self::without_statuses(cassette, site, rules);
        let mut sides = Vec::from_iter(recordings.into_iter().map(list));
        let of_sides = statuses(&Vec::from_iter(sides.iter().map(Self::recording)));
        for (side, statuses) in sides.iter_mut().zip(of_sides) {
            statuses.into_iter().for_each(|status| side.learn(status));
        }
        sides
    }

    fn without_statuses(cassette: &Cassette, site: &Site, rules: &Rules) -> Self {
        let urls = recorded_pages(cassette, site);
        let record = cassette.meta.crawl.as_ref();
        let base = if cassette.meta.imported_from.is_some() {
            "/".to_owned()
        } else {
            base_of(&cassette.meta.options.url)
        };
        let unrecorded = record
            .iter()
            .flat_map(|record| &record.unrecorded)
            .map(|path| site.scope.url_of(path));
        let mut judged = JudgedPages {
            site: run_offline(site_context(
                cassette,
                site,
                record.map(|record| &record.options),
            )),
            pages: Vec::new(),
            once: Results::default(),
            named: BTreeMap::new(),
            is_crawl: record.is_some_and(|record| record.options.limit != PageLimit::Count(0)),
            is_only_for_diff: false,
            cassette: cassette.clone(),
            rules: rules.clone(),
            unrecorded: unrecorded
                .map(|url| (PageId::of(&url), template_of(&url, &base)))
                .collect(),
            endless: record
                .map(|record| record.endless.clone())
                .unwrap_or_default(),
            numbers: urls.keys().cloned().zip(0..).collect(),
            targets: FastMap::default(),
            base,
        };
        let mut seen = HashSet::new();
        judged.unrecorded.retain(|id, _| {
            let is_known = id
                .spellings()
                .any(|id| urls.contains_key(&id) || seen.contains(&id));
            seen.insert(id.clone());
            !is_known
        });
        let ruled_paths = rules.iter().flat_map(|(_, rule)| rule.paths());
        judged
            .site
            .named
            .extend(ruled_paths.map(|path| PageId::of(&site.scope.url_of(&path))));
        Self { judged, urls }
    }

    fn recording(&self) -> Recording<'_> {
        Recording {
            cassette: &self.judged.cassette,
            site: &self.judged.site,
            pages: &self.urls,
        }
    }

    fn learn(
        &mut self,
        Status {
            id,
            breakage,
            target,
        }: Status,
    ) {
        let JudgedPages { site, targets, .. } = &mut self.judged;
        targets.extend(target.map(|target| (id.clone(), target)));
        site.breakages.extend(breakage.map(|how| (id.clone(), how)));
        site.recorded.insert(id);
    }
}

/// The stored list, with the rubrics' sample. An import has no list, and brings every page that was captured.
fn recorded_pages(cassette: &Cassette, site: &Site) -> BTreeMap<PageId, Url> {
    let meta = &cassette.meta;
    let mut urls = meta
        .crawl
        .as_ref()
        .map_or_else(|| sampled_pages(site), |record| record.pages.clone());
    if meta.imported_from.is_some() {
        urls.retain(|url| {
            cassette
                .answer(&Key::get(Agent::Browser, url.clone()))
                .is_some()
        });
        let captured = cassette.exchanges.values().filter(|exchange| {
            let key = &exchange.key;
            let is_visit = key.agent == Agent::Browser && key.method == "GET" && !key.markdown;
            is_visit
                && site.scope.contains(&key.url)
                && is_content_url(&key.url)
                && was_navigation(exchange)
        });
        urls.extend(captured.map(|exchange| exchange.key.url.clone()));
    }
    let mut pages = BTreeMap::new();
    for url in urls {
        pages.entry(PageId::of(&url)).or_insert(url);
    }
    pages
}

/// A browser also captures what a page's scripts ask for.
fn was_navigation(exchange: &Exchange) -> bool {
    let headers = &exchange.request_headers;
    let is_data = exchange
        .response()
        .and_then(|response| response.headers.get("content-type"))
        .is_some_and(|kind| !kind.contains("html"));
    let is_redirect = exchange
        .response()
        .is_some_and(|response| response.redirect(&exchange.key.url).is_some());
    headers
        .get("sec-fetch-dest")
        .is_none_or(|destination| destination == "document")
        && !headers.has("x-requested-with")
        && (is_redirect || !is_data)
}
