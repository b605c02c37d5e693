//! Whether an agent can tell who speaks.

use std::collections::BTreeMap;

use crate::checks::verdict::{Verdict, fail, grade, partial, pass, presence, verdict};
use crate::checks::{Check, Harm, OfPage, OfSite, PageView};
use crate::formats::html::Node;
use crate::formats::prose::count;
use crate::report::State;
use crate::site::extract::dates;
use crate::site::extract::page::markup::Thing;
use crate::site::extract::words::{Topic, fold};
use crate::site::{Known, Site, all_known};

pub(crate) const AUTHOR: Check<OfPage> = Check {
    id: "author",
    title: "Home names an author",
    rule: "It names one by rel=author, a meta tag, its markup or a byline. The author of a review doesn't count in markup. Otherwise partial.",
    why: "Agents weigh a claim by who makes it.",
    fix: "Add `<meta name=\"author\">`, or an author to the markup.",
    severity: Harm::Warning,
    judge: OfPage(author),
};

fn author(view: &PageView<'_>) -> Known<Verdict> {
    let page = view.page();
    let by_link = || {
        let mut links = page.dom.all_of(&["a", "link"]).into_iter();
        links.find(|link| link.lists("rel", "author"))
    };
    let declared = page.meta("author").map(|(meta, _)| meta).or_else(by_link);
    let is_authored = |thing: &Thing<'_>| thing.has("author") && !thing.is("Review");
    let span = (declared.map(Node::span))
        .or_else(|| Some(page.markup().things().find(is_authored)?.span()))
        .or_else(|| Some(page.dom.root().descendants().find(is_byline)?.span()));
    let found = span.map(|span| view.cite_span(span));
    presence(found, "an author", State::Partial, view)
}

fn is_byline(node: &Node<'_>) -> bool {
    // In code the word is a command or a key.
    let is_code =
        |text: &str| text.contains('\\') || node.is_inside("code") || node.is_inside("pre");
    let says_by = |text: &str| text.len() < 80 && Topic::Byline.is_in(text) && !is_code(text);
    let is_classed = node.lists("class", "byline") || node.lists("class", "author");
    !node.is_hidden() && (is_classed || node.own_text().is_some_and(says_by))
}

pub(crate) const VISIBLE_DATE: Check<OfPage> = Check {
    id: "visible-date",
    title: "Home shows a date",
    rule: "Its text has a date with day, month and year. Otherwise partial.",
    why: "An agent can tell how fresh the page is.",
    fix: "Show when the page was last updated, with day, month and year.",
    severity: Harm::Warning,
    judge: OfPage(visible_date),
};

fn visible_date(view: &PageView<'_>) -> Known<Verdict> {
    let found = dates::find_full_date(view.page().text()).map(|date| view.cite_text(date));
    presence(found, "a full date in its text", State::Partial, view)
}

pub(crate) const SOURCES: Check<OfPage> = Check {
    id: "sources",
    title: "Home links to other sites",
    rule: "It links to two URLs on other sites. Its own subdomains don't count. Partial with one.",
    why: "Links to sources and profiles let an agent check what you say.",
    fix: "Link to the standards, reviews or profiles that back you up.",
    severity: Harm::Warning,
    judge: OfPage(sources),
};

fn sources(view: &PageView<'_>) -> Known<Verdict> {
    let name = view.name();
    let page = view.page();
    let is_subdomain = |host: &str| {
        view.scope
            .domain()
            .and_then(|own| host.strip_suffix(own))
            .is_some_and(|rest| rest.ends_with('.'))
    };
    let outbound = page.links().iter().filter(|link| {
        link.url.scheme().starts_with("http")
            && !view.scope.contains(&link.url)
            && !link.url.domain().is_some_and(is_subdomain)
    });
    let outbound: BTreeMap<_, _> = outbound.map(|link| (&link.url, link.node(page))).collect();
    let cites = outbound.values().take(2).map(|node| view.cite_node(*node));
    let links = count(outbound.len(), "link");
    verdict(
        grade(outbound.len() >= 2, !outbound.is_empty()),
        format!("{name} has {links} to other sites"),
        view.or_whole(cites),
    )
}

pub(crate) const ABOUT_CONTACT: Check<OfSite> = Check {
    id: "about-contact",
    title: "The owner can be reached",
    rule: "Home's first link to an about page, or its first to a contact page, leads to a page of the site that is served. A mailto: link on home passes too.",
    why: "Agents look for who is behind a site before they trust it.",
    fix: "Link an about or contact page from home.",
    severity: Harm::Warning,
    judge: OfSite(about_contact),
};

fn about_contact(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    if let Some(answer) = site.pages.about.iter().flatten().next() {
        let evidence = format!("home links to {}, which is served", answer.path());
        return pass(evidence, answer.cite());
    }
    let page = home.page();
    if let Some(link) = (page.links().iter()).find(|link| link.url.scheme() == "mailto") {
        return pass("home has a mailto: link", home.cite_node(link.node(page)));
    }
    all_known(&site.pages.about)?;
    if let Some(Err(unavailable)) = site.pages.about.first() {
        return Err(unavailable.clone());
    }
    let evidence = "home links to no about or contact page, and has no mailto: link";
    fail(evidence, home.cite())
}

pub(crate) const ORG_COMPLETENESS: Check<OfSite> = Check {
    id: "org-completeness",
    title: "The owner's legal name is marked up",
    rule: "The Organization or Person that `org-entity` looks for has legalName. Partial without legalName. It fails when there is neither.",
    why: "It ties a brand to a company that can be looked up.",
    fix: "Add legalName to your Organization.",
    severity: Harm::Warning,
    judge: OfSite(org_completeness),
};

fn org_completeness(site: &Site) -> Known<Verdict> {
    crate::checks::data::page::entity_with(site, "legalName")
}

pub(crate) const ENTITY_CONSISTENCY: Check<OfPage> = Check {
    id: "entity-consistency",
    title: "The title and the markup name the same brand",
    rule: "A name in home's markup matches a part of its title, or there is no markup. The name of a WebPage or a breadcrumb doesn't count. Otherwise partial.",
    why: "Two names for one site look like two sites.",
    fix: "Use the same name in the title and in the Organization or WebSite.",
    severity: Harm::Warning,
    judge: OfPage(entity_consistency),
};

fn entity_consistency(view: &PageView<'_>) -> Known<Verdict> {
    let markup = view.page().markup();
    let Some(first) = markup.things().next() else {
        let evidence = format!("{} has no markup to disagree with its title", view.name());
        return pass(evidence, view.cite());
    };
    let title = view.page().title();
    let parts: Vec<String> = (title.map(Node::text).unwrap_or_default())
        .replace(" - ", "|")
        .split(['|', '–', '—', '·', ':', '•', '｜'])
        .map(fold)
        .filter(|part| part.len() > 1)
        .collect();
    let is_in_title = |name: String| {
        name.len() > 1 && (parts.iter()).any(|part| part.contains(&name) || name.contains(part))
    };
    let names_the_brand = |thing: &Thing<'_>| {
        let names = ["name", "alternateName", "legalName"].map(|property| thing.text(property));
        let is_a_page = thing.is("ListItem") || thing.is("WebPage");
        !is_a_page && names.into_iter().flatten().map(fold).any(is_in_title)
    };
    if let Some(thing) = markup.things().find(names_the_brand) {
        let cite = view.cite_span(thing.span());
        return pass("the markup has the name that is in the title", cite);
    }
    let title = title.map(|title| view.cite_node(title));
    let cites = title.into_iter().chain(view.cite_span(first.span()));
    partial("no name in the markup is in the title", cites)
}
