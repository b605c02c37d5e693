//! Whether the pages, the sitemap and llms.txt lead to pages that are there.

use std::collections::BTreeMap;
use std::sync::Arc;

use url::Url;

use super::without_subject;
use crate::checks::access::page::indexable;
use crate::checks::verdict::{Verdict, fail, not_applicable, partial, pass};
use crate::checks::{Check, Item, OfLists, OfVisit, PageView};
use crate::formats::prose::count;
use crate::report::State;
use crate::site::extract::page::Link;
use crate::site::{
    Answer, Cite, CrawledPage, Known, Listings, Need, PageId, Parsed, Place, SiteOutline,
    Unavailable, path_of,
};

pub(crate) const CANONICAL: Check<OfVisit> = Check {
    id: "page.canonical",
    title: "The page's canonical address is sound",
    rule: "Its canonical link, by tag or header, is on the site, is not recorded as broken, and is not home's unless the page is home. Partial when it names none.",
    why: "Agents cite the canonical address, and indexes drop a page whose canonical is another page's.",
    fix: "Build the canonical link from the site's public address and the page's own path.",
    judge: OfVisit(canonical),
};

fn canonical(page: &CrawledPage<'_>) -> Known<Verdict> {
    let (answer, scope) = (page.answer()?, &page.site.scope);
    let Some((url, cite)) = canonical_of(page, answer) else {
        return partial(
            format!("{} names no canonical address", answer.path()),
            answer.cite(),
        );
    };
    let names = format!("the canonical address of {} is {url}", answer.path());
    if !scope.contains(&url) {
        return fail(format!("{names}, on another site"), cite);
    }
    // Home may also be reached with a query that only filters it.
    let is_home = |url: &Url| scope.is_home(&scope.url_of(PageId::of_any_variant(url).as_str()));
    if scope.is_home(&url) && !is_home(answer.url()) {
        return fail(format!("{names}, which is home"), cite);
    }
    match page.site.breakage(&url) {
        Some(broken) => fail(
            format!("{names}, and {}", broken.message),
            cite.into_iter().chain(broken.cites.clone()),
        ),
        None => pass(names, cite),
    }
}

fn canonical_of(page: &CrawledPage<'_>, answer: &Answer) -> Option<(Url, Cite)> {
    let (url, cite) = answer.related("canonical", None).into_iter().next()?;
    Some((page.site.scope.normalize(url), cite))
}

pub(crate) const LINKS: Check<OfVisit> = Check {
    id: "page.links",
    title: "The page's links work",
    rule: "It links to no page of the site that was recorded as broken: 404, 410, a lasting 5xx, a loop or a soft 404. A redirect to another site or to sign-in is not broken.",
    why: "A dead link ends an agent's walk through the site.",
    fix: "Mend or remove the link in the evidence, or redirect its target.",
    judge: OfVisit(links),
};

fn links(page: &CrawledPage<'_>) -> Known<Verdict> {
    let answer = page.answer()?;
    let html = answer.page();
    let mut broken = BTreeMap::new();
    for link in html.links() {
        if let Some(breakage) = page.site.breakage(&link.url) {
            broken.entry(path_of(&link.url)).or_insert((link, breakage));
        }
    }
    let item = |(path, (link, why)): (&str, (&Link, &Arc<Unavailable>))| Item {
        name: path.into(),
        at: answer.cite_node(link.node(html)),
        why: Arc::clone(why),
    };
    let items: Vec<Item> = broken.into_iter().map(item).collect();
    let Some(first) = items.first() else {
        return pass(
            format!("{} links to no page that is broken", answer.path()),
            answer.cite(),
        );
    };
    let links = count(items.len(), "broken link");
    let evidence = format!("{} has {links}: {}", answer.path(), first.why.message);
    Ok(Verdict::of_items(State::Fail, evidence, items))
}

pub(crate) const LISTED: Check<OfVisit> = Check {
    id: "page.listed",
    title: "A sitemap lists the page",
    rule: "It is in one of the sitemaps, with or without its last slash or .html. Not applicable with no sitemap, or when the page is noindex or its canonical is another page.",
    why: "Crawlers take the sitemap for the list of what is worth reading.",
    fix: "Have the sitemap list every page of this template.",
    judge: OfVisit(listed),
};

fn listed(page: &CrawledPage<'_>) -> Known<Verdict> {
    let (answer, scope) = (page.answer()?, &page.site.scope);
    let sitemaps = match page.site.sitemaps.need() {
        Ok(sitemaps) => sitemaps,
        Err(unavailable) => return without_subject(unavailable),
    };
    let indexing = indexable(&PageView { answer, scope })?;
    if indexing.state == State::Fail {
        return not_applicable(indexing.evidence, indexing.cites);
    }
    let own = Vec::from_iter(PageId::of(answer.url()).spellings());
    let is_elsewhere =
        |(url, _): &(Url, Cite)| !scope.contains(url) || !own.contains(&PageId::of(url));
    if let Some((url, cite)) = canonical_of(page, answer).filter(is_elsewhere) {
        return not_applicable(
            format!("the canonical address of {} is {url}", answer.path()),
            cite,
        );
    }
    if let Some(entry) = own.iter().find_map(|id| sitemaps.entries.get(id)) {
        let file = &sitemaps.files[entry.file];
        return pass(
            format!("{} lists {}", path_of(&file.key.url), answer.path()),
            Cite::new(file, Place::Whole),
        );
    }
    if let Some(unread) = &sitemaps.unread {
        return Err(unread.clone());
    }
    let files = sitemaps
        .files
        .iter()
        .map(|file| Cite::new(file, Place::Whole));
    fail(format!("no sitemap lists {}", answer.path()), files)
}

pub(crate) const LLMS_LINKS: Check<OfLists> = Check {
    id: "site.llms-links",
    title: "The links in llms.txt work",
    rule: "None of the site's URLs that llms.txt names, and that were recorded, is broken. Not applicable with no llms.txt.",
    why: "An agent that starts at llms.txt reads only what it links to.",
    fix: "Generate llms.txt from the same list as the pages.",
    judge: OfLists(|site, parsed| none_is_broken(site, parsed, &site.llms, "llms.txt")),
};

pub(crate) const SITEMAP_URLS: Check<OfLists> = Check {
    id: "site.sitemap-urls",
    title: "The sitemap's URLs work",
    rule: "None of the site's URLs that the sitemaps name, and that were recorded, is broken. Not applicable with no sitemap.",
    why: "Crawlers trust a sitemap less for each URL in it that is gone.",
    fix: "Generate the sitemap from the same list as the pages.",
    judge: OfLists(|site, parsed| none_is_broken(site, parsed, &site.sitemaps, "the sitemap")),
};

fn none_is_broken(
    site: &SiteOutline,
    parsed: &Parsed,
    listings: &Known<Arc<Listings>>,
    name: &str,
) -> Known<Verdict> {
    let listings = match listings {
        Ok(listings) => listings,
        Err(unavailable) => return without_subject(unavailable.clone()),
    };
    let recorded = (listings.entries.iter()).filter(|(id, _)| site.recorded.contains(id));
    let recorded: BTreeMap<_, _> = recorded.collect();
    let mut items = Vec::new();
    for (index, file) in listings.files.iter().enumerate() {
        let broken: Vec<_> = (recorded.iter())
            .filter(|(_, entry)| entry.file == index)
            .filter_map(|(id, entry)| Some((id, entry, site.breakages.get(id)?)))
            .collect();
        let Some(file) = parsed.answer(file).filter(|_| !broken.is_empty()) else {
            continue;
        };
        let urls: Vec<&str> = broken.iter().map(|(_, entry, _)| &*entry.spelled).collect();
        for ((id, _, why), at) in broken.iter().zip(file.cite_urls(&urls)) {
            items.push(Item {
                name: id.as_str().into(),
                at,
                why: Arc::clone(why),
            });
        }
    }
    let of_all = format!("of {} in {name}", count(recorded.len(), "recorded URL"));
    let Some(first) = items.first() else {
        let file = Cite::new(&listings.files[0], Place::Whole);
        return pass(format!("{of_all}, none is broken"), file);
    };
    let evidence = format!("{of_all}, {} broken: {}", items.len(), first.why.message);
    Ok(Verdict::of_items(State::Fail, evidence, items))
}
