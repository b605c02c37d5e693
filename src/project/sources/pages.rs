//! Which pages a file makes: those that show its sentences, or that have its name.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use aho_corasick::AhoCorasick;
use percent_encoding::percent_decode_str;
use url::Url;

use super::changes::ChangedFile;
use super::words;
use crate::Cassette;
use crate::cassette::{Agent, Exchange};

/// A run of plain words this long, in bytes, reaches the page as it was written, and is seldom in two files.
const MIN_PHRASE: usize = 24;
const PHRASES_PER_FILE: usize = 12;
/// A text on more pages than this is a template's or a menu's.
const MAX_OWN_PAGES: usize = 3;
/// A file with such a name stands for its folder.
const INDEX_NAMES: [&str; 3] = ["index", "readme", "page"];
const DOCUMENTS: [&str; 8] = [
    "md", "mdx", "markdown", "rst", "adoc", "qmd", "rmd", "ipynb",
];
const STYLESHEETS: [&str; 4] = ["css", "scss", "sass", "less"];

/// The numbers of the phrases that each page shows, by whether it is HTML and by its name.
type PhrasesByPage = BTreeMap<(bool, String), HashSet<usize>>;

/// What a changed file is to the site. A page is named by [`page_of`].
pub(super) enum Role {
    /// It is the source of the `own` pages. Others, such as a page for printing, may show a copy.
    Page {
        own: BTreeSet<String>,
        shown_on: BTreeSet<String>,
    },
    /// A template, a setting or code, which may change any page. It has the name or the text of these.
    Shared(BTreeSet<String>),
    /// An image or a stylesheet, which matters only where a fault names it.
    Asset,
    /// A document that no page shows, such as the repository's README.
    Unpublished,
}

impl Role {
    pub fn makes(&self, page: &str) -> bool {
        matches!(self, Self::Page { own: pages, .. } | Self::Shared(pages) if pages.contains(page))
    }
}

/// A URL's path, the same for a page and for its twin: `/docs/a/`, `/docs/a.html` and `/docs/a/index.md` are `/docs/a`.
pub(super) fn page_of(url: &str) -> String {
    let url = Url::parse(url);
    let path = percent_decode_str(url.as_ref().map_or("", Url::path)).decode_utf8_lossy();
    let endings = [".md", ".html", ".htm", "/index", "/"];
    endings
        .iter()
        .fold(&*path, |path, ending| {
            path.strip_suffix(ending).unwrap_or(path)
        })
        .to_owned()
}

pub(super) fn roles(files: &[ChangedFile], cassettes: [&Cassette; 2]) -> Vec<Role> {
    let served: Vec<&Exchange> = cassettes
        .iter()
        .flat_map(|cassette| served(cassette))
        .collect();
    let pages: BTreeSet<String> = served
        .iter()
        .map(|exchange| page_of(exchange.key.url.as_str()))
        .collect();
    let mut by_last_word: HashMap<String, Vec<&String>> = HashMap::new();
    for page in &pages {
        by_last_word
            .entry(words::in_order(page).last().unwrap_or_default())
            .or_default()
            .push(page);
    }
    let phrases: Vec<Vec<&str>> = files.iter().map(phrases_of).collect();
    let showing = pages_showing(&phrases, &served);
    let role = |((file, phrases), showing): ((&ChangedFile, &Vec<&str>), BTreeSet<String>)| {
        let named: BTreeSet<String> = [&file.path, &file.old_path]
            .iter()
            .flat_map(|path| named_by(path, &by_last_word))
            .collect();
        let is_document = DOCUMENTS.contains(&&*file.extension().to_lowercase());
        let both: BTreeSet<String> = &named & &showing;
        let is_binary = [&file.old, &file.new]
            .into_iter()
            .flatten()
            .all(String::is_empty);
        // It may be a table of contents, which decides what is built.
        let loses_link = file.new.is_some()
            && file
                .lines
                .iter()
                .any(|line| !line.is_added && line.text.contains("]("));
        let is_own_text = (1..=MAX_OWN_PAGES).contains(&showing.len());
        if (is_binary && !file.extension().is_empty() && !file.path.contains("lock"))
            || STYLESHEETS.contains(&file.extension())
        {
            Role::Asset
        } else if !both.is_empty() {
            Role::Page {
                own: both,
                shown_on: showing,
            }
        } else if is_document && is_own_text && !loses_link {
            Role::Page {
                own: showing.clone(),
                shown_on: showing,
            }
        } else if is_document && showing.is_empty() && !phrases.is_empty() && named.is_empty() {
            Role::Unpublished
        } else if is_document && phrases.is_empty() && !named.is_empty() {
            Role::Page {
                own: named,
                shown_on: showing,
            }
        } else if is_own_text {
            Role::Shared(&named | &showing)
        } else {
            Role::Shared(named)
        }
    };
    files.iter().zip(&phrases).zip(showing).map(role).collect()
}

fn served(cassette: &Cassette) -> impl Iterator<Item = &Exchange> {
    let is_served = |exchange: &&Exchange| {
        matches!(exchange.key.agent, Agent::Browser | Agent::Scanner)
            && exchange.response().is_some_and(|own| own.status == 200)
    };
    cassette
        .exchanges
        .values()
        .map(AsRef::as_ref)
        .filter(is_served)
}

/// Some runs of plain words, from all through the file.
fn phrases_of(file: &ChangedFile) -> Vec<&str> {
    let mut phrases = Vec::new();
    for text in [&file.old, &file.new].into_iter().flatten() {
        let runs = text
            .split(|c: char| !c.is_alphanumeric() && c != ' ')
            .map(str::trim);
        let long: Vec<&str> = runs
            .filter(|run| run.len() >= MIN_PHRASE && !run.contains("  "))
            .collect();
        phrases.extend(
            long.iter()
                .step_by(long.len().div_ceil(PHRASES_PER_FILE).max(1)),
        );
    }
    phrases.sort_unstable();
    phrases.dedup();
    phrases
}

/// For each file, the pages that show most of its phrases. Text files, such as llms-full.txt, count only if no page does.
fn pages_showing(phrases: &[Vec<&str>], served: &[&Exchange]) -> Vec<BTreeSet<String>> {
    let owners: Vec<usize> = phrases
        .iter()
        .enumerate()
        .flat_map(|(file, own)| vec![file; own.len()])
        .collect();
    let mut found: Vec<PhrasesByPage> = vec![BTreeMap::new(); phrases.len()];
    if let Some(finder) = AhoCorasick::new(phrases.iter().flatten())
        .ok()
        .filter(|_| !owners.is_empty())
    {
        let mut searched = HashSet::new();
        for (exchange, response) in served
            .iter()
            .filter_map(|exchange| Some((exchange, exchange.response()?)))
        {
            if !searched.insert((exchange.key.url.path(), response.body.sha256())) {
                continue;
            }
            let is_html = response
                .headers
                .get("content-type")
                .is_some_and(|own| own.contains("html"));
            let page = page_of(exchange.key.url.as_str());
            for hit in finder.find_overlapping_iter(&*response.body.read()) {
                let phrase = hit.pattern().as_usize();
                found[owners[phrase]]
                    .entry((is_html, page.clone()))
                    .or_default()
                    .insert(phrase);
            }
        }
    }
    let best = |(mut pages, own): (PhrasesByPage, &Vec<&str>)| {
        // Any file may share a phrase with the site, such as its name.
        pages.retain(|_, shown| 3 * shown.len() >= own.len());
        let most = pages
            .iter()
            .map(|((is_html, _), shown)| (*is_html, shown.len()))
            .max();
        let is_best = |((is_html, _), shown): &((bool, String), HashSet<usize>)| {
            Some((*is_html, shown.len())) == most
        };
        pages
            .into_iter()
            .filter(is_best)
            .map(|((_, page), _)| page)
            .collect()
    };
    found.into_iter().zip(phrases).map(best).collect()
}

/// The words of a file's name that a URL would end with. A date or a number may stand before them.
pub(super) fn name_of(path: &str) -> Vec<String> {
    let mut segments = path.rsplit('/');
    let file = segments.next().unwrap_or_default();
    let stem: Vec<String> =
        words::in_order(file.rsplit_once('.').map_or(file, |(stem, _)| stem)).collect();
    match &stem[..] {
        [only] if INDEX_NAMES.contains(&only.as_str()) => {
            words::in_order(segments.next().unwrap_or_default()).collect()
        }
        _ => stem,
    }
}

/// Whether a file has a page's name, or a file's such as `/robots.txt`.
pub(super) fn has_name_of(path: &str, page: &str) -> bool {
    let last = page.rsplit('/').next().unwrap_or_default();
    let own: Vec<String> = words::in_order(last).collect();
    let name = name_of(path);
    let is_numbered = |before: &[String]| {
        before
            .iter()
            .all(|word| word.chars().all(|c| c.is_ascii_digit()))
    };
    !own.is_empty()
        && (name.strip_suffix(&own[..]).is_some_and(is_numbered)
            || path.rsplit('/').next() == Some(last))
}

/// Of the pages with the file's name, those with the fewest other words, which tells locales and versions apart.
fn named_by(path: &str, by_last_word: &HashMap<String, Vec<&String>>) -> Vec<String> {
    let last_words = [name_of(path).pop(), words::in_order(path).last()];
    let candidates = last_words
        .iter()
        .flatten()
        .filter_map(|word| by_last_word.get(word))
        .flatten();
    let named: Vec<&String> = candidates
        .copied()
        .filter(|page| has_name_of(path, page))
        .collect();
    let own = words::of(path);
    let fit = |page: &String| {
        let words = words::of(page);
        (
            words.intersection(&own).count(),
            std::cmp::Reverse(words.len()),
        )
    };
    let best = named.iter().map(|page| fit(page)).max();
    named
        .into_iter()
        .filter(|page| Some(fit(page)) == best)
        .cloned()
        .collect()
}
