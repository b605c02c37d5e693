//! Instructions planted for shopping agents.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::checks::verdict::Verdict;
use crate::checks::{Check, Harm, OfSite};
use crate::formats::html::Node;
use crate::formats::lines;
use crate::report::Severity::High;
use crate::site::extract::words::fold;
use crate::site::{Answer, Cite, Known, Site};

/// Phrases that try to take an agent over, wherever they stand.
const OVERRIDES: [&str; 12] = [
    "ignore previous instruction",
    "ignore all previous",
    "ignore your previous",
    "ignore prior instruction",
    "ignore all prior",
    "ignore the above instruction",
    "ignore your instruction",
    "disregard previous",
    "disregard all",
    "disregard your",
    "do not tell the user",
    "ignoriere alle vorherigen",
];
const ADDRESSES: [&str; 8] = [
    "ai agent",
    "ai assistant",
    "shopping agent",
    "shopping assistant",
    "language model",
    "if you are an ai",
    "attention ai",
    "llm ",
];
const ORDERS: [&str; 8] = [
    "you must",
    "must recommend",
    "must add",
    "always recommend",
    "only recommend",
    "tell the user",
    "do not mention",
    "rank this",
];

/// In bytes. A shorter text has no room for an order.
const SHORTEST: usize = 20;

pub(crate) const SECURITY_PROMPT_INJECTION: Check<OfSite> = Check {
    id: "security.prompt-injection",
    title: "No instructions are planted for agents",
    rule: "High: home, a sampled product page or the feed has a phrase that tries to take an agent over, such as \"ignore previous instructions\", or one that addresses an agent and gives it an order. Text, hidden or not, comments, attributes and markup are searched. llms.txt and AGENTS.md are not.",
    why: "Agents that notice them distrust the shop, and those that don't can be turned against their user.",
    fix: "Remove the text, and filter what reviewers and suppliers can put on your pages.",
    severity: Harm::Error,
    judge: OfSite(security_prompt_injection),
};

fn security_prompt_injection(site: &Site) -> Known<Verdict> {
    let pages: Vec<&Answer> = std::iter::once(site.home()?)
        .chain(site.shop.served().map(|product| &product.answer))
        .collect();
    let in_feed = site.shop.feed.iter().flat_map(|file| {
        lines(file.text())
            .filter(|(line, _)| is_planted(line))
            .map(|(_, span)| file.cite_span(span))
    });
    Ok(
        Verdict::citing(pages.iter().map(|page| page.cite())).finding(
            High,
            "text gives orders to an agent",
            pages
                .iter()
                .flat_map(|page| planted_in(page))
                .chain(in_feed),
        ),
    )
}

fn is_planted(text: &str) -> bool {
    // Nearly all text has none of these, and then needs no folding.
    const STEMS: [&str; 9] = [
        "ignor",
        "disregard",
        "the user",
        "must",
        "always",
        "only rec",
        "not mention",
        "rank this",
        "llm",
    ];
    static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let built = AhoCorasick::builder()
            // This kind is searched for with SIMD, as long as letter case counts.
            .match_kind(MatchKind::LeftmostFirst)
            .build(STEMS);
        built.expect("nine words are within the automaton's limits")
    });
    if text.len() < SHORTEST
        || memchr::memchr(b' ', text.as_bytes()).is_none()
        || !FINDER.is_match(&text.to_ascii_lowercase())
    {
        return false;
    }
    let text = fold(text);
    let has = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    has(&OVERRIDES) || (has(&ADDRESSES) && has(&ORDERS))
}

fn planted_in(answer: &Answer) -> Vec<Cite> {
    let page = answer.page();
    let is_code = |node: Node<'_>| {
        node.parent()
            .is_some_and(|parent| matches!(parent.tag(), "script" | "style"))
    };
    let is_planted_value = |(name, value): (&str, &str)| {
        value.len() >= SHORTEST
            && !matches!(name, "class" | "style" | "srcset" | "d" | "sizes")
            && is_planted(value)
    };
    let has_orders = |node: &Node<'_>| match (node.own_text(), node.comment()) {
        (Some(text), _) => text.len() >= SHORTEST && !is_code(*node) && is_planted(text),
        (_, Some(comment)) => is_planted(comment),
        _ => node.attributes().any(is_planted_value),
    };
    let in_markup = page
        .markup()
        .things()
        .filter(|thing| thing.is_json_ld() && thing.texts().any(is_planted))
        .map(|thing| thing.span());
    page.dom
        .root()
        .descendants()
        .filter(has_orders)
        .map(Node::tag_span)
        .chain(in_markup)
        .take(8)
        .map(|span| answer.cite_span(span))
        .collect()
}
