//! Offers, payment and service after the purchase, as far as a machine can find them.

use super::products::shop;
use crate::checks::verdict::Verdict;
use crate::checks::{Check, Harm, OfSite};
use crate::formats::prose::list;
use crate::report::Severity::{Info, Low, Medium};
use crate::site::extract::words::Topic;
use crate::site::{Answer, Cite, Known, Site, all_known};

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
    let mut verdict = Verdict::citing(pages.iter().map(|page| page.cite()));
    for (name, topic) in offers {
        let is_declared = topic == Topic::Discount && site.shop.has_capability("discount");
        if !is_declared && !is_explained(site, topic) {
            let mentions = pages.iter().filter(|page| page.page().topics().has(topic));
            let message = format!("the pages speak of {name}, but nothing leads a machine to them");
            verdict = verdict.finding(Low, message, mentions.map(|page| page.cite()));
        }
    }
    Ok(verdict)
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
    let mut rails = agent_payment_methods(site);
    let mut verdict = Verdict::citing(site.home.cite());
    if rails.is_empty() {
        all_known([&site.shop.ucp, &site.shop.acp, &site.shop.x402])?;
        let message = "no payment method for agents is declared";
        verdict = verdict.finding(Medium, message, site.home.cite());
    }
    rails.extend(site.shop.served().find_map(|page| wallet_on(&page.answer)));
    let (names, cites): (Vec<_>, Vec<_>) = rails.into_iter().unzip();
    Ok(verdict.finding(Info, format!("declared: {}", list(&names)), cites))
}

/// Each one's name, with the place that declares it.
fn agent_payment_methods(site: &Site) -> Vec<(String, Cite)> {
    let mut methods = Vec::new();
    let handlers = site.shop.payment_handlers();
    if let Some(file) = site.shop.ucp.iter().find(|_| !handlers.is_empty()) {
        let name = format!("UCP handlers ({})", list(handlers));
        methods.push((name, file.cite_text("payment")));
    }
    if let Ok(file) = &site.shop.acp {
        methods.push(("ACP".to_owned(), file.cite()));
    }
    if let Some(file) = site.ap2() {
        methods.push(("AP2".to_owned(), file.cite_text("ap2")));
    }
    if let Some((answer, scheme)) = site.payment_terms() {
        methods.push((scheme.to_owned(), answer.cite()));
    }
    let mut descriptions = site.interfaces.openapi.iter();
    if let Some(file) = descriptions.find(|file| file.text().contains("x-payment-info")) {
        methods.push(("MPP".to_owned(), file.cite_text("x-payment-info")));
    }
    methods
}

fn wallet_on(page: &Answer) -> Option<(String, Cite)> {
    let mut wallets = ["apple-pay", "google-pay", "shop-pay", "paypal"].into_iter();
    let name = wallets.find(|name| page.text().contains(name))?;
    let described = format!("a wallet for people ({name})");
    Some((described, page.cite_text(name)))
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
    let mut verdict = Verdict::citing(home.cite());
    for (task, topic) in tasks {
        let mut policies = site.pages.policies.iter().flatten();
        let is_found = (topic == Topic::OrderLookup && site.shop.has_capability("order"))
            || is_explained(site, topic)
            || policies.any(|policy| policy.page().topics().has(topic));
        let message = format!("no way to {task} an order was found");
        verdict = verdict.finding(Low, message, (!is_found).then(|| home.cite()));
    }
    Ok(verdict)
}

/// Whether a link on home, llms.txt or AGENTS.md covers the topic.
fn is_explained(site: &Site, topic: Topic) -> bool {
    let is_linked = site.home().is_ok_and(|home| {
        let page = home.page();
        page.links().iter().any(|link| link.topics(page).has(topic))
    });
    let guides = [&site.files.llms, &site.files.agents_md];
    is_linked || (guides.into_iter().flatten()).any(|file| file.topics().has(topic))
}
