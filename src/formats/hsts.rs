//! The `Strict-Transport-Security` header, by RFC 6797.

use std::collections::HashMap;

/// Whether a value keeps clients on HTTPS. `max-age` is required, and 0 tells a client to forget the host. A client
/// ignores a header that repeats a directive.
pub(crate) fn is_in_force(value: &str) -> bool {
    // A proxy may have joined several headers, of which only the first counts.
    let first = value.split(',').next().unwrap_or_default();
    let mut directives = HashMap::new();
    for directive in first.split(';').filter(|text| !text.trim().is_empty()) {
        let (name, value) = directive.split_once('=').unwrap_or((directive, ""));
        let name = name.trim().to_ascii_lowercase();
        if directives
            .insert(name, value.trim().trim_matches('"'))
            .is_some()
        {
            return false;
        }
    }
    directives.get("max-age").is_some_and(|age| {
        age.bytes().all(|digit| digit.is_ascii_digit()) && age.contains(|digit| digit != '0')
    })
}
