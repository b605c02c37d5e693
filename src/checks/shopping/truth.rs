//! Whether the feed tells the same story as the pages.

use std::collections::HashSet;

use super::feed::missing_feed_as_loss;
use super::products::products;
use crate::checks::verdict::Verdict;
use crate::checks::{Check, Judge};
use crate::extract::page::product::Offer;
use crate::extract::words::fold;
use crate::formats::feed::{FeedItem, normal_gtin};
use crate::formats::money;
use crate::formats::stock::Availability;
use crate::report::Severity;
use crate::report::Severity::{High, Low};
use crate::site::{Answer, Cite, Known, Need, ProductPage, Site, Unavailable, leads_to_product};

pub(crate) const TRUTH_TITLE: Check = Check {
    id: "truth.title",
    title: "Feed and page name the same product",
    rule: "High: the feed names another product. Low: the wording differs beyond case, brand and variant.",
    why: "An agent that arrives from the feed checks that it is in the right place.",
    fix: "Make the feed's title and the page's name from the same field.",
    judge: Judge::Site(truth_title),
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

pub(crate) const TRUTH_PRICE: Check = Check {
    id: "truth.price",
    title: "Feed and page agree on price",
    rule: "High: the amount or the currency differs. A sale price counts inside its dates, and a price inside the page's range is no mismatch.",
    why: "A price that changes on arrival makes an agent drop the offer.",
    fix: "Make the feed from the same prices as the pages, and regenerate it when they change.",
    judge: Judge::Site(truth_price),
};

fn truth_price(site: &Site) -> Known<Verdict> {
    compare(site, |pair| {
        let (listed, (shown, code)) = (pair.item.prices_at(site.recorded_at), pair.page.price()?);
        let (amount, listed_code) = *listed.first()?;
        let offers = pair.offers();
        let is_shown = |amount| match offers.iter().any(|offer| offer.price.is_some()) {
            true => offers.iter().any(|offer| offer.covers(amount)),
            false => {
                amount == shown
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
            && listed_code
                .zip(code)
                .is_none_or(|(listed, shown)| listed == shown);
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

pub(crate) const TRUTH_AVAILABILITY: Check = Check {
    id: "truth.availability",
    title: "Feed and page agree on stock",
    rule: "High: one can be bought, and the other not. Low: another difference, such as preorder against in stock.",
    why: "An agent that is sent to a sold-out product fails its task.",
    fix: "Update the feed whenever stock changes.",
    judge: Judge::Site(truth_availability),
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
        Some((listed != shown).then(|| {
            (
                severity,
                format!("the feed says {listed}, and the page {shown}"),
            )
        }))
    })
}

/// A feed item, and the page that it is about.
struct Listed<'a> {
    page: &'a ProductPage,
    source: &'a Answer,
    item: &'a FeedItem,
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

fn pairs<'a>(
    site: &Site,
    page: &'a ProductPage,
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
    let name = url
        .path()
        .trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or_default();
    let matched = items.iter().filter_map(|&(source, item)| {
        // Resolving every link of a large feed would take longer than all the rest.
        let link = (item.link.contains(name) || !item.link.is_ascii())
            .then(|| site.scope.resolve(url, &item.link))
            .flatten()
            .filter(|link| !item.link.is_empty() && leads_to_product(link, url));
        let gtin = offers
            .iter()
            .any(|offer| offer.gtin.is_some())
            .then(|| normal_gtin(&item.gtin))
            .flatten();
        let by_id = only(&|offer| {
            offer
                .sku
                .as_ref()
                .is_some_and(|sku| sku.eq_ignore_ascii_case(&item.id))
        })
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
        (link.is_some() || by_id.is_some()).then(|| Listed {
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

type Difference = Option<(Severity, String)>;

/// `differ` gives `None` for a pair that can't be compared.
fn compare(site: &Site, differ: impl Fn(&Listed<'_>) -> Option<Difference>) -> Known<Verdict> {
    let (pages, items) = (products(site)?, items(site)?);
    let mut compared: Vec<(Listed<'_>, Difference)> = Vec::new();
    for page in pages {
        let results: Vec<_> = pairs(site, page, &items)
            .into_iter()
            .filter_map(|pair| differ(&pair).map(|difference| (pair, difference)))
            .collect();
        // A page that doesn't describe each variant speaks for one of them, so one that agrees is enough.
        let one_agrees = results.iter().any(|(_, difference)| difference.is_none());
        compared.extend(results.into_iter().filter(|(pair, difference)| {
            difference.is_none() || pair.offer.is_some() || !one_agrees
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
