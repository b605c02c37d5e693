//! The keys that a shop hands out for a basket or a draft order. Whoever holds one can read and change what it opens.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::cassette::Exchange;
use crate::cassette::secrets::looks_random;

/// A value after the name of such a key, in JSON, a script, a query or an attribute, plain or encoded.
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    let name = "(?:order[_-]?key|(?:cart|basket|checkout|quote)[_-]?(?:token|key|id|uuid))";
    value_after(name)
});
/// In a cart's own JSON, the key needs no longer name.
static IN_CART: LazyLock<Regex> = LazyLock::new(|| value_after(r#""(?:token|entity_id)"#));
/// WooCommerce's order keys and Shopify's checkout addresses are known by their shapes.
static SHAPED: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"(?-u)wc_order_([A-Za-z0-9]{8,})|/(?:checkouts|cart/c)/(?:[a-z]{1,2}/)?([A-Za-z0-9_-]{16,})",
    )
});

fn value_after(name: &str) -> Regex {
    let quote = r#"(?:\\?"|%22|&quot;|')?"#;
    compile(&format!(
        r"(?i-u){name}{quote}\s*(?::|=|%3A)\s*{quote}([A-Za-z0-9_.-]{{16,}})"
    ))
}

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is fixed, and a test compiles it")
}

/// The keys in a shopper's exchange: in its URL, its redirect or its body.
pub(super) fn of(exchange: &Exchange) -> Vec<String> {
    let mut keys = within(exchange.key.url.as_str().as_bytes());
    if let Some(response) = exchange.response() {
        let redirects = response.headers.all("location");
        keys.extend(redirects.flat_map(|location| within(location.as_bytes())));
        keys.extend(within(response.body.bytes()));
    }
    keys
}

fn within(bytes: &[u8]) -> Vec<String> {
    let has = |marker: &str| memchr::memmem::find(bytes, marker.as_bytes()).is_some();
    let mut keys = captured(&NAMED, bytes);
    // Shopify's cart, and the state of Magento's checkout.
    if has("\"item_count\"") || has("\"quoteData\"") {
        keys.extend(captured(&IN_CART, bytes));
    }
    keys.retain(|key| looks_random(key));
    // A folder of assets may be called `checkouts` too, and its files have words for names.
    let is_worded =
        |key: &String| !key.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase());
    keys.extend(
        captured(&SHAPED, bytes)
            .into_iter()
            .filter(|key| !is_worded(key)),
    );
    keys
}

fn captured(pattern: &Regex, bytes: &[u8]) -> Vec<String> {
    pattern
        .captures_iter(bytes)
        .filter_map(|groups| groups.iter().skip(1).flatten().next())
        .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::within;

    #[test]
    fn a_key_is_found_however_the_shop_spells_it() {
        let key = "k3J9xQ2mZ8pL5vB7nW4r";
        let places = [
            "%22order_key%22%3A%22wc_order_KEY%22",
            "%22Cart-Token%22%3A%22KEY%22%2C",
            r#"{"token": "KEY?key=1", "item_count": 1}"#,
            r#"{"quoteData":{"entity_id":"KEY"}}"#,
            r#"{\"cartId\":\"KEY\"}"#,
            "<div data-checkout-token='KEY'>",
            "/checkouts/cn/KEY/en-us",
        ];
        for place in places {
            let found = within(place.replace("KEY", key).as_bytes());
            assert!(found.iter().any(|own| own == key), "{place}: {found:?}");
        }
    }

    #[test]
    fn names_and_words_are_no_keys() {
        let page = r#"<div data-cart-id="shopping-cart-drawer"><script src=/checkouts/internal-preloads-file.js>
            {"token": "k3J9xQ2mZ8pL5vB7nW4r", "order_key": ""}"#;
        assert_eq!(within(page.as_bytes()), [""; 0]);
    }
}
