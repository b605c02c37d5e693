//! Blocks of related or featured products, which show another choice on every visit.

use url::Url;

use crate::diff::pair::Pair;
use crate::formats::Span;
use crate::formats::html::Node;
use crate::site::extract::page::Page;
use crate::site::extract::words::Topic;
use crate::site::is_product_url;

/// Parts of the ids and classes that platforms give such blocks.
const STYLES: [&str; 15] = [
    "related",
    "featured",
    "recommend",
    "upsell",
    "up-sell",
    "crosssell",
    "cross-sell",
    "also-",
    "whatsnew",
    "new-products",
    "specials",
    "bestseller",
    "recently",
    "random",
    "reviews",
];

struct SuspectBlock<'a> {
    span: Span,
    /// Tells it from the page's other blocks.
    label: (Option<&'a str>, Option<&'a str>),
    products: Vec<&'a Url>,
}

/// The blocks that both pages have, and that show other products or another order. A block with the same products
/// is not among them, so a new price in it is a change.
pub(in crate::diff) fn rotated(pages: Pair<&Page>) -> Vec<Pair<Span>> {
    let Pair { old, new } = pages.map(blocks);
    let (mut rotated, mut next) = (Vec::new(), 0);
    for old in old {
        let Some(offset) = new[next..].iter().position(|new| new.label == old.label) else {
            continue;
        };
        let new = &new[next + offset];
        next += offset + 1;
        if old.products != new.products {
            rotated.push(Pair {
                old: old.span,
                new: new.span.clone(),
            });
        }
    }
    rotated
}

/// The outermost ones, in the page's order.
fn blocks(page: &Page) -> Vec<SuspectBlock<'_>> {
    let mut blocks: Vec<SuspectBlock<'_>> = Vec::new();
    for node in page.dom.all_of(&["section", "div", "aside", "ul"]) {
        let span = node.span();
        let is_nested = blocks
            .last()
            .is_some_and(|outer| span.start < outer.span.end);
        // With the page's own heading inside, it is the content.
        if is_nested || !is_labelled(node) || node.find("h1").next().is_some() {
            continue;
        }
        let shown = page.links().iter().filter(|link| {
            let anchor = link.node(page);
            node.contains(anchor)
                && (is_product_url(&link.url) || anchor.find("img").next().is_some())
        });
        let products: Vec<&Url> = shown.map(|link| &link.url).collect();
        if !products.is_empty() {
            let label = (node.attr("id"), node.attr("class"));
            blocks.push(SuspectBlock {
                span,
                label,
                products,
            });
        }
    }
    blocks
}

fn is_labelled(node: Node<'_>) -> bool {
    let is_heading = |first: &Node<'_>| matches!(first.tag(), "h2" | "h3" | "h4");
    let heading = node
        .children()
        .find(|child| child.is_element())
        .filter(is_heading);
    node.is_styled_as(&STYLES)
        || heading.is_some_and(|heading| {
            let text = heading.text();
            Topic::Related.is_in(&text) || text.to_lowercase().contains("featured")
        })
}
