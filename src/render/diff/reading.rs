//! A page's reading before and after, side by side.

use std::sync::Arc;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::cassette::Exchange;
use crate::diff::pair::Pair;
use crate::formats::prose::count;
use crate::formats::shorten;
use crate::report::Length;
use crate::site::{Parsed, path_of};

/// These bound the size of the page, and the time to compare.
const MOST_LINES: usize = 2000;
const STRETCH_CHARS: usize = 6000;
const MOST_STRETCHES: usize = 60;
/// Of a stretch that is the same on both sides, so many lines are shown at each end.
const CONTEXT_LINES: usize = 2;

pub(super) struct Readings {
    pub path: String,
    pub lengths: Pair<Length>,
    pub stretches: Vec<Stretch>,
}

/// Some lines of the old reading, and those that stand in their place.
pub(super) struct Stretch {
    pub texts: Pair<String>,
    pub is_same: bool,
}

impl Readings {
    pub fn of(exchanges: &Pair<Arc<Exchange>>) -> Option<Self> {
        let answers = exchanges
            .as_ref()
            .map(|exchange| Parsed::default().answer(exchange))
            .transpose()?;
        let texts = answers
            .as_ref()
            .map(|answer| answer.reading().to_markdown());
        let lines = texts.as_ref().map(|text| {
            let lines = text.lines().filter(|line| !line.is_empty());
            lines.take(MOST_LINES).collect::<Vec<_>>()
        });
        let operations = capture_diff_slices(Algorithm::Myers, &lines.old, &lines.new);
        let stretches = operations.iter().take(MOST_STRETCHES).map(|operation| {
            let is_same = operation.tag() == DiffTag::Equal;
            let own = Pair {
                old: &lines.old[operation.old_range()],
                new: &lines.new[operation.new_range()],
            };
            let texts = own.map(|lines| shorten(&joined(lines, is_same), STRETCH_CHARS));
            Stretch { texts, is_same }
        });
        Some(Self {
            path: path_of(answers.new.url()).to_owned(),
            lengths: texts.as_ref().map(|text| Length::of(text)),
            stretches: stretches.collect(),
        })
    }
}

fn joined(lines: &[&str], is_same: bool) -> String {
    let skipped = lines.len().saturating_sub(2 * CONTEXT_LINES);
    if !is_same || skipped < 2 {
        return lines.join("\n");
    }
    let start = lines[..CONTEXT_LINES].join("\n");
    let end = lines[CONTEXT_LINES + skipped..].join("\n");
    format!("{start}\n… {} …\n{end}", count(skipped, "unchanged line"))
}
