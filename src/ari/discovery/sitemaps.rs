//! The sitemap, in XML and in Markdown.

use crate::ari::check::{Check, Verdict, count, grade, of_file, partial, pass};
use crate::formats::sitemap::Kind;
use crate::report::State;
use crate::report::Tier::{Essential, Optional, Recommended};
use crate::site::{Known, Need, Site, all_known};

pub(super) const CHECKS: &[Check] = &[
    Check {
        id: "sitemap",
        weight: 4,
        tier: Essential,
        title: "There is a sitemap",
        rule: "robots.txt names a sitemap that is served, as XML, gzip or text. Partial when one is served at a usual path but not named.",
        why: "It lists the pages that links don't reach.",
        fix: "Serve /sitemap.xml, and add a `Sitemap:` line with its full URL to robots.txt.",
        judge: sitemap,
    },
    Check {
        id: "sitemap-lastmod",
        weight: 2,
        tier: Recommended,
        title: "The sitemap has dates",
        rule: "It, or its first child, has lastmod. Partial without.",
        why: "Crawlers fetch again only what they know has changed.",
        fix: "Give each entry a lastmod with the date of its last real change.",
        judge: sitemap_lastmod,
    },
    Check {
        id: "sitemap-segmented",
        weight: 1,
        tier: Recommended,
        title: "The sitemap is split by section",
        rule: "It is an index, or robots.txt names several. Partial with a single sitemap.",
        why: "An agent that wants products need not read the blog's URLs.",
        fix: "Serve a sitemap index, with one child for each kind of page.",
        judge: sitemap_segmented,
    },
    Check {
        id: "sitemap-md",
        weight: 1,
        tier: Optional,
        title: "There is a sitemap in Markdown",
        rule: "/sitemap.md is served, with two links. Partial with fewer.",
        why: "Titles and sections tell a model more than bare URLs do.",
        fix: "Serve /sitemap.md, with a link to each page under headings.",
        judge: sitemap_md,
    },
];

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

fn sitemap_lastmod(site: &Site) -> Known<Verdict> {
    let sitemaps = &site.files.sitemaps;
    let main = sitemaps.main.need()?;
    let child = sitemaps.more.first().filter(|_| main.sitemap().is_ok_and(|sitemap| sitemap.kind == Kind::Index));
    if let Some((file, span)) = std::iter::once(main)
        .chain(child.into_iter().flatten())
        .find_map(|file| Some((file, file.sitemap().ok()?.lastmod.clone()?)))
    {
        return pass(format!("{} has lastmod", file.path()), file.cite_span(span));
    }
    all_known(child)?;
    partial(format!("{} has no lastmod", main.path()), main.cite_start())
}

fn sitemap_segmented(site: &Site) -> Known<Verdict> {
    let sitemaps = &site.files.sitemaps;
    let file = sitemaps.main.need()?;
    if file.sitemap().is_ok_and(|sitemap| sitemap.kind == Kind::Index) {
        pass(format!("{} is an index", file.path()), file.cite_start())
    } else if sitemaps.named.len() > 1 {
        pass(format!("robots.txt names {} sitemaps", sitemaps.named.len()), site.robots_cites())
    } else {
        partial(format!("{} is a single sitemap", file.path()), file.cite_start())
    }
}

fn sitemap_md(site: &Site) -> Known<Verdict> {
    let file = site.files.sitemap_md.need()?;
    let links = file.outline().links.len();
    of_file(file, grade(links >= 2, true), format!("has {}", count(links, "link")))
}
