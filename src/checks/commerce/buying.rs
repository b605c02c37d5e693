//! Buying through the pages. A failure that the journey's browser met overrules what they suggest.

use crate::cassette::Persona;
use crate::checks::shopping::journey::CHECKOUT;
use crate::checks::verdict::{Verdict, fail, grade, not_applicable, partial, pass, verdict};
use crate::checks::{Check, Harm, OfPage, OfSite, PageView};
use crate::formats::html::Node;
use crate::formats::money;
use crate::formats::prose::list;
use crate::report::State::{Fail, Partial, Pass};
use crate::site::extract::page::Variants;
use crate::site::extract::words::Topic;
use crate::site::journey::{Checkout, Obstacle};
use crate::site::{
    Answer, Cite, Known, Need, Reason, Site, Unavailable, UnavailableKind, all_known,
};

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
    let journey = site.journey(Persona::Browser);
    let stop = journey.and_then(|own| own.cart.as_ref().err().filter(|_| own.product.is_ok()));
    if let Some(stop) = stop.filter(|stop| stop.is_shops_failure()) {
        return failed_on_the_journey(stop);
    }
    let path = answer.path();
    let page = answer.page();
    let form = page.buying().form(page);
    let control = page.buying().control(page);
    let Some(control) = control.filter(|control| !control.name().is_empty()) else {
        if let Some((form, _)) = form {
            let evidence = "the add-to-cart form has no named submit control";
            return fail(evidence, answer.cite_node(form.node(page)));
        }
        return match page.unknown_way_to_buy() {
            Some(control) => Err(unrecognised(answer, control)),
            None => fail(format!("{path} has no add-to-cart control"), answer.cite()),
        };
    };
    let needs_scripts = stop.is_some_and(|stop| stop.reason == Reason::NeedsScripts);
    let (state, what) = match form {
        Some((_, Some(_))) if needs_scripts => (Partial, "form that only a script can send"),
        Some((_, Some(_))) => (Pass, "form with a named button"),
        None if control.is_submit() && control.form().is_some() => {
            return Err(unrecognised(answer, control));
        }
        _ => (Partial, "button, but no form that it submits"),
    };
    let evidence = format!("{path} has an add-to-cart {what}");
    verdict(state, evidence, answer.cite_node(control))
}

fn failed_on_the_journey(stop: &Unavailable) -> Known<Verdict> {
    let evidence = format!("on the journey, {}", stop.in_full());
    fail(evidence, stop.cites.clone())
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
    let chosen_with = |means| format!("variants are chosen with {means}");
    let (state, evidence, node) = match view.page().buying().variants(view.page()) {
        Some(Variants::Native(node)) => (Pass, chosen_with("a native control"), node),
        Some(Variants::Links(node, _)) => (Pass, "each variant has a link".to_owned(), node),
        Some(Variants::Aria(node)) => (Partial, chosen_with("an ARIA widget"), node),
        Some(Variants::Scripted(node)) => (Fail, chosen_with("elements that need a script"), node),
        None => return not_applicable(format!("{} offers no variants", view.path()), view.cite()),
    };
    verdict(state, evidence, view.cite_node(view.page().dom.node(*node)))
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
    let served = || pages.iter().flatten().copied();
    if let Some(form) = served().find_map(get_form) {
        return tried_search(site, form);
    }
    all_known(&pages)?;
    if let Some(cite) = served().find_map(unusable_form) {
        return partial("the search form posts, or needs scripts", cite);
    }
    if let Some(cite) = served().find_map(|answer| search_url(site, answer)) {
        return partial("there is a search URL, but no GET search form", cite);
    }
    let evidence = "there is no search form, search URL or SearchAction";
    fail(evidence, site.home()?.cite())
}

/// What came of sending the site's GET form.
fn tried_search(site: &Site, form: Cite) -> Known<Verdict> {
    if let Some(Unavailable {
        kind,
        message,
        cites,
        ..
    }) = &site.pages.broken_search
    {
        if *kind != UnavailableKind::Unrecorded {
            let evidence = format!("the search form leads nowhere: {message}");
            return fail(evidence, cites.iter().cloned().chain(form));
        }
        if let Some(half_points @ (0 | 1)) = site.pages.search_before_edits {
            let evidence = format!("{message}, so the check stays as it was before the edits");
            return verdict(grade(false, half_points == 1), evidence, form);
        }
    }
    pass("there is a GET search form with a named field", form)
}

fn get_form(answer: &Answer) -> Option<Cite> {
    let (form, _) = answer.page().get_search_form()?;
    Some(answer.cite_node(form.node(answer.page())))
}

fn unusable_form(answer: &Answer) -> Option<Cite> {
    let page = answer.page();
    let form = (page.forms().iter()).find(|form| form.search_field(page).is_some());
    let is_lone_field = |field: &Node<'_>| {
        let is_named_so = (field.attr("name")).is_some_and(|name| Topic::Search.is_in(name));
        (is_named_so || field.lists("type", "search")) && field.is_field() && field.form().is_none()
    };
    let lone_field = || page.dom.all("input").find(is_lone_field);
    Some(answer.cite_node(form.map(|form| form.node(page)).or_else(lone_field)?))
}

fn search_url(site: &Site, answer: &Answer) -> Option<Cite> {
    let page = answer.page();
    if let Some(action) = page.markup().of_type(&["SearchAction"]) {
        return Some(answer.cite_span(action.span()));
    }
    let link = page.links().iter().find(|link| {
        site.scope.contains(&link.url)
            && link.topics(page).has(Topic::Search)
            && Topic::Search.is_in(link.url.path())
    })?;
    Some(answer.cite_node(link.node(page)))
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
    let path = view.path();
    let Some(shown) = &view.page().visible_offer().price else {
        let evidence = format!("{path} shows no price without scripts");
        return partial(evidence, view.cite());
    };
    let evidence = format!("{path} shows the price {}", money::display(shown.amount));
    pass(evidence, view.cite_span(shown.span.clone()))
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
        Some(Err(stop)) if stop.is_shops_failure() => failed_on_the_journey(stop),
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
    let mut pages = vec![site.subject(), site.home()];
    pages.extend(site.pages.policies.iter().map(Need::need));
    let served = || pages.iter().flatten();
    let on = |topics: &[Topic]| served().find(|answer| answer.page().topics().has_any(topics));
    let unspoken = match (on(&[Topic::Shipping, Topic::Returns]), on(&[Topic::Tax])) {
        (Some(terms), Some(tax)) => {
            let [first, second] = [terms.path(), tax.path()];
            let evidence = format!("{first} speaks of shipping or returns, and {second} of tax");
            return pass(evidence, [terms.cite(), tax.cite()]);
        }
        (Some(_), None) => "tax",
        (None, _) => "shipping or returns",
    };
    all_known(&pages)?;
    let evidence = format!("no page that was read speaks of {unspoken}");
    partial(evidence, served().map(|answer| answer.cite()))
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
    let mut cites = Vec::new();
    let mut missing = Vec::new();
    for (policy, topic) in policies {
        match (page.links().iter()).find(|link| link.topics(page).has(topic)) {
            Some(link) => cites.push(view.cite_node(link.node(page))),
            None => missing.push(policy),
        }
    }
    let evidence = match missing[..] {
        [] => format!("{name} links to all five policies"),
        [one] => format!("{name} links to every policy but {one}"),
        _ => format!("{name} has no link to {}", list(&missing)),
    };
    let state = grade(missing.len() <= 1, !cites.is_empty());
    verdict(state, evidence, view.or_whole(cites))
}
