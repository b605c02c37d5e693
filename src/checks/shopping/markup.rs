//! The product, its price and its stock in structured data.

use rust_decimal::Decimal;

use super::products::{cite_pages, products, where_page, where_product};
use crate::checks::verdict::Verdict;
use crate::checks::{Check, Harm, OfSite};
use crate::formats::{currency, dates};
use crate::report::Severity::{High, Low, Medium};
use crate::site::extract::page::Page;
use crate::site::extract::page::product::{Offer, ProductMarkup};
use crate::site::{Known, Site};

const IDENTIFIERS: &str = "sku gtin gtin8 gtin12 gtin13 gtin14 isbn mpn productID productGroupID";

pub(crate) const SCHEMA_PRODUCT: Check<OfSite> = Check {
    id: "schema.product",
    title: "The product is in structured data",
    rule: "High: no sampled product page has Product markup. Medium: some lack it, or it has no name. Low, each: no image, description, identifier, brand.",
    why: "Markup is the one description that every agent reads the same way.",
    fix: "Add Product markup with name, image, description, sku or gtin, and brand to each product page.",
    severity: Harm::Error,
    judge: OfSite(schema_product),
};

fn schema_product(site: &Site) -> Known<Verdict> {
    let pages = products(site)?;
    let bare = where_page(&pages, |page| page.product().is_none());
    let is_everywhere = bare.len() == pages.len();
    let severity = if is_everywhere { High } else { Medium };
    let nameless = where_product(&pages, |product, _| product.name.is_none());
    let lacking = |property| where_product(&pages, |product, page| !product.has(page, &[property]));
    let is_identified = |offer: &Offer| offer.sku.is_some() || offer.gtin.is_some();
    let identifiers = Vec::from_iter(IDENTIFIERS.split(' '));
    let unidentified = where_product(&pages, |product, page| {
        !product.has(page, &identifiers) && !product.offers.iter().any(is_identified)
    });
    Ok(Verdict::citing(cite_pages(&pages))
        .finding(severity, "a product page has no Product markup", bare)
        .finding(Medium, "the Product has no name", nameless)
        .finding(Low, "the Product has no image", lacking("image"))
        .finding(
            Low,
            "the Product has no description",
            lacking("description"),
        )
        .finding(Low, "the Product has no identifier", unidentified)
        .finding(Low, "the Product has no brand", lacking("brand")))
}

pub(crate) const SCHEMA_OFFER_PRICE: Check<OfSite> = Check {
    id: "schema.offer_price",
    title: "The price is in structured data",
    rule: "High: a sampled product page has no price in its markup. Medium, each: no ISO currency, not a plain number, the text shows another price. Low: priceValidUntil is before the recording.",
    why: "Agents compare prices from markup, and drop the offers that have none.",
    fix: "Give each Offer a plain decimal price and an ISO priceCurrency, equal to what the page shows.",
    severity: Harm::Error,
    judge: OfSite(schema_offer_price),
};

fn schema_offer_price(site: &Site) -> Known<Verdict> {
    let pages = products(site)?;
    let is_priced = |offer: &Offer| offer.price_text.is_some();
    let unpriced = where_page(&pages, |page| {
        !(page.product().and_then(ProductMarkup::offer)).is_some_and(is_priced)
    });
    let with_offer = |is_faulty: &dyn Fn(&Offer, &Page) -> bool| {
        where_product(&pages, |product, page| {
            (product.offer()).is_some_and(|offer| is_priced(offer) && is_faulty(offer, page))
        })
    };
    let no_currency =
        with_offer(&|offer, _| !offer.currency.as_deref().is_some_and(currency::is_iso_code));
    let not_plain = with_offer(&|offer, _| {
        Decimal::from_str_exact(offer.price_text.as_deref().unwrap_or_default()).is_err()
    });
    let contradictions = pages.iter().filter_map(|page| page.price_contradiction());
    let other = contradictions.flat_map(|(_, _, cites)| cites);
    let expired = with_offer(&|offer, page| {
        let until = page.markup().thing(offer.thing).text("priceValidUntil");
        let until = until.and_then(|until| dates::instant(until, jiff::civil::Time::MAX));
        until.is_some_and(|until| until < site.recorded_at)
    });
    Ok(Verdict::citing(cite_pages(&pages))
        .finding(High, "a product's markup has no price", unpriced)
        .finding(Medium, "the price has no valid ISO currency", no_currency)
        .finding(Medium, "the price is not a plain number", not_plain)
        .finding(
            Medium,
            "the text shows another price than the markup",
            other,
        )
        .finding(Low, "priceValidUntil is before the recording", expired))
}

pub(crate) const SCHEMA_AVAILABILITY: Check<OfSite> = Check {
    id: "schema.availability",
    title: "Stock is in structured data",
    rule: "High: a sampled product page has no availability in its markup. Medium, each: an unknown value, or the text says the opposite of every offer.",
    why: "An agent won't recommend what it can't tell is in stock.",
    fix: "Give each Offer an availability, such as https://schema.org/InStock, and keep it current.",
    severity: Harm::Error,
    judge: OfSite(schema_availability),
};

fn schema_availability(site: &Site) -> Known<Verdict> {
    let pages = products(site)?;
    let is_stated = |offer: &Offer| offer.availability_text.is_some();
    let is_unknown = |offer: &Offer| is_stated(offer) && offer.availability.is_none();
    let unstated = where_page(&pages, |page| !page.offers().iter().any(is_stated));
    let unknown = where_product(&pages, |product, _| product.offers.iter().any(is_unknown));
    let contradictions = pages.iter().filter_map(|page| page.stock_contradiction());
    let opposite = "the page says the opposite of its markup about stock";
    Ok(Verdict::citing(cite_pages(&pages))
        .finding(High, "a product's markup has no availability", unstated)
        .finding(Medium, "availability has an unknown value", unknown)
        .finding(Medium, opposite, contradictions.flatten()))
}
