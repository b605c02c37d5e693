//! The pages of an earlier recording, which a crawl asks for again.

use std::collections::HashSet;

use url::Url;

use crate::cassette::redact::PLACEHOLDER;
use crate::cassette::{Agent, Cassette, Key};
use crate::formats::contains_any_case;
use crate::site::crawlers::ASSISTANT;
use crate::site::{PageId, Scope};

#[derive(Default)]
pub(super) struct BaselinePages {
    /// Those that were not gone.
    pub recorded: Vec<Url>,
    /// The same, with those that it found and didn't record.
    pub found: HashSet<PageId>,
    pub asked_as_agents: HashSet<PageId>,
}

impl BaselinePages {
    pub fn of(baseline: Option<&Cassette>, scope: &Scope) -> Self {
        let mut pages = Self::default();
        let Some((baseline, record)) =
            baseline.and_then(|cassette| Some((cassette, cassette.meta.crawl.as_ref()?)))
        else {
            return pages;
        };
        let answer_to = |agent, url: &Url| baseline.exchanges.get(&Key::get(agent, url.clone()));
        for url in &record.pages {
            let response = answer_to(Agent::Browser, url).and_then(|exchange| exchange.response());
            if response.is_some_and(|response| matches!(response.status, 404 | 410)) {
                continue;
            }
            // Earlier releases followed switches of currency. One that is a page of its own is found again.
            if (url.query_pairs()).any(|(name, _)| contains_any_case(&name, "currenc")) {
                continue;
            }
            let page = scope.page_url(url);
            if answer_to(Agent::Crawler(ASSISTANT.to_owned()), url).is_some() {
                pages.asked_as_agents.insert(PageId::of(&page));
            }
            pages.found.insert(PageId::of(&page));
            // A redacted address names no page.
            if !page.as_str().contains(PLACEHOLDER) {
                pages.recorded.push(page);
            }
        }
        let unrecorded = record.unrecorded.iter();
        pages
            .found
            .extend(unrecorded.map(|path| PageId::of(&scope.url_of(path))));
        pages
    }
}
