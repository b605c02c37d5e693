//! A report's checks as test cases, for JUnit.

use super::plain;
use super::words::sentence;
use crate::advice::{self, Row};
use crate::cassette::Persona;
use crate::diff::{Move, Outcome};
use crate::report::{Report, Rubric, SiteCheck, State, Status};

/// One check, for one persona or on one template. Its text is safe to print.
pub(crate) struct CheckCase<'a> {
    pub name: String,
    pub rubric: &'static str,
    pub state: Outcome,
    pub details: Vec<String>,
    id: &'static str,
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

    fn of_row(row: &Row<'_>) -> Self {
        let quotation = row.sources.first().map(|source| source.quotation());
        Self {
            name: format!("{}: {}", row.name, row.title),
            rubric: row.rubric,
            state: row.state,
            details: details(row.state, &row.evidence, quotation, row.action),
            id: row.id,
            persona: row.persona,
            template: None,
        }
    }

    /// `rows` are those of one check on one template. The worst of them speaks for it.
    fn of_pages(rubric: Rubric, rows: &'a [SiteCheck]) -> Option<Self> {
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
        Some(Self {
            name: plain(&format!(
                "{}{}: {}",
                row.id,
                place.unwrap_or_default(),
                advice::title(row.id)
            )),
            rubric: rubric.title(),
            state: row.result.into(),
            details: details(
                row.result.into(),
                &row.evidence,
                quotation,
                advice::action(row.id),
            ),
            id: row.id,
            persona: Persona::Scanner,
            template: row.template.as_deref(),
        })
    }
}

fn details(state: Outcome, evidence: &str, quotation: Option<String>, action: &str) -> Vec<String> {
    let fix = (state.is_faulty() && !action.is_empty()).then(|| format!("Fix: {action}"));
    let lines = [Some(sentence(evidence)), quotation, fix];
    lines.iter().flatten().map(|line| plain(line)).collect()
}

impl Report {
    /// The fixes in the order of every other format, then the other checks, then those of the pages.
    pub(crate) fn cases(&self) -> Vec<CheckCase<'_>> {
        let fixes = advice::fixes(self);
        let mut rows = advice::rows(self);
        rows.sort_by_key(|row| {
            fixes
                .iter()
                .position(|fix| fix.name == row.name)
                .unwrap_or(fixes.len())
        });
        let mut cases: Vec<CheckCase<'_>> = rows.iter().map(CheckCase::of_row).collect();
        for (rubric, rows) in [
            (Rubric::Site, &self.site.checks),
            (Rubric::Rules, &self.rules),
        ] {
            let alike = rows.chunk_by(|a, b| a.id == b.id && a.template == b.template);
            cases.extend(alike.filter_map(|rows| CheckCase::of_pages(rubric, rows)));
        }
        cases
    }
}
