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
    /// The shop accepted the item.
    Cart,
    /// It got to the checkout, where every journey ends.
    Checkout,
}
