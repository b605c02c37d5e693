//! URLs that may be product pages, from a page's links, the feed and the sitemaps.

use url::Url;

use crate::formats::html::Node;
use crate::formats::{money, sitemap};
use crate::probe::files::lists_products;
use crate::probe::{Probe, distinct};
use crate::site::extract::page::{Link, Page};
use crate::site::extract::words::Topic;
use crate::site::{File, Sitemaps, is_page_url, is_product_url, leads_to_product};

/// How many product pages the rubrics judge.
pub(super) const WANTED: usize = 3;
/// How many leads are fetched to find them.
pub(super) const MAX_TRIED: usize = 12;
/// How far into a sitemap leads are looked for.
const MAX_LISTED: usize = 5000;

pub(super) struct ProductLead {
    pub url: Url,
    /// The site means it as a product page, so it counts even if it is broken.
    pub is_sure: bool,
}

impl ProductLead {
    pub fn guess(url: Url) -> Self {
        Self {
            url,
            is_sure: false,
        }
    }
}

impl Probe<'_> {
    /// Links with a product's shape, and if those are too few, links that stand beside a price.
    pub(super) fn leads_on(&self, page: &Page) -> Vec<ProductLead> {
        let shaped = distinct(
            self.own_links(page, |link| is_product_url(&link.url)),
            MAX_TRIED,
        );
        let is_sure = !shaped.is_empty() && self.has_cart_link();
        let mut leads: Vec<ProductLead> = shaped
            .into_iter()
            .map(|url| ProductLead { url, is_sure })
            .collect();
        if leads.len() < WANTED {
            let prices: Vec<Node<'_>> = page.dom.root().descendants().filter(shows_price).collect();
            let priced = self.own_links(page, |link| is_on_priced_tile(link, page, &prices));
            leads.extend(
                distinct(priced, MAX_TRIED)
                    .into_iter()
                    .map(ProductLead::guess),
            );
        }
        leads
    }

    /// The feed's first items, without those that only repeat a product for its variants.
    pub(super) fn leads_in_feed(&self, feed: &File) -> Vec<ProductLead> {
        let items = feed.feed().into_iter().flatten().take(50);
        let mut urls = self
            .scope
            .resolve_all(&self.scope.home, items.map(|item| &item.link));
        urls.dedup_by(|next, earlier| is_same_product(next, earlier));
        urls.into_iter()
            .map(|url| ProductLead { url, is_sure: true })
            .collect()
    }

    /// Where no URL has a product's shape, products are likeliest to have the longest.
    pub(super) fn deepest_pages(&self, sitemaps: &Sitemaps) -> Vec<ProductLead> {
        let listed = sitemaps.files().flat_map(listed_pages).take(MAX_LISTED);
        let mut urls = self.scope.resolve_all(&self.scope.home, listed);
        urls.retain(is_page_url);
        urls.sort_by_key(|url| std::cmp::Reverse(url.path().len()));
        urls.into_iter().map(ProductLead::guess).collect()
    }

    pub(super) fn leads_in_sitemap(&self, file: &File) -> Vec<ProductLead> {
        let has_only_products = lists_products(file.url());
        listed_pages(file)
            .take(MAX_LISTED)
            .filter_map(|url| self.scope.resolve(file.url(), url))
            .filter(|url| has_only_products || is_product_url(url))
            .take(MAX_TRIED)
            .map(|url| ProductLead {
                is_sure: is_product_url(&url) && self.has_cart_link(),
                url,
            })
            .collect()
    }

    fn has_cart_link(&self) -> bool {
        self.home_page()
            .is_some_and(|home| self.cart_link(home).is_some())
    }
}

pub(super) fn is_same_product(a: &Url, b: &Url) -> bool {
    leads_to_product(a, b) && leads_to_product(b, a)
}

/// An index lists sitemaps, and no pages.
fn listed_pages(file: &File) -> impl Iterator<Item = &String> {
    let sitemap = file
        .sitemap()
        .ok()
        .filter(|sitemap| sitemap.kind != sitemap::Kind::Index);
    sitemap.into_iter().flat_map(|sitemap| &sitemap.urls)
}

fn shows_price(node: &Node<'_>) -> bool {
    match node.own_text() {
        Some(text) => text.len() < 200 && !node.is_hidden() && !money::prices(text).is_empty(),
        None => node.is_styled_as(&["price"]),
    }
}

/// The largest small block around a link, which in a listing is one product's tile.
fn tile_around(link: Node<'_>) -> Option<Node<'_>> {
    let is_small = |block: &Node<'_>| {
        block.end() - block.index < 80
            && !matches!(block.tag(), "body" | "main" | "header" | "nav" | "footer")
    };
    std::iter::once(link)
        .chain(link.ancestors())
        .take(5)
        .take_while(is_small)
        .last()
}

/// `prices` are in document order.
fn is_on_priced_tile(link: &Link, page: &Page, prices: &[Node<'_>]) -> bool {
    const SERVICES: [Topic; 4] = [Topic::Cart, Topic::Checkout, Topic::SignIn, Topic::Shipping];
    let holds_price = |tile: Node<'_>| {
        let first = prices.partition_point(|price| price.index < tile.index);
        prices.get(first).is_some_and(|price| tile.contains(*price))
    };
    tile_around(link.node(page)).is_some_and(holds_price)
        && is_page_url(&link.url)
        && !link.topics(page).has_any(&SERVICES)
}
