//! Telling where a site makes URLs without end: calendars, facets, and links that grow with each step.
//!
//! Only links are held to this. What a sitemap, llms.txt or the feed lists is finite.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use crate::cassette::secrets::looks_random;
use crate::site::extract::template::Parameter;

/// Two years of months.
const MAX_DATES: usize = 24;
const MAX_VARIANTS_OF_A_PAGE: usize = 5;
const MAX_VARIANTS_OF_A_TEMPLATE: usize = 50;
/// How many links a page may be from home or from a listed page.
const MAX_DEPTH: u32 = 200;
const MAX_SEGMENTS: usize = 12;

/// A path that ends in a year, a month or a day, or a query that names one.
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let in_path = r"(?:19|2[0-9])[0-9]{2}(?:[-/][wW]?[0-9]{1,2}){1,2}/?(?:\?|$)";
    let in_query = r"[?&](?:year|month|week|day|date|[^=&]*[-_]date)=";
    let in_calendar = r"/(?:calendars?|kalender|calendrier|calendario|agenda)/[^?]*[0-9]/?(?:\?|$)";
    Regex::new(&format!("{in_path}|{in_query}|{in_calendar}")).expect("the pattern is valid")
});

#[derive(Default)]
pub(super) struct EndlessSpaces {
    /// How many pages each space has been given, by its pattern.
    admitted: HashMap<String, usize>,
    cut: BTreeSet<String>,
}

/// A set of URLs that may have no end, and how many of them are enough.
struct Space {
    pattern: String,
    enough: usize,
}

impl EndlessSpaces {
    /// Whether a page that a link leads to is worth counting as one.
    pub fn admit(&mut self, url: &Url, template: &str, depth: u32) -> bool {
        let spaces = spaces_of(url, template, depth);
        let is_full =
            |space: &&Space| self.admitted.get(&space.pattern).unwrap_or(&0) >= &space.enough;
        if let Some(full) = spaces.iter().find(is_full) {
            self.cut.insert(full.pattern.clone());
            return false;
        }
        for space in spaces {
            *self.admitted.entry(space.pattern).or_default() += 1;
        }
        true
    }

    /// The patterns of the spaces that had more pages than were admitted.
    pub fn into_cut(self) -> Vec<String> {
        self.cut.into_iter().collect()
    }
}

fn spaces_of(url: &Url, template: &str, depth: u32) -> Vec<Space> {
    let space = |pattern, enough| Space { pattern, enough };
    let segments: Vec<&str> = url
        .path()
        .split('/')
        .filter(|segment| !segment.is_empty())
        .collect();
    let repeats = |segment: &&str| {
        segment.parse::<u32>().is_err()
            && segments.iter().filter(|other| *other == segment).count() >= 3
    };
    if segments.len() > MAX_SEGMENTS || segments.iter().any(repeats) {
        return vec![space(format!("/{}/**", segments[0]), 0)];
    }
    if depth > MAX_DEPTH {
        return vec![space(pattern_of(url), 0)];
    }
    let mut spaces = Vec::new();
    if DATE.is_match(crate::site::path_of(url)) {
        spaces.push(space(pattern_of(url), MAX_DATES));
    }
    if url
        .query_pairs()
        .any(|(name, value)| Parameter::of(&name, &value) == Parameter::Facet)
    {
        spaces.push(space(without_facets(url), MAX_VARIANTS_OF_A_PAGE));
        spaces.push(space(
            format!("{template} with a query"),
            MAX_VARIANTS_OF_A_TEMPLATE,
        ));
    }
    // A token in a folder's place is a session id, under which the whole site stands again.
    if segments
        .iter()
        .rev()
        .skip(1)
        .any(|segment| is_token(segment))
    {
        let blanked: Vec<&str> = segments
            .iter()
            .map(|segment| if is_token(segment) { "*" } else { segment })
            .collect();
        spaces.push(space(format!("/{}", blanked.join("/")), 1));
    }
    spaces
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

/// The page that a facet varies, and a star for the facets.
fn without_facets(url: &Url) -> String {
    let kept = url.query_pairs().filter(|(name, value)| {
        matches!(
            Parameter::of(name, value),
            Parameter::Route | Parameter::Identity
        )
    });
    let kept: BTreeSet<String> = kept
        .map(|(name, value)| format!("{name}={value}&"))
        .collect();
    format!("{}?{}*", url.path(), String::from_iter(kept))
}
