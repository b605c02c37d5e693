//! The calls of UCP's shopping service, and their answers.

use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::json::Loose;

const SERVICE: &str = "dev.ucp.shopping";
const FIRST_VERSION: &str = "2026-01-11";
const CATALOG_FROM: &str = "2026-04-08";

/// Every call that sitetape can make. Completing a checkout is not among them, so no code can build that call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UcpCall {
    SearchCatalog,
    CreateCart,
    CreateCheckout,
    CancelCheckout,
    CancelCart,
}

impl UcpCall {
    /// The name of its MCP tool. Over either binding, this is also the step in an exchange's key.
    pub fn tool(self) -> &'static str {
        match self {
            Self::SearchCatalog => "search_catalog",
            Self::CreateCart => "create_cart",
            Self::CreateCheckout => "create_checkout",
            Self::CancelCheckout => "cancel_checkout",
            Self::CancelCart => "cancel_cart",
        }
    }

    pub fn capability(self) -> &'static str {
        match self {
            Self::SearchCatalog => "dev.ucp.shopping.catalog.search",
            Self::CreateCart | Self::CancelCart => "dev.ucp.shopping.cart",
            Self::CreateCheckout | Self::CancelCheckout => "dev.ucp.shopping.checkout",
        }
    }

    /// The segments of its REST path under the endpoint. Only the two cancels use `id`.
    pub fn route(self, id: &str) -> Vec<&str> {
        match self {
            Self::SearchCatalog => vec!["catalog", "search"],
            Self::CreateCart => vec!["carts"],
            Self::CreateCheckout => vec!["checkout-sessions"],
            Self::CancelCheckout => vec!["checkout-sessions", id, "cancel"],
            Self::CancelCart => vec!["carts", id, "cancel"],
        }
    }

    /// The MCP argument that holds what REST sends as the body, or in the path.
    pub fn argument(self) -> &'static str {
        match self {
            Self::SearchCatalog => "catalog",
            Self::CreateCart => "cart",
            Self::CreateCheckout => "checkout",
            Self::CancelCheckout | Self::CancelCart => "id",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Binding {
    Rest,
    Mcp,
}

/// One way into a business's shopping service.
pub(crate) struct ShoppingService<'a> {
    pub binding: Binding,
    pub endpoint: &'a str,
    /// Each binding has its own.
    pub version: &'a str,
}

impl<'a> ShoppingService<'a> {
    /// The newest of a profile's entries that can be called, and of two equally new ones REST.
    pub fn of(profile: &'a Value) -> Option<Self> {
        let mut services = Vec::new();
        for entry in profile["ucp"]["services"][SERVICE].list() {
            let version = [&entry["version"], &profile["ucp"]["version"]]
                .into_iter()
                .filter_map(Loose::text)
                .find(|version| is_version(version));
            for (binding, name) in [(Binding::Rest, "rest"), (Binding::Mcp, "mcp")] {
                // The first version nests each binding under its name.
                let own = if entry["transport"] == name {
                    entry
                } else {
                    &entry[name]
                };
                services.extend(own["endpoint"].text().map(|endpoint| Self {
                    binding,
                    endpoint,
                    version: version.unwrap_or(CATALOG_FROM),
                }));
            }
        }
        services
            .into_iter()
            .min_by_key(|service| (std::cmp::Reverse(service.version), service.binding))
    }

    /// Whether it is from before carts and catalogs, when a checkout had more required members.
    pub fn is_early(&self) -> bool {
        self.version < CATALOG_FROM
    }
}

pub(crate) fn is_version(text: &str) -> bool {
    text.len() == 10 && text.parse::<jiff::civil::Date>().is_ok()
}

/// The profile of an agent that searches, fills a cart and opens a checkout, and has no way to pay.
pub(crate) fn agent_profile(version: &str) -> Value {
    let base = format!("https://ucp.dev/{version}");
    let describe = |spec: &str, schema: &str| {
        json!({
            "version": version,
            "spec": format!("{base}/specification/{spec}"),
            "schema": format!("{base}/{schema}.json"),
        })
    };
    let mut checkout = describe("checkout", "schemas/shopping/checkout");
    if version <= FIRST_VERSION {
        checkout["name"] = json!(UcpCall::CreateCheckout.capability());
        return json!({"ucp": {"version": version, "services": {}, "capabilities": [checkout]}});
    }
    let mut capabilities = json!({UcpCall::CreateCheckout.capability(): [checkout]});
    if version >= CATALOG_FROM {
        capabilities[UcpCall::CreateCart.capability()] =
            json!([describe("cart", "schemas/shopping/cart")]);
        capabilities[UcpCall::SearchCatalog.capability()] = json!([describe(
            "catalog/search",
            "schemas/shopping/catalog_search"
        )]);
    }
    let services = [("rest", "rest.openapi"), ("mcp", "mcp.openrpc")].map(|(transport, file)| {
        let mut service = describe("overview", &format!("services/shopping/{file}"));
        service["transport"] = json!(transport);
        service
    });
    json!({"ucp": {
        "version": version,
        "services": {SERVICE: services},
        "capabilities": capabilities,
        "payment_handlers": {},
    }})
}

/// What a REST answer would have as its body, out of the result of an MCP tool.
pub(crate) fn tool_payload(result: &Value) -> Option<Value> {
    let in_text = || {
        let mut texts = result["content"]
            .list()
            .iter()
            .filter_map(|block| block["text"].text());
        texts.find_map(|text| serde_json::from_str(text).ok().filter(Value::is_object))
    };
    let structured = Some(result["structuredContent"].clone()).filter(Value::is_object);
    let payload = structured.or_else(in_text)?;
    // Some servers wrap it in a member that is named like the argument.
    let wrapped = ["cart", "checkout", "catalog", "result"]
        .into_iter()
        .map(|name| &payload[name])
        .find(|inner| inner.is_object() && payload["id"].is_null());
    Some(wrapped.cloned().unwrap_or(payload))
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct UcpPrice {
    pub minor_units: i64,
    pub currency: String,
}

impl UcpPrice {
    fn read(amount: &Value, currency: &Value) -> Option<Self> {
        Some(Self {
            minor_units: amount.as_i64().filter(|amount| *amount >= 0)?,
            currency: currency.text()?.to_ascii_uppercase(),
        })
    }

    pub fn amount(&self) -> Decimal {
        Decimal::new(
            self.minor_units,
            super::currency::minor_digits(Some(&self.currency)),
        )
    }
}

#[derive(Clone, Debug)]
pub(crate) struct CatalogProduct {
    pub title: Option<String>,
    pub url: Option<String>,
    pub variants: Vec<CatalogVariant>,
}

#[derive(Clone, Debug)]
pub(crate) struct CatalogVariant {
    /// What a cart takes.
    pub id: String,
    pub sku: Option<String>,
    pub price: Option<UcpPrice>,
    pub is_available: Option<bool>,
    /// The least that can be ordered, in steps of its unit: 25 for a quarter of a pound that is counted in hundredths.
    pub increment: u64,
}

fn owned(value: &Value) -> Option<String> {
    value.text().map(str::to_owned)
}

/// An id should be a string, and is kept exactly.
pub(crate) fn id_of(resource: &Value) -> Option<String> {
    match &resource["id"] {
        Value::String(id) if !id.is_empty() => Some(id.clone()),
        Value::Number(id) => Some(id.to_string()),
        _ => None,
    }
}

/// The products of a search's answer that have something to buy.
pub(crate) fn products(payload: &Value) -> Vec<CatalogProduct> {
    let read = |product: &Value| {
        let variants = product["variants"].list();
        CatalogProduct {
            title: owned(&product["title"]),
            url: owned(&product["url"]).or_else(|| owned(&variants.first()?["url"])),
            variants: variants.iter().filter_map(variant).collect(),
        }
    };
    let products = payload["products"].list().iter().map(read);
    products
        .filter(|product| !product.variants.is_empty())
        .collect()
}

fn variant(variant: &Value) -> Option<CatalogVariant> {
    let availability = &variant["availability"];
    let by_status = || {
        let stock = super::stock::Availability::parse(availability["status"].text()?)?;
        Some(stock.can_be_bought())
    };
    Some(CatalogVariant {
        id: id_of(variant)?,
        sku: owned(&variant["sku"]),
        price: UcpPrice::read(&variant["price"]["amount"], &variant["price"]["currency"]),
        is_available: availability["available"].as_bool().or_else(by_status),
        increment: (variant["quantity_unit"]["increment"].as_u64()).map_or(1, |steps| steps.max(1)),
    })
}

/// The price of one unit of the item in a cart or a checkout, and that price with the tax that is listed apart.
pub(crate) fn unit_prices(resource: &Value, item_id: &str) -> Option<[UcpPrice; 2]> {
    let lines = resource["line_items"].list();
    let own = lines
        .iter()
        .find(|line| id_of(&line["item"]).as_deref() == Some(item_id));
    let line = own.or(lines.first())?;
    let net = UcpPrice::read(&line["item"]["price"], &resource["currency"])?;
    let taxes = resource["totals"]
        .list()
        .iter()
        .filter(|total| total["type"] == "tax")
        .filter_map(|total| total["amount"].as_i64());
    // The price is for a whole unit, and the tax for the part of it that the line holds.
    let scale = line["item"]["quantity_unit"]["scale"].as_u64().unwrap_or(0);
    let steps_in_unit = 10_i64.saturating_pow(scale.try_into().unwrap_or(u32::MAX));
    let steps = line["quantity"].as_i64().unwrap_or(1).max(1);
    let tax = taxes.fold(0, i64::saturating_add);
    let gross = UcpPrice {
        minor_units: (tax.saturating_mul(steps_in_unit) / steps).saturating_add(net.minor_units),
        ..net.clone()
    };
    Some([net, gross])
}

pub(crate) fn has_payment_handler(checkout: &Value) -> bool {
    checkout["ucp"]["payment_handlers"].members().count() > 0
        || !checkout["payment"]["handlers"].list().is_empty()
}

/// An error as a business states it.
#[derive(Clone, Debug, Default)]
pub(crate) struct UcpError {
    pub code: Option<String>,
    pub content: Option<String>,
}

impl UcpError {
    /// Reads a message of the type `error`, or the body of an answer that has an error status.
    pub fn read(value: &Value) -> Self {
        Self {
            code: owned(&value["code"]),
            content: ["content", "message", "detail", "error"]
                .iter()
                .find_map(|name| owned(&value[name])),
        }
    }

    /// The error that makes this payload a failure, whatever its status. A checkout that only lacks the buyer's
    /// details also lists errors, and has not failed.
    pub fn fatal_in(payload: &Value) -> Option<Self> {
        let errors = || {
            let messages = payload["messages"].list().iter();
            messages.filter(|message| message["type"] == "error")
        };
        let is_fatal = |message: &&Value| {
            message["severity"] == "unrecoverable" || Self::read(message).is_about_stock()
        };
        let is_flagged = payload["ucp"]["status"] == "error";
        let has_products = !payload["products"].list().is_empty();
        let is_empty = payload["line_items"].list().is_empty() && !has_products;
        errors()
            .find(|message| is_fatal(message) && !has_products)
            .or_else(|| errors().next().filter(|_| is_flagged || is_empty))
            .map(Self::read)
            .or_else(|| is_flagged.then(Self::default))
    }

    fn is_one_of(&self, codes: &[&str]) -> bool {
        let code = self.code.as_deref().unwrap_or_default();
        codes.iter().any(|own| own.eq_ignore_ascii_case(code))
    }

    pub fn is_about_stock(&self) -> bool {
        self.is_one_of(&["out_of_stock", "item_unavailable"])
    }

    pub fn is_not_found(&self) -> bool {
        self.is_one_of(&["not_found"])
    }

    pub fn is_about_agent_profile(&self) -> bool {
        self.is_one_of(&[
            "invalid_profile_url",
            "profile_unreachable",
            "profile_malformed",
            "version_unsupported",
            "capabilities_incompatible",
        ])
    }

    pub fn is_about_credentials(&self) -> bool {
        self.is_one_of(&[
            "signature_missing",
            "signature_invalid",
            "key_not_found",
            "unauthorized",
            "forbidden",
            "identity_required",
            "insufficient_scope",
        ])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_in_each_currencys_minor_units() {
        for (currency, expected) in [("EUR", "12.50"), ("jpy", "1250"), ("KWD", "1.250")] {
            let price = UcpPrice::read(&json!(1250), &json!(currency)).unwrap();
            assert_eq!(price.amount().to_string(), expected);
        }
        assert_eq!(UcpPrice::read(&json!(12.5), &json!("EUR")), None);
    }

    #[test]
    fn a_service_is_found_in_each_shape_of_profile() {
        let chosen = |service: Value| {
            let profile = json!({"ucp": {"version": "2026-01-11", "services": {SERVICE: service}}});
            let service = ShoppingService::of(&profile)?;
            Some(format!(
                "{:?} {} {}",
                service.binding, service.endpoint, service.version
            ))
        };
        let nested = json!({"mcp": {"endpoint": "/m"}, "rest": {"endpoint": "/r"}});
        assert_eq!(chosen(nested).unwrap(), "Rest /r 2026-01-11");
        let listed = json!([
            {"transport": "embedded", "version": "2026-04-08"},
            {"transport": "rest", "version": "2026-04-08", "endpoint": "/r"},
            {"transport": "mcp", "version": "2026-08-25", "endpoint": "/m"},
        ]);
        assert_eq!(chosen(listed).unwrap(), "Mcp /m 2026-08-25");
        assert_eq!(
            chosen(json!([{"transport": "a2a", "endpoint": "/a"}])),
            None
        );
    }

    #[test]
    fn a_checkout_that_asks_for_the_buyers_details_has_not_failed() {
        let with = |code: &str, lines: Value| {
            let message = json!({"type": "error", "code": code, "severity": "recoverable"});
            UcpError::fatal_in(&json!({"id": "c", "line_items": lines, "messages": [message]}))
        };
        assert!(with("missing", json!([{}])).is_none());
        assert!(with("missing", json!([])).is_some());
        assert!(with("out_of_stock", json!([{}])).is_some());
    }
}
