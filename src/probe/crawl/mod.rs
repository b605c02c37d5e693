//! The whole site: finding its pages while recording, and asking about each one.

#[cfg(feature = "record")]
mod baseline;
mod bounds;
mod context;
mod demand;
#[cfg(feature = "record")]
mod discovery;
#[cfg(feature = "record")]
mod endless;
#[cfg(feature = "record")]
mod folder;
#[cfg(feature = "record")]
mod frontier;
#[cfg(feature = "record")]
mod links;
#[cfg(feature = "record")]
mod reader;
#[cfg(feature = "record")]
mod targets;
mod visit;

use url::Url;

pub(crate) use self::bounds::{ROBOTS_TOKEN, is_content_url};
pub(crate) use self::context::site_context;
pub(crate) use self::demand::{Demand, Demanded};
#[cfg(feature = "record")]
pub(crate) use self::discovery::{CrawlPlan, discover};
pub(crate) use self::visit::Visitor;
use crate::site::{Fetch, Site};

/// Home, and the pages that the rubrics' probe asked for, as it spelled them.
pub(crate) fn sampled_pages(site: &Site) -> Vec<Url> {
    let pages = &site.pages;
    let inner = pages.inner.iter().map(|(url, _)| url);
    let products = site.shop.products.iter().map(|(url, _)| url);
    let linked = pages.first_links.iter().map(|fetch: &Fetch| &fetch.url);
    let served = pages
        .about
        .iter()
        .chain(&pages.policies)
        .flatten()
        .map(|answer| answer.url());
    let others = inner.chain(products).chain(linked).chain(served);
    let others = others.filter(|url| site.scope.contains(url) && is_content_url(url));
    std::iter::once(&site.scope.home)
        .chain(others)
        .cloned()
        .collect()
}
