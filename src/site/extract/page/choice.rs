//! The variant that an agent would buy, and what a script would write into the form for it.

use rust_decimal::Decimal;
use serde_json::Value;
use url::Url;

use super::product::Offer;
use super::{Form, Page};
use crate::formats::html::Node;
use crate::formats::json::Loose;
use crate::formats::stock::Availability;
use crate::formats::{has_word, money};
use crate::site::extract::words::Topic;

/// A variant that can be bought.
pub(crate) struct Choice {
    /// The fields that select it.
    pub fields: Vec<(String, String)>,
    pub price: Option<Decimal>,
}

impl Page {
    /// The first variant in stock, where the form as it is served would not select one.
    pub fn choice(&self) -> Option<Choice> {
        let (form, _) = self.buying().form(self)?;
        listed_choices(form.node(self))
            .into_iter()
            .next()
            .or_else(|| self.marked_up_choice(form))
    }

    /// The lowest price among the variants in stock, where the form lists them.
    pub fn cheapest_choice(&self) -> Option<Decimal> {
        let (form, _) = self.buying().form(self)?;
        listed_choices(form.node(self))
            .iter()
            .filter_map(|choice| choice.price)
            .min()
    }

    /// A hidden field names the variant, and is blank or names one that is sold out. The markup has the others.
    fn marked_up_choice(&self, form: &Form) -> Option<Choice> {
        let offers = &self.product()?.offers;
        let is_sold_out = |offer: &&Offer| offer.availability == Some(Availability::OutOfStock);
        let first = offers.iter().find(|offer| !is_sold_out(offer))?;
        let by_link = |offer: &Offer| variant_in(&self.resolve(offer.url.as_deref()?)?);
        let by_sku = |offer: &Offer| offer.sku.clone();
        let hidden = form
            .controls(self)
            .filter(|control| control.lists("type", "hidden"));
        hidden.into_iter().find_map(|field| {
            let name = field.value("name")?;
            let value = field.attr("value").unwrap_or_default();
            let id_of: &dyn Fn(&Offer) -> Option<String> = if name.contains("sku") {
                &by_sku
            } else {
                &by_link
            };
            let has_value = |offer: &Offer| id_of(offer).as_deref() == Some(value);
            let is_stale = offers.iter().filter(is_sold_out).any(has_value) && !has_value(first);
            let is_blank = names_a_variant(name) && is_blank(value);
            (is_stale || is_blank).then_some(Choice {
                fields: vec![(name.to_owned(), id_of(first)?)],
                price: first.price,
            })
        })
    }

    /// The products whose quantities a grouped product's form asks for.
    pub fn group_members(&self) -> Vec<(String, Url)> {
        let Some((form, _)) = self
            .buying()
            .form(self)
            .filter(|(form, _)| form.is_group(self))
        else {
            return Vec::new();
        };
        let node = form.node(self);
        let links = self
            .links()
            .iter()
            .filter(|link| node.contains(link.node(self)));
        links
            .map(|link| (link.name(self).to_owned(), Url::clone(&link.url)))
            .collect()
    }
}

impl Form {
    /// Whether it sells several products, each with a quantity of its own.
    pub fn is_group(&self, page: &Page) -> bool {
        self.controls(page)
            .filter(|control| control.is_quantity_field())
            .count()
            > 1
    }

    /// Whether it has a variant's field that `values` leave blank, since only a script fills it.
    pub fn leaves_a_variant_blank(&self, page: &Page, values: &[(String, String)]) -> bool {
        let has_variants = page.buying().variants(page).is_some();
        let is_unfilled = |control: Node<'_>| {
            let Some(name) = control.value("name") else {
                return false;
            };
            let sent = values.iter().find(|(own, _)| own == name);
            let may_be_for_variants = names_a_variant(name) || name.contains("attribute");
            (control.lists("type", "hidden") || control.tag() == "select")
                && (name.contains("varia") || (has_variants && may_be_for_variants))
                && sent.is_none_or(|(_, value)| is_blank(value))
        };
        self.controls(page).any(is_unfilled)
    }

    /// Whether a script is meant to send it, by its markup and the status that a plain send got.
    pub fn is_for_a_script(&self, page: &Page, submitter: Option<Node<'_>>, status: u16) -> bool {
        let node = self.node(page);
        let Some(submitter) = submitter else {
            return true;
        };
        let is_handler = |name: &str| {
            name.contains("submit") || name.starts_with("hx-") || name == "data-action"
        };
        match submitter.value("formaction").or(node.value("action")) {
            Some(action) if action.starts_with('#') => true,
            // An API wants JSON.
            Some(action) => {
                status == 415 || (status == 400 && has_word(action, &["api", "graphql"]))
            }
            // With no action it goes to the product's own page, which then has to take a post.
            None => {
                !self.is_post
                    || matches!(status, 404 | 405)
                    || node.attributes().any(|(name, _)| is_handler(name))
                    || self.controls(page).all(|control| !control.has("name"))
            }
        }
    }
}

fn is_blank(value: &str) -> bool {
    matches!(value.trim(), "" | "0")
}

fn names_a_variant(field: &str) -> bool {
    let field = field.to_ascii_lowercase();
    matches!(field.as_str(), "id" | "size" | "color" | "colour")
        || field.contains("varia")
        || field.contains("sku")
}

/// The id in a link such as `?variant=42`.
fn variant_in(url: &Url) -> Option<String> {
    let (_, id) = url
        .query_pairs()
        .find(|(name, _)| Topic::Variant.is_in(name))?;
    Some(id.into_owned())
}

/// WooCommerce's options don't say which are in stock, but its form lists each variation as JSON.
fn listed_choices(form: Node<'_>) -> Vec<Choice> {
    let variations: Value = form
        .attr("data-product_variations")
        .and_then(|json| serde_json::from_str(json).ok())
        .unwrap_or_default();
    let can_be_bought = |variation: &&Value| {
        variation["is_in_stock"] == true && variation["is_purchasable"] != false
    };
    let read = |variation: &Value| {
        // An empty attribute allows any value, so the form's own choice stays.
        let attributes = variation["attributes"]
            .members()
            .filter_map(|(name, value)| Some((name.clone(), value.text()?.to_owned())));
        let id = (
            "variation_id".to_owned(),
            variation["variation_id"].as_u64()?.to_string(),
        );
        let price = variation["display_price"]
            .as_number()
            .and_then(|price| money::read_field(&price.to_string()));
        Some(Choice {
            fields: attributes.chain([id]).collect(),
            price,
        })
    };
    variations
        .list()
        .iter()
        .filter(can_be_bought)
        .filter_map(read)
        .collect()
}
