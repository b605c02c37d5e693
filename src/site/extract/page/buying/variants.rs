//! How a product page lets its buyer choose a size, a colour or the like.

use url::Url;

use crate::formats::html::Node;
use crate::site::extract::page::{Form, Link, Page};
use crate::site::extract::words::{Topic, fold};

const NOT_VARIANTS: [&str; 5] = ["qty", "quantity", "sort", "rating", "limit"];
const PICKER_CLASSES: [&str; 5] = [
    "swatch",
    "variant-picker",
    "variant-selector",
    "size-selector",
    "super-attribute",
];

#[derive(Clone)]
pub(crate) enum Variants {
    /// A select or radios.
    Native(usize),
    /// A page for each variant.
    Links(usize, Vec<Url>),
    Aria(usize),
    /// Elements that only a script gives meaning to.
    Scripted(usize),
}

/// The product's own way to choose, the easiest for an agent first. `form` is its add-to-cart form.
pub(super) fn find(
    page: &Page,
    heading: Option<Node<'_>>,
    form: Option<&Form>,
) -> Option<Variants> {
    let is_own = |node: &Node<'_>| {
        !node.is_in_neighbour(heading) && !node.is_inside("nav") && !node.is_inside("footer")
    };
    let form = form.map(|form| form.node(page));
    let mut controls = page.dom.all_of(&["select", "input"]).into_iter();
    if let Some(control) = controls.find(|node| is_native_choice(*node, form) && is_own(node)) {
        return Some(Variants::Native(control.index));
    }
    // Without a form of its own, a parent product links to children that extend its name.
    let parent = heading
        .filter(|_| form.is_none())
        .map(|heading| fold(&heading.text()))
        .filter(|name| !name.is_empty());
    let links: Vec<&Link> = page
        .links()
        .iter()
        .filter(|link| is_variant_link(link, page, parent.as_deref()) && is_own(&link.node(page)))
        .collect();
    if let Some(first) = links.first() {
        let urls = links.iter().map(|link| Url::clone(&link.url)).collect();
        return Some(Variants::Links(first.node(page).index, urls));
    }
    if let Some(widget) = page
        .dom
        .with_attribute("role")
        .find(|node| is_aria_choice(*node) && is_own(node))
    {
        return Some(Variants::Aria(widget.index));
    }
    let picker = page
        .dom
        .elements()
        .find(|node| is_scripted_choice(*node) && is_own(node))?;
    Some(Variants::Scripted(picker.index))
}

fn is_about_variants(node: Node<'_>) -> bool {
    let mut attributes = ["name", "id", "class", "aria-label"]
        .iter()
        .filter_map(|name| node.attr(name));
    attributes.any(|value| Topic::Variant.is_in(value)) || Topic::Variant.is_in(&node.name())
}

fn is_native_choice(control: Node<'_>, form: Option<Node<'_>>) -> bool {
    let has_options = control.lists("type", "radio")
        || control
            .find("option")
            .any(|option| option.attr("value") != Some(""));
    let name = control
        .attr("name")
        .unwrap_or_default()
        .to_ascii_lowercase();
    has_options
        && !NOT_VARIANTS.iter().any(|word| name.contains(word))
        && ((form.is_some() && control.form() == form) || is_about_variants(control))
}

fn is_variant_link(link: &Link, page: &Page, parent_name: Option<&str>) -> bool {
    let picks_variant = link.url.path() == page.url.path()
        && link
            .url
            .query()
            .is_some_and(|query| Topic::Variant.is_in(query));
    let extends = |parent: &str| {
        let name = link.name(page);
        // Folding makes no ASCII text longer.
        (name.len() > parent.len() || !name.is_ascii())
            && fold(name)
                .strip_prefix(parent)
                .is_some_and(|rest| rest.starts_with(' '))
    };
    *link.url != page.url && (picks_variant || parent_name.is_some_and(extends))
}

fn is_aria_choice(node: Node<'_>) -> bool {
    matches!(node.attr("role"), Some("radiogroup" | "listbox")) && is_about_variants(node)
}

fn is_scripted_choice(node: Node<'_>) -> bool {
    !node.is_hidden() && node.tag() != "body" && node.is_styled_as(&PICKER_CLASSES)
}
