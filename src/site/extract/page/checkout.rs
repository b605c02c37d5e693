//! What cart, checkout, sign-in and returns pages offer to a visitor without scripts.

use url::Url;

use super::{Form, Page};
use crate::formats::html::Node;
use crate::formats::{contains_any_case, has_word};
use crate::site::extract::route::{is_same_route, route};
use crate::site::extract::words::{Topic, Topics};

const CONTACT_FIELDS: [&str; 4] = ["password", "email", "address", "phone"];
/// These words place an order, where "checkout" only starts one.
const ORDERING: [&str; 9] = [
    "pay",
    "place",
    "confirm",
    "complete",
    "kaufen",
    "zahlungspflichtig",
    "kostenpflichtig",
    "payer",
    "pagar",
];
/// Ways around the shop's own checkout, which open a wallet's session or need an account.
const SIDE_EXITS: [&str; 7] = [
    "paypal",
    "amazon",
    "klarna",
    "afterpay",
    "express",
    "multiple",
    "multishipping",
];

impl Node<'_> {
    /// Whether it is part of the page's own content, and not of the header or footer on every page.
    pub(super) fn is_content(self) -> bool {
        !self.is_hidden()
            && !self.ancestors().any(|outer| {
                matches!(outer.tag(), "nav" | "footer")
                    || (outer.tag() == "header" && !outer.is_inside("main"))
            })
    }

    pub(super) fn is_field_about(self, fragments: &[&str]) -> bool {
        self.is_field()
            && ["name", "id", "autocomplete", "type"]
                .iter()
                .filter_map(|name| self.attr(name))
                .any(|value| {
                    fragments
                        .iter()
                        .any(|fragment| contains_any_case(value, fragment))
                })
    }

    /// Themes name the way on by its class in any language.
    fn is_styled_as_exit(self) -> bool {
        self.is_styled_as(&[
            "checkout-button",
            "checkout-btn",
            "btn-checkout",
            "proceed-to-checkout",
        ])
    }

    fn is_address_field(self) -> bool {
        self.is_field_about(&[
            "street",
            "address1",
            "address_1",
            "address-line",
            "line1",
            "billing_",
            "firstname",
            "first_name",
            "given-name",
        ])
    }

    fn is_payment_field(self) -> bool {
        self.is_field_about(&[
            "payment",
            "cc-",
            "cardnumber",
            "card_number",
            "card-number",
            "cvc",
            "cvv",
            "iban",
        ]) || (self.is_field() && self.attr("name") == Some("card"))
    }
}

impl Form {
    /// Whether it asks who the buyer is, or how they pay.
    fn asks_about_the_buyer(&self, page: &Page) -> bool {
        self.could_place_an_order(page)
            || self
                .controls(page)
                .any(|control| control.is_field_about(&CONTACT_FIELDS))
    }

    /// Whether a product's form is an order form. An optional address for a gift card's mail doesn't make it one.
    pub fn could_place_an_order(&self, page: &Page) -> bool {
        self.controls(page).any(|control| {
            control.is_address_field()
                || control.is_payment_field()
                || (control.has("required") && control.is_field_about(&CONTACT_FIELDS))
        })
    }

    fn is_newsletter(&self, page: &Page) -> bool {
        self.node(page).is_styled_as(&["newsletter", "subscribe"])
            || contains_any_case(self.action.as_str(), "newsletter")
    }
}

/// Several platforms keep the cart under `checkout`, and some keep the checkout's steps under `cart`.
fn is_a_cart(link: &super::Link, page: &Page) -> bool {
    let route = route(&link.url);
    let last = route.rsplit(['/', '=']).next().unwrap_or_default();
    let is_step = Topic::Checkout.is_in(last) && !Topic::Cart.is_in(last);
    let is_a_step_on =
        Topic::Checkout.is_in(link.name(page)) && link.url.query() != page.url.query();
    if is_same_route(&link.url, &page.url) {
        return !is_a_step_on;
    }
    Topic::Cart.is_in(&route) && !is_step
}

/// The cart's way to the checkout.
pub(crate) enum WayToCheckout<'a> {
    Link(Url),
    Form(&'a Form, Node<'a>),
}

impl Page {
    pub(super) fn content_fields(&self) -> impl Iterator<Item = Node<'_>> {
        self.dom
            .all_of(&["input", "select", "textarea"])
            .into_iter()
            .filter(|node| node.is_field() && node.is_content())
    }

    /// A link is preferred, since it sends nothing.
    pub fn exit_to_checkout(&self) -> Option<WayToCheckout<'_>> {
        let is_exit = |link: &&super::Link| {
            link.url != self.url
                && link.url.scheme().starts_with("http")
                && (link.topics(self).has(Topic::Checkout) || link.node(self).is_styled_as_exit())
                && !is_a_cart(link, self)
                && !link.topics(self).has(Topic::ChangesState)
                && !has_word(
                    &format!("{} {}", link.name(self), link.url.path()),
                    &SIDE_EXITS,
                )
        };
        let link = self.links().iter().filter(is_exit).min_by_key(|link| {
            (
                !link.node(self).is_content(),
                !Topic::Checkout.is_in(link.name(self)),
            )
        });
        let control = || {
            let forms = self
                .forms()
                .iter()
                .filter(|form| !form.asks_about_the_buyer(self));
            let mut submits = forms.flat_map(|form| {
                form.controls(self)
                    .filter(|control| control.is_submit())
                    .map(move |control| (form, control))
            });
            submits.find(|(_, control)| {
                (control.attr("name") == Some("checkout") || Topic::Checkout.is_in(&control.name()))
                    && !has_word(&control.name(), &ORDERING)
                    && !has_word(&control.name(), &SIDE_EXITS)
            })
        };
        let in_content = link
            .filter(|link| link.node(self).is_content())
            .map(|link| WayToCheckout::Link(link.url.clone()));
        in_content
            .or_else(|| control().map(|(form, control)| WayToCheckout::Form(form, control)))
            .or(link.map(|link| WayToCheckout::Link(link.url.clone())))
    }

    /// The cart's control for going to the checkout, if it is disabled and no other leads there.
    pub fn disabled_exit(&self) -> Option<Node<'_>> {
        let controls = self.dom.all_of(&["a", "button", "input"]).into_iter();
        let exits: Vec<Node<'_>> = controls
            .filter(|control| (control.is_button() || control.tag() == "a") && control.is_content())
            .filter(|control| Topic::Checkout.is_in(&control.name()))
            .collect();
        let is_off =
            |control: &Node<'_>| control.is_disabled() || control.lists("class", "disabled");
        exits.first().copied().filter(|_| exits.iter().all(is_off))
    }

    /// Whether it asks for an address or a payment, as a cart doesn't.
    pub fn is_checkout(&self) -> bool {
        self.content_fields()
            .any(|field| field.is_address_field() || field.is_payment_field())
    }

    pub fn asks_for_password(&self) -> bool {
        self.content_fields()
            .any(|field| field.lists("type", "password"))
    }

    /// Whether a checkout lets someone without an account go on.
    pub fn admits_guests(&self) -> bool {
        let choices = self
            .dom
            .all_of(&["a", "button", "input", "option"])
            .into_iter()
            .filter(|node| node.is_content());
        let offers_guest = choices.into_iter().any(|node| {
            Topic::Guest.is_in(&format!(
                "{} {}",
                node.name(),
                node.attr("value").unwrap_or_default()
            )) && !Topics::of(&node.name()).has_any(&[Topic::Returns, Topic::OrderLookup])
        });
        let is_open = |form: &Form| {
            let has = |test: &dyn Fn(Node<'_>) -> bool| {
                form.controls(self)
                    .any(|control| control.is_content() && test(control))
            };
            let account_is_optional = has(&|control| {
                control.lists("type", "checkbox") && control.is_field_about(&["account"])
            });
            let is_sign_up = form.has_password(self) && !account_is_optional;
            let asks_only_for_email = has(&|control| control.is_field_about(&["email"]))
                && !self.asks_for_password()
                && !Topic::SignIn.is_in(&route(&self.url));
            !is_sign_up
                && !form.is_newsletter(self)
                && (has(&|control| {
                    control.is_address_field()
                        || control.is_payment_field()
                        || control.is_field_about(&["address"])
                            && !control.is_field_about(&["email"])
                }) || asks_only_for_email)
        };
        offers_guest || self.forms().iter().any(is_open)
    }

    pub fn content_captcha(&self) -> Option<Node<'_>> {
        self.dom
            .elements()
            .find(|element| element.is_captcha() && element.is_content())
    }

    pub fn payment_fields(&self) -> Vec<Node<'_>> {
        self.content_fields()
            .filter(|field| {
                field.is_payment_field()
                    || (field.lists("type", "radio") && Topic::Payment.is_in(&field.name()))
            })
            .collect()
    }

    /// An empty slot that a payment provider's script fills.
    pub fn payment_slot(&self) -> Option<Node<'_>> {
        self.dom
            .all_of(&["div", "iframe"])
            .into_iter()
            .find(|node| {
                node.is_content()
                    && node.is_styled_as(&[
                        "payment-element",
                        "card-element",
                        "paypal-button",
                        "dropin",
                        "payment-form",
                    ])
            })
    }

    /// The fields of the form that signs a visitor in, with a password or without.
    pub fn sign_in_fields(&self) -> Vec<Node<'_>> {
        let fields = |form: &'_ Form| -> Vec<usize> {
            form.controls(self)
                .filter(|control| control.is_field() && control.is_content())
                .map(|field| field.index)
                .collect()
        };
        let asks = |form: &Form, fragments: &[&str]| {
            form.controls(self)
                .any(|control| control.is_content() && control.is_field_about(fragments))
        };
        let form = self
            .forms()
            .iter()
            .find(|form| asks(form, &["password"]))
            .or_else(|| {
                self.forms()
                    .iter()
                    .find(|form| asks(form, &["email", "username"]) && !form.is_newsletter(self))
            });
        form.map(fields)
            .unwrap_or_default()
            .into_iter()
            .map(|index| self.dom.node(index))
            .collect()
    }

    pub fn oauth_link(&self) -> Option<Node<'_>> {
        self.links()
            .iter()
            .find(|link| is_oauth(&link.url))
            .map(|link| link.node(self))
    }

    /// A link to a service that takes returns for the shop. A help centre's article on returns is none.
    pub fn returns_portal(&self, is_elsewhere: impl Fn(&Url) -> bool) -> Option<Node<'_>> {
        let is_portal = |link: &&super::Link| {
            let is_for_returns =
                |host: &str| Topic::Returns.is_in(host) && Topic::Returns.is_in(link.name(self));
            is_elsewhere(&link.url)
                && link.url.host_str().is_some_and(|host| {
                    is_for_returns(host) || Topic::StartReturn.is_in(link.name(self))
                })
        };
        self.links()
            .iter()
            .find(is_portal)
            .map(|link| link.node(self))
    }

    /// A form, a portal or an address with which a return can be started.
    pub fn way_to_return(&self) -> Option<Node<'_>> {
        // Pickers for a currency or for cookies take no words, and a cart drawer's note is about the next order.
        let takes_words = |control: Node<'_>| {
            control.tag() == "textarea"
                || matches!(control.control_type().as_str(), "text" | "email" | "number")
        };
        let is_request = |form: &&Form| {
            form.search_field(self).is_none()
                && !form.is_newsletter(self)
                && !form.has_password(self)
                && !Topic::Cart.is_in(&route(&form.action))
                && form
                    .controls(self)
                    .any(|control| takes_words(control) && control.is_content())
        };
        let is_portal = |link: &&super::Link| {
            let is_elsewhere_on_returns =
                link.url.host() != self.url.host() && Topic::Returns.is_in(link.url.as_str());
            link.url != self.url
                && link.node(self).is_content()
                && (link.url.scheme() == "mailto"
                    || Topics::of(link.name(self)).has(Topic::StartReturn)
                    || is_elsewhere_on_returns)
        };
        let is_email = |word: &str| {
            word.split_once('@').is_some_and(|(user, domain)| {
                !user.is_empty() && domain.trim_end_matches('.').contains('.')
            })
        };
        let is_address = |node: &Node<'_>| {
            (node.tag() == "address"
                || node.own_text().is_some_and(|text| {
                    text.contains('@') && text.split_whitespace().any(is_email)
                }))
                && node.is_content()
        };
        let form = self
            .forms()
            .iter()
            .find(is_request)
            .map(|form| form.node(self));
        form.or_else(|| {
            self.links()
                .iter()
                .find(is_portal)
                .map(|link| link.node(self))
        })
        .or_else(|| self.dom.root().descendants().find(is_address))
    }
}

pub(crate) fn is_oauth(url: &Url) -> bool {
    url.query_pairs().any(|(name, _)| name == "client_id")
        || has_word(url.path(), &["oauth", "oauth2", "oidc", "openid"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_way_on_without_an_account_admits_guests() {
        let admits = |more: &str| {
            Page::of(&format!(
                "<form><input name=email><input type=password></form>{more}"
            ))
            .admits_guests()
        };
        assert!(admits("<a href=/go>Continue as a guest</a>"));
        assert!(!admits("<a href=/track>Guest order tracking</a>"));
        assert!(!admits("<form class=newsletter><input type=email></form>"));
    }

    #[test]
    fn a_control_that_orders_or_opens_a_wallet_is_no_exit() {
        let has_exit = |controls: &str| {
            Page::of(&format!("<form method=post>{controls}</form>"))
                .exit_to_checkout()
                .is_some()
        };
        assert!(has_exit("<button>Check out</button>"));
        let others = [
            "<button>Check out and pay</button>",
            "<button name=checkout>Zahlungspflichtig bestellen</button>",
            "<button>Check out with PayPal</button>",
            "<a href=/paypal/start>Check out</a>",
            "<input type=email name=buyer><button>Check out</button>",
        ];
        assert_eq!(others.into_iter().find(|controls| has_exit(controls)), None);
    }
}
