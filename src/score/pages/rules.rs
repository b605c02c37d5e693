//! The rules' part in the pages' results: the paths that they name, and their rows in a report.

use std::collections::{BTreeMap, BTreeSet};

use url::Url;

use super::cores::map_on_all_cores;
use super::summary::rows_of;
use super::{JudgedPage, JudgedPages};
use crate::cassette::{Agent, Cassette, Key};
use crate::report::{SiteCheck, State};
use crate::site::Parsed;

impl JudgedPages {
    /// Each path that a rule names, with the results of those rules alone. It may be no page, or not be there at all.
    pub(super) fn judge_named(&self, cassette: &Cassette) -> BTreeMap<String, JudgedPage> {
        let paths: BTreeSet<String> = self
            .rules
            .iter()
            .flat_map(|(_, rule)| rule.paths())
            .collect();
        let judge = |path: String| {
            let url = as_recorded(cassette, self.site.scope.url_of(&path));
            let mut page = self.judge(cassette, &url, &Parsed::default());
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

    /// The pages and files that have a result on a rule.
    pub fn ruled_by(&self, id: &str) -> impl Iterator<Item = &JudgedPage> + Clone {
        self.pages
            .iter()
            .chain(self.named.values())
            .filter(move |page| page.duplicate_of.is_none() && page.result(id).is_some())
    }

    /// In the order of the rules, then of the templates, then of the states.
    pub fn rule_rows(&self) -> Vec<SiteCheck> {
        let mut rows = Vec::new();
        for (id, rule) in self.rules.iter() {
            let results = self
                .ruled_by(id)
                .filter_map(|page| Some((0, page, page.result(id)?)));
            let mut own = rows_of(results, Parsed::default());
            let mut unmatched = rule.globs_missing(self.ruled_by(id).map(|page| &page.url));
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
