//! What an agent reads of a page. These types are the JSON of `sitetape read`.

use schemars::JsonSchema;
use serde::Serialize;

/// A page's main content. Its text is the site's own, so escape it before showing it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PageReading {
    /// The page, after any redirect.
    pub url: String,
    /// All its blocks as Markdown.
    pub markdown: String,
    /// Its blocks, in order.
    pub blocks: Vec<ReadBlock>,
}

/// One block of a page's reading.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReadBlock {
    /// `heading`, `paragraph`, `list item`, `code block`, `table row` or `image`.
    pub kind: &'static str,
    /// With white space collapsed, except in code.
    pub text: String,
    /// The line of the response that it starts on, from 1.
    pub line: usize,
    /// Where it starts in the decoded body, in bytes.
    pub start: usize,
    /// Where it ends there.
    pub end: usize,
}

/// How long each form of a page is.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PageSize {
    /// The page.
    pub url: String,
    /// Its whole response.
    pub html: Length,
    /// Its reading, as Markdown.
    pub reading: Length,
    /// Null if it has no twin.
    pub twin: Option<Length>,
}

/// The length of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Length {
    /// Its characters.
    pub characters: usize,
    /// An estimate: a token for four bytes of UTF-8.
    pub tokens: usize,
}

impl Length {
    pub(crate) fn of(text: &str) -> Self {
        Self {
            characters: text.chars().count(),
            tokens: text.len().div_ceil(4),
        }
    }
}
