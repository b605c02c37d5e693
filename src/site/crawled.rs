//! One recorded page, and what its checks need to know of the rest of the site.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use url::Url;

use super::extract::page::Link;
use super::{Anchors, Answer, Cite, Fetch, Known, PageId, Scope, Unavailable};
use crate::cassette::{Environment, Exchange, Key};
use crate::formats::feed::FeedItem;
use crate::formats::robots::Robots;
use crate::formats::{FastMap, FastSet};

/// The site-wide facts. They hold no parsed page, so every thread that judges pages can share them.
#[derive(Clone)]
pub(crate) struct SiteContext {
    pub scope: Scope,
    pub environment: Environment,
    pub recorded_at: Timestamp,
    pub is_shop: bool,
    /// The pages that the user named, which no rule on links binds.
    pub named: HashSet<PageId>,
    /// The product pages of the rubrics' sample.
    pub sampled_products: HashSet<PageId>,
    /// The reading of home, squashed.
    pub home_text: Arc<str>,
    /// The text that a made-up path gets with a 200, without what varies in it.
    pub catch_all: Option<String>,
    /// `None` when there is no robots.txt to obey.
    pub robots: Known<Option<Arc<RobotsFile>>>,
    pub sitemaps: Known<Arc<Listings>>,
    pub llms: Known<Arc<Listings>>,
    pub feed: Known<Arc<FeedIndex>>,
    pub twins: Known<TwinStyle>,
    /// The pages and listed files whose answers were recorded.
    pub recorded: FastSet<PageId>,
    /// How those of them that are broken are so.
    pub breakages: FastMap<PageId, Arc<Unavailable>>,
    /// The anchors of the pages that are judged already.
    pub anchors: FastMap<PageId, Arc<Anchors>>,
    /// The pages that belong in an index, once all have been read.
    pub indexed: BTreeMap<PageId, Indexed>,
}

/// Which of the indexes for agents have a page.
#[derive(Clone, Copy)]
pub(crate) struct Indexed {
    pub is_in_llms: bool,
    /// `None` if there is no llms-full.txt, or the page has too little prose to be sought in it.
    pub is_in_llms_full: Option<bool>,
}

pub(crate) struct RobotsFile {
    pub file: Arc<Exchange>,
    pub rules: Robots,
}

/// The site's own URLs that a set of files names.
#[derive(Default)]
pub(crate) struct Listings {
    pub files: Vec<Arc<Exchange>>,
    pub entries: HashMap<PageId, Entry>,
    /// The URLs that name the machine which built the site, each with its file's index.
    pub local: Vec<(usize, String)>,
    /// Why a further file could not be read, if one couldn't.
    pub unread: Option<Unavailable>,
}

pub(crate) struct Entry {
    /// Its index in `files`.
    pub file: usize,
    /// The URL as the file spells it.
    pub spelled: String,
    /// Why crawlers ignore it, if they do.
    pub flaw: Option<&'static str>,
}

pub(crate) struct FeedIndex {
    pub file: Arc<Exchange>,
    /// By the page that they link to, whichever variant of it.
    pub items: HashMap<PageId, Vec<FeedItem>>,
}

/// How the site offers its pages as Markdown.
#[derive(Clone)]
pub(crate) struct TwinStyle {
    pub by_path: bool,
    /// Home's twin is `index.html.md`.
    pub keeps_html_ending: bool,
    pub by_negotiation: bool,
}

/// A page with all that was asked for about it.
pub(crate) struct CrawledPage<'a> {
    pub site: &'a SiteContext,

    pub fetch: Fetch,
    /// Its content, if it is served.
    pub content: Known<Answer>,
    pub is_product: bool,
    /// Its Markdown twin. Not applicable when the site has none.
    pub twin: Known<Answer>,
    pub as_agents: AgentVisits,
}

/// What is asked about one page of each template. For other pages it is empty.
#[derive(Default)]
pub(crate) struct AgentVisits {
    /// What each agent was given for the page.
    pub of_page: Vec<(&'static str, Fetch)>,
    /// The same for its twin, and with home, for llms.txt.
    pub of_files: Vec<(&'static str, Fetch)>,
    /// The page as a browser got it after a request for Markdown.
    pub browser_again: Option<Fetch>,
    /// A path beside the page that can't exist.
    pub made_up_sibling: Option<Fetch>,
}

impl SiteContext {
    /// The requests whose answers show that a page or a listed file is broken.
    pub fn broken_requests(&self) -> HashSet<&Key> {
        let breakages = self.breakages.values();
        breakages
            .flat_map(|breakage| &breakage.cites)
            .filter_map(Cite::key)
            .collect()
    }

    /// How a URL is broken, if it is on the site and was recorded as broken.
    pub fn breakage(&self, url: &Url) -> Option<&Arc<Unavailable>> {
        if self.breakages.is_empty() || !self.scope.contains(url) {
            return None;
        }
        self.breakages.get(&self.scope.page_id(url))
    }

    /// The same for what a page links.
    pub fn breakage_of(&self, link: &Link) -> Option<&Arc<Unavailable>> {
        let why = self.breakages.get(&self.scope.target_of(link));
        why.filter(|_| self.scope.contains(&link.url))
    }
}

impl CrawledPage<'_> {
    /// Its content. A page that is not served can't be judged, though that is the site's doing.
    pub fn answer(&self) -> Known<&Answer> {
        self.content
            .as_ref()
            .map_err(|unavailable| unavailable.clone().absent_as_hidden())
    }
}
