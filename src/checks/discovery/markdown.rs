//! Home as Markdown, and the headers and DNS records that point to machine resources.

use crate::cassette::{DnsAnswer, DnsQuestion};
use crate::checks::render::served_home;
use crate::checks::verdict::{Verdict, fail, of_text, partial, pass, presence};
use crate::checks::{Check, Harm, OfPage, OfSite, PageView};
use crate::formats::link_header::HeaderLink;
use crate::formats::{has_fragment, has_word};
use crate::report::State;
use crate::site::{Cite, Known, Need, Site, Unavailable};

pub(crate) const MD_MIRROR: Check<OfSite> = Check {
    id: "md-mirror",
    title: "Home has a Markdown twin",
    rule: "index.md, index.html.md, the path with .md, or a declared alternate is served as text/markdown, with over 100 characters. Partial with another media type.",
    why: "Markdown costs a model a fraction of the tokens of HTML.",
    fix: "Publish /index.md beside home, and serve .md files as text/markdown.",
    severity: Harm::Error,
    judge: OfSite(md_mirror),
};

fn md_mirror(site: &Site) -> Known<Verdict> {
    of_text(site.files.home_md.need()?, 100, &["text/markdown"])
}

pub(crate) const MD_NEGOTIATION: Check<OfSite> = Check {
    id: "md-negotiation",
    title: "Home answers in Markdown on request",
    rule: "A request for home with `Accept: text/markdown` gets Markdown as text/markdown, and Vary lists Accept. Partial without that Vary.",
    why: "Coding agents ask for Markdown first, at the page's own address.",
    fix: "Answer that Accept header with Markdown, and send `Vary: Accept` so that caches keep the two apart.",
    severity: Harm::Error,
    judge: OfSite(md_negotiation),
};

fn md_negotiation(site: &Site) -> Known<Verdict> {
    let home = served_home(site, "negotiation")?;
    let answer = site.server.negotiated.ok(&[home])?;
    let is_markdown = answer.media_type() == "text/markdown" && !answer.is_html();
    if !is_markdown || answer.whole()?.text().trim().is_empty() {
        let got = match answer.is_html() {
            true => "HTML",
            false => answer.content_type(),
        };
        let evidence = format!("a request for Markdown gets {got}");
        return fail(evidence, answer.cite_header("content-type"));
    }
    let vary = answer.cite_header("vary");
    let mut varied = (answer.headers().all("vary")).flat_map(|line| line.split(','));
    if varied.any(|name| name.trim().eq_ignore_ascii_case("accept")) {
        return pass("a request for Markdown gets it, with Vary: Accept", vary);
    }
    let evidence = "a request for Markdown gets it, but Vary doesn't list Accept";
    partial(evidence, vary)
}

pub(crate) const MD_ALTERNATE: Check<OfPage> = Check {
    id: "md-alternate",
    title: "Home points to its Markdown",
    rule: "A rel=alternate of type text/markdown, by tag or header.",
    why: "An agent finds the twin without guessing its address.",
    fix: "Add `<link rel=\"alternate\" type=\"text/markdown\" href=\"/index.md\">`.",
    severity: Harm::Error,
    judge: OfPage(md_alternate),
};

fn md_alternate(view: &PageView<'_>) -> Known<Verdict> {
    let links = view.related("alternate", Some("text/markdown"));
    let found = links.into_iter().next().map(|(_, cite)| cite);
    presence(found, "a link to a Markdown alternate", State::Fail, view)
}

pub(crate) const LINK_HEADERS: Check<OfSite> = Check {
    id: "link-headers",
    title: "A Link header points to machine resources",
    rule: "Home has a Link header whose relation is describedby, api-catalog, service-desc, service-doc, service-meta, ard, ai-catalog, sitemap or llms-txt, or alternate with a type that is not HTML.",
    why: "An agent learns of them without parsing the page.",
    fix: "Send `Link: </llms.txt>; rel=\"describedby\"` with home.",
    severity: Harm::Error,
    judge: OfSite(link_headers),
};

fn link_headers(site: &Site) -> Known<Verdict> {
    const RELATIONS: [&str; 9] = [
        "describedby",
        "api-catalog",
        "service-desc",
        "service-doc",
        "service-meta",
        "ard",
        "ai-catalog",
        "sitemap",
        "llms-txt",
    ];
    let home = served_home(site, "headers")?;
    let is_for_machines = |link: &HeaderLink| {
        let is_no_page = (link.media_type.as_ref()).is_some_and(|kind| !kind.contains("html"));
        let fits = |rel: &str| RELATIONS.contains(&rel) || (rel == "alternate" && is_no_page);
        link.relations.iter().any(|relation| fits(relation))
    };
    let found = (home.links().iter().any(is_for_machines)).then(|| home.cite_header("link"));
    let what = "a Link header to a machine resource";
    presence(found, what, State::Fail, home)
}

pub(crate) const DNS_AID: Check<OfSite> = Check {
    id: "dns-aid",
    title: "DNS names the site's agents",
    rule: "The domain has a discovery record: SVCB, HTTPS or TXT at _index._agents, SVCB or TXT at _agents, or TXT at _agent. A TXT record must have `v=aid`, `version=aid` or `agents=`. A wildcard, which answers a made-up name alike, doesn't count.",
    why: "An agent finds the endpoint from the domain alone.",
    fix: "Publish an SVCB record at _index._agents, or a TXT record `v=aid2;u=…;p=mcp` at _agent.",
    severity: Harm::Error,
    judge: OfSite(dns_aid),
};

fn dns_aid(site: &Site) -> Known<Verdict> {
    site.needs_deployment("DNS")?;
    let answers = &site.server.dns;
    let cite = |question: &DnsQuestion, record| Cite::Dns(Box::new(question.clone()), record);
    let mut unknown = None;
    for (question, answer) in answers {
        let DnsQuestion { name, record_type } = question;
        let why = match answer {
            Some(DnsAnswer::Records(records)) => {
                // A wildcard answers any name, so the content decides.
                let mut own = records
                    .iter()
                    .filter(|it| !site.server.wildcard_records.contains(it));
                if let Some(record) = own.find(|record| is_discovery(record_type, record)) {
                    let evidence = format!("{name} has a {record_type} discovery record");
                    return pass(evidence, cite(question, Some(record.clone())));
                }
                continue;
            }
            Some(DnsAnswer::Failure(detail)) => &format!("{name}: {detail}"),
            None => "DNS was not asked; for a private site, name a resolver with --dns-server",
        };
        unknown.get_or_insert_with(|| Unavailable::unrecorded(why).at(cite(question, None)));
    }
    if answers.is_empty() {
        let why = "the site has no domain name to look under";
        return Err(Unavailable::unrecorded(why).at(site.home.cite()));
    }
    let evidence = "there is no discovery record at _index._agents, _agents or _agent";
    let asked = answers.iter().map(|(question, _)| cite(question, None));
    unknown.map_or_else(|| fail(evidence, asked), Err)
}

fn is_discovery(record_type: &str, record: &str) -> bool {
    match record_type {
        "TXT" => has_fragment(record, &["v=aid", "version=aid", "agents="]),
        "HTTPS" => {
            record.split_whitespace().nth(1) != Some(".") || has_word(record, &["mcp", "a2a"])
        }
        _ => true,
    }
}
