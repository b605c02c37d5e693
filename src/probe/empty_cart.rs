//! The cart as it is before anything is added. The mock serves it.

use std::sync::Arc;

use futures_util::future::join_all;

use super::client::{Ask, Client};
use super::journey::EMPTY_CART_STEP;
use crate::cassette::{Agent, Exchange, Persona};
use crate::site::{Parsed, Provenance, Scope};
use crate::transport::Transport;
use crate::transport::matcher::{Itinerary, Leg};

/// Asks, with no cookies, for each page among `recorded` that the journey saw only with its item in the cart.
pub(crate) async fn record(transport: &dyn Transport, scope: &Scope, recorded: &[Arc<Exchange>]) {
    let itinerary = Itinerary::of(recorded);
    let pages = || {
        let for_browsers = recorded.iter().filter(|exchange| {
            let key = &exchange.key;
            matches!(key.agent, Agent::Browser | Agent::Persona(Persona::Browser))
                && key.method == "GET"
        });
        for_browsers.map(|exchange| (exchange, itinerary.leg(&exchange.key)))
    };
    let filled = pages().filter(|(exchange, leg)| {
        let url = &exchange.key.url;
        matches!(leg, Leg::AfterAdd | Leg::Cart)
            && exchange
                .response()
                .is_some_and(|response| response.status == 200)
            && scope.contains(url)
            && scope.links.allows_url(url, Provenance::Linked)
            && !pages().any(|(other, leg)| leg == Leg::Browsing && other.key.url == *url)
    });
    let parsed = Parsed::default();
    let client = Client::new(transport, &parsed, scope);
    join_all(filled.map(|(exchange, _)| {
        let accept = exchange.request_headers.get("accept").unwrap_or("*/*");
        let ask = Ask::get(Agent::Browser, exchange.key.url.clone());
        client.follow(ask.header("accept", accept).step(EMPTY_CART_STEP))
    }))
    .await;
}
