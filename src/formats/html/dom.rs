//! A parsed page in document order, so that a subtree is a range and nothing needs recursion.

use std::cell::OnceCell;
use std::collections::HashMap;

use html5ever::{LocalName, ns};

use super::tree::{self, Content};
use crate::formats::{Span, contains_any_case};

pub(crate) struct Dom {
    nodes: Vec<Entry>,
    by_tag: HashMap<LocalName, Vec<usize>>,
    by_id: OnceCell<HashMap<String, usize>>,
    labels: OnceCell<HashMap<String, Vec<usize>>>,
    /// A limit stopped the parse, so the page is not all here.
    pub is_cut: bool,
}

struct Entry {
    content: Content,
    span: Span,
    parent: usize,
    /// One past its last descendant.
    end: usize,
    form: Option<usize>,
    is_hidden: bool,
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
    pub fn parse(source: &str) -> Self {
        let (mut raw, is_cut) = tree::build(source);
        let mut dom = Self {
            nodes: Vec::with_capacity(raw.len()),
            by_tag: HashMap::new(),
            by_id: OnceCell::new(),
            labels: OnceCell::new(),
            is_cut,
        };
        let mut placed = vec![0; raw.len()];
        let mut pending = vec![(0, 0)];
        while let Some((old, parent)) = pending.pop() {
            let (node, index) = (&mut raw[old], dom.nodes.len());
            placed[old] = index;
            let content = std::mem::replace(&mut node.content, Content::Root);
            if let Content::Element { name, .. } = &content {
                dom.by_tag.entry(name.local.clone()).or_default().push(index);
            }
            dom.nodes.push(Entry {
                content,
                span: node.span.clone(),
                parent,
                end: index + 1,
                form: node.form.map(|form| placed[form]),
                is_hidden: false,
            });
            dom.nodes[index].is_hidden = dom.nodes[parent].is_hidden || dom.node(index).hides();
            if dom.node(index).tag() != "template" {
                pending.extend(node.children.iter().rev().map(|&child| (child, index)));
            }
        }
        for index in (1..dom.nodes.len()).rev() {
            let (parent, end) = (dom.nodes[index].parent, dom.nodes[index].end);
            dom.nodes[parent].end = dom.nodes[parent].end.max(end);
        }
        dom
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

    pub fn by_id(&self, id: &str) -> Option<Node<'_>> {
        let ids = self.by_id.get_or_init(|| {
            (0..self.nodes.len())
                .rev()
                .filter_map(|index| Some((self.node(index).attr("id")?.to_owned(), index)))
                .collect()
        });
        ids.get(id).map(|&index| self.node(index))
    }

    pub(super) fn labels_for<'a>(&'a self, id: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let labels = self.labels.get_or_init(|| {
            let mut labels = HashMap::<String, Vec<usize>>::new();
            self.all("label")
                .filter_map(|label| Some((label.attr("for")?, label.index)))
                .for_each(|(id, index)| labels.entry(id.to_owned()).or_default().push(index));
            labels
        });
        labels.get(id).into_iter().flatten().map(|&index| self.node(index))
    }
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.dom.nodes[self.index]
    }

    pub fn dom(self) -> &'a Dom {
        self.dom
    }

    pub fn is_element(self) -> bool {
        matches!(self.entry().content, Content::Element { .. })
    }

    /// Empty for anything but an element.
    pub fn tag(self) -> &'a str {
        match &self.entry().content {
            Content::Element { name, .. } => &name.local,
            _ => "",
        }
    }

    pub fn is_svg(self) -> bool {
        matches!(&self.entry().content, Content::Element { name, .. } if name.ns == ns!(svg))
    }

    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let attributes = match &self.entry().content {
            Content::Element { attributes, .. } => attributes.as_slice(),
            _ => &[],
        };
        attributes.iter().map(|attribute| (&*attribute.name.local, &*attribute.value))
    }

    pub fn attr(self, name: &str) -> Option<&'a str> {
        self.attributes().find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    pub fn has(self, name: &str) -> bool {
        self.attr(name).is_some()
    }

    /// An attribute's trimmed value, if there is anything in it.
    pub fn value(self, name: &str) -> Option<&'a str> {
        self.attr(name).map(str::trim).filter(|value| !value.is_empty())
    }

    /// Whether a space-separated attribute lists `token`, in any letter case.
    pub fn lists(self, name: &str, token: &str) -> bool {
        self.attr(name).is_some_and(|value| value.split_ascii_whitespace().any(|own| own.eq_ignore_ascii_case(token)))
    }

    /// Whether its class or id has one of these lower-case fragments.
    pub fn is_styled_as(self, fragments: &[&str]) -> bool {
        self.attributes().any(|(name, value)| {
            matches!(name, "class" | "id") && fragments.iter().any(|fragment| contains_any_case(value, fragment))
        })
    }

    pub fn own_text(self) -> Option<&'a str> {
        match &self.entry().content {
            Content::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn comment(self) -> Option<&'a str> {
        match &self.entry().content {
            Content::Comment(text) => Some(text),
            _ => None,
        }
    }

    /// The start tag alone.
    pub fn tag_span(self) -> Span {
        self.entry().span.clone()
    }

    /// From the start tag to the end of its last descendant.
    pub fn span(self) -> Span {
        let own = self.tag_span();
        own.start..own.end.max(self.dom.nodes[self.end() - 1].span.end)
    }

    pub fn end(self) -> usize {
        self.entry().end
    }

    pub fn contains(self, other: Self) -> bool {
        (self.index..self.end()).contains(&other.index)
    }

    pub fn parent(self) -> Option<Self> {
        (self.index != 0).then(|| self.dom.node(self.entry().parent))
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
        let all = self.dom.by_tag.get(&LocalName::from(tag)).map_or(&[][..], Vec::as_slice);
        all[all.partition_point(|&index| index <= self.index)..all.partition_point(|&index| index < self.end())]
            .iter()
            .map(|&index| self.dom.node(index))
    }

    /// The form that a control belongs to.
    pub fn form(self) -> Option<Self> {
        match self.value("form") {
            Some(id) => self.dom.by_id(id),
            None => self
                .entry()
                .form
                .map(|form| self.dom.node(form))
                .or_else(|| self.ancestors().find(|ancestor| ancestor.tag() == "form")),
        }
    }

    /// Whether it or an ancestor is never drawn, as far as markup alone can tell.
    pub fn is_hidden(self) -> bool {
        self.entry().is_hidden
    }

    fn hides(self) -> bool {
        let hides_inline = |style: &str| {
            let declarations = style.split(';').filter_map(|declaration| declaration.split_once(':'));
            declarations.map(|(name, value)| (name.trim(), value.trim())).any(|(name, value)| {
                (name == "display" && value.starts_with("none"))
                    || (name == "visibility" && value.starts_with("hidden"))
            })
        };
        // A style on the whole page is a guard against flicker, and the text behind it is the content.
        let is_page = matches!(self.tag(), "html" | "body");
        matches!(self.tag(), "head" | "script" | "style" | "template" | "title" | "datalist" | "noembed" | "noframes")
            || (self.tag() == "dialog" && !self.has("open"))
            || (!is_page
                && self.attributes().any(|(name, value)| name == "hidden" || (name == "style" && hides_inline(value))))
    }

    pub fn is_inline(self) -> bool {
        matches!(
            self.tag(),
            "" | "a"
                | "abbr"
                | "b"
                | "bdi"
                | "bdo"
                | "big"
                | "cite"
                | "code"
                | "data"
                | "del"
                | "em"
                | "font"
                | "i"
                | "ins"
                | "mark"
                | "s"
                | "small"
                | "span"
                | "strike"
                | "strong"
                | "sub"
                | "sup"
                | "time"
                | "u"
        )
    }

    /// Its text with white space collapsed. A visible element's hidden parts are left out.
    pub fn text(self) -> String {
        self.text_where(|_| true, usize::MAX)
    }

    /// The text of the parts that `enter` accepts, stopping once it is past `limit` bytes.
    pub fn text_where(self, enter: impl Fn(Self) -> bool, limit: usize) -> String {
        let mut text = String::new();
        let mut blocks: Vec<usize> = Vec::new();
        let mut needs_space = false;
        for node in self.walk(|node| enter(node) && !node.hides_within(self)) {
            while blocks.pop_if(|end| *end <= node.index).is_some() {
                needs_space = true;
            }
            if let Some(words) = node.own_text() {
                for (position, word) in words.split(char::is_whitespace).enumerate() {
                    needs_space |= position > 0;
                    if !word.is_empty() && text.len() <= limit {
                        text.extend((std::mem::take(&mut needs_space) && !text.is_empty()).then_some(' '));
                        text.push_str(word);
                    }
                }
            } else if !node.is_inline() {
                needs_space = true;
                blocks.push(node.end());
            }
            if text.len() > limit {
                break;
            }
        }
        text
    }

    fn hides_within(self, outer: Self) -> bool {
        if outer.is_hidden() { matches!(self.tag(), "script" | "style") } else { self.is_hidden() }
    }

    /// The raw text of a script or a style.
    pub fn raw_text(self) -> std::borrow::Cow<'a, str> {
        let mut parts = self.children().filter_map(Self::own_text);
        let first = parts.next().unwrap_or_default();
        parts.fold(first.into(), |all, part| all + part)
    }
}
