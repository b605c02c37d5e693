//! TOML. An error has its line, and never quotes a value, since that may be a secret.

use serde::de::DeserializeOwned;

use super::line_number;
use crate::error::{Error, Result};

pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|cause| {
        let line = line_number(text, cause.span().map_or(0, |span| span.start));
        Error::invalid(format!("line {line}: {}", without_value(cause.message())))
    })
}

/// Serde quotes what it found before it says what it expected.
fn without_value(message: &str) -> String {
    let quotes_value = ["invalid type", "invalid value", "unknown variant"]
        .iter()
        .any(|start| message.starts_with(start));
    match message.rsplit_once(", expected ") {
        Some((found, expected)) if quotes_odd_key(found) => {
            format!("unknown field, expected {expected}")
        }
        _ if !quotes_value => message.to_owned(),
        Some((_, expected)) => format!("this value doesn't fit; expected {}", in_words(expected)),
        None => "this value doesn't fit".to_owned(),
    }
}

/// A mistyped key is worth naming. One with other characters than ours may be a header that was pasted in its place.
fn quotes_odd_key(message: &str) -> bool {
    message.strip_prefix("unknown field ").is_some_and(|key| {
        key.contains([' ', ':', '=']) || (key.len() > 16 && key.contains(char::is_numeric))
    })
}

/// Serde names Rust's types.
fn in_words(expected: &str) -> &str {
    match expected {
        "f64" => "a number, with no quotes",
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number in range, with no quotes",
        "a sequence" => "a list, such as [\"one\"]",
        other => other,
    }
}
