//! CSS selectors. Servo's engine matches them, over our tree, so each match keeps its place in the page.

use std::fmt;
use std::num::NonZero;
use std::ptr::NonNull;

use cssparser::{ParseError, ToCss};
use html5ever::LocalName;
use precomputed_hash::PrecomputedHash;
use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::BloomFilter;
use selectors::matching::{
    ElementSelectorFlags, MatchingContext, MatchingForInvalidation, MatchingMode,
    NeedsSelectorFlags, QuirksMode, SelectorCaches, matches_selector_list,
};
use selectors::parser::{Component, ParseRelative, PseudoElement, SelectorParseErrorKind};
use selectors::{Element, OpaqueElement, SelectorImpl, SelectorList};
use serde::Deserialize;

use super::pseudo_class::{PseudoClass, default_language};
use crate::formats::html::{Dom, Node};

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Selector {
    text: String,
    list: SelectorList<Dialect>,
}

impl TryFrom<String> for Selector {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let list = SelectorList::parse(&Dialect, &mut cssparser::Parser::new(&text), ParseRelative::No).map_err(|_| {
            "this is not a CSS selector for a page at rest; write one like `main .price`, without states such as :hover"
        })?;
        Ok(Self { text, list })
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Selector {
    /// The elements that match, in document order.
    pub fn select<'a>(&self, dom: &'a Dom) -> Vec<Node<'a>> {
        let mut caches = SelectorCaches::default();
        let mut context = MatchingContext::<Dialect>::new(
            MatchingMode::Normal,
            None,
            &mut caches,
            QuirksMode::NoQuirks,
            NeedsSelectorFlags::No,
            MatchingForInvalidation::No,
        );
        context.extra_data = default_language(dom);
        let mut nodes: Vec<_> = self
            .list
            .slice()
            .iter()
            .flat_map(|one| candidates(one, dom))
            .collect();
        nodes.sort_unstable_by_key(|node| node.index);
        nodes.dedup();
        nodes.retain(|node| matches_selector_list(&self.list, Matched(*node), &mut context));
        nodes
    }
}

/// The elements that could match. Most selectors end in a tag, a class or an id, which rules out most of a page.
fn candidates<'a>(selector: &selectors::parser::Selector<Dialect>, dom: &'a Dom) -> Vec<Node<'a>> {
    let holding = |name, part: &Word| {
        let holds = |node: &Node<'_>| {
            node.attr(name)
                .is_some_and(|value| value.contains(part.as_ref()))
        };
        dom.with_attribute(name).filter(holds).collect()
    };
    let narrowed = selector.iter().find_map(|component| match component {
        Component::LocalName(tag) if tag.name == tag.lower_name => {
            Some(dom.all(&tag.name.0).collect())
        }
        Component::Class(class) => Some(holding("class", class)),
        Component::ID(id) => Some(holding("id", id)),
        _ => None,
    });
    narrowed.unwrap_or_else(|| dom.elements().collect())
}

/// The selectors of `querySelectorAll`, without namespaces and without the states that a user or a script brings about.
#[derive(Clone, Debug)]
struct Dialect;

impl SelectorImpl for Dialect {
    /// The page's default language.
    type ExtraMatchingData<'a> = &'a str;
    type AttrValue = Word;
    type Identifier = Word;
    type LocalName = Word;
    type NamespaceUrl = Word;
    type NamespacePrefix = Word;
    type BorrowedNamespaceUrl = Word;
    type BorrowedLocalName = Word;
    type NonTSPseudoClass = PseudoClass;
    type PseudoElement = Unsupported;
}

impl<'i> selectors::Parser<'i> for Dialect {
    type Impl = Self;
    type Error = SelectorParseErrorKind;

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    fn parse_nth_child_of(&self) -> bool {
        true
    }

    fn parse_non_ts_pseudo_class(
        &self,
        name: &str,
    ) -> Result<PseudoClass, ParseError<Self::Error>> {
        PseudoClass::named(name).ok_or_else(unsupported)
    }

    fn parse_non_ts_functional_pseudo_class(
        &self,
        name: &str,
        arguments: &mut cssparser::Parser<'i>,
        _: bool,
    ) -> Result<PseudoClass, ParseError<Self::Error>> {
        if !name.eq_ignore_ascii_case("lang") {
            return Err(unsupported());
        }
        let ranges = arguments.parse_comma_separated(|range| {
            Ok(range.expect_ident_or_string()?.to_ascii_lowercase())
        });
        ranges.map(PseudoClass::Lang)
    }

    /// A mistake inside `:is()` would otherwise match nothing in silence.
    fn allow_forgiving_selectors(&self) -> bool {
        false
    }
}

fn unsupported() -> ParseError<SelectorParseErrorKind> {
    ParseError::custom(SelectorParseErrorKind::UnsupportedPseudoClassOrElement)
}

/// A name or a value in a selector.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Word(LocalName);

impl From<&str> for Word {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl AsRef<str> for Word {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl PrecomputedHash for Word {
    fn precomputed_hash(&self) -> u32 {
        self.0.precomputed_hash()
    }
}

impl ToCss for Word {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        cssparser::serialize_identifier(&self.0, out)
    }
}

/// Pseudo-elements. None parses.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Unsupported {}

impl ToCss for Unsupported {
    fn to_css<W: fmt::Write>(&self, _: &mut W) -> fmt::Result {
        match *self {}
    }
}

impl PseudoElement for Unsupported {}

/// An element, as the engine sees it.
#[derive(Clone, Copy)]
struct Matched<'a>(Node<'a>);

impl fmt::Debug for Matched<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}>", self.0.tag())
    }
}

fn first_element<'a>(mut nodes: impl Iterator<Item = Node<'a>>) -> Option<Matched<'a>> {
    nodes.find(|node| node.is_element()).map(Matched)
}

/// Nodes are numbered in document order, so the node before is the parent, the sibling, or inside the sibling.
fn previous_sibling(node: Node<'_>) -> Option<Node<'_>> {
    let before = node.dom().node(node.index.checked_sub(1)?);
    std::iter::once(before)
        .chain(before.ancestors())
        .find(|other| other.parent() == node.parent())
}

fn next_sibling(node: Node<'_>) -> Option<Node<'_>> {
    (node.end() < node.parent()?.end()).then(|| node.dom().node(node.end()))
}

impl Element for Matched<'_> {
    type Impl = Dialect;

    fn opaque(&self) -> OpaqueElement {
        // The engine only compares these, so the node's number will do.
        OpaqueElement::from_ptr(NonNull::without_provenance(
            NonZero::<usize>::MIN.saturating_add(self.0.index),
        ))
    }

    fn parent_element(&self) -> Option<Self> {
        first_element(self.0.parent().into_iter())
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        first_element(std::iter::successors(previous_sibling(self.0), |node| {
            previous_sibling(*node)
        }))
    }

    fn next_sibling_element(&self) -> Option<Self> {
        first_element(std::iter::successors(next_sibling(self.0), |node| {
            next_sibling(*node)
        }))
    }

    fn first_element_child(&self) -> Option<Self> {
        first_element(self.0.children())
    }

    fn is_html_element_in_html_document(&self) -> bool {
        !self.0.is_svg()
    }

    fn has_local_name(&self, name: &Word) -> bool {
        self.0.tag() == name.as_ref()
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.0.tag() == other.0.tag()
    }

    fn attr_matches(
        &self,
        _: &NamespaceConstraint<&Word>,
        name: &Word,
        operation: &AttrSelectorOperation<&Word>,
    ) -> bool {
        self.0
            .attr(name.as_ref())
            .is_some_and(|value| operation.eval_str(value))
    }

    fn has_id(&self, id: &Word, _: CaseSensitivity) -> bool {
        self.0.attr("id") == Some(id.as_ref())
    }

    fn has_class(&self, name: &Word, _: CaseSensitivity) -> bool {
        let mut classes = self
            .0
            .attr("class")
            .unwrap_or_default()
            .split_ascii_whitespace();
        classes.any(|class| class == name.as_ref())
    }

    fn is_link(&self) -> bool {
        PseudoClass::AnyLink.matches(self.0, "")
    }

    fn match_non_ts_pseudo_class(
        &self,
        class: &PseudoClass,
        context: &mut MatchingContext<Dialect>,
    ) -> bool {
        class.matches(self.0, context.extra_data)
    }

    fn is_empty(&self) -> bool {
        self.0.children().all(|child| child.comment().is_some())
    }

    fn is_root(&self) -> bool {
        self.parent_element().is_none()
    }

    // The rest is for namespaces, shadow trees and restyling, which a recorded page doesn't have.

    fn has_namespace(&self, _: &Word) -> bool {
        false
    }

    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn match_pseudo_element(
        &self,
        element: &Unsupported,
        _: &mut MatchingContext<Dialect>,
    ) -> bool {
        match *element {}
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    fn is_html_slot_element(&self) -> bool {
        false
    }

    fn has_custom_state(&self, _: &Word) -> bool {
        false
    }

    fn imported_part(&self, _: &Word) -> Option<Word> {
        None
    }

    fn is_part(&self, _: &Word) -> bool {
        false
    }

    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = "<!doctype html><title>Tea</title><main id=top class='a  b'><!-- c --><h1>One</h1>text<p class=a>Two<p class=ab lang=en-GB>Three<b>Four</b>\
        <ul><li>Five<li class=a><a href=/x.PDF rel='nofollow me'>Six</a><li><!-- none --></ul><table><td id=top>Seven</table>\
        <svg viewBox='0 0 1 1'><linearGradient id=g>Eight</linearGradient></svg></main><input type=TEXT>";

    #[test]
    fn matches_are_those_of_another_tree() {
        let ours = Dom::parse(&PAGE.into());
        let theirs = scraper::Html::parse_document(PAGE);
        for text in [
            "*",
            ":root",
            "P",
            ".a",
            "#top",
            "li.a, h1, .a",
            "main > p",
            "h1 + p",
            "h1 ~ :not(p)",
            "p:last-of-type",
            "li:nth-child(2n+1)",
            "li:nth-last-child(1)",
            ":empty",
            ":only-child",
            "li:has(> a)",
            ":has(+ ul)",
            ":is(ul, table) :first-child",
            "[lang|=en]",
            "[href$='.pdf' i]",
            "[rel~=me]",
            "[type=text]",
            "tbody td",
            "linearGradient",
            "[viewBox]",
        ] {
            let found = Selector::try_from(text.to_owned()).unwrap().select(&ours);
            let found: Vec<_> = found
                .iter()
                .map(|node| (node.tag(), node.attr("class")))
                .collect();
            let selector = scraper::Selector::parse(text).unwrap();
            let expected: Vec<_> = theirs
                .select(&selector)
                .map(|node| (node.value().name(), node.attr("class")))
                .collect();
            assert!(!expected.is_empty(), "{text}");
            assert_eq!(found, expected, "{text}");
        }
    }

    const FORM: &str = "<!doctype html><meta http-equiv=Content-Language content=fr><body><p id=french>\
        <div id=swiss lang=de-Latn-CH><b id=inner></b><i id=unknown lang=''></i></div><p id=dee lang=dee></p>\
        <a id=link href=''></a><a id=anchor></a><details id=open open></details><details id=shut></details>\
        <input id=box type=CHECKBOX checked required><input id=text checked disabled>\
        <input id=r1 type=radio name=r checked><input id=r2 type=radio name=r checked>\
        <form><input id=r3 type=radio name=r checked></form>\
        <select><optgroup id=group disabled><option id=sold></optgroup><option id=first><option id=second></select>\
        <select><option selected id=early><option selected id=late></select><select size=3><option id=row></select>\
        <select multiple><option selected id=m1><option selected id=m2></select>\
        <fieldset id=set disabled><legend><button id=free></button></legend><button id=held></button></fieldset>";

    #[test]
    fn states_that_the_markup_decides_are_matched() {
        let dom = Dom::parse(&FORM.into());
        for (text, expected) in [
            (":lang(de)", "swiss inner"),
            (":lang(DE-ch)", "swiss inner"),
            (":lang('*-CH', dee)", "swiss inner dee"),
            ("p:lang(fr), i:lang(fr)", "french"),
            (":any-link", "link"),
            ("a:not(:link)", "anchor"),
            (":open", "open"),
            (":checked", "box r2 r3 first late m1 m2"),
            (":disabled", "text group sold set held"),
            ("button:enabled, p:enabled", "free"),
            (":required", "box"),
            ("input:optional", "text r1 r2 r3"),
        ] {
            let found = Selector::try_from(text.to_owned()).unwrap().select(&dom);
            let ids = Vec::from_iter(found.iter().filter_map(|node| node.attr("id")));
            assert_eq!(ids.join(" "), expected, "{text}");
        }
        for text in [":hover", ":visited", ":lang()", ":lang(1)", ":state(a)"] {
            assert!(Selector::try_from(text.to_owned()).is_err(), "{text}");
        }
    }
}
