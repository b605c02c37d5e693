//! Where an exchange lies on the recorded journey, and how far a client has come on it.

use std::collections::HashSet;
use std::sync::Arc;

use crate::cassette::{Agent, Exchange, Key, Persona};

/// The part of a journey that an exchange belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Leg {
    /// It is no part of one, or came before anything was added.
    Browsing,
    /// The request that puts the item in the cart.
    Add,
    /// Where that request's redirects led.
    AfterAdd,
    Cart,
    Checkout,
    /// A page beside the way, such as the returns policy. It was read last, so with the cart filled.
    Aside,
}

/// The recorded journeys, as far as their keys don't tell.
pub(crate) struct Itinerary {
    /// An add-to-cart form may be sent by GET, and its key is then like those of the pages that it leads to.
    adds: HashSet<Key>,
}

fn step_of_shopper(key: &Key) -> Option<&str> {
    let is_shopper = matches!(
        key.agent,
        Agent::Persona(Persona::Browser | Persona::Assistant)
    );
    key.step.as_deref().filter(|_| is_shopper)
}

impl Itinerary {
    pub fn of<'a>(exchanges: impl IntoIterator<Item = &'a Arc<Exchange>>) -> Self {
        let adding: Vec<&Exchange> = exchanges
            .into_iter()
            .filter(|exchange| step_of_shopper(&exchange.key) == Some("add"))
            .map(AsRef::as_ref)
            .collect();
        let is_led_to = |key: &Key| {
            adding.iter().any(|hop| {
                let next = hop
                    .response()
                    .and_then(|response| response.redirect(&hop.key.url));
                // A preview may redirect under its own name, where the key has the public one.
                hop.key.agent == key.agent
                    && next.is_some_and(|next| {
                        (next.path(), next.query()) == (key.url.path(), key.url.query())
                    })
            })
        };
        let has_posted = |key: &Key| {
            let mut keys = adding.iter().map(|hop| &hop.key);
            keys.any(|own| own.agent == key.agent && own.method != "GET")
        };
        let is_form = |key: &Key| key.url.query().is_some() && !has_posted(key) && !is_led_to(key);
        let keys = adding.iter().map(|exchange| &exchange.key);
        Self {
            adds: keys
                .filter(|key| key.method != "GET" || is_form(key))
                .cloned()
                .collect(),
        }
    }

    pub fn leg(&self, key: &Key) -> Leg {
        match step_of_shopper(key) {
            None | Some("home" | "product" | "variant") => Leg::Browsing,
            Some("add") if self.adds.contains(key) => Leg::Add,
            Some("add") => Leg::AfterAdd,
            Some("checkout") => Leg::Checkout,
            Some("returns" | "sign-in") => Leg::Aside,
            Some(_) => Leg::Cart,
        }
    }
}

/// How far a client has come. The client keeps this in a cookie, so the mock remembers nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Progress {
    #[default]
    Empty,
    /// It is following the redirects of its add.
    Adding,
    Filled,
    /// It is following the redirects of the checkout, which may lead back to the cart.
    CheckingOut,
}

impl Progress {
    pub fn name(self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::Adding => "adding",
            Self::Filled => "filled",
            Self::CheckingOut => "checking-out",
        }
    }

    pub fn named(name: &str) -> Self {
        [Self::Adding, Self::Filled, Self::CheckingOut]
            .into_iter()
            .find(|progress| progress.name() == name)
            .unwrap_or_default()
    }

    /// Whether the leg shows a cart that this client hasn't filled.
    pub(super) fn is_before(self, leg: Leg) -> bool {
        self == Self::Empty && matches!(leg, Leg::AfterAdd | Leg::Cart | Leg::Checkout)
    }

    /// Of the legs that saw one URL, the nearest has the page that this client would get.
    pub(super) fn distance_to(self, leg: Leg) -> u8 {
        use Leg::{Add, AfterAdd, Aside, Browsing, Cart, Checkout};
        let nearest_first = match self {
            Self::Empty => [Add, Browsing, Aside, Cart, AfterAdd, Checkout],
            Self::Adding => [Add, AfterAdd, Cart, Checkout, Aside, Browsing],
            Self::Filled => [Add, Cart, AfterAdd, Checkout, Aside, Browsing],
            Self::CheckingOut => [Add, Checkout, Cart, AfterAdd, Aside, Browsing],
        };
        nearest_first
            .into_iter()
            .take_while(|nearer| *nearer != leg)
            .count() as u8
    }

    /// Where the client is once it has had an answer with this status from that leg.
    pub fn after(self, leg: Leg, status: u16) -> Self {
        let is_redirect = (300..400).contains(&status);
        match (self, leg) {
            (_, Leg::Add) if status >= 400 => self,
            (_, Leg::Add) | (Self::Adding, Leg::AfterAdd) if is_redirect => Self::Adding,
            (_, Leg::Add) => Self::Filled,
            (Self::Empty, _) | (_, Leg::Browsing | Leg::Aside) => self,
            (_, Leg::Checkout) if is_redirect => Self::CheckingOut,
            _ => Self::Filled,
        }
    }
}
