//! What a page tells its reader about the product's stock.

use super::hints;
use super::landmarks::Landmarks;
use crate::formats::html::Node;
use crate::formats::stock::Availability;
use crate::site::extract::words::{Topic, Topics};

/// How many texts after the product's name a notice may stand.
const REACH: usize = 60;

/// What the page says nearest to the product's name, or else what its button allows.
pub(super) fn read<'a>(landmarks: &Landmarks<'a>) -> Option<(Availability, Node<'a>)> {
    // A button may hold both of its labels, and show one by style.
    let says_only_sold_out =
        |topics: Topics| topics.has(Topic::OutOfStock) && !topics.says_add_to_cart();
    let button = landmarks
        .button
        .filter(|button| !button.is_disabled() && !says_only_sold_out(Topics::of(&button.name())));
    let is_near = |from: Node<'_>, node: Node<'_>, reach: std::ops::Range<isize>| {
        reach.contains(&landmarks.distance(from, node))
    };
    let is_close = |node: Node<'_>| {
        landmarks
            .heading
            .is_none_or(|heading| is_near(heading, node, -4..REACH.cast_signed()))
            || landmarks
                .button
                .is_some_and(|button| is_near(button, node, -6..3))
    };
    let notice = |&(node, text): &(Node<'a>, &str)| {
        let stock =
            stated(Some(text).filter(|text| is_close(node) && text.chars().count() <= 60)?)?;
        // Themes keep a "sold out" badge in every page and show it by style, so a live button outranks a badge.
        let is_idle_badge = || {
            !stock.can_be_bought()
                && button.is_some()
                && (Topic::Notify.is_in(text)
                    || button.is_some_and(|button| button.contains(node))
                    || node
                        .ancestors()
                        .take(2)
                        .any(|outer| outer.is_styled_as(&["badge", "label", "tag"])))
        };
        (!is_idle_badge() && !is_aside(landmarks, node) && !landmarks.is_foreign(node))
            .then_some((stock, node))
    };
    // No text after this one is close.
    let anchors = landmarks.heading.into_iter().chain(landmarks.button);
    let last = anchors.map(|node| landmarks.position(node) + REACH).max();
    let within_reach = landmarks.heading.and(last).unwrap_or(usize::MAX);
    (landmarks.texts.iter().take(within_reach))
        .find_map(notice)
        .or(button.map(|button| (Availability::InStock, button)))
}

/// Whether it says, near the product's name, that the price is given only on request or after signing in.
pub(super) fn withholds_price(landmarks: &Landmarks<'_>) -> bool {
    let start = landmarks
        .heading
        .map_or(0, |heading| landmarks.position(heading));
    let mut near = landmarks.texts.iter().skip(start).take(30);
    near.any(|(node, text)| {
        (4..=120).contains(&text.len())
            && Topic::NoPrice.is_in(text)
            && !landmarks.is_foreign(*node)
    })
}

fn stated(text: &str) -> Option<Availability> {
    let topics = Topics::of(text);
    if let Some(later) = shipped_later(text) {
        return Some(later);
    }
    let is_out = topics.has(Topic::OutOfStock) || (topics.has(Topic::InStock) && counts_none(text));
    // "Notify me when it is in stock" doesn't say that it is.
    let is_in = topics.has(Topic::InStock) && !topics.has(Topic::Notify);
    ((is_in || is_out) && !topics.has_any(&[Topic::Shipping, Topic::Pickup]))
        .then(|| Availability::from_flag(!is_out))
}

/// As in "0 units in stock" or "In stock: 0".
fn counts_none(text: &str) -> bool {
    let mut numbers = text
        .split(|c: char| !c.is_ascii_digit())
        .filter(|digits| !digits.is_empty());
    numbers.next() == Some("0") && numbers.next().is_none()
}

/// The word alone or after a label, since a link to "our pre-order policy" says nothing of this product.
fn shipped_later(text: &str) -> Option<Availability> {
    let topics = Topics::of_whole(text.rsplit(':').next().unwrap_or(text));
    if topics.has(Topic::Preorder) {
        Some(Availability::Preorder)
    } else {
        topics
            .has(Topic::Backorder)
            .then_some(Availability::Backorder)
    }
}

/// Whether it is about one variant, is a menu's entry, or is shown only after a click.
fn is_aside<'a>(landmarks: &Landmarks<'a>, node: Node<'a>) -> bool {
    let is_variant = |outer: Node<'_>| {
        matches!(outer.tag(), "option" | "label" | "fieldset") || outer.is_styled_as(&["swatch"])
    };
    node.ancestors().take(3).any(is_variant)
        || (landmarks.heading.is_none() && node.ancestors().take(2).any(hints::leads_away))
        || landmarks
            .apart(node)
            .any(|outer| hints::is_hidden_by_class(outer) || hints::is_overlay(outer))
}

#[cfg(test)]
mod tests {
    use crate::formats::stock::Availability::{InStock, OutOfStock, Preorder};
    use crate::site::extract::page::Page;

    #[test]
    fn a_count_of_none_is_sold_out_and_a_preorder_is_named() {
        let stock = |notice: &str| {
            let page = Page::of(&format!("<h1>Oolong</h1><p class=price>€8.50<p>{notice}"));
            page.visible_offer().stock.as_ref().map(|(stock, _)| *stock)
        };
        let notices = [
            "0 Units in Stock",
            "Auf Lager: 0",
            "100 in stock",
            "Availability: Pre-Order",
            "Our pre-order policy",
        ];
        assert_eq!(
            notices.map(stock),
            [
                Some(OutOfStock),
                Some(OutOfStock),
                Some(InStock),
                Some(Preorder),
                None
            ]
        );
    }
}
