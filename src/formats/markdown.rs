//! The outline of llms.txt and its kin.

use pulldown_cmark::{CowStr, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};

use super::Span;

/// The parser's tree can be fifty times its text, and an outline needs only the start.
const MAX_TEXT: usize = 2 << 20;

#[derive(Debug, Default)]
pub(crate) struct Outline {
    /// The text of the first H1.
    pub title: Option<String>,
    pub has_quote: bool,
    pub h2_count: usize,
    pub links: Vec<(String, Span)>,
    /// The URLs that stand in its prose without being links.
    pub bare_urls: Vec<String>,
    /// What a `Base URL:` line says that relative links resolve against.
    pub base: Option<String>,
}

impl Outline {
    pub fn parse(text: &str) -> Self {
        let text = &text[..text.floor_char_boundary(MAX_TEXT)];
        // The parser knows no lone CR. Swapping it for LF keeps every offset.
        let text = if text.contains('\n') {
            text.to_owned()
        } else {
            text.replace('\r', "\n")
        };
        let mut outline = Self::default();
        let mut in_title = false;
        for (event, span) in Parser::new_ext(&text, Options::empty()).into_offset_iter() {
            match event {
                Event::Start(Tag::Heading {
                    level: HeadingLevel::H1,
                    ..
                }) if outline.title.is_none() => {
                    (in_title, outline.title) = (true, Some(String::new()))
                }
                Event::Start(Tag::Heading {
                    level: HeadingLevel::H2,
                    ..
                }) => outline.h2_count += 1,
                Event::End(TagEnd::Heading(_)) => in_title = false,
                Event::Text(words) | Event::Code(words) if in_title => {
                    outline.title.get_or_insert_default().push_str(&words)
                }
                Event::Start(Tag::BlockQuote(_)) => outline.has_quote = true,
                Event::Start(Tag::Link { dest_url, .. }) => {
                    outline.links.push((dest_url.into_string(), span))
                }
                _ => {}
            }
        }
        let mut end_of_skipped = 0;
        for (event, span) in Parser::new_ext(&text, Options::empty()).into_offset_iter() {
            match event {
                Event::Start(Tag::Link { .. } | Tag::CodeBlock(_)) => end_of_skipped = span.end,
                // The parser parts a text at an underscore, so the URL is read from the source.
                Event::Text(_) if span.start >= end_of_skipped => {
                    let starts = text[span.clone()]
                        .match_indices("http")
                        .map(|(at, _)| &text[span.start + at..]);
                    outline.bare_urls.extend(starts.filter_map(bare_url));
                }
                _ => {}
            }
        }
        let base = text
            .lines()
            .take_while(|line| !line.starts_with("## "))
            .find_map(|line| line.strip_prefix("Base URL:"));
        outline.base = base.map(|base| {
            format!(
                "{}/",
                base.trim().trim_matches(['<', '>']).trim_end_matches('/')
            )
        });
        outline
    }
}

/// The target and the place of each link.
pub(crate) fn links(text: &str) -> impl Iterator<Item = (CowStr<'_>, Span)> {
    let text = &text[..text.floor_char_boundary(MAX_TEXT)];
    let events = Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS);
    events
        .into_offset_iter()
        .filter_map(|(event, span)| match event {
            Event::Start(Tag::Link {
                link_type,
                dest_url,
                ..
            }) if link_type != LinkType::Email => Some((dest_url, span)),
            _ => None,
        })
}

/// The URL that a text starts with, unless it is a pattern such as `https://tea.example/{slug}`.
fn bare_url(text: &str) -> Option<String> {
    let word = text
        .split(|c: char| c.is_whitespace() || "\"'`)]|".contains(c))
        .next()?;
    let url = word.trim_end_matches(['.', ',', ';', ':', '!', '?', '*']);
    (url.contains("://") && !url.contains(['{', '<', '[', '*']) && !url.contains("/:"))
        .then(|| url.to_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_line_ending_reads_the_same_and_code_is_not_structure() {
        for ending in ["\n", "\r\n", "\r"] {
            let outline = super::Outline::parse(
                &[
                    "# Tea",
                    "> Leaves",
                    "",
                    "Base URL: https://a/docs",
                    "## A",
                    "- [x](x.md)",
                    "```",
                    "## B",
                    "```",
                ]
                .join(ending),
            );
            assert_eq!(
                (
                    outline.title.as_deref(),
                    outline.has_quote,
                    outline.h2_count,
                    outline.links.len()
                ),
                (Some("Tea"), true, 1, 1)
            );
            assert_eq!(outline.base.as_deref(), Some("https://a/docs/"));
        }
    }
}
