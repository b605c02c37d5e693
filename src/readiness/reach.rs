//! Whether an agent is let in, and can find the products.

use super::check::{Check, Observed, shop};
use crate::formats::prose::list;
use crate::formats::sitemap::Kind;
use crate::report::Severity::{Critical, High, Info, Low, Medium};
use crate::report::Stage;
use crate::site::crawlers::{Access, CRAWLERS, CrawlerRole, CrawlerVerdict, role_of};
use crate::site::{Fetch, Known, Lack, Need, PlainHttp, Site, all_known, is_product_url, is_same_page, path_of};

pub(super) const CHECKS: &[Check] = &[
    Check {
        id: "noop",
        stage: Stage::Discovery,
        is_advisory: false,
        title: "The site answers",
        rule: "Critical: home answers 4xx or 5xx.",
        why: "Nothing else matters while home is an error.",
        fix: "Make home answer 200.",
        judge: noop,
    },
    Check {
        id: "authentication.bot_block",
        stage: Stage::Discovery,
        is_advisory: false,
        title: "Bot management lets agents in",
        rule: "High: every user-triggered fetcher that can be tested is blocked or challenged. Medium: some are, or a search crawler is.",
        why: "A shopping agent that is challenged goes to the next shop.",
        fix: "Exempt user-triggered fetchers and search crawlers from your bot rules.",
        judge: authentication_bot_block,
    },
    Check {
        id: "discovery.agent_policy",
        stage: Stage::Discovery,
        is_advisory: false,
        title: "robots.txt welcomes shopping agents",
        rule: "High: product pages are closed to all shopping agents, or robots.txt answers 5xx. Medium: they are closed to some. Low: there is no robots.txt. Info: it names no AI agent.",
        why: "Well-behaved agents stay off what robots.txt closes.",
        fix: "Leave product pages open to search crawlers and user-triggered fetchers, and name them.",
        judge: discovery_agent_policy,
    },
    Check {
        id: "discovery.llms_txt",
        stage: Stage::Discovery,
        is_advisory: false,
        title: "There is a usable llms.txt",
        rule: "Medium: it is not served. Low, each: no title, no links, a broken link among the first three.",
        why: "It gives an agent the shop's layout in one request.",
        fix: "Serve /llms.txt with a title, and links that work.",
        judge: discovery_llms_txt,
    },
    Check {
        id: "discovery.product_page",
        stage: Stage::Discovery,
        is_advisory: false,
        title: "Product pages can be reached",
        rule: "High: none is found or served. Medium: some are not served, or have no text without scripts.",
        why: "A product that an agent can't open is one that it can't buy.",
        fix: "Link product pages with plain anchors, and render them on the server.",
        judge: discovery_product_page,
    },
    Check {
        id: "discovery.sitemap",
        stage: Stage::Discovery,
        is_advisory: false,
        title: "A sitemap lists the products",
        rule: "High: there is no readable sitemap. Medium: it lists no product. Low: robots.txt doesn't name it.",
        why: "It is the only complete list of products that needs no crawling.",
        fix: "List every product page in the sitemap, and name the sitemap in robots.txt.",
        judge: discovery_sitemap,
    },
    Check {
        id: "discovery.transport_security",
        stage: Stage::Discovery,
        is_advisory: false,
        title: "HTTPS is enforced",
        rule: "Critical: there is no valid HTTPS. Medium: plain HTTP doesn't redirect. Low: there is no HSTS. Skipped for a local preview or a folder.",
        why: "No agent pays over a connection that it can't trust.",
        fix: "Serve a valid certificate, redirect HTTP to HTTPS, and send Strict-Transport-Security.",
        judge: discovery_transport_security,
    },
    Check {
        id: "discovery.ucp_profile",
        stage: Stage::Discovery,
        is_advisory: false,
        title: "There is a valid UCP business profile",
        rule: "Medium: it is not served, or lacks what its version requires. Low, each: no checkout capability, no signing keys, a hosting rule broken.",
        why: "It is how an agent checks out without your pages.",
        fix: "Serve /.well-known/ucp with a checkout capability and keys, with no redirect and `Cache-Control: public, max-age=3600`.",
        judge: discovery_ucp_profile,
    },
];

fn noop(site: &Site) -> Known<Observed> {
    match site.home.last() {
        Ok(home) => Ok(Observed::of(home.cite()).find(
            Critical,
            format!("home answers {}", home.status()),
            (home.status() >= 400).then(|| home.cite()),
        )),
        Err(lack) => Observed::blame(Critical, &lack),
    }
}

fn authentication_bot_block(site: &Site) -> Known<Observed> {
    site.needs_server("what a server refuses")?;
    let access = site.access();
    // A challenge to everyone is a challenge to agents too.
    let is_walled = site.home.answer().and_then(|home| home.wall()).is_some_and(|wall| wall.is_challenge);
    let is_blocked = |access: &&Access<'_>| {
        access.at_edge == CrawlerVerdict::BlockedEdge || (is_walled && access.at_edge == CrawlerVerdict::Unverifiable)
    };
    let of_role = |role| access.iter().filter(move |access| access.crawler.role == role);
    let has_allowed_fetcher = of_role(CrawlerRole::User).any(|access| access.at_edge == CrawlerVerdict::Allowed);
    if !has_allowed_fetcher && !of_role(CrawlerRole::User).any(|access| is_blocked(&access)) {
        return Err(site.untestable(&of_role(CrawlerRole::User).collect::<Vec<_>>()));
    }
    let blocked: Vec<_> = of_role(CrawlerRole::User).chain(of_role(CrawlerRole::Search)).filter(is_blocked).collect();
    let message = format!(
        "blocked or challenged: {}",
        list(&blocked.iter().map(|access| access.crawler.token).collect::<Vec<_>>())
    );
    Ok(Observed::of(site.home.cite()).find(
        if has_allowed_fetcher { Medium } else { High },
        message,
        blocked.iter().map(|access| access.fetch.cite()),
    ))
}

fn discovery_agent_policy(site: &Site) -> Known<Observed> {
    let robots = match site.robots_rules() {
        Ok(Some(robots)) => robots,
        Ok(None) => {
            return Ok(Observed::of(site.robots_cites()).find(Low, "there is no robots.txt", site.robots_cites()));
        }
        Err(lack) => return Observed::blame(High, &lack),
    };
    let pages: Vec<_> = site
        .shop
        .products
        .iter()
        .map(|(url, _)| url)
        .chain(site.shop.products.is_empty().then_some(&site.scope.home))
        .collect();
    let agents: Vec<_> =
        CRAWLERS.iter().filter(|crawler| matches!(crawler.role, CrawlerRole::Search | CrawlerRole::User)).collect();
    let closed: Vec<_> = agents
        .iter()
        .filter_map(|agent| {
            Some((
                agent.token,
                pages.iter().find_map(|url| robots.robots().blocking_rule(&agent.tokens(), path_of(url)))?,
            ))
        })
        .collect();
    let message = format!(
        "robots.txt closes {} to {}",
        if site.shop.products.is_empty() { "home" } else { "product pages" },
        list(&closed.iter().map(|(token, _)| *token).collect::<Vec<_>>())
    );
    let names_none = !robots.robots().agents().any(|(token, _)| role_of(token).is_some());
    let observed = Observed::of(robots.cite_start()).find(
        if closed.len() == agents.len() { High } else { Medium },
        message,
        closed.iter().map(|(_, rule)| robots.cite_span(rule.span.clone())),
    );
    Ok(observed.find(Info, "robots.txt names no AI agent", names_none.then(|| robots.cite_start())))
}

fn discovery_llms_txt(site: &Site) -> Known<Observed> {
    let file = match &site.files.llms {
        Ok(file) => file,
        Err(lack) => return Observed::blame(Medium, lack),
    };
    let broken = site.files.llms_links.iter().filter(|fetch| matches!(fetch.breakage(), Ok(Some(_))));
    Ok(Observed::of(file.cite_start())
        .find(Low, "llms.txt has no title", file.outline().title.is_none().then(|| file.cite_start()))
        .find(Low, "llms.txt has no links", file.outline().links.is_empty().then(|| file.cite_start()))
        .find(Low, "a link in llms.txt is broken", broken.map(Fetch::cite)))
}

fn discovery_product_page(site: &Site) -> Known<Observed> {
    shop(site)?;
    let sampled = &site.shop.products;
    let gone = sampled
        .iter()
        .filter_map(|(_, product)| product.as_ref().err())
        .filter(|lack| lack.is_absent())
        .flat_map(|lack| lack.cites.clone());
    if site.shop.subject()?.is_none() {
        site.home()?;
        return Ok(Observed::default().find(
            High,
            if sampled.is_empty() { "no product page was found" } else { "no product page is served" },
            gone.chain(site.home.cite()),
        ));
    }
    let blank = site
        .shop
        .served()
        .filter(|product| product.page().text_len() < 200 && product.page().shelf().price.is_none())
        .map(|product| product.answer.cite());
    Ok(Observed::of(site.shop.served().map(|product| product.answer.cite()))
        .find(Medium, "a product page is not served", gone)
        .find(Medium, "a product page has no text without scripts", blank))
}

fn discovery_sitemap(site: &Site) -> Known<Observed> {
    let sitemaps = &site.files.sitemaps;
    let main = match &sitemaps.main {
        Ok(file) => file,
        Err(lack) => return Observed::blame(High, lack),
    };
    let is_product = |url: url::Url| {
        is_product_url(&url)
            || site.shop.served().any(|product| is_same_page(product.answer.url(), &site.scope.normalize(url.clone())))
    };
    let mut urls = sitemaps
        .files()
        .filter_map(|file| file.sitemap().ok())
        .filter(|sitemap| sitemap.kind != Kind::Index)
        .flat_map(|sitemap| &sitemap.urls);
    // Children that weren't read may have them.
    let lists_none = shop(site).is_ok()
        && !urls.any(|url| url.parse().is_ok_and(is_product))
        && all_known(&sitemaps.more).is_ok()
        && (!sitemaps.is_sampled || sitemaps.more.iter().any(Result::is_err));
    let is_unnamed = !sitemaps.is_named() && site.files.robots.optional().is_ok();
    Ok(Observed::of(main.cite())
        .find(Medium, "the sitemap lists no product", lists_none.then(|| main.cite_start()))
        .find(Low, "robots.txt doesn't name the sitemap", site.robots_cites().into_iter().filter(|_| is_unnamed)))
}

fn discovery_transport_security(site: &Site) -> Known<Observed> {
    let (secure, plain) = match site.https() {
        Ok(found) => found,
        Err(lack) => return Observed::blame(Critical, &lack),
    };
    let open = if let PlainHttp::Open(answer) = plain? { Some(answer.cite()) } else { None };
    Ok(Observed::of(secure.cite()).find(Medium, "plain HTTP doesn't redirect to HTTPS", open).find(
        Low,
        "home sends no Strict-Transport-Security",
        (!secure.headers().has("strict-transport-security")).then(|| secure.cite()),
    ))
}

fn discovery_ucp_profile(site: &Site) -> Known<Observed> {
    shop(site)?;
    let (file, profile) = match (&site.shop.ucp, site.shop.profile()) {
        (Ok(file), Some(profile)) => (file, profile),
        (file, _) => {
            return Observed::blame(Medium, file.as_ref().err().unwrap_or(&Lack::absent("there is no UCP profile")));
        }
    };
    let faults = profile.faults();
    let caching = file.headers().all("cache-control").collect::<Vec<_>>().join(",").to_ascii_lowercase();
    let rules: Vec<&str> = caching.split(',').map(str::trim).collect();
    let is_cached = rules.contains(&"public")
        && !rules.iter().any(|rule| ["private", "no-store", "no-cache"].contains(rule))
        && rules.iter().any(|rule| rule.strip_prefix("max-age=").and_then(|age| age.parse::<u64>().ok()) >= Some(60));
    let has_rules = profile.has_hosting_rules() && site.needs_server("headers").is_ok();
    let hosting = [
        (site.needs_deployment("HTTPS").is_ok() && file.url().scheme() != "https").then(|| file.cite()),
        file.redirect.as_ref().filter(|_| has_rules).map(|hop| hop.cite_header("location")),
        (has_rules && !is_cached).then(|| file.cite_header("cache-control")),
    ];
    Ok(Observed::of(file.cite_start())
        .find(
            Medium,
            format!("the profile falls short of its version: {}", list(&faults)),
            (!faults.is_empty()).then(|| file.cite_start()),
        )
        .find(
            Low,
            "the profile has no checkout capability",
            (!profile.offers("checkout")).then(|| file.cite_text("capabilities")),
        )
        .find(Low, "the profile has no signing keys", (!profile.has_keys()).then(|| file.cite_start()))
        .find(
            Low,
            "the profile must be served over HTTPS, with no redirect, and be publicly cacheable for 60 s",
            hosting.into_iter().flatten(),
        ))
}
