//! The product that a page's markup describes, with its offers.

use rust_decimal::Decimal;

use super::Page;
use super::markup::{Thing, short_name};
use crate::formats::stock::Availability;
use crate::formats::{Span, currency, feed, money};
use crate::site::extract::words::fold;

/// A product under one of these is not what the page is about.
const ASIDE: [&str; 8] = [
    "itemListElement",
    "item",
    "isRelatedTo",
    "isSimilarTo",
    "isAccessoryOrSparePartFor",
    "isConsumableFor",
    "hasVariant",
    "itemReviewed",
];
const MAX_OFFERS: usize = 2000;

pub(crate) struct ProductMarkup {
    /// The product first, then its group or its variants: facts may stand on any of them.
    family: Vec<usize>,
    pub name: Option<String>,
    pub offers: Vec<Offer>,
    pub is_json_ld: bool,
    pub span: Span,
}

pub(crate) struct Offer {
    pub thing: usize,
    /// The active price as written.
    pub price_text: Option<String>,
    /// For a range, its lowest.
    pub price: Option<Decimal>,
    pub highest_price: Option<Decimal>,
    /// The markup says that tax comes on top.
    pub is_before_tax: bool,
    pub currency: Option<String>,
    pub availability_text: Option<String>,
    pub availability: Option<Availability>,
    pub sku: Option<String>,
    pub gtin: Option<String>,
    pub url: Option<String>,
}

impl ProductMarkup {
    /// Which of a price, a currency and availability its offer lacks.
    pub fn missing_facts(&self) -> Vec<&'static str> {
        let offer = self.offer();
        let facts = [
            ("a price", offer.is_some_and(|offer| offer.price.is_some())),
            (
                "a currency",
                offer.is_some_and(|offer| offer.currency.is_some()),
            ),
            ("availability", self.availability().is_some()),
        ];
        facts
            .into_iter()
            .filter(|(_, is_there)| !is_there)
            .map(|(name, _)| name)
            .collect()
    }

    /// `None` on a listing, where there are many products and the heading names none of them.
    pub(super) fn main_of(page: &Page) -> Option<Self> {
        let own = page.markup().things().filter(|thing| {
            thing.is_product() && thing.under().is_none_or(|under| !ASIDE.contains(&under))
        });
        let products: Vec<Self> = own.take(60).map(|thing| Self::read(page, thing)).collect();
        if products.is_empty() {
            return None;
        }
        let heading = page
            .product_heading()
            .or(page.title())
            .map(|node| fold(&node.text()))
            .unwrap_or_default();
        let name = |product: &Self| fold(product.name.as_deref().unwrap_or_default());
        let mut names: Vec<String> = products.iter().map(name).collect();
        let are_headlines = Vec::from_iter(names.iter().map(|name| {
            !name.is_empty()
                && !heading.is_empty()
                && (heading.contains(name) || name.starts_with(&heading))
        }));
        names.sort();
        names.dedup();
        let is_listing =
            names.len() > 2 && products.iter().filter(|product| product.is_json_ld).count() != 1;
        let candidates = products
            .into_iter()
            .zip(are_headlines)
            .filter(|(_, is_headline)| !is_listing || *is_headline);
        let best = candidates.min_by_key(|(product, is_headline)| {
            (
                !is_headline && names.len() > 2,
                product.offer().is_none_or(|offer| offer.price.is_none()),
                !product.is_json_ld,
                !is_headline,
            )
        });
        best.map(|(product, _)| product)
    }

    fn read(page: &Page, thing: Thing<'_>) -> Self {
        let group = thing
            .things("isVariantOf")
            .find(|group| group.is_product())
            .unwrap_or(thing);
        let pointing_back = page.markup().things().filter(|other| {
            other
                .things("isVariantOf")
                .any(|parent| parent.index == group.index)
        });
        let mut family = vec![thing.index];
        for member in std::iter::once(group)
            .chain(group.things("hasVariant"))
            .chain(pointing_back)
            .take(MAX_OFFERS)
        {
            if !family.contains(&member.index) {
                family.push(member.index);
            }
        }
        let members = family.iter().map(|&index| page.markup().thing(index));
        let offers = members
            .flat_map(|member| {
                offers_of(page, member)
                    .into_iter()
                    .map(move |offer| Offer::read(member, offer))
            })
            .take(MAX_OFFERS)
            .collect();
        Self {
            name: thing.text("name").or(group.text("name")).map(str::to_owned),
            family,
            offers,
            is_json_ld: thing.is_json_ld(),
            span: thing.span(),
        }
    }

    /// The offer that a buyer would take: the first with a price that is in stock.
    pub fn offer(&self) -> Option<&Offer> {
        let first = self.offers.iter().min_by_key(|offer| {
            (
                offer.price.is_none_or(|price| price.is_zero()),
                offer.availability == Some(Availability::OutOfStock),
            )
        })?;
        Some(self.cheapest_left_in(first).unwrap_or(first))
    }

    /// Where a range starts at a variant that is sold out, the cheapest one that isn't.
    fn cheapest_left_in(&self, range: &Offer) -> Option<&Offer> {
        range.highest_price?;
        let is_sold_out = |offer: &&Offer| offer.availability == Some(Availability::OutOfStock);
        let variants = self.offers.iter().filter(|offer| {
            offer.highest_price.is_none() && offer.price.is_some_and(|price| !price.is_zero())
        });
        let mut sold_out = variants.clone().filter(is_sold_out);
        sold_out.find(|offer| offer.price == range.price)?;
        variants
            .filter(|offer| !is_sold_out(offer))
            .min_by_key(|offer| offer.price)
    }

    /// In stock if any variant is.
    pub fn availability(&self) -> Option<Availability> {
        self.offers
            .iter()
            .filter_map(|offer| offer.availability)
            .min_by_key(|stock| (!stock.can_be_bought(), *stock != Availability::InStock))
    }

    /// Whether the product, its group or a variant has one of these properties.
    pub fn has(&self, page: &Page, properties: &[&str]) -> bool {
        self.family.iter().any(|&index| {
            properties
                .iter()
                .any(|name| page.markup().thing(index).has(name))
        })
    }

    pub fn offer_has(&self, page: &Page, property: &str) -> bool {
        self.offers
            .iter()
            .any(|offer| page.markup().thing(offer.thing).has(property))
    }

    pub fn brand<'a>(&self, page: &'a Page) -> Option<&'a str> {
        self.family
            .iter()
            .find_map(|&index| page.markup().thing(index).name_of("brand"))
    }
}

fn offers_of<'a>(page: &'a Page, product: Thing<'a>) -> Vec<Thing<'a>> {
    let listed = product
        .things("offers")
        .flat_map(|offer| std::iter::once(offer).chain(offer.things("offers")));
    let mut offers: Vec<_> = listed.take(MAX_OFFERS).collect();
    if product.under() == Some("itemOffered") {
        offers.extend(page.markup().things().filter(|offer| {
            offer
                .things("itemOffered")
                .any(|item| item.index == product.index)
        }));
    }
    // Microdata often leaves the offer's own scope out.
    if offers.is_empty() && product.has("price") {
        offers.push(product);
    }
    offers
}

impl Offer {
    pub(super) fn read(product: Thing<'_>, offer: Thing<'_>) -> Self {
        let specifications = || {
            offer.things("priceSpecification").filter(|spec| {
                !spec.has("validForMemberTier") && (spec.has("price") || spec.has("minPrice"))
            })
        };
        let active = specifications()
            .filter(|spec| !spec.has("priceType"))
            .min_by_key(|spec| spec.has("referenceQuantity"));
        let sale = specifications()
            .find(|spec| spec.text("priceType").map(short_name) == Some("SalePrice"));
        let specification = active.or(sale);
        let first = |names: &[&str]| {
            [Some(offer), specification]
                .into_iter()
                .flatten()
                .find_map(|thing| names.iter().find_map(|name| thing.text(name)))
        };
        let identifier = |names: &[&str]| {
            [offer, product]
                .into_iter()
                .find_map(|thing| names.iter().find_map(|name| thing.text(name)))
        };
        // A sale with dates may be over, and the offer's own price then holds.
        let running_sale = sale.filter(|sale| !sale.has("validThrough") && !sale.has("validFrom"));
        let price_text = running_sale
            .and_then(|sale| sale.text("price"))
            .or_else(|| first(&["price", "lowPrice", "minPrice"]));
        let currency = first(&["priceCurrency"]);
        let availability_text = offer.text("availability");
        Self {
            thing: offer.index,
            price_text: price_text.map(str::to_owned),
            price: price_text.and_then(money::read_field),
            highest_price: first(&["highPrice", "maxPrice"]).and_then(money::read_field),
            is_before_tax: first(&["valueAddedTaxIncluded"])
                .is_some_and(|flag| short_name(flag).eq_ignore_ascii_case("false")),
            currency: currency.map(str::to_ascii_uppercase),
            availability_text: availability_text.map(str::to_owned),
            availability: availability_text.and_then(Availability::parse),
            sku: identifier(&["sku"]).map(str::to_owned),
            gtin: identifier(&["gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn"])
                .and_then(feed::normal_gtin),
            url: identifier(&["url"]).map(str::to_owned),
        }
    }

    pub fn has_sku(&self, id: &str) -> bool {
        self.sku
            .as_ref()
            .is_some_and(|sku| sku.eq_ignore_ascii_case(id))
    }

    /// Whether `amount` is its price, or lies in its range, at the currency's smallest unit.
    pub fn covers(&self, amount: Decimal) -> bool {
        let round = |amount| currency::round(amount, self.currency.as_deref());
        self.price.is_some_and(|low| {
            (round(low)..=round(self.highest_price.unwrap_or(low).max(low)))
                .contains(&round(amount))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn price(body: &str) -> Option<String> {
        let body = if body.starts_with('<') {
            body.to_owned()
        } else {
            format!("<script type='Application/LD+JSON; x=y'>{body}</script>")
        };
        let page = Page::of(&format!("<h1>Oolong</h1>{body}"));
        let offer = page.product()?.offer()?;
        Some(format!(
            "{} {}",
            money::display(offer.price?),
            offer.currency.as_deref()?
        ))
    }

    #[test]
    fn the_active_price_is_read_from_markup_as_shops_write_it() {
        let shapes = [
            r##"{"@context":"https://schema.org","@graph":[{"@type":["schema:Product","Book"],"name":"Oolong","offers":{"@id":"#o"}},{"@id":"#o","@type":"Offer","price":{"@value":8.50},"priceCurrency":"EUR","itemOffered":{"@id":"#o"}}]}"##,
            r#"{"@type":"ProductGroup","name":"Oolong","hasVariant":[{"@type":"Product","offers":{"priceSpecification":[{"price":10,"priceType":"https://schema.org/ListPrice"},{"price":7,"validForMemberTier":"x"},{"price":"8.50","priceCurrency":"EUR"}]}}]}"#,
            r#"{"@type":"WebPage","mainEntity":{"@type":"Product","isRelatedTo":{"@type":"Product","offers":{"price":1}},"offers":{"@type":"AggregateOffer","lowPrice":"8,50","highPrice":12,"priceCurrency":"eur"},}}"#,
            "<div itemscope itemtype=http://schema.org/Product itemref=o></div><p id=o itemprop=offers itemscope><b itemprop=price content=8.5>8,50 €</b><meta itemprop=priceCurrency content=EUR>",
        ];
        for shape in shapes {
            assert_eq!(price(shape).as_deref(), Some("8.50 EUR"), "{shape}");
        }
    }

    #[test]
    fn a_listing_has_no_main_product() {
        let tile = |name: &str| {
            format!(
                r#"{{"@type":"Product","name":"{name}","offers":{{"price":1,"priceCurrency":"EUR"}}}}"#
            )
        };
        assert_eq!(
            price(&format!(
                "[{},{},{}]",
                tile("Mug"),
                tile("Pot"),
                tile("Tin")
            )),
            None
        );
        assert_eq!(
            price(&format!(
                r#"{{"@type":"ItemList","itemListElement":[{}]}}"#,
                tile("Mug")
            )),
            None
        );
    }
}
