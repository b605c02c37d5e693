//! The `Strict-Transport-Security` header, by RFC 6797.

/// Whether a value keeps clients on HTTPS. `max-age` is required, once, and 0 tells a client to forget the host.
pub(crate) fn is_in_force(value: &str) -> bool {
    // A proxy may have joined several headers, of which only the first counts.
    let first = value.split(',').next().unwrap_or_default();
    let ages: Vec<&str> = first
        .split(';')
        .filter_map(|directive| directive.split_once('='))
        .filter(|(name, _)| name.trim().eq_ignore_ascii_case("max-age"))
        .map(|(_, age)| age.trim().trim_matches('"'))
        .collect();
    matches!(ages[..], [age] if age.bytes().all(|digit| digit.is_ascii_digit()) && age.contains(|digit| digit != '0'))
}
