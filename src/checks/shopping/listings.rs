//! Which page each item of the feed is about.

use std::cell::LazyCell;
use std::ptr;

use url::Url;

use super::feed::missing_feed_as_loss;
use crate::formats::feed::{FeedItem, normal_gtin};
use crate::formats::only;
use crate::site::extract::page::product::Offer;
use crate::site::{
    Answer, Cite, Known, Need, ProductPage, Site, Unavailable, leads_to_product, market_of,
};

/// An item, with the answer that lists it.
type Listing<'a> = (&'a Answer, &'a FeedItem);

/// A feed item, and the page that it is about.
pub(super) struct Listed<'a> {
    pub page: &'a ProductPage,
    source: &'a Answer,
    pub item: &'a FeedItem,
    /// The item's own variant on the page, by SKU, GTIN or URL.
    pub offer: Option<&'a Offer>,
    /// Other items are about the same page.
    pub is_one_of_many: bool,
    /// It is a variant, and once some variants are judged by their own pages, the others are not held to this one.
    pub has_siblings_with_own_pages: bool,
}

impl Listed<'_> {
    pub fn offers(&self) -> &[Offer] {
        (self.offer).map_or(self.page.page().offers(), std::slice::from_ref)
    }

    pub fn cites(&self) -> [Cite; 2] {
        let in_feed = match self.item.span.is_empty() {
            true => self.source.cite_text("\"price\""),
            false => self.source.cite_span(self.item.span.clone()),
        };
        let answer = &self.page.answer;
        let marked = answer.page().product().map(|product| &product.span);
        let span = marked.or_else(|| Some(&answer.page().visible_offer().price.as_ref()?.span));
        let on_page = span.map_or_else(|| answer.cite(), |span| answer.cite_span(span.clone()));
        [in_feed, on_page]
    }
}

/// The feed's items, or else those of the platform's catalogue.
pub(super) fn items(site: &Site) -> Known<Vec<Listing<'_>>> {
    if let Ok(file) = &site.shop.feed
        && let Ok(items) = file.feed()
    {
        return Ok(items.iter().map(|item| (&file.answer, item)).collect());
    }
    if let Some(catalogue) = &site.shop.catalogue {
        let listings = catalogue.items.iter();
        return Ok(listings.map(|(answer, item)| (answer, item)).collect());
    }
    Err(match site.shop.feed.need() {
        Ok(file) => Unavailable::hidden("the feed can't be read").at(file.cite()),
        Err(unavailable) => missing_feed_as_loss(&unavailable).absent_as_hidden(),
    })
}

/// The items of each sampled page, and then those of each page that an item's own link led to.
pub(super) fn by_page<'a>(
    site: &'a Site,
    sampled: &[&'a ProductPage],
    items: &[Listing<'a>],
) -> Vec<Vec<Listed<'a>>> {
    let landings = site.shop.landing_pages.iter();
    let landed = Vec::from_iter(landings.map(|(link, page)| pairs(site, page, Some(link), items)));
    // Variants that share one link share its page too, so only a lone item has a page of its own.
    let lone = landed.iter().flatten().filter(|pair| !pair.is_one_of_many);
    let own_pages = Vec::from_iter(lone.map(|pair| pair.page));
    let mut groups = Vec::from_iter(sampled.iter().map(|page| pairs(site, page, None, items)));
    for group in &mut groups {
        group.retain(|pair| {
            !landed
                .iter()
                .flatten()
                .any(|own| ptr::eq(own.item, pair.item))
        });
    }
    groups.extend(landed);
    for pair in groups.iter_mut().flatten() {
        let url = pair.page.answer.url();
        pair.has_siblings_with_own_pages = pair.item.link.contains('?')
            && !own_pages.iter().any(|own| ptr::eq(*own, pair.page))
            && (own_pages.iter()).any(|own| leads_to_product(own.answer.url(), url));
    }
    groups
}

/// `arrived_by` is a feed's link that led to the page, through whatever redirects.
fn pairs<'a>(
    site: &Site,
    page: &'a ProductPage,
    arrived_by: Option<&Url>,
    items: &[Listing<'a>],
) -> Vec<Listed<'a>> {
    let url = page.answer.url();
    let offers = page.page().offers();
    let links = page.links_among(items.iter().map(|(_, item)| *item), &site.scope);
    // Prices, names and stock differ from one market to the next.
    let is_for_its_market = |item: &FeedItem| {
        let link = site.scope.resolve(url, &item.link);
        link.is_none_or(|link| market_of(&link) == market_of(url))
    };
    let mut pairs = Vec::new();
    for (&(source, item), link) in items.iter().zip(links) {
        let by_id = offer_by_id(offers, item);
        let is_about_it = match arrived_by {
            Some(own) => site.scope.resolve(own, &item.link).as_ref() == Some(own),
            None => (link.is_some() || by_id.is_some()) && is_for_its_market(item),
        };
        if is_about_it {
            pairs.push(Listed {
                page,
                source,
                item,
                offer: by_id.or_else(|| offer_by_query(offers, link?.query()?)),
                is_one_of_many: false,
                has_siblings_with_own_pages: false,
            });
        }
    }
    if pairs.len() > 1 {
        pairs.iter_mut().for_each(|pair| pair.is_one_of_many = true);
    }
    pairs
}

fn offer_by_id<'a>(offers: &'a [Offer], item: &FeedItem) -> Option<&'a Offer> {
    let gtin = LazyCell::new(|| normal_gtin(&item.gtin));
    let by_sku = offers.iter().filter(|offer| offer.has_sku(&item.id));
    let by_gtin = (offers.iter()).filter(|offer| offer.gtin.is_some() && offer.gtin == *gtin);
    only(by_sku).or_else(|| only(by_gtin))
}

fn offer_by_query<'a>(offers: &'a [Offer], query: &str) -> Option<&'a Offer> {
    only(offers.iter().filter(|offer| {
        let own = offer.url.as_ref().and_then(|url| url.split_once('?'));
        own.is_some_and(|(_, own)| query.split('&').any(|pair| pair == own))
    }))
}
