//! The controls that a product page offers for buying: add to cart, and the choice of variant.

mod variants;

use std::cell::OnceCell;

use url::Url;

pub(crate) use self::variants::Variants;
use super::{Form, Page};
use crate::formats::has_fragment;
use crate::formats::html::Node;
use crate::site::extract::words::{Topic, Topics, fold};

pub(crate) struct Buying {
    /// The index of the product's add-to-cart form, and the node of its submit control.
    form: Option<(usize, Option<usize>)>,
    /// The form's submit control, or else a control that says "add to cart", in a form or not.
    control: Option<usize>,
    /// How many add-to-cart forms stand outside tiles. Many of them make a listing.
    pub form_count: usize,
    variants: OnceCell<Option<Variants>>,
}

impl Buying {
    pub(super) fn read(page: &Page) -> Self {
        let heading = page.product_heading();
        let forms: Vec<_> = page
            .forms()
            .iter()
            .enumerate()
            .filter(|(_, form)| adds_to_cart(form, page))
            .map(|(index, form)| (index, form.node(page), submitter(form, page)))
            .collect();
        let own: Vec<_> = forms
            .iter()
            .filter(|(_, node, _)| !node.is_in_neighbour(heading))
            .collect();
        // Themes add a second form without a button, for instalments.
        let form = own.iter().min_by_key(|(_, node, submitter)| {
            (
                submitter.is_none(),
                node.is_hidden(),
                heading.is_some_and(|heading| node.end() < heading.index),
            )
        });
        let submitter = form.and_then(|(_, _, submitter)| *submitter);
        let control = submitter.or_else(|| add_button(page, heading));
        Self {
            form: form.map(|(index, ..)| (*index, submitter.map(|node| node.index))),
            control: control.map(|node| node.index),
            form_count: own.len(),
            variants: OnceCell::new(),
        }
    }

    /// How the buyer chooses among the product's variants, if it has any.
    pub fn variants(&self, page: &Page) -> Option<&Variants> {
        let form = self.form(page).map(|(form, _)| form);
        self.variants
            .get_or_init(|| variants::find(page, page.product_heading(), form))
            .as_ref()
    }

    pub fn form<'a>(&self, page: &'a Page) -> Option<(&'a Form, Option<Node<'a>>)> {
        self.form.map(|(index, submitter)| {
            (
                &page.forms()[index],
                submitter.map(|node| page.dom.node(node)),
            )
        })
    }

    /// The form's submit control, or else a button without a form.
    pub fn control<'a>(&self, page: &'a Page) -> Option<Node<'a>> {
        self.control.map(|node| page.dom.node(node))
    }
}

fn add_button<'a>(page: &'a Page, heading: Option<Node<'_>>) -> Option<Node<'a>> {
    let is_control = |node: &Node<'_>| (node.is_button() || node.tag() == "a") && !node.is_hidden();
    let controls = page.dom.all_of(&["button", "input", "a"]).into_iter();
    controls
        .filter(is_control)
        .find(|node| says_add(*node) && !node.is_in_neighbour(heading))
}

fn says_add(control: Node<'_>) -> bool {
    let topics = Topics::of(&control.name());
    topics.says_add_to_cart() && !topics.has(Topic::Notify)
}

fn adds_to_cart(form: &Form, page: &Page) -> bool {
    let action = fold(&form.action[url::Position::BeforePath..]);
    let topics = Topics::of(&action);
    let by_action = topics.has(Topic::AddToCart)
        || (topics.has_any(&[Topic::Cart, Topic::Checkout])
            && action.split(' ').any(|word| word == "add"));
    let by_control = |control: Node<'_>| {
        control.attr("name") == Some("add-to-cart")
            || control.attr("data-button-action") == Some("add-to-cart")
            || (control.is_submit() && says_add(control))
    };
    // A form around a whole page, or one that signs in, does more than add an item.
    !topics.has(Topic::Notify)
        && !form.has_password(page)
        && form.action.scheme().starts_with("http")
        && (by_action || form.controls(page).any(by_control))
}

fn submitter<'a>(form: &'a Form, page: &'a Page) -> Option<Node<'a>> {
    // "Buy now" skips the cart, so it is the last choice.
    let rank = |control: &Node<'_>| {
        let name = control.name();
        (
            !matches!(control.attr("name"), Some("add" | "add-to-cart")),
            !Topic::AddToCart.is_in(&name),
            !Topic::Cart.is_in(&name),
        )
    };
    form.controls(page)
        .filter(|control| control.is_submit() && !Topic::Notify.is_in(&control.name()))
        .min_by_key(rank)
}

impl Page {
    /// The control with which a product that has no form of its own sends its buyer to another site.
    pub fn sold_elsewhere(&self) -> Option<Node<'_>> {
        if self.buying().form(self).is_some() {
            return None;
        }
        let is_elsewhere = |url: &Url| url.has_host() && url.origin() != self.url.origin();
        let heading = self.product_heading();
        let forms = self
            .forms()
            .iter()
            .filter(|form| is_elsewhere(&form.action))
            .map(|form| form.node(self));
        let by_form = forms
            .into_iter()
            .find(|form| form.lists("class", "cart") && !form.is_in_neighbour(heading));
        let leaves = |control: &Node<'_>| {
            control
                .value("href")
                .and_then(|href| self.resolve(href))
                .is_some_and(|url| is_elsewhere(&url))
        };
        by_form.or_else(|| self.buying().control(self).filter(leaves))
    }

    /// The heading that names the product: of those that the title repeats, the highest.
    pub fn product_heading(&self) -> Option<Node<'_>> {
        let find = || Some(self.find_product_heading()?.index);
        Some(self.dom.node((*self.product_heading.get_or_init(find))?))
    }

    fn find_product_heading(&self) -> Option<Node<'_>> {
        let title = fold(&format!(
            "{} {}",
            self.title().map(Node::text).unwrap_or_default(),
            self.meta("og:title").map_or("", |(_, content)| content)
        ));
        let rank = |(level, heading): &(u8, Node<'_>)| {
            let name = fold(&heading.text_where(|_| true, 300));
            let words = name.split(' ').count();
            let is_in_title = name.len() > 3
                && name.split(' ').filter(|word| title.contains(word)).count() * 10 >= words * 7;
            let is_logo = heading.is_styled_as(&["logo"])
                || heading.find("a").any(|link| link.attr("href") == Some("/"));
            (!name.is_empty() && !is_logo && (*level == 1 || (is_in_title && words > 1))).then_some(
                (
                    !is_in_title,
                    *level,
                    std::cmp::Reverse(if is_in_title { words } else { 0 }),
                ),
            )
        };
        self.headings()
            .into_iter()
            .take(200)
            .filter_map(|heading| Some((rank(&heading)?, heading.1)))
            .min_by_key(|(rank, _)| *rank)
            .map(|(_, heading)| heading)
    }
}

impl<'a> Node<'a> {
    /// Whether it is a live control that only a script can give an effect, when no form holds it.
    pub fn runs_a_script(self) -> bool {
        let leads_nowhere = self
            .value("href")
            .is_none_or(|href| href.starts_with('#') || href.starts_with("javascript"));
        leads_nowhere && !self.is_disabled()
    }

    /// Whether it belongs to another product: a tile, or a strip of suggestions.
    fn is_in_neighbour(self, heading: Option<Node<'_>>) -> bool {
        let mut apart = self.ancestors().take_while(|ancestor| {
            ancestor.tag() != "body" && heading.is_none_or(|heading| !ancestor.contains(heading))
        });
        apart.any(Self::holds_neighbours)
    }

    pub(super) fn holds_neighbours(self) -> bool {
        const STRIPS: [&str; 12] = [
            "related",
            "recommend",
            "upsell",
            "up-sell",
            "crosssell",
            "cross-sell",
            "similar",
            "recently",
            "also-",
            "accessor",
            "suggest",
            "bestsell",
        ];
        self.is_styled_as(&STRIPS) || self.is_tile() || self.opens_with_related_heading()
    }

    /// A small block whose heading or picture links to another page.
    pub fn is_tile(self) -> bool {
        const IMAGES: [&str; 5] = [".jpg", ".jpeg", ".png", ".webp", ".gif"];
        let leads_away = |link: &Node<'_>| {
            link.value("href").is_some_and(|href| {
                !href.starts_with(['#', '?'])
                    && !href.starts_with("javascript")
                    && !has_fragment(href, &IMAGES)
                    // A share button carries this page's address in its query.
                    && !href.contains("=http")
            })
        };
        let is_headline = |link: Node<'_>| {
            link.parent()
                .is_some_and(|parent| matches!(parent.tag(), "h2" | "h3" | "h4" | "h5"))
                || link.find("img").next().is_some()
        };
        let has_twin = || {
            self.parent().is_some_and(|parent| {
                parent.children().take(40).any(|other| {
                    other != self
                        && other.tag() == self.tag()
                        && other.first_class() == self.first_class()
                })
            })
        };
        let is_block = || {
            matches!(self.tag(), "li" | "article")
                || (self.is_styled_as(&["product", "item", "card", "tile", "slide"]) && has_twin())
        };
        self.end() - self.index < 250
            && is_block()
            && self.find("a").filter(leads_away).any(is_headline)
    }

    fn first_class(self) -> Option<&'a str> {
        self.attr("class")?.split_whitespace().next()
    }

    fn opens_with_related_heading(self) -> bool {
        let first = self
            .descendants()
            .take(8)
            .find(|node| matches!(node.tag(), "h2" | "h3" | "h4"));
        first.is_some_and(|heading| Topic::Related.is_in(&heading.text_where(|_| true, 80)))
    }
}
