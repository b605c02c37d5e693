//! Telling a persona's walk in a sentence or two.

use crate::formats::{money, shorten};
use crate::report::{JourneyReport, Milestone};
use crate::site::journey::{Journey, Obstacle};

pub(super) fn of(journey: &Journey) -> JourneyReport {
    let product = journey.product.as_ref().ok();
    let item = product
        .and_then(|product| product.name())
        .map(|name| shorten(&name, 80));
    let price = product.and_then(|product| product.price());
    let reached = milestone(journey);
    let obstacle = match &journey.checkout {
        Ok(checkout) => checkout.needs.map(|needs| match needs {
            Obstacle::Account => "the checkout requires an account".to_owned(),
            Obstacle::Scripts => "the checkout requires scripts".to_owned(),
        }),
        Err(unavailable) => Some(shorten(&unavailable.message, 300)),
    };
    let name = item.as_deref().unwrap_or("a product");
    let at = price.map_or(String::new(), |(amount, code)| {
        format!(" at {}", money::spell(amount, code))
    });
    let done = match reached {
        Milestone::Nowhere => "didn't get into the shop".to_owned(),
        Milestone::Home => "got no further than home".to_owned(),
        Milestone::Product => format!("found {name}{at}"),
        Milestone::Cart => format!("added {name}{at}"),
        Milestone::Checkout => format!("added {name}{at}, and reached the checkout"),
    };
    let stop = obstacle.as_ref().map_or(String::new(), |obstacle| {
        format!(" It stopped there: {obstacle}.")
    });
    JourneyReport {
        persona: journey.persona,
        story: format!("The {} {done}.{stop}", journey.persona),
        item,
        price: price.map(|(amount, _)| money::display(amount)),
        cart_price: None,
        currency: price.and_then(|(_, code)| code).map(str::to_owned),
        reached,
        obstacle,
        shop_said: None,
    }
}

fn milestone(journey: &Journey) -> Milestone {
    if journey.checkout.is_ok() {
        Milestone::Checkout
    } else if journey.cart.is_ok() {
        Milestone::Cart
    } else if journey.product.is_ok() {
        Milestone::Product
    } else if journey.home.is_ok() {
        Milestone::Home
    } else {
        Milestone::Nowhere
    }
}
