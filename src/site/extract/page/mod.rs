//! An HTML page, and the facts that checks ask of it.

pub(crate) mod a11y;
mod account;
mod alerts;
mod assets;
mod buying;
mod cart;
mod checkout;
mod choice;
mod claims;
mod content;
mod form;
mod links;
pub(crate) mod markup;
pub(crate) mod offer;
mod preloaded;
pub(crate) mod product;
mod switches;

use std::cell::OnceCell;
use std::sync::Arc;

pub(crate) use account::is_oauth;
pub(crate) use buying::{Buying, Variants};
pub(crate) use cart::{CartContents, CartLine, Wanted};
pub(crate) use checkout::WayToCheckout;
pub(crate) use claims::is_pricing_url;
pub(crate) use form::Form;
pub(crate) use links::{Link, decoded_anchor};
pub(crate) use offer::VisibleOffer;
pub(crate) use preloaded::{CheckoutPage, Preloaded};
pub(crate) use switches::followed_switches;
use url::Url;

use self::markup::Markup;
use self::product::ProductMarkup;
use super::words::Topics;
use crate::formats::html::{Dom, Node};
use crate::formats::markdown_page::MarkdownPage;
use crate::formats::{Text, contains_any_case, json};

/// A page. Each fact is worked out when it is first asked for, and only once.
pub(crate) struct Page {
    pub url: Url,
    pub dom: Dom,
    base: Url,
    text: OnceCell<(String, usize)>,
    topics: OnceCell<Topics>,
    links: OnceCell<Vec<Link>>,
    /// Each with its element's index.
    assets: OnceCell<Box<[(Url, usize)]>>,
    forms: OnceCell<Vec<Form>>,
    markup: OnceCell<Markup>,
    product: OnceCell<Option<ProductMarkup>>,
    product_heading: OnceCell<Option<usize>>,
    buying: OnceCell<Buying>,
    preloaded: OnceCell<Preloaded>,
    visible_offer: OnceCell<VisibleOffer>,
    audits: [OnceCell<a11y::Audit>; a11y::RULES.len()],
}

impl Page {
    pub fn parse(source: &Text, url: Url) -> Self {
        Self::new(Dom::parse(source), url)
    }

    pub fn new(dom: Dom, url: Url) -> Self {
        let base = dom
            .all("base")
            .find_map(|base| url.join(base.value("href")?).ok())
            .unwrap_or_else(|| url.clone());
        Self {
            url,
            dom,
            base,
            text: OnceCell::new(),
            topics: OnceCell::new(),
            links: OnceCell::new(),
            assets: OnceCell::new(),
            forms: OnceCell::new(),
            markup: OnceCell::new(),
            product: OnceCell::new(),
            product_heading: OnceCell::new(),
            buying: OnceCell::new(),
            preloaded: OnceCell::new(),
            visible_offer: OnceCell::new(),
            audits: Default::default(),
        }
    }

    /// The page that some Markdown stands for. Its places are places in the Markdown.
    pub fn parse_markdown(source: &str, url: Url) -> Self {
        let rendered = MarkdownPage::render(source);
        let mut page = Self::parse(&rendered.html.as_str().into(), url);
        page.dom.relocate(|span| rendered.source_of(span));
        page
    }

    /// Stands for a page that is beyond the limits.
    pub fn unread(url: Url) -> Self {
        let mut page = Self::parse(&"".into(), url);
        page.dom.is_cut = true;
        page
    }

    /// About how many bytes it takes with all of its facts. Each link and form holds a whole URL.
    pub fn weight(&self) -> usize {
        let urls = self.dom.all("a").count() + self.dom.all("form").count();
        let json_ld: usize = markup::json_ld_scripts(self)
            .map(|script| json::weight(&script.raw_text()))
            .sum();
        self.dom.weight()
            + urls * (200 + self.base.as_str().len().max(self.url.as_str().len()))
            + json_ld
    }

    /// About how many bytes it takes now.
    pub fn bytes(&self) -> usize {
        /// A URL with its id, which the links to it share.
        const ADDRESS: usize = 250;
        const REST: usize = 4 << 10;
        let links = self.links.get().map_or(&[][..], Vec::as_slice);
        let targets = links
            .iter()
            .map(|link| ADDRESS / Arc::strong_count(&link.url));
        let assets = self.assets.get().map_or(0, |assets| assets.len() * ADDRESS);
        REST + self.dom.bytes() + size_of_val(links) + targets.sum::<usize>() + assets
    }

    #[cfg(test)]
    pub fn of(source: &str) -> Self {
        Self::parse(
            &source.into(),
            Url::parse("https://tea.example/p/oolong").unwrap(),
        )
    }

    pub fn resolve(&self, reference: &str) -> Option<Url> {
        let mut url = self.base.join(reference.trim()).ok()?;
        url.set_fragment(None);
        Some(url)
    }

    fn text_up_to(&self, limit: usize) -> String {
        self.dom.root().text_where(
            |node| !matches!(node.tag(), "nav" | "footer" | "noscript" | "iframe"),
            limit,
        )
    }

    /// Whether its text is longer than this, without reading all of it.
    pub fn has_more_text_than(&self, characters: usize) -> bool {
        let has_more_within = |bytes| self.text_up_to(bytes).chars().count() > characters;
        // The shorter reading settles it where most characters are one byte.
        has_more_within(characters + 100) || has_more_within(characters * char::MAX_LEN_UTF8)
    }

    fn counted_text(&self) -> &(String, usize) {
        self.text.get_or_init(|| {
            let text = self.text_up_to(usize::MAX);
            let len = text.chars().count();
            (text, len)
        })
    }

    /// What a reader sees before scripts run, without `nav`, `footer` and `noscript`.
    pub fn text(&self) -> &str {
        &self.counted_text().0
    }

    /// In characters.
    pub fn text_len(&self) -> usize {
        self.counted_text().1
    }

    pub fn topics(&self) -> Topics {
        *self.topics.get_or_init(|| Topics::of(self.text()))
    }

    pub fn forms(&self) -> &[Form] {
        self.forms.get_or_init(|| form::read_all(self))
    }

    pub fn markup(&self) -> &Markup {
        self.markup.get_or_init(|| Markup::read(self))
    }

    /// The product that the page is about, by its markup.
    pub fn product(&self) -> Option<&ProductMarkup> {
        self.product
            .get_or_init(|| ProductMarkup::main_of(self))
            .as_ref()
    }

    /// The offers in its product's markup.
    pub fn offers(&self) -> &[product::Offer] {
        self.product().map_or(&[], |markup| &markup.offers)
    }

    pub fn buying(&self) -> &Buying {
        self.buying.get_or_init(|| Buying::read(self))
    }

    pub fn preloaded(&self) -> &Preloaded {
        self.preloaded.get_or_init(|| Preloaded::read(self))
    }

    /// The product's price and stock, by the page's text.
    pub fn visible_offer(&self) -> &VisibleOffer {
        self.visible_offer.get_or_init(|| VisibleOffer::read(self))
    }

    pub fn title(&self) -> Option<Node<'_>> {
        self.dom.all("title").find(|title| !title.is_svg())
    }

    pub fn lang(&self) -> Option<&str> {
        self.dom.all("html").next()?.value("lang")
    }

    /// The first `meta` element with this name or property, and its content.
    pub fn meta(&self, name: &str) -> Option<(Node<'_>, &str)> {
        self.dom
            .all("meta")
            .filter(|meta| meta.lists("name", name) || meta.lists("property", name))
            .find_map(|meta| Some((meta, meta.value("content")?)))
    }

    /// The `link` elements with this relation.
    pub fn related<'a>(&'a self, relation: &'a str) -> impl Iterator<Item = Node<'a>> {
        self.dom
            .all("link")
            .filter(move |link| link.lists("rel", relation) && link.value("href").is_some())
    }

    /// The headings that a reader meets, with their levels.
    pub fn headings(&self) -> Vec<(u8, Node<'_>)> {
        let headings = self
            .dom
            .all_of(&["h1", "h2", "h3", "h4", "h5", "h6"])
            .into_iter()
            .filter(|heading| !heading.is_hidden());
        headings
            .map(|heading| (heading.tag().as_bytes()[1] - b'0', heading))
            .collect()
    }

    /// Inline scripts that run.
    pub fn scripts(&self) -> impl Iterator<Item = Node<'_>> {
        self.dom.all("script").filter(|script| {
            script
                .value("type")
                .is_none_or(|kind| kind == "module" || contains_any_case(kind, "javascript"))
        })
    }

    pub fn main_landmark(&self) -> Option<Node<'_>> {
        self.dom.all("main").next().or_else(|| {
            self.dom
                .elements()
                .find(|element| element.lists("role", "main"))
        })
    }

    pub fn password_field(&self) -> Option<Node<'_>> {
        self.dom
            .all("input")
            .find(|input| input.lists("type", "password") && !input.is_hidden())
    }

    /// A CAPTCHA widget. Scripts that only mention one don't count.
    pub fn captcha(&self) -> Option<Node<'_>> {
        self.dom.elements().find(|element| element.is_captcha())
    }

    /// The empty element that a script would draw the page into.
    pub fn empty_mount_node(&self) -> Option<Node<'_>> {
        let body = self.dom.all("body").next()?;
        let is_mount = |node: &Node<'_>| {
            matches!(
                node.attr("id"),
                Some(
                    "root"
                        | "app"
                        | "__next"
                        | "__nuxt"
                        | "___gatsby"
                        | "svelte"
                        | "main"
                        | "application"
                )
            ) || node.tag().ends_with("-root")
                || node.has("ng-app")
        };
        let is_only_child = |node: &Node<'_>| {
            node.tag() == "div" && node.parent() == Some(body) && self.text_len() == 0
        };
        let mut mounts = body
            .descendants()
            .filter(|node| is_mount(node) || is_only_child(node))
            .take(20);
        mounts
            .find(|node| node.text_where(|_| true, 40).len() < 40)
            .filter(|_| self.dom.all("script").next().is_some())
    }

    pub fn has_empty_mount_node(&self) -> bool {
        self.empty_mount_node().is_some()
    }
}

impl Node<'_> {
    pub fn is_captcha(self) -> bool {
        let has_class = ["g-recaptcha", "h-captcha", "cf-turnstile", "frc-captcha"]
            .iter()
            .any(|class| self.lists("class", class));
        // Themes keep the class on their buttons, where it does nothing without a key or the vendor's script.
        let is_live = || {
            let mut sources = self.dom().all("script").filter_map(|it| it.attr("src"));
            self.has("data-sitekey") || sources.any(|source| source.contains("captcha"))
        };
        (has_class && (!self.is_button() || is_live()))
            || (matches!(self.tag(), "iframe" | "img")
                && self
                    .attr("src")
                    .is_some_and(|source| source.contains("captcha")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_what_a_reader_sees() {
        let page = Page::of(
            "<title>T</title><nav>N</nav><p>a<b>b</b>\n &amp;</p><p>c</p>d<script>if(a<b)x</script><p hidden>H<template>T</template><footer>F",
        );
        assert_eq!(page.text(), "ab & c d");
    }

    #[test]
    fn elements_know_their_bytes() {
        let source =
            "<!-- <h1>No</h1> -->é<H1 class=a>Tea <i>now</i></H1><svg><title>Icon</title></svg>";
        let page = Page::of(source);
        let heading = page.headings()[0].1;
        assert_eq!(
            (&source[heading.tag_span()], &source[heading.span()]),
            ("<H1 class=a>", "<H1 class=a>Tea <i>now")
        );
        assert!(page.title().is_none());
    }

    #[test]
    fn texts_and_values_are_decoded_and_keep_their_places() {
        let source = "<script>a<b\r\n</b></script><P Title=\"&lt;&amp;amp;\" ID=x hidden>é &eacute;</p><textarea> \n</textarea>";
        let page = Page::of(source);
        let texts = page
            .dom
            .root()
            .descendants()
            .filter_map(|node| Some((node.own_text()?, &source[node.span()])));
        assert_eq!(
            texts.collect::<Vec<_>>(),
            [
                ("a<b\n</b>", "a<b\r\n</b>"),
                ("é é", "é &eacute;"),
                (" \n", " \n")
            ]
        );
        let attributes: Vec<_> = page.dom.all("p").flat_map(Node::attributes).collect();
        assert_eq!(
            attributes,
            [("title", "<&amp;"), ("id", "x"), ("hidden", "")]
        );
    }

    #[test]
    fn misnested_markup_is_mended_as_browsers_do() {
        let page =
            Page::of("<body id=a><b>1<p>2</b>3</p><table>4<tr><td>5</table><body id=b lang=en>");
        let names = page
            .dom
            .all("body")
            .flat_map(Node::descendants)
            .map(|node| node.own_text().unwrap_or(node.tag()));
        assert_eq!(
            names.collect::<Vec<_>>().join(" "),
            "b 1 p b 2 3 4 table tbody tr td 5"
        );
        assert_eq!(
            page.dom.by_id("a").and_then(|body| body.attr("lang")),
            Some("en")
        );
    }

    #[test]
    fn limits_stop_the_parse() {
        assert!(Page::of(&"<div>".repeat(100_000)).dom.is_cut);
        assert!(
            Page::of(&format!(
                "<p {}>",
                (0..50_000).map(|n| format!("a{n} ")).collect::<String>()
            ))
            .dom
            .is_cut
        );
        let reopened = format!(
            "<p><b title='{}'>{}",
            "x".repeat(1 << 20),
            "<p>x".repeat(1000)
        );
        assert!(Page::of(&reopened).dom.is_cut);
        assert!(!Page::of(&"<div>".repeat(400)).dom.is_cut);
    }
}
