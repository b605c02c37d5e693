//! The tree that html5ever's builder works on, within limits.

use std::ops::Range;

use html5ever::LocalName;
use serde::{Deserialize, Serialize};

use crate::formats::FastMap;

pub(super) const MAX_DEPTH: u32 = 512;
/// Of nodes and attributes together.
const MAX_SIZE: usize = 1_000_000;
/// The builder's table of names has a fixed number of buckets, so it slows down as it fills.
const MAX_NAMES: usize = 20_000;
pub(super) const MAX_ATTRIBUTES: usize = 256;
/// The root is nobody's child or sibling, so as one of those its index means "none".
pub(super) const ROOT: u32 = 0;

pub(super) struct Tree {
    pub nodes: Vec<Linked>,
    pub pool: Pool,
    /// The form that the parser tied a control to, which need not be an ancestor.
    pub forms: Vec<(u32, u32)>,
    /// A limit stopped the parse.
    pub is_cut: bool,
    size: usize,
}

/// The names, texts and attributes of all nodes, end to end. So a tree is a few allocations, and any thread may have it.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Pool {
    text: String,
    attributes: Vec<Attribute>,
    names: Vec<Box<str>>,
    /// Only while the tree is built.
    #[serde(skip)]
    numbers: FastMap<LocalName, Name>,
}

/// An element's or an attribute's name, by its number in the pool. A page is cut long before these run out.
pub(super) type Name = u16;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Attribute {
    pub name: Name,
    pub value: Range<u32>,
}

/// Its ranges are in the pool.
#[derive(Default, Serialize, Deserialize)]
pub(super) enum NodeContent {
    #[default]
    Root,
    Element {
        name: Name,
        is_svg: bool,
        attributes: Range<u32>,
    },
    Text(Range<u32>),
    Comment(Range<u32>),
}

pub(super) fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Pool {
    pub fn text(&self, range: &Range<u32>) -> &str {
        &self.text[widen(range)]
    }

    pub fn name(&self, name: Name) -> &str {
        &self.names[usize::from(name)]
    }

    /// In the order of their numbers.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter().map(|name| &**name)
    }

    pub fn add_name(&mut self, name: &LocalName) -> Name {
        if let Some(&known) = self.numbers.get(name) {
            return known;
        }
        let new = self.names.len() as Name;
        self.names.push((**name).into());
        self.numbers.insert(name.clone(), new);
        new
    }

    pub fn attributes_of(&self, content: &NodeContent) -> &[Attribute] {
        match content {
            NodeContent::Element { attributes, .. } => &self.attributes[widen(attributes)],
            _ => &[],
        }
    }

    /// Each attribute's name and value.
    pub fn pairs_of(
        &self,
        content: &NodeContent,
    ) -> impl Iterator<Item = (&str, &str)> + Clone + use<'_> {
        let attributes = self.attributes_of(content).iter();
        attributes.map(|own| (self.name(own.name), self.text(&own.value)))
    }

    pub fn add_text(&mut self, text: &str) -> Range<u32> {
        let start = self.text.len() as u32;
        self.text.push_str(text);
        start..self.text.len() as u32
    }

    /// Their namespaces are dropped.
    pub fn add_attributes(&mut self, attributes: &[html5ever::Attribute]) -> Range<u32> {
        let start = self.attributes.len() as u32;
        for attribute in attributes {
            let value = self.add_text(&attribute.value);
            let name = self.add_name(&attribute.name.local);
            self.attributes.push(Attribute { name, value });
        }
        start..self.attributes.len() as u32
    }

    /// What a node counts towards the limit. The builder copies unclosed elements with their attributes, so a long
    /// value counts for more.
    fn size_of(&self, content: &NodeContent) -> usize {
        let attributes = self.attributes_of(content).iter();
        1 + attributes
            .map(|own| 1 + own.value.len() / 64)
            .sum::<usize>()
    }

    /// Frees what only the building needed.
    pub fn finish(&mut self) {
        self.numbers = FastMap::default();
        self.text.shrink_to_fit();
        self.attributes.shrink_to_fit();
    }

    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.attributes[..]) + 2 * size_of_val(&self.names[..])
    }
}

#[derive(Default)]
pub(super) struct Linked {
    pub content: NodeContent,
    pub span: Range<u32>,
    pub first_child: u32,
    pub next: u32,
    pub parent: u32,
    last_child: u32,
    previous: u32,
    /// Zero for the root, and for a node that has no parent.
    depth: u32,
}

impl Tree {
    /// It has room for the usual page of that source, which spares growing it in steps.
    pub fn for_source(source: &str) -> Self {
        let tags = memchr::memchr_iter(b'<', source.as_bytes()).count();
        let mut nodes = Vec::with_capacity(MAX_SIZE.min(tags + tags / 2));
        nodes.push(Linked::default());
        Self {
            pool: Pool {
                text: String::with_capacity(source.len()),
                attributes: Vec::with_capacity(nodes.capacity()),
                ..Pool::default()
            },
            nodes,
            forms: Vec::new(),
            is_cut: false,
            size: 0,
        }
    }

    fn node(&mut self, index: u32) -> &mut Linked {
        &mut self.nodes[index as usize]
    }

    pub fn parent(&self, node: u32) -> Option<u32> {
        let node = &self.nodes[node as usize];
        (node.depth > 0).then_some(node.parent)
    }

    fn grow(&mut self, size: usize) {
        self.size += size;
        self.is_cut |= self.size > MAX_SIZE || self.pool.names.len() > MAX_NAMES;
    }

    /// The new node has no parent yet.
    pub fn add(&mut self, content: NodeContent, span: Range<u32>) -> u32 {
        self.grow(self.pool.size_of(&content));
        self.nodes.push(Linked {
            content,
            span,
            ..Linked::default()
        });
        self.nodes.len() as u32 - 1
    }

    /// Gives an element those of `more` whose names it lacks.
    pub fn merge_attributes(&mut self, element: u32, mut more: Vec<html5ever::Attribute>) {
        let content = &mut self.nodes[element as usize].content;
        let own = self.pool.attributes_of(content);
        more.retain(|new| {
            own.iter()
                .all(|old| *self.pool.name(old.name) != *new.name.local)
        });
        more.truncate(MAX_ATTRIBUTES.saturating_sub(own.len()));
        if let NodeContent::Element { attributes, .. } = content
            && !more.is_empty()
        {
            let start = self.pool.attributes.len() as u32;
            self.pool.attributes.extend_from_within(widen(attributes));
            *attributes = start..self.pool.add_attributes(&more).end;
        }
        let size = self.pool.size_of(content) - 1;
        self.grow(size);
    }

    pub fn detach(&mut self, child: u32) {
        let node = self.node(child);
        if std::mem::take(&mut node.depth) > 0 {
            let parent = node.parent;
            let previous = node.previous;
            let next = node.next;
            self.link(parent, previous, next);
        }
    }

    /// Makes two children neighbours. Either may be none.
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
