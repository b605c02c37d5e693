//! Finding the site's pages while recording, and deciding what is asked about each.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, StreamExt};
use url::Url;

use super::baseline::BaselinePages;
use super::bounds::{Bounded, Bounds, ROBOTS_TOKEN, is_content_url};
use super::demand::{Demand, Demanded};
use super::endless::{is_within_a_space, may_be_endless};
use super::folder::unlinked_pages;
use super::frontier::{Frontier, Lead};
use super::links::{Finds, session_parameters};
use super::reader::{Reader, record_page};
use super::targets::Targets;
use super::visit::Visitor;
use super::{sampled_pages, site_context};
use crate::cassette::{
    Agent, Cassette, CrawlOptions, CrawlRecord, Environment, Exchange, MAX_PAGES, Options,
    PageLimit,
};
use crate::formats::glob::PathGlob;
use crate::site::extract::template::template_of;
use crate::site::{Handover, PageId, Parsed, Provenance, Site, base_of, is_page_url};
use crate::transport::{Allowance, Transport};

/// Enough to keep every connection and every core busy, and few enough that their bodies take little memory.
const PAGES_AT_ONCE: usize = 24;
/// Asking for a page and its twin as every agent takes as many requests as this many pages may.
const PAGES_FOR_AGENTS: usize = 6;
/// A sample has at least this many pages for each glob of a rule.
const PAGES_PER_GLOB: usize = 3;

pub(crate) struct CrawlPlan<'a> {
    pub options: CrawlOptions,
    /// `options.excluded`, parsed.
    pub excluded: Vec<PathGlob>,
    /// The recording whose pages are asked for again.
    pub baseline: Option<&'a Cassette>,
    pub demands: Vec<Demand>,
    /// The user gave credentials or a public name for the site, which shows that it is theirs.
    pub is_users_site: bool,
    pub handover: Handover,
}

struct Crawl<'a> {
    transport: &'a dyn Transport,
    bounds: Arc<Bounds>,
    frontier: Frontier,
    delay: Duration,
    reader: Reader<'a>,
    /// The URLs at which pages were served.
    served: Vec<Url>,
    targets: Targets,
    closed_by_robots: HashSet<PageId>,
    /// A page or a sitemap was closed or couldn't be read, so there may be pages that were not found.
    has_gaps: bool,
}

/// Records the pages beyond the rubrics' sample, and returns the list of them all. `parsed` holds that sample.
pub(crate) async fn discover(
    transport: &dyn Transport,
    site: &Site,
    parsed: &Parsed,
    options: &Options,
    plan: CrawlPlan<'_>,
) -> CrawlRecord {
    let is_off = plan.options.limit == PageLimit::Count(0);
    // In an outage every page would only fail, slowly.
    let is_down = site.home.last().map_or(true, |home| home.status() >= 500);
    if is_down || (is_off && plan.options.named.is_empty() && plan.demands.is_empty()) {
        return CrawlRecord::of_pages(plan.options, sampled_pages(site));
    }
    let obeys_robots = !(plan.is_users_site || transport.is_private());
    let robots = site.robots_rules().ok().flatten().filter(|_| obeys_robots);
    let delay = robots
        .and_then(|file| file.robots().crawl_delay(ROBOTS_TOKEN))
        .unwrap_or_default();
    transport.allow(Allowance::for_sitemaps(delay));
    let mut index = site_context(transport, site, Some(&plan.options)).await;
    index.scope.session_parameters = session_parameters(&site.home, &site.scope);
    let scope = index.scope.clone();
    let baseline = BaselinePages::of(plan.baseline, &scope);
    let (globs, paths): (Vec<_>, Vec<_>) = plan
        .demands
        .iter()
        .partition(|demand| demand.pattern.has_wildcard());
    let paths: Vec<_> = paths
        .into_iter()
        .map(|demand| (scope.url_of(&demand.pattern.to_string()), demand))
        .collect();
    index
        .named
        .extend(paths.iter().map(|(url, _)| PageId::of(url)));
    let base = base_of(&options.url);
    let files = transport.list_pages();
    // The user's sample stays the same from one recording to the next.
    let not_new = if plan.options.is_sample() {
        baseline.found
    } else {
        HashSet::new()
    };
    let mut crawl = Crawl {
        transport,
        frontier: Frontier::new(&base, plan.options.limit, not_new),
        delay,
        reader: Reader {
            sampled: Arc::new(sampled_pages(site).iter().map(PageId::of).collect()),
            parsed,
            handover: plan.handover,
        },
        served: Vec::new(),
        targets: Targets::default(),
        closed_by_robots: HashSet::new(),
        has_gaps: index
            .sitemaps
            .as_ref()
            .map_or_else(|why| !why.is_absent(), |listed| listed.unread.is_some()),
        bounds: Arc::new(Bounds {
            site: index,
            base,
            excluded: plan.excluded,
            obeys_robots,
            known_pages: baseline
                .recorded
                .iter()
                .chain(&files)
                .map(PageId::of)
                .collect(),
        }),
    };

    crawl.add_listed();
    crawl.add_navigation(site);
    crawl.frontier.force(scope.home.clone(), 0);
    for url in sampled_pages(site)
        .iter()
        .skip(1)
        .map(|url| scope.page_url(url))
    {
        if !crawl.bounds.is_excluded(&url) {
            crawl.frontier.force(url, 1);
        }
    }
    for url in baseline.recorded {
        if !crawl.bounds.is_excluded(&url) && crawl.is_open(&url) {
            crawl.frontier.force(url, 1);
        }
    }
    for path in &plan.options.named {
        crawl.frontier.force(scope.page_url(&scope.at(path)), 0);
    }
    crawl.walk().await;
    crawl.add_files(&files);
    crawl.walk().await;
    for demand in &globs {
        crawl
            .frontier
            .ensure(PAGES_PER_GLOB, |url| demand.covers(url));
        crawl.walk().await;
    }
    crawl.meet_demands(paths, &globs).await;
    if options.environment != Environment::Folder {
        crawl.ask_as_agents(&baseline.asked_as_agents).await;
    }
    crawl.ask_about_targets(plan.options.limit).await;

    let closed_by_robots = crawl
        .closed_by_robots
        .difference(&crawl.frontier.known())
        .count();
    let found = crawl.frontier.finish();
    let has_found_all =
        options.environment == Environment::Folder || (!crawl.has_gaps && found.endless.is_empty());
    CrawlRecord {
        whole: has_found_all && !is_off && found.unasked.is_empty(),
        closed_by_robots,
        session_parameters: crawl.bounds.site.scope.session_parameters.clone(),
        options: plan.options,
        pages: found.asked,
        unrecorded: found.unasked.iter().map(PageId::to_string).collect(),
        endless: found.endless,
    }
}

impl Crawl<'_> {
    fn bounded(&self) -> Bounded<'_> {
        Bounded {
            transport: self.transport,
            bounds: &self.bounds,
        }
    }

    /// Whether robots.txt lets the crawl ask for a page. If not, the page is counted.
    fn is_open(&mut self, url: &Url) -> bool {
        let is_open = self.bounds.allows(url);
        // Most of what sites close are filters and searches, which are no pages to count.
        if !is_open && !may_be_endless(url, 0) {
            self.closed_by_robots.insert(PageId::of(url));
        }
        self.has_gaps |= !is_open;
        is_open
    }

    fn add(&mut self, lead: Lead) {
        if self.is_open(&lead.url) {
            self.frontier.add(lead);
        }
    }

    /// The pages that the sitemaps, llms.txt and the feed name.
    fn add_listed(&mut self) {
        let bounds = Arc::clone(&self.bounds);
        let site = &bounds.site;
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
            let url = listed_url(&bounds, id);
            if bounds.has_page(&url) && site.scope.links.allows_crawling(&url, Provenance::Listed) {
                self.add(Lead::listed(url, list.map(|file| kind_of_list(file))));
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
            let url = self.bounds.site.scope.page_url(&link.url);
            if self.bounds.has_page(&url) && site.scope.links.allows_crawling_link(link, page) {
                self.add(Lead {
                    depth: 1,
                    is_in_navigation: true,
                    ..Lead::listed(url, None)
                });
            }
        }
    }

    /// A folder's files come after its links, so that each is asked for once, and as it is linked.
    fn add_files(&mut self, files: &[Url]) {
        let found = self.frontier.known();
        for url in unlinked_pages(files, &self.bounds.base, |id| found.contains(id)) {
            if !self.bounds.is_excluded(&url) {
                self.add(Lead::listed(url, None));
            }
        }
    }

    /// Asks for one wave after another, until none is left.
    async fn walk(&mut self) {
        loop {
            let wave = self.frontier.next_wave();
            if wave.is_empty() {
                return;
            }
            self.transport
                .allow(Allowance::for_pages(wave.len(), self.delay));
            self.reader.handover.leave_room_for(wave.len());
            let known = Arc::new(self.frontier.known());
            let bounds = Arc::clone(&self.bounds);
            let reader = self.reader.clone();
            let bounded = Bounded {
                transport: self.transport,
                bounds: &bounds,
            };
            let mut visits = stream::iter(wave)
                .map(|lead| record_page(&bounded, &bounds, &known, &reader, lead))
                .buffer_unordered(PAGES_AT_ONCE);
            let mut visited = Vec::new();
            while let Some((lead, mut finds)) = visits.next().await {
                for url in std::mem::take(&mut finds.links) {
                    self.add(Lead {
                        depth: lead.depth + 1,
                        is_within_a_space: is_within_a_space(&lead.url, &url),
                        ..Lead::listed(url, None)
                    });
                }
                self.targets.take_from(&mut finds);
                visited.push((lead, finds));
            }
            // The order of the answers must not change the result.
            visited.sort_by(|(one, _), (other, _)| one.url.cmp(&other.url));
            for (lead, finds) in visited {
                self.note(&lead, finds);
            }
        }
    }

    fn note(&mut self, lead: &Lead, finds: Finds) {
        self.has_gaps |= finds.is_unread;

        self.frontier
            .settle(&PageId::of(&lead.url), finds.content.as_ref());
        if !finds
            .session_parameters
            .is_subset(&self.bounds.site.scope.session_parameters)
        {
            let scope = &mut Arc::make_mut(&mut self.bounds).site.scope;
            scope.session_parameters.extend(finds.session_parameters);
        }
        let Some(url) = finds.served_at else { return };
        // Where a page redirects to is a page too, unless the redirect only starts a session.
        let is_elsewhere = self.bounds.site.scope.page_id(&url) != PageId::of(&lead.url);
        if is_elsewhere && (is_content_url(&url) || self.bounds.has_page(&url)) {
            self.frontier.force(url.clone(), lead.depth);
        }
        self.served.push(url);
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
    async fn ask_as_agents(&self, asked_before: &HashSet<PageId>) {
        let mut by_template: BTreeMap<String, Vec<(PageId, &Url)>> = BTreeMap::new();
        for url in &self.served {
            by_template
                .entry(template_of(url, &self.bounds.base))
                .or_default()
                .push((PageId::of(url), url));
        }
        let mut chosen = HashSet::new();
        for pages in by_template.values() {
            let first = pages
                .iter()
                .min_by_key(|(id, url)| (url.query().is_some(), id.rank(), url));
            let again: Vec<_> = pages
                .iter()
                .filter(|(id, _)| asked_before.contains(id))
                .collect();
            chosen.extend(
                first
                    .filter(|_| again.is_empty())
                    .into_iter()
                    .chain(again)
                    .map(|(_, url)| *url),
            );
        }
        self.transport.allow(Allowance::for_pages(
            chosen.len() * PAGES_FOR_AGENTS,
            self.delay,
        ));
        let bounded = self.bounded();
        let ask = async |url| {
            drop(
                Visitor::new(&bounded, &Parsed::default(), &self.bounds.site)
                    .visit(url)
                    .await,
            )
        };
        stream::iter(chosen)
            .for_each_concurrent(PAGES_AT_ONCE, ask)
            .await;
    }

    /// At most as many files as pages, and as many assets again.
    async fn ask_about_targets(&self, limit: PageLimit) {
        let site = &self.bounds.site;
        let most = match limit {
            PageLimit::All => MAX_PAGES,
            PageLimit::Count(count) => count,
        };
        let listed = site.llms.iter().flat_map(|llms| llms.entries.keys());
        let listed = listed
            .map(|id| listed_url(&self.bounds, id))
            .filter(|url| !is_page_url(url) || !self.bounds.contains(url));
        let pages = self.frontier.known();
        let files = self.targets.files(listed, &self.bounds, &pages, most);
        let assets = self.targets.assets(&self.bounds, &pages, most);
        self.transport
            .allow(Allowance::for_pages(files.len() + assets.len(), self.delay));
        let bounded = self.bounded();
        let ask_for_file = async |url: Url| {
            Visitor::new(&bounded, &Parsed::default(), site)
                .fetch_file(&url)
                .await;
        };
        stream::iter(files)
            .for_each_concurrent(PAGES_AT_ONCE, ask_for_file)
            .await;
        let ask_about_asset = async |url: Url| {
            Visitor::new(&bounded, &Parsed::default(), site)
                .ask_about_asset(&url)
                .await;
        };
        stream::iter(assets)
            .for_each_concurrent(PAGES_AT_ONCE, ask_about_asset)
            .await;
    }
}

/// A listed page's URL. An id is in a normal form, so the list's own spelling decides.
fn listed_url(bounds: &Bounds, id: &PageId) -> Url {
    let site = &bounds.site;
    let scope = &bounds.site.scope;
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
