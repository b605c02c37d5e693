//! A report as a page. The style sheet does the filtering, so all but the search for a page also works where a CI
//! system forbids scripts.

use askama::Template;

use super::html::{page, time_in_words};
use super::navigation::Navigation;
use super::page_list::{self, SectionRow};
use super::report_view::ReportView;
use super::{Tone, or_dash, words};
use crate::cassette::Persona;
use crate::diff::Outcome;
use crate::formats::prose::count;
use crate::report::{CrawlerVerdict, Report, State, Status};
use crate::score::advice::{self, Row};

const FIXES_SHOWN: usize = 5;

#[derive(Template)]
#[template(path = "score.html")]
struct ReportPage<'a> {
    navigation: &'a Navigation,
    report: &'a Report,
    view: &'a ReportView<'a>,
    /// The personas that have a score on some stage.
    personas: Vec<Persona>,
    sections: Vec<SectionRow>,
    groups: Vec<&'a [Row<'a>]>,
    filters: Vec<(Filter, usize)>,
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
const UNDECIDED: Filter = Filter::new("undecided", "Inconclusive or skipped");
const LEFT_OUT: Filter = Filter::new("gated", "Not applicable");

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

    fn badge(&self) -> (String, Tone) {
        if self.has_remarks() {
            ("Minor".to_owned(), Tone::Fair)
        } else {
            (self.state.label(), self.state.into())
        }
    }
}

fn anchor(id: &str, persona: Persona) -> String {
    match persona {
        Persona::Scanner => format!("check-{id}"),
        persona => format!("check-{id}-{persona}"),
    }
}

impl ReportPage<'_> {
    /// A few paths can be taken in at a glance. A site with no more needs no search, and so no script.
    fn has_finder(&self) -> bool {
        self.report.site.pages.len() > 10
    }

    fn allowed_crawlers(&self) -> usize {
        let crawlers = self.report.ari.crawlers.iter();
        crawlers
            .filter(|crawler| crawler.verdict == CrawlerVerdict::Allowed)
            .count()
    }
}

impl Report {
    /// The report as one HTML file that needs no network.
    pub fn to_html(&self) -> String {
        self.to_html_with(&Navigation::default())
    }

    pub(crate) fn to_html_with(&self, navigation: &Navigation) -> String {
        let view = ReportView::of(self);
        let mut rows = advice::rows(self);
        rows.retain(|row| !row.is_for_shops_only);
        let order: Vec<&str> = rows.iter().map(|row| row.group).collect();
        rows.sort_by_key(|row| order.iter().position(|group| *group == row.group));
        let has_score = |persona: &Persona| {
            let mut scores = view.stages.iter().flat_map(|(_, stage)| &stage.personas);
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
            view: &view,
            personas: Persona::ALL.into_iter().filter(has_score).collect(),
            sections: page_list::section_rows(&view.pages),
            groups: rows.chunk_by(|a, b| a.group == b.group).collect(),
            filters: [FAIL, PARTIAL, PASS, UNDECIDED, LEFT_OUT].map(tally).into(),
        })
    }
}
