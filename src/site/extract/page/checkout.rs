//! What a cart and a checkout offer to a visitor without scripts.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::{Form, Page};
use crate::formats::html::Node;
use crate::formats::{contains_any_case, has_word};
use crate::site::extract::route::{is_same_route, route};
use crate::site::extract::words::{Topic, Topics};

/// The way on is among a cart's last few buttons.
const MAX_BUTTONS: usize = 20;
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
    pub fn is_content(self) -> bool {
        !self.is_hidden() && !self.is_in_frame()
    }

    /// Whether it is in the header, the footer or a menu.
    pub fn is_in_frame(self) -> bool {
        self.ancestors().any(|outer| {
            matches!(outer.tag(), "nav" | "footer")
                || (outer.tag() == "header" && !outer.is_inside("main"))
        })
    }

    /// Whether it is in a table's row or a list's item that has a link or a field, as a cart's line has.
    fn is_in_a_line(self) -> bool {
        let row = self
            .ancestors()
            .find(|outer| matches!(outer.tag(), "tr" | "li"));
        row.is_some_and(|row| {
            row.descendants()
                .any(|inner| inner.tag() == "a" || inner.is_field())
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
    pub fn asks_about_the_buyer(&self, page: &Page) -> bool {
        self.controls(page).any(|control| {
            control.is_address_field()
                || control.is_payment_field()
                || control.is_field_about(&CONTACT_FIELDS)
        })
    }

    /// Where a GET leads in place of pressing a button. Only a form that is a link in all but looks keeps its fields.
    pub fn address(&self, page: &Page, button: Node<'_>) -> Url {
        let mut url = self.target(page, Some(button));
        if self.is_link(page) {
            url.query_pairs_mut()
                .clear()
                .extend_pairs(self.values(page, Some(button)));
        }
        if url.query() == Some("") {
            url.set_query(None);
        }
        url
    }

    pub fn is_link(&self, page: &Page) -> bool {
        !self.is_post && !self.controls(page).any(Node::is_field)
    }

    pub(super) fn is_newsletter(&self, page: &Page) -> bool {
        self.node(page).is_styled_as(&["newsletter", "subscribe"])
            || contains_any_case(self.action.as_str(), "newsletter")
    }
}

impl super::Link {
    pub fn is_side_exit(&self, page: &Page) -> bool {
        has_word(self.name(page), &SIDE_EXITS) || has_word(self.url.path(), &SIDE_EXITS)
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

    /// The buttons of its content that name an address, and so may lead on from a cart, whatever they say. Those that
    /// stand in a line of it, or send its quantities or a coupon, edit the cart.
    pub fn buttons_with_addresses(&self) -> Vec<(Node<'_>, Url)> {
        static GOES_TO: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?i)location[a-z.]* *[=(] *['"]([^'"]+)['"]"#)
                .expect("the pattern is valid")
        });
        let address = |button: Node<'_>| {
            let by_script = button
                .attr("onclick")
                .and_then(|code| GOES_TO.captures(code));
            if let Some(found) = by_script {
                return self.resolve(&found[1]);
            }
            let own = button.form().filter(|_| button.is_submit())?;
            let form = self.forms().iter().find(|form| form.node(self) == own)?;
            let is_typed_in = |control: Node<'_>| {
                control.tag() == "input" && control.is_field() && !control.lists("type", "checkbox")
            };
            let edits_cart = form.controls(self).any(is_typed_in) && !button.has("formaction");
            (!edits_cart && !form.asks_about_the_buyer(self)).then(|| form.address(self, button))
        };
        let buttons = self
            .dom
            .all_of(&["button", "input"])
            .into_iter()
            .filter(|button| {
                button.is_button()
                    && button.is_content()
                    && !button.is_disabled()
                    && !button.is_in_a_line()
            });
        let last = buttons.rev().take(MAX_BUTTONS).filter(|button| {
            let name = button.name();
            !has_word(&name, &ORDERING)
                && !has_word(&name, &SIDE_EXITS)
                && !Topic::Action.is_in(&name)
        });
        last.filter_map(|button| Some((button, address(button)?)))
            .collect()
    }

    pub fn link_to_checkout(&self) -> Option<&super::Link> {
        let is_exit = |link: &&super::Link| {
            *link.url != self.url
                && link.url.scheme().starts_with("http")
                && !link.node(self).leads_nowhere()
                && link.topics(self).has(Topic::Checkout)
                && !is_a_cart(link, self)
                && !link.topics(self).has(Topic::ChangesState)
                && !link.is_side_exit(self)
        };
        self.links().iter().filter(is_exit).min_by_key(|link| {
            (
                !link.node(self).is_content(),
                !Topic::Checkout.is_in(link.name(self)),
            )
        })
    }

    /// A link is preferred, since no form is posted to get there.
    pub fn exit_to_checkout(&self) -> Option<WayToCheckout<'_>> {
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
        let link = self
            .link_to_checkout()
            .map(|link| WayToCheckout::Link(Url::clone(&link.url)));
        link.or_else(|| control().map(|(form, control)| WayToCheckout::Form(form, control)))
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
        let is_open = |form: &Form| self.is_open_to_guests(form, Node::is_content);
        self.offers_a_guests_choice(Node::is_content) || self.forms().iter().any(is_open)
    }

    /// The same for a checkout whose steps are in its HTML, and hidden until a script shows them.
    pub fn hidden_steps_admit_guests(&self) -> Option<bool> {
        let is_step = |node: Node<'_>| !node.is_in_frame();
        let asks_for_address =
            |form: &&Form| (form.controls(self)).any(|it| it.is_address_field() && is_step(it));
        // The later steps come after an account is made, and say nothing of it.
        let first = self.forms().iter().find(asks_for_address)?;
        Some(self.offers_a_guests_choice(is_step) || self.is_open_to_guests(first, is_step))
    }

    fn offers_a_guests_choice<'a>(&'a self, counts: impl Fn(Node<'a>) -> bool) -> bool {
        let choices = self.dom.all_of(&["a", "button", "input", "option"]);
        choices
            .into_iter()
            .filter(|node| counts(*node))
            .any(|node| {
                let words = format!("{} {}", node.name(), node.attr("value").unwrap_or_default());
                Topic::Guest.is_in(&words)
                    && !Topics::of(&node.name()).has_any(&[Topic::Returns, Topic::OrderLookup])
            })
    }

    fn is_open_to_guests<'a>(&'a self, form: &'a Form, counts: impl Fn(Node<'a>) -> bool) -> bool {
        let fields = Vec::from_iter(
            form.controls(self)
                .filter(|it| it.is_field() && counts(*it)),
        );
        let asks_for_address = fields.iter().any(|field| {
            field.is_address_field()
                || field.is_payment_field()
                || (field.is_field_about(&["address"]) && !field.is_field_about(&["email"]))
        });
        let asks_only_for_email = fields.iter().any(|field| field.is_field_about(&["email"]))
            && !self.asks_for_password()
            && !Topic::SignIn.is_in(&route(&self.url));
        let makes_an_account = form.has_password(self) && !is_account_optional(&fields);
        (asks_for_address || asks_only_for_email) && !makes_an_account && !form.is_newsletter(self)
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
}

/// Whether a form with a password can be sent without one: a box turns the account off, or only other fields are required.
fn is_account_optional(fields: &[Node<'_>]) -> bool {
    let is_password = |field: &Node<'_>| field.lists("type", "password");
    let is_free_box = |field: &Node<'_>| field.lists("type", "checkbox") && !field.has("required");
    let leads_to_password = |pair: &[Node<'_>]| {
        let words = format!(
            "{} {}",
            pair[0].name(),
            pair[0].attr("name").unwrap_or_default()
        );
        is_free_box(&pair[0])
            && is_password(&pair[1])
            && Topic::SignIn.is_in(&words)
            && !contains_any_case(&words, "newsletter")
    };
    let required = Vec::from_iter(fields.iter().filter(|field| field.has("required")));
    fields.windows(2).any(leads_to_password)
        || (fields.iter()).any(|field| is_free_box(field) && field.is_field_about(&["account"]))
        || (required.iter().any(|field| field.is_address_field())
            && fields.iter().any(is_password)
            && !required.into_iter().any(is_password))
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
