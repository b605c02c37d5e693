//! What is open around a place in the page, and which start tags only open an element there.

use std::cell::Cell;

use html5ever::interface::{Tracer, TreeSink};
use html5ever::tokenizer::TokenSink;
use html5ever::tree_builder::TreeBuilder;

use crate::formats::html::category::Category;
use crate::formats::html::sink::{Handle, Sink};

/// With more, the standard may forget the first of three that are alike.
const MAX_FORMATTING_DEPTH: u8 = 3;

#[derive(Clone, Copy)]
pub(in crate::formats::html) struct Context {
    /// The innermost open element.
    pub parent: u32,
    category: Category,
    is_in_paragraph: bool,
    is_in_button: bool,
    is_in_link: bool,
    /// The form that controls are tied to.
    pub form: Option<u32>,
    formatting_depth: u8,
}

impl Context {
    /// The builder's context, if it would put a text or an ordinary element straight into its innermost element.
    /// The caller knows that the body has not ended.
    pub fn of<'n>(builder: &TreeBuilder<Handle<'n>, Sink<'n>>) -> Option<Self> {
        use Category::{Enclosure, Formatting, Head, Link, Other, RawText, Shape};

        if builder.adjusted_current_node_present_but_not_in_html_namespace() {
            return None;
        }
        let held = HeldElements {
            newest: Cell::new(builder.sink.get_document()),
            categories: Cell::new(0),
            heads: Cell::new(0),
            forms: Cell::new(HeldForms::None),
        };
        builder.trace_handles(&held);
        // Open elements were made in order, but for copies of formatting elements. The only others that the builder
        // holds are the head and the last form, each of which it holds twice while it is open.
        let innermost = held.newest.get();
        let form = match held.forms.get() {
            HeldForms::None => None,
            HeldForms::Twice(form) => Some(form),
            HeldForms::Once(_) | HeldForms::Several => return None,
        };
        let needs_builder = matches!(innermost.category(), RawText | Shape | Other)
            || (innermost.category() == Head && held.heads.get() != 2)
            || held.has(Formatting)
            || held.has(Link)
            || held.has(Enclosure);
        (!needs_builder).then(|| Self {
            parent: innermost.index,
            category: innermost.category(),
            is_in_paragraph: held.has(Category::Paragraph),
            is_in_button: held.has(Category::Button),
            is_in_link: false,
            form,
            formatting_depth: 0,
        })
    }

    /// Whether such a start tag surely does no more here than add its element.
    #[inline]
    pub(super) fn admits(&self, child: Category) -> bool {
        use Category::*;

        match child {
            Shape => self.category.is_svg(),
            _ if self.category.is_svg() => false,
            Metadata | RawText => true,
            _ if self.category == Head => false,
            Ordinary | Void | VoidControl | Svg => true,
            Block | Paragraph | List | DescriptionList => !self.is_in_paragraph,
            Heading => !self.is_in_paragraph && self.category != Heading,
            ListItem => !self.is_in_paragraph && self.category == List,
            DescriptionItem => !self.is_in_paragraph && self.category == DescriptionList,
            Button => !self.is_in_button,
            Link => !self.is_in_link,
            Formatting => self.formatting_depth < MAX_FORMATTING_DEPTH,
            Container | Head | Form | Enclosure | Other => false,
        }
    }

    /// Anything but white space would end the head.
    #[inline]
    pub(super) fn admits_words(&self) -> bool {
        self.category != Category::Head
    }

    /// The context inside a child.
    #[inline]
    pub(super) fn inside(&self, child: u32, category: Category) -> Self {
        Self {
            parent: child,
            category,
            is_in_paragraph: self.is_in_paragraph || category == Category::Paragraph,
            is_in_button: self.is_in_button || category == Category::Button,
            is_in_link: self.is_in_link || category == Category::Link,
            form: self.form,
            formatting_depth: self.formatting_depth + u8::from(category == Category::Formatting),
        }
    }
}

/// The elements that the builder has open, or will come back to.
struct HeldElements<'n> {
    newest: Cell<Handle<'n>>,
    /// One bit for each category.
    categories: Cell<u32>,
    heads: Cell<u8>,
    forms: Cell<HeldForms>,
}

#[derive(Clone, Copy)]
enum HeldForms {
    None,
    Once(u32),
    Twice(u32),
    Several,
}

impl HeldElements<'_> {
    fn has(&self, category: Category) -> bool {
        self.categories.get() & (1 << category as u32) != 0
    }
}

impl<'n> Tracer for HeldElements<'n> {
    type Handle = Handle<'n>;

    fn trace_handle(&self, element: &Handle<'n>) {
        self.categories
            .update(|bits| bits | 1 << element.category() as u32);
        match element.category() {
            Category::Head => self.heads.update(|count| count + 1),
            Category::Form => self.forms.update(|forms| match forms {
                HeldForms::None => HeldForms::Once(element.index),
                HeldForms::Once(form) if form == element.index => HeldForms::Twice(form),
                _ => HeldForms::Several,
            }),
            _ => {}
        }
        if element.index > self.newest.get().index {
            self.newest.set(*element);
        }
    }
}
