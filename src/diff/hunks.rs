//! Where two texts differ, in pieces small enough to quote even from a minified page.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::noise::mask;
use super::pair::Pair;
use crate::formats::prose::count;
use crate::formats::{Span, shorten};

/// Above this many pairs of pieces, two texts count as one change. A deadline would make runs differ.
const MAX_PAIRS: usize = 1 << 31;
const MAX_MASKED_PIECES: usize = 400;
/// A cause keeps all its lines, short of a whole file. Each format decides how many of them to show at once.
const QUOTED_LINES: usize = 200;
const QUOTED_CHARS: usize = 160;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Hunk {
    pub old: Span,
    pub new: Span,
    pub is_noise: bool,
}

/// A piece starts at a tag, a line, or a JSON member.
fn starts_piece(text: &[u8], at: usize) -> bool {
    at == 0
        || at >= text.len()
        || text[at] == b'<'
        || text[at - 1] == b'\n'
        || (text[at - 1] == b','
            && matches!(text[at..], [b'"', ..] | [b' ', b'"', ..])
            && !is_listed_id(&text[at..]))
}

/// Whether a text starts with an item such as `"7",`. A list of ids is one piece, since its order may be noise.
fn is_listed_id(text: &[u8]) -> bool {
    let inside = &text.trim_ascii_start()[1..];
    let digits = inside
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    digits > 0 && matches!(inside[digits..], [b'"', b',' | b']', ..])
}

/// The offsets at which the pieces of `span` start, and its end.
fn boundaries(text: &str, span: &Span) -> Vec<usize> {
    let bytes = text.as_bytes();
    let marks = memchr::memchr3_iter(b'<', b'\n', b',', &bytes[span.clone()])
        .map(|at| span.start + at + usize::from(bytes[span.start + at] != b'<'));
    let mut boundaries: Vec<usize> = [span.start]
        .into_iter()
        .chain(marks.filter(|&at| starts_piece(bytes, at)))
        .chain([span.end])
        .collect();
    boundaries.dedup();
    boundaries
}

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let whole = a
        .chunks(256)
        .zip(b.chunks(256))
        .take_while(|(a, b)| a == b)
        .map(|(chunk, _)| chunk.len())
        .sum::<usize>();
    whole
        + a[whole..]
            .iter()
            .zip(&b[whole..])
            .take_while(|(a, b)| a == b)
            .count()
}

fn common_suffix(a: &[u8], b: &[u8]) -> usize {
    let whole = a
        .rchunks(256)
        .zip(b.rchunks(256))
        .take_while(|(a, b)| a == b)
        .map(|(chunk, _)| chunk.len())
        .sum::<usize>();
    whole
        + a[..a.len() - whole]
            .iter()
            .rev()
            .zip(b[..b.len() - whole].iter().rev())
            .take_while(|(a, b)| a == b)
            .count()
}

/// Takes equal bytes off the front of `rest`, and then the next piece if it differs only in noise.
fn take_leading_noise(old: &str, new: &str, rest: &mut Hunk) -> Option<Hunk> {
    let a = old.as_bytes();
    let b = new.as_bytes();
    let same = common_prefix(&a[rest.old.clone()], &b[rest.new.clone()]);
    let skip = (1..=same)
        .rev()
        .find(|skip| {
            starts_piece(a, rest.old.start + skip) && starts_piece(b, rest.new.start + skip)
        })
        .unwrap_or(0);
    (rest.old.start, rest.new.start) = (rest.old.start + skip, rest.new.start + skip);
    let first = |text: &[u8], span: &Span| {
        span.start
            ..(span.start + 1..span.end)
                .find(|&at| starts_piece(text, at))
                .unwrap_or(span.end)
    };
    let piece = as_noise(old, new, first(a, &rest.old), first(b, &rest.new))?;
    (rest.old.start, rest.new.start) = (piece.old.end, piece.new.end);
    Some(piece)
}

/// The same from the back.
fn take_trailing_noise(old: &str, new: &str, rest: &mut Hunk) -> Option<Hunk> {
    let a = old.as_bytes();
    let b = new.as_bytes();
    let same = common_suffix(&a[rest.old.clone()], &b[rest.new.clone()]);
    let skip = (1..=same)
        .rev()
        .find(|skip| starts_piece(a, rest.old.end - skip) && starts_piece(b, rest.new.end - skip))
        .unwrap_or(0);
    (rest.old.end, rest.new.end) = (rest.old.end - skip, rest.new.end - skip);
    let last = |text: &[u8], span: &Span| {
        span.clone()
            .rev()
            .find(|&at| starts_piece(text, at))
            .unwrap_or(span.start)..span.end
    };
    let piece = as_noise(old, new, last(a, &rest.old), last(b, &rest.new))?;
    (rest.old.end, rest.new.end) = (piece.old.start, piece.new.start);
    Some(piece)
}

fn as_noise(old: &str, new: &str, old_span: Span, new_span: Span) -> Option<Hunk> {
    let is_noise = !old_span.is_empty()
        && !new_span.is_empty()
        && mask(&old[old_span.clone()]) == mask(&new[new_span.clone()]);
    is_noise.then_some(Hunk {
        old: old_span,
        new: new_span,
        is_noise,
    })
}

pub(crate) fn find(old: &str, new: &str) -> Vec<Hunk> {
    find_within(old, new, 0..old.len(), 0..new.len())
}

/// The same, with these stretches taken for noise whatever they hold. They are in order, and don't overlap.
pub(super) fn find_around(old: &str, new: &str, noisy: Vec<Pair<Span>>) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    let mut at = Pair { old: 0, new: 0 };
    for stretch in noisy {
        hunks.extend(find_within(
            old,
            new,
            at.old..stretch.old.start,
            at.new..stretch.new.start,
        ));
        at = stretch.as_ref().map(|span| span.end);
        hunks.push(Hunk {
            old: stretch.old,
            new: stretch.new,
            is_noise: true,
        });
    }
    hunks.extend(find_within(old, new, at.old..old.len(), at.new..new.len()));
    hunks
}

fn find_within(old: &str, new: &str, old_span: Span, new_span: Span) -> Vec<Hunk> {
    // Most of two pages differs only in noise, and can be walked side by side from both ends without a diff.
    let mut rest = Hunk {
        old: old_span,
        new: new_span,
        is_noise: false,
    };
    let mut hunks: Vec<Hunk> =
        std::iter::from_fn(|| take_leading_noise(old, new, &mut rest)).collect();
    let trailing: Vec<Hunk> =
        std::iter::from_fn(|| take_trailing_noise(old, new, &mut rest)).collect();
    // Masking is slow, so it is kept for the pieces whose bytes differ.
    for rough in compare(old, new, &rest, MAX_PAIRS, |piece| piece)
        .into_iter()
        .filter(|hunk| !hunk.is_noise)
    {
        hunks.extend(compare(
            old,
            new,
            &rough,
            MAX_MASKED_PIECES * MAX_MASKED_PIECES,
            mask,
        ));
    }
    // A piece that is all noise may also come and go.
    for hunk in hunks.iter_mut().filter(|hunk| !hunk.is_noise) {
        let is_all_noise = |text: &str, span: &Span| {
            let bounds = boundaries(text, span);
            bounds
                .windows(2)
                .all(|piece| mask(&text[piece[0]..piece[1]]).is_empty())
        };
        hunk.is_noise = is_all_noise(old, &hunk.old) && is_all_noise(new, &hunk.new);
    }
    hunks.extend(trailing.into_iter().rev());
    hunks
}

/// Splits `within` into runs of pieces that are equal under `view`, which it calls noise, and runs that aren't.
fn compare<'t, V: std::hash::Hash + Ord>(
    old: &'t str,
    new: &'t str,
    within: &Hunk,
    max_pairs: usize,
    view: fn(&'t str) -> V,
) -> Vec<Hunk> {
    let old_bounds = boundaries(old, &within.old);
    let new_bounds = boundaries(new, &within.new);
    if old_bounds.len().saturating_mul(new_bounds.len()) > max_pairs {
        return vec![within.clone()];
    }
    let pieces = |text: &'t str, bounds: &[usize]| {
        bounds
            .windows(2)
            .map(|pair| view(&text[pair[0]..pair[1]]))
            .collect::<Vec<_>>()
    };
    let mut old_at = 0;
    let mut new_at = 0;
    let hunk = |op: similar::DiffOp| {
        let old_from = old_at;
        let new_from = new_at;
        (old_at, new_at) = (
            old_from + op.old_range().len(),
            new_from + op.new_range().len(),
        );
        let old_span = old_bounds[old_from]..old_bounds[old_at];
        let new_span = new_bounds[new_from]..new_bounds[new_at];
        let is_blank =
            old[old_span.clone()].trim().is_empty() && new[new_span.clone()].trim().is_empty();
        Hunk {
            old: old_span,
            new: new_span,
            is_noise: op.tag() == DiffTag::Equal || is_blank,
        }
    };
    capture_diff_slices(
        Algorithm::Histogram,
        &pieces(old, &old_bounds),
        &pieces(new, &new_bounds),
    )
    .into_iter()
    .map(hunk)
    .collect()
}

/// The old and the new text of a change, cut down to the lines and the characters around what differs.
pub(crate) fn quote(old: &str, new: &str) -> (String, String) {
    let is_long = |text: &str| text.lines().any(|line| line.len() > QUOTED_CHARS);
    let same = common_prefix(old.as_bytes(), new.as_bytes());
    let from = if is_long(old) || is_long(new) {
        old.floor_char_boundary(same.saturating_sub(QUOTED_CHARS / 3))
    } else {
        0
    };
    let cut = |text: &str| {
        let lines: Vec<&str> = text[from..]
            .split(['\r', '\n'])
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect();
        let mut shown: Vec<String> = lines
            .iter()
            .take(QUOTED_LINES)
            .map(|line| shorten(line, QUOTED_CHARS))
            .collect();
        shown.extend(
            (lines.len() > QUOTED_LINES)
                .then(|| format!("… {}", count(lines.len() - QUOTED_LINES, "more line"))),
        );
        format!("{}{}", if from > 0 { "…" } else { "" }, shown.join("\n"))
    };
    (cut(old), cut(new))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn changes(old: &str, new: &str) -> Vec<(String, String)> {
        find(old, new)
            .into_iter()
            .filter(|hunk| !hunk.is_noise)
            .map(|hunk| quote(&old[hunk.old], &new[hunk.new]))
            .collect()
    }

    #[test]
    fn a_change_in_a_minified_page_is_one_piece_even_beside_noise() {
        let page = |nonce: &str, title: &str| {
            format!(
                "<html><script nonce={nonce}></script><link nonce={nonce}><title>{title}</title>{}<i nonce={nonce}>",
                "<p>tea</p>".repeat(500)
            )
        };
        assert_eq!(
            changes(&page("a", "Tea"), &page("bb", "Mugs")),
            [("<title>Tea".to_owned(), "<title>Mugs".to_owned())]
        );
        assert_eq!(changes(&page("a", "Tea"), &page("bb", "Tea")), []);
    }

    #[test]
    fn a_long_line_is_quoted_around_its_change() {
        let (old, new) = quote(
            &format!("{} old tail", "x".repeat(5000)),
            &format!("{} new tail", "x".repeat(5000)),
        );
        assert!(old.len() < 200 && old.ends_with("old tail") && new.ends_with("new tail"));
    }

    proptest! {
        #![proptest_config(crate::testkit::fixture::seeded(300))]

        #[test]
        fn applying_every_hunk_gives_the_new_text(old in "([<>,\"\n é]|a|nonce=[12]){0,30}", new in "([<>,\"\n é]|a|nonce=[12]){0,30}") {
            let mut text = old.clone();
            for hunk in find(&old, &new).into_iter().rev() {
                text.replace_range(hunk.old, &new[hunk.new]);
            }
            prop_assert_eq!(text, new);
        }
    }
}
