//! The nine steps of the journey. A step that an earlier failure blocks takes on that failure.

use crate::checks::verdict::Verdict;
use crate::checks::{Check, Harm, OfStep};
use crate::formats::html::Node;
use crate::formats::money;
use crate::report::Severity::{self, High, Medium};
use crate::site::journey::{Journey, Obstacle, SignIn};
use crate::site::{Answer, Cite, Known, Need, ProductPage, Reason, Site, Unavailable};

pub(crate) const DISCOVERY: Check<OfStep> = Check {
    id: "journey.discovery",
    title: "The shopper gets from home to a product",
    rule: "High: home or the product's page is refused, walled or broken for the shopper, or no product page is found.",
    why: "Every later step starts from a product page.",
    fix: "Link products with plain anchors, and make home and those pages answer 200 to every user agent.",
    severity: Harm::Error,
    judge: OfStep(discovery),
};

fn discovery(_: &Site, journey: &Journey) -> Known<Verdict> {
    Ok(Verdict::citing(journey.product.need()?.answer.cite()))
}

pub(crate) const PRODUCT_DATA: Check<OfStep> = Check {
    id: "journey.product_data",
    title: "The shopper can read the product's name",
    rule: "High: neither the markup nor a heading gives the name without scripts.",
    why: "An agent has to confirm that this is the product that was asked for.",
    fix: "Render the name in an H1, or in Product markup.",
    severity: Harm::Error,
    judge: OfStep(product_data),
};

fn product_data(_: &Site, journey: &Journey) -> Known<Verdict> {
    let fault = "the product's name can't be read without scripts";
    read(journey, High, fault, |product| product.name().is_some())
}

pub(crate) const PRICE: Check<OfStep> = Check {
    id: "journey.price",
    title: "The shopper can read a price",
    rule: "High: neither the markup nor the text gives a price without scripts. Skipped when the text has amounts, and none is clearly the price.",
    why: "No agent buys at an unknown price.",
    fix: "Render the price in the HTML, or in the Offer's markup.",
    severity: Harm::Error,
    judge: OfStep(price),
};

fn price(_: &Site, journey: &Journey) -> Known<Verdict> {
    if let Ok(product) = &journey.product
        && product.price().is_none()
        && let Some(shown) = &product.page().visible_offer().price
    {
        let why =
            "the page shows amounts, but none is clearly the price; state it in the Offer's markup";
        return Err(
            Unavailable::not_applicable(why).at(product.answer.cite_span(shown.span.clone()))
        );
    }
    read(journey, High, "no price can be read", |product| {
        product.price().is_some()
    })
}

pub(crate) const INVENTORY: Check<OfStep> = Check {
    id: "journey.inventory",
    title: "The shopper can tell whether it is in stock",
    rule: "Medium: neither the markup, the text nor a live add-to-cart button tells.",
    why: "An agent should learn of missing stock before the cart does.",
    fix: "State the stock in words near the price, or in the Offer's markup.",
    severity: Harm::Error,
    judge: OfStep(inventory),
};

fn inventory(_: &Site, journey: &Journey) -> Known<Verdict> {
    let fault = "the page doesn't say whether the product can be bought";
    read(journey, Medium, fault, |product| {
        product.availability().is_some()
    })
}

pub(crate) const CART: Check<OfStep> = Check {
    id: "journey.cart",
    title: "The item ends up in the cart",
    rule: "High: it is refused, or the page plainly offers no way to buy. Medium: it or its button needs scripts, it is accepted but nothing shows it in the cart, or the cart's unit price is not the page's, tax aside. Skipped when no form is sure to do no more than add.",
    why: "This is the first step that changes anything, and the commonest to need scripts.",
    fix: "Accept a plain post of the add-to-cart form, and render the cart on the server, with the price that the page gave.",
    severity: Harm::Error,
    judge: OfStep(cart),
};

fn cart(_: &Site, journey: &Journey) -> Known<Verdict> {
    let product = after(&DISCOVERY, &journey.product)?;
    let cart = match &journey.cart {
        Ok(cart) => cart,
        Err(stop) => return Verdict::stopped(severity_of(stop), stop),
    };
    if let Some(why) = &cart.unread {
        return Err(why.clone());
    }
    let Some(item) = &cart.item else {
        let fault =
            (cart.said.as_ref()).map_or(cart.doubt().to_owned(), |it| it.after(cart.doubt()));
        return Ok(Verdict::of_finding(Medium, fault, cart.answer.cite()));
    };
    let verdict = Verdict::citing(item.clone()).finding(
        Medium,
        "posting the form works, but its button needs a script",
        cart.script_button.clone(),
    );
    let other_price = cart.price.as_ref().filter(|price| price.differs);
    Ok(match other_price.zip(product.chosen_price()) {
        Some((in_cart, (on_page, code))) => verdict.finding(
            Medium,
            format!(
                "the item costs {} in the cart, and {} on its page",
                money::spell(in_cart.amount, code),
                money::spell(on_page, code)
            ),
            [item.clone(), product.buying_page().cite()],
        ),
        None => verdict,
    })
}

pub(crate) const CHECKOUT: Check<OfStep> = Check {
    id: "journey.checkout",
    title: "A guest can reach the checkout",
    rule: "High: it is an error, a wall or a CAPTCHA, it sends the shopper back, or the shop won't take the order, as under a minimum. Medium: it needs an account or scripts, or the cart has no way to it. Skipped when only posting a second form would lead there.",
    why: "An agent has no account with you, and may run no scripts.",
    fix: "Offer a guest checkout whose first form is in the HTML.",
    severity: Harm::Error,
    judge: OfStep(checkout),
};

fn checkout(_: &Site, journey: &Journey) -> Known<Verdict> {
    if let Some(verdict) = stopped_before_checkout(journey)? {
        return Ok(verdict);
    }
    let checkout = journey.checkout.need()?;
    let page = checkout.answer.cite();
    let verdict = Verdict::citing(page.clone());
    Ok(match (checkout.needs, &checkout.guest_evidence) {
        (None, _) => verdict,
        (Some(Obstacle::Account), Some(quote)) => verdict.finding(
            Medium,
            quote.after(Obstacle::Account.describe()),
            quote.cite.clone(),
        ),
        (Some(obstacle), _) => verdict.finding(Medium, obstacle.describe(), page),
    })
}

pub(crate) const PAYMENT: Check<OfStep> = Check {
    id: "journey.payment",
    title: "The way to pay can be found",
    rule: "The checkout shows labelled payment fields, or the UCP profile declares a payment handler. High: the checkout says that there is no way to pay. Medium: a field has no label, or payment needs scripts. Skipped when payment lies behind a form that is not sent.",
    why: "An agent has to know how to pay before it commits its user.",
    fix: "Turn on a payment method and label its fields, or declare a payment handler in your UCP profile.",
    severity: Harm::Error,
    judge: OfStep(payment),
};

fn payment(site: &Site, journey: &Journey) -> Known<Verdict> {
    if let Some(verdict) = stopped_before_checkout(journey)? {
        return Ok(verdict);
    }
    let checkout = after(&CHECKOUT, &journey.checkout)?;
    let answer = &checkout.answer;
    let verdict = Verdict::citing(answer.cite());
    if let Some(quote) = &checkout.no_payment {
        let message = quote.after("there is no way to pay");
        return Ok(verdict.finding(High, message, quote.cite.clone()));
    }
    let obstacle = match checkout.needs {
        Some(Obstacle::Account) => Some("requires an account"),
        Some(Obstacle::NoWayOn) => Some("found no way on from the cart"),
        Some(Obstacle::Scripts) | None => None,
    };
    if let Some(obstacle) = obstacle {
        let message = format!("not reached, since {} {obstacle}", CHECKOUT.id);
        return Ok(Verdict {
            blocked_by: Some(CHECKOUT.id),
            ..verdict.finding(Medium, message, answer.cite())
        });
    }
    if let Ok(profile) = &site.shop.ucp
        && !site.shop.payment_handlers().is_empty()
    {
        return Ok(Verdict::citing(profile.cite_text("payment")));
    }
    let fields = answer.page().payment_fields();
    if !fields.is_empty() {
        let unlabelled = unlabelled(answer, &fields);
        return Ok(verdict.finding(Medium, "a payment field has no label", unlabelled));
    }
    let slot = answer
        .page()
        .payment_slot()
        .map(|slot| answer.cite_node(slot));
    let Some(cite) = slot.or(checkout.needs.map(|_| answer.cite())) else {
        let why = "payment lies behind a form that the journey doesn't send";
        return Err(Unavailable::not_applicable(why).at(answer.cite()));
    };
    Ok(verdict.finding(Medium, "payment needs scripts", cite))
}

pub(crate) const REFUND: Check<OfStep> = Check {
    id: "journey.refund",
    title: "A return can be started",
    rule: "Home links to a returns portal, or to a returns page with a form, a portal or an address. Medium: that page has only a policy, or is not served, or there is none.",
    why: "An agent that can buy should be able to undo it.",
    fix: "Link a returns page from home, with a form or an address on it.",
    severity: Harm::Error,
    judge: OfStep(refund),
};

fn refund(site: &Site, journey: &Journey) -> Known<Verdict> {
    after(&DISCOVERY, &journey.home)?;
    let home = site.home()?;
    if let Some(portal) = home.page().returns_portal(|url| !site.scope.contains(url)) {
        return Ok(Verdict::citing(home.cite_node(portal)));
    }
    let answer = match &journey.returns {
        Ok(answer) => answer,
        Err(unavailable) => return Verdict::stopped(Medium, unavailable),
    };
    if let Some(way) = answer.page().way_to_return() {
        return Ok(Verdict::citing(answer.cite_node(way)));
    }
    let path = answer.path();
    let message = format!("{path} states a policy, but no way to start a return");
    Ok(Verdict::of_finding(Medium, message, answer.cite()))
}

pub(crate) const AUTH: Check<OfStep> = Check {
    id: "journey.auth",
    title: "Signing in is possible",
    rule: "Sign-in is a labelled form or OAuth. Medium: its page is not served, has a CAPTCHA or a field with no label, or needs scripts. Skipped when home links to no sign-in, or to one on another site that is not OAuth.",
    why: "An agent acts for a customer only through their account.",
    fix: "Render a sign-in form with labelled fields, or offer OAuth.",
    severity: Harm::Error,
    judge: OfStep(auth),
};

fn auth(_: &Site, journey: &Journey) -> Known<Verdict> {
    after(&DISCOVERY, &journey.home)?;
    let answer = match &journey.sign_in {
        Ok(SignIn::OAuth(cite)) => return Ok(Verdict::citing(cite.clone())),
        Ok(SignIn::Page(answer)) => answer,
        Err(unavailable) => return Verdict::stopped(Medium, unavailable),
    };
    let page = answer.page();
    if let Some(link) = page.oauth_link() {
        return Ok(Verdict::citing(answer.cite_node(link)));
    }
    let fields = page.sign_in_fields();
    let (message, cites) = match page.content_captcha() {
        Some(captcha) => ("sign-in has a CAPTCHA", vec![answer.cite_node(captcha)]),
        None if fields.is_empty() => ("sign-in needs scripts", vec![answer.cite()]),
        None => ("a sign-in field has no label", unlabelled(answer, &fields)),
    };
    Ok(Verdict::citing(answer.cite()).finding(Medium, message, cites))
}

/// A step that works only with scripts is not broken.
fn severity_of(stop: &Unavailable) -> Severity {
    if stop.reason == Reason::NeedsScripts {
        Medium
    } else {
        High
    }
}

/// The verdict on a later step, if the walk ended before the item was in the cart.
fn stopped_before_checkout(journey: &Journey) -> Known<Option<Verdict>> {
    after(&DISCOVERY, &journey.product)?;
    match (&journey.cart, after(&CART, &journey.cart)) {
        (Err(stop), Err(passed_on)) => Verdict::stopped(severity_of(stop), &passed_on).map(Some),
        _ => Ok(None),
    }
}

/// The outcome of an earlier step, whose failure is then named as the cause.
fn after<'a, T>(step: &Check<OfStep>, earlier: &'a Known<T>) -> Known<&'a T> {
    earlier.as_ref().map_err(|stop| not_reached(step.id, stop))
}

pub(super) fn not_reached(stopped_at: &'static str, stop: &Unavailable) -> Unavailable {
    Unavailable {
        reason: Reason::NotReached { stopped_at },
        message: format!("not reached, since {stopped_at} stopped: {}", stop.message),
        ..stop.clone()
    }
}

fn read(
    journey: &Journey,
    severity: Severity,
    fault: &str,
    can_read: fn(&ProductPage) -> bool,
) -> Known<Verdict> {
    let product = after(&DISCOVERY, &journey.product)?;
    let unread = (!can_read(product)).then(|| product.answer.cite());
    Ok(Verdict::citing(product.answer.cite()).finding(severity, fault, unread))
}

/// The fields that have no label.
fn unlabelled(answer: &Answer, fields: &[Node<'_>]) -> Vec<Cite> {
    let nameless = fields.iter().filter(|field| field.name().is_empty());
    nameless.map(|field| answer.cite_node(*field)).collect()
}
