//! The cart's price against the product page's.

use rust_decimal::Decimal;

use crate::formats::cart::CartItem;
use crate::formats::money;
use crate::formats::stock::Availability;
use crate::site::ProductPage;
use crate::site::extract::page::{CartLine, Page};
use crate::site::extract::tax;
use crate::site::extract::words::Topic;
use crate::site::journey::CartPrice;

/// Tax is rounded, so two prices may be this far apart.
const CENT: Decimal = Decimal::from_parts(1, 0, 0, false, 2);

pub(super) fn of_line(
    product: &ProductPage,
    line: &CartLine<'_>,
    cart: &Page,
) -> Option<CartPrice> {
    let promised = promised(product);
    if let Some(&amount) = line
        .unit_prices
        .iter()
        .find(|amount| promised.contains(amount))
    {
        return Some(CartPrice {
            amount,
            differs: false,
        });
    }
    let amount = *line.unit_prices.first()?;
    let says_net = [cart, product.buying_page().page()]
        .iter()
        .any(|page| page.topics().has(Topic::BeforeTax));
    let lists_as_tax = |gap: Decimal| {
        cart.topics().has(Topic::Tax)
            && cart
                .amounts()
                .into_iter()
                .any(|listed| (listed - gap).abs() <= CENT)
    };
    let is_tax = |price: &Decimal| {
        tax::could_part(*price, amount) && (says_net || lists_as_tax((amount - price).abs()))
    };
    Some(CartPrice {
        amount,
        differs: !promised.is_empty() && !promised.iter().any(is_tax),
    })
}

pub(super) fn of_item(product: &ProductPage, item: &CartItem) -> Option<CartPrice> {
    let amount = item.price?;
    let promised = promised(product);
    let is_tax_aside = |price: &Decimal| {
        *price == amount
            || (!item.tax.is_zero() && ((amount - price).abs() - item.tax).abs() <= CENT)
    };
    let on_page = product.chosen_price().and_then(|(_, code)| code);
    // A shop may sell to a visitor in another currency than its markup names.
    let is_comparable = on_page
        .zip(item.currency)
        .is_none_or(|(page, cart)| page == cart);
    Some(CartPrice {
        amount,
        differs: is_comparable && !promised.is_empty() && !promised.iter().any(is_tax_aside),
    })
}

/// The prices at which the page offers what its form adds.
fn promised(product: &ProductPage) -> Vec<Decimal> {
    let page = product.buying_page().page();
    let mut prices: Vec<Decimal> = product
        .chosen_price()
        .map(|(amount, _)| amount)
        .into_iter()
        .collect();
    if page.choice().is_some_and(|choice| choice.price.is_some()) {
        return prices;
    }
    // The form's own variant is one of the markup's, or the one that the text shows.
    prices.extend(
        page.visible_offer()
            .price
            .as_ref()
            .map(|shown| shown.amount),
    );
    let shown = page.visible_offer();
    if page.product().is_none() && shown.price.as_ref().is_some_and(|price| !price.is_named) {
        // Nothing on the page says which of its amounts is the price, so we may have taken the wrong one.
        prices.extend(&shown.own_amounts);
    }
    let offers = page
        .offers()
        .iter()
        .filter(|offer| offer.availability.is_none_or(Availability::can_be_bought));
    for offer in offers {
        if offer
            .highest_price
            .is_some_and(|highest| Some(highest) != offer.price)
        {
            // A range promises no one price.
            return Vec::new();
        }
        prices.extend(offer.price.map(|price| price.round_dp(2)));
    }
    if let Some((form, _)) = page
        .buying()
        .form(page)
        .filter(|(form, _)| form.is_group(page))
    {
        prices.extend(
            money::prices(&form.node(page).text())
                .iter()
                .map(|price| price.amount),
        );
    }
    prices
}
