//! Checkout without the pages: UCP, ACP, permalinks and machine payment.

use crate::checks::verdict::{
    Verdict, fail, gone, of_document, of_file, partial, pass, pass_or_fail, verdict,
};
use crate::checks::{Check, Judge};
use crate::formats::json::Loose;
use crate::formats::prose::list;
use crate::report::State;
use crate::site::{Answer, Cited, File, Known, Need, Site, all_known, carries_items};

pub(crate) const UCP_PROFILE: Check = Check {
    id: "ucp-profile",
    title: "There is a UCP profile",
    rule: "/.well-known/ucp is valid for the version that it states. Partial when incomplete.",
    why: "Shopping agents learn from it how to check out without your pages.",
    fix: "Serve /.well-known/ucp with your services, capabilities and payment handlers.",
    judge: Judge::Site(ucp_profile),
};

fn ucp_profile(site: &Site) -> Known<Verdict> {
    let file = site.shop.ucp.need()?;
    match site
        .shop
        .profile()
        .map(|profile| profile.faults())
        .unwrap_or_default()
    {
        faults if faults.is_empty() => of_file(file, State::Pass, "is a valid UCP profile"),
        faults => of_file(
            file,
            State::Partial,
            format!("is an incomplete UCP profile: {}", list(&faults)),
        ),
    }
}

pub(crate) const AGENT_ENDPOINT: Check = Check {
    id: "agent-endpoint",
    title: "The UCP endpoint answers",
    rule: "An endpoint in the profile answers with any status but 404, 410 and 5xx. Partial when it is on another site. Not applicable with no profile.",
    why: "A profile that points to nothing ends the purchase.",
    fix: "Deploy the service, or correct its endpoint in the profile.",
    judge: Judge::Site(agent_endpoint),
};

fn agent_endpoint(site: &Site) -> Known<Verdict> {
    let Some(profile) = site.shop.ucp.optional()? else {
        return gone("there is no UCP profile", site.shop.ucp.cites());
    };
    match &site.shop.ucp_endpoint {
        None => fail("the UCP profile names no endpoint", profile.cite_start()),
        Some((url, None)) => partial(
            format!("the endpoint {url} is on another site, and was not tried"),
            profile.cite_text("endpoint"),
        ),
        Some((_, Some(fetch))) => {
            site.needs_server("live endpoints")?;
            let answer = fetch.unwalled(&[])?;
            let is_catch_all = answer.status() == 200
                && answer.is_html()
                && site
                    .server
                    .made_up_page
                    .answer()
                    .is_some_and(|made_up| made_up.status() == 200);
            let how = if is_catch_all {
                " with the site's catch-all page"
            } else {
                ""
            };
            verdict(
                pass_or_fail(!is_catch_all && !matches!(answer.status(), 404 | 410 | 500..)),
                format!("{} answers {}{how}", answer.path(), answer.status()),
                answer.cite(),
            )
        }
    }
}

pub(crate) const CHECKOUT_PERMALINK: Check = Check {
    id: "checkout-permalink",
    title: "A link can carry a basket",
    rule: "A page, llms.txt or AGENTS.md shows a cart or checkout link with the items in it.",
    why: "An agent can hand its user a filled basket with one link.",
    fix: "Support links such as /cart/ITEM:QUANTITY, and show one in llms.txt.",
    judge: Judge::Site(checkout_permalink),
};

fn checkout_permalink(site: &Site) -> Known<Verdict> {
    let guides = [&site.files.llms, &site.files.agents_md];
    let in_text = |file: &File| {
        file.text()
            .split([' ', '\n', '\r', '(', ')', '`', '"'])
            .find(|word| carries_items(word))
            .map(|word| file.cite_text(word))
    };
    let on_page = |answer: &Answer| {
        answer
            .page()
            .links()
            .iter()
            .find(|link| carries_items(link.url.as_str()))
            .map(|link| answer.cite_node(link.node(answer.page())))
    };
    let pages = [site.subject(), site.home()];
    if let Some(cite) = guides.into_iter().flatten().find_map(in_text).or_else(|| {
        pages
            .iter()
            .flatten()
            .copied()
            .chain(site.pages.inner.iter().flat_map(|(_, page)| page))
            .find_map(on_page)
    }) {
        return pass("the site shows a cart link that carries its items", cite);
    }
    all_known(guides).and(all_known(&pages))?;
    fail(
        "no page or guide shows a cart link that carries its items",
        pages.iter().flatten().map(|answer| answer.cite()),
    )
}

pub(crate) const X402: Check = Check {
    id: "x402",
    title: "x402 payments are accepted",
    rule: "x402 discovery, or a 402 answer, has an accepts list.",
    why: "An agent with a wallet can pay in the request itself.",
    fix: "Answer paid requests with 402 and an accepts list, and name them at /.well-known/x402.",
    judge: Judge::Site(x402),
};

fn x402(site: &Site) -> Known<Verdict> {
    match site.payment_terms() {
        Some((answer, "x402")) => pass(
            format!("{} has an x402 accepts list", answer.path()),
            answer.cite(),
        ),
        _ => {
            let file = site.shop.x402.need()?;
            all_known(
                &site
                    .shop
                    .paid_resources
                    .iter()
                    .map(|fetch| fetch.last())
                    .collect::<Vec<_>>(),
            )?;
            of_file(file, State::Fail, "leads to no accepts list")
        }
    }
}

pub(crate) const AP2: Check = Check {
    id: "ap2",
    title: "AP2 mandates are accepted",
    rule: "The UCP profile or the agent card declares AP2.",
    why: "A signed mandate lets an agent buy while its user is away.",
    fix: "Add the AP2 mandate capability to the UCP profile.",
    judge: Judge::Site(ap2),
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

pub(crate) const ACP_PROFILE: Check = Check {
    id: "acp-profile",
    title: "There is an ACP profile",
    rule: "/.well-known/acp.json is a valid profile. Partial when incomplete.",
    why: "Assistants that check out over ACP find your API by it.",
    fix: "Serve /.well-known/acp.json with protocol, api_base_url, transports and capabilities.",
    judge: Judge::Site(acp_profile),
};

fn acp_profile(site: &Site) -> Known<Verdict> {
    let file = site.shop.acp.need()?;
    of_document(
        file,
        "an ACP profile",
        &file.value().lacking(&[
            "protocol.name",
            "protocol.version",
            "protocol.supported_versions",
            "api_base_url",
            "transports",
            "capabilities.services",
        ]),
    )
}
