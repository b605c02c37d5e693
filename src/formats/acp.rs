//! The Agentic Commerce Protocol's discovery document.

use serde_json::Value;

use super::json::{Loose, unmet};

/// A later version may add members, and values to each list.
const NEWEST: &str = "2026-04-17";

/// What a profile lacks by the protocol's schema, and by its rules of conformance.
pub(crate) fn gaps(profile: &Value) -> Vec<String> {
    let protocol = &profile["protocol"];
    let capabilities = &profile["capabilities"];
    let is_newer = protocol["version"].is_date() && protocol["version"].as_str() > Some(NEWEST);
    let is_one_of = |entry: &Value, known: &[&str]| {
        entry
            .as_str()
            .is_some_and(|name| is_newer || known.contains(&name))
    };
    let has_only = |object: &Value, known: &[&str]| {
        is_newer
            || object
                .members()
                .all(|(name, _)| known.contains(&name.as_str()))
    };
    let is_currency = |code: &Value| {
        code.as_str().is_some_and(|code| {
            code.len() == 3 && code.bytes().all(|letter| letter.is_ascii_lowercase())
        })
    };
    let versions = &protocol["supported_versions"];
    let transports = &profile["transports"];
    let services = &capabilities["services"];
    unmet([
        (protocol["name"] == "acp", "\"acp\" as protocol.name"),
        (protocol["version"].is_date(), "a date as protocol.version"),
        (
            lists_only(versions, Loose::is_date)
                && versions.list().is_sorted_by(|a, b| a.as_str() < b.as_str())
                && versions.list().contains(&protocol["version"]),
            "dates in protocol.supported_versions, oldest first and with its own among them",
        ),
        (
            profile["api_base_url"].is_web_url(),
            "an absolute api_base_url",
        ),
        (
            transports.list().contains(&"rest".into())
                && lists_only(transports, |name| is_one_of(name, &["rest", "mcp"])),
            "rest in transports, with at most mcp beside it",
        ),
        (
            !services.list().is_empty()
                && lists_only(services, |name| {
                    is_one_of(name, &["checkout", "orders", "delegate_payment", "carts"])
                }),
            "capabilities.services that ACP defines",
        ),
        (
            lists_only(&capabilities["intervention_types"], |name| {
                is_one_of(name, &["3ds", "biometric", "address_verification"])
            }),
            "intervention_types that ACP defines",
        ),
        (
            lists_only(&capabilities["supported_currencies"], is_currency),
            "lower-case codes in supported_currencies",
        ),
        (
            lists_only(&capabilities["extensions"], |extension| {
                extension["name"].is_string()
            }),
            "a name for each extension",
        ),
        (
            has_only(
                profile,
                &["protocol", "api_base_url", "transports", "capabilities"],
            ) && has_only(
                protocol,
                &["name", "version", "supported_versions", "documentation_url"],
            ) && has_only(
                capabilities,
                &[
                    "services",
                    "extensions",
                    "intervention_types",
                    "supported_currencies",
                    "supported_locales",
                ],
            ),
            "ACP's exact shape, which allows no other members",
        ),
    ])
}

/// Whether a member is left out, or is an array of nothing but what is allowed.
fn lists_only(list: &Value, is_allowed: impl Fn(&Value) -> bool) -> bool {
    list.is_null()
        || list
            .as_array()
            .is_some_and(|entries| entries.iter().all(is_allowed))
}
