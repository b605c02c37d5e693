//! A diff for the terminal, and as Markdown.

use std::fmt;

use super::markdown::{advice, prose};
use super::view::{self, ChangedLine, MoveGroup};
use super::{TextStyle, Tone, code, join, plain};
use crate::diff::{Diff, Move, ProductChange};
use crate::formats::prose::count;

const NEWS_SHOWN: usize = 5;
const NEWS_SHOWN_IN_MARKDOWN: usize = 20;
/// A diff should fit a screen, so the news gives way.
const SCREEN_LINES: usize = 30;
/// Ever shorter ways to tell the news: how many changes, and how many lines of each side.
const BRIEFER_NEWS: [(usize, Option<usize>); 3] = [(NEWS_SHOWN, Some(2)), (3, Some(2)), (3, None)];
const MOVES_SHOWN: usize = 16;
/// In an outage the moves say nothing that its one cause doesn't.
const OUTAGE_MOVES_SHOWN: usize = 3;
/// Of each side of a change.
pub(super) const LINES_SHOWN: usize = 6;
const LINES_SHOWN_IN_MARKDOWN: usize = 20;

impl Diff {
    /// How many of a cause's moves are listed, where there would else be `usual`.
    fn moves_shown(&self, usual: usize) -> usize {
        if self.is_outage {
            OUTAGE_MOVES_SHOWN
        } else {
            usual
        }
    }

    /// What happened, then each cause with its changed bytes and the checks that it moved.
    pub fn to_text(&self, style: TextStyle) -> String {
        let (old, new) = (&self.old, &self.new);
        let mut lines = vec![style.paint(self.standing().1, plain(&self.headline()))];
        let is_labelled = old.label.is_some() || new.label.is_some();
        lines.extend(is_labelled.then(|| plain(&format!("From {old} to {new}"))));
        let scores = [
            format!(
                "ARI-100        {}   {} → {}   {} → {}",
                self.ari.arrow(),
                old.grade,
                new.grade,
                old.level,
                new.level
            ),
            format!("readiness-v2   {}", self.readiness.arrow()),
        ];
        lines.extend(scores.map(|line| style.paint(Tone::Title, line)));
        let warned = |warning: &String| style.paint(Tone::Fair, format!("! {}", plain(warning)));
        lines.extend(self.warnings.iter().map(warned));
        for group in view::groups(self) {
            lines.push(String::new());
            lines.extend(self.group_as_text(&group, style));
        }
        let adjustments = self
            .adjustments()
            .map(|told| style.paint(Tone::Quiet, told));
        lines.extend(adjustments.map(|told| format!("\n{told}")));
        let mut news = self.news_as_text(
            style.limit(NEWS_SHOWN),
            Some(style.limit(LINES_SHOWN)),
            style,
        );
        let height =
            |lines: &[String]| -> usize { lines.iter().map(|line| line.split('\n').count()).sum() };
        for (shown, lines_shown) in BRIEFER_NEWS {
            if !style.is_verbose && height(&lines) + height(&news) > SCREEN_LINES {
                news = self.news_as_text(shown, lines_shown, style);
            }
        }
        lines.extend(news);
        join(lines)
    }

    fn group_as_text(&self, group: &MoveGroup<'_>, style: TextStyle) -> Vec<String> {
        let mut lines = Vec::new();
        for cause in group.causes {
            lines.push(style.paint(Tone::Title, plain(&group.heading(cause))));
            let changed = cause.lines(style.limit(LINES_SHOWN)).into_iter();
            lines.extend(changed.map(|line| style.paint(line.tone(), format!("  {line}"))));
        }
        let width = self
            .moves
            .iter()
            .map(|moved| moved.name().len())
            .max()
            .unwrap_or(0);
        let moves = group.distinct_moves();
        let states = |moved: &Move| format!("{} → {}", moved.before, moved.after);
        let states_width = self
            .moves
            .iter()
            .map(|moved| states(moved).chars().count())
            .fold(16, usize::max);
        // When a whole domain starts or stops counting, a few of its checks tell the story.
        let telling = match moves.len() {
            ..=MOVES_SHOWN => MOVES_SHOWN,
            _ => moves
                .iter()
                .filter(|moved| !moved.crosses_a_gate())
                .count()
                .clamp(OUTAGE_MOVES_SHOWN, MOVES_SHOWN),
        };
        let shown = style.limit(self.moves_shown(telling));
        for moved in moves.iter().take(shown) {
            let states = states(moved);
            let remark = plain(&format!("{}: {}", moved.remark(), moved.title()));
            lines.push(format!(
                "  {:<width$}   {states:<states_width$} {}  {}",
                moved.name(),
                style.paint(moved.kind, format!("{:>6}", moved.points_text())),
                style.paint(Tone::Quiet, remark)
            ));
            // Where the state stayed, only the finding says what moved.
            if moved.before == moved.after || style.is_verbose {
                let finding = moved.finding().map(|finding| plain(&finding));
                lines.extend(
                    finding.map(|finding| style.paint(Tone::Quiet, format!("    {finding}"))),
                );
            }
        }
        lines.extend(and_more(moves.len(), shown));
        if style.is_verbose {
            lines.extend(
                group
                    .paths()
                    .iter()
                    .map(|path| format!("    on {}", plain(path))),
            );
        }
        lines
    }

    /// What changed and moved no check. Without `lines_shown`, each change has its summary alone.
    fn news_as_text(
        &self,
        shown: usize,
        lines_shown: Option<usize>,
        style: TextStyle,
    ) -> Vec<String> {
        let mut lines = Vec::new();
        lines.extend((!self.products.is_empty()).then(|| "\nProducts:".to_owned()));
        let products = self.products.iter().take(shown);
        lines.extend(products.map(|change| format!("  {}", plain(&change.summary()))));
        lines.extend(and_more(self.products.len(), shown));
        lines.extend((!self.quiet.is_empty()).then(|| "\nChanged, and moved nothing:".to_owned()));
        for change in self.quiet.iter().take(shown) {
            lines.push(format!("  {}", plain(&change.summary)));
            let changed = lines_shown.into_iter().flat_map(|most| change.lines(most));
            lines.extend(changed.map(|line| style.paint(Tone::Quiet, format!("    {line}"))));
        }
        lines.extend(and_more(self.quiet.len(), shown));
        lines
    }

    /// The diff as Markdown, fit for a pull request.
    pub fn to_markdown(&self) -> String {
        let (old, new) = (&self.old, &self.new);
        let mut lines = vec![
            format!("## {}", prose(self.headline().trim_end_matches('.'))),
            String::new(),
            format!(
                "ARI-100 {} ({} → {}, {} → {}) · readiness-v2 {} · from {} to {}",
                self.ari.arrow(),
                old.grade,
                new.grade,
                old.level,
                new.level,
                self.readiness.arrow(),
                code(&old.to_string()),
                code(&new.to_string())
            ),
        ];
        lines.extend((self.warnings.iter()).map(|warning| format!("\n> {}", prose(warning))));
        for group in view::groups(self) {
            lines.extend(self.group_as_markdown(&group));
        }
        lines.extend(self.adjustments().map(|told| format!("\n{told}")));
        let products = self.products.iter().map(ProductChange::summary);
        lines.extend(news_as_markdown("Products:", products.collect()));
        let quiet = self.quiet.iter().map(|change| change.summary.clone());
        lines.extend(news_as_markdown(
            "Changed, and moved nothing:",
            quiet.collect(),
        ));
        join(lines)
    }

    fn group_as_markdown(&self, group: &MoveGroup<'_>) -> Vec<String> {
        let mut lines = Vec::new();
        for cause in group.causes {
            // Each line starts with its sign, so none can close the fence.
            lines.push(format!("\n### {}\n\n```diff", code(&group.heading(cause))));
            lines.extend(
                cause
                    .lines(LINES_SHOWN_IN_MARKDOWN)
                    .iter()
                    .map(ChangedLine::to_string),
            );
            lines.push("```".to_owned());
        }
        lines.push("\n| Check | Before | After | Points | |\n|---|---|---|--:|---|".to_owned());
        let (moves, shown) = (group.distinct_moves(), self.moves_shown(usize::MAX));
        for moved in moves.iter().take(shown) {
            let finding = moved.finding().filter(|_| moved.before == moved.after);
            lines.push(format!(
                "| {} {} | {} | {} | {} | {}{} |",
                advice(moved.title()),
                code(&moved.name()),
                moved.before,
                moved.after,
                moved.points_text(),
                moved.remark(),
                finding
                    .map(|finding| format!(". {}", prose(&finding)))
                    .unwrap_or_default()
            ));
        }
        lines.extend(
            (moves.len() > shown).then(|| format!("| and {} more | | | | |", moves.len() - shown)),
        );
        lines
    }
}

pub(super) fn and_more(all: usize, shown: usize) -> Option<String> {
    (all > shown).then(|| format!("  and {} more; --verbose lists them", all - shown))
}

fn news_as_markdown(heading: &str, news: Vec<String>) -> Vec<String> {
    let rest = news.len().saturating_sub(NEWS_SHOWN_IN_MARKDOWN);
    let heading = (!news.is_empty()).then(|| format!("\n{heading}"));
    let items =
        (news.into_iter().take(NEWS_SHOWN_IN_MARKDOWN)).map(|item| format!("- {}", prose(&item)));
    let more = (rest > 0).then(|| format!("- and {}", count(rest, "more change")));
    heading.into_iter().chain(items).chain(more).collect()
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text(TextStyle::default()))
    }
}
