//! Whether robots.txt fits the rest of the site, and the key directory for signed bots.

use crate::checks::verdict::{Verdict, fail, of_file, partial, pass, pass_or_partial};
use crate::checks::{Check, Harm, OfSite};
use crate::formats::json::Loose;
use crate::formats::prose::count;
use crate::site::{Known, Need, Site, path_of};

pub(crate) const ROBOTS_COHERENT: Check<OfSite> = Check {
    id: "robots-coherent",
    title: "robots.txt leaves the discovery files open",
    rule: "robots.txt lets OAI-SearchBot fetch the site's sitemaps, and whichever of llms.txt, llms-full.txt, AGENTS.md and sitemap.md are served. It passes with no robots.txt, and fails with one that answers 5xx.",
    why: "A file that crawlers may not fetch helps none of them.",
    fix: "Narrow the rule in the evidence, or add an `Allow` line for the file.",
    severity: Harm::Error,
    judge: OfSite(robots_coherent),
};

fn robots_coherent(site: &Site) -> Known<Verdict> {
    let Some(file) = site.robots_rules()? else {
        let evidence = "there is no robots.txt to close anything";
        return pass(evidence, site.robots_cites());
    };
    let files = &site.files;
    let sought = [
        &files.sitemaps.main,
        &files.llms,
        &files.llms_full,
        &files.agents_md,
        &files.sitemap_md,
    ];
    let served = sought.into_iter().flatten().map(|file| file.url());
    let urls = files.sitemaps.named.iter().chain(served);
    for path in urls.filter(|url| site.scope.contains(url)).map(path_of) {
        if let Some(rule) = file.robots().blocking_rule(&["OAI-SearchBot"], path) {
            let evidence = format!("robots.txt closes {path} to OAI-SearchBot");
            return fail(evidence, file.cite_span(rule.span.clone()));
        }
    }
    let evidence = "robots.txt leaves the sitemaps and discovery files open to OAI-SearchBot";
    pass(evidence, file.cite_start())
}

pub(crate) const CRAWL_BUDGET: Check<OfSite> = Check {
    id: "crawl-budget",
    title: "Crawlers are kept off machine paths",
    rule: "Some group in robots.txt disallows /api or /cdn-cgi, or a path under them. Otherwise partial.",
    why: "Requests spent on endpoints are not spent on pages.",
    fix: "Add `Disallow: /cdn-cgi/`. Disallow /api/ only if the site has an API: that word in robots.txt makes the 27 interface checks apply.",
    severity: Harm::Error,
    judge: OfSite(crawl_budget),
};

fn crawl_budget(site: &Site) -> Known<Verdict> {
    let is_machine_path = |pattern: &str| {
        let rest = (pattern.strip_prefix("/api")).or(pattern.strip_prefix("/cdn-cgi"));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '*', '$']))
    };
    if let Some(file) = site.files.robots.optional()? {
        let mut rules = file.robots().groups.iter().flat_map(|group| &group.rules);
        if let Some(rule) = rules.find(|rule| !rule.allow && is_machine_path(&rule.pattern)) {
            let evidence = format!("robots.txt disallows {}", rule.pattern);
            return pass(evidence, file.cite_span(rule.span.clone()));
        }
    }
    partial("no rule disallows /api/ or /cdn-cgi/", site.robots_cites())
}

pub(crate) const WEB_BOT_AUTH: Check<OfSite> = Check {
    id: "web-bot-auth",
    title: "There is a Web Bot Auth key directory",
    rule: "/.well-known/http-message-signatures-directory is a JWK Set with a key. Partial when the set has none.",
    why: "Other sites verify your own bots' signed requests against it.",
    fix: "If you run a bot, publish its public keys there as a JWK Set.",
    severity: Harm::Error,
    judge: OfSite(web_bot_auth),
};

fn web_bot_auth(site: &Site) -> Known<Verdict> {
    let file = site.files.bot_keys.need()?;
    let listed = file.value()["keys"].list();
    let keys = listed.iter().filter(|key| key["kty"].is_string()).count();
    let evidence = format!("has {}", count(keys, "key"));
    of_file(file, pass_or_partial(keys > 0), evidence)
}
