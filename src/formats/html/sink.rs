//! What html5ever's tree builder calls to make our tree.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::{ExpandedName, LocalName, Namespace, QualName, local_name, ns};
use typed_arena::Arena;

use super::category::Category;
use super::interner::NameId;
use super::strings::PageString;
use super::tree::{Attribute, AttributeRange, NodeContent, ROOT, Tree};
use crate::formats::{FastMap, Span, Text};

/// One for all of a page's elements of that name.
pub(super) struct ElementName {
    namespace: Namespace,
    local: LocalName,
    id: NameId,
    category: Category,
}

/// The builder copies a handle and asks for its name at every step, so both must cost next to nothing.
#[derive(Clone, Copy)]
pub(super) struct Handle<'n> {
    pub index: u32,
    name: &'n ElementName,
}

impl Handle<'_> {
    pub fn category(&self) -> Category {
        self.name.category
    }
}

pub(super) struct Sink<'n> {
    pub tree: RefCell<Tree>,
    /// The place of the token that is being built.
    span: Cell<(u32, u32)>,
    /// The attributes of the tag that is being read.
    pub attributes: RefCell<Vec<Attribute>>,
    /// That tag's name, if the builder gets it without them.
    pub withheld_from: Cell<Option<NameId>>,
    /// The text that is being built, if the builder gets a stand-in for it.
    pub withheld_text: Cell<Option<PageString>>,
    /// The element of the tag that is being built, if the fast path has made it already.
    pub made_already: Cell<Option<u32>>,
    arena: &'n Arena<ElementName>,
    element_names: RefCell<FastMap<(Namespace, LocalName), &'n ElementName>>,
    /// For the root and for comments.
    no_name: &'n ElementName,
}

impl<'n> Sink<'n> {
    pub fn new(source: &Text, arena: &'n Arena<ElementName>) -> Self {
        let mut tree = Tree::new(source);
        let no_name = arena.alloc(ElementName {
            namespace: ns!(),
            local: local_name!(""),
            id: tree.names.intern(b""),
            category: Category::Other,
        });
        Self {
            tree: tree.into(),
            span: Cell::default(),
            attributes: RefCell::default(),
            withheld_from: Cell::new(None),
            withheld_text: Cell::new(None),
            made_already: Cell::new(None),
            arena,
            element_names: RefCell::default(),
            no_name,
        }
    }

    #[inline]
    pub fn begin_token(&self, span: Span) {
        self.span.set((span.start as u32, span.end as u32));
    }

    #[inline]
    fn add(&self, tree: &mut Tree, content: NodeContent) -> u32 {
        let (start, end) = self.span.get();
        tree.add(content, start..end)
    }

    fn unnamed(&self, index: u32) -> Handle<'n> {
        Handle {
            index,
            name: self.no_name,
        }
    }

    fn element_name(&self, tree: &mut Tree, name: QualName) -> &'n ElementName {
        let mut known = self.element_names.borrow_mut();
        let key = (name.ns, name.local);
        if let Some(name) = known.get(&key) {
            return name;
        }
        let name = self.arena.alloc(ElementName {
            namespace: key.0.clone(),
            local: key.1.clone(),
            id: tree.names.intern(key.1.as_bytes()),
            category: match key.0 {
                ns!(html) => Category::of(&key.1),
                _ => Category::Other,
            },
        });
        known.insert(key, name);
        name
    }

    /// One tag can make several elements, as a `td` outside a row does. Only its own gets what was withheld.
    fn add_attributes(
        &self,
        tree: &mut Tree,
        element: NameId,
        from_builder: Vec<html5ever::Attribute>,
    ) -> AttributeRange {
        if self.withheld_from.get() == Some(element) {
            return tree.add_attributes(&self.attributes.borrow());
        }
        let attributes = take_in(tree, from_builder);
        tree.add_attributes(&attributes)
    }

    #[inline]
    fn insert(&self, parent: u32, child: NodeOrText<Handle<'n>>, next: u32) {
        let mut tree = self.tree.borrow_mut();
        let child = match child {
            NodeOrText::AppendNode(node) => node.index,
            NodeOrText::AppendText(text) if &*text == " " => {
                self.add(&mut tree, NodeContent::Space)
            }
            NodeOrText::AppendText(text) => {
                let withheld = self.withheld_text.get();
                let string = withheld.unwrap_or_else(|| tree.strings.keep(text));
                self.add(&mut tree, NodeContent::Text(string))
            }
        };
        tree.attach(parent, child, next);
    }

    fn parent(&self, node: &Handle<'n>) -> Option<u32> {
        self.tree.borrow().parent(node.index)
    }
}

fn take_in(tree: &mut Tree, attributes: Vec<html5ever::Attribute>) -> Vec<Attribute> {
    let take = |attribute: html5ever::Attribute| Attribute {
        name: tree.names.intern(attribute.name.local.as_bytes()),
        value: tree.strings.keep(attribute.value),
    };
    attributes.into_iter().map(take).collect()
}

impl<'n> TreeSink for Sink<'n> {
    type Handle = Handle<'n>;
    type Output = ();
    type ElemName<'a>
        = ExpandedName<'a>
    where
        Self: 'a;

    fn finish(self) {}
    fn parse_error(&self, _: Cow<'static, str>) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn get_document(&self) -> Handle<'n> {
        self.unnamed(ROOT)
    }

    #[inline]
    fn elem_name<'a>(&'a self, target: &'a Handle<'n>) -> ExpandedName<'a> {
        ExpandedName {
            ns: &target.name.namespace,
            local: &target.name.local,
        }
    }

    fn create_element(
        &self,
        name: QualName,
        attributes: Vec<html5ever::Attribute>,
        _: ElementFlags,
    ) -> Handle<'n> {
        let mut tree = self.tree.borrow_mut();
        let name = self.element_name(&mut tree, name);
        if let Some(index) = self.made_already.get() {
            return Handle { index, name };
        }
        let content = NodeContent::Element {
            name: name.id,
            is_svg: name.namespace == ns!(svg),
            attributes: self.add_attributes(&mut tree, name.id, attributes),
        };
        let index = self.add(&mut tree, content);
        Handle { index, name }
    }

    fn create_comment(&self, text: StrTendril) -> Handle<'n> {
        let mut tree = self.tree.borrow_mut();
        let content = NodeContent::Comment(tree.strings.keep(text));
        self.unnamed(self.add(&mut tree, content))
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> Handle<'n> {
        self.create_comment(data)
    }

    #[inline]
    fn append(&self, parent: &Handle<'n>, child: NodeOrText<Handle<'n>>) {
        if self.made_already.get().is_none() {
            self.insert(parent.index, child, ROOT);
        }
    }

    fn append_before_sibling(&self, sibling: &Handle<'n>, child: NodeOrText<Handle<'n>>) {
        if let Some(parent) = self.parent(sibling) {
            self.insert(parent, child, sibling.index);
        }
    }

    fn append_based_on_parent_node(
        &self,
        element: &Handle<'n>,
        previous: &Handle<'n>,
        child: NodeOrText<Handle<'n>>,
    ) {
        if self.parent(element).is_some() {
            self.append_before_sibling(element, child)
        } else {
            self.append(previous, child)
        }
    }

    // A template keeps its contents as children here, and `Dom` leaves out those that are not drawn.
    fn get_template_contents(&self, target: &Handle<'n>) -> Handle<'n> {
        *target
    }

    fn allow_declarative_shadow_roots(&self, _: &Handle<'n>) -> bool {
        false
    }

    #[inline]
    fn same_node(&self, a: &Handle<'n>, b: &Handle<'n>) -> bool {
        a.index == b.index
    }

    fn add_attrs_if_missing(&self, target: &Handle<'n>, more: Vec<html5ever::Attribute>) {
        let mut tree = self.tree.borrow_mut();
        let more = take_in(&mut tree, more);
        tree.merge_attributes(target.index, &more);
    }

    fn associate_with_form(
        &self,
        target: &Handle<'n>,
        form: &Handle<'n>,
        _: (&Handle<'n>, Option<&Handle<'n>>),
    ) {
        self.tree.borrow_mut().node(target.index).form = form.index;
    }

    fn remove_from_parent(&self, target: &Handle<'n>) {
        self.tree.borrow_mut().detach(target.index);
    }

    fn reparent_children(&self, node: &Handle<'n>, new_parent: &Handle<'n>) {
        let mut tree = self.tree.borrow_mut();
        tree.move_children(node.index, new_parent.index);
    }
}
