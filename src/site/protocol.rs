//! What the `protocol` persona met in the shop's UCP service.

use serde_json::Value;

use super::{Answer, Cite, Known, ProductPage, Site, Unavailable};
use crate::formats::feed::FeedItem;
use crate::formats::ucp_shopping::{
    self, Binding, CatalogProduct, CatalogVariant, ShoppingService, UcpPrice,
};

pub(crate) struct ProtocolJourney {
    /// `None` when the shop declares no service that can be called.
    pub binding: Option<Binding>,
    pub found: CallResult<CatalogHit>,
    /// What it asked a cart or a checkout for.
    pub item: Option<WantedItem>,
    pub cart: CallResult<Basket>,
    pub checkout: CallResult<Basket>,
}

/// A step that an earlier one kept it from reaching holds that step's stop.
pub(crate) type CallResult<T> = Result<T, CallStop>;

/// Why a step has no result. What is absent is the shop's failure; any other kind leaves the step undecided.
#[derive(Clone)]
pub(crate) struct CallStop {
    pub unavailable: Unavailable,
    pub shop_said: Option<String>,
    /// It is an earlier step's stop, and this step sent nothing.
    pub is_inherited: bool,
}

impl From<Unavailable> for CallStop {
    fn from(unavailable: Unavailable) -> Self {
        Self {
            unavailable,
            shop_said: None,
            is_inherited: false,
        }
    }
}

impl CallStop {
    pub fn inherited(&self) -> Self {
        Self {
            is_inherited: true,
            ..self.clone()
        }
    }
}

/// The product and the variant that it chose among a search's results.
#[derive(Clone)]
pub(crate) struct CatalogHit {
    pub answer: Answer,
    pub product: CatalogProduct,
    pub variant: CatalogVariant,
    /// The sampled page of the same product.
    pub page: Option<ProductPage>,
}

#[derive(Clone)]
pub(crate) struct WantedItem {
    pub id: String,
    pub title: Option<String>,
    pub currency: Option<String>,
    pub page: Option<ProductPage>,
    /// The feed's item, where that gave the id.
    pub in_feed: Option<FeedItem>,
    pub quantity: u64,
    /// No catalog gave the id: it is the feed's, or the page's SKU.
    pub is_guessed: bool,
}

/// A cart or a checkout that the shop opened.
pub(crate) struct Basket {
    pub answer: Answer,
    pub payload: Value,
    /// Why it is still open, if it is.
    pub cancelled: Known<()>,
}

impl Basket {
    /// Without and with the tax that is listed apart.
    pub fn unit_prices(&self, item: &WantedItem) -> Option<[UcpPrice; 2]> {
        ucp_shopping::unit_prices(&self.payload, &item.id)
    }
}

impl CatalogHit {
    pub fn is_sold_out(&self) -> bool {
        self.variant.is_available == Some(false)
    }

    /// The first such member of the chosen variant, or else the variant's id.
    pub fn cite_member(&self, name: &str) -> Cite {
        let text = self.answer.text();
        let id = Value::from(self.variant.id.as_str()).to_string();
        let member = format!("\"{name}\"");
        let start = text.find(&id).unwrap_or(0);
        match text[start..].find(&member) {
            Some(offset) => self.answer.cite_span(member_span(text, start + offset)),
            None => self.answer.cite_text(&id),
        }
    }
}

/// From a member's name to the end of the innermost object that follows or holds it.
fn member_span(text: &str, start: usize) -> std::ops::Range<usize> {
    start
        ..text[start..]
            .find('}')
            .map_or(text.len(), |end| start + end + 1)
}

impl Site {
    /// Whether the merchant sells through UCP, and has no storefront for a browser to walk.
    pub fn is_api_only(&self) -> bool {
        let has_no_home = self
            .home
            .answer()
            .is_some_and(|home| matches!(home.status(), 404 | 405 | 410));
        let has_service = self
            .shop
            .ucp
            .iter()
            .any(|profile| ShoppingService::of(profile.value()).is_some());
        // Product pages show a storefront whose home is broken, unless the service was seen to sell without it.
        let sells = |journey: &ProtocolJourney| journey.found.is_ok() || journey.checkout.is_ok();
        let stands_alone =
            self.shop.served().next().is_none() || self.protocol.as_ref().is_some_and(sells);
        has_no_home && has_service && stands_alone
    }
}
