//! A recorder's options for the crawl.

use super::Recorder;
use crate::cassette::redact::PLACEHOLDER;
use crate::cassette::{CrawlOptions, Environment, MAX_PAGES, Options, PageLimit};
use crate::checks::rules::Rules;
use crate::error::{Error, Result};
use crate::probe::crawl::CrawlPlan;
use crate::site::{Scope, path_of};

const DEFAULT_PAGES: usize = 50;

impl Recorder {
    /// How many pages to record beyond the rubrics' sample: a number, or [`PageLimit::All`]. The default is 50 for a
    /// URL, and all for a folder. The rubrics' scores don't depend on it.
    pub fn pages(self, limit: impl Into<PageLimit>) -> Self {
        Self {
            pages: Some(limit.into()),
            ..self
        }
    }

    /// A page that is always recorded, by URL or path.
    pub fn page(self, path: impl Into<String>) -> Self {
        self.with(|recorder| recorder.named_pages.push(path.into()))
    }

    /// Pages that the crawl never asks for, such as `/archive/**`. `*` is one segment, and `**` any number.
    pub fn exclude(self, glob: impl Into<String>) -> Self {
        self.with(|recorder| recorder.excluded.push(glob.into()))
    }

    /// Also records what these rules need: the paths that they name, as their clients, and pages for each glob.
    pub fn rules(self, rules: &Rules) -> Self {
        self.with(|recorder| recorder.rules = recorder.rules.clone().and(rules))
    }

    /// The options that were given, with those of the `like` cassette.
    pub(super) fn crawl_plan(&self, place: &Options) -> Result<CrawlPlan<'_>> {
        let earlier = self
            .like
            .as_ref()
            .map(|baseline| baseline.meta.crawl.as_ref().map(|crawl| &crawl.options));
        let limit = self.pages.unwrap_or(match earlier {
            Some(Some(options)) => options.limit,
            Some(None) => PageLimit::Count(0),
            None if place.environment == Environment::Folder => PageLimit::All,
            None => PageLimit::Count(DEFAULT_PAGES),
        });
        if matches!(limit, PageLimit::Count(count) if count > MAX_PAGES) {
            return Err(Error::invalid(format!(
                "--pages must be at most {MAX_PAGES}, or all"
            )));
        }
        let scope = Scope::new(place);
        let mut named = self
            .named_pages
            .iter()
            .map(|page| path_on(&scope, page))
            .collect::<Result<Vec<_>>>()?;
        let mut excluded = self.excluded.clone();
        if let Some(earlier) = earlier.flatten() {
            // A redacted address names no page.
            named.extend(
                earlier
                    .named
                    .iter()
                    .filter(|path| !path.contains(PLACEHOLDER))
                    .cloned(),
            );
            excluded.extend(earlier.excluded.iter().cloned());
        }
        for list in [&mut named, &mut excluded] {
            list.sort();
            list.dedup();
        }
        let globs = excluded.iter().map(|glob| {
            glob.parse()
                .map_err(|error: Error| error.about("--exclude"))
        });
        Ok(CrawlPlan {
            demands: self.rules.demands(),
            excluded: globs.collect::<Result<_>>()?,
            options: CrawlOptions {
                limit,
                named,
                excluded,
            },
            baseline: self.like.as_ref().filter(|_| limit != PageLimit::Count(0)),
        })
    }
}

/// The error leaves the address out, since it may hold a secret.
fn path_on(scope: &Scope, page: &str) -> Result<String> {
    let url = scope
        .resolve(&scope.home, page)
        .filter(|url| scope.contains(url));
    let url = url.ok_or_else(|| {
        Error::invalid("--page is not on the site; name a path such as /pricing/")
    })?;
    Ok(path_of(&url).to_owned())
}
