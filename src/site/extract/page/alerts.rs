//! A shop's own words on why something can't be done.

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

    /// The first sentence of the page's own content that speaks of this.
    pub fn sentence_on(&self, topic: Topic) -> Option<Node<'_>> {
        self.dom
            .root()
            .descendants()
            .filter(|node| {
                node.own_text()
                    .is_some_and(|text| text.len() >= 8 && topic.is_in(text))
            })
            .filter_map(Node::parent)
            .find(|node| node.is_content() && node.is_shown_message())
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
