//! What a shop platform's script would add to its add-to-cart form, which is refused without it, and where the
//! platform tells what is in the cart.

use url::Url;

use crate::formats::html::Node;
use crate::site::Answer;
use crate::site::extract::page::{Form, Page};

type Fields = Vec<(String, String)>;

/// What the product's form sends in a browser with scripts, for the first variant in stock.
pub(super) fn form_values(page: &Page, form: &Form, submitter: Option<Node<'_>>) -> Fields {
    let mut fields = form.values(page, submitter);
    // PrestaShop.
    if submitter.is_some_and(|button| button.attr("data-button-action") == Some("add-to-cart")) {
        set(&mut fields, "add", "1");
        set(&mut fields, "action", "update");
    }
    for (name, value) in page.choice().into_iter().flat_map(|choice| choice.fields) {
        set(&mut fields, &name, &value);
    }
    fields
}

/// Magento wants its `form_key` field as a cookie too.
pub(super) fn cookie(fields: &[(String, String)]) -> Option<String> {
    let (_, key) = fields.iter().find(|(name, _)| name == "form_key")?;
    key.chars()
        .all(|c| c.is_ascii_alphanumeric())
        .then(|| format!("form_key={key}"))
}

/// The cart as JSON, on the platforms that are known by a product's form.
pub(super) fn cart_api(product: &Answer, form: &Form) -> Option<Url> {
    let page = product.page();
    let has_field = |name: &str| {
        form.controls(page)
            .any(|control| control.attr("name") == Some(name))
    };
    if has_field("add-to-cart") {
        // WordPress names its API's root, which is a parameter where permalinks are off.
        let named = product
            .related("https://api.w.org/", None)
            .into_iter()
            .next();
        let root = named
            .map(|(url, _)| url)
            .or_else(|| page.resolve("/wp-json/"))?;
        return Url::parse(&format!(
            "{}/wc/store/v1/cart",
            root.as_str().trim_end_matches('/')
        ))
        .ok();
    }
    // Shopify, under any locale.
    let prefix = form
        .action
        .path()
        .strip_suffix("/cart/add")
        .filter(|_| has_field("id"))?;
    form.action.join(&format!("{prefix}/cart.js")).ok()
}

fn set(fields: &mut Fields, name: &str, value: &str) {
    fields.retain(|(own, _)| own != name);
    fields.push((name.to_owned(), value.to_owned()));
}
