//! Agents, skills and tools that the site offers, and the catalog of them.

use crate::checks::verdict::{Verdict, of_document, presence};
use crate::checks::{Check, Harm, OfPage, OfSite, PageView};
use crate::formats::a2a;
use crate::formats::json::{Loose, unmet};
use crate::report::State;
use crate::site::{Known, Need, Site};

pub(crate) const A2A_CARD: Check<OfSite> = Check {
    id: "a2a-card",
    title: "There is an A2A agent card",
    rule: "An agent card is served at /.well-known/agent-card.json or agent.json, or is linked or inline in an AI catalog, with the members that A2A 0.2, 0.3 or 1.0 requires. Partial when it lacks some.",
    why: "Other agents learn from it what yours can do, and where.",
    fix: "Serve /.well-known/agent-card.json with the members that the evidence names.",
    severity: Harm::Error,
    judge: OfSite(a2a_card),
};

fn a2a_card(site: &Site) -> Known<Verdict> {
    let file = site.interfaces.a2a_card.need()?;
    of_document(file, "an A2A agent card", &a2a::gaps(file.value()))
}

pub(crate) const AGENT_SKILLS: Check<OfSite> = Check {
    id: "agent-skills",
    title: "There is an Agent Skills index",
    rule: "/.well-known/agent-skills/index.json or /.well-known/skills/index.json lists skills, each with name, description, type, url and digest. In the older format, files stands for the last three. Partial when it lists none, or one is incomplete.",
    why: "Skills teach an agent your workflows once.",
    fix: "List each SKILL.md in /.well-known/agent-skills/index.json, with name, description, type, url and digest.",
    severity: Harm::Error,
    judge: OfSite(agent_skills),
};

fn agent_skills(site: &Site) -> Known<Verdict> {
    let file = site.interfaces.skills.need()?;
    let index = file.value();
    let skills = index["skills"].list();
    let required: &[&str] =
        if index["$schema"].is_null() && skills.iter().all(|skill| skill["files"].is_array()) {
            &["name", "description"]
        } else {
            &["name", "description", "type", "url", "digest"]
        };
    let gaps = if skills.is_empty() {
        vec!["skills".to_owned()]
    } else {
        first_gaps(skills.iter().map(|skill| skill.lacking(required)))
    };
    of_document(file, "an Agent Skills index", &gaps)
}

pub(crate) const WEBMCP: Check<OfPage> = Check {
    id: "webmcp",
    title: "The page offers WebMCP tools",
    rule: "An inline script on home registers a tool with modelContext, or a form there has toolname.",
    why: "An agent in the browser calls a tool instead of clicking.",
    fix: "Add toolname and tooldescription to a form, such as the search.",
    severity: Harm::Error,
    judge: OfPage(webmcp),
};

fn webmcp(view: &PageView<'_>) -> Known<Verdict> {
    let page = view.page();
    let registers = |script: &str| {
        script.contains("modelContext")
            && (script.contains("registerTool") || script.contains("provideContext"))
    };
    let form = (page.dom.all("form")).find(|form| form.value("toolname").is_some());
    let tool = form.or_else(|| page.scripts().find(|script| registers(&script.raw_text())));
    let found = tool.map(|node| view.cite_node(node));
    presence(found, "a WebMCP tool", State::Fail, view)
}

pub(crate) const ARD: Check<OfSite> = Check {
    id: "ard",
    title: "There is a catalog of agent resources",
    rule: "A catalog is served at /.well-known/ard.json or ai-catalog.json, or where home or robots.txt points. Each of its entries has an identifier, a type, and a url or data. Partial when one is incomplete.",
    why: "It is one index of the site's servers, agents and skills.",
    fix: "Serve /.well-known/ai-catalog.json, with an identifier, type and url for each entry.",
    severity: Harm::Error,
    judge: OfSite(ard),
};

fn ard(site: &Site) -> Known<Verdict> {
    let file = site.interfaces.ai_catalog.need()?;
    let gaps = first_gaps(file.value()["entries"].list().iter().map(|entry| {
        let has_one_of = |names: &[&str]| entry.lacking(names).len() < names.len();
        unmet([
            (has_one_of(&["identifier"]), "identifier"),
            (has_one_of(&["type", "mediaType"]), "type"),
            (has_one_of(&["url", "data"]), "url"),
        ])
    }));
    of_document(file, "a catalog of agent resources", &gaps)
}

/// What the first incomplete entry lacks.
fn first_gaps(mut entries: impl Iterator<Item = Vec<String>>) -> Vec<String> {
    let gaps = entries.find(|gaps| !gaps.is_empty()).unwrap_or_default();
    Vec::from_iter(gaps.iter().map(|name| format!("an entry's {name}")))
}
