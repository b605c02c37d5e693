//! Reading a page that was just recorded, for where the crawl goes next.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use url::Url;

use super::bounds::{Bounds, is_content_url};
use super::endless::{self, Content};
use super::frontier::Lead;
use super::visit::{Visitor, declared_twin};
use crate::cassette::secrets::{PLACEHOLDER, looks_random};
use crate::cassette::{Agent, Exchange, ExchangeResult, Response, redact};
use crate::site::{
    Answer, Fetch, Handover, MIN_SESSION_ID, PageId, Parsed, Provenance, Scope, UnavailableKind,
    is_page_url,
};
use crate::transport::{Overlay, run_offline};

/// An id that fewer paths carry may name a thing that those pages show.
const MIN_PATHS_OF_A_SESSION: usize = 3;

/// What one page led to.
#[derive(Default)]
pub(super) struct Finds {
    /// Where it is served, if it is.
    pub served_at: Option<Url>,
    /// It gave no answer that can be read, so its links are unknown.
    pub is_unread: bool,
    /// The twin that it declares, and once that is asked for, the one that it has.
    pub twin: Option<Url>,
    /// Those that were not known yet.
    pub links: Vec<Url>,
    /// What else it links on the site's host: files, and pages outside the site's path.
    pub files: HashSet<Url>,
    /// The links that may change something, and are not followed.
    pub refused: HashSet<Url>,
    /// The images, styles and scripts that it loads from the site's host.
    pub assets: Vec<Url>,
    /// What its twin links on the site's host.
    pub twin_links: Vec<Url>,
    pub session_parameters: BTreeSet<String>,
    /// Only for a served page that may be one of an endless space.
    pub content: Option<Content>,
}

/// `chain` has the answers to the lead. `known` has the pages that the crawl has found so far.
pub(super) fn read_page(
    chain: &[Arc<Exchange>],
    bounds: &Bounds,
    known: &HashSet<PageId>,
    lead: &Lead,
    handover: &Handover,
) -> Finds {
    // The score reads the page without its secrets. Reading that copy here spares a second parse, unless its text is
    // compared with that of pages which are not scrubbed.
    let is_compared =
        bounds.site.catch_all.is_some() || endless::may_be_endless(&lead.url, lead.depth);
    let scrubbed = (handover.has_room() && !is_compared)
        .then(|| with_page_scrubbed(chain))
        .flatten();
    let answers = scrubbed.as_deref().unwrap_or(chain);
    // Many addresses may redirect to one page, which is parsed for the first of them.
    if let Some(last) = answers.last() {
        handover.deliver(last);
    }
    let parsed = Parsed::default();
    let finds = read_answers(answers, &parsed, bounds, known, lead);
    let answer = scrubbed.and_then(|chain| parsed.answer(chain.last()?));
    let needs_original = answer.is_some_and(|answer| {
        finds.served_at.is_none() || has_scrubbed_link(&answer, &bounds.site.scope)
    });
    parsed.hand_over(handover);
    if needs_original {
        return read_answers(chain, &Parsed::default(), bounds, known, lead);
    }
    finds
}

/// `None` unless the last answer is a page that shows a secret.
fn with_page_scrubbed(chain: &[Arc<Exchange>]) -> Option<Vec<Arc<Exchange>>> {
    let (last, redirects) = chain.split_last()?;
    let page = last.response().filter(|response| response.status == 200)?;
    let scrubbed = Exchange {
        outcome: ExchangeResult::Response(Response {
            body: redact::scrubbed_alone(page)?,
            ..page.clone()
        }),
        ..Exchange::clone(last)
    };
    Some([redirects, &[Arc::new(scrubbed)]].concat())
}

/// Whether a secret stood in a URL that the crawl may ask for.
fn has_scrubbed_link(answer: &Answer, scope: &Scope) -> bool {
    let page = answer.page();
    let alternates = answer.related("alternate", None);
    let links = page.links().iter().map(|link| &*link.url);
    let assets = page.assets_of_elements().map(|(url, _)| url);
    let mut urls = links
        .chain(assets)
        .chain(alternates.iter().map(|(url, _)| url));
    let in_host = PLACEHOLDER.to_ascii_lowercase();
    urls.any(|url| {
        url.host_str().is_some_and(|host| host.contains(&in_host))
            || (url.as_str().contains(PLACEHOLDER) && scope.contains(url))
    })
}

/// The same, for a page that `parsed` may hold already.
pub(super) fn read_answers(
    chain: &[Arc<Exchange>],
    parsed: &Parsed,
    bounds: &Bounds,
    known: &HashSet<PageId>,
    lead: &Lead,
) -> Finds {
    let replay = Overlay {
        exchanges: chain,
        under: &[],
    };
    let visitor = Visitor::new(&replay, parsed, &bounds.site);
    let fetch = run_offline(visitor.fetch_as(Agent::Browser, &lead.url));
    let answer = match visitor.content(&fetch) {
        Ok(answer) if answer.is_page() => answer,
        Err(why)
            if why.kind == UnavailableKind::Unrecorded
                && !fetch.answer().is_some_and(Answer::is_download) =>
        {
            return Finds {
                is_unread: true,
                ..Finds::default()
            };
        }
        _ => return Finds::default(),
    };
    let page = answer.page();
    let mut scope = bounds.site.scope.clone();
    scope
        .session_parameters
        .extend(session_parameters(&fetch, &scope));
    let mut links: HashMap<PageId, Url> = HashMap::new();
    let mut files = HashSet::new();
    let mut refused = HashSet::new();
    for link in page.links().iter().filter(|link| scope.contains(&link.url)) {
        // Most links are a menu's. Judging a link costs more than looking it up.
        let id = scope.target_of(link);
        if known.contains(&id) || links.contains_key(&id) {
            continue;
        }
        let url = scope.page_url(&link.url);
        if !scope.links.allows_crawling_link(link, page) {
            refused.insert(url);
            continue;
        }
        if bounds.has_page(&url) {
            links.insert(id.into_owned(), url);
        } else if is_content_url(&url) || !is_page_url(&url) {
            files.insert(url);
        }
    }
    for (url, _) in answer.translations() {
        let url = scope.page_url(&url);
        if bounds.has_page(&url)
            && !known.contains(&scope.page_id(&url))
            && scope.links.allows_crawling(&url, Provenance::Listed)
        {
            links.insert(scope.page_id(&url), url);
        }
    }
    let links: Vec<Url> = links.into_values().collect();
    let assets = page.assets_of_elements().map(|(url, _)| url);
    let assets = assets.filter(|url| scope.contains(url));
    Finds {
        served_at: Some(answer.url().clone()),
        is_unread: false,
        twin: declared_twin(&answer, &bounds.site),
        content: endless::may_be_endless(&lead.url, lead.depth)
            .then(|| Content::of(&answer, &links, lead.depth)),
        links,
        files,
        refused,
        assets: assets.map(|url| scope.page_url(url)).collect(),
        twin_links: Vec::new(),
        session_parameters: scope.session_parameters,
    }
}

/// The parameters in which a page's links carry a session id. Its value is that of a cookie which came with the page,
/// or else it is random and most of the links have it.
pub(super) fn session_parameters(fetch: &Fetch, scope: &Scope) -> BTreeSet<String> {
    let Some(answer) = fetch.answer().filter(|answer| answer.is_page()) else {
        return BTreeSet::new();
    };
    let links = answer.page().links().iter().map(|link| &*link.url);
    if links.clone().all(|url| url.query().is_none()) {
        return BTreeSet::new();
    }
    let links: Vec<&Url> = links.filter(|url| scope.contains(url)).collect();
    let mut paths_by_pair: HashMap<&str, HashSet<&str>> = HashMap::new();
    for url in &links {
        for pair in url.query().into_iter().flat_map(|query| query.split('&')) {
            paths_by_pair.entry(pair).or_default().insert(url.path());
        }
    }
    let all_paths = HashSet::<&str>::from_iter(links.iter().map(|url| url.path())).len();
    let hops = fetch.redirects.iter().chain([answer]);
    let cookies: Vec<(&str, &str)> = hops
        .flat_map(|hop| hop.headers().all("set-cookie"))
        .filter_map(|line| line.split(';').next()?.trim().split_once('='))
        .collect();
    let mut names = BTreeSet::new();
    for (pair, paths) in paths_by_pair {
        let (name, value) = pair.split_once('=').unwrap_or_default();
        // What was asked for is what the page is about, even if a cookie remembers it.
        if value.len() < MIN_SESSION_ID || fetch.url.as_str().contains(value) {
            continue;
        }
        let is_random = looks_random(value);
        let is_cookie = cookies.iter().any(|(own_name, own_value)| {
            *own_value == value && (is_random || own_name.eq_ignore_ascii_case(name))
        });
        let is_on_most_links = paths.len() >= MIN_PATHS_OF_A_SESSION && 2 * paths.len() > all_paths;
        if is_cookie || (is_random && is_on_most_links) {
            names.insert(name.to_owned());
        }
    }
    names
}
