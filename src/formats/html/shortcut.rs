//! Builds well-nested markup straight into the tree, at a fraction of html5ever's cost.
//!
//! It runs only while none of the standard's repairs can apply, and stops at the first token that could need one.
//! A test and the fuzz target hold its tree to html5ever's.

use std::cell::{Cell, RefCell};

use html5ever::interface::Tracer;
use html5ever::tree_builder::TreeBuilder;
use html5ever::{LocalName, local_name};

use super::lexer::{Lexer, Token};
use super::tree::{Content, Handle, Sink};

/// What the standard does with a start tag in the body.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// It is opened, and nothing else.
    Plain,
    /// It closes an open paragraph.
    Block,
    Heading,
    Item,
    /// It can't hold its like, and while it is open the builder has more to keep track of.
    Exclusive,
    Void,
}

#[rustfmt::skip]
fn kind_of(name: &str) -> Option<Kind> {
    Some(match name {
        "div" | "ul" | "ol" | "nav" | "section" | "main" | "header" | "footer" | "article" | "aside" | "figure"
            | "figcaption" | "details" | "summary" | "fieldset" | "blockquote" | "address" => Kind::Block,
        "span" | "label" | "picture" | "time" | "sup" | "sub" | "del" | "ins" | "abbr" | "bdi" => Kind::Plain,
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Kind::Heading,
        "li" => Kind::Item,
        "a" | "p" | "button" | "b" | "i" | "em" | "strong" | "s" | "small" | "u" => Kind::Exclusive,
        "img" | "br" | "input" | "source" | "meta" | "link" => Kind::Void,
        custom if custom.contains('-') => Kind::Plain,
        _ => return None,
    })
}

/// Looks at every element that the builder holds: those that are open, or that it may reopen or tie fields to.
struct Inspector {
    is_plain: Cell<bool>,
    innermost: RefCell<Option<Handle>>,
}

impl Tracer for Inspector {
    type Handle = Handle;

    fn trace_handle(&self, handle: &Handle) {
        match handle.html_name() {
            _ if !self.is_plain.get() || handle.is_document() => {}
            Some("html" | "head") => {}
            Some(name)
                if name == "body" || kind_of(name).is_some_and(|kind| kind != Kind::Exclusive) =>
            {
                self.innermost.replace(Some(handle.clone()));
            }
            _ => self.is_plain.set(false),
        }
    }
}

/// The element to build in, if the builder's state allows that.
pub(super) fn entry(builder: &TreeBuilder<Handle, Sink>) -> Option<Handle> {
    let inspector = Inspector {
        is_plain: Cell::new(true),
        innermost: RefCell::default(),
    };
    builder.trace_handles(&inspector);
    inspector
        .innermost
        .take()
        .filter(|_| inspector.is_plain.get())
}

/// Leaves the lexer at the token that it stopped before, and returns the elements that it left open.
pub(super) fn build(lexer: &mut Lexer<'_>, sink: &Sink, outer: &Handle) -> Vec<Handle> {
    let mut open: Vec<Handle> = Vec::new();
    let mut start = lexer.at;
    while let Some(token) = lexer.token().filter(|_| !sink.is_cut()) {
        let parent = open.last().unwrap_or(outer);
        sink.begin_token(start..lexer.at);
        match token {
            Token::Text(text) => sink.append_new(parent, Content::Text(text)),
            Token::Comment(text) => sink.append_new(parent, Content::Comment(text)),
            Token::End(name) if !open.is_empty() && *parent.name == *name => drop(open.pop()),
            Token::End(_) => break,
            Token::Start(name) => {
                let Some(kind) =
                    kind_of(&name).filter(|kind| needs_no_repair(&name, *kind, parent, &open))
                else {
                    break;
                };
                let element = sink.append_element(parent, name, lexer.attributes.drain(..));
                open.extend((kind != Kind::Void).then_some(element));
            }
        }
        start = lexer.at;
    }
    lexer.at = start;
    open
}

fn needs_no_repair(name: &LocalName, kind: Kind, parent: &Handle, open: &[Handle]) -> bool {
    let is_open = |name: &LocalName| open.iter().any(|element| element.name == *name);
    let in_paragraph = || is_open(&local_name!("p"));
    match kind {
        Kind::Plain | Kind::Void => true,
        Kind::Block => !in_paragraph(),
        Kind::Heading => !in_paragraph() && kind_of(&parent.name) != Some(Kind::Heading),
        Kind::Item => !in_paragraph() && matches!(&*parent.name, "ul" | "ol"),
        Kind::Exclusive => !is_open(name),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    const PIECE: &str = "<(div|ul|li|p|a|b|i|h2|h3|span|button|x-y|img|br|input|form|table|td|svg|select|pre|body|frameset)\
        ( id=a| a='&lt'| b=\"&ampx\"| c| D| e = f|/)?>|</(div|ul|li|p|a|b|i|h2|h3|span|button|x-y|form|table|svg|body|html)>|\
        <!--(|a|-|>|\r)-->|<script>a</script>|x|é| |\r\n|\n|&amp;|&#32;|&not|<|\0";

    proptest! {
        #![proptest_config(crate::fixture::seeded(2000))]

        #[test]
        fn its_tree_is_html5evers(pieces in prop::collection::vec(PIECE, 0..30)) {
            crate::fuzzing::html_shortcut(format!("<body><div>{}", pieces.concat()).as_bytes());
        }
    }
}
