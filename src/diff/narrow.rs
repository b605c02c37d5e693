//! Cutting a cause down to the lines that did it. Changed lines that stand together are one hunk, harmless or not.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::hunks::Hunk;
use super::pair::Pair;
use crate::formats::Span;

/// A hunk with more lines is a new page, and lining those up takes time by their square.
const MAX_LINES: usize = 2000;

/// The hunk as changes of one line each, in order. A line on both sides was edited, and any other came or went.
pub(super) fn lines_of(hunk: &Hunk, texts: Pair<&str>) -> Vec<Hunk> {
    let spans = Pair::from_fn(|side| lines(texts[side], hunk.spans()[side]));
    if spans.either(|spans| spans.len() > MAX_LINES) {
        return vec![hunk.clone()];
    }
    let openings = Pair::from_fn(|side| {
        Vec::from_iter(
            spans[side]
                .iter()
                .map(|span| opening(&texts[side][span.clone()])),
        )
    });
    let mut changes = Vec::new();
    let mut end = hunk.spans().map(|span| span.start);
    let mut lengths = spans.as_ref().map(|spans| spans.iter().map(Span::len));
    let mut take = |is_in_old: bool, is_in_new: bool| {
        let start = end;
        end.old += is_in_old.then(|| lengths.old.next()).flatten().unwrap_or(0);
        end.new += is_in_new.then(|| lengths.new.next()).flatten().unwrap_or(0);
        changes.push(Hunk {
            old: start.old..end.old,
            new: start.new..end.new,
            is_noise: false,
        });
    };
    for run in capture_diff_slices(Algorithm::Myers, &openings.old, &openings.new) {
        let gone = run.old_range().len();
        let came = run.new_range().len();
        if run.tag() == DiffTag::Equal || gone == came {
            (0..gone).for_each(|_| take(true, true));
        } else {
            (0..gone).for_each(|_| take(true, false));
            (0..came).for_each(|_| take(false, true));
        }
    }
    changes
}

/// A minified page has no line breaks, so a start tag begins a line too.
fn lines(text: &str, span: &Span) -> Vec<Span> {
    let bytes = text.as_bytes();
    let mut lines = Vec::new();
    let mut start = span.start;
    for at in memchr::memchr2_iter(b'<', b'\n', &bytes[span.clone()]).map(|at| span.start + at) {
        let end = at + usize::from(bytes[at] == b'\n');
        let is_break = bytes[at] == b'\n' || bytes.get(at + 1).is_some_and(u8::is_ascii_alphabetic);
        if is_break && !text[start..end].trim().is_empty() {
            lines.push(start..end);
            start = end;
        }
    }
    lines.extend((start < span.end).then_some(start..span.end));
    lines
}

/// Its tag or its first word, by which an edited line is known again.
fn opening(line: &str) -> &str {
    line.trim_start()
        .split([' ', '>', '\n'])
        .next()
        .unwrap_or_default()
}

/// Those that stand together as one.
pub(super) fn joined<'a>(lines: impl IntoIterator<Item = &'a Hunk>) -> Vec<Hunk> {
    let mut runs: Vec<Hunk> = Vec::new();
    for line in lines {
        match runs.last_mut() {
            Some(run) if run.old.end == line.old.start && run.new.end == line.new.start => {
                run.old.end = line.old.end;
                run.new.end = line.new.end;
            }
            _ => runs.push(line.clone()),
        }
    }
    runs
}

/// How many things can be left out, up to `limit`. Each question is an experiment, and the answer is mostly none.
pub(super) fn most_to_spare(limit: usize, can_spare: impl Fn(usize) -> bool) -> usize {
    if limit == 0 || !can_spare(1) {
        return 0;
    }
    1 + Vec::from_iter(2..=limit).partition_point(|&number| can_spare(number))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testkit::fixture::seeded(300))]

        #[test]
        fn the_lines_make_up_the_hunk(old in "(<a|</|[>\n é]){1,20}", new in "(<a|<b|[>\n é]){0,20}") {
            let hunk = Hunk { old: 0..old.len(), new: 0..new.len(), is_noise: false };
            let lines = lines_of(&hunk, Pair { old: &old, new: &new });
            prop_assert!(joined(&lines) == [hunk]);
        }
    }
}
