//! The rules' part in the pages' results: the paths that they name, and their rows in a report.

use std::collections::{BTreeMap, BTreeSet};

use url::Url;

use super::cores::map_on_all_cores;
use super::summary::rows_of;
use super::{JudgedPage, JudgedPages};
use crate::cassette::{Agent, Cassette, Key};
use crate::formats::FastMap;
use crate::report::{SiteCheck, State};
use crate::score::results::CheckResult;
use crate::site::Parsed;

impl JudgedPages {
    /// Each path that a rule names, with the results of those rules alone. It may be no page, or not be there at all.
    pub(super) fn judge_named(&self) -> BTreeMap<String, JudgedPage> {
        let paths: BTreeSet<String> = self
            .rules
            .iter()
            .flat_map(|(_, rule)| rule.paths())
            .collect();
        let judge = |path: String| {
            let url = as_recorded(&self.cassette, self.site.scope.url_of(&path));
            let mut page = self.judge(&self.cassette, &url, &Parsed::default());
            let names_it = |id: &str| {
                self.rules
                    .find(id)
                    .is_ok_and(|rule| rule.paths().any(|own| own == path))
            };
            page.results.0.retain(|result| names_it(&result.id));
            page.template = self
                .page(&page.id)
                .map_or(&path, |recorded| &recorded.template)
                .clone();
            (path, page)
        };
        map_on_all_cores(paths, judge).into_iter().collect()
    }

    /// Under each rule's id, the pages and files that have a result on it.
    /// One pass serves all rules, since a large site's results don't fit in the processor's cache.
    pub fn results_by_rule(&self) -> FastMap<&str, Vec<(&JudgedPage, &CheckResult)>> {
        let mut by_rule = FastMap::from_iter(self.rules.iter().map(|(id, _)| (id, Vec::new())));
        if by_rule.is_empty() {
            return by_rule;
        }
        let pages = self.pages.iter().chain(self.named.values());
        for page in pages.filter(|page| page.duplicate_of.is_none()) {
            for result in page.results.iter() {
                if let Some(results) = by_rule.get_mut(&*result.id) {
                    results.push((page, result));
                }
            }
        }
        by_rule
    }

    /// In the order of the rules, then of the templates, then of the states.
    pub fn rule_rows(&self) -> Vec<SiteCheck> {
        let by_rule = self.results_by_rule();
        let mut rows = Vec::new();
        for (id, rule) in self.rules.iter() {
            let results = by_rule[id].iter();
            let pages = results.clone().map(|&(page, result)| (page, [result]));
            let mut own = rows_of(pages, &Parsed::default());
            let mut unmatched = rule.globs_missing(results.map(|(page, _)| &page.url));
            if own.is_empty() && unmatched.is_empty() {
                unmatched.extend(rule.paths());
            }
            own.extend(unmatched.into_iter().map(|glob| SiteCheck {
                id: id.to_owned().into(),
                evidence: format!("{glob} matches no recorded page"),
                template: Some(glob),
                result: State::Inconclusive,
                pages: 0,
                sources: Vec::new(),
                items: Vec::new(),
                faulty_urls: Vec::new(),
                findings: Vec::new(),
            }));
            rows.extend(own);
        }
        rows
    }
}

/// A cassette that was recorded before the rule was written may have the page with or without a last slash.
fn as_recorded(cassette: &Cassette, url: Url) -> Url {
    let is_recorded = |url: &Url| {
        [Agent::Browser, Agent::Scanner]
            .into_iter()
            .any(|agent| cassette.answer(&Key::get(agent, url.clone())).is_some())
    };
    let mut other = url.clone();
    other.set_path(
        &url.path()
            .strip_suffix('/')
            .map_or_else(|| format!("{}/", url.path()), str::to_owned),
    );
    if !is_recorded(&url) && is_recorded(&other) {
        other
    } else {
        url
    }
}
