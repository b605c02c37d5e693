//! AGENTS.md, usage signals, and whether the discovery files lead to each other.

use crate::checks::verdict::{Verdict, fail, of_text, pass, pass_or_partial, presence, verdict};
use crate::checks::{Check, Harm, OfPage, OfSite, PageView};
use crate::formats::prose::list;
use crate::formats::{has_word, lines};
use crate::report::State;
use crate::site::extract::words::Topic;
use crate::site::{Known, Need, Site};

pub(crate) const AGENTS_MD: Check<OfSite> = Check {
    id: "agents-md",
    title: "There is an AGENTS.md",
    rule: "AGENTS.md, agents.md or /.well-known/agents.md is served, with over 50 characters.",
    why: "It tells an agent how to work with the site, where llms.txt tells it what to read.",
    fix: "Serve /AGENTS.md with what agents may do here, and how.",
    severity: Harm::Error,
    judge: OfSite(agents_md),
};

fn agents_md(site: &Site) -> Known<Verdict> {
    of_text(site.files.agents_md.need()?, 50, &[])
}

pub(crate) const AGENTS_MD_DEPTH: Check<OfSite> = Check {
    id: "agents-md-depth",
    title: "AGENTS.md gives instructions",
    rule: "It speaks of two of: installing, configuring, examples. A fenced code block is an example. Partial with fewer.",
    why: "An agent follows steps and examples better than a description.",
    fix: "Add sections on set-up, configuration and example requests.",
    severity: Harm::Warning,
    judge: OfSite(agents_md_depth),
};

fn agents_md_depth(site: &Site) -> Known<Verdict> {
    let file = site.files.agents_md.need()?;
    let topics = file.topics();
    let parts = [
        ("installing", topics.has(Topic::Installing)),
        ("configuring", topics.has(Topic::Configuring)),
        (
            "examples",
            topics.has(Topic::Example) || file.text().contains("```"),
        ),
    ];
    let covered: Vec<_> = parts
        .iter()
        .filter(|(_, is_covered)| *is_covered)
        .map(|(name, _)| *name)
        .collect();
    let what = if covered.is_empty() {
        "none of installing, configuring and examples".to_owned()
    } else {
        list(&covered)
    };
    verdict(
        pass_or_partial(covered.len() >= 2),
        format!("{} covers {what}", file.path()),
        file.cite_start(),
    )
}

pub(crate) const CONTENT_SIGNAL: Check<OfSite> = Check {
    id: "content-signal",
    title: "The site says how content may be used",
    rule: "robots.txt has a Content-Signal or Content-Usage line, or home has such a header.",
    why: "Allowing a fetch doesn't say whether the text may be searched, quoted or trained on.",
    fix: "Add `Content-Signal: search=yes, ai-input=yes, ai-train=no`, with your own choices.",
    severity: Harm::Error,
    judge: OfSite(content_signal),
};

fn content_signal(site: &Site) -> Known<Verdict> {
    if let Some(cite) = site.usage_header() {
        return pass("home has a Content-Signal or Content-Usage header", cite);
    }
    let file = site.files.robots.need()?;
    let found = (file.robots().signals.first()).map(|span| file.cite_span(span.clone()));
    let what = "a Content-Signal or Content-Usage line";
    presence(found, what, State::Fail, file)
}

pub(crate) const LLMS_INDEXES_AGENTS: Check<OfSite> = Check {
    id: "llms-indexes-agents",
    title: "llms.txt names an entry point for agents",
    rule: "It has the word MCP, API, APIs, OpenAPI, agent or agents, in any letter case.",
    why: "An agent that starts at llms.txt should learn that it can do more than read.",
    fix: "Link your AGENTS.md, API description or MCP endpoint from llms.txt.",
    severity: Harm::Error,
    judge: OfSite(llms_indexes_agents),
};

fn llms_indexes_agents(site: &Site) -> Known<Verdict> {
    let file = site.files.llms.need()?;
    let line = lines(file.text())
        .find(|(line, _)| has_word(line, &["mcp", "api", "apis", "openapi", "agent", "agents"]));
    presence(
        line.map(|(_, span)| file.cite_span(span)),
        "an MCP, API or agent entry point",
        State::Fail,
        file,
    )
}

pub(crate) const DESCRIBEDBY: Check<OfPage> = Check {
    id: "describedby",
    title: "Home points to its description",
    rule: "A rel=describedby, by tag or header.",
    why: "It leads from any page to the llms.txt that covers it.",
    fix: "Add `<link rel=\"describedby\" href=\"/llms.txt\">`.",
    severity: Harm::Error,
    judge: OfPage(describedby),
};

fn describedby(view: &PageView<'_>) -> Known<Verdict> {
    let links = view.related("describedby", None);
    let found = links.into_iter().next().map(|(_, cite)| cite);
    presence(found, "a describedby link", State::Fail, view)
}

pub(crate) const DISCOVERY_FILE_404: Check<OfSite> = Check {
    id: "discovery-file-404",
    title: "No discovery file is missing",
    rule: "llms.txt and the sitemap are served, and so is each file that the site advertises: the first three sitemaps and any `Agentmap` in robots.txt, and home's links to a description, a catalog, a sitemap, agent permissions or its Markdown.",
    why: "A pointer to nothing costs an agent a request, and some trust.",
    fix: "Serve the file in the evidence, or remove the pointer to it.",
    severity: Harm::Error,
    judge: OfSite(discovery_file_404),
};

fn discovery_file_404(site: &Site) -> Known<Verdict> {
    let mut expected = vec![&site.files.llms, &site.files.sitemaps.main];
    expected.extend(&site.files.advertised);
    let unserved = expected.iter().filter_map(|file| file.as_ref().err());
    match unserved.min_by_key(|why| !why.is_absent()) {
        Some(why) if why.is_absent() => fail(&why.message, why.cites.clone()),
        Some(why) => Err(why.clone()),
        None => pass(
            "llms.txt, the sitemap and every advertised file are served",
            expected.into_iter().flatten().map(|file| file.cite()),
        ),
    }
}
