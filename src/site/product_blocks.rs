//! Blocks of related or featured products, which may show another choice on every visit.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::extract::page::Page;
use super::extract::words::Topic;
use super::is_product_url;
use super::reading::hash_of;
use crate::formats::Span;
use crate::formats::html::Node;

/// Parts of the ids and classes that platforms give such blocks.
static STYLES: LazyLock<Regex> = LazyLock::new(|| {
    let parts = "related|featured|recommend|up-?sell|cross-?sell|also-|whatsnew|new-products|specials|bestseller\
        |recently|random|reviews";
    Regex::new(&format!("(?i-u){parts}")).expect("the pattern is valid")
});

pub(crate) struct ProductBlock {
    pub span: Span,
    /// The hash of what tells it from the page's other blocks.
    pub label: u64,
    /// The hash of its products' URLs, in order.
    pub products: u64,
}

/// The outermost ones, in the page's order.
pub(crate) fn product_blocks(page: &Page) -> Vec<ProductBlock> {
    let mut blocks: Vec<ProductBlock> = Vec::new();
    for node in page.dom.all_of(&["section", "div", "aside", "ul"]) {
        let span = node.span();
        let is_nested = blocks
            .last()
            .is_some_and(|outer| span.start < outer.span.end);
        // With the page's own heading inside, it is the content.
        if is_nested || !is_labelled(node) || node.find("h1").next().is_some() {
            continue;
        }
        let links = page.links();
        let first = links.partition_point(|link| link.node(page).index < node.index);
        let inside = links[first..]
            .iter()
            .take_while(|link| node.contains(link.node(page)));
        let shown = inside.filter(|link| {
            is_product_url(&link.url) || link.node(page).find("img").next().is_some()
        });
        let products: Vec<&Url> = shown.map(|link| &*link.url).collect();
        if !products.is_empty() {
            blocks.push(ProductBlock {
                span,
                label: hash_of((node.attr("id"), node.attr("class"))),
                products: hash_of(products),
            });
        }
    }
    blocks
}

fn is_labelled(node: Node<'_>) -> bool {
    let is_styled = |name| node.attr(name).is_some_and(|value| STYLES.is_match(value));
    let is_heading = |first: &Node<'_>| matches!(first.tag(), "h2" | "h3" | "h4");
    let heading = node
        .children()
        .find(|child| child.is_element())
        .filter(is_heading);
    is_styled("class")
        || is_styled("id")
        || heading.is_some_and(|heading| {
            let text = heading.text();
            Topic::Related.is_in(&text) || text.to_lowercase().contains("featured")
        })
}
