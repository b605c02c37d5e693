//! A page's reading: its main content as blocks, each with its place in the response.
//!
//! HTML and Markdown give the same kinds of blocks, so a page compares with its earlier self and with its twin.

mod gaps;
mod gather;
mod search;

#[cfg(test)]
mod tests;

use std::fmt::Write;
use std::sync::LazyLock;

use pulldown_cmark::HeadingLevel;
use regex::Regex;

pub(crate) use self::gaps::{BlockGap, Gap, without_numbers};
pub(crate) use self::search::{Haystack, hash_of, squash};

use crate::formats::Span;
use crate::formats::prose::count;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum BlockKind {
    /// Unlike a number, this level leaves the kind at one byte. A large site keeps millions of them.
    Heading(HeadingLevel),
    Paragraph,
    ListItem,
    Code,
    /// Its cells are joined by ` | `.
    TableRow,
    /// An image's alternative text.
    Image,
    /// An empty element that a script may fill. It has no text, and is no part of the content.
    Slot,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Block {
    pub kind: BlockKind,
    /// With white space collapsed, except in code.
    pub text: String,
    pub span: Span,
    /// A browser shows it only after a click, as in a tab that is not the first.
    pub is_hidden: bool,
}

#[derive(Default)]
pub(crate) struct Reading {
    /// In the order of the page, with its slots.
    pub blocks: Vec<Block>,
    /// The name and the place of each link in its prose that leaves the page.
    pub links: Vec<(String, Span)>,
}

impl BlockKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Heading(_) => "heading",
            Self::Paragraph => "paragraph",
            Self::ListItem => "list item",
            Self::Code => "code block",
            Self::TableRow => "table row",
            Self::Image => "image",
            Self::Slot => "empty element",
        }
    }
}

impl Block {
    /// Whether it stands where a script will draw, or failed to.
    pub fn is_placeholder(&self) -> bool {
        let is_waiting =
            self.text.len() < 30 && (self.text.ends_with('…') || self.text.ends_with("..."));
        let first_word = self.text.split(' ').next().filter(|_| self.text.len() < 20);
        let is_no_value = matches!(first_word, Some("undefined" | "null" | "NaN" | "[object"));
        match self.kind {
            BlockKind::Slot => true,
            BlockKind::Paragraph | BlockKind::ListItem => is_waiting || is_no_value,
            _ => false,
        }
    }

    /// Whether it is what a sample prints when it fails as the site is built.
    pub fn is_stack_trace(&self) -> bool {
        let frames = self
            .text
            .lines()
            .filter(|line| line.starts_with([' ', '\t']) && line.trim_start().starts_with("at "));
        self.kind == BlockKind::Code
            && (self.text.starts_with("Traceback (most recent call last)") || frames.count() > 1)
    }

    /// The amounts in it that stand beside a currency's sign.
    pub fn prices(&self) -> impl Iterator<Item = &str> {
        static SIGN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("[$€£¥₹]").expect("the pattern is valid"));
        static PRICE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"[$€£¥₹] ?[0-9]+(?:[.,][0-9]+)*|[0-9]+(?:[.,][0-9]+)* ?[€£¥₹]")
                .expect("the pattern is valid")
        });
        // In code, `$1` is a variable. Digits are far more common than signs, so those are sought first.
        let prose = if self.kind == BlockKind::Code || !SIGN.is_match(&self.text) {
            ""
        } else {
            &self.text
        };
        PRICE.find_iter(prose).map(|found| found.as_str())
    }
}

/// Some blocks in a few words, such as `3 table rows and 1 paragraph, with $49 and $490`.
pub(crate) fn describe(blocks: &[&Block]) -> String {
    const PRICES_NAMED: usize = 4;
    let mut counts: Vec<(&str, usize)> = Vec::new();
    let mut prices: Vec<String> = Vec::new();
    for block in blocks {
        match counts
            .iter_mut()
            .find(|(noun, _)| *noun == block.kind.noun())
        {
            Some((_, number)) => *number += 1,
            None => counts.push((block.kind.noun(), 1)),
        }
        prices.extend(block.prices().map(str::to_owned));
    }
    prices.dedup();
    prices.truncate(PRICES_NAMED);
    let kinds = with_and(
        counts
            .into_iter()
            .map(|(noun, number)| count(number, noun))
            .collect(),
    );
    if prices.is_empty() {
        kinds
    } else {
        format!("{kinds}, with {}", with_and(prices))
    }
}

fn with_and(mut words: Vec<String>) -> String {
    let last = words.pop().unwrap_or_default();
    if words.is_empty() {
        last
    } else {
        format!("{} and {last}", words.join(", "))
    }
}

impl Reading {
    /// Its blocks without the slots.
    pub fn content(&self) -> impl Iterator<Item = &Block> {
        self.blocks
            .iter()
            .filter(|block| block.kind != BlockKind::Slot)
    }

    /// All of its text, as `squash` gives it.
    pub fn squashed(&self) -> String {
        self.content().map(|block| squash(&block.text)).collect()
    }

    pub fn to_markdown(&self) -> String {
        let mut markdown = String::new();
        let mut previous = None;
        for Block { kind, text, .. } in self.content() {
            let goes_on = previous == Some(*kind)
                && matches!(kind, BlockKind::ListItem | BlockKind::TableRow);
            if previous.is_some() && !goes_on {
                markdown.push('\n');
            }
            let _ = match kind {
                BlockKind::Heading(level) => writeln!(
                    markdown,
                    "{} {}",
                    "#".repeat(*level as usize),
                    escaped(text)
                ),
                BlockKind::ListItem => writeln!(markdown, "- {}", escaped(text)),
                BlockKind::Image => writeln!(markdown, "![{}]()", escaped(text)),
                BlockKind::Code => {
                    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
                    let fence = "`".repeat(longest_run.max(2) + 1);
                    writeln!(markdown, "{fence}\n{text}\n{fence}")
                }
                BlockKind::TableRow if goes_on => writeln!(markdown, "| {} |", escaped(text)),
                BlockKind::TableRow => {
                    let rule = "---|".repeat(text.split(" | ").count());
                    writeln!(markdown, "| {} |\n|{rule}", escaped(text))
                }
                BlockKind::Paragraph | BlockKind::Slot => writeln!(markdown, "{}", escaped(text)),
            };
            previous = Some(*kind);
        }
        markdown
    }
}

/// The site's text stays text: it can't open a tag, a link or a block of its own.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    if text.starts_with(['#', '>', '-', '+', '~', '=']) {
        escaped.push('\\');
    }
    for character in text.chars() {
        if matches!(character, '\\' | '<' | '[' | '`' | '*') {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
