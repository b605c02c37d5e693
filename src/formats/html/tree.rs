//! The tree that html5ever's builder works on, within limits.

use std::ops::Range;

use html5ever::LocalName;
use html5ever::tendril::StrTendril;

pub(super) const MAX_DEPTH: u32 = 512;
/// Of nodes and attributes together.
const MAX_SIZE: usize = 1_000_000;
pub(super) const MAX_ATTRIBUTES: usize = 256;
/// The root is nobody's child, sibling or form, so as one of those its index means "none".
pub(super) const ROOT: u32 = 0;

pub(super) struct Tree {
    pub nodes: Vec<Linked>,
    /// A limit stopped the parse.
    pub is_cut: bool,
    size: usize,
}

pub(super) struct Attribute {
    pub name: LocalName,
    pub value: StrTendril,
}

#[derive(Default)]
pub(super) enum NodeContent {
    #[default]
    Root,
    Element {
        name: LocalName,
        is_svg: bool,
        attributes: Box<[Attribute]>,
    },
    Text(StrTendril),
    Comment(StrTendril),
}

impl NodeContent {
    pub fn attributes(&self) -> &[Attribute] {
        match self {
            Self::Element { attributes, .. } => attributes,
            _ => &[],
        }
    }

    /// What it counts towards the limit. The builder copies unclosed elements with their attributes, so a long
    /// value counts for more.
    fn size(&self) -> usize {
        let attributes = self.attributes().iter();
        1 + attributes
            .map(|own| 1 + own.value.len() / 64)
            .sum::<usize>()
    }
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
    pub fn new() -> Self {
        Self {
            nodes: vec![Linked::default()],
            is_cut: false,
            size: 0,
        }
    }

    pub fn node(&mut self, index: u32) -> &mut Linked {
        &mut self.nodes[index as usize]
    }

    pub fn parent(&self, node: u32) -> Option<u32> {
        let node = &self.nodes[node as usize];
        (node.depth > 0).then_some(node.parent)
    }

    fn grow(&mut self, size: usize) {
        self.size += size;
        self.is_cut |= self.size > MAX_SIZE;
    }

    /// The new node has no parent yet.
    pub fn add(&mut self, content: NodeContent, span: Range<u32>) -> u32 {
        self.grow(content.size());
        self.nodes.push(Linked {
            content,
            span,
            ..Linked::default()
        });
        self.nodes.len() as u32 - 1
    }

    /// Gives an element those of `more` whose names it lacks.
    pub fn merge_attributes(&mut self, element: u32, more: impl Iterator<Item = Attribute>) {
        let content = &mut self.node(element).content;
        if let NodeContent::Element { attributes, .. } = content {
            let mut all = std::mem::take(attributes).into_vec();
            for new in more {
                if all.len() < MAX_ATTRIBUTES && all.iter().all(|old| old.name != new.name) {
                    all.push(new);
                }
            }
            *attributes = all.into();
        }
        let size = content.size() - 1;
        self.grow(size);
    }

    pub fn detach(&mut self, child: u32) {
        let node = self.node(child);
        if std::mem::take(&mut node.depth) > 0 {
            let (parent, previous, next) = (node.parent, node.previous, node.next);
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
