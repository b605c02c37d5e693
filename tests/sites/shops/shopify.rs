//! Dawn: a variant's id in a multipart form, a checkout button outside its form, and a scripted checkout.

use std::hash::{BuildHasher, RandomState};

use serde_json::json;

use super::{Theme, has_item, json, not_found, sends, with_item};
use crate::support::{Reply, Request};

const THEME: Theme = Theme {
    header: "<a href=/collections/all>Catalog</a><a href=/account/login>Log in</a><a href=/cart id=cart-icon-bubble>Cart</a>",
    footer: "<a href=/policies/refund-policy>Refund policy</a><a href=/cart/42:1>Buy a mug at once</a>
        <form method=post action=/contact class=newsletter-form><input type=email name='contact[email]'><button>Subscribe</button></form>",
};
const PRODUCT: &str = r#"<script type=application/ld+json>{"@context": "https://schema.org", "@type": "ProductGroup",
    "name": "Enamel Mug", "hasVariant": [
    {"@type": "Product", "name": "Enamel Mug - Red", "sku": "MUG-R", "offers": {"@type": "Offer", "price": "14.00",
     "priceCurrency": "EUR", "availability": "http://schema.org/OutOfStock", "url": "/products/mug?variant=41"}},
    {"@type": "Product", "name": "Enamel Mug - Blue", "sku": "MUG-B", "offers": {"@type": "Offer", "price": "12.50",
     "priceCurrency": "EUR", "availability": "http://schema.org/InStock", "url": "/products/mug?variant=42"}}]}</script>
    <form method=post action=/cart/add id=product-form-installment-1><input type=hidden name=id value=41></form>
    <label><input type=radio name=Color-1 value=Red form=product-form-1 class=disabled>Red</label>
    <label><input type=radio name=Color-1 value=Blue form=product-form-1 checked>Blue</label>
    <label>Quantity <input type=number name=quantity value=1 form=product-form-1></label>
    <form method=post action=/cart/add id=product-form-1 enctype=multipart/form-data>
    <input type=hidden name=form_type value=product><input type=hidden name=id value=42 disabled>
    <button type=submit name=add>Add to cart</button></form>"#;
const EMPTY: &str = "<div class=cart__warnings><h2>Your cart is empty</h2></div>";
const CART: &str = "<form action=/cart method=post id=cart><a href='/products/mug?variant=42'>Enamel Mug</a>
    <input type=number name='updates[]' value=1 aria-label=Quantity><a href='/cart/change?line=1&quantity=0'>Remove</a></form>
    <textarea name=note form=cart></textarea><button type=submit name=checkout form=cart>Check out</button>";
const SIGN_IN: &str = "/authentication/1/oauth/authorize?client_id=shop";

pub fn answer(request: &Request) -> Reply {
    let variants = |red, blue| {
        json!({"title": "Enamel Mug", "handle": "mug", "variants": [
            {"id": 41, "sku": "MUG-R", "price": red, "available": false},
            {"id": 42, "sku": "MUG-B", "price": blue, "available": true}]})
    };
    match (request.method.as_str(), request.path()) {
        ("GET", "/") => THEME.home("/products/mug", ""),
        ("GET", "/collections/all") => THEME.home("/collections/all/products/mug", ""),
        ("GET", "/products/mug" | "/collections/all/products/mug") => THEME.product(PRODUCT),
        ("GET", "/products/mug.js") => json(&variants(json!(1400), json!(1250))),
        ("GET", "/products.json") => {
            json(&json!({"products": [variants(json!("14.00"), json!("12.50"))]}))
        }
        ("POST", "/cart/add") if sends(request, &[("id", "42")]) => {
            with_item(Reply::redirect(302, "/cart"))
        }
        ("POST", "/cart/add") => Reply::html(422, "<h1>Cart error</h1>"),
        ("GET", "/cart") => THEME.page(
            "Your cart",
            &format!("{EMPTY}{}", if has_item(request) { CART } else { "" }),
        ),
        ("GET", "/checkout") if has_item(request) => Reply::redirect(
            302,
            &format!("/checkouts/cn/hWN{:016x}aQ", RandomState::new().hash_one(0)),
        ),
        ("GET", path) if path.starts_with("/checkouts/") => Reply::html(
            200,
            "<!doctype html><title>Checkout</title><div id=app></div>",
        ),
        ("GET", "/account/login") => Reply::redirect(302, SIGN_IN),
        ("GET", "/policies/refund-policy") => THEME.page(
            "Refund policy",
            "<p>To start a return, write to help@camp.example.",
        ),
        _ => not_found(),
    }
}

/// A theme that draws its cart with scripts.
pub fn with_blank_cart(request: &Request) -> Reply {
    match (request.method.as_str(), request.path()) {
        ("GET", "/cart") => THEME.page("Your cart", EMPTY),
        ("GET", "/cart.js") if has_item(request) => {
            json(&json!({"item_count": 1, "currency": "EUR",
            "items": [{"product_title": "Enamel Mug", "price": 1400}]}))
        }
        _ => answer(request),
    }
}
