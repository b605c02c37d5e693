//! Telling a persona's walk in a sentence or two.

use super::ladder;
use crate::formats::{money, shorten};
use crate::report::{JourneyReport, Milestone, RungState};
use crate::site::journey::{Checkout, Journey, Obstacle};
use crate::site::{Parsed, Unavailable};

/// What stood in a walk's way.
struct Stop {
    why: String,
    shop_said: Option<String>,
}

pub(super) fn of(journey: &Journey, parsed: &Parsed) -> JourneyReport {
    let product = journey.product.as_ref().ok();
    let price = product.and_then(|product| product.chosen_price());
    let in_cart = journey
        .cart
        .as_ref()
        .ok()
        .and_then(|cart| cart.price.as_ref());
    let unconfirmed = (journey.cart.as_ref().ok()).filter(|cart| cart.added.is_none());
    let stop = match &journey.checkout {
        _ if let Some(cart) = unconfirmed.filter(|_| milestone(journey) < Milestone::Cart) => {
            Some(Stop {
                why: cart.doubt().to_owned(),
                shop_said: cart.said.as_ref().and_then(|quote| quote.words.clone()),
            })
        }
        Ok(checkout) => stop_at(checkout),
        Err(unavailable) => Some(stop_before(unavailable, parsed)),
    };
    let (obstacle, shop_said) = stop
        .map(|stop| (shorten(&stop.why, 300), stop.shop_said))
        .unzip();
    let mut report = JourneyReport {
        persona: journey.persona,
        story: String::new(),
        item: product
            .and_then(|product| product.name())
            .map(|name| shorten(&name, 80)),
        price: price.map(|(amount, _)| money::display(amount)),
        cart_price: in_cart.map(|price| money::display(price.amount)),
        currency: price.and_then(|(_, code)| code).map(str::to_owned),
        reached: milestone(journey),
        ladder: Some(ladder::of(journey)),
        obstacle,
        shop_said: shop_said.flatten(),
    };
    let is_repriced = in_cart
        .zip(price)
        .is_some_and(|(cart, (page, _))| cart.amount != page);
    report.story = tell(&report, is_repriced);
    report
}

fn milestone(journey: &Journey) -> Milestone {
    let is_at_checkout = |checkout: &Checkout| checkout.needs != Some(Obstacle::NoWayOn);
    if journey.checkout.as_ref().is_ok_and(is_at_checkout) {
        Milestone::Checkout
    } else if (journey.cart.as_ref()).is_ok_and(|cart| cart.added.is_some()) {
        Milestone::Cart
    } else if journey.product.is_ok() {
        Milestone::Product
    } else if journey.home.is_ok() {
        Milestone::Home
    } else {
        Milestone::Nowhere
    }
}

fn stop_at(checkout: &Checkout) -> Option<Stop> {
    let (why, quote) = match &checkout.no_payment {
        Some(quote) => ("there is no way to pay", Some(quote)),
        None => (checkout.needs?.describe(), checkout.guest_evidence.as_ref()),
    };
    Some(Stop {
        why: why.to_owned(),
        shop_said: quote.and_then(|quote| quote.words.clone()),
    })
}

fn stop_before(unavailable: &Unavailable, parsed: &Parsed) -> Stop {
    // An error page or a wall says what it is in its heading.
    let headline = || {
        let answer = parsed.answer(unavailable.cites.first()?.exchange()?)?;
        if answer.status() < 400 && answer.wall().is_none() {
            return None;
        }
        answer.quote(answer.page().headline()?).words
    };
    Stop {
        why: unavailable.message.clone(),
        shop_said: unavailable.shop_said.clone().or_else(headline),
    }
}

fn tell(walk: &JourneyReport, is_repriced: bool) -> String {
    let mut item = walk.item.clone().unwrap_or_else(|| "a product".to_owned());
    if let Some(price) = &walk.price {
        let currency = walk
            .currency
            .as_ref()
            .map_or(String::new(), |code| format!(" {code}"));
        item = format!("{item} at {price}{currency}");
    }
    if let Some(in_cart) = walk.cart_price.as_ref().filter(|_| is_repriced) {
        item = format!("{item} ({in_cart} in the cart)");
    }
    let added = walk.ladder.map(|ladder| ladder.added);
    let tried = match added {
        Some(RungState::Confirmed) => format!("added {item}"),
        _ => format!("tried to add {item}"),
    };
    let done = match (walk.reached, &walk.obstacle) {
        (Milestone::Nowhere, _) => "didn't get into the shop".to_owned(),
        (Milestone::Home, _) => "got no further than home".to_owned(),
        (Milestone::Product, _) if added == Some(RungState::Refused) => {
            format!("found {item}, and couldn't add it")
        }
        (Milestone::Product, _) => format!("found {item}, and can't tell whether it can be added"),
        (Milestone::Cart, _) => format!("{tried}, and got no further than the cart"),
        (Milestone::Checkout, Some(_)) => format!("{tried}, and went to the checkout"),
        (Milestone::Checkout, None) => {
            format!("{tried}, and reached a checkout that a guest can use")
        }
    };
    let why = match &walk.obstacle {
        Some(why) if walk.reached == Milestone::Checkout => format!(", but {why}"),
        Some(why) => format!(": {why}"),
        None => String::new(),
    };
    let said = walk.shop_said.as_ref().map_or(String::new(), |words| {
        format!(" The shop says: \"{words}\"")
    });
    format!("The {} {done}{why}.{said}", walk.persona)
}
