//! What a shop platform's script would add to its add-to-cart form, which is refused without it.

use serde_json::Value;

use crate::formats::html::Node;
use crate::formats::json::Loose;

type Fields = Vec<(String, String)>;

pub(super) fn complete(fields: &mut Fields, form: Node<'_>, submitter: Option<Node<'_>>) {
    // PrestaShop.
    if submitter.is_some_and(|button| button.attr("data-button-action") == Some("add-to-cart")) {
        set(fields, "add", "1");
        set(fields, "action", "update");
    }
    // WooCommerce's options don't say which are in stock.
    let variations: Value = form
        .attr("data-product_variations")
        .and_then(|json| serde_json::from_str(json).ok())
        .unwrap_or_default();
    let can_be_bought = |variation: &&Value| {
        variation["is_in_stock"] == true && variation["is_purchasable"] != false
    };
    if let Some(variation) = variations.list().iter().find(can_be_bought)
        && let Some(id) = variation["variation_id"].as_u64()
    {
        set(fields, "variation_id", &id.to_string());
        // An empty attribute allows any value, so the form's own choice stays.
        for (name, value) in variation["attributes"].members() {
            if let Some(value) = value.as_str().filter(|value| !value.is_empty()) {
                set(fields, name, value);
            }
        }
    }
}

/// Magento wants its `form_key` field as a cookie too.
pub(super) fn cookie(fields: &Fields) -> Option<String> {
    let (_, key) = fields.iter().find(|(name, _)| name == "form_key")?;
    key.chars()
        .all(|c| c.is_ascii_alphanumeric())
        .then(|| format!("form_key={key}"))
}

fn set(fields: &mut Fields, name: &str, value: &str) {
    fields.retain(|(own, _)| own != name);
    fields.push((name.to_owned(), value.to_owned()));
}
