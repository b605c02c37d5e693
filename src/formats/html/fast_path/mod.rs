//! Builds plain, well-nested markup straight into the tree, and stops before anything else.
//!
//! Most of a page needs none of the standard's repairs. An element that opens and closes there leaves the
//! tree builder as it was, so the builder need never hear of it.

mod context;
mod scanner;
#[cfg(test)]
pub(crate) mod tests;

use std::borrow::Cow;

use super::category::{Category, name_in_svg};
use super::interner::NameId;
use super::strings::PageString;
use super::tree::{Attribute, MAX_ATTRIBUTES, NodeContent, Tree};
use crate::formats::Span;
pub(super) use context::Context;
use scanner::{MarkupStart, Scanner, TagPart};

pub(super) struct FastPath<'a> {
    source: &'a str,
    has_carriage_return: bool,
    /// For each name's number.
    categories: Vec<Option<Category>>,
    /// The elements that were opened here and are still open, outermost first.
    open: Vec<OpenElement<'a>>,
    /// Those of the tag that is being read.
    attributes: Vec<Attribute>,
    /// The tag or comment that was built last.
    last_markup: Option<Span>,
}

struct OpenElement<'a> {
    name: &'a [u8],
    inside: Context,
}

/// Markup that was read whole, and may be built.
enum PlainMarkup<'a> {
    Open(StartTag<'a>),
    /// An element that has no end tag.
    Empty(StartTag<'a>),
    /// A script or a style, with the place of its text.
    RawText(StartTag<'a>, Span),
    Close,
    /// The place of its text.
    Comment(Span),
}

struct StartTag<'a> {
    name: &'a [u8],
    id: NameId,
    category: Category,
    span: Span,
}

impl<'a> FastPath<'a> {
    /// The source has no NUL.
    pub fn new(source: &'a str) -> Self {
        Self {
            source,
            has_carriage_return: memchr::memchr(b'\r', source.as_bytes()).is_some(),
            categories: Vec::new(),
            open: Vec::new(),
            attributes: Vec::new(),
            last_markup: None,
        }
    }

    /// Builds from `start` on, and returns how far it got. The builder must then be told of `take_open`.
    pub fn build(
        &mut self,
        tree: &mut Tree,
        outer: Context,
        start: usize,
        links_left: &mut usize,
    ) -> usize {
        let mut position = start;
        while *links_left > 0 && !tree.is_cut {
            let context = self.open.last().map_or(outer, |element| element.inside);
            match self.build_next(tree, context, position, links_left) {
                Some(end) => position = end,
                None => break,
            }
        }
        position
    }

    /// The elements that were left open, outermost first.
    pub fn take_open(&mut self) -> impl Iterator<Item = u32> {
        self.open.drain(..).map(|element| element.inside.parent)
    }

    /// The place of the last tag or comment, if any was built.
    pub fn take_last_markup(&mut self) -> Option<Span> {
        self.last_markup.take()
    }

    /// Builds a text and the markup after it, or neither, since that markup decides where the text ends.
    #[inline]
    fn build_next(
        &mut self,
        tree: &mut Tree,
        context: Context,
        start: usize,
        links_left: &mut usize,
    ) -> Option<usize> {
        let mut scanner = Scanner::new(self.source, start);
        let words = match scanner.skip_indentation() {
            true => None,
            false if context.admits_words() => Some(scanner.text()?),
            false => return None,
        };
        let markup_start = scanner.position();
        let markup = self.read_markup(tree, &context, &mut scanner)?;

        let parent = context.parent;
        self.last_markup = Some(match &markup {
            PlainMarkup::RawText(_, text) => text.end..scanner.position(),
            _ => markup_start..scanner.position(),
        });
        if markup_start > start {
            let text = words.map_or(NodeContent::Space, |words| {
                self.text(tree, start..markup_start, words.has_ampersand)
            });
            tree.append_new(parent, text, start..markup_start);
        }
        match markup {
            PlainMarkup::Open(tag) => {
                let element = self.add_element(tree, &context, &tag);
                let inside = context.inside(element, tag.category);
                self.open.push(OpenElement {
                    name: tag.name,
                    inside,
                });
                *links_left -= usize::from(tag.category == Category::Link);
            }
            PlainMarkup::Empty(tag) => drop(self.add_element(tree, &context, &tag)),
            PlainMarkup::RawText(tag, text) => {
                let element = self.add_element(tree, &context, &tag);
                if !text.is_empty() && !tree.is_cut {
                    let content = match &self.source[text.clone()] {
                        " " => NodeContent::Space,
                        _ => NodeContent::Text(self.string(tree, text.clone(), None)),
                    };
                    tree.append_new(element, content, text);
                }
            }
            PlainMarkup::Close => drop(self.open.pop()),
            PlainMarkup::Comment(text) => {
                let comment = NodeContent::Comment(self.string(tree, text, None));
                tree.append_new(parent, comment, markup_start..scanner.position());
            }
        }
        Some(scanner.position())
    }

    #[inline]
    fn read_markup(
        &mut self,
        tree: &mut Tree,
        context: &Context,
        scanner: &mut Scanner<'a>,
    ) -> Option<PlainMarkup<'a>> {
        let start = scanner.position();
        match scanner.markup()? {
            MarkupStart::StartTag(name) => {
                let id = tree.names.intern(name);
                let category = Some(self.category(tree, id)).filter(|it| context.admits(*it))?;
                let is_self_closing = self.read_attributes(tree, scanner, category)?;
                let names_a_form = |own: &Attribute| tree.names.name(own.name) == "form";
                if category.is_control() && self.attributes.iter().any(names_a_form) {
                    return None;
                }
                let span = start..scanner.position();
                let tag = StartTag {
                    name,
                    id,
                    category,
                    span,
                };
                match category {
                    Category::RawText => Some(PlainMarkup::RawText(tag, scanner.raw_text(name)?)),
                    Category::Void | Category::VoidControl | Category::Metadata => {
                        Some(PlainMarkup::Empty(tag))
                    }
                    // The slash means nothing on an HTML element.
                    _ if is_self_closing && category.is_svg() => Some(PlainMarkup::Empty(tag)),
                    _ => Some(PlainMarkup::Open(tag)),
                }
            }
            MarkupStart::EndTag(name) => {
                (self.open.last()?.name == name).then_some(PlainMarkup::Close)
            }
            MarkupStart::Comment(text) => Some(PlainMarkup::Comment(text)),
        }
    }

    #[inline]
    fn category(&mut self, tree: &Tree, name: NameId) -> Category {
        if self.categories.len() <= name.index() {
            self.categories.resize(name.index() + 1, None);
        }
        *self.categories[name.index()].get_or_insert_with(|| Category::of(tree.names.name(name)))
    }

    /// Reads the rest of a start tag, and tells whether it ends in a slash.
    #[inline]
    fn read_attributes(
        &mut self,
        tree: &mut Tree,
        scanner: &mut Scanner<'a>,
        element: Category,
    ) -> Option<bool> {
        self.attributes.clear();
        loop {
            let (name, value) = match scanner.tag_part()? {
                TagPart::Attribute { name, value } => (name, value),
                TagPart::End { is_self_closing } => return Some(is_self_closing),
            };
            let name = if element.is_svg() {
                name_in_svg(&name)?
            } else {
                &name
            };
            let name = tree.names.intern(name);
            let is_repeated = self.attributes.iter().any(|earlier| earlier.name == name);
            if is_repeated || self.attributes.len() == MAX_ATTRIBUTES {
                return None;
            }
            let references = value.has_ampersand.then_some(htmlize::Context::Attribute);
            let value = self.string(tree, value.span, references);
            self.attributes.push(Attribute { name, value });
        }
    }

    #[inline]
    fn add_element(&self, tree: &mut Tree, context: &Context, tag: &StartTag<'a>) -> u32 {
        let element = NodeContent::Element {
            name: tag.id,
            is_svg: tag.category.is_svg(),
            attributes: tree.add_attributes(&self.attributes),
        };
        let index = tree.append_new(context.parent, element, tag.span.clone());
        if let Some(form) = context.form
            && tag.category.is_control()
        {
            tree.node(index).form = form;
        }
        index
    }

    #[inline]
    fn text(&self, tree: &mut Tree, span: Span, has_ampersand: bool) -> NodeContent {
        let references = has_ampersand.then_some(htmlize::Context::General);
        let text = self.string(tree, span, references);
        if has_ampersand && tree.strings.get(text).trim_ascii().is_empty() {
            return NodeContent::Space;
        }
        NodeContent::Text(text)
    }

    /// With line feeds for its line ends, and with its character references decoded if it may have some.
    #[inline]
    fn string(
        &self,
        tree: &mut Tree,
        span: Span,
        references: Option<htmlize::Context>,
    ) -> PageString {
        if references.is_none() && !self.has_carriage_return {
            return PageString::in_source(&span);
        }
        self.decode(tree, span, references)
    }

    #[inline(never)]
    fn decode(
        &self,
        tree: &mut Tree,
        span: Span,
        references: Option<htmlize::Context>,
    ) -> PageString {
        let mut text = Cow::from(&self.source[span.clone()]);
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        if let Some(context) = references {
            text = htmlize::unescape_in(text, context);
        }
        match text {
            Cow::Borrowed(_) => PageString::in_source(&span),
            Cow::Owned(text) => tree.strings.keep(text.into()),
        }
    }
}
