//! The fast path must change nothing: no node, no place and no limit.

use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use html5gum::Tokenizer;
use proptest::prelude::*;
use typed_arena::Arena;

use super::FastPath;
use crate::formats::Text;
use crate::formats::html::parse::{ParseRoute, build_tree};
use crate::formats::html::sink::Sink;
use crate::formats::html::tokens::Bridge;
use crate::formats::html::tree::{MAX_ATTRIBUTES, MAX_DEPTH};
use crate::formats::html::{Dom, Node};

fn describe(node: Node<'_>) -> String {
    let links = (
        node.parent().map(|parent| parent.index),
        node.end(),
        node.form().map(|form| form.index),
    );
    let content = (
        node.tag(),
        node.is_svg(),
        node.own_text(),
        node.is_space(),
        node.comment(),
    );
    let attributes = Vec::from_iter(node.attributes());
    format!(
        "{content:?} {attributes:?} at {:?} {links:?}",
        node.tag_span()
    )
}

/// The first node that differs between the two routes.
pub(crate) fn first_difference(source: &str, max_links: usize) -> Option<String> {
    let source = Text::from(source);
    let [fast, standard] = [ParseRoute::WithFastPath, ParseRoute::StandardOnly].map(|route| {
        let dom = Dom::flatten(build_tree(&source, max_links, route));
        let nodes = dom.root().descendants().map(describe);
        Vec::from_iter(nodes.chain([format!("cut: {}", dom.is_cut)]))
    });
    let mut pairs = fast.iter().zip(&standard);
    let (own, other) = pairs.find(|(own, other)| own != other)?;
    Some(format!("{own} against {other}"))
}

const PLAIN_NAME: &str =
    "div|span|a|a|b|i|p|ul|li|dl|dd|h2|h3|button|x-y|svg|svg|path|g|img|input|br|meta";
const OTHER_NAME: &str = "DIV|noscript|table|tr|td|form|select|form|option|title|math|mi|foreignObject|template|nobr|pre|object\
    |script|textarea|body|html|head|frameset|caption";
const ATTRIBUTES: &str = "( id=a| b='c'| d=\"é > e\"| f| g=\"\"|\r\n h='\r\n\r'| type=hidden| i=j/| k='&lt;&amp=&#x80'| l=&not| form=a| form| d=m| viewBox=v| refX=1| xlink:href=h| xmlns:xlink=x| xml:lang=l| href=r| aB-c){0,2}/?";
const ODD_ATTRIBUTES: &str = "[ a-bB='\"/<&é\r]{0,6}";
const TEXT: &str =
    "(x|é|\u{feff}|\u{c}| |        |\n|\r\n|\r|&amp;|&#32;|&#13;|&#0;|&notit|&|&#|>){1,3}";
const RAW_TEXT: &str = "<(script|style)( a=b|/)?>(x| |\r\n|&lt;|<|</|</s|<!--|-->|<script>|</scripts>){0,3}</(script|script|style|style|SCRIPT|style )>";
const ODD_TEXT: &str = "<!--[a>!\r-]{0,4}-->|<|</>|</ a>|<1>|<\\?a>|<!doctype html>|<!\\[CDATA\\[a\\]\\]>|</(p|a|b|div|form|br|body|html) ?>";

#[derive(Clone, Debug)]
enum Piece {
    Open(String, String),
    CloseInnermost,
    Text(String),
}

/// Mostly plain and well nested, so that the fast path runs for a while before each oddity.
fn page() -> impl Strategy<Value = String> {
    let pattern = |pattern| prop::string::string_regex(pattern).unwrap();
    let name = prop_oneof![5 => pattern(PLAIN_NAME), 1 => pattern(OTHER_NAME)];
    let attributes = prop_oneof![8 => pattern(ATTRIBUTES), 1 => pattern(ODD_ATTRIBUTES)];
    let piece = prop_oneof![
        1 => pattern(RAW_TEXT).prop_map(Piece::Text),
        8 => (name, attributes).prop_map(|(name, attributes)| Piece::Open(name, attributes)),
        6 => Just(Piece::CloseInnermost),
        4 => pattern(TEXT).prop_map(Piece::Text),
        1 => pattern(ODD_TEXT).prop_map(Piece::Text),
    ];
    (
        pattern("|<head>|<form>"),
        prop::collection::vec(piece, 0..60),
    )
        .prop_map(|(start, pieces)| {
            let (mut page, mut open) = (start, Vec::new());
            for piece in pieces {
                match piece {
                    Piece::Open(name, attributes) => {
                        page += &format!("<{name}{attributes}>");
                        if !["img", "input", "br", "meta"].contains(&&*name) {
                            open.push(name);
                        }
                    }
                    Piece::CloseInnermost => {
                        page.extend(open.pop().map(|name| format!("</{name}>")))
                    }
                    Piece::Text(text) => page += &text,
                }
            }
            page
        })
}

proptest! {
    #![proptest_config(crate::testkit::fixture::seeded(1500))]

    #[test]
    fn any_page_has_one_tree_by_both_routes(page in page(), max_links in prop_oneof![3 => Just(usize::MAX), 1 => 1..4_usize]) {
        prop_assert_eq!(first_difference(&page, max_links), None);
    }
}

#[test]
fn what_the_standard_repairs_is_left_to_the_builder() {
    let pages = [
        "<div><p><span><div>a</div></span></p></div>",
        "<p><math></math><span><ul><li>a</li></ul></span></p>",
        "<div><h2><h3>a</h3></h2></div>",
        "<ul><li><div><li>a</li></div></li></ul>",
        "<dl><dt><div><dd>a</dd></div></dt></dl>",
        "<div><button><span><button>a</button></span></button></div>",
        "<button><math></math><span><button>a</button></span></button>",
        "<div><a><span><a>b</a></span></a></div>",
        "<div><b><b><b><b>a</b></div>b",
        "<div><b id=a>b</div><div>c</div>",
        "<div><nobr>b</div><div>c</div>",
        "<div><form></div><div><input><img><button>a</button></div>",
        "<div><form></div><span>a</span>",
        "<select><div><input>a</div></select>",
        "<div><svg></body></svg><!--a--><p>b</p>",
        "<noscript><div>a</div></noscript>",
        "<template><ul><div>",
        "<head><meta><script>a</script>",
        "<head><meta>a<link></head>",
        "<head><meta></head> <link> ",
        "<form><table><td></form><div><input></div>",
        "<form><div></form><form><input form=''><button>a</button></form></div>",
        "<div><svg><g><span>a</span></g></svg></div>",
        "<div><path><g/><g/></path></div>",
        "<div><script><!--<script></script>a</script></div>",
        "<div><img></div><frameset>",
        "<div><p title='\0'>a\0b</p></div>",
    ];
    for page in pages {
        assert_eq!(first_difference(page, usize::MAX), None, "{page}");
    }
}

#[test]
fn both_routes_stop_at_the_same_limits() {
    let attributes = |count| String::from_iter((0..count).map(|number| format!(" a{number}")));
    let pages = [
        "<div>a".repeat(MAX_DEPTH as usize + 1),
        "<div>".repeat(MAX_DEPTH as usize + 1),
        format!(
            "<div><p{}>a</p><p{}>b</p></div>",
            attributes(MAX_ATTRIBUTES),
            attributes(MAX_ATTRIBUTES + 1)
        ),
    ];
    for page in pages {
        assert!(Dom::parse(&page.as_str().into()).is_cut);
        assert_eq!(first_difference(&page, usize::MAX), None);
    }
}

#[test]
fn both_routes_read_every_character_reference_alike() {
    let names = htmlize::ENTITIES
        .keys()
        .map(|name| String::from_utf8_lossy(name).into_owned());
    let numbers = (0..0x100_u64).chain([0xd800, 0xfffe, 0x10_ffff, 0x11_0000, 0x1_0000_0041]);
    let numbered = numbers.flat_map(|number| [format!("&#{number}"), format!("&#x{number:x};")]);
    let elements = names
        .chain(numbered)
        .map(|it| format!("<p title='{it} {it}= {it}z {it}'>{it}z</p>{it}"));
    let page = format!("<div>{}</div>", String::from_iter(elements));
    assert_eq!(first_difference(&page, usize::MAX), None);
}

#[test]
fn plain_markup_is_built_up_to_the_first_tag_that_needs_the_builder() {
    let plain = "<ul class=menu>\r\n <li><a href='/?a&amp;b'><img srcSet=\"\"/>Tea &amp; cups</a><!-- new --></li>\
        <script>a < b</script><li><svg viewBox='0 0 1 1'><path d='M0 0'/></svg><b>";
    let source = Text::from(format!("{plain}Pots<math></math></b></li></ul>"));
    let names = Arena::new();
    let builder = TreeBuilder::new(Sink::new(&source, &names), TreeBuilderOpts::default());
    let mut bridge = Bridge::new(&builder, "<div>", usize::MAX);
    bridge.looks_left = 1;
    Tokenizer::new_with_emitter("<div>", &mut bridge).next();

    let (mut fast_path, mut tree) = (FastPath::new(&source), builder.sink.tree.borrow_mut());
    let end = fast_path.build(
        &mut tree,
        bridge.paused_in.unwrap(),
        0,
        &mut bridge.links_left,
    );
    assert_eq!(&source[..end], plain);
    let start_tag = |element| {
        &source[tree.node(element).span.start as usize..tree.node(element).span.end as usize]
    };
    assert_eq!(
        Vec::from_iter(fast_path.take_open().map(start_tag)),
        ["<ul class=menu>", "<li>", "<b>"]
    );
}
