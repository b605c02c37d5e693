//! Younger conventions for telling agents what they can do.

use crate::checks::verdict::{Verdict, of_document, of_file, pass, pass_or_partial, presence};
use crate::checks::{Check, Harm, OfSite};
use crate::formats::html::Node;
use crate::formats::json::{Loose, unmet};
use crate::formats::prose::count;
use crate::formats::{a2a, has_fragment, has_word};
use crate::report::State;
use crate::site::{Known, Need, Site};

pub(crate) const AGENTS_JSON: Check<OfSite> = Check {
    id: "agents-json",
    title: "There is an agents.json",
    rule: "/.well-known/agents.json is a list, or has one under agents, actions, flows or capabilities, with something in it. Partial for other JSON.",
    why: "It names the tasks that an agent can carry out.",
    fix: "List your flows or capabilities in /.well-known/agents.json.",
    severity: Harm::Error,
    judge: OfSite(agents_json),
};

fn agents_json(site: &Site) -> Known<Verdict> {
    let file = site.interfaces.agents_json.need()?;
    let document = file.value();
    let members = ["agents", "actions", "flows", "capabilities"].map(|name| &document[name]);
    let lists = members.into_iter().chain([document]);
    let listed = lists.filter_map(|list| list.as_array()).map(Vec::len).sum();
    let evidence = format!("lists {}", count(listed, "item"));
    of_file(file, pass_or_partial(listed > 0), evidence)
}

pub(crate) const AGENT_PERMISSIONS: Check<OfSite> = Check {
    id: "agent-permissions",
    title: "Agents' permissions are stated",
    rule: "/.well-known/agent-permissions.json, or the file that home links to as such, has a member named for permissions, scopes or consent, or has the metadata and strict that its draft requires. Partial for other JSON.",
    why: "It says which actions an agent may take without asking.",
    fix: "Serve the file with its metadata, strict and resource_rules.",
    severity: Harm::Error,
    judge: OfSite(agent_permissions),
};

fn agent_permissions(site: &Site) -> Known<Verdict> {
    let file = site.interfaces.permissions.need()?;
    let required = ["metadata.schema_version", "metadata.last_updated", "strict"];
    let mut members = file.value().walk().flat_map(Loose::members);
    let states_any = file.value().lacking(&required).is_empty()
        || members.any(|(name, _)| has_fragment(name, &["permission", "scope", "consent"]));
    let gaps = unmet([(states_any, "permissions, scopes or consent")]);
    of_document(file, "a permissions file", &gaps)
}

pub(crate) const PAP: Check<OfSite> = Check {
    id: "pap",
    title: "There is a profile for personal agents",
    rule: "/.well-known/poppy.json or personal-agent.json is a JSON object with a member. Partial when it is empty, or a list.",
    why: "A customer's agent learns from it how to sign in and deal with you.",
    fix: "Serve /.well-known/poppy.json with your organization, auth and ways in.",
    severity: Harm::Error,
    judge: OfSite(pap),
};

fn pap(site: &Site) -> Known<Verdict> {
    let file = site.interfaces.personal_agent.need()?;
    let gaps = unmet([(file.value().members().next().is_some(), "members")]);
    of_document(file, "a personal-agent profile", &gaps)
}

pub(crate) const NLWEB_ASK: Check<OfSite> = Check {
    id: "nlweb-ask",
    title: "The site answers questions at /ask",
    rule: "GET /ask?query=… answers 200 with JSON that is not an error. Partial with text that is neither JSON nor HTML.",
    why: "An agent can ask instead of crawling.",
    fix: "Put an NLWeb endpoint at /ask.",
    severity: Harm::Error,
    judge: OfSite(nlweb_ask),
};

fn nlweb_ask(site: &Site) -> Known<Verdict> {
    site.needs_server("live endpoints")?;
    let file = site.interfaces.ask.need()?;
    match file.json() {
        Ok(_) => of_file(file, State::Pass, "answers with JSON"),
        Err(_) => of_file(file, State::Partial, "answers with text, not JSON"),
    }
}

pub(crate) const A2UI: Check<OfSite> = Check {
    id: "a2ui",
    title: "An A2UI surface is declared",
    rule: "The agent card has the A2UI extension, or home declares it in an element or a header.",
    why: "A client can then draw your agent's answers as forms and cards.",
    fix: "Add the A2UI extension to capabilities.extensions in the agent card.",
    severity: Harm::Error,
    judge: OfSite(a2ui),
};

fn a2ui(site: &Site) -> Known<Verdict> {
    let card = &site.interfaces.a2a_card;
    let in_card = (card.iter()).find(|card| a2a::has_extension(card.value(), "a2ui"));
    let declares = |text: &str| has_word(text, &["a2ui"]);
    let is_declaration = |node: &Node<'_>| {
        let values = ["name", "rel", "type"].map(|name| node.attr(name));
        let is_of_head = matches!(node.tag(), "meta" | "link" | "script");
        node.tag().starts_with("a2ui-")
            || (is_of_head && values.into_iter().flatten().any(declares))
    };
    let on_home = || {
        let home = site.home().ok()?;
        match (home.headers().iter()).find(|(name, value)| declares(name) || declares(value)) {
            Some((name, _)) => Some(home.cite_header(name)),
            None => Some(home.cite_node(home.page().dom.elements().find(is_declaration)?)),
        }
    };
    if let Some(cite) = in_card.map(|card| card.cite_text("a2ui")).or_else(on_home) {
        return pass("an A2UI surface is declared", cite);
    }
    let home = site.home()?;
    card.optional()?;
    let what = "an A2UI declaration, as does the agent card";
    presence(None, what, State::Fail, home)
}
