//! How far a journey got, rung by rung.

use crate::report::RungState::{self, Confirmed, Refused, Unknown};
use crate::report::{Ladder, Stage};
use crate::site::journey::{Checkout, Journey, Obstacle};
use crate::site::{Known, ProductPage, UnavailableKind};

/// A step that the shop refused is refused for all the rungs that it blocks.
fn rung<T>(step: &Known<T>, state: impl Fn(&T) -> RungState) -> RungState {
    match step {
        Ok(reached) => state(reached),
        Err(stop) if stop.is_shops_failure() => Refused,
        Err(_) => Unknown,
    }
}

fn confirmed_if(is_seen: bool) -> RungState {
    if is_seen { Confirmed } else { Unknown }
}

pub(super) fn of(journey: &Journey) -> Ladder {
    Ladder {
        found: rung(&journey.product, |_| Confirmed),
        added: rung(&journey.cart, |cart| confirmed_if(cart.added.is_some())),
        in_cart: rung(&journey.cart, |cart| confirmed_if(cart.item.is_some())),
        at_checkout: rung(&journey.checkout, |checkout| {
            confirmed_if(checkout.needs != Some(Obstacle::NoWayOn))
        }),
        as_guest: rung(&journey.checkout, |checkout| match checkout.needs {
            Some(Obstacle::Account) => Refused,
            _ => confirmed_if(checkout.guest_evidence.is_some()),
        }),
        way_to_pay: rung(&journey.checkout, way_to_pay),
    }
}

fn way_to_pay(checkout: &Checkout) -> RungState {
    let page = checkout.answer.page();
    match checkout.needs {
        _ if checkout.no_payment.is_some() => Refused,
        Some(Obstacle::Account | Obstacle::NoWayOn) => Unknown,
        _ => confirmed_if(!page.payment_fields().is_empty() || page.payment_slot().is_some()),
    }
}

/// The rungs of a stage, the lower first. `None` where the recording or the stock, and not the shop, ended the walk.
pub(super) fn of_stage(journey: &Journey, stage: Stage) -> Option<[RungState; 2]> {
    let ladder = of(journey);
    let stop = journey.checkout.as_ref().err();
    let (rungs, stop) = match stage {
        Stage::Cart => {
            let cart = journey.cart.as_ref();
            let stop = cart.map_or_else(Some, |cart| cart.unread.as_ref());
            ([ladder.added, ladder.in_cart], stop)
        }
        Stage::Checkout => ([ladder.at_checkout, ladder.as_guest], stop),
        Stage::Payment => ([ladder.way_to_pay; 2], stop),
        _ => return None,
    };
    let is_unrecorded = stop.is_some_and(|stop| stop.kind == UnavailableKind::Unrecorded);
    let is_sold_out = journey.product.as_ref().is_ok_and(ProductPage::is_sold_out);
    (!is_unrecorded && !is_sold_out).then_some(rungs)
}
