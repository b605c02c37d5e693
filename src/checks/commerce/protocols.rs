//! Checkout without the pages: UCP, ACP, permalinks and machine payment.

use crate::checks::verdict::{Verdict, fail, gone, of_document, of_file, partial, pass};
use crate::checks::{Check, Harm, OfSite};
use crate::formats::acp;
use crate::formats::json::Loose;
use crate::formats::prose::list;
use crate::report::State;
use crate::site::{
    Answer, Cited, Fetch, File, Known, Need, Site, UcpService, Unavailable, all_known,
    carries_items,
};

pub(crate) const UCP_PROFILE: Check<OfSite> = Check {
    id: "ucp-profile",
    title: "There is a UCP profile",
    rule: "/.well-known/ucp is valid for the version that it states: its required members, reverse-domain names, dates as versions, known transports, https endpoints, and whole public keys. A schema stands on the domain that its entry's name reverses, such as ucp.dev for dev.ucp.shopping.cart. Before version 2026-08-25 that holds only for capabilities, and for their spec too. From that version on, each dev.ucp entry but an embedded service has the profile's version. Partial for a profile that breaks one of these rules.",
    why: "Shopping agents learn from it how to check out without your pages.",
    fix: "Serve /.well-known/ucp with your services, capabilities and payment handlers.",
    severity: Harm::Error,
    judge: OfSite(ucp_profile),
};

fn ucp_profile(site: &Site) -> Known<Verdict> {
    let file = site.shop.ucp.need()?;
    let profile = site.shop.profile();
    let faults = profile.map(|profile| profile.faults(&|url| site.is_provisional(url)));
    let Some(faults) = faults.filter(|faults| !faults.is_empty()) else {
        return of_file(file, State::Pass, "is a valid UCP profile");
    };
    let evidence = format!("is an incomplete UCP profile: {}", list(faults));
    of_file(file, State::Partial, evidence)
}

pub(crate) const AGENT_ENDPOINT: Check<OfSite> = Check {
    id: "agent-endpoint",
    title: "The UCP endpoint answers",
    rule: "A service answers at one endpoint of the profile, which is one on the site if there is any. Over REST, a GET of a path that UCP defines, such as /checkout-sessions, gets another answer than a made-up path. Over MCP, the handshake gets a JSON-RPC reply or a challenge. Over A2A, the agent card is served. Partial when every path is refused alike, or the endpoint could not be asked. A profile with no endpoint fails. Not applicable with no profile.",
    why: "A profile that points to nothing ends the purchase.",
    fix: "Deploy the service, or correct its endpoint in the profile.",
    severity: Harm::Error,
    judge: OfSite(agent_endpoint),
};

fn agent_endpoint(site: &Site) -> Known<Verdict> {
    if site.shop.ucp.optional()?.is_none() {
        return gone("there is no UCP profile", site.shop.ucp.cites());
    }
    if (site.shop.profile()).is_some_and(|profile| !profile.transports().is_empty()) {
        site.needs_server("live endpoints")?;
    }
    match site.shop.ucp_service.need()? {
        UcpService::Answers(cite) => {
            pass("a service answers at the profile's endpoint", cite.clone())
        }
        UcpService::Unverified(cite) => partial(
            "the profile's endpoint can't be verified: it refuses every path, or UCP's own were not asked for",
            cite.clone(),
        ),
    }
}

pub(crate) const CHECKOUT_PERMALINK: Check<OfSite> = Check {
    id: "checkout-permalink",
    title: "A link can carry a basket",
    rule: "Home, a sampled product page, one of the first two pages that home links to, llms.txt or AGENTS.md shows a cart or checkout link with the items in it. Or one is declared: by UCP's permalink capability, or by checkoutPageURLTemplate in the markup of home or a sampled product page.",
    why: "An agent can hand its user a filled basket with one link.",
    fix: "Support links such as /cart/ITEM:QUANTITY, and show one in llms.txt.",
    severity: Harm::Error,
    judge: OfSite(checkout_permalink),
};

fn checkout_permalink(site: &Site) -> Known<Verdict> {
    let guides = [&site.files.llms, &site.files.agents_md];
    let in_text = |file: &File| {
        let mut words = file.text().split([' ', '\n', '\r', '(', ')', '`', '"']);
        Some(file.cite_text(words.find(|word| carries_items(word))?))
    };
    let on_page = |answer: &Answer| {
        let mut links = answer.page().links().iter();
        let link = links.find(|link| carries_items(link.url.as_str()))?;
        Some(answer.cite_node(link.node(answer.page())))
    };
    let pages = [site.subject(), site.home()];
    // Which product is the subject depends on the stock.
    let products = || site.shop.served().map(|product| &product.answer);
    let sampled = || pages.iter().flatten().copied().chain(products());
    let inner = site.pages.inner.iter().flat_map(|(_, page)| page);
    let in_guide = guides.into_iter().flatten().find_map(in_text);
    if let Some(cite) = in_guide.or_else(|| sampled().chain(inner).find_map(on_page)) {
        return pass("the site shows a cart link that carries its items", cite);
    }
    if let Ok(file) = &site.shop.ucp
        && site.shop.has_capability("permalink")
    {
        let cite = file.cite_text("permalink");
        return pass("the UCP profile declares a permalink", cite);
    }
    let in_markup = |answer: &Answer| answer.cite_markup_with(&["checkoutPageURLTemplate"]);
    if let Some(cite) = sampled().find_map(in_markup) {
        return pass("the markup has a checkoutPageURLTemplate", cite);
    }
    all_known(guides).and(all_known(&pages))?;
    let evidence = "no page or guide shows a cart link that carries its items";
    fail(evidence, pages.iter().flatten().map(|answer| answer.cite()))
}

pub(crate) const X402: Check<OfSite> = Check {
    id: "x402",
    title: "x402 payments are accepted",
    rule: "x402 discovery has an accepts list, or a 402 has one: from the first resource that discovery lists for a GET, from home or from the API. Inconclusive when no listed resource is on the site and takes a plain GET.",
    why: "An agent with a wallet can pay in the request itself.",
    fix: "Answer paid requests with 402 and an accepts list, and name them at /.well-known/x402.",
    severity: Harm::Error,
    judge: OfSite(x402),
};

fn x402(site: &Site) -> Known<Verdict> {
    if let Some((answer, "x402")) = site.payment_terms() {
        let is_discovery = |file: &&File| file.redirect.is_some() && file.url() == answer.url();
        if let Some(file) = site.shop.x402.iter().find(is_discovery) {
            return of_file(file, State::Pass, "has an x402 accepts list");
        }
        let evidence = format!("{} has an x402 accepts list", answer.path());
        return pass(evidence, answer.cite());
    }
    let file = site.shop.x402.need()?;
    let resources = &site.shop.paid_resources;
    all_known(&Vec::from_iter(resources.iter().map(Fetch::last)))?;
    // These refuse the method or the missing input, before any payment is asked for. Express does so with a 404.
    let refuses = |answer: &Answer| {
        matches!(answer.status(), 400 | 405 | 415 | 422) || answer.text().contains("Cannot GET")
    };
    let took_the_get = |fetch: &Fetch| !fetch.answer().is_some_and(refuses);
    if !file.value()["resources"].list().is_empty() && !resources.iter().any(took_the_get) {
        let why = "the paid resource takes no plain GET or is on another host, so its terms were not seen";
        return Err(Unavailable::not_applicable(why).at(file.cite_text("resources")));
    }
    of_file(file, State::Fail, "leads to no accepts list")
}

pub(crate) const AP2: Check<OfSite> = Check {
    id: "ap2",
    title: "AP2 mandates are accepted",
    rule: "The UCP profile or the agent card declares AP2.",
    why: "A signed mandate lets an agent buy while its user is away.",
    fix: "Add the AP2 mandate capability to the UCP profile.",
    severity: Harm::Error,
    judge: OfSite(ap2),
};

fn ap2(site: &Site) -> Known<Verdict> {
    let sources = [&site.shop.ucp, &site.interfaces.a2a_card];
    match site.ap2() {
        Some(file) => pass(
            format!("{} declares AP2", file.path()),
            file.cite_text("ap2"),
        ),
        None => all_known(sources).and(fail(
            "neither a UCP profile nor an agent card declares AP2",
            sources.into_iter().flat_map(Cited::cites),
        )),
    }
}

pub(crate) const ACP_PROFILE: Check<OfSite> = Check {
    id: "acp-profile",
    title: "There is an ACP profile",
    rule: "/.well-known/acp.json is valid by ACP's schema: the protocol acp with its versions, oldest first, an absolute api_base_url, rest among its transports, and at least one service. Up to version 2026-04-17, it has no member or value that ACP doesn't define. Partial for a profile that breaks one of these rules.",
    why: "Assistants that check out over ACP find your API by it.",
    fix: "Serve /.well-known/acp.json with protocol, api_base_url, transports and capabilities.",
    severity: Harm::Error,
    judge: OfSite(acp_profile),
};

fn acp_profile(site: &Site) -> Known<Verdict> {
    let file = site.shop.acp.need()?;
    of_document(file, "an ACP profile", &acp::gaps(file.value()))
}
