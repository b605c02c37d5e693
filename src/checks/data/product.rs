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
            let evidence = format!("{} has no Product markup", subject.path());
            return fail(evidence, subject.cite());
        };
        let missing = list(product.missing_facts());
        let cite = subject.cite_span(product.span.clone());
        if !missing.is_empty() {
            partial(format!("the Product's offer lacks {missing}"), cite)
        } else if product.is_json_ld {
            pass("the offer has price, currency and availability", cite)
        } else {
            partial("the offer is only in microdata", cite)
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
    const PROPERTIES: [&str; 4] = ["hasVariant", "variesBy", "size", "color"];
    of_product(site, |subject| {
        let page = subject.page();
        let marked = page.product().filter(|it| it.has(page, &PROPERTIES));
        if marked.is_none() && page.buying().variants(page).is_none() {
            let evidence = format!("{} offers no variants", subject.path());
            return not_applicable(evidence, subject.cite());
        }
        let found = marked.map(|product| subject.cite_span(product.span.clone()));
        presence(found, "markup for its variants", State::Fail, subject)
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
    let terms = [
        "shippingDetails",
        "hasShippingService",
        "hasMerchantReturnPolicy",
    ];
    of_product(site, |subject| {
        let found = match subject.cite_markup_with(&terms) {
            None => site.home()?.cite_markup_with(&terms),
            on_subject => on_subject,
        };
        let what = "shippingDetails, hasShippingService or hasMerchantReturnPolicy";
        presence(found, what, State::Fail, subject)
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
    for page in pages.clone() {
        if let Some((marked, shown, cites)) = ProductPage::new(page.clone()).price_contradiction() {
            let [marked, shown] = [marked, shown].map(money::display);
            let evidence = format!("the markup says {marked}, and the text {shown}");
            return fail(evidence, cites);
        }
    }
    let evidence = "no marked-up price contradicts the text";
    pass(evidence, pages.map(Answer::cite))
}

fn of_product(site: &Site, judge: impl Fn(&Answer) -> Known<Verdict>) -> Known<Verdict> {
    let subject = site.subject()?;
    if site.shop.subject()?.is_none() && subject.page().product().is_none() {
        let evidence = "the site has no product page, and no product markup";
        return gone(evidence, subject.cite());
    }
    judge(subject)
}
