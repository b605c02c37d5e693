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
                && !value.contains([' ', '/', '{']))
    };
    node.attributes().filter(is_name).map(|(_, value)| value)
}

/// `oldPrice`, `old-price` and `oldprice` all have the word `old`, and `bold` doesn't.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let pieces = name
        .split(|c: char| !c.is_ascii_alphabetic())
        .flat_map(|piece| {
            piece
                .as_bytes()
                .chunk_by(|left, right| !(left.is_ascii_lowercase() && right.is_ascii_uppercase()))
        });
    pieces
        .filter_map(|piece| str::from_utf8(piece).ok())
        .map(|word| {
            word.strip_suffix("price")
                .or(word.strip_prefix("price"))
                .unwrap_or(word)
        })
}

/// Whether it is named with one of the `wanted` words.
pub(super) fn is_named(node: Node<'_>, wanted: &[&str]) -> bool {
    names(node).flat_map(words).any(|word| {
        wanted
            .iter()
            .any(|wanted| wanted.eq_ignore_ascii_case(word))
    })
}

pub(super) fn is_named_as_price(node: Node<'_>) -> bool {
    names(node).any(|name| has_fragment(name, &PRICE)) || is_named(node, &["cost", "money"])
}

/// Whether it has a class that style sheets commonly hide.
pub(super) fn is_hidden_by_class(node: Node<'_>) -> bool {
    let is_shown_when_wide = node.attr("class").is_some_and(|class| {
        class.split_ascii_whitespace().any(|own| {
            ["md:", "lg:", "d-md-", "d-lg-"]
                .iter()
                .any(|wide| own.starts_with(wide))
        })
    });
    !is_shown_when_wide
        && ["hidden", "hide", "d-none", "is-hidden"]
            .iter()
            .any(|class| node.lists("class", class))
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
    node.tag() == "a"
        && node
            .value("href")
            .is_some_and(|to| !to.starts_with('#') && !to.starts_with("javascript:"))
}
