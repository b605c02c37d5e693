//! The small forms inside the file's strings. No error quotes a value, since it may be a secret.

use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer};

use crate::error::{Error, Result};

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
