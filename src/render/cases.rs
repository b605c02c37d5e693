//! A report's checks as test cases, for JUnit.

use super::pages::PagesView;
use super::plain;
use super::tasks::{Remark, Task};
use super::words::sentence;
use crate::cassette::Persona;
use crate::diff::{Move, Outcome};
use crate::report::{Report, Rubric, SiteCheck, State, Status};
use crate::score::advice::{self, Row};

/// One check, for one persona or on one template. Its text is safe to print.
pub(crate) struct CheckCase<'a> {
    pub name: String,
    pub rubric: &'static str,
    pub state: Outcome,
    pub details: Vec<String>,
    /// It has nothing to say, because the site is no shop.
    pub is_for_shops_only: bool,
    id: &'a str,
    persona: Persona,
    template: Option<&'a str>,
}

impl<'a> CheckCase<'a> {
    pub fn passes(&self) -> bool {
        [State::Pass.into(), Status::Pass.into()].contains(&self.state)
    }

    pub fn is_moved_by(&self, moved: &Move) -> bool {
        moved.id == self.id
            && moved.persona.unwrap_or(Persona::Scanner) == self.persona
            && moved.template.as_deref() == self.template
    }

    fn of_row(report: &Report, row: &Row<'_>) -> Self {
        let quotation = row.sources.first().map(|source| source.quotation());
        let remarks = match row.accepted {
            _ if !row.is_open() => Vec::new(),
            Some(reason) => vec![Remark::of_team("Accepted", reason)],
            None => Remark::fix(report, row.id, row.state, row.action),
        };
        Self {
            name: format!("{}: {}", row.name, row.title),
            is_for_shops_only: row.is_for_shops_only,
            rubric: row.rubric,
            state: row.state,
            details: details(&row.evidence, quotation, &remarks),
            id: row.id,
            persona: row.persona,
            template: None,
        }
    }

    /// `rows` are those of one check on one template. The worst of them speaks for it.
    fn of_pages(
        report: &Report,
        pages: &PagesView<'_>,
        rubric: Rubric,
        rows: &'a [SiteCheck],
    ) -> Option<Self> {
        let worst_first = [
            State::Fail,
            State::Partial,
            State::Pass,
            State::Inconclusive,
            State::NotApplicable,
        ];
        let row =
            (worst_first.iter()).find_map(|state| rows.iter().find(|row| row.result == *state))?;
        let place = row
            .template
            .as_ref()
            .map(|template| format!(" on {template}"));
        let quotation = row.sources.first().map(|source| source.quotation());
        let state = Outcome::from(row.result);
        let fault = (pages.faults.iter()).find(|fault| fault.id == row.id && state.is_faulty());
        Some(Self {
            is_for_shops_only: row.result == State::NotApplicable
                && advice::is_about_selling(&row.id)
                && !report.may_be_shop,
            name: plain(&format!(
                "{}{}: {}",
                row.id,
                place.unwrap_or_default(),
                advice::title(&row.id)
            )),
            rubric: rubric.title(),
            state,
            details: details(
                &row.evidence,
                quotation,
                &fault.map(|fault| fault.remarks(report)).unwrap_or_default(),
            ),
            id: &row.id,
            persona: Persona::Scanner,
            template: row.template.as_deref(),
        })
    }
}

fn details(evidence: &str, quotation: Option<String>, remarks: &[Remark<'_>]) -> Vec<String> {
    let lines = (std::iter::once(sentence(evidence)).chain(quotation))
        .chain(remarks.iter().map(ToString::to_string));
    lines.map(|line| plain(&line)).collect()
}

impl Report {
    /// The fixes and then the pages' faults, in the order of every other format. The other checks follow.
    pub(crate) fn cases(&self) -> Vec<CheckCase<'_>> {
        let pages = PagesView::of(self);
        let mut cases: Vec<CheckCase<'_>> = advice::rows(self)
            .iter()
            .map(|row| CheckCase::of_row(self, row))
            .collect();
        for (rubric, rows) in [
            (Rubric::Site, &self.site.checks),
            (Rubric::Rules, &self.rules),
        ] {
            let alike = rows.chunk_by(|a, b| a.id == b.id && a.template == b.template);
            cases.extend(alike.filter_map(|rows| CheckCase::of_pages(self, &pages, rubric, rows)));
        }
        let of_fixes = Task::all(self, &pages)
            .into_iter()
            .map(|fix| (fix.id, fix.persona));
        let of_pages = pages
            .faults
            .iter()
            .map(|fault| (fault.id, Persona::Scanner));
        let order: Vec<(&str, Persona)> = of_fixes.chain(of_pages).collect();
        cases.sort_by_cached_key(|case| {
            let place = order.iter().position(|own| *own == (case.id, case.persona));
            place
                .filter(|_| case.state.is_faulty())
                .unwrap_or(order.len())
        });
        cases
    }
}
