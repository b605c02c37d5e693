//! The journey's steps as the `protocol` persona observes them, in the shop's UCP service.
//!
//! They share their ids with the steps of the storefront's journey, and have their own rules and fixes.

use rust_decimal::Decimal;

use super::journey;
use crate::checks::verdict::Verdict;
use crate::checks::{Check, OfSite, OfStep};
use crate::formats::json::Loose;
use crate::formats::ucp_shopping::{self, UcpPrice};
use crate::formats::{currency, money, shorten};
use crate::report::Severity::{High, Low, Medium};
use crate::site::protocol::{Basket, CallResult, CatalogHit, ProtocolJourney};
use crate::site::{Cite, Known, ProductPage, Site, Unavailable};

/// The step with the same id and purpose, as a shopper takes it through UCP.
const fn through_ucp(step: &Check<OfStep>, judge: fn(&Site) -> Known<Verdict>) -> Check<OfSite> {
    Check {
        id: step.id,
        title: step.title,
        rule: step.rule,
        why: step.why,
        fix: step.fix,
        severity: step.severity,
        judge: OfSite(judge),
    }
}

pub(crate) const DISCOVERY: Check<OfSite> = Check {
    rule: "High: the catalog's search fails, or finds no product.",
    fix: "Make UCP's search_catalog find each product by the name on its page.",
    ..through_ucp(&journey::DISCOVERY, discovery)
};

fn discovery(site: &Site) -> Known<Verdict> {
    let hit = own(&walk(site)?.found)?;
    Ok(Verdict::citing(hit.answer.cite()))
}

pub(crate) const PRODUCT_DATA: Check<OfSite> = Check {
    rule: "High: the product has no title.",
    fix: "Give each product in the UCP catalog a title.",
    ..through_ucp(&journey::PRODUCT_DATA, product_data)
};

fn product_data(site: &Site) -> Known<Verdict> {
    let hit = found(site)?;
    Ok(Verdict::citing(hit.answer.cite()).finding(
        High,
        "the catalog's product has no title",
        hit.product.title.is_none().then(|| hit.answer.cite()),
    ))
}

pub(crate) const PRICE: Check<OfSite> = Check {
    rule: "High: the variant has no price, or the catalog, the cart or the checkout has another than the page.",
    fix: "Give UCP the price that the page shows, as a whole number of minor units with its currency.",
    ..through_ucp(&journey::PRICE, price)
};

fn price(site: &Site) -> Known<Verdict> {
    let journey = walk(site)?;
    let hit = found(site)?;
    let cite = hit.cite_member("price");
    let verdict = Verdict::citing(cite.clone());
    let Some(listed) = &hit.variant.price else {
        let fault = "the catalog's variant has no price in minor units with a currency";
        return Ok(verdict.finding(High, fault, cite));
    };
    let Some((page, on_page)) = hit
        .page
        .as_ref()
        .and_then(|page| PagePrice::of(page, hit).map(|price| (page, price)))
    else {
        return Ok(verdict);
    };
    let in_baskets = [("cart", &journey.cart), ("checkout", &journey.checkout)]
        .into_iter()
        .filter_map(|(place, basket)| {
            let basket = basket.as_ref().ok()?;
            let prices = basket.unit_prices(journey.item.as_ref()?)?;
            Some((place, prices, cite_line(basket)))
        });
    let differing = std::iter::once(("catalog", [listed.clone(), listed.clone()], cite))
        .chain(in_baskets)
        .find(|(_, prices, _)| !prices.iter().any(|price| on_page.admits(price)));
    let Some((place, [price, _], cite)) = differing else {
        return Ok(verdict);
    };
    let message = format!(
        "the {place} asks {}, but {} says {}",
        spell(&price),
        page.answer.path(),
        money::spell(on_page.amount, on_page.currency)
    );
    let in_page = page.page().product().map_or_else(
        || page.answer.cite(),
        |product| page.answer.cite_span(product.span.clone()),
    );
    Ok(verdict.finding(High, message, [cite, in_page]))
}

/// What a product's page asks for the variant that the persona chose.
struct PagePrice {
    amount: Decimal,
    /// Only what the markup states, since a sign such as `$` leaves it open.
    currency: Option<&'static str>,
    /// The variant's own price, where the page prices another variant or a range and nothing contradicts it.
    also: Option<Decimal>,
}

impl PagePrice {
    fn of(page: &ProductPage, hit: &CatalogHit) -> Option<Self> {
        let offers = page.page().offers();
        let currency = offers
            .iter()
            .find_map(|offer| currency::code_of(offer.currency.as_deref()?));
        let listed = hit.variant.price.as_ref()?.amount();
        let same_sku = || {
            let own = offers.iter();
            own.filter(|offer| offer.sku.is_some() && offer.sku == hit.variant.sku)
        };
        if let Some(amount) = same_sku().find_map(|offer| offer.price) {
            let also = same_sku().any(|offer| offer.covers(listed));
            return Some(Self {
                amount,
                currency,
                also: also.then_some(listed),
            });
        }
        let (amount, _) = page.price()?;
        let prices = hit.product.variants.iter().flat_map(|own| &own.price);
        let is_borne_out = offers.iter().any(|offer| offer.covers(listed))
            || prices.map(UcpPrice::amount).any(|own| own == amount);
        Some(Self {
            amount,
            currency,
            also: is_borne_out.then_some(listed),
        })
    }

    fn admits(&self, price: &UcpPrice) -> bool {
        let amount = price.amount();
        (self.amount.round_dp(amount.scale()) == amount || self.also == Some(amount))
            && self.currency.is_none_or(|code| code == price.currency)
    }
}

pub(crate) const INVENTORY: Check<OfSite> = Check {
    rule: "Medium: the variant has no availability. Low: it is sold out there, and in stock on its page.",
    fix: "Give each variant in the UCP catalog its true availability.",
    ..through_ucp(&journey::INVENTORY, inventory)
};

fn inventory(site: &Site) -> Known<Verdict> {
    let hit = found(site)?;
    let cite = hit.cite_member("availability");
    let verdict = Verdict::citing(cite.clone());
    if hit.variant.is_available.is_none() {
        let fault = "the catalog doesn't say whether the product can be bought";
        return Ok(verdict.finding(Medium, fault, cite));
    }
    let contradicting = hit.page.iter().find(|page| {
        hit.is_sold_out()
            && page
                .availability()
                .is_some_and(|stock| stock.can_be_bought())
    });
    Ok(match contradicting {
        Some(page) => {
            let path = page.answer.path();
            let fault = format!("the catalog has the product as sold out, but {path} offers it");
            verdict.finding(Low, fault, [cite, page.answer.cite()])
        }
        None => verdict,
    })
}

pub(crate) const CART: Check<OfSite> = Check {
    rule: "High: the item is refused, even under status 200. Medium: its price is not that of the catalog, or without one of the feed or the page, tax aside. Low: the cart can't be cancelled.",
    fix: "Make UCP's create_cart accept each variant that the catalog offers, at the catalog's price, and let cancel_cart drop the cart.",
    ..through_ucp(&journey::CART, cart)
};

fn cart(site: &Site) -> Known<Verdict> {
    let journey = walk(site)?;
    let cart = reached(journey, &journey.cart)?;
    Ok(opened(site, journey, cart, "cart"))
}

pub(crate) const CHECKOUT: Check<OfSite> = Check {
    rule: "High: no checkout is opened, or its status is not incomplete, requires_escalation or ready_for_complete. Medium: it needs the buyer and has no continue_url, or its price differs as the cart's may. Low: it can't be cancelled.",
    fix: "Make UCP's create_checkout open a checkout from line items alone, and let cancel_checkout close it.",
    ..through_ucp(&journey::CHECKOUT, checkout)
};

fn checkout(site: &Site) -> Known<Verdict> {
    let journey = walk(site)?;
    let checkout = reached(journey, &journey.checkout)?;
    let verdict = opened(site, journey, checkout, "checkout");
    let cite = checkout.answer.cite_text("\"status\"");
    Ok(
        match checkout.payload["status"].text().unwrap_or_default() {
            "requires_escalation" if checkout.payload["continue_url"].text().is_none() => {
                let fault = "the checkout needs the buyer, but has no continue_url to send them to";
                verdict.finding(Medium, fault, cite)
            }
            "incomplete" | "requires_escalation" | "ready_for_complete" => verdict,
            status => {
                let fault = format!("a new checkout has the status {:?}", shorten(status, 40));
                verdict.finding(High, fault, cite)
            }
        },
    )
}

pub(crate) const PAYMENT: Check<OfSite> = Check {
    rule: "The checkout or the profile declares a payment handler. High: there is none, and no continue_url. Skipped when payment lies behind that URL.",
    fix: "Declare a payment handler in the UCP profile, or give each checkout a continue_url.",
    ..through_ucp(&journey::PAYMENT, payment)
};

fn payment(site: &Site) -> Known<Verdict> {
    let journey = walk(site)?;
    let checkout = after(stopped_at(journey), &journey.checkout)?;
    if ucp_shopping::has_payment_handler(&checkout.payload) {
        return Ok(Verdict::citing(checkout.answer.cite_text("handlers")));
    }

    let in_profile = site.shop.ucp.iter().map(|file| file.cite_text("payment"));
    if !site.shop.payment_handlers().is_empty() {
        return Ok(Verdict::citing(in_profile));
    }
    if checkout.payload["continue_url"].text().is_some() {
        let why =
            "no payment handler is declared, so payment lies behind the checkout's continue_url";
        return Err(Unavailable::hidden(why).at(checkout.answer.cite_text("continue_url")));
    }
    Ok(Verdict::citing(checkout.answer.cite()).finding(
        High,
        "there is no way to pay: no payment handler, and no continue_url",
        in_profile.chain(checkout.answer.cite()),
    ))
}

fn walk(site: &Site) -> Known<&ProtocolJourney> {
    let journey = site.protocol.as_ref();
    journey.ok_or_else(|| Unavailable::unrecorded("no journey through UCP was recorded"))
}

fn own<T>(step: &CallResult<T>) -> Known<&T> {
    step.as_ref().map_err(|stop| stop.unavailable.clone())
}

fn found(site: &Site) -> Known<&CatalogHit> {
    after(&DISCOVERY, &walk(site)?.found)
}

/// The outcome of an earlier step, whose failure is then named as the cause.
fn after<'a, T>(step: &Check<OfSite>, earlier: &'a CallResult<T>) -> Known<&'a T> {
    own(earlier).map_err(|stop| journey::not_reached(step.id, &stop))
}

fn reached<'a>(journey: &ProtocolJourney, step: &'a CallResult<Basket>) -> Known<&'a Basket> {
    match step {
        Err(stop) if stop.is_inherited => after(stopped_at(journey), step),
        _ => own(step),
    }
}

/// The last step that has a stop of its own, which the later ones inherit.
fn stopped_at(journey: &ProtocolJourney) -> &'static Check<OfSite> {
    let is_own = |step: &CallResult<Basket>| step.as_ref().is_err_and(|stop| !stop.is_inherited);
    if is_own(&journey.checkout) {
        &CHECKOUT
    } else if journey.item.is_some() && is_own(&journey.cart) {
        &CART
    } else {
        &DISCOVERY
    }
}

/// What the item was offered at, by the source that gave its id.
struct Offered {
    source: &'static str,
    /// Each with its currency, if that is known. A sale may leave two.
    prices: Vec<(Decimal, Option<&'static str>)>,
}

impl Offered {
    fn of(site: &Site, journey: &ProtocolJourney) -> Option<Self> {
        let item = journey.item.as_ref()?;
        let (source, prices) = match (&journey.found, &item.in_feed) {
            (Ok(hit), _) => {
                let price = hit.variant.price.as_ref()?;
                let code = currency::code_of(&price.currency);
                ("catalog", vec![(price.amount(), code)])
            }
            (Err(_), Some(in_feed)) => ("feed", in_feed.prices_at(site.recorded_at)),
            (Err(_), None) => ("page", vec![(item.page.as_ref()?.price()?.0, None)]),
        };
        Some(Self { source, prices })
    }

    fn admits(&self, charged: &UcpPrice) -> bool {
        self.prices.iter().any(|(amount, code)| {
            currency::round(*amount, Some(&charged.currency)) == charged.amount()
                && code.is_none_or(|code| code == charged.currency)
        })
    }
}

/// The findings that a cart and a checkout share.
fn opened(site: &Site, journey: &ProtocolJourney, basket: &Basket, name: &str) -> Verdict {
    let mut verdict = Verdict::citing(basket.answer.cite());
    if let Some(offered) = Offered::of(site, journey)
        && let Some(&(amount, code)) = offered.prices.first()
        && let Some(charged) = (journey.item.as_ref()).and_then(|item| basket.unit_prices(item))
        && !charged.iter().any(|price| offered.admits(price))
    {
        let fault = format!(
            "the {name} asks {}, but the {} says {}",
            spell(&charged[0]),
            offered.source,
            money::spell(amount, code)
        );
        verdict = verdict.finding(Medium, fault, cite_line(basket));
    }
    match &basket.cancelled {
        Err(unavailable) if unavailable.is_absent() => verdict.finding(
            Low,
            format!("the {name} can't be cancelled: {}", unavailable.message),
            unavailable.cites.clone(),
        ),
        _ => verdict,
    }
}

fn cite_line(basket: &Basket) -> Cite {
    basket.answer.cite_text("\"price\"")
}

fn spell(price: &UcpPrice) -> String {
    money::spell(price.amount(), Some(&shorten(&price.currency, 8)))
}
