//! What is worth knowing about the product pages, and changes no score.

use rust_decimal::Decimal;

use super::products::{cite_pages, products, where_page, where_product};
use crate::checks::verdict::Verdict;
use crate::checks::{Check, Harm, OfSite};
use crate::formats::prose::list;
use crate::formats::{currency, money};
use crate::report::Severity::{High, Info, Low, Medium};

use crate::site::{Known, ProductPage, Site, Unavailable, UnavailableKind};

pub(crate) const DISCOVERY_ACCESS: Check<OfSite> = Check {
    id: "discovery.access",
    title: "The recording reached the shop",
    rule: "Medium: a wall or a lasting failure hid home, robots.txt, the sitemap, llms.txt, the feed, the UCP profile or a product page, or home is an error. Info: one of them timed out, was throttled or was not recorded.",
    why: "A score says little about what the recording couldn't see.",
    fix: "Let the scanner through with -H, or record more gently with --rate and --timeout.",
    severity: Harm::Error,
    judge: OfSite(discovery_access),
};

fn discovery_access(site: &Site) -> Known<Verdict> {
    let files = [
        &site.files.robots,
        &site.files.sitemaps.main,
        &site.files.llms,
        &site.shop.feed,
        &site.shop.ucp,
    ];
    let home = site.home.ok(&[]).err().map(Unavailable::absent_as_hidden);
    let products = site.shop.products.iter();
    let mut unseen = Vec::from_iter(&home);
    unseen.extend(files.iter().filter_map(|file| file.as_ref().err()));
    unseen.extend(products.filter_map(|(_, product)| product.as_ref().err()));
    let mut verdict = Verdict::citing(site.home.cite());
    for (kind, severity, what) in [
        (UnavailableKind::Hidden, Medium, "hidden by the site"),
        (UnavailableKind::Unrecorded, Info, "not recorded"),
    ] {
        let those = unseen.iter().filter(|why| why.kind == kind);
        let message = format!("{what}: {}", list(those.clone().map(|why| &why.message)));
        verdict = verdict.finding(severity, message, those.flat_map(|why| why.cites.clone()));
    }
    Ok(verdict)
}

pub(crate) const ACCESSIBILITY_AGENT_OVERLAP: Check<OfSite> = Check {
    id: "accessibility.agent-overlap",
    title: "Product pages can be worked by name",
    rule: "Medium, each: a sampled product page has a control without a name, or a field without a label. Low, each: an image without an alternative, or neither a skip link nor a main landmark.",
    why: "Agents that drive a browser read the same tree as screen readers.",
    fix: "Name every control, give images alt text, and wrap the product in `<main>`.",
    severity: Harm::Warning,
    judge: OfSite(accessibility_agent_overlap),
};

fn accessibility_agent_overlap(site: &Site) -> Known<Verdict> {
    let pages = products(site)?;
    let rules = [
        ("control-name", Medium),
        ("form-label", Medium),
        ("img-alt", Low),
        ("skip-link", Low),
    ];
    let mut verdict = Verdict::citing(cite_pages(&pages));
    for (id, severity) in rules {
        let mut message = "";
        let mut faults = Vec::new();
        for ProductPage { answer, .. } in &pages {
            if let Some(audit) = answer.page().audit(id) {
                message = audit.fault;
                faults.extend((audit.faults.iter()).map(|span| answer.cite_span(span.clone())));
            }
        }
        verdict = verdict.finding(severity, message, faults);
    }
    Ok(verdict)
}

pub(crate) const SCHEMA_MERCHANT_LISTING: Check<OfSite> = Check {
    id: "schema.merchant_listing",
    title: "The markup qualifies as a merchant listing",
    rule: "Medium, each: a sampled product page lacks what Google's merchant listings require, which is a Product, its name and image, and an Offer with a price above zero and a currency. Low, each: no description, brand, sku, availability, itemCondition, shippingDetails or hasMerchantReturnPolicy. The return policy may stand on home.",
    why: "Shopping results show only the products that qualify.",
    fix: "Add the properties that the findings name.",
    severity: Harm::Error,
    judge: OfSite(schema_merchant_listing),
};

fn schema_merchant_listing(site: &Site) -> Known<Verdict> {
    let pages = products(site)?;
    let bare = where_page(&pages, |page| page.product().is_none());
    let unnamed = where_product(&pages, |product, page| {
        product.name.is_none() || !product.has(page, &["image"])
    });
    let unsellable = where_product(&pages, |product, page| {
        !product.offers.iter().any(|offer| {
            offer.price.is_some_and(|price| price > Decimal::ZERO)
                && offer.currency.is_some()
                && !page.markup().thing(offer.thing).is("AggregateOffer")
        })
    });
    let offer = "required: an Offer with a price above zero and a currency";
    let mut verdict = Verdict::citing(cite_pages(&pages))
        .finding(Medium, "required: a Product", bare)
        .finding(Medium, "required: name and image", unnamed)
        .finding(Medium, offer, unsellable);
    for property in [
        "description",
        "brand",
        "sku",
        "availability",
        "itemCondition",
        "shippingDetails",
        "hasMerchantReturnPolicy",
    ] {
        let is_policy_elsewhere = property == "hasMerchantReturnPolicy"
            && site
                .home()
                .is_ok_and(|home| home.page().markup().with(&[property]).is_some());
        let lacking = where_product(&pages, |product, page| {
            !product.has(page, &[property])
                && !product.offer_has(page, property)
                && !is_policy_elsewhere
        });
        verdict = verdict.finding(Low, format!("recommended: {property}"), lacking);
    }
    Ok(verdict)
}

pub(crate) const PRICING_PARITY: Check<OfSite> = Check {
    id: "pricing.parity",
    title: "Agents are shown the same price",
    rule: "High: as ChatGPT-User gets the subject page, it has another price than for the browser, or none. Skipped when that fetcher is refused, or the browser is shown no price.",
    why: "A price that depends on who asks misleads the person that the agent works for.",
    fix: "Serve the same prices to every user agent.",
    severity: Harm::Error,
    judge: OfSite(pricing_parity),
};

fn pricing_parity(site: &Site) -> Known<Verdict> {
    products(site)?;
    let (Some(subject), Some(fetch)) = (site.shop.subject()?, &site.shop.assistant_view) else {
        return Err(Unavailable::not_applicable("no product page is served"));
    };
    let seen = fetch
        .ok(&[&subject.answer])
        .map_err(Unavailable::absent_as_hidden)?
        .whole()?;
    let own = subject.price().ok_or_else(|| {
        Unavailable::not_applicable("the browser is shown no price").at(subject.answer.cite())
    })?;
    let page = if seen.reads_as(&subject.answer) {
        &subject.answer
    } else {
        seen
    };
    let as_seen = ProductPage::new(page.clone());
    // An amount that is too doubtful to quote still shows that the price is the same.
    let likeliest = as_seen.page().visible_offer().price.as_ref();
    let shown = (as_seen.price()).or(likeliest.map(|price| (price.amount, price.currency)));
    let spell = |price: Option<_>| {
        price.map_or("no price".to_owned(), |(amount, code)| {
            money::spell(amount, code)
        })
    };
    let is_same = shown
        .is_some_and(|(amount, _)| currency::round(amount, own.1) == currency::round(own.0, own.1))
        && own.1.is_none_or(|code| as_seen.may_be_priced_in(code));
    let cites = [seen.cite(), subject.answer.cite()];
    let message = format!(
        "the assistant is shown {}, and the browser {}",
        spell(shown),
        spell(Some(own))
    );
    let faults = cites.clone().into_iter().filter(|_| !is_same);
    Ok(Verdict::citing(cites).finding(High, message, faults))
}
