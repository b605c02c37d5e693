//! An assessment, for a person and for CI.

use std::fmt;

use askama::Template;

use super::diff::page::Changes;
use super::diff::text::SCREEN_LINES;
use super::html::page;
use super::markdown::prose;
use super::{TextStyle, Tone, join, plain, words};
use crate::diff::Diff;
use crate::formats::prose::{count, list};
use crate::gate::{Alert, Assessment, Expectation};

#[derive(Template)]
#[template(path = "assessment.html")]
struct AssessmentPage<'a> {
    assessments: &'a [Assessment],
}

fn verdict(assessments: &[Assessment]) -> String {
    if let [only] = assessments
        && let Some(diff) = only.failing_diff()
    {
        return diff.outcome(&diff.events());
    }
    let results = || {
        assessments
            .iter()
            .flat_map(|assessment| &assessment.results)
    };
    match results().filter(|result| !result.met).count() {
        0 => "Every expectation is met.".to_owned(),
        unmet => format!(
            "{unmet} of {} failed.",
            count(results().count(), "expectation")
        ),
    }
}

impl Expectation {
    /// `name`, with a state in plain words.
    pub(crate) fn label(&self) -> String {
        match &self.check {
            Some(check) => format!("{} is {}", check.id, check.expected.in_words()),
            None => self.name.clone(),
        }
    }

    pub(crate) fn headline(&self) -> String {
        let mut headline = match &self.check {
            Some(check) => {
                let expected = check.expected.in_words();
                let found = check.found.in_words();
                let subject = format!("{} ({})", check.title, check.id);
                if expected == found {
                    format!("{subject}: {found}")
                } else {
                    format!("{subject}: expected {expected}, found {found}")
                }
            }
            None => format!("{}: found {}", self.name, self.found),
        };
        headline.extend(
            self.accepted
                .as_ref()
                .map(|reason| format!(" (accepted: {reason})")),
        );
        plain(&headline)
    }

    /// An accepted failure needs no evidence or advice.
    pub(super) fn details_shown(&self) -> &[String] {
        if self.met { &[] } else { &self.details }
    }
}

impl Assessment {
    /// The diff, when it is why the assessment fails.
    pub(crate) fn failing_diff(&self) -> Option<&Diff> {
        (self.diff.as_ref()).filter(|_| self.failing_moves().next().is_some())
    }

    /// Beside a diff, an expectation that simply holds needs no line.
    fn results_told(&self, is_beside_diff: bool) -> impl Iterator<Item = &Expectation> {
        let results = self.results.iter();
        results.filter(move |result| !is_beside_diff || !result.met || result.accepted.is_some())
    }

    /// What failed comes first, so that a red run never starts with "No check moved".
    fn starts_with_diff(&self) -> bool {
        self.holds()
            || self.failing_diff().is_some()
            || self.diff.as_ref().is_some_and(Diff::is_in_doubt)
    }

    /// The diff and the expectations in their order, without one that is empty.
    fn in_order(&self, diff: String, results: Vec<String>) -> String {
        let mut parts = vec![diff, join(results)];
        if !self.starts_with_diff() {
            parts.reverse();
        }
        parts.retain(|part| !part.is_empty());
        parts.join("\n")
    }

    /// The diff if it fails, and then each expectation, with the evidence and the fix for those that aren't met.
    pub fn to_text(&self, style: TextStyle) -> String {
        self.text_with(self.failing_diff(), style)
    }

    pub(crate) fn text_with(&self, diff: Option<&Diff>, style: TextStyle) -> String {
        let mut results = Vec::new();
        for result in self.results_told(diff.is_some() && !style.is_verbose) {
            let mark = if result.met {
                style.paint(Tone::Good, "ok    ")
            } else {
                style.paint(Tone::Bad, "FAILED")
            };
            results.push(format!("{mark} {}", result.headline()));
            let details = result.details_shown().iter();
            results.extend(details.map(|detail| format!("       · {}", plain(detail))));
        }
        results.extend(self.alerts_in_words().iter().map(|told| plain(told)));
        let room = SCREEN_LINES
            .saturating_sub(results.len() + 1)
            .max(SCREEN_LINES / 2);
        let diff = diff.map(|diff| join(diff.text_within(room, style)));
        self.in_order(diff.unwrap_or_default(), results)
    }

    /// The same as Markdown.
    pub fn to_markdown(&self) -> String {
        self.markdown_with(self.failing_diff())
    }

    pub(crate) fn markdown_with(&self, diff: Option<&Diff>) -> String {
        let mut results = Vec::new();
        for result in self.results_told(diff.is_some()) {
            let mark = if result.met { 'x' } else { ' ' };
            results.push(format!("- [{mark}] {}", prose(&result.headline())));
            let details = result.details_shown().iter();
            results.extend(details.map(|detail| format!("  - {}", prose(detail))));
        }
        results.extend(
            self.alerts_in_words()
                .iter()
                .map(|told| format!("- {}", prose(told))),
        );
        self.in_order(diff.map(Diff::to_markdown).unwrap_or_default(), results)
    }

    /// On a watched site: how its errors stand to those of the run before.
    fn alerts_in_words(&self) -> Vec<String> {
        let Some(alerts) = &self.alerts else {
            return Vec::new();
        };
        let kinds = [
            ("New since the last run", &alerts.new),
            ("Still failing", &alerts.still),
            ("Resolved", &alerts.resolved),
        ];
        let name = |alert: &Alert| match &alert.page {
            Some(page) => format!("{} on {}", alert.check, words::path(page)),
            None => alert.check.clone(),
        };
        (kinds.into_iter().filter(|(_, alerts)| !alerts.is_empty()))
            .map(|(kind, alerts)| format!("{kind}: {}.", list(alerts.iter().map(name))))
            .collect()
    }

    /// Assessments as one HTML file that needs no network.
    pub fn to_html(assessments: &[Self]) -> String {
        page(&AssessmentPage { assessments })
    }
}

impl fmt::Display for Assessment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text(TextStyle::default()))
    }
}
