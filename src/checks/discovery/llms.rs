//! llms.txt and llms-full.txt.

use crate::checks::verdict::{Verdict, grade, of_text, verdict};
use crate::checks::{Check, Harm, OfSite};
use crate::formats::json::unmet;
use crate::formats::prose::list;
use crate::site::{Known, Need, Site};

pub(crate) const LLMS_TXT: Check<OfSite> = Check {
    id: "llms-txt",
    title: "There is an llms.txt",
    rule: "llms.txt, at the root, under /.well-known/ or where home's `rel=describedby` points, is served as text/plain or text/markdown, with over 50 characters. Partial with another media type.",
    why: "It is the one page that is written for a model to start from.",
    fix: "Serve /llms.txt with the site's name, a summary and links to its main pages.",
    severity: Harm::Error,
    judge: OfSite(llms_txt),
};

fn llms_txt(site: &Site) -> Known<Verdict> {
    of_text(
        site.files.llms.need()?,
        50,
        &["text/plain", "text/markdown"],
    )
}

pub(crate) const LLMS_CONFORM: Check<OfSite> = Check {
    id: "llms-conform",
    title: "llms.txt has the usual shape",
    rule: "It has an H1, a blockquote, two H2 and three Markdown links. Partial with two or three of these four.",
    why: "Tools read the summary and the link lists by their places.",
    fix: "Open with `# Name` and `> Summary`, then list `- [title](url)` links under `##` headings.",
    severity: Harm::Error,
    judge: OfSite(llms_conform),
};

fn llms_conform(site: &Site) -> Known<Verdict> {
    let file = site.files.llms.need()?;
    let outline = file.outline();
    let missing = unmet([
        (outline.title.is_some(), "an H1"),
        (outline.has_quote, "a blockquote"),
        (outline.h2_count >= 2, "two H2"),
        (outline.links.len() >= 3, "three links"),
    ]);
    let evidence = if missing.is_empty() {
        "llms.txt has an H1, a blockquote, sections and links".to_owned()
    } else {
        format!("llms.txt lacks {}", list(&missing))
    };
    verdict(
        grade(missing.is_empty(), missing.len() <= 2),
        evidence,
        file.cite_start(),
    )
}

pub(crate) const LLMS_FULL: Check<OfSite> = Check {
    id: "llms-full",
    title: "There is an llms-full.txt",
    rule: "llms-full.txt is served, with over 200 characters.",
    why: "An agent can load the whole site in one request.",
    fix: "Join your pages' Markdown into /llms-full.txt at build time.",
    severity: Harm::Error,
    judge: OfSite(llms_full),
};

fn llms_full(site: &Site) -> Known<Verdict> {
    of_text(site.files.llms_full.need()?, 200, &[])
}
