//! Structured data on the subject page: the first product page that is in stock, or else home.

use super::check::{Check, Verdict, count, fail, gone, grade, list, moot, partial, pass, presence, verdict};
use crate::formats::markup::Thing;
use crate::formats::money;
use crate::report::State;
use crate::report::Tier::{Essential, Optional, Recommended};
use crate::site::{Answer, Known, ProductPage, Site};

pub(super) const CHECKS: &[Check] = &[
    Check {
        id: "jsonld",
        weight: 4,
        tier: Essential,
        title: "The page has JSON-LD",
        rule: "A JSON-LD block parses.",
        why: "It gives an agent facts that it would otherwise guess from prose.",
        fix: "Add a `<script type=\"application/ld+json\">` that describes the page.",
        judge: jsonld,
    },
    Check {
        id: "jsonld-type",
        weight: 3,
        tier: Recommended,
        title: "The markup says what the page is",
        rule: "A WebPage, Organization, Article, Product, Service, FAQPage, HowTo or SoftwareApplication, or a subtype. Partial with only other types.",
        why: "The type decides which properties an agent looks for.",
        fix: "Give the page's main thing a fitting @type.",
        judge: jsonld_type,
    },
    Check {
        id: "org-entity",
        weight: 3,
        tier: Recommended,
        title: "The owner is marked up",
        rule: "An Organization or Person with sameAs, on the subject page or home. Partial without sameAs.",
        why: "sameAs ties the site to profiles that an agent already knows.",
        fix: "Add an Organization whose sameAs lists your official profiles.",
        judge: org_entity,
    },
    Check {
        id: "dates",
        weight: 2,
        tier: Recommended,
        title: "The markup has a date",
        rule: "datePublished or dateModified. Otherwise partial.",
        why: "Agents prefer what they can tell is current.",
        fix: "Add dateModified to the page's markup.",
        judge: dates,
    },
    Check {
        id: "breadcrumb",
        weight: 1,
        tier: Recommended,
        title: "The markup has breadcrumbs",
        rule: "A BreadcrumbList.",
        why: "It shows where the page stands in the site.",
        fix: "Add a BreadcrumbList from home to the page.",
        judge: breadcrumb,
    },
    Check {
        id: "product-facts",
        weight: 4,
        tier: Recommended,
        title: "The product's offer is marked up",
        rule: "A Product in JSON-LD whose offer has price, currency and availability. Partial with less, or only in microdata.",
        why: "These three facts decide whether an agent recommends the product.",
        fix: "Give the Product an Offer with price, priceCurrency and availability.",
        judge: product_facts,
    },
    Check {
        id: "product-variants",
        weight: 2,
        tier: Recommended,
        title: "Variants are marked up",
        rule: "hasVariant, variesBy, size or color. Not applicable when the page offers no variants.",
        why: "Without them an agent can't tell whether the wanted size exists.",
        fix: "Mark the product up as a ProductGroup, with each variant under hasVariant.",
        judge: product_variants,
    },
    Check {
        id: "offer-terms",
        weight: 2,
        tier: Recommended,
        title: "Shipping or returns are marked up",
        rule: "shippingDetails or hasMerchantReturnPolicy.",
        why: "Agents compare offers by their full cost and risk.",
        fix: "Add shippingDetails to the Offer, or hasMerchantReturnPolicy to it or your Organization.",
        judge: offer_terms,
    },
    Check {
        id: "faq-howto",
        weight: 1,
        tier: Optional,
        title: "Questions or steps are marked up",
        rule: "FAQPage, HowTo or Question. Not applicable with none.",
        why: "An agent can quote a marked-up answer as it stands.",
        fix: "Mark up questions as FAQPage, and instructions as HowTo.",
        judge: faq_howto,
    },
    Check {
        id: "jsonld-truthful",
        weight: 2,
        tier: Recommended,
        title: "The markup agrees with the text",
        rule: "The marked-up price is among those in the text, or there is none to compare.",
        why: "An agent that quotes a price which the shop doesn't honour stops trusting the shop.",
        fix: "Make the markup and the visible price from the same value.",
        judge: jsonld_truthful,
    },
    Check {
        id: "reviews",
        weight: 1,
        tier: Optional,
        title: "Reviews are marked up",
        rule: "AggregateRating or Review. Not applicable with none.",
        why: "Agents rank like products by their ratings.",
        fix: "Mark up the ratings that the page shows as AggregateRating.",
        judge: reviews,
    },
    Check {
        id: "jsonld-valid",
        weight: 4,
        tier: Essential,
        title: "All JSON-LD parses",
        rule: "There are blocks, and all of them parse. Partial when some do.",
        why: "One stray comma makes a strict reader drop the whole block.",
        fix: "Write the blocks with a JSON serializer, not a text template.",
        judge: jsonld_valid,
    },
];

fn jsonld(site: &Site) -> Known<Verdict> {
    let subject = site.subject()?;
    let valid = subject.page().markup().blocks.iter().find(|block| block.fault.is_none());
    presence(
        valid.map(|block| subject.cite_span(block.span.clone())),
        "a JSON-LD block that parses",
        State::Fail,
        subject,
    )
}

fn jsonld_type(site: &Site) -> Known<Verdict> {
    let subject = site.subject()?;
    let typed = subject.page().markup().things().filter(|thing| thing.is_json_ld() && !thing.types().is_empty());
    match typed.min_by_key(|thing| !thing.describes_a_page()) {
        Some(thing) => verdict(
            grade(thing.describes_a_page(), true),
            format!("{} is marked up as {}", subject.path(), list(thing.types())),
            subject.cite_span(thing.span()),
        ),
        None => fail(format!("{} has no JSON-LD with a type", subject.path()), subject.cite()),
    }
}

fn org_entity(site: &Site) -> Known<Verdict> {
    entity_with(site, "sameAs")
}

fn dates(site: &Site) -> Known<Verdict> {
    let subject = site.subject()?;
    presence(
        subject.page().markup().with(&["datePublished", "dateModified"]).map(|thing| subject.cite_span(thing.span())),
        "datePublished or dateModified",
        State::Partial,
        subject,
    )
}

fn breadcrumb(site: &Site) -> Known<Verdict> {
    let subject = site.subject()?;
    presence(
        subject.page().markup().of_type(&["BreadcrumbList"]).map(|thing| subject.cite_span(thing.span())),
        "a BreadcrumbList",
        State::Fail,
        subject,
    )
}

fn product_facts(site: &Site) -> Known<Verdict> {
    of_product(site, |subject| {
        let Some(product) = subject.page().product() else {
            return fail(format!("{} has no Product markup", subject.path()), subject.cite());
        };
        let offer = product.offer();
        let facts = [
            ("a price", offer.is_some_and(|offer| offer.price.is_some())),
            ("a currency", offer.is_some_and(|offer| offer.currency.is_some())),
            ("availability", product.availability().is_some()),
        ];
        let missing: Vec<_> = facts.iter().filter(|(_, is_there)| !is_there).map(|(name, _)| *name).collect();
        let cite = subject.cite_span(product.span.clone());
        match (missing.is_empty(), product.is_json_ld) {
            (true, true) => pass("the offer has price, currency and availability", cite),
            (true, false) => partial("the offer is only in microdata", cite),
            (false, _) => partial(format!("the Product's offer lacks {}", list(&missing)), cite),
        }
    })
}

fn product_variants(site: &Site) -> Known<Verdict> {
    of_product(site, |subject| {
        let page = subject.page();
        let marked = page.product().filter(|product| product.has(page, &["hasVariant", "variesBy", "size", "color"]));
        if marked.is_none() && page.buying().variants.is_none() {
            return moot(format!("{} offers no variants", subject.path()), subject.cite());
        }
        presence(
            marked.map(|product| subject.cite_span(product.span.clone())),
            "markup for its variants",
            State::Fail,
            subject,
        )
    })
}

fn offer_terms(site: &Site) -> Known<Verdict> {
    of_product(site, |subject| {
        let terms = |answer: &Answer| {
            Some(answer.cite_span(answer.page().markup().with(&["shippingDetails", "hasMerchantReturnPolicy"])?.span()))
        };
        presence(
            terms(subject).or_else(|| terms(site.home().ok()?)),
            "shippingDetails or hasMerchantReturnPolicy",
            State::Fail,
            subject,
        )
    })
}

fn faq_howto(site: &Site) -> Known<Verdict> {
    optional_type(site, &["FAQPage", "HowTo", "Question"])
}

fn jsonld_truthful(site: &Site) -> Known<Verdict> {
    let subject = site.subject()?;
    match ProductPage::new(subject.clone()).price_contradiction() {
        Some((marked, shown, cites)) => {
            fail(format!("the markup says {}, and the text {}", money::display(marked), money::display(shown)), cites)
        }
        None => pass("no marked-up price contradicts the text", subject.cite()),
    }
}

fn reviews(site: &Site) -> Known<Verdict> {
    optional_type(site, &["AggregateRating", "Review"])
}

fn jsonld_valid(site: &Site) -> Known<Verdict> {
    let subject = site.subject()?;
    let blocks = &subject.page().markup().blocks;
    match (blocks.iter().find_map(|block| Some((block, block.fault.as_ref()?))), blocks.first()) {
        (Some((block, fault)), _) => verdict(
            grade(false, blocks.iter().any(|block| block.fault.is_none())),
            format!("a JSON-LD block doesn't parse: {fault}"),
            subject.cite_span(block.span.clone()),
        ),
        (None, Some(first)) => pass(
            format!("{} has {}, and no fault", subject.path(), count(blocks.len(), "JSON-LD block")),
            subject.cite_span(first.span.clone()),
        ),
        (None, None) => fail(format!("{} has no JSON-LD block", subject.path()), subject.cite()),
    }
}

fn of_product(site: &Site, judge: impl Fn(&Answer) -> Known<Verdict>) -> Known<Verdict> {
    let subject = site.subject()?;
    if site.shop.subject()?.is_none() && subject.page().product().is_none() {
        gone("the site has no product page, and no product markup", subject.cite())
    } else {
        judge(subject)
    }
}

fn optional_type(site: &Site, types: &[&str]) -> Known<Verdict> {
    let subject = site.subject()?;
    match subject.page().markup().of_type(types) {
        Some(thing) => pass(format!("{} has {}", subject.path(), list(thing.types())), subject.cite_span(thing.span())),
        None => moot(format!("{} has none of {}", subject.path(), list(types)), subject.cite()),
    }
}

/// Judges the site's owner, as the subject page or home marks it up. A review's author is someone else.
pub(super) fn entity_with(site: &Site, property: &str) -> Known<Verdict> {
    let is_owner = |thing: &Thing<'_>| {
        (thing.is_organization() && !matches!(thing.under(), Some("brand" | "manufacturer")))
            || (thing.is("Person") && matches!(thing.under(), None | Some("publisher" | "mainEntity" | "about")))
    };
    let pages = [site.subject(), site.home()];
    let entities = pages
        .iter()
        .flatten()
        .flat_map(|answer| answer.page().markup().things().filter(is_owner).map(move |thing| (answer, thing)));
    let best = entities.min_by_key(|(_, thing)| !thing.has(property));
    if !best.is_some_and(|(_, thing)| thing.has(property)) {
        pages.iter().try_for_each(|page| page.clone().map(drop))?;
    }
    match best {
        Some((answer, thing)) => verdict(
            grade(thing.has(property), true),
            format!(
                "the {} on {} {} {property}",
                list(thing.types()),
                answer.path(),
                if thing.has(property) { "has" } else { "lacks" }
            ),
            answer.cite_span(thing.span()),
        ),
        None => fail("no Organization or Person is marked up", pages.iter().flatten().map(|answer| answer.cite())),
    }
}
