//! What differs between any two answers of an unchanged site.

use std::collections::{BTreeMap, BTreeSet};

use crate::cassette::Headers;
use crate::cassette::secrets::{is_jumbled, looks_random};
use crate::extract::dates;

const MASK: &str = "#";
const VOLATILE_NAMES: [&str; 16] = [
    "took",
    "elapsed",
    "nonce",
    "csrf",
    "xsrf",
    "token",
    "form_key",
    "integrity",
    "request-id",
    "request_id",
    "requestid",
    "trace",
    "session",
    "timestamp",
    "buildid",
    "uenc",
];
const ASSET_ENDINGS: [&str; 10] = [
    ".js", ".mjs", ".css", ".min", ".png", ".jpg", ".svg", ".webp", ".woff", ".chunk",
];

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
    NAMES.contains(&name) || PARTS.iter().any(|part| name.contains(part))
}

/// Whether a text is hidden form fields and nothing else.
pub(super) fn is_hidden_fields(text: &str) -> bool {
    let is_field = |tag: &str| {
        tag.starts_with("input") && tag.contains("hidden") && tag.trim_end().ends_with('>')
    };
    text.strip_prefix('<')
        .is_some_and(|tags| tags.split('<').all(is_field))
}

/// The text with nonces, tokens, ids, dates and asset hashes blanked, and white space evened out.
pub(crate) fn mask(text: &str) -> String {
    // A comment's numbers are render times and cache ages.
    if text.starts_with("<!--") && text.trim_end().ends_with("-->") {
        return text
            .split_whitespace()
            .filter(|word| !word.contains(|c: char| c.is_ascii_digit()))
            .collect();
    }
    let mut text = mask_named_values(text);
    for _ in 0..4 {
        let Some(date) = dates::find_full_date(&text).map(str::to_owned) else {
            break;
        };
        text = text.replace(&date, MASK);
    }
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let mut masked = String::with_capacity(text.len());
    let mut rest = text.as_str();
    while let Some(start) = rest.find(is_word) {
        let (gap, from_word) = rest.split_at(start);
        let (word, after) =
            from_word.split_at(from_word.find(|c| !is_word(c)).unwrap_or(from_word.len()));
        masked.extend(gap.chars().filter(|c| !c.is_whitespace()));
        let (kept, skipped) = mask_word(&masked, word, after);
        masked.extend([kept, " "]);
        rest = &after[skipped..];
    }
    masked + rest.trim()
}

/// What stands for a word, and how many bytes after it belong to it.
fn mask_word<'a>(before: &str, word: &'a str, after: &str) -> (&'a str, usize) {
    let digits = word.trim_start_matches('T');
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    let is_time = is_number
        && digits.len() <= 2
        && after
            .strip_prefix(':')
            .and_then(|minutes| minutes.get(..2))
            .is_some_and(|minutes| minutes.bytes().all(|byte| byte.is_ascii_digit()));
    let is_epoch = is_number && word.starts_with('1') && matches!(word.len(), 10 | 13);
    let is_asset = ASSET_ENDINGS.iter().any(|ending| after.starts_with(ending))
        && word.len() >= 6
        && word[1..].contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase());
    let is_version = ["?v =", "?ver =", "?t =", "&v =", "?_ =", "?id ="]
        .iter()
        .any(|name| before.ends_with(name))
        && word.len() >= 4;
    let is_duration = word.strip_suffix("ms").map_or(
        is_number && after.trim_start().starts_with("ms"),
        |number| number.parse::<u32>().is_ok(),
    );
    let unit = after.strip_prefix('.').map(|rest| {
        rest.trim_start_matches(|c: char| c.is_ascii_digit())
            .trim_start()
    });
    let is_seconds = is_number
        && unit.is_some_and(|unit| {
            unit.starts_with("sec")
                || unit
                    .split(|c: char| !c.is_alphabetic())
                    .next()
                    .is_some_and(|unit| unit == "s" || unit == "ms")
        });
    if is_time || is_epoch || is_seconds {
        (
            MASK,
            after
                .find(|c: char| !c.is_ascii_digit() && c != ':' && c != '.')
                .unwrap_or(after.len()),
        )
    } else if is_asset {
        (
            word.split_once(['-', '_']).map_or(MASK, |(name, _)| name),
            0,
        )
    } else if is_version
        || is_duration
        || looks_random(word)
        || (word.len() >= 10 && is_jumbled(word) && word.contains(|c: char| c.is_ascii_digit()))
    {
        (MASK, 0)
    } else {
        (word, 0)
    }
}

/// Blanks the value that goes with a name such as `nonce`, however short or plain it is.
fn mask_named_values(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let is_end = |c: char| c.is_whitespace() || "\"'<>&;,".contains(c);
    let value_after = |at: usize| {
        // "Session: 45 pounds" is prose, where code has a quote or no space.
        if lower[at..]
            .strip_prefix(": ")
            .is_some_and(|value| !value.starts_with(['"', '\'']))
            && !lower.starts_with("x-")
        {
            return None;
        }
        let rest = lower[at..]
            .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_')
            .trim_start_matches(['"', '\'', ' ']);
        let value = rest
            .strip_prefix(['=', ':', '-', '/'])?
            .trim_start_matches(['"', '\'', ' ']);
        let start = lower.len() - value.len();
        Some(start..start + value.find(is_end).unwrap_or(value.len()))
    };
    let named: Vec<usize> = VOLATILE_NAMES
        .iter()
        .flat_map(|name| lower.match_indices(name).map(|(at, name)| at + name.len()))
        .collect();
    // In `<input name="csrf" value="…">` the value is another attribute's.
    let is_carrier = !named.is_empty()
        && (lower.starts_with("<input") || lower.starts_with("<meta"))
        && !lower.contains("description");
    let carried = [" value", " content"]
        .into_iter()
        .filter(|_| is_carrier)
        .filter_map(|name| Some(lower.find(name)? + name.len()));
    let mut values: Vec<_> = named
        .into_iter()
        .chain(carried)
        .filter_map(value_after)
        .collect();
    values.sort_by_key(|value| value.start);
    let (mut masked, mut copied) = (String::new(), 0);
    for value in values {
        if value.start >= copied {
            masked.extend([&text[copied..value.start], MASK]);
            copied = value.end;
        }
    }
    masked + &text[copied..]
}

/// Whether a cookie that both sides set goes to other places. Its value and its expiry are noise.
pub(super) fn is_cookie_rescoped(old: &Headers, new: &Headers) -> bool {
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

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn noise_is_masked() {
        let pairs = [
            ("<script nonce=\"a+/1\">", "<script nonce=\"zz\">"),
            (
                "<input value='1' name='csrfmiddlewaretoken'>",
                "<input value='2' name='csrfmiddlewaretoken'>",
            ),
            ("\"requestId\": \"a\",", "\"requestId\": \"b\","),
            ("script-src 'nonce-ab'", "script-src 'nonce-cd'"),
            (
                "<p>ref 3f2a1c9d-1111-4222-8333-abcdefabcdef",
                "<p>ref 00aa1c9d-9999-4222-8333-bbcdefabcd00",
            ),
            (
                "<lastmod>2026-12-01T10:00:00.123Z",
                "<lastmod>2027-01-02T11:30:59.9Z",
            ),
            (
                "Updated 1 May 2026 at 9:15, in 12ms",
                "Updated 12 June 2026 at 10:05, in 7ms",
            ),
            (
                "<script src=/a/index-B_x9-aQz.js?v=1700>",
                "<script src=/a/index-Dk3LmnOp.js?v=1800>",
            ),
            ("<!-- built in 3 steps -->", "<!-- built in 12 steps -->"),
            ("<p>Made in 0.123 seconds", "<p>Made in 1.5 seconds"),
            ("<link href=/app.3f2a1c.css>", "<link href=/app.99ab07.css>"),
        ];
        for (old, new) in pairs {
            assert_eq!(mask(old), mask(new), "{old}");
        }
    }

    #[test]
    fn content_is_not() {
        for (old, new) in [
            ("<p>£12.99", "<p>£13.99"),
            ("<p>Session: 45 pounds", "<p>Session: 95 pounds"),
            ("<img src=/Harbour.png>", "<img src=/Dentist.png>"),
            ("<a href=/p/mug-2>", "<a href=/p/mug-3>"),
            ("\"gtin\": \"5012345000015\"", "\"gtin\": \"5012345000022\""),
            ("<script nonce=a>go()", "<script nonce=a>stop()"),
        ] {
            assert_ne!(mask(old), mask(new), "{old}");
        }
    }
}
