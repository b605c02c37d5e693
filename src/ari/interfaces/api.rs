//! How the API behaves, and how well it is explained.

use crate::ari::check::{Check, Verdict, count, fail, grade, list, of_file, partial, pass, presence, verdict};
use crate::formats::html::Link;
use crate::formats::words::fold;
use crate::formats::{has_word, lines};
use crate::report::State;
use crate::report::Tier::{Optional, Recommended};
use crate::site::{Answer, Cited, Fetch, File, Handshake, Known, Need, Site, all_known};

pub(super) const CHECKS: &[Check] = &[
    Check {
        id: "json-errors",
        weight: 2,
        tier: Recommended,
        title: "API errors are JSON",
        rule: "A made-up path under /api/, or the API's base, gets a 4xx with JSON. Partial for any other answer below 500.",
        why: "An agent can act on an error that it can parse.",
        fix: "Answer unknown API paths with 404 and application/problem+json.",
        judge: json_errors,
    },
    Check {
        id: "rate-limit-headers",
        weight: 1,
        tier: Recommended,
        title: "Rate limits are stated",
        rule: "Home or an API answer has RateLimit or X-RateLimit headers.",
        why: "An agent that knows the limit slows down before it is refused.",
        fix: "Send RateLimit and RateLimit-Policy with API answers.",
        judge: rate_limit_headers,
    },
    Check {
        id: "fc-friendly",
        weight: 2,
        tier: Recommended,
        title: "Operations describe their inputs",
        rule: "OpenAPI describes three parameters or properties. Partial with fewer.",
        why: "A model fills in a function's arguments from their types and descriptions.",
        fix: "Give each parameter and property a type and a description.",
        judge: fc_friendly,
    },
    Check {
        id: "dev-portal",
        weight: 2,
        tier: Recommended,
        title: "Home links to developer documentation",
        rule: "It links to API or developer documentation.",
        why: "An agent that starts at home has to find the API from there.",
        fix: "Link your API documentation from home's menu or footer.",
        judge: dev_portal,
    },
    Check {
        id: "public-api",
        weight: 3,
        tier: Recommended,
        title: "Part of the API is open",
        rule: "A documented GET that needs no parameter, and isn't named for an action, answers 2xx without credentials. Otherwise partial.",
        why: "An agent can try the API before anyone signs up.",
        fix: "Document one read-only operation that needs no key.",
        judge: public_api,
    },
    Check {
        id: "agent-instruction",
        weight: 2,
        tier: Recommended,
        title: "Agents are told when to use the site",
        rule: "llms.txt, AGENTS.md, the MCP card or the MCP server says when to use it.",
        why: "An agent chooses among many tools by such a sentence.",
        fix: "Add a \"When to use\" section to llms.txt, or instructions to the MCP server.",
        judge: agent_instruction,
    },
    Check {
        id: "idempotency",
        weight: 1,
        tier: Optional,
        title: "Retries are safe",
        rule: "OpenAPI documents Idempotency-Key.",
        why: "Agents retry, and without a key a retry can order twice.",
        fix: "Accept an Idempotency-Key header on writes, and document it.",
        judge: idempotency,
    },
    Check {
        id: "agent-discovery-path",
        weight: 1,
        tier: Optional,
        title: "Interface documents are where agents look",
        rule: "Each interface document that was found stands at a conventional path. Partial when one stands only elsewhere.",
        why: "Most clients try the usual paths, and follow no links.",
        fix: "Also serve the document at its usual path.",
        judge: agent_discovery_path,
    },
    Check {
        id: "payment-negotiation",
        weight: 1,
        tier: Optional,
        title: "Agents can learn how to pay",
        rule: "x402 discovery is served, or a 402 carries payment terms.",
        why: "An agent can pay for a call without an account.",
        fix: "Answer paid calls with 402 and their terms, and list them at /.well-known/x402.",
        judge: payment_negotiation,
    },
];

fn json_errors(site: &Site) -> Known<Verdict> {
    site.needs_server("live endpoints")?;
    let answer = site.interfaces.made_up_api_path.unwalled(site.home.answer().as_slice())?.whole()?;
    let is_json = !answer.is_html() && answer.within_limits(answer.json())?.is_ok();
    let evidence =
        format!("a made-up API path answers {} {} JSON", answer.status(), if is_json { "with" } else { "without" });
    verdict(grade(is_json && (400..500).contains(&answer.status()), answer.status() < 500), evidence, answer.cite())
}

fn rate_limit_headers(site: &Site) -> Known<Verdict> {
    site.needs_server("headers")?;
    let fetches = || site.interfaces.api_calls.iter().chain([&site.interfaces.made_up_api_path, &site.home]);
    let stated = |answer: &Answer| {
        answer
            .headers()
            .iter()
            .find(|(name, _)| name.replace('-', "").trim_start_matches('x').starts_with("ratelimit"))
            .map(|(name, _)| answer.cite_header(name))
    };
    if let Some(cite) = fetches().filter_map(Fetch::answer).find_map(stated) {
        return pass("an answer states its rate limit", cite);
    }
    fetches().try_for_each(|fetch| fetch.last().map(drop))?;
    fail("neither home nor the API sends RateLimit headers", fetches().map(Fetch::cite))
}

fn fc_friendly(site: &Site) -> Known<Verdict> {
    let file = site.interfaces.openapi.need()?;
    let fields = file.openapi().map_or(0, |api| api.described_fields());
    verdict(
        grade(fields >= 3, true),
        format!("{} describes {}", file.path(), count(fields, "field")),
        file.cite_start(),
    )
}

fn dev_portal(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    let page = home.page();
    let is_documentation = |link: &&Link| {
        let is_own_subdomain = link.url.domain().and_then(|host| host.split_once('.')).is_some_and(|(label, rest)| {
            matches!(label, "docs" | "api" | "developer" | "developers" | "dev") && Some(rest) == site.scope.domain()
        });
        is_own_subdomain
            || (link.name(page).len() <= 40 && has_word(link.name(page), &["api", "developer", "developers"]))
    };
    let link = super::developer_link(site, home).or_else(|| page.links().iter().find(is_documentation));
    presence(link.map(|link| home.cite_node(link.node(page))), "a link to developer documentation", State::Fail, home)
}

fn public_api(site: &Site) -> Known<Verdict> {
    site.needs_server("live endpoints")?;
    let calls = &site.interfaces.api_calls;
    if let Some(answer) = calls.iter().filter_map(Fetch::answer).find(|answer| answer.is_success() && !answer.is_html())
    {
        return pass(format!("GET {} answers {}", answer.path(), answer.status()), answer.cite());
    }
    site.interfaces.openapi.optional()?;
    all_known(&calls.iter().map(|fetch| fetch.unwalled(&[])).collect::<Vec<_>>())?;
    let why = if calls.is_empty() {
        "no documented GET can be tried as it stands"
    } else {
        "no documented GET that was tried answers with data"
    };
    partial(why, calls.iter().map(Fetch::cite).chain(site.interfaces.openapi.cites()))
}

fn agent_instruction(site: &Site) -> Known<Verdict> {
    const CUES: [&str; 14] = [
        "when to use",
        "use this",
        "use it when",
        "use it to",
        "use it for",
        "use when",
        "use us",
        "should use",
        "useful for",
        "useful when",
        "best for",
        "wann verwenden",
        "quand utiliser",
        "cuándo usar",
    ];
    if let Ok(Handshake::Listed { instructions: Some((answer, _)), .. }) = &site.interfaces.mcp {
        return pass("the MCP server gives instructions", answer.cite_text("\"instructions\""));
    }
    let sources = [&site.files.llms, &site.files.agents_md, &site.interfaces.mcp_card];
    let says_when = |line: &str| {
        line.contains("\"instructions\"") || {
            let line = fold(line);
            CUES.iter().any(|cue| line.contains(cue))
        }
    };
    if let Some((file, span)) = sources
        .into_iter()
        .flatten()
        .find_map(|file| Some((file, lines(file.text()).find(|(line, _)| says_when(line))?.1)))
    {
        return pass(format!("{} says when to use the site", file.path()), file.cite_span(span));
    }
    all_known(sources)?;
    fail("neither llms.txt, AGENTS.md nor MCP says when to use the site", sources.into_iter().flat_map(Cited::cites))
}

fn idempotency(site: &Site) -> Known<Verdict> {
    let file = site.interfaces.openapi.need()?;
    presence(
        file.openapi().is_ok_and(|api| api.documents_idempotency_key()).then(|| file.cite_text("Idempotency-Key")),
        "an Idempotency-Key header",
        State::Fail,
        file,
    )
}

fn agent_discovery_path(site: &Site) -> Known<Verdict> {
    let found = &site.interfaces;
    let documents =
        [&found.openapi, &found.api_catalog, &found.mcp_card, &found.a2a_card, &found.skills, &found.ai_catalog];
    let (usual, elsewhere): (Vec<_>, Vec<_>) = documents.into_iter().flatten().partition(|file| file.is_conventional);
    let paths = |files: &[&File]| list(&files.iter().map(|file| file.path()).collect::<Vec<_>>());
    match (usual.is_empty(), elsewhere.is_empty()) {
        (true, true) => all_known(documents)
            .and(fail("no interface document was found", documents.into_iter().flat_map(Cited::cites))),
        (_, true) => pass(format!("at conventional paths: {}", paths(&usual)), usual.iter().map(|file| file.cite())),
        (_, false) => {
            partial(format!("only at an unusual path: {}", paths(&elsewhere)), elsewhere.iter().map(|file| file.cite()))
        }
    }
}

fn payment_negotiation(site: &Site) -> Known<Verdict> {
    if let Some((answer, _)) = site.payment_terms() {
        return pass(format!("{} carries payment terms", answer.path()), answer.cite());
    }
    let file = site.shop.x402.need()?;
    of_file(file, State::Pass, "is x402 discovery")
}
