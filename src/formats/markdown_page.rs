//! Markdown as the HTML page that it stands for, so that all that is read from pages is read from it too.

use std::fmt::Write;
use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::{Span, media_type};

/// The parser's tree can be fifty times its text.
const MAX_TEXT: usize = 2 << 20;

/// Whether a body is Markdown: by its media type, or as plain text that opens with a heading or front matter.
pub(crate) fn is_markdown(text: &str, content_type: &str) -> bool {
    match media_type::essence(content_type).as_str() {
        "text/markdown" | "text/x-markdown" => true,
        "text/plain" => ["# ", "## ", "### ", "---"]
            .iter()
            .any(|start| text.trim_start().starts_with(start)),
        _ => false,
    }
}

/// What is wrong with some Markdown as a text for agents.
pub(crate) enum Flaw {
    /// A code fence is never closed, so all that follows it reads as code.
    UnclosedFence,
    /// A component or a shortcode was copied from the page's source, and not rendered. It has the name's start.
    Component(String),
}

pub(crate) fn flaws(markdown: &str) -> Vec<(Flaw, Span)> {
    static COMPONENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"<[A-Z][a-z]\w*|\{\{[<%] */?\w+|\{% *\w+|(?m)^import .+ from ['"]"#)
            .expect("the pattern is valid")
    });
    let markdown = &markdown[..markdown.floor_char_boundary(MAX_TEXT)];
    let mut flaws = Vec::new();
    let mut prose_start = 0;
    let mut search_prose = |flaws: &mut Vec<_>, code: Span| {
        for found in COMPONENT.find_iter(markdown.get(prose_start..code.start).unwrap_or_default())
        {
            let span = prose_start + found.start()..prose_start + found.end();
            if !markdown[..span.start].ends_with('\\') {
                flaws.push((Flaw::Component(found.as_str().to_owned()), span));
            }
        }
        prose_start = code.end;
    };
    for (event, span) in
        Parser::new_ext(markdown, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter()
    {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) = event {
            let block = markdown[span.clone()].trim();
            let is_closed =
                block.contains('\n') && (block.ends_with("```") || block.ends_with("~~~"));
            if !is_closed && markdown[span.end..].trim().is_empty() {
                flaws.push((Flaw::UnclosedFence, span.clone()));
            }
        }
        if matches!(
            event,
            Event::Code(_) | Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_))
        ) {
            search_prose(&mut flaws, span);
        }
    }
    search_prose(&mut flaws, markdown.len()..markdown.len());
    flaws
}

#[derive(Default)]
pub(crate) struct MarkdownPage {
    pub html: String,
    /// Where each piece of the HTML starts, and the Markdown that it was made from.
    pieces: Vec<(usize, Span)>,
}

impl MarkdownPage {
    pub fn render(markdown: &str) -> Self {
        let markdown = &markdown[..markdown.floor_char_boundary(MAX_TEXT)];
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
        let mut page = Self::default();
        let mut is_in_image = false;
        let mut open: Vec<&str> = Vec::new();
        for (event, span) in Parser::new_ext(markdown, options).into_offset_iter() {
            page.pieces.push((page.html.len(), span.clone()));
            match event {
                // An image's text goes into its tag, where no other element can stand.
                Event::Start(Tag::Image { .. }) if !is_in_image => {
                    is_in_image = true;
                    page.html.push_str("<img alt=\"");
                }
                Event::End(TagEnd::Image) if is_in_image => {
                    is_in_image = false;
                    page.html.push_str("\">");
                }
                Event::Text(text) | Event::Code(text) if is_in_image => {
                    page.html.push_str(&htmlize_text(&text))
                }
                _ if is_in_image => {}
                Event::Start(tag) => {
                    let (name, attributes) = element_for(&tag, &markdown[span]);
                    let _ = write!(page.html, "<{name}{attributes}>");
                    open.push(name);
                }
                Event::End(_) => {
                    let _ = write!(page.html, "</{}>", open.pop().unwrap_or("span"));
                }
                Event::Text(text) if open.last() == Some(&"script") => {
                    page.html.push_str(&text.replace("</", "<\\/"))
                }
                Event::Text(text) if open.last() == Some(&"section") => {
                    page.push_front_matter(&text)
                }
                Event::Text(text) | Event::Code(text) => page.html.push_str(&htmlize_text(&text)),
                Event::Html(html) | Event::InlineHtml(html) => page.html.push_str(&html),
                _ => page.html.push_str("<br>"),
            }
        }
        page
    }

    /// Each `name: value` line becomes a paragraph with that name as its class, as a template would write it.
    fn push_front_matter(&mut self, yaml: &str) {
        for (name, value) in yaml.lines().filter_map(|line| line.split_once(':')) {
            let name = htmlize_text(name.trim());
            let value = htmlize_text(value.trim().trim_matches(['"', '\'']));
            let _ = match name.as_str() {
                "title" => write!(self.html, "<title>{value}</title>"),
                _ => write!(self.html, "<p class=\"{name}\">{value}</p>"),
            };
        }
    }

    /// The place in the Markdown that a place in the HTML was made from.
    pub fn source_of(&self, html: Span) -> Span {
        let piece_at = |offset: usize| {
            let after = self.pieces.partition_point(|(start, _)| *start <= offset);
            self.pieces
                .get(after.saturating_sub(1))
                .map(|(_, source)| source.clone())
                .unwrap_or_default()
        };
        let first = piece_at(html.start);
        let last = piece_at(html.end.saturating_sub(1));
        first.start..first.end.max(last.end)
    }
}

/// The name and the attributes of the element that stands for a construct.
fn element_for(tag: &Tag<'_>, source: &str) -> (&'static str, String) {
    let name = match tag {
        Tag::Link { dest_url, .. } => {
            return ("a", format!(" href=\"{}\"", htmlize_text(dest_url)));
        }
        // Converters keep a page's JSON-LD as a fenced block.
        Tag::CodeBlock(_) if source.contains("\"@context\"") => {
            return ("script", " type=\"application/ld+json\"".to_owned());
        }
        Tag::CodeBlock(_) => "pre",
        Tag::Heading { level, .. } => ["h1", "h2", "h3", "h4", "h5", "h6"][*level as usize - 1],
        Tag::Paragraph => "p",
        Tag::MetadataBlock(_) => return ("section", " data-front-matter".to_owned()),
        Tag::List(_) => "ul",
        Tag::Item => "li",
        Tag::Table(_) => "table",
        Tag::TableHead | Tag::TableRow => "tr",
        Tag::TableCell => "td",
        Tag::BlockQuote(_) => "blockquote",
        Tag::Strikethrough => "del",
        _ => "span",
    };
    (name, String::new())
}

/// Text that is safe in an element and in a quoted attribute.
fn htmlize_text(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('"', "&quot;")
}
