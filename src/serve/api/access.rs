//! Who may use the server.

use axum::extract::Request;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use url::Url;

use super::problem::Problem;
use crate::cassette::sha256_hex;
use crate::formats::host::is_loopback;

/// Keeps out other sites' pages, which a browser would let call a loopback server.
pub(super) fn check_caller(request: &Request, token: Option<String>) -> Result<(), Problem> {
    let header = |name: &str| {
        request
            .headers()
            .get(name)
            .map(|value| value.to_str().unwrap_or("?"))
    };
    let host = header("host").unwrap_or_default();
    let is_loopback = Url::parse(&format!("http://{host}")).is_ok_and(|url| is_loopback(&url));
    let is_foreign_origin = header("origin").is_some_and(|origin| {
        origin
            .split_once("://")
            .is_none_or(|(_, authority)| authority != host)
    });
    let is_foreign_scan = matches!(header("sec-fetch-site"), Some("cross-site" | "same-site"))
        && request.uri().path().ends_with("/scan");
    if is_foreign_origin || is_foreign_scan || (token.is_none() && !is_loopback) {
        return Err(Problem::new(
            403,
            "the request is from another host or origin; use the address that the server printed",
        ));
    }
    let offered = header("authorization").and_then(offered_token);
    // Comparing hashes tells an attacker nothing by its timing.
    if token.is_some_and(|token| {
        offered.is_none_or(|offered| sha256_hex(offered.as_bytes()) != sha256_hex(token.as_bytes()))
    }) {
        return Err(Problem::new(
            401,
            "send the server's token as a bearer token, or as the password",
        ));
    }
    Ok(())
}

/// A bearer token, or the password of Basic authentication.
fn offered_token(authorization: &str) -> Option<String> {
    let (scheme, value) = authorization.split_once(' ')?;
    if !scheme.eq_ignore_ascii_case("basic") {
        return Some(value.to_owned());
    }
    let pair = String::from_utf8(STANDARD.decode(value).ok()?).ok()?;
    Some(pair.split_once(':')?.1.to_owned())
}
