//! A product's price and stock as its page shows them, for pages without markup.

mod caption;
pub(crate) mod clues;
mod company;
mod hints;
mod landmarks;
mod notice;
pub(crate) mod rank;
mod tags;

use clues::{Clue, FORMER};
use landmarks::Landmarks;
use rank::{Candidate, Weights};
use rust_decimal::Decimal;

use super::Page;
use crate::formats::money::Money;
use crate::formats::stock::Availability;
use crate::formats::{Span, currency};

/// A menu can show thousands of prices before the product's.
const MAX_TAGS: usize = 3000;
const MAX_OWN_TAGS: usize = 400;

pub(crate) struct VisibleOffer {
    /// The amount that is likeliest to be the price.
    pub price: Option<ShownPrice>,
    /// Every amount that may be the product's own, former prices and other variants included.
    pub own_amounts: Vec<Decimal>,
    pub stock: Option<(Availability, Span)>,
    pub candidates: Vec<Candidate>,
}

#[derive(Clone)]
pub(crate) struct ShownPrice {
    pub amount: Decimal,
    pub currency: Option<&'static str>,
    /// Several currencies have its sign, so `currency` may be a guess.
    pub has_shared_sign: bool,
    pub span: Span,
    /// The page itself calls it a price, in a class or the like.
    pub is_named: bool,
    /// No other amount comes close, so it can be given as the price.
    pub is_clear: bool,
}

impl VisibleOffer {
    pub(super) fn read(page: &Page) -> Self {
        Self::weighed(page, &rank::WEIGHTS)
    }

    pub fn weighed(page: &Page, weights: &Weights) -> Self {
        let landmarks = Landmarks::of(page);
        let own = tags::read(&landmarks.texts)
            .take(MAX_TAGS)
            .filter(|tag| !landmarks.is_foreign(tag.node));
        let tags: Vec<_> = own.take(MAX_OWN_TAGS).collect();
        let stock = notice::read(&landmarks).map(|(stock, node)| (stock, node.span()));
        let is_off_sale = stock
            .as_ref()
            .is_some_and(|(stock, _)| !stock.can_be_bought())
            || (!tags.is_empty() && notice::withholds_price(&landmarks));
        let candidates = rank::candidates(&landmarks, &tags, is_off_sale);
        Self {
            price: rank::best(&candidates, weights).map(|at| ShownPrice {
                amount: tags[at].money.amount,
                currency: currency_of(page, &tags[at].money),
                has_shared_sign: tags[at]
                    .money
                    .sign
                    .as_deref()
                    .is_some_and(|sign| currency::code_of(sign).is_none()),
                span: tags[at].node.span(),
                is_named: candidates[at].clues.has(Clue::NamedAsPrice),
                is_clear: rank::wins_clearly(&candidates, weights, at),
            }),
            own_amounts: tags.iter().map(|tag| tag.money.amount).collect(),
            stock,
            candidates,
        }
    }

    pub fn clear_price(&self) -> Option<&ShownPrice> {
        self.price.as_ref().filter(|price| price.is_clear)
    }

    /// Whether the page shows this amount, with nothing against it.
    pub fn asks(&self, amount: Decimal) -> bool {
        (self.candidates.iter()).any(|own| own.amount == amount && own.is_asked())
    }

    /// Whether the page shows this amount only as one that a buyer doesn't pay: a former price, a net one, or that of
    /// a variant which is sold out.
    pub fn disowns(&self, amount: Decimal) -> bool {
        let Some(price) = &self.price else {
            return false;
        };
        let is_disowned = |own: &Candidate| {
            if price.amount < amount {
                own.clues.has_any(&FORMER) || own.clues.has(Clue::OfSoldOutVariant)
            } else {
                own.clues
                    .has_any(&[Clue::NetBesideGross, Clue::OfSoldOutVariant])
            }
        };
        let mut same = self
            .candidates
            .iter()
            .filter(|own| own.amount == amount)
            .peekable();
        same.peek().is_some() && same.all(is_disowned)
    }
}

fn currency_of(page: &Page, money: &Money) -> Option<&'static str> {
    let declared = ["product:price:currency", "og:price:currency"]
        .iter()
        .find_map(|name| currency::code_of(page.meta(name)?.1));
    let Some(sign) = money.sign.as_deref() else {
        return declared;
    };
    let lang = page.lang().unwrap_or_default().to_ascii_lowercase();
    let regions = page
        .url
        .host_str()
        .and_then(|host| host.rsplit('.').next())
        .into_iter()
        .chain(lang.rsplit(['-', '_']));
    let shared = || {
        regions
            .filter(|region| region.len() == 2)
            .find_map(|region| currency::code_in_locale(sign, region))
    };
    currency::code_of(sign)
        .or(declared)
        .or_else(shared)
        .or((sign == "$").then_some("USD"))
}

#[cfg(test)]
mod tests;
