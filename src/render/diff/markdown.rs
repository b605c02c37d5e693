//! A diff as Markdown.

use super::lines::{Line, Room};
use crate::diff::Diff;
use crate::render::markdown::{advice, prose};
use crate::render::{code, join, words};

/// A pull request's comment has a limit on its size.
const COMMENT_LINES: usize = 120;

impl Diff {
    /// The diff as Markdown, fit for a pull request.
    pub fn to_markdown(&self) -> String {
        let mut lines = vec![format!(
            "## {}",
            prose(self.verdict().trim_end_matches('.'))
        )];
        lines.extend(as_markdown(
            &self.lines_within(Room::Lines(COMMENT_LINES)),
            "###",
        ));
        join(lines)
    }
}

/// Each event gets a heading of this `level`, such as `###`.
pub(in crate::render) fn as_markdown(told: &[Line<'_>], level: &str) -> Vec<String> {
    let mut blocks = Vec::new();
    let are_one_block = |a: &Line<'_>, b: &Line<'_>| {
        matches!(
            (a, b),
            (Line::Note(_), Line::Note(_)) | (Line::Changed(_), Line::Changed(_))
        )
    };
    for block in told.chunk_by(are_one_block) {
        let lines: Vec<String> = block
            .iter()
            .filter_map(|line| line_as_markdown(line, level))
            .collect();
        match block[0] {
            _ if lines.is_empty() => {}
            // Each line starts with its sign, so none can close the fence.
            Line::Changed(_) => blocks.push(format!("\n```diff\n{}\n```", lines.join("\n"))),
            _ => blocks.push(format!("\n{}", lines.join("\n"))),
        }
    }
    blocks
}

fn line_as_markdown(line: &Line<'_>, level: &str) -> Option<String> {
    Some(match line {
        Line::Blank | Line::Checks(_) => return None,
        Line::Heading(standing, heading, checks) => format!(
            "{level} {}: {} ({})",
            words::capitalized(standing.word()),
            prose(heading),
            code(checks)
        ),
        Line::Sources(sources) => format!("**Edit** {}", code(sources)),
        Line::Note(note) => {
            let excerpt = note
                .excerpt
                .as_deref()
                .map(|excerpt| format!(" {}", code(excerpt)));
            format!("- {}{}", prose(&note.text), excerpt.unwrap_or_default())
        }
        Line::Place(place) => code(place),
        Line::Changed(changed) => changed.to_string(),
        Line::Fix(fix) => format!("**Fix:** {}", advice(fix)),
        Line::Caution(caution) => format!("> {}", prose(caution)),
        Line::Plain(text) => prose(text),
    })
}
