//! Discovery files: whether an agent can find its way without reading pages.

pub(crate) mod guides;
pub(crate) mod llms;
pub(crate) mod markdown;
pub(crate) mod sitemaps;

#[cfg(test)]
pub(crate) mod cases;
