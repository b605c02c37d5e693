//! Whether a page says what it is, and has its text without scripts.

use std::collections::HashSet;

use super::without_subject;
use crate::checks::data::page::jsonld_valid;
use crate::checks::structure::head::lang;
use crate::checks::verdict::{Verdict, fail, gone, pass, presence};
use crate::checks::{Check, OfPage, OfVisit, PageView};
use crate::report::State;
use crate::site::{Answer, CrawledPage, Known};

/// Less text than this beside an empty mount node is a notice, such as "Loading".
const NOTICE_CHARS: usize = 80;
/// This much of a page's text is enough to know it again in another form.
const COMPARED_BYTES: usize = 4000;

pub(crate) const TEXT: Check<OfPage> = Check {
    id: "page.text",
    title: "The page has its text without scripts",
    rule: "Its main content has text, a picture, a film, a frame or a form before scripts run. Headings and menus don't count, and nor does a placeholder such as \"Loading…\", or under 80 characters on a page with an empty element for a script to fill. Any other short page passes.",
    why: "Most agents read the HTML as it arrives, and see an empty page where a script would draw one.",
    fix: "Render this template's content on the server, or at build time.",
    judge: OfPage(text),
};

fn text(view: &PageView<'_>) -> Known<Verdict> {
    let page = view.page();
    let chars = page.body_text(4 * NOTICE_CHARS).chars().count();
    if let Some(mount) = (chars < NOTICE_CHARS)
        .then(|| page.empty_mount_node())
        .flatten()
    {
        return fail(
            format!("{} is an empty element for a script to fill", view.name()),
            view.cite_node(mount),
        );
    }
    let cite = page
        .content_start()
        .map_or_else(|| view.cite(), |start| view.cite_span(start.tag_span()));
    let is_placeholder = chars < 20
        && ["…", "..."]
            .iter()
            .any(|dots| page.body_text(NOTICE_CHARS).ends_with(dots));
    if (chars == 0 && !page.has_wordless_content()) || is_placeholder {
        return fail(
            format!("{} has no text of its own before scripts run", view.name()),
            cite,
        );
    }
    pass(
        format!("{} has its text before scripts run", view.name()),
        cite,
    )
}

pub(crate) const TITLE: Check<OfPage> = Check {
    id: "page.title",
    title: "The page has a title",
    rule: "It has a title with text in it, of any length.",
    why: "It is how an agent names the page when it cites it.",
    fix: "Give the template a `<title>` that names each page.",
    judge: OfPage(title),
};

fn title(view: &PageView<'_>) -> Known<Verdict> {
    let title = view.page().title().filter(|title| !title.text().is_empty());
    presence(
        title.map(|title| view.cite_node(title)),
        "a title",
        State::Fail,
        view,
    )
}

pub(crate) const DESCRIPTION: Check<OfPage> = Check {
    id: "page.description",
    title: "The page has a description",
    rule: "It has a meta description with text in it, of any length.",
    why: "An agent reads it to decide whether the page is worth fetching.",
    fix: "Give the template a `<meta name=\"description\">` with a sentence about each page.",
    judge: OfPage(description),
};

fn description(view: &PageView<'_>) -> Known<Verdict> {
    let description = view
        .page()
        .meta("description")
        .map(|(meta, _)| view.cite_node(meta));
    presence(description, "a meta description", State::Fail, view)
}

pub(crate) const H1: Check<OfPage> = Check {
    id: "page.h1",
    title: "The page has a top heading",
    rule: "It has at least one H1 that has a name.",
    why: "An agent takes the H1 for the subject of the page.",
    fix: "Render each page's name in an `<h1>`.",
    judge: OfPage(h1),
};

fn h1(view: &PageView<'_>) -> Known<Verdict> {
    let named = view
        .page()
        .dom
        .all("h1")
        .find(|h1| !h1.is_hidden() && !h1.name().is_empty());
    presence(
        named.map(|h1| view.cite_node(h1)),
        "an H1",
        State::Fail,
        view,
    )
}

pub(crate) const LANG: Check<OfPage> = Check {
    id: "page.lang",
    title: "The page states its language",
    rule: "The html element has a well-formed BCP 47 lang. Partial with a malformed one.",
    why: "Agents choose sources, and read numbers and dates, by language.",
    fix: "Write `<html lang=\"en\">` in the template, with each page's own language.",
    judge: OfPage(lang),
};

pub(crate) const JSONLD: Check<OfPage> = Check {
    id: "page.jsonld",
    title: "The page's JSON-LD parses",
    rule: "All of its JSON-LD blocks parse. Partial when some do. Not applicable with none.",
    why: "One stray comma makes a strict reader drop the whole block.",
    fix: "Write the blocks with a JSON serializer, not a text template.",
    judge: OfPage(jsonld),
};

fn jsonld(view: &PageView<'_>) -> Known<Verdict> {
    if view.page().markup().blocks.is_empty() {
        return gone(format!("{} has no JSON-LD", view.name()), view.cite());
    }
    jsonld_valid(view)
}

pub(crate) const MARKDOWN: Check<OfVisit> = Check {
    id: "page.markdown",
    title: "The page has a Markdown twin",
    rule: "A declared alternate, the page's path with .md or index.md, or a request for Markdown gives a text with half of the words that the page starts with. Paths are tried only if home or llms.txt shows a twin at one, and the request only if home answers it. Not applicable where neither home, llms.txt nor the page shows a twin.",
    why: "Markdown costs a model a fraction of the tokens of HTML.",
    fix: "Publish each page as Markdown too, from the same source as its HTML.",
    judge: OfVisit(markdown),
};

fn markdown(page: &CrawledPage<'_>) -> Known<Verdict> {
    let answer = page.answer()?;
    match &page.twin {
        Ok(twin) if holds_text_of(twin.text(), answer) => pass(
            format!("{} holds the text of {}", twin.path(), answer.path()),
            twin.cite(),
        ),
        Ok(twin) => fail(
            format!("{} doesn't hold the text of {}", twin.path(), answer.path()),
            twin.cite_text(""),
        ),
        Err(absent) if absent.is_absent() => Err(absent.clone()),
        Err(unavailable) => without_subject(unavailable.clone()),
    }
}

/// Whether `text` has half of the words that the page's main text starts with.
pub(super) fn holds_text_of(text: &str, page: &Answer) -> bool {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|word| word.len() > 3)
    }
    let start = page.page().body_text(COMPARED_BYTES);
    let mut missing: HashSet<&str> = words(&start).collect();
    let may_miss = missing.len() / 2;
    missing.is_empty() || words(text).any(|word| missing.remove(word) && missing.len() <= may_miss)
}
