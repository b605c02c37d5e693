//! A parsed page in document order, so that a subtree is a range and nothing needs recursion.

use std::cell::OnceCell;
use std::ops::Range;

use html5ever::LocalName;

use super::tokens;
use super::tree::{NodeContent, ROOT, Tree};
use crate::formats::{FastMap, Span, Text, has_fragment};

pub(crate) struct Dom {
    nodes: Vec<PlacedNode>,
    attributes: Vec<(LocalName, Text)>,
    by_tag: FastMap<LocalName, Vec<usize>>,
    by_id: OnceCell<FastMap<String, usize>>,
    labels: OnceCell<FastMap<String, Vec<usize>>>,
    /// A limit stopped the parse, so the page is not all here.
    pub is_cut: bool,
}

struct PlacedNode {
    content: NodeContent,
    span: Range<u32>,
    parent: u32,
    /// One past its last descendant.
    end: u32,
    form: u32,
    /// The `name_bit` of each of its attributes. Most lookups are for one that it lacks, and end here.
    name_bits: u16,
    is_hidden: bool,
    is_aria_hidden: bool,
}

/// An element, a text or a comment.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    dom: &'a Dom,
    pub index: usize,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Dom {
    pub fn parse(source: &Text) -> Self {
        Self::parse_start(source, usize::MAX)
    }

    /// The page as a browser has it once it has read the start tags of that many links.
    pub fn parse_start(source: &Text, links: usize) -> Self {
        Self::flatten(tokens::build_tree(source, links))
    }

    /// For a page that was rendered from another text: moves each node's place to its source there.
    pub fn relocate(&mut self, source_of: impl Fn(Span) -> Span) {
        for node in &mut self.nodes {
            let source = source_of(widen(&node.span));
            node.span = source.start as u32..source.end as u32;
        }
    }

    fn flatten(tree: Tree) -> Self {
        let Tree {
            nodes: mut linked,
            attributes,
            is_cut,
            ..
        } = tree;
        let mut dom = Self {
            nodes: Vec::with_capacity(linked.len()),
            attributes,
            by_tag: FastMap::default(),
            by_id: OnceCell::new(),
            labels: OnceCell::new(),
            is_cut,
        };
        let mut placed = vec![ROOT; linked.len()];
        let mut pending = vec![(ROOT, ROOT)];
        while let Some((old, parent)) = pending.pop() {
            let (node, index) = (&mut linked[old as usize], dom.nodes.len());
            placed[old as usize] = index as u32;
            let outer = dom.nodes.get(parent as usize);
            dom.nodes.push(PlacedNode {
                content: std::mem::take(&mut node.content),
                span: node.span.clone(),
                parent,
                end: index as u32 + 1,
                form: placed[node.form as usize],
                name_bits: 0,
                is_hidden: outer.is_some_and(|outer| outer.is_hidden),
                is_aria_hidden: outer.is_some_and(|outer| outer.is_aria_hidden),
            });
            let mut child = node.last_child;
            if let NodeContent::Element { name, .. } = &dom.nodes[index].content {
                dom.by_tag.entry(name.clone()).or_default().push(index);
                let names = dom.node(index).attributes().map(|(name, _)| name);
                dom.nodes[index].name_bits = names.fold(0, |bits, name| bits | name_bit(name));
                dom.nodes[index].is_hidden |= dom.node(index).hides();
                dom.nodes[index].is_aria_hidden |= dom.node(index).lists("aria-hidden", "true");
                if dom.node(index).is_inert_template() {
                    child = ROOT;
                }
            }
            while child != ROOT {
                pending.push((child, index as u32));
                child = linked[child as usize].previous;
            }
        }
        for index in (1..dom.nodes.len()).rev() {
            let (parent, end) = (dom.nodes[index].parent as usize, dom.nodes[index].end);
            dom.nodes[parent].end = dom.nodes[parent].end.max(end);
        }
        dom
    }

    /// How many nodes and attributes it has.
    pub fn size(&self) -> usize {
        self.nodes.len() + self.attributes.len()
    }

    pub fn node(&self, index: usize) -> Node<'_> {
        Node { dom: self, index }
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn elements(&self) -> impl Iterator<Item = Node<'_>> {
        self.root().descendants().filter(|node| node.is_element())
    }

    /// The elements with one tag name, in document order.
    pub fn all<'a>(&'a self, tag: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.root().find(tag)
    }

    /// The elements with any of these tag names, in document order.
    pub fn all_of(&self, tags: &[&str]) -> Vec<Node<'_>> {
        let mut nodes: Vec<_> = tags.iter().flat_map(|tag| self.all(tag)).collect();
        nodes.sort_unstable_by_key(|node| node.index);
        nodes
    }

    /// The elements that have an attribute, in document order.
    pub fn with_attribute<'a>(&'a self, name: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let name = LocalName::from(name);
        // Most pages have it nowhere, which the flat list tells at once.
        let is_anywhere = self.attributes.iter().any(|(own, _)| *own == name);
        let nodes =
            (0..if is_anywhere { self.nodes.len() } else { 0 }).map(|index| self.node(index));
        nodes.filter(move |node| node.raw_attributes().iter().any(|(own, _)| *own == name))
    }

    pub fn by_id(&self, id: &str) -> Option<Node<'_>> {
        let ids = self.by_id.get_or_init(|| {
            (0..self.nodes.len())
                .rev()
                .filter_map(|index| Some((self.node(index).attr("id")?.to_owned(), index)))
                .collect()
        });
        ids.get(id).map(|&index| self.node(index))
    }

    pub fn labels_for<'a>(&'a self, id: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let labels = self.labels.get_or_init(|| {
            let mut labels = FastMap::<String, Vec<usize>>::default();
            self.all("label")
                .filter_map(|label| Some((label.attr("for")?, label.index)))
                .for_each(|(id, index)| labels.entry(id.to_owned()).or_default().push(index));
            labels
        });
        labels
            .get(id)
            .into_iter()
            .flatten()
            .map(|&index| self.node(index))
    }
}

/// A one-bit hash of an attribute's name. The compiler works it out for a name that the code spells.
#[inline]
fn name_bit(name: &str) -> u16 {
    let first = name.as_bytes().first().copied().unwrap_or_default();
    1 << ((usize::from(first) + 3 * name.len()) % 16)
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl<'a> Node<'a> {
    #[inline]
    fn entry(self) -> &'a PlacedNode {
        &self.dom.nodes[self.index]
    }

    pub fn dom(self) -> &'a Dom {
        self.dom
    }

    pub fn is_element(self) -> bool {
        matches!(self.entry().content, NodeContent::Element { .. })
    }

    /// Empty for anything but an element.
    #[inline]
    pub fn tag(self) -> &'a str {
        match &self.entry().content {
            NodeContent::Element { name, .. } => name,
            _ => "",
        }
    }

    pub fn is_svg(self) -> bool {
        matches!(
            self.entry().content,
            NodeContent::Element { is_svg: true, .. }
        )
    }

    #[inline]
    fn raw_attributes(self) -> &'a [(LocalName, Text)] {
        match &self.entry().content {
            NodeContent::Element { attributes, .. } => &self.dom.attributes[widen(attributes)],
            _ => &[],
        }
    }

    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.raw_attributes()
            .iter()
            .map(|(name, value)| (&**name, &**value))
    }

    #[inline]
    pub fn attr(self, name: &str) -> Option<&'a str> {
        if self.entry().name_bits & name_bit(name) == 0 {
            return None;
        }
        self.find_attr(name)
    }

    fn find_attr(self, name: &str) -> Option<&'a str> {
        self.raw_attributes()
            .iter()
            .find(|(own, _)| **own == *name)
            .map(|(_, value)| &**value)
    }

    #[inline]
    pub fn has(self, name: &str) -> bool {
        self.attr(name).is_some()
    }

    /// An attribute's trimmed value, if there is anything in it.
    #[inline]
    pub fn value(self, name: &str) -> Option<&'a str> {
        self.attr(name)
            .map(str::trim)
            .filter(|value| !value.is_empty())
    }

    /// Whether a space-separated attribute lists `token`, in any letter case.
    #[inline]
    pub fn lists(self, name: &str, token: &str) -> bool {
        self.attr(name).is_some_and(|value| {
            value
                .split_ascii_whitespace()
                .any(|own| own.eq_ignore_ascii_case(token))
        })
    }

    /// Whether its class or id has one of these lower-case fragments.
    pub fn is_styled_as(self, fragments: &[&str]) -> bool {
        self.attributes()
            .any(|(name, value)| matches!(name, "class" | "id") && has_fragment(value, fragments))
    }

    pub fn own_text(self) -> Option<&'a str> {
        match &self.entry().content {
            NodeContent::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn comment(self) -> Option<&'a str> {
        match &self.entry().content {
            NodeContent::Comment(text) => Some(text),
            _ => None,
        }
    }

    /// The start tag alone.
    pub fn tag_span(self) -> Span {
        widen(&self.entry().span)
    }

    /// From the start tag to the end of its last descendant.
    pub fn span(self) -> Span {
        let own = self.tag_span();
        own.start..own.end.max(self.dom.node(self.end() - 1).tag_span().end)
    }

    pub fn end(self) -> usize {
        self.entry().end as usize
    }

    pub fn contains(self, other: Self) -> bool {
        (self.index..self.end()).contains(&other.index)
    }

    pub fn parent(self) -> Option<Self> {
        (self.index != 0).then(|| self.dom.node(self.entry().parent as usize))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub fn is_inside(self, tag: &str) -> bool {
        self.ancestors().any(|ancestor| ancestor.tag() == tag)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.walk(|_| false)
    }

    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.index + 1..self.end()).map(|index| self.dom.node(index))
    }

    /// Its descendants, going inside only those that `enter` accepts.
    pub fn walk(self, enter: impl Fn(Self) -> bool) -> impl Iterator<Item = Self> {
        let mut next = self.index + 1;
        std::iter::from_fn(move || {
            let node = (next < self.end()).then(|| self.dom.node(next))?;
            next = if enter(node) { next + 1 } else { node.end() };
            Some(node)
        })
    }

    /// Its descendants with one tag name.
    pub fn find(self, tag: &str) -> impl Iterator<Item = Self> + use<'a> {
        let all = self
            .dom
            .by_tag
            .get(&LocalName::from(tag))
            .map_or(&[][..], Vec::as_slice);
        all[all.partition_point(|&index| index <= self.index)
            ..all.partition_point(|&index| index < self.end())]
            .iter()
            .map(|&index| self.dom.node(index))
    }

    /// The form that a control belongs to.
    pub fn form(self) -> Option<Self> {
        match self.value("form") {
            Some(id) => self.dom.by_id(id),
            None if self.entry().form != ROOT => Some(self.dom.node(self.entry().form as usize)),
            None => self.ancestors().find(|ancestor| ancestor.tag() == "form"),
        }
    }

    /// Whether it or an ancestor is never drawn, as far as markup alone can tell.
    pub fn is_hidden(self) -> bool {
        self.entry().is_hidden
    }

    /// Whether assistive technology meets it.
    pub fn is_exposed(self) -> bool {
        !self.is_hidden() && !self.entry().is_aria_hidden
    }
}
