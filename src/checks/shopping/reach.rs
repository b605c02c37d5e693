//! Whether a shopping agent is let in, and can open the products.

use super::products::{cite_pages, shop, where_page};
use crate::checks::verdict::Verdict;
use crate::checks::{Check, Harm, OfSite};
use crate::formats::prose::list;
use crate::report::Severity::{Critical, High, Info, Low, Medium};
use crate::site::crawlers::{Access, CRAWLERS, CrawlerRole, CrawlerVerdict, all_answered, role_of};
use crate::site::{Known, PlainHttp, Site, path_of};

pub(crate) const NOOP: Check<OfSite> = Check {
    id: "noop",
    title: "The site answers",
    rule: "Critical: home answers 4xx or 5xx, or redirects in a loop.",
    why: "Nothing else matters while home is an error.",
    fix: "Make home answer 200.",
    severity: Harm::Error,
    judge: OfSite(noop),
};

fn noop(site: &Site) -> Known<Verdict> {
    match site.home.last() {
        Ok(home) => Ok(Verdict::citing(home.cite()).finding(
            Critical,
            format!("home answers {}", home.status()),
            (home.status() >= 400).then(|| home.cite()),
        )),
        Err(unavailable) => Verdict::blame(Critical, &unavailable),
    }
}

pub(crate) const AUTHENTICATION_BOT_BLOCK: Check<OfSite> = Check {
    id: "authentication.bot_block",
    title: "Bot management lets agents in",
    rule: "High: the server refuses or challenges every user-triggered fetcher that can be tested, or challenges everyone. Medium: it does so to some of them, or to a search crawler. Skipped when no such fetcher can be tested.",
    why: "A shopping agent that is challenged goes to the next shop.",
    fix: "Exempt user-triggered fetchers and search crawlers from your bot rules.",
    severity: Harm::Error,
    judge: OfSite(authentication_bot_block),
};

fn authentication_bot_block(site: &Site) -> Known<Verdict> {
    site.needs_server("what a server refuses")?;
    let access = site.access();
    // A challenge to everyone is a challenge to agents too.
    let wall = site.home.answer().and_then(|home| home.wall());
    let is_walled = wall.is_some_and(|wall| wall.is_challenge());
    let is_blocked = |access: &&Access<'_>| {
        access.at_edge == CrawlerVerdict::BlockedEdge
            || (is_walled && access.at_edge == CrawlerVerdict::Unverifiable)
    };
    let of_role = |role| Vec::from_iter(access.iter().filter(|own| own.crawler.role == role));
    let fetchers = of_role(CrawlerRole::User);
    let has_allowed_fetcher = (fetchers.iter()).any(|own| own.at_edge == CrawlerVerdict::Allowed);
    if !has_allowed_fetcher && !fetchers.iter().any(is_blocked) {
        return Err(site.untestable(&fetchers));
    }
    let agents = [fetchers, of_role(CrawlerRole::Search)].concat();
    let blocked = Vec::from_iter(agents.iter().copied().filter(is_blocked));
    if blocked.is_empty() {
        all_answered(&agents)?;
    }
    let names = list(blocked.iter().map(|access| access.crawler.token));
    Ok(Verdict::citing(site.home.cite()).finding(
        if has_allowed_fetcher { Medium } else { High },
        format!("blocked or challenged: {names}"),
        blocked.iter().map(|access| access.fetch.cite()),
    ))
}

pub(crate) const DISCOVERY_AGENT_POLICY: Check<OfSite> = Check {
    id: "discovery.agent_policy",
    title: "robots.txt welcomes shopping agents",
    rule: "High: robots.txt closes a sampled product page to every search crawler and user-triggered fetcher, or answers 5xx. Medium: it closes one to some of them. Low: there is no robots.txt. Info: it names no known crawler. With no product page, home is judged.",
    why: "Well-behaved agents stay off what robots.txt closes.",
    fix: "Leave product pages open to search crawlers and user-triggered fetchers, and name them.",
    severity: Harm::Error,
    judge: OfSite(discovery_agent_policy),
};

fn discovery_agent_policy(site: &Site) -> Known<Verdict> {
    let file = match site.robots_rules() {
        Ok(Some(file)) => file,
        Ok(None) => {
            let verdict = Verdict::citing(site.robots_cites());
            return Ok(verdict.finding(Low, "there is no robots.txt", site.robots_cites()));
        }
        Err(unavailable) => return Verdict::blame(High, &unavailable),
    };
    let robots = file.robots();
    let (what, pages) = match &site.shop.products[..] {
        [] => ("home", vec![&site.scope.home]),
        all => ("product pages", all.iter().map(|(url, _)| url).collect()),
    };
    let mut closed = Vec::new();
    let mut severity = High;
    for agent in
        (CRAWLERS.iter()).filter(|own| matches!(own.role, CrawlerRole::Search | CrawlerRole::User))
    {
        let mut paths = pages.iter().map(|url| path_of(url));
        match paths.find_map(|path| robots.blocking_rule(&agent.tokens(), path)) {
            Some(rule) => closed.push((agent.token, file.cite_span(rule.span.clone()))),
            None => severity = Medium,
        }
    }
    let (names, rules): (Vec<_>, Vec<_>) = closed.into_iter().unzip();
    let message = format!("robots.txt closes {what} to {}", list(names));
    let names_one = robots.agents().any(|(token, _)| role_of(token).is_some());
    let nameless = (!names_one).then(|| file.cite_start());
    Ok(Verdict::citing(file.cite_start())
        .finding(severity, message, rules)
        .finding(Info, "robots.txt names no AI agent", nameless))
}

pub(crate) const DISCOVERY_PRODUCT_PAGE: Check<OfSite> = Check {
    id: "discovery.product_page",
    title: "Product pages can be reached",
    rule: "High: none is found or served. Medium: a sampled one is not served, or has no price and under 200 characters of text without scripts.",
    why: "A product that an agent can't open is one that it can't buy.",
    fix: "Link product pages with plain anchors, and render them on the server.",
    severity: Harm::Error,
    judge: OfSite(discovery_product_page),
};

fn discovery_product_page(site: &Site) -> Known<Verdict> {
    shop(site)?;
    let sampled = &site.shop.products;
    let gone = sampled
        .iter()
        .filter_map(|(_, product)| product.as_ref().err())
        .filter(|unavailable| unavailable.is_absent())
        .flat_map(|unavailable| unavailable.cites.clone());
    if site.shop.subject()?.is_none() {
        site.home()?;
        let message = match sampled.is_empty() {
            true => "no product page was found",
            false => "no product page is served",
        };
        return Ok(Verdict::citing([]).finding(High, message, gone.chain(site.home.cite())));
    }
    let served = Vec::from_iter(site.shop.served());
    let blank = where_page(&served, |page| {
        page.text_len() < 200 && page.visible_offer().price.is_none()
    });
    Ok(Verdict::citing(cite_pages(&served))
        .finding(Medium, "a product page is not served", gone)
        .finding(Medium, "a product page has no text without scripts", blank))
}

pub(crate) const DISCOVERY_TRANSPORT_SECURITY: Check<OfSite> = Check {
    id: "discovery.transport_security",
    title: "HTTPS is enforced",
    rule: "Critical: there is no valid HTTPS. Medium: plain HTTP doesn't redirect. Low: there is no HSTS with a max-age above 0. Skipped for a local preview or a folder.",
    why: "No agent pays over a connection that it can't trust.",
    fix: "Serve a valid certificate, redirect HTTP to HTTPS, and send Strict-Transport-Security.",
    severity: Harm::Error,
    judge: OfSite(discovery_transport_security),
};

fn discovery_transport_security(site: &Site) -> Known<Verdict> {
    let (secure, plain) = match site.https() {
        Ok(found) => found,
        Err(unavailable) => return Verdict::blame(Critical, &unavailable),
    };
    let open = match plain? {
        PlainHttp::Open(answer) => Some(answer.cite()),
        _ => None,
    };
    Ok(Verdict::citing(secure.cite())
        .finding(Medium, "plain HTTP doesn't redirect to HTTPS", open)
        .finding(
            Low,
            "home sends no Strict-Transport-Security with a max-age above 0",
            (!secure.has_hsts()).then(|| secure.cite()),
        ))
}
