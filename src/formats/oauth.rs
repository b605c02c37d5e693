//! OAuth metadata: a protected resource's (RFC 9728), and an authorization server's (RFC 8414).

use serde_json::Value;
use url::Url;

use super::json::{Loose, unmet};

/// Tells the URLs that production would spell otherwise, which need not be HTTPS.
type PreviewTest<'a> = &'a dyn Fn(&Url) -> bool;

/// What a resource's metadata lacks. The RFC lets it leave out its servers, but an MCP client can't sign in without one.
pub(crate) fn resource_gaps(metadata: &Value, is_preview: PreviewTest<'_>) -> Vec<String> {
    let servers = &metadata["authorization_servers"];
    unmet([
        (
            secure_url(&metadata["resource"], is_preview).is_some(),
            "an https URL with no fragment as its resource",
        ),
        (
            !servers[0].is_null()
                && servers
                    .list()
                    .iter()
                    .all(|server| is_issuer(server, is_preview)),
            "an array of https issuers in authorization_servers",
        ),
        (
            is_absent_or_names(&metadata["scopes_supported"]),
            "an array of names in scopes_supported",
        ),
    ])
}

/// What a server's metadata lacks. Which endpoints it needs depends on its grants (section 2).
pub(crate) fn server_gaps(metadata: &Value, is_preview: PreviewTest<'_>) -> Vec<String> {
    let grants: Vec<&str> = match metadata["grant_types_supported"].as_array() {
        Some(grants) => grants.iter().filter_map(Loose::text).collect(),
        None => vec!["authorization_code", "implicit"],
    };
    let has_browser_grant = grants
        .iter()
        .any(|grant| ["authorization_code", "implicit"].contains(grant));
    let has_endpoint = |name: &str, is_needed: bool| {
        secure_url(&metadata[name], is_preview).is_some()
            || (metadata[name].is_null() && !is_needed)
    };
    unmet([
        (
            is_issuer(&metadata["issuer"], is_preview),
            "an https URL with no query as its issuer",
        ),
        (
            metadata["response_types_supported"].is_array(),
            "an array in response_types_supported",
        ),
        (
            has_endpoint("authorization_endpoint", has_browser_grant),
            "an https authorization_endpoint",
        ),
        (
            has_endpoint("token_endpoint", grants != ["implicit"]),
            "an https token_endpoint",
        ),
        (has_endpoint("jwks_uri", false), "an https jwks_uri"),
        (
            is_absent_or_names(&metadata["scopes_supported"]),
            "an array of names in scopes_supported",
        ),
    ])
}

/// Where a `WWW-Authenticate` header says that the resource's metadata is. A parameter's name may be in any case, with
/// spaces around its `=` (RFC 9110, 11.2).
pub(crate) fn metadata_in_challenge(challenge: &str) -> Option<&str> {
    const NAME: &str = "resource_metadata";
    let after_name = challenge.to_ascii_lowercase().find(NAME)? + NAME.len();
    let value = challenge[after_name..]
        .trim_start()
        .strip_prefix('=')?
        .trim_start();
    match value.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => value.split([',', ' ']).next(),
    }
}

fn secure_url(value: &Value, is_preview: PreviewTest<'_>) -> Option<Url> {
    let url = Url::parse(value.as_str()?).ok()?;
    ((url.scheme() == "https" || is_preview(&url)) && url.fragment().is_none()).then_some(url)
}

fn is_issuer(value: &Value, is_preview: PreviewTest<'_>) -> bool {
    secure_url(value, is_preview).is_some_and(|url| url.query().is_none())
}

fn is_absent_or_names(list: &Value) -> bool {
    list.is_null()
        || list
            .as_array()
            .is_some_and(|names| names.iter().all(Value::is_string))
}
