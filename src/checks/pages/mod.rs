//! The checks on every recorded page, and on the files that list pages. They earn no points, and can fail a build.

pub(crate) mod access;
pub(crate) mod content;
pub(crate) mod links;
pub(crate) mod product;

use crate::checks::verdict::{Verdict, gone};
use crate::site::{Known, Unavailable, UnavailableKind};

/// The verdict of a check on something that the site may not have at all, such as a sitemap.
fn without_subject(unavailable: Unavailable) -> Known<Verdict> {
    match unavailable.kind {
        UnavailableKind::Unrecorded => Err(unavailable),
        _ => gone(unavailable.message, unavailable.cites),
    }
}
