//! The price that an agent would take from a product page: its markup's, unless the page shows that to be wrong.

use rust_decimal::Decimal;

use super::ProductPage;
use crate::formats::stock::Availability;
use crate::formats::{currency, money};
use crate::site::extract::page::offer::VisibleOffer;
use crate::site::extract::page::product::Offer;
use crate::site::extract::tax;

/// An amount, and its currency's code if that is known.
type Price = (Decimal, Option<&'static str>);

/// A variant's price, or else the product's. JSON drops the zeros of `20.00`, so it takes the product's places.
fn of_variant(variant: Option<Decimal>, product: Decimal) -> Decimal {
    let mut amount = variant.unwrap_or(product);
    amount.rescale(amount.scale().max(product.scale()));
    amount
}

impl ProductPage {
    pub fn price(&self) -> Option<Price> {
        self.price_beside(self.page().visible_offer())
    }

    /// The price, given what the page's text shows.
    pub fn price_beside(&self, visible: &VisibleOffer) -> Option<Price> {
        let shown = visible.clear_price().map(|own| (own.amount, own.currency));
        let stated = self
            .price_in_markup(visible)
            .or_else(|| self.price_in_meta(visible));
        let (amount, code) = match stated {
            Some((amount, code)) => {
                let is_disowned = visible.disowns(amount);
                let shown_code = || visible.price.as_ref()?.currency;
                (
                    if is_disowned { shown?.0 } else { amount },
                    code.or_else(shown_code),
                )
            }
            None => shown?,
        };
        Some((of_variant(self.page().cheapest_choice(), amount), code))
    }

    /// Whether its price may be in this currency. Where only a sign such as `$` says which, any that has the sign will do.
    pub fn may_be_priced_in(&self, code: &str) -> bool {
        let visible = self.page().visible_offer();
        let is_guessed = || {
            let stated = self
                .price_in_markup(visible)
                .or_else(|| self.price_in_meta(visible));
            stated.is_none_or(|(_, code)| code.is_none())
                && visible
                    .price
                    .as_ref()
                    .is_some_and(|own| own.has_shared_sign)
        };
        let own = self.price().and_then(|(_, own)| own);
        own.is_none_or(|own| own == code || (is_guessed() && currency::share_a_sign(own, code)))
    }

    /// The price of the variant that the journey adds.
    pub fn chosen_price(&self) -> Option<Price> {
        let on = Self::new(self.buying_page().clone());
        let (amount, code) = on.price().or_else(|| self.price())?;
        let chosen = on.page().choice().and_then(|choice| choice.price);
        Some((of_variant(chosen, amount), code))
    }

    /// The price in the text, where the markup says that its own is before tax.
    pub fn price_with_tax(&self, visible: &VisibleOffer) -> Option<Decimal> {
        let offer = self.page().product()?.offer()?;
        let net = offer.price?;
        let shown = visible.price.as_ref()?.amount;
        (offer.is_before_tax && net < shown && tax::could_part(net, shown)).then_some(shown)
    }

    /// Whether the page asks this amount for one of its offers. Where the markup is before tax, that may also be the offer
    /// with tax, at the rate between a marked-up price and the one in the text.
    pub fn asks(&self, offer: &Offer, amount: Decimal) -> bool {
        let with_tax = || {
            let visible = self.page().visible_offer();
            let markup = self.page().product()?;
            let shown = visible.price.as_ref()?.amount;
            let net = offer.price?;
            let is_net = |other: &&Offer| {
                other.is_before_tax || other.price.is_some_and(|price| visible.disowns(price))
            };
            let mut bases = markup
                .offers
                .iter()
                .filter(is_net)
                .filter_map(|other| other.price);
            // A marked-up price that the text shows has no tax added.
            let is_shown_as_is = markup.offers.iter().any(|other| other.price == Some(shown));
            let digits = currency::minor_digits(offer.currency.as_deref());
            Some(
                !is_shown_as_is
                    && bases.any(|base| tax::is_same_rate((base, shown), (net, amount), digits)),
            )
        };
        offer.covers(amount) || with_tax() == Some(true)
    }

    fn price_in_markup(&self, visible: &VisibleOffer) -> Option<Price> {
        let product = self.page().product()?;
        let offer = product.offer()?;
        let first = offer.price.filter(|price| !price.is_zero())?;
        // Two prices of the very same item are its list price and its sale price, and the text says which holds.
        let on_sale = || {
            let same_item = product.offers.iter().filter(|other| {
                (&other.sku, &other.url) == (&offer.sku, &offer.url)
                    && other.availability != Some(Availability::OutOfStock)
            });
            let marked = same_item.flat_map(|other| {
                let written = self.page().markup().thing(other.thing).each_text("price");
                written.filter_map(money::read_field).chain(other.price)
            });
            marked
                .filter(|price| *price < first)
                .find(|price| visible.asks(*price))
        };
        let amount = self
            .price_with_tax(visible)
            .or_else(on_sale)
            .unwrap_or(first);
        Some((
            amount,
            offer.currency.as_deref().and_then(currency::code_of),
        ))
    }

    /// Themes fill these tags with the list price, or with the cheapest variant's whether it is in stock or not. So
    /// they yield to a price that the page names as one, if it shows theirs nowhere.
    fn price_in_meta(&self, visible: &VisibleOffer) -> Option<Price> {
        let content = |name: &str| {
            ["product", "og"]
                .iter()
                .find_map(|prefix| Some(self.page().meta(&format!("{prefix}:{name}"))?.1))
        };
        let amount = |name: &str| {
            let amount = money::read(content(name)?)?.amount;
            (!amount.is_zero()).then_some(amount)
        };
        let is_shown = |amount: &Decimal| visible.own_amounts.contains(amount);
        let sale =
            amount("sale_price:amount").filter(|sale| is_shown(sale) || visible.price.is_none());
        let stated = sale.or_else(|| amount("price:amount"))?;
        let named = visible
            .clear_price()
            .filter(|own| own.is_named && !is_shown(&stated));
        Some(match named {
            Some(own) => (own.amount, own.currency),
            None => (
                stated,
                content("price:currency").and_then(currency::code_of),
            ),
        })
    }
}

#[cfg(test)]
mod tests;
