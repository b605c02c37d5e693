//! A history for the terminal, and as Markdown.

use super::diff::lines::{Line, Room};
use super::diff::markdown::as_markdown;
use super::diff::text::as_text;
use super::markdown::prose;

use super::{TextStyle, Tone, code, join, or_dash, plain};
use crate::diff::{Diff, History, HistoryStep};

use crate::report::Decision;

const STEP_LINES: usize = 24;

/// One site's steps, each with its place in `History::steps`.
pub(super) struct SiteSteps<'a> {
    pub site: &'a str,
    pub steps: Vec<(usize, &'a HistoryStep)>,
}

impl History {
    /// The sites, in the order of their first recordings.
    pub(super) fn by_site(&self) -> Vec<SiteSteps<'_>> {
        let mut sites: Vec<SiteSteps<'_>> = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            match sites.iter_mut().find(|own| own.site == step.site) {
                Some(own) => own.steps.push((index, step)),
                None => sites.push(SiteSteps {
                    site: &step.site,
                    steps: vec![(index, step)],
                }),
            }
        }
        sites
    }

    /// For each site, one row for each recording, with what changed and why under it.
    pub fn to_text(&self, style: TextStyle) -> String {
        let mut lines = Vec::new();
        for SiteSteps { site, steps } in self.by_site() {
            lines.extend((!lines.is_empty()).then(String::new));
            lines.push(style.paint(Tone::Title, plain(site)));
            lines.push(style.paint(
                Tone::Title,
                "recorded              ARI-100      readiness-v2  label",
            ));
            for (_, step) in steps {
                let at = &step.snapshot;
                lines.push(format!(
                    "{}  {:>3} {:<2} {}    {:>3}           {}",
                    at.recorded_at,
                    or_dash(step.ari),
                    at.grade,
                    at.level,
                    or_dash(step.readiness),
                    plain(at.label.as_deref().unwrap_or_default())
                ));
                lines.extend(gate_note(step).map(|note| format!("    {note}")));
                let moved = step.diff.iter().filter(|diff| !diff.moves.is_empty());
                lines.extend(moved.flat_map(|diff| events_as_text(diff, style)));
            }
        }
        join(lines)
    }

    /// The history as a Markdown table for each site, followed by each step's causes.
    pub fn to_markdown(&self) -> String {
        let mut lines = Vec::new();
        for SiteSteps { site, steps } in self.by_site() {
            lines.extend((!lines.is_empty()).then(String::new));
            lines.push(format!("## History of {}", code(site)));
            lines.push("\n| Recorded | Label | ARI-100 | readiness-v2 | What happened |\n|---|---|--:|--:|---|".to_owned());
            lines.extend(steps.iter().map(|(_, step)| row_as_markdown(step)));
            let moved = steps.iter().filter_map(|(_, step)| step.diff.as_ref());
            lines.extend(moved.flat_map(events_as_markdown));
        }
        join(lines)
    }
}

/// What the gate says of a step, where its moves alone would suggest otherwise.
fn gate_note(step: &HistoryStep) -> Option<String> {
    let has_regressed = step.diff.as_ref()?.regressions().next().is_some();
    let note = match step.result? {
        Decision::Passed if has_regressed => "The gate lets this step pass.",
        Decision::Undecided => "The gate can't tell whether this step is worse.",
        _ => return None,
    };
    Some(note.to_owned())
}

fn events_as_text(diff: &Diff, style: TextStyle) -> Vec<String> {
    let caveats = diff.score_caveats().into_iter().map(Line::Caution);
    let mut told: Vec<_> = caveats
        .chain(diff.regression_lines(style.room(STEP_LINES)))
        .collect();
    told.retain(|line| !matches!(line, Line::Blank));
    let has_events = told.iter().any(|line| matches!(line, Line::Heading(..)));
    let headline = if has_events {
        diff.verdict()
    } else {
        diff.headline()
    };
    let mut lines = vec![style.paint(diff.badge().1, plain(&headline))];
    lines.extend(as_text(&told, style));
    lines
        .iter()
        .map(|line| format!("    {}", line.replace('\n', "\n    ")))
        .collect()
}

fn row_as_markdown(step: &HistoryStep) -> String {
    let told = (step.diff.iter())
        .flat_map(|diff| std::iter::once(diff.headline()).chain(diff.score_caveats()))
        .chain(gate_note(step));
    format!(
        "| {} | {} | {} | {} | {} |",
        step.snapshot.recorded_at,
        step.snapshot.label.as_deref().map(code).unwrap_or_default(),
        or_dash(step.ari),
        or_dash(step.readiness),
        prose(&told.collect::<Vec<_>>().join(" "))
    )
}

fn events_as_markdown(diff: &Diff) -> Vec<String> {
    let events = as_markdown(&diff.regression_lines(Room::Lines(STEP_LINES)), "####");
    let heading = format!(
        "\n### From {} to {}",
        code(&diff.old.to_string()),
        code(&diff.new.to_string())
    );
    let heading = (!events.is_empty()).then_some(heading);
    heading.into_iter().chain(events).collect()
}
