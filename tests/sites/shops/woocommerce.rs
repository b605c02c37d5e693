//! A form that posts to the product's own URL, links that add by GET, and classic or block pages.

use serde_json::json;

use super::{Theme, has_item, json, not_found, sends, with_item};
use crate::support::{Reply, Request};

const THEME: Theme = Theme {
    header: "<a href='/?add-to-cart=7'>Mug of the month</a><a href=/cart/>Cart</a><a href=/checkout/>Checkout</a>
        <a href=/my-account/>My account</a><a href='/my-account/customer-logout/?_wpnonce=1'>Log out</a>",
    footer: "<a href=/refund_returns/>Refund and Returns Policy</a>",
};
const SIMPLE: &str = "<form class=cart action=/product/mug/ method=post enctype=multipart/form-data>
    <input type=number name=quantity value=1 aria-label=Quantity><button name=add-to-cart value=7>Add to cart</button></form>";
const VARIABLE: &str = r#"<form class='variations_form cart' action=/product/mug/ method=post enctype=multipart/form-data
    data-product_variations='[{"variation_id": 8, "is_in_stock": false, "attributes": {"attribute_pa_size": "s", "attribute_rim": ""}},
    {"variation_id": 9, "is_in_stock": true, "attributes": {"attribute_pa_size": "m", "attribute_rim": ""}}]'>
    <select name=attribute_pa_size><option value=''>Choose an option<option value=s>S<option value=m>M</select>
    <select name=attribute_rim><option value=''>Choose an option<option>Black<option>Blue</select>
    <input type=number name=quantity value=1><button type=submit>Add to cart</button>
    <input type=hidden name=add-to-cart value=7><input type=hidden name=variation_id value=0></form>"#;
const CART: &str =
    "<form action=/cart/ method=post><a href='/cart/?remove_item=1'>×</a><a href=/product/mug/>Enamel Mug</a>
    <input type=number name='cart[1][qty]' value=1><button name=update_cart value=1>Update cart</button></form>
    <a href=/checkout/ class=checkout-button>Proceed to checkout</a>";
const CHECKOUT: &str =
    "<form class=login method=post style='display:none'><input name=username><input type=password name=password></form>
    <form name=checkout method=post action=/checkout/><label>First name <input name=billing_first_name></label>
    <label><input type=radio name=payment_method value=bacs>Bank transfer</label>
    <button name=woocommerce_checkout_place_order>Place order</button></form>";
pub const ORDER_KEY: &str = "wc_order_7bQx2LmZp9RtA";
const BLOCK_CART: &str = "<div class='wp-block-woocommerce-cart is-loading'><h2>Your cart is currently empty!</h2></div>";

pub fn classic(request: &Request) -> Reply {
    match (request.method.as_str(), request.path()) {
        ("GET", "/") => THEME.home("/product/mug/", "<a href='?add-to-cart=7'>Add to cart</a>"),
        ("POST", "/product/mug/") if sends(request, &[("add-to-cart", "7")]) => {
            with_item(THEME.product(SIMPLE))
        }
        (_, "/product/mug/") => THEME.product(SIMPLE),
        ("GET", "/cart/") if has_item(request) => THEME.page("Cart", CART),
        ("GET", "/cart/") => THEME.page("Cart", "<p>Your cart is currently empty."),
        ("GET", "/checkout/") if has_item(request) => THEME.page("Checkout", CHECKOUT),
        ("GET", "/checkout/") => Reply::redirect(302, "/cart/"),
        ("GET", "/my-account/") => THEME.sign_in("username", "password"),
        ("GET", "/refund_returns/") => {
            THEME.page("Refund and Returns Policy", "<p>Our policy lasts 30 days.")
        }
        ("GET", "/wp-json/wc/store/v1/products") => json(&json!([{
            "name": "Enamel Mug", "sku": "", "is_in_stock": true,
            "permalink": format!("http://{}/product/mug/", request.header("host")),
            "prices": {"price": "1250", "currency_code": "EUR", "currency_minor_unit": 2}}])),
        _ => not_found(),
    }
}

/// The first size is sold out, which only the form's JSON says.
pub fn variable(request: &Request) -> Reply {
    let choice = [
        ("add-to-cart", "7"),
        ("variation_id", "9"),
        ("attribute_pa_size", "m"),
        ("attribute_rim", "Black"),
    ];
    match request.path() {
        "/product/mug/" if sends(request, &choice) => with_item(THEME.product(VARIABLE)),
        "/product/mug/" => THEME.product(VARIABLE),
        _ => classic(request),
    }
}

pub fn blocks(request: &Request) -> Reply {
    match request.path() {
        "/cart/" => THEME.page("Cart", BLOCK_CART),
        "/checkout/" if has_item(request) => THEME.page(
            "Checkout",
            "<div class='wp-block-woocommerce-checkout is-loading'></div>",
        ),
        _ => classic(request),
    }
}

/// The Store API's cart, which the block pages also preload.
fn store_cart(request: &Request, payment_methods: &[&str]) -> serde_json::Value {
    let mug = json!({"name": "Enamel Mug", "quantity": 1,
        "prices": {"price": "1250", "currency_code": "EUR", "currency_minor_unit": 2}});
    let items = if has_item(request) {
        vec![mug]
    } else {
        Vec::new()
    };
    json!({"items_count": items.len(), "items": items, "needs_payment": true, "payment_methods": payment_methods})
}

/// Blank pages, and a Store API that lists no way to pay.
pub fn blocks_without_payment(request: &Request) -> Reply {
    match request.path() {
        "/wp-json/wc/store/v1/cart" => json(&store_cart(request, &[])),
        _ => blocks(request),
    }
}

/// German block pages, which no menu links to. Only their preloaded state names the checkout.
pub fn preloading(request: &Request) -> Reply {
    let theme = Theme {
        header: "<a href=/warenkorb/>Warenkorb</a>",
        footer: "",
    };
    let state = json!({"storePages": {"checkout": {"permalink": "/kasse/"}}, "checkoutAllowsGuest": true,
        "checkoutData": {"order_key": ORDER_KEY}, "cart": store_cart(request, &["bacs"])});
    let encoded: String = state
        .to_string()
        .bytes()
        .map(|byte| {
            if byte.is_ascii_alphanumeric() || byte == b'_' {
                char::from(byte).to_string()
            } else {
                format!("%{byte:02X}")
            }
        })
        .collect();
    let blank = format!(
        "{BLOCK_CART}<script>var wcSettings = JSON.parse( decodeURIComponent( '{encoded}' ) );</script>"
    );
    match (request.method.as_str(), request.path()) {
        ("GET", "/") => theme.home("/product/mug/", ""),
        ("POST", "/product/mug/") => with_item(theme.product(SIMPLE)),
        ("GET", "/product/mug/") => theme.product(SIMPLE),
        ("GET", "/warenkorb/") => theme.page("Warenkorb", &blank),
        ("GET", "/kasse/") => theme.page("Kasse", &blank),
        _ => not_found(),
    }
}

/// Only scripts lead to its cart and its checkout.
pub fn unlinked(request: &Request) -> Reply {
    let theme = Theme {
        header: "",
        footer: "",
    };
    match (request.method.as_str(), request.path()) {
        ("GET", "/") => theme.home("/product/mug/", ""),
        ("POST", "/product/mug/") => with_item(theme.product(SIMPLE)),
        ("GET", "/product/mug/") => theme.product(SIMPLE),
        ("GET", "/step-1") if has_item(request) => theme.page("Step 1", "<p>1 × Enamel Mug"),
        ("GET", "/step-2") if has_item(request) => theme.page("Step 2", CHECKOUT),
        _ => not_found(),
    }
}
