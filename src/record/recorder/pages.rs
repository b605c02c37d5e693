//! A recorder's options for the crawl.

use super::Recorder;
use crate::cassette::redact::PLACEHOLDER;
use crate::cassette::{
    Cassette, CrawlOptions, Environment, LimitSource, MAX_PAGES, Options, PageLimit,
};
use crate::checks::rules::Rules;
use crate::error::{Error, Result};
use crate::probe::crawl::CrawlPlan;
use crate::site::{Handover, Scope, path_of};

const DEFAULT_PAGES: usize = 1000;
/// A gate must see the whole site, so its default is only a ceiling against a site without end.
const DEFAULT_PAGES_FOR_A_GATE: usize = 10_000;
/// The default of the release whose cassettes don't say who set their limit.
const FORMER_DEFAULT: PageLimit = PageLimit::Count(50);
/// The parsed pages of a few hundred addresses fit in this much memory.
const ROOM_FOR_PAGES: usize = 128 << 20;

impl Recorder {
    /// How many pages to record beyond the rubrics' sample: a number, or [`PageLimit::All`]. The default is all for a
    /// folder. For a URL it is 1,000, or 10,000 with [`like`](Self::like). The rubrics' scores don't depend on it.
    pub fn pages(self, limit: impl Into<PageLimit>) -> Self {
        self.with(|options| options.pages = Some(limit.into()))
    }

    /// The recording is a baseline, or is compared with one, so it gets the higher default limit on pages.
    pub(crate) fn for_gate(self) -> Self {
        Self {
            is_for_gate: true,
            ..self.for_scoring()
        }
    }

    /// The cassette will be scored at once, so the pages that the crawl has parsed are kept for that.
    pub(crate) fn for_scoring(self) -> Self {
        self.with_room_for_pages(ROOM_FOR_PAGES)
    }

    pub(crate) fn with_room_for_pages(self, bytes: usize) -> Self {
        Self {
            room_for_pages: Some(bytes),
            ..self
        }
    }

    /// A page that is always recorded, by URL or path.
    pub fn page(self, path: impl Into<String>) -> Self {
        self.with(|options| options.page.push(path.into()))
    }

    /// Pages that the crawl never asks for, such as `/archive/**`. `*` is one segment, and `**` any number.
    pub fn exclude(self, glob: impl Into<String>) -> Self {
        self.with(|options| options.exclude.push(glob.into()))
    }

    /// Also records what these rules need: the paths that they name, as their clients, and pages for each glob.
    pub fn rules(mut self, rules: &Rules) -> Self {
        self.rules = self.rules.and(rules);
        self
    }

    /// The options that were given, with those of the `like` cassette.
    pub(super) fn crawl_plan(&self, place: &Options) -> Result<CrawlPlan<'_>> {
        let chosen = self
            .options
            .pages
            .or_else(|| chosen_limit(self.like.as_ref()?));
        let limit = chosen.unwrap_or(if place.environment == Environment::Folder {
            PageLimit::All
        } else if self.is_for_gate || self.like.is_some() {
            PageLimit::Count(DEFAULT_PAGES_FOR_A_GATE)
        } else {
            PageLimit::Count(DEFAULT_PAGES)
        });
        if matches!(limit, PageLimit::Count(count) if count > MAX_PAGES) {
            return Err(Error::invalid(format!(
                "--pages must be at most {MAX_PAGES}, or all"
            )));
        }
        let scope = Scope::new(place);
        let mut named = self
            .options
            .page
            .iter()
            .map(|page| path_on(&scope, page))
            .collect::<Result<Vec<_>>>()?;
        let mut excluded = self.options.exclude.clone();
        if let Some(crawl) = self.like.as_ref().and_then(|like| like.meta.crawl.as_ref()) {
            let earlier = &crawl.options;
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
            is_users_site: place.preview.is_some() || self.has_credentials(),
            handover: (self.room_for_pages.map(Handover::with_room)).unwrap_or_default(),
            demands: self.rules.demands(),
            excluded: globs.collect::<Result<_>>()?,
            options: CrawlOptions {
                limit,
                limit_source: Some(chosen.map_or(LimitSource::Default, |_| LimitSource::User)),
                named,
                excluded,
            },
            baseline: self.like.as_ref().filter(|_| limit != PageLimit::Count(0)),
        })
    }

    /// Any header may open a staging host, but for those that only describe a browser.
    fn has_credentials(&self) -> bool {
        const ORDINARY: [&str; 8] = [
            "accept",
            "user-agent",
            "from",
            "referer",
            "cache-control",
            "pragma",
            "dnt",
            "sec-",
        ];
        self.options.headers().any(|(name, _)| {
            let name = name.to_ascii_lowercase();
            !ORDINARY.iter().any(|start| name.starts_with(start))
        })
    }
}

/// The limit that the user chose for a recording, if they chose one.
fn chosen_limit(cassette: &Cassette) -> Option<PageLimit> {
    let Some(crawl) = &cassette.meta.crawl else {
        return Some(PageLimit::Count(0));
    };
    let is_chosen = match crawl.options.limit_source {
        Some(source) => source == LimitSource::User,
        None => crawl.options.limit != FORMER_DEFAULT,
    };
    is_chosen.then_some(crawl.options.limit)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cassette::{CrawlRecord, Meta};

    #[test]
    fn only_a_limit_that_the_user_chose_is_inherited() {
        let place = Options::new(
            "https://tea.example/".parse().unwrap(),
            Environment::Deployed,
        );
        for (count, limit_source, inherited) in [
            (50, None, DEFAULT_PAGES_FOR_A_GATE),
            (1000, Some(LimitSource::Default), DEFAULT_PAGES_FOR_A_GATE),
            (50, Some(LimitSource::User), 50),
            (20, None, 20),
        ] {
            let options = CrawlOptions {
                limit: PageLimit::Count(count),
                limit_source,
                named: Vec::new(),
                excluded: Vec::new(),
            };
            let baseline = Cassette::new(Meta {
                crawl: Some(CrawlRecord::of_pages(options, Vec::new()).into()),
                ..Meta::new(place.clone(), Default::default())
            });
            let recorder = Recorder::new("tea.example").like(&baseline);
            let limit = recorder.crawl_plan(&place).unwrap().options.limit;
            assert_eq!(limit, PageLimit::Count(inherited));
        }
    }
}
