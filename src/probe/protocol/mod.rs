//! The `protocol` persona's journey through UCP: search, a cart, a checkout, and cancelling both.

mod caller;
mod reply;
mod search;

use serde_json::{Value, json};

use self::caller::Caller;
use self::reply::UcpReply;
use super::Probe;
use crate::cassette::UcpOptions;
use crate::formats::json::Loose;
use crate::formats::stock::Availability;
use crate::formats::ucp_shopping::{UcpCall, id_of};
use crate::formats::{money, shorten};
use crate::site::protocol::{
    Basket, CallResult, CallStop, CatalogHit, ProtocolJourney, WantedItem,
};
use crate::site::{Known, Shop, Unavailable, UnavailableKind, leads_to_product};

/// What came of asking for a cart or a checkout.
struct Opening {
    /// The shop may open one and still refuse the item. It is then cancelled all the same.
    id: Option<String>,
    reply: CallResult<UcpReply>,
}

impl Opening {
    fn stopped(stop: CallStop) -> Self {
        Self {
            id: None,
            reply: Err(stop),
        }
    }
}

impl Probe<'_> {
    pub(super) async fn protocol(&self, shop: &Shop, options: &UcpOptions) -> ProtocolJourney {
        let mut caller = match Caller::new(&self.client, &shop.ucp, options) {
            Ok(caller) => caller,
            Err(unavailable) => {
                let stop = CallStop::from(unavailable);
                return ProtocolJourney {
                    binding: None,
                    item: None,
                    cart: Err(stop.clone()),
                    checkout: Err(stop.clone()),
                    found: Err(stop),
                };
            }
        };
        caller.open_session().await;
        let found = search::find(&caller, shop).await;
        let item = wanted_item(&found, shop);
        let (cart, checkout) = match &item {
            Ok(item) => {
                let is_said_to_be_in_stock = found
                    .as_ref()
                    .is_ok_and(|hit| hit.variant.is_available == Some(true))
                    || item.in_feed.is_some()
                    || item.page.as_ref().is_some_and(|page| {
                        page.availability()
                            .is_some_and(|stock| stock.can_be_bought())
                    });
                let request = BasketRequest {
                    caller: &caller,
                    item,
                    is_said_to_be_in_stock,
                };
                request.open_and_cancel().await
            }
            Err(stop) => {
                let unless_undeclared = |operation| {
                    caller
                        .declares(operation)
                        .err()
                        .map_or_else(|| stop.clone(), CallStop::from)
                };
                (
                    Err(unless_undeclared(UcpCall::CreateCart)),
                    Err(unless_undeclared(UcpCall::CreateCheckout)),
                )
            }
        };
        caller.close_session().await;
        ProtocolJourney {
            binding: Some(caller.binding()),
            found,
            item: item.ok(),
            cart,
            checkout,
        }
    }
}

/// Whether the shop keeps a step from this agent by choice: it doesn't declare it, or wants credentials. The next
/// step may be open all the same.
fn is_withheld(stop: &CallStop) -> bool {
    stop.unavailable.kind == UnavailableKind::Hidden
}

fn wanted_item(found: &CallResult<CatalogHit>, shop: &Shop) -> CallResult<WantedItem> {
    match found {
        Ok(hit) if hit.is_sold_out() => {
            let why = "every product that the catalog's search gives is sold out";
            Err(Unavailable::not_applicable(why)
                .at(hit.cite_member("availability"))
                .into())
        }
        Ok(hit) => Ok(WantedItem {
            id: hit.variant.id.clone(),
            title: hit.product.title.clone(),
            currency: hit
                .variant
                .price
                .as_ref()
                .map(|price| price.currency.clone()),
            page: hit.page.clone(),
            in_feed: None,
            quantity: hit.variant.increment,
            is_guessed: false,
        }),
        Err(stop) if is_withheld(stop) => guessed_item(shop).ok_or_else(|| {
            let mut stop = stop.inherited();
            stop.unavailable
                .message
                .push_str(", and no page or --feed gives an item's id");
            stop
        }),
        Err(stop) => Err(stop.inherited()),
    }
}

/// With no catalog, agents take an item's id from the merchant feed, where it is commonly the SKU.
fn guessed_item(shop: &Shop) -> Option<WantedItem> {
    let feed = shop.feed.as_ref().ok().and_then(|file| file.feed().ok());
    let mut in_stock = feed.into_iter().flatten().filter(|item| {
        !item.id.is_empty()
            && Availability::parse(&item.availability) != Some(Availability::OutOfStock)
    });
    let Some(page) = Shop::best(shop.products.iter().flat_map(|(_, page)| page)) else {
        let item = in_stock.next()?;
        return Some(WantedItem {
            id: item.id.clone(),
            title: Some(item.title.clone()),
            currency: money::read(&item.price).and_then(|price| price.sign),
            page: None,
            in_feed: Some(item.clone()),
            quantity: 1,
            is_guessed: true,
        });
    };
    let url = page.answer.url();
    let in_feed = in_stock.find(|item| {
        url.join(&item.link)
            .is_ok_and(|link| leads_to_product(&link, url))
    });
    let sku = || page.page().product()?.offer()?.sku.clone();
    let id = in_feed.map(|item| item.id.clone()).or_else(sku);
    Some(WantedItem {
        id: id.filter(|_| !page.is_sold_out())?,
        title: page.name(),
        currency: page.price().and_then(|(_, code)| code).map(str::to_owned),
        page: Some(page.clone()),
        in_feed: in_feed.cloned(),
        quantity: 1,
        is_guessed: true,
    })
}

/// The least quantity of one item, with nothing about a buyer or a payment.
struct BasketRequest<'a> {
    caller: &'a Caller<'a>,
    item: &'a WantedItem,
    is_said_to_be_in_stock: bool,
}

impl BasketRequest<'_> {
    async fn open_and_cancel(&self) -> (CallResult<Basket>, CallResult<Basket>) {
        let cart = self.open(UcpCall::CreateCart, self.body()).await;
        let checkout = match &cart.reply {
            Err(stop) if !is_withheld(stop) => {
                let undeclared = self.caller.declares(UcpCall::CreateCheckout).err();
                Opening::stopped(undeclared.map_or_else(|| stop.inherited(), CallStop::from))
            }
            _ => {
                let body = self.checkout_body(cart.id.as_deref());
                self.open(UcpCall::CreateCheckout, body).await
            }
        };
        let checkout = self.cancel(UcpCall::CancelCheckout, checkout).await;
        (self.cancel(UcpCall::CancelCart, cart).await, checkout)
    }

    fn body(&self) -> Value {
        json!({"line_items": [{"item": {"id": self.item.id}, "quantity": self.item.quantity}]})
    }

    fn checkout_body(&self, cart_id: Option<&str>) -> Value {
        let mut body = self.body();
        if let Some(id) = cart_id {
            body["cart_id"] = json!(id);
        }
        if self.caller.is_early() {
            body["currency"] = json!(self.item.currency.as_deref().unwrap_or("USD"));
            body["payment"] = json!({"instruments": []});
            body["line_items"][0]["item"]["title"] =
                json!(self.item.title.as_deref().unwrap_or_default());
        }
        body
    }

    async fn open(&self, operation: UcpCall, body: Value) -> Opening {
        match self.caller.send(operation, 1, body).await {
            Ok(reply) => Opening {
                id: id_of(&reply.payload).filter(|_| reply.answer.is_success()),
                reply: self.accepted(reply),
            },
            Err(stop) => Opening::stopped(stop),
        }
    }

    fn accepted(&self, reply: UcpReply) -> CallResult<UcpReply> {
        let Some(error) = &reply.error else {
            let lack = if id_of(&reply.payload).is_none() {
                "no id"
            } else if reply.payload["line_items"].list().is_empty() {
                "no line item"
            } else {
                return Ok(reply);
            };
            let why = format!("the answer to {} has {lack}", reply.operation.tool());
            return Err(Unavailable::absent(why).at(reply.answer.cite()).into());
        };
        let mut stop = reply.stop(error);
        let (kind, excuse) = if error.is_about_stock() && !self.is_said_to_be_in_stock {
            (UnavailableKind::NotApplicable, "the item is sold out")
        } else if self.item.is_guessed && !error.is_about_stock() && reply.answer.status() < 500 {
            // The API may have ids of its own, so this costs no points. Where the id used to work, it is a loss.
            let excuse = "the shop refuses the id that its feed or page offers, and has no catalog to give another";
            (UnavailableKind::Hidden, excuse)
        } else {
            return Err(stop);
        };
        if stop.unavailable.is_absent() {
            stop.unavailable.kind = kind;
            stop.unavailable.message = format!("{excuse}: {}", stop.unavailable.message);
        }
        Err(stop)
    }

    async fn cancel(&self, operation: UcpCall, opening: Opening) -> CallResult<Basket> {
        let cancelled = match &opening.id {
            Some(id) => was_cancelled(self.caller.send(operation, 1, json!(id)).await),
            None => Ok(()),
        };
        opening.reply.map(|reply| Basket {
            answer: reply.answer,
            payload: reply.payload,
            cancelled,
        })
    }
}

fn was_cancelled(reply: CallResult<UcpReply>) -> Known<()> {
    let reply = reply.map_err(|stop| stop.unavailable)?;
    let is_cart = reply.operation == UcpCall::CancelCart;
    if let Some(error) = &reply.error {
        // A cart that became a checkout may be gone already, and one that is dropped comes back with its messages.
        let is_gone = error.is_not_found() || (is_cart && reply.answer.status() == 404);
        let came_back = reply.answer.is_success() && id_of(&reply.payload).is_some();
        if !is_gone && !came_back {
            return Err(reply.stop(error).unavailable);
        }
    }
    match reply.payload["status"].text().filter(|_| !is_cart) {
        None | Some("canceled" | "cancelled") => Ok(()),
        Some(status) => {
            let why = format!("its status is still {:?}", shorten(status, 40));
            Err(Unavailable::absent(why).at(reply.answer.cite_text("\"status\"")))
        }
    }
}
