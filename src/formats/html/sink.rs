//! What html5ever's tree builder calls to make our tree.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::ops::Range;

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::tree_builder::TreeBuilder;
use html5ever::{ExpandedName, LocalName, Namespace, QualName, local_name, ns};
use typed_arena::Arena;

use super::tree::{NodeContent, ROOT, Tree};
use crate::formats::Span;

/// A step is one look at an element. A page may take this many, and then so many more for each byte that is read.
const FREE_STEPS: usize = 20_000_000;
const STEPS_FOR_A_BYTE: usize = 32;

/// The builder copies its handles at every step, so they are plain references.
pub(super) type Handle<'a> = &'a NamedNode;

pub(super) type Builder<'a> = TreeBuilder<Handle<'a>, Sink<'a>>;

/// A node with its name, which the builder asks for as often.
pub(super) struct NamedNode {
    pub index: u32,
    namespace: Namespace,
    pub name: LocalName,
}

impl NamedNode {
    pub fn is_html(&self, has_name: impl Fn(&LocalName) -> bool) -> bool {
        self.namespace == ns!(html) && has_name(&self.name)
    }
}

pub(super) struct Sink<'a> {
    pub tree: RefCell<Tree>,
    handles: &'a Arena<NamedNode>,
    /// The place of the token that is being built.
    span: RefCell<Range<u32>>,
    steps: Cell<usize>,
}

impl<'a> Sink<'a> {
    pub fn new(tree: Tree, handles: &'a Arena<NamedNode>) -> Self {
        Self {
            tree: tree.into(),
            handles,
            span: RefCell::default(),
            steps: Cell::new(0),
        }
    }

    pub fn begin_token(&self, span: Span) {
        if self.steps.get() > FREE_STEPS + STEPS_FOR_A_BYTE * span.end {
            self.cut();
        }
        self.span.replace(span.start as u32..span.end as u32);
    }

    pub fn spend(&self, steps: usize) {
        self.steps.set(self.steps.get() + steps);
    }

    pub fn count_attributes(&self, element: &Handle<'a>) -> usize {
        let tree = self.tree.borrow();
        let content = &tree.nodes[element.index as usize].content;
        tree.pool.attributes_of(content).len()
    }

    pub fn cut(&self) {
        self.tree.borrow_mut().is_cut = true;
    }

    pub fn is_cut(&self) -> bool {
        self.tree.borrow().is_cut
    }

    fn unnamed(&self, index: u32) -> Handle<'a> {
        self.handles.alloc(NamedNode {
            index,
            namespace: ns!(),
            name: local_name!(""),
        })
    }

    fn add(&self, content: NodeContent) -> u32 {
        let span = self.span.borrow().clone();
        self.tree.borrow_mut().add(content, span)
    }

    fn add_text(&self, text: &str) -> Range<u32> {
        self.tree.borrow_mut().pool.add_text(text)
    }

    fn insert(&self, parent: u32, child: NodeOrText<Handle<'a>>, next: u32) {
        let child = match child {
            NodeOrText::AppendNode(node) => node.index,
            NodeOrText::AppendText(text) => self.add(NodeContent::Text(self.add_text(&text))),
        };
        self.tree.borrow_mut().attach(parent, child, next);
    }

    fn parent(&self, node: &Handle<'a>) -> Option<u32> {
        self.tree.borrow().parent(node.index)
    }
}

impl<'a> TreeSink for Sink<'a> {
    type Handle = Handle<'a>;
    type Output = ();
    type ElemName<'name>
        = ExpandedName<'name>
    where
        Self: 'name;

    fn finish(self) {}
    fn parse_error(&self, _: Cow<'static, str>) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn get_document(&self) -> Handle<'a> {
        self.unnamed(ROOT)
    }

    fn elem_name<'name>(&'name self, target: &'name Handle<'a>) -> ExpandedName<'name> {
        self.spend(1);
        ExpandedName {
            ns: &target.namespace,
            local: &target.name,
        }
    }

    fn create_element(
        &self,
        name: QualName,
        attributes: Vec<html5ever::Attribute>,
        _: ElementFlags,
    ) -> Handle<'a> {
        let tree = &mut *self.tree.borrow_mut();
        let content = NodeContent::Element {
            name: tree.pool.add_name(&name.local),
            is_svg: name.ns == ns!(svg),
            attributes: tree.pool.add_attributes(&attributes),
        };
        let index = tree.add(content, self.span.borrow().clone());
        self.handles.alloc(NamedNode {
            index,
            namespace: name.ns,
            name: name.local,
        })
    }

    fn create_comment(&self, text: StrTendril) -> Handle<'a> {
        self.unnamed(self.add(NodeContent::Comment(self.add_text(&text))))
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> Handle<'a> {
        self.create_comment(data)
    }

    fn append(&self, parent: &Handle<'a>, child: NodeOrText<Handle<'a>>) {
        self.insert(parent.index, child, ROOT);
    }

    fn append_before_sibling(&self, sibling: &Handle<'a>, child: NodeOrText<Handle<'a>>) {
        if let Some(parent) = self.parent(sibling) {
            self.insert(parent, child, sibling.index);
        }
    }

    fn append_based_on_parent_node(
        &self,
        element: &Handle<'a>,
        previous: &Handle<'a>,
        child: NodeOrText<Handle<'a>>,
    ) {
        if self.parent(element).is_some() {
            self.append_before_sibling(element, child)
        } else {
            self.append(previous, child)
        }
    }

    // A template keeps its contents as children here, and `Dom` leaves out those that are not drawn.
    fn get_template_contents(&self, target: &Handle<'a>) -> Handle<'a> {
        target
    }

    fn allow_declarative_shadow_roots(&self, _: &Handle<'a>) -> bool {
        false
    }

    fn same_node(&self, a: &Handle<'a>, b: &Handle<'a>) -> bool {
        self.spend(1);
        a.index == b.index
    }

    fn add_attrs_if_missing(&self, target: &Handle<'a>, more: Vec<html5ever::Attribute>) {
        self.tree.borrow_mut().merge_attributes(target.index, more);
    }

    fn associate_with_form(
        &self,
        target: &Handle<'a>,
        form: &Handle<'a>,
        _: (&Handle<'a>, Option<&Handle<'a>>),
    ) {
        let forms = &mut self.tree.borrow_mut().forms;
        forms.push((target.index, form.index));
    }

    fn remove_from_parent(&self, target: &Handle<'a>) {
        self.tree.borrow_mut().detach(target.index);
    }

    fn reparent_children(&self, node: &Handle<'a>, new_parent: &Handle<'a>) {
        let mut tree = self.tree.borrow_mut();
        tree.move_children(node.index, new_parent.index);
    }
}
