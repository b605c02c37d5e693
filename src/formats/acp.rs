//! The Agentic Commerce Protocol's discovery document.

use serde_json::Value;

use super::json::Loose;

/// What a profile lacks by the protocol's schema.
pub(crate) fn gaps(profile: &Value) -> Vec<String> {
    let lists_only = |list: &Value, is_allowed: &dyn Fn(&Value) -> bool| {
        list.as_array()
            .is_some_and(|entries| !entries.is_empty() && entries.iter().all(is_allowed))
    };
    let lists_some_of = |list: &Value, allowed: &[&str]| {
        lists_only(list, &|entry| allowed.iter().any(|name| entry == name))
    };
    let protocol = &profile["protocol"];
    let rules = [
        (protocol["name"] == "acp", "\"acp\" as protocol.name"),
        (protocol["version"].is_date(), "a date as protocol.version"),
        (
            lists_only(&protocol["supported_versions"], &Loose::is_date),
            "dates in protocol.supported_versions",
        ),
        (
            profile["api_base_url"].is_web_url(),
            "an absolute api_base_url",
        ),
        (
            lists_some_of(&profile["transports"], &["rest", "mcp"]),
            "transports out of rest and mcp",
        ),
        (
            lists_some_of(
                &profile["capabilities"]["services"],
                &["checkout", "orders", "delegate_payment", "carts"],
            ),
            "capabilities.services that ACP defines",
        ),
    ];
    super::json::unmet(rules)
}
