//! What a page has of its own, apart from the header, the menus and the footer that every page has.

use super::{Link, Page};
use crate::formats::has_fragment;
use crate::formats::html::Node;

fn is_frame(node: Node<'_>) -> bool {
    matches!(node.tag(), "header" | "nav" | "footer")
        || ["banner", "navigation", "contentinfo"]
            .iter()
            .any(|role| node.lists("role", role))
}

fn is_menu(node: Node<'_>) -> bool {
    node.tag() == "nav" || node.lists("role", "navigation")
}

/// A list's links to its further pages, which come and go with the number of its items.
fn is_pager(node: Node<'_>) -> bool {
    const NAMES: [&str; 2] = ["paginat", "pager"];
    node.is_styled_as(&NAMES)
        || node
            .attr("aria-label")
            .is_some_and(|label| has_fragment(label, &NAMES))
}

/// A link in a pager that has no name says "3" or "»".
fn is_page_number(name: &str) -> bool {
    !name.is_empty() && !name.contains(char::is_alphabetic)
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
            let mut around = link.node(self).ancestors();
            let Some(frame) = around.find(|node| is_frame(*node)) else {
                return false;
            };
            // The main content has a header too, with its own title in it. But docs themes put their menu there.
            let owns_it = |outer: Node<'_>| {
                outer.tag() == "article" || (outer.tag() == "main" && !is_menu(frame))
            };
            !around.any(owns_it) && !is_pager(frame) && !is_page_number(link.name(self))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_menu_is_navigation_even_in_main_and_a_pager_or_an_articles_header_is_not() {
        let page = Page::of(
            "<header><a href=/top>Top</a></header>\
             <main><nav><ul><li><nav><a href=/side>Side</a></nav></ul></nav>\
             <header><a href=/hero>Hero</a></header>\
             <article><header><a href=/post>Post</a></header><nav><a href=/next>Next</a></nav></article>\
             <nav class=pagination><a href=/page/2>2</a></nav></main>\
             <nav aria-label='Posts pagination'><a href=/page/3>3</a></nav>\
             <nav><a href=/index2.html>2</a> <a href=/index9.html>&Rang;</a></nav>\
             <div role=contentinfo><a href=/foot>Foot</a></div>",
        );
        let paths: Vec<_> = page
            .navigation_links()
            .map(|link| link.url.path())
            .collect();
        assert_eq!(paths, ["/top", "/side", "/foot"]);
    }
}
