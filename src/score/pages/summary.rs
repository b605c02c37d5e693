//! The pages' results as a report.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::{JudgedPage, JudgedPages};
use crate::checks::{Item, Verdict};
use crate::formats::{FastMap, shorten};
use crate::report::{
    FaultItem, PageFinding, PageReport, Quotable, SiteCheck, SiteReport, Source, State,
    TemplateReport,
};
use crate::score::results::CheckResult;
use crate::site::{Parsed, Quoter};

impl JudgedPages {
    /// `parsed` holds the pages that the rubrics read, which are not decoded again to be quoted.
    pub fn report(&self, parsed: &Parsed) -> SiteReport {
        let recorded = self.counted().count();
        SiteReport {
            found: recorded + self.unrecorded.len(),
            recorded,
            endless: self.endless.clone(),
            templates: self.templates(),
            pages: self.page_reports(),
            checks: self.rows(parsed),
        }
    }

    fn page_reports(&self) -> Vec<PageReport> {
        // A template's pages mostly have the same states.
        let mut maps = FastMap::default();
        let report = |page| {
            let results = JudgedPage::site_results(page);
            let states = Vec::from_iter(results.map(|result| (&result.id, result.state())));
            let checks = maps.entry(states).or_insert_with_key(|states| {
                let states = states.iter().map(|&(id, state)| (id.clone(), state));
                Arc::new(BTreeMap::from_iter(states))
            });
            PageReport {
                url: page.url.to_string(),
                template: page.template.clone(),
                response: page.chain.last().filter(|_| page.has_content()).cloned(),
                checks: Arc::clone(checks),
            }
        };
        self.distinct().map(report).collect()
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
        let results = self.distinct().map(|page| (page, page.site_results()));
        let mut rows = rows_of(results, parsed);
        let mut quoter = Quoter::starting_with(parsed);
        rows.extend(self.once.iter().map(|result| SiteCheck {
            items: quoted(&result.verdict.items, &mut quoter),
            ..row(result, None, 0, quoter.parsed())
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
    faulty_urls: Vec<Arc<str>>,
    findings: Vec<PageFinding>,
    items: Vec<&'a Item>,
}

/// A dead link in a menu is one item, however many pages have it, so few sites come near this.
const MAX_ITEMS: usize = 500;

/// One row for each check, template and state. Each page comes with its results, in the order of their checks.
pub(super) fn rows_of<'a, R: IntoIterator<Item = &'a CheckResult>>(
    pages: impl Iterator<Item = (&'a JudgedPage, R)>,
    parsed: &Parsed,
) -> Vec<SiteCheck> {
    let mut templates = BTreeMap::<&str, BTreeMap<_, _>>::new();
    for (page, results) in pages {
        let groups = templates.entry(&page.template).or_default();
        let url = Arc::<str>::from(page.url.as_str());
        for (place, result) in results.into_iter().enumerate() {
            let group = groups.entry((place, result.state())).or_insert(RowOfPages {
                example: result,
                pages: 0,
                faulty_urls: Vec::new(),
                findings: Vec::new(),
                items: Vec::new(),
            });
            group.pages += 1;
            if matches!(result.state(), State::Fail | State::Partial) {
                group.faulty_urls.push(Arc::clone(&url));
                group.findings.push(PageFinding(result.verdict.clone()));
                group.items.extend(&result.verdict.items);
            }
        }
    }
    // Quoting decodes a body. A template's rows mostly quote the same few pages, so they are made together.
    let mut quoter = Quoter::starting_with(parsed);
    let mut rows = BTreeMap::new();
    for (template, groups) in templates {
        for ((place, state), group) in groups {
            let row = SiteCheck {
                faulty_urls: group.faulty_urls,
                findings: group.findings,
                items: quoted(group.items, &mut quoter),
                ..row(group.example, Some(template), group.pages, quoter.parsed())
            };
            rows.insert((place, template, state), row);
        }
    }
    rows.into_values().collect()
}

/// Each fault once, without the trifles.
fn quoted<'a>(
    items: impl IntoIterator<Item = &'a Item>,
    quoter: &mut Quoter<'_>,
) -> Vec<FaultItem> {
    let mut seen = HashSet::new();
    let faults = items
        .into_iter()
        .filter(|item| !item.is_minor && seen.insert(&item.why.message));
    let quote = |item: &Item| item.quoted(quoter.parsed());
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
