//! Whether a page's Markdown twin says what the page says.

use std::collections::HashSet;

use super::without_subject;
use crate::checks::{Check, Harm, Item, OfVisit, Verdict};
use crate::formats::markdown_page::{self, Flaw};
use crate::formats::shorten;
use crate::report::State;
use crate::site::reading::{Block, BlockGap, BlockKind, Gap, describe, squash, without_numbers};
use crate::site::{Answer, CrawledPage, Known};

/// A twin that lacks these shares of its page's text, in percent, is partial, fails, and is ever worse.
const SHARES: [usize; 4] = [5, 20, 50, 90];
/// Less than this many bytes of text are a theme's furniture, such as "Edit this page", whatever their share.
const FURNITURE: usize = 100;
/// This many bytes tell one block from another.
const SHORT_BLOCK: usize = 24;
/// Each flaw and each link is sought in all of a text, so only the first ones are.
const MAX_SOUGHT: usize = 100;

pub(crate) const MARKDOWN: Check<OfVisit> = Check {
    id: "page.markdown",
    title: "The page has a faithful Markdown twin",
    rule: "A declared alternate, the page's path with .md or index.md, or a request for Markdown gives a text with the page's blocks. It fails if it lacks a code block, a table row or a fifth of the text, or gives another number. Partial if it lacks a twentieth, holds raw components or leaves a fence open. In a diff, a reworded phrase or a missing link warns. Paths are tried only if home or llms.txt shows a twin at one, and the request only if home answers it. Not applicable where neither home, llms.txt nor the page shows a twin.",
    why: "Agents prefer the twin, since it costs a fraction of the tokens, and never see what it leaves out.",
    fix: "Publish each page as Markdown too, from the same rendered content as its HTML.",
    severity: Harm::ErrorIfHad,
    judge: OfVisit(markdown),
};

fn markdown(page: &CrawledPage<'_>) -> Known<Verdict> {
    let answer = page.answer()?;
    match &page.twin {
        Ok(twin) => Ok(compare(answer, twin)),
        Err(absent) if absent.is_absent() => Err(absent.clone()),
        Err(unavailable) => without_subject(unavailable.clone()),
    }
}

fn compare(page: &Answer, twin: &Answer) -> Verdict {
    let gaps = page.gaps_in_twin(twin);
    let mut failures = Vec::new();
    let mut trifles = Vec::new();
    for BlockGap { block, text, gap } in &*gaps {
        let noun = block.kind.noun();
        let quote = shorten(&block.text, 60);
        let (kind, message) = match gap {
            Gap::OtherNumber => (
                "number",
                format!("the twin gives another number in the {noun} {quote:?}"),
            ),
            Gap::Reworded => ("wording", format!("the twin rewords the {noun} {quote:?}")),
            Gap::Missing => (noun, format!("the twin lacks the {noun} {quote:?}")),
        };
        // Its start names a block through most of an author's edits.
        let name = format!(
            "{kind} {}",
            without_numbers(&text[..text.floor_char_boundary(SHORT_BLOCK)])
        );
        let item = Item {
            kind,
            ..Item::new(name, page.cite_span(block.span.clone()), message).shown_by(twin.cite())
        };
        let is_fact = matches!(block.kind, BlockKind::Code | BlockKind::TableRow)
            || block.prices().next().is_some();
        if *gap == Gap::OtherNumber || (*gap == Gap::Missing && is_fact) {
            failures.push(item);
        } else {
            trifles.push(item.minor());
        }
    }

    let missing: Vec<_> = gaps.iter().filter(|own| own.gap == Gap::Missing).collect();
    let lacking: usize = missing.iter().map(|own| own.text.len()).sum();
    let share = if lacking == 0 {
        0
    } else {
        100 * lacking / page.reading().squashed().len()
    };
    let is_whole_page = share >= SHARES[2];
    let mut flaws = flaws(page, twin);
    for limit in SHARES
        .into_iter()
        .filter(|limit| share >= *limit && (lacking >= FURNITURE || is_whole_page))
    {
        let message = format!("the twin lacks {share}% of the page's text");
        let item = Item {
            // An author's edit can widen a gap that was there, but it doesn't take half of the page.
            kind: if limit < SHARES[2] { "text" } else { "" },
            ..Item::new(format!("text {limit}"), twin.cite(), message)
        };
        if limit == SHARES[0] {
            flaws.push(item.minor())
        } else {
            failures.push(item)
        }
    }

    let state = match (&failures[..], &flaws[..]) {
        ([], []) => State::Pass,
        ([], _) => State::Partial,
        _ => State::Fail,
    };
    let evidence = match failures.first().or(flaws.first()) {
        None => format!("{} holds the text of {}", twin.path(), page.path()),
        Some(_) if state == State::Fail && !missing.is_empty() => {
            let blocks: Vec<&Block> = missing.iter().map(|own| &own.block).collect();
            format!(
                "{} lacks {share}% of {}: {}",
                twin.path(),
                page.path(),
                describe(&blocks)
            )
        }
        Some(first) => format!("for {}, {}", page.path(), first.why.message),
    };
    if missing.is_empty() {
        trifles.extend(missing_links(page, twin));
    }
    let mut verdict = Verdict::of_items(state, evidence, [failures, flaws, trifles].concat());
    verdict.cites.insert(0, twin.cite());
    verdict
}

fn flaws(page: &Answer, twin: &Answer) -> Vec<Item> {
    let is_on_page = |text: &str| {
        page.reading()
            .content()
            .any(|block| block.text.contains(text))
    };
    let mut items: Vec<Item> = Vec::new();
    for (flaw, span) in markdown_page::flaws(twin.text())
        .into_iter()
        .take(MAX_SOUGHT)
    {
        let (name, message) = match flaw {
            Flaw::UnclosedFence => ("fence", "the twin never closes a code fence".to_owned()),
            Flaw::Component(start) if is_on_page(&start) => continue,
            Flaw::Component(start) => (
                "components",
                format!("the twin holds raw components, such as {start:?}"),
            ),
        };
        if items.iter().all(|item| &*item.name != name) {
            items.push(Item::new(name, twin.cite_span(span), message));
        }
    }
    items
}

fn missing_links(page: &Answer, twin: &Answer) -> Vec<Item> {
    let linked: HashSet<String> = twin
        .reading()
        .links
        .iter()
        .map(|(name, _)| squash(name))
        .collect();
    let is_missing = |name: &str| {
        !name.is_empty() && !linked.contains(&squash(name)) && twin.text().contains(name)
    };
    let links = page.reading().links.iter().take(MAX_SOUGHT);
    let item = |(name, span): &(String, _)| {
        let item = Item::new(
            format!("link {name}"),
            page.cite_span(Clone::clone(span)),
            format!("the twin doesn't link {name:?}"),
        );
        item.shown_by(twin.cite()).minor()
    };
    links
        .filter(|(name, _)| is_missing(name))
        .map(item)
        .collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use proptest::prelude::*;

    use super::*;
    use crate::cassette::{Agent, Exchange, ExchangeResult, Key, Response};
    use crate::site::Parsed;
    use crate::testkit::fixture::seeded;

    fn answer(content_type: &str, body: String) -> Answer {
        let key = Key::get(Agent::Browser, "https://tea.example/a".parse().unwrap());
        let response = Response::new(
            200,
            [("content-type", content_type)].into_iter().collect(),
            body,
        );
        let exchange = Arc::new(Exchange::new(key, ExchangeResult::Response(response)));
        Parsed::default().answer(&exchange).unwrap()
    }

    /// A block as HTML, and as Markdown.
    fn forms((kind, words): &(u8, Vec<String>)) -> [String; 2] {
        let text = words.join(" ");
        match kind {
            0 => [format!("<h2>{text}</h2>"), format!("## {text}")],
            1 => [format!("<p>{text}</p>"), text],
            2 => [format!("<ul><li>{text}</ul>"), format!("- {text}")],
            3 => [format!("<pre>{text}</pre>"), format!("```\n{text}\n```")],
            _ => [
                format!("<table><tr><td>{}</table>", words.join("<td>")),
                format!("| {} |\n|{}", words.join(" | "), "---|".repeat(words.len())),
            ],
        }
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn any_block_taken_out_of_a_twin_is_found(
            blocks in prop::collection::vec((0..5u8, prop::collection::vec("[a-z]{6,9}", 1..8)), 2..10),
            taken: prop::sample::Index,
        ) {
            let (html, mut markdown): (String, Vec<String>) = blocks.iter().map(|block| forms(block).into()).unzip();
            let page = answer("text/html", format!("<main>{html}</main>"));
            let whole = compare(&page, &answer("text/markdown", markdown.join("\n\n")));
            prop_assert!(whole.state == State::Pass && whole.items.is_empty(), "{}", whole.evidence);

            let taken = taken.index(blocks.len());
            markdown.remove(taken);
            let lacking = compare(&page, &answer("text/markdown", markdown.join("\n\n")));
            prop_assert!(lacking.items.iter().any(|item| item.why.message.contains(&blocks[taken].1[0])));
        }
    }
}
