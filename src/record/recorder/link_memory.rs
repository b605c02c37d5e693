//! Whether a URL that comes without its link may be fetched.
//!
//! A link's name and attributes can forbid it, and a sitemap can vouch for it. A client of the mock sends the
//! URL alone, so both are remembered from the recorded pages and files.

use std::collections::HashSet;
use std::sync::Arc;

use url::Url;

use crate::cassette::{Agent, Cassette, Exchange};
use crate::site::{Answer, LinkPolicy, Parsed, Provenance, Scope, is_page_url, path_of, stem};
use crate::transport::matcher::was_asked;

/// URLs are kept as paths, since the site's origins are one on the mock.
pub(super) struct LinkMemory {
    policy: LinkPolicy,
    scope: Scope,
    /// In a sitemap or llms.txt, or chosen by the recorder itself.
    listed: HashSet<String>,
    /// Some link to these forbids them, unless they are listed.
    suspect: HashSet<String>,
    /// Some link to these forbids them in any case.
    forbidden: HashSet<String>,
}

impl LinkMemory {
    pub fn new(policy: LinkPolicy, scope: Scope) -> Self {
        Self {
            policy,
            scope,
            listed: HashSet::new(),
            suspect: HashSet::new(),
            forbidden: HashSet::new(),
        }
    }

    pub fn read_cassette(&mut self, cassette: &Cassette) {
        for exchange in cassette.exchanges.values() {
            let key = &exchange.key;
            if key.step.is_none() && key.method == "GET" && was_asked(exchange) {
                self.listed.insert(page_of(path_of(&key.url)).to_owned());
            }
            // A crawler's copy has the browser's links.
            if key.step.is_some() || !matches!(key.agent, Agent::Crawler(_)) {
                self.read(exchange);
            }
        }
    }

    pub fn read(&mut self, exchange: &Arc<Exchange>) {
        let answer = Parsed::default().answer(exchange);
        let Some(answer) = answer.filter(Answer::is_success) else {
            return;
        };
        if answer.is_html() {
            self.read_links(&answer);
        } else if answer.url().path().ends_with("/llms.txt") {
            let links = answer.outline().links.iter();
            self.list(&answer, links.map(|(target, _)| target));
        } else if let Ok(sitemap) = answer.sitemap() {
            self.list(&answer, &sitemap.urls);
        }
    }

    fn read_links(&mut self, answer: &Answer) {
        let page = answer.page();
        for link in page.links() {
            if !self.scope.contains(&link.url)
                || self.policy.allows_link(link, page, Provenance::Linked)
            {
                continue;
            }
            let set = if self.policy.allows_link(link, page, Provenance::Listed) {
                &mut self.suspect
            } else {
                &mut self.forbidden
            };
            set.insert(path_of(&link.url).to_owned());
        }
    }

    fn list<'a>(&mut self, file: &Answer, targets: impl IntoIterator<Item = &'a String>) {
        let urls = targets
            .into_iter()
            .filter_map(|target| self.scope.resolve(file.url(), target));
        let paths = urls
            .filter(|url| self.scope.contains(url))
            .map(|url| page_of(path_of(&url)).to_owned());
        self.listed.extend(paths);
    }

    pub fn allows(&self, url: &Url) -> bool {
        let path = path_of(url);
        let is_listed = self.listed.contains(page_of(path));
        let provenance = if is_listed {
            Provenance::Listed
        } else {
            Provenance::Linked
        };
        let is_file = !is_page_url(url) && self.policy.allows_asset(url);
        (is_file || self.policy.allows_crawling(url, provenance))
            && !self.forbidden.contains(path)
            && (is_listed || !self.suspect.contains(path))
    }
}

/// A page and its Markdown twin are listed together.
fn page_of(path: &str) -> &str {
    let page = stem(path.strip_suffix(".md").unwrap_or(path));
    page.strip_suffix("/index").unwrap_or(page)
}
