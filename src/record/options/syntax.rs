//! What all options share: the forms inside their values, and how two sets of them add up.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::error::{Error, Result};

/// A number, or a word such as "all".
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number or a string")]
#[schemars(inline)]
pub(crate) enum NumberOrText {
    Number(usize),
    Text(String),
}

/// Reads a key's value as its flag's is read.
pub(crate) fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err = Error>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    let text = match Option::deserialize(deserializer)? {
        Some(NumberOrText::Number(number)) => number.to_string(),
        Some(NumberOrText::Text(text)) => text,
        None => return Ok(None),
    };
    // A value in the wrong place may be a secret.
    let unquoted = |error: Error| error.to_string().replace(&format!("{text:?}"), "this");
    (text.parse().map(Some)).map_err(|error| serde::de::Error::custom(unquoted(error)))
}

/// Splits a value such as `Name: value` in two. The error shows the right `shape`, and never the value.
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

/// Each option that `given` sets adds to a list of `base`, and overrides any other value.
pub(crate) fn merged<T: Serialize + DeserializeOwned>(base: &T, given: &T) -> Result<T> {
    let merge = || {
        let mut merged = serde_json::to_value(base)?;
        let given = serde_json::to_value(given)?;
        for (key, value) in given.as_object().into_iter().flatten() {
            match (&mut merged[key], value) {
                (_, Value::Null | Value::Bool(false)) => {}
                (Value::Array(list), Value::Array(more)) => list.extend_from_slice(more),
                (own, value) => own.clone_from(value),
            }
        }
        serde_json::from_value(merged)
    };
    merge().map_err(|cause| Error::invalid(format!("an option can't be used: {cause}")))
}
