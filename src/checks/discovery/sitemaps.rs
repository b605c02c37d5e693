//! The sitemap, in XML and in Markdown.

use crate::checks::verdict::{Verdict, of_file, partial, pass, pass_or_partial};
use crate::checks::{Check, Harm, OfSite};
use crate::formats::prose::count;
use crate::formats::sitemap::Kind;
use crate::report::State;
use crate::site::{Known, Need, Site, all_known};

pub(crate) const SITEMAP: Check<OfSite> = Check {
    id: "sitemap",
    title: "There is a sitemap",
    rule: "robots.txt names a sitemap that is served, as XML, RSS, Atom or text, gzipped or not. Partial when one is found only at a usual path, or by home's `rel=sitemap`.",
    why: "It lists the pages that links don't reach.",
    fix: "Serve /sitemap.xml, and add a `Sitemap:` line with its full URL to robots.txt.",
    severity: Harm::Error,
    judge: OfSite(sitemap),
};

fn sitemap(site: &Site) -> Known<Verdict> {
    let sitemaps = &site.files.sitemaps;
    let file = sitemaps.main.need()?;
    if sitemaps.is_named() {
        return of_file(file, State::Pass, "is served, and robots.txt names it");
    }
    site.files.robots.optional()?;
    partial(
        format!("{} is served, but robots.txt doesn't name it", file.path()),
        file.cite_start().into_iter().chain(site.robots_cites()),
    )
}

pub(crate) const SITEMAP_LASTMOD: Check<OfSite> = Check {
    id: "sitemap-lastmod",
    title: "The sitemap has dates",
    rule: "An entry of the sitemap has lastmod, or for an index, an entry of its first child has. Partial when none has.",
    why: "Crawlers fetch again only what they know has changed.",
    fix: "Give each entry a lastmod with the date of its last real change.",
    severity: Harm::Warning,
    judge: OfSite(sitemap_lastmod),
};

fn sitemap_lastmod(site: &Site) -> Known<Verdict> {
    let sitemaps = &site.files.sitemaps;
    let main = sitemaps.main.need()?;
    let child = sitemaps.more.first().filter(|_| {
        main.sitemap()
            .is_ok_and(|sitemap| sitemap.kind == Kind::Index)
    });
    if let Some((file, span)) = std::iter::once(main)
        .chain(child.into_iter().flatten())
        .find_map(|file| Some((file, file.sitemap().ok()?.lastmod.clone()?)))
    {
        return pass(format!("{} has lastmod", file.path()), file.cite_span(span));
    }
    all_known(child)?;
    partial(format!("{} has no lastmod", main.path()), main.cite_start())
}

pub(crate) const SITEMAP_SEGMENTED: Check<OfSite> = Check {
    id: "sitemap-segmented",
    title: "The sitemap is split by section",
    rule: "It is an index, or robots.txt names several. Partial with a single sitemap.",
    why: "An agent that wants one section need not read the URLs of all the others.",
    fix: "Serve a sitemap index, with one child for each kind of page.",
    severity: Harm::Warning,
    judge: OfSite(sitemap_segmented),
};

fn sitemap_segmented(site: &Site) -> Known<Verdict> {
    let sitemaps = &site.files.sitemaps;
    let file = sitemaps.main.need()?;
    if file
        .sitemap()
        .is_ok_and(|sitemap| sitemap.kind == Kind::Index)
    {
        pass(format!("{} is an index", file.path()), file.cite_start())
    } else if sitemaps.named.len() > 1 {
        pass(
            format!("robots.txt names {} sitemaps", sitemaps.named.len()),
            site.robots_cites(),
        )
    } else {
        partial(
            format!("{} is a single sitemap", file.path()),
            file.cite_start(),
        )
    }
}

pub(crate) const SITEMAP_MD: Check<OfSite> = Check {
    id: "sitemap-md",
    title: "There is a sitemap in Markdown",
    rule: "sitemap.md is served, with two Markdown links. Partial with fewer.",
    why: "Titles and sections tell a model more than bare URLs do.",
    fix: "Serve /sitemap.md, with a link to each page under headings.",
    severity: Harm::Error,
    judge: OfSite(sitemap_md),
};

fn sitemap_md(site: &Site) -> Known<Verdict> {
    let file = site.files.sitemap_md.need()?;
    let links = file.outline().links.len();
    of_file(
        file,
        pass_or_partial(links >= 2),
        format!("has {}", count(links, "link")),
    )
}
