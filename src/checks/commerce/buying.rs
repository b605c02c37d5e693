//! Buying through the pages. A failure that the journey's browser met overrules what they suggest.

use crate::cassette::Persona;
use crate::checks::shopping::journey::CHECKOUT;
use crate::checks::verdict::{Verdict, fail, grade, not_applicable, partial, pass, verdict};
use crate::checks::{Check, Harm, OfPage, OfSite, PageView};
use crate::formats::html::Node;
use crate::formats::money;
use crate::formats::prose::list;
use crate::site::Reason;
use crate::site::extract::page::Variants;
use crate::site::extract::words::Topic;
use crate::site::journey::{Checkout, Obstacle};
use crate::site::{Answer, Known, Site, Unavailable, UnavailableKind, all_known};

pub(crate) const ADD_TO_CART: Check<OfSite> = Check {
    id: "add-to-cart",
    title: "A product can be added to the cart",
    rule: "The subject page has an add-to-cart form with a named submit control. Partial for a named button without a form, or a form that the journey found only a script can send. It fails when the journey's item is refused. Inconclusive when every sampled product is sold out, or no control is sure to add.",
    why: "Without scripts, only a form puts anything in the cart.",
    fix: "Make \"Add to cart\" the submit button of a form that posts the product's id.",
    severity: Harm::Error,
    judge: OfSite(add_to_cart),
};

fn add_to_cart(site: &Site) -> Known<Verdict> {
    let product = site.shop.subject()?;
    let answer = product.map_or_else(|| site.home(), |product| Ok(product.buying_page()))?;
    if product.is_some_and(|product| product.is_sold_out()) {
        return Err(
            Unavailable::not_applicable("every sampled product is sold out").at(answer.cite()),
        );
    }
    let journey = site
        .journey(Persona::Browser)
        .filter(|journey| journey.product.is_ok());
    if let Some(unavailable) = journey
        .and_then(|journey| journey.cart.as_ref().err())
        .filter(|stop| stop.is_shops_failure())
    {
        return fail(
            format!("on the journey, {}", unavailable.in_full()),
            unavailable.cites.clone(),
        );
    }
    let needs_scripts = journey.is_some_and(|journey| {
        journey
            .cart
            .as_ref()
            .is_err_and(|stop| stop.reason == Reason::NeedsScripts)
    });
    let (page, buying) = (answer.page(), answer.page().buying());
    match (
        buying.form(page),
        buying
            .control(page)
            .filter(|control| !control.name().is_empty()),
    ) {
        (Some((_, Some(_))), Some(control)) if needs_scripts => partial(
            format!(
                "{} has an add-to-cart form that only a script can send",
                answer.path()
            ),
            answer.cite_node(control),
        ),
        (Some((_, Some(_))), Some(control)) => pass(
            format!(
                "{} has an add-to-cart form with a named button",
                answer.path()
            ),
            answer.cite_node(control),
        ),
        (None, Some(control)) if control.is_submit() && control.form().is_some() => {
            Err(unrecognised(answer, control))
        }
        (_, Some(control)) => partial(
            format!(
                "{} has an add-to-cart button, but no form that it submits",
                answer.path()
            ),
            answer.cite_node(control),
        ),
        (Some((form, _)), None) => fail(
            "the add-to-cart form has no named submit control",
            answer.cite_node(form.node(page)),
        ),
        (None, None) if let Some(control) = page.unknown_way_to_buy() => {
            Err(unrecognised(answer, control))
        }
        (None, None) => fail(
            format!("{} has no add-to-cart control", answer.path()),
            answer.cite(),
        ),
    }
}

/// It is hidden and not moot, so that losing a form that we knew is a regression.
fn unrecognised(answer: &Answer, control: Node<'_>) -> Unavailable {
    let why = format!("no control on {} is sure to add to the cart", answer.path());
    Unavailable::hidden(why).at(answer.cite_node(control))
}

pub(crate) const VARIANT_CONTROLS: Check<OfPage> = Check {
    id: "variant-controls",
    title: "Variants can be chosen without scripts",
    rule: "The subject page's variants are native selects, radios or links. Partial for ARIA widgets. Other elements fail. Not applicable when the product has no variants.",
    why: "An agent can't choose a size from styled boxes.",
    fix: "Use a select or radio buttons, and style those.",
    severity: Harm::Error,
    judge: OfPage(variant_controls),
};

fn variant_controls(view: &PageView<'_>) -> Known<Verdict> {
    let cite = |node: &usize| view.cite_node(view.page().dom.node(*node));
    match view.page().buying().variants(view.page()) {
        Some(Variants::Native(node)) => {
            pass("variants are chosen with a native control", cite(node))
        }
        Some(Variants::Links(node, _)) => pass("each variant has a link", cite(node)),
        Some(Variants::Aria(node)) => {
            partial("variants are chosen with an ARIA widget", cite(node))
        }
        Some(Variants::Scripted(node)) => fail(
            "variants are chosen with elements that need a script",
            cite(node),
        ),
        None => not_applicable(format!("{} offers no variants", view.path()), view.cite()),
    }
}

pub(crate) const SITE_SEARCH: Check<OfSite> = Check {
    id: "site-search",
    title: "The site can be searched",
    rule: "Home or the subject page has a GET search form with a named field. It fails if a search with it answers 404, 405, 410 or 5xx, loops, or gets an error page. A 404 or an error page counts only if the form's action gives one without a search too. Partial for a form that posts or needs scripts, or for only a search link or a SearchAction.",
    why: "An agent builds a search URL from the form, and skips the browsing.",
    fix: "Serve a page of results, such as /search?q=tea, and lead to it with a labelled `<form action=\"/search\"><input type=\"search\" name=\"q\"></form>`.",
    severity: Harm::Error,
    judge: OfSite(site_search),
};

fn site_search(site: &Site) -> Known<Verdict> {
    let pages = [site.home(), site.subject()];
    let form = |answer: &Answer| {
        let page = answer.page();
        Some(answer.cite_node(page.get_search_form()?.0.node(page)))
    };
    if let Some(cite) = pages.iter().flatten().copied().find_map(form) {
        return match site.pages.broken_search.clone() {
            Some(unknown) if unknown.kind == UnavailableKind::Unrecorded => {
                let stays = format!(
                    "{}, so the check stays as it was before the edits",
                    unknown.message
                );
                match site.pages.search_before_edits {
                    Some(0) => fail(stays, cite),
                    Some(1) => partial(stays, cite),
                    _ => pass("there is a GET search form with a named field", cite),
                }
            }
            Some(broken) => fail(
                format!("the search form leads nowhere: {}", broken.message),
                broken.cites.into_iter().chain(cite),
            ),
            None => pass("there is a GET search form with a named field", cite),
        };
    }
    all_known(&pages)?;
    let unusable_form = |answer: &Answer| {
        let page = answer.page();
        let form = page
            .forms()
            .iter()
            .find(|form| form.search_field(page).is_some());
        let is_lone_field = |field: &Node<'_>| {
            let is_for_search = field.lists("type", "search")
                || field
                    .attr("name")
                    .is_some_and(|name| Topic::Search.is_in(name));
            is_for_search && field.is_field() && field.form().is_none()
        };
        let lone_field = || page.dom.all("input").find(is_lone_field);
        Some(answer.cite_node(form.map(|form| form.node(page)).or_else(lone_field)?))
    };
    if let Some(cite) = pages.iter().flatten().copied().find_map(unusable_form) {
        return partial("the search form posts, or needs scripts", cite);
    }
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
        page.markup()
            .of_type(&["SearchAction"])
            .map(|action| action.span())
            .or(link)
            .map(|span| answer.cite_span(span))
    };
    match pages.iter().flatten().copied().find_map(hint) {
        Some(cite) => partial("there is a search URL, but no GET search form", cite),
        None => fail(
            "there is no search form, search URL or SearchAction",
            site.home()?.cite(),
        ),
    }
}

pub(crate) const PDP_FACTS_HTML: Check<OfPage> = Check {
    id: "pdp-facts-html",
    title: "The price is in the text",
    rule: "The product's price is in the subject page's text. Otherwise partial.",
    why: "An agent that reads only text can't quote a price that a script adds.",
    fix: "Render the price in the HTML.",
    severity: Harm::Error,
    judge: OfPage(pdp_facts_html),
};

fn pdp_facts_html(view: &PageView<'_>) -> Known<Verdict> {
    match &view.page().visible_offer().price {
        Some(shown) => pass(
            format!(
                "{} shows the price {}",
                view.path(),
                money::display(shown.amount)
            ),
            view.cite_span(shown.span.clone()),
        ),
        None => partial(
            format!("{} shows no price without scripts", view.path()),
            view.cite(),
        ),
    }
}

pub(crate) const GUEST_CHECKOUT: Check<OfSite> = Check {
    id: "guest-checkout",
    title: "No account is needed to buy",
    rule: "The subject page doesn't ask for an account before the cart, and the journey, if there is one, saw that a guest may order. It fails when the journey meets a sign-in wall, or the shop's own failure keeps it from the checkout. Inconclusive when the journey saw neither, as under a minimum order or where the checkout needs scripts.",
    why: "An agent has no account, and should not make one.",
    fix: "Offer a guest checkout.",
    severity: Harm::Error,
    judge: OfSite(guest_checkout),
};

fn guest_checkout(site: &Site) -> Known<Verdict> {
    let subject = site.subject()?;
    let walked = site
        .journey(Persona::Browser)
        .map(|journey| &journey.checkout);
    match walked {
        Some(Ok(checkout)) if checkout.needs == Some(Obstacle::Account) => account_wall(checkout),
        Some(Err(stop)) if stop.reason == Reason::MinimumOrder => {
            Err(never_saw_checkout(stop).absent_as_hidden())
        }
        Some(Err(stop)) if stop.is_shops_failure() => fail(
            format!("on the journey, {}", stop.in_full()),
            stop.cites.clone(),
        ),
        _ if subject.page().topics().has(Topic::AccountRequired) => fail(
            format!("{} asks for an account before the cart", subject.path()),
            subject.cite(),
        ),
        Some(Ok(checkout)) => match (&checkout.guest_evidence, checkout.needs) {
            (Some(quote), None) => pass("the journey reached a guest checkout", quote.cite.clone()),
            (Some(quote), Some(_)) => {
                pass("the checkout's settings admit guests", quote.cite.clone())
            }
            (None, needs) => {
                let why = needs.unwrap_or(Obstacle::Scripts).describe();
                Err(never_saw_checkout(
                    &Unavailable::not_applicable(why).at(checkout.answer.cite()),
                ))
            }
        },
        Some(Err(stop)) if stop.reason == Reason::NeedsScripts => Err(Unavailable {
            kind: UnavailableKind::NotApplicable,
            ..never_saw_checkout(stop)
        }),
        Some(Err(stop)) => Err(never_saw_checkout(stop)),
        None => pass(
            format!("{} asks for no account before the cart", subject.path()),
            subject.cite(),
        ),
    }
}

fn account_wall(checkout: &Checkout) -> Known<Verdict> {
    let evidence = format!(
        "the journey met a sign-in wall at {}",
        checkout.answer.path()
    );
    let verdict = match &checkout.guest_evidence {
        Some(quote) => fail(quote.after(&evidence), quote.cite.clone()),
        None => fail(evidence, checkout.answer.cite()),
    };
    // So a wall is a regression even where the checkout behind it needed scripts, and this was undecided.
    Ok(Verdict {
        blocked_by: Some(CHECKOUT.id),
        ..verdict?
    })
}

fn never_saw_checkout(stop: &Unavailable) -> Unavailable {
    Unavailable {
        message: format!(
            "the journey never saw whether a guest may order: {}",
            stop.message
        ),
        ..stop.clone()
    }
}

pub(crate) const CHECKOUT_DOCS: Check<OfSite> = Check {
    id: "checkout-docs",
    title: "The terms of a purchase are stated",
    rule: "Between them, home, the subject page and the pages on returns, shipping and terms speak of shipping or returns, and of tax. Otherwise partial.",
    why: "An agent has to tell its user the full cost.",
    fix: "Say near the price whether tax is included, and what delivery costs.",
    severity: Harm::Error,
    judge: OfSite(checkout_docs),
};

fn checkout_docs(site: &Site) -> Known<Verdict> {
    let pages: Vec<Known<&Answer>> = [site.subject(), site.home()]
        .into_iter()
        .chain(
            site.pages
                .policies
                .iter()
                .map(|page| page.as_ref().map_err(Unavailable::clone)),
        )
        .collect();
    let on = |topics: &[Topic]| {
        pages
            .iter()
            .flatten()
            .find(|answer| answer.page().topics().has_any(topics))
    };
    match (on(&[Topic::Shipping, Topic::Returns]), on(&[Topic::Tax])) {
        (Some(terms), Some(tax)) => pass(
            format!(
                "{} speaks of shipping or returns, and {} of tax",
                terms.path(),
                tax.path()
            ),
            [terms.cite(), tax.cite()],
        ),
        (terms, _) => all_known(&pages).and(partial(
            format!(
                "no page that was read speaks of {}",
                if terms.is_some() {
                    "tax"
                } else {
                    "shipping or returns"
                }
            ),
            pages.iter().flatten().map(|answer| answer.cite()),
        )),
    }
}

pub(crate) const POLICY_LINKS: Check<OfPage> = Check {
    id: "policy-links",
    title: "The policies are linked",
    rule: "Home links to four of: returns, shipping, terms, privacy, contact. Partial with one to three.",
    why: "Agents check a shop's policies before they recommend it.",
    fix: "Link all five from the footer.",
    severity: Harm::Error,
    judge: OfPage(policy_links),
};

fn policy_links(view: &PageView<'_>) -> Known<Verdict> {
    let name = view.name();
    let page = view.page();
    let policies = [
        ("returns", Topic::Returns),
        ("shipping", Topic::Shipping),
        ("terms", Topic::Terms),
        ("privacy", Topic::Privacy),
        ("contact", Topic::Contact),
    ];
    let links = policies.map(|(name, topic)| {
        (
            name,
            page.links()
                .iter()
                .find(|link| link.topics(page).has(topic)),
        )
    });
    let missing: Vec<_> = links
        .iter()
        .filter(|(_, link)| link.is_none())
        .map(|(name, _)| *name)
        .collect();
    let evidence = match missing[..] {
        [] => format!("{name} links to all five policies").to_owned(),
        [one] => format!("{name} links to every policy but {one}"),
        _ => format!("{name} has no link to {}", list(&missing)),
    };
    let cites = links
        .iter()
        .filter_map(|(_, link)| Some(view.cite_node(link.as_ref()?.node(page))))
        .chain((missing.len() == 5).then(|| view.cite()));
    verdict(
        grade(missing.len() <= 1, missing.len() < 5),
        evidence,
        cites,
    )
}
