//! Bounds the tree builder's time, which on some pages grows with the square of their size.
//!
//! For one tag, the builder may search its open elements, compare attributes with those of each open formatting
//! element, and pass a marker for each `object` or the like that was never closed. The sink sees only the first.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use html5ever::interface::Tracer;
use html5ever::tokenizer::{Tag, TagKind};
use html5ever::{LocalName, local_name as named};

use super::sink::{Builder, Handle};

/// Each leaves a marker in the builder's list for good, unless its own end tag closes it.
const MAX_UNCLOSED: usize = 2_000;
/// Comparing two tags copies and sorts their attributes.
const STEPS_FOR_AN_ATTRIBUTE: usize = 32;

#[rustfmt::skip]
fn must_be_closed(name: &LocalName) -> bool {
    matches!(*name, named!("applet") | named!("marquee") | named!("object") | named!("template"))
}

fn sets_a_marker(name: &LocalName) -> bool {
    must_be_closed(name) || matches!(*name, named!("caption") | named!("td") | named!("th"))
}

/// A link is one too, but only one link is open at a time.
#[rustfmt::skip]
fn is_formatting(name: &LocalName) -> bool {
    matches!(
        *name,
        named!("b") | named!("big") | named!("code") | named!("em") | named!("font") | named!("i") | named!("s")
            | named!("small") | named!("strike") | named!("strong") | named!("tt") | named!("u")
    )
}

#[derive(Default)]
pub(super) struct Effort {
    /// The markers that the builder may have kept, without those of open table cells.
    unclosed: usize,
}

impl Effort {
    /// Has `send` give the tag to the builder, and cuts the page if that leaves the limits.
    pub fn watch<T>(&mut self, builder: &Builder<'_>, tag: Tag, send: impl FnOnce(Tag) -> T) -> T {
        let sink = &builder.sink;
        let is_start = tag.kind == TagKind::StartTag;
        if is_start && is_formatting(&tag.name) {
            // An open element that is in the list of formatting elements is held twice.
            let seen = RefCell::new(HashSet::new());
            let compared = sum_over_held(builder, |held| {
                let is_listed = held.name == tag.name && !seen.borrow_mut().insert(held.index);
                usize::from(is_listed) * (tag.attrs.len() + sink.count_attributes(held))
            });
            sink.spend(STEPS_FOR_AN_ATTRIBUTE * compared);
        }
        if !must_be_closed(&tag.name) {
            return send(tag);
        }
        let open_markers = || sum_over_held(builder, |held| held.is_html(sets_a_marker).into());
        let before = open_markers();
        let result = send(tag);
        match before.saturating_sub(open_markers()) {
            0 => self.unclosed += usize::from(is_start),
            // An end tag takes one marker away, however many cells it closes on its way.
            closed => self.unclosed = (self.unclosed + closed).saturating_sub(2),
        }
        if self.unclosed > MAX_UNCLOSED {
            sink.cut();
        }
        result
    }
}

/// Adds `value` up over the builder's open and formatting elements.
fn sum_over_held<'a>(builder: &Builder<'a>, value: impl Fn(&Handle<'a>) -> usize) -> usize {
    struct Visitor<'f, H>(&'f dyn Fn(&H));
    impl<H> Tracer for Visitor<'_, H> {
        type Handle = H;
        fn trace_handle(&self, held: &H) {
            self.0(held);
        }
    }
    let sum = Cell::new(0);
    builder.trace_handles(&Visitor(&|held| {
        builder.sink.spend(1);
        sum.update(|sum| sum + value(held));
    }));
    sum.get()
}

#[cfg(test)]
mod tests {
    use crate::formats::html::Dom;

    fn is_cut(page: String) -> bool {
        Dom::parse(&page.into()).is_cut
    }

    fn numbered(count: usize, piece: impl Fn(usize) -> String) -> String {
        (0..count).map(piece).collect()
    }

    #[test]
    fn markers_that_are_left_behind_cut_the_page() {
        for piece in [
            "<table><td><object></table>",
            "<table><td><marquee></td></table>",
            "<table><applet><tr></table>",
            "<table><td><object><math><mi></object></table>",
            "<template><td></template>",
            "<template><td><template></template></template>",
        ] {
            assert!(is_cut(piece.repeat(2_100)), "{piece}");
        }
    }

    #[test]
    fn the_same_elements_are_no_trouble_when_they_are_closed() {
        let piece =
            "<table><td><object><b class=a>x</b></object><template><td></td></template></table>";
        assert!(!is_cut(piece.repeat(2_100)));
        let old_fashioned = "<font face=Arial size=2 color=red>Tea".repeat(400);
        assert!(!is_cut(
            old_fashioned + &"<font size=1>x</font>".repeat(1_000)
        ));
    }

    #[test]
    fn long_searches_and_comparisons_cut_the_page() {
        assert!(is_cut("<span>".repeat(500) + &"</x>".repeat(100_000)));
        let open = numbered(400, |number| format!("<b id={number}>"));
        assert!(is_cut(open + &"<b id=x></b>".repeat(2_000)));
    }

    #[test]
    fn endless_new_names_cut_the_page() {
        assert!(is_cut(numbered(21_000, |n| format!("<br data-row-{n}>"))));
    }
}
