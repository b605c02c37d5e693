//! A diff as Markdown.

use super::diff::{CauseLimits, FEW_MOVES};
use super::markdown::{advice, prose};
use super::view::{self, ChangedLine, MoveGroup};
use super::{code, join};
use crate::diff::{Diff, Move, ProductChange};
use crate::formats::prose::count;

const NEWS_SHOWN: usize = 20;
/// Of each side of a change.
const LINES_SHOWN: usize = 20;

impl Diff {
    /// The diff as Markdown, fit for a pull request.
    pub fn to_markdown(&self) -> String {
        let mut lines = vec![
            format!("## {}", prose(self.headline().trim_end_matches('.'))),
            String::new(),
            format!(
                "ARI-100 {} ({}) · readiness-v2 {} · {} · from {} to {}",
                self.ari.arrow(),
                self.grades_and_levels(),
                self.readiness.arrow(),
                self.pages,
                code(&self.old.to_string()),
                code(&self.new.to_string())
            ),
        ];
        lines.extend((self.cautions().iter()).map(|caution| format!("\n> {}", prose(caution))));
        let limits = CauseLimits {
            lines: LINES_SHOWN,
            moves: if self.is_outage {
                FEW_MOVES
            } else {
                usize::MAX
            },
        };
        for group in view::groups(self) {
            lines.extend(group.to_markdown("###", limits));
            let told = |(id, fix)| format!("\n**To fix** {}: {}", code(id), advice(fix));
            lines.extend(group.fix().map(told));
        }
        lines.extend(self.adjustments().map(|told| format!("\n{told}")));
        let products = self.products.iter().map(ProductChange::summary);
        lines.extend(news("Products:", products.collect()));
        let edits = self.edits.iter().map(|edit| edit.summary.clone());
        lines.extend(news(&format!("{}:", self.edits_heading()), edits.collect()));
        let quiet = self.untold().map(|change| change.summary.clone());
        lines.extend(news("Changed, and moved nothing:", quiet.collect()));
        lines.extend(self.markup_note().map(|note| format!("\n{note}")));
        join(lines)
    }
}

impl MoveGroup<'_> {
    /// Each cause under a heading of this `level`, such as `###`, and then a table of the checks.
    pub(super) fn to_markdown(&self, level: &str, limits: CauseLimits) -> Vec<String> {
        let mut lines = Vec::new();
        for cause in self.causes {
            // Each line starts with its sign, so none can close the fence.
            lines.push(format!(
                "\n{level} {}\n\n```diff",
                code(&self.heading(cause))
            ));
            lines.extend(cause.lines(limits.lines).iter().map(ChangedLine::to_string));
            lines.push("```".to_owned());
        }
        lines.push("\n| Check | Change | Effect |\n|---|---|---|".to_owned());
        let moves = self.distinct_moves();
        lines.extend(moves.iter().take(limits.moves).map(row));
        let rest = moves.len().saturating_sub(limits.moves);
        lines.extend((rest > 0).then(|| format!("| and {rest} more | | |")));
        lines
    }
}

fn row(moved: &Move) -> String {
    let mut check = format!("{} ({})", advice(moved.title()), code(&moved.name()));
    let notes = moved.needed_notes();
    check.extend((!notes.is_empty()).then(|| format!(": {}", prose(&notes.join(" ")))));
    format!("| {check} | {} | {} |", moved.states(), moved.effect())
}

fn news(heading: &str, news: Vec<String>) -> Vec<String> {
    let rest = news.len().saturating_sub(NEWS_SHOWN);
    let heading = (!news.is_empty()).then(|| format!("\n{heading}"));
    let items = (news.into_iter().take(NEWS_SHOWN)).map(|item| format!("- {}", prose(&item)));
    let more = (rest > 0).then(|| format!("- and {}", count(rest, "more change")));
    heading.into_iter().chain(items).chain(more).collect()
}
