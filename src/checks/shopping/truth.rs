//! Whether the feed tells the same story as the pages.

use std::collections::HashSet;

use super::feed::missing_feed_as_loss;
use super::products::products;
use crate::checks::verdict::Verdict;
use crate::checks::{Check, Harm, OfSite};
use crate::formats::feed::{FeedItem, normal_gtin};
use crate::formats::stock::Availability;
use crate::formats::{currency, money};
use crate::report::Severity;
use crate::report::Severity::{High, Low};
use crate::site::extract::page::product::Offer;
use crate::site::extract::words::fold;
use crate::site::{
    Answer, Cite, Known, Need, ProductPage, Site, Unavailable, leads_to_product, market_of,
};

pub(crate) const TRUTH_TITLE: Check<OfSite> = Check {
    id: "truth.title",
    title: "Feed and page name the same product",
    rule: "High: the feed's title shares under half of its words and spelling with the page's name, so it is another product. Low: they differ, and neither has all of the other's words, case and brand aside. Skipped when no item can be compared with a sampled page.",
    why: "An agent that arrives from the feed checks that it is in the right place.",
    fix: "Make the feed's title and the page's name from the same field.",
    severity: Harm::Error,
    judge: OfSite(truth_title),
};

fn truth_title(site: &Site) -> Known<Verdict> {
    compare(site, |pair| {
        let (name, page) = (
            pair.page.name().filter(|_| !pair.item.title.is_empty())?,
            pair.page.page(),
        );
        let brand = fold(
            page.product()
                .and_then(|product| product.brand(page))
                .unwrap_or_default(),
        );
        let words = |text: &str| {
            fold(text)
                .split(' ')
                .filter(|word| !brand.split(' ').any(|own| own == *word))
                .map(str::to_owned)
                .collect::<HashSet<_>>()
        };
        let (listed, shown) = (words(&pair.item.title), words(&name));
        // Scripts without spaces are one long word, so containment counts too.
        let is_same = listed.is_subset(&shown)
            || shown.is_subset(&listed)
            || fold(&pair.item.title).contains(&fold(&name));
        let is_alike = listed.intersection(&shown).count() * 2 >= listed.len().min(shown.len())
            || strsim::sorensen_dice(&fold(&pair.item.title), &fold(&name)) >= 0.5;
        Some((!is_same).then(|| {
            (
                if is_alike { Low } else { High },
                format!(
                    "the feed says \"{}\", and the page \"{name}\"",
                    pair.item.title
                ),
            )
        }))
    })
}

pub(crate) const TRUTH_PRICE: Check<OfSite> = Check {
    id: "truth.price",
    title: "Feed and page agree on price",
    rule: "High: the amount, at the currency's smallest unit, or the currency differs. An item is compared with the page behind its own link, in its own market. A sale price counts inside its dates. A bare sign such as `$` fits any currency that uses it. A price inside the page's range is no mismatch, and nor is a net price with tax added at the rate that the page shows. Skipped when no item can be compared with a sampled page.",
    why: "A price that changes on arrival makes an agent drop the offer.",
    fix: "Make the feed from the same prices as the pages, and regenerate it when they change.",
    severity: Harm::Error,
    judge: OfSite(truth_price),
};

fn truth_price(site: &Site) -> Known<Verdict> {
    compare(site, |pair| {
        let (listed, (shown, code)) = (pair.item.prices_at(site.recorded_at), pair.page.price()?);
        let (amount, listed_code) = *listed.first()?;
        let offers = pair.offers();
        let is_shown = |amount| match offers.iter().any(|offer| offer.price.is_some()) {
            true => offers.iter().any(|offer| pair.page.asks(offer, amount)),
            false => {
                currency::round(amount, code) == currency::round(shown, code)
                    || (pair.is_one_of_many
                        && pair
                            .page
                            .page()
                            .visible_offer()
                            .own_amounts
                            .contains(&amount))
            }
        };
        let agrees = listed.iter().any(|(amount, _)| is_shown(*amount))
            && listed_code.is_none_or(|listed| pair.page.may_be_priced_in(listed));
        let shown = offers.iter().find_map(|offer| offer.price).unwrap_or(shown);
        Some((!agrees).then(|| {
            (
                High,
                format!(
                    "the feed says {}, and the page {}",
                    money::spell(amount, listed_code),
                    money::spell(shown, code)
                ),
            )
        }))
    })
}

pub(crate) const TRUTH_AVAILABILITY: Check<OfSite> = Check {
    id: "truth.availability",
    title: "Feed and page agree on stock",
    rule: "High: one can be bought, and the other not. Low: another difference, such as preorder against in stock. A platform's \"in stock\" agrees with all that can be bought, and a preorder or backorder in the page's text agrees with the same in the feed. Skipped when no item can be compared with a sampled page.",
    why: "An agent that is sent to a sold-out product fails its task.",
    fix: "Update the feed whenever stock changes.",
    severity: Harm::Error,
    judge: OfSite(truth_availability),
};

fn truth_availability(site: &Site) -> Known<Verdict> {
    compare(site, |pair| {
        let listed = Availability::parse(&pair.item.availability)?;
        let marked: Vec<_> = pair
            .offers()
            .iter()
            .filter_map(|offer| offer.availability)
            .collect();
        let shown = marked
            .iter()
            .copied()
            .min_by_key(|stock| *stock != listed)
            .or_else(|| pair.page.availability())?;
        let severity = if listed.can_be_bought() == shown.can_be_bought() {
            Low
        } else {
            High
        };
        // A catalogue's flag says only that it can be bought, and a platform marks up a backorder as in stock.
        let is_in_text = || {
            pair.page
                .page()
                .visible_offer()
                .stock
                .as_ref()
                .is_some_and(|(stock, _)| *stock == listed)
        };
        let is_told_in_part = match listed {
            Availability::InStock => pair.item.is_from_catalogue,
            _ => is_in_text(),
        };
        let agrees = listed == shown || (severity == Low && is_told_in_part);
        Some((!agrees).then(|| {
            (
                severity,
                format!("the feed says {listed}, and the page {shown}"),
            )
        }))
    })
}

/// A feed item, and the page that it is about.
#[derive(Clone)]
struct Listed<'a> {
    page: &'a ProductPage,
    source: &'a Answer,
    item: &'a FeedItem,
    /// The page is the one behind the item's own link, so it speaks for this very item.
    is_landing_page: bool,
    /// The item's own variant on the page, by SKU, GTIN or URL.
    offer: Option<&'a Offer>,
    /// Other items are about the same page.
    is_one_of_many: bool,
}

impl Listed<'_> {
    fn offers(&self) -> Vec<&Offer> {
        self.offer.map_or_else(
            || {
                self.page
                    .page()
                    .product()
                    .into_iter()
                    .flat_map(|product| &product.offers)
                    .collect()
            },
            |offer| vec![offer],
        )
    }

    fn cites(&self) -> [Cite; 2] {
        let (page, answer) = (self.page.page(), &self.page.answer);
        let on_page = page
            .product()
            .map(|product| product.span.clone())
            .or_else(|| Some(page.visible_offer().price.as_ref()?.span.clone()));
        [
            if self.item.span.is_empty() {
                self.source.cite_text("\"price\"")
            } else {
                self.source.cite_span(self.item.span.clone())
            },
            on_page.map_or_else(|| answer.cite(), |span| answer.cite_span(span)),
        ]
    }
}

/// The feed's items, or else those of the platform's catalogue.
fn items(site: &Site) -> Known<Vec<(&Answer, &FeedItem)>> {
    let in_feed = site.shop.feed.as_ref().ok().and_then(|file| {
        Some(
            file.feed()
                .ok()?
                .iter()
                .map(|item| (&file.answer, item))
                .collect(),
        )
    });
    let listed = in_feed.or_else(|| {
        Some(
            site.shop
                .catalogue
                .as_ref()?
                .items
                .iter()
                .map(|(answer, item)| (answer, item))
                .collect(),
        )
    });
    listed.ok_or_else(|| {
        site.shop.feed.need().map_or_else(
            |unavailable| missing_feed_as_loss(&unavailable).absent_as_hidden(),
            |file| Unavailable::hidden("the feed can't be read").at(file.cite()),
        )
    })
}

/// `arrived_by` is a feed's link that led to the page, through whatever redirects.
fn pairs<'a>(
    site: &Site,
    page: &'a ProductPage,
    arrived_by: Option<&url::Url>,
    items: &[(&'a Answer, &'a FeedItem)],
) -> Vec<Listed<'a>> {
    let url = page.answer.url();
    let offers = page
        .page()
        .product()
        .map_or(&[][..], |product| &product.offers);
    let only = |is_match: &dyn Fn(&Offer) -> bool| match offers
        .iter()
        .filter(|offer| is_match(offer))
        .collect::<Vec<_>>()[..]
    {
        [offer] => Some(offer),
        _ => None,
    };
    let links = page.links_among(items.iter().map(|(_, item)| *item), &site.scope);
    // Prices, names and stock differ from one market to the next.
    let is_for_its_market = |item: &FeedItem| {
        site.scope
            .resolve(url, &item.link)
            .is_none_or(|link| market_of(&link) == market_of(url))
    };
    let matched = items
        .iter()
        .zip(links)
        .filter_map(|(&(source, item), link)| {
            let gtin = offers
                .iter()
                .any(|offer| offer.gtin.is_some())
                .then(|| normal_gtin(&item.gtin))
                .flatten();
            let by_id = only(&|offer| offer.has_sku(&item.id))
                .or_else(|| only(&|offer| gtin.is_some() && offer.gtin == gtin));
            let by_query = || {
                only(&|offer| {
                    link.as_ref()
                        .and_then(url::Url::query)
                        .is_some_and(|query| {
                            offer
                                .url
                                .as_ref()
                                .and_then(|own| own.split_once('?'))
                                .is_some_and(|(_, own)| query.split('&').any(|pair| pair == own))
                        })
                })
            };
            let is_about_it = match arrived_by {
                Some(own) => site.scope.resolve(own, &item.link).as_ref() == Some(own),
                None => (link.is_some() || by_id.is_some()) && is_for_its_market(item),
            };
            is_about_it.then(|| Listed {
                is_landing_page: false,
                page,
                source,
                item,
                offer: by_id.or_else(by_query),
                is_one_of_many: false,
            })
        });
    let mut pairs: Vec<_> = matched.collect();
    let is_one_of_many = pairs.len() > 1;
    pairs
        .iter_mut()
        .for_each(|pair| pair.is_one_of_many = is_one_of_many);
    pairs
}

/// Each item whose own link was fetched, with the page that it leads to.
fn landing_pairs<'a>(site: &'a Site, items: &[(&'a Answer, &'a FeedItem)]) -> Vec<Listed<'a>> {
    let on_landing_page = |(link, page): &'a (url::Url, ProductPage)| {
        let mut own = pairs(site, page, Some(link), items);
        // Variants that share one link share its page too.
        let is_landing_page = own.len() == 1;
        for pair in &mut own {
            pair.is_landing_page = is_landing_page;
        }
        own
    };
    site.shop
        .landing_pages
        .iter()
        .flat_map(on_landing_page)
        .collect()
}

type Difference = Option<(Severity, String)>;

/// `differ` gives `None` for a pair that can't be compared.
fn compare(site: &Site, differ: impl Fn(&Listed<'_>) -> Option<Difference>) -> Known<Verdict> {
    let (pages, items) = (products(site)?, items(site)?);
    let mut compared: Vec<(Listed<'_>, Difference)> = Vec::new();
    let landed = landing_pairs(site, &items);
    let has_no_landing_page =
        |pair: &Listed<'_>| !landed.iter().any(|own| std::ptr::eq(own.item, pair.item));
    let mut by_page: Vec<Vec<Listed<'_>>> = pages
        .into_iter()
        .map(|page| {
            pairs(site, page, None, &items)
                .into_iter()
                .filter(has_no_landing_page)
                .collect()
        })
        .collect();
    by_page.extend(
        landed
            .chunk_by(|a, b| std::ptr::eq(a.page, b.page))
            .map(<[_]>::to_vec),
    );
    for pairs in by_page {
        let results: Vec<_> = pairs
            .into_iter()
            .filter_map(|pair| differ(&pair).map(|difference| (pair, difference)))
            .collect();
        // A page that doesn't describe each variant speaks for one of them, so one that agrees is enough.
        // Once some variants are judged by their own pages, the others are not held to this one.
        let has_a_page_of_its_own = |pair: &Listed<'_>| {
            !pair.is_landing_page
                && pair.item.link.contains('?')
                && landed.iter().any(|own| {
                    own.is_landing_page
                        && leads_to_product(own.page.answer.url(), pair.page.answer.url())
                })
        };
        let one_agrees = results.iter().any(|(_, difference)| difference.is_none());
        compared.extend(results.into_iter().filter(|(pair, difference)| {
            difference.is_none()
                || pair.offer.is_some()
                || !(one_agrees || has_a_page_of_its_own(pair))
        }));
    }
    if compared.is_empty() {
        return Err(Unavailable {
            cites: items
                .first()
                .map(|(source, _)| source.cite())
                .into_iter()
                .collect(),
            ..Unavailable::not_applicable(
                "no item in the feed can be compared with a sampled product",
            )
        });
    }
    Ok([High, Low].into_iter().fold(
        Verdict::citing(compared.iter().flat_map(|(pair, _)| pair.cites())),
        |verdict, severity| {
            let faults: Vec<_> = compared
                .iter()
                .filter_map(|(pair, difference)| {
                    Some((
                        pair,
                        &difference.as_ref().filter(|(own, _)| *own == severity)?.1,
                    ))
                })
                .collect();
            let message = faults
                .first()
                .map(|(pair, message)| format!("for {}, {message}", pair.page.answer.path()))
                .unwrap_or_default();
            verdict.finding(
                severity,
                message,
                faults.iter().flat_map(|(pair, _)| pair.cites()),
            )
        },
    ))
}
