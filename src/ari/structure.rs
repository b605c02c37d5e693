//! Structure and semantics: whether home's markup says what the page is.

use std::ops::RangeInclusive;

use super::check::{Check, Verdict, count, fail, grade, list, moot, partial, pass, presence, verdict};
use crate::formats::html::{Node, a11y};
use crate::formats::words::{Topic, Topics};
use crate::formats::{shorten, squeeze};
use crate::report::State;
use crate::report::Tier::{Essential, Optional, Recommended};
use crate::site::{Answer, Cite, Known, Site};

pub(super) const CHECKS: &[Check] = &[
    Check {
        id: "title",
        weight: 3,
        tier: Essential,
        title: "Home has a title",
        rule: "A title of 15 to 65 characters. Partial at another length.",
        why: "It is how an agent names the page when it cites it.",
        fix: "Write a title that names the site and what it offers, in 15 to 65 characters.",
        judge: title,
    },
    Check {
        id: "meta-description",
        weight: 3,
        tier: Essential,
        title: "Home has a description",
        rule: "A meta description of 50 to 170 characters. Partial at another length.",
        why: "An agent reads it to decide whether the page is worth fetching.",
        fix: "Add `<meta name=\"description\">` with a sentence or two.",
        judge: meta_description,
    },
    Check {
        id: "one-h1",
        weight: 3,
        tier: Essential,
        title: "Home has one top heading",
        rule: "Exactly one H1 that has a name. Partial with several.",
        why: "An agent takes the H1 for the subject of the page.",
        fix: "Keep one H1 with text in it, and make the others H2.",
        judge: one_h1,
    },
    Check {
        id: "heading-order",
        weight: 2,
        tier: Recommended,
        title: "Headings form an outline",
        rule: "No level is skipped going down, and there are two H2. Partial with at most one skip.",
        why: "Agents split a page into sections at its headings.",
        fix: "Go down one level at a time, and give each main section an H2.",
        judge: heading_order,
    },
    Check {
        id: "canonical",
        weight: 3,
        tier: Essential,
        title: "Home names itself as canonical",
        rule: "A canonical link, by tag or header, with home's origin and path. Partial if it points elsewhere.",
        why: "It tells an agent which of several addresses to cite.",
        fix: "Add `<link rel=\"canonical\">` with home's own address.",
        judge: canonical,
    },
    Check {
        id: "lang",
        weight: 2,
        tier: Essential,
        title: "Home states its language",
        rule: "The html element has a well-formed BCP 47 lang. Partial with a malformed one.",
        why: "Agents choose sources, and read numbers and dates, by language.",
        fix: "Write `<html lang=\"en\">`, with a hyphen before any region: `en-GB`.",
        judge: lang,
    },
    Check {
        id: "og-tags",
        weight: 2,
        tier: Recommended,
        title: "Home has Open Graph tags",
        rule: "og:title, og:description and og:image. Partial with a title or a description.",
        why: "Link previews in assistants are built from them.",
        fix: "Add the three `<meta property=\"og:…\">` tags.",
        judge: og_tags,
    },
    Check {
        id: "twitter-card",
        weight: 1,
        tier: Recommended,
        title: "Home has a card type",
        rule: "A twitter:card tag. Otherwise partial.",
        why: "Some previews choose their layout by it.",
        fix: "Add `<meta name=\"twitter:card\" content=\"summary\">`.",
        judge: twitter_card,
    },
    Check {
        id: "viewport",
        weight: 1,
        tier: Optional,
        title: "Home has a viewport that zooms",
        rule: "A viewport tag that allows zoom. Partial when zoom is disabled.",
        why: "Agents that work from screenshots depend on a layout that fits and scales.",
        fix: "Use `width=device-width, initial-scale=1`, without user-scalable or maximum-scale.",
        judge: viewport,
    },
    Check {
        id: "landmarks",
        weight: 2,
        tier: Recommended,
        title: "Home marks its main content",
        rule: "A main or article element, or that role. Otherwise partial.",
        why: "Extractors keep what is inside it, and drop the menus.",
        fix: "Wrap the content in `<main>`.",
        judge: landmarks,
    },
    Check {
        id: "a11y-names",
        weight: 3,
        tier: Essential,
        title: "Controls have names",
        rule: "Every visible button and field has an accessible name. Partial when one or two lack it.",
        why: "Agents find controls by name, as screen readers do.",
        fix: "Give each field a label, and each icon button an aria-label.",
        judge: a11y_names,
    },
    Check {
        id: "link-text",
        weight: 1,
        tier: Recommended,
        title: "Links say where they lead",
        rule: "At most two links are named only \"click here\", \"read more\", \"learn more\" or \"here\". Otherwise partial.",
        why: "An agent chooses a link by its name alone.",
        fix: "Name each link after what it leads to.",
        judge: link_text,
    },
    Check {
        id: "href-lang",
        weight: 1,
        tier: Optional,
        title: "Translations are linked",
        rule: "Home has hreflang alternates. Not applicable with none.",
        why: "They lead an agent to the page in its user's language.",
        fix: "Add `<link rel=\"alternate\" hreflang=\"…\">` for each translation.",
        judge: href_lang,
    },
    Check {
        id: "img-alt",
        weight: 2,
        tier: Recommended,
        title: "Images have alternative text",
        rule: "Every image has alt, empty or not. Partial when 80% have. Not applicable with no image.",
        why: "An agent that reads text knows an image only by its alt.",
        fix: "Describe each image in alt, or use alt=\"\" for decoration.",
        judge: img_alt,
    },
];

fn title(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    of_length(home, "title", home.page().title().map(|title| (title, title.text())), 15..=65)
}

fn meta_description(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    of_length(
        home,
        "meta description",
        home.page().meta("description").map(|(meta, content)| (meta, squeeze(content))),
        50..=170,
    )
}

fn one_h1(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    let named: Vec<_> = home
        .page()
        .headings()
        .into_iter()
        .filter(|(level, heading)| *level == 1 && !heading.name().is_empty())
        .collect();
    if named.is_empty() {
        return fail(
            "home has no H1 with a name",
            home.page().dom.all("h1").next().map_or_else(|| home.cite(), |empty| home.cite_node(empty)),
        );
    }
    verdict(
        grade(named.len() == 1, true),
        format!("home has {}", count(named.len(), "H1 heading")),
        named.iter().map(|(_, heading)| home.cite_node(*heading)),
    )
}

fn heading_order(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    let headings = home.page().headings();
    if headings.is_empty() {
        return fail("home has no heading", home.cite());
    }
    let (skips, h2s) = (a11y::level_skips(&headings), headings.iter().filter(|(level, _)| *level == 2).count());
    let cites = skips.iter().map(|heading| home.cite_node(*heading)).chain(skips.is_empty().then(|| home.cite()));
    verdict(
        grade(skips.is_empty() && h2s >= 2, skips.len() <= 1),
        format!("home has {} and {}", count(h2s, "H2 heading"), count(skips.len(), "skipped level")),
        cites,
    )
}

fn canonical(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    let Some((url, cite)) = home.related("canonical", None).into_iter().next() else {
        return fail("home has no canonical link", home.cite());
    };
    let url = site.scope.normalize(url);
    let is_own = url.origin() == home.url().origin()
        && url.path().trim_end_matches('/') == home.url().path().trim_end_matches('/');
    verdict(grade(is_own, true), format!("the canonical link points to {url}"), cite)
}

fn lang(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    let cite = home.page().dom.all("html").map(|html| home.cite_span(html.tag_span()));
    match home.page().lang() {
        Some(lang) => {
            verdict(grade(a11y::is_language_tag(lang), true), format!("lang is {:?}", shorten(lang, 40)), cite)
        }
        None => fail("the html element has no lang", cite),
    }
}

fn og_tags(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    let tags = ["og:title", "og:description", "og:image"].map(|name| (name, home.page().meta(name)));
    let missing: Vec<_> = tags.iter().filter(|(_, tag)| tag.is_none()).map(|(name, _)| *name).collect();
    let evidence = if missing.is_empty() {
        "home has og:title, og:description and og:image".to_owned()
    } else {
        format!("home lacks {}", list(&missing))
    };
    let cites = tags
        .iter()
        .filter_map(|(_, tag)| Some(home.cite_node(tag.as_ref()?.0)))
        .chain((missing.len() == 3).then(|| home.cite()));
    verdict(grade(missing.is_empty(), tags[0].1.or(tags[1].1).is_some()), evidence, cites)
}

fn twitter_card(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    presence(
        home.page().meta("twitter:card").map(|(meta, _)| home.cite_node(meta)),
        "a twitter:card tag",
        State::Partial,
        home,
    )
}

fn viewport(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    match home.page().meta("viewport") {
        Some((meta, content)) if a11y::allows_zoom(content) => pass("the viewport allows zoom", home.cite_node(meta)),
        Some((meta, _)) => partial("the viewport disables zoom", home.cite_node(meta)),
        None => fail("home has no viewport tag", home.cite()),
    }
}

fn landmarks(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    let page = home.page();
    let landmark = page
        .main_landmark()
        .or_else(|| page.dom.elements().find(|node| node.tag() == "article" || node.lists("role", "article")));
    presence(landmark.map(|node| home.cite_span(node.tag_span())), "a main or article landmark", State::Partial, home)
}

fn a11y_names(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    let controls: Vec<_> =
        home.page().dom.elements().filter(|node| (node.is_button() || node.is_field()) && node.is_exposed()).collect();
    let unnamed: Vec<_> = controls.iter().filter(|control| control.name().is_empty()).collect();
    let evidence = format!("of {}, {} without a name", count(controls.len(), "control"), unnamed.len());
    verdict(grade(unnamed.is_empty(), unnamed.len() <= 2), evidence, cite_tags(home, unnamed.into_iter().copied()))
}

fn link_text(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    let page = home.page();
    let vague: Vec<_> = page
        .links()
        .iter()
        .filter(|link| link.name(page).len() <= 30 && Topics::of_whole(link.name(page)).has(Topic::VagueLink))
        .collect();
    verdict(
        grade(vague.len() <= 2, true),
        format!("home has {}", count(vague.len(), "vaguely named link")),
        cite_tags(home, vague.iter().map(|link| link.node(page))),
    )
}

fn href_lang(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    match home.page().related("alternate").find(|link| link.value("hreflang").is_some()) {
        Some(link) => pass("home has hreflang alternates", home.cite_node(link)),
        None => moot("home has no hreflang alternate", home.cite()),
    }
}

fn img_alt(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    let images: Vec<_> = home.page().dom.all("img").filter(|image| !image.is_hidden()).collect();
    if images.is_empty() {
        return moot("home has no image", home.cite());
    }
    let bare: Vec<_> = images.iter().copied().filter(|image| !image.has("alt")).collect();
    verdict(
        grade(bare.is_empty(), bare.len() * 5 <= images.len()),
        format!("of {}, {} without alt", count(images.len(), "image"), bare.len()),
        cite_tags(home, bare),
    )
}

fn of_length(
    home: &Answer,
    what: &str,
    found: Option<(Node<'_>, String)>,
    range: RangeInclusive<usize>,
) -> Known<Verdict> {
    match found.map(|(node, text)| (node, text.chars().count())) {
        Some((node, chars @ 1..)) => verdict(
            grade(range.contains(&chars), true),
            format!("the {what} has {}", count(chars, "character")),
            home.cite_node(node),
        ),
        _ => fail(format!("home has no {what}"), home.cite()),
    }
}

/// The faulty elements, or the whole page when there is none.
fn cite_tags<'a>(home: &Answer, nodes: impl IntoIterator<Item = Node<'a>>) -> Vec<Cite> {
    let cites: Vec<_> = nodes.into_iter().take(8).map(|node| home.cite_node(node)).collect();
    if cites.is_empty() { vec![home.cite()] } else { cites }
}
