//! What one persona met on its way from home to the checkout.

use super::{Answer, Cite, Known, ProductPage};
use crate::cassette::Persona;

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
    pub shows_item: bool,
}

pub(crate) struct Checkout {
    pub answer: Answer,
    pub needs: Option<Obstacle>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Obstacle {
    Account,
    Scripts,
}

pub(crate) enum SignIn {
    Page(Answer),
    /// The redirect or link to an authorization server.
    OAuth(Cite),
}

impl super::Site {
    pub fn journey(&self, persona: Persona) -> Option<&Journey> {
        self.journeys
            .iter()
            .find(|journey| journey.persona == persona)
    }
}
