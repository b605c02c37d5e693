//! Noise in headers.

use std::collections::{BTreeMap, BTreeSet};

use crate::cassette::Headers;

/// Headers that describe one delivery, not the site.
pub(crate) fn is_transient_header(name: &str) -> bool {
    const NAMES: [&str; 15] = [
        "date",
        "age",
        "expires",
        "last-modified",
        "etag",
        "set-cookie",
        "content-length",
        "connection",
        "keep-alive",
        "transfer-encoding",
        "via",
        "nel",
        "report-to",
        "reporting-endpoints",
        "retry-after",
    ];
    const PARTS: [&str; 14] = [
        "-id",
        "trace",
        "timing",
        "-time",
        "x-runtime",
        "x-cache",
        "cache-status",
        "-cache",
        "cf-ray",
        "served-by",
        "-pop",
        "remaining",
        "-reset",
        "x-varnish",
    ];
    // `CDN-Cache-Control` is the site's instruction, where `X-Cache` is what became of it.
    let is_instruction = ["-control", "-policy", "-allow-origin", "-timeout"]
        .iter()
        .any(|end| name.ends_with(end));
    NAMES.contains(&name) || (!is_instruction && PARTS.iter().any(|part| name.contains(part)))
}

/// Whether a cookie that both sides set goes to other places. Its value and its expiry are noise.
pub(in crate::diff) fn is_cookie_rescoped(old: &Headers, new: &Headers) -> bool {
    let scopes = |headers: &Headers| -> BTreeMap<String, BTreeSet<String>> {
        let cookies = headers.all("set-cookie").map(|line| {
            let attributes = line
                .split(';')
                .skip(1)
                .map(|attribute| attribute.trim().to_ascii_lowercase());
            let scope = attributes.filter(|own| {
                ["path", "domain", "secure", "samesite"]
                    .iter()
                    .any(|name| own.starts_with(name))
            });
            (
                line.split('=').next().unwrap_or_default().to_owned(),
                scope.collect(),
            )
        });
        cookies.collect()
    };
    let new = scopes(new);
    scopes(old)
        .iter()
        .any(|(name, scope)| new.get(name).is_some_and(|other| other != scope))
}
