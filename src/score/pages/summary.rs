//! The pages' results as a report.

use std::collections::{BTreeMap, HashSet};

use super::{JudgedPage, JudgedPages};
use crate::checks::{Item, Verdict};
use crate::formats::shorten;
use crate::report::{
    FaultItem, PageFinding, PageReport, Quotable, SiteCheck, SiteReport, Source, State,
    TemplateReport,
};
use crate::score::results::CheckResult;
use crate::site::Parsed;

impl JudgedPages {
    /// `parsed` holds the pages that the rubrics read, which are not decoded again to be quoted.
    pub fn report(&self, parsed: &Parsed) -> SiteReport {
        let recorded = self.counted().count();
        let page_report = |page: &JudgedPage| PageReport {
            url: page.url.to_string(),
            template: page.template.clone(),
            response: page.chain.last().filter(|_| page.has_content()).cloned(),
            checks: page
                .site_results()
                .map(|result| (result.id.clone(), result.state()))
                .collect(),
        };
        SiteReport {
            found: recorded + self.unrecorded.len(),
            recorded,
            endless: self.endless.clone(),
            templates: self.templates(),
            pages: self.distinct().map(page_report).collect(),
            checks: self.rows(parsed),
        }
    }

    fn templates(&self) -> Vec<TemplateReport> {
        // A template with only dead links still has its rows.
        let ids = self.distinct().map(|page| &page.template);
        let mut templates = BTreeMap::new();
        for id in ids.chain(self.unrecorded.values()) {
            templates.entry(id).or_insert_with(|| TemplateReport {
                id: id.clone(),
                found: 0,
                recorded: 0,
            });
        }
        let recorded = self.counted().map(|page| (&page.template, 1));
        let unrecorded = self.unrecorded.values().map(|template| (template, 0));
        for (id, recorded) in recorded.chain(unrecorded) {
            templates.entry(id).and_modify(|template| {
                template.found += 1;
                template.recorded += recorded;
            });
        }
        templates.into_values().collect()
    }

    /// In the order of the checks, then of the templates, then of the states.
    fn rows(&self, parsed: &Parsed) -> Vec<SiteCheck> {
        let results = self.distinct().flat_map(|page| {
            page.site_results()
                .enumerate()
                .map(move |(place, result)| (place, page, result))
        });
        let mut rows = rows_of(results, parsed.for_quoting());
        let parsed = parsed.for_quoting();
        rows.extend(self.once.iter().map(|result| SiteCheck {
            items: quoted(&result.verdict.items),
            ..row(result, None, 0, &parsed)
        }));
        rows
    }
}

impl Quotable for Verdict {
    fn evidence(&self) -> &str {
        &self.evidence
    }

    fn source(&self, parsed: &Parsed) -> Option<Source> {
        Some(Source::of(self.cites.first()?, parsed))
    }

    fn item_count(&self) -> usize {
        self.items.len()
    }

    fn items(&self, most: usize, parsed: &Parsed) -> Vec<FaultItem> {
        self.items
            .iter()
            .take(most)
            .map(|item| item.quoted(parsed))
            .collect()
    }
}

/// The pages of one template on which a check has one state.
struct RowOfPages<'a> {
    example: &'a CheckResult,
    pages: usize,
    faulty_urls: Vec<String>,
    findings: Vec<PageFinding>,
    items: Vec<&'a Item>,
}

/// A dead link in a menu is one item, however many pages have it, so few sites come near this.
const MAX_ITEMS: usize = 500;

/// One row for each check, template and state. Each result comes with its check's place and its page.
pub(super) fn rows_of<'a>(
    results: impl Iterator<Item = (usize, &'a JudgedPage, &'a CheckResult)>,
    mut parsed: Parsed,
) -> Vec<SiteCheck> {
    let mut groups = BTreeMap::new();
    for (place, page, result) in results {
        let group = groups
            .entry((place, page.template.as_str(), result.state()))
            .or_insert(RowOfPages {
                example: result,
                pages: 0,
                faulty_urls: Vec::new(),
                findings: Vec::new(),
                items: Vec::new(),
            });
        group.pages += 1;
        if matches!(result.state(), State::Fail | State::Partial) {
            group.faulty_urls.push(page.url.to_string());
            group.findings.push(PageFinding(result.verdict.clone()));
            group.items.extend(&result.verdict.items);
        }
    }
    let mut rows = Vec::new();
    for ((_, template, _), group) in groups {
        // Quoting decodes a body, and a site may have hundreds of templates.
        if parsed.holds_much() {
            parsed = Parsed::default();
        }
        rows.push(SiteCheck {
            faulty_urls: group.faulty_urls,
            findings: group.findings,
            items: quoted(group.items),
            ..row(group.example, Some(template), group.pages, &parsed)
        });
    }
    rows
}

/// Each fault once, without the trifles.
fn quoted<'a>(items: impl IntoIterator<Item = &'a Item>) -> Vec<FaultItem> {
    let mut seen = HashSet::new();
    let mut parsed = Parsed::default();
    let faults = items
        .into_iter()
        .filter(|item| !item.is_minor && seen.insert(&item.why.message));
    let quote = |item: &Item| {
        if parsed.holds_much() {
            parsed = Parsed::default();
        }
        item.quoted(&parsed)
    };
    faults.take(MAX_ITEMS).map(quote).collect()
}

fn row(result: &CheckResult, template: Option<&str>, pages: usize, parsed: &Parsed) -> SiteCheck {
    SiteCheck {
        id: result.id.clone(),
        template: template.map(str::to_owned),
        result: result.state(),
        pages,
        evidence: shorten(&result.verdict.evidence, 400),
        sources: Source::all(&result.verdict.cites, parsed),
        items: Vec::new(),
        faulty_urls: Vec::new(),
        findings: Vec::new(),
    }
}
