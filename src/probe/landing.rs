//! The pages that a feed's items link to, where those are not the sampled pages themselves.

use std::collections::HashSet;

use futures_util::future::join_all;
use url::Url;

use super::{Probe, distinct};
use crate::formats::feed::FeedItem;
use crate::site::{ProductPage, Provenance, leads_to_product, market_of, selects_a_variant};

const MAX_VARIANTS_OF_A_PRODUCT: usize = 3;
/// For a feed that has none of the sampled products.
const MAX_OTHER_ITEMS: usize = 2;

impl Probe<'_> {
    /// The links of the items that have one of a product's SKUs, and lead to another path, such as `/rope/large`.
    fn links_by_sku(&self, product: &ProductPage, items: &[FeedItem]) -> Vec<Url> {
        let page = product.answer.url();
        let offers = product.page().offers().iter();
        let skus: HashSet<&str> = offers.filter_map(|offer| offer.sku.as_deref()).collect();
        items
            .iter()
            .filter(|item| skus.contains(item.id.as_str()) && !item.link.is_empty())
            .filter_map(|item| self.scope.resolve(page, &item.link))
            .filter(|link| !leads_to_product(link, page) && market_of(link) == market_of(page))
            .collect()
    }

    /// An agent that comes from the feed sees the page behind the item's own link.
    pub(super) async fn landing_pages(&self, sampled: &[&ProductPage]) -> Vec<(Url, ProductPage)> {
        let feed = self.feed().await;
        let items = feed.as_ref().ok().and_then(|file| file.feed().ok());
        let items = items.map_or(&[][..], Vec::as_slice);
        let may_fetch = |url: &Url| {
            self.scope.contains(url) && self.scope.links.allows_url(url, Provenance::Listed)
        };
        let mut urls = Vec::new();
        let mut has_sampled = false;
        for product in sampled {
            let page = product.answer.url();
            let links = product.links_among(items.iter(), &self.scope);
            let mut links = Vec::from_iter(links.into_iter().flatten());
            links.retain(|link| market_of(link) == market_of(page));
            has_sampled |= !links.is_empty();
            let variants = links
                .into_iter()
                .filter(|link| selects_a_variant(link, page))
                .chain(self.links_by_sku(product, items));
            urls.extend(distinct(
                variants.filter(may_fetch),
                MAX_VARIANTS_OF_A_PRODUCT,
            ));
        }
        if !has_sampled {
            let linked = items.iter().take(50).filter(|item| !item.link.is_empty());
            let links = linked.filter_map(|item| self.scope.resolve(&self.scope.home, &item.link));
            urls = distinct(links.filter(may_fetch), MAX_OTHER_ITEMS);
        }
        let visit = async |url: Url| {
            let answer = self.served_page(url.clone()).await.ok()?;
            Some((url, ProductPage::new(answer)))
        };
        let pages = join_all(urls.into_iter().map(visit)).await;
        pages.into_iter().flatten().collect()
    }
}
