//! The site checks, which stand beside the two rubrics. They have no weights. Reports list them in this order.

use crate::checks::Check;
use crate::checks::pages::{access, content, links, product};

/// A page that fails this has no other result.
pub(crate) const PREREQUISITE: &Check = &access::SERVED;

/// Judged on every recorded page.
pub(crate) const PAGE_CHECKS: &[&Check] = &[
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
pub(crate) const LIST_CHECKS: &[&Check] = &[&links::LLMS_LINKS, &links::SITEMAP_URLS];
