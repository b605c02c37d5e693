//! The files that lead a shopping agent to the products.

use super::products::shop;
use crate::checks::verdict::Verdict;
use crate::checks::{Check, Harm, OfSite};
use crate::formats::prose::list;
use crate::formats::sitemap::Kind;
use crate::report::Severity::{High, Low, Medium};
use crate::site::{Fetch, Known, Need, Site, Unavailable, all_known, is_product_url, is_same_page};

pub(crate) const DISCOVERY_LLMS_TXT: Check<OfSite> = Check {
    id: "discovery.llms_txt",
    title: "There is a usable llms.txt",
    rule: "Medium: it is not served. Low, each: no title, no links, a broken link among its first three to the site.",
    why: "It gives an agent the shop's layout in one request.",
    fix: "Serve /llms.txt with a title, and links that work.",
    severity: Harm::Error,
    judge: OfSite(discovery_llms_txt),
};

fn discovery_llms_txt(site: &Site) -> Known<Verdict> {
    let file = match &site.files.llms {
        Ok(file) => file,
        Err(unavailable) => return Verdict::blame(Medium, unavailable),
    };
    let broken = site
        .files
        .llms_links
        .iter()
        .filter(|fetch| matches!(fetch.breakage(), Ok(Some(_))));
    Ok(Verdict::citing(file.cite_start())
        .finding(
            Low,
            "llms.txt has no title",
            file.outline().title.is_none().then(|| file.cite_start()),
        )
        .finding(
            Low,
            "llms.txt has no links",
            file.outline().links.is_empty().then(|| file.cite_start()),
        )
        .finding(Low, "a link in llms.txt is broken", broken.map(Fetch::cite)))
}

pub(crate) const DISCOVERY_SITEMAP: Check<OfSite> = Check {
    id: "discovery.sitemap",
    title: "A sitemap lists the products",
    rule: "High: there is no readable sitemap. Medium: the site is a shop, and the sitemap lists no product page. Low: robots.txt doesn't name it. An index is not faulted for children that were not read.",
    why: "It is the only complete list of products that needs no crawling.",
    fix: "List every product page in the sitemap, and name the sitemap in robots.txt.",
    severity: Harm::Error,
    judge: OfSite(discovery_sitemap),
};

fn discovery_sitemap(site: &Site) -> Known<Verdict> {
    let sitemaps = &site.files.sitemaps;
    let main = match &sitemaps.main {
        Ok(file) => file,
        Err(unavailable) => return Verdict::blame(High, unavailable),
    };
    let is_product = |url: url::Url| {
        is_product_url(&url)
            || site.shop.served().any(|product| {
                is_same_page(product.answer.url(), &site.scope.normalize(url.clone()))
            })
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
    Ok(Verdict::citing(main.cite())
        .finding(
            Medium,
            "the sitemap lists no product",
            lists_none.then(|| main.cite_start()),
        )
        .finding(
            Low,
            "robots.txt doesn't name the sitemap",
            site.robots_cites().into_iter().filter(|_| is_unnamed),
        ))
}

pub(crate) const DISCOVERY_UCP_PROFILE: Check<OfSite> = Check {
    id: "discovery.ucp_profile",
    title: "There is a valid UCP business profile",
    rule: "Medium: it is not served, or breaks a rule of `ucp-profile`. Low, each: no checkout capability, no signing keys, a hosting rule broken. It must be served over HTTPS, and from version 2026-04-08 on with no redirect, and as publicly cacheable for at least 60 s.",
    why: "It is how an agent checks out without your pages.",
    fix: "Serve /.well-known/ucp with a checkout capability and keys, with no redirect and `Cache-Control: public, max-age=3600`.",
    severity: Harm::Error,
    judge: OfSite(discovery_ucp_profile),
};

fn discovery_ucp_profile(site: &Site) -> Known<Verdict> {
    shop(site)?;
    let (file, profile) = match (&site.shop.ucp, site.shop.profile()) {
        (Ok(file), Some(profile)) => (file, profile),
        (file, _) => {
            return Verdict::blame(
                Medium,
                file.as_ref()
                    .err()
                    .unwrap_or(&Unavailable::absent("there is no UCP profile")),
            );
        }
    };
    let faults = profile.faults(&|url| site.is_provisional(url));
    let caching = file
        .headers()
        .all("cache-control")
        .collect::<Vec<_>>()
        .join(",")
        .to_ascii_lowercase();
    let rules: Vec<&str> = caching.split(',').map(str::trim).collect();
    let is_cached = rules.contains(&"public")
        && !rules
            .iter()
            .any(|rule| ["private", "no-store", "no-cache"].contains(rule))
        && rules.iter().any(|rule| {
            rule.strip_prefix("max-age=")
                .and_then(|age| age.parse::<u64>().ok())
                >= Some(60)
        });
    let has_rules = profile.has_hosting_rules() && site.needs_server("headers").is_ok();
    let hosting = [
        (site.needs_deployment("HTTPS").is_ok() && file.url().scheme() != "https")
            .then(|| file.cite()),
        file.redirect
            .as_ref()
            .filter(|_| has_rules)
            .map(|hop| hop.cite_header("location")),
        (has_rules && !is_cached).then(|| file.cite_header("cache-control")),
    ];
    Ok(Verdict::citing(file.cite_start())
        .finding(
            Medium,
            format!("the profile falls short of its version: {}", list(&faults)),
            (!faults.is_empty()).then(|| file.cite_start()),
        )
        .finding(
            Low,
            "the profile has no checkout capability",
            (!profile.offers("checkout")).then(|| file.cite_text("capabilities")),
        )
        .finding(Low, "the profile has no signing keys", (!profile.has_keys()).then(|| file.cite_start()))
        .finding(
            Low,
            "the profile must be served over HTTPS, with no redirect, and be publicly cacheable for 60 s",
            hosting.into_iter().flatten(),
        ))
}
