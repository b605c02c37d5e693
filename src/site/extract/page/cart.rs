//! What a cart page shows: whether a product is in it, and at what price.

use rust_decimal::Decimal;
use url::Url;

use super::Page;
use crate::formats::html::Node;
use crate::formats::money;
use crate::site::extract::route::{is_same_route, route};
use crate::site::extract::words::{Topic, fold};

/// A block with more nodes than this is no single line.
const MAX_LINE_NODES: usize = 400;
/// The same where nothing but its size says that a block is a line.
const MAX_BARE_LINE_NODES: usize = 120;
const MAX_MENTIONS: usize = 20;

/// The names and pages by which a cart may show what was added.
pub(crate) struct Wanted {
    names: Vec<String>,
    pages: Vec<Url>,
}

impl Wanted {
    pub fn new(names: impl IntoIterator<Item = String>, pages: Vec<Url>) -> Self {
        let folded = names.into_iter().map(|name| fold(&name));
        Self {
            names: folded.filter(|name| !name.is_empty()).collect(),
            pages,
        }
    }

    pub fn is_named_in(&self, text: &str) -> bool {
        let text = fold(text);
        self.names.iter().any(|name| text.contains(name))
    }

    pub fn is_at(&self, url: &Url) -> bool {
        // Where one script serves every page, a parameter that we don't know may choose among them.
        let has_its_query = |page: &Url| {
            route(page) != page.path().trim_end_matches('/')
                || !(page.path().ends_with(".php") || page.path() == "/")
                || (page.query_pairs()).all(|pair| url.query_pairs().any(|own| own == pair))
        };
        (self.pages.iter()).any(|page| is_same_route(page, url) && has_its_query(page))
    }
}

pub(crate) enum CartContents<'a> {
    /// With the product's line, if that has a price.
    Item(Option<CartLine<'a>>),
    Empty,
    /// It is drawn by scripts, or can't be told.
    Unknown,
}

pub(crate) struct CartLine<'a> {
    pub node: Node<'a>,
    /// What one unit may cost, the likeliest first. A line may show a total, or both a net and a gross price.
    pub unit_prices: Vec<Decimal>,
}

impl Page {
    pub fn cart_contents(&self, wanted: &Wanted) -> CartContents<'_> {
        // Themes keep "your cart is empty" in every cart, and show it by style.
        let has_field = self.content_fields().any(|field| {
            field.is_quantity_field()
                && !field
                    .form()
                    .is_some_and(|form| Topic::AddToCart.is_in(&form.text()))
        });
        let is_placeholder = self
            .dom
            .elements()
            .any(|element| element.lists("class", "is-loading"));
        if !has_field && is_placeholder {
            return CartContents::Unknown;
        }
        if !has_field && self.topics().has(Topic::EmptyCart) {
            return CartContents::Empty;
        }
        let mut mentions = self.mentions(wanted);
        mentions.retain(|node| node.is_content());
        if mentions.is_empty() && !wanted.is_named_in(self.text()) {
            return CartContents::Unknown;
        }
        let lines = mentions.into_iter().filter_map(line_around);
        CartContents::Item(lines.min_by_key(|line| quantity_field(line.node).is_none()))
    }

    /// The links to the item, and the elements that name it.
    pub fn mentions(&self, wanted: &Wanted) -> Vec<Node<'_>> {
        let links = self.links().iter().filter(|link| wanted.is_at(&link.url));
        let links = links
            .map(|link| link.node(self))
            .filter(|link| !link.leads_nowhere());
        let texts = self.dom.root().descendants().filter(|node| {
            node.own_text()
                .is_some_and(|text| text.len() < 300 && wanted.is_named_in(text))
        });
        let names = texts.filter_map(Node::parent).take(MAX_MENTIONS);
        links.take(MAX_MENTIONS).chain(names).collect()
    }

    /// The small blocks that have the item with a quantity, as a cart's line has, even in a drawer that is shut.
    pub fn counted_lines(&self, wanted: &Wanted) -> Vec<Node<'_>> {
        self.blocks_with(wanted, has_quantity)
    }

    /// The same, where a price will do for a quantity.
    pub fn priced_lines(&self, wanted: &Wanted) -> Vec<Node<'_>> {
        self.blocks_with(wanted, |block| {
            has_quantity(block) || !money::prices(&whole_text(block)).is_empty()
        })
    }

    fn blocks_with(&self, wanted: &Wanted, holds: fn(Node<'_>) -> bool) -> Vec<Node<'_>> {
        let is_small = |block: &Node<'_>| {
            block.end() - block.index < MAX_BARE_LINE_NODES
                && !matches!(
                    block.tag(),
                    "body" | "main" | "head" | "title" | "script" | "h1"
                )
                && block.find("h1").next().is_none()
        };
        let around = self.mentions(wanted).into_iter().filter_map(|mention| {
            let blocks = std::iter::once(mention).chain(mention.ancestors());
            blocks.take_while(is_small).find(|block| holds(*block))
        });
        let mut blocks = Vec::from_iter(around);
        blocks.sort_by_key(|block| block.index);
        blocks.dedup();
        blocks
    }

    /// Every amount in the page's text.
    pub fn amounts(&self) -> Vec<Decimal> {
        money::prices(self.text())
            .into_iter()
            .map(|money| money.amount)
            .collect()
    }
}

impl Node<'_> {
    pub(super) fn is_quantity_field(self) -> bool {
        let counts_one = matches!(self.control_type().as_str(), "text" | "number" | "tel")
            && self.attr("value") == Some("1");
        counts_one || self.is_field_about(&["qty", "quantity", "updates"])
    }
}

/// With what is hidden.
fn whole_text(block: Node<'_>) -> String {
    Vec::from_iter(block.descendants().filter_map(Node::trimmed_text)).join(" ")
}

fn has_quantity(block: Node<'_>) -> bool {
    quantity_field(block).is_some()
        || block
            .descendants()
            .any(|node| node.trimmed_text() == Some("1"))
        || quantity_in(&whole_text(block)).is_some()
}

/// As in "2 × Mug" or "Qty: 2".
fn quantity_in(text: &str) -> Option<u32> {
    let words: Vec<&str> = text.split_whitespace().collect();
    words.windows(2).find_map(|pair| match pair {
        [count, "×" | "x"] if count.parse::<u32>().is_ok() => count.parse().ok(),
        ["×" | "x" | "Qty" | "Qty:" | "Quantity:", count] => count.parse().ok(),
        _ => None,
    })
}

fn quantity_field(line: Node<'_>) -> Option<Node<'_>> {
    line.descendants().find(|node| node.is_quantity_field())
}

/// The smallest block around a product's name that is a row or has a quantity, and has a price.
fn line_around(mention: Node<'_>) -> Option<CartLine<'_>> {
    std::iter::once(mention)
        .chain(mention.ancestors())
        .take_while(|block| {
            block.end() - block.index < MAX_LINE_NODES && !matches!(block.tag(), "body" | "main")
        })
        .filter(|block| {
            matches!(block.tag(), "tr" | "li")
                || block.is_styled_as(&["cart-item", "cart_item", "line-item", "basket-item"])
                || quantity_field(*block).is_some()
        })
        .map(|node| CartLine {
            node,
            unit_prices: unit_prices(node),
        })
        .find(|line| !line.unit_prices.is_empty())
        // A suggestion's tile has the same parts, and offers to add.
        .filter(|line| !Topic::AddToCart.is_in(&line.node.text()))
}

fn unit_prices(line: Node<'_>) -> Vec<Decimal> {
    let is_current = |node: Node<'_>| {
        !matches!(node.tag(), "del" | "s" | "strike")
            && !node.is_styled_as(&[
                "regular-price",
                "old-price",
                "price-old",
                "was-price",
                "compare",
                "screen-reader",
            ])
    };
    let text = line.text_where(is_current, 2000);
    let prices = money::prices(&text);
    let amounts = prices
        .iter()
        .map(|price| price.amount)
        .filter(|amount| !amount.is_zero());
    let mut amounts: Vec<Decimal> = amounts.collect();
    // An add that was tried twice leaves two units, and some lines show only their total.
    let in_field = quantity_field(line).and_then(|field| field.value("value")?.parse::<u32>().ok());
    let in_text = || quantity_in(&text);
    if let Some(quantity) = in_field.or_else(in_text).filter(|quantity| *quantity > 1) {
        let shares = amounts
            .iter()
            .map(|total| (total / Decimal::from(quantity)).round_dp(2));
        amounts.extend(shares.collect::<Vec<_>>());
    }
    amounts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prices(source: &str) -> Vec<String> {
        let page = Page::of(source);
        match page.cart_contents(&Wanted::new(["Enamel Mug".to_owned()], Vec::new())) {
            CartContents::Item(Some(line)) => {
                line.unit_prices.into_iter().map(money::display).collect()
            }
            _ => Vec::new(),
        }
    }

    #[test]
    fn a_line_has_its_own_prices_alone() {
        let cart = "<ul><li>Enamel Mug <b>€1.00</b> <button>Add to cart</button></ul><table>
            <tr><td>Tin<td>€3.00<td><input name=qty value=1>
            <tr><td>Enamel Mug<td><del>€14.00</del> €12.50<td><input name=qty value=1></table><p>Delivery €4.00";
        assert_eq!(prices(cart), ["12.50"]);
    }

    #[test]
    fn a_total_is_shared_among_the_units() {
        assert_eq!(
            prices("<div>Enamel Mug <input name=qty value=2> €25.00</div>"),
            ["25.00", "12.50"]
        );
        assert_eq!(prices("<li>2 × Enamel Mug €25.00"), ["25.00", "12.50"]);
    }
}
