//! Takes turns between the standard's parser and the fast path, until a page is read.

use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use html5gum::Tokenizer;
use typed_arena::Arena;

use super::fast_path::FastPath;
use super::reader::PageReader;
use super::sink::Sink;
use super::tokens::Bridge;
use super::tree::Tree;
use crate::formats::Text;

/// A heavy page takes a few thousand looks. Each goes through all that the builder holds, and a hostile page can make
/// that grow with every tag.
const MAX_LOOKS: usize = 20_000;

/// Both give the same tree.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ParseRoute {
    WithFastPath,
    StandardOnly,
}

/// Builds the tree, and stops early after `max_links` start tags of `a` elements.
pub(super) fn build_tree(source: &Text, max_links: usize, route: ParseRoute) -> Tree {
    let options = TreeBuilderOpts {
        scripting_enabled: false,
        ..TreeBuilderOpts::default()
    };
    let element_names = Arena::new();
    let builder = TreeBuilder::new(Sink::new(source, &element_names), options);
    let reader = PageReader::new(source);
    let mut bridge = Bridge::new(&builder, source, max_links);
    if route == ParseRoute::WithFastPath && !reader.has_nul {
        bridge.looks_left = MAX_LOOKS;
    }
    let mut fast_path = FastPath::new(source);
    loop {
        // The bridge yields a token only to stop the tokenizer.
        Tokenizer::new_with_emitter(reader.after(bridge.position), &mut bridge).next();
        let Some(context) = bridge.paused_in.take() else {
            break;
        };
        let end = fast_path.build(
            &mut builder.sink.tree.borrow_mut(),
            context,
            bridge.position,
            &mut bridge.links_left,
        );
        // An element that the end of the page implies gets the place of the last token.
        if let Some(span) = fast_path.take_last_markup() {
            builder.sink.begin_token(span);
        }
        bridge.resume(end, fast_path.take_open());
    }
    // Whether a frameset replaces the body depends on all that came before it, which the builder must have seen.
    if bridge.has_frameset && route == ParseRoute::WithFastPath {
        return build_tree(source, max_links, ParseRoute::StandardOnly);
    }
    bridge.finish();
    builder.sink.tree.into_inner()
}
