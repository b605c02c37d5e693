//! Whether the feed tells the same story as the pages.

use std::collections::HashSet;
use std::fmt::Display;

use self::Agreement::{Agrees, Differs};
use super::listings::{self, Listed};
use super::products::products;
use crate::checks::verdict::Verdict;
use crate::checks::{Check, Harm, OfSite};
use crate::formats::stock::Availability;
use crate::formats::{currency, money};
use crate::report::Severity::{self, High, Low};
use crate::site::extract::words::fold;
use crate::site::{Known, Site, Unavailable};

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
        let title = &pair.item.title;
        let name = pair.page.name().filter(|_| !title.is_empty())?;
        let page = pair.page.page();
        let brand = page.product().and_then(|product| product.brand(page));
        let brand = fold(brand.unwrap_or_default());
        let words = |text: &str| {
            let is_brand = |word: &&str| brand.split(' ').any(|own| own == *word);
            let words = text.split(' ').filter(|word| !is_brand(word));
            HashSet::<String>::from_iter(words.map(str::to_owned))
        };
        let [plain_title, plain_name] = [fold(title), fold(&name)];
        let listed = words(&plain_title);
        let shown = words(&plain_name);
        // Scripts without spaces are one long word, so containment counts too.
        let is_same = listed.is_subset(&shown)
            || shown.is_subset(&listed)
            || plain_title.contains(&plain_name);
        let is_alike = listed.intersection(&shown).count() * 2 >= listed.len().min(shown.len())
            || strsim::sorensen_dice(&plain_title, &plain_name) >= 0.5;
        let severity = if is_alike { Low } else { High };
        let [title, name] = [title, &name].map(|text| format!("\"{text}\""));
        Some(Agreement::of(is_same, severity, title, name))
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
        let (shown, code) = pair.page.price()?;
        let prices = pair.item.prices_at(site.recorded_at);
        let (amount, listed_code) = *prices.first()?;
        let offers = pair.offers();
        let marked = offers.iter().find_map(|offer| offer.price);
        let is_shown = |amount| {
            if marked.is_some() {
                return offers.iter().any(|offer| pair.page.asks(offer, amount));
            }
            let amounts = &pair.page.page().visible_offer().own_amounts;
            currency::round(amount, code) == currency::round(shown, code)
                || (pair.is_one_of_many && amounts.contains(&amount))
        };
        let agrees = prices.iter().any(|(amount, _)| is_shown(*amount))
            && listed_code.is_none_or(|listed| pair.page.may_be_priced_in(listed));
        let listed = money::spell(amount, listed_code);
        let shown = money::spell(marked.unwrap_or(shown), code);
        Some(Agreement::of(agrees, High, listed, shown))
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
        let marked = pair.offers().iter().filter_map(|offer| offer.availability);
        let nearest = marked.min_by_key(|stock| *stock != listed);
        let shown = nearest.or_else(|| pair.page.availability())?;
        let is_alike = listed.can_be_bought() == shown.can_be_bought();
        // A catalogue's flag says only that it can be bought, and a platform marks up a backorder as in stock.
        let in_text = pair.page.page().visible_offer().stock.as_ref();
        let is_told_in_part = match listed {
            Availability::InStock => pair.item.is_from_catalogue,
            _ => in_text.is_some_and(|(stock, _)| *stock == listed),
        };
        let agrees = listed == shown || (is_alike && is_told_in_part);
        let severity = if is_alike { Low } else { High };
        Some(Agreement::of(agrees, severity, listed, shown))
    })
}

/// How an item and its page compare.
enum Agreement {
    Agrees,
    Differs(Severity, String),
}

impl Agreement {
    fn of(agrees: bool, severity: Severity, listed: impl Display, shown: impl Display) -> Self {
        if agrees {
            return Self::Agrees;
        }
        let message = format!("the feed says {listed}, and the page {shown}");
        Self::Differs(severity, message)
    }
}

/// `agreement` gives `None` for a pair that can't be compared.
fn compare(site: &Site, agreement: impl Fn(&Listed<'_>) -> Option<Agreement>) -> Known<Verdict> {
    let pages = products(site)?;
    let items = listings::items(site)?;
    let mut compared = Vec::new();
    for pairs in listings::by_page(site, &pages, &items) {
        let results = pairs
            .into_iter()
            .filter_map(|pair| Some((agreement(&pair)?, pair)));
        let mut results = Vec::from_iter(results);
        // A page that doesn't describe each variant speaks for one of them, so one that agrees is enough.
        let one_agrees = results.iter().any(|(own, _)| matches!(own, Agrees));
        results.retain(|(own, pair)| {
            let is_excused = one_agrees || pair.has_siblings_with_own_pages;
            matches!(own, Agrees) || pair.offer.is_some() || !is_excused
        });
        compared.extend(results);
    }
    if compared.is_empty() {
        let why = "no item in the feed can be compared with a sampled product";
        return Err(Unavailable {
            cites: Vec::from_iter(items.first().map(|(source, _)| source.cite())),
            ..Unavailable::not_applicable(why)
        });
    }
    let mut verdict = Verdict::citing(compared.iter().flat_map(|(_, pair)| pair.cites()));
    for severity in [High, Low] {
        let faults = compared.iter().filter_map(|(own, pair)| match own {
            Differs(own, message) if *own == severity => Some((message, pair)),
            _ => None,
        });
        if let Some((message, first)) = faults.clone().next() {
            let message = format!("for {}, {message}", first.page.answer.path());
            verdict = verdict.finding(severity, message, faults.flat_map(|(_, pair)| pair.cites()));
        }
    }
    Ok(verdict)
}
