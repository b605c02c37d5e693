//! A history for the terminal, and as Markdown.

use super::diff::CauseLimits;
use super::markdown::prose;
use super::view::{self, MoveGroup};
use super::{TextStyle, Tone, code, join, or_dash, plain};
use crate::diff::{Diff, History, HistoryStep};
use crate::formats::prose::count;
use crate::report::Decision;

const CAUSES_SHOWN: usize = 3;
const BRIEF: CauseLimits = CauseLimits { lines: 2, moves: 3 };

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
                let told = moved.flat_map(|diff| causes_as_text(diff, style));
                lines.extend(told.map(|line| format!("    {line}")));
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
            lines.extend(moved.flat_map(causes_as_markdown));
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

/// A step shows few of a cause's checks, so the weightiest come first.
fn weighed_groups(diff: &Diff) -> Vec<MoveGroup<'_>> {
    let mut groups = view::groups(diff);
    groups.iter_mut().for_each(MoveGroup::put_weightiest_first);
    groups
}

fn causes_as_text(diff: &Diff, style: TextStyle) -> Vec<String> {
    let mut lines = vec![style.paint(diff.standing().1, plain(&diff.headline()))];
    lines.extend(
        diff.score_caveats()
            .iter()
            .map(|told| style.paint(Tone::Fair, format!("! {told}"))),
    );
    let (groups, shown) = (weighed_groups(diff), style.limit(CAUSES_SHOWN));
    lines.extend(
        groups
            .iter()
            .take(shown)
            .flat_map(|group| group.to_text(BRIEF, style)),
    );
    let rest = groups.len().saturating_sub(shown);
    lines.extend(
        (rest > 0).then(|| format!("and {}; --verbose lists them", count(rest, "more cause"))),
    );
    lines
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

fn causes_as_markdown(diff: &Diff) -> Vec<String> {
    let groups = weighed_groups(diff);
    if groups.is_empty() {
        return Vec::new();
    }
    let (old, new) = (code(&diff.old.to_string()), code(&diff.new.to_string()));
    let mut lines = vec![format!("\n### From {old} to {new}")];
    lines.extend(
        groups
            .iter()
            .take(CAUSES_SHOWN)
            .flat_map(|group| group.to_markdown("####", BRIEF)),
    );
    let rest = groups.len().saturating_sub(CAUSES_SHOWN);
    lines.extend(
        (rest > 0).then(|| format!("\nThe step's diff has {}.", count(rest, "more cause"))),
    );
    lines
}
