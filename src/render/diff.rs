//! A diff and a history, for the terminal and for Markdown.

use std::fmt;

use super::{TextStyle, Tone, code, join, or_dash, plain, view};
use crate::diff::{Diff, History, HistoryStep, ScoreChange};
use crate::formats::prose::{count, list};

const QUIET_SHOWN: usize = 5;
const QUIET_LINES_SHOWN: usize = 6;
const MOVES_SHOWN: usize = 8;
/// In an outage the moves say nothing that its one cause doesn't.
const OUTAGE_MOVES_SHOWN: usize = 3;

impl ScoreChange {
    pub(super) fn arrow(&self) -> String {
        format!("{} → {}", or_dash(self.before), or_dash(self.after))
    }
}

impl Diff {
    pub(super) fn adjustments(&self) -> Vec<String> {
        let named = [("ARI-100", &self.ari), ("readiness-v2", &self.readiness)]
            .into_iter()
            .flat_map(|(rubric, change)| {
                change
                    .adjustments
                    .iter()
                    .map(move |adjustment| (rubric, adjustment))
            });
        named
            .map(|(rubric, adjustment)| {
                format!(
                    "{} {:+.2} on {rubric}",
                    adjustment.reason, adjustment.points
                )
            })
            .collect()
    }

    /// How many of a cause's moves are listed, where there would else be `usual`.
    fn moves_shown(&self, usual: usize) -> usize {
        if self.is_outage {
            OUTAGE_MOVES_SHOWN
        } else {
            usual
        }
    }

    /// Each cause with its changed bytes, and the checks that it moved.
    pub fn to_text(&self, style: TextStyle) -> String {
        let labelled = self.old.label.is_some() || self.new.label.is_some();
        let mut lines: Vec<String> = labelled
            .then(|| format!("From {}", plain(&format!("{} to {}", self.old, self.new))))
            .into_iter()
            .collect();
        lines.push(style.paint(
            Tone::Title,
            format!(
                "ARI-100        {}   {} → {}   {} → {}",
                self.ari.arrow(),
                self.old.grade,
                self.new.grade,
                self.old.level,
                self.new.level
            ),
        ));
        lines.push(style.paint(
            Tone::Title,
            format!("readiness-v2   {}", self.readiness.arrow()),
        ));
        lines.extend(
            self.warnings
                .iter()
                .map(|warning| style.paint(Tone::Fair, format!("! {}", plain(warning)))),
        );
        let width = self
            .moves
            .iter()
            .map(|moved| moved.name().len())
            .max()
            .unwrap_or(0);
        for group in view::groups(self) {
            let moves = group.distinct_moves();
            lines.push(String::new());
            for cause in group.causes {
                lines.push(style.paint(Tone::Title, plain(&group.heading(cause))));
                lines.extend(cause.lines().into_iter().map(|(sign, line)| {
                    let tone = match sign {
                        '+' => Tone::Good,
                        '-' => Tone::Bad,
                        _ => Tone::Quiet,
                    };
                    style.paint(tone, format!("  {sign} {line}"))
                }));
            }
            let shown = if style.is_verbose {
                usize::MAX
            } else {
                self.moves_shown(2 * MOVES_SHOWN)
            };
            for moved in moves.iter().take(shown) {
                let states = format!("{} → {}", moved.before, moved.after);
                lines.push(format!(
                    "  {:<width$}   {states:<16} {}  {}",
                    moved.name(),
                    style.paint(moved.kind, format!("{:>6}", moved.points_text())),
                    style.paint(Tone::Quiet, moved.remark())
                ));
            }
            // Where the status stayed, only the finding says what moved.
            let steady = moves
                .iter()
                .take(shown)
                .filter(|moved| moved.before == moved.after);
            lines.extend(steady.map(|moved| {
                style.paint(
                    Tone::Quiet,
                    format!("  {}: {}", moved.id, plain(&moved.evidence)),
                )
            }));
            lines.extend(
                (moves.len() > shown)
                    .then(|| format!("  and {} more; --verbose lists them", moves.len() - shown)),
            );
        }
        lines.extend(
            self.moves
                .is_empty()
                .then(|| "\nNo check moved.".to_owned()),
        );
        lines.extend((!self.adjustments().is_empty()).then(|| {
            format!(
                "\n{}",
                style.paint(
                    Tone::Quiet,
                    format!("Adjustments: {}", self.adjustments().join(", "))
                )
            )
        }));
        let shown = if style.is_verbose {
            usize::MAX
        } else {
            QUIET_SHOWN
        };
        lines.extend((!self.products.is_empty()).then(|| "\nProducts:".to_owned()));
        lines.extend(
            self.products
                .iter()
                .take(shown)
                .map(|change| format!("  {}", plain(&change.summary()))),
        );
        lines.extend(
            (self.products.len() > shown)
                .then(|| format!("  and {} more", self.products.len() - shown)),
        );
        lines.extend((!self.quiet.is_empty()).then(|| "\nChanged, and moved nothing:".to_owned()));
        for change in self.quiet.iter().take(shown) {
            lines.push(format!("  {}", plain(&change.summary)));
            let sides = [('-', &change.removed), ('+', &change.added)];
            for (sign, text) in sides.into_iter().filter(|_| change.is_edit) {
                let most = if style.is_verbose {
                    usize::MAX
                } else {
                    QUIET_LINES_SHOWN
                };
                let rest = text.lines().count().saturating_sub(most);
                let more = (rest > 0)
                    .then(|| format!("… {}; --verbose lists them", count(rest, "more line")));
                let quoted = text.lines().take(most).map(plain).chain(more);
                lines.extend(
                    quoted.map(|line| style.paint(Tone::Quiet, format!("    {sign} {line}"))),
                );
            }
        }
        lines.extend(
            (self.quiet.len() > shown).then(|| format!("  and {} more", self.quiet.len() - shown)),
        );
        join(lines)
    }

    /// The diff as Markdown, fit for a pull request.
    pub fn to_markdown(&self) -> String {
        let mut lines = vec![format!(
            "## ARI-100 {} ({} → {}, {} → {}) · readiness-v2 {}\n",
            self.ari.arrow(),
            self.old.grade,
            self.new.grade,
            self.old.level,
            self.new.level,
            self.readiness.arrow()
        )];
        lines.push(format!(
            "From {} to {}.",
            code(&self.old.to_string()),
            code(&self.new.to_string())
        ));
        lines.extend(
            self.warnings
                .iter()
                .map(|warning| format!("\n> {}", code(warning))),
        );
        for group in view::groups(self) {
            let moves = group.distinct_moves();
            for cause in group.causes {
                // Each line starts with its sign, so none can close the fence.
                lines.push(format!("\n### {}\n\n```diff", code(&group.heading(cause))));
                lines.extend(
                    cause
                        .lines()
                        .into_iter()
                        .map(|(sign, line)| format!("{sign} {line}")),
                );
                lines.push("```".to_owned());
            }
            lines.push("\n| Check | Before | After | Points | |\n|---|---|---|--:|---|".to_owned());
            let shown = self.moves_shown(usize::MAX);
            lines.extend(moves.iter().take(shown).map(|moved| {
                format!(
                    "| `{}` | {} | {} | {} | {} |",
                    moved.name(),
                    moved.before,
                    moved.after,
                    moved.points_text(),
                    moved.remark()
                )
            }));
            lines.extend(
                (moves.len() > shown)
                    .then(|| format!("| and {} more | | | | |", moves.len() - shown)),
            );
        }
        lines.extend(
            self.moves
                .is_empty()
                .then(|| "\nNo check moved.".to_owned()),
        );
        lines.extend(
            (!self.adjustments().is_empty())
                .then(|| format!("\nAdjustments: {}.", self.adjustments().join(", "))),
        );
        lines.extend((!self.products.is_empty()).then(|| "\nProducts:".to_owned()));
        lines.extend(
            self.products
                .iter()
                .take(4 * QUIET_SHOWN)
                .map(|change| format!("- {}", code(&change.summary()))),
        );
        lines.extend((!self.quiet.is_empty()).then(|| "\nChanged, and moved nothing:".to_owned()));
        lines.extend(
            self.quiet
                .iter()
                .take(4 * QUIET_SHOWN)
                .map(|change| format!("- {}", code(&change.summary))),
        );
        join(lines)
    }
}

impl HistoryStep {
    /// The checks behind the step, the weightiest first.
    pub(super) fn checks(&self) -> String {
        let mut moves: Vec<_> = self.moves.iter().collect();
        moves.sort_by(|a, b| b.points.abs().total_cmp(&a.points.abs()));
        list(
            &moves
                .iter()
                .map(|moved| format!("{} {:+.1}", moved.name(), moved.points))
                .collect::<Vec<_>>(),
        )
    }
}

impl History {
    /// One row for each recording, with the checks that moved under it.
    pub fn to_text(&self, style: TextStyle) -> String {
        let mut lines = vec![style.paint(
            Tone::Title,
            "recorded              ARI-100      readiness-v2  label",
        )];
        for step in &self.steps {
            let at = &step.snapshot;
            lines.push(format!(
                "{}  {:>3} {:<2} {}    {:>3}           {}",
                at.recorded_at,
                or_dash(step.ari),
                at.grade,
                at.level,
                or_dash(step.readiness),
                plain(at.label.as_deref().unwrap_or(&at.url))
            ));
            lines.extend(
                (!step.moves.is_empty())
                    .then(|| format!("    {}", style.paint(Tone::Quiet, step.checks()))),
            );
        }
        join(lines)
    }

    /// The history as a Markdown table.
    pub fn to_markdown(&self) -> String {
        let row = |step: &HistoryStep| {
            format!(
                "| {} | {} | {} | {} | {} |",
                step.snapshot.recorded_at,
                step.snapshot.label.as_deref().map(code).unwrap_or_default(),
                or_dash(step.ari),
                or_dash(step.readiness),
                step.checks()
            )
        };
        join(
            std::iter::once(
                "| Recorded | Label | ARI-100 | readiness-v2 | Moved |\n|---|---|--:|--:|---|"
                    .to_owned(),
            )
            .chain(self.steps.iter().map(row))
            .collect(),
        )
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text(TextStyle::default()))
    }
}
