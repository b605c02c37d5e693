//! `${NAME}`, which keeps secrets and each build's own values out of the file.

use crate::error::{Error, Result};
use crate::record::options::RecordOptions;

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

/// A copy of the options with the same done to each that may need it.
pub(super) fn expanded(options: &RecordOptions) -> Result<RecordOptions> {
    let mut options = options.clone();
    (options.header.iter_mut())
        .chain(&mut options.redact)
        .chain(&mut options.allow_host)
        .chain(&mut options.connect_to)
        .chain(&mut options.label)
        .try_for_each(expand)?;
    options.urls().try_for_each(|(_, url)| expand(url))?;
    Ok(options)
}
