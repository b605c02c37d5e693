//! A shop's own words on why something can't be done.

use std::collections::HashSet;

use super::Page;
use crate::formats::html::Node;
use crate::site::extract::words::Topic;

/// Shorter text is an icon or a field's mark, and longer text is content.
const MESSAGE_BYTES: std::ops::RangeInclusive<usize> = 8..=500;

impl Page {
    /// The messages that the page shows as errors.
    pub fn errors(&self) -> impl Iterator<Item = Node<'_>> {
        self.alerts(&["error", "danger"])
    }

    /// Its errors and its warnings.
    pub fn complaints(&self) -> impl Iterator<Item = Node<'_>> {
        self.alerts(&["error", "danger", "warning", "caution"])
    }

    fn alerts(&self, tones: &'static [&'static str]) -> impl Iterator<Item = Node<'_>> {
        let is_alert = |node: &Node<'_>| {
            node.lists("role", "alert")
                || node.is_styled_as(&["alert", "message", "notice", "flash", "notification"])
        };
        self.dom
            .elements()
            .filter(move |node| node.is_styled_as(tones))
            .filter(is_alert)
            .filter(|node| node.is_shown_message())
    }

    /// An error that it shows, and an earlier page didn't. Being new, it needn't look like an alert.
    pub fn new_error(&self, before: &Self) -> Option<Node<'_>> {
        fn styled(page: &Page) -> impl Iterator<Item = Node<'_>> {
            let elements = page.dom.elements();
            elements
                .filter(|node| node.is_styled_as(&["error", "danger"]) && node.is_shown_message())
        }
        let standing = HashSet::<String>::from_iter(styled(before).map(Node::text));
        let is_control = |node: &Node<'_>| node.is_button() || node.tag() == "a";
        styled(self).find(|error| !is_control(error) && !standing.contains(&error.text()))
    }

    /// What it says that the same page didn't say before.
    pub fn new_sentences<'a>(&'a self, before: &Self) -> Vec<Node<'a>> {
        let texts = before.dom.root().descendants();
        let standing = HashSet::<&str>::from_iter(texts.filter_map(Node::trimmed_text));
        let is_new = |text: &str| text.split(' ').count() > 2 && !standing.contains(text);
        self.sentences(is_new).collect()
    }

    /// The first sentence of the page's own content that speaks of this.
    pub fn sentence_on(&self, topic: Topic) -> Option<Node<'_>> {
        self.sentences(|text| topic.is_in(text)).next()
    }

    fn sentences(&self, keep: impl Fn(&str) -> bool) -> impl Iterator<Item = Node<'_>> {
        let is_kept = move |node: &Node<'_>| {
            (node.trimmed_text()).is_some_and(|text| text.len() >= 8 && keep(text))
        };
        let texts = self.dom.root().descendants().filter(is_kept);
        texts
            .filter_map(Node::parent)
            .filter(|node| node.is_content() && node.is_shown_message())
    }

    /// What the page calls itself: its first heading, or else its title.
    pub fn headline(&self) -> Option<Node<'_>> {
        let has_words = |node: &Node<'_>| !node.text_where(|_| true, 20).is_empty();
        let headings = self
            .dom
            .all("h1")
            .filter(|h1| !h1.is_hidden())
            .filter(has_words);
        // In the header of a page with content of its own, a heading is the shop's name.
        headings
            .min_by_key(|h1| !h1.is_content())
            .or(self.title().filter(has_words))
    }
}

impl Node<'_> {
    /// Themes keep empty and hidden boxes for a script to fill, and a `noscript` warning stands on every page.
    fn is_shown_message(self) -> bool {
        let is_put_away = |node: Node<'_>| {
            node.tag() == "noscript"
                || node.has("v-if")
                || node.has("x-show")
                || ["hidden", "hide", "d-none", "is-hidden", "modal"]
                    .iter()
                    .any(|class| node.lists("class", class))
        };
        let text = self.text_where(|node| node.tag() != "noscript", *MESSAGE_BYTES.end());
        MESSAGE_BYTES.contains(&text.len())
            && !text.contains("{{")
            && !self.is_hidden()
            && !std::iter::once(self)
                .chain(self.ancestors())
                .any(is_put_away)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_error_that_a_reader_sees_counts() {
        let error = |source: &str| Page::of(source).errors().next().map(Node::text);
        let shown = [
            "<ul class=shop-error role=alert><li>Not for sale today</ul>",
            "<div class='alert alert-danger'>Not for sale today</div>",
            "<div class=messageStackError>Not for sale today</div>",
        ];
        for source in shown {
            assert_eq!(
                error(source).as_deref(),
                Some("Not for sale today"),
                "{source}"
            );
        }
        let others = [
            "<div class='notice is-success' role=alert>It was added to your cart</div>",
            "<div class='alert alert-danger d-none'>Something went wrong</div>",
            "<div class='alert alert-danger'>{{ error.message }}</div>",
            "<body><noscript><div class='message error'>Turn on JavaScript</div></noscript>",
            "<div class=error-message></div>",
        ];
        assert_eq!(others.into_iter().find_map(error), None);
    }
}
