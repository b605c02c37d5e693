//! Luma: a `form_key` that must be a cookie too, a button that ships disabled, and a scripted checkout.

use super::{Theme, cookie, has_item, not_found, sends, with_item};
use crate::support::{Reply, Request};

pub const ADD: &str = "/checkout/cart/add/uenc/aHR0cA/product/7/";
const THEME: Theme = Theme {
    header: "<a href=/customer/account/create/>Create an Account</a><a href=/customer/account/login/>Sign In</a>
        <a class='action showcart' href=/checkout/cart/>My Cart</a>",
    footer: "<a href=/sales/guest/form/>Orders and Returns</a>",
};
const CART: &str = "<form action=/checkout/cart/updatePost/ method=post><a href=/enamel-mug.html>Enamel Mug</a>
    <input name='cart[1][qty]' value=1><a href=/checkout/cart/configure/id/1/product_id/7/>Edit</a>
    <button name=update_cart_action value=empty_cart>Clear Shopping Cart</button></form>
    <button type=button data-role=proceed-to-checkout>Proceed to Checkout</button>
    <a class='action multicheckout' href=/multishipping/checkout/>Check Out with Multiple Addresses</a>";

pub fn answer(request: &Request) -> Reply {
    let has_keys =
        cookie(request, "form_key") == Some("k3y") && cookie(request, "PHPSESSID").is_some();
    let form = format!(
        "<form action={ADD} method=post id=product_addtocart_form><input type=hidden name=product value=7>
         <input type=hidden name=form_key value=k3y><label>Qty <input type=number name=qty value=1></label>
         <button type=submit id=product-addtocart-button disabled>Add to Cart</button></form>
         <a href=/wishlist/index/add/product/7/>Add to Wish List</a>"
    );
    match (request.method.as_str(), request.path()) {
        ("GET", "/") => THEME.home("/enamel-mug.html", "").header("set-cookie", "PHPSESSID=s; Path=/"),
        ("GET", "/enamel-mug.html") => THEME.product(&form),
        ("POST", ADD) if has_keys && sends(request, &[("form_key", "k3y"), ("product", "7")]) => {
            with_item(Reply::redirect(302, "/enamel-mug.html"))
        }
        ("POST", ADD) => Reply::redirect(302, "/enamel-mug.html"),
        ("GET", "/checkout/cart/") if has_item(request) => THEME.page("Shopping Cart", CART),
        ("GET", "/checkout/cart/") => THEME.page("Shopping Cart", "<p>You have no items in your shopping cart."),
        ("GET", "/checkout/") if has_item(request) => THEME.page("Checkout", "<div id=checkout></div>"),
        ("GET", "/checkout/") => Reply::redirect(302, "/checkout/cart/"),
        ("GET", "/multishipping/checkout/") => Reply::redirect(302, "/customer/account/login/"),
        ("GET", "/customer/account/login/") => THEME.sign_in("login[username]", "login[password]"),
        ("GET", "/sales/guest/form/") => THEME.page(
            "Orders and Returns",
            "<form method=post action=/sales/guest/view/><label>Order ID <input name=oar_order_id></label></form>",
        ),
        _ => not_found(),
    }
}
