//! The merchant feed, and whether it tells the same story as the pages.

use std::collections::{BTreeSet, HashSet};

use super::check::{Check, Observed, products, shop};
use crate::formats::feed::{Item, normal_gtin};
use crate::formats::money;
use crate::formats::product::Offer;
use crate::formats::prose::list;
use crate::formats::stock::Availability;
use crate::formats::words::fold;
use crate::report::Severity::{High, Low, Medium};
use crate::report::{Severity, Stage};
use crate::site::{Answer, Cite, Known, Lack, LackKind, Need, ProductPage, Site, leads_to_product};

pub(super) const CHECKS: &[Check] = &[
    Check {
        id: "discovery.merchant-feed",
        stage: Stage::Discovery,
        is_advisory: false,
        title: "The feed is ready for agent checkout",
        rule: "High: it is given or linked but unreadable, or most items lack a required attribute. Medium: some do, or ids repeat. Low, each: bad GTINs, no brand, no item opts in to agent checkout. Skipped when none is found or given.",
        why: "Shopping assistants take their catalogue from this feed.",
        fix: "Give each item a unique id, title, description, link, image_link, availability and price, and opt in with native_commerce.",
        judge: discovery_merchant_feed,
    },
    Check {
        id: "truth.title",
        stage: Stage::ProductData,
        is_advisory: false,
        title: "Feed and page name the same product",
        rule: "High: the feed names another product. Low: the wording differs beyond case, brand and variant.",
        why: "An agent that arrives from the feed checks that it is in the right place.",
        fix: "Make the feed's title and the page's name from the same field.",
        judge: truth_title,
    },
    Check {
        id: "truth.price",
        stage: Stage::Price,
        is_advisory: false,
        title: "Feed and page agree on price",
        rule: "High: the amount or the currency differs. A sale price counts inside its dates, and a price inside the page's range is no mismatch.",
        why: "A price that changes on arrival makes an agent drop the offer.",
        fix: "Make the feed from the same prices as the pages, and regenerate it when they change.",
        judge: truth_price,
    },
    Check {
        id: "truth.availability",
        stage: Stage::Inventory,
        is_advisory: false,
        title: "Feed and page agree on stock",
        rule: "High: one can be bought, and the other not. Low: another difference, such as preorder against in stock.",
        why: "An agent that is sent to a sold-out product fails its task.",
        fix: "Update the feed whenever stock changes.",
        judge: truth_availability,
    },
];

fn discovery_merchant_feed(site: &Site) -> Known<Observed> {
    shop(site)?;
    let file = match &site.shop.feed {
        Ok(file) => file,
        Err(lack) => return Observed::blame(High, &losing(lack)),
    };
    let items = match file.within_limits(file.whole()?.feed())? {
        Ok(items) if !items.is_empty() => items,
        Ok(_) => {
            return Ok(Observed::of(file.cite()).find(
                High,
                format!("{} has no items", file.path()),
                file.cite_start(),
            ));
        }
        Err(fault) => {
            return Ok(Observed::of(file.cite()).find(
                High,
                format!("{} can't be read: {fault}", file.path()),
                file.cite_line(fault.line.unwrap_or(1)),
            ));
        }
    };
    let those = |is_faulty: &mut dyn FnMut(&Item) -> bool| {
        items
            .iter()
            .filter(|item| is_faulty(item))
            .take(8)
            .map(|item| file.cite_span(item.span.clone()))
            .collect::<Vec<_>>()
    };
    let gaps: Vec<_> = items.iter().map(Item::gaps).filter(|gaps| !gaps.is_empty()).collect();
    let names: BTreeSet<_> = gaps.iter().flatten().collect();
    let message = format!(
        "{} of {} items lack a readable {}",
        gaps.len(),
        items.len(),
        list(&names.into_iter().collect::<Vec<_>>())
    );
    let mut ids = HashSet::new();
    Ok(Observed::of(file.cite())
        .find(
            if gaps.len() * 2 > items.len() { High } else { Medium },
            message,
            those(&mut |item| !item.gaps().is_empty()),
        )
        .find(Medium, "an id repeats", those(&mut |item| !item.id.is_empty() && !ids.insert(item.id.to_lowercase())))
        .find(
            Low,
            "a GTIN has the wrong length or check digit",
            those(&mut |item| !item.gtin.is_empty() && normal_gtin(&item.gtin).is_none()),
        )
        .find(Low, "an item has no brand", those(&mut |item| !item.has_brand))
        .find(
            Low,
            "a sale's dates can't be read, or can be read two ways; write them as 2026-12-20T00:00Z/2027-01-06T23:59Z",
            those(&mut |item| !item.sale_dates.is_empty() && item.sale_period().is_none()),
        )
        .find(
            Low,
            "no item opts in to agent checkout",
            (!items.iter().any(|item| item.allows_agent_checkout)).then(|| file.cite_start()),
        ))
}

fn truth_title(site: &Site) -> Known<Observed> {
    compare(site, |pair| {
        let (name, page) = (pair.page.name().filter(|_| !pair.item.title.is_empty())?, pair.page.page());
        let brand = fold(page.product().and_then(|product| product.brand(page)).unwrap_or_default());
        let words = |text: &str| {
            fold(text)
                .split(' ')
                .filter(|word| !brand.split(' ').any(|own| own == *word))
                .map(str::to_owned)
                .collect::<HashSet<_>>()
        };
        let (listed, shown) = (words(&pair.item.title), words(&name));
        // Scripts without spaces are one long word, so containment counts too.
        let is_same =
            listed.is_subset(&shown) || shown.is_subset(&listed) || fold(&pair.item.title).contains(&fold(&name));
        let is_alike = listed.intersection(&shown).count() * 2 >= listed.len().min(shown.len())
            || strsim::sorensen_dice(&fold(&pair.item.title), &fold(&name)) >= 0.5;
        Some((!is_same).then(|| {
            (
                if is_alike { Low } else { High },
                format!("the feed says \"{}\", and the page \"{name}\"", pair.item.title),
            )
        }))
    })
}

fn truth_price(site: &Site) -> Known<Observed> {
    compare(site, |pair| {
        let (listed, (shown, code)) = (pair.item.prices_at(site.recorded_at), pair.page.price()?);
        let (amount, listed_code) = *listed.first()?;
        let offers = pair.offers();
        let is_shown = |amount| match offers.iter().any(|offer| offer.price.is_some()) {
            true => offers.iter().any(|offer| offer.covers(amount)),
            false => amount == shown || (pair.is_one_of_many && pair.page.page().shelf().own_amounts.contains(&amount)),
        };
        let agrees = listed.iter().any(|(amount, _)| is_shown(*amount))
            && listed_code.zip(code).is_none_or(|(listed, shown)| listed == shown);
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

fn truth_availability(site: &Site) -> Known<Observed> {
    compare(site, |pair| {
        let listed = Availability::parse(&pair.item.availability)?;
        let marked: Vec<_> = pair.offers().iter().filter_map(|offer| offer.availability).collect();
        let shown = marked.iter().copied().min_by_key(|stock| *stock != listed).or_else(|| pair.page.availability())?;
        let severity = if listed.can_be_bought() == shown.can_be_bought() { Low } else { High };
        Some((listed != shown).then(|| (severity, format!("the feed says {listed}, and the page {shown}"))))
    })
}

/// Having no feed is no fault, but to a diff a feed that goes away is a loss.
fn losing(lack: &Lack) -> Lack {
    Lack { kind: if lack.kind == LackKind::Moot { LackKind::Hidden } else { lack.kind }, ..lack.clone() }
}

/// A feed item, and the page that it is about.
struct Pair<'a> {
    page: &'a ProductPage,
    source: &'a Answer,
    item: &'a Item,
    /// The item's own variant on the page, by SKU, GTIN or URL.
    offer: Option<&'a Offer>,
    /// Other items are about the same page.
    is_one_of_many: bool,
}

impl Pair<'_> {
    fn offers(&self) -> Vec<&Offer> {
        self.offer.map_or_else(
            || self.page.page().product().into_iter().flat_map(|product| &product.offers).collect(),
            |offer| vec![offer],
        )
    }

    fn cites(&self) -> [Cite; 2] {
        let (page, answer) = (self.page.page(), &self.page.answer);
        let on_page = page
            .product()
            .map(|product| product.span.clone())
            .or_else(|| Some(page.shelf().price.as_ref()?.span.clone()));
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
fn items(site: &Site) -> Known<Vec<(&Answer, &Item)>> {
    let in_feed = site
        .shop
        .feed
        .as_ref()
        .ok()
        .and_then(|file| Some(file.feed().ok()?.iter().map(|item| (&file.answer, item)).collect()));
    let listed = in_feed
        .or_else(|| Some(site.shop.catalogue.as_ref()?.items.iter().map(|(answer, item)| (answer, item)).collect()));
    listed.ok_or_else(|| {
        site.shop
            .feed
            .need()
            .map_or_else(|lack| losing(&lack).hiding(), |file| Lack::hidden("the feed can't be read").at(file.cite()))
    })
}

fn pairs<'a>(site: &Site, page: &'a ProductPage, items: &[(&'a Answer, &'a Item)]) -> Vec<Pair<'a>> {
    let url = page.answer.url();
    let offers = page.page().product().map_or(&[][..], |product| &product.offers);
    let only =
        |is_match: &dyn Fn(&Offer) -> bool| match offers.iter().filter(|offer| is_match(offer)).collect::<Vec<_>>()[..]
        {
            [offer] => Some(offer),
            _ => None,
        };
    let name = url.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let matched = items.iter().filter_map(|&(source, item)| {
        // Resolving every link of a large feed would take longer than all the rest.
        let link = (item.link.contains(name) || !item.link.is_ascii())
            .then(|| site.scope.resolve(url, &item.link))
            .flatten()
            .filter(|link| !item.link.is_empty() && leads_to_product(link, url));
        let gtin = offers.iter().any(|offer| offer.gtin.is_some()).then(|| normal_gtin(&item.gtin)).flatten();
        let by_id = only(&|offer| offer.sku.as_ref().is_some_and(|sku| sku.eq_ignore_ascii_case(&item.id)))
            .or_else(|| only(&|offer| gtin.is_some() && offer.gtin == gtin));
        let by_query = || {
            only(&|offer| {
                link.as_ref().and_then(url::Url::query).is_some_and(|query| {
                    offer
                        .url
                        .as_ref()
                        .and_then(|own| own.split_once('?'))
                        .is_some_and(|(_, own)| query.split('&').any(|pair| pair == own))
                })
            })
        };
        (link.is_some() || by_id.is_some()).then(|| Pair {
            page,
            source,
            item,
            offer: by_id.or_else(by_query),
            is_one_of_many: false,
        })
    });
    let mut pairs: Vec<_> = matched.collect();
    let is_one_of_many = pairs.len() > 1;
    pairs.iter_mut().for_each(|pair| pair.is_one_of_many = is_one_of_many);
    pairs
}

type Difference = Option<(Severity, String)>;

/// `differ` gives `None` for a pair that can't be compared.
fn compare(site: &Site, differ: impl Fn(&Pair<'_>) -> Option<Difference>) -> Known<Observed> {
    let (pages, items) = (products(site)?, items(site)?);
    let mut compared: Vec<(Pair<'_>, Difference)> = Vec::new();
    for page in pages {
        let results: Vec<_> = pairs(site, page, &items)
            .into_iter()
            .filter_map(|pair| differ(&pair).map(|difference| (pair, difference)))
            .collect();
        // A page that doesn't describe each variant speaks for one of them, so one that agrees is enough.
        let one_agrees = results.iter().any(|(_, difference)| difference.is_none());
        compared.extend(
            results
                .into_iter()
                .filter(|(pair, difference)| difference.is_none() || pair.offer.is_some() || !one_agrees),
        );
    }
    if compared.is_empty() {
        return Err(Lack {
            cites: items.first().map(|(source, _)| source.cite()).into_iter().collect(),
            ..Lack::moot("no item in the feed can be compared with a sampled product")
        });
    }
    Ok([High, Low].into_iter().fold(
        Observed::of(compared.iter().flat_map(|(pair, _)| pair.cites())),
        |observed, severity| {
            let faults: Vec<_> = compared
                .iter()
                .filter_map(|(pair, difference)| {
                    Some((pair, &difference.as_ref().filter(|(own, _)| *own == severity)?.1))
                })
                .collect();
            let message = faults
                .first()
                .map(|(pair, message)| format!("for {}, {message}", pair.page.answer.path()))
                .unwrap_or_default();
            observed.find(severity, message, faults.iter().flat_map(|(pair, _)| pair.cites()))
        },
    ))
}
