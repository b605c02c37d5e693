//! Hands html5gum's tokens, which know their offsets, to html5ever's tree builder.

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Doctype, Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use html5ever::{Attribute, LocalName, QualName, local_name, ns};
use html5gum::emitters::callback::{Callback, CallbackEmitter, CallbackEvent};
use html5gum::{Emitter, ForwardingEmitter, State, Tokenizer};

use super::effort::Effort;
use super::sink::{Handle, Sink};
use super::tree::{MAX_ATTRIBUTES, Tree};
use crate::formats::Span;

/// Builds the tree, and stops early after `max_links` start tags of `a` elements.
pub(super) fn build_tree(source: &str, max_links: usize) -> Tree {
    let options = TreeBuilderOpts {
        scripting_enabled: false,
        ..TreeBuilderOpts::default()
    };
    let builder = TreeBuilder::new(Sink::new(Tree::for_source(source)), options);
    let bridge = Bridge {
        builder: &builder,
        source,
        effort: Effort::default(),
        tag: None,
        tag_start: 0,
        wants_value: false,
        markup_end: 0,
        keeps_white_space: false,
        next_state: None,
        links_left: max_links,
    };
    // The bridge yields a token only to stop the tokenizer.
    Tokenizer::new_with_emitter(source, Steered(CallbackEmitter::new(bridge))).next();
    let _ = builder.process_token(Token::EOFToken, 1);
    builder.sink.tree.into_inner()
}

struct Bridge<'a> {
    builder: &'a TreeBuilder<Handle, Sink>,
    source: &'a str,
    effort: Effort,
    /// The start tag that is being read.
    tag: Option<Tag>,
    tag_start: usize,
    /// Whether the attribute that is being read was kept.
    wants_value: bool,
    /// Where the last tag or comment ended, and so where a text starts.
    markup_end: usize,
    /// Inside a script, a style, a title or a textarea, and at the start of a `pre`.
    keeps_white_space: bool,
    next_state: Option<State>,
    links_left: usize,
}

fn send(builder: &TreeBuilder<Handle, Sink>, token: Token, span: Span) -> TokenSinkResult<Handle> {
    builder.sink.begin_token(span);
    builder.process_token(token, 1)
}

fn tendril(bytes: &[u8]) -> StrTendril {
    match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => String::from_utf8_lossy(bytes).as_ref().into(),
    }
}

fn local_name(bytes: &[u8]) -> LocalName {
    match str::from_utf8(bytes) {
        Ok(name) => name.into(),
        Err(_) => String::from_utf8_lossy(bytes).into(),
    }
}

fn new_tag(kind: TagKind, name: &[u8]) -> Tag {
    Tag {
        kind,
        name: local_name(name),
        attrs: Vec::new(),
        self_closing: false,
        had_duplicate_attributes: false,
    }
}

impl Bridge<'_> {
    fn add_attribute(&mut self, name: &[u8]) {
        let name = local_name(name);
        // An end tag's attributes mean nothing.
        let Some(tag) = &mut self.tag else { return };
        if tag.attrs.len() == MAX_ATTRIBUTES {
            self.builder.sink.cut();
        }
        // Of two attributes with one name, the first counts.
        self.wants_value = tag.attrs.iter().all(|earlier| earlier.name.local != name);
        if self.wants_value {
            tag.attrs.push(Attribute {
                name: QualName::new(None, ns!(), name),
                value: StrTendril::new(),
            });
        }
    }

    fn send_markup(&mut self, token: Token, span: Span) {
        self.markup_end = span.end;
        let _ = send(self.builder, token, span);
    }

    fn send_tag(&mut self, tag: Tag, span: Span) {
        let is_start = tag.kind == TagKind::StartTag;
        let opens_pre = is_start && matches!(tag.name, local_name!("pre") | local_name!("listing"));
        if is_start && tag.name == local_name!("a") {
            self.links_left = self.links_left.saturating_sub(1);
        }
        self.markup_end = span.end;
        let send = |tag| send(self.builder, Token::TagToken(tag), span);
        self.next_state = match self.effort.watch(self.builder, tag, send) {
            TokenSinkResult::Plaintext => Some(State::PlainText),
            TokenSinkResult::RawData(RawKind::Rcdata) => Some(State::RcData),
            TokenSinkResult::RawData(RawKind::Rawtext) => Some(State::RawText),
            TokenSinkResult::RawData(_) => Some(State::ScriptData),
            _ => None,
        };
        self.keeps_white_space = self.next_state.is_some() || opens_pre;
    }

    /// A NUL is a token of its own, which the builder drops or replaces, depending on where it stands.
    fn send_characters(&self, mut text: &[u8], mut span: Span) {
        while let Some(nul) = memchr::memchr(0, text) {
            let source = &self.source.as_bytes()[span.start..];
            let place = span.start + memchr::memchr(0, source).unwrap_or_default();
            self.send_text(&text[..nul], span.start..place);
            let _ = send(self.builder, Token::NullCharacterToken, place..place + 1);
            text = &text[nul + 1..];
            span.start = place + 1;
        }
        self.send_text(text, span);
    }

    fn send_text(&self, text: &[u8], span: Span) {
        let text = match text {
            [] => return,
            // Indentation is much of a page. As one space it builds the same tree, and takes no memory.
            _ if !self.keeps_white_space && text.trim_ascii_start().is_empty() => " ".into(),
            _ => tendril(text),
        };
        let _ = send(self.builder, Token::CharacterTokens(text), span);
    }
}

impl Callback<(), usize> for Bridge<'_> {
    fn handle_event(&mut self, event: CallbackEvent<'_>, at: html5gum::Span<usize>) -> Option<()> {
        let span = at.start..at.end;
        match event {
            CallbackEvent::OpenStartTag { name } => {
                self.tag = Some(new_tag(TagKind::StartTag, name));
                self.tag_start = span.start;
            }
            CallbackEvent::AttributeName { name } => self.add_attribute(name),
            CallbackEvent::AttributeValue { value } => {
                if self.wants_value {
                    self.tag.as_mut()?.attrs.last_mut()?.value = tendril(value);
                }
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                let mut tag = self.tag.take()?;
                tag.self_closing = self_closing;
                self.send_tag(tag, self.tag_start..span.end);
            }
            CallbackEvent::EndTag { name } => {
                let tag = new_tag(TagKind::EndTag, name);
                self.send_tag(tag, span);
            }
            CallbackEvent::String { value } => {
                self.send_characters(value, self.markup_end..span.end);
            }
            CallbackEvent::Comment { value } => {
                self.send_markup(Token::CommentToken(tendril(value)), span);
            }
            CallbackEvent::Doctype {
                name,
                public_identifier,
                system_identifier,
                force_quirks,
            } => {
                let doctype = Doctype {
                    name: Some(tendril(name)),
                    public_id: public_identifier.map(tendril),
                    system_id: system_identifier.map(tendril),
                    force_quirks,
                };
                self.send_markup(Token::DoctypeToken(doctype), span);
            }
            CallbackEvent::ProcessingInstruction { .. } => self.markup_end = span.end,
            CallbackEvent::Error(_) => {}
        }
        (self.links_left == 0 || self.builder.sink.is_cut()).then_some(())
    }
}

/// Lets the tree builder tell the tokenizer how to read what follows a tag, as the standard has it.
struct Steered<'a>(CallbackEmitter<Bridge<'a>, (), usize>);

impl ForwardingEmitter for Steered<'_> {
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
        let builder = self.0.callback_mut().builder;
        builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}
