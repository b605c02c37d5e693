//! A cart as JSON: that of WooCommerce's Store API, and Shopify's.

use rust_decimal::Decimal;
use serde_json::Value;

use super::currency;
use super::json::Loose;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CartState {
    pub items: Vec<CartItem>,
    /// Something is to be paid, and the shop lists no way to pay it.
    pub has_no_payment: bool,
    /// The first fault that keeps the shop from taking this order.
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CartItem {
    pub name: String,
    pub link: Option<String>,
    /// Of one unit, as the cart would show it.
    pub price: Option<Decimal>,
    pub currency: Option<&'static str>,
    /// On one unit. The price may hold it or not.
    pub tax: Decimal,
}

impl CartState {
    /// `None` if the JSON is neither platform's cart.
    pub fn parse(cart: &Value) -> Option<Self> {
        let items = cart.get("items")?.as_array()?.iter();
        let items = if cart["items_count"].is_u64() {
            items.map(woocommerce).collect()
        } else if cart["item_count"].is_u64() {
            items.map(|item| shopify(cart, item)).collect()
        } else {
            return None;
        };
        let error = cart["errors"].list().first();
        Some(Self {
            items,
            has_no_payment: cart["needs_payment"] == true
                && cart["payment_methods"]
                    .as_array()
                    .is_some_and(Vec::is_empty),
            error: error.and_then(|error| Some(unescaped(error["message"].text()?))),
        })
    }
}

fn unescaped(text: &str) -> String {
    htmlize::unescape(text).into_owned()
}

fn woocommerce(item: &Value) -> CartItem {
    let prices = &item["prices"];
    let amount = |minor: &Value| {
        let scale = u32::try_from(prices["currency_minor_unit"].as_u64()?).ok()?;
        Decimal::try_new(minor.text()?.parse().ok()?, scale).ok()
    };
    let quantity = Decimal::from(item["quantity"].as_u64().unwrap_or(1));
    let tax = amount(&item["totals"]["line_subtotal_tax"]);
    CartItem {
        name: unescaped(item["name"].text().unwrap_or_default()),
        link: item["permalink"].text().map(str::to_owned),
        price: amount(&prices["price"]),
        currency: prices["currency_code"].text().and_then(currency::code_of),
        tax: tax
            .and_then(|tax| tax.checked_div(quantity))
            .unwrap_or_default(),
    }
}

fn shopify(cart: &Value, item: &Value) -> CartItem {
    let name = item["product_title"].text().or(item["title"].text());
    CartItem {
        name: name.unwrap_or_default().to_owned(),
        link: item["url"].text().map(str::to_owned),
        // Always times 100, whatever the currency.
        price: item["price"].as_i64().map(|price| Decimal::new(price, 2)),
        currency: cart["currency"].text().and_then(currency::code_of),
        tax: Decimal::ZERO,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_price_is_of_one_unit_in_major_units() {
        let carts = [
            json!({"items_count": 2, "items": [{"name": "Tea &amp; tin", "quantity": 2,
                "prices": {"price": "1250", "currency_minor_unit": 2, "currency_code": "EUR"}}]}),
            json!({"item_count": 2, "currency": "EUR", "items": [{"product_title": "Tea & tin", "price": 1250}]}),
        ];
        for cart in carts {
            let item = CartState::parse(&cart).unwrap().items.remove(0);
            assert_eq!(
                (item.name.as_str(), item.price, item.currency),
                ("Tea & tin", Some(Decimal::new(1250, 2)), Some("EUR"))
            );
        }
        assert_eq!(CartState::parse(&json!({"items": []})), None);
    }

    #[test]
    fn a_free_cart_needs_no_way_to_pay() {
        let has_no_payment = |needs: bool| {
            let cart = json!({"items_count": 1, "items": [], "needs_payment": needs, "payment_methods": []});
            CartState::parse(&cart).unwrap().has_no_payment
        };
        assert_eq!([true, false].map(has_no_payment), [true, false]);
    }
}
