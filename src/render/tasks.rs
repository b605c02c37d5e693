//! What to fix, from the most urgent: the rubrics' checks and the pages' faults in one list.

use std::collections::HashSet;
use std::fmt;

use super::pages::{FailingCheck, PagesView};
use crate::cassette::Persona;
use crate::diff::Outcome;
use crate::report::{Report, Source};
use crate::score::advice::{self, Row, Urgency};

pub(super) struct Task<'a> {
    pub id: &'a str,
    pub persona: Persona,
    pub title: &'static str,
    pub state: Outcome,
    pub urgency: Urgency,
    /// The points that it gains, or the sections that it is in.
    pub stake: String,
    pub evidence: String,
    /// The first place that quotes something. One that doesn't adds little to the evidence.
    pub source: Option<&'a Source>,
    pub remarks: Vec<Remark<'a>>,
    /// The id that stands for all the checks that see its fault.
    fault: &'a str,
}

/// A line under a fault.
#[derive(Clone)]
pub(super) struct Remark<'a> {
    pub label: String,
    pub text: &'a str,
    /// Our own text has code spans. The rest is the team's.
    pub is_ours: bool,
}

impl<'a> Remark<'a> {
    pub fn of_team(label: &str, text: &'a str) -> Self {
        Self {
            label: label.to_owned(),
            text,
            is_ours: false,
        }
    }

    /// What to do, and where that goes in the site's generator.
    pub fn fix(report: &Report, id: &str, state: Outcome, action: &'static str) -> Vec<Self> {
        let ours = |label: String, text| Self {
            label,
            text,
            is_ours: true,
        };
        let fix = (!action.is_empty()).then(|| ours("Fix".to_owned(), action));
        let place = (report.generator).and_then(|name| {
            Some(ours(
                format!("In {name}"),
                advice::place_in(name, id, state)?,
            ))
        });
        fix.into_iter().chain(place).collect()
    }
}

impl fmt::Display for Remark<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.label, self.text)
    }
}

impl<'a> FailingCheck<'a> {
    /// Why a rule matters, and why the fault is accepted.
    pub fn team_remarks(&self) -> Vec<Remark<'a>> {
        let label = if self.is_accepted {
            "Accepted"
        } else {
            "Accepted on some pages"
        };
        let why = self.why.map(|why| Remark::of_team("Why", why));
        let reasons = self
            .reasons
            .iter()
            .map(|reason| Remark::of_team(label, reason));
        why.into_iter().chain(reasons).collect()
    }

    /// The same, and what to do.
    pub fn remarks(&self, report: &Report) -> Vec<Remark<'a>> {
        let mut remarks = self.team_remarks();
        if !self.is_accepted {
            remarks.extend(Remark::fix(
                report,
                self.id,
                self.state().into(),
                advice::action(self.id),
            ));
        }
        remarks
    }
}

impl Row<'_> {
    /// The gain, with a word where the number alone would mislead.
    pub(super) fn gain_in_words(&self) -> String {
        match self.gain {
            0.0 => format!("no points on {} by itself", self.rubric),
            gain if self.hides_later_steps => format!("up to {gain:+.1} on {}", self.rubric),
            gain => format!("{gain:+.1} on {}", self.rubric),
        }
    }
}

impl<'a> Task<'a> {
    pub fn all(report: &'a Report, pages: &PagesView<'a>) -> Vec<Self> {
        let of_pages = pages
            .open_faults()
            .filter(|_| report.home_warning.is_none());
        let mut tasks: Vec<Self> = of_pages
            .map(|fault| Self::of_pages(report, fault))
            .collect();
        tasks.extend(
            advice::fixes(report)
                .into_iter()
                .map(|row| Self::of_row(report, row)),
        );
        tasks.sort_by_key(|task| task.urgency);
        // Each list has a fault once, but both may have it.
        let mut seen = HashSet::new();
        tasks.retain(|task| seen.insert((task.fault, task.persona == Persona::Protocol)));
        tasks
    }

    /// A check's title says what holds when it passes, so by itself it would read as good news.
    pub fn heading(&self) -> String {
        let how_far = if self.state.is_failure() {
            "Not met"
        } else {
            "Partly met"
        };
        format!("{how_far}: {}", self.title)
    }

    fn of_row(report: &Report, row: Row<'a>) -> Self {
        Self {
            id: row.id,
            persona: row.persona,
            title: row.title,
            state: row.state,
            urgency: row.urgency(),
            stake: row.gain_in_words(),
            source: row
                .sources
                .iter()
                .copied()
                .find(|source| source.excerpt.is_some()),
            remarks: Remark::fix(report, row.id, row.state, row.action),
            fault: row.fault,
            evidence: row.evidence,
        }
    }

    fn of_pages(report: &Report, fault: &FailingCheck<'a>) -> Self {
        let example = fault.example();
        Self {
            id: fault.id,
            persona: Persona::Scanner,
            title: fault.title,
            state: fault.state().into(),
            urgency: fault.urgency(),
            stake: format!("in {}", fault.places()),
            evidence: example.evidence.clone(),
            source: example
                .sources
                .iter()
                .find(|source| source.excerpt.is_some()),
            remarks: fault.remarks(report),
            fault: advice::fault_of(fault.id),
        }
    }
}
