//! A product's price and stock as its page shows them, for pages without markup.

mod hints;
mod landmarks;
mod notice;
mod rank;
mod tags;

use landmarks::Landmarks;
use rust_decimal::Decimal;

use super::Page;
use crate::formats::money::Money;
use crate::formats::stock::Availability;
use crate::formats::{Span, currency};

/// A menu can show thousands of prices before the product's.
const MAX_TAGS: usize = 3000;
const MAX_OWN_TAGS: usize = 400;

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

impl Shelf {
    pub(super) fn read(page: &Page) -> Self {
        let landmarks = Landmarks::of(page);
        let own = tags::read(&landmarks.texts).take(MAX_TAGS).filter(|tag| !landmarks.is_foreign(tag.node));
        let tags: Vec<_> = own.take(MAX_OWN_TAGS).collect();
        Self {
            price: rank::best(&landmarks, &tags).map(|tag| ShownPrice {
                amount: tag.money.amount,
                currency: currency_of(page, &tag.money),
                span: tag.node.span(),
            }),
            own_amounts: tags.iter().map(|tag| tag.money.amount).collect(),
            stock: notice::read(&landmarks).map(|(stock, node)| (stock, node.span())),
        }
    }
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
            "<ul><li><h3><a href=/p/pot>Pot</a></h3><p class=price>£4.00</p></li></ul><p>£12.99</p>",
            "<p><b>£15.00</b> <b>£12.99</b></p>",
            "<p><b data-test=oldPrice>£11.00</b></p><p>Loose leaf</p><p><b class=bold>£12.99</b></p>",
            "<p><b>was</b> <b>15.00</b><b>£<!-- -->12.99</b></p>",
            "<p><b>£4.33</b> <i>a month</i></p><p><b>£12.99</b> <i>Free delivery</i></p>",
            "<p>Fits the R170 and the TOP 10</p><p>£12.99 (£2.60 / 100 g)</p>",
            "<p class=price><b>£</b><b>12<b>.</b></b><b>99</b></p>",
            "<button>Express £4.95</button><p>£12.99 – £19.99</p>",
        ];
        for body in bodies {
            assert_eq!(read(body).0.as_deref(), Some("12.99 GBP"), "{body}");
        }
        for body in [
            "1.299,50 €",
            "1 299<sup>50</sup> €",
            "1299<sup>€50</sup>",
            "1.299<b>,50</b><b>€</b>",
            "1299,50 - 1400,00 €",
        ] {
            assert_eq!(read(&format!("<p>{body}</p>")).0.as_deref(), Some("1299.50 EUR"), "{body}");
        }
        assert_eq!(read("<section class=related><p class=price>£4.00</p></section>").0, None);
    }

    #[test]
    fn stock_comes_from_words_or_else_the_button() {
        assert_eq!(read("<p>Nicht auf Lager</p>").1, Some(Availability::OutOfStock));
        assert_eq!(
            read("<span class=badge>Sold out</span><form action=/cart/add><button>Add to cart</button></form>").1,
            Some(Availability::InStock)
        );
        assert_eq!(read("<p>Sold out. Notify me</p>").1, Some(Availability::OutOfStock));
        assert_eq!(read("<div class=modal><p>Sold out</p></div><p>Pickup currently unavailable</p>").1, None);
        assert_eq!(read("<p>A fine tea.</p>").1, None);
    }
}
