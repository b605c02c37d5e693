//! Whether a page says what it is, and has its text without scripts.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::checks::data::page::jsonld_valid;
use crate::checks::structure::head::lang;
use crate::checks::verdict::{Verdict, fail, gone, partial, pass, presence};
use crate::checks::{Check, Harm, OfPage, PageView};
use crate::formats::charset;
use crate::formats::prose::count;
use crate::report::State;
use crate::site::extract::refresh;
use crate::site::reading::{Block, BlockKind};
use crate::site::{Answer, Known};

/// Less text than this beside an empty mount node is a notice, such as "Loading".
const NOTICE_CHARS: usize = 80;
/// This much of a page's text is enough to know it again in another form.
const COMPARED_BYTES: usize = 4000;

pub(crate) const TEXT: Check<OfPage> = Check {
    id: "page.text",
    title: "The page has its text without scripts",
    rule: "Its main content has text, a picture, a film, a frame or a form before scripts run. Headings and menus don't count, and nor does a placeholder such as \"Loading…\", or under 80 characters on a page with an empty element for a script to fill. A short page that only a script redirects fails too. Any other short page passes.",
    why: "Most agents read the HTML as it arrives, and see an empty page where a script would draw one.",
    fix: "Render this template's content on the server, or at build time. Redirect with a 301, and not by a script.",
    severity: Harm::Error,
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
    if let Some(script) = (chars < refresh::MAX_NOTICE_CHARS)
        .then(|| refresh::by_script(page))
        .flatten()
    {
        return fail(
            format!(
                "{} redirects by a script, which agents don't run",
                view.name()
            ),
            view.cite_node(script),
        );
    }
    let cite = page
        .content_start()
        .map_or_else(|| view.cite(), |start| view.cite_span(start.tag_span()));
    let mut body = view
        .reading()
        .content()
        .filter(|block| !matches!(block.kind, BlockKind::Heading(_)))
        .peekable();
    let is_placeholder = chars < 30 && body.peek().is_some() && body.all(Block::is_placeholder);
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
    severity: Harm::Error,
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
    severity: Harm::ErrorAcrossTemplate,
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
    severity: Harm::ErrorAcrossTemplate,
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
    severity: Harm::Error,
    judge: OfPage(lang),
};

pub(crate) const JSONLD: Check<OfPage> = Check {
    id: "page.jsonld",
    title: "The page's JSON-LD parses",
    rule: "All of its JSON-LD blocks parse. Partial when some do. Not applicable with none.",
    why: "One stray comma makes a strict reader drop the whole block.",
    fix: "Write the blocks with a JSON serializer, not a text template.",
    severity: Harm::Error,
    judge: OfPage(jsonld),
};

fn jsonld(view: &PageView<'_>) -> Known<Verdict> {
    if view.page().markup().blocks.is_empty() {
        return gone(format!("{} has no JSON-LD", view.name()), view.cite());
    }
    jsonld_valid(view)
}

pub(crate) const CONTENT: Check<OfPage> = Check {
    id: "page.content",
    title: "The page keeps its content",
    rule: "Its reading is more than a script's leftovers, such as `undefined`. In a diff it also fails when most of the reading is gone and is on no other page; when code, tables or prices go from across a template; or when a block gave way to a script's placeholder, or is still in the twin, a script or an attribute. An author's edit is no loss.",
    why: "An agent comes for the content, and reads only what the HTML holds.",
    fix: "Render the lost blocks in the HTML again. If you removed them on purpose, accept this check for the page.",
    severity: Harm::Error,
    judge: OfPage(content),
};

fn content(view: &PageView<'_>) -> Known<Verdict> {
    let body = view
        .reading()
        .content()
        .filter(|block| !matches!(block.kind, BlockKind::Heading(_)));
    let body: Vec<&Block> = body.collect();
    match body
        .first()
        .filter(|_| body.iter().all(|block| block.is_placeholder()))
    {
        Some(first) => fail(
            format!("{} says only {:?}", view.name(), first.text),
            view.cite_span(first.span.clone()),
        ),
        None => pass(
            format!("{} has {} to read", view.name(), count(body.len(), "block")),
            view.cite(),
        ),
    }
}

pub(crate) const CHARSET: Check<OfPage> = Check {
    id: "page.charset",
    title: "The page's text is not garbled",
    rule: "Its prose has under three marks of a wrong encoding, such as `Ã¤` or `�`. If it has characters beyond ASCII, a header, a tag or a byte-order mark names its encoding; without one it is partial.",
    why: "Without a label, many clients read UTF-8 as Latin-1, and names and prices come out garbled.",
    fix: "Save the page as UTF-8, and put `<meta charset=\"utf-8\">` first in its head.",
    severity: Harm::Error,
    judge: OfPage(charset),
};

fn charset(view: &PageView<'_>) -> Known<Verdict> {
    /// UTF-8 that was read as Windows-1252, or bytes that are no UTF-8.
    static GARBLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("\u{fffd}|[ÃÂÐÑ][\u{80}-\u{bf}ŸœŒ€‚„–—]|â€|[ã-é][\u{80}-\u{bf}€‚ƒ„…†‡ˆ‰Š‹ŒŽ•˜™š›œžŸ]{2}").expect("the pattern is valid")
    });
    const MARKS: usize = 3;
    let prose = view
        .reading()
        .content()
        .filter(|block| block.kind != BlockKind::Code && !block.text.is_ascii());
    let prose: Vec<&Block> = prose.collect();
    let mut garbled = prose
        .iter()
        .flat_map(|block| GARBLE.find_iter(&block.text).map(move |mark| (block, mark)));
    if let Some((block, mark)) = garbled.nth(MARKS - 1) {
        let evidence = format!(
            "{} has garbled text, such as {:?}",
            view.name(),
            mark.as_str()
        );
        return fail(evidence, view.cite_span(block.span.clone()));
    }
    let label = || {
        charset::label(
            &view.response().body.prefix(charset::PRESCAN_LEN),
            view.content_type(),
        )
    };
    if !prose.is_empty() && view.is_html() && label().is_none() {
        let evidence = format!(
            "{} has characters beyond ASCII, and names no encoding",
            view.name()
        );
        return partial(evidence, view.cite_header("content-type"));
    }
    pass(format!("the text of {} is sound", view.name()), view.cite())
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
