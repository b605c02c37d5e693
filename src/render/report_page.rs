//! A report as a page. It has no script: the style sheet does the filtering, so the page also works where a CI
//! system forbids scripts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use askama::Template;

use super::html::{page, time_in_words};
use super::navigation::Navigation;
use super::outline::ReportOutline;
use super::pages::{self, Spot};
use super::{Tone, or_dash, words};
use crate::advice::{self, Row};
use crate::cassette::Persona;
use crate::diff::Outcome;
use crate::formats::prose::count;
use crate::report::{CrawlerVerdict, Report, State, Status, TemplateReport};

const FIXES_SHOWN: usize = 5;
const PATHS_SHOWN: usize = 10;
/// Only so many templates, the worst, quote their evidence. It bounds the page's size.
const TEMPLATES_WITH_EVIDENCE: usize = 100;

#[derive(Template)]
#[template(path = "score.html")]
struct ReportPage<'a> {
    navigation: &'a Navigation,
    report: &'a Report,
    outline: &'a ReportOutline<'a>,
    /// The personas that have a score on some stage.
    personas: Vec<Persona>,
    templates: Vec<TemplateRow<'a>>,
    groups: Vec<&'a [Row<'a>]>,
    filters: Vec<(Filter, usize)>,
}

/// A template, which opens onto its pages.
struct TemplateRow<'a> {
    template: &'a TemplateReport,
    /// Those with the most faults come first.
    groups: Vec<PageGroup>,
    spots: Vec<&'a Spot<'a>>,
}

/// The pages of a template that have the same faults. Listing them together keeps a large site's page small.
struct PageGroup {
    faults: Vec<(&'static str, State)>,
    paths: Vec<String>,
}

/// The choices above the list of checks. Each check is under exactly one.
#[derive(Clone, Copy, PartialEq)]
struct Filter {
    id: &'static str,
    label: &'static str,
}

const FAIL: Filter = Filter::new("fail", "Fail");
const PARTIAL: Filter = Filter::new("partial", "Partial or warning");
const PASS: Filter = Filter::new("pass", "Pass");
const UNDECIDED: Filter = Filter::new("undecided", "Undecided");
const LEFT_OUT: Filter = Filter::new("gated", "Doesn't apply");

impl Filter {
    const fn new(id: &'static str, label: &'static str) -> Self {
        Self { id, label }
    }
}

impl Row<'_> {
    fn filter(&self) -> Filter {
        match self.state {
            state if state.is_failure() => FAIL,
            state if state.is_faulty() || self.has_remarks() => PARTIAL,
            Outcome::State(State::Pass) | Outcome::Status(Status::Pass) => PASS,
            Outcome::State(State::NotApplicable) => LEFT_OUT,
            _ => UNDECIDED,
        }
    }

    fn badge(&self) -> (&'static str, Tone) {
        if self.has_remarks() {
            ("Minor", Tone::Fair)
        } else {
            (self.state.label(), self.state.into())
        }
    }

    fn anchor(&self) -> String {
        match self.persona {
            Persona::Scanner => format!("check-{}", self.id),
            persona => format!("check-{}-{persona}", self.id),
        }
    }
}

impl TemplateRow<'_> {
    fn faulty_pages(&self) -> usize {
        let faulty = self.groups.iter().filter(|group| !group.faults.is_empty());
        faulty.map(|group| group.paths.len()).sum()
    }

    fn worst(&self) -> Option<State> {
        self.groups.iter().filter_map(PageGroup::worst).max()
    }

    fn badge(&self) -> (String, Tone) {
        match self.worst() {
            Some(state) => (
                format!("{} with faults", self.faulty_pages()),
                Outcome::from(state).into(),
            ),
            None if self.groups.is_empty() => ("Not recorded".to_owned(), Tone::Quiet),
            None => ("No faults".to_owned(), Tone::Good),
        }
    }
}

impl PageGroup {
    fn worst(&self) -> Option<State> {
        self.faults.iter().map(|(_, state)| *state).max()
    }

    /// The paths that are shown at once, and the rest.
    fn split_paths(&self) -> (&[String], &[String]) {
        self.paths.split_at(self.paths.len().min(PATHS_SHOWN))
    }
}

impl ReportPage<'_> {
    /// The class by which the style sheet finds a check's pages. An id can't be one, since a user names the rules.
    fn class_of(&self, id: &str) -> String {
        let mut faults = self.outline.pages.faults.iter();
        format!("f{}", faults.position(|fault| fault.id == id).unwrap_or(0))
    }

    fn allowed_crawlers(&self) -> usize {
        let crawlers = self.report.ari.crawlers.iter();
        crawlers
            .filter(|crawler| crawler.verdict == CrawlerVerdict::Allowed)
            .count()
    }
}

fn template_rows<'a>(outline: &'a ReportOutline<'a>) -> Vec<TemplateRow<'a>> {
    let site = outline.pages.site;
    let mut paths: HashMap<&str, BTreeMap<_, Vec<String>>> = HashMap::new();
    for page in &site.pages {
        let of_template = paths.entry(&page.template).or_default();
        let alike = of_template.entry(pages::faults_of(page)).or_default();
        alike.push(pages::path(&page.url));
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
    let mut rows: Vec<TemplateRow<'a>> = site.templates.iter().map(row).collect();
    rows.sort_by_cached_key(|row| Reverse((row.worst(), row.faulty_pages())));
    for row in rows.iter_mut().take(TEMPLATES_WITH_EVIDENCE) {
        let spots = outline.pages.faults.iter().flat_map(|fault| &fault.spots);
        row.spots = spots
            .filter(|spot| spot.row.template.as_ref() == Some(&row.template.id))
            .collect();
    }
    rows
}

impl Report {
    /// The report as one HTML file that needs no network.
    pub fn to_html(&self) -> String {
        self.to_html_with(&Navigation::default())
    }

    pub(crate) fn to_html_with(&self, navigation: &Navigation) -> String {
        let outline = ReportOutline::of(self);
        let mut rows = advice::rows(self);
        rows.retain(|row| !row.is_for_shops_only);
        let order: Vec<&str> = rows.iter().map(|row| row.group).collect();
        rows.sort_by_key(|row| order.iter().position(|group| *group == row.group));
        let has_score = |persona: &Persona| {
            let mut scores = outline.stages.iter().flat_map(|(_, stage)| &stage.personas);
            scores.any(|own| own.persona == *persona && own.score.is_some())
        };
        let tally = |filter| {
            (
                filter,
                rows.iter().filter(|row| row.filter() == filter).count(),
            )
        };
        page(&ReportPage {
            navigation,
            report: self,
            outline: &outline,
            personas: Persona::ALL.into_iter().filter(has_score).collect(),
            templates: template_rows(&outline),
            groups: rows.chunk_by(|a, b| a.group == b.group).collect(),
            filters: [FAIL, PARTIAL, PASS, UNDECIDED, LEFT_OUT].map(tally).into(),
        })
    }
}
