//! Cornerstone: everything through `/cart.php`, where a GET adds too, and a scripted checkout.

use super::{Theme, has_item, not_found, sends, with_item};
use crate::support::{Reply, Request};

const THEME: Theme = Theme {
    header: "<a href='/login.php?action=create_account'>Register</a><a href=/login.php>Sign in</a><a href=/cart.php>Cart</a>",
    footer: "<a href=/shipping-returns/>Shipping &amp; Returns</a>",
};
const PRODUCT: &str = "<form method=post action=/cart.php enctype=multipart/form-data>
    <input type=hidden name=action value=add><input type=hidden name=product_id value=7>
    <select name='attribute[3]' required aria-label=Size><option value=''>Choose Options<option value=31>Small</select>
    <input name='qty[]' type=tel value=1 aria-label=Quantity><input id=form-action-addToCart type=submit value='Add to Cart'></form>
    <form action='/wishlist.php?action=add&product_id=7' method=post><input type=submit value='Add to My Wish List'></form>";
const CART: &str = "<a href=/enamel-mug/>Enamel Mug</a><input name=qty-1 type=tel value=1><a href=/checkout>Check out</a>";
/// Every page has it, outside the header and the footer.
const CURRENCY: &str = "<form action=/currency.php><select name=currency aria-label=Currency><option>EUR</select></form>";

pub fn answer(request: &Request) -> Reply {
    let add = [
        ("action", "add"),
        ("product_id", "7"),
        ("attribute[3]", "31"),
        ("qty[]", "1"),
    ];
    match (request.method.as_str(), request.target.as_str()) {
        ("GET", "/") => THEME.home(
            "/enamel-mug/",
            "<a href='/cart.php?action=add&product_id=7'>Add to Cart</a>",
        ),
        ("GET", "/enamel-mug/") => THEME.product(PRODUCT),
        ("POST", "/cart.php") if sends(request, &add) => {
            with_item(Reply::redirect(302, "/cart.php?suggest=1"))
        }
        ("POST", "/cart.php") => Reply::redirect(302, "/enamel-mug/"),
        ("GET", "/cart.php" | "/cart.php?suggest=1") => THEME.page(
            "Your Cart",
            if has_item(request) {
                CART
            } else {
                "<h3>Your cart is empty</h3>"
            },
        ),
        ("GET", "/checkout") if has_item(request) => {
            THEME.page("Checkout", "<div id=checkout-app></div>")
        }
        ("GET", "/login.php") => THEME.sign_in("login_email", "login_pass"),
        ("GET", "/shipping-returns/") => THEME.page(
            "Shipping & Returns",
            &format!("{CURRENCY}<p>You have 30 days."),
        ),
        _ => not_found(),
    }
}
