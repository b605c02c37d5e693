//! Whether the pages, the sitemap and llms.txt lead to pages that are there.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use url::Url;

use super::without_subject;
use crate::cassette::Environment;
use crate::checks::access::page::indexable;
use crate::checks::verdict::{Verdict, fail, not_applicable, partial, pass};
use crate::checks::{Check, Harm, Item, OfLists, OfVisit, PageView};
use crate::formats::Span;
use crate::formats::host::is_loopback;
use crate::formats::prose::count;
use crate::report::State;
use crate::site::extract::page::Link;
use crate::site::reading::Haystack;
use crate::site::{
    Answer, Cite, CrawledPage, Known, Listings, Need, PageId, Parsed, Place, SiteContext, path_of,
};

/// Finding a place takes a search of its file.
const MAX_PLACED: usize = 100;
/// The kind of a link to a twin that is not there, though its page is. Generators add `.md` to every link of a twin.
pub(crate) const TO_MISSING_TWIN: &str = "link to a missing twin";

pub(crate) const CANONICAL: Check<OfVisit> = Check {
    id: "page.canonical",
    title: "The page's canonical address is sound",
    rule: "Its canonical link, by tag or header, is on the site, is not recorded as broken, and is not home's unless the page is home or a copy of it. A second one agrees with it. Partial when it names none, or only in its body. In a diff it also fails when it newly names a page with other content.",
    why: "Agents cite the canonical address, and indexes drop a page whose canonical is another page's.",
    fix: "Build the canonical link from the site's public address and the page's own path.",
    severity: Harm::Error,
    judge: OfVisit(canonical),
};

fn canonical(page: &CrawledPage<'_>) -> Known<Verdict> {
    let answer = page.answer()?;
    let scope = &page.site.scope;
    let Some((url, cite)) = canonicals(page, answer).next() else {
        return partial(
            format!("{} names no canonical address", answer.path()),
            answer.cite(),
        );
    };
    let names = format!("the canonical address of {} is {url}", answer.path());
    if let Some((other, second)) = canonicals(page, answer).find(|(other, _)| *other != url) {
        return fail(
            format!("{names}, and a second one is {other}"),
            [second, cite],
        );
    }
    if !scope.contains(&url) {
        return fail(format!("{names}, on another site"), cite);
    }
    // Home may also be reached with a query that only filters it.
    let is_home = |url: &Url| scope.is_home(&scope.url_of(PageId::of_any_variant(url).as_str()));
    let is_copy_of_home =
        || Haystack::new(page.site.home_text.to_string()).has_most_of(&answer.reading().squashed());
    if scope.is_home(&url)
        && !is_home(answer.url())
        && !(answer.reading().content().next().is_some() && is_copy_of_home())
    {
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

/// Those that crawlers obey: in its head or its headers, and not in its body.
fn canonicals(page: &CrawledPage<'_>, answer: &Answer) -> impl Iterator<Item = (Url, Cite)> {
    let in_body = answer
        .page()
        .related("canonical")
        .filter(|link| link.is_inside("body"));
    let in_body = Vec::from_iter(in_body.map(|link| link.span()));
    let is_obeyed = move |(_, cite): &(Url, Cite)| !matches!(cite, Cite::Answer(_, Place::Body(span)) if in_body.contains(span));
    let all = answer
        .related("canonical", None)
        .into_iter()
        .filter(is_obeyed);
    all.map(|(url, cite)| (page.site.scope.normalize(url), cite))
}

pub(crate) const LINKS: Check<OfVisit> = Check {
    id: "page.links",
    title: "The page's links work",
    rule: "Neither it nor its twin links to a page, file or translation on the site's host that was recorded as broken: 404, 410, a lasting 5xx, a loop or a soft 404. Nor does either link to localhost, unless the link's text shows that address. In a folder that is published under a path, a link to one of its pages without that path is broken too. A redirect to another site or to sign-in is not broken. In a diff, a twin's link to the missing twin of a page that is served only warns.",
    why: "A dead link ends an agent's walk through the site.",
    fix: "Mend or remove each dead link, or redirect its target.",
    severity: Harm::Error,
    judge: OfVisit(links),
};

fn links(page: &CrawledPage<'_>) -> Known<Verdict> {
    let answer = page.answer()?;
    let html = answer.page();
    let mut broken = BTreeMap::new();
    let mut note = |url: &Url, at: Cite, why| {
        broken
            .entry(path_of(url).to_owned())
            .or_insert_with_key(|name| Item::because(&**name, at, why));
    };
    for link in html.links() {
        if let Some(why) = page.site.breakage_of(link) {
            note(&link.url, answer.cite_node(link.node(html)), why);
        }
    }
    for (url, cite) in answer.translations() {
        if let Some(why) = page.site.breakage(&url) {
            note(&url, cite, why);
        }
    }
    // A tutorial may well send its reader to their own machine, and then says so.
    let local = html
        .links()
        .iter()
        .filter(|link| is_loopback(&link.url) && !page.site.scope.contains(&link.url));
    for link in local.filter(|link| {
        !link
            .url
            .host_str()
            .is_some_and(|host| link.name(html).contains(host))
    }) {
        let item = on_the_builders_machine(link.url.as_str(), answer.cite_node(link.node(html)));
        broken.insert(link.url.to_string(), item);
    }
    for (link, meant) in without_base_path(page.site, html.links()) {
        let path = path_of(&link.url);
        let message = format!(
            "{path} leaves out the site's base path: the page is {}",
            path_of(&meant)
        );
        let item = Item::new(path, answer.cite_node(link.node(html)), message);
        broken.entry(path.to_owned()).or_insert(item);
    }
    if let Ok(twin) = &page.twin {
        for item in broken_in_twin(page.site, answer, twin) {
            broken.entry(item.name.to_string()).or_insert(item);
        }
    }
    let items: Vec<Item> = broken.into_values().collect();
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

/// The links that only forgot the path that a folder is published under, each with the page that it means. A server is
/// asked instead, but a folder can't tell what its host has outside that path.
fn without_base_path<'a>(site: &SiteContext, links: &'a [Link]) -> Vec<(&'a Link, Url)> {
    let folders = site.scope.own_folders();
    let Some(base) = folders
        .first()
        .filter(|_| site.environment == Environment::Folder)
    else {
        return Vec::new();
    };
    let meant = |link: &'a Link| {
        let path = link.url.path();
        let is_outside = !path.starts_with(base.path().trim_end_matches('/'))
            && !["/", "/index.html"].contains(&path);
        let meant = (is_outside && site.scope.contains(&link.url))
            .then(|| site.scope.at(&format!("{}{}", base.path(), &path[1..])))?;
        let is_served =
            site.recorded.contains(&site.scope.page_id(&meant)) && site.breakage(&meant).is_none();
        is_served.then_some((link, meant))
    };
    links.iter().filter_map(meant).collect()
}

/// A twin's broken links, but for those that only repeat one of the page's own.
fn broken_in_twin(site: &SiteContext, page: &Answer, twin: &Answer) -> Vec<Item> {
    let linked_by_page = LazyCell::new(|| {
        let links = page.page().links().iter();
        let own = links.filter(|link| site.scope.contains(&link.url));
        HashSet::<PageId>::from_iter(own.map(|link| site.scope.page_id(&link.url)))
    });
    let item = |(url, span): (Url, Span)| {
        if is_loopback(&url) && !site.scope.contains(&url) {
            // The page has the link too if an author wrote it.
            let is_written = page.text().contains(url.host_str()?);
            return (!is_written)
                .then(|| on_the_builders_machine(url.as_str(), twin.cite_span(span)));
        }
        let why = site.breakage(&url)?;
        let pages = Vec::from_iter(page_of_twin(&url).iter().flat_map(PageId::spellings));
        let is_broken = |id: &PageId| site.breakages.contains_key(id);
        if pages
            .iter()
            .any(|id| is_broken(id) && linked_by_page.contains(id))
        {
            return None;
        }
        let has_page = pages
            .iter()
            .any(|id| site.recorded.contains(id) && !is_broken(id));
        Some(Item {
            kind: if has_page { TO_MISSING_TWIN } else { "" },
            ..Item::because(path_of(&url), twin.cite_span(span), why)
        })
    };
    twin.markdown_links().filter_map(item).collect()
}

/// The page whose twin would stand at this URL, in one of its spellings.
fn page_of_twin(url: &Url) -> Option<PageId> {
    let endings = [
        "index.html.md",
        "index.llms.md",
        "index.md",
        ".llms.md",
        ".md",
    ];
    let path = endings
        .iter()
        .find_map(|ending| url.path().strip_suffix(ending))?;
    let mut page = url.clone();
    page.set_path(path);
    Some(PageId::of(&page))
}

fn on_the_builders_machine(url: &str, at: Cite) -> Item {
    Item::new(
        url,
        at,
        format!("{url} is on the machine that built the site"),
    )
}

pub(crate) const LISTED: Check<OfVisit> = Check {
    id: "page.listed",
    title: "A sitemap lists the page",
    rule: "It is in one of the sitemaps, by an absolute URL, with or without its last slash or .html, and that sitemap has at most 50,000 URLs. Not applicable with no sitemap, or when the page is noindex or its canonical is another page.",
    why: "Crawlers take the sitemap for the list of what is worth reading.",
    fix: "Have the sitemap list every page of this template.",
    severity: Harm::ErrorIfHad,
    judge: OfVisit(listed),
};

fn listed(page: &CrawledPage<'_>) -> Known<Verdict> {
    let answer = page.answer()?;
    let scope = &page.site.scope;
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
    if let Some((url, cite)) = canonicals(page, answer).next().filter(is_elsewhere) {
        return not_applicable(
            format!("the canonical address of {} is {url}", answer.path()),
            cite,
        );
    }
    if let Some(entry) = own.iter().find_map(|id| sitemaps.entries.get(id)) {
        let file = &sitemaps.files[entry.file];
        if let Some(flaw) = entry.flaw {
            return fail(
                format!(
                    "{} lists {}, but {flaw}",
                    path_of(&file.key.url),
                    answer.path()
                ),
                Cite::new(file, Place::Whole),
            );
        }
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
    rule: "None of the site's URLs that llms.txt and its nested indexes name, as a link or bare, is broken or empty, and none of its links is to localhost. Not applicable with no llms.txt.",
    why: "An agent that starts at llms.txt reads only what it links to.",
    fix: "Generate llms.txt from the same list as the pages.",
    severity: Harm::Error,
    judge: OfLists(|site, parsed| none_is_broken(site, parsed, &site.llms, "llms.txt")),
};

pub(crate) const SITEMAP_URLS: Check<OfLists> = Check {
    id: "site.sitemap-urls",
    title: "The sitemap's URLs work",
    rule: "None of the site's URLs that the sitemaps name, and that were recorded, is broken. Not applicable with no sitemap.",
    why: "Crawlers trust a sitemap less for each URL in it that is gone.",
    fix: "Generate the sitemap from the same list as the pages.",
    severity: Harm::Error,
    judge: OfLists(|site, parsed| none_is_broken(site, parsed, &site.sitemaps, "the sitemap")),
};

fn none_is_broken(
    site: &SiteContext,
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
            items.push(Item::because(id.as_str(), at, why));
        }
    }
    for (file, url) in &listings.local {
        let at = parsed
            .answer(&listings.files[*file])
            .filter(|_| items.len() < MAX_PLACED);
        let at = at.map_or_else(
            || Cite::new(&listings.files[*file], Place::Whole),
            |file| file.cite_text(url),
        );
        items.push(on_the_builders_machine(url, at));
    }
    let of_all = format!("of {} in {name}", count(recorded.len(), "recorded URL"));
    let Some(first) = items.first() else {
        let file = Cite::new(&listings.files[0], Place::Whole);
        return pass(format!("{of_all}, none is broken"), file);
    };
    let evidence = format!("{of_all}, {} broken: {}", items.len(), first.why.message);
    Ok(Verdict::of_items(State::Fail, evidence, items))
}
