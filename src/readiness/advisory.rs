//! What is worth knowing, and changes no score.

use super::check::{Check, Observed, cite_pages, products, shop, where_product};
use crate::formats::money;
use crate::formats::product::Offer;
use crate::formats::prose::list;
use crate::formats::words::Topic;
use crate::report::Severity::{High, Info, Low, Medium};
use crate::report::Stage;
use crate::site::{Answer, Known, Lack, LackKind, ProductPage, Site, all_known};

pub(super) const CHECKS: &[Check] = &[
    Check {
        id: "discovery.access",
        stage: Stage::Discovery,
        is_advisory: true,
        title: "The recording reached the shop",
        rule: "Reports the walls, timeouts and rate limits that the recording met, and what they hid.",
        why: "A score says little about what the recording couldn't see.",
        fix: "Let the scanner through with -H, or record more gently with --rate and --timeout.",
        judge: discovery_access,
    },
    Check {
        id: "accessibility.agent-overlap",
        stage: Stage::ProductData,
        is_advisory: true,
        title: "Product pages can be worked by name",
        rule: "Reports unnamed controls, images without alternatives, and missing landmarks on product pages.",
        why: "Agents that drive a browser read the same tree as screen readers.",
        fix: "Name every control, give images alt text, and wrap the product in <main>.",
        judge: accessibility_agent_overlap,
    },
    Check {
        id: "schema.merchant_listing",
        stage: Stage::ProductData,
        is_advisory: true,
        title: "The markup qualifies as a merchant listing",
        rule: "Reports the properties that Google's merchant listings require (medium) and recommend (low).",
        why: "Shopping results show only the products that qualify.",
        fix: "Add the properties that the findings name.",
        judge: schema_merchant_listing,
    },
    Check {
        id: "pricing.parity",
        stage: Stage::Price,
        is_advisory: true,
        title: "Agents are shown the same price",
        rule: "Reports a product whose price for the assistant differs from the browser's.",
        why: "A price that depends on who asks misleads the person that the agent works for.",
        fix: "Serve the same prices to every user agent.",
        judge: pricing_parity,
    },
    Check {
        id: "promotions.agent-flows",
        stage: Stage::Price,
        is_advisory: true,
        title: "Offers can be found by a machine",
        rule: "Reports discounts, gift cards and subscriptions that the pages speak of, and that neither UCP, llms.txt, AGENTS.md nor a link leads to.",
        why: "An agent compares totals, and misses an offer that is only a banner.",
        fix: "Declare the UCP discount capability, or describe the offer in llms.txt.",
        judge: promotions_agent_flows,
    },
    Check {
        id: "payments.rails",
        stage: Stage::Payment,
        is_advisory: true,
        title: "Agent payment methods are declared",
        rule: "Reports which of UCP payment handlers, ACP, AP2, x402, MPP and wallets the shop declares.",
        why: "An agent can pay only by a method that it can find.",
        fix: "Declare a payment handler in your UCP profile.",
        judge: payments_rails,
    },
    Check {
        id: "postpurchase.self-service",
        stage: Stage::Refund,
        is_advisory: true,
        title: "An order can be managed afterwards",
        rule: "Reports whether an agent can find a way to look up, return, cancel and redirect an order.",
        why: "An agent that bought something is asked next where it is.",
        fix: "Link order tracking and returns from home, and describe cancelling and address changes in AGENTS.md.",
        judge: postpurchase_self_service,
    },
];

fn discovery_access(site: &Site) -> Known<Observed> {
    let files = [&site.files.robots, &site.files.sitemaps.main, &site.files.llms, &site.shop.feed, &site.shop.ucp];
    let home = site.home.ok(&[]).err().map(Lack::hiding);
    let lacks: Vec<&Lack> = home
        .iter()
        .chain(files.iter().filter_map(|file| file.as_ref().err()))
        .chain(site.shop.products.iter().filter_map(|(_, product)| product.as_ref().err()))
        .collect();
    Ok([(LackKind::Hidden, Medium, "hidden by the site"), (LackKind::Unrecorded, Info, "not recorded")]
        .into_iter()
        .fold(Observed::of(site.home.cite()), |observed, (kind, severity, what)| {
            let those = || lacks.iter().filter(|lack| lack.kind == kind);
            observed.find(
                severity,
                format!("{what}: {}", list(&those().map(|lack| &lack.reason).collect::<Vec<_>>())),
                those().flat_map(|lack| lack.cites.clone()),
            )
        }))
}

fn accessibility_agent_overlap(site: &Site) -> Known<Observed> {
    let pages = products(site)?;
    let rules = [("control-name", Medium), ("form-label", Medium), ("img-alt", Low), ("skip-link", Low)];
    Ok(rules.into_iter().fold(Observed::of(cite_pages(&pages)), |observed, (id, severity)| {
        let audits: Vec<_> = pages.iter().filter_map(|product| Some((product, product.page().audit(id)?))).collect();
        let faults = audits
            .iter()
            .flat_map(|(product, audit)| audit.faults.iter().map(|span| product.answer.cite_span(span.clone())));
        observed.find(severity, audits.first().map_or("", |(_, audit)| audit.fault), faults)
    }))
}

fn schema_merchant_listing(site: &Site) -> Known<Observed> {
    let pages = products(site)?;
    let bare: Vec<_> = pages.iter().copied().filter(|page| page.page().product().is_none()).collect();
    let is_sellable = |offer: &Offer| {
        offer.price.is_some_and(|price| price.is_sign_positive() && !price.is_zero()) && offer.currency.is_some()
    };
    let mut observed = Observed::of(cite_pages(&pages))
        .find(Medium, "required: a Product", cite_pages(&bare))
        .find(
            Medium,
            "required: name and image",
            where_product(&pages, |product, page| product.name.is_none() || !product.has(page, &["image"])),
        )
        .find(
            Medium,
            "required: an Offer with a price above zero and a currency",
            where_product(&pages, |product, page| {
                !product
                    .offers
                    .iter()
                    .any(|offer| is_sellable(offer) && !page.markup().thing(offer.thing).is("AggregateOffer"))
            }),
        );
    for property in
        ["description", "brand", "sku", "availability", "itemCondition", "shippingDetails", "hasMerchantReturnPolicy"]
    {
        let is_policy_elsewhere = property == "hasMerchantReturnPolicy"
            && site.home().is_ok_and(|home| home.page().markup().with(&[property]).is_some());
        let lacking = where_product(&pages, |product, page| {
            !product.has(page, &[property]) && !product.offer_has(page, property) && !is_policy_elsewhere
        });
        observed = observed.find(Low, format!("recommended: {property}"), lacking);
    }
    Ok(observed)
}

fn pricing_parity(site: &Site) -> Known<Observed> {
    products(site)?;
    let (Some(subject), Some(fetch)) = (site.shop.subject()?, &site.shop.assistant_view) else {
        return Err(Lack::moot("no product page is served"));
    };
    let seen = fetch.ok(&[&subject.answer]).map_err(Lack::hiding)?.whole()?;
    let own = subject.price().ok_or_else(|| Lack::moot("the browser is shown no price").at(subject.answer.cite()))?;
    let page = if seen.reads_as(&subject.answer) { &subject.answer } else { seen };
    let shown = ProductPage::new(page.clone()).price();
    let spell = |price: Option<_>| price.map_or("no price".to_owned(), |(amount, code)| money::spell(amount, code));
    let cites = [seen.cite(), subject.answer.cite()];
    Ok(Observed::of(cites.clone()).find(
        High,
        format!("the assistant is shown {}, and the browser {}", spell(shown), spell(Some(own))),
        cites.into_iter().filter(|_| shown != Some(own)),
    ))
}

fn promotions_agent_flows(site: &Site) -> Known<Observed> {
    shop(site)?;
    let pages: Vec<&Answer> =
        std::iter::once(site.home()?).chain(site.shop.served().map(|product| &product.answer)).collect();
    let offers =
        [("discounts", Topic::Discount), ("gift cards", Topic::GiftCard), ("subscriptions", Topic::Subscription)];
    Ok(offers.into_iter().fold(Observed::of(pages.iter().map(|page| page.cite())), |observed, (name, topic)| {
        let is_declared = (topic == Topic::Discount
            && site.shop.profile().is_some_and(|profile| profile.offers("discount")))
            || is_explained(site, topic);
        let mentions = pages.iter().filter(|page| !is_declared && page.page().topics().has(topic));
        observed.find(
            Low,
            format!("the pages speak of {name}, but nothing leads a machine to them"),
            mentions.map(|page| page.cite()),
        )
    }))
}

fn payments_rails(site: &Site) -> Known<Observed> {
    shop(site)?;
    let handlers = site.shop.profile().map(|profile| profile.payment_handlers()).unwrap_or_default();
    let in_openapi = site.interfaces.openapi.iter().find(|file| file.text().contains("x-payment-info"));
    let wallet = site.shop.served().find_map(|product| {
        ["apple-pay", "google-pay", "shop-pay", "paypal"]
            .iter()
            .find(|name| memchr::memmem::find(product.answer.text().as_bytes(), name.as_bytes()).is_some())
            .map(|name| (format!("a wallet for people ({name})"), product.answer.cite_text(name)))
    });
    let rails: Vec<_> = [
        site.shop
            .ucp
            .iter()
            .find(|_| !handlers.is_empty())
            .map(|file| (format!("UCP handlers ({})", list(&handlers)), file.cite_text("payment"))),
        site.shop.acp.as_ref().ok().map(|file| ("ACP".to_owned(), file.cite())),
        site.ap2().map(|file| ("AP2".to_owned(), file.cite_text("ap2"))),
        site.payment_terms().map(|(answer, scheme)| (scheme.to_owned(), answer.cite())),
        in_openapi.map(|file| ("MPP".to_owned(), file.cite_text("x-payment-info"))),
    ]
    .into_iter()
    .flatten()
    .collect();
    if rails.is_empty() {
        all_known([&site.shop.ucp, &site.shop.acp, &site.shop.x402])?;
    }
    let observed = Observed::of(site.home.cite()).find(
        Medium,
        "no payment method for agents is declared",
        rails.is_empty().then(|| site.home.cite()),
    );
    let (names, cites): (Vec<_>, Vec<_>) = rails.into_iter().chain(wallet).unzip();
    Ok(observed.find(Info, format!("declared: {}", list(&names)), cites))
}

fn postpurchase_self_service(site: &Site) -> Known<Observed> {
    shop(site)?;
    let home = site.home()?;
    let tasks = [
        ("look up", Topic::OrderLookup),
        ("return", Topic::Returns),
        ("cancel", Topic::Cancel),
        ("redirect", Topic::Redirect),
    ];
    Ok(tasks.into_iter().fold(Observed::of(home.cite()), |observed, (task, topic)| {
        let is_declared =
            topic == Topic::OrderLookup && site.shop.profile().is_some_and(|profile| profile.offers("order"));
        let is_found = is_declared
            || is_explained(site, topic)
            || site.pages.policies.iter().flatten().any(|policy| policy.page().topics().has(topic));
        observed.find(Low, format!("no way to {task} an order was found"), (!is_found).then(|| home.cite()))
    }))
}

/// Whether a link on home, llms.txt or AGENTS.md covers the topic.
fn is_explained(site: &Site, topic: Topic) -> bool {
    let is_linked =
        site.home().is_ok_and(|home| home.page().links().iter().any(|link| link.topics(home.page()).has(topic)));
    is_linked || [&site.files.llms, &site.files.agents_md].into_iter().flatten().any(|file| file.topics().has(topic))
}
