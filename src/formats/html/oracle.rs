//! Tests our tree against scraper's, which comes from another tokenizer and is kept in another structure.

use html5ever::tendril::TendrilSink;
use html5ever::tree_builder::TreeBuilderOpts;
use html5ever::{ParseOpts, parse_document};
use proptest::prelude::*;
use scraper::{Html, HtmlTreeSink};

use super::{Dom, Node};

/// A tree as a list of lines, each with its depth.
#[derive(Default)]
struct TreeLines(Vec<(usize, String)>);

impl TreeLines {
    fn element<'a>(
        &mut self,
        depth: usize,
        tag: &str,
        attributes: impl Iterator<Item = (&'a str, &'a str)>,
    ) {
        let mut attributes: Vec<_> = attributes.collect();
        attributes.sort_unstable();
        self.0.push((depth, format!("<{tag} {attributes:?}>")));
    }

    /// We leave out processing instructions, which scraper keeps as comments.
    fn comment(&mut self, depth: usize, text: &str) {
        if !text.starts_with('?') {
            self.0.push((depth, format!("<!--{text}-->")));
        }
    }

    /// We keep adjacent texts apart, and indentation as one space.
    fn text(&mut self, depth: usize, text: &str) {
        let continues = self
            .0
            .last()
            .is_some_and(|(own, line)| *own == depth && line.starts_with('#'));
        if !continues {
            self.0.push((depth, "#".to_owned()));
        }
        let line = &mut self.0.last_mut().unwrap().1;
        for character in text.chars() {
            if !character.is_ascii_whitespace() {
                line.push(character);
            } else if !line.ends_with(' ') {
                line.push(' ');
            }
        }
    }
}

fn ours(source: &str) -> TreeLines {
    let dom = Dom::parse(&source.into());
    let mut lines = TreeLines::default();
    for node in dom.root().descendants() {
        let depth = node.ancestors().count();
        match (node.own_text(), node.comment()) {
            (Some(text), _) => lines.text(depth, text),
            (_, Some(text)) => lines.comment(depth, text),
            _ => lines.element(depth, node.tag(), node.attributes()),
        }
    }
    lines
}

fn scrapers(source: &str) -> TreeLines {
    let options = ParseOpts {
        tree_builder: TreeBuilderOpts {
            scripting_enabled: false,
            ..TreeBuilderOpts::default()
        },
        ..ParseOpts::default()
    };
    let html = parse_document(HtmlTreeSink::new(Html::new_document()), options).one(source);
    let mut lines = TreeLines::default();
    let mut pending = vec![(html.tree.root(), 0)];
    while let Some((node, depth)) = pending.pop() {
        let mut child_depth = depth + 1;
        match node.value() {
            scraper::Node::Text(text) => lines.text(depth, text),
            scraper::Node::Comment(text) => lines.comment(depth, text),
            scraper::Node::Element(element) => {
                lines.element(depth, element.name(), element.attrs());
                let mode = element.attr("shadowrootmode");
                if element.name() == "template" && !matches!(mode, Some("open" | "closed")) {
                    continue;
                }
            }
            // It holds a template's contents, which are the template's children in our tree.
            scraper::Node::Fragment => child_depth = depth,
            _ => {}
        }
        pending.extend(node.children().rev().map(|child| (child, child_depth)));
    }
    lines
}

/// Our line and scraper's, where the trees first differ.
pub(crate) fn first_difference(source: &str) -> Option<String> {
    let (TreeLines(own), TreeLines(other)) = (ours(source), scrapers(source));
    (0..own.len().max(other.len()))
        .find(|&at| own.get(at) != other.get(at))
        .map(|at| format!("{:?} against {:?}", own.get(at), other.get(at)))
}

const DOCTYPE: &str = "|<!doctype html>|<!DOCTYPE HTML PUBLIC \"-//W3C//DTD HTML 3.2 Final//EN\">";
const PIECE: &str = "<(div|UL|li|p|a|b|i|h2|h3|span|button|x-y|img|br|input|form|table|tr|td|svg|math|select|option\
    |section|label|source|link|meta|xmp|plaintext|image|colgroup|foreignObject|pre|body|html|frameset|noscript|title|textarea|style|script|template|template shadowrootmode=open)\
    ( id=a| id=b id=c| a='&lt'| b=\"&ampx\r\n\"| viewbox=v| xlink:href=h| form=f| type=hidden| c| D| e = f|/)?>\
    |</(div|ul|li|p|a|b|i|h2|span|button|x-y|form|table|svg|body|html|title|textarea|style|script|template)>\
    |<!--(|a|-|>|\r)-->|<script>a<b</script>|<!\\[CDATA\\[a\\]\\]>|x|é| |\r\n|\n|&amp;|&#32;|&not|< |\0";

proptest! {
    #![proptest_config(crate::testkit::fixture::seeded(1000))]

    #[test]
    fn any_markup_has_the_tree_that_scraper_builds(doctype in DOCTYPE, pieces in prop::collection::vec(PIECE, 0..30)) {
        prop_assert_eq!(first_difference(&(doctype + &pieces.concat())), None);
    }
}

proptest! {
    #![proptest_config(crate::testkit::fixture::seeded(40))]

    #[test]
    fn no_misnesting_gets_past_the_limit_on_depth(more in "(</?(a|b|i|div|p|span|table|td)>){0,4}") {
        let dom = Dom::parse(&format!("<b><i><div></b>{more}").repeat(300).into());
        let mut depths = vec![0];
        for node in dom.root().descendants() {
            depths.push(depths[node.parent().unwrap().index] + 1);
        }
        let deepest = depths.into_iter().max().unwrap();
        prop_assert!(dom.is_cut || deepest <= super::tree::MAX_DEPTH);
        prop_assert!(!dom.is_cut || deepest >= super::tree::MAX_DEPTH);
    }
}

#[test]
fn a_declared_shadow_root_is_part_of_the_page() {
    let dom = Dom::parse(
        &"<shop-page><template shadowrootmode=open><h1>Tea</h1><form><input></form></template></shop-page>\
          <template><h1>Cups</h1><p><template shadowrootmode=open>Pots</template></template>"
            .into(),
    );
    assert_eq!(dom.root().text(), "Tea");
    assert_eq!(
        dom.all("h1").map(Node::is_hidden).collect::<Vec<_>>(),
        [false]
    );
    assert_eq!(dom.all("input").filter_map(Node::form).count(), 1);
}
