//! Scoring a cassette: replay the probe, judge what it finds, and report.

pub(crate) mod advice;
pub(crate) mod pages;
mod read;
pub(crate) mod results;
pub(crate) mod rubrics;

use crate::cassette::Key;
use crate::score::advice::{SiteKind, generator_of, shut_outs};
use crate::transport::Watcher;
use std::cell::OnceCell;
use std::collections::BTreeSet;

use crate::cassette::{Cassette, Environment, FailureKind, Meta};
use crate::checks::rules::Rules;
use crate::error::Result;
use crate::formats::prose::list;
use crate::probe;
use crate::report::{AriReport, Product, ReadinessReport, Report};
use crate::score::pages::{JudgedPages, Replayed, judge_together};
use crate::score::results::Results;
use crate::score::rubrics::{ari, readiness};
use crate::site::{Parsed, Scope, Site, UnavailableKind, path_of};
use crate::transport::{Transport, run_offline};

/// Under this coverage, in percent, every report warns.
const LOW_COVERAGE: u32 = 80;

pub(crate) fn replay(cassette: &Cassette, parsed: &Parsed) -> Site {
    run_offline(probe::run(cassette, &cassette.meta, parsed))
}

/// The site's URLs, with home where its redirects end.
pub(crate) fn scope_of(cassette: &Cassette) -> Scope {
    let mut scope = Scope::new(&cassette.meta.options);
    scope.home = run_offline(probe::home(
        cassette,
        &cassette.meta.options,
        &Parsed::default(),
    ))
    .final_url()
    .clone();
    if let Some(crawl) = &cassette.meta.crawl {
        scope.session_parameters = crawl.session_parameters.clone();
    }
    scope
}

/// A cassette, the site that it replays as, and every check's result on that.
pub(crate) struct Judged {
    pub cassette: Cassette,
    pub parsed: Parsed,
    pub site: Site,
    pub results: Results,
    /// What the rubrics' probe asked for.
    pub asked: BTreeSet<Key>,
    pub rules: Rules,
    pages: OnceCell<JudgedPages>,
}

impl Judged {
    pub fn replay(cassette: &Cassette) -> Self {
        run_offline(Self::over(cassette, cassette))
    }

    /// Another recording with the same rules, to compare with this one. The pages that both have are not parsed again.
    pub fn counterpart(&self, cassette: &Cassette) -> Self {
        let parsed = Parsed::beside(&self.parsed);
        run_offline(Self::probe(cassette, cassette, parsed)).with_rules(&self.rules)
    }

    /// Gets the cassette's answers through `transport`.
    pub async fn over(transport: &dyn Transport, cassette: &Cassette) -> Self {
        Self::probe(transport, cassette, Parsed::default()).await
    }

    async fn probe(transport: &dyn Transport, cassette: &Cassette, parsed: Parsed) -> Self {
        let watcher = Watcher::new(transport);
        let site = probe::run(&watcher, &cassette.meta, &parsed).await;
        Self {
            cassette: cassette.clone(),
            results: rubrics::judge(&site),
            rules: Rules::default(),
            pages: OnceCell::new(),
            asked: watcher.into_asked(),
            parsed,
            site,
        }
    }

    /// The same, with a team's own rules judged beside the site checks.
    pub fn with_rules(self, rules: &Rules) -> Self {
        Self {
            rules: rules.clone(),
            pages: OnceCell::new(),
            ..self
        }
    }

    /// Every recorded page, with the site checks' results. They are judged when they are first asked for.
    pub fn pages(&self) -> &JudgedPages {
        self.pages.get_or_init(|| self.judge_pages_alone())
    }

    fn judge_pages_alone(&self) -> JudgedPages {
        judge_together(&[self.replayed()]).remove(0)
    }

    /// Judges the pages of all, so that what they have in common is parsed once. The results are the same as apart.
    /// The one that will be reported comes first, or its pages are judged again for that.
    pub fn judge_pages_together<'a>(recordings: impl IntoIterator<Item = &'a Self>) {
        let mut waiting = Vec::from_iter(recordings);
        waiting.retain(|side| side.pages.get().is_none());
        waiting.dedup_by(|one, other| std::ptr::eq(*one, *other));
        let judged = judge_together(&Vec::from_iter(waiting.iter().map(|side| side.replayed())));
        for (side, pages) in waiting.into_iter().zip(judged) {
            side.pages.get_or_init(|| pages);
        }
    }

    /// The same, with its pages judged and none of their results abridged.
    #[cfg(test)]
    pub fn unabridged(self) -> Self {
        let mut judged = self.judge_pages_alone();
        let mut pages = judged.pages.clone();
        for page in &mut pages {
            let mut results = page.results.clone();
            judged.restore(page, &mut results.0);
            assert!(results.iter().all(|result| !result.is_abridged));
            page.results = results;
        }
        judged.pages = pages;
        Self {
            pages: judged.into(),
            ..self
        }
    }

    fn replayed(&self) -> Replayed<'_> {
        Replayed {
            cassette: &self.cassette,
            site: &self.site,
            parsed: &self.parsed,
            rules: &self.rules,
        }
    }

    /// This part of the report needs none of the crawl's pages.
    pub fn readiness(&self) -> ReadinessReport {
        readiness::report(&self.site, &self.results, &self.cassette.meta, &self.parsed)
    }

    pub fn report(&self) -> Result<Report> {
        let meta = &self.cassette.meta;
        let ari = ari::report(&self.site, &self.results, &self.parsed)?;
        let alone = (self.pages().is_only_for_diff).then(|| self.judge_pages_alone());
        let pages = alone.as_ref().unwrap_or_else(|| self.pages());
        let mut report = Report {
            label: meta.label.clone(),
            options: meta.options.clone(),
            accepted: std::collections::BTreeMap::new(),
            rule_reasons: self.rules.reasons(),
            built_files: self.cassette.built_files(),
            warnings: self.warnings(&ari, meta),
            home_warning: self.home_warning(meta),
            generator: generator_of(&self.site),
            may_be_shop: SiteKind::of(&self.site) == SiteKind::MaybeShop,
            closed_pages: meta
                .crawl
                .as_ref()
                .map_or(0, |crawl| crawl.closed_by_robots),
            has_empty_sitemap: (self.site.files.sitemaps.main.as_ref())
                .is_ok_and(|file| file.sitemap().is_ok_and(|sitemap| sitemap.urls.is_empty())),
            readiness: self.readiness(),
            products: self.site.shop.served().map(Product::of).collect(),
            site: pages.report(&self.parsed),
            rules: pages.rule_rows(),
            ari,
        };
        // Without home, its own warning says more than these would.
        if self.site.home().is_ok() {
            report.warnings.splice(..0, shut_outs(&report));
        }
        Ok(report)
    }

    /// A journey that the recording couldn't follow to its end leaves its steps out of the score.
    fn unfinished_journey(&self) -> Option<String> {
        self.site.journeys.iter().find_map(|journey| {
            let why = journey.checkout.as_ref().err()?;
            (why.kind == UnavailableKind::Unrecorded).then(|| {
                format!(
                    "The {}'s journey didn't finish, so the scores leave out its last steps: {}.",
                    journey.persona, why.message
                )
            })
        })
    }

    /// The user may have asked for HTTPS, and must learn that the scores are not of that.
    fn plain_http_only(&self) -> Option<String> {
        let secure = self.site.server.other_scheme.as_ref()?;
        let why = secure.last().err()?.message;
        (secure.failure_kind() == Some(FailureKind::UnsupportedTls)).then(|| {
            format!(
                "The scores are of the site over plain HTTP, and its HTTPS is inconclusive: {why}."
            )
        })
    }

    /// Names the URLs that failed at first, and answered when they were asked again.
    fn flaky(&self) -> Option<String> {
        let flaky = self
            .cassette
            .exchanges
            .values()
            .filter(|exchange| exchange.is_flaky());
        let mut paths: Vec<&str> = flaky.map(|exchange| path_of(&exchange.key.url)).collect();
        paths.dedup();
        (!paths.is_empty()).then(|| {
            format!(
                "These were flaky, and answered only when asked again: {}.",
                list(&paths)
            )
        })
    }

    fn home_warning(&self, meta: &Meta) -> Option<String> {
        let why = self.site.home().err()?.message;
        let advice = match self.site.home.answer().map(|home| home.status()) {
            Some(401) if meta.options.header_names.is_empty() => {
                " Give credentials with -H, or as user:password@ in the URL."
            }
            Some(401) => " The credentials were refused.",
            _ => "",
        };
        Some(format!("Home couldn't be read: {why}.{advice}"))
    }

    fn warnings(&self, ari: &AriReport, meta: &Meta) -> Vec<String> {
        let coverage = ari.coverage;
        let open = ari.counts.inconclusive;
        let options = &meta.options;
        let shop = &self.site.shop;
        let named_product = shop
            .products
            .iter()
            .find_map(|(_, product)| product.as_ref().err())
            .filter(|_| !options.products.is_empty());
        let named_feed = shop.feed.as_ref().err().filter(|_| options.feed.is_some());
        let low_coverage = || {
            let why = match options.environment {
                Environment::Folder if options.url.path() != "/" => {
                    " A folder under a path can't show the files at its host's root, such as robots.txt."
                }
                Environment::Folder => " Many of them need a server, which a folder isn't.",
                _ => "",
            };
            format!(
                "Coverage is {coverage}%: {open} checks couldn't be decided, so the score speaks for a part of the site.{why}"
            )
        };
        let imported = |format: &String| {
            let format = format.to_uppercase();
            format!(
                "It was imported from {format}, and {open} checks are inconclusive for what the file lacks."
            )
        };
        let claimed = |origin| {
            format!(
                "The pages name {origin} as their own; record with --as {origin} to score them under that name."
            )
        };
        let edited = || {
            format!(
                "The cassette is edited, and is not what the site sent: {}.",
                meta.edits.join("; ")
            )
        };
        let warnings = [
            self.home_warning(meta),
            named_product.map(|unavailable| {
                format!(
                    "A page named with --product is left out: {}.",
                    unavailable.message
                )
            }),
            named_feed.map(|unavailable| {
                format!(
                    "The feed named with --feed is left out: {}.",
                    unavailable.message
                )
            }),
            self.plain_http_only(),
            self.unfinished_journey(),
            self.flaky(),
            (coverage < LOW_COVERAGE).then(low_coverage),
            meta.imported_from.as_ref().map(imported),
            self.site.claimed_origin().map(claimed),
            (!meta.edits.is_empty()).then(edited),
        ];
        warnings.into_iter().flatten().collect()
    }
}

impl Cassette {
    /// Scores the recording on both rubrics, offline. One cassette always gives the same report.
    ///
    /// It needs no async runtime, and also works inside one.
    pub fn score(&self) -> Result<Report> {
        self.score_with(&Rules::default())
    }

    /// The same, with the results of your own rules. They need not have existed when it was recorded.
    pub fn score_with(&self, rules: &Rules) -> Result<Report> {
        Judged::replay(self).with_rules(rules).report()
    }
}
