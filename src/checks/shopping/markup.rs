//! The product, its price and its stock in structured data.

use rust_decimal::Decimal;

use super::products::{cite_pages, products, where_product};
use crate::checks::verdict::Verdict;
use crate::checks::{Check, Harm, OfSite};
use crate::formats::{currency, dates};
use crate::report::Severity::{High, Low, Medium};
use crate::site::extract::page::Page;
use crate::site::extract::page::product::{Offer, ProductMarkup};
use crate::site::{Known, ProductPage, Site};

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
    let bare: Vec<_> = pages
        .iter()
        .copied()
        .filter(|page| page.page().product().is_none())
        .collect();
    let mut verdict = Verdict::citing(cite_pages(&pages))
        .finding(
            if bare.len() == pages.len() {
                High
            } else {
                Medium
            },
            "a product page has no Product markup",
            cite_pages(&bare),
        )
        .finding(
            Medium,
            "the Product has no name",
            where_product(&pages, |product, _| product.name.is_none()),
        );
    let identifiers = [
        "sku",
        "gtin",
        "gtin8",
        "gtin12",
        "gtin13",
        "gtin14",
        "isbn",
        "mpn",
        "productID",
        "productGroupID",
    ];
    for (name, properties) in [
        ("image", &["image"][..]),
        ("description", &["description"]),
        ("identifier", &identifiers),
        ("brand", &["brand"]),
    ] {
        let is_on_offer = |product: &ProductMarkup| {
            name == "identifier"
                && product
                    .offers
                    .iter()
                    .any(|offer| offer.sku.is_some() || offer.gtin.is_some())
        };
        verdict = verdict.finding(
            Low,
            format!("the Product has no {name}"),
            where_product(&pages, |product, page| {
                !product.has(page, properties) && !is_on_offer(product)
            }),
        );
    }
    Ok(verdict)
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
    let priced = |page: &ProductPage| {
        page.page()
            .product()
            .and_then(|product| product.offer())
            .is_some_and(|offer| offer.price_text.is_some())
    };
    let with_offer = |is_faulty: &dyn Fn(&Offer, &Page) -> bool| {
        where_product(&pages, |product, page| {
            product
                .offer()
                .is_some_and(|offer| offer.price_text.is_some() && is_faulty(offer, page))
        })
    };
    let has_expired = |until: Option<&str>| {
        until
            .and_then(|until| dates::instant(until, jiff::civil::Time::MAX))
            .is_some_and(|until| until < site.recorded_at)
    };
    Ok(Verdict::citing(cite_pages(&pages))
        .finding(
            High,
            "a product's markup has no price",
            cite_pages(
                &pages
                    .iter()
                    .copied()
                    .filter(|page| !priced(page))
                    .collect::<Vec<_>>(),
            ),
        )
        .finding(
            Medium,
            "the price has no valid ISO currency",
            with_offer(&|offer, _| !offer.currency.as_deref().is_some_and(currency::is_iso_code)),
        )
        .finding(
            Medium,
            "the price is not a plain number",
            with_offer(&|offer, _| {
                Decimal::from_str_exact(offer.price_text.as_deref().unwrap_or_default()).is_err()
            }),
        )
        .finding(
            Medium,
            "the text shows another price than the markup",
            pages
                .iter()
                .filter_map(|page| page.price_contradiction())
                .flat_map(|(_, _, cites)| cites),
        )
        .finding(
            Low,
            "priceValidUntil is before the recording",
            with_offer(&|offer, page| {
                has_expired(page.markup().thing(offer.thing).text("priceValidUntil"))
            }),
        ))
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
    let is_stated = |page: &ProductPage| {
        page.page().product().is_some_and(|product| {
            product
                .offers
                .iter()
                .any(|offer| offer.availability_text.is_some())
        })
    };
    let contradictions = pages.iter().filter_map(|page| page.stock_contradiction());
    Ok(Verdict::citing(cite_pages(&pages))
        .finding(
            High,
            "a product's markup has no availability",
            cite_pages(
                &pages
                    .iter()
                    .copied()
                    .filter(|page| !is_stated(page))
                    .collect::<Vec<_>>(),
            ),
        )
        .finding(
            Medium,
            "availability has an unknown value",
            where_product(&pages, |product, _| {
                product
                    .offers
                    .iter()
                    .any(|offer| offer.availability_text.is_some() && offer.availability.is_none())
            }),
        )
        .finding(
            Medium,
            "the page says the opposite of its markup about stock",
            contradictions.flatten(),
        ))
}
