//! Which URLs are pages of the site, and which of them a crawl may ask for.

use std::collections::HashSet;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use url::Url;

use crate::cassette::{DnsAnswer, DnsQuestion, Exchange};
use crate::formats::glob::PathGlob;
use crate::probe::MADE_UP;
use crate::site::extract::template::{Parameter, is_language};
use crate::site::extract::words::{Topic, Topics};
use crate::site::{PageId, SiteContext, is_page_url, path_of, segments_of};
use crate::transport::{Request, Transport};

/// Whether the site checks cover a URL. The cart, the checkout and sign-in are the journey's.
pub(crate) fn is_content_url(url: &Url) -> bool {
    let is_for_one_visitor = |name: &str| {
        let stem = name.split('.').next().unwrap_or_default();
        Topics::of_whole(stem).has_any(&[Topic::Cart, Topic::Checkout, Topic::SignIn])
    };
    let section = segments_of(url.path()).find(|segment| !is_language(segment));
    let section =
        percent_encoding::percent_decode_str(section.unwrap_or_default()).decode_utf8_lossy();
    let mut routes = url
        .query_pairs()
        .filter(|(name, value)| Parameter::of(name, value) == Parameter::Route);
    // Manuals have pages such as `/docs/node.js`, and a link seldom leads to a script.
    (is_page_url(url) || url.path().ends_with(".js"))
        && !url.path().ends_with("/mcp")
        && !url.path().contains(MADE_UP)
        && !is_for_one_visitor(&section)
        && !routes.any(|(_, route)| route.split(['/', '_']).any(is_for_one_visitor))
}

/// The name that sitetape answers to in robots.txt.
pub(crate) const ROBOTS_TOKEN: &str = "sitetape";

#[derive(Clone)]
pub(super) struct Bounds {
    pub site: SiteContext,
    pub base: String,
    pub excluded: Vec<PathGlob>,
    /// The user's own site has its robots.txt judged, and not obeyed.
    pub obeys_robots: bool,
    /// The pages of the baseline, and a folder's HTML files.
    pub known_pages: HashSet<PageId>,
}

impl Bounds {
    /// Whether a URL that the site leads to is a page for the crawl, robots.txt aside.
    pub fn has_page(&self, url: &Url) -> bool {
        let is_known = || {
            PageId::of(url)
                .spellings()
                .any(|id| self.known_pages.contains(&id))
        };
        self.contains(url) && (is_content_url(url) || is_known())
    }

    pub fn contains(&self, url: &Url) -> bool {
        self.site.scope.contains(url)
            && url.path().starts_with(&self.base)
            && !self.is_excluded(url)
    }

    pub fn is_excluded(&self, url: &Url) -> bool {
        self.excluded.iter().any(|glob| glob.matches(url))
    }

    pub fn is_closed_by_robots(&self, url: &Url) -> bool {
        if !self.obeys_robots {
            return false;
        }
        // A rule for all crawlers that newly closes a page of the baseline is a change to report, so that page is asked
        // for again. A rule that names sitetape is the site's wish not to be recorded.
        let is_known = self.known_pages.contains(&PageId::of(url));
        match &self.site.robots {
            Ok(None) => false,
            Ok(Some(robots)) if is_known && !robots.rules.names(ROBOTS_TOKEN) => false,
            Ok(Some(robots)) => robots
                .rules
                .blocking_rule(&[ROBOTS_TOKEN], path_of(url))
                .is_some(),
            // RFC 9309: a robots.txt that can't be reached closes the whole site.
            Err(_) => !is_known,
        }
    }

    /// Whether the user named it, or else `--exclude` and robots.txt leave it open.
    pub fn allows(&self, url: &Url) -> bool {
        self.site.scope.is_home(url)
            || self.site.named.contains(&PageId::of(url))
            || !(self.is_excluded(url) || self.is_closed_by_robots(url))
    }
}

/// Holds redirects and twins to the bounds too. What it refuses is not recorded.
pub(super) struct Bounded<'a> {
    pub transport: &'a dyn Transport,
    pub bounds: &'a Bounds,
}

impl Transport for Bounded<'_> {
    fn send<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Option<Arc<Exchange>>> {
        let url = &request.key.url;
        if !self.bounds.site.scope.contains(url) || self.bounds.allows(url) {
            self.transport.send(request)
        } else {
            std::future::ready(None).boxed_local()
        }
    }

    fn lookup<'a>(&'a self, question: &'a DnsQuestion) -> LocalBoxFuture<'a, Option<DnsAnswer>> {
        self.transport.lookup(question)
    }
}
