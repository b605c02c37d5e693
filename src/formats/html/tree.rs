//! The tree that html5ever's builder works on, within limits.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::ops::Range;

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::{Attribute, ExpandedName, LocalName, Namespace, QualName, local_name, ns};

use crate::formats::{Span, Text};

const MAX_DEPTH: u32 = 512;
/// Of nodes and attributes together.
const MAX_SIZE: usize = 1_000_000;
pub(super) const MAX_ATTRIBUTES: usize = 256;
/// The root is nobody's child, sibling or form, so as one of those its index means "none".
pub(super) const ROOT: u32 = 0;

#[derive(Default)]
pub(super) struct Tree {
    pub nodes: Vec<Linked>,
    pub attributes: Vec<(LocalName, Text)>,
    /// A limit stopped the parse.
    pub is_cut: bool,
    size: usize,
}

#[derive(Default)]
pub(super) enum NodeContent {
    #[default]
    Root,
    Element {
        name: LocalName,
        is_svg: bool,
        attributes: Range<u32>,
    },
    Text(Text),
    Comment(Text),
}

#[derive(Default)]
pub(super) struct Linked {
    pub content: NodeContent,
    pub span: Range<u32>,
    /// The form that the parser tied it to, which need not be an ancestor.
    pub form: u32,
    pub last_child: u32,
    pub previous: u32,
    next: u32,
    parent: Option<u32>,
    depth: u32,
}

impl Tree {
    fn node(&mut self, index: u32) -> &mut Linked {
        &mut self.nodes[index as usize]
    }

    fn attributes_of(&self, element: u32) -> &[(LocalName, Text)] {
        match &self.nodes[element as usize].content {
            NodeContent::Element { attributes, .. } => {
                &self.attributes[attributes.start as usize..attributes.end as usize]
            }
            _ => &[],
        }
    }

    /// The builder copies unclosed elements with their attributes, so a long value counts each time.
    fn add_attributes(&mut self, more: impl IntoIterator<Item = (LocalName, Text)>) -> Range<u32> {
        let start = self.attributes.len() as u32;
        for (name, value) in more {
            self.size += 1 + value.len() / 64;
            self.attributes.push((name, value));
        }
        start..self.attributes.len() as u32
    }

    fn detach(&mut self, child: u32) {
        let Some(parent) = self.node(child).parent.take() else {
            return;
        };
        let (previous, next) = (self.node(child).previous, self.node(child).next);
        self.link(parent, previous, next);
    }

    /// Makes two children neighbours. Either may be none.
    fn link(&mut self, parent: u32, previous: u32, next: u32) {
        if previous != ROOT {
            self.node(previous).next = next;
        }
        match next {
            ROOT => self.node(parent).last_child = previous,
            _ => self.node(next).previous = previous,
        }
    }

    /// Puts `child` before `next`, or last if that is none. Returns its depth.
    fn attach(&mut self, parent: u32, child: u32, next: u32) -> u32 {
        self.detach(child);
        let previous = if next == ROOT {
            self.node(parent).last_child
        } else {
            self.node(next).previous
        };
        self.link(parent, previous, child);
        self.link(parent, child, next);
        let depth = self.node(parent).depth + 1;
        let child = self.node(child);
        (child.parent, child.depth) = (Some(parent), depth);
        depth
    }
}

/// It carries the name, which the builder asks for at every step.
#[derive(Clone)]
pub(super) struct Handle {
    index: u32,
    namespace: Namespace,
    name: LocalName,
}

impl Handle {
    fn unnamed(index: u32) -> Self {
        Self {
            index,
            namespace: ns!(),
            name: local_name!(""),
        }
    }
}

pub(super) struct Sink {
    tree: RefCell<Tree>,
    /// The place of the token that is being built.
    span: Cell<(u32, u32)>,
    is_cut: Cell<bool>,
}

impl Sink {
    pub fn new(tags: usize) -> Self {
        let room = tags.min(MAX_SIZE);
        let mut tree = Tree {
            nodes: Vec::with_capacity(room * 3 / 2),
            attributes: Vec::with_capacity(room),
            ..Tree::default()
        };
        tree.nodes.push(Linked::default());
        Self {
            tree: tree.into(),
            span: Cell::default(),
            is_cut: Cell::new(false),
        }
    }

    pub fn begin_token(&self, span: Span) {
        self.span.set((span.start as u32, span.end as u32));
    }

    pub fn cut(&self) {
        self.is_cut.set(true);
    }

    pub fn is_cut(&self) -> bool {
        self.is_cut.get()
    }

    pub fn into_tree(self) -> Tree {
        Tree {
            is_cut: self.is_cut.get(),
            ..self.tree.into_inner()
        }
    }

    fn add(&self, content: NodeContent) -> u32 {
        let (mut tree, (start, end)) = (self.tree.borrow_mut(), self.span.get());
        tree.nodes.push(Linked {
            content,
            span: start..end,
            ..Linked::default()
        });
        tree.size += 1;
        if tree.size > MAX_SIZE {
            self.cut();
        }
        tree.nodes.len() as u32 - 1
    }

    fn insert(&self, parent: u32, child: NodeOrText<Handle>, next: u32) {
        let child = match child {
            NodeOrText::AppendNode(node) => node.index,
            NodeOrText::AppendText(text) => self.add(NodeContent::Text(text)),
        };
        self.attach(parent, child, next);
    }

    fn attach(&self, parent: u32, child: u32, next: u32) {
        if self.tree.borrow_mut().attach(parent, child, next) > MAX_DEPTH {
            self.cut();
        }
    }

    fn parent(&self, node: &Handle) -> Option<u32> {
        self.tree.borrow().nodes[node.index as usize].parent
    }
}

fn named(attributes: Vec<Attribute>) -> impl Iterator<Item = (LocalName, Text)> {
    attributes
        .into_iter()
        .map(|attribute| (attribute.name.local, attribute.value))
}

impl TreeSink for Sink {
    type Handle = Handle;
    type Output = ();
    type ElemName<'a> = ExpandedName<'a>;

    fn finish(self) {}
    fn parse_error(&self, _: Cow<'static, str>) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn append_doctype_to_document(&self, _: Text, _: Text, _: Text) {}

    fn get_document(&self) -> Handle {
        Handle::unnamed(ROOT)
    }

    fn elem_name<'a>(&'a self, target: &'a Handle) -> ExpandedName<'a> {
        ExpandedName {
            ns: &target.namespace,
            local: &target.name,
        }
    }

    fn create_element(
        &self,
        name: QualName,
        attributes: Vec<Attribute>,
        _: ElementFlags,
    ) -> Handle {
        let attributes = self.tree.borrow_mut().add_attributes(named(attributes));
        let index = self.add(NodeContent::Element {
            name: name.local.clone(),
            is_svg: name.ns == ns!(svg),
            attributes,
        });
        Handle {
            index,
            namespace: name.ns,
            name: name.local,
        }
    }

    fn create_comment(&self, text: Text) -> Handle {
        Handle::unnamed(self.add(NodeContent::Comment(text)))
    }

    fn create_pi(&self, _: Text, data: Text) -> Handle {
        self.create_comment(data)
    }

    fn append(&self, parent: &Handle, child: NodeOrText<Handle>) {
        self.insert(parent.index, child, ROOT);
    }

    fn append_before_sibling(&self, sibling: &Handle, child: NodeOrText<Handle>) {
        if let Some(parent) = self.parent(sibling) {
            self.insert(parent, child, sibling.index);
        }
    }

    fn append_based_on_parent_node(
        &self,
        element: &Handle,
        previous: &Handle,
        child: NodeOrText<Handle>,
    ) {
        if self.parent(element).is_some() {
            self.append_before_sibling(element, child)
        } else {
            self.append(previous, child)
        }
    }

    // A template keeps its contents as children here, and `Dom` leaves out those that are not drawn.
    fn get_template_contents(&self, target: &Handle) -> Handle {
        target.clone()
    }

    fn allow_declarative_shadow_roots(&self, _: &Handle) -> bool {
        false
    }

    fn same_node(&self, a: &Handle, b: &Handle) -> bool {
        a.index == b.index
    }

    fn add_attrs_if_missing(&self, target: &Handle, more: Vec<Attribute>) {
        let mut tree = self.tree.borrow_mut();
        let own = tree.attributes_of(target.index).to_vec();
        let missing = named(more).filter(|(name, _)| own.iter().all(|(own, _)| own != name));
        let all = tree.add_attributes(own.iter().cloned().chain(missing).take(MAX_ATTRIBUTES));
        if let NodeContent::Element { attributes, .. } = &mut tree.node(target.index).content {
            *attributes = all;
        }
        if tree.size > MAX_SIZE {
            self.cut();
        }
    }

    fn associate_with_form(&self, target: &Handle, form: &Handle, _: (&Handle, Option<&Handle>)) {
        self.tree.borrow_mut().node(target.index).form = form.index;
    }

    fn remove_from_parent(&self, target: &Handle) {
        self.tree.borrow_mut().detach(target.index);
    }

    fn reparent_children(&self, node: &Handle, new_parent: &Handle) {
        let mut tree = self.tree.borrow_mut();
        let mut next = ROOT;
        while let child @ 1.. = tree.node(node.index).last_child {
            tree.attach(new_parent.index, child, next);
            next = child;
        }
    }
}
