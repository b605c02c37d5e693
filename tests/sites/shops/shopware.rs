//! Shopware 6: line items, a cart that offers a choice of payment, and a form that may register.

use super::{Theme, has_item, not_found, sends, sign_in_form, with_item};
use crate::support::{Reply, Request};

const THEME: Theme = Theme {
    header: "<a href=/account/login>Anmelden</a><a class=header-cart-btn href=/checkout/cart aria-label=Warenkorb>0,00 €</a>",
    footer: "<a href=/Widerrufsrecht/>Widerrufsrecht</a>",
};
const PRODUCT: &str = "<form action=/checkout/line-item/add method=post class=buy-widget>
    <input type=number name='lineItems[a7][quantity]' value=1 aria-label=Anzahl><input type=hidden name=redirectTo value=frontend.detail.page>
    <input type=hidden name='lineItems[a7][type]' value=product><input type=hidden name='lineItems[a7][referencedId]' value=a7>
    <button class=btn-buy>In den Warenkorb</button></form>";
const CART: &str = "<a href=/Enamel-Mug/SW10007>Enamel Mug</a>
    <form action=/checkout/line-item/change-quantity/a7 method=post><input type=number name=quantity value=1></form>
    <form action=/checkout/line-item/delete/a7 method=post><button>Entfernen</button></form>
    <form action=/checkout/configure method=post><label>Zahlungsart <select name=paymentMethodId><option>Rechnung</select></label></form>
    <a href=/checkout/confirm>Zur Kasse</a>";
const REGISTER: &str =
    "<form action=/account/register method=post><label>Vorname <input name=firstName required></label>
    <label><input type=checkbox name=createCustomerAccount>Ein Kundenkonto anlegen</label>
    <label>Passwort <input type=password name=password></label><button>Weiter</button></form>";

pub fn answer(request: &Request) -> Reply {
    let add = [
        ("lineItems[a7][referencedId]", "a7"),
        ("lineItems[a7][type]", "product"),
        ("lineItems[a7][quantity]", "1"),
    ];
    match (request.method.as_str(), request.path()) {
        ("GET", "/") => THEME.home("/Enamel-Mug/SW10007", ""),
        ("GET", "/Enamel-Mug/SW10007") => THEME.product(PRODUCT),
        ("POST", "/checkout/line-item/add") if sends(request, &add) => {
            with_item(Reply::redirect(302, "/Enamel-Mug/SW10007"))
        }
        ("POST", "/checkout/line-item/add") => Reply::html(400, "<h1>Fehler</h1>"),
        ("GET", "/checkout/cart") => THEME.page(
            "Warenkorb",
            if has_item(request) {
                CART
            } else {
                "<p>Ihr Warenkorb ist leer."
            },
        ),
        ("GET", "/checkout/confirm") => Reply::redirect(302, "/checkout/register"),
        ("GET", "/checkout/register") if has_item(request) => THEME.page(
            "Versandinformationen",
            &format!("{}{REGISTER}", sign_in_form("username", "password")),
        ),
        ("GET", "/account/login") => THEME.sign_in("username", "password"),
        ("GET", "/Widerrufsrecht/") => THEME.page(
            "Widerrufsrecht",
            "<address>Camp Goods, Am Markt 1, Kiel</address>",
        ),
        _ => not_found(),
    }
}
