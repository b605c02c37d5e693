//! The product and its offer in structured data.

use crate::checks::verdict::{Verdict, fail, gone, not_applicable, partial, pass, presence};
use crate::checks::{Check, Harm, OfSite};
use crate::formats::money;
use crate::formats::prose::list;
use crate::report::State;
use crate::site::{Answer, Known, ProductPage, Site};

pub(crate) const PRODUCT_FACTS: Check<OfSite> = Check {
    id: "product-facts",
    title: "The product's offer is marked up",
    rule: "The subject page has a Product in JSON-LD, whose offer has price, currency and availability. Partial with less, or only in microdata. Not applicable when the site has no product page, and home describes no product.",
    why: "These three facts decide whether an agent recommends the product.",
    fix: "Give the Product an Offer with price, priceCurrency and availability.",
    severity: Harm::Error,
    judge: OfSite(product_facts),
};

fn product_facts(site: &Site) -> Known<Verdict> {
    of_product(site, |subject| {
        let Some(product) = subject.page().product() else {
            return fail(
                format!("{} has no Product markup", subject.path()),
                subject.cite(),
            );
        };
        let missing = product.missing_facts();
        let cite = subject.cite_span(product.span.clone());
        match (missing.is_empty(), product.is_json_ld) {
            (true, true) => pass("the offer has price, currency and availability", cite),
            (true, false) => partial("the offer is only in microdata", cite),
            (false, _) => partial(
                format!("the Product's offer lacks {}", list(&missing)),
                cite,
            ),
        }
    })
}

pub(crate) const PRODUCT_VARIANTS: Check<OfSite> = Check {
    id: "product-variants",
    title: "Variants are marked up",
    rule: "The subject page's Product has hasVariant, variesBy, size or color. Not applicable when it has none and the page offers no variants, or when the site has no product.",
    why: "Without them an agent can't tell whether the wanted size exists.",
    fix: "Mark the product up as a ProductGroup, with each variant under hasVariant.",
    severity: Harm::Error,
    judge: OfSite(product_variants),
};

fn product_variants(site: &Site) -> Known<Verdict> {
    of_product(site, |subject| {
        let page = subject.page();
        let marked = page
            .product()
            .filter(|product| product.has(page, &["hasVariant", "variesBy", "size", "color"]));
        if marked.is_none() && page.buying().variants(page).is_none() {
            return not_applicable(
                format!("{} offers no variants", subject.path()),
                subject.cite(),
            );
        }
        presence(
            marked.map(|product| subject.cite_span(product.span.clone())),
            "markup for its variants",
            State::Fail,
            subject,
        )
    })
}

pub(crate) const OFFER_TERMS: Check<OfSite> = Check {
    id: "offer-terms",
    title: "Shipping or returns are marked up",
    rule: "The markup of the subject page or home has shippingDetails, hasShippingService or hasMerchantReturnPolicy. Not applicable when the site has no product.",
    why: "Agents compare offers by their full cost and risk.",
    fix: "Add shippingDetails to the Offer, or hasMerchantReturnPolicy to it or your Organization.",
    severity: Harm::Error,
    judge: OfSite(offer_terms),
};

fn offer_terms(site: &Site) -> Known<Verdict> {
    of_product(site, |subject| {
        let terms = |answer: &Answer| {
            Some(
                answer.cite_span(
                    answer
                        .page()
                        .markup()
                        .with(&[
                            "shippingDetails",
                            "hasShippingService",
                            "hasMerchantReturnPolicy",
                        ])?
                        .span(),
                ),
            )
        };
        let found = match terms(subject) {
            None => terms(site.home()?),
            on_subject => on_subject,
        };
        presence(
            found,
            "shippingDetails, hasShippingService or hasMerchantReturnPolicy",
            State::Fail,
            subject,
        )
    })
}

pub(crate) const JSONLD_TRUTHFUL: Check<OfSite> = Check {
    id: "jsonld-truthful",
    title: "The markup agrees with the text",
    rule: "On the subject page, and on the pricing page that home links to, a marked-up price is among those in the text, or there is none to compare. The price may be that of a product, software, a service or an event. A struck-out or former price in the text doesn't count. The text may add tax to a price that is marked as net, or show a yearly plan by the month.",
    why: "An agent that quotes a price which the site doesn't honour stops trusting the site.",
    fix: "Make the markup and the visible price from the same value.",
    severity: Harm::Error,
    judge: OfSite(jsonld_truthful),
};

fn jsonld_truthful(site: &Site) -> Known<Verdict> {
    let pages = [site.subject()?].into_iter().chain(&site.pages.pricing);
    let contradicted = |page: &Answer| {
        let (marked, shown, cites) = ProductPage::new(page.clone()).price_contradiction()?;
        let (marked, shown) = (money::display(marked), money::display(shown));
        Some(fail(
            format!("the markup says {marked}, and the text {shown}"),
            cites,
        ))
    };
    let found = pages.clone().find_map(contradicted);
    found.unwrap_or_else(|| {
        pass(
            "no marked-up price contradicts the text",
            pages.map(Answer::cite),
        )
    })
}

fn of_product(site: &Site, judge: impl Fn(&Answer) -> Known<Verdict>) -> Known<Verdict> {
    let subject = site.subject()?;
    if site.shop.subject()?.is_none() && subject.page().product().is_none() {
        gone(
            "the site has no product page, and no product markup",
            subject.cite(),
        )
    } else {
        judge(subject)
    }
}
