//! Gathering a page's blocks. It goes by elements and roles alone, since classes change with every theme.

use pulldown_cmark::HeadingLevel;

use super::{Block, BlockKind, Reading};
use crate::formats::html::Node;
use crate::formats::{Span, squeeze};
use crate::site::extract::page::Page;

impl Reading {
    pub fn of(page: &Page) -> Self {
        let main = page.dom.all("main").find(|main| !main.is_hidden());
        let main = main.or_else(|| page.main_landmark());
        let mut gatherer = Gatherer {
            is_in_main: main.is_some(),
            ..Gatherer::default()
        };
        if let Some(root) = main.or_else(|| page.dom.all("body").next()) {
            gatherer.read_children(root, BlockKind::Paragraph);
            gatherer.end_run(BlockKind::Paragraph);
        }
        gatherer.reading
    }
}

#[derive(Default)]
struct Gatherer {
    reading: Reading,
    /// Outside a main landmark, a `header` is the site's and not the page's.
    is_in_main: bool,
    /// Whether the block that is being read is hidden.
    is_hidden: bool,
    run: Run,
}

/// The inline content since the last block's edge.
#[derive(Default)]
struct Run {
    text: String,
    span: Option<Span>,
    /// Some of its words are outside links within the page. Else it is a table of contents, or a heading's permalink.
    has_own_words: bool,
    is_in_jump: bool,
    images: Vec<Block>,
}

impl Gatherer {
    fn read_children(&mut self, parent: Node<'_>, kind: BlockKind) {
        for node in parent.children() {
            if let Some(text) = node.own_text() {
                self.add_text(text, node.tag_span());
            } else if node.is_element() && !self.is_left_out(node) {
                self.read_element(node, kind);
            }
        }
    }

    fn add_text(&mut self, text: &str, span: Span) {
        let run = &mut self.run;
        run.text.push_str(text);
        if !text.trim().is_empty() {
            run.span = Some(run.span.as_ref().map_or(span.start, |own| own.start)..span.end);
            run.has_own_words |= !run.is_in_jump;
        }
    }

    fn read_element(&mut self, node: Node<'_>, kind: BlockKind) {
        match node.tag() {
            "br" => self.run.text.push(' '),
            "img" => self.run.images.extend(node.value("alt").map(|alt| Block {
                kind: BlockKind::Image,
                text: squeeze(alt),
                span: node.span(),
                is_hidden: node.is_hidden(),
            })),
            "a" => self.read_link(node, kind),
            _ if is_inline(node) => self.read_children(node, kind),
            _ => {
                self.end_run(kind);
                self.read_block(node, kind);
            }
        }
    }

    fn read_link(&mut self, link: Node<'_>, kind: BlockKind) {
        let is_jump = link.attr("href").is_some_and(|href| href.starts_with('#'));
        if is_jump && !link.text().contains(char::is_alphanumeric) {
            return;
        }
        let start = self.run.text.len();
        self.run.is_in_jump = is_jump;
        self.read_children(link, kind);
        self.run.is_in_jump = false;
        let is_prose = matches!(kind, BlockKind::Paragraph | BlockKind::ListItem);
        if let Some(name) = self
            .run
            .text
            .get(start..)
            .filter(|_| is_prose && !is_jump && link.has("href"))
        {
            self.reading.links.push((squeeze(name), link.span()));
        }
    }

    fn read_block(&mut self, node: Node<'_>, outer: BlockKind) {
        let before = self.reading.blocks.len();
        let was_hidden = std::mem::replace(&mut self.is_hidden, node.is_hidden());
        let kind = match (node.tag(), node.tag().as_bytes()) {
            (_, [b'h', level @ b'1'..=b'6']) => {
                HeadingLevel::try_from(usize::from(level - b'0')).map_or(outer, BlockKind::Heading)
            }
            ("li", _) => BlockKind::ListItem,
            _ => outer,
        };
        if node.tag() == "pre" {
            let code = code_of(node);
            // Some highlighters put the line numbers in a cell of their own.
            let is_gutter = node.is_inside("td")
                && code
                    .chars()
                    .all(|c| c.is_ascii_digit() || c.is_whitespace());
            if !is_gutter {
                self.push(BlockKind::Code, code, node.span());
            }
        } else if node.tag() == "tr" && !is_layout(node) {
            let cells = node.children().filter(|cell| cell.is_element());
            let cells: Vec<String> = cells.map(|cell| self.text_of_cell(cell)).collect();
            if cells.iter().any(|cell| !cell.is_empty()) {
                self.push(BlockKind::TableRow, cells.join(" | "), node.span());
            }
        } else {
            self.read_children(node, kind);
            self.end_run(kind);
        }
        self.is_hidden = was_hidden;
        if self.reading.blocks.len() == before && is_slot(node) {
            self.reading.blocks.push(Block {
                kind: BlockKind::Slot,
                text: String::new(),
                span: node.span(),
                is_hidden: false,
            });
        }
    }

    fn text_of_cell(&self, cell: Node<'_>) -> String {
        let mut inner = Self {
            is_in_main: self.is_in_main,
            ..Self::default()
        };
        inner.read_children(cell, BlockKind::TableRow);
        inner.end_run(BlockKind::TableRow);
        let texts: Vec<&str> = inner.reading.content().map(|block| &*block.text).collect();
        texts.join(" ").replace('|', "\\|")
    }

    fn end_run(&mut self, kind: BlockKind) {
        let run = std::mem::take(&mut self.run);
        self.run.is_in_jump = run.is_in_jump;
        let is_content =
            run.has_own_words || !matches!(kind, BlockKind::Paragraph | BlockKind::ListItem);
        if let Some(span) = run.span.filter(|_| is_content) {
            self.push(kind, squeeze(&run.text), span);
        }
        self.reading.blocks.extend(run.images);
    }

    fn push(&mut self, kind: BlockKind, text: String, span: Span) {
        if !text.trim().is_empty() {
            self.reading.blocks.push(Block {
                kind,
                text,
                span,
                is_hidden: self.is_hidden,
            });
        }
    }

    /// A hidden tab stays in: an agent reads the markup, and has no tabs to click.
    fn is_left_out(&self, node: Node<'_>) -> bool {
        let has_role =
            |roles: &[&str]| node.has("role") && roles.iter().any(|role| node.lists("role", role));
        let is_frame = match node.tag() {
            "nav" | "footer" => true,
            "header" => !self.is_in_main && !node.is_inside("article"),
            // Some themes put their notes and warnings in an `aside`.
            "aside" => !self.is_in_main || is_mostly_links(node),
            _ => has_role(&[
                "navigation",
                "banner",
                "contentinfo",
                "search",
                "menu",
                "dialog",
            ]),
        };
        is_frame
            || is_no_prose(node)
            || node.has("data-front-matter")
            || (node.attr("aria-hidden") == Some("true") && !has_role(&["tabpanel"]))
    }
}

fn is_no_prose(node: Node<'_>) -> bool {
    matches!(
        node.tag(),
        "script"
            | "style"
            | "noscript"
            | "svg"
            | "button"
            | "select"
            | "textarea"
            | "dialog"
            | "iframe"
            | "title"
    ) || (node.tag() == "template" && node.hides())
}

fn is_inline(node: Node<'_>) -> bool {
    node.is_inline()
        || matches!(
            node.tag(),
            "kbd"
                | "samp"
                | "var"
                | "q"
                | "tt"
                | "dfn"
                | "wbr"
                | "label"
                | "input"
                | "picture"
                | "math"
        )
        || node.is_inside("math")
}

fn is_mostly_links(node: Node<'_>) -> bool {
    let linked: usize = node.find("a").map(|link| link.text().len()).sum();
    2 * linked > node.text().len()
}

/// A row that holds whole blocks only lays them out.
fn is_layout(row: Node<'_>) -> bool {
    ["table", "pre", "h1", "h2", "h3"]
        .iter()
        .any(|tag| row.find(tag).next().is_some())
}

/// For an element with no text: whether a script could find it, and it holds nothing but a skeleton.
fn is_slot(node: Node<'_>) -> bool {
    let is_named = || {
        node.attributes()
            .any(|(name, _)| name == "id" || name.starts_with("data-"))
    };
    let is_skeleton = |inner: Node<'_>| {
        matches!(
            inner.tag(),
            "" | "div" | "span" | "script" | "style" | "template"
        )
    };
    (node.tag().contains('-') || (node.tag() == "div" && is_named()))
        && node.descendants().all(is_skeleton)
}

/// The text of a `pre`, whether its lines are parted by newlines or by elements.
fn code_of(pre: Node<'_>) -> String {
    fn add(parent: Node<'_>, code: &mut String) {
        for node in parent.children() {
            if let Some(text) = node.own_text() {
                code.push_str(text);
            } else if node.tag() == "br" {
                code.push('\n');
            } else if !is_no_prose(node) && node.attr("aria-hidden") != Some("true") {
                add(node, code);
                if !node.is_inline() && !code.ends_with('\n') {
                    code.push('\n');
                }
            }
        }
    }
    let mut code = String::new();
    add(pre, &mut code);
    code.trim_start_matches('\n').trim_end().to_owned()
}
