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
use crate::site::{PageId, Provenance, SiteOutline, is_page_url, path_of};
use crate::transport::{Request, Transport};

/// Whether the site checks cover a URL. The cart, the checkout and sign-in are the journey's.
pub(crate) fn is_content_url(url: &Url) -> bool {
    let is_for_one_visitor = |name: &str| {
        let stem = name.split('.').next().unwrap_or_default();
        Topics::of_whole(stem).has_any(&[Topic::Cart, Topic::Checkout, Topic::SignIn])
    };
    let segments = url.path().split('/').filter(|segment| !segment.is_empty());
    let section = segments.into_iter().find(|segment| !is_language(segment));
    let section =
        percent_encoding::percent_decode_str(section.unwrap_or_default()).decode_utf8_lossy();
    let mut routes = url
        .query_pairs()
        .filter(|(name, value)| Parameter::of(name, value) == Parameter::Route);
    is_page_url(url)
        && !url.path().ends_with("/mcp")
        && !url.path().contains(MADE_UP)
        && !is_for_one_visitor(&section)
        && !routes.any(|(_, route)| route.split(['/', '_']).any(is_for_one_visitor))
}

/// The folder that a site stands in, with its last slash: `/sdk/` for a start at `/sdk` or `/sdk/index.html`.
pub(crate) fn base_of(start: &Url) -> String {
    let (folder, last) = start.path().rsplit_once('/').unwrap_or_default();
    let is_file = last
        .rsplit_once('.')
        .is_some_and(|(_, ending)| ending.bytes().all(|byte| byte.is_ascii_alphabetic()));
    if last.is_empty() || is_file {
        format!("{folder}/")
    } else {
        format!("{folder}/{last}/")
    }
}

pub(super) struct Bounds {
    pub site: SiteOutline,
    pub base: String,
    pub excluded: Vec<PathGlob>,
    /// A preview or a folder is the user's own, so its robots.txt is judged and not obeyed.
    pub obeys_robots: bool,
    /// The baseline's pages, which are asked for again whatever robots.txt says now.
    pub pinned: HashSet<PageId>,
}

impl Bounds {
    /// Whether a URL that the site leads to is a page for the crawl.
    pub fn admits(&self, url: &Url, provenance: Provenance) -> bool {
        is_content_url(url) && self.admits_file(url, provenance)
    }

    pub fn admits_file(&self, url: &Url, provenance: Provenance) -> bool {
        self.site.scope.contains(url)
            && url.path().starts_with(&self.base)
            && self.allows(url)
            && self.site.scope.links.allows_crawling(url, provenance)
    }

    pub fn is_excluded(&self, url: &Url) -> bool {
        self.excluded.iter().any(|glob| glob.matches(url))
    }

    /// Whether `--exclude` and robots.txt leave it open.
    fn allows(&self, url: &Url) -> bool {
        let is_closed = || match &self.site.robots {
            Ok(robots) => robots
                .iter()
                .any(|robots| robots.rules.blocking_rule(&[], path_of(url)).is_some()),
            // RFC 9309: a robots.txt that can't be reached closes the whole site.
            Err(_) => true,
        };
        let id = PageId::of(url);
        self.site.named.contains(&id)
            || !(self.is_excluded(url)
                || (self.obeys_robots && !self.pinned.contains(&id) && is_closed()))
    }
}

/// Holds redirects and twins to the bounds too. What it refuses is not recorded.
pub(super) struct Bounded<'a> {
    pub transport: &'a dyn Transport,
    pub bounds: &'a Bounds,
}

impl Transport for Bounded<'_> {
    fn send<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Option<Arc<Exchange>>> {
        let (url, scope) = (&request.key.url, &self.bounds.site.scope);
        if !scope.contains(url) || scope.is_home(url) || self.bounds.allows(url) {
            self.transport.send(request)
        } else {
            std::future::ready(None).boxed_local()
        }
    }

    fn lookup<'a>(&'a self, question: &'a DnsQuestion) -> LocalBoxFuture<'a, Option<DnsAnswer>> {
        self.transport.lookup(question)
    }
}
