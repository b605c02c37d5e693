//! Whether a page's headings, controls, links and images say what they are.

use crate::checks::verdict::{
    Verdict, fail, grade, not_applicable, partial, pass, pass_or_partial, presence, verdict,
};
use crate::checks::{Check, Harm, OfPage, PageView};
use crate::formats::html::Node;
use crate::formats::prose::count;
use crate::report::State;
use crate::site::extract::page::a11y;
use crate::site::extract::words::{Topic, Topics};
use crate::site::{Answer, Cite, Known};

pub(crate) const ONE_H1: Check<OfPage> = Check {
    id: "one-h1",
    title: "Home has one top heading",
    rule: "Exactly one H1 that has a name. Partial with several.",
    why: "An agent takes the H1 for the subject of the page.",
    fix: "Keep one H1 with text in it, and make the others H2.",
    severity: Harm::Warning,
    judge: OfPage(one_h1),
};

fn one_h1(view: &PageView<'_>) -> Known<Verdict> {
    let page = view.page();
    let name = view.name();
    let named: Vec<Cite> = page
        .headings()
        .into_iter()
        .filter(|(level, heading)| *level == 1 && heading.has_name())
        .map(|(_, heading)| view.cite_node(heading))
        .collect();
    let evidence = format!("{name} has {}", count(named.len(), "H1 heading"));
    match named.len() {
        0 => {
            let empty = page.dom.all("h1").next();
            let place = empty.map_or_else(|| view.cite(), |h1| view.cite_node(h1));
            fail(format!("{name} has no H1 with a name"), place)
        }
        1 => pass(evidence, named),
        _ => partial(evidence, named),
    }
}

pub(crate) const HEADING_ORDER: Check<OfPage> = Check {
    id: "heading-order",
    title: "Headings form an outline",
    rule: "No heading is more than one level below the one before it, and there are two H2. Partial with one such skip, or with fewer H2. A page with no heading fails.",
    why: "Agents split a page into sections at its headings.",
    fix: "Go down one level at a time, and give each main section an H2.",
    severity: Harm::Warning,
    judge: OfPage(heading_order),
};

fn heading_order(view: &PageView<'_>) -> Known<Verdict> {
    let name = view.name();
    let headings = view.page().headings();
    if headings.is_empty() {
        return fail(format!("{name} has no heading"), view.cite());
    }
    let skips = a11y::level_skips(&headings);
    let h2s = headings.iter().filter(|(level, _)| *level == 2).count();
    let state = grade(skips.is_empty() && h2s >= 2, skips.len() <= 1);
    let skipped = count(skips.len(), "skipped level");
    let evidence = format!("{name} has {} and {skipped}", count(h2s, "H2 heading"));
    verdict(state, evidence, cite_tags(view, skips))
}

pub(crate) const LANDMARKS: Check<OfPage> = Check {
    id: "landmarks",
    title: "Home marks its main content",
    rule: "A main or article element, or that role. Otherwise partial.",
    why: "Extractors keep what is inside it, and drop the menus.",
    fix: "Wrap the content in `<main>`.",
    severity: Harm::Warning,
    judge: OfPage(landmarks),
};

fn landmarks(view: &PageView<'_>) -> Known<Verdict> {
    let page = view.page();
    let is_article = |node: &Node<'_>| node.tag() == "article" || node.lists("role", "article");
    let landmark = (page.main_landmark()).or_else(|| page.dom.elements().find(is_article));
    let found = landmark.map(|node| view.cite_span(node.tag_span()));
    presence(found, "a main or article landmark", State::Partial, view)
}

pub(crate) const A11Y_NAMES: Check<OfPage> = Check {
    id: "a11y-names",
    title: "Controls have names",
    rule: "Every button and field that is not hidden has an accessible name. Partial when one or two lack it.",
    why: "Agents find controls by name, as screen readers do.",
    fix: "Give each field a label, and each icon button an aria-label.",
    severity: Harm::Warning,
    judge: OfPage(a11y_names),
};

fn a11y_names(view: &PageView<'_>) -> Known<Verdict> {
    let is_control = |node: &Node<'_>| (node.is_button() || node.is_field()) && node.is_exposed();
    let mut unnamed = Vec::from_iter(view.page().dom.elements().filter(is_control));
    let controls = count(unnamed.len(), "control");
    unnamed.retain(|control| control.name().is_empty());
    let state = grade(unnamed.is_empty(), unnamed.len() <= 2);
    let evidence = format!("of {controls}, {} without a name", unnamed.len());
    verdict(state, evidence, cite_tags(view, unnamed))
}

pub(crate) const LINK_TEXT: Check<OfPage> = Check {
    id: "link-text",
    title: "Links say where they lead",
    rule: "At most two links are named only \"click here\", \"read more\", \"learn more\" or \"here\", in any known language. Otherwise partial.",
    why: "An agent chooses a link by its name alone.",
    fix: "Name each link after what it leads to.",
    severity: Harm::Warning,
    judge: OfPage(link_text),
};

fn link_text(view: &PageView<'_>) -> Known<Verdict> {
    let name = view.name();
    let page = view.page();
    let vague: Vec<_> = page
        .links()
        .iter()
        .filter(|link| {
            link.name(page).len() <= 30 && Topics::of_whole(link.name(page)).has(Topic::VagueLink)
        })
        .collect();
    verdict(
        pass_or_partial(vague.len() <= 2),
        format!("{name} has {}", count(vague.len(), "vaguely named link")),
        cite_tags(view, vague.iter().map(|link| link.node(page))),
    )
}

pub(crate) const IMG_ALT: Check<OfPage> = Check {
    id: "img-alt",
    title: "Images have alternative text",
    rule: "Every image that is not hidden has alt, empty or not. Partial when 80% have. Not applicable with no image.",
    why: "An agent that reads text knows an image only by its alt.",
    fix: "Describe each image in alt, or use alt=\"\" for decoration.",
    severity: Harm::Warning,
    judge: OfPage(img_alt),
};

fn img_alt(view: &PageView<'_>) -> Known<Verdict> {
    let images = view.page().dom.all("img");
    let images = Vec::from_iter(images.filter(|image| !image.is_hidden()));
    if images.is_empty() {
        return not_applicable(format!("{} has no image", view.name()), view.cite());
    }
    let bare = Vec::from_iter(images.iter().copied().filter(|image| !image.has("alt")));
    let state = grade(bare.is_empty(), bare.len() * 5 <= images.len());
    let images = count(images.len(), "image");
    let evidence = format!("of {images}, {} without alt", bare.len());
    verdict(state, evidence, cite_tags(view, bare))
}

/// The faulty elements, or the whole page when there is none.
fn cite_tags<'a>(
    page: &Answer,
    nodes: impl IntoIterator<Item = Node<'a>>,
) -> impl Iterator<Item = Cite> {
    page.or_whole(nodes.into_iter().map(|node| page.cite_node(node)))
}
