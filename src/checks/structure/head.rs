//! What a page's head says about it: its title, description, address and language.

use std::ops::RangeInclusive;

use crate::checks::verdict::{
    Verdict, fail, grade, not_applicable, partial, pass, pass_or_partial, presence, verdict,
};
use crate::checks::{Check, Harm, OfPage, PageView};
use crate::formats::html::Node;
use crate::formats::json::unmet;
use crate::formats::link_header::HeaderLink;
use crate::formats::prose::{count, list};
use crate::formats::{shorten, squeeze};
use crate::report::State;
use crate::site::Known;
use crate::site::extract::page::a11y;

pub(crate) const TITLE: Check<OfPage> = Check {
    id: "title",
    title: "Home has a title",
    rule: "A title of 15 to 65 characters. Partial at another length.",
    why: "It is how an agent names the page when it cites it.",
    fix: "Write a title that names the site and what it offers, in 15 to 65 characters.",
    severity: Harm::ErrorIfFailed,
    judge: OfPage(title),
};

fn title(view: &PageView<'_>) -> Known<Verdict> {
    let found = view.page().title().map(|title| (title, title.text()));
    of_length(view, "title", found, 15..=65)
}

pub(crate) const META_DESCRIPTION: Check<OfPage> = Check {
    id: "meta-description",
    title: "Home has a description",
    rule: "A meta description of 50 to 170 characters. Partial at another length.",
    why: "An agent reads it to decide whether the page is worth fetching.",
    fix: "Add `<meta name=\"description\">` with a sentence or two.",
    severity: Harm::Warning,
    judge: OfPage(meta_description),
};

fn meta_description(view: &PageView<'_>) -> Known<Verdict> {
    let tag = view.page().meta("description");
    let found = tag.map(|(meta, content)| (meta, squeeze(content)));
    of_length(view, "meta description", found, 50..=170)
}

pub(crate) const CANONICAL: Check<OfPage> = Check {
    id: "canonical",
    title: "Home names itself as canonical",
    rule: "Its first canonical link, by tag or header, has home's origin and path, with or without the last slash. Partial if it points elsewhere.",
    why: "It tells an agent which of several addresses to cite.",
    fix: "Add `<link rel=\"canonical\">` with home's own address.",
    severity: Harm::Error,
    judge: OfPage(canonical),
};

fn canonical(view: &PageView<'_>) -> Known<Verdict> {
    let name = view.name();
    let Some((url, cite)) = view.related("canonical", None).into_iter().next() else {
        return fail(format!("{name} has no canonical link"), view.cite());
    };
    let url = view.scope.normalize(url);
    let is_own = url.origin() == view.url().origin()
        && url.path().trim_end_matches('/') == view.url().path().trim_end_matches('/');
    verdict(
        pass_or_partial(is_own),
        format!("the canonical link points to {url}"),
        cite,
    )
}

pub(crate) const LANG: Check<OfPage> = Check {
    id: "lang",
    title: "Home states its language",
    rule: "The html element has a well-formed BCP 47 lang. Partial with a malformed one.",
    why: "Agents choose sources, and read numbers and dates, by language.",
    fix: "Write `<html lang=\"en\">`, with a hyphen before any region: `en-GB`.",
    severity: Harm::Error,
    judge: OfPage(lang),
};

pub(crate) fn lang(view: &PageView<'_>) -> Known<Verdict> {
    let cite = view
        .page()
        .dom
        .all("html")
        .map(|html| view.cite_span(html.tag_span()));
    match view.page().lang() {
        Some(lang) => verdict(
            pass_or_partial(a11y::is_language_tag(lang)),
            format!("lang is {:?}", shorten(lang, 40)),
            cite,
        ),
        None => fail("the html element has no lang", cite),
    }
}

pub(crate) const OG_TAGS: Check<OfPage> = Check {
    id: "og-tags",
    title: "Home has Open Graph tags",
    rule: "It has og:title, og:description and og:image. Partial with fewer, if one of them is og:title or og:description.",
    why: "Link previews in assistants are built from them.",
    fix: "Add the three `<meta property=\"og:…\">` tags.",
    severity: Harm::Warning,
    judge: OfPage(og_tags),
};

fn og_tags(view: &PageView<'_>) -> Known<Verdict> {
    let name = view.name();
    let tags = ["og:title", "og:description", "og:image"];
    let found = tags.map(|tag| view.page().meta(tag).map(|(meta, _)| meta));
    let missing = unmet(found.iter().map(Option::is_some).zip(tags));
    let evidence = if missing.is_empty() {
        format!("{name} has og:title, og:description and og:image")
    } else {
        format!("{name} lacks {}", list(&missing))
    };
    let [title, description, _] = found;
    let state = grade(missing.is_empty(), title.or(description).is_some());
    let cites = found.into_iter().flatten().map(|meta| view.cite_node(meta));
    verdict(state, evidence, view.or_whole(cites))
}

pub(crate) const TWITTER_CARD: Check<OfPage> = Check {
    id: "twitter-card",
    title: "Home has a card type",
    rule: "A twitter:card tag. Otherwise partial.",
    why: "Some previews choose their layout by it.",
    fix: "Add `<meta name=\"twitter:card\" content=\"summary\">`.",
    severity: Harm::Warning,
    judge: OfPage(twitter_card),
};

fn twitter_card(view: &PageView<'_>) -> Known<Verdict> {
    let found = (view.page().meta("twitter:card")).map(|(meta, _)| view.cite_node(meta));
    presence(found, "a twitter:card tag", State::Partial, view)
}

pub(crate) const VIEWPORT: Check<OfPage> = Check {
    id: "viewport",
    title: "Home has a viewport that zooms",
    rule: "It has a viewport tag that allows zoom. Partial when user-scalable is off, or maximum-scale is under 2.",
    why: "Agents that work from screenshots depend on a layout that fits and scales.",
    fix: "Use `width=device-width, initial-scale=1`, without user-scalable or maximum-scale.",
    severity: Harm::Warning,
    judge: OfPage(viewport),
};

fn viewport(view: &PageView<'_>) -> Known<Verdict> {
    let name = view.name();
    match view.page().meta("viewport") {
        Some((meta, content)) if a11y::allows_zoom(content) => {
            pass("the viewport allows zoom", view.cite_node(meta))
        }
        Some((meta, _)) => partial("the viewport disables zoom", view.cite_node(meta)),
        None => fail(format!("{name} has no viewport tag"), view.cite()),
    }
}

pub(crate) const HREF_LANG: Check<OfPage> = Check {
    id: "href-lang",
    title: "Translations are linked",
    rule: "Home has an alternate link with hreflang, by tag or header. Not applicable with none.",
    why: "They lead an agent to the page in its user's language.",
    fix: "Add `<link rel=\"alternate\" hreflang=\"…\">` for each translation.",
    severity: Harm::Error,
    judge: OfPage(href_lang),
};

fn href_lang(view: &PageView<'_>) -> Known<Verdict> {
    let name = view.name();
    let mut tags = view.page().related("alternate");
    let tag = tags.find(|link| link.value("hreflang").is_some());
    let is_translation = |link: &HeaderLink| {
        link.hreflang.is_some() && link.relations.iter().any(|own| own == "alternate")
    };
    let header = || {
        view.links()
            .iter()
            .any(is_translation)
            .then(|| view.cite_header("link"))
    };
    match tag.map(|link| view.cite_node(link)).or_else(header) {
        Some(cite) => pass(format!("{name} has hreflang alternates"), cite),
        None => not_applicable(format!("{name} has no hreflang alternate"), view.cite()),
    }
}

fn of_length(
    view: &PageView<'_>,
    what: &str,
    found: Option<(Node<'_>, String)>,
    range: RangeInclusive<usize>,
) -> Known<Verdict> {
    let name = view.name();
    match found.map(|(node, text)| (node, text.chars().count())) {
        Some((node, chars @ 1..)) => verdict(
            pass_or_partial(range.contains(&chars)),
            format!("the {what} has {}", count(chars, "character")),
            view.cite_node(node),
        ),
        _ => fail(format!("{name} has no {what}"), view.cite()),
    }
}
