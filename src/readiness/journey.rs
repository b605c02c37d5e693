//! The nine steps of the journey. A step that an earlier failure blocks takes on that failure.

use super::check::{Fault, Observed};
use crate::report::Severity::{High, Medium};
use crate::report::{Severity, Stage};
use crate::site::journey::{Journey, Obstacle, SignIn};
use crate::site::{Known, Lack, LackKind, ProductPage, Site};

/// How a finding starts when it only passes on an earlier step's failure.
const NOT_REACHED: &str = "not reached, since";

/// The id of the earlier step that a finding passes on the failure of.
pub(crate) fn blocking_step(finding: &str) -> Option<&str> {
    finding.strip_prefix(NOT_REACHED)?.split_whitespace().next()
}

pub(crate) struct Step {
    pub id: &'static str,
    pub stage: Stage,
    pub title: &'static str,
    pub rule: &'static str,
    pub why: &'static str,
    pub fix: &'static str,
    judge: fn(&Site, &Journey) -> Known<Observed>,
}

pub(crate) const STEPS: [Step; 9] = [
    Step {
        id: "journey.discovery",
        stage: Stage::Discovery,
        title: "The shopper gets from home to a product",
        rule: "High: it is blocked, or finds no product page.",
        why: "Every later step starts from a product page.",
        fix: "Link products with plain anchors, and make home and those pages answer 200 to every user agent.",
        judge: |_, journey| Ok(Observed::of(journey.product.as_ref().map_err(Lack::clone)?.answer.cite())),
    },
    Step {
        id: "journey.product_data",
        stage: Stage::ProductData,
        title: "The shopper can read the product's name",
        rule: "High: not without scripts.",
        why: "An agent has to confirm that this is the product that was asked for.",
        fix: "Render the name in an H1, or in Product markup.",
        judge: |_, journey| {
            read(journey, High, "the product's name can't be read without scripts", |product| product.name().is_some())
        },
    },
    Step {
        id: "journey.price",
        stage: Stage::Price,
        title: "The shopper can read a price",
        rule: "High: there is none.",
        why: "No agent buys at an unknown price.",
        fix: "Render the price in the HTML, or in the Offer's markup.",
        judge: |_, journey| read(journey, High, "no price can be read", |product| product.price().is_some()),
    },
    Step {
        id: "journey.inventory",
        stage: Stage::Inventory,
        title: "The shopper can tell whether it is in stock",
        rule: "Medium: it can't.",
        why: "An agent should learn of missing stock before the cart does.",
        fix: "State the stock in words near the price, or in the Offer's markup.",
        judge: |_, journey| {
            read(journey, Medium, "the page doesn't say whether the product can be bought", |product| {
                product.availability().is_some()
            })
        },
    },
    Step {
        id: "journey.cart",
        stage: Stage::Cart,
        title: "The item ends up in the cart",
        rule: "High: it is refused, or there is no form. Medium: it is accepted, but the cart doesn't show it.",
        why: "This is the first step that changes anything, and the commonest to need scripts.",
        fix: "Accept a plain post of the add-to-cart form, and render the cart on the server.",
        judge: cart,
    },
    Step {
        id: "journey.checkout",
        stage: Stage::Checkout,
        title: "A guest can reach the checkout",
        rule: "High: an error, a wall or a CAPTCHA. Medium: an account or scripts are required.",
        why: "An agent has no account with you, and may run no scripts.",
        fix: "Offer a guest checkout whose first form is in the HTML.",
        judge: checkout,
    },
    Step {
        id: "journey.payment",
        stage: Stage::Payment,
        title: "The way to pay can be found",
        rule: "The checkout shows labelled payment controls, or a payment handler is declared. Medium: they are unlabelled, or need scripts. Skipped when payment lies behind a form that is not sent.",
        why: "An agent has to know how to pay before it commits its user.",
        fix: "Label the payment fields, or declare a payment handler in your UCP profile.",
        judge: payment,
    },
    Step {
        id: "journey.refund",
        stage: Stage::Refund,
        title: "A return can be started",
        rule: "A returns page has a form, a portal or an address. Medium: there is only a policy, or no page.",
        why: "An agent that can buy should be able to undo it.",
        fix: "Link a returns page from home, with a form or an address on it.",
        judge: refund,
    },
    Step {
        id: "journey.auth",
        stage: Stage::Auth,
        title: "Signing in is possible",
        rule: "Sign-in is a labelled form or OAuth. Medium: it has a CAPTCHA, or needs scripts. Skipped when the shop has no accounts.",
        why: "An agent acts for a customer only through their account.",
        fix: "Render a sign-in form with labelled fields, or offer OAuth.",
        judge: auth,
    },
];

impl Step {
    pub fn evaluate(&self, site: &Site, journey: &Journey) -> Known<Observed> {
        // A wall in front of home leaves it open whether this is a shop, but it is the journey's failure either way.
        if let Some(lack) = site.shop_sign().err().filter(Lack::is_absent) {
            return Err(lack.hiding());
        }
        (self.judge)(site, journey).or_else(|lack| failure(High, &lack))
    }
}

/// A wall stops a shopper as surely as an error does.
fn failure(severity: Severity, lack: &Lack) -> Known<Observed> {
    match lack.kind {
        LackKind::Absent | LackKind::Hidden => Ok(Observed {
            faults: vec![Fault { severity, message: lack.reason.clone(), cites: lack.cites.clone() }],
            cites: lack.cites.clone(),
        }),
        LackKind::Unrecorded | LackKind::Moot => Err(lack.clone()),
    }
}

/// The outcome of an earlier step, whose failure is then named as the cause.
fn after<'a, T>(step: &str, earlier: &'a Known<T>) -> Known<&'a T> {
    earlier.as_ref().map_err(|lack| Lack {
        reason: format!("{NOT_REACHED} journey.{step} stopped: {}", lack.reason),
        ..lack.clone()
    })
}

fn read(journey: &Journey, severity: Severity, fault: &str, can_read: fn(&ProductPage) -> bool) -> Known<Observed> {
    let product = after("discovery", &journey.product)?;
    Ok(Observed::of(product.answer.cite()).find(severity, fault, (!can_read(product)).then(|| product.answer.cite())))
}

fn cart(_: &Site, journey: &Journey) -> Known<Observed> {
    after("discovery", &journey.product)?;
    let cart = journey.cart.as_ref().map_err(Lack::clone)?;
    Ok(Observed::of(cart.answer.cite()).find(
        Medium,
        "the item was accepted, but the cart doesn't show it without scripts",
        (!cart.shows_item).then(|| cart.answer.cite()),
    ))
}

fn checkout(_: &Site, journey: &Journey) -> Known<Observed> {
    after("discovery", &journey.product).and(after("cart", &journey.cart))?;
    let checkout = journey.checkout.as_ref().map_err(Lack::clone)?;
    let needs = if checkout.needs == Some(Obstacle::Account) { "an account" } else { "scripts" };
    Ok(Observed::of(checkout.answer.cite()).find(
        Medium,
        format!("the checkout requires {needs}"),
        checkout.needs.map(|_| checkout.answer.cite()),
    ))
}

fn payment(site: &Site, journey: &Journey) -> Known<Observed> {
    let checkout = after("discovery", &journey.product)
        .and(after("cart", &journey.cart))
        .and(after("checkout", &journey.checkout))?;
    let (answer, page) = (&checkout.answer, checkout.answer.page());
    let observed = Observed::of(answer.cite());
    if checkout.needs == Some(Obstacle::Account) {
        return Ok(observed.find(Medium, format!("{NOT_REACHED} journey.checkout requires an account"), answer.cite()));
    }
    if let Some(profile) =
        site.shop.ucp.iter().find(|_| site.shop.profile().is_some_and(|profile| !profile.payment_handlers().is_empty()))
    {
        return Ok(Observed::of(profile.cite_text("payment")));
    }
    let fields = page.payment_fields();
    if !fields.is_empty() {
        return Ok(observed.find(
            Medium,
            "a payment field has no label",
            fields.iter().filter(|field| field.name().is_empty()).map(|field| answer.cite_node(*field)),
        ));
    }
    match page.payment_slot().map(|slot| answer.cite_node(slot)).or(checkout.needs.map(|_| answer.cite())) {
        Some(cite) => Ok(observed.find(Medium, "payment needs scripts", cite)),
        None => Err(Lack::moot("payment lies behind a form that the journey doesn't send").at(answer.cite())),
    }
}

fn refund(site: &Site, journey: &Journey) -> Known<Observed> {
    after("discovery", &journey.home)?;
    let home = site.home()?;
    if let Some(portal) = home.page().returns_portal(|url| !site.scope.contains(url)) {
        return Ok(Observed::of(home.cite_node(portal)));
    }
    match &journey.returns {
        Ok(answer) => Ok(match answer.page().way_to_return() {
            Some(way) => Observed::of(answer.cite_node(way)),
            None => Observed::of(answer.cite()).find(
                Medium,
                format!("{} states a policy, but no way to start a return", answer.path()),
                answer.cite(),
            ),
        }),
        Err(lack) => failure(Medium, lack),
    }
}

fn auth(_: &Site, journey: &Journey) -> Known<Observed> {
    after("discovery", &journey.home)?;
    let answer = match &journey.sign_in {
        Ok(SignIn::OAuth(cite)) => return Ok(Observed::of(cite.clone())),
        Ok(SignIn::Page(answer)) => answer,
        Err(lack) => return failure(Medium, lack),
    };
    let (page, observed) = (answer.page(), Observed::of(answer.cite()));
    let fields = page.sign_in_fields();
    Ok(match (page.content_captcha(), page.oauth_link()) {
        (_, Some(link)) => Observed::of(answer.cite_node(link)),
        (Some(captcha), None) => observed.find(Medium, "sign-in has a CAPTCHA", answer.cite_node(captcha)),
        (None, None) if fields.is_empty() => observed.find(Medium, "sign-in needs scripts", answer.cite()),
        (None, None) => observed.find(
            Medium,
            "a sign-in field has no label",
            fields.iter().filter(|field| field.name().is_empty()).map(|field| answer.cite_node(*field)),
        ),
    })
}
