//! The recorded pages on a report's page: templates that open onto them, and a script that finds and sorts them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sha2::{Digest, Sha256};

use super::Tone;
use super::pages::{self, PagesView, Spot};
use crate::report::{State, TemplateReport};

/// It reads the pages from the templates' lists, so the file holds each path once.
pub(super) const SCRIPT: &str = include_str!("../../templates/score/page_table.js");
/// So many paths can be taken in at a glance. A site with no more needs no search, and so no script.
pub(super) const PATHS_SHOWN: usize = 10;
/// Only so many templates, the worst, quote their evidence. It bounds the page's size.
const TEMPLATES_WITH_EVIDENCE: usize = 100;

/// A template, which opens onto its pages.
pub(super) struct TemplateRow<'a> {
    pub template: &'a TemplateReport,
    /// Those with the most faults come first.
    pub groups: Vec<PageGroup>,
    pub spots: Vec<&'a Spot<'a>>,
}

/// The pages of a template that have the same faults. Listing them together keeps a large site's page small.
pub(super) struct PageGroup {
    pub faults: Vec<(&'static str, PageMark)>,
    pub paths: Vec<String>,
}

/// How one page falls short of one check, from the least to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum PageMark {
    Accepted,
    Partial,
    Fail,
}

impl PageMark {
    pub fn tone(self) -> Tone {
        match self {
            Self::Accepted => Tone::Quiet,
            Self::Partial => Tone::Fair,
            Self::Fail => Tone::Bad,
        }
    }
}

/// The page's policy lets the one script with this hash run.
pub(super) fn script_hash() -> String {
    BASE64_STANDARD.encode(Sha256::digest(SCRIPT))
}

impl TemplateRow<'_> {
    fn faulty_pages(&self) -> usize {
        let faulty = self.groups.iter().filter(|group| group.has_open_faults());
        faulty.map(|group| group.paths.len()).sum()
    }

    fn worst(&self) -> Option<PageMark> {
        self.groups.iter().filter_map(PageGroup::worst).max()
    }

    pub fn badge(&self) -> (String, Tone) {
        match self.worst() {
            Some(PageMark::Accepted) => ("Faults accepted".to_owned(), Tone::Quiet),
            Some(mark) => (format!("{} with faults", self.faulty_pages()), mark.tone()),
            None if self.groups.is_empty() => ("Not recorded".to_owned(), Tone::Quiet),
            None => ("No faults".to_owned(), Tone::Good),
        }
    }
}

impl PageGroup {
    fn worst(&self) -> Option<PageMark> {
        self.faults.iter().map(|(_, mark)| *mark).max()
    }

    pub fn has_open_faults(&self) -> bool {
        self.worst() > Some(PageMark::Accepted)
    }

    /// The paths that are shown at once, and the rest.
    pub fn split_paths(&self) -> (&[String], &[String]) {
        self.paths.split_at(self.paths.len().min(PATHS_SHOWN))
    }
}

/// The site checks and rules that each URL falls short of.
fn faults_by_url<'a>(view: &PagesView<'a>) -> HashMap<&'a str, Vec<(&'static str, PageMark)>> {
    let mut faults: HashMap<&str, Vec<_>> = HashMap::new();
    for spot in view.faults.iter().flat_map(|fault| &fault.spots) {
        for url in &spot.row.faulty_urls {
            let mark = match spot.row.result {
                _ if spot.accepts(url) => PageMark::Accepted,
                State::Partial => PageMark::Partial,
                _ => PageMark::Fail,
            };
            faults.entry(url).or_default().push((spot.row.id, mark));
        }
    }
    faults
}

/// The templates, with the worst first.
pub(super) fn template_rows<'a>(view: &'a PagesView<'a>) -> Vec<TemplateRow<'a>> {
    let mut faults = faults_by_url(view);
    let mut paths: HashMap<&str, BTreeMap<_, Vec<String>>> = HashMap::new();
    for page in &view.site.pages {
        let of_template = paths.entry(&page.template).or_default();
        let own = faults.remove(page.url.as_str()).unwrap_or_default();
        of_template
            .entry(own)
            .or_default()
            .push(pages::path(&page.url));
    }
    let row = |template: &'a TemplateReport| {
        let alike = paths.remove(template.id.as_str()).unwrap_or_default();
        let mut groups: Vec<PageGroup> = (alike.into_iter())
            .map(|(faults, paths)| PageGroup { faults, paths })
            .collect();
        groups.sort_by_key(|group| Reverse((group.worst(), group.faults.len())));
        TemplateRow {
            template,
            groups,
            spots: Vec::new(),
        }
    };
    let mut rows: Vec<TemplateRow<'a>> = view.site.templates.iter().map(row).collect();
    rows.sort_by_cached_key(|row| Reverse((row.worst(), row.faulty_pages())));
    for row in rows.iter_mut().take(TEMPLATES_WITH_EVIDENCE) {
        let spots = view.faults.iter().flat_map(|fault| &fault.spots);
        row.spots = spots
            .filter(|spot| spot.row.template.as_ref() == Some(&row.template.id))
            .collect();
    }
    rows
}
