//! `${NAME}`, which keeps secrets and each build's own values out of the file.

use crate::error::{Error, Result};

/// Puts each `${NAME}` in from the environment.
pub(super) fn expand(text: &mut String) -> Result<()> {
    let mut parts = text.split("${");
    let mut expanded = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part
            .split_once('}')
            .ok_or_else(|| Error::invalid("sitetape.toml has a ${ with no }; close it"))?;
        expanded += &std::env::var(name).map_err(|_| {
            Error::invalid(format!(
                "sitetape.toml needs the environment variable {name}; set it"
            ))
        })?;
        expanded += rest;
    }
    *text = expanded;
    Ok(())
}
