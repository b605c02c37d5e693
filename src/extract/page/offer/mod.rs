//! A product's price and stock as its page shows them, for pages without markup.

mod caption;
mod hints;
mod landmarks;
mod notice;
mod rank;
mod tags;

use landmarks::Landmarks;
use rust_decimal::Decimal;

use super::Page;
use crate::formats::money::Money;
use crate::formats::stock::Availability;
use crate::formats::{Span, currency};

/// A menu can show thousands of prices before the product's.
const MAX_TAGS: usize = 3000;
const MAX_OWN_TAGS: usize = 400;

pub(crate) struct VisibleOffer {
    pub price: Option<ShownPrice>,
    /// Every amount that may be the product's own, former prices and other variants included.
    pub own_amounts: Vec<Decimal>,
    pub stock: Option<(Availability, Span)>,
}

#[derive(Clone)]
pub(crate) struct ShownPrice {
    pub amount: Decimal,
    pub currency: Option<&'static str>,
    pub span: Span,
}

impl VisibleOffer {
    pub(super) fn read(page: &Page) -> Self {
        let landmarks = Landmarks::of(page);
        let own = tags::read(&landmarks.texts)
            .take(MAX_TAGS)
            .filter(|tag| !landmarks.is_foreign(tag.node));
        let tags: Vec<_> = own.take(MAX_OWN_TAGS).collect();
        Self {
            price: rank::best(&landmarks, &tags).map(|tag| ShownPrice {
                amount: tag.money.amount,
                currency: currency_of(page, &tag.money),
                span: tag.node.span(),
            }),
            own_amounts: tags.iter().map(|tag| tag.money.amount).collect(),
            stock: notice::read(&landmarks).map(|(stock, node)| (stock, node.span())),
        }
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
