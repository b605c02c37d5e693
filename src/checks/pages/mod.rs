//! The checks on every recorded page, and on the files that list pages. They earn no points, and can fail a build.

pub(crate) mod access;
pub(crate) mod anchors;
pub(crate) mod assets;
pub(crate) mod content;
pub(crate) mod indexes;
pub(crate) mod links;
pub(crate) mod product;
mod size;
pub(crate) mod twin;

use crate::checks::verdict::{Verdict, gone};
use crate::checks::{Check, OfLists, OfSite, PageCheck};
use crate::site::{Known, Unavailable, UnavailableKind};

/// The verdict of a check on something that the site may not have at all, such as a sitemap.
fn without_subject(unavailable: Unavailable) -> Known<Verdict> {
    match unavailable.kind {
        UnavailableKind::Unrecorded => Err(unavailable),
        _ => gone(unavailable.message, unavailable.cites),
    }
}

/// A page that fails this has no other result.
pub(crate) const PREREQUISITE: &PageCheck = &access::SERVED;

/// Judged on every recorded page.
pub(crate) const PAGE_CHECKS: &[&PageCheck] = &[
    PREREQUISITE,
    &access::INDEXABLE,
    &access::ROBOTS,
    &access::AGENTS,
    &content::TEXT,
    &content::CONTENT,
    &size::SIZE,
    &size::CONTENT_START,
    &content::CHARSET,
    &content::TITLE,
    &content::DESCRIPTION,
    &content::H1,
    &content::LANG,
    &links::CANONICAL,
    &content::JSONLD,
    &twin::MARKDOWN,
    &links::LINKS,
    &anchors::ANCHORS,
    &assets::ASSETS,
    &links::LISTED,
    &product::PRODUCT,
    &product::FEED,
];

/// Judged once for the site.
pub(crate) const LIST_CHECKS: &[&Check<OfLists>] = &[
    &links::LLMS_LINKS,
    &links::SITEMAP_URLS,
    &indexes::LLMS_COVERAGE,
    &size::LLMS_SIZE,
];

/// The same, from what the rubrics' probe found.
pub(crate) const SITE_CHECKS: &[&Check<OfSite>] = &[&indexes::INTERFACES];

#[cfg(test)]
mod cases;
