//! Keeping the ids of a UCP cart and checkout out of the cassette. Whoever has one can use the basket.

use serde_json::Value;
use url::{Position, Url};

use crate::cassette::redact::{PLACEHOLDER, Secrets};
use crate::cassette::{Agent, Cassette, Exchange, Persona, UcpRun};
use crate::formats::json::Loose;
use crate::formats::mcp;
use crate::formats::ucp_shopping::{UcpCall, tool_payload};

/// A shorter id is a counter, which is no secret and would also match prices and other ids.
const MIN_SECRET: usize = 8;

/// Only the exchanges about the cart and the checkout change, so no page or search result can.
pub(in crate::record::recorder) fn hide_ids(mut cassette: Cassette) -> Cassette {
    let Some(ucp) = &mut cassette.meta.options.ucp else {
        return cassette;
    };
    ucp.run = UcpRun::default();
    let mut baskets = Vec::new();
    let mut secrets = Secrets::default();
    cassette.exchanges_mut().retain(|exchange| {
        let Some(name) = basket_name(exchange) else {
            return true;
        };
        add_secrets(&mut secrets, exchange, name);
        baskets.push(exchange.clone());
        false
    });
    let scrubber = secrets.scrubber();
    for exchange in baskets {
        cassette.insert(scrubber.known_in_exchange(&exchange));
    }
    cassette
}

fn basket_name(exchange: &Exchange) -> Option<&'static str> {
    let key = &exchange.key;
    let is_one_of = |operations: [UcpCall; 2]| {
        key.agent == Agent::Persona(Persona::Protocol)
            && operations
                .iter()
                .any(|operation| key.step.as_deref() == Some(operation.tool()))
    };
    if is_one_of([UcpCall::CreateCart, UcpCall::CancelCart]) {
        Some("cart")
    } else {
        is_one_of([UcpCall::CreateCheckout, UcpCall::CancelCheckout]).then_some("checkout")
    }
}

fn add_secrets(secrets: &mut Secrets, exchange: &Exchange, name: &str) {
    let payload = payload_of(exchange).unwrap_or_default();
    if let Some(id) = payload["id"].as_str().filter(|id| id.len() >= MIN_SECRET) {
        secrets.add_as(id, &format!("{PLACEHOLDER}-{name}"));
    }
    let link = payload["continue_url"].text().unwrap_or_default();
    // A link to the shop's plain cart or checkout page holds no key, and may be the start of the endpoint's URL.
    let holds_key = |url: &Url| {
        let rest = &url[Position::BeforePath..];
        rest.len() > MIN_SECRET && rest.contains(|c: char| !c.is_ascii_lowercase() && c != '/')
    };
    if let Some(url) = Url::parse(link).ok().filter(holds_key) {
        let origin = url.origin().ascii_serialization();
        secrets.add_as(link, &format!("{origin}/{PLACEHOLDER}"));
    }
}

fn payload_of(exchange: &Exchange) -> Option<Value> {
    let text = String::from_utf8_lossy(exchange.response()?.body.bytes()).into_owned();
    match mcp::reply(&text) {
        Some(message) => tool_payload(&message["result"]),
        None => serde_json::from_str(&text).ok(),
    }
}
