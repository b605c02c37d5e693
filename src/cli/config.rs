//! sitetape.toml: named sites, and defaults for the other commands.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::{Deserialize, Deserializer, de};

use super::args::{AssertFlags, FailOn, RecordFlags, Via};
use crate::error::{Error, Result};
use crate::formats::{charset, line_number};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Config {
    pub sites: BTreeMap<String, SiteConfig>,
    #[serde(deserialize_with = "choice")]
    pub fail_on: Option<FailOn>,
    #[serde(deserialize_with = "choice")]
    pub via: Option<Via>,
    pub allow_private: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SiteConfig {
    pub url: Option<String>,
    pub cassette: Option<PathBuf>,
    pub record: RecordFlags,
    pub assert: AssertFlags,
    /// The reason for each check whose failure is accepted.
    pub accept: BTreeMap<String, String>,
}

/// One of a flag's values, in any letter case.
fn choice<'de, D: Deserializer<'de>, T: ValueEnum>(deserializer: D) -> Result<Option<T>, D::Error> {
    let text = String::deserialize(deserializer)?;
    T::from_str(text.trim(), true).map(Some).map_err(|_| {
        let values = T::value_variants().iter().filter_map(T::to_possible_value);
        let names: Vec<String> = values.map(|value| value.get_name().to_owned()).collect();
        de::Error::custom(format!(
            "{text:?} is no choice here; use {}",
            names.join(" or ")
        ))
    })
}

impl Config {
    pub fn load(given: Option<&Path>) -> Result<Self> {
        let Some(path) = given.or(Some(Path::new("sitetape.toml")).filter(|path| path.exists()))
        else {
            return Ok(Self::default());
        };
        let bytes = std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
        let text = charset::decode(&bytes, "")
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        // The parser's own message quotes the line, which may hold a secret.
        let explain = |cause: toml::de::Error| {
            Error::invalid(format!(
                "line {}: {}",
                line_number(&text, cause.span().map_or(0, |span| span.start)),
                cause.message()
            ))
            .about(path.display())
        };
        let mut config: Self = toml::from_str(&text).map_err(explain)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        for (name, site) in &mut config.sites {
            if let Some((check, _)) = site
                .accept
                .iter()
                .find(|(_, reason)| reason.trim().is_empty())
            {
                return Err(
                    Error::invalid(format!("give a reason for accepting {check}"))
                        .about(path.display()),
                );
            }
            if let Some(built) = site
                .url
                .as_mut()
                .filter(|url| folder.join(url.as_str()).is_dir())
            {
                *built = folder.join(&built).to_string_lossy().into_owned();
            }
            site.cassette
                .get_or_insert_with(|| format!("cassettes/{name}.cassette").into());
            for own in site
                .cassette
                .iter_mut()
                .chain(&mut site.assert.baseline)
                .chain(&mut site.record.like)
                .chain(&mut site.record.ca_cert)
            {
                *own = folder.join(&own);
            }
        }
        Ok(config)
    }

    /// The site of this name, unless a file has it.
    pub fn site(&self, name: &Path) -> Option<&SiteConfig> {
        self.sites.get(name.to_str()?).filter(|_| !name.is_file())
    }

    pub fn cassette_path(&self, name: &Path) -> PathBuf {
        self.site(name)
            .and_then(|site| site.cassette.clone())
            .unwrap_or_else(|| name.to_owned())
    }
}

/// Puts each `${NAME}` in from the environment, so that secrets stay out of the file.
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
