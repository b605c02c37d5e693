//! robots.txt and the server, as each crawler meets them.

use crate::ari::check::{Check, Verdict, count, fail, grade, list, of_file, partial, pass, verdict};
use crate::report::State;
use crate::report::Tier::Essential;
use crate::site::crawlers::{Access, Crawler, CrawlerRole, CrawlerVerdict};
use crate::site::{Known, Need, Site};

pub(super) const CHECKS: &[Check] = &[
    Check {
        id: "robots-valid",
        weight: 3,
        tier: Essential,
        title: "robots.txt is valid",
        rule: "/robots.txt is served as text/plain and has a group. Partial with another media type.",
        why: "Crawlers read it before anything else, and guess when it is missing or is really a web page.",
        fix: "Serve /robots.txt as text/plain, with at least a `User-agent: *` group.",
        judge: robots_valid,
    },
    Check {
        id: "ai-search-bots",
        weight: 5,
        tier: Essential,
        title: "AI search crawlers are allowed",
        rule: "Every search crawler that can be tested is allowed by robots.txt and the server. Partial when some are.",
        why: "A site that these crawlers can't index is never cited in AI answers.",
        fix: "Remove the robots.txt rules and firewall rules that shut out the crawlers named in the evidence.",
        judge: ai_search_bots,
    },
    Check {
        id: "ai-user-agents",
        weight: 4,
        tier: Essential,
        title: "User-triggered fetchers are allowed",
        rule: "Every user-triggered fetcher that can be tested is allowed. Partial when some are.",
        why: "These fetch a page because a person asked for it, so blocking them turns away a visitor.",
        fix: "Allow ChatGPT-User, Claude-User, Perplexity-User and their kin in robots.txt and at the edge.",
        judge: ai_user_agents,
    },
    Check {
        id: "search-engines",
        weight: 5,
        tier: Essential,
        title: "Googlebot and bingbot are allowed",
        rule: "Both are allowed, of those that can be tested. Partial when one is.",
        why: "Many assistants search through these two indexes.",
        fix: "Allow Googlebot and bingbot in robots.txt, and don't challenge them.",
        judge: search_engines,
    },
    Check {
        id: "no-edge-block",
        weight: 5,
        tier: Essential,
        title: "The server refuses no crawler",
        rule: "No crawler with a weight is refused or challenged where a browser is not. Partial when one or two are.",
        why: "A firewall rule overrides a welcome in robots.txt, often without the owner knowing.",
        fix: "Exempt the crawlers named in the evidence from your CDN's or firewall's bot rules.",
        judge: no_edge_block,
    },
    Check {
        id: "no-blanket-disallow",
        weight: 3,
        tier: Essential,
        title: "robots.txt doesn't shut everyone out",
        rule: "The `*` group doesn't disallow `/`. Partial if it does while every listed crawler is still allowed.",
        why: "Every agent that you didn't name falls under that group.",
        fix: "Remove `Disallow: /` from the `User-agent: *` group, and disallow only private paths.",
        judge: no_blanket_disallow,
    },
];

fn robots_valid(site: &Site) -> Known<Verdict> {
    let file = site.files.robots.need()?;
    match (file.robots().groups.len(), file.media_type().as_str()) {
        (0, _) => of_file(file, State::Fail, "has no User-agent group"),
        (groups, "text/plain") => of_file(file, State::Pass, format!("has {}", count(groups, "group"))),
        (_, other) => {
            partial(format!("/robots.txt is served as {other:?}, not text/plain"), file.cite_header("content-type"))
        }
    }
}

fn ai_search_bots(site: &Site) -> Known<Verdict> {
    admitted(site, |crawler| crawler.role == CrawlerRole::Search)
}

fn ai_user_agents(site: &Site) -> Known<Verdict> {
    admitted(site, |crawler| crawler.role == CrawlerRole::User)
}

fn search_engines(site: &Site) -> Known<Verdict> {
    admitted(site, |crawler| matches!(crawler.token, "Googlebot" | "bingbot"))
}

fn no_edge_block(site: &Site) -> Known<Verdict> {
    site.needs_server("what a server refuses")?;
    let access = site.access();
    let weighted: Vec<_> = access.iter().filter(|access| access.crawler.weight > 0).collect();
    let blocked: Vec<_> = weighted.iter().filter(|access| access.verdict() == CrawlerVerdict::BlockedEdge).collect();
    if !blocked.is_empty() {
        let names: Vec<_> = blocked.iter().map(|access| access.crawler.token).collect();
        return verdict(
            grade(false, blocked.len() <= 2),
            format!("the server refuses {}", list(&names)),
            blocked.iter().map(|access| access.fetch.cite()),
        );
    }
    match weighted.iter().filter(|access| access.at_edge == CrawlerVerdict::Allowed).count() {
        0 => Err(site.untestable(&weighted)),
        served => pass(
            format!("the server answers {}, and refuses none that robots.txt lets in", count(served, "crawler")),
            site.home.cite(),
        ),
    }
}

fn no_blanket_disallow(site: &Site) -> Known<Verdict> {
    let Some(file) = site.robots_rules()? else {
        return pass("there is no robots.txt to disallow anything", site.robots_cites());
    };
    let Some(rule) = file.robots().blocking_rule(&[], "/") else {
        return pass("the * group leaves / open", file.cite_start());
    };
    if site.access().iter().all(|access| access.is_allowed_by_robots == Some(true)) {
        partial(
            "the * group disallows /, though each listed crawler has a group that lets it in",
            file.cite_span(rule.span.clone()),
        )
    } else {
        fail("the * group disallows /", file.cite_span(rule.span.clone()))
    }
}

fn admitted(site: &Site, is_wanted: fn(&Crawler) -> bool) -> Known<Verdict> {
    let access = site.access();
    let wanted: Vec<&Access<'_>> = access.iter().filter(|access| is_wanted(access.crawler)).collect();
    let (allowed, blocked): (Vec<&Access<'_>>, Vec<_>) = wanted
        .iter()
        .filter(|access| access.is_testable())
        .partition(|access| access.verdict() == CrawlerVerdict::Allowed);
    let names = |group: &[&Access<'_>]| list(&group.iter().map(|access| access.crawler.token).collect::<Vec<_>>());
    match (allowed.is_empty(), blocked.is_empty()) {
        (true, true) => Err(site.untestable(&wanted)),
        (_, true) => pass(
            format!("allowed: {}", names(&allowed)),
            allowed.iter().take(1).map(|access| access.cite()).chain(site.files.robots.iter().map(|file| file.cite())),
        ),
        _ => verdict(
            grade(false, !allowed.is_empty()),
            format!("{} of {} are blocked: {}", blocked.len(), blocked.len() + allowed.len(), names(&blocked)),
            blocked.iter().map(|access| access.cite()),
        ),
    }
}
