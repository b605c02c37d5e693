//! The words beside an amount that say what it is for.

use super::landmarks::Landmarks;
use super::tags::Tag;
use crate::formats::digits::is_digit;
use crate::formats::html::Node;

/// Such as "Was:" or "payments of".
pub(super) fn before<'t, 'a>(landmarks: &Landmarks<'a>, tag: &'t Tag<'a>) -> &'t str {
    let in_previous_text = || {
        let (node, text) = *landmarks.texts.get(tag.first.checked_sub(1)?)?;
        let both = node.ancestors().find(|outer| outer.contains(tag.node))?;
        let holds_only_both = landmarks.position(both) + 1 == tag.first
            && landmarks
                .texts
                .get(tag.last + 1)
                .is_none_or(|(next, _)| !both.contains(*next));
        let is_row = text.ends_with(':')
            || matches!(block(node)?.tag(), "td" | "th" | "dt")
            || holds_only_both;
        let is_heading = landmarks
            .heading
            .is_some_and(|heading| heading.contains(node));
        ((is_row || block(node) == block(tag.node)) && !is_heading && text.chars().count() <= 48)
            .then_some(text)
    };
    let words = if tag.before().is_empty() {
        in_previous_text().unwrap_or_default()
    } else {
        tag.before()
    };
    // What comes before an earlier number is about that one.
    words.rsplit(is_digit).next().unwrap_or_default()
}

/// Such as "a month" or "/ kg".
pub(super) fn after<'t, 'a>(landmarks: &Landmarks<'a>, tag: &'t Tag<'a>) -> &'t str {
    let in_next_text = || {
        let (node, text) = *landmarks.texts.get(tag.last + 1)?;
        // "20% off" is about a number of its own.
        let has_number = !text.starts_with('/') && text.contains(is_digit);
        (block(node) == block(tag.node) && !has_number).then_some(text)
    };
    let words = if tag.after().is_empty() {
        in_next_text().unwrap_or_default()
    } else {
        tag.after()
    };
    &words[..words.floor_char_boundary(20)]
}

/// About how many characters stand in the same line of text, where tags such as `<b>` break it up.
pub(super) fn line_len<'a>(landmarks: &Landmarks<'a>, tag: &Tag<'a>) -> usize {
    let own = block(tag.node);
    let neighbours = [tag.first.checked_sub(1), Some(tag.last + 1)];
    let texts = neighbours
        .into_iter()
        .filter_map(|at| landmarks.texts.get(at?));
    let in_line = texts.filter(|(node, _)| node.parent() == own);
    in_line.map(|(_, text)| text.chars().count()).sum()
}

/// The element whose lines it is set in.
pub(super) fn block(node: Node<'_>) -> Option<Node<'_>> {
    std::iter::once(node)
        .chain(node.ancestors())
        .find(|outer| !outer.is_inline() && outer.tag() != "label")
}
