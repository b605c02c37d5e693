//! The recorded pages, as every format tells of them: how many there are, and what fails on which template.

use std::collections::{BTreeMap, HashMap};

use crate::advice;
use crate::formats::prose::{count, list};
use crate::formats::shorten;
use crate::report::{PageReport, Report, SiteCheck, SiteReport, State};

/// The checks whose failure on most of a template shuts agents out of it, and how to say so.
const SHUT_OUTS: [(&str, &str); 3] = [
    ("page.robots", "closed by robots.txt"),
    ("page.agents", "refused to agents"),
    ("page.indexable", "noindex"),
];
/// It bounds the size of a report on thousands of pages.
const PATH_CHARS: usize = 200;

pub(super) struct PagesView<'a> {
    pub site: &'a SiteReport,
    /// The checks that fail somewhere, with the most widespread first.
    pub faults: Vec<FailingCheck<'a>>,
}

/// A site check or a rule, with each template on which it fails or is partial.
pub(super) struct FailingCheck<'a> {
    pub id: &'static str,
    pub title: &'static str,
    pub action: &'static str,
    pub accepted: Option<&'a str>,
    /// The worst comes first. There is at least one.
    pub spots: Vec<Spot<'a>>,
}

/// One check's fault on one template.
pub(super) struct Spot<'a> {
    pub row: &'a SiteCheck,
    /// How many of the template's pages were recorded.
    recorded: usize,
}

impl<'a> PagesView<'a> {
    pub fn of(report: &'a Report) -> Self {
        let site = &report.site;
        let recorded: HashMap<&str, usize> = (site.templates.iter())
            .map(|template| (template.id.as_str(), template.recorded))
            .collect();
        let mut spots: BTreeMap<&'static str, Vec<Spot<'a>>> = BTreeMap::new();
        let rows = site.checks.iter().chain(&report.rules);
        for row in rows.filter(|row| is_faulty(row.result)) {
            let template = row.template.as_deref();
            spots.entry(row.id).or_default().push(Spot {
                row,
                recorded: template
                    .and_then(|id| recorded.get(id))
                    .copied()
                    .unwrap_or(0),
            });
        }
        let fault = |(id, mut spots): (&'static str, Vec<Spot<'a>>)| {
            spots.sort_by_key(|spot| std::cmp::Reverse((spot.row.result, spot.row.pages)));
            FailingCheck {
                id,
                title: advice::title(id),
                action: advice::action(id),
                accepted: report.accepted.get(id).map(String::as_str),
                spots,
            }
        };
        let mut faults: Vec<FailingCheck<'a>> = spots.into_iter().map(fault).collect();
        faults.sort_by_key(|fault| {
            std::cmp::Reverse((fault.accepted.is_none(), fault.state(), fault.pages()))
        });
        Self { site, faults }
    }

    pub fn tally(&self) -> String {
        format!(
            "{} found and {} recorded, in {}.",
            count(self.site.found, "page"),
            self.site.recorded,
            count(self.site.templates.len(), "template")
        )
    }

    /// The sentences that follow the tally.
    pub fn notes(&self) -> Vec<String> {
        let site = self.site;
        let notes = [
            (site.recorded < site.found).then(|| "--pages all records the rest.".to_owned()),
            (!site.endless.is_empty()).then(|| {
                format!(
                    "The crawl stopped where there is no end of URLs: {}.",
                    list(&site.endless)
                )
            }),
            (self.faults.is_empty() && site.recorded > 0)
                .then(|| "No check fails on the recorded pages.".to_owned()),
        ];
        notes.into_iter().flatten().collect()
    }

    /// One sentence for each way in which whole templates are shut. A lone page is often shut on purpose.
    pub fn shut_outs(&self) -> Vec<String> {
        let told = SHUT_OUTS.iter().filter_map(|(id, how)| {
            let mut faults = self.faults.iter();
            let fault = faults.find(|fault| fault.id == *id && fault.accepted.is_none())?;
            let places: Vec<String> = (fault.spots.iter())
                .filter(|spot| spot.row.result == State::Fail)
                .filter(|spot| spot.row.pages > 1 && 2 * spot.row.pages > spot.recorded)
                .map(Spot::place)
                .collect();
            (!places.is_empty()).then(|| format!("These pages are {how}: {}.", list(&places)))
        });
        told.collect()
    }
}

impl<'a> FailingCheck<'a> {
    pub fn example(&self) -> &'a SiteCheck {
        self.spots[0].row
    }

    pub fn state(&self) -> State {
        self.example().result
    }

    pub fn pages(&self) -> usize {
        self.spots.iter().map(|spot| spot.row.pages).sum()
    }

    /// The templates, as in `/docs/* (21 of 21 pages), /* (1 of 6 pages)`.
    pub fn places(&self) -> String {
        list(&self.spots.iter().map(Spot::place).collect::<Vec<_>>())
    }
}

impl Spot<'_> {
    pub fn place(&self) -> String {
        match &self.row.template {
            Some(template) => format!(
                "{template} ({} of {})",
                self.row.pages,
                count(self.recorded.max(self.row.pages), "page")
            ),
            None => "the site as a whole".to_owned(),
        }
    }
}

fn is_faulty(state: State) -> bool {
    matches!(state, State::Fail | State::Partial)
}

/// The checks that a page fails, or passes only in part.
pub(super) fn faults_of(page: &PageReport) -> Vec<(&'static str, State)> {
    let checks = page.checks.iter().map(|(id, state)| (*id, *state));
    checks.filter(|(_, state)| is_faulty(*state)).collect()
}

/// A page's URL without its origin.
pub(super) fn path(url: &str) -> String {
    let parsed = url::Url::parse(url).ok();
    shorten(
        parsed.as_ref().map_or(url, crate::site::path_of),
        PATH_CHARS,
    )
}
