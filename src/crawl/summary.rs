//! The pages' results as a report.

use std::collections::BTreeMap;

use super::{JudgedPages, PageResult};
use crate::formats::shorten;
use crate::report::{PageReport, SiteCheck, SiteReport, Source, State, TemplateReport};
use crate::site::{Cite, Parsed};

impl JudgedPages {
    pub fn report(&self) -> SiteReport {
        let recorded = self.covered().count();
        let page_report = |page: &super::JudgedPage| PageReport {
            url: page.url.to_string(),
            template: page.template.clone(),
            checks: page
                .results
                .iter()
                .map(|result| (result.id, result.state))
                .collect(),
        };
        SiteReport {
            found: recorded + self.unrecorded.len(),
            recorded,
            endless: self.endless.clone(),
            templates: self.templates(),
            pages: self.covered().map(page_report).collect(),
            checks: self.rows(),
        }
    }

    fn templates(&self) -> Vec<TemplateReport> {
        let recorded = self.covered().map(|page| (&page.template, 1));
        let unrecorded = self.unrecorded.values().map(|template| (template, 0));
        let mut templates = BTreeMap::new();
        for (id, recorded) in recorded.chain(unrecorded) {
            let template = templates.entry(id).or_insert_with(|| TemplateReport {
                id: id.clone(),
                found: 0,
                recorded: 0,
            });
            template.found += 1;
            template.recorded += recorded;
        }
        templates.into_values().collect()
    }

    /// In the order of the checks, then of the templates, then of the states.
    fn rows(&self) -> Vec<SiteCheck> {
        let mut groups: BTreeMap<(usize, &str, State), (&PageResult, usize)> = BTreeMap::new();
        for page in self.covered() {
            for (place, result) in page.results.iter().enumerate() {
                let (example, pages) = groups
                    .entry((place, &page.template, result.state))
                    .or_insert((result, 0));
                *pages += 1;
                if example.grounds.is_none() {
                    *example = result;
                }
            }
        }
        let mut parsed = Parsed::default();
        let mut row = |result: &PageResult, template: Option<&str>, pages| {
            // Quoting decodes a body, and a site may have hundreds of templates.
            if parsed.holds_much() {
                parsed = Parsed::default();
            }
            let cites: Vec<Cite> = result
                .citations()
                .iter()
                .map(|citation| citation.cite(&parsed))
                .collect();
            SiteCheck {
                id: result.id,
                template: template.map(str::to_owned),
                result: result.state,
                pages,
                evidence: shorten(result.evidence(), 400),
                sources: Source::all(&cites),
            }
        };
        let mut rows: Vec<SiteCheck> = groups
            .into_iter()
            .map(|((_, template, _), (example, pages))| row(example, Some(template), pages))
            .collect();
        rows.extend(self.once.iter().map(|result| row(result, None, 0)));
        rows
    }
}
