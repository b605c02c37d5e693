//! What a cart or a checkout page hands to its scripts. It says what they would draw.

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use super::Page;
use crate::formats::cart::CartState;
use crate::formats::json::{self, Loose};

/// Settings that say whether a guest may order: WooCommerce's two checkouts, Magento's and BigCommerce's.
const GUEST_SETTINGS: [&str; 4] = [
    "checkoutAllowsGuest",
    "option_guest_checkout",
    "isGuestCheckoutAllowed",
    "guestCheckoutEnabled",
];

#[derive(Default)]
pub(crate) struct Preloaded {
    pub cart: Option<CartState>,
    pub checkout_page: Option<CheckoutPage>,
    pub guests: Option<GuestSetting>,
}

/// The page that the shop's settings name as its checkout.
pub(crate) enum CheckoutPage {
    At(Url),
    Unpublished,
}

#[derive(Clone, Copy)]
pub(crate) struct GuestSetting {
    pub name: &'static str,
    pub is_on: bool,
}

impl Preloaded {
    pub(super) fn read(page: &Page) -> Self {
        let mut state = Self::default();
        for script in page.scripts() {
            let source = script.raw_text();
            state.guests = state.guests.or_else(|| guest_setting(&source));
            for decoded in encoded_strings(&source) {
                state.guests = state.guests.or_else(|| guest_setting(&decoded));
                let Ok(document) = json::parse(&decoded) else {
                    continue;
                };
                state.cart = state
                    .cart
                    .or_else(|| document.walk().find_map(CartState::parse));
                state.checkout_page = state
                    .checkout_page
                    .or_else(|| checkout_page(page, &document));
            }
        }
        state
    }
}

/// WordPress writes its state as `JSON.parse(decodeURIComponent('…'))`.
fn encoded_strings(script: &str) -> impl Iterator<Item = String> {
    script
        .split("decodeURIComponent(")
        .skip(1)
        .filter_map(|rest| {
            let (encoded, _) = rest
                .trim_start()
                .strip_prefix(['\'', '"'])?
                .split_once(['\'', '"'])?;
            Some(percent_decode_str(encoded).decode_utf8_lossy().into_owned())
        })
}

fn guest_setting(source: &str) -> Option<GuestSetting> {
    GUEST_SETTINGS.into_iter().find_map(|name| {
        let (_, rest) = source.split_once(&format!("{name}\""))?;
        let value = rest
            .trim_start()
            .strip_prefix(':')?
            .trim_start_matches([' ', '"']);
        let is_on = match value.split(|c: char| !c.is_ascii_alphanumeric()).next()? {
            "true" | "yes" | "1" => true,
            "false" | "no" | "0" => false,
            _ => return None,
        };
        Some(GuestSetting { name, is_on })
    })
}

fn checkout_page(page: &Page, settings: &Value) -> Option<CheckoutPage> {
    let permalink = settings
        .get("storePages")?
        .get("checkout")?
        .get("permalink")?;
    match permalink.text() {
        Some(link) => page.resolve(link).map(CheckoutPage::At),
        None => Some(CheckoutPage::Unpublished),
    }
}
