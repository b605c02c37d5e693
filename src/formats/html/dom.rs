//! A parsed page in document order, so that a subtree is a range and nothing needs recursion.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::parse::build_tree;
use super::tag::{Tag, is_listed};
use super::tree::{Linked, NodeContent, Pool, ROOT, Tree, widen};
use crate::formats::{FastMap, Span, Text, has_fragment};

#[derive(Serialize, Deserialize)]
pub(crate) struct Dom {
    nodes: Vec<PlacedNode>,
    pool: Pool,
    elements: Vec<u32>,
    /// The elements of each name.
    by_tag: FastMap<Box<str>, Vec<u32>>,
    /// The form that the parser tied each control to.
    forms: FastMap<u32, u32>,
    #[serde(skip)]
    by_id: OnceCell<FastMap<String, usize>>,
    #[serde(skip)]
    labels: OnceCell<FastMap<String, Vec<usize>>>,
    /// The text of each element that names another, by its index. Thousands of controls may share one.
    #[serde(skip)]
    pub(super) label_texts: RefCell<FastMap<usize, String>>,
    weight: usize,
    /// A limit stopped the parse, so the page is not all here.
    pub is_cut: bool,
}

#[derive(Serialize, Deserialize)]
struct PlacedNode {
    content: NodeContent,
    span: Range<u32>,
    parent: u32,
    /// One past its last descendant.
    end: u32,
    is_inline: bool,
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
        Self::flatten(build_tree(source, links))
    }

    /// The tree as bytes, to be put aside. Only this build's `unpack` reads them.
    pub fn pack(&self) -> Option<Vec<u8>> {
        postcard::to_extend(self, Vec::with_capacity(self.bytes())).ok()
    }

    pub fn unpack(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }

    /// For a page that was rendered from another text: moves each node's place to its source there.
    pub fn relocate(&mut self, source_of: impl Fn(Span) -> Span) {
        for node in &mut self.nodes {
            let source = source_of(widen(&node.span));
            node.span = source.start as u32..source.end as u32;
        }
    }

    fn flatten(mut tree: Tree) -> Self {
        let mut linked = tree.nodes;
        tree.pool.finish();
        let tags = Vec::from_iter(tree.pool.names().map(Tag::of));
        let mut dom = Self {
            pool: tree.pool,
            weight: 0,
            nodes: Vec::with_capacity(linked.len()),
            elements: Vec::new(),
            by_tag: FastMap::default(),
            forms: FastMap::default(),
            by_id: OnceCell::new(),
            labels: OnceCell::new(),
            label_texts: RefCell::default(),
            is_cut: tree.is_cut,
        };
        // Where each node of the tree went.
        let mut places = vec![ROOT; linked.len()];
        let mut by_tag = vec![Vec::new(); tags.len()];
        let mut current = ROOT as usize;
        'tree: loop {
            let node = &mut linked[current];
            let placed = dom.place(node, places[node.parent as usize], &tags);
            places[current] = placed.index as u32;
            if let NodeContent::Element { name, .. } = placed.entry().content {
                by_tag[usize::from(name)].push(placed.index as u32);
            }
            if node.first_child != ROOT && !(placed.is_hidden() && placed.is_inert_template()) {
                current = node.first_child as usize;
                continue;
            }
            while linked[current].next == ROOT {
                if current == ROOT as usize {
                    break 'tree;
                }
                current = linked[current].parent as usize;
                dom.nodes[places[current] as usize].end = dom.nodes.len() as u32;
            }
            current = linked[current].next as usize;
        }
        let by_tag = dom
            .pool
            .names()
            .zip(by_tag)
            .filter(|(_, all)| !all.is_empty());
        dom.by_tag = by_tag.map(|(name, all)| (name.into(), all)).collect();
        let place = |node: u32| places[node as usize];
        let tied = tree.forms.iter();
        let tied = tied.map(|&(control, form)| (place(control), place(form)));
        dom.forms = tied
            .filter(|(control, form)| (ROOT + 1..*control).contains(form))
            .collect();
        dom
    }

    /// Adds the node that comes next in document order. `tags` has what each of the pool's names means as a tag.
    fn place(&mut self, node: &mut Linked, parent: u32, tags: &[Tag]) -> Node<'_> {
        let index = self.nodes.len();
        let outer = self.nodes.get(parent as usize);
        let mut placed = PlacedNode {
            content: std::mem::take(&mut node.content),
            span: node.span.clone(),
            parent,
            end: index as u32 + 1,
            is_inline: true,
            is_hidden: outer.is_some_and(|outer| outer.is_hidden),
            is_aria_hidden: outer.is_some_and(|outer| outer.is_aria_hidden),
        };
        match &placed.content {
            NodeContent::Root => {}
            NodeContent::Text(text) | NodeContent::Comment(text) => self.weight += 100 + text.len(),
            NodeContent::Element { name, .. } => {
                self.elements.push(index as u32);
                let tag = tags[usize::from(*name)];
                let attributes = self.pool.attributes_of(&placed.content).iter();
                self.weight += 100 + attributes.map(|own| 100 + own.value.len()).sum::<usize>();
                let attributes = self.pool.pairs_of(&placed.content);
                placed.is_inline = tag == Tag::Inline;
                placed.is_hidden |= tag.hides(attributes.clone());
                placed.is_aria_hidden |= { attributes }
                    .any(|(name, value)| name == "aria-hidden" && is_listed(value, "true"));
            }
        }
        self.nodes.push(placed);
        self.node(index)
    }

    /// About how many bytes it takes, with the facts that are read from it.
    pub fn weight(&self) -> usize {
        self.weight
    }

    /// The bytes that it takes by itself.
    pub fn bytes(&self) -> usize {
        self.pool.bytes() + size_of_val(&self.nodes[..]) + 2 * size_of_val(&self.elements[..])
    }

    pub fn node(&self, index: usize) -> Node<'_> {
        Node { dom: self, index }
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn elements(&self) -> impl Iterator<Item = Node<'_>> {
        self.elements.iter().map(|&index| self.node(index as usize))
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
    pub fn with_attribute(&self, name: &str) -> impl Iterator<Item = Node<'_>> {
        let is_known = self.pool.names().any(|own| own == name);
        let elements = self.elements().take_while(move |_| is_known);
        elements.filter(move |node| node.has(name))
    }

    pub fn by_id(&self, id: &str) -> Option<Node<'_>> {
        let ids = self.by_id.get_or_init(|| {
            let ids = self
                .elements()
                .filter_map(|node| Some((node.attr("id")?.to_owned(), node.index)));
            // From a list, the map gets its size at once. Of two elements with one id, the first stays.
            Vec::from_iter(ids).into_iter().rev().collect()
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

impl<'a> Node<'a> {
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
    pub fn tag(self) -> &'a str {
        match &self.entry().content {
            NodeContent::Element { name, .. } => self.dom.pool.name(*name),
            _ => "",
        }
    }

    pub fn is_svg(self) -> bool {
        matches!(
            self.entry().content,
            NodeContent::Element { is_svg: true, .. }
        )
    }

    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> + Clone {
        self.dom.pool.pairs_of(&self.entry().content)
    }

    // Inlined, a name is compared without a call. Those calls took a twentieth of a shop's score.
    #[inline]
    pub fn attr(self, name: &str) -> Option<&'a str> {
        let pool = &self.dom.pool;
        let attributes = pool.attributes_of(&self.entry().content);
        let found = attributes.iter().find(|own| pool.name(own.name) == name)?;
        Some(pool.text(&found.value))
    }

    pub fn has(self, name: &str) -> bool {
        self.attr(name).is_some()
    }

    /// An attribute's trimmed value, if there is anything in it.
    pub fn value(self, name: &str) -> Option<&'a str> {
        self.attr(name)
            .map(str::trim)
            .filter(|value| !value.is_empty())
    }

    /// Whether a space-separated attribute lists `token`, in any letter case.
    pub fn lists(self, name: &str, token: &str) -> bool {
        self.attr(name).is_some_and(|value| is_listed(value, token))
    }

    /// Whether its class or id has one of these lower-case fragments.
    pub fn is_styled_as(self, fragments: &[&str]) -> bool {
        let has = |name| {
            self.attr(name)
                .is_some_and(|value| has_fragment(value, fragments))
        };
        has("class") || has("id")
    }

    pub fn own_text(self) -> Option<&'a str> {
        match &self.entry().content {
            NodeContent::Text(text) => Some(self.dom.pool.text(text)),
            _ => None,
        }
    }

    /// A text without the white space around it, unless that is all it has.
    pub fn trimmed_text(self) -> Option<&'a str> {
        Some(self.own_text()?.trim()).filter(|text| !text.is_empty())
    }

    pub fn comment(self) -> Option<&'a str> {
        match &self.entry().content {
            NodeContent::Comment(text) => Some(self.dom.pool.text(text)),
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
        self.dom.by_tag.contains_key(tag) && self.ancestors().any(|ancestor| ancestor.tag() == tag)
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
        let all = self.dom.by_tag.get(tag).map_or(&[][..], Vec::as_slice);
        let count_before = |end: usize| all.partition_point(|&index| (index as usize) < end);
        all[count_before(self.index + 1)..count_before(self.end())]
            .iter()
            .map(|&index| self.dom.node(index as usize))
    }

    /// The form that a control belongs to.
    pub fn form(self) -> Option<Self> {
        match self.value("form") {
            Some(id) => self.dom.by_id(id),
            None => match self.dom.forms.get(&(self.index as u32)) {
                Some(&form) => Some(self.dom.node(form as usize)),
                None => self.ancestors().find(|ancestor| ancestor.tag() == "form"),
            },
        }
    }

    /// True of anything but an element too.
    pub fn is_inline(self) -> bool {
        self.entry().is_inline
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
