//! Feeds html5gum's tokens, which know their offsets, to html5ever's tree builder, within limits.

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell};

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Doctype, Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use html5ever::{Attribute, LocalName, QualName, local_name, ns};
use html5gum::emitters::callback::{Callback, CallbackEmitter, CallbackEvent};
use html5gum::{Emitter, ForwardingEmitter, State, Tokenizer};

use crate::formats::Span;

const MAX_DEPTH: usize = 512;
const MAX_NODES: usize = 1_000_000;
const MAX_ATTRIBUTES: usize = 256;

pub(super) enum Content {
    Root,
    Element { name: QualName, attributes: Vec<Attribute> },
    Text(StrTendril),
    Comment(StrTendril),
}

pub(super) struct RawNode {
    pub content: Content,
    pub span: Span,
    pub children: Vec<usize>,
    /// The form that the parser tied it to, which need not be an ancestor.
    pub form: Option<usize>,
    parent: Option<usize>,
    depth: usize,
}

/// The nodes, with the root first, and whether a limit stopped the parse.
pub(super) fn build(source: &str) -> (Vec<RawNode>, bool) {
    let sink = Sink {
        nodes: RefCell::default(),
        span: RefCell::new(0..0),
        is_over_limit: Cell::new(false),
        no_name: QualName::new(None, ns!(), local_name!("")).into(),
    };
    sink.add(Content::Root);
    let builder = TreeBuilder::new(sink, TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() });
    let bridge = Bridge { builder: &builder, tag: None, next_state: None };
    // The bridge yields a token only to say that a limit was reached.
    let _ = Tokenizer::new_with_emitter(source, Forwarder(CallbackEmitter::new(bridge))).next();
    let _ = builder.process_token(Token::EOFToken, 1);
    (builder.sink.nodes.take(), builder.sink.is_over_limit.get())
}

struct Bridge<'a> {
    builder: &'a TreeBuilder<usize, Sink>,
    tag: Option<(Tag, usize)>,
    next_state: Option<State>,
}

fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

fn tendril(bytes: &[u8]) -> StrTendril {
    StrTendril::from_slice(&lossy(bytes))
}

fn new_tag(kind: TagKind, name: &[u8]) -> Tag {
    Tag {
        kind,
        name: LocalName::from(lossy(name)),
        self_closing: false,
        attrs: Vec::new(),
        had_duplicate_attributes: false,
    }
}

impl Bridge<'_> {
    fn send(&mut self, token: Token, span: Span) {
        self.builder.sink.span.replace(span);
        self.next_state = match self.builder.process_token(token, 1) {
            TokenSinkResult::Plaintext => Some(State::PlainText),
            TokenSinkResult::RawData(RawKind::Rcdata) => Some(State::RcData),
            TokenSinkResult::RawData(RawKind::Rawtext) => Some(State::RawText),
            TokenSinkResult::RawData(_) => Some(State::ScriptData),
            _ => None,
        };
    }
}

impl Callback<(), usize> for Bridge<'_> {
    fn handle_event(&mut self, event: CallbackEvent<'_>, span: html5gum::Span<usize>) -> Option<()> {
        let span = span.start..span.end;
        match (event, &mut self.tag) {
            (CallbackEvent::OpenStartTag { name }, _) => {
                self.tag = Some((new_tag(TagKind::StartTag, name), span.start))
            }
            (CallbackEvent::AttributeName { .. }, Some((tag, _))) if tag.attrs.len() == MAX_ATTRIBUTES => {
                self.builder.sink.is_over_limit.set(true)
            }
            (CallbackEvent::AttributeName { name }, Some((tag, _))) => tag.attrs.push(Attribute {
                name: QualName::new(None, ns!(), LocalName::from(lossy(name))),
                value: StrTendril::new(),
            }),
            (CallbackEvent::AttributeValue { value }, Some((tag, _))) => tag.attrs.last_mut()?.value = tendril(value),
            (CallbackEvent::CloseStartTag { self_closing }, _) => {
                let (tag, start) = self.tag.take()?;
                self.send(Token::TagToken(Tag { self_closing, ..tag }), start..span.end);
            }
            (CallbackEvent::EndTag { name }, _) => self.send(Token::TagToken(new_tag(TagKind::EndTag, name)), span),
            (CallbackEvent::String { value }, _) => self.send(Token::CharacterTokens(tendril(value)), span),
            (CallbackEvent::Comment { value }, _) => self.send(Token::CommentToken(tendril(value)), span),
            (CallbackEvent::Doctype { name, force_quirks, .. }, _) => self.send(
                Token::DoctypeToken(Doctype { name: Some(tendril(name)), force_quirks, ..Doctype::default() }),
                span,
            ),
            _ => {}
        }
        self.builder.sink.is_over_limit.get().then_some(())
    }
}

struct Forwarder<'a>(CallbackEmitter<Bridge<'a>, (), usize>);

impl ForwardingEmitter for Forwarder<'_> {
    type Token = ();

    fn inner(&mut self) -> &mut impl Emitter<Token = ()> {
        &mut self.0
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        let _ = self.0.emit_current_tag();
        self.0.callback_mut().next_state.take()
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.0.callback_mut().builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

struct Sink {
    nodes: RefCell<Vec<RawNode>>,
    /// The place of the token that is being built.
    span: RefCell<Span>,
    is_over_limit: Cell<bool>,
    no_name: RefCell<QualName>,
}

impl Sink {
    fn add(&self, content: Content) -> usize {
        let mut nodes = self.nodes.borrow_mut();
        nodes.push(RawNode {
            content,
            span: self.span.borrow().clone(),
            children: Vec::new(),
            form: None,
            parent: None,
            depth: 0,
        });
        self.is_over_limit.update(|is_over| is_over || nodes.len() > MAX_NODES);
        nodes.len() - 1
    }

    fn insert(&self, parent: usize, before: Option<usize>, child: NodeOrText<usize>) {
        let child = match child {
            NodeOrText::AppendNode(node) => node,
            NodeOrText::AppendText(text) => self.add(Content::Text(text)),
        };
        self.remove_from_parent(&child);
        let mut nodes = self.nodes.borrow_mut();
        let siblings = &mut nodes[parent].children;
        siblings.insert(
            before.and_then(|before| siblings.iter().rposition(|&sibling| sibling == before)).unwrap_or(siblings.len()),
            child,
        );
        (nodes[child].parent, nodes[child].depth) = (Some(parent), nodes[parent].depth + 1);
        self.is_over_limit.update(|is_over| is_over || nodes[child].depth > MAX_DEPTH);
    }

    fn parent(&self, node: usize) -> Option<usize> {
        self.nodes.borrow()[node].parent
    }
}

impl TreeSink for Sink {
    type Handle = usize;
    type Output = ();
    type ElemName<'a> = Ref<'a, QualName>;

    fn finish(self) {}
    fn parse_error(&self, _: Cow<'static, str>) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn get_document(&self) -> usize {
        0
    }

    fn elem_name<'a>(&'a self, target: &'a usize) -> Ref<'a, QualName> {
        let name = Ref::filter_map(self.nodes.borrow(), |nodes| match &nodes[*target].content {
            Content::Element { name, .. } => Some(name),
            _ => None,
        });
        name.unwrap_or_else(|_| self.no_name.borrow())
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> usize {
        self.add(Content::Element { name, attributes })
    }

    fn create_comment(&self, text: StrTendril) -> usize {
        self.add(Content::Comment(text))
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> usize {
        self.create_comment(data)
    }

    fn append(&self, parent: &usize, child: NodeOrText<usize>) {
        self.insert(*parent, None, child);
    }

    fn append_before_sibling(&self, sibling: &usize, child: NodeOrText<usize>) {
        if let Some(parent) = self.parent(*sibling) {
            self.insert(parent, Some(*sibling), child);
        }
    }

    fn append_based_on_parent_node(&self, element: &usize, previous: &usize, child: NodeOrText<usize>) {
        if self.parent(*element).is_some() {
            self.append_before_sibling(element, child)
        } else {
            self.append(previous, child)
        }
    }

    // A template keeps its contents as children here, and `Dom` leaves them out.
    fn get_template_contents(&self, target: &usize) -> usize {
        *target
    }

    fn allow_declarative_shadow_roots(&self, _: &usize) -> bool {
        false
    }

    fn same_node(&self, a: &usize, b: &usize) -> bool {
        a == b
    }

    fn add_attrs_if_missing(&self, target: &usize, more: Vec<Attribute>) {
        if let Content::Element { attributes, .. } = &mut self.nodes.borrow_mut()[*target].content {
            attributes.extend(more);
            attributes.truncate(MAX_ATTRIBUTES);
        }
    }

    fn associate_with_form(&self, target: &usize, form: &usize, _: (&usize, Option<&usize>)) {
        self.nodes.borrow_mut()[*target].form = Some(*form);
    }

    fn remove_from_parent(&self, target: &usize) {
        let mut nodes = self.nodes.borrow_mut();
        if let Some(parent) = nodes[*target].parent.take()
            && let Some(at) = nodes[parent].children.iter().rposition(|child| child == target)
        {
            nodes[parent].children.remove(at);
        }
    }

    fn reparent_children(&self, node: &usize, new_parent: &usize) {
        let mut nodes = self.nodes.borrow_mut();
        let children = std::mem::take(&mut nodes[*node].children);
        children.iter().for_each(|&child| nodes[child].parent = Some(*new_parent));
        nodes[*new_parent].children.extend(children);
    }
}
