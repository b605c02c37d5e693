//! The text that an element shows.

use std::borrow::Cow;

use super::Node;
use super::tag::{Tag, declares_a_shadow_root};

impl<'a> Node<'a> {
    /// Whether it keeps itself, and all that it holds, from being drawn.
    pub fn hides(self) -> bool {
        Tag::of(self.tag()).hides(self.attributes())
    }

    pub(super) fn is_inert_template(self) -> bool {
        self.tag() == "template" && !self.attributes().any(declares_a_shadow_root)
    }

    /// Its text with white space collapsed. A visible element's hidden parts are left out.
    pub fn text(self) -> String {
        self.text_where(|_| true, usize::MAX)
    }

    /// The text of the parts that `enter` accepts, stopping once it is past `limit` bytes.
    pub fn text_where(self, enter: impl Fn(Self) -> bool, limit: usize) -> String {
        let mut text = String::new();
        let mut blocks: Vec<usize> = Vec::new();
        let mut needs_space = false;
        for node in self.walk(|node| node.is_element() && enter(node) && !node.hides_within(self)) {
            while blocks.pop_if(|end| *end <= node.index).is_some() {
                needs_space = true;
            }
            if let Some(words) = node.own_text() {
                needs_space |= words.starts_with(char::is_whitespace);
                for word in words.split_whitespace() {
                    if text.len() > limit {
                        break;
                    }
                    if needs_space && !text.is_empty() {
                        text.push(' ');
                    }
                    text.push_str(word);
                    needs_space = true;
                }
                needs_space = words.ends_with(char::is_whitespace);
            } else if !node.is_inline() {
                needs_space = true;
                blocks.push(node.end());
            }
            if text.len() > limit {
                break;
            }
        }
        text
    }

    fn hides_within(self, outer: Self) -> bool {
        if outer.is_hidden() {
            matches!(self.tag(), "script" | "style")
        } else {
            self.is_hidden()
        }
    }

    /// The raw text of a script or a style.
    pub fn raw_text(self) -> Cow<'a, str> {
        let mut parts = self.children().filter_map(Self::own_text);
        let first = parts.next().unwrap_or_default();
        parts.fold(first.into(), |all, part| all + part)
    }
}
