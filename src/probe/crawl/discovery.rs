//! Recording the site's pages. Each is fetched, read for its links on another thread, and dropped.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, StreamExt};
use url::Url;

use super::bounds::{Bounded, Bounds, base_of, is_content_url};
use super::demand::{Demand, Demanded};
use super::frontier::{Frontier, Lead};
use super::visit::{Visitor, declared_twin};
use super::{outline, sampled_pages};
use crate::cassette::redact::PLACEHOLDER;
use crate::cassette::{
    Agent, Cassette, CrawlOptions, CrawlRecord, Environment, Exchange, Key, LimitSource, MAX_PAGES,
    Options, PageLimit,
};
use crate::formats::glob::PathGlob;
use crate::site::crawlers::ASSISTANT;
use crate::site::extract::template::template_of;
use crate::site::{PageId, Parsed, Provenance, Site, is_page_url, path_of};
use crate::transport::{Allowance, Overlay, Transport, run_offline};

/// Enough to keep every connection and every core busy, and few enough that their bodies take little memory.
const PAGES_AT_ONCE: usize = 24;
/// A sample has at least this many pages for each glob of a rule.
const PAGES_PER_GLOB: usize = 3;

pub(crate) struct CrawlPlan<'a> {
    pub options: CrawlOptions,
    /// `options.excluded`, parsed.
    pub excluded: Vec<PathGlob>,
    /// The recording whose pages are asked for again.
    pub baseline: Option<&'a Cassette>,
    pub demands: Vec<Demand>,
}

/// What the baseline had.
#[derive(Default)]
struct Earlier {
    pages: Vec<Url>,
    /// Its pages that were not gone, and those that it found and didn't record.
    known: HashSet<PageId>,
    asked_as_agents: HashSet<PageId>,
}

/// What one page led to.
#[derive(Default)]
struct PageFinds {
    /// Where it is served, if it is.
    served_at: Option<Url>,
    twin: Option<Url>,
    links: Vec<Url>,
}

struct Crawl<'a> {
    transport: &'a dyn Transport,
    bounds: Arc<Bounds>,
    frontier: Frontier,
    delay: Duration,
}

/// Records the pages beyond the rubrics' sample, and returns the list of them all.
pub(crate) async fn discover(
    transport: &dyn Transport,
    site: &Site,
    options: &Options,
    plan: CrawlPlan<'_>,
) -> CrawlRecord {
    let sample = sampled_pages(site);
    let is_sample_alone = plan.options.limit == PageLimit::Count(0)
        && plan.options.named.is_empty()
        && plan.demands.is_empty();
    // In an outage every page would only fail, slowly.
    let is_down = site.home.last().map_or(true, |home| home.status() >= 500);
    if is_sample_alone || is_down {
        return CrawlRecord {
            options: plan.options,
            pages: sample,
            unrecorded: Vec::new(),
            endless: Vec::new(),
            closed_by_robots: 0,
            whole: false,
        };
    }
    let earlier = plan
        .baseline
        .map(|baseline| Earlier::of(baseline, site))
        .unwrap_or_default();
    let obeys_robots = options.environment == Environment::Deployed && options.preview.is_none();
    let robots = site.robots_rules().ok().flatten().filter(|_| obeys_robots);
    let delay = robots
        .and_then(|file| file.robots().crawl_delay())
        .unwrap_or_default();
    transport.allow(Allowance::for_sitemaps(delay));
    let mut bounds = Bounds {
        site: outline(transport, site, Some(&plan.options)).await,
        base: base_of(&options.url),
        excluded: plan.excluded,
        obeys_robots,
        pinned: earlier.pages.iter().map(PageId::of).collect(),
    };
    let (globs, paths): (Vec<_>, Vec<_>) = plan
        .demands
        .iter()
        .partition(|demand| demand.pattern.has_wildcard());
    let paths: Vec<_> = paths
        .into_iter()
        .map(|demand| (site.scope.url_of(&demand.pattern.to_string()), demand))
        .collect();
    bounds
        .site
        .named
        .extend(paths.iter().map(|(url, _)| PageId::of(url)));
    // The user's sample stays the same from one recording to the next. A default limit is only a ceiling.
    let not_new = match plan.options.limit_source {
        Some(LimitSource::User) => earlier.known,
        _ => HashSet::new(),
    };
    let frontier = Frontier::new(&bounds.base, plan.options.limit, not_new);
    let mut crawl = Crawl {
        transport,
        bounds: Arc::new(bounds),
        frontier,
        delay,
    };

    crawl.add_listed();
    crawl.add_navigation(site);
    for url in sample.into_iter().chain(earlier.pages) {
        if site.scope.is_home(&url) || !crawl.bounds.is_excluded(&url) {
            crawl.frontier.force(url, 1);
        }
    }
    for path in &plan.options.named {
        crawl
            .frontier
            .force(site.scope.page_url(&site.scope.at(path)), 0);
    }
    let mut served = crawl.walk().await;
    for demand in &globs {
        if crawl
            .frontier
            .ensure(PAGES_PER_GLOB, |url| demand.covers(url))
        {
            served.extend(crawl.walk().await);
        }
    }
    crawl.meet_demands(paths, &globs).await;
    crawl.ask_as_agents(served, &earlier.asked_as_agents).await;
    crawl.fetch_listed_files(plan.options.limit).await;

    let harvest = crawl.frontier.finish();
    CrawlRecord {
        whole: plan.options.limit != PageLimit::Count(0)
            && harvest.unasked.is_empty()
            && harvest.endless.is_empty(),
        closed_by_robots: 0,
        options: plan.options,
        pages: harvest.asked,
        unrecorded: harvest.unasked.iter().map(PageId::to_string).collect(),
        endless: harvest.endless,
    }
}

impl Earlier {
    fn of(baseline: &Cassette, site: &Site) -> Self {
        let Some(record) = &baseline.meta.crawl else {
            return Self::default();
        };
        let mut earlier = Self::default();
        for url in record.pages.iter().filter(|url| !was_gone(baseline, url)) {
            let id = PageId::of(url);
            let asked_as_agent = Key::get(Agent::Crawler(ASSISTANT.to_owned()), url.clone());
            if baseline.exchanges.contains_key(&asked_as_agent) {
                earlier.asked_as_agents.insert(id.clone());
            }
            earlier.known.insert(id);
            // A redacted address names no page.
            if !url.as_str().contains(PLACEHOLDER) {
                earlier.pages.push(site.scope.url_of(path_of(url)));
            }
        }
        earlier.known.extend(
            record
                .unrecorded
                .iter()
                .map(|path| PageId::of(&site.scope.url_of(path))),
        );
        earlier
    }
}

fn was_gone(baseline: &Cassette, url: &Url) -> bool {
    let exchange = baseline
        .exchanges
        .get(&Key::get(Agent::Browser, url.clone()));
    exchange
        .and_then(|exchange| exchange.response())
        .is_some_and(|response| matches!(response.status, 404 | 410))
}

impl Crawl<'_> {
    fn bounded(&self) -> Bounded<'_> {
        Bounded {
            transport: self.transport,
            bounds: &self.bounds,
        }
    }

    /// The pages that the sitemaps, llms.txt and the feed name.
    fn add_listed(&mut self) {
        let site = &self.bounds.site;
        let in_sitemaps = site.sitemaps.iter().flat_map(|listings| {
            listings
                .entries
                .iter()
                .map(|(id, entry)| (id, Some(&listings.files[entry.file])))
        });
        let in_llms = site
            .llms
            .iter()
            .flat_map(|listings| listings.entries.keys())
            .map(|id| (id, None));
        let in_feed = site
            .feed
            .iter()
            .flat_map(|feed| feed.items.keys().map(|id| (id, Some(&feed.file))));
        for (id, list) in in_sitemaps.chain(in_llms).chain(in_feed) {
            let url = listed_url(&self.bounds, id);
            if self.bounds.admits(&url, Provenance::Listed) {
                self.frontier
                    .add(Lead::listed(url, list.map(|file| kind_of_list(file))));
            }
        }
    }

    fn add_navigation(&mut self, site: &Site) {
        let Ok(home) = site.home() else { return };
        let page = home.page();
        for link in page
            .navigation_links()
            .filter(|link| site.scope.contains(&link.url))
        {
            let url = site.scope.page_url(&link.url);
            if self.bounds.admits(&url, Provenance::Linked)
                && site.scope.links.allows_link(link, page, Provenance::Linked)
            {
                self.frontier.add(Lead {
                    url,
                    depth: 1,
                    is_in_navigation: true,
                    list: None,
                });
            }
        }
    }

    /// Asks for one wave after another, and returns the URLs at which pages were served.
    async fn walk(&mut self) -> Vec<Url> {
        let mut served = Vec::new();
        loop {
            let wave = self.frontier.next_wave();
            if wave.is_empty() {
                return served;
            }
            self.transport
                .allow(Allowance::for_pages(wave.len(), self.delay));
            let known = Arc::new(self.frontier.known());
            let bounded = Bounded {
                transport: self.transport,
                bounds: &self.bounds,
            };
            let visit = async |lead: Lead| {
                (
                    record_page(&bounded, &self.bounds, &known, &lead.url).await,
                    lead,
                )
            };
            let mut readings = stream::iter(wave)
                .map(visit)
                .buffer_unordered(PAGES_AT_ONCE);
            // Two pages may redirect to one, so the targets are taken in an order of their own.
            let mut targets = Vec::new();
            while let Some((reading, lead)) = readings.next().await {
                for url in reading.links {
                    self.frontier.add(Lead {
                        depth: lead.depth + 1,
                        ..Lead::listed(url, None)
                    });
                }
                targets.extend(
                    reading
                        .served_at
                        .clone()
                        .filter(|url| *url != lead.url)
                        .map(|url| (url, lead.depth)),
                );
                served.extend(reading.served_at);
            }
            targets.sort();
            for (url, depth) in targets.into_iter().filter(|(url, _)| is_content_url(url)) {
                self.frontier.force(url, depth);
            }
        }
    }

    /// Asks for the paths that rules name, and for the pages of their globs as their clients. These are not added to the
    /// list of pages, so a rule such as "/admin answers 404" fails no site check.
    async fn meet_demands(&self, mut asks: Vec<(Url, &Demand)>, globs: &[&Demand]) {
        for demand in globs
            .iter()
            .filter(|demand| !matches!(demand.what, Demanded::AnswerTo(Agent::Browser)))
        {
            asks.extend(
                self.frontier
                    .asked()
                    .filter(|url| demand.covers(url))
                    .map(|url| (url.clone(), *demand)),
            );
        }
        self.transport
            .allow(Allowance::for_pages(asks.len(), self.delay));
        // Where a named path redirects to is named too, so the bounds don't hold here.
        let ask = async |(url, demand): (Url, &Demand)| {
            let parsed = Parsed::default();
            let visitor = Visitor::new(self.transport, &parsed, &self.bounds.site);
            match &demand.what {
                Demanded::AnswerTo(agent) => drop(visitor.fetch_as(agent.clone(), &url).await),
                Demanded::WholeVisit => drop(visitor.visit(&url).await),
            }
        };
        stream::iter(asks)
            .for_each_concurrent(PAGES_AT_ONCE, ask)
            .await;
    }

    /// One page of each template, and each that the baseline asked for so.
    async fn ask_as_agents(&self, served: Vec<Url>, asked_before: &HashSet<PageId>) {
        let mut by_template: BTreeMap<String, Vec<(PageId, Url)>> = BTreeMap::new();
        for url in served {
            by_template
                .entry(template_of(&url, &self.bounds.base))
                .or_default()
                .push((PageId::of(&url), url));
        }
        let mut chosen = HashSet::new();
        for pages in by_template.values() {
            let first = pages.iter().min_by_key(|(id, url)| (id.rank(), url));
            let again: Vec<_> = pages
                .iter()
                .filter(|(id, _)| asked_before.contains(id))
                .collect();
            chosen.extend(
                first
                    .filter(|_| again.is_empty())
                    .into_iter()
                    .chain(again)
                    .map(|(_, url)| url),
            );
        }
        self.transport
            .allow(Allowance::for_pages(chosen.len(), self.delay));
        let bounded = self.bounded();
        let ask = async |url| {
            drop(
                Visitor::new(&bounded, &Parsed::default(), &self.bounds.site)
                    .as_agents(url)
                    .await,
            )
        };
        stream::iter(chosen)
            .for_each_concurrent(PAGES_AT_ONCE, ask)
            .await;
    }

    /// The Markdown and text files that llms.txt links to, so that a stale link shows. Most are twins, and recorded.
    async fn fetch_listed_files(&self, limit: PageLimit) {
        let site = &self.bounds.site;
        let listed = site.llms.iter().flat_map(|llms| llms.entries.keys());
        let mut files: Vec<(u64, Url)> = listed
            .map(|id| (id.rank(), listed_url(&self.bounds, id)))
            .collect();
        files.retain(|(_, url)| {
            let is_text = !is_page_url(url)
                && [".md", ".txt"]
                    .iter()
                    .any(|ending| url.path().ends_with(ending));
            is_text && self.bounds.admits_file(url, Provenance::Listed)
        });
        files.sort();
        files.truncate(match limit {
            PageLimit::All => MAX_PAGES,
            PageLimit::Count(count) => count,
        });
        self.transport
            .allow(Allowance::for_pages(files.len(), self.delay));
        let bounded = self.bounded();
        let ask = async |(_, url): (u64, Url)| {
            Visitor::new(&bounded, &Parsed::default(), site)
                .fetch_as(Agent::Scanner, &url)
                .await;
        };
        stream::iter(files)
            .for_each_concurrent(PAGES_AT_ONCE, ask)
            .await;
    }
}

/// A listed page's URL. An id drops `index.html`, which a server may need, so the list's own spelling decides.
fn listed_url(bounds: &Bounds, id: &PageId) -> Url {
    let (site, scope) = (&bounds.site, &bounds.site.scope);
    let entry = [&site.sitemaps, &site.llms]
        .into_iter()
        .flatten()
        .find_map(|listings| listings.entries.get(id));
    let spelled = entry.and_then(|entry| Url::parse(&entry.spelled).ok());
    spelled.map_or_else(|| scope.url_of(id.as_str()), |url| scope.page_url(&url))
}

/// The file's path without its numbers, which the parts of one long sitemap share.
fn kind_of_list(file: &Exchange) -> String {
    file.key
        .url
        .path()
        .replace(|c: char| c.is_ascii_digit(), "")
}

async fn record_page(
    transport: &dyn Transport,
    bounds: &Arc<Bounds>,
    known: &Arc<HashSet<PageId>>,
    url: &Url,
) -> PageFinds {
    let parsed = Parsed::default();
    let visitor = Visitor::new(transport, &parsed, &bounds.site);
    let fetch = visitor.fetch_as(Agent::Browser, url).await;
    let chain = fetch.exchanges();
    let (sender, receiver) = tokio::sync::oneshot::channel();
    let (shared_bounds, known, url) = (Arc::clone(bounds), Arc::clone(known), url.clone());
    rayon::spawn(move || drop(sender.send(read_page(&chain, &shared_bounds, &known, &url))));
    let reading = receiver.await.unwrap_or_default();
    if let Some(page) = &reading.served_at {
        // The twin is judged when the cassette is scored.
        drop(visitor.twin(page, reading.twin.clone()).await);
    }
    reading
}

/// Runs on a thread of the pool, where the page is parsed.
fn read_page(
    chain: &[Arc<Exchange>],
    bounds: &Bounds,
    known: &HashSet<PageId>,
    url: &Url,
) -> PageFinds {
    let (parsed, scope) = (Parsed::default(), &bounds.site.scope);
    let replay = Overlay {
        exchanges: chain,
        under: &[],
    };
    let visitor = Visitor::new(&replay, &parsed, &bounds.site);
    let content = visitor.content(&run_offline(visitor.fetch_as(Agent::Browser, url)));
    let Some(answer) = content.ok().filter(|answer| answer.is_page()) else {
        return PageFinds::default();
    };
    let page = answer.page();
    let mut links: HashMap<PageId, Url> = HashMap::new();
    for link in page.links().iter().filter(|link| scope.contains(&link.url)) {
        // Most links are a menu's. Judging a link costs more than looking it up.
        let id = PageId::of(&link.url);
        if known.contains(&id) || links.contains_key(&id) {
            continue;
        }
        let url = scope.page_url(&link.url);
        if bounds.admits(&url, Provenance::Linked)
            && scope.links.allows_link(link, page, Provenance::Linked)
        {
            links.insert(id, url);
        }
    }
    PageFinds {
        served_at: Some(answer.url().clone()),
        twin: declared_twin(&answer, &bounds.site),
        links: links.into_values().collect(),
    }
}
