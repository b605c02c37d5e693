//! The pages of an earlier recording, which a crawl asks for again.

use std::collections::HashSet;

use url::Url;

use crate::cassette::redact::PLACEHOLDER;
use crate::cassette::{Agent, Cassette, Key};

use crate::site::crawlers::ASSISTANT;
use crate::site::extract::page::followed_switches;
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
        let switches = followed_switches(record);
        for url in &record.pages {
            let response = answer_to(Agent::Browser, url).and_then(|exchange| exchange.response());
            if response.is_some_and(|response| matches!(response.status, 404 | 410)) {
                continue;
            }
            // One that is a page of its own is found again.
            if switches.contains(url) {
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

#[cfg(test)]
mod tests {
    use crate::Recorder;
    use crate::testkit::fixture::{SampleSite, Server};

    #[test]
    fn an_older_releases_switches_are_neither_asked_for_again_nor_missed() {
        let switches = ["/about?set_currency=EUR", "/about?language=de"];
        let first = SampleSite::shop().serve();
        let named = |server: &Server| Recorder::new(server.url()).public_url("https://tea.example");
        let mut old = switches
            .iter()
            .fold(named(&first), |recorder, path| recorder.page(*path))
            .record()
            .unwrap();
        let options = &mut old.meta.crawl_mut().unwrap().options;
        options.named.clear();
        options.limit_source = None;

        let second = SampleSite::shop().serve();
        let new = named(&second).like(&old).record().unwrap();
        let asked = Vec::from_iter(second.log().into_iter().map(|request| request.target));
        assert!(asked.iter().any(|target| target == "/about"));
        assert!(
            !asked.iter().any(|target| switches.contains(&&**target)),
            "{asked:?}"
        );
        let diff = old.diff(&new).unwrap();
        assert!(
            diff.regressions().next().is_none() && diff.doubts.is_empty(),
            "{diff}"
        );
    }
}
