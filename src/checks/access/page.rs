//! Walls before the content, and what a page lets indexes do with it.

use crate::checks::verdict::{Verdict, fail, partial, pass};
use crate::checks::{Check, Harm, OfPage, OfSite, PageView};
use crate::formats::directives;
use crate::site::crawlers::{CrawlerRole, role_of};
use crate::site::extract::wall::{self, Wall};
use crate::site::{Answer, Cite, Known, Site, Unavailable};

pub(crate) const NO_CAPTCHA: Check<OfSite> = Check {
    id: "no-captcha",
    title: "No challenge stands before the content",
    rule: "Home is not a CAPTCHA or a bot challenge. A CAPTCHA in a form on an ordinary page passes. Inconclusive when home is an error.",
    why: "An agent can't solve a challenge, and leaves.",
    fix: "Turn off challenges for pages that anyone may read, and keep them for forms.",
    severity: Harm::Error,
    judge: OfSite(no_captcha),
};

fn no_captcha(site: &Site) -> Known<Verdict> {
    let home = site.home.last().map_err(Unavailable::absent_as_hidden)?;
    match home.wall() {
        Some(wall) if wall.is_challenge() => fail_for_wall(home, &wall),
        Some(_) => pass("home has a wall, but no challenge", home.cite()),
        None => pass_if_content(site),
    }
}

pub(crate) const NO_GATE: Check<OfSite> = Check {
    id: "no-gate",
    title: "No wall stands in place of the content",
    rule: "Home is not an age, consent, region or password wall, a 401, a redirect loop, or a notice that the site is closed. A banner over the content passes. Inconclusive when home is a bot challenge or another error.",
    why: "An agent reads the wall and takes it for the site.",
    fix: "Send the content in the HTML, and lay the question over it.",
    severity: Harm::Error,
    judge: OfSite(no_gate),
};

fn no_gate(site: &Site) -> Known<Verdict> {
    let home = site.home.last()?;
    let was_sent_there = !site.home.redirects.is_empty() && home.status() == 200;
    let consent_page = || wall::consent_page(home.page()).filter(|_| was_sent_there);
    match home.wall().or_else(consent_page) {
        Some(wall) if !wall.is_challenge() => fail_for_wall(home, &wall),
        None if home.status() == 401 => fail(
            "home asks for a password",
            home.cite_header("www-authenticate"),
        ),
        _ => pass_if_content(site),
    }
}

pub(crate) const INDEXABLE: Check<OfPage> = Check {
    id: "indexable",
    title: "Home may be indexed",
    rule: "Neither a robots meta tag nor X-Robots-Tag says noindex or none, to everyone or to a search crawler by name.",
    why: "One word here removes the page from every index that agents search.",
    fix: "Remove `noindex` from the tag or header. It is often left over from staging.",
    severity: Harm::Error,
    judge: OfPage(indexable),
};

pub(crate) fn indexable(view: &PageView<'_>) -> Known<Verdict> {
    let name = view.name();
    match robots_rules(view)
        .into_iter()
        .find(|(rule, _)| rule == "noindex" || rule == "none")
    {
        Some((rule, cite)) => fail(format!("{name} is marked {rule}"), cite),
        None => pass(
            "neither a robots meta tag nor X-Robots-Tag says noindex",
            view.cite(),
        ),
    }
}

pub(crate) const SNIPPETS_ALLOWED: Check<OfPage> = Check {
    id: "snippets-allowed",
    title: "Snippets are allowed",
    rule: "A robots meta tag or X-Robots-Tag sets max-snippet to -1 or a positive number, and max-image-preview to large. Partial when either is missing. nosnippet and max-snippet:0 fail.",
    why: "These rules also limit how much of a page AI answers may quote.",
    fix: "Add `<meta name=\"robots\" content=\"max-snippet:-1, max-image-preview:large\">`.",
    severity: Harm::ErrorIfFailed,
    judge: OfPage(snippets_allowed),
};

fn snippets_allowed(view: &PageView<'_>) -> Known<Verdict> {
    let name = view.name();
    let rules = robots_rules(view);
    let find = |fits: &dyn Fn(&str) -> bool| rules.iter().find(|(rule, _)| fits(rule));
    let limit = |rule: &str| rule.strip_prefix("max-snippet:")?.parse::<i64>().ok();
    if let Some((rule, cite)) = find(&|rule| rule == "nosnippet" || limit(rule) == Some(0)) {
        return fail(format!("{name} is marked {rule}"), cite.clone());
    }
    if let Some((rule, cite)) = find(&|rule| limit(rule) >= Some(-1))
        && find(&|rule| rule == "max-image-preview:large").is_some()
    {
        let evidence = format!("{name} states {rule} and max-image-preview:large");
        return pass(evidence, cite.clone());
    }
    let evidence = format!("{name} doesn't state both max-snippet and max-image-preview:large");
    partial(evidence, view.cite())
}

fn fail_for_wall(home: &Answer, wall: &Wall) -> Known<Verdict> {
    fail(format!("home is {}", wall.name), home.cite_wall(wall))
}

/// A home that is an error, or only partly recorded, proves nothing about walls.
fn pass_if_content(site: &Site) -> Known<Verdict> {
    let home = site.home.ok(&[]).map_err(Unavailable::absent_as_hidden)?;
    pass("home answers with its content", home.whole()?.cite())
}

/// The rules for everyone, and for search crawlers by name.
pub(crate) fn robots_rules(home: &Answer) -> Vec<(String, Cite)> {
    let applies_to = |agent: &str| agent == "robots" || role_of(agent) == Some(CrawlerRole::Search);
    let tags = home.page().dom.all("meta").filter(|meta| {
        meta.value("name")
            .is_some_and(|name| applies_to(&name.to_ascii_lowercase()))
    });
    let in_tags = tags.filter_map(|meta| Some((meta.attr("content")?, home.cite_node(meta))));
    let in_headers = home
        .headers()
        .all("x-robots-tag")
        .map(|line| (line, home.cite_header("x-robots-tag")));
    in_tags
        .chain(in_headers)
        .flat_map(|(value, cite)| {
            directives::parse(value, applies_to)
                .into_iter()
                .map(move |rule| (rule, cite.clone()))
        })
        .collect()
}
