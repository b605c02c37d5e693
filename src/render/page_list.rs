//! The recorded pages on a report's page, by section. Each opens onto its own faults and its reading.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::pages::PagesView;
use super::{Tone, words};
use crate::formats::shorten;
use crate::report::{CheckId, FaultItem, Length, PageFinding, PageReport, Source, State};
use crate::site::Parsed;

/// It finds and sorts the pages that the lists hold.
pub(super) const SCRIPT: &str = include_str!("../../templates/score/page_list.js");

/// These bound the size of the file. Each is shared among all the site's pages.
const READING_CHARS: usize = 1_500_000;
const QUOTATIONS: usize = 10_000;
/// A reading that is cut shorter than this says too little.
const LEAST_READING_CHARS: usize = 500;

pub(super) struct SectionRow {
    pub name: String,
    /// The worst come first.
    pub pages: Vec<PageRow>,
}

pub(super) struct PageRow {
    pub path: String,
    pub faults: Vec<PageFault>,
    /// Of its whole reading. A page that is not served has none.
    pub length: Option<Length>,
    /// Its reading, or its start.
    pub reading: Option<String>,
}

pub(super) struct PageFault {
    pub id: CheckId,
    /// Its check's place among the report's faults.
    pub number: usize,
    pub mark: PageMark,
    pub evidence: Option<String>,
    /// Where it is, if it has no items.
    pub source: Option<Source>,
    pub items: Vec<FaultItem>,
    pub items_left_out: usize,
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

impl SectionRow {
    fn faulty_pages(&self) -> usize {
        self.pages
            .iter()
            .filter(|page| page.has_open_faults())
            .count()
    }

    pub fn badge(&self) -> (String, Tone) {
        match self.pages[0].worst() {
            Some(PageMark::Accepted) => ("Faults accepted".to_owned(), Tone::Quiet),
            Some(mark) => (format!("{} with faults", self.faulty_pages()), mark.tone()),
            None => ("No faults".to_owned(), Tone::Good),
        }
    }
}

impl PageRow {
    /// `quotations` is for each of its faults, and `reading_chars` for its reading.
    fn of(
        page: &PageReport,
        faults: Vec<(PageFault, Option<&PageFinding>)>,
        quotations: usize,
        reading_chars: usize,
    ) -> Self {
        let parsed = Parsed::default();
        let quote = |(mut fault, finding): (PageFault, Option<&PageFinding>)| {
            if let Some(PageFinding(finding)) = finding {
                fault.evidence = Some(words::sentence(&shorten(finding.evidence(), 400)));
                fault.items = finding.items(quotations, &parsed);
                fault.items_left_out = finding.item_count() - fault.items.len();
                if finding.item_count() == 0 && quotations > 0 {
                    fault.source = finding
                        .source(&parsed)
                        .filter(|source| source.excerpt.is_some());
                }
            }
            fault
        };
        let answer = page
            .response
            .as_ref()
            .and_then(|response| parsed.answer(response));
        let reading = answer.map(|answer| answer.reading().to_markdown());
        Self {
            path: words::path(&page.url),
            faults: faults.into_iter().map(quote).collect(),
            length: reading.as_deref().map(Length::of),
            reading: (reading.filter(|_| reading_chars >= LEAST_READING_CHARS))
                .map(|text| shorten(&text, reading_chars)),
        }
    }

    fn worst(&self) -> Option<PageMark> {
        self.faults.iter().map(|fault| fault.mark).max()
    }

    pub fn has_open_faults(&self) -> bool {
        self.worst() > Some(PageMark::Accepted)
    }
}

/// The site checks and rules that each URL falls short of, not yet quoted.
fn faults_by_url<'a>(
    view: &PagesView<'a>,
) -> HashMap<&'a str, Vec<(PageFault, Option<&'a PageFinding>)>> {
    let mut faults: HashMap<&str, Vec<_>> = HashMap::new();
    let mut quoted = 0;
    for (number, check) in view.faults.iter().enumerate() {
        for row in &check.rows {
            for (place, url) in row.faulty_urls.iter().enumerate() {
                let mark = match row.result {
                    _ if view.accepted.reason(&row.id, &[url]).is_some() => PageMark::Accepted,
                    State::Partial => PageMark::Partial,
                    _ => PageMark::Fail,
                };
                let fault = PageFault {
                    id: row.id.clone(),
                    number,
                    mark,
                    evidence: None,
                    source: None,
                    items: Vec::new(),
                    items_left_out: 0,
                };
                quoted += 1;
                let finding = row.findings.get(place).filter(|_| quoted <= QUOTATIONS);
                faults.entry(url).or_default().push((fault, finding));
            }
        }
    }
    faults
}

/// The sections, with the worst first.
pub(super) fn section_rows(view: &PagesView<'_>) -> Vec<SectionRow> {
    let pages = &view.site.pages;
    let mut faults = faults_by_url(view);
    let quotations = QUOTATIONS / faults.values().map(Vec::len).sum::<usize>().max(1);
    let reading_chars = READING_CHARS / pages.len().max(1);
    let own_faults: Vec<_> = pages
        .iter()
        .map(|page| faults.remove(&*page.url).unwrap_or_default())
        .collect();
    let rows: Vec<PageRow> = (pages.par_iter().zip(own_faults))
        .map(|(page, faults)| PageRow::of(page, faults, quotations, reading_chars))
        .collect();
    let mut sections: BTreeMap<String, Vec<PageRow>> = BTreeMap::new();
    for (page, row) in pages.iter().zip(rows) {
        sections
            .entry(view.sections.name(&page.url))
            .or_default()
            .push(row);
    }
    let section = |(name, mut pages): (String, Vec<PageRow>)| {
        pages.sort_by_key(|page| Reverse((page.worst(), page.faults.len())));
        SectionRow {
            name: words::capitalized(name.trim_start_matches("the ")),
            pages,
        }
    };
    let mut sections: Vec<SectionRow> = sections.into_iter().map(section).collect();
    sections
        .sort_by_cached_key(|section| Reverse((section.pages[0].worst(), section.faulty_pages())));
    sections
}
