//! The files that lead a shopping agent to the products.

use super::products::shop;
use crate::checks::verdict::Verdict;
use crate::checks::{Check, Harm, OfSite};
use crate::formats::prose::list;
use crate::formats::sitemap::Kind;
use crate::report::Severity::{High, Low, Medium};
use crate::site::{
    Answer, Fetch, Known, Need, Site, Unavailable, all_known, is_product_url, is_same_page,
};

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
    let links = site.files.llms_links.iter();
    let broken = links.filter(|fetch| matches!(fetch.breakage(), Ok(Some(_))));
    let untitled = file.outline().title.is_none().then(|| file.cite_start());
    let unlinked = file.outline().links.is_empty().then(|| file.cite_start());
    Ok(Verdict::citing(file.cite_start())
        .finding(Low, "llms.txt has no title", untitled)
        .finding(Low, "llms.txt has no links", unlinked)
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
    let productless = lists_none.then(|| main.cite_start());
    let unnamed = site.robots_cites().into_iter().filter(|_| is_unnamed);
    Ok(Verdict::citing(main.cite())
        .finding(Medium, "the sitemap lists no product", productless)
        .finding(Low, "robots.txt doesn't name the sitemap", unnamed))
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
    let file = match &site.shop.ucp {
        Ok(file) => file,
        Err(unavailable) => return Verdict::blame(Medium, unavailable),
    };
    let Some(profile) = site.shop.profile() else {
        return Verdict::blame(Medium, &Unavailable::absent("there is no UCP profile"));
    };
    let faults = profile.faults(&|url| site.is_provisional(url));
    let short = format!("the profile falls short of its version: {}", list(&faults));
    let no_checkout = (!profile.offers("checkout")).then(|| file.cite_text("capabilities"));
    let no_keys = (!profile.has_keys()).then(|| file.cite_start());
    let is_plain = site.needs_deployment("HTTPS").is_ok() && file.url().scheme() != "https";
    let mut badly_hosted = Vec::from_iter(is_plain.then(|| file.cite()));
    if profile.has_hosting_rules() && site.needs_server("headers").is_ok() {
        badly_hosted.extend(file.redirect.iter().map(|hop| hop.cite_header("location")));
        badly_hosted.extend((!is_cacheable(file)).then(|| file.cite_header("cache-control")));
    }
    let hosting = "the profile must be served over HTTPS, with no redirect, and be publicly cacheable for 60 s";
    Ok(Verdict::citing(file.cite_start())
        .finding(Medium, short, faults.first().map(|_| file.cite_start()))
        .finding(Low, "the profile has no checkout capability", no_checkout)
        .finding(Low, "the profile has no signing keys", no_keys)
        .finding(Low, hosting, badly_hosted))
}

/// Whether any cache may keep it for a minute.
fn is_cacheable(answer: &Answer) -> bool {
    let rules = (answer.headers().all("cache-control")).flat_map(|line| line.split(','));
    let rules = Vec::from_iter(rules.map(|rule| rule.trim().to_ascii_lowercase()));
    let has = |name: &str| rules.iter().any(|rule| rule == name);
    let age = |rule: &String| rule.strip_prefix("max-age=")?.parse::<u64>().ok();
    has("public")
        && !["private", "no-store", "no-cache"].into_iter().any(has)
        && rules.iter().any(|rule| age(rule) >= Some(60))
}
