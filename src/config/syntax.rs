//! Reading TOML and the small forms inside its strings. No error quotes a value, since it may be a secret.

use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer};

use crate::error::{Error, Result};
use crate::formats::line_number;

pub(super) fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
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
        _ if !quotes_value => message.to_owned(),
        Some((_, expected)) => format!("this value doesn't fit; expected {expected}"),
        None => "this value doesn't fit".to_owned(),
    }
}

/// One of an enum's names, in any letter case.
pub(super) fn in_any_case<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    let name = String::deserialize(deserializer)?.trim().to_lowercase();
    T::deserialize(name.into_deserializer()).map(Some)
}

/// Splits a value such as `Name: value` in two. `shape` shows the right form.
pub(crate) fn split<'a>(
    value: &'a str,
    separator: char,
    shape: &str,
) -> Result<(&'a str, &'a str)> {
    let (left, right) = value.split_once(separator).ok_or_else(|| {
        Error::invalid(format!("a value has no {separator:?}; write it as {shape}"))
    })?;
    Ok((left.trim(), right.trim()))
}
