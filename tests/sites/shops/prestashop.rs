//! Classic: a form that adds nothing without the fields that its script appends, and a guest tab.

use super::{Theme, has_item, not_found, sends, sign_in_form, with_item};
use crate::support::{Reply, Request};

const THEME: Theme = Theme {
    // The cart is no link while it is empty.
    header: "<a href='/login?back=my-account'>Sign in</a><div class='blockcart inactive'>Cart (0)</div>",
    footer: "<a href=/content/1-delivery>Delivery</a><a href='/?mylogout='>Leave</a>",
};
const PRODUCT: &str = "<form action=/cart method=post id=add-to-cart-or-refresh><input type=hidden name=token value=t0k>
    <input type=hidden name=id_product value=7><select name='group[1]' aria-label=Size><option value=1>S<option value=2 selected>M</select>
    <input type=number name=qty value=1 aria-label=Quantity>
    <button data-button-action=add-to-cart type=submit>Add to cart</button></form>";
const CART: &str =
    "<a href=/mugs/7-2-enamel-mug.html>Enamel Mug</a><input type=number name=product-quantity-spin value=1>
    <a href='/cart?delete=1&id_product=7&token=t0k'>delete</a><a href=/order>Proceed to checkout</a>";
const GUEST: &str =
    "<a href=#checkout-guest-form>Order as a guest</a><div id=checkout-guest-form><form action=/order method=post>
    <label>First name <input name=firstname required></label><label>Password <input type=password name=password></label>
    <button name=continue value=1>Continue</button></form></div>";

pub fn answer(request: &Request) -> Reply {
    let add = [
        ("token", "t0k"),
        ("id_product", "7"),
        ("group[1]", "2"),
        ("add", "1"),
        ("action", "update"),
    ];
    match (request.method.as_str(), request.target.as_str()) {
        ("GET", "/") => THEME.home("/mugs/7-2-enamel-mug.html", ""),
        ("GET", "/mugs/7-2-enamel-mug.html") => THEME.product(PRODUCT),
        ("POST", "/cart") if sends(request, &add) => with_item(THEME.page("Shopping Cart", CART)),
        (_, "/cart" | "/cart?action=show") if has_item(request) => {
            THEME.page("Shopping Cart", CART)
        }
        (_, "/cart" | "/cart?action=show") => {
            THEME.page("Shopping Cart", "<p>There are no more items in your cart")
        }
        ("GET", "/order") if has_item(request) => THEME.page(
            "Personal Information",
            &format!("{GUEST}{}", sign_in_form("email", "password")),
        ),
        ("GET", "/login?back=my-account") => THEME.sign_in("email", "password"),
        _ => not_found(),
    }
}
