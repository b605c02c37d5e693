//! The tree that html5ever's builder works on, within limits.

use std::ops::Range;

use super::interner::{Interner, NameId};
use super::strings::{PageString, StringStore};
use crate::formats::{Span, Text};

pub(super) const MAX_DEPTH: u32 = 512;
/// Of nodes and attributes together.
const MAX_SIZE: usize = 1_000_000;
pub(super) const MAX_ATTRIBUTES: usize = 256;
/// The root is nobody's child, sibling or form, so as one of those its index means "none".
pub(super) const ROOT: u32 = 0;

pub(super) struct Tree {
    pub nodes: Vec<Linked>,
    pub attributes: Vec<Attribute>,
    pub names: Interner,
    pub strings: StringStore,
    /// A limit stopped the parse.
    pub is_cut: bool,
    size: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Attribute {
    pub name: NameId,
    pub value: PageString,
}

/// An element's part of the list of attributes.
#[derive(Clone, Copy)]
pub(super) struct AttributeRange {
    start: u32,
    end: u32,
}

impl AttributeRange {
    #[inline]
    pub fn indices(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Default)]
pub(super) enum NodeContent {
    #[default]
    Root,
    Element {
        name: NameId,
        is_svg: bool,
        attributes: AttributeRange,
    },
    /// A text of one space, as about a third of a page's nodes are.
    Space,
    Text(PageString),
    Comment(PageString),
}

#[derive(Default)]
pub(super) struct Linked {
    pub content: NodeContent,
    pub span: Range<u32>,
    /// The form that the parser tied it to, which need not be an ancestor.
    pub form: u32,
    pub first_child: u32,
    pub next: u32,
    pub parent: u32,
    last_child: u32,
    previous: u32,
    /// Zero for the root, and for a node that has no parent.
    depth: u32,
}

impl Tree {
    pub fn new(source: &Text) -> Self {
        let room_for = |bytes_each: usize| (source.len() / bytes_each).min(MAX_SIZE);
        let mut nodes = Vec::with_capacity(room_for(32));
        nodes.push(Linked::default());
        Self {
            nodes,
            attributes: Vec::with_capacity(room_for(64)),
            names: Interner::default(),
            strings: StringStore::new(source),
            is_cut: false,
            size: 0,
        }
    }

    #[inline]
    pub fn node(&mut self, index: u32) -> &mut Linked {
        &mut self.nodes[index as usize]
    }

    pub fn parent(&self, node: u32) -> Option<u32> {
        let node = &self.nodes[node as usize];
        (node.depth > 0).then_some(node.parent)
    }

    #[inline]
    fn grow(&mut self, size: usize) {
        self.size += size;
        self.is_cut |= self.size > MAX_SIZE;
    }

    /// The new node has no parent yet.
    #[inline]
    pub fn add(&mut self, content: NodeContent, span: Range<u32>) -> u32 {
        self.nodes.push(Linked {
            content,
            span,
            ..Linked::default()
        });
        self.grow(1);
        self.nodes.len() as u32 - 1
    }

    /// Adds a node as the last child of one that is in the tree.
    #[inline]
    pub fn append_new(&mut self, parent: u32, content: NodeContent, span: Span) -> u32 {
        let index = self.add(content, span.start as u32..span.end as u32);
        self.attach(parent, index, ROOT);
        index
    }

    /// The builder copies unclosed elements with their attributes, so a long value counts each time.
    #[inline]
    pub fn add_attributes(&mut self, more: &[Attribute]) -> AttributeRange {
        let start = self.attributes.len() as u32;
        for attribute in more {
            self.grow(1 + self.strings.len_of(attribute.value) / 64);
            self.attributes.push(*attribute);
        }
        AttributeRange {
            start,
            end: self.attributes.len() as u32,
        }
    }

    /// Gives an element those of `more` whose names it lacks.
    pub fn merge_attributes(&mut self, element: u32, more: &[Attribute]) {
        let NodeContent::Element { attributes, .. } = self.node(element).content else {
            return;
        };
        let own = &self.attributes[attributes.indices()];
        let is_missing = |new: &&Attribute| own.iter().all(|old| old.name != new.name);
        let all = own.iter().chain(more.iter().filter(is_missing));
        let all: Vec<Attribute> = all.copied().take(MAX_ATTRIBUTES).collect();
        let merged = self.add_attributes(&all);
        if let NodeContent::Element { attributes, .. } = &mut self.node(element).content {
            *attributes = merged;
        }
    }

    #[inline]
    pub fn detach(&mut self, child: u32) {
        let node = self.node(child);
        if std::mem::take(&mut node.depth) > 0 {
            let (parent, previous, next) = (node.parent, node.previous, node.next);
            self.link(parent, previous, next);
        }
    }

    /// Makes two children neighbours. Either may be none.
    #[inline]
    fn link(&mut self, parent: u32, previous: u32, next: u32) {
        match previous {
            ROOT => self.node(parent).first_child = next,
            _ => self.node(previous).next = next,
        }
        match next {
            ROOT => self.node(parent).last_child = previous,
            _ => self.node(next).previous = previous,
        }
    }

    /// Puts `child` before `next`, or last if that is none.
    #[inline]
    pub fn attach(&mut self, parent: u32, child: u32, next: u32) {
        self.detach(child);
        let previous = match next {
            ROOT => self.node(parent).last_child,
            _ => self.node(next).previous,
        };
        self.link(parent, previous, child);
        self.link(parent, child, next);
        self.node(child).parent = parent;
        match self.node(parent).depth {
            0 if parent != ROOT => self.node(child).depth = 1,
            depth => self.set_depths(child, depth + 1),
        }
    }

    /// To mend misnested tags, the builder puts a branch together apart from the tree, and then attaches it. Only the
    /// last child on each of its levels can still grow.
    #[inline]
    fn set_depths(&mut self, mut node: u32, mut depth: u32) {
        while node != ROOT {
            self.is_cut |= depth > MAX_DEPTH;
            self.node(node).depth = depth;
            (node, depth) = (self.node(node).last_child, depth + 1);
        }
    }

    pub fn move_children(&mut self, from: u32, to: u32) {
        while let child @ 1.. = self.node(from).first_child {
            self.attach(to, child, ROOT);
        }
    }
}
