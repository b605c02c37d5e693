//! Discovery files: whether an agent can find its way without reading pages.

mod guides;
mod llms;
mod markdown;
mod sitemaps;

pub(super) const GROUPS: &[&[super::Check]] = &[sitemaps::CHECKS, llms::CHECKS, markdown::CHECKS, guides::CHECKS];
