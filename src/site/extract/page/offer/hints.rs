//! What an element's names and attributes hint at.

use crate::formats::has_fragment;
use crate::formats::html::Node;

const PRICE: [&str; 11] = [
    "price", "pricing", "preis", "prix", "precio", "prezz", "preco", "prijs", "cena", "pris",
    "fiyat",
];

/// Where classes are generated, the hooks for tests and scripts still say what an element is.
fn names(node: Node<'_>) -> impl Iterator<Item = &str> {
    let is_name = |(attribute, value): &(&str, &str)| {
        matches!(*attribute, "class" | "id" | "itemprop" | "role")
            || (attribute.starts_with("data-")
                && value.len() <= 48
                && !value.bytes().any(|byte| matches!(byte, b' ' | b'/' | b'{')))
    };
    node.attributes().filter(is_name).map(|(_, value)| value)
}

/// `oldPrice`, `old-price` and `oldprice` all have the word `old`, and `bold` doesn't.
fn words(name: &str) -> impl Iterator<Item = &[u8]> {
    let is_one_word = |left: &u8, right: &u8| {
        (left.is_ascii_alphabetic() && right.is_ascii_lowercase())
            || (left.is_ascii_uppercase() && right.is_ascii_uppercase())
    };
    let pieces = name.as_bytes().chunk_by(is_one_word);
    pieces
        .filter(|piece| piece[0].is_ascii_alphabetic())
        .map(|word| {
            word.strip_suffix(b"price")
                .or(word.strip_prefix(b"price"))
                .unwrap_or(word)
        })
}

/// Whether it is named with one of the `wanted` words.
pub(super) fn is_named(node: Node<'_>, wanted: &[&str]) -> bool {
    let is_wanted = |word: &[u8]| {
        wanted
            .iter()
            .any(|own| own.as_bytes().eq_ignore_ascii_case(word))
    };
    names(node).any(|name| words(name).any(is_wanted))
}

pub(super) fn is_named_as_price(node: Node<'_>) -> bool {
    names(node).any(|name| has_fragment(name, &PRICE)) || is_named(node, &["cost", "money"])
}

/// Whether it has a class that style sheets commonly hide.
pub(super) fn is_hidden_by_class(node: Node<'_>) -> bool {
    let is_shown_when_wide = |class: &str| {
        ["md:", "lg:", "d-md-", "d-lg-"]
            .iter()
            .any(|wide| class.starts_with(wide))
    };
    let hides = |class: &str| {
        ["hidden", "hide", "d-none", "is-hidden"]
            .iter()
            .any(|hidden| class.eq_ignore_ascii_case(hidden))
    };
    let classes = || {
        node.attr("class")
            .unwrap_or_default()
            .split_ascii_whitespace()
    };
    classes().any(hides) && !classes().any(is_shown_when_wide)
}

pub(super) fn is_struck(node: Node<'_>) -> bool {
    matches!(node.tag(), "del" | "s" | "strike")
        || node
            .attr("style")
            .is_some_and(|style| style.contains("line-through"))
        || node.lists("class", "line-through")
}

pub(super) fn is_overlay(node: Node<'_>) -> bool {
    is_named(
        node,
        &["modal", "lightbox", "popup", "popover", "dialog", "tooltip"],
    )
}

pub(super) fn leads_away(node: Node<'_>) -> bool {
    node.tag() == "a" && !node.leads_nowhere()
}
