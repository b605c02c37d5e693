//! Whether a recording shows the site, and so can guard it.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;

use url::Url;

use crate::cassette::{Agent, Cassette, Environment, Key};
use crate::formats::host::is_same_site;
use crate::formats::prose::count;
use crate::probe::crawl::{ROBOTS_TOKEN, sampled_pages};
use crate::score::replay;
use crate::site::extract::words::Topic;
use crate::site::{Answer, PageId, Parsed, Site, path_of};

/// Fewer failing links than this are faults of the site, and no sign that it can't be seen.
const MIN_FAILING_LINKS: usize = 3;
const MAX_REDIRECTS: usize = 10;

/// Why a recording doesn't show the site. Each holds the evidence, in words.
pub(crate) enum Unhealthy {
    Outage(String),
    SignIn(String),
    WrongBasePath(String),
    ClosedByRobots(String),
}

impl fmt::Display for Unhealthy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Outage(evidence) => write!(
                f,
                "the site had an outage ({evidence}); record again when it is up"
            ),
            Self::SignIn(evidence) => write!(
                f,
                "the site is behind a sign-in ({evidence}); give credentials with -H, or --exclude the private pages"
            ),
            Self::ClosedByRobots(evidence) => write!(
                f,
                "robots.txt closes the site to the crawl ({evidence}); if the site is yours, say so with --as and its public URL, or give credentials with -H"
            ),
            Self::WrongBasePath(evidence) => write!(
                f,
                "the site's base path is wrong ({evidence}); give --as the URL that it is published at, with its path"
            ),
        }
    }
}

impl Unhealthy {
    /// For a cassette that is not replayed yet.
    pub fn of(cassette: &Cassette) -> Option<Self> {
        Self::find(cassette, &replay(cassette, &Parsed::default()))
    }

    /// `site` is what the cassette replays as.
    pub fn find(cassette: &Cassette, site: &Site) -> Option<Self> {
        if let Some(evidence) = sign_in_at_home(site) {
            return Some(Self::SignIn(evidence));
        }
        let home = match site.home() {
            Ok(home) => home,
            Err(unavailable) => return Some(Self::Outage(unavailable.message)),
        };
        if let Some(evidence) = stopped_answering(cassette, site) {
            return Some(Self::Outage(evidence));
        }
        let links = HomeLinks::of(cassette, site, home);
        (links.mostly(Fate::Down, "fail").map(Self::Outage))
            .or_else(|| links.mostly(Fate::SignIn, "ask for one").map(Self::SignIn))
            .or_else(|| links.wrong_base_path().map(Self::WrongBasePath))
            .or_else(|| closed_by_robots(cassette, site).map(Self::ClosedByRobots))
    }
}

/// Many sites close a section on purpose, so it takes nine pages in ten. The rubrics' sample is recorded in any case.
fn closed_by_robots(cassette: &Cassette, site: &Site) -> Option<String> {
    let crawl = cassette.meta.crawl.as_ref()?;
    let sample = HashSet::<PageId>::from_iter(
        sampled_pages(site)
            .iter()
            .map(|url| site.scope.page_id(url)),
    );
    let crawled = crawl
        .pages
        .iter()
        .filter(|url| !sample.contains(&PageId::of(url)));
    let open = crawled.count() + crawl.unrecorded.len();
    let closed = crawl.closed_by_robots;
    let is_home_closed = site.robots_rules().map_or(true, |file| {
        file.is_some_and(|file| {
            file.robots()
                .blocking_rule(&[ROBOTS_TOKEN], path_of(&site.scope.home))
                .is_some()
        })
    });
    let open = if is_home_closed {
        open
    } else {
        open + sample.len()
    };
    (closed > 9 * open).then(|| format!("{} may not be asked for", count(closed, "page")))
}

fn sign_in_at_home(site: &Site) -> Option<String> {
    let start = &site.home.url;
    let end = site.home.final_url();
    let answer = site.home.answer();
    if answer.is_some_and(|answer| answer.status() == 401) {
        return Some(format!("{} answers 401", path_of(start)));
    }
    // A public home page may have a password field too, but a made-up path doesn't get that page.
    let asks_password =
        |answer: &Answer| answer.is_page() && answer.page().password_field().is_some();
    let is_form = answer.is_some_and(asks_password);
    let is_everywhere = is_form && site.server.made_up_page.ok(&[]).is_ok_and(asks_password);
    if leads_to_sign_in(start, end) || (is_form && !is_same_site(start, end)) {
        return Some(format!("{} redirects to {}", path_of(start), end.path()));
    }
    is_everywhere.then(|| "every path asks for a password".to_owned())
}

fn leads_to_sign_in(start: &Url, end: &Url) -> bool {
    Topic::SignIn.is_in(end.path()) && !Topic::SignIn.is_in(start.path())
}

/// Requests that failed while home did too, or that the time ran out for.
fn stopped_answering(cassette: &Cassette, site: &Site) -> Option<String> {
    let unanswered: Vec<&Url> = (cassette.exchanges.values())
        .filter(|exchange| exchange.retry.is_some() && exchange.is_unanswered())
        .map(|exchange| &exchange.key.url)
        .filter(|url| site.scope.contains(url))
        .collect();
    let first = unanswered.first()?;
    Some(format!(
        "the answers to {} never came, such as {}",
        count(unanswered.len(), "request"),
        path_of(first)
    ))
}

/// How a request for a page ended, after its redirects.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Served,
    Dead,
    Down,
    SignIn,
    /// It was not asked for, or says nothing about the site.
    Unknown,
}

impl Fate {
    fn of(cassette: &Cassette, start: &Url) -> Self {
        let mut url = start.clone();
        for _ in 0..MAX_REDIRECTS {
            if leads_to_sign_in(start, &url) {
                return Self::SignIn;
            }
            let key = Key::get(Agent::Browser, url.clone());
            let Some(exchange) = cassette.exchanges.get(&key) else {
                break;
            };
            if exchange.is_lasting_failure() {
                return Self::Down;
            }
            let Some(response) = exchange.response() else {
                break;
            };
            match (response.redirect(&url), response.status) {
                (Some(next), _) => url = next,
                (None, 200) => return Self::Served,
                (None, 401) => return Self::SignIn,
                (None, 404 | 410) => return Self::Dead,
                (None, _) => break,
            }
        }
        Self::Unknown
    }
}

/// The other pages of the site that home links to.
struct HomeLinks<'a> {
    cassette: &'a Cassette,
    site: &'a Site,
    fates: BTreeMap<Url, Fate>,
}

impl<'a> HomeLinks<'a> {
    fn of(cassette: &'a Cassette, site: &'a Site, home: &Answer) -> Self {
        let scope = &site.scope;
        let urls = (home.page().links().iter())
            .map(|link| scope.normalize(Url::clone(&link.url)))
            .filter(|url| scope.contains(url) && !scope.is_home(url));
        let with_fate = |url| {
            let fate = Fate::of(cassette, &url);
            (url, fate)
        };
        Self {
            cassette,
            site,
            fates: urls.map(with_fate).collect(),
        }
    }

    fn with(&self, fate: Fate) -> Vec<&Url> {
        let links = self.fates.iter().filter(|(_, own)| **own == fate);
        links.map(|(url, _)| url).collect()
    }

    fn is_most(&self, links: usize) -> bool {
        2 * links > self.fates.len() - self.with(Fate::Unknown).len()
    }

    fn mostly(&self, fate: Fate, what_they_do: &str) -> Option<String> {
        let links = self.with(fate);
        (links.len() >= MIN_FAILING_LINKS && self.is_most(links.len())).then(|| {
            let example = path_of(links[0]);
            format!("most pages that home links to {what_they_do}, such as {example}")
        })
    }

    fn wrong_base_path(&self) -> Option<String> {
        self.has_extra_prefix().or_else(|| self.lacks_base_path())
    }

    /// The part of a URL's path below the site's base, if it is there.
    fn below_base<'u>(&self, url: &'u Url) -> Option<&'u str> {
        let base = self.cassette.meta.options.url.path().trim_end_matches('/');
        url.path().strip_prefix(base)?.strip_prefix('/')
    }

    fn is_served_below_base(&self, path: &str) -> bool {
        let base = self.cassette.meta.options.url.path().trim_end_matches('/');
        let url = self.site.scope.at(&format!("{base}/{path}"));
        Fate::of(self.cassette, &url) == Fate::Served
    }

    /// The site was built for `/repo/`, and stands at `/`: most links are dead under one folder, and either their
    /// pages are there without it, or no link works at all.
    fn has_extra_prefix(&self) -> Option<String> {
        let mut by_folder: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for url in self.with(Fate::Dead) {
            if let Some((folder, rest)) = self.below_base(url).and_then(|path| path.split_once('/'))
            {
                by_folder.entry(folder).or_default().insert(rest);
            }
        }
        let (folder, dead) = by_folder.iter().max_by_key(|(_, dead)| dead.len())?;
        // Without its folder `/repo/` names home, but so does any dead link of one segment.
        let is_elsewhere = |rest: &&str| {
            let tails = rest.match_indices('/').map(|(at, _)| &rest[at + 1..]);
            (tails.chain([*rest])).any(|tail| !tail.is_empty() && self.is_served_below_base(tail))
        };
        let is_enough = dead.len() >= MIN_FAILING_LINKS || (dead.len() > 1 && dead.contains(""));
        let is_all_dead = is_enough && self.with(Fate::Served).is_empty();
        (self.is_most(dead.len()) && (is_all_dead || dead.iter().any(is_elsewhere)))
            .then(|| format!("most of home's links are dead, and start with /{folder}/"))
    }

    /// The folder was built for `/`, and stands at `/repo/`: most links lead out of it, to pages that are in it.
    fn lacks_base_path(&self) -> Option<String> {
        let options = &self.cassette.meta.options;
        let is_misplaced = |url: &&Url| {
            self.below_base(url).is_none()
                && url.path() != "/"
                && self.is_served_below_base(&url.path()[1..])
        };
        let misplaced = self.fates.keys().filter(is_misplaced).count();
        (options.environment == Environment::Folder && 2 * misplaced > self.fates.len())
            .then(|| format!("most of home's links leave {}", options.url.path()))
    }
}
