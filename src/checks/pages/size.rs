//! Whether what an agent comes for fits in what its fetch tool keeps.

use super::without_subject;
use crate::checks::verdict::{Verdict, grade, not_applicable, pass, verdict};
use crate::checks::{Check, Harm, Item, OfLists, OfVisit};
use crate::report::State;
use crate::site::{Answer, CrawledPage, Known, Parsed, SiteContext};

/// In characters: what leaves a model room for its task, and what fetch tools keep.
const ROOMY: usize = 50_000;
const KEPT: usize = 100_000;
/// The most sparing fetch tool gives this many characters at a time.
const FIRST_PART: usize = 5000;

pub(crate) const SIZE: Check<OfVisit> = Check {
    id: "page.size",
    title: "The page fits in one fetch",
    rule: "The whole page as Markdown, or else its twin, has at most 50,000 characters. Partial up to 100,000. In a diff that only warns, and so does an edit that takes a partial page past 100,000.",
    why: "Fetch tools keep about 100,000 characters, and don't tell the model what they cut.",
    fix: "Split the page, shorten its menus, or publish a Markdown twin that fits.",
    severity: Harm::Error,
    judge: OfVisit(size),
};

fn size(page: &CrawledPage<'_>) -> Known<Verdict> {
    let own = Fetched::of(page.answer()?);
    let twin = page.twin.as_ref().ok().map(Fetched::of);
    let smaller_twin = twin.filter(|twin| twin.characters < own.characters);
    smaller_twin.unwrap_or(own).verdict()
}

pub(crate) const LLMS_SIZE: Check<OfLists> = Check {
    id: "site.llms-size",
    title: "llms.txt fits in one fetch",
    rule: "llms.txt and each of its nested indexes has at most 50,000 characters. Partial up to 100,000. In a diff that only warns, and so does growth from there past 100,000. Not applicable with no llms.txt.",
    why: "Fetch tools keep about 100,000 characters, so an agent never sees the links after that.",
    fix: "Give each section an llms.txt of its own, and link those from the first.",
    severity: Harm::Error,
    judge: OfLists(llms_size),
};

fn llms_size(site: &SiteContext, parsed: &Parsed) -> Known<Verdict> {
    let llms = match &site.llms {
        Ok(llms) => llms,
        // Other checks tell of its loss.
        Err(absent) if absent.is_absent() => {
            return not_applicable(&absent.message, absent.cites.clone());
        }
        Err(unavailable) => return without_subject(unavailable.clone()),
    };
    let files = Vec::from_iter(llms.files.iter().filter_map(|file| parsed.answer(file)));
    let sizes = files.iter().map(Fetched::of);
    let largest = sizes.max_by_key(|file| file.characters);
    largest.map_or_else(|| Ok(Verdict::citing([])), Fetched::verdict)
}

/// An answer, as a fetch tool gives it to a model.
struct Fetched<'a> {
    answer: &'a Answer,
    characters: usize,
}

impl<'a> Fetched<'a> {
    fn of(answer: &'a Answer) -> Self {
        Self {
            answer,
            characters: answer.fetched_characters(),
        }
    }

    fn verdict(self) -> Known<Verdict> {
        let Self { answer, characters } = self;
        let evidence = format!(
            "{} comes to about {characters} characters in a fetch tool",
            answer.path()
        );
        let over = |limit: usize| Item {
            kind: "size",
            ..Item::new(
                limit.to_string(),
                answer.cite(),
                format!("the limit is {limit}"),
            )
        };
        if characters <= ROOMY {
            pass(evidence, answer.cite())
        } else if characters <= KEPT {
            Ok(Verdict::of_items(
                State::Partial,
                evidence,
                vec![over(ROOMY).minor()],
            ))
        } else {
            Ok(Verdict::of_items(State::Fail, evidence, vec![over(KEPT)]))
        }
    }
}

pub(crate) const CONTENT_START: Check<OfVisit> = Check {
    id: "page.content-start",
    title: "The page's content starts early",
    rule: "In the whole page as Markdown, its reading starts within 5,000 characters or the first tenth. Partial within the first half. A page with a twin passes.",
    why: "An agent that reads only the start of a page gets its menus.",
    fix: "Put the menus after `<main>` in the HTML, fold them to the current section, or publish a Markdown twin.",
    severity: Harm::Warning,
    judge: OfVisit(content_start),
};

fn content_start(page: &CrawledPage<'_>) -> Known<Verdict> {
    let answer = page.answer()?;
    let path = answer.path();
    if let Ok(twin) = &page.twin {
        return pass(
            format!("{path} has a twin, with no menus to read past"),
            twin.cite(),
        );
    }
    let Some(first) = answer.reading().content().next() else {
        return pass(
            format!("{path} has no content to read up to"),
            answer.cite(),
        );
    };
    let cite = answer.cite_span(first.span.clone());
    let before = answer.fetched_characters_before_content();
    let evidence = format!("the content of {path} starts after about {before} characters");
    if before <= FIRST_PART {
        return pass(evidence, cite);
    }
    let percent = 100 * before / answer.fetched_characters();
    let evidence = format!("{evidence}, or {percent}% of the page");
    verdict(grade(percent <= 10, percent <= 50), evidence, cite)
}
