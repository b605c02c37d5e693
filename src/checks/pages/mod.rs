//! The checks on every recorded page, and on the files that list pages. They earn no points, and can fail a build.

pub(crate) mod access;
pub(crate) mod content;
pub(crate) mod links;
pub(crate) mod product;

use crate::checks::verdict::{Verdict, gone};
use crate::checks::{Check, OfLists, PageCheck};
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
    &content::TITLE,
    &content::DESCRIPTION,
    &content::H1,
    &content::LANG,
    &links::CANONICAL,
    &content::JSONLD,
    &content::MARKDOWN,
    &links::LINKS,
    &links::LISTED,
    &product::PRODUCT,
    &product::FEED,
];

/// Judged once for the site.
pub(crate) const LIST_CHECKS: &[&Check<OfLists>] = &[&links::LLMS_LINKS, &links::SITEMAP_URLS];

#[cfg(test)]
mod cases;
