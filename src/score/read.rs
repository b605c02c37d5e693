//! Reading a cassette's pages as an agent does.

use super::replay;
use crate::cassette::{Agent, Cassette};
use crate::error::{Error, Result};
use crate::probe::crawl::{Visitor, site_context};
use crate::report::{Length, PageReading, PageSize, ReadBlock};
use crate::score::pages::{JudgedPage, JudgedPages, PageKind};
use crate::site::Parsed;
use crate::site::reading::Block;
use crate::transport::run_offline;

impl Cassette {
    /// The main content of the page or the Markdown file at a path or a URL.
    pub fn read_page(&self, path: &str) -> Result<PageReading> {
        let parsed = Parsed::default();
        let site = replay(self, &parsed);
        let scope = &site.scope;
        let url = scope.resolve(&scope.home, path).ok_or_else(|| {
            Error::invalid(format!("{path:?} is no path; write it like /pricing/"))
        })?;
        let context = run_offline(site_context(self, &site, None));
        let visitor = Visitor::new(self, &parsed, &context);
        // A person may leave out the last slash, and a file such as a twin was asked for by the scanner.
        let mut other = url.clone();
        other.set_path(
            &url.path()
                .strip_suffix('/')
                .map_or_else(|| format!("{}/", url.path()), str::to_owned),
        );
        let asks = [
            (Agent::Browser, &url),
            (Agent::Scanner, &url),
            (Agent::Browser, &other),
        ];
        let fetches = asks.map(|(agent, url)| run_offline(visitor.fetch_as(agent, url)));
        let fetch = fetches
            .iter()
            .find(|fetch| fetch.answer().is_some())
            .unwrap_or(&fetches[0]);
        let answer = fetch.page().map_err(|why| {
            Error::invalid(format!(
                "{}; `sitetape read` without a path lists the pages",
                why.message
            ))
        })?;
        let block = |block: &Block| ReadBlock {
            kind: block.kind.noun(),
            text: block.text.clone(),
            line: answer.line_number(block.span.start),
            start: block.span.start,
            end: block.span.end,
        };
        Ok(PageReading {
            url: answer.url().to_string(),
            markdown: answer.reading().to_markdown(),
            blocks: answer.reading().content().map(block).collect(),
        })
    }

    /// Every page that is served, with the lengths of its HTML, its reading and its twin.
    pub fn page_sizes(&self) -> Vec<PageSize> {
        let size = |page: &JudgedPage, parsed: &Parsed| {
            let is_listed = page.has_content() && page.kind != PageKind::NoPage;
            let answer = parsed.answer(page.chain.last().filter(|_| is_listed)?)?;
            let twin = page.twin.as_ref().and_then(|twin| parsed.answer(twin));
            Some(PageSize {
                url: page.url.to_string(),
                html: Length::of(answer.text()),
                reading: Length::of(&answer.reading().to_markdown()),
                twin: twin.map(|twin| Length::of(twin.text())),
            })
        };
        let sizes = JudgedPages::read_each(self, &replay(self, &Parsed::default()), size);
        sizes.into_iter().flatten().collect()
    }
}
