//! Buying through the pages. A failure that the journey's browser met overrules what they suggest.

use crate::ari::check::{Check, Verdict, fail, grade, list, moot, partial, pass, verdict};
use crate::cassette::Persona;
use crate::formats::html::{Form, Variants};
use crate::formats::money;
use crate::formats::words::Topic;
use crate::report::Tier::{Essential, Recommended};
use crate::site::journey::{Obstacle, SIGN_IN_FIRST};
use crate::site::{Answer, Known, Lack, LackKind, Site, all_known};

pub(super) const CHECKS: &[Check] = &[
    Check {
        id: "add-to-cart",
        weight: 3,
        tier: Essential,
        title: "A product can be added to the cart",
        rule: "A named submit control in a real add-to-cart form. Partial for a named button without a form. Fails when the journey's item is refused.",
        why: "Without scripts, only a form puts anything in the cart.",
        fix: "Make \"Add to cart\" the submit button of a form that posts the product's id.",
        judge: add_to_cart,
    },
    Check {
        id: "variant-controls",
        weight: 3,
        tier: Essential,
        title: "Variants can be chosen without scripts",
        rule: "They are native selects, radios or links. Partial for ARIA widgets. Not applicable when the product has none.",
        why: "An agent can't choose a size from styled boxes.",
        fix: "Use a select or radio buttons, and style those.",
        judge: variant_controls,
    },
    Check {
        id: "site-search",
        weight: 3,
        tier: Essential,
        title: "The site can be searched",
        rule: "A GET search form with a named field, on the subject page or home. Partial for only a search URL or SearchAction.",
        why: "An agent builds a search URL from the form, and skips the browsing.",
        fix: "Add `<form action=\"/search\"><input type=\"search\" name=\"q\"></form>`, with a label.",
        judge: site_search,
    },
    Check {
        id: "pdp-facts-html",
        weight: 4,
        tier: Essential,
        title: "The price is in the text",
        rule: "The product's price is in the page's text. Otherwise partial.",
        why: "An agent that reads only text can't quote a price that a script adds.",
        fix: "Render the price in the HTML.",
        judge: pdp_facts_html,
    },
    Check {
        id: "guest-checkout",
        weight: 2,
        tier: Recommended,
        title: "No account is needed to buy",
        rule: "Nothing asks for an account before the cart. Fails when the journey meets a sign-in wall before payment.",
        why: "An agent has no account, and should not make one.",
        fix: "Offer a guest checkout.",
        judge: guest_checkout,
    },
    Check {
        id: "checkout-docs",
        weight: 2,
        tier: Recommended,
        title: "The terms of a purchase are stated",
        rule: "The text of home, the subject page or a policy page speaks of shipping or returns, and of tax. Otherwise partial.",
        why: "An agent has to tell its user the full cost.",
        fix: "Say near the price whether tax is included, and what delivery costs.",
        judge: checkout_docs,
    },
    Check {
        id: "policy-links",
        weight: 2,
        tier: Recommended,
        title: "The policies are linked",
        rule: "Home links to four of: returns, shipping, terms, privacy, contact. Partial with one.",
        why: "Agents check a shop's policies before they recommend it.",
        fix: "Link all five from the footer.",
        judge: policy_links,
    },
];

fn add_to_cart(site: &Site) -> Known<Verdict> {
    let product = site.shop.subject()?;
    let answer = product.map_or_else(|| site.home(), |product| Ok(product.buying_page()))?;
    if product.is_some_and(|product| product.is_sold_out()) {
        return Err(Lack::moot("every sampled product is sold out").at(answer.cite()));
    }
    let journey = site.journey(Persona::Browser).filter(|journey| journey.product.is_ok());
    if let Some(lack) = journey
        .and_then(|journey| journey.cart.as_ref().err())
        .filter(|lack| matches!(lack.kind, LackKind::Absent | LackKind::Hidden))
    {
        return fail(format!("on the journey, {}", lack.reason), lack.cites.clone());
    }
    let (page, buying) = (answer.page(), answer.page().buying());
    match (buying.form(page), buying.control(page).filter(|control| !control.name().is_empty())) {
        (Some((_, Some(_))), Some(control)) => {
            pass(format!("{} has an add-to-cart form with a named button", answer.path()), answer.cite_node(control))
        }
        (_, Some(control)) => partial(
            format!("{} has an add-to-cart button, but no form that it submits", answer.path()),
            answer.cite_node(control),
        ),
        (Some((form, _)), None) => {
            fail("the add-to-cart form has no named submit control", answer.cite_node(form.node(page)))
        }
        (None, None) => fail(format!("{} has no add-to-cart control", answer.path()), answer.cite()),
    }
}

fn variant_controls(site: &Site) -> Known<Verdict> {
    let subject = site.subject()?;
    let cite = |node: &usize| subject.cite_node(subject.page().dom.node(*node));
    match &subject.page().buying().variants {
        Some(Variants::Native(node)) => pass("variants are chosen with a native control", cite(node)),
        Some(Variants::Links(node, _)) => pass("each variant has a link", cite(node)),
        Some(Variants::Aria(node)) => partial("variants are chosen with an ARIA widget", cite(node)),
        Some(Variants::Scripted(node)) => fail("variants are chosen with elements that need a script", cite(node)),
        None => moot(format!("{} offers no variants", subject.path()), subject.cite()),
    }
}

fn site_search(site: &Site) -> Known<Verdict> {
    let pages = [site.home(), site.subject()];
    let form = |answer: &Answer| {
        let page = answer.page();
        let is_usable =
            |form: &&Form| !form.is_post && form.search_field(page).is_some_and(|field| field.value("name").is_some());
        page.forms().iter().find(is_usable).map(|form| answer.cite_node(form.node(page)))
    };
    if let Some(cite) = pages.iter().flatten().copied().find_map(form) {
        return pass("there is a GET search form with a named field", cite);
    }
    all_known(&pages)?;
    let hint = |answer: &Answer| {
        let page = answer.page();
        let link = page
            .links()
            .iter()
            .find(|link| {
                site.scope.contains(&link.url)
                    && link.topics(page).has(Topic::Search)
                    && Topic::Search.is_in(link.url.path())
            })
            .map(|link| link.node(page).span());
        page.markup().of_type(&["SearchAction"]).map(|action| action.span()).or(link).map(|span| answer.cite_span(span))
    };
    match pages.iter().flatten().copied().find_map(hint) {
        Some(cite) => partial("there is a search URL, but no GET search form", cite),
        None => fail("there is no search form, search URL or SearchAction", site.home()?.cite()),
    }
}

fn pdp_facts_html(site: &Site) -> Known<Verdict> {
    let subject = site.subject()?;
    match &subject.page().shelf().price {
        Some(shown) => pass(
            format!("{} shows the price {}", subject.path(), money::display(shown.amount)),
            subject.cite_span(shown.span.clone()),
        ),
        None => partial(format!("{} shows no price without scripts", subject.path()), subject.cite()),
    }
}

fn guest_checkout(site: &Site) -> Known<Verdict> {
    let subject = site.subject()?;
    let journey = site.journey(Persona::Browser);
    match journey.map(|journey| &journey.checkout) {
        Some(Ok(checkout)) if checkout.needs == Some(Obstacle::Account) => {
            fail(format!("the journey met a sign-in wall at {}", checkout.answer.path()), checkout.answer.cite())
        }
        Some(Err(lack)) if lack.reason.contains(SIGN_IN_FIRST) => {
            fail(format!("on the journey, {}", lack.reason), lack.cites.clone())
        }
        _ if subject.page().topics().has(Topic::AccountRequired) => {
            fail(format!("{} asks for an account before the cart", subject.path()), subject.cite())
        }
        Some(Ok(checkout)) if checkout.needs.is_none() => {
            pass("the journey reached a guest checkout", checkout.answer.cite())
        }
        _ => pass(format!("{} asks for no account before the cart", subject.path()), subject.cite()),
    }
}

fn checkout_docs(site: &Site) -> Known<Verdict> {
    let pages: Vec<Known<&Answer>> = [site.subject(), site.home()]
        .into_iter()
        .chain(site.pages.policies.iter().map(|page| page.as_ref().map_err(Lack::clone)))
        .collect();
    let on = |topics: &[Topic]| pages.iter().flatten().find(|answer| answer.page().topics().has_any(topics));
    match (on(&[Topic::Shipping, Topic::Returns]), on(&[Topic::Tax])) {
        (Some(terms), Some(tax)) => pass(
            format!("{} speaks of shipping or returns, and {} of tax", terms.path(), tax.path()),
            [terms.cite(), tax.cite()],
        ),
        (terms, _) => all_known(&pages).and(partial(
            format!("no page that was read speaks of {}", if terms.is_some() { "tax" } else { "shipping or returns" }),
            pages.iter().flatten().map(|answer| answer.cite()),
        )),
    }
}

fn policy_links(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    let page = home.page();
    let policies = [
        ("returns", Topic::Returns),
        ("shipping", Topic::Shipping),
        ("terms", Topic::Terms),
        ("privacy", Topic::Privacy),
        ("contact", Topic::Contact),
    ];
    let links = policies.map(|(name, topic)| (name, page.links().iter().find(|link| link.topics(page).has(topic))));
    let missing: Vec<_> = links.iter().filter(|(_, link)| link.is_none()).map(|(name, _)| *name).collect();
    let evidence = match missing[..] {
        [] => "home links to all five policies".to_owned(),
        [one] => format!("home links to every policy but {one}"),
        _ => format!("home has no link to {}", list(&missing)),
    };
    let cites = links
        .iter()
        .filter_map(|(_, link)| Some(home.cite_node(link.as_ref()?.node(page))))
        .chain((missing.len() == 5).then(|| home.cite()));
    verdict(grade(missing.len() <= 1, missing.len() < 5), evidence, cites)
}
