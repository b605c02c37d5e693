//! Trust and authority: whether an agent can tell who speaks, and rely on the connection.

use std::collections::BTreeMap;

use super::check::{Check, Verdict, count, fail, grade, list, partial, pass, presence, verdict};
use super::render::served_home;
use crate::formats::dates;
use crate::formats::html::Node;
use crate::formats::markup::Thing;
use crate::formats::words::{Topic, fold};
use crate::report::State;
use crate::report::Tier::{Essential, Optional, Recommended};
use crate::site::{Known, PlainHttp, Site, all_known};

pub(super) const CHECKS: &[Check] = &[
    Check {
        id: "author",
        weight: 3,
        tier: Recommended,
        title: "Home names an author",
        rule: "By rel=author, a meta tag, markup or a byline. Otherwise partial.",
        why: "Agents weigh a claim by who makes it.",
        fix: "Add `<meta name=\"author\">`, or an author to the markup.",
        judge: author,
    },
    Check {
        id: "visible-date",
        weight: 2,
        tier: Recommended,
        title: "Home shows a date",
        rule: "Its text has a full date. Otherwise partial.",
        why: "An agent can tell how fresh the page is.",
        fix: "Show when the page was last updated, with day, month and year.",
        judge: visible_date,
    },
    Check {
        id: "sources",
        weight: 2,
        tier: Recommended,
        title: "Home links to other sites",
        rule: "Two links to other sites. Partial with one.",
        why: "Links to sources and profiles let an agent check what you say.",
        fix: "Link to the standards, reviews or profiles that back you up.",
        judge: sources,
    },
    Check {
        id: "about-contact",
        weight: 2,
        tier: Recommended,
        title: "The owner can be reached",
        rule: "Home links to an about or contact page that is served, or has a mailto: link.",
        why: "Agents look for who is behind a site before they trust it.",
        fix: "Link an about or contact page from home.",
        judge: about_contact,
    },
    Check {
        id: "org-completeness",
        weight: 2,
        tier: Recommended,
        title: "The owner's legal name is marked up",
        rule: "The Organization has legalName. Partial without.",
        why: "It ties a brand to a company that can be looked up.",
        fix: "Add legalName to your Organization.",
        judge: org_completeness,
    },
    Check {
        id: "entity-consistency",
        weight: 2,
        tier: Recommended,
        title: "The title and the markup name the same brand",
        rule: "The brand in home's title is in its markup too, or there is no markup. Otherwise partial.",
        why: "Two names for one site look like two sites.",
        fix: "Use the same name in the title and in the Organization or WebSite.",
        judge: entity_consistency,
    },
    Check {
        id: "https",
        weight: 2,
        tier: Essential,
        title: "HTTPS is enforced",
        rule: "HTTPS is valid, and plain HTTP redirects there with 301 or 308, or is closed. Partial without that.",
        why: "Agents refuse to send anything of value over plain HTTP.",
        fix: "Serve a valid certificate, and redirect HTTP to HTTPS with a 301.",
        judge: https,
    },
    Check {
        id: "mixed-content",
        weight: 1,
        tier: Recommended,
        title: "Nothing is loaded over plain HTTP",
        rule: "Home has no http: subresource.",
        why: "Browsers block it, so the page breaks for an agent that drives one.",
        fix: "Load every script, style, image and frame over HTTPS.",
        judge: mixed_content,
    },
    Check {
        id: "security-headers",
        weight: 1,
        tier: Optional,
        title: "Security headers are set",
        rule: "Strict-Transport-Security and X-Content-Type-Options. Partial with one.",
        why: "They keep a client on HTTPS, and from guessing types.",
        fix: "Send `Strict-Transport-Security: max-age=31536000` and `X-Content-Type-Options: nosniff`.",
        judge: security_headers,
    },
    Check {
        id: "no-broken-links",
        weight: 1,
        tier: Recommended,
        title: "Home's first links work",
        rule: "None of its first three same-site links answers 404, 410 or 5xx, or loops.",
        why: "A dead link at the top of home ends an agent's walk.",
        fix: "Mend or remove the link in the evidence.",
        judge: no_broken_links,
    },
];

fn author(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    let page = home.page();
    let declared = page
        .meta("author")
        .map(|(meta, _)| meta)
        .or_else(|| page.dom.all_of(&["a", "link"]).into_iter().find(|link| link.lists("rel", "author")));
    let in_markup =
        || page.markup().things().find(|thing| thing.has("author") && !thing.is("Review")).map(|thing| thing.span());
    let is_byline = |node: &Node<'_>| {
        !node.is_hidden()
            && (node.lists("class", "byline")
                || node.lists("class", "author")
                || node.own_text().is_some_and(|text| text.len() < 80 && Topic::Byline.is_in(text)))
    };
    let found = declared
        .map(Node::span)
        .or_else(in_markup)
        .or_else(|| page.dom.root().descendants().find(is_byline).map(Node::span));
    presence(found.map(|span| home.cite_span(span)), "an author", State::Partial, home)
}

fn visible_date(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    presence(
        dates::find_full_date(home.page().text()).map(|date| home.cite_text(date)),
        "a full date in its text",
        State::Partial,
        home,
    )
}

fn sources(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    let page = home.page();
    let is_subdomain =
        |host: &str| site.scope.domain().and_then(|own| host.strip_suffix(own)).is_some_and(|rest| rest.ends_with('.'));
    let outbound = page.links().iter().filter(|link| {
        link.url.scheme().starts_with("http")
            && !site.scope.contains(&link.url)
            && !link.url.domain().is_some_and(is_subdomain)
    });
    let outbound: BTreeMap<_, _> = outbound.map(|link| (&link.url, link.node(page))).collect();
    let cites =
        outbound.values().take(2).map(|node| home.cite_node(*node)).chain(outbound.is_empty().then(|| home.cite()));
    verdict(
        grade(outbound.len() >= 2, !outbound.is_empty()),
        format!("home has {} to other sites", count(outbound.len(), "link")),
        cites,
    )
}

fn about_contact(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    if let Some(answer) = site.pages.about.iter().flatten().next() {
        return pass(format!("home links to {}, which is served", answer.path()), answer.cite());
    }
    if let Some(link) = home.page().links().iter().find(|link| link.url.scheme() == "mailto") {
        return pass("home has a mailto: link", home.cite_node(link.node(home.page())));
    }
    all_known(&site.pages.about)?;
    match site.pages.about.first() {
        Some(Err(lack)) => Err(lack.clone()),
        _ => fail("home links to no about or contact page, and has no mailto: link", home.cite()),
    }
}

fn org_completeness(site: &Site) -> Known<Verdict> {
    super::data::entity_with(site, "legalName")
}

fn entity_consistency(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    let markup = home.page().markup();
    let Some(first) = markup.things().next() else {
        return pass("home has no markup to disagree with its title", home.cite());
    };
    let title = home.page().title().map(Node::text).unwrap_or_default();
    let parts: Vec<String> = title
        .replace(" - ", "|")
        .split(['|', '–', '—', '·', ':', '•', '｜'])
        .map(fold)
        .filter(|part| part.len() > 1)
        .collect();
    let is_in_title = |name: &str| {
        Some(fold(name))
            .filter(|name| name.len() > 1)
            .is_some_and(|name| parts.iter().any(|part| part.contains(&name) || name.contains(part)))
    };
    let names_a_brand = |thing: &Thing<'_>| !thing.is("ListItem") && !thing.is("WebPage");
    match markup.things().filter(names_a_brand).find(|thing| {
        ["name", "alternateName", "legalName"].iter().filter_map(|name| thing.text(name)).any(is_in_title)
    }) {
        Some(thing) => pass("the markup has the name that is in the title", home.cite_span(thing.span())),
        None => partial(
            "no name in the markup is in the title",
            home.page().title().map(|title| home.cite_node(title)).into_iter().chain(home.cite_span(first.span())),
        ),
    }
}

fn https(site: &Site) -> Known<Verdict> {
    let (secure, plain) = site.https()?;
    match plain? {
        PlainHttp::Closed => pass("HTTPS is valid, and plain HTTP is closed", secure.cite()),
        PlainHttp::Upgraded => pass("HTTPS is valid, and plain HTTP redirects there for good", secure.cite()),
        PlainHttp::UpgradedForNow(hop) => partial(
            format!("plain HTTP redirects to HTTPS with a {}, not for good", hop.status()),
            hop.cite_header("location"),
        ),
        PlainHttp::Open(answer) => {
            partial(format!("plain HTTP answers {} without redirecting to HTTPS", answer.status()), answer.cite())
        }
    }
}

fn mixed_content(site: &Site) -> Known<Verdict> {
    site.needs_deployment("mixed content")?;
    let home = site.home()?;
    let is_loaded = |node: &Node<'_>| {
        node.tag() != "link"
            || ["stylesheet", "icon", "preload", "modulepreload", "manifest"]
                .iter()
                .any(|relation| node.lists("rel", relation))
    };
    let is_plain = |node: &Node<'_>| {
        ["src", "href", "srcset", "poster", "data"]
            .iter()
            .filter_map(|name| node.value(name))
            .any(|url| url.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("http:")))
    };
    let plain: Vec<_> = home
        .page()
        .dom
        .all_of(&["script", "link", "img", "iframe", "source", "video", "audio", "embed", "object"])
        .into_iter()
        .filter(is_loaded)
        .filter(is_plain)
        .collect();
    verdict(
        grade(plain.is_empty(), false),
        format!("home loads {} over plain HTTP", count(plain.len(), "resource")),
        plain.iter().map(|node| home.cite_span(node.tag_span())).chain(plain.is_empty().then(|| home.cite())),
    )
}

fn security_headers(site: &Site) -> Known<Verdict> {
    let home = served_home(site, "headers")?;
    let (sent, missing): (Vec<&str>, Vec<&str>) =
        ["strict-transport-security", "x-content-type-options"].iter().partition(|name| home.headers().has(name));
    let evidence = if missing.is_empty() {
        format!("home sends {}", list(&sent))
    } else {
        format!("home lacks {}", list(&missing))
    };
    verdict(
        grade(missing.is_empty(), !sent.is_empty()),
        evidence,
        sent.iter().map(|name| home.cite_header(name)).chain(sent.is_empty().then(|| home.cite())),
    )
}

fn no_broken_links(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    let links = &site.pages.first_links;
    let outcomes: Vec<_> = links.iter().map(|fetch| fetch.breakage()).collect();
    if let Some(broken) = outcomes.iter().flatten().flatten().next() {
        return Err(broken.clone());
    }
    all_known(&outcomes)?;
    pass(
        format!("{} tried, and none is broken", count(links.len(), "link")),
        links.iter().map(|fetch| fetch.cite()).chain(home.cite()),
    )
}
