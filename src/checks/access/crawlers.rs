//! robots.txt and the server, as each crawler meets them.

use crate::checks::verdict::{Verdict, fail, of_file, partial, partial_or_fail, pass, verdict};
use crate::checks::{Check, Harm, OfSite};
use crate::formats::prose::{count, list};
use crate::report::State;
use crate::site::crawlers::{Access, Crawler, CrawlerRole, CrawlerVerdict, all_answered};
use crate::site::{Known, Need, Site};

pub(crate) const ROBOTS_VALID: Check<OfSite> = Check {
    id: "robots-valid",
    title: "robots.txt is valid",
    rule: "/robots.txt is served as text/plain, and has a `User-agent` group. Partial with another media type, or behind a redirect.",
    why: "Crawlers read it before anything else, and guess when it is missing or is really a web page.",
    fix: "Serve /robots.txt as text/plain, with at least a `User-agent: *` group.",
    severity: Harm::Error,
    judge: OfSite(robots_valid),
};

fn robots_valid(site: &Site) -> Known<Verdict> {
    let file = site.files.robots.need()?;
    match (file.robots().groups.len(), file.media_type().as_str()) {
        (0, _) => of_file(file, State::Fail, "has no User-agent group"),
        (groups, "text/plain") => {
            of_file(file, State::Pass, format!("has {}", count(groups, "group")))
        }
        (_, other) => partial(
            format!("/robots.txt is served as {other:?}, not text/plain"),
            file.cite_header("content-type"),
        ),
    }
}

pub(crate) const AI_SEARCH_BOTS: Check<OfSite> = Check {
    id: "ai-search-bots",
    title: "AI search crawlers are allowed",
    rule: "Each of the 11 search crawlers that can be tested is allowed to fetch home, by robots.txt and by the server. Partial when only some are, or when one is left waiting. Inconclusive when none can be tested.",
    why: "A site that these crawlers can't index is never cited in AI answers.",
    fix: "Remove the robots.txt rules and firewall rules that shut out the crawlers named in the evidence.",
    severity: Harm::Error,
    judge: OfSite(ai_search_bots),
};

fn ai_search_bots(site: &Site) -> Known<Verdict> {
    admitted(site, |crawler| crawler.role == CrawlerRole::Search)
}

pub(crate) const AI_USER_AGENTS: Check<OfSite> = Check {
    id: "ai-user-agents",
    title: "User-triggered fetchers are allowed",
    rule: "Each of the 8 user-triggered fetchers that can be tested is allowed to fetch home, by robots.txt and by the server. Partial when only some are, or when one is left waiting. Inconclusive when none can be tested.",
    why: "These fetch a page because a person asked for it, so blocking them turns away a visitor.",
    fix: "Allow ChatGPT-User, Claude-User, Perplexity-User and their kin in robots.txt and at the edge.",
    severity: Harm::Error,
    judge: OfSite(ai_user_agents),
};

fn ai_user_agents(site: &Site) -> Known<Verdict> {
    admitted(site, |crawler| crawler.role == CrawlerRole::User)
}

pub(crate) const SEARCH_ENGINES: Check<OfSite> = Check {
    id: "search-engines",
    title: "Googlebot and bingbot are allowed",
    rule: "Each of the two that can be tested is allowed to fetch home. Partial when one is and the other is blocked, or when one is left waiting. Servers know both by their addresses, so a 401 or 403 to the name alone tests nothing. Inconclusive when neither can be tested.",
    why: "Many assistants search through these two indexes.",
    fix: "Allow Googlebot and bingbot in robots.txt, and don't challenge them.",
    severity: Harm::Error,
    judge: OfSite(search_engines),
};

fn search_engines(site: &Site) -> Known<Verdict> {
    admitted(site, |crawler| {
        matches!(crawler.token, "Googlebot" | "bingbot")
    })
}

pub(crate) const NO_EDGE_BLOCK: Check<OfSite> = Check {
    id: "no-edge-block",
    title: "The server refuses no crawler",
    rule: "No crawler that robots.txt lets in is refused, challenged or sent to a notice where a browser gets home. Training crawlers don't count. Partial when one or two are, or when one is left waiting. Inconclusive when none can be tested.",
    why: "A firewall rule overrides a welcome in robots.txt, often without the owner knowing.",
    fix: "Exempt the crawlers named in the evidence from your CDN's or firewall's bot rules.",
    severity: Harm::Error,
    judge: OfSite(no_edge_block),
};

fn no_edge_block(site: &Site) -> Known<Verdict> {
    site.needs_server("what a server refuses")?;
    let access = site.access();
    let weighted = Vec::from_iter(access.iter().filter(|access| access.crawler.weight > 0));
    let mut blocked = weighted.clone();
    blocked.retain(|access| access.verdict() == CrawlerVerdict::BlockedEdge);
    if !blocked.is_empty() {
        return verdict(
            partial_or_fail(blocked.len() <= 2),
            format!("the server refuses {}", names(&blocked)),
            blocked.iter().map(|access| access.fetch.cite()),
        );
    }
    all_answered(&weighted)?;
    if let Some(stalled) = stalled(&weighted) {
        return stalled;
    }
    let served = (weighted.iter()).filter(|access| access.at_edge == CrawlerVerdict::Allowed);
    let served = match served.count() {
        0 => return Err(site.untestable(&weighted)),
        served => count(served, "crawler"),
    };
    let evidence = format!("the server answers {served}, and refuses none that robots.txt lets in");
    pass(evidence, site.home.cite())
}

pub(crate) const NO_BLANKET_DISALLOW: Check<OfSite> = Check {
    id: "no-blanket-disallow",
    title: "robots.txt doesn't shut everyone out",
    rule: "The `*` group doesn't disallow `/`, or there is no robots.txt. Partial if it does, while robots.txt still lets all 32 crawlers fetch home. A robots.txt that answers 5xx fails.",
    why: "Every agent that you didn't name falls under that group.",
    fix: "Remove `Disallow: /` from the `User-agent: *` group, and disallow only private paths.",
    severity: Harm::Error,
    judge: OfSite(no_blanket_disallow),
};

fn no_blanket_disallow(site: &Site) -> Known<Verdict> {
    let Some(file) = site.robots_rules()? else {
        let evidence = "there is no robots.txt to disallow anything";
        return pass(evidence, site.robots_cites());
    };
    let Some(rule) = file.robots().blocking_rule(&[], "/") else {
        return pass("the * group leaves / open", file.cite_start());
    };
    let cite = file.cite_span(rule.span.clone());
    if (site.access().iter()).any(|access| access.is_allowed_by_robots != Some(true)) {
        return fail("the * group disallows /", cite);
    }
    let evidence =
        "the * group disallows /, though each listed crawler has a group that lets it in";
    partial(evidence, cite)
}

/// A crawler that is left waiting is neither let in nor refused, so its check is partial at best.
fn stalled(crawlers: &[&Access<'_>]) -> Option<Known<Verdict>> {
    let mut waiting = crawlers.to_vec();
    waiting.retain(|access| access.is_stalled());
    let names = names(&waiting);
    let evidence = format!("the server answers a browser, and leaves {names} waiting");
    let cites = waiting.iter().map(|access| access.fetch.cite());
    (!waiting.is_empty()).then(|| partial(evidence, cites))
}

fn names(crawlers: &[&Access<'_>]) -> String {
    list(crawlers.iter().map(|access| access.crawler.token))
}

fn admitted(site: &Site, is_wanted: fn(&Crawler) -> bool) -> Known<Verdict> {
    let access = site.access();
    let wanted = Vec::from_iter(access.iter().filter(|access| is_wanted(access.crawler)));
    let tested = wanted.iter().filter(|access| access.is_testable());
    let (allowed, blocked): (Vec<&Access<'_>>, Vec<_>) =
        tested.partition(|access| access.verdict() == CrawlerVerdict::Allowed);
    if !blocked.is_empty() {
        let all = blocked.len() + allowed.len();
        let names = names(&blocked);
        return verdict(
            partial_or_fail(!allowed.is_empty()),
            format!("{} of {all} are blocked: {names}", blocked.len()),
            blocked.iter().map(|access| access.cite()),
        );
    }
    all_answered(&wanted)?;
    if let Some(stalled) = stalled(&wanted) {
        return stalled;
    }
    let first = allowed.first().ok_or_else(|| site.untestable(&wanted))?;
    let robots = site.files.robots.iter().map(|file| file.cite());
    let evidence = format!("allowed: {}", names(&allowed));
    pass(evidence, first.cite().into_iter().chain(robots))
}
