//! A diff for the terminal.

use std::fmt;

use super::lines::{Line, Room};
use crate::diff::{Diff, Move};
use crate::render::{TextStyle, Tone, join, plain};

/// A diff should fit a screen.
pub(in crate::render) const SCREEN_LINES: usize = 30;

impl Diff {
    /// The verdict, then each error and warning with its place and its fix, and then what else changed. It fits a
    /// screen, unless the style is verbose.
    pub fn to_text(&self, style: TextStyle) -> String {
        join(self.text_within(SCREEN_LINES, style))
    }

    pub(in crate::render) fn text_within(&self, lines: usize, style: TextStyle) -> Vec<String> {
        let verdict = style.paint(self.badge().1, plain(&self.verdict()));
        let told = self.lines_within(style.room(lines));
        std::iter::once(verdict)
            .chain(as_text(&told, style))
            .collect()
    }
}

impl TextStyle {
    pub(in crate::render) fn room(self, lines: usize) -> Room {
        if self.is_verbose {
            Room::Everything
        } else {
            Room::Lines(lines)
        }
    }
}

pub(in crate::render) fn as_text(told: &[Line<'_>], style: TextStyle) -> Vec<String> {
    let mut lines = Vec::new();
    for line in told {
        lines.push(match line {
            Line::Blank => String::new(),
            Line::Heading(standing, heading, checks) => format!(
                "{} {} {}",
                style.paint(standing.tone(), format!("{}:", standing.word())),
                style.paint(Tone::Title, plain(heading)),
                style.paint(Tone::Quiet, format!("({})", plain(checks)))
            ),
            Line::Sources(sources) => {
                format!("  Edit {}", style.paint(Tone::Title, plain(sources)))
            }
            Line::Note(note) => {
                let excerpt = note
                    .excerpt
                    .as_deref()
                    .map(|excerpt| style.paint(Tone::Quiet, plain(excerpt)));
                format!("  {} {}", plain(&note.text), excerpt.unwrap_or_default())
            }
            Line::Place(place) => format!("  {}", plain(place)),
            Line::Changed(changed) => style.paint(changed.tone(), format!("  {changed}")),
            Line::Fix(fix) => format!("  Fix: {}", plain(fix)),
            Line::Checks(moves) => checks_as_text(moves, style).join("\n"),
            Line::Caution(caution) => style.paint(Tone::Fair, format!("! {}", plain(caution))),
            Line::Plain(text) => plain(text),
        });
    }
    lines
}

/// A row for each move, in columns: its id, its states, its effect and its title.
fn checks_as_text(moves: &[&Move], style: TextStyle) -> Vec<String> {
    let width = |cell: fn(&Move) -> String| {
        let widths = moves.iter().map(|moved| cell(moved).chars().count());
        widths.max().unwrap_or(0)
    };
    let names = width(Move::name);
    let states = width(Move::states);
    let effects = width(Move::effect);
    let row = |moved: &&Move| {
        format!(
            "  {:<names$}   {:<states$}   {}   {}",
            moved.name(),
            moved.states(),
            style.paint(
                moved.standing().tone(),
                format!("{:<effects$}", moved.effect())
            ),
            moved.title()
        )
    };
    moves.iter().map(row).collect()
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text(TextStyle::default()))
    }
}
