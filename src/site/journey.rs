//! What one persona met on its way from home to the checkout.

use rust_decimal::Decimal;

use super::evidence::with_shops_words;
use super::{Answer, Cite, Known, ProductPage, Reason, Unavailable, UnavailableKind};
use crate::cassette::Persona;
use crate::formats::cart::CartState;
use crate::formats::html::Node;
use crate::formats::shorten;

/// In characters. A shop's message is a sentence or two.
const MAX_QUOTE: usize = 200;

/// A step that an earlier one kept it from reaching holds that step's lack.
pub(crate) struct Journey {
    pub persona: Persona,
    pub home: Known<()>,
    pub product: Known<ProductPage>,
    pub cart: Known<Cart>,
    pub checkout: Known<Checkout>,
    pub returns: Known<Answer>,
    pub sign_in: Known<SignIn>,
}

pub(crate) struct Cart {
    /// The cart's page, or else the answer to the form.
    pub answer: Answer,
    /// The answer to the form.
    pub reply: Answer,
    /// Where the answer to the form, or else the cart, shows the item. `None` when nothing shows that the add worked.
    pub added: Option<Cite>,
    /// Where the item shows in the cart.
    pub item: Option<Cite>,
    /// Why the cart's page is not known, where the journey went on without it.
    pub unread: Option<Unavailable>,
    /// The form's button, where only a script makes it send the form.
    pub script_button: Option<Cite>,
    /// What the shop said to the add.
    pub said: Option<Quote>,
    pub price: Option<CartPrice>,
    /// The cart as JSON, and the answer that has it: the page, or the platform's API.
    pub state: Option<(CartState, Answer)>,
}

pub(crate) struct CartPrice {
    /// Of one unit.
    pub amount: Decimal,
    /// It is not the product page's, and tax doesn't explain that.
    pub differs: bool,
}

pub(crate) struct Checkout {
    /// The checkout's page, or the last one on the way to it.
    pub answer: Answer,
    pub needs: Option<Obstacle>,
    /// What shows whether a guest may order, if anything does.
    pub guest_evidence: Option<Quote>,
    /// Where the shop says that there is no way to pay.
    pub no_payment: Option<Quote>,
}

/// A place, with the words that a reader sees there, if there are any.
#[derive(Clone)]
pub(crate) struct Quote {
    pub cite: Cite,
    pub words: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Obstacle {
    Account,
    Scripts,
    /// The cart has no link or form that leads on, and the usual address has no checkout.
    NoWayOn,
}

pub(crate) enum SignIn {
    Page(Answer),
    /// The redirect or link to an authorization server.
    OAuth(Cite),
}

impl Obstacle {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Account => "the checkout requires an account",
            Self::Scripts => "the checkout requires scripts",
            Self::NoWayOn => {
                "the cart shows no way to the checkout without scripts; name it with --checkout"
            }
        }
    }
}

impl Cart {
    /// What is missing, where the cart doesn't show the item.
    pub fn doubt(&self) -> &'static str {
        if self.added.is_some() {
            "the item was added, but no cart shows it without scripts; name the cart with --cart"
        } else {
            "the form was accepted, but nothing shows the item without scripts; name the cart with --cart"
        }
    }
}

impl From<Cite> for Quote {
    fn from(cite: Cite) -> Self {
        Self { cite, words: None }
    }
}

impl Quote {
    /// Our message, and then the shop's words.
    pub fn after(&self, message: &str) -> String {
        with_shops_words(message, self.words.as_deref())
    }
}

impl Answer {
    pub fn quote(&self, node: Node<'_>) -> Quote {
        // A dismissible alert has a button, whose cross is no word of it.
        let words = node.text_where(|inner| inner.tag() != "button", 4 * MAX_QUOTE);
        let words = words.trim_matches([' ', '×']);
        Quote {
            cite: self.cite_node(node),
            words: Some(shorten(words, MAX_QUOTE)).filter(|words| !words.is_empty()),
        }
    }
}

impl Unavailable {
    /// With the shop's words at this place, which is then cited first.
    #[must_use]
    pub fn quoting(mut self, answer: &Answer, node: Node<'_>) -> Self {
        let quote = answer.quote(node);
        self.cites.insert(0, quote.cite);
        Self {
            shop_said: quote.words,
            ..self
        }
    }

    #[must_use]
    pub fn saying(self, words: &str) -> Self {
        Self {
            shop_said: Some(shorten(words, MAX_QUOTE)),
            ..self
        }
    }

    /// Whether the shop stopped the shopper with a refusal, an error or a wall, which scripts would not have got past.
    pub fn is_shops_failure(&self) -> bool {
        matches!(self.kind, UnavailableKind::Absent | UnavailableKind::Hidden)
            && self.reason != Reason::NeedsScripts
    }
}

impl Journey {
    /// Whether the shop kept it from the cart, the checkout or paying.
    pub fn has_failed(&self) -> bool {
        match &self.checkout {
            Ok(checkout) => checkout.no_payment.is_some(),
            Err(stop) => stop.is_shops_failure(),
        }
    }

    pub fn reached_guest_checkout(&self) -> bool {
        self.checkout
            .as_ref()
            .is_ok_and(|checkout| checkout.needs.is_none())
    }
}

impl super::Site {
    pub fn journey(&self, persona: Persona) -> Option<&Journey> {
        self.journeys
            .iter()
            .find(|journey| journey.persona == persona)
    }
}
