//! What a page has of its own, apart from the header, the menus and the footer that every page has.

use super::{Link, Page};
use crate::formats::html::Node;

fn is_frame(node: Node<'_>) -> bool {
    matches!(node.tag(), "header" | "nav" | "footer")
        || ["banner", "navigation", "contentinfo"]
            .iter()
            .any(|role| node.lists("role", role))
}

fn is_content(node: Node<'_>) -> bool {
    !is_frame(node) && !matches!(node.tag(), "aside" | "noscript")
}

fn is_heading(node: Node<'_>) -> bool {
    matches!(node.tag(), "h1" | "h2" | "h3" | "h4" | "h5" | "h6")
}

impl Page {
    fn content_root(&self) -> Node<'_> {
        let shown_main = self.dom.all("main").find(|main| !main.is_hidden());
        shown_main
            .or_else(|| self.main_landmark())
            .unwrap_or_else(|| self.dom.root())
    }

    /// About the first `limit` bytes of the main text, without the headings.
    pub fn body_text(&self, limit: usize) -> String {
        let is_read =
            |node: Node<'_>| is_content(node) && !is_heading(node) && node.tag() != "iframe";
        self.content_root().text_where(is_read, limit)
    }

    /// Where the main content starts.
    pub fn content_start(&self) -> Option<Node<'_>> {
        self.main_landmark().or_else(|| self.dom.all("body").next())
    }

    /// Whether the main content is a picture, a film or a form, which needs no text.
    pub fn has_wordless_content(&self) -> bool {
        let mut nodes = self.content_root().walk(is_content);
        nodes.any(|node| matches!(node.tag(), "img" | "video" | "audio" | "form" | "iframe"))
    }

    /// The links in the header, the navigation and the footer.
    pub fn navigation_links(&self) -> impl Iterator<Item = &Link> {
        self.links().iter().filter(|link| {
            // An article has a header too, with its own title in it.
            let mut around = link.node(self).ancestors();
            around.any(is_frame) && !around.any(|node| matches!(node.tag(), "article" | "main"))
        })
    }
}
