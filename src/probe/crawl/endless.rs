//! Telling where a site makes URLs without end: calendars, facets, and links that grow with each step.
//!
//! A URL's shape only makes it a suspect, since `?sid=7` may be a story and `/2026-03-01/` a release note. So the
//! suspects of one pattern, a *space*, have a budget. Each that is asked for uses some up, and each that turns out to
//! have content of its own earns more. What a sitemap, llms.txt or the feed lists is finite, and needs no budget.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use crate::cassette::secrets::looks_random;
use crate::site::extract::template::{Parameter, template_of};
use crate::site::{Answer, PageId, path_of, segments_of};

/// Two years of months.
const BUDGET_FOR_DATES: isize = 24;
const BUDGET: isize = 5;
/// How many links a page may be from home or from a listed page before it is a suspect.
const MAX_DEPTH: u32 = 200;
const MAX_SEGMENTS: usize = 12;
/// The next month of a calendar has a new word or two.
const MIN_NEW_WORDS: usize = 5;

/// A path that ends in a year, a month or a day, or a query that names one.
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let in_path = r"(?:19|2[0-9])[0-9]{2}(?:[-/][wW]?[0-9]{1,2}){1,2}/?(?:\?|$)";
    let in_query = r"[?&](?:year|month|week|day|date|[^=&]*[-_]date)=";
    let in_calendar = r"/(?:calendars?|kalender|calendrier|calendario|agenda)/[^?]*[0-9]/?(?:\?|$)";
    Regex::new(&format!("{in_path}|{in_query}|{in_calendar}")).expect("the pattern is valid")
});

/// What makes a URL a suspect.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    /// Its path is very long or repeats itself, as when a relative link is on every page.
    GrowingPath,
    FarFromHome,
    Date,
    /// Its query has parameters that are not known to name a page.
    Query,
    /// It has a token in a folder's place. That may be a session id, under which the whole site stands again.
    Token,
}

fn signs_of(url: &Url, depth: u32) -> Vec<Sign> {
    let segments = Vec::from_iter(segments_of(url.path()));
    let repeats = |segment: &&str| {
        segment.parse::<u32>().is_err()
            && segments.iter().filter(|other| *other == segment).count() >= 3
    };
    let signs = [
        (
            Sign::GrowingPath,
            segments.len() > MAX_SEGMENTS || segments.iter().any(repeats),
        ),
        (Sign::FarFromHome, depth > MAX_DEPTH),
        (Sign::Date, DATE.is_match(path_of(url))),
        (Sign::Query, !facets_of(url).is_empty()),
        (
            Sign::Token,
            segments
                .iter()
                .rev()
                .skip(1)
                .any(|segment| is_token(segment)),
        ),
    ];
    signs
        .into_iter()
        .filter_map(|(sign, is_shown)| is_shown.then_some(sign))
        .collect()
}

pub(super) fn may_be_endless(url: &Url, depth: u32) -> bool {
    !signs_of(url, depth).is_empty()
}

/// Whether a link leads from one suspect to another of its kind. Only such links can go on without end.
pub(super) fn is_within_a_space(from: &Url, to: &Url) -> bool {
    let is_shared = |sign: &Sign| match sign {
        Sign::Query => from.path() == to.path() || facets_of(from) == facets_of(to),
        _ => true,
    };
    let signs = signs_of(to, 0);
    !signs.is_empty()
        && signs_of(from, 0)
            .iter()
            .any(|sign| signs.contains(sign) && is_shared(sign))
}

/// How the crawl came to a URL.
#[derive(Clone, Copy)]
pub(super) struct Approach {
    pub depth: u32,
    /// Every link to it [is within a space](is_within_a_space).
    pub is_within_a_space: bool,
    /// The same URL without its facets is found too.
    pub varies_a_page: bool,
}

/// A set of URLs that may have no end.
pub(super) struct Space {
    pub pattern: String,
    budget: isize,
    /// One new word or number shows a page of its own. Elsewhere it takes new prose.
    is_any_word_new: bool,
}

/// The spaces whose budgets a URL needs.
pub(super) fn spaces_of(url: &Url, base: &str, approach: Approach) -> Vec<Space> {
    let space = |pattern, budget| Space {
        pattern,
        budget,
        is_any_word_new: false,
    };
    let mut spaces = Vec::new();
    for sign in signs_of(url, approach.depth) {
        match sign {
            Sign::GrowingPath => {
                let first = url.path().split('/').nth(1).unwrap_or_default();
                spaces.push(space(format!("/{first}/**"), BUDGET));
            }
            Sign::FarFromHome => spaces.push(space(pattern_of(url), BUDGET)),
            Sign::Date if approach.is_within_a_space => {
                spaces.push(space(pattern_of(url), BUDGET_FOR_DATES))
            }
            Sign::Token if approach.is_within_a_space => {
                let blank = |segment| if is_token(segment) { "*" } else { segment };
                spaces.push(space(
                    Vec::from_iter(url.path().split('/').map(blank)).join("/"),
                    1,
                ));
            }
            Sign::Query => {
                let facets = facets_of(url);
                if approach.varies_a_page {
                    let pattern =
                        format!("{} with {}", template_of(url, base), facets.join(" and "));
                    spaces.push(Space {
                        is_any_word_new: true,
                        ..space(pattern, BUDGET)
                    });
                }
                // Filters combine without end, and each combination shows its own count of results.
                if approach.is_within_a_space && facets.len() > 1 {
                    spaces.push(space(
                        format!("{} with several filters", url.path()),
                        BUDGET,
                    ));
                } else if approach.is_within_a_space {
                    spaces.push(Space {
                        is_any_word_new: true,
                        ..space(format!("{}?{}=*", url.path(), facets[0]), BUDGET)
                    });
                }
            }
            Sign::Date | Sign::Token => {}
        }
    }
    spaces
}

/// What a suspect turned out to hold.
pub(super) struct Content {
    /// Its title, and the words and numbers of its text. Empty if its canonical link disowns its facets.
    words: HashSet<String>,
    /// It links to a page that is new and no suspect, as the second page of a list does.
    leads_further: bool,
}

impl Content {
    pub fn of(answer: &Answer, new_links: &[Url], depth: u32) -> Self {
        let page = answer.page();
        let canonical = answer.related("canonical", None);
        let is_disowned = canonical
            .iter()
            .any(|(url, _)| facets_of(url).len() < facets_of(answer.url()).len());
        let words = page
            .text()
            .split(|c: char| !c.is_alphanumeric())
            .map(str::to_owned);
        let words = words.chain(page.title().map(|title| title.text().to_string()));
        Self {
            words: words.filter(|_| !is_disowned).collect(),
            leads_further: new_links.iter().any(|url| !may_be_endless(url, depth)),
        }
    }
}

/// What is left of each space's budget, by its pattern.
#[derive(Default)]
pub(super) struct Budgets {
    accounts: BTreeMap<String, Account>,
    /// The pages that have used a budget, and are yet to be answered.
    unsettled: HashMap<PageId, Vec<Space>>,
}

struct Account {
    left: isize,
    /// The words of the space's pages so far.
    words: HashSet<String>,
}

impl Budgets {
    pub fn is_used_up(&self, pattern: &str) -> bool {
        self.accounts
            .get(pattern)
            .is_some_and(|account| account.left <= 0)
    }

    pub fn spend(&mut self, id: &PageId, spaces: Vec<Space>) {
        for space in &spaces {
            let account = self
                .accounts
                .entry(space.pattern.clone())
                .or_insert(Account {
                    left: space.budget,
                    words: HashSet::new(),
                });
            account.left -= 1;
        }
        self.unsettled.insert(id.clone(), spaces);
    }

    /// A page of its own pays for itself and one more. One that isn't served pays for itself, as it leads nowhere.
    pub fn settle(&mut self, id: &PageId, content: Option<&Content>) {
        for space in self.unsettled.remove(id).unwrap_or_default() {
            let Some(account) = self.accounts.get_mut(&space.pattern) else {
                continue;
            };
            let Some(content) = content else {
                account.left += 1;
                continue;
            };
            let new: Vec<String> = content.words.difference(&account.words).cloned().collect();
            let prose = new
                .iter()
                .filter(|word| word.chars().all(char::is_alphabetic));
            let has_own_text =
                (space.is_any_word_new && !new.is_empty()) || prose.count() >= MIN_NEW_WORDS;
            if has_own_text || content.leads_further {
                account.left += 2;
            }
            account.words.extend(new);
        }
    }
}

/// The names of the parameters that may only filter or sort a page, in order.
fn facets_of(url: &Url) -> Vec<String> {
    let facets = url
        .query_pairs()
        .filter(|(name, value)| Parameter::of(name, value) == Parameter::Facet);
    let mut names: Vec<String> = facets.map(|(name, _)| name.into_owned()).collect();
    names.sort();
    names
}

fn is_token(segment: &str) -> bool {
    looks_random(segment) && segment.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// The URL with its numbers and the values in its query blanked.
fn pattern_of(url: &Url) -> String {
    let blank = |segment| {
        if str::contains(segment, |c: char| c.is_ascii_digit()) {
            "*"
        } else {
            segment
        }
    };
    let path = url
        .path()
        .split('/')
        .map(blank)
        .collect::<Vec<_>>()
        .join("/");
    let names: BTreeSet<String> = url
        .query_pairs()
        .map(|(name, _)| format!("{name}=*"))
        .collect();
    if names.is_empty() {
        path
    } else {
        format!("{path}?{}", Vec::from_iter(names).join("&"))
    }
}
