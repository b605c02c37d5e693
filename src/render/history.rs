//! A history for the terminal, and as Markdown.

use super::diff::and_more;
use super::markdown::prose;
use super::view::{self, MoveGroup};
use super::{TextStyle, Tone, code, join, or_dash, plain};
use crate::diff::{Diff, History, HistoryStep};
use crate::formats::prose::list;
use crate::report::Rubric;

const CAUSES_SHOWN: usize = 3;
/// Of each side of a change.
const LINES_SHOWN: usize = 2;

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
                let moved = step.diff.iter().filter(|diff| !diff.moves.is_empty());
                let told = moved.flat_map(|diff| causes_as_text(diff, style));
                lines.extend(told.map(|line| format!("    {line}")));
            }
        }
        join(lines)
    }

    /// The history as a Markdown table for each site.
    pub fn to_markdown(&self) -> String {
        let mut lines = Vec::new();
        for SiteSteps { site, steps } in self.by_site() {
            lines.extend((!lines.is_empty()).then(String::new));
            lines.push(format!("## History of {}", code(site)));
            lines.push("\n| Recorded | Label | ARI-100 | readiness-v2 | What happened |\n|---|---|--:|--:|---|".to_owned());
            lines.extend(steps.into_iter().map(|(_, step)| {
                format!(
                    "| {} | {} | {} | {} | {} |",
                    step.snapshot.recorded_at,
                    step.snapshot.label.as_deref().map(code).unwrap_or_default(),
                    or_dash(step.ari),
                    or_dash(step.readiness),
                    step.diff
                        .as_ref()
                        .map(causes_as_markdown)
                        .unwrap_or_default()
                )
            }));
        }
        join(lines)
    }
}

/// A cause's checks, the weightiest first, in one list for each rubric so that their points are never mixed.
fn checks_by_rubric(group: &MoveGroup<'_>) -> Vec<String> {
    let mut moves = group.distinct_moves();
    moves.sort_by(|a, b| (a.rubric.cmp(&b.rubric)).then(b.points.abs().total_cmp(&a.points.abs())));
    let lists = moves.chunk_by(|a, b| a.rubric == b.rubric).map(|moves| {
        let named = moves.iter().map(|moved| match moved.rubric {
            Rubric::Ari | Rubric::Readiness => format!("{} {:+.1}", moved.name(), moved.points),
            _ => format!("{} {} → {}", moved.name(), moved.before, moved.after),
        });
        format!(
            "{}: {}",
            moves[0].rubric.title(),
            list(&named.collect::<Vec<_>>())
        )
    });
    lists.collect()
}

fn causes_as_text(diff: &Diff, style: TextStyle) -> Vec<String> {
    let mut lines = vec![style.paint(diff.standing().1, plain(&diff.headline()))];
    let (groups, shown) = (view::groups(diff), style.limit(CAUSES_SHOWN));
    for group in groups.iter().take(shown) {
        for cause in group.causes {
            lines.push(plain(&group.heading(cause)));
            let changed = cause.lines(style.limit(LINES_SHOWN)).into_iter();
            lines.extend(changed.map(|line| style.paint(line.tone(), format!("  {line}"))));
        }
        let checks = checks_by_rubric(group).into_iter();
        lines
            .extend(checks.map(|checks| style.paint(Tone::Quiet, format!("  {}", plain(&checks)))));
    }
    lines.extend(and_more(groups.len(), shown));
    lines
}

fn causes_as_markdown(diff: &Diff) -> String {
    let mut told = vec![prose(&diff.headline())];
    let groups = view::groups(diff);
    for group in groups.iter().take(CAUSES_SHOWN) {
        if let Some(cause) = group.causes.first() {
            told.push(format!("**{}**", code(&group.heading(cause))));
            told.extend(
                cause
                    .lines(LINES_SHOWN)
                    .iter()
                    .map(|line| code(&line.to_string())),
            );
        }
        told.push(format!("({}).", prose(&checks_by_rubric(group).join("; "))));
    }
    let rest = groups.len().saturating_sub(CAUSES_SHOWN);
    told.extend((rest > 0).then(|| format!("The step's diff has {rest} more.")));
    told.join(" ")
}
