//! The text that an element shows.

use std::borrow::Cow;

use super::Node;

impl<'a> Node<'a> {
    /// Whether it keeps itself, and all that it holds, from being drawn.
    pub fn hides(self) -> bool {
        let hides_inline = |style: &str| {
            let declarations = style
                .split(';')
                .filter_map(|declaration| declaration.split_once(':'));
            declarations
                .map(|(name, value)| (name.trim(), value.trim()))
                .any(|(name, value)| {
                    (name == "display" && value.starts_with("none"))
                        || (name == "visibility" && value.starts_with("hidden"))
                })
        };
        // A style on the whole page is a guard against flicker, and the text behind it is the content.
        let is_page = matches!(self.tag(), "html" | "body");
        matches!(
            self.tag(),
            "head" | "script" | "style" | "title" | "datalist" | "noembed" | "noframes"
        ) || self.is_inert_template()
            || (self.tag() == "dialog" && !self.has("open"))
            || (!is_page && (self.has("hidden") || self.attr("style").is_some_and(hides_inline)))
    }

    /// A template is drawn only if it declares a shadow root, which needs no script.
    pub(super) fn is_inert_template(self) -> bool {
        self.tag() == "template"
            && !self.lists("shadowrootmode", "open")
            && !self.lists("shadowrootmode", "closed")
    }

    #[rustfmt::skip]
    pub fn is_inline(self) -> bool {
        matches!(
            self.tag(),
            "" | "a" | "abbr" | "b" | "bdi" | "bdo" | "big" | "cite" | "code" | "data" | "del" | "em" | "font" | "i"
                | "ins" | "mark" | "s" | "slot" | "small" | "span" | "strike" | "strong" | "sub" | "sup" | "time" | "u"
        )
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
