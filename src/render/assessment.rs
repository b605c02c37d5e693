//! An assessment, for a person and for CI.

use std::fmt;

use askama::Template;

use super::annotations::annotation;
use super::diff_page::Causes;
use super::html::page;
use super::markdown::prose;
use super::{TextStyle, Tone, join, plain};
use crate::diff::{Diff, Severity};
use crate::formats::prose::count;
use crate::gate::{Assessment, Expectation};

#[derive(Template)]
#[template(path = "assessment.html")]
struct AssessmentPage<'a> {
    assessments: &'a [Assessment],
}

fn verdict(assessments: &[Assessment]) -> String {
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
                let (expected, found) = (check.expected.in_words(), check.found.in_words());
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
        (self.diff.as_ref()).filter(|_| !self.open_regressions.is_empty())
    }

    /// Each expectation, with the evidence and the fix for those that aren't met.
    pub fn to_text(&self, style: TextStyle) -> String {
        let mut lines = Vec::new();
        for result in &self.results {
            lines.push(format!(
                "{} {}",
                if result.met {
                    style.paint(Tone::Good, "ok    ")
                } else {
                    style.paint(Tone::Bad, "FAILED")
                },
                result.headline()
            ));
            lines.extend(
                result
                    .details_shown()
                    .iter()
                    .map(|detail| format!("       · {}", plain(detail))),
            );
        }
        lines.extend(
            self.failing_diff()
                .map(|diff| format!("\n{}", diff.to_text(style))),
        );
        join(lines)
    }

    /// The same as a Markdown list.
    pub fn to_markdown(&self) -> String {
        let item = |result: &Expectation| {
            let details: String = result
                .details_shown()
                .iter()
                .flat_map(|detail| ["\n  - ".to_owned(), prose(detail)])
                .collect();
            format!(
                "- [{}] {}{details}",
                if result.met { 'x' } else { ' ' },
                prose(&result.headline())
            )
        };
        join(
            self.results
                .iter()
                .map(item)
                .chain(
                    self.failing_diff()
                        .map(|diff| format!("\n{}", diff.to_markdown())),
                )
                .collect(),
        )
    }

    /// Assessments as one HTML file that needs no network.
    pub fn to_html(assessments: &[Self]) -> String {
        page(&AssessmentPage { assessments })
    }

    /// A GitHub Actions annotation for each expectation that isn't met, and for each regression that fails it.
    pub fn to_github(&self) -> String {
        let results = self.results.iter().map(|result| {
            if result.met {
                format!("ok {}", result.headline())
            } else {
                annotation(
                    "error",
                    &result.label(),
                    &[vec![result.headline()], result.details.clone()].concat(),
                )
            }
        });
        let regressions = self.open_regressions.iter();
        let moves = self.diff.iter().flat_map(Diff::told_moves);
        let warnings = moves.filter(|moved| {
            moved.severity == Some(Severity::Warning) && !self.open_regressions.contains(moved)
        });
        join(
            results
                .chain(regressions.map(|moved| moved.annotation("error")))
                .chain(warnings.map(|moved| moved.annotation("warning")))
                .collect(),
        )
    }
}

impl fmt::Display for Assessment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text(TextStyle::default()))
    }
}
