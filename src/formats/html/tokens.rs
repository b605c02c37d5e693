//! Hands html5gum's tokens, which know their offsets, to html5ever's tree builder.
//!
//! Scripts, styles and most attribute values stand in the source as they are, and are never copied.

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Doctype, Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::TreeBuilder;
use html5ever::{LocalName, QualName, local_name, ns};
use html5gum::{Emitter, Error, State};

use super::fast_path::Context;
use super::interner::NameId;
use super::pending::{PendingText, lossy};
use super::sink::{Handle, Sink};
use super::tree::{Attribute, MAX_ATTRIBUTES, NodeContent};
use crate::formats::Span;

/// What the builder gets in place of a raw text.
const STAND_IN: &str = "x";

/// A name's first letter comes alone, and is not worth a call to copy it.
#[inline]
fn push_part(name: &mut Vec<u8>, part: &[u8]) {
    match part {
        [letter] => name.push(*letter),
        _ => name.extend_from_slice(part),
    }
}

#[derive(Default)]
struct TagSoFar {
    is_start: bool,
    is_self_closing: bool,
    name: Vec<u8>,
    attribute_name: Vec<u8>,
    attribute_value: PendingText,
}

/// What the text after a tag is.
#[derive(Clone, Copy)]
enum TextKind {
    Flow,
    /// It keeps its white space, as in a title or a textarea, and at the start of a `pre`.
    Preformatted,
    /// That of a script, a style or the like, which the builder stores unread.
    Raw,
}

pub(super) struct Bridge<'a, 'n> {
    builder: &'a TreeBuilder<Handle<'n>, Sink<'n>>,
    source: &'a str,
    pub position: usize,
    /// Where the last `<` stood.
    markup_start: usize,
    text: PendingText,
    text_end: usize,
    text_kind: TextKind,
    tag: TagSoFar,
    last_start_tag: Vec<u8>,
    /// A comment, or a doctype's name.
    declaration: PendingText,
    doctype: Doctype,
    pub links_left: usize,
    /// The builder's form of each name. Making one anew hashes it, and may lock a table that all threads share.
    atoms: Vec<Option<LocalName>>,
    /// After how many more tags to look whether the fast path can go on, and to stop the tokenizer if it can.
    pub looks_left: usize,
    pub paused_in: Option<Context>,
    pub has_frameset: bool,
}

impl<'a, 'n> Bridge<'a, 'n> {
    pub fn new(
        builder: &'a TreeBuilder<Handle<'n>, Sink<'n>>,
        source: &'a str,
        max_links: usize,
    ) -> Self {
        Self {
            builder,
            source,
            position: 0,
            markup_start: 0,
            text: PendingText::default(),
            text_end: 0,
            text_kind: TextKind::Flow,
            tag: TagSoFar::default(),
            last_start_tag: Vec::new(),
            declaration: PendingText::default(),
            doctype: Doctype::default(),
            links_left: max_links,
            atoms: Vec::new(),
            looks_left: 0,
            paused_in: None,
            has_frameset: false,
        }
    }

    /// Goes on where the fast path stopped, and gives the builder the start tags of the elements that it left open.
    pub fn resume(&mut self, position: usize, open: impl Iterator<Item = u32>) {
        self.position = position;
        self.text.start_at(position);
        let sink = &self.builder.sink;
        for element in open {
            let content = sink.tree.borrow_mut().node(element).content;
            if let NodeContent::Element {
                name, attributes, ..
            } = content
            {
                self.begin_tag(TagKind::StartTag);
                sink.attributes
                    .borrow_mut()
                    .extend(&sink.tree.borrow().attributes[attributes.indices()]);
                sink.made_already.set(Some(element));
                let atom = self.atom(name);
                let _ = self.send_tag(name, atom);
            }
        }
        sink.made_already.set(None);
    }

    pub fn finish(self) {
        let _ = self.builder.process_token(Token::EOFToken, 1);
    }

    #[inline]
    fn send(&self, token: Token, span: Span) -> TokenSinkResult<Handle<'n>> {
        self.builder.sink.begin_token(span);
        self.builder.process_token(token, 1)
    }

    fn send_text(&mut self) {
        if !self.text.is_empty() {
            let sink = &self.builder.sink;
            let text = match self.text_kind {
                // Indentation is much of a page. As one space it builds the same tree, and is never read again.
                TextKind::Flow if self.text.is_white_space(self.source) => " ".into(),
                TextKind::Raw if !self.text.is_white_space(self.source) => {
                    let string = self
                        .text
                        .to_page_string(&mut sink.tree.borrow_mut().strings);
                    sink.withheld_text.set(Some(string));
                    STAND_IN.into()
                }
                _ => self.text.to_text(self.source),
            };
            let span = self.text.place.start..self.text_end;
            let _ = self.send(Token::CharacterTokens(text), span);
            sink.withheld_text.set(None);
        }
        self.text.start_at(self.position);
    }

    /// Sends the text that came before it too.
    fn send_markup(&mut self, token: Token) {
        self.send_text();
        let _ = self.send(token, self.markup_start..self.position);
    }

    #[inline]
    fn atom(&mut self, id: NameId) -> LocalName {
        if self.atoms.len() <= id.index() {
            self.atoms.resize(id.index() + 1, None);
        }
        let make = || self.builder.sink.tree.borrow().names.name(id).into();
        self.atoms[id.index()].get_or_insert_with(make).clone()
    }

    /// The attributes of the tag that was read, as the builder takes them.
    fn attributes_for_builder(&mut self) -> Vec<html5ever::Attribute> {
        let sink = &self.builder.sink;
        let convert = |attribute: &Attribute| html5ever::Attribute {
            name: QualName::new(None, ns!(), self.atom(attribute.name)),
            value: sink.tree.borrow().strings.for_builder(attribute.value),
        };
        sink.attributes.borrow().iter().map(convert).collect()
    }

    fn send_tag(&mut self, id: NameId, name: LocalName) -> TokenSinkResult<Handle<'n>> {
        let builder = self.builder;
        let (kind, attrs) = if !self.tag.is_start {
            (TagKind::EndTag, Vec::new())
        } else if attributes_are_only_stored(&name)
            && !builder.adjusted_current_node_present_but_not_in_html_namespace()
        {
            builder.sink.withheld_from.set(Some(id));
            (TagKind::StartTag, Vec::new())
        } else {
            (TagKind::StartTag, self.attributes_for_builder())
        };
        let tag = Tag {
            kind,
            name,
            attrs,
            self_closing: self.tag.is_self_closing,
            had_duplicate_attributes: false,
        };
        let result = self.send(Token::TagToken(tag), self.markup_start..self.position);
        builder.sink.withheld_from.set(None);
        result
    }

    #[inline]
    fn begin_tag(&mut self, kind: TagKind) {
        let tag = &mut self.tag;
        tag.is_start = kind == TagKind::StartTag;
        tag.is_self_closing = false;
        tag.name.clear();
        tag.attribute_name.clear();
        self.builder.sink.attributes.borrow_mut().clear();
    }

    #[inline]
    fn end_attribute(&mut self) {
        if self.tag.is_start && !self.tag.attribute_name.is_empty() {
            self.add_attribute();
        }
        self.tag.attribute_name.clear();
    }

    fn add_attribute(&mut self) {
        let sink = &self.builder.sink;
        let (mut tree, mut attributes) = (sink.tree.borrow_mut(), sink.attributes.borrow_mut());
        if attributes.len() == MAX_ATTRIBUTES {
            tree.is_cut = true;
            return;
        }
        let name = tree.names.intern(&self.tag.attribute_name);
        // Of two attributes with one name, the first counts.
        if attributes.iter().all(|earlier| earlier.name != name) {
            let value = self.tag.attribute_value.to_page_string(&mut tree.strings);
            attributes.push(Attribute { name, value });
        }
    }
}

/// The commonest HTML elements whose attributes the standard's tree construction never reads, renames or copies.
/// Those attributes go to the tree directly, which is much cheaper than passing them through the builder.
#[rustfmt::skip]
fn attributes_are_only_stored(element: &LocalName) -> bool {
    matches!(
        *element,
        local_name!("div") | local_name!("span") | local_name!("li") | local_name!("ul") | local_name!("p")
            | local_name!("img") | local_name!("source") | local_name!("label") | local_name!("option")
            | local_name!("tr") | local_name!("td") | local_name!("h2") | local_name!("h3")
            | local_name!("section") | local_name!("script") | local_name!("link") | local_name!("meta")
    )
}

impl Emitter for &mut Bridge<'_, '_> {
    type Token = ();

    #[inline]
    fn pop_token(&mut self) -> Option<()> {
        let is_done = self.links_left == 0 || self.builder.sink.tree.borrow().is_cut;
        (is_done || self.paused_in.is_some()).then_some(())
    }

    #[inline]
    fn move_position(&mut self, offset: isize) {
        self.position = self.position.saturating_add_signed(offset);
    }

    #[inline]
    fn start_open_tag(&mut self) {
        self.markup_start = self.position.saturating_sub(1);
    }

    #[inline]
    fn emit_string(&mut self, part: &[u8]) {
        if part == b"\0" {
            // The builder drops it or replaces it, depending on where it stands.
            self.send_text();
            let _ = self.send(
                Token::NullCharacterToken,
                self.position.saturating_sub(1)..self.position,
            );
            return;
        }
        self.text.push(self.source, part);
        self.text_end = self.position;
    }

    fn emit_eof(&mut self) {
        self.send_text();
    }

    #[inline]
    fn init_start_tag(&mut self) {
        self.begin_tag(TagKind::StartTag);
    }

    #[inline]
    fn init_end_tag(&mut self) {
        self.begin_tag(TagKind::EndTag);
    }

    #[inline]
    fn push_tag_name(&mut self, part: &[u8]) {
        push_part(&mut self.tag.name, part);
    }

    fn set_self_closing(&mut self) {
        self.tag.is_self_closing = self.tag.is_start;
    }

    #[inline]
    fn init_attribute(&mut self) {
        self.end_attribute();
        self.tag.attribute_value.start_at(0);
    }

    #[inline]
    fn push_attribute_name(&mut self, part: &[u8]) {
        push_part(&mut self.tag.attribute_name, part);
    }

    #[inline]
    fn init_attribute_value(&mut self) {
        self.tag.attribute_value.start_at(self.position);
    }

    #[inline]
    fn push_attribute_value(&mut self, part: &[u8]) {
        self.tag.attribute_value.push(self.source, part);
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.end_attribute();
        self.send_text();
        let id = self
            .builder
            .sink
            .tree
            .borrow_mut()
            .names
            .intern(&self.tag.name);
        let name = self.atom(id);
        let opens = |wanted: LocalName| self.tag.is_start && name == wanted;
        let opens_pre = opens(local_name!("pre")) || opens(local_name!("listing"));
        self.has_frameset |= opens(local_name!("frameset"));
        if !self.tag.is_start && matches!(name, local_name!("body") | local_name!("html")) {
            // From here on, what the builder holds doesn't tell which rules it follows.
            self.looks_left = 0;
        }
        self.links_left = self
            .links_left
            .saturating_sub(opens(local_name!("a")).into());
        if self.tag.is_start {
            std::mem::swap(&mut self.last_start_tag, &mut self.tag.name);
        }
        let state = match self.send_tag(id, name) {
            TokenSinkResult::Plaintext => Some(State::PlainText),
            TokenSinkResult::RawData(RawKind::Rcdata) => Some(State::RcData),
            TokenSinkResult::RawData(RawKind::Rawtext) => Some(State::RawText),
            TokenSinkResult::RawData(_) => Some(State::ScriptData),
            _ => None,
        };
        self.text_kind = match state {
            Some(State::RawText | State::ScriptData) => TextKind::Raw,
            None if !opens_pre => TextKind::Flow,
            _ => TextKind::Preformatted,
        };
        if self.looks_left > 0 && state.is_none() {
            self.looks_left -= 1;
            self.paused_in = Context::of(self.builder);
        }
        state
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        !self.tag.is_start && !self.tag.name.is_empty() && self.tag.name == self.last_start_tag
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.builder
            .adjusted_current_node_present_but_not_in_html_namespace()
    }

    fn init_comment(&mut self) {
        self.declaration.start_at(self.position);
    }

    fn push_comment(&mut self, part: &[u8]) {
        self.declaration.push(self.source, part);
    }

    fn emit_current_comment(&mut self) {
        self.send_markup(Token::CommentToken(self.declaration.to_text(self.source)));
    }

    fn init_doctype(&mut self) {
        self.declaration.start_at(self.position);
        self.doctype = Doctype::default();
    }

    fn push_doctype_name(&mut self, part: &[u8]) {
        self.declaration.push(self.source, part);
    }

    fn set_force_quirks(&mut self) {
        self.doctype.force_quirks = true;
    }

    fn set_doctype_public_identifier(&mut self, value: &[u8]) {
        self.doctype.public_id = Some(StrTendril::from_slice(&lossy(value)));
    }

    fn push_doctype_public_identifier(&mut self, part: &[u8]) {
        self.doctype
            .public_id
            .get_or_insert_default()
            .push_slice(&lossy(part));
    }

    fn set_doctype_system_identifier(&mut self, value: &[u8]) {
        self.doctype.system_id = Some(StrTendril::from_slice(&lossy(value)));
    }

    fn push_doctype_system_identifier(&mut self, part: &[u8]) {
        self.doctype
            .system_id
            .get_or_insert_default()
            .push_slice(&lossy(part));
    }

    fn emit_current_doctype(&mut self) {
        let name = Some(self.declaration.to_text(self.source));
        let doctype = Doctype {
            name,
            ..std::mem::take(&mut self.doctype)
        };
        self.send_markup(Token::DoctypeToken(doctype));
    }

    fn emit_current_processing_instruction(&mut self) {
        self.send_text();
    }

    #[inline]
    fn should_emit_errors(&mut self) -> bool {
        false
    }

    // No check reads these.
    fn emit_error(&mut self, _: Error) {}
    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
}
