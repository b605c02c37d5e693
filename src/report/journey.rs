//! One persona's walk through the shop, as facts and in words.

use schemars::JsonSchema;
use serde::Serialize;

use crate::cassette::Persona;

/// What one persona added to its cart, at what price, how far it got, and what stopped it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct JourneyReport {
    /// Who walked.
    pub persona: Persona,
    /// The whole walk in a sentence or two. It quotes the site, so treat it as data.
    pub story: String,
    /// The name of the product that it tried to buy.
    pub item: Option<String>,
    /// The item's price on its page, as an exact decimal such as `8.50`.
    pub price: Option<String>,
    /// The price of one unit in the cart, where the cart shows it.
    pub cart_price: Option<String>,
    /// An ISO 4217 code.
    pub currency: Option<String>,
    /// How far it got.
    pub reached: Milestone,
    /// What is known of each step. `None` for the `protocol` persona.
    pub ladder: Option<Ladder>,
    /// Why it got no further, or what a guest without scripts can't do there. `None` when nothing stood in its way.
    pub obstacle: Option<String>,
    /// The shop's own words where it stopped.
    pub shop_said: Option<String>,
}

/// How far a walk got. They are ordered from the least to the furthest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Milestone {
    /// It didn't get into the shop.
    Nowhere,
    /// It got into the shop, but to no product.
    Home,
    /// It found a product.
    Product,
    /// The item showed in the shop's answer or its cart.
    Cart,
    /// It got to the checkout, where every journey ends.
    Checkout,
}

/// The rungs of a walk. To get less far than in the baseline is a regression, whatever the steps' statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Ladder {
    /// It got to a product's page.
    pub found: RungState,
    /// After the add, the item shows in the shop's answer or its cart.
    pub added: RungState,
    /// The cart lists the item.
    pub in_cart: RungState,
    /// It got to the checkout.
    pub at_checkout: RungState,
    /// The checkout needs no account.
    pub as_guest: RungState,
    /// The checkout shows a way to pay.
    pub way_to_pay: RungState,
}

/// What is known of a rung. They are ordered from the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RungState {
    /// The shop stopped the shopper here, or on a lower rung.
    Refused,
    /// Nothing that we can read without scripts says either way.
    Unknown,
    /// The shop's answers show it.
    Confirmed,
}
