//! A diff for the terminal.

use std::fmt;

use super::view::{self, MoveGroup};
use super::{TextStyle, Tone, join, plain};
use crate::diff::{Diff, Move};

const NEWS_SHOWN: usize = 5;
/// A diff should fit a screen, so the news gives way.
const SCREEN_LINES: usize = 30;
/// Ever shorter ways to tell the news: how many changes, and how many lines of each side.
const BRIEFER_NEWS: [(usize, Option<usize>); 3] = [(NEWS_SHOWN, Some(2)), (3, Some(2)), (3, None)];
const MOVES_SHOWN: usize = 16;
/// Where one cause moves scores of checks, as in an outage, these few tell the story.
pub(super) const FEW_MOVES: usize = 3;
/// Of each side of a change.
pub(super) const LINES_SHOWN: usize = 6;

/// How much of one cause is shown.
#[derive(Clone, Copy)]
pub(super) struct CauseLimits {
    /// Of each side of a change.
    pub lines: usize,
    pub moves: usize,
}

impl Diff {
    /// What happened, then each cause with its changed bytes and the checks that it moved.
    pub fn to_text(&self, style: TextStyle) -> String {
        let mut lines = self.head_as_text(style);
        for group in view::groups(self) {
            let limits = CauseLimits {
                lines: LINES_SHOWN,
                moves: self.telling_moves(&group),
            };
            lines.push(String::new());
            lines.extend(group.to_text(limits, style));
            lines.extend(group.fix().map(|(id, fix)| format!("  To fix {id}: {fix}")));
        }
        if let Some(adjustments) = self.adjustments() {
            lines.extend([String::new(), style.paint(Tone::Quiet, adjustments)]);
        }
        let room = style.limit(SCREEN_LINES).saturating_sub(lines.len());
        lines.extend(self.news_within(room, style));
        join(lines)
    }

    /// The headline, the scores and the warnings.
    fn head_as_text(&self, style: TextStyle) -> Vec<String> {
        let (old, new) = (&self.old, &self.new);
        let mut lines = vec![style.paint(self.standing().1, plain(&self.headline()))];
        lines.extend((old.label != new.label).then(|| plain(&format!("From {old} to {new}"))));
        let scores = [
            format!(
                "ARI-100        {}   {}",
                self.ari.arrow(),
                self.grades_and_levels()
            ),
            format!("readiness-v2   {}", self.readiness.arrow()),
        ];
        lines.extend(scores.map(|line| style.paint(Tone::Title, line)));
        lines.push(style.paint(Tone::Quiet, self.pages.to_string()));
        let warned = |caution: &String| style.paint(Tone::Fair, format!("! {}", plain(caution)));
        lines.extend(self.cautions().iter().map(warned));
        lines
    }

    pub(super) fn grades_and_levels(&self) -> String {
        let (old, new) = (&self.old, &self.new);
        format!(
            "grade {} → {}, level {} → {}",
            old.grade, new.grade, old.level, new.level
        )
    }

    /// How many of a cause's moves are worth a line. When a whole domain starts or stops counting, few are.
    fn telling_moves(&self, group: &MoveGroup<'_>) -> usize {
        let moves = group.distinct_moves();
        if self.is_outage {
            FEW_MOVES
        } else if moves.len() <= MOVES_SHOWN {
            MOVES_SHOWN
        } else {
            let own = moves.iter().filter(|moved| !moved.crosses_a_gate());
            own.count().clamp(FEW_MOVES, MOVES_SHOWN)
        }
    }

    /// The fullest telling of the news that has at most so many lines, or else the briefest.
    fn news_within(&self, room: usize, style: TextStyle) -> Vec<String> {
        let mut news = self.news_as_text(
            style.limit(NEWS_SHOWN),
            Some(style.limit(LINES_SHOWN)),
            style,
        );
        for (shown, lines_shown) in BRIEFER_NEWS {
            if news.len() > room {
                news = self.news_as_text(shown, lines_shown, style);
            }
        }
        news
    }

    /// What changed and moved no check. Without `lines_shown`, each change has its summary alone.
    fn news_as_text(
        &self,
        shown: usize,
        lines_shown: Option<usize>,
        style: TextStyle,
    ) -> Vec<String> {
        let mut lines = Vec::new();
        if !self.products.is_empty() {
            lines.extend([String::new(), "Products:".to_owned()]);
        }
        let products = self.products.iter().take(shown);
        lines.extend(products.map(|change| format!("  {}", plain(&change.summary()))));
        lines.extend(and_more(self.products.len(), shown));
        if !self.edits.is_empty() {
            lines.extend([String::new(), format!("{}:", self.edits_heading())]);
        }
        for edit in self.edits.iter().take(shown) {
            lines.push(format!("  {}", plain(&edit.summary)));
            let changed = lines_shown.into_iter().flat_map(|most| edit.lines(most));
            lines.extend(changed.map(|line| style.paint(Tone::Quiet, format!("    {line}"))));
        }
        lines.extend(and_more(self.edits.len(), shown));
        let quiet: Vec<_> = if style.is_verbose {
            self.quiet.iter().collect()
        } else {
            self.untold().collect()
        };
        if !quiet.is_empty() {
            lines.extend([String::new(), "Changed, and moved nothing:".to_owned()]);
        }
        for change in quiet.iter().take(shown) {
            lines.push(format!("  {}", plain(&change.summary)));
            let changed = lines_shown.into_iter().flat_map(|most| change.lines(most));
            lines.extend(changed.map(|line| style.paint(Tone::Quiet, format!("    {line}"))));
        }
        lines.extend(and_more(quiet.len(), shown));
        lines.extend(
            self.markup_note()
                .filter(|_| !style.is_verbose)
                .map(|note| style.paint(Tone::Quiet, format!("{note} --verbose shows how."))),
        );
        lines
    }
}

impl MoveGroup<'_> {
    /// The changed bytes, and then the checks. A verbose style shows them all, and the pages too.
    pub(super) fn to_text(&self, limits: CauseLimits, style: TextStyle) -> Vec<String> {
        let mut lines = Vec::new();
        for cause in self.causes {
            lines.push(style.paint(Tone::Title, plain(&self.heading(cause))));
            let changed = cause.lines(style.limit(limits.lines)).into_iter();
            lines.extend(changed.map(|line| style.paint(line.tone(), format!("  {line}"))));
        }
        let moves = self.distinct_moves();
        let shown = style.limit(limits.moves).min(moves.len());
        lines.extend(moves_as_text(&moves[..shown], style));
        lines.extend(and_more(moves.len(), shown));
        if style.is_verbose {
            lines.extend(
                self.paths()
                    .iter()
                    .map(|path| format!("    on {}", plain(path))),
            );
        }
        lines
    }
}

/// A row for each move, in columns: its id, its states, its effect and its title.
fn moves_as_text(moves: &[Move], style: TextStyle) -> Vec<String> {
    let width = |cell: fn(&Move) -> String| {
        let widths = moves.iter().map(|moved| cell(moved).chars().count());
        widths.max().unwrap_or(0)
    };
    let (names, states, effects) = (width(Move::name), width(Move::states), width(Move::effect));
    let mut lines = Vec::new();
    for moved in moves {
        lines.push(format!(
            "  {:<names$}   {:<states$}   {}   {}",
            moved.name(),
            moved.states(),
            style.paint(moved.tone(), format!("{:<effects$}", moved.effect())),
            moved.title()
        ));
        let notes = if style.is_verbose {
            moved.notes()
        } else {
            moved.needed_notes()
        };
        let indented = |note: &String| style.paint(Tone::Quiet, format!("    {}", plain(note)));
        lines.extend(notes.iter().map(indented));
    }
    lines
}

pub(super) fn and_more(all: usize, shown: usize) -> Option<String> {
    (all > shown).then(|| format!("  and {} more; --verbose lists them", all - shown))
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text(TextStyle::default()))
    }
}
