//! What the amounts around one say about it.

use super::landmarks::Landmarks;
use super::tags::{NEAR, Tag};
use super::{caption, hints};
use crate::formats::digits::is_digit;
use crate::formats::html::Node;
use crate::site::extract::tax;
use crate::site::extract::words::{Topic, Topics};

/// In nodes. A larger block is a section of the page, and not one product's tile or one variant's row.
const MAX_BLOCK: usize = 250;

#[derive(Clone, Copy, PartialEq)]
enum Taxed {
    Net,
    Gross,
}

/// Whether it is the net twin of a price close by. One label is enough for the pair.
pub(super) fn is_net<'a>(landmarks: &Landmarks<'a>, tags: &[Tag<'a>], at: usize) -> bool {
    let tag = &tags[at];
    let is_twin = |other: &usize| {
        let other = &tags[*other];
        other.first.abs_diff(tag.first) <= NEAR
            && other.money.amount > tag.money.amount
            && tax::could_part(tag.money.amount, other.money.amount)
            && !landmarks.apart(other.node).any(hints::is_struck)
    };
    let near = at.saturating_sub(3)..tags.len().min(at + 4);
    near.filter(is_twin).any(|higher| {
        match (taxed(landmarks, tags, at), taxed(landmarks, tags, higher)) {
            (Some(Taxed::Net), other) => other != Some(Taxed::Net),
            (None, Some(Taxed::Gross)) => is_labelled_apart(landmarks, &tags[higher]),
            _ => false,
        }
    })
}

/// Whether the note on tax is this amount's alone. One that follows a price and its former price speaks of both.
fn is_labelled_apart<'a>(landmarks: &Landmarks<'a>, tag: &Tag<'a>) -> bool {
    let is_trailing_note =
        tag.after().is_empty() && Topic::WithTax.is_in(caption::after(landmarks, tag));
    !is_trailing_note && !Topic::FormerPrice.is_in(caption::before(landmarks, tag))
}

fn taxed<'a>(landmarks: &Landmarks<'a>, tags: &[Tag<'a>], at: usize) -> Option<Taxed> {
    let tag = &tags[at];
    let in_words = |words: &str| match Topics::of(words) {
        topics if topics.has(Topic::BeforeTax) => Some(Taxed::Net),
        topics if topics.has(Topic::WithTax) => Some(Taxed::Gross),
        _ => None,
    };
    // Words between two amounts belong to the second if a colon ends them, and otherwise to the first.
    let label = || {
        let words = caption::before(landmarks, tag);
        let follows_amount = tags[..at].last().is_some_and(|previous| {
            previous.last + 2 >= tag.first
                && caption::block(previous.node) == caption::block(tag.node)
        });
        in_words(words).filter(|_| words.ends_with([':', '：']) || !follows_amount)
    };
    let suffix = || {
        let words = caption::after(landmarks, tag);
        let own = words.split(is_digit).next()?;
        in_words(own).filter(|_| !own.contains([':', '：']))
    };
    let in_names = || landmarks.apart(tag.node).take(2).find_map(taxed_by_name);
    label().or_else(suffix).or_else(in_names)
}

fn taxed_by_name(node: Node<'_>) -> Option<Taxed> {
    const NET: [&str; 5] = ["withouttax", "without-tax", "ex-tax", "ex-vat", "exvat"];
    const GROSS: [&str; 5] = ["withtax", "with-tax", "inc-tax", "inc-vat", "incvat"];
    if node.is_styled_as(&NET) || hints::is_named(node, &["excl", "excluding", "net", "netto"]) {
        Some(Taxed::Net)
    } else if node.is_styled_as(&GROSS)
        || hints::is_named(node, &["incl", "including", "gross", "brutto"])
    {
        Some(Taxed::Gross)
    } else {
        None
    }
}

/// The tag's small blocks that have a sibling of the same kind with a price of its own.
fn repeated_blocks<'a>(
    landmarks: &Landmarks<'a>,
    tags: &[Tag<'a>],
    at: usize,
) -> impl Iterator<Item = Node<'a>> {
    let small = landmarks
        .apart(tags[at].node)
        .take_while(|block| block.end() - block.index < MAX_BLOCK);
    small.filter(move |block| {
        let is_outside = |other: &&Tag<'a>| !block.contains(other.node) && other.node != *block;
        let previous = tags[..at].iter().rev().find(is_outside);
        let next = tags[at + 1..].iter().find(is_outside);
        previous.into_iter().chain(next).any(|other| {
            let mut outer = std::iter::once(other.node).chain(other.node.ancestors());
            outer
                .find(|outer| outer.parent() == block.parent())
                .is_some_and(|sibling| is_alike(sibling, *block))
        })
    })
}

fn is_alike(a: Node<'_>, b: Node<'_>) -> bool {
    fn first_class(node: Node<'_>) -> Option<&str> {
        node.attr("class")?.split_whitespace().next()
    }
    a.tag() == b.tag() && first_class(a) == first_class(b)
}

/// A strip of other products, whatever its classes are called.
pub(super) fn is_in_strip<'a>(landmarks: &Landmarks<'a>, tags: &[Tag<'a>], at: usize) -> bool {
    let is_tile = |block: Node<'_>| {
        let has_link = hints::leads_away(block) || block.find("a").any(hints::leads_away);
        has_link
            && (block.find("img").next().is_some()
                || hints::is_named(block, &["card", "tile", "slide"]))
    };
    let mut tiles = repeated_blocks(landmarks, tags, at).filter(|block| is_tile(*block));
    tiles.any(|tile| landmarks.button.is_none_or(|button| !tile.contains(button)))
}

pub(super) fn is_of_sold_out_variant<'a>(
    landmarks: &Landmarks<'a>,
    tags: &[Tag<'a>],
    at: usize,
) -> bool {
    let says_sold_out = |row: Node<'a>| {
        let texts = landmarks.texts[landmarks.position(row)..].iter();
        let mut own = texts.take_while(|(node, _)| row.contains(*node)).take(8);
        row.is_styled_as(&[
            "sold-out",
            "soldout",
            "out-of-stock",
            "outofstock",
            "unavailable",
        ]) || row
            .find("input")
            .any(|input| input.attr("type") == Some("radio") && input.is_disabled())
            || own.any(|(node, text)| {
                text.len() <= 80
                    && Topic::OutOfStock.is_in(text)
                    && !node.ancestors().take(2).any(hints::is_hidden_by_class)
            })
    };
    repeated_blocks(landmarks, tags, at)
        .next()
        .is_some_and(says_sold_out)
}
