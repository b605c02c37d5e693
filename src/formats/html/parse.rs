//! Hands html5gum's tokens, which know their offsets, to html5ever's tree builder.

use std::mem::take;

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Doctype, Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use html5ever::{Attribute, LocalName, QualName, local_name, ns};
use html5gum::{Emitter, State, Tokenizer};
use typed_arena::Arena;

use super::effort::Effort;
use super::sink::{Builder, Handle, Sink};
use super::tree::{MAX_ATTRIBUTES, Tree};
use crate::formats::Span;

/// Builds the tree, and stops early after `max_links` start tags of `a` elements.
pub(super) fn build_tree(source: &str, max_links: usize) -> Tree {
    let options = TreeBuilderOpts {
        scripting_enabled: false,
        ..TreeBuilderOpts::default()
    };
    let handles = Arena::new();
    let builder = TreeBuilder::new(Sink::new(Tree::for_source(source), &handles), options);
    let bridge = Bridge {
        builder: &builder,
        source,
        effort: Effort::default(),
        position: 0,
        markup_start: 0,
        text: Vec::new(),
        text_span: 0..0,
        tag: OpenTag::default(),
        comment: Vec::new(),
        doctype: Doctype::default(),
        raw_element: None,
        is_at_start_of_pre: false,
        links_left: max_links,
        is_done: false,
    };
    // The bridge yields a token only to stop the tokenizer.
    Tokenizer::new_with_emitter(source, bridge).next();
    let _ = builder.process_token(Token::EOFToken, 1);
    builder.sink.tree.into_inner()
}

/// Puts the builder's tokens together from the tokenizer's calls. html5gum's own emitters would first make tokens of
/// another kind, which takes about a twelfth longer.
struct Bridge<'a, 'tree> {
    builder: &'a Builder<'tree>,
    source: &'a str,
    effort: Effort,
    /// How far the tokenizer has read.
    position: usize,
    /// Where the tag or comment that it is reading starts.
    markup_start: usize,
    /// The text since the last tag or comment.
    text: Vec<u8>,
    text_span: Span,
    tag: OpenTag,
    comment: Vec<u8>,
    doctype: Doctype,
    /// The open script, style, title or the like, which only its own end tag closes.
    raw_element: Option<LocalName>,
    is_at_start_of_pre: bool,
    links_left: usize,
    is_done: bool,
}

/// The tag that is being read.
#[derive(Default)]
struct OpenTag {
    is_start: bool,
    name: Vec<u8>,
    is_self_closing: bool,
    attributes: Vec<Attribute>,
    attribute_name: Vec<u8>,
    attribute_value: Vec<u8>,
}

impl OpenTag {
    fn begin(&mut self, is_start: bool) {
        self.is_start = is_start;
        self.name.clear();
    }

    fn end_attribute(&mut self) {
        // An end tag's attributes mean nothing.
        if self.is_start && !self.attribute_name.is_empty() {
            let name = QualName::new(None, ns!(), converted(&self.attribute_name));
            // Of two attributes with one name, the first counts.
            if self.attributes.iter().all(|earlier| earlier.name != name) {
                let value = converted(&self.attribute_value);
                self.attributes.push(Attribute { name, value });
            }
        }
        self.attribute_name.clear();
        self.attribute_value.clear();
    }

    fn finish(&mut self) -> Tag {
        Tag {
            kind: if self.is_start {
                TagKind::StartTag
            } else {
                TagKind::EndTag
            },
            name: converted(&self.name),
            self_closing: take(&mut self.is_self_closing),
            attrs: take(&mut self.attributes),
            had_duplicate_attributes: false,
        }
    }
}

/// A name or a text of the builder's. The tokenizer's bytes are UTF-8, as its source is.
fn converted<T: for<'a> From<&'a str>>(bytes: &[u8]) -> T {
    str::from_utf8(bytes).unwrap_or("\u{fffd}").into()
}

fn append(field: &mut Option<StrTendril>, bytes: &[u8]) {
    let text = field.get_or_insert_default();
    text.push_slice(&String::from_utf8_lossy(bytes));
}

fn send<'a>(builder: &Builder<'a>, token: Token, span: Span) -> TokenSinkResult<Handle<'a>> {
    builder.sink.begin_token(span);
    builder.process_token(token, 1)
}

impl Bridge<'_, '_> {
    fn end_attribute(&mut self) {
        self.tag.end_attribute();
        if self.tag.attributes.len() > MAX_ATTRIBUTES {
            self.builder.sink.cut();
            self.is_done = true;
        }
    }

    /// Sends the text before the tag or comment that has just been read, and returns the place of that.
    fn end_markup(&mut self) -> Span {
        self.send_characters();
        self.text_span = self.position..self.position;
        self.markup_start..self.position
    }

    /// A NUL is a token of its own, which the builder drops or replaces, depending on where it stands.
    fn send_characters(&mut self) {
        let mut text = &self.text[..];
        let mut span = self.text_span.clone();
        while let Some(nul) = memchr::memchr(0, text) {
            let source = &self.source.as_bytes()[span.start..];
            let place = span.start + memchr::memchr(0, source).unwrap_or_default();
            self.send_text(&text[..nul], span.start..place);
            let _ = send(self.builder, Token::NullCharacterToken, place..place + 1);
            text = &text[nul + 1..];
            span.start = place + 1;
        }
        self.send_text(text, span);
        self.text.clear();
    }

    fn send_text(&self, text: &[u8], span: Span) {
        let keeps_white_space = self.raw_element.is_some() || self.is_at_start_of_pre;
        let text = match text {
            [] => return,
            // Indentation is much of a page. As one space it builds the same tree, and takes no memory.
            _ if !keeps_white_space && text.trim_ascii_start().is_empty() => " ".into(),
            _ => converted(text),
        };
        let _ = send(self.builder, Token::CharacterTokens(text), span);
    }
}

impl Emitter for Bridge<'_, '_> {
    type Token = ();

    fn pop_token(&mut self) -> Option<()> {
        self.is_done.then_some(())
    }

    fn move_position(&mut self, offset: isize) {
        self.position = self.position.wrapping_add_signed(offset);
    }

    fn emit_string(&mut self, text: &[u8]) {
        self.text.extend_from_slice(text);
        self.text_span.end = self.position;
    }

    fn emit_eof(&mut self) {
        self.send_characters();
    }

    fn start_open_tag(&mut self) {
        self.markup_start = self.position - "<".len();
    }

    fn init_start_tag(&mut self) {
        self.tag.begin(true);
    }

    fn init_end_tag(&mut self) {
        self.tag.begin(false);
    }

    fn push_tag_name(&mut self, name: &[u8]) {
        self.tag.name.extend_from_slice(name);
    }

    fn set_self_closing(&mut self) {
        self.tag.is_self_closing = self.tag.is_start;
    }

    fn init_attribute(&mut self) {
        self.end_attribute();
    }

    fn push_attribute_name(&mut self, name: &[u8]) {
        self.tag.attribute_name.extend_from_slice(name);
    }

    fn push_attribute_value(&mut self, value: &[u8]) {
        self.tag.attribute_value.extend_from_slice(value);
    }

    /// The builder tells the tokenizer how to read what follows a tag, as the standard has it.
    fn emit_current_tag(&mut self) -> Option<State> {
        self.end_attribute();
        let span = self.end_markup();
        let tag = self.tag.finish();
        let name = tag.name.clone();
        let is_start = self.tag.is_start;
        self.is_at_start_of_pre =
            is_start && matches!(name, local_name!("pre") | local_name!("listing"));
        if is_start && name == local_name!("a") {
            self.links_left = self.links_left.saturating_sub(1);
        }
        let send = |tag| send(self.builder, Token::TagToken(tag), span);
        let next_state = match self.effort.watch(self.builder, tag, send) {
            TokenSinkResult::Plaintext => Some(State::PlainText),
            TokenSinkResult::RawData(RawKind::Rcdata) => Some(State::RcData),
            TokenSinkResult::RawData(RawKind::Rawtext) => Some(State::RawText),
            TokenSinkResult::RawData(_) => Some(State::ScriptData),
            _ => None,
        };
        self.is_done = self.links_left == 0 || self.builder.sink.is_cut();
        self.raw_element = next_state.is_some().then_some(name);
        next_state
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        let open = self.raw_element.as_ref();
        open.is_some_and(|name| name.as_bytes() == self.tag.name)
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        (self.builder).adjusted_current_node_present_but_not_in_html_namespace()
    }

    fn init_comment(&mut self) {
        self.comment.clear();
    }

    fn push_comment(&mut self, text: &[u8]) {
        self.comment.extend_from_slice(text);
    }

    fn emit_current_comment(&mut self) {
        let span = self.end_markup();
        let comment = Token::CommentToken(converted(&self.comment));
        let _ = send(self.builder, comment, span);
        self.is_done = self.builder.sink.is_cut();
    }

    fn init_doctype(&mut self) {
        self.doctype = Doctype::default();
    }

    fn push_doctype_name(&mut self, name: &[u8]) {
        append(&mut self.doctype.name, name);
    }

    fn set_doctype_public_identifier(&mut self, id: &[u8]) {
        self.doctype.public_id = Some(converted(id));
    }

    fn push_doctype_public_identifier(&mut self, id: &[u8]) {
        append(&mut self.doctype.public_id, id);
    }

    fn set_doctype_system_identifier(&mut self, id: &[u8]) {
        self.doctype.system_id = Some(converted(id));
    }

    fn push_doctype_system_identifier(&mut self, id: &[u8]) {
        append(&mut self.doctype.system_id, id);
    }

    fn set_force_quirks(&mut self) {
        self.doctype.force_quirks = true;
    }

    fn emit_current_doctype(&mut self) {
        let span = self.end_markup();
        let doctype = Token::DoctypeToken(take(&mut self.doctype));
        let _ = send(self.builder, doctype, span);
    }

    // The tree leaves processing instructions out.
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_current_processing_instruction(&mut self) {
        self.end_markup();
    }

    // Faulty markup is mended as in a browser, and not reported.
    fn emit_error(&mut self, _: html5gum::Error) {}
    fn should_emit_errors(&mut self) -> bool {
        false
    }

    // Only html5gum's own tests call this.
    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
}
