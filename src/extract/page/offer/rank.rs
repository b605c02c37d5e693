//! Which of a page's amounts is the product's price.
//!
//! A page shows many: the basket's, a former one, a threshold for free delivery, the neighbours'.
//! Each is scored by where it stands and what surrounds it, and the best one wins.

use rust_decimal::Decimal;

use super::hints::is_named;
use super::landmarks::Landmarks;
use super::tags::Tag;
use super::{caption, hints};
use crate::extract::words::{Topic, Topics};
use crate::formats::html::Node;

const CURRENT: &str =
    "sale special current final now new our actual offer main promo reduced selling";
const STRUCK: &str = "strike strikethrough strikeout striked struck crossed through linethrough";
const FORMER: &str = "old was compare before rrp msrp uvp original previous prev retail";
const NOT_THE_PRICE: &str = "saving savings save saved shipping delivery installment installments instalment \
    instalments unit per month monthly finance financing points reward rewards";

/// The first of the best, if any is likelier than not.
pub(super) fn best<'t, 'a>(landmarks: &Landmarks<'a>, tags: &'t [Tag<'a>]) -> Option<&'t Tag<'a>> {
    let scored = tags
        .iter()
        .zip(scores(landmarks, tags))
        .filter(|(_, score)| *score > 0);
    scored.min_by_key(|(_, score)| -score).map(|(tag, _)| tag)
}

fn scores<'a>(landmarks: &Landmarks<'a>, tags: &[Tag<'a>]) -> Vec<isize> {
    let looks: Vec<isize> = tags.iter().map(|tag| by_looks(landmarks, tag)).collect();
    let score = |(at, tag): (usize, &Tag<'a>)| {
        // Of two prices side by side, the higher is the former one, even where only a style sheet strikes it out.
        let undercuts = |other: usize| {
            tags.get(other).is_some_and(|lower| {
                lower.first <= tag.last + 1
                    && tag.first <= lower.last + 1
                    && looks[other] >= looks[at]
                    && (tag.money.amount / Decimal::from(4)..tag.money.amount)
                        .contains(&lower.money.amount)
            })
        };
        let is_undercut = undercuts(at + 1) || at.checked_sub(1).is_some_and(undercuts);
        // The product's own price comes again in a sticky bar or a summary.
        let recurs = tags
            .iter()
            .any(|other| other.money.amount == tag.money.amount && other.first != tag.first);
        by_place(landmarks, tag.node) + looks[at] + 3 * isize::from(recurs)
            - 12 * isize::from(is_undercut)
    };
    tags.iter().enumerate().map(score).collect()
}

fn by_place(landmarks: &Landmarks<'_>, node: Node<'_>) -> isize {
    let from_name = |name: Node<'_>| match landmarks.distance(name, node) {
        distance @ 0.. => 40 - (16 * distance).isqrt().min(56),
        distance => 26 - (36 * -distance).isqrt().min(50),
    };
    let from_echoes = landmarks
        .echoes
        .iter()
        .map(|echo| from_name(*echo) - if echo.tag() == "h1" { 0 } else { 10 });
    let from_heading = landmarks
        .heading
        .map(from_name)
        .into_iter()
        .chain(from_echoes)
        .max()
        .unwrap_or(10);
    // Anywhere just above the button is as good, so that the first price there wins.
    let from_button = landmarks
        .button
        .map_or(0, |button| match landmarks.distance(button, node) {
            distance @ ..=0 => 14 - 3 * (-distance - 8).max(0).isqrt(),
            distance => 10 - 3 * distance.isqrt(),
        });
    from_heading + from_button.max(0)
}

fn by_looks<'a>(landmarks: &Landmarks<'a>, tag: &Tag<'a>) -> isize {
    let around: Vec<_> = landmarks.apart(tag.node).collect();
    let within = |depth: usize| around.iter().copied().take(depth);
    let (before, after) = (tag.before(), tag.after());
    let label = Topics::of(caption::before(landmarks, tag));
    let suffix = caption::after(landmarks, tag);
    let is_struck = |node: Node<'_>| {
        matches!(node.tag(), "del" | "s" | "strike")
            || node
                .attr("style")
                .is_some_and(|style| style.contains("line-through"))
            || node.lists("class", "line-through")
    };
    let is_choice =
        |node: Node<'_>| matches!(node.tag(), "button" | "label") && Some(node) != landmarks.button;
    let is_current = within(2).any(|node| node.tag() == "ins" || is_named(node, CURRENT));
    // A large block's name says nothing of one price in it.
    let wrappers = || within(3).take_while(|node| node.end() - node.index < 16);
    let is_former = |node| {
        is_named(node, FORMER) || node.is_styled_as(&["list-price", "listprice", "list_price"])
    };
    let signs = [
        (within(4).any(hints::is_named_as_price), 22),
        (within(4).any(|node| node.lists("itemprop", "price")), 15),
        (is_current, 8),
        (tag.money.sign.is_none(), -14),
        (before.chars().count() + after.chars().count() > 32, -20),
        (within(usize::MAX).any(is_struck), -70),
        (wrappers().any(|node| is_named(node, STRUCK)), -40),
        (wrappers().any(is_former), -26),
        (within(3).any(|node| is_named(node, NOT_THE_PRICE)), -22),
        (label.has(Topic::FormerPrice), -16),
        (
            label.has(Topic::OtherAmount)
                || (label.has(Topic::Cart) && !label.has(Topic::AddToCart)),
            -30,
        ),
        (Topic::AfterOtherAmount.is_in(suffix), -30),
        (
            suffix.starts_with('/') || (before.ends_with('(') && after.contains(')')),
            -12,
        ),
        (
            before.ends_with(['+', '-', '−', 'x', '×']) && !label.has(Topic::AddToCart),
            -12,
        ),
        (
            within(usize::MAX).any(|node| node.tag() == "header" || hints::leads_away(node)),
            -30,
        ),
        (within(5).any(is_choice), -24),
        (
            within(usize::MAX)
                .any(|node| hints::is_hidden_by_class(node) || hints::is_overlay(node)),
            -14,
        ),
    ];
    signs
        .iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, points)| points)
        .sum()
}
