//! A product's price and stock as its page shows them, for pages without markup.
//!
//! A page shows many prices: the basket's, a former one, a threshold for free delivery, the
//! neighbours'. Each is scored by where it stands and what surrounds it, and the best one wins.

use rust_decimal::Decimal;

use super::{Node, Page};
use crate::formats::money::{self, Money};
use crate::formats::stock::Availability;
use crate::formats::words::{Topic, Topics};
use crate::formats::{Span, currency};

/// The longest text, in bytes, that still counts as a price tag.
const TAG_LEN: usize = 90;
const MAX_TAGS: usize = 400;

pub(crate) struct Shelf {
    pub price: Option<ShownPrice>,
    /// Every amount that may be the product's own, former prices and other variants included.
    pub own_amounts: Vec<Decimal>,
    pub stock: Option<(Availability, Span)>,
}

#[derive(Clone)]
pub(crate) struct ShownPrice {
    pub amount: Decimal,
    pub currency: Option<&'static str>,
    pub span: Span,
}

struct Tag<'a> {
    node: Node<'a>,
    money: Money,
    text: String,
}

/// What the candidates are measured from.
struct Landmarks<'a> {
    heading: Option<Node<'a>>,
    button: Option<Node<'a>>,
    /// For each node, how many visible texts come before it.
    position: Vec<u32>,
}

impl Shelf {
    pub(super) fn read(page: &Page) -> Self {
        let nodes = std::iter::once(page.dom.root()).chain(page.dom.root().descendants());
        let position = nodes
            .scan(0, |seen, node| Some(std::mem::replace(seen, *seen + u32::from(visible_text(node).is_some()))))
            .collect();
        let landmarks = Landmarks { heading: page.product_heading(), button: page.buying().control(page), position };
        let scored: Vec<(i32, Tag<'_>)> = price_tags(page)
            .into_iter()
            .filter(|tag| !landmarks.is_foreign(tag.node))
            .map(|tag| (landmarks.score(&tag), tag))
            .collect();
        let best = scored.iter().rev().filter(|(score, _)| *score > 0).max_by_key(|(score, _)| *score);
        Self {
            price: best.map(|(_, tag)| ShownPrice {
                amount: tag.money.amount,
                currency: currency_of(page, &tag.money),
                span: tag.node.span(),
            }),
            own_amounts: scored.iter().map(|(_, tag)| tag.money.amount).collect(),
            stock: landmarks.stock(page),
        }
    }
}

fn visible_text(node: Node<'_>) -> Option<&str> {
    node.own_text().map(str::trim).filter(|text| !text.is_empty() && !node.is_hidden())
}

fn is_price_styled(node: Node<'_>) -> bool {
    node.is_styled_as(&[
        "price", "preis", "prix", "precio", "prezzo", "preco", "prijs", "cena", "pris", "fiyat", "cost",
    ]) || node.lists("itemprop", "price")
}

/// Each amount with the smallest element that holds both its number and its sign.
fn price_tags(page: &Page) -> Vec<Tag<'_>> {
    let mut tags: Vec<Tag<'_>> = Vec::new();
    let mut read_to = 0;
    for node in page.dom.root().descendants() {
        let Some(own) =
            visible_text(node).filter(|text| node.index >= read_to && text.bytes().any(|byte| byte.is_ascii_digit()))
        else {
            continue;
        };
        let Some(parent) = node.parent().filter(|parent| !matches!(parent.tag(), "option" | "noscript" | "textarea"))
        else {
            continue;
        };
        let short = node
            .ancestors()
            .take(3)
            .take_while(|outer| outer.end() - outer.index < 24)
            .map(|outer| (outer, tag_text(outer)))
            .take_while(|(_, text)| text.len() <= TAG_LEN);
        let signed =
            short.map(|(outer, text)| (outer, money::prices(&text), text)).find(|(_, prices, _)| !prices.is_empty());
        let (holder, found, text) = match signed {
            // Cents in an element of their own belong to the number before them.
            Some((outer, prices, text)) => match outer
                .parent()
                .filter(|up| prices.len() == 1 && up.end() - up.index < 12)
                .map(|up| (up, tag_text(up)))
            {
                Some((up, longer)) if adds_cents(&prices[0], &longer) => (up, money::prices(&longer), longer),
                _ => (outer, prices, text),
            },
            None if own.len() <= 16 && node.ancestors().take(2).any(is_price_styled) => (
                parent,
                money::numbers(own).into_iter().filter(|money| money.span.len() + 3 >= own.len()).collect(),
                own.to_owned(),
            ),
            None if own.len() <= 400 => (node, money::prices(own), own.to_owned()),
            None => continue,
        };
        // An element that also holds a price that was read already adds nothing.
        if found.is_empty()
            || tags.last().is_some_and(|last| holder.contains(last.node) && holder != last.node && found.len() == 1)
        {
            continue;
        }
        read_to = if holder.descendants().any(|inner| inner.is_element() && found.len() > 1) {
            node.index + 1
        } else {
            holder.end()
        };
        let is_here = |money: &Money| {
            found.len() == 1
                || read_to == holder.end()
                || own.contains(text[money.span.clone()].trim_matches(|c: char| !c.is_ascii_digit()))
        };
        tags.extend(found.iter().filter(|money| !money.amount.is_zero() && is_here(money)).map(|money| Tag {
            node: holder,
            money: money.clone(),
            text: text.clone(),
        }));
        if tags.len() >= MAX_TAGS {
            break;
        }
    }
    tags
}

fn adds_cents(price: &Money, longer: &str) -> bool {
    price.amount.scale() == 0
        && matches!(money::prices(longer).as_slice(), [whole] if whole.amount.scale() == 2 && whole.amount.trunc() == price.amount)
}

/// An element's text, with the decimal point that `12<sup>99</sup>` leaves out.
fn tag_text(element: Node<'_>) -> String {
    let mut text = String::new();
    for part in element.descendants().filter_map(visible_text) {
        let is_digit = |c: char| c.is_ascii_digit();
        let is_cents = part.bytes().take_while(u8::is_ascii_digit).count() == 2 && !part[2..].contains(is_digit);
        let has_cents = text.len() > 3 && matches!(text.as_bytes()[text.len() - 3], b'.' | b',');
        let joins = (text.ends_with(is_digit) && part.starts_with(['.', ',']))
            || (is_cents && text.strip_suffix(['.', ',']).is_some_and(|rest| rest.ends_with(is_digit)));
        text.push_str(if is_cents && text.ends_with(is_digit) && !has_cents {
            "."
        } else if joins || text.is_empty() {
            ""
        } else {
            " "
        });
        text.push_str(&crate::formats::squeeze(&part[..part.floor_char_boundary(TAG_LEN * 4)]));
    }
    text
}

fn currency_of(page: &Page, money: &Money) -> Option<&'static str> {
    let declared =
        ["product:price:currency", "og:price:currency"].iter().find_map(|name| currency::code_of(page.meta(name)?.1));
    let Some(sign) = money.sign.as_deref() else { return declared };
    let lang = page.lang().unwrap_or_default().to_ascii_lowercase();
    let regions =
        page.url.host_str().and_then(|host| host.rsplit('.').next()).into_iter().chain(lang.rsplit(['-', '_']));
    let shared =
        || regions.filter(|region| region.len() == 2).find_map(|region| currency::code_in_locale(sign, region));
    currency::code_of(sign).or(declared).or_else(shared).or((sign == "$").then_some("USD"))
}

impl Landmarks<'_> {
    /// The ancestors that don't also hold the product's heading.
    fn apart<'n>(&self, node: Node<'n>) -> impl Iterator<Item = Node<'n>> {
        let heading = self.heading.map(|heading| heading.index);
        std::iter::once(node).chain(node.ancestors()).take_while(move |outer| {
            outer.tag() != "body" && heading.is_none_or(|heading| !(outer.index..outer.end()).contains(&heading))
        })
    }

    /// Whether it stands in the site's frame, the basket, or another product.
    fn is_foreign(&self, node: Node<'_>) -> bool {
        let is_frame = |outer: Node<'_>| {
            matches!(outer.tag(), "nav" | "footer")
                || outer.is_styled_as(&[
                    "minicart",
                    "mini-cart",
                    "mini_cart",
                    "basket-mini",
                    "mini-basket",
                    "cart-drawer",
                    "cart-total",
                    "announcement",
                ])
        };
        self.apart(node).any(is_frame) || node.is_in_neighbour(self.heading)
    }

    /// In visible texts, negative for what comes before `from`.
    fn distance(&self, from: Option<Node<'_>>, node: Node<'_>) -> Option<i32> {
        Some(self.position[node.index].cast_signed() - self.position[from?.index].cast_signed())
    }

    fn score(&self, tag: &Tag<'_>) -> i32 {
        let near: Vec<_> = self.apart(tag.node).take(4).collect();
        let styled =
            |depth: usize, fragments: &[&str]| near.iter().take(depth).any(|node| node.is_styled_as(fragments));
        let (before, after) = (&tag.text[..tag.money.span.start], &tag.text[tag.money.span.end..]);
        let since_last_number = before.rsplit(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
        let label = if before.is_empty() { Topics::of(&self.label(tag.node)) } else { Topics::of(since_last_number) };
        let is_struck = self.apart(tag.node).any(|node| {
            matches!(node.tag(), "del" | "s" | "strike")
                || node.attr("style").is_some_and(|style| style.contains("line-through"))
        });
        let from_heading = match self.distance(self.heading, tag.node) {
            Some(distance @ 0..) => 40 - 4 * distance.isqrt().min(14),
            Some(distance) => 22 - 7 * (-distance).isqrt().min(7),
            None => 10,
        };
        let from_button = self
            .distance(self.button, tag.node)
            .map_or(0, |distance| (if distance <= 0 { 18 } else { 10 } - 3 * distance.abs().isqrt()).max(0));
        let signs = [
            (near.iter().take(3).any(|node| is_price_styled(*node)), 22),
            (near.iter().any(|node| node.lists("itemprop", "price")), 15),
            (styled(2, &["sale", "special", "current", "final", "now", "new", "our", "actual", "offer", "main"]), 8),
            (tag.money.sign.is_none(), -14),
            (tag.text.len() - tag.money.span.len() > 40, -20),
            (is_struck, -70),
            (
                styled(
                    2,
                    &[
                        "old",
                        "was",
                        "compare",
                        "strike",
                        "before",
                        "rrp",
                        "msrp",
                        "list-price",
                        "listprice",
                        "list_price",
                        "original",
                        "previous",
                        "crossed",
                        "through",
                        "retail",
                    ],
                ),
                -26,
            ),
            (styled(3, &["saving", "save", "shipping", "delivery", "install", "unit", "per-", "month", "financ"]), -22),
            (label.has(Topic::FormerPrice), -16),
            (
                label.has_any(&[Topic::OtherAmount, Topic::Cart])
                    || Topic::OtherAmount.is_in(&after[..after.floor_char_boundary(16)]),
                -30,
            ),
            (before.trim_end().ends_with(['+', '-', '−', 'x']) || after.trim_start().starts_with('/'), -12),
            (
                self.apart(tag.node).any(|node| {
                    node.tag() == "header"
                        || (node.tag() == "a" && node.value("href").is_some_and(|href| !href.starts_with('#')))
                }),
                -30,
            ),
        ];
        from_heading + from_button + signs.iter().filter(|(holds, _)| *holds).map(|(_, points)| points).sum::<i32>()
    }

    /// The short text just before a node, such as "Was:".
    fn label(&self, node: Node<'_>) -> String {
        let scope = self.apart(node).take(3).last().and_then(Node::parent).map_or(node.index, |outer| outer.index);
        let previous = (scope..node.index).rev().take(6).find_map(|index| visible_text(node.dom().node(index)));
        previous
            .filter(|text| text.len() <= 30 && !text.contains(|c: char| c.is_ascii_digit()))
            .unwrap_or_default()
            .to_owned()
    }

    /// What the page says nearest to the product's name, or else what its button allows.
    fn stock(&self, page: &Page) -> Option<(Availability, Span)> {
        let is_close =
            |node: &Node<'_>| self.distance(self.heading, *node).is_none_or(|distance| (-4..60).contains(&distance));
        let mut statements = page.dom.root().descendants().filter(is_close).filter_map(|node| {
            let topics = Topics::of(visible_text(node).filter(|text| text.len() <= 60)?);
            let stated = topics.has_any(&[Topic::InStock, Topic::OutOfStock])
                && !topics.has_any(&[Topic::Notify, Topic::Shipping]);
            let is_about_a_variant = || {
                node.ancestors().take(3).any(|outer| {
                    matches!(outer.tag(), "option" | "label" | "fieldset")
                        || outer.is_styled_as(&["hidden", "hide", "d-none", "swatch"])
                })
            };
            (stated && !is_about_a_variant() && !self.is_foreign(node))
                .then(|| (Availability::from_flag(!topics.has(Topic::OutOfStock)), node))
        });
        let button = self.button.filter(|button| !button.is_disabled() && !Topic::OutOfStock.is_in(&button.name()));
        // Themes keep a "sold out" badge in every page and show it by style, so a live button outranks a badge.
        let is_badge =
            |node: Node<'_>| node.ancestors().take(2).any(|outer| outer.is_styled_as(&["badge", "label", "tag"]));
        let stated = statements.find(|(stock, node)| stock.can_be_bought() || button.is_none() || !is_badge(*node));
        stated.or(button.map(|button| (Availability::InStock, button))).map(|(stock, node)| (stock, node.span()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(body: &str) -> (Option<String>, Option<Availability>) {
        let page = Page::of(&format!(
            "<title>Oolong</title><header><a href=/cart>Basket: £3.00</a> Free delivery over £40</header><main><h1>Oolong</h1>{body}"
        ));
        (
            page.shelf().price.as_ref().map(|price| format!("{} {}", price.amount, price.currency.unwrap())),
            page.shelf().stock.as_ref().map(|(stock, _)| *stock),
        )
    }

    #[test]
    fn the_products_own_price_wins() {
        let bodies = [
            "<p>£12.99</p>",
            "<p class=price><del>£15.00</del> <ins>£12.99</ins></p>",
            "<p>Was £15.00 now £12.99</p>",
            "<p>You save £2.01</p><p class=price><span>£</span><span>12</span><sup>99</sup></p>",
            "<ul><li><h3><a href=/p/mug>Mug</a></h3><p class=price>£4.00</p></li></ul><p>£12.99</p>",
        ];
        for body in bodies {
            assert_eq!(read(body).0.as_deref(), Some("12.99 GBP"), "{body}");
        }
        assert_eq!(read("<p>1.299,00 €</p>").0.as_deref(), Some("1299.00 EUR"));
        assert_eq!(read("<section class=related><p class=price>£4.00</p></section>").0, None);
    }

    #[test]
    fn stock_comes_from_words_or_else_the_button() {
        assert_eq!(read("<p>Nicht auf Lager</p>").1, Some(Availability::OutOfStock));
        assert_eq!(
            read("<span class=badge>Sold out</span><form action=/cart/add><button>Add to cart</button></form>").1,
            Some(Availability::InStock)
        );
        assert_eq!(read("<p>A fine tea.</p>").1, None);
    }
}
