//! How an agent learns of the API, and when to use it.

use crate::checks::verdict::{Verdict, fail, pass, presence, verdict};
use crate::checks::{Check, Harm, OfSite};
use crate::formats::prose::list;
use crate::formats::{has_word, lines};
use crate::report::State;
use crate::site::extract::page::Link;
use crate::site::extract::words::fold;
use crate::site::{Cited, File, Handshake, Known, Site, all_known};

pub(crate) const DEV_PORTAL: Check<OfSite> = Check {
    id: "dev-portal",
    title: "Home links to developer documentation",
    rule: "It links to /api, /docs, /api-docs, /apidocs, /developer, /developers or /reference, or to a subdomain with such a name or `dev`, or it has a short link with \"API\" or \"developer\" in its name.",
    why: "An agent that starts at home has to find the API from there.",
    fix: "Link your API documentation from home's menu or footer.",
    severity: Harm::Error,
    judge: OfSite(dev_portal),
};

fn dev_portal(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    let page = home.page();
    let is_documentation = |link: &&Link| {
        site.scope.subdomain_of(&link.url) == Some("dev")
            || (link.name(page).len() <= 40
                && has_word(link.name(page), &["api", "developer", "developers"]))
    };
    let link =
        super::developer_link(site, home).or_else(|| page.links().iter().find(is_documentation));
    presence(
        link.map(|link| home.cite_node(link.node(page))),
        "a link to developer documentation",
        State::Fail,
        home,
    )
}

pub(crate) const AGENT_INSTRUCTION: Check<OfSite> = Check {
    id: "agent-instruction",
    title: "Agents are told when to use the site",
    rule: "llms.txt, AGENTS.md or the MCP card has a phrase such as \"when to use\", \"use this\" or \"best for\", or the card or the MCP server has instructions.",
    why: "An agent chooses among many tools by such a sentence.",
    fix: "Add a \"When to use\" section to llms.txt, or instructions to the MCP server.",
    severity: Harm::Error,
    judge: OfSite(agent_instruction),
};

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
    if let Ok(Handshake::Listed {
        instructions: Some((answer, _)),
        ..
    }) = &site.interfaces.mcp
    {
        return pass(
            "the MCP server gives instructions",
            answer.cite_text("\"instructions\""),
        );
    }
    let sources = [
        &site.files.llms,
        &site.files.agents_md,
        &site.interfaces.mcp_card,
    ];
    let says_when = |line: &str| {
        line.contains("\"instructions\"") || {
            let line = fold(line);
            CUES.iter().any(|cue| line.contains(cue))
        }
    };
    for file in sources.into_iter().flatten() {
        if let Some((_, span)) = lines(file.text()).find(|(line, _)| says_when(line)) {
            let evidence = format!("{} says when to use the site", file.path());
            return pass(evidence, file.cite_span(span));
        }
    }
    all_known(sources)?;
    let evidence = "neither llms.txt, AGENTS.md nor MCP says when to use the site";
    fail(evidence, sources.into_iter().flat_map(Cited::cites))
}

pub(crate) const AGENT_DISCOVERY_PATH: Check<OfSite> = Check {
    id: "agent-discovery-path",
    title: "Interface documents are where agents look",
    rule: "Each of these that was found stands at a usual path: the OpenAPI document, the API catalog, the MCP card, the A2A card, the skills index and the AI catalog. Partial when one stands only elsewhere. It fails when none was found.",
    why: "Most clients try the usual paths, and follow no links.",
    fix: "Also serve the document at its usual path.",
    severity: Harm::Error,
    judge: OfSite(agent_discovery_path),
};

fn agent_discovery_path(site: &Site) -> Known<Verdict> {
    let found = &site.interfaces;
    let documents = [
        &found.openapi,
        &found.api_catalog,
        &found.mcp_card,
        &found.a2a_card,
        &found.skills,
        &found.ai_catalog,
    ];
    let served = documents.into_iter().flatten();
    let (usual, elsewhere): (Vec<&File>, Vec<_>) = served.partition(|file| file.is_conventional);
    let (state, place, files) = if !elsewhere.is_empty() {
        (State::Partial, "only at an unusual path", elsewhere)
    } else if !usual.is_empty() {
        (State::Pass, "at conventional paths", usual)
    } else {
        all_known(documents)?;
        let sought = documents.into_iter().flat_map(Cited::cites);
        return fail("no interface document was found", sought);
    };
    let evidence = format!("{place}: {}", list(files.iter().map(|file| file.path())));
    verdict(state, evidence, files.iter().map(|file| file.cite()))
}
