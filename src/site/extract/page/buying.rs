//! The controls that a product page offers for buying: add to cart, and the choice of variant.

mod add_form;
mod variants;

use std::cell::OnceCell;
use std::collections::BTreeSet;

use url::Url;

use self::add_form::AddForm;
pub(crate) use self::variants::Variants;
use super::{Form, Page};
use crate::formats::has_fragment;
use crate::formats::html::Node;
use crate::site::extract::words::{Topic, Topics, fold};

pub(crate) struct Buying {
    form: Option<AddForm>,
    /// The form's button, or else a control that says "add to cart", in a form or not.
    control: Option<usize>,
    /// How many add-to-cart forms stand outside tiles. Many of them make a listing.
    pub form_count: usize,
    variants: OnceCell<Option<Variants>>,
}

impl Buying {
    pub(super) fn read(page: &Page) -> Self {
        let mut candidates = add_form::candidates(page);
        let named_button = add_button(page, page.product_heading());
        // Where a control says "add to cart", a form that says nothing is for something else.
        if named_button.is_some_and(|button| !Topic::Buy.is_in(&button.name())) {
            candidates.retain(|candidate| candidate.is_named);
        }
        let is_ambiguous = add_form::is_ambiguous(page, &candidates);
        let form = candidates.first().copied().filter(|_| !is_ambiguous);
        let control = form.and_then(|form| form.button);
        Self {
            form,
            control: control.or(named_button.map(|button| button.index)),
            form_count: BTreeSet::from_iter(candidates.iter().map(|own| own.index)).len(),
            variants: OnceCell::new(),
        }
    }

    /// Whether the form's own words say that it adds to a cart.
    pub fn has_named_form(&self) -> bool {
        self.form.is_some_and(|form| form.is_named)
    }

    /// How the buyer chooses among the product's variants, if it has any.
    pub fn variants(&self, page: &Page) -> Option<&Variants> {
        let form = self.form(page).map(|(form, _)| form);
        self.variants
            .get_or_init(|| variants::find(page, page.product_heading(), form))
            .as_ref()
    }

    /// The add-to-cart form, and its submit control unless only a script sends it.
    pub fn form<'a>(&self, page: &'a Page) -> Option<(&'a Form, Option<Node<'a>>)> {
        let form = self.form?;
        Some((&page.forms()[form.index], form.submitter(page)))
    }

    /// The form's button, or else a button without a form.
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

impl Page {
    /// On a page without a form that we know, a button under the product's name that may yet be a way to buy it.
    pub fn unknown_way_to_buy(&self) -> Option<Node<'_>> {
        const MAX_TEXTS_AWAY: usize = 20;
        let heading = self.product_heading()?;
        let below = self
            .dom
            .root()
            .descendants()
            .skip_while(|node| node.index < heading.end());
        let mut texts = below.filter(|node| node.trimmed_text().is_some() && !node.is_hidden());
        let end = texts
            .nth(MAX_TEXTS_AWAY)
            .map_or(usize::MAX, |text| text.index);
        let is_own = |button: Node<'_>| match button.form() {
            Some(node) => (self.forms().iter()).any(|form| {
                form.node(self) == node
                    && form.is_for_the_product(self)
                    && !form.takes_free_text(self)
            }),
            // One that opens or closes a part of the page says so.
            None => !button.attributes().any(|(name, _)| {
                has_fragment(name, &["toggle", "dismiss", "slide", "expanded", "role"])
            }),
        };
        let may_buy = |button: &Node<'_>| {
            let label = format!(
                "{} {}",
                button.text(),
                button.attr("value").unwrap_or_default()
            );
            label.contains(char::is_alphabetic)
                && (Topic::Buy.is_in(&label) || !add_form::is_about_something_else(&label))
                && button.is_content()
                && !button.is_disabled()
                && !button.is_in_neighbour(Some(heading))
                && is_own(*button)
        };
        let controls = self.dom.all_of(&["button", "input"]).into_iter();
        let near = controls.filter(|it| it.is_button() && (heading.index..end).contains(&it.index));
        near.take(50).find(may_buy)
    }

    /// Whether its way to buy stands in a block that links twice to another page, by a picture and by a name.
    pub fn sells_from_a_tile(&self) -> bool {
        let heading = self.product_heading();
        let is_tile = |block: Node<'_>| {
            let links = || block.find("a").filter(|link| !link.runs_a_script());
            let mut pictures = links().filter(|link| link.find("img").next().is_some());
            pictures.any(|picture| {
                links().any(|name| {
                    name.attr("href") == picture.attr("href") && !name.text().is_empty()
                })
            })
        };
        self.buying().control(self).is_some_and(|control| {
            let is_apart = |block: &Node<'_>| {
                block.end() - block.index < 250 && heading.is_none_or(|own| !block.contains(own))
            };
            control.ancestors().take_while(is_apart).any(is_tile)
        })
    }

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
        self.leads_nowhere() && !self.is_disabled()
    }

    /// Whether it names no other page. Under a `base` element, even `#` resolves to one.
    pub fn leads_nowhere(self) -> bool {
        let is_script = |href: &str| {
            (href.split_once(':'))
                .is_some_and(|(scheme, _)| scheme.eq_ignore_ascii_case("javascript"))
        };
        (self.value("href")).is_none_or(|href| href.starts_with('#') || is_script(href))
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
                !href.starts_with('?')
                    && !link.leads_nowhere()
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
