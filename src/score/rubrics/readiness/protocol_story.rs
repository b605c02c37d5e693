//! Telling the `protocol` persona's walk in a sentence or two.

use crate::cassette::Persona;
use crate::formats::ucp_shopping::Binding;
use crate::formats::{money, shorten};
use crate::report::{JourneyReport, Milestone};
use crate::site::protocol::{CallStop, ProtocolJourney};

pub(super) fn of(journey: &ProtocolJourney) -> JourneyReport {
    let hit = journey.found.as_ref().ok();
    let item = hit
        .and_then(|hit| hit.product.title.as_ref())
        .or(journey.item.as_ref().and_then(|item| item.title.as_ref()))
        .map(|title| shorten(title, 80));
    let listed = hit.and_then(|hit| hit.variant.price.clone());
    let basket = journey.cart.iter().chain(&journey.checkout).next();
    let charged = basket
        .zip(journey.item.as_ref())
        .and_then(|(basket, item)| basket.unit_prices(item))
        .map(|[net, _]| net);
    let price = charged.as_ref().or(listed.as_ref());
    let currency = price.map(|price| shorten(&price.currency, 8));
    let what = format!(
        "{}{}",
        item.as_deref().unwrap_or("a product"),
        price.map_or(String::new(), |price| {
            format!(" at {}", money::spell(price.amount(), currency.as_deref()))
        })
    );
    let over = match journey.binding {
        Some(Binding::Rest) => " over REST",
        Some(Binding::Mcp) => " over MCP",
        None => "",
    };
    let reached = milestone(journey);
    let done = match reached {
        Milestone::Nowhere => "found no UCP service to shop through".to_owned(),
        Milestone::Home => format!("found no product{over}"),
        Milestone::Product => format!("found {what}{over}"),
        Milestone::Cart => format!("added {what}{over}"),
        Milestone::Checkout => format!("added {what}{over}, and opened a checkout"),
    };
    let stop = stop(journey);
    let obstacle = stop.map(|stop| shorten(&stop.unavailable.message, 300));
    let stopped = obstacle.as_ref().map_or(String::new(), |obstacle| {
        format!(" It stopped there: {obstacle}.")
    });
    JourneyReport {
        persona: Persona::Protocol,
        story: format!(
            "The protocol persona {done}.{stopped}{}",
            left_open(journey)
        ),
        item,
        price: listed.map(|price| money::display(price.amount())),
        cart_price: charged.as_ref().map(|price| money::display(price.amount())),
        currency,
        reached,
        ladder: None,
        obstacle,
        shop_said: stop.and_then(|stop| stop.shop_said.clone()),
    }
}

fn milestone(journey: &ProtocolJourney) -> Milestone {
    if journey.checkout.is_ok() {
        Milestone::Checkout
    } else if journey.cart.is_ok() {
        Milestone::Cart
    } else if journey.found.is_ok() {
        Milestone::Product
    } else if journey.binding.is_some() {
        Milestone::Home
    } else {
        Milestone::Nowhere
    }
}

/// A failure says more than a later step that the shop doesn't offer.
fn stop(journey: &ProtocolJourney) -> Option<&CallStop> {
    let last = journey.checkout.as_ref().err()?;
    let mut earlier = [journey.found.as_ref().err(), journey.cart.as_ref().err()]
        .into_iter()
        .flatten();
    earlier
        .find(|stop| stop.unavailable.is_absent())
        .or(Some(last))
}

fn left_open(journey: &ProtocolJourney) -> &'static str {
    let [cart, checkout] = [&journey.cart, &journey.checkout].map(|basket| {
        basket
            .as_ref()
            .is_ok_and(|basket| basket.cancelled.is_err())
    });
    match (cart, checkout) {
        (true, true) => " Its cart and its checkout could not be cancelled.",
        (true, false) => " Its cart could not be cancelled.",
        (false, true) => " Its checkout could not be cancelled.",
        (false, false) => "",
    }
}
