//! Offers, payment and service after the purchase, as far as a machine can find them.

use super::products::shop;
use crate::checks::verdict::Verdict;
use crate::checks::{Check, Harm, OfSite};
use crate::formats::prose::list;
use crate::report::Severity::{Info, Low, Medium};
use crate::site::extract::words::Topic;
use crate::site::{Answer, Known, Site, all_known};

pub(crate) const PROMOTIONS_AGENT_FLOWS: Check<OfSite> = Check {
    id: "promotions.agent-flows",
    title: "Offers can be found by a machine",
    rule: "Low, each: home or a sampled product page speaks of discounts, gift cards or subscriptions, and neither a link on home, llms.txt nor AGENTS.md does. UCP's discount capability covers discounts.",
    why: "An agent compares totals, and misses an offer that is only a banner.",
    fix: "Declare the UCP discount capability, or describe the offer in llms.txt.",
    severity: Harm::Error,
    judge: OfSite(promotions_agent_flows),
};

fn promotions_agent_flows(site: &Site) -> Known<Verdict> {
    shop(site)?;
    let pages: Vec<&Answer> = std::iter::once(site.home()?)
        .chain(site.shop.served().map(|product| &product.answer))
        .collect();
    let offers = [
        ("discounts", Topic::Discount),
        ("gift cards", Topic::GiftCard),
        ("subscriptions", Topic::Subscription),
    ];
    Ok(offers.into_iter().fold(
        Verdict::citing(pages.iter().map(|page| page.cite())),
        |verdict, (name, topic)| {
            let is_declared = (topic == Topic::Discount
                && site
                    .shop
                    .profile()
                    .is_some_and(|profile| profile.offers("discount")))
                || is_explained(site, topic);
            let mentions = pages
                .iter()
                .filter(|page| !is_declared && page.page().topics().has(topic));
            verdict.finding(
                Low,
                format!("the pages speak of {name}, but nothing leads a machine to them"),
                mentions.map(|page| page.cite()),
            )
        },
    ))
}

pub(crate) const PAYMENTS_RAILS: Check<OfSite> = Check {
    id: "payments.rails",
    title: "Agent payment methods are declared",
    rule: "Medium: the shop declares none of UCP payment handlers, ACP, AP2, x402 and MPP. Info: which of them it declares, and any wallet for people on its product pages.",
    why: "An agent can pay only by a method that it can find.",
    fix: "Declare a payment handler in your UCP profile.",
    severity: Harm::Error,
    judge: OfSite(payments_rails),
};

fn payments_rails(site: &Site) -> Known<Verdict> {
    shop(site)?;
    let handlers = site
        .shop
        .profile()
        .map(|profile| profile.payment_handlers())
        .unwrap_or_default();
    let in_openapi = site
        .interfaces
        .openapi
        .iter()
        .find(|file| file.text().contains("x-payment-info"));
    let wallet = site.shop.served().find_map(|product| {
        ["apple-pay", "google-pay", "shop-pay", "paypal"]
            .iter()
            .find(|name| {
                memchr::memmem::find(product.answer.text().as_bytes(), name.as_bytes()).is_some()
            })
            .map(|name| {
                (
                    format!("a wallet for people ({name})"),
                    product.answer.cite_text(name),
                )
            })
    });
    let rails: Vec<_> = [
        site.shop
            .ucp
            .iter()
            .find(|_| !handlers.is_empty())
            .map(|file| {
                (
                    format!("UCP handlers ({})", list(&handlers)),
                    file.cite_text("payment"),
                )
            }),
        site.shop
            .acp
            .as_ref()
            .ok()
            .map(|file| ("ACP".to_owned(), file.cite())),
        site.ap2()
            .map(|file| ("AP2".to_owned(), file.cite_text("ap2"))),
        site.payment_terms()
            .map(|(answer, scheme)| (scheme.to_owned(), answer.cite())),
        in_openapi.map(|file| ("MPP".to_owned(), file.cite_text("x-payment-info"))),
    ]
    .into_iter()
    .flatten()
    .collect();
    if rails.is_empty() {
        all_known([&site.shop.ucp, &site.shop.acp, &site.shop.x402])?;
    }
    let verdict = Verdict::citing(site.home.cite()).finding(
        Medium,
        "no payment method for agents is declared",
        rails.is_empty().then(|| site.home.cite()),
    );
    let (names, cites): (Vec<_>, Vec<_>) = rails.into_iter().chain(wallet).unzip();
    Ok(verdict.finding(Info, format!("declared: {}", list(&names)), cites))
}

pub(crate) const POSTPURCHASE_SELF_SERVICE: Check<OfSite> = Check {
    id: "postpurchase.self-service",
    title: "An order can be managed afterwards",
    rule: "Low, each: nothing speaks of how to look up, return, cancel or redirect an order. Home's links, llms.txt, AGENTS.md and the policy pages that were read are searched. UCP's order capability covers looking up.",
    why: "An agent that bought something is asked next where it is.",
    fix: "Link order tracking and returns from home, and describe cancelling and address changes in AGENTS.md.",
    severity: Harm::Error,
    judge: OfSite(postpurchase_self_service),
};

fn postpurchase_self_service(site: &Site) -> Known<Verdict> {
    shop(site)?;
    let home = site.home()?;
    let tasks = [
        ("look up", Topic::OrderLookup),
        ("return", Topic::Returns),
        ("cancel", Topic::Cancel),
        ("redirect", Topic::Redirect),
    ];
    Ok(tasks
        .into_iter()
        .fold(Verdict::citing(home.cite()), |verdict, (task, topic)| {
            let is_declared = topic == Topic::OrderLookup
                && site
                    .shop
                    .profile()
                    .is_some_and(|profile| profile.offers("order"));
            let is_found = is_declared
                || is_explained(site, topic)
                || site
                    .pages
                    .policies
                    .iter()
                    .flatten()
                    .any(|policy| policy.page().topics().has(topic));
            verdict.finding(
                Low,
                format!("no way to {task} an order was found"),
                (!is_found).then(|| home.cite()),
            )
        }))
}

/// Whether a link on home, llms.txt or AGENTS.md covers the topic.
fn is_explained(site: &Site, topic: Topic) -> bool {
    let is_linked = site.home().is_ok_and(|home| {
        home.page()
            .links()
            .iter()
            .any(|link| link.topics(home.page()).has(topic))
    });
    is_linked
        || [&site.files.llms, &site.files.agents_md]
            .into_iter()
            .flatten()
            .any(|file| file.topics().has(topic))
}
